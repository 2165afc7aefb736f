//! How alike two output sections are, which is all that GNU ld asks when it places an orphan.

use object::elf;
use rcc_elf::SectionFlags as Flags;

use crate::arch::Glue;
use crate::layout::plan::Output;

bitflags::bitflags! {
    /// What makes sections alike.
    #[derive(Clone, Copy, PartialEq, Eq)]
    struct Traits: u8 {
        const IN_MEMORY = 1;
        const IN_FILE = 1 << 1;
        const READ_ONLY = 1 << 2;
        const CODE = 1 << 3;
        const TLS = 1 << 4;
    }
}

#[derive(Clone, Copy)]
pub struct Sort {
    traits: Traits,
    /// Absent if it could still become any type.
    kind: Option<elf::SectionType>,
}

/// The orphans of one class stay together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// A group's header must come before its members.
    Group,
    Note,
    Relocations,
    Code,
    ReadOnly,
    TlsData,
    TlsZeros,
    Data,
    Zeros,
    Unloaded,
}

const LOADED: Traits = Traits::IN_MEMORY.union(Traits::IN_FILE);
const READ_ONLY: Traits = LOADED.union(Traits::READ_ONLY);

const USUAL: [(&str, Class, Traits); 7] = [
    (".interp", Class::Note, READ_ONLY),
    (".text", Class::Code, READ_ONLY.union(Traits::CODE)),
    (".rodata", Class::ReadOnly, READ_ONLY),
    (".tdata", Class::TlsData, LOADED.union(Traits::TLS)),
    (".tbss", Class::TlsZeros, Traits::IN_MEMORY.union(Traits::TLS)),
    (".data", Class::Data, LOADED),
    (".bss", Class::Zeros, Traits::IN_MEMORY),
];

impl Sort {
    pub fn of_glue(glue: &Glue) -> Self {
        match glue.is_code {
            true => Self { traits: READ_ONLY | Traits::CODE, kind: Some(glue.kind) },
            false => Self { traits: READ_ONLY, kind: Some(glue.kind) },
        }
    }

    /// `None` for an empty section, unless its name tells what it is for.
    pub fn of(output: &Output) -> Option<Self> {
        if output.first.is_none() && !output.has_contents {
            let (_, _, traits) = USUAL.iter().find(|(name, ..)| output.name == name)?;
            return Some(Self { traits: *traits, kind: None });
        }
        let mut traits = Traits::empty();
        traits.set(Traits::IN_MEMORY, output.has(Flags::ALLOC));
        traits.set(Traits::IN_FILE, output.kind != elf::SHT_NOBITS);
        traits.set(Traits::READ_ONLY, !output.has(Flags::WRITE));
        traits.set(Traits::CODE, output.has(Flags::CODE));
        traits.set(Traits::TLS, output.has(Flags::TLS));
        // A script's data has no type of its own.
        Some(Self { traits, kind: Some(if output.first.is_some() { output.kind } else { elf::SHT_NULL }) })
    }

    pub fn is_loaded(self) -> bool {
        self.has(LOADED)
    }

    fn has(self, traits: Traits) -> bool {
        self.traits.contains(traits)
    }

    pub fn class(self) -> Class {
        match self.kind {
            Some(elf::SHT_GROUP) => Class::Group,
            _ if !self.has(Traits::IN_MEMORY) => Class::Unloaded,
            Some(elf::SHT_NOTE) => Class::Note,
            _ if self.has(Traits::TLS) && !self.is_loaded() => Class::TlsZeros,
            _ if self.has(Traits::TLS) => Class::TlsData,
            _ if !self.is_loaded() => Class::Zeros,
            _ if !self.has(Traits::READ_ONLY) => Class::Data,
            _ if self.has(Traits::CODE) => Class::Code,
            Some(elf::SHT_REL | elf::SHT_RELA | elf::SHT_RELR) => Class::Relocations,
            _ => Class::ReadOnly,
        }
    }

    /// Tests for a section that this one may follow, from the best to the least.
    pub fn likenesses(self) -> [impl Fn(Self) -> bool; 4] {
        let essential = if self.has(Traits::CODE) {
            LOADED | Traits::CODE | Traits::TLS
        } else if self.has(Traits::READ_ONLY) {
            READ_ONLY
        } else if self.is_loaded() {
            LOADED | Traits::TLS
        } else {
            Traits::IN_MEMORY
        };
        [(Traits::all(), true), (essential, true), (Traits::all(), false), (essential, false)].map(
            |(shared, minds_kind)| {
                move |other: Self| {
                    !(self.traits ^ other.traits).intersects(shared)
                        && (!minds_kind || other.kind.is_none() || other.kind == self.kind)
                }
            },
        )
    }
}

impl Class {
    /// The section that its orphans follow, if the script has one of that name.
    pub fn usual_name(self) -> Option<&'static str> {
        USUAL.iter().find(|&&(_, class, _)| class == self).map(|&(name, ..)| name)
    }
}
