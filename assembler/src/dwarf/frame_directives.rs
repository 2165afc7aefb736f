//! The `.cfi_*` directives.

use bstr::ByteSlice;
use gimli::constants::{DW_EH_PE_absptr, DW_EH_PE_omit, DW_EH_PE_pcrel, DwEhPe};

use super::frame_table::pointer_size;
use super::frames::{EscapeFormat, Pointer, Procedure, Rule, Tables};
use crate::directives::for_each_operand;
use crate::error::{Result, bail, ensure, error};
use crate::read::Reader;
use crate::syntax::Cursor;
use crate::unit::Unit;

/// The procedure that is open in the current subsection.
fn procedure<'u>(unit: &'u mut Unit) -> Result<&'u mut Procedure> {
    let index = unit
        .frames
        .open
        .get(&unit.current)
        .ok_or_else(|| error!("CFI instruction used without previous .cfi_startproc"))?;
    Ok(&mut unit.frames.procedures[*index])
}

/// Adds a rule that holds from here on. Until it is closed, a procedure's `end` is its last rule's position.
fn add(unit: &mut Unit, rule: Rule) -> Result {
    unit.count_records(1);
    let here = unit.position();
    let procedure = procedure(unit)?;
    if std::mem::replace(&mut procedure.end, here) != here {
        procedure.rules.push(Rule::Advance(here.offset, here.items));
    }
    match rule {
        Rule::Frame(_, offset) | Rule::FrameOffset(offset) => procedure.frame_offset = offset,
        Rule::RememberState => procedure.saved_offsets.push(procedure.frame_offset),
        Rule::RestoreState => {
            let saved = procedure.saved_offsets.pop();
            procedure.frame_offset =
                saved.ok_or_else(|| error!("CFI state restore without previous remember"))?;
        }
        _ => {}
    }
    procedure.rules.push(rule);
    Ok(())
}

fn parse_register(reader: &mut Reader, cursor: &mut Cursor) -> Result<u32> {
    if !cursor.next().is_ascii_digit()
        && let Some(number) = reader.processor.dwarf_register(reader.unit, cursor)?
    {
        return Ok(number);
    }
    let number = reader.unit.expression(cursor)?.as_constant();
    number.and_then(|number| u32::try_from(number).ok()).ok_or_else(|| error!("bad register expression"))
}

fn parse_register_and_offset(reader: &mut Reader, cursor: &mut Cursor) -> Result<(u32, i64)> {
    let register = parse_register(reader, cursor)?;
    ensure!(cursor.eat(b','), "missing separator");
    Ok((register, reader.unit.constant(cursor)?))
}

fn checked_slot(unit: &Unit, offset: i64) -> Result<i64> {
    let alignment = unit.conventions.frames.data_alignment.abs();
    ensure!(offset % i64::from(alignment) == 0, "register save offset not a multiple of {alignment}");
    Ok(offset)
}

/// Reads `encoding, address`, or the encoding that stands for none.
fn parse_pointer(unit: &mut Unit, cursor: &mut Cursor) -> Result<Option<Pointer>> {
    let encoding = u8::try_from(unit.constant(cursor)?).ok();
    if encoding == Some(DW_EH_PE_omit.0) {
        return Ok(None);
    }
    let is_supported = |&encoding: &u8| {
        pointer_size(unit, encoding).is_some()
            && [DW_EH_PE_absptr, DW_EH_PE_pcrel].contains(&DwEhPe(encoding).application())
    };
    let Some(encoding) = encoding.filter(is_supported) else { bail!("invalid or unsupported encoding") };
    cursor.expect(b',')?;
    let value = unit.expression(cursor)?;
    let is_relative = encoding & DW_EH_PE_pcrel.0 != 0;
    ensure!(
        value.minus.is_none() && (value.plus.is_some() || !is_relative),
        "the second argument must be an address"
    );
    Ok(Some(Pointer { encoding, value }))
}

pub fn sections(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let mut tables = Tables::empty();
    for_each_operand(cursor, |cursor| {
        tables |= match cursor.word() {
            b".eh_frame" => Tables::EH_FRAME,
            b".debug_frame" => Tables::DEBUG_FRAME,
            b".sframe" => Tables::SFRAME,
            other => bail!("cannot write frames to `{}'", other.as_bstr()),
        };
        Ok(())
    })?;
    let frames = &mut reader.unit.frames;
    let adds_eh_frame = (tables - frames.tables).contains(Tables::EH_FRAME);
    ensure!(frames.procedures.is_empty() || !adds_eh_frame, "inconsistent uses of .cfi_sections");
    frames.chosen_tables = Some(tables);
    Ok(())
}

pub fn start(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let unit = &mut *reader.unit;
    let (here, conventions) = (unit.position(), &unit.conventions.frames);
    ensure!(unit.structure.is_none(), "the absolute section can have no CFI");
    ensure!(
        !unit.frames.open.contains_key(&unit.current),
        "previous CFI entry not closed (missing .cfi_endproc)"
    );
    unit.count_record::<Procedure>();
    unit.frames.tables |= unit.frames.chosen_tables.unwrap_or(Tables::EH_FRAME);
    unit.frames.open.insert(here.subsection, unit.frames.procedures.len());
    unit.frames.procedures.push(Procedure {
        start: here,
        end: here,
        rules: Vec::with_capacity(16),
        personality: None,
        language_data: None,
        return_column: conventions.return_column,
        is_signal_frame: false,
        site: unit.site,
        frame_offset: 0,
        saved_offsets: Vec::new(),
    });
    let rules = if cursor.eat_word("simple") { &[] } else { conventions.initial_rules };
    rules.iter().try_for_each(|&rule| add(unit, rule))
}

