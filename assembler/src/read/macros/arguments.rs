//! Splits the arguments of a macro call.
//!
//! Blanks part arguments as commas do, but only the blanks that GNU as keeps when it reads a line:
//! `m 1 2` has two arguments and `m 1 + 2` has one.

use std::ops::Range;

use crate::bytes::AppendStart;
use crate::error::{Result, error};
use crate::syntax::{Cursor, is_name_part};
use crate::unit::Unit;

/// Where each value is in [`Arguments::text`].
pub type Values = Vec<Range<usize>>;

/// Copies the rest of the statement, keeping only the blanks between two words.
/// Character constants become numbers.
/// Returns whether there is a `=` outside strings.
#[inline(never)]
pub fn squeeze(cursor: &mut Cursor, text: &mut Vec<u8>) -> bool {
    let alphabet = cursor.alphabet();
    let is_word = |byte| byte != b',' && (is_name_part(byte) || alphabet.argument_characters.contains(&byte));
    let (mut after_word, mut has_equals) = (false, false);
    loop {
        let before = cursor.position();
        let first = cursor.next();
        if cursor.at_end() {
            return has_equals;
        }
        if after_word
            && cursor.position() != before
            && (is_word(first) || matches!(first, b'"' | b'\'' | b'\\'))
        {
            text.push(b' ');
        }
        let plain = cursor.length_before([b';', b'/', b'"', b'\'', b'\\', b'=', alphabet.comment]);
        if plain == 0 {
            copy_token(cursor, text);
            after_word = matches!(first, b'"' | b'\'');
            has_equals |= first == b'=';
        } else {
            let chunk = cursor.chunk::<16>();
            after_word = is_word(chunk[plain - 1]);
            cursor.advance(plain);
            text.append_start(&chunk, plain);
        }
    }
}

#[inline(never)]
fn copy_token(cursor: &mut Cursor, text: &mut Vec<u8>) {
    let start = *cursor;
    if cursor.peek() == b'\'' {
        text.extend_from_slice(itoa::Buffer::new().format(cursor.character()).as_bytes());
    } else {
        cursor.skip_token();
        text.extend_from_slice(cursor.since(&start));
    }
}

/// Reads arguments from squeezed text. Most values are a part of it as it stands; the others are added after it.
pub struct Arguments {
    pub text: Vec<u8>,
    unread: Range<usize>,
    /// Without it there are no keyword arguments.
    has_equals: bool,
    is_alternate: bool,
}

impl Arguments {
    /// Takes the rest of the statement into `text`, an empty buffer.
    #[inline(always)]
    pub fn new(cursor: &mut Cursor, mut text: Vec<u8>, is_alternate: bool) -> Self {
        let has_equals = squeeze(cursor, &mut text);
        Arguments { unread: 0..text.len(), text, has_equals, is_alternate }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.unread.is_empty()
    }

    #[inline(always)]
    fn rest(&self) -> &[u8] {
        &self.text[self.unread.clone()]
    }

    #[inline(always)]
    fn peek(&self) -> Option<u8> {
        if self.is_empty() { None } else { Some(self.text[self.unread.start]) }
    }

    #[inline(always)]
    fn take(&mut self, count: usize) -> Range<usize> {
        let start = self.unread.start;
        self.unread.start = self.unread.end.min(start + count);
        start..self.unread.start
    }

    /// Passes `skipped` bytes, and adds the `kept` after them to the value that is being built.
    fn keep(&mut self, skipped: usize, kept: usize) {
        self.take(skipped);
        let range = self.take(kept);
        self.text.extend_from_within(range);
    }

    #[inline(always)]
    fn eat_exactly(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        if found {
            self.unread.start += 1;
        }
        found
    }

