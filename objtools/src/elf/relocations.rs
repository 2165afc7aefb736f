//! Reads relocation records.

use object::elf;
use rcc_elf::{Relocation, Relocations};

use super::{File, Machine, Section};

impl Section<'_> {
    pub fn is_relocations(&self) -> bool {
        matches!(self.kind, elf::SHT_REL | elf::SHT_RELA)
    }

    pub fn relocations(&self, machine: Machine) -> impl Iterator<Item = Relocation> {
        Relocations::new(machine.class, self.kind == elf::SHT_RELA, &self.bytes).iter()
    }
}

impl<'a> File<'a> {
    /// For each section, the table of relocations that a linker would apply to it.
    pub fn relocation_tables(&self) -> Vec<Option<&Section<'a>>> {
        let mut tables = vec![None; self.sections.len()];
        for table in self.sections.iter().filter(|section| section.is_static_relocations()) {
            tables.get_mut(table.info as usize).into_iter().for_each(|slot| *slot = Some(table));
        }
        tables
    }

    /// The relocations that the loader applies.
    pub fn dynamic_relocations(&self) -> impl Iterator<Item = Relocation> {
        let tables = self.sections.iter().filter(|table| {
            let symbols = self.sections.get(table.link as usize);
            table.is_relocations() && symbols.is_some_and(|symbols| symbols.kind == elf::SHT_DYNSYM)
        });
        tables.flat_map(|table| table.relocations(self.machine))
    }
}
