//! The objects that go before and after everything else.

use std::ffi::OsString;

use anyhow::{Result, bail};

use super::{Line, Mode};
use crate::target::{Package, Processor, System};

impl Line<'_> {
    pub(super) fn first_files(&mut self) -> Result<Vec<OsString>> {
        if self.find_picolibc_script().is_some() {
            return self.files(if self.is_cxx() { &["crt0.o", "crtbegin.o"] } else { &["crt0.o"] });
        }
        if !self.target.is_linux() {
            return self.files(&["crti.o", "crtbegin.o", "crt0.o"]);
        }
        let target = self.target;
        if self.toolchain.c_library().is_none() && !matches!(self.mode, Mode::Static | Mode::Shared) {
            bail!(
                "this link needs the C library for {target}, which is not installed (on Debian: {})",
                target.debian_package(Package::CLibrary)
            );
        }
        if self.mode == Mode::StaticPie
            && (target.processor, target.system) == (Processor::Arm, System::Glibc)
        {
            bail!("glibc does not support '-static-pie' on ARM");
        }
        let profiled = self.is_profiled();
        let entry = match self.mode {
            Mode::Shared | Mode::Relocatable => None,
            Mode::StaticPie if profiled => Some("grcrt1.o"),
            _ if profiled => Some("gcrt1.o"),
            Mode::StaticPie => Some("rcrt1.o"),
            Mode::Pie => Some("Scrt1.o"),
            Mode::FixedAddress | Mode::Static => Some("crt1.o"),
        };
        let begin = match self.mode {
            Mode::Static => "crtbeginT.o",
            Mode::FixedAddress => "crtbegin.o",
            _ => "crtbeginS.o",
        };
        let mut names = Vec::from_iter(entry);
        names.extend([if profiled { "gcrti.o" } else { "crti.o" }, begin]);
        self.files(&names)
    }

    pub(super) fn last_files(&mut self) -> Result<Vec<OsString>> {
        let switches = self.switches;
        if self.find_picolibc_script().is_some() {
            return self.files(if self.is_cxx() { &["crtend.o"] } else { &[] });
        }
        let fast_math = switches.feature("fast-math")
            || switches.feature("unsafe-math-optimizations")
            || switches.last_value("-O").is_some_and(|level| level == "fast");
        // These set the floating-point unit's mode at start-up, and come with gcc.
        let mut names = Vec::new();
        // A shared library must not change the mode of the program that loads it.
        let flushes_denormals = match switches.last_of(&["-mdaz-ftz", "-mno-daz-ftz"]) {
            Some(option) => option == "-mdaz-ftz",
            None => fast_math && self.mode != Mode::Shared,
        };
        if flushes_denormals {
            names.push("crtfastmath.o");
        }
        let precisions = [("-mpc32", "crtprec32.o"), ("-mpc64", "crtprec64.o"), ("-mpc80", "crtprec80.o")];
        names.extend(precisions.into_iter().filter(|(option, _)| switches.has(option)).map(|(_, name)| name));
        let fixed = matches!(self.mode, Mode::FixedAddress | Mode::Static) || !self.target.is_linux();
        names.extend([if fixed { "crtend.o" } else { "crtendS.o" }, "crtn.o"]);
        self.files(&names)
    }
}
