//! What a target's ABI and GNU as's habits for it fix, as plain data.

use object::elf;
use rcc_elf::Class;
use rcc_elf::SectionFlags;

use crate::dwarf::FrameConventions;
use crate::syntax::Alphabet;
use crate::unit::Attributes;

/// The facts about a target that the common code needs.
pub struct Conventions {
    pub alphabet: Alphabet,
    /// `e_machine`.
    pub machine: elf::Machine,
    /// 4 or 8, which also gives the ELF class.
    pub address_size: u8,
    /// Addends are in relocation records (`SHT_RELA`) rather than in the fields they apply to.
    pub has_explicit_addends: bool,
    /// The size of `.word`.
    pub word_size: u8,
    /// The room that `.ds.x` leaves for each extended float.
    pub extended_float_room: u8,
    /// `.align` takes an exponent rather than a byte count, and this is its default.
    pub default_align_power: Option<u8>,
    /// An alignment in code with this fill value is padded as if it had none.
    pub one_byte_no_op: Option<u8>,
    /// Every section gets a symbol, whether or not a relocation needs it.
    pub keeps_section_symbols: bool,
    /// Instructions' addresses are multiples of this.
    pub instruction_alignment: u8,
    /// GNU as counts the opcode of an instruction of variable size among the fixed bytes, which shows in line tables.
    pub has_fixed_jump_opcodes: bool,
    pub frames: FrameConventions,
    /// The processor's own section names, in the form of [`STANDARD_SECTIONS`].
    pub sections: &'static [(&'static str, Attributes)],
    /// The processor's own words for `@type` in `.section`.
    pub section_types: &'static [(&'static str, elf::SectionType)],
    /// The processor's own letters among the flags in `.section`.
    pub section_flags: &'static [(u8, SectionFlags)],
    /// The name and type of the section that holds build attributes.
    pub attributes_section: (&'static str, elf::SectionType),
    /// The names that `.reloc` takes.
    pub relocations: fn(&[u8]) -> Option<elf::RelocationType>,
}

const DATA: SectionFlags = SectionFlags::ALLOC.union(SectionFlags::WRITE);
const CODE: SectionFlags = SectionFlags::ALLOC.union(SectionFlags::CODE);

/// The gABI's and GNU's special sections. `.*` matches nothing or a dot and any text; `*` matches any text.
const STANDARD_SECTIONS: &[(&str, Attributes)] = &[
    (".text.*", Attributes::new(elf::SHT_PROGBITS, CODE)),
    (".data.*", Attributes::new(elf::SHT_PROGBITS, DATA)),
    (".bss.*", Attributes::new(elf::SHT_NOBITS, DATA)),
    (".rodata.*", Attributes::new(elf::SHT_PROGBITS, SectionFlags::ALLOC)),
    (".tdata.*", Attributes::new(elf::SHT_PROGBITS, DATA.union(SectionFlags::TLS))),
    (".tbss.*", Attributes::new(elf::SHT_NOBITS, DATA.union(SectionFlags::TLS))),
    (".init_array.*", Attributes::new(elf::SHT_INIT_ARRAY, DATA)),
    (".fini_array.*", Attributes::new(elf::SHT_FINI_ARRAY, DATA)),
    (".preinit_array.*", Attributes::new(elf::SHT_PREINIT_ARRAY, DATA)),
    (".note.GNU-stack", Attributes::new(elf::SHT_PROGBITS, SectionFlags::empty())),
    (".note*", Attributes::new(elf::SHT_NOTE, SectionFlags::empty())),
    (".init", Attributes::new(elf::SHT_PROGBITS, CODE)),
    (".fini", Attributes::new(elf::SHT_PROGBITS, CODE)),
    (".plt", Attributes::new(elf::SHT_PROGBITS, CODE)),
    (".got", Attributes::new(elf::SHT_PROGBITS, DATA)),
    (".data1", Attributes::new(elf::SHT_PROGBITS, DATA)),
    (".rodata1", Attributes::new(elf::SHT_PROGBITS, SectionFlags::ALLOC)),
    (".noinit.*", Attributes::new(elf::SHT_NOBITS, DATA)),
    (".persistent.bss", Attributes::new(elf::SHT_NOBITS, DATA)),
    (".persistent.*", Attributes::new(elf::SHT_PROGBITS, DATA)),
    (".gnu.linkonce.b.*", Attributes::new(elf::SHT_NOBITS, DATA)),
    (".gnu.linkonce.n.*", Attributes::new(elf::SHT_NOBITS, DATA)),
    (".gnu.linkonce.p.*", Attributes::new(elf::SHT_PROGBITS, DATA)),
    (".gnu.lto_*", Attributes::new(elf::SHT_PROGBITS, SectionFlags::EXCLUDE)),
    (".gnu_object_only", Attributes::new(rcc_elf::SHT_GNU_OBJECT_ONLY, SectionFlags::EXCLUDE)),
    (".sframe", Attributes::new(elf::SHT_GNU_SFRAME, SectionFlags::ALLOC)),
    (".dynamic", Attributes::new(elf::SHT_DYNAMIC, SectionFlags::ALLOC)),
    (".dynstr", Attributes::new(elf::SHT_STRTAB, SectionFlags::ALLOC)),
    (".dynsym", Attributes::new(elf::SHT_DYNSYM, SectionFlags::ALLOC)),
    (".hash", Attributes::new(elf::SHT_HASH, SectionFlags::ALLOC)),
    (".stabstr", Attributes::new(elf::SHT_STRTAB, SectionFlags::empty())),
];

impl Conventions {
    pub fn class(&self) -> Class {
        if self.address_size == 8 { Class::Elf64 } else { Class::Elf32 }
    }

    /// The attributes that a section has by its name alone.
    pub fn attributes_of(&self, name: &[u8]) -> Option<Attributes> {
        let matches = |pattern: &str| match (pattern.strip_suffix(".*"), pattern.strip_suffix('*')) {
            (Some(stem), _) => matches!(name.strip_prefix(stem.as_bytes()), Some([] | [b'.', ..])),
            (_, Some(stem)) => name.starts_with(stem.as_bytes()),
            _ => name == pattern.as_bytes(),
        };
        self.sections.iter().chain(STANDARD_SECTIONS).find(|(pattern, _)| matches(pattern)).map(|row| row.1)
    }
}
