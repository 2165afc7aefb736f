//! Turns the laid-out unit into an ELF object.

mod compress;
mod contents;
mod elf_file;
mod explicit_relocations;
mod fixups;
mod groups;
mod leb128;
mod section_data;
mod symbol_table;
mod symbol_values;

pub use contents::{Contents, Object};
pub use fixups::{Reference, Relocation};
pub use leb128::{leb128_size, write_leb128};

use crate::arch::Processor;
use crate::layout::Layout;
use crate::unit::Unit;

pub fn object(
    unit: &mut Unit,
    processor: &dyn Processor,
    layout: &Layout,
    listed: &mut Vec<u8>,
) -> Option<Object> {
    symbol_values::settle(unit, layout);
    if unit.report.has_ended {
        return None;
    }
    unit.run_deferred_checks();
    let mut sections = unit.sections.all.map(|_| section_data::SectionData::default());
    for id in sections.ids() {
        sections[id] = section_data::build(unit, processor, layout, id);
    }
    explicit_relocations::add(unit, &mut sections);
    if let Some(listing) = &unit.listing {
        *listed = crate::listing::print(unit, listing, layout, |id, range| sections[id].contents.read(range));
    }
    let object = elf_file::write(unit, processor, sections);
    (unit.report.error_count == 0).then_some(object)
}
