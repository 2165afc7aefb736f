//! Targets and their names.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, anyhow};

use super::arm::FloatAbi;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Processor {
    I386,
    X86_64,
    Arm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Glibc,
    Musl,
    BareMetal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub processor: Processor,
    pub system: System,
}

/// A part of a toolchain that users install. If several are missing, the last is the one to mention.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Package {
    CCompiler,
    CxxCompiler,
    CxxLibrary,
    CLibrary,
}

const TRIPLES: [(&str, Processor, System); 7] = [
    ("x86_64-linux-gnu", Processor::X86_64, System::Glibc),
    ("i686-linux-gnu", Processor::I386, System::Glibc),
    ("arm-linux-gnueabihf", Processor::Arm, System::Glibc),
    ("x86_64-linux-musl", Processor::X86_64, System::Musl),
    ("i686-linux-musl", Processor::I386, System::Musl),
    ("arm-linux-musleabihf", Processor::Arm, System::Musl),
    ("arm-none-eabi", Processor::Arm, System::BareMetal),
];

impl Processor {
    /// The one that rcc runs on, if it builds for that.
    pub const HOST: Option<Processor> = if cfg!(target_arch = "x86_64") {
        Some(Processor::X86_64)
    } else if cfg!(target_arch = "x86") {
        Some(Processor::I386)
    } else if cfg!(target_arch = "arm") {
        Some(Processor::Arm)
    } else {
        None
    };

    pub fn is_x86(self) -> bool {
        matches!(self, Processor::I386 | Processor::X86_64)
    }
}

impl Target {
    pub fn triples() -> [&'static str; TRIPLES.len()] {
        TRIPLES.map(|(name, ..)| name)
    }

    pub fn is_linux(self) -> bool {
        self.system != System::BareMetal
    }

    /// The linker's `-m` name.
    pub fn emulation(self) -> &'static str {
        match (self.processor, self.system) {
            (Processor::I386, _) => "elf_i386",
            (Processor::X86_64, _) => "elf_x86_64",
            (Processor::Arm, System::BareMetal) => "armelf",
            (Processor::Arm, _) => "armelf_linux_eabi",
        }
    }

    /// The path of the dynamic loader on the target system. ARM has one for each way of passing floats.
    pub fn loader(self, float_abi: FloatAbi) -> Option<&'static str> {
        Some(match (self.system, self.processor) {
            (System::Glibc, Processor::I386) => "/lib/ld-linux.so.2",
            (System::Glibc, Processor::X86_64) => "/lib64/ld-linux-x86-64.so.2",
            (System::Glibc, Processor::Arm) if float_abi == FloatAbi::Hard => "/lib/ld-linux-armhf.so.3",
            (System::Glibc, Processor::Arm) => "/lib/ld-linux.so.3",
            (System::Musl, Processor::I386) => "/lib/ld-musl-i386.so.1",
            (System::Musl, Processor::X86_64) => "/lib/ld-musl-x86_64.so.1",
            (System::Musl, Processor::Arm) if float_abi == FloatAbi::Hard => "/lib/ld-musl-armhf.so.1",
            (System::Musl, Processor::Arm) => "/lib/ld-musl-arm.so.1",
            (System::BareMetal, _) => return None,
        })
    }

    /// Debian's name for the target's folder under `/usr/lib` and `/usr/include`.
    pub fn multiarch(self) -> String {
        self.to_string().replace("i686", "i386")
    }

    /// Whether the machine's own gcc and `/usr/lib` can serve this processor.
    pub fn is_native(self) -> bool {
        let is_multilib = self.processor == Processor::I386 && Processor::HOST == Some(Processor::X86_64);
        self.is_linux() && (Processor::HOST == Some(self.processor) || is_multilib)
    }

    /// The Debian package to suggest when a part is missing.
    pub fn debian_package(self, package: Package) -> &'static str {
        use {Package::*, Processor::*, System::*};
        match (package, self.processor, self.system) {
            (CCompiler | CxxCompiler, _, BareMetal) => "gcc-arm-none-eabi",
            (CLibrary, _, BareMetal) => "libnewlib-arm-none-eabi",
            (CxxLibrary, _, BareMetal) => "libstdc++-arm-none-eabi-newlib",
            (CLibrary, X86_64, Musl) => "musl-dev",
            (CLibrary, I386, Musl) => "musl-dev:i386",
            (CLibrary, Arm, Musl) => "musl-dev:armhf",
            (CLibrary, X86_64, Glibc) => "libc6-dev",
            (CLibrary, I386, Glibc) => "libc6-dev-i386",
            (CLibrary, Arm, Glibc) => "libc6-dev-armhf-cross",
            (CCompiler, X86_64, _) => "gcc",
            (CCompiler, I386, _) => "gcc-multilib",
            (CCompiler, Arm, _) => "gcc-arm-linux-gnueabihf",
            (CxxCompiler | CxxLibrary, X86_64, _) => "g++",
            (CxxCompiler | CxxLibrary, I386, _) => "g++-multilib",
            (CxxCompiler | CxxLibrary, Arm, _) => "g++-arm-linux-gnueabihf",
        }
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(triple: &str) -> Result<Target, Error> {
        parse_triple(triple).ok_or_else(|| {
            anyhow!("unknown target '{triple}'; the targets are {}", Target::triples().join(", "))
        })
    }
}

