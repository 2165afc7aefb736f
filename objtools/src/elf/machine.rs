//! The processors that the tools know, and binutils' names for them.

use object::elf;
use rcc_elf::Class;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Machine {
    pub class: Class,
    /// `e_machine` and `e_flags`.
    pub number: elf::Machine,
    pub flags: u32,
}

struct Known {
    class: Class,
    number: elf::Machine,
    format: &'static str,
    /// For `objdump -m` and `-f`.
    architecture: &'static str,
}

/// An architecture comes before any that its name starts with.
const KNOWN: [Known; 3] = [
    Known {
        class: Class::Elf64,
        number: elf::EM_X86_64,
        format: "elf64-x86-64",
        architecture: "i386:x86-64",
    },
    Known { class: Class::Elf32, number: elf::EM_386, format: "elf32-i386", architecture: "i386" },
    Known { class: Class::Elf32, number: elf::EM_ARM, format: "elf32-littlearm", architecture: "arm" },
];

impl Machine {
    /// That of an image, which does not say what it is for.
    pub const UNKNOWN: Machine = Machine { class: Class::Elf32, number: elf::EM_NONE, flags: 0 };

    pub fn from_format_name(name: &str) -> Option<Machine> {
        Self::first(|known| known.format == name)
    }

    /// The name may go on, as `armv7` and `i386:intel` do.
    pub fn from_architecture_name(name: &str) -> Option<Machine> {
        let name = if name.starts_with("i8086") { "i386" } else { name };
        Self::first(|known| name.starts_with(known.architecture))
    }

    /// `None` for a processor that rcc does not know.
    pub fn format_name(self) -> Option<&'static str> {
        KNOWN
            .iter()
            .find(|known| (known.class, known.number) == (self.class, self.number))
            .map(|known| known.format)
    }

    pub fn architecture_name(self) -> Option<&'static str> {
        KNOWN.iter().find(|known| known.number == self.number).map(|known| known.architecture)
    }

    pub fn is_arm(self) -> bool {
        self.number == elf::EM_ARM
    }

    pub fn address_digits(self) -> usize {
        2 * self.class.word_size() as usize
    }

    fn first(is_wanted: impl Fn(&&Known) -> bool) -> Option<Machine> {
        KNOWN.iter().find(is_wanted).map(|&Known { class, number, .. }| Machine { class, number, flags: 0 })
    }
}
