//! DWARF's line tables: which source line each instruction came from.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gimli::{Dwarf, DwarfSections, EndianSlice, LittleEndian, Unit};

#[derive(Clone, PartialEq)]
pub struct Row {
    pub file: Rc<Path>,
    pub line: u64,
    pub discriminator: u64,
}

/// Rows by address. A damaged table gives the rows before the damage.
#[derive(Default)]
pub struct LineTable(Vec<(Range<u64>, Row)>);

type Bytes<'b> = EndianSlice<'b, LittleEndian>;

impl LineTable {
    /// `section` gives a debug section by name, inflated and, in an object, [relocated](relocate).
    pub fn new<'b>(section: impl Fn(&str) -> Option<Cow<'b, [u8]>>) -> Self {
        let mut table = LineTable::default();
        let _ = table.read(section);
        table.0.sort_by_key(|(addresses, _)| addresses.start);
        table
    }

    pub fn row(&self, address: u64) -> Option<&Row> {
        let (addresses, row) =
            self.0[..self.0.partition_point(|(addresses, _)| addresses.start <= address)].last()?;
        addresses.contains(&address).then_some(row)
    }

    fn read<'b>(&mut self, section: impl Fn(&str) -> Option<Cow<'b, [u8]>>) -> gimli::Result<()> {
        let sections = DwarfSections::load(|id| gimli::Result::Ok(section(id.name()).unwrap_or_default()))?;
        let dwarf = sections.borrow(|bytes| EndianSlice::new(bytes, LittleEndian));
        let mut headers = dwarf.units();
        while let Some(header) = headers.next()? {
            self.read_unit(&dwarf, &dwarf.unit(header)?)?;
        }
        Ok(())
    }

    fn read_unit<'b>(&mut self, dwarf: &Dwarf<Bytes<'b>>, unit: &Unit<Bytes<'b>>) -> gimli::Result<()> {
        let Some(program) = unit.line_program.clone() else { return Ok(()) };
        let (mut machine, mut open, mut paths) = (program.rows(), None, HashMap::new());
        while let Some((header, row)) = machine.next_row()? {
            let ended = open.take().map(|(start, open)| (start..row.address(), open));
            self.0.extend(ended.filter(|(addresses, _)| !addresses.is_empty()));
            let path = || {
                let entry = row.file(header)?;
                let text = |value| dwarf.attr_string(unit, value).ok();
                let parts = [unit.comp_dir, entry.directory(header).and_then(text), text(entry.path_name())];
                Some(Rc::from(
                    parts.iter().flatten().map(|part| OsStr::from_bytes(part.slice())).collect::<PathBuf>(),
                ))
            };
            let place = paths.entry(row.file_index()).or_insert_with(path).clone().zip(row.line());
            if let Some((file, line)) = place.filter(|_| !row.end_sequence()) {
                open =
                    Some((row.address(), Row { file, line: line.get(), discriminator: row.discriminator() }));
            }
        }
        Ok(())
    }
}

/// Applies one relocation of a debug section. Without `addend`, the field holds it.
pub fn relocate(section: &mut [u8], offset: u64, symbol: u64, addend: Option<i64>) -> Option<()> {
    // Every value here fits in the low 32 bits of its field.
    let field = section.get_mut(usize::try_from(offset).ok()?..)?.first_chunk_mut()?;
    let addend = addend.map_or(u32::from_le_bytes(*field), |addend| addend as u32);
    *field = (symbol as u32).wrapping_add(addend).to_le_bytes();
    Some(())
}
