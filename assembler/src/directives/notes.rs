//! Directives that write to a section of their own: `.ident`, `.version` and `.gnu_attribute`.

use crate::error::Result;
use crate::read::Reader;
use crate::syntax::Cursor;
use crate::unit::{Attributes, BuildAttributes, Fill, SectionKey, Unit};

/// Appends a string to a string section that starts with an empty one, and returns its offset.
pub fn add_string(unit: &mut Unit, name: &str, attributes: Attributes, text: &[u8]) -> usize {
    let section = unit.section(SectionKey::named(name.as_bytes()), attributes);
    unit.append_to(section, |unit| {
        if unit.bytes().is_empty() {
            unit.bytes().push(0);
        }
        let offset = unit.bytes().len();
        unit.emit_string(text);
        offset
    })
}

pub fn ident(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    super::for_each_operand(cursor, |cursor| {
        add_string(reader.unit, ".comment", Attributes::STRINGS, &cursor.string()?);
        Ok(())
    })
}

/// `.version "text"` makes a note.
pub fn version(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    const NT_VERSION: i64 = 1;
    let text = cursor.string()?;
    let section = reader.unit.standard_section(b".note");
    reader.unit.append_to(section, |unit| {
        for word in [text.len() as i64 + 1, 0, NT_VERSION] {
            unit.emit_integer(word, 4);
        }
        unit.emit_string(&text);
        unit.align(2, None, Fill::ZERO);
    });
    Ok(())
}

/// `.gnu_attribute tag, value`. Odd tags have strings.
pub fn gnu_attribute(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let unit = &mut *reader.unit;
    let tag = BuildAttributes::read_number(unit, cursor)?;
    let mut attributes = std::mem::take(&mut unit.gnu_attributes);
    let result = attributes.read_value(unit, cursor, tag, tag % 2 == 1);
    unit.gnu_attributes = attributes;
    result
}
