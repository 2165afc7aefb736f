//! A position in source text, and the steps that every parser takes from it.

use std::borrow::Cow;

use bstr::ByteSlice;
use wide::{i8x16, u8x16};

use crate::error::{Error, Result, bail, error};

const BLANK: u8 = 1;
const NAME_START: u8 = 2;
const NAME_PART: u8 = 4;
const UNDOTTED_PART: u8 = 8;
/// Ends a statement on some processor.
const MAY_END: u8 = 16;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b' ' | b'\t' | b'\r' | b'\x0c' | 0 => BLANK,
            b'0'..=b'9' => NAME_PART | UNDOTTED_PART,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | 0x80.. => NAME_START | NAME_PART | UNDOTTED_PART,
            b'.' => NAME_START | NAME_PART,
            b';' | b'/' | b'#' | b'@' => MAY_END,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline]
pub fn is_name_start(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & NAME_START != 0
}

#[inline]
pub fn is_name_part(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & NAME_PART != 0
}

#[inline]
pub fn is_undotted_part(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & UNDOTTED_PART != 0
}

/// How many of the first bytes are name characters.
#[inline(always)]
fn name_length(chunk: [u8; 16]) -> usize {
    let bytes = i8x16::from_array(chunk.map(u8::cast_signed));
    let all = |byte: u8| i8x16::splat(byte.cast_signed());
    let is = |byte: u8| bytes.simd_eq(all(byte));
    // Moved to the top of the signed bytes, a range takes one comparison.
    let within = |bytes: i8x16, low: u8, high: u8| (bytes + all(127 - high)).simd_gt(all(126 - (high - low)));
    let is_letter = within(bytes | all(0x20), b'a', b'z');
    // Only each byte's top bit is gathered, so the bytes past ASCII count as they are.
    let is_part = is_letter | within(bytes, b'0', b'9') | is(b'_') | is(b'.') | is(b'$') | bytes;
    is_part.to_bitmask().trailing_ones() as usize
}

/// The index of the first byte that is one of `stops` or is set in `marked`, or 16.
#[inline(always)]
fn first_of<const N: usize>(bytes: u8x16, stops: [u8; N], marked: u8x16) -> usize {
    let places = stops.iter().fold(marked, |all, &stop| all | bytes.simd_eq(u8x16::splat(stop)));
    (places.to_bitmask() | 1 << 16).trailing_zeros() as usize
}

#[cold]
fn last_chunk<const N: usize>(rest: &[u8]) -> [u8; N] {
    std::array::from_fn(|index| rest.get(index).copied().unwrap_or(b'\n'))
}

#[inline]
fn is_blank(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & BLANK != 0
}

/// The characters whose meaning depends on the processor.
#[derive(Debug)]
pub struct Alphabet {
    /// Starts a comment anywhere on a line, as `//` does. It is `#` or `@`.
    pub comment: u8,
    /// Start a comment where a statement could start.
    pub statement_comments: &'static [u8],
    /// Count as part of a word when blanks split a macro's arguments.
    pub argument_characters: &'static [u8],
}

/// Reads one text. Past its end it sees newlines, so no parser needs an end-of-text case.
///
/// Steps that read a token also skip the blanks before it; `peek` and `advance` do not.
#[derive(Clone, Copy)]
pub struct Cursor<'t> {
    text: &'t [u8],
    position: usize,
    alphabet: &'static Alphabet,
}

impl<'t> Cursor<'t> {
    pub fn new(text: &'t [u8], alphabet: &'static Alphabet) -> Self {
        Cursor { text, position: 0, alphabet }
    }

