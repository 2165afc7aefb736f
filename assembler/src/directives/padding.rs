//! Directives that leave gaps: space, fills, alignment and no-ops.

use crate::arch::Content;
use crate::error::{Result, bail, ensure, error};
use crate::expr::{Expr, Operator};
use crate::limits;
use crate::read::Reader;
use crate::syntax::Cursor;
use crate::unit::{Definition, Extent, Field, Fill, Unit};

/// Reads `, value` if there is a comma.
fn next_constant(unit: &mut Unit, cursor: &mut Cursor) -> Result<Option<i64>> {
    cursor.eat(b',').then(|| unit.constant_or_zero(cursor)).transpose()
}

/// Refuses a count that cannot stand here, and warns of one that `directive` ignores.
pub fn is_usable_count(unit: &mut Unit, count: Expr, directive: &str) -> Result<bool> {
    match count.as_constant() {
        Some(..0) => unit.warn(error!("{directive} repeat count is negative, ignored")),
        None if unit.structure.is_some() => bail!("space allocation too complex in absolute section"),
        _ => return Ok(true),
    }
    Ok(false)
}

/// Emits `count` copies of `fill`.
fn repeat(reader: &mut Reader, count: Expr, fill: Fill, directive: &str) -> Result {
    let unit = &mut *reader.unit;
    if is_usable_count(unit, count, directive)? {
        let content = if matches!(count.as_constant(), Some(1..)) { Content::Gap } else { Content::Data };
        reader.processor.before_content(unit, content);
        let fill = zero_if_no_content(unit, fill);
        unit.emit_fill(count, fill);
    }
    Ok(())
}

fn zero_if_no_content(unit: &mut Unit, fill: Fill) -> Fill {
    match fill {
        Fill::Pattern { bytes, length } if unit.takes_only_zeros() && bytes != [0; 8] => {
            unit.warn(error!("ignoring fill value in section `{}'", unit.current_section_name()));
            Fill::repeating(0, length)
        }
        _ => fill,
    }
}

/// `.space count, value`, in units of `SIZE` bytes.
pub fn space<const SIZE: u8>(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let unit = &mut *reader.unit;
    let count = if cursor.at_end() { Expr::constant(0) } else { unit.expression(cursor)? };
    let value = if cursor.eat(b',') { unit.expression(cursor)? } else { Expr::constant(0) };
    if let Some(value) = value.as_constant() {
        unit.warn_if_truncated(value, SIZE.into());
        return repeat(reader, count, Fill::repeating(value, SIZE), ".space");
    }
    let Some(count @ 0..=1024) = count.as_constant() else {
        bail!("unsupported variable size or fill value")
    };
    reader.processor.before_content(unit, Content::Data);
    (0..count).for_each(|_| unit.emit_field(value, Field::data(SIZE)));
    Ok(())
}

/// `.ds.x count` leaves room for extended floats.
pub fn extended_space(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let unit = &mut *reader.unit;
    let size = unit.conventions.extended_float_room;
    let count = unit.expression(cursor)?;
    let total = unit.combine(Operator::Multiply, count, Expr::constant(size.into()))?;
    let value = next_constant(unit, cursor)?.unwrap_or(0);
    ensure!(matches!(value, 0 | -1), "unsupported variable size or fill value");
    repeat(reader, total, Fill::repeating(value, 1), ".space")
}

/// `.fill count, size, value`. Only four bytes of the value count.
pub fn fill(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let unit = &mut *reader.unit;
    let count = unit.expression(cursor)?;
    let size = next_constant(unit, cursor)?.unwrap_or(1);
    let value = next_constant(unit, cursor)?.unwrap_or(0) & 0xffff_ffff;
    match size {
        ..0 => unit.warn(error!("size negative; .fill ignored")),
        9.. => unit.warn(error!(".fill size clamped to 8")),
        _ => {}
    }
    if size <= 0 {
        reader.processor.before_content(unit, Content::Data);
        return Ok(());
    }
    ensure!(
        value == 0 || !unit.takes_only_zeros(),
        "attempt to fill section `{}' with non-zero value",
        unit.current_section_name()
    );
    repeat(reader, count, Fill::repeating(value, size.min(8) as u8), ".fill")
}

