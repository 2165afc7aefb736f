//! One vendor's build attributes: tagged numbers and strings that tell a linker which objects go together.

use std::collections::BTreeMap;

use object::elf;
use rcc_elf::SectionFlags;

use super::{Attributes, SectionKey, Unit};
use crate::error::{Result, ensure, error};
use crate::syntax::Cursor;

/// The one tag that has a number and a string.
const TAG_COMPATIBILITY: u32 = 32;
/// The tags before this one say what the others apply to.
const FIRST_TAG: u32 = 4;
const FORMAT_VERSION: u8 = b'A';

#[derive(Default)]
pub struct BuildAttributes(BTreeMap<u32, Value>);

struct Value {
    number: Option<u32>,
    text: Option<Vec<u8>>,
}

impl BuildAttributes {
    /// Reads a tag or a value.
    pub fn read_number(unit: &mut Unit, cursor: &mut Cursor) -> Result<u32> {
        u32::try_from(unit.constant(cursor)?)
            .map_err(|_| error!("an attribute's tag and value must fit in 32 bits"))
    }

    /// Reads the `, value` after `tag`, which replaces any earlier one.
    pub fn read_value(&mut self, unit: &mut Unit, cursor: &mut Cursor, tag: u32, is_text: bool) -> Result {
        ensure!(tag >= FIRST_TAG, "{tag} is not the tag of an attribute");
        let mut value = Value { number: None, text: None };
        if !is_text {
            ensure!(cursor.eat(b','), "expected <tag> , <value>");
            value.number = Some(Self::read_number(unit, cursor)?);
        }
        if is_text || tag == TAG_COMPATIBILITY {
            ensure!(cursor.eat(b','), "expected <tag> , <value>");
            let text = value.text.insert(cursor.string()?);
            ensure!(!text.contains(&0), "strings in attributes may not contain a zero byte");
        }
        self.0.insert(tag, value);
        Ok(())
    }

    /// Gives `tag` a number, unless it has a value.
    pub fn imply(&mut self, tag: u32, number: u32) {
        self.0.entry(tag).or_insert(Value { number: Some(number), text: None });
    }

    pub fn imply_text(&mut self, tag: u32, text: &str) {
        self.0.entry(tag).or_insert(Value { number: None, text: Some(text.into()) });
    }

    pub fn has(&self, tag: u32) -> bool {
        self.0.contains_key(&tag)
    }

    /// The tags whose values are not the default, which is zero or empty.
    pub fn telling_tags(&self) -> Vec<u32> {
        let tells = |value: &Value| {
            value.number.is_some_and(|number| number != 0)
                || value.text.as_ref().is_some_and(|text| !text.is_empty())
        };
        self.0.iter().filter(|(_, value)| tells(value)).map(|(&tag, _)| tag).collect()
    }

    /// Adds `vendor`'s part of the attributes section, with `tags` in their order.
    pub fn emit(&self, unit: &mut Unit, vendor: &str, tags: &[u32]) {
        let (name, kind) = unit.conventions.attributes_section;
        let section =
            unit.section(SectionKey::named(name.as_bytes()), Attributes::new(kind, SectionFlags::empty()));
        unit.append_to(section, |unit| {
            if unit.bytes().is_empty() {
                unit.bytes().push(FORMAT_VERSION);
            }
            // Both lengths count themselves, and the second also the byte before it.
            unit.with_length(4, |unit| {
                unit.emit_string(vendor.as_bytes());
                unit.bytes().push(elf::Tag_File.0);
                unit.with_length(5, |unit| {
                    for (&tag, value) in tags.iter().filter_map(|tag| self.0.get_key_value(tag)) {
                        unit.emit_unsigned(tag.into());
                        value.number.into_iter().for_each(|number| unit.emit_unsigned(number.into()));
                        value.text.iter().for_each(|text| unit.emit_string(text));
                    }
                });
            });
        });
    }
}

impl Unit<'_> {
    /// They follow the processor's own.
    pub fn emit_gnu_attributes(&mut self) {
        let attributes = std::mem::take(&mut self.gnu_attributes);
        let tags = attributes.telling_tags();
        if !tags.is_empty() {
            attributes.emit(self, "gnu", &tags);
        }
    }
}
