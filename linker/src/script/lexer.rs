//! Reads a script's text. What counts as one word depends on where it stands (`a-b` is a file name or
//! a subtraction), so the parser says which kind it expects, and there is no token list.

use std::path::Path;

use bstr::{BStr, ByteSlice};
use rcc_common::pasted::describe_pasted;

use super::Location;
use crate::diagnostic::{Error, Result, error};

const MAX_INCLUDE_DEPTH: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Word {
    /// A symbol, keyword or number in an expression.
    Symbol,
    /// An output section, region or segment.
    Section,
    /// A file name or a wildcard pattern.
    Pattern,
    /// A version, or a symbol pattern in a version script.
    Version,
}

impl Word {
    #[inline]
    fn allows(self, byte: u8) -> bool {
        match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'$' | 0x80.. => true,
            b'-' | b'*' | b'?' | b'[' | b']' | b'\\' | b'!' | b'^' => self != Self::Symbol,
            b'/' | b'+' | b'~' | b'@' => matches!(self, Self::Section | Self::Pattern),
            b':' | b'=' | b'%' => self == Self::Pattern,
            _ => false,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    rest: &'a [u8],
    location: Location<'a>,
}

pub struct Lexer<'a> {
    pub cursor: Cursor<'a>,
    /// Where to go on in the files that included this one.
    outer: Vec<Cursor<'a>>,
}

impl<'a> Cursor<'a> {
    fn new(file: &'a Path, text: &'a [u8]) -> Self {
        let rest = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        Self { rest, location: Location { file, line: 1 } }
    }

    fn advance(&mut self, len: usize) -> &'a BStr {
        let (taken, rest) = self.rest.split_at(len);
        self.location.line += taken.iter().filter(|&&byte| byte == b'\n').count() as u32;
        self.rest = rest;
        taken.as_bstr()
    }
}

impl<'a> Lexer<'a> {
    pub fn new(file: &'a Path, text: &'a [u8]) -> Self {
        Self { cursor: Cursor::new(file, text), outer: Vec::new() }
    }

    pub fn include(&mut self, file: &'a Path, text: &'a [u8]) -> Result<()> {
        if self.outer.len() == MAX_INCLUDE_DEPTH {
            return Err(error!("includes nested more than {MAX_INCLUDE_DEPTH} deep").at(self.cursor.location));
        }
        self.outer.push(std::mem::replace(&mut self.cursor, Cursor::new(file, text)));
        Ok(())
    }

    /// Skips blanks and comments and gives what follows in this file.
    #[inline]
    pub fn rest(&mut self) -> &'a [u8] {
        match self.cursor.rest {
            [..=b' ' | b'/' | b'#', ..] => self.skip(),
            rest => rest,
        }
    }

    fn skip(&mut self) -> &'a [u8] {
        loop {
            let rest = self.cursor.rest;
            match rest {
                [b'\n', after @ ..] => {
                    self.cursor.location.line += 1;
                    self.cursor.rest = after;
                }
                [b' ' | b'\t' | b'\r' | b'\x0c', after @ ..] => self.cursor.rest = after,
                [b'/', b'*', after @ ..] if let Some(end) = after.find(b"*/") => {
                    _ = self.cursor.advance(end + 4)
                }
                [b'#', ..] => _ = self.cursor.advance(rest.find_byteset(b"\r\n").unwrap_or(rest.len())),
                _ => return rest,
            }
        }
    }

    /// Whether the whole text is read. Called between statements, it leaves included files that have ended.
    pub fn at_end(&mut self) -> bool {
        while self.rest().is_empty() {
            let Some(outer) = self.outer.pop() else { return true };
            self.cursor = outer;
        }
        false
    }

    pub fn location(&mut self) -> Location<'a> {
        self.rest();
        self.cursor.location
    }

    #[inline]
    pub fn sees(&mut self, token: &str) -> bool {
        self.rest().starts_with(token.as_bytes())
    }

    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.sees(token);
        if found {
            self.cursor.rest = &self.cursor.rest[token.len()..];
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(&format!("`{token}'"))) }
    }

    /// Whether a list ends here, with `token`. Separators before it are skipped.
    pub fn closes(&mut self, token: &str) -> Result<bool> {
        while !self.at_end() {
            if !self.eat(";") && !self.eat(",") {
                return Ok(self.eat(token));
            }
        }
        Err(self.unexpected(&format!("`{token}'")))
    }

    /// The unquoted word ahead, which is empty if there is none.
    pub fn peek(&mut self, kind: Word) -> &'a [u8] {
        let rest = self.rest();
        let mut len = 0;
        loop {
            len += match rest[len..] {
                [b':', b':', ..] if kind == Word::Version => 2,
                // A no-break space or a curly quote is never part of a name.
                [b'/', b'*', ..] if len == 0 || rest[len..].get(2).is_some_and(u8::is_ascii_whitespace) => {
                    break;
                }
                [0xc2, 0xa0, ..] | [0xe2, 0x80, ..] => break,
                [byte, ..] if kind.allows(byte) => 1,
                _ => break,
            };
        }
        &rest[..len]
    }

    #[inline]
    pub fn keyword(&mut self, keyword: &str) -> bool {
        self.sees(keyword) && self.peek(Word::Symbol).len() == keyword.len() && self.eat(keyword)
    }

    /// Takes `keyword(` if both are there.
    pub fn call(&mut self, keyword: &str) -> bool {
        let start = self.cursor;
        let found = self.keyword(keyword) && self.eat("(");
        if !found {
            self.cursor = start;
        }
        found
    }

    /// A word or a quoted string.
    pub fn name(&mut self, kind: Word) -> Result<&'a BStr> {
        if let [b'"', after @ ..] = self.rest() {
            let len = after.find_byte(b'"').ok_or_else(|| self.unexpected("a closing quote"))?;
            return Ok(self.cursor.advance(len + 2)[1..=len].as_bstr());
        }
        match self.peek(kind).len() {
            0 => Err(self.unexpected("a name")),
            len => Ok(self.cursor.advance(len)),
        }
    }

    pub fn unexpected(&mut self, wanted: &str) -> Error {
        let word = self.peek(Word::Pattern);
        let found = match self.rest() {
            [] => "the end of the file".into(),
            [b'/', b'*', ..] => "a comment that never ends".into(),
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "UTF-16; save the script as UTF-8".into(),
            [0, ..] | [_, 0, ..] => "a zero byte; scripts cannot be UTF-16 or binary".into(),
            rest if word.is_empty() => format!("`{}'", rest.chars().next().unwrap_or_default()),
            _ => format!("`{}'", word.as_bstr()),
        };
        let advice = self.rest().lines().next().and_then(describe_pasted).map(|advice| format!("; {advice}"));
        error!("syntax error: expected {wanted}, found {found}{}", advice.unwrap_or_default())
            .at(self.cursor.location)
    }
}