/// `.org place, value`
pub fn org(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let target = reader.unit.expression(cursor)?;
    let value = next_constant(reader.unit, cursor)?.unwrap_or(0);
    advance_to(reader, target, Fill::repeating(value, 1))
}

pub fn advance_to(reader: &mut Reader, target: Expr, fill: Fill) -> Result {
    let unit = &mut *reader.unit;
    if let Definition::Constant(here) = unit.here() {
        let Some(target) = target.as_constant() else {
            bail!("only constant offsets supported in absolute section")
        };
        unit.structure.iter_mut().for_each(|structure| {
            structure.origin = structure.origin.wrapping_add(target.wrapping_sub(here))
        });
        return Ok(());
    }
    let fill = zero_if_no_content(unit, fill);
    unit.emit_gap(Extent::Until(target), fill);
    Ok(())
}

/// `.nop size` emits the shortest no-op until there are at least that many bytes.
pub fn no_op(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let size = reader.unit.constant_or_zero(cursor)?;
    let step = reader.processor.shortest_no_op();
    ensure!(size < limits::SECTION_SIZE as i64, "the section would pass the limit of 4 GiB");
    let unit = &mut *reader.unit;
    reader.processor.before_content(unit, Content::NoOps);
    unit.before_instruction();
    let total = (size.max(1) as u64).next_multiple_of(step.into());
    let fill = Fill::Code(reader.processor.padding_style(unit, Some(step)));
    unit.emit_fill(Expr::constant(total as i64), fill);
    Ok(())
}

#[derive(Clone, Copy)]
pub enum AlignOperand {
    Bytes,
    Power,
    /// Plain `.align` means one or the other, by processor.
    TargetDefault,
}

/// The exponent of an alignment given in bytes.
pub fn alignment_power(bytes: i64) -> Result<i64> {
    ensure!(bytes & bytes.wrapping_sub(1) == 0, "alignment not a power of 2");
    Ok((bytes.trailing_zeros() % 64).into())
}

/// `.align amount, value, most`, where the value is `fill_size` bytes.
pub fn align(reader: &mut Reader, cursor: &mut Cursor, operand: AlignOperand, fill_size: u8) -> Result {
    let unit = &mut *reader.unit;
    let amount = unit.constant_or_zero(cursor)?;
    let power = match (operand, unit.conventions.default_align_power) {
        (AlignOperand::TargetDefault, Some(default)) if amount == 0 => default.into(),
        (AlignOperand::Power, _) | (AlignOperand::TargetDefault, Some(_)) => amount,
        (AlignOperand::Bytes, _) | (AlignOperand::TargetDefault, None) => alignment_power(amount)?,
    };
    let limit = limits::ALIGNMENT_POWER;
    ensure!((0..=limit.into()).contains(&power), "alignment too large: the limit is 2^{limit}");
    // Here alone, an empty operand is not a zero.
    let has_value = cursor.eat(b',') && !cursor.at_operand_end();
    let value = has_value.then(|| unit.constant(cursor)).transpose()?;
    let most =
        next_constant(unit, cursor)?.and_then(|most| u32::try_from(most).ok()).filter(|&most| most > 0);
    let in_code = unit.sections[unit.current_section()].is_code();
    let is_no_op = |value: i64| {
        fill_size == 1
            && reader.processor.optimizes_no_op_fill()
            && Some(value as u8) == unit.conventions.one_byte_no_op
    };
    let (fill, content) = match value {
        _ if in_code && value.is_none_or(is_no_op) => {
            (Fill::Code(reader.processor.padding_style(unit, None)), Content::CodeAlignment)
        }
        _ => (
            zero_if_no_content(unit, value.map_or(Fill::ZERO, |value| Fill::repeating(value, fill_size))),
            Content::DataAlignment,
        ),
    };
    if power > 0 {
        reader.processor.before_content(unit, content);
    }
    unit.align(power as u8, most, fill);
    Ok(())
}