    pub fn alphabet(&self) -> &'static Alphabet {
        self.alphabet
    }

    #[inline]
    pub fn position(&self) -> usize {
        self.position
    }

    /// A cursor at an earlier position of the same text.
    #[inline]
    pub fn at(&self, position: usize) -> Self {
        Cursor { position, ..*self }
    }

    #[inline]
    pub fn is_exhausted(&self) -> bool {
        self.position >= self.text.len()
    }

    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    #[inline(always)]
    pub fn peek_at(&self, distance: usize) -> u8 {
        match self.text.get(self.position + distance) {
            Some(&byte) => byte,
            None => {
                std::hint::cold_path();
                b'\n'
            }
        }
    }

    #[inline]
    pub fn advance(&mut self, count: usize) {
        self.position += count;
    }

    /// All the text from here on, later lines included.
    #[inline(always)]
    pub fn rest(&self) -> &'t [u8] {
        self.text.get(self.position..).unwrap_or_default()
    }

    /// The next `N` bytes.
    #[inline(always)]
    pub fn chunk<const N: usize>(&self) -> [u8; N] {
        match self.whole_chunk() {
            Some(&chunk) => chunk,
            None => last_chunk(self.rest()),
        }
    }

    #[inline(always)]
    fn whole_chunk<const N: usize>(&self) -> Option<&'t [u8; N]> {
        self.text.get(self.position..)?.first_chunk()
    }

    /// How many of the next 16 bytes come before a blank, a line's end or one of `stops`.
    #[inline(always)]
    pub fn length_before<const N: usize>(&self, stops: [u8; N]) -> usize {
        let bytes = u8x16::from_array(self.chunk());
        first_of(bytes, stops, bytes.min(u8x16::splat(b' ')).simd_eq(bytes))
    }

    /// The text passed since `earlier`, a copy of this cursor.
    #[inline]
    pub fn since(&self, earlier: &Cursor) -> &'t [u8] {
        &self.text[earlier.position.min(self.text.len())..self.position.min(self.text.len())]
    }

    /// Skips blanks and returns the byte after them.
    #[inline(always)]
    pub fn next(&mut self) -> u8 {
        // With the usual cases outside the loop, the compiler can drop a call that follows another.
        let mut byte = self.peek();
        if byte > b' ' || byte == b'\n' {
            return byte;
        }
        while is_blank(byte) {
            self.position += 1;
            byte = self.peek();
            if byte > b' ' {
                break;
            }
        }
        byte
    }

    #[inline]
    pub fn at_blank(&self) -> bool {
        is_blank(self.peek())
    }

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.next() == byte;
        if found {
            self.position += 1;
        }
        found
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8) -> Result {
        if self.eat(byte) { Ok(()) } else { Err(self.expected_byte(byte)) }
    }

    #[cold]
    fn expected_byte(&self, byte: u8) -> Error {
        self.expected(&format!("`{}'", char::from(byte)))
    }

    /// The error for finding something other than `what` here.
    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        match self.clone().statement_text() {
            [] => error!("expected {what} before the end of the line"),
            found => error!("expected {what} at `{}'", found.as_bstr()),
        }
    }

    #[inline]
    pub fn take_while(&mut self, keep: impl Fn(u8) -> bool) -> &'t [u8] {
        let rest = self.rest();
        let length = rest.iter().position(|&byte| !keep(byte)).unwrap_or(rest.len());
        self.position += length;
        &rest[..length]
    }

    /// A run of name characters, which may be empty or start with a digit.
    #[inline(always)]
    pub fn word(&mut self) -> &'t [u8] {
        self.next();
        self.take_name()
    }

    /// A name of fewer than 16 bytes that is not near the end of the text, and the 16 bytes that start with it.
    #[inline(always)]
    pub(super) fn take_short_name(&mut self) -> Option<(&'t [u8], &'t [u8; 16])> {
        let chunk: &[u8; 16] = self.whole_chunk()?;
        let name = chunk[..15].get(..name_length(*chunk))?;
        self.position += name.len();
        Some((name, chunk))
    }

    /// Measures 16 bytes at a time: a loop over single bytes ends in a mispredicted branch for most words.
    #[inline(always)]
    pub fn take_name(&mut self) -> &'t [u8] {
        match self.take_short_name() {
            Some((name, _)) => name,
            None => self.take_long_name(),
        }
    }

    #[inline(never)]
    pub(super) fn take_long_name(&mut self) -> &'t [u8] {
        let start = self.position;
        while let Some(&chunk) = self.rest().first_chunk() {
            let length = name_length(chunk);
            self.position += length;
            if length < chunk.len() {
                return &self.text[start..self.position];
            }
        }
        self.take_while(is_name_part);
        self.text.get(start..self.position).unwrap_or_default()
    }

    /// Takes the next word if it is `word`, in either case.
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.attempt(|cursor| cursor.word().eq_ignore_ascii_case(word.as_bytes()).then_some(())).is_some()
    }

    /// Runs `parse`, and goes back if it finds nothing.
    #[inline(always)]
    pub fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.position;
        let found = parse(self);
        if found.is_none() {
            self.position = start;
        }
        found
    }

    /// A symbol's name, plain or in double quotes.
    #[inline]
    pub fn symbol_name(&mut self) -> Result<Cow<'t, [u8]>> {
        match self.next() {
            b'"' => self.quoted_name().map(Cow::Owned),
            byte if is_name_start(byte) => Ok(Cow::Borrowed(self.take_name())),
            _ => Err(self.expected("symbol name")),
        }
    }

    /// Only `\"` and `\\` are escapes in a name, and adjacent strings join.
    fn quoted_name(&mut self) -> Result<Vec<u8>> {
        let mut name = Vec::new();
        while self.eat(b'"') {
            loop {
                match (self.peek(), self.peek_at(1)) {
                    (b'"', _) => break self.advance(1),
                    (b'\n', _) => bail!("missing closing `\"'"),
                    (b'\\', escaped @ (b'"' | b'\\')) => {
                        name.push(escaped);
                        self.advance(2);
                    }
                    (byte, _) => {
                        name.push(byte);
                        self.advance(1);
                    }
                }
            }
        }
        if name.is_empty() { Err(error!("expected symbol name")) } else { Ok(name) }
    }

    /// Whether only blanks or a comment remain of the statement.
    #[inline(always)]
    pub fn at_end(&mut self) -> bool {
        let byte = self.next();
        byte == b'\n' || (CLASSES[usize::from(byte)] & MAY_END != 0 && (byte == b';' || self.at_comment()))
    }

    /// Whether a comma or the end of the statement is next.
    #[inline]
    pub fn at_operand_end(&mut self) -> bool {
        self.at_end() || self.peek() == b','
    }

    /// Whether a statement that starts here is a comment.
    #[inline(always)]
    pub fn at_comment_line(&mut self) -> bool {
        let byte = self.next();
        !is_name_start(byte) && self.alphabet.statement_comments.contains(&byte)
    }

    #[inline]
    pub fn at_comment(&self) -> bool {
        let byte = self.peek();
        byte == self.alphabet.comment || (byte == b'/' && self.peek_at(1) == b'/')
    }

    #[inline]
    pub fn expect_end(&mut self) -> Result {
        if self.peek() == b'\n' || self.at_end() { Ok(()) } else { Err(self.junk()) }
    }

    #[cold]
    fn junk(&self) -> Error {
        match self.peek() {
            byte if byte.is_ascii_graphic() => {
                error!("junk at end of line, first unrecognized character is `{}'", char::from(byte))
            }
            byte => error!("junk at end of line, first unrecognized character valued {byte:#x}"),
        }
    }

    /// Moves to the end of the statement, and returns the text passed without outer blanks.
    pub fn statement_text(&mut self) -> &'t [u8] {
        self.next();
        let start = *self;
        let last_token_end = self.skip_statement();
        let mut end = *self;
        while end.position > last_token_end && self.at(end.position - 1).at_blank() {
            end.position -= 1;
        }
        end.since(&start)
    }

    /// Moves to the end of the statement. Returns where its last string or character constant ends, or else its start.
    #[inline]
    pub fn skip_statement(&mut self) -> usize {
        let mut last_token_end = self.position;
        while self.peek() != b'\n' && self.peek() != b';' && !self.at_comment() {
            // Only these can end a statement or hide its end.
            match self.length_until([b'\n', b';', b'/', b'"', b'\'', b'\\', self.alphabet.comment]) {
                0 => {
                    self.skip_token();
                    last_token_end = self.position;
                }
                plain => self.position += plain,
            }
        }
        last_token_end
    }

    /// How many of the next 16 bytes come before one of `stops`.
    #[inline(always)]
    pub fn length_until<const N: usize>(&self, stops: [u8; N]) -> usize {
        first_of(u8x16::from_array(self.chunk()), stops, u8x16::ZERO)
    }

    /// Passes one string, character constant or other byte.
    #[inline(never)]
    pub fn skip_token(&mut self) {
        match self.peek() {
            b'"' => {
                self.advance(1);
                while !matches!(self.peek(), b'"' | b'\n') {
                    self.advance(if self.peek() == b'\\' && self.peek_at(1) != b'\n' { 2 } else { 1 });
                }
                self.advance(usize::from(self.peek() == b'"'));
            }
            b'\'' => _ = self.character(),
            // Where `@` starts a comment, a macro's `\@` does not.
            b'\\' if self.peek_at(1) == b'@' => self.advance(2),
            _ => self.advance(1),
        }
    }

    /// Moves to the newline that ends this line.
    #[inline]
    pub fn skip_line(&mut self) {
        self.position += self.length_until(*b"\n");
        if self.peek() != b'\n' {
            let rest = self.rest();
            self.position += memchr::memchr(b'\n', rest).unwrap_or(rest.len());
        }
    }
}
