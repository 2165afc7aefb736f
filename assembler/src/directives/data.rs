//! Directives that emit integers, strings and files.

use std::io::{Read, Seek, SeekFrom};

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use bstr::ByteSlice;

use crate::arch::Content;
use crate::emit::{leb128_size, write_leb128};
use crate::error::{Result, bail, ensure, error};
use crate::expr::{Expr, Formula};
use crate::limits;
use crate::read::Reader;
use crate::syntax::{Cursor, Number};
use crate::unit::{ExplicitRelocation, Field, ItemKind, SymbolFlags, Unit};

/// Runs `operand` for each operand in a list that may be empty.
#[inline]
pub fn for_each_operand(cursor: &mut Cursor, mut operand: impl FnMut(&mut Cursor) -> Result) -> Result {
    if cursor.at_end() {
        return Ok(());
    }
    loop {
        operand(cursor)?;
        if !cursor.eat(b',') {
            return Ok(());
        }
    }
}

pub fn integers<const SIZE: u8>(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let start = reader.unit.bytes().len();
    reader.processor.data(reader.unit, cursor, SIZE)?;
    check_storable(reader.unit, start)
}

/// Runs `emit`, which adds fixed bytes of data.
#[inline]
pub fn emit_data(reader: &mut Reader, emit: impl FnOnce(&mut Unit) -> Result) -> Result {
    reader.processor.before_content(reader.unit, Content::Data);
    let start = reader.unit.bytes().len();
    emit(reader.unit)?;
    check_storable(reader.unit, start)
}

/// Emission checks for this too, but no longer knows the line.
#[inline(always)]
fn check_storable(unit: &mut Unit, start: usize) -> Result {
    if unit.takes_only_zeros() { check_zeros(unit, start) } else { Ok(()) }
}

#[inline(never)]
fn check_zeros(unit: &mut Unit, start: usize) -> Result {
    let is_zero = unit.bytes()[start..].iter().all(|&byte| byte == 0);
    unit.bytes()[start..].fill(0);
    let has_fixup =
        unit.sections[unit.current].fixups.last().is_some_and(|fixup| fixup.offset as usize >= start);
    let (error, hint) = match unit.structure {
        Some(_) if has_fixup || !is_zero => (
            error!("attempt to store value in absolute section"),
            "`.struct' and `.offset' last until the next section directive",
        ),
        None if !is_zero => (
            error!("attempt to store non-zero value in section `{}'", unit.current_section_name()),
            "this section only reserves space; initial values belong in .data",
        ),
        _ => return Ok(()),
    };
    Err(error.with_hint(hint.to_owned()))
}

/// Emits a list of integers. `operand` reads one, with the field that its relocation suffix asks for.
#[inline]
pub fn emit_integers(
    unit: &mut Unit,
    cursor: &mut Cursor,
    size: u8,
    mut operand: impl FnMut(&mut Unit, &mut Cursor) -> Result<(Expr, Field)>,
) -> Result {
    for_each_operand(cursor, |cursor| {
        let (value, field) = match cursor.next() {
            b',' | b'\n' | b';' => {
                unit.warn(error!("zero assumed for missing expression"));
                (Expr::constant(0), Field::data(size))
            }
            _ => operand(unit, cursor)?,
        };
        match value.as_constant() {
            Some(value) if field == Field::data(size) => {
                unit.warn_if_truncated(value, size.into());
                unit.emit_integer(value, size.into());
            }
            _ => unit.emit_field(value, field),
        }
        Ok(())
    })
}

/// Reads a literal too wide for an expression, if one is next, and says whether it is negative.
#[cold]
fn wide_literal(cursor: &mut Cursor) -> Option<(u128, bool)> {
    cursor.attempt(|cursor| {
        let sign = (*b"-~+").into_iter().find(|&sign| cursor.eat(sign));
        let magnitude = match cursor.next().is_ascii_digit().then(|| cursor.number())?.ok()? {
            Number::Wide(value) => value,
            Number::Integer(value) => value.into(),
            _ => return None,
        };
        let value = match sign {
            Some(b'-') => (magnitude.wrapping_neg(), magnitude != 0),
            Some(b'~') => (!magnitude, true),
            _ => (magnitude, false),
        };
        cursor.at_operand_end().then_some(value)
    })
}

/// `.octa`
pub fn wide_integers(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    emit_data(reader, |unit| {
        for_each_operand(cursor, |cursor| {
            let value = match wide_literal(cursor) {
                Some((value, _)) => value,
                None => i128::from(unit.constant(cursor)?) as u128,
            };
            unit.bytes().extend_from_slice(&value.to_le_bytes());
            Ok(())
        })
    })
}

