//! An ELF file as an editable list of sections and symbols.
//!
//! Sections and symbols keep their indices while they are edited: removing one only marks it, and the
//! writer renumbers what is left.

mod classes;
mod dynamic;
mod layout;
mod machine;
mod read;
mod relocations;
mod write;

use std::borrow::Cow;

pub use dynamic::Dynamic;
pub use machine::Machine;
use object::elf;
use rcc_elf::{Class, CompressionHeader, ElfFile, Home, ProgramHeader, SectionFlags};
pub use write::Placed;

use crate::image::Records;

#[derive(Default)]
pub struct File<'a> {
    /// The ELF file that this was read from, if any.
    pub source: Option<ElfFile<'a>>,
    /// The text format that this was read from, if any.
    pub records: Option<Records>,
    pub machine: Machine,
    pub kind: elf::FileType,
    pub entry: u64,
    pub segments: Vec<ProgramHeader>,
    /// Both lists start with ELF's null entry, unless they are empty.
    pub sections: Vec<Section<'a>>,
    pub symbols: Vec<Symbol<'a>>,
}

#[derive(Clone, Default)]
pub struct Section<'a> {
    pub name: Cow<'a, [u8]>,
    pub kind: elf::SectionType,
    pub flags: SectionFlags,
    pub address: u64,
    pub load_address: u64,
    pub offset: u64,
    pub size: u64,
    pub link: u32,
    pub info: u32,
    pub align: u64,
    pub entry_size: u64,
    pub bytes: Cow<'a, [u8]>,
    pub removed: bool,
    /// It stays out of images, which ELF has no way to say.
    pub is_never_loaded: bool,
}

#[derive(Clone, Default)]
pub struct Symbol<'a> {
    pub name: Cow<'a, [u8]>,
    pub value: u64,
    pub size: u64,
    pub kind: elf::SymbolType,
    pub binding: elf::SymbolBind,
    pub visibility: elf::SymbolVisibility,
    /// The rest of `st_other`.
    pub marks: u8,
    pub home: Home,
    /// Only dynamic symbols have one.
    pub version: Option<Version<'a>>,
    pub removed: bool,
}

#[derive(Clone, Copy)]
pub enum Version<'a> {
    Local,
    Base,
    Default(&'a [u8]),
    /// One that is needed from a library, or defined but not the default.
    Other(&'a [u8]),
}

impl<'a> File<'a> {
    /// A raw image, as the one section `.data`.
    pub fn raw(bytes: &'a [u8], machine: Machine) -> Self {
        let flags = SectionFlags::ALLOC | SectionFlags::WRITE;
        let data = Section { flags, ..Section::new(b".data", elf::SHT_PROGBITS, bytes) };
        File { machine, kind: elf::ET_REL, sections: vec![Section::default(), data], ..File::default() }
    }

    pub fn format_name(&self) -> &'static str {
        let generic = if self.machine.class == Class::Elf64 { "elf64-little" } else { "elf32-little" };
        match self.source {
            Some(_) => self.machine.format_name().unwrap_or(generic),
            None => self.records.map_or("binary", Records::name),
        }
    }

    pub fn is_linked(&self) -> bool {
        self.kind != elf::ET_REL
    }

    /// Adds a section, which no segment holds.
    pub fn add(&mut self, section: Section<'a>) {
        if self.sections.is_empty() {
            self.sections.push(Section::default());
        }
        self.sections
            .push(Section { offset: self.source.map_or(0, |source| source.data.len() as u64), ..section });
    }

    /// Moves every section, and the symbols in it.
    pub fn shift(&mut self, distance: u64) {
        let moved = |address: u64| address.wrapping_add(distance) & self.machine.class.max_address();
        for section in self.sections.iter_mut().filter(|section| !section.is_debugging()) {
            (section.address, section.load_address) = (moved(section.address), moved(section.load_address));
        }
        let is_absolute =
            |symbol: &&mut Symbol| self.kind != elf::ET_REL && matches!(symbol.home, Home::Section(_));
        self.symbols.iter_mut().filter(is_absolute).for_each(|symbol| symbol.value = moved(symbol.value));
    }
}

impl<'a> Section<'a> {
    /// A section that is not loaded.
    pub fn new(
        name: impl Into<Cow<'a, [u8]>>,
        kind: elf::SectionType,
        bytes: impl Into<Cow<'a, [u8]>>,
    ) -> Self {
        let bytes = bytes.into();
        Section { name: name.into(), kind, size: bytes.len() as u64, align: 1, bytes, ..Section::default() }
    }

    pub fn has(&self, flags: SectionFlags) -> bool {
        self.flags.contains(flags)
    }

    pub fn is_allocated(&self) -> bool {
        self.has(SectionFlags::ALLOC)
    }

    pub fn compression(&self, machine: Machine) -> Option<CompressionHeader> {
        let bytes = self.has(SectionFlags::COMPRESSED).then_some(&self.bytes)?;
        CompressionHeader::parse(machine.class, bytes).map(|(header, _stream)| header)
    }

    /// Whether it holds relocations for a linker, as opposed to the dynamic loader.
    pub fn is_static_relocations(&self) -> bool {
        self.is_relocations() && !self.is_allocated()
    }

    /// Whether the writer makes it afresh.
    pub fn is_table(&self) -> bool {
        matches!(self.kind, elf::SHT_NULL | elf::SHT_SYMTAB | elf::SHT_SYMTAB_SHNDX)
            || self.kind == elf::SHT_STRTAB && matches!(&*self.name, b".strtab" | b".shstrtab")
    }

    /// The sections in a group.
    pub fn members(&self) -> impl Iterator<Item = usize> {
        rcc_elf::words(&self.bytes).skip(1).map(|index| index as usize)
    }
}
