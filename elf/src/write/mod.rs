//! Encodes ELF records of either class.

mod tables;

use bytes::BufMut;
use object::elf;
pub use tables::{StringTable, SymbolTableBuilder};

use crate::{
    Class, CompressionHeader, ElfSymbol, FileHeader, Home, ProgramHeader, Relocation, SHN_X86_64_LCOMMON,
    SectionHeader,
};

/// Appends to a vector, or fills a slice that the caller has sized.
pub struct Encoder<Out> {
    class: Class,
    out: Out,
}

impl<Out: BufMut> Encoder<Out> {
    #[inline]
    pub fn new(class: Class, out: Out) -> Self {
        Self { class, out }
    }

    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.out.put_slice(bytes);
    }

    #[inline]
    pub fn u16(&mut self, value: u16) {
        self.bytes(&value.to_le_bytes());
    }

    #[inline]
    pub fn u32(&mut self, value: u32) {
        self.bytes(&value.to_le_bytes());
    }

    /// An address-sized value.
    #[inline(always)]
    pub fn word(&mut self, value: u64) {
        match self.class {
            Class::Elf32 => self.u32(value as u32),
            Class::Elf64 => self.bytes(&value.to_le_bytes()),
        }
    }

    /// The section headers must start with the header's `null_section`.
    pub fn file_header(&mut self, header: &FileHeader) {
        let class = self.class;
        let if_segments = |size| if header.segment_count == 0 { 0 } else { size };
        let class_byte = if class == Class::Elf32 { elf::ELFCLASS32 } else { elf::ELFCLASS64 };
        self.bytes(&elf::ELFMAG);
        self.bytes(&[
            class_byte.0,
            elf::ELFDATA2LSB.0,
            elf::EV_CURRENT.0,
            header.os_abi.0,
            header.abi_version,
        ]);
        self.bytes(&[0; 7]);
        self.u16(header.kind.0);
        self.u16(header.machine.0);
        self.u32(elf::EV_CURRENT.0.into());
        self.word(header.entry);
        self.word(if_segments(header.segments_offset));
        self.word(header.sections_offset);
        self.u32(header.flags);
        self.u16(class.file_header_size() as u16);
        self.u16(if_segments(class.program_header_size()) as u16);
        self.u16(header.segment_count.min(elf::PN_XNUM.into()) as u16);
        self.u16(if header.section_count == 0 { 0 } else { class.section_header_size() as u16 });
        self.u16(short_index(header.section_count).unwrap_or(0));
        self.u16(short_index(header.names_index).unwrap_or(elf::SHN_XINDEX.0));
    }

    pub fn program_header(&mut self, header: &ProgramHeader) {
        self.u32(header.kind.0);
        if self.class == Class::Elf64 {
            self.u32(header.flags.0);
        }
        for value in
            [header.offset, header.address, header.load_address, header.file_size, header.memory_size]
        {
            self.word(value);
        }
        if self.class == Class::Elf32 {
            self.u32(header.flags.0);
        }
        self.word(header.align);
    }

    pub fn section_header(&mut self, header: &SectionHeader) {
        self.u32(header.name);
        self.u32(header.kind.0);
        for value in [header.flags.bits().into(), header.address, header.offset, header.size] {
            self.word(value);
        }
        self.u32(header.link);
        self.u32(header.info);
        self.word(header.align);
        self.word(header.entry_size);
    }

    #[inline(always)]
    pub fn symbol(&mut self, symbol: &ElfSymbol) {
        let section = match symbol.home {
            Home::Undefined => elf::SHN_UNDEF,
            Home::Absolute => elf::SHN_ABS,
            Home::Common => elf::SHN_COMMON,
            Home::LargeCommon => SHN_X86_64_LCOMMON,
            Home::Section(index) => elf::SymbolSection::new(index),
        };
        self.u32(symbol.name);
        if self.class == Class::Elf32 {
            self.word(symbol.value);
            self.word(symbol.size);
        }
        self.bytes(&[symbol.binding.0 << 4 | symbol.kind.0, symbol.marks | symbol.visibility.0]);
        self.u16(section.0);
        if self.class == Class::Elf64 {
            self.word(symbol.value);
            self.word(symbol.size);
        }
    }

    #[inline(always)]
    pub fn relocation(&mut self, relocation: &Relocation) {
        let shift = self.class.pick(8, 32);
        self.word(relocation.offset);
        self.word(u64::from(relocation.symbol) << shift | u64::from(relocation.kind.0));
        if let Some(addend) = relocation.addend {
            self.word(addend as u64);
        }
    }

    pub fn compression_header(&mut self, header: &CompressionHeader) {
        self.word(header.method.0.into());
        self.word(header.size);
        self.word(header.align);
    }
}

/// A section's index, if it fits a 16-bit field.
#[inline]
fn short_index(index: u32) -> Option<u16> {
    (index < elf::SHN_LORESERVE.into()).then_some(index as u16)
}

pub fn word_bytes(words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// Where the contents of a `note` start.
pub const NOTE_HEADER_SIZE: u64 = 16;

pub fn note(owner: &[u8; 4], kind: elf::NoteType, contents: &[u8]) -> Vec<u8> {
    let mut bytes =
        [&word_bytes([owner.len() as u32, contents.len() as u32, kind.0]), &owner[..], contents].concat();
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}