    /// Passes a punctuation mark, or else any blank.
    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        // Squeezed text has a blank only between two words, so none before or after punctuation.
        let found = self.eat_exactly(byte);
        if !found {
            self.eat_exactly(b' ');
        }
        found
    }

    pub fn name(&mut self) -> &[u8] {
        let is_name = self.peek().is_some_and(|first| !first.is_ascii_digit());
        let name = self.take(self.rest().iter().take_while(|&&byte| is_name && is_name_part(byte)).count());
        &self.text[name]
    }

    /// Whether a keyword argument, `name=value`, is next.
    #[inline(always)]
    pub fn at_keyword(&self) -> bool {
        self.has_equals && self.keyword_length().is_some()
    }

    #[inline(never)]
    fn keyword_length(&self) -> Option<usize> {
        let end =
            self.rest().iter().position(|byte| matches!(byte, b' ' | b',' | b';' | b'"' | b'(' | b'='))?;
        (self.rest()[end] == b'=' && !self.is_alternate).then_some(end)
    }

    /// Reads the `name=` of a keyword argument, if this is one.
    pub fn keyword(&mut self) -> Option<&[u8]> {
        let name = self.take(self.keyword_length()?);
        self.take(1);
        Some(&self.text[name])
    }

    /// Takes all the arguments that are left, as they stand.
    pub fn remainder(&mut self) -> Range<usize> {
        self.take(self.unread.len())
    }

    #[inline(always)]
    pub fn value(&mut self, unit: &mut Unit) -> Result<Range<usize>> {
        match self.peek() {
            Some(b'"') => self.built_value(unit),
            Some(b'%' | b'<') if self.is_alternate => self.built_value(unit),
            _ => Ok(self.take(self.bare_length())),
        }
    }

    #[inline(never)]
    fn built_value(&mut self, unit: &mut Unit) -> Result<Range<usize>> {
        let start = self.text.len();
        if self.eat_exactly(b'%') {
            let first = Cursor::new(self.rest(), &unit.conventions.alphabet);
            let mut cursor = first;
            let value =
                unit.constant(&mut cursor).map_err(|_| error!("% operator needs absolute expression"))?;
            self.take(cursor.since(&first).len());
            self.text.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
        } else {
            let quote = (self.is_alternate && self.peek() == Some(b'"')).then_some(b'"');
            self.text.extend(quote);
            self.strings();
            self.text.extend(quote);
        }
        Ok(start..self.text.len())
    }

    /// Strings lose their quotes, and join when they touch.
    fn strings(&mut self) {
        loop {
            if self.eat_exactly(b'"') {
                self.quoted();
            } else if self.is_alternate && self.eat_exactly(b'<') {
                self.bracketed();
            } else {
                return;
            }
        }
    }

    fn quoted(&mut self) {
        loop {
            match *self.rest() {
                [b'!', ..] if self.is_alternate => self.keep(1, 1),
                [b'\\', ..] => self.keep(0, 2),
                [b'"', b'"', ..] => self.keep(1, 1),
                [] | [b'"', ..] => return self.keep(1, 0),
                _ => self.keep(0, 1),
            }
        }
    }

    fn bracketed(&mut self) {
        let mut depth = 0;
        while let Some(byte) = self.peek() {
            match byte {
                b'!' => self.keep(1, 1),
                b'>' if depth == 0 => return self.keep(1, 0),
                _ => {
                    depth += i32::from(byte == b'<') - i32::from(byte == b'>');
                    self.keep(0, 1);
                }
            }
        }
    }

    /// Inside brackets a blank does not end the argument, but a comma still does.
    #[inline(always)]
    fn bare_length(&self) -> usize {
        let (mut depth, mut in_string) = (0u32, false);
        let end = self.rest().iter().position(|&byte| {
            match byte {
                _ if is_name_part(byte) => {}
                b',' if !in_string => return true,
                b'"' => in_string = !in_string,
                _ if in_string => {}
                b'(' | b'[' => depth += 1,
                b')' | b']' => depth = depth.saturating_sub(1),
                b' ' => return depth == 0,
                b'<' => return self.is_alternate,
                _ => {}
            }
            false
        });
        end.unwrap_or(self.unread.len())
    }
}