pub fn leb128<const SIGNED: bool>(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    reader.processor.before_content(reader.unit, Content::Data);
    let unit = &mut *reader.unit;
    if cursor.at_end() {
        unit.warn(error!("zero assumed for missing expression"));
        unit.bytes().push(0);
    }
    for_each_operand(cursor, |cursor| {
        let start = *cursor;
        let value = match unit.expression(cursor) {
            Ok(Expr { plus: None, minus: None, addend: value @ 0.. }) if !SIGNED => value.into(),
            // The sign of a literal counts even where 64 bits would lose it.
            result @ (Ok(Expr { plus: None, minus: None, .. }) | Err(_)) => {
                let mut again = start;
                match wide_literal(&mut again)
                    .filter(|&(value, is_negative)| is_negative == ((value as i128) < 0))
                {
                    Some((value, is_negative)) if SIGNED || !is_negative => {
                        *cursor = again;
                        value as i128
                    }
                    _ if SIGNED => result?.addend.into(),
                    _ => (result?.addend as u64).into(),
                }
            }
            Ok(value) => {
                let (plus, minus) = match value {
                    Expr { plus: Some(plus), minus, addend: 0 } => (plus, minus),
                    _ => (unit.symbol_for(Formula::Equal(value)), None),
                };
                unit.emit_item(ItemKind::Leb128 { plus, minus, is_signed: SIGNED });
                return Ok(());
            }
        };
        write_leb128(unit.bytes(), value, leb128_size(value, SIGNED));
        Ok(())
    })
}

/// Emits strings whose characters are `width` bytes each. Strings with no comma between them join.
pub fn strings(reader: &mut Reader, cursor: &mut Cursor, width: usize, terminator: Option<u8>) -> Result {
    emit_data(reader, |unit| emit_strings(unit, cursor, width, terminator))
}

fn emit_strings(unit: &mut Unit, cursor: &mut Cursor, width: usize, terminator: Option<u8>) -> Result {
    while !cursor.at_end() {
        let start = unit.bytes().len();
        if cursor.eat(b'<') {
            let number = cursor.next().is_ascii_digit().then(|| cursor.number()).transpose()?;
            let Some(Number::Integer(byte @ ..=0xff)) = number else { bail!("expected <nn>") };
            cursor.expect(b'>')?;
            unit.bytes().push(byte as u8);
        } else if !cursor.eat(b',') {
            cursor.append_string(unit.bytes())?;
            while cursor.next() == b'"' {
                cursor.append_string(unit.bytes())?;
            }
            unit.bytes().extend(terminator);
        }
        if width > 1 {
            for byte in unit.bytes().split_off(start) {
                unit.emit_integer(byte.into(), width);
            }
        }
    }
    Ok(())
}

/// `.base64 "text", ...`. Each string is padded to a multiple of four characters.
pub fn emit_base64(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    const DECODER: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
    );
    ensure!(!cursor.at_end(), "a string must follow the .base64 pseudo-op");
    emit_data(reader, |unit| {
        for_each_operand(cursor, |cursor| {
            ensure!(
                cursor.eat(b'"'),
                "expected double quote enclosed string as argument to .base64 pseudo-op"
            );
            let text = cursor.rest();
            let length = memchr::memchr2(b'"', b'\n', text).unwrap_or(text.len());
            cursor.advance(length);
            ensure!(cursor.eat(b'"'), "unterminated string");
            DECODER
                .decode_vec(&text[..length], unit.bytes())
                .map_err(|cause| error!("invalid .base64 string: {cause}"))
        })
    })
}

/// `.incbin "file", skip, count`
pub fn include_binary(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let (path, mut file) = reader.open(&cursor.string()?)?;
    let skip = if cursor.eat(b',') { reader.unit.constant_or_zero(cursor)? } else { 0 };
    let count = if cursor.eat(b',') { Some(reader.unit.constant(cursor)?) } else { None };
    if count == Some(0) {
        reader.unit.warn(error!(".incbin count zero, ignoring `{}'", path.display()));
    }
    let unreadable = |cause| error!("can't read {}: {cause}", path.display());
    let metadata = file.metadata().map_err(unreadable)?;
    ensure!(metadata.is_file(), "unable to include `{}': it is not an ordinary file", path.display());
    let size = metadata.len() as i64;
    let count = count.unwrap_or(size.saturating_sub(skip));
    ensure!(
        skip >= 0 && count >= 0 && skip.saturating_add(count) <= size,
        "skip ({skip}) or count ({count}) invalid for file size ({size})"
    );
    emit_data(reader, |unit| {
        let (bytes, count) = (unit.bytes(), count as u64);
        ensure!(
            bytes.len() as u64 + count < limits::SECTION_SIZE,
            "the section would pass the limit of 4 GiB"
        );
        bytes.reserve(count as usize);
        file.seek(SeekFrom::Start(skip as u64)).map_err(unreadable)?;
        let read_count = file.take(count).read_to_end(bytes).map_err(unreadable)?;
        ensure!(read_count as u64 == count, "{} was truncated while it was read", path.display());
        Ok(())
    })
}

/// `.reloc place, R_NAME, value`
pub fn relocation(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let unit = &mut *reader.unit;
    let mut place = unit.expression(cursor)?;
    if place.as_constant().is_some() {
        let start = unit.sections[unit.current_section()].symbol;
        unit.symbols[start].flags |= SymbolFlags::RELOCATED;
        place.plus = Some(start);
    }
    cursor.expect(b',')?;
    let name = cursor.word();
    let Some(kind) = (unit.conventions.relocations)(&name.to_ascii_uppercase()) else {
        bail!("unrecognized reloc type `{}'", name.as_bstr());
    };
    let value = if cursor.eat(b',') { unit.expression(cursor)? } else { Expr::constant(0) };
    unit.count_records(1);
    unit.explicit_relocations.push(ExplicitRelocation { place, kind, value, site: unit.site });
    Ok(())
}