pub fn end(reader: &mut Reader, _: &mut Cursor) -> Result {
    let unit = &mut *reader.unit;
    let Some(index) = unit.frames.open.remove(&unit.current) else {
        bail!(".cfi_endproc without corresponding .cfi_startproc")
    };
    unit.frames.procedures[index].end = unit.position();
    unit.frames.procedures[index].rules.shrink_to_fit();
    Ok(())
}

pub fn define_frame(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let (register, offset) = parse_register_and_offset(reader, cursor)?;
    add(reader.unit, Rule::Frame(register, offset))
}

pub fn define_frame_register(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let register = parse_register(reader, cursor)?;
    add(reader.unit, Rule::FrameRegister(register))
}

pub fn define_frame_offset(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let offset = reader.unit.constant(cursor)?;
    add(reader.unit, Rule::FrameOffset(offset))
}

pub fn adjust_frame_offset(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let offset = reader.unit.constant(cursor)?.wrapping_add(procedure(reader.unit)?.frame_offset);
    add(reader.unit, Rule::FrameOffset(offset))
}

pub fn offset(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let (register, offset) = parse_register_and_offset(reader, cursor)?;
    add(reader.unit, Rule::SavedAt(register, checked_slot(reader.unit, offset)?))
}

/// The offset is from the frame's register rather than from the frame address.
pub fn relative_offset(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let (register, offset) = parse_register_and_offset(reader, cursor)?;
    let offset = offset.wrapping_sub(procedure(reader.unit)?.frame_offset);
    add(reader.unit, Rule::SavedAt(register, checked_slot(reader.unit, offset)?))
}

pub fn value_offset(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let (register, offset) = parse_register_and_offset(reader, cursor)?;
    add(reader.unit, Rule::ValueIs(register, checked_slot(reader.unit, offset)?))
}

pub fn register(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let saved = parse_register(reader, cursor)?;
    ensure!(cursor.eat(b','), "missing separator");
    let holder = parse_register(reader, cursor)?;
    add(reader.unit, Rule::SavedIn(saved, holder))
}

fn for_each_register(reader: &mut Reader, cursor: &mut Cursor, rule: fn(u32) -> Rule) -> Result {
    ensure!(!cursor.at_end(), "bad register expression");
    for_each_operand(cursor, |cursor| {
        let register = parse_register(reader, cursor)?;
        add(reader.unit, rule(register))
    })
}

pub fn restore(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    for_each_register(reader, cursor, Rule::Restore)
}

pub fn undefined(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    for_each_register(reader, cursor, Rule::Undefined)
}

pub fn same_value(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    for_each_register(reader, cursor, Rule::SameValue)
}

pub fn return_column(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    procedure(reader.unit)?.return_column = parse_register(reader, cursor)?;
    Ok(())
}

pub fn remember_state(reader: &mut Reader, _: &mut Cursor) -> Result {
    add(reader.unit, Rule::RememberState)
}

pub fn restore_state(reader: &mut Reader, _: &mut Cursor) -> Result {
    add(reader.unit, Rule::RestoreState)
}

pub fn window_save(reader: &mut Reader, _: &mut Cursor) -> Result {
    add(reader.unit, Rule::WindowSave)
}

pub fn escape(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let mut is_first = true;
    for_each_operand(cursor, |cursor| {
        let format = parse_escape_format(reader.unit, cursor).unwrap_or(EscapeFormat::Fixed(1));
        let value = reader.unit.expression(cursor)?;
        add(reader.unit, Rule::Escape { value, format, is_first: std::mem::take(&mut is_first) })
    })
}

/// Reads the name in an operand such as `data2(x)`, if one is next.
fn parse_escape_format(unit: &Unit, cursor: &mut Cursor) -> Option<EscapeFormat> {
    let address_size = unit.conventions.address_size;
    cursor.attempt(|cursor| {
        let format = match cursor.word() {
            b"data2" => EscapeFormat::Fixed(2),
            b"data4" => EscapeFormat::Fixed(4),
            b"data8" if address_size == 8 => EscapeFormat::Fixed(8),
            b"addr" => EscapeFormat::Fixed(address_size),
            b"uleb128" => EscapeFormat::Leb128 { is_signed: false },
            b"sleb128" => EscapeFormat::Leb128 { is_signed: true },
            _ => return None,
        };
        (cursor.next() == b'(').then_some(format)
    })
}

pub fn signal_frame(reader: &mut Reader, _: &mut Cursor) -> Result {
    procedure(reader.unit)?.is_signal_frame = true;
    Ok(())
}

/// `.cfi_label name` defines a label inside `.eh_frame`.
pub fn label(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let label = reader.unit.symbols.named(&cursor.symbol_name()?);
    add(reader.unit, Rule::Label(label))
}

pub fn personality(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    procedure(reader.unit)?.personality = parse_pointer(reader.unit, cursor)?;
    Ok(())
}

pub fn language_data(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    procedure(reader.unit)?.language_data = parse_pointer(reader.unit, cursor)?;
    Ok(())
}

pub fn encoded_address(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let register = parse_register(reader, cursor)?;
    ensure!(cursor.eat(b','), "missing separator");
    let Some(pointer) = parse_pointer(reader.unit, cursor)? else { bail!("invalid or unsupported encoding") };
    add(reader.unit, Rule::EncodedAddress(register, pointer.encoding, pointer.value))
}
