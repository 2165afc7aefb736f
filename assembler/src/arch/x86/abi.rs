//! What the i386 and x86-64 psABIs say about objects.

use object::elf;
use rcc_elf::SectionFlags;

use super::relocations;
use crate::arch::Conventions;
use crate::directives::Storage;
use crate::dwarf::{FrameConventions, Rule};
use crate::syntax::Alphabet;
use crate::unit::Attributes;

/// The kind of object. `.code32` and `.code64` change the instructions but not this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abi {
    I386,
    X86_64,
}

impl Abi {
    pub fn conventions(self) -> &'static Conventions {
        match self {
            Abi::I386 => &I386,
            Abi::X86_64 => &X86_64,
        }
    }
}

const ALPHABET: Alphabet =
    Alphabet { comment: b'#', statement_comments: b"#/", argument_characters: b"*%-([{}" };

// DWARF's numbers for these registers.
const ESP: u32 = 4;
const EIP: u32 = 8;
const RSP: u32 = 7;
const RIP: u32 = 16;

static I386: Conventions = Conventions {
    alphabet: ALPHABET,
    machine: elf::EM_386,
    address_size: 4,
    has_explicit_addends: false,
    word_size: 2,
    extended_float_room: 10,
    default_align_power: None,
    one_byte_no_op: Some(0x90),
    keeps_section_symbols: false,
    instruction_alignment: 1,
    has_fixed_jump_opcodes: true,
    frames: FrameConventions {
        return_column: EIP,
        data_alignment: -4,
        initial_rules: &[Rule::Frame(ESP, 4), Rule::SavedAt(EIP, -4)],
        sframe_abi: None,
    },
    sections: &[],
    section_types: &[],
    section_flags: &[],
    attributes_section: (".gnu.attributes", elf::SHT_GNU_ATTRIBUTES),
    relocations: |name| relocations::by_name(Abi::I386, name),
};

const LARGE: SectionFlags = SectionFlags::ALLOC.union(SectionFlags::LARGE);

/// Common symbols outside the 2 GiB that the small code models reach.
pub const LARGE_COMMON: Storage = Storage { is_large: true, local_section: ".lbss", ..Storage::PLAIN };

static X86_64: Conventions = Conventions {
    alphabet: ALPHABET,
    machine: elf::EM_X86_64,
    address_size: 8,
    has_explicit_addends: true,
    frames: FrameConventions {
        return_column: RIP,
        data_alignment: -8,
        initial_rules: &[Rule::Frame(RSP, 8), Rule::SavedAt(RIP, -8)],
        sframe_abi: Some(rcc_elf::sframe::Abi::AMD64),
    },
    sections: &[
        (".lbss.*", Attributes::new(elf::SHT_NOBITS, LARGE.union(SectionFlags::WRITE))),
        (".ldata.*", Attributes::new(elf::SHT_PROGBITS, LARGE.union(SectionFlags::WRITE))),
        (".lrodata.*", Attributes::new(elf::SHT_PROGBITS, LARGE)),
        (".gnu.linkonce.lb.*", Attributes::new(elf::SHT_NOBITS, LARGE.union(SectionFlags::WRITE))),
        (".gnu.linkonce.lr.*", Attributes::new(elf::SHT_PROGBITS, LARGE)),
        (".gnu.linkonce.lt.*", Attributes::new(elf::SHT_PROGBITS, LARGE.union(SectionFlags::CODE))),
    ],
    section_types: &[("unwind", elf::SHT_X86_64_UNWIND)],
    section_flags: &[(b'l', SectionFlags::LARGE)],
    relocations: |name| relocations::by_name(Abi::X86_64, name),
    ..I386
};