/// Reads `ARCHITECTURE[-VENDOR]-linux[-ABI]` or `arm[-VENDOR]-eabi`, with any vendor.
fn parse_triple(triple: &str) -> Option<Target> {
    let (architecture, rest) = triple.split_once('-')?;
    let is_arm = architecture == "arm" || architecture.starts_with("armv") && !architecture.ends_with('b');
    let processor = match architecture {
        "x86_64" | "amd64" => Processor::X86_64,
        "i386" | "i486" | "i586" | "i686" => Processor::I386,
        _ if is_arm => Processor::Arm,
        _ => return None,
    };
    let abi = match Vec::from_iter(rest.split('-'))[..] {
        ["linux"] | [_, "linux"] => "gnu",
        ["linux", abi] | [_, "linux", abi] => abi,
        ["eabi"] | [_, "eabi"] | [_, "none", "eabi"] if architecture == "arm" => {
            return Some(Target { processor, system: System::BareMetal });
        }
        _ => return None,
    };
    let system = match (abi, is_arm) {
        ("gnu", false) | ("gnueabihf", true) => System::Glibc,
        // Fedora and openSUSE state the hard-float ABI in the architecture.
        ("gnueabi", true) if architecture.ends_with("hl") => System::Glibc,
        ("musl", false) | ("musleabihf", true) => System::Musl,
        _ => return None,
    };
    Some(Target { processor, system })
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let known = TRIPLES.iter().find(|&&(_, processor, system)| *self == Target { processor, system });
        f.write_str(known.map_or("unknown", |(name, ..)| name))
    }
}

#[test]
fn vendor_triples_name_their_target() {
    for (triple, expected) in [
        ("x86_64-redhat-linux", Some("x86_64-linux-gnu")),
        ("x86_64-conda-linux-gnu", Some("x86_64-linux-gnu")),
        ("x86_64-alpine-linux-musl", Some("x86_64-linux-musl")),
        ("i586-suse-linux", Some("i686-linux-gnu")),
        ("armv7hl-redhat-linux-gnueabi", Some("arm-linux-gnueabihf")),
        ("arm-none-linux-gnueabihf", Some("arm-linux-gnueabihf")),
        ("armv7-alpine-linux-musleabihf", Some("arm-linux-musleabihf")),
        ("arm-zephyr-eabi", Some("arm-none-eabi")),
        ("arm-linux-gnueabi", None),
        ("armeb-linux-gnueabihf", None),
        ("x86_64-linux-gnux32", None),
        ("x86_64-linux-android", None),
        ("x86_64-w64-mingw32", None),
        ("aarch64-linux-gnu", None),
    ] {
        assert_eq!(parse_triple(triple).map(|target| target.to_string()).as_deref(), expected, "{triple}");
    }
}
