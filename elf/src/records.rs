//! The records of an ELF file, with every field as wide as either class needs.

use object::elf::{
    self, CompressionType, FileType, Machine, OsAbi, ProgramFlags, ProgramType, RelocationType, SectionType,
    SymbolBind, SymbolType, SymbolVisibility,
};

use crate::{SHF_ARM_PURECODE, SHF_X86_64_LARGE};

bitflags::bitflags! {
    /// No ABI gives a meaning to the upper half of the 64-bit field.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct SectionFlags: u32 {
        const WRITE = elf::SHF_WRITE.0 as u32;
        const ALLOC = elf::SHF_ALLOC.0 as u32;
        const CODE = elf::SHF_EXECINSTR.0 as u32;
        const MERGE = elf::SHF_MERGE.0 as u32;
        const STRINGS = elf::SHF_STRINGS.0 as u32;
        const INFO_LINK = elf::SHF_INFO_LINK.0 as u32;
        const LINK_ORDER = elf::SHF_LINK_ORDER.0 as u32;
        const OS_NONCONFORMING = elf::SHF_OS_NONCONFORMING.0 as u32;
        const GROUP = elf::SHF_GROUP.0 as u32;
        const TLS = elf::SHF_TLS.0 as u32;
        const COMPRESSED = elf::SHF_COMPRESSED.0 as u32;
        const RETAIN = elf::SHF_GNU_RETAIN.0 as u32;
        /// It goes in a special kind of memory, which `sh_info` numbers.
        const MEMORY_BINDING = elf::SHF_GNU_MBIND.0 as u32;
        const LARGE = SHF_X86_64_LARGE;
        /// ARM code that may be run but not read.
        const PURE_CODE = SHF_ARM_PURECODE;
        const EXCLUDE = elf::SHF_EXCLUDE.0 as u32;
        const _ = !0;
    }
}

impl SectionFlags {
    pub const OS_SPECIFIC: Self = Self::from_bits_retain(elf::SHF_MASKOS as u32);
    pub const PROCESSOR_SPECIFIC: Self = Self::from_bits_retain(elf::SHF_MASKPROC as u32);
}

#[derive(Clone, Copy, Debug, Default)]
pub struct FileHeader {
    pub os_abi: OsAbi,
    pub abi_version: u8,
    pub kind: FileType,
    pub machine: Machine,
    pub entry: u64,
    pub flags: u32,
    pub segments_offset: u64,
    pub segment_count: u32,
    pub sections_offset: u64,
    pub section_count: u32,
    pub names_index: u32,
}

impl FileHeader {
    /// The first section header, which holds each number that is too large for the file header.
    pub fn null_section(&self) -> SectionHeader {
        let beyond = |limit: u16, number: u32| if number >= limit.into() { number } else { 0 };
        SectionHeader {
            size: beyond(elf::SHN_LORESERVE, self.section_count).into(),
            link: beyond(elf::SHN_LORESERVE, self.names_index),
            info: beyond(elf::PN_XNUM, self.segment_count),
            ..Default::default()
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct SectionHeader {
    pub name: u32,
    pub kind: SectionType,
    pub flags: SectionFlags,
    pub address: u64,
    pub offset: u64,
    pub size: u64,
    pub link: u32,
    pub info: u32,
    pub align: u64,
    pub entry_size: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ProgramHeader {
    pub kind: ProgramType,
    pub flags: ProgramFlags,
    pub offset: u64,
    pub address: u64,
    pub load_address: u64,
    pub file_size: u64,
    pub memory_size: u64,
    pub align: u64,
}

/// A symbol's `st_shndx`, with extended indexes resolved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Home {
    #[default]
    Undefined,
    Absolute,
    Common,
    LargeCommon,
    Section(u32),
}

impl Home {
    /// The section's index, if only `.symtab_shndx` can hold it.
    #[inline]
    pub fn extended_index(self) -> Option<u32> {
        match self {
            Self::Section(index) if index >= elf::SHN_LORESERVE.into() => Some(index),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ElfSymbol {
    pub name: u32,
    pub binding: SymbolBind,
    pub kind: SymbolType,
    pub visibility: SymbolVisibility,
    /// The rest of `st_other`, which a processor may give a meaning.
    pub marks: u8,
    pub home: Home,
    pub value: u64,
    pub size: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Relocation {
    pub offset: u64,
    pub kind: RelocationType,
    pub symbol: u32,
    /// Absent in the REL format, where the relocated field holds it.
    pub addend: Option<i64>,
}

/// What starts an `SHF_COMPRESSED` section: the method, and the size and alignment of the true contents.
#[derive(Clone, Copy, Debug)]
pub struct CompressionHeader {
    pub method: CompressionType,
    pub size: u64,
    pub align: u64,
}

/// Rounds up to a multiple of `align`, wrapping as addresses do. An `align` of 0 counts as 1.
#[inline]
pub fn align_up(value: u64, align: u64) -> u64 {
    if align.is_power_of_two() {
        value.wrapping_add(align - 1) & !(align - 1)
    } else {
        value.div_ceil(align.max(1)).wrapping_mul(align.max(1))
    }
}
