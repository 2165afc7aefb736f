//! How binutils' listings sort sections and symbols into kinds.

use object::elf;
use rcc_elf::{Home, ProgramHeader, SectionFlags};

use super::{File, Machine, Section, Symbol};

impl Section<'_> {
    pub fn is_code(&self) -> bool {
        self.has(SectionFlags::CODE)
    }

    pub fn has_contents(&self) -> bool {
        self.kind != elf::SHT_NOBITS
    }

    pub fn is_debugging(&self) -> bool {
        let starts = [
            ".debug",
            ".zdebug",
            ".gnu.debuglto_.debug_",
            ".gnu.linkonce.wi.",
            ".line",
            ".stab",
            ".gdb_index",
        ];
        !self.is_allocated() && starts.iter().any(|start| self.name.starts_with(start.as_bytes()))
    }

    /// `.tbss` only gives the size of what each thread gets.
    pub fn takes_memory(&self) -> bool {
        self.is_allocated() && self.size != 0 && (self.has_contents() || !self.has(SectionFlags::TLS))
    }

    /// Whether its bytes are among those that the segment takes from the file.
    pub(super) fn is_in(&self, segment: &ProgramHeader) -> bool {
        let end = self.offset.checked_sub(segment.offset).and_then(|start| start.checked_add(self.size));
        self.is_allocated() && self.has_contents() && end.is_some_and(|end| end <= segment.file_size)
    }

    pub fn contains(&self, address: u64) -> bool {
        address.wrapping_sub(self.address) < self.size
    }
}

impl Symbol<'_> {
    pub fn is_debugging(&self) -> bool {
        matches!(self.kind, elf::STT_FILE | elf::STT_SECTION)
    }

    /// Whether it is one of ARM's marks of where code and data start, such as `$t` or `$d.1`.
    pub fn is_mapping(&self, machine: Machine) -> bool {
        machine.is_arm() && matches!(*self.name, [b'$', b'a'..=b'z'] | [b'$', b'a'..=b'z', b'.', ..])
    }

    pub fn is_common(&self) -> bool {
        matches!(self.home, Home::Common | Home::LargeCommon)
    }
}

impl<'a> File<'a> {
    /// The sections and their indices, without the tables that describe other sections.
    pub fn listed_sections(&self) -> impl Iterator<Item = (usize, &Section<'a>)> {
        let is_listed = |section: &Section| !section.is_table() && !section.is_static_relocations();
        self.sections.iter().enumerate().filter(move |(_, section)| is_listed(section))
    }

    pub fn section_of(&self, symbol: &Symbol) -> Option<&Section<'a>> {
        let Home::Section(index) = symbol.home else { return None };
        self.sections.get(index as usize)
    }

    /// A symbol's address, or its size if it is common.
    pub fn value_of(&self, symbol: &Symbol) -> u64 {
        let section = self.section_of(symbol).filter(|_| self.kind == elf::ET_REL);
        let value =
            if symbol.is_common() { symbol.size } else { symbol.value - u64::from(self.is_thumb(symbol)) };
        value.wrapping_add(section.map_or(0, |section| section.address))
    }

    /// Whether it is a function that bit 0 of its value marks as Thumb code.
    pub fn is_thumb(&self, symbol: &Symbol) -> bool {
        let is_function = matches!(symbol.kind, elf::STT_FUNC | elf::STT_GNU_IFUNC);
        self.machine.is_arm() && is_function && symbol.value & 1 != 0
    }
}
