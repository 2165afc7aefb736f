//! Numbers, character constants and strings.

use super::{Cursor, is_name_part};
use crate::error::{Result, bail, ensure};

/// What a token that starts with a digit turns out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Integer(u64),
    /// Too large for an expression; only wide data directives take it.
    Wide(u128),
    /// `1b`: the last definition of a numeric label.
    Backward(u64),
    /// `1f`: its next definition.
    Forward(u64),
    /// `1$`: a label that is local between two ordinary ones.
    Dollar(u64),
}

/// Each byte's value as a hexadecimal digit, or more than any radix.
static DIGITS: [u8; 256] = {
    let mut digits = [u8::MAX; 256];
    let mut byte = 0;
    while byte < 128 {
        if let Some(digit) = (byte as u8 as char).to_digit(16) {
            digits[byte] = digit as u8;
        }
        byte += 1;
    }
    digits
};

/// The bytes that often follow an expression, and that never continue one.
static ENDS_EXPRESSION: [bool; 256] = {
    let (mut ends, mut rest) = ([false; 256], b"\n,()[]".as_slice());
    while let [byte, more @ ..] = rest {
        (ends[*byte as usize], rest) = (true, more);
    }
    ends
};

impl Cursor<'_> {
    /// Reads the number under the cursor, which is on a digit.
    #[inline(always)]
    pub fn number(&mut self) -> Result<Number> {
        match self.plain_number() {
            Some(value) => Ok(Number::Integer(value)),
            None => self.unusual_number(),
        }
    }

    /// Reads a usual integer with any minus sign, if one is next.
    #[inline(always)]
    pub fn integer(&mut self) -> Option<i64> {
        let is_negative = match self.next() {
            b'0'..=b'9' => false,
            b'-' => true,
            _ => return None,
        };
        let mut digits = self.at(self.position() + usize::from(is_negative));
        let size = digits.plain_number()?.cast_signed();
        *self = self.at(digits.position());
        Some(if is_negative { size.wrapping_neg() } else { size })
    }

    /// The same, if it is a whole expression, as it usually is.
    #[inline(always)]
    pub fn lone_integer(&mut self) -> Option<i64> {
        let start = self.position();
        let value = self.integer()?;
        if self.at_expression_end() {
            return Some(value);
        }
        *self = self.at(start);
        None
    }

    /// Whether an expression is sure to end here.
    #[inline(always)]
    pub fn at_expression_end(&self) -> bool {
        ENDS_EXPRESSION[usize::from(self.peek())]
    }

    /// Reads a decimal or hexadecimal number of a usual length, if nothing is attached to it.
    #[inline(always)]
    fn plain_number(&mut self) -> Option<u64> {
        let (value, length) = match self.chunk::<8>() {
            [b'0', b'x', ..] => self.more_digits((0, 2), 16)?,
            [b'0', b'0'..=b'9', ..] => return None,
            start => match decimal(start)? {
                part @ (_, 8) => self.more_digits(part, 10)?,
                whole => whole,
            },
        };
        (!is_name_part(self.peek_at(length))).then(|| self.advance(length)).map(|()| value)
    }

    /// Goes on from a value and the length of its text, for as long as it cannot overflow.
    #[inline(always)]
    fn more_digits(&self, (mut value, mut length): (u64, usize), radix: u8) -> Option<(u64, usize)> {
        while let digit = DIGITS[usize::from(self.peek_at(length))]
            && digit < radix
        {
            value = value.wrapping_mul(radix.into()).wrapping_add(digit.into());
            length += 1;
        }
        (length <= 18).then_some((value, length))
    }

    /// Long, octal and binary numbers, label references, and numbers with C's `UL` suffixes.
    #[inline(never)]
    fn unusual_number(&mut self) -> Result<Number> {
        let (radix, prefix) = match (self.peek(), self.peek_at(1) | 0x20) {
            (b'0', b'x') => (16, 2),
            (b'0', b'b') if matches!(self.peek_at(2), b'0' | b'1') => (2, 2),
            (b'0', _) => (8, 0),
            _ => (10, 0),
        };
        self.advance(prefix);
        let digits =
            self.take_while(|byte| char::from(byte).is_digit(radix) || (radix == 16 && byte == b'_'));
        let value = if digits.contains(&b'_') {
            // Four 32-bit words, the most significant first: 0x1_0_0_0.
            let words: Vec<_> = digits.split(|&byte| byte == b'_').collect();
            ensure!(words.len() == 4, "a bignum with underscores must have exactly 4 words");
            ensure!(
                words.iter().all(|word| word.len() <= 8),
                "a bignum with underscores may not have more than 8 hex digits in any word"
            );
            words.iter().try_fold(0, |high, word| Some(high << 32 | digits_value(word, radix)?))
        } else {
            digits_value(digits, radix)
        };
        let Some(value) = value else { bail!("number is wider than 128 bits") };
        let Ok(value) = u64::try_from(value) else { return Ok(Number::Wide(value)) };
        let (number, suffix) = match self.peek() {
            b'b' => (Number::Backward(value), 1),
            b'f' => (Number::Forward(value), 1),
            b'$' if radix == 10 || value == 0 => (Number::Dollar(value), 1),
            byte => {
                let unsigned = usize::from(byte | 0x20 == b'u');
                let longs = (unsigned..).take_while(|&at| self.peek_at(at) | 0x20 == b'l').count();
                (Number::Integer(value), unsigned + longs)
            }
        };
        self.advance(suffix);
        Ok(number)
    }

    /// Reads the character constant under the cursor. Its closing quote is optional.
    pub fn character(&mut self) -> u8 {
        self.advance(1);
        let value = match (self.peek(), self.peek_at(1)) {
            (b'\n', _) | (b'\r', b'\n') => return b'\n',
            (b'\\', escaped) if escaped != b'\n' => {
                self.advance(1);
                control_character(escaped).unwrap_or(escaped)
            }
            (byte, _) => byte,
        };
        self.advance(1 + usize::from(self.peek_at(1) == b'\''));
        value
    }

    /// Reads a string in double quotes.
    pub fn string(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.append_string(&mut bytes)?;
        Ok(bytes)
    }

    /// Reads a string in double quotes onto the end of `bytes`.
    pub fn append_string(&mut self, bytes: &mut Vec<u8>) -> Result {
        if !self.eat(b'"') {
            return Err(self.expected("a string in double quotes"));
        }
        loop {
            let rest = self.rest();
            let plain = memchr::memchr3(b'"', b'\\', b'\n', rest).unwrap_or(rest.len());
            bytes.extend_from_slice(&rest[..plain]);
            self.advance(plain);
            match self.peek() {
                b'"' => break,
                b'\\' if self.peek_at(1) != b'\n' => bytes.push(self.escape()),
                _ => bail!("unterminated string"),
            }
        }
        self.advance(1);
        Ok(())
    }

    fn escape(&mut self) -> u8 {
        self.advance(1);
        let (radix, digit_radix, most) = match self.peek() {
            // GNU as takes 8 and 9 as octal digits too.
            b'0'..=b'9' => (8, 10, 3),
            b'x' | b'X' => {
                self.advance(1);
                (16, 16, usize::MAX)
            }
            escaped => {
                self.advance(1);
                return if escaped == b'v' { 0x0b } else { control_character(escaped).unwrap_or(escaped) };
            }
        };
        let mut value = 0u8;
        for _ in 0..most {
            let Some(digit) = char::from(self.peek()).to_digit(digit_radix) else { break };
            value = value.wrapping_mul(radix).wrapping_add(digit as u8);
            self.advance(1);
        }
        value
    }
}

