//! Directives that emit floating-point numbers.

use bstr::ByteSlice;
use rustc_apfloat::{Float, Round, Status, ieee};

use super::data::{emit_data, for_each_operand};
use crate::error::{Result, bail, ensure};
use crate::limits;
use crate::read::Reader;
use crate::syntax::Cursor;
use crate::unit::Unit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatFormat {
    Half,
    Brain,
    Single,
    Double,
    /// The x87's 80 bits.
    Extended,
}

impl FloatFormat {
    pub fn size(self) -> usize {
        match self {
            FloatFormat::Half | FloatFormat::Brain => 2,
            FloatFormat::Single => 4,
            FloatFormat::Double => 8,
            FloatFormat::Extended => 10,
        }
    }

    /// Reads a number, and returns its bits.
    pub fn parse(self, cursor: &mut Cursor) -> Result<u128> {
        // A prefix such as `0f` or `0d` only says that a float follows.
        if cursor.next() == b'0' && cursor.peek_at(1).is_ascii_alphabetic() {
            cursor.advance(2);
        }
        if cursor.eat(b':') {
            return self.parse_bits(cursor);
        }
        match self {
            FloatFormat::Half => parse_decimal::<ieee::Half>(cursor),
            FloatFormat::Brain => parse_decimal::<ieee::BFloat>(cursor),
            FloatFormat::Single => parse_decimal::<ieee::Single>(cursor),
            FloatFormat::Double => parse_decimal::<ieee::Double>(cursor),
            FloatFormat::Extended => parse_decimal::<ieee::X87DoubleExtended>(cursor),
        }
    }

    /// `:3f8` gives the leading bits in hexadecimal.
    fn parse_bits(self, cursor: &mut Cursor) -> Result<u128> {
        let text = cursor.take_while(|byte| byte.is_ascii_hexdigit() || byte == b'_');
        let digits: Vec<_> = text.iter().filter_map(|&byte| char::from(byte).to_digit(16)).collect();
        ensure!(digits.len() <= 2 * self.size(), "floating point constant too large");
        let bits = digits.iter().fold(0, |bits, &digit| bits << 4 | u128::from(digit));
        Ok(bits << (4 * (2 * self.size() - digits.len())))
    }
}

fn parse_decimal<F: Float>(cursor: &mut Cursor) -> Result<u128> {
    let is_negative = !cursor.eat(b'+') && cursor.eat(b'-');
    let magnitude = if cursor.eat_word("inf") || cursor.eat_word("infinity") {
        F::INFINITY
    } else if cursor.eat_word("nan") || cursor.eat_word("qnan") {
        F::qnan(Some(u128::MAX))
    } else if cursor.eat_word("snan") {
        F::snan(Some(u128::MAX))
    } else {
        cursor.next();
        let digits = cursor.take_while(|byte| byte.is_ascii_digit() || byte == b'.');
        let mut text = format!("0{}", digits.as_bstr());
        if cursor.peek() | 0x20 == b'e' {
            cursor.advance(1);
            let sign = if !cursor.eat(b'+') && cursor.eat(b'-') { "-" } else { "" };
            text += &format!("e{sign}0{}", cursor.take_while(|byte| byte.is_ascii_digit()).as_bstr());
        }
        match F::from_str_r(&text, Round::NearestTiesToEven) {
            Ok(parsed) if !parsed.status.contains(Status::OVERFLOW) => parsed.value,
            Ok(_) => bail!("cannot create floating-point number: it is too large"),
            Err(_) => bail!("bad floating literal"),
        }
    };
    Ok(if is_negative { -magnitude } else { magnitude }.to_bits())
}

/// Emits a list of numbers.
pub fn emit_floats(unit: &mut Unit, cursor: &mut Cursor, format: FloatFormat) -> Result {
    for_each_operand(cursor, |cursor| {
        let bits = format.parse(cursor)?;
        unit.bytes().extend_from_slice(&bits.to_le_bytes()[..format.size()]);
        Ok(())
    })
}

pub fn list(reader: &mut Reader, cursor: &mut Cursor, format: FloatFormat) -> Result {
    emit_data(reader, |unit| emit_floats(unit, cursor, format))
}

/// `.dcb.s count, value`
pub fn block(reader: &mut Reader, cursor: &mut Cursor, format: FloatFormat) -> Result {
    let count = reader.unit.constant(cursor)?.max(0) as usize;
    let bits = if cursor.eat(b',') { format.parse(cursor)? } else { 0 };
    ensure!(count <= limits::RECORDS, "the block is past the limit of {} numbers", limits::RECORDS);
    reader.unit.count_records(count);
    emit_data(reader, |unit| {
        unit.bytes().extend(bits.to_le_bytes()[..format.size()].repeat(count));
        Ok(())
    })
}
