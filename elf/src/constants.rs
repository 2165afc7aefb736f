//! Constants that the `object` crate lacks.

use object::elf::{SectionType, SymbolSection};

pub const SHN_X86_64_LCOMMON: SymbolSection = SymbolSection(0xff02);
pub const SHF_X86_64_LARGE: u32 = 0x1000_0000;
pub const SHF_ARM_PURECODE: u32 = 0x2000_0000;
pub const SHT_LLVM_ADDRSIG: SectionType = SectionType(0x6fff_4c03);
pub const SHT_LLVM_CALL_GRAPH_PROFILE: SectionType = SectionType(0x6fff_4c09);
pub const SHT_GNU_OBJECT_ONLY: SectionType = SectionType(0x6fff_fff9);

pub const GNU_PROPERTY_MEMORY_SEAL: object::elf::GnuPropertyType = object::elf::GnuPropertyType(3);
pub const X86_FEATURE_1_LAM_U48: u32 = 1 << 2;
pub const X86_FEATURE_1_LAM_U57: u32 = 1 << 3;

pub const DT_X86_64_PLT: object::elf::DynamicTag = object::elf::DynamicTag(0x7000_0000);
pub const DT_X86_64_PLTSZ: object::elf::DynamicTag = object::elf::DynamicTag(0x7000_0001);
pub const DT_X86_64_PLTENT: object::elf::DynamicTag = object::elf::DynamicTag(0x7000_0003);
