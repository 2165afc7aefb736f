//! The source lines of a program or an object.

use std::borrow::Cow;

pub use rcc_lines::Row;

use crate::elf::{File, Section};

#[derive(Default)]
pub struct LineTable(rcc_lines::LineTable);

impl LineTable {
    pub fn new(file: &File) -> Self {
        LineTable(rcc_lines::LineTable::new(|name| relocated(file, name)))
    }

    pub fn row(&self, file: &File, section: usize, offset: u64) -> Option<&Row> {
        self.0.row(base(file, &file.sections[section]).wrapping_add(offset))
    }
}

/// An object's sections all start at address 0, so their places in the file serve instead.
fn base(file: &File, section: &Section) -> u64 {
    if file.is_linked() || !section.is_allocated() { section.address } else { section.offset }
}

/// A debug section as a linker would leave it.
fn relocated<'f>(file: &'f File, name: &str) -> Option<Cow<'f, [u8]>> {
    let index = file.sections.iter().position(|section| section.name == name.as_bytes())?;
    let mut bytes = inflated(file, index)?;
    let table = file.relocation_tables()[index].filter(|_| !file.is_linked());
    for record in table.iter().flat_map(|table| table.relocations(file.machine)) {
        let symbol = file.symbols.get(record.symbol as usize)?;
        let value = file.section_of(symbol).map_or(0, |home| base(file, home)).wrapping_add(symbol.value);
        rcc_lines::relocate(bytes.to_mut(), record.offset, value, record.addend)?;
    }
    Some(bytes)
}

fn inflated<'f>(file: &'f File, index: usize) -> Option<Cow<'f, [u8]>> {
    let (source, section) = (file.source?, &file.sections[index]);
    if section.compression(file.machine).is_none() {
        return Some(Cow::Borrowed(&section.bytes));
    }
    source.decompress(&source.section(index as u32)).map(|(bytes, _align)| bytes.into())
}
