//! `.stabs`, `.stabn` and `.stabd`, the debugging entries that came before DWARF.

use object::elf;
use rcc_elf::SectionFlags;

use super::notes::add_string;
use crate::error::{Result, ensure};
use crate::expr::Expr;
use crate::read::Reader;
use crate::syntax::Cursor;
use crate::unit::{Attributes, Field, Link, Position, SectionKey, Unit};

const STRINGS: &str = ".stabstr";
const ENTRY_SIZE: usize = 12;

#[derive(Default)]
pub struct Stabs {
    /// The first entry, which counts the others.
    header: Option<Position>,
}

/// By the directive's last letter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// `"name", type, other, description, value`
    String,
    /// It has no name.
    Number,
    /// It has no name, and its value is its own address.
    Dot,
}

pub fn entry(reader: &mut Reader, cursor: &mut Cursor, form: Form) -> Result {
    let unit = &mut *reader.unit;
    let name = if form == Form::String { cursor.string()? } else { Vec::new() };
    let mut numbers = [0; 3];
    for (index, number) in numbers.iter_mut().enumerate() {
        ensure!((index == 0 && form != Form::String) || cursor.eat(b','), "missing comma");
        *number = unit.constant(cursor)?;
    }
    ensure!(form == Form::Dot || cursor.eat(b','), "missing comma");
    let value = if form == Form::Dot { Expr::symbol(unit.mark()) } else { unit.expression(cursor)? };

    let attributes = Attributes {
        entry_size: ENTRY_SIZE as u64,
        ..Attributes::new(elf::SHT_PROGBITS, SectionFlags::empty())
    };
    let section = unit.section(SectionKey::named(b".stab"), attributes);
    unit.append_to(section, |unit| {
        reader.state.stabs.header.get_or_insert_with(|| emit_header(unit));
        let name = if name.is_empty() { 0 } else { string_offset(unit, &name) };
        let [kind, other, description] = numbers;
        for (number, size) in [(name, 4), (kind, 1), (other, 1), (description, 2)] {
            unit.emit_integer(number, size);
        }
        unit.emit_field(value, Field::data(4));
    });
    Ok(())
}

fn string_offset(unit: &mut Unit, text: &[u8]) -> i64 {
    add_string(unit, STRINGS, Attributes::new(elf::SHT_STRTAB, SectionFlags::empty()), text) as i64
}

fn emit_header(unit: &mut Unit) -> Position {
    let (start, section) = (unit.position(), unit.current_section());
    let file = unit.report.place(unit.site).file;
    let name = string_offset(unit, file.as_os_str().as_encoded_bytes());
    unit.emit_integer(name, 4);
    unit.emit_integer(0, 8);
    unit.sections[section].align_to(2);
    unit.sections[section].link = Some(Link::Section(unit.standard_section(STRINGS.as_bytes())));
    start
}

/// The header's description is the count of entries, and its value the size of the strings.
pub fn end_of_source(reader: &mut Reader) {
    let (unit, Some(header)) = (&mut *reader.unit, reader.state.stabs.header) else { return };
    let strings = unit.standard_section(STRINGS.as_bytes());
    let strings_size = unit.append_to(strings, |unit| unit.bytes().len());
    let entries = &mut unit.sections[header.subsection].bytes[header.offset as usize..];
    let count = entries.len() / ENTRY_SIZE - 1;
    entries[6..8].copy_from_slice(&(count as u16).to_le_bytes());
    entries[8..12].copy_from_slice(&(strings_size as u32).to_le_bytes());
}
