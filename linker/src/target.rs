//! The targets, and the names by which options, scripts and file headers choose one.

use object::elf;
use rcc_elf::Class;

/// A processor and its conventions: what `ld -m` selects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Emulation {
    #[default]
    X86_64,
    I386,
    ArmLinux,
    ArmBareMetal,
}

impl Emulation {
    pub const ALL: [Self; 4] = [Self::X86_64, Self::I386, Self::ArmLinux, Self::ArmBareMetal];

    pub fn name(self) -> &'static str {
        match self {
            Self::X86_64 => "elf_x86_64",
            Self::I386 => "elf_i386",
            Self::ArmLinux => "armelf_linux_eabi",
            Self::ArmBareMetal => "armelf",
        }
    }

    /// The name in `OUTPUT_FORMAT` and `--oformat`.
    pub fn format(self) -> &'static str {
        match self {
            Self::X86_64 => "elf64-x86-64",
            Self::I386 => "elf32-i386",
            Self::ArmLinux | Self::ArmBareMetal => "elf32-littlearm",
        }
    }

    /// The name in `OUTPUT_ARCH`.
    pub fn architecture(self) -> &'static str {
        match self {
            Self::X86_64 => "i386:x86-64",
            Self::I386 => "i386",
            Self::ArmLinux | Self::ArmBareMetal => "arm",
        }
    }

    /// Whether `OUTPUT_ARCH` may name it so. ARM also goes by the names of its architectures and processors.
    pub(crate) fn has_architecture_name(self, name: &[u8]) -> bool {
        let name = name.to_ascii_lowercase();
        let is_arm = ["arm", "cortex-", "strongarm", "xscale"]
            .iter()
            .any(|prefix| name.starts_with(prefix.as_bytes()));
        is_arm == (self.machine() == elf::EM_ARM)
    }

    pub(crate) fn of_format(format: &[u8]) -> Option<Self> {
        Self::ALL.into_iter().find(|emulation| emulation.format().as_bytes() == format)
    }

    pub(crate) fn of_header(class: Class, machine: elf::Machine) -> Option<Self> {
        Self::ALL.into_iter().find(|emulation| (emulation.class(), emulation.machine()) == (class, machine))
    }

    pub(crate) fn machine(self) -> elf::Machine {
        match self {
            Self::X86_64 => elf::EM_X86_64,
            Self::I386 => elf::EM_386,
            Self::ArmLinux | Self::ArmBareMetal => elf::EM_ARM,
        }
    }

    pub(crate) fn class(self) -> Class {
        match self {
            Self::X86_64 => Class::Elf64,
            Self::I386 | Self::ArmLinux | Self::ArmBareMetal => Class::Elf32,
        }
    }

    /// Whether relocations carry their addend (RELA) or leave it in the section (REL).
    pub(crate) fn has_addends(self) -> bool {
        match self {
            Self::X86_64 => true,
            Self::I386 | Self::ArmLinux | Self::ArmBareMetal => false,
        }
    }

    /// Whether code has its own pages in the file by default.
    pub(crate) fn separates_code(self) -> bool {
        matches!(self, Self::X86_64 | Self::I386)
    }

    pub(crate) fn get_sframe_abi(self) -> Option<rcc_elf::sframe::Abi> {
        (self == Self::X86_64).then_some(rcc_elf::sframe::Abi::AMD64)
    }

    /// A 64-bit ARM kernel with 64 KiB pages can run 32-bit programs.
    pub(crate) fn get_max_page_size(self) -> u64 {
        match self {
            Self::X86_64 | Self::I386 => 0x1000,
            Self::ArmLinux | Self::ArmBareMetal => 0x1_0000,
        }
    }

    pub(crate) fn plt_align(self) -> u64 {
        match self {
            Self::X86_64 | Self::I386 => 16,
            Self::ArmLinux | Self::ArmBareMetal => 4,
        }
    }

    /// Where a fixed-address program starts.
    pub(crate) fn base_address(self) -> u64 {
        match self {
            Self::X86_64 => 0x40_0000,
            Self::I386 => 0x804_8000,
            Self::ArmLinux => 0x1_0000,
            Self::ArmBareMetal => 0x8000,
        }
    }

    pub(crate) fn interpreter(self) -> &'static str {
        match self {
            Self::X86_64 => "/lib64/ld-linux-x86-64.so.2",
            Self::I386 => "/lib/ld-linux.so.2",
            Self::ArmLinux | Self::ArmBareMetal => "/lib/ld-linux-armhf.so.3",
        }
    }

    /// The folders searched after those of `-L`, relative to the sysroot.
    pub(crate) fn library_directories(self) -> Vec<String> {
        let (multiarch, suffix, cross) = match self {
            Self::X86_64 => ("x86_64-linux-gnu", "64", "x86_64-linux-gnu"),
            Self::I386 => ("i386-linux-gnu", "32", "i686-linux-gnu"),
            Self::ArmLinux => ("arm-linux-gnueabihf", "", "arm-linux-gnueabihf"),
            Self::ArmBareMetal => return vec!["/usr/lib/arm-none-eabi/lib".into()],
        };
        let mut endings = vec![format!("/{multiarch}"), suffix.into(), String::new()];
        endings.dedup();
        let roots = ["/usr/local/lib", "/lib", "/usr/lib"];
        let usual = endings.iter().flat_map(|ending| roots.map(|root| format!("{root}{ending}")));
        usual.chain([format!("/usr/{cross}/lib")]).collect()
    }
}