/// The value and the count of the decimal digits that `bytes` starts with, if it has any.
///
/// All eight are worked on at once, since a loop would end in a mispredicted branch for many numbers.
#[inline(always)]
fn decimal(bytes: [u8; 8]) -> Option<(u64, usize)> {
    const EACH: u64 = u64::MAX / 0xff;
    let values = u64::from_le_bytes(bytes) ^ (EACH * u64::from(b'0'));
    let are_past_9 = (values.wrapping_add(EACH * (0x80 - 10)) | values) & (EACH * 0x80);
    let length = are_past_9.trailing_zeros() / 8;
    let digits = values.checked_shl(64 - 8 * length)?;
    // Each step joins neighbours into a number of twice as many digits.
    let join = |parts: u64, bits: u32, radix: u64| parts.wrapping_mul(radix << bits | 1) >> bits;
    let pairs = join(digits, 8, 10) & 0x00ff_00ff_00ff_00ff;
    let fours = join(pairs, 16, 100) & 0x0000_ffff_0000_ffff;
    Some((join(fours, 32, 10_000), length as usize))
}

fn digits_value(digits: &[u8], radix: u32) -> Option<u128> {
    digits.iter().try_fold(0u128, |value, &digit| {
        value.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into())
    })
}

fn control_character(letter: u8) -> Option<u8> {
    match letter {
        b'b' => Some(0x08),
        b'f' => Some(0x0c),
        b'n' => Some(b'\n'),
        b'r' => Some(b'\r'),
        b't' => Some(b'\t'),
        _ => None,
    }
}
