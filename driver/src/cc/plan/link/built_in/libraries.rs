//! The libraries that a link gets without naming them.

use std::ffi::OsString;

use anyhow::Result;

use super::{Line, Mode};
use crate::args::shell::words;
use crate::files::lookup::Lookup;
use crate::target::{Dialect, Package, System};

impl Line<'_> {
    /// These count as inputs, so that a spec file can replace them.
    pub(super) fn add_cxx_libraries(&mut self) {
        if self.toolchain.invocation.dialect != Dialect::Cxx {
            return;
        }
        let is_static = self.mode.is_static();
        if self.toolchain.c_library().is_none() && (is_static || !self.target.is_linux()) {
            return;
        }
        let mut names_libc = false;
        if !self.switches.has("-nostdlib++") {
            // As in g++, the libraries that libstdc++ needs move behind it.
            self.remove_library("-lm");
            names_libc = self.remove_library("-lc");
            let name = if self.switches.has("-stdlib=libc++") { "c++" } else { "stdc++" };
            if self.toolchain.find_library(name).is_none() {
                self.missing.push(Package::CxxLibrary);
            }
            let library = format!("-l{name}");
            let alone_is_static = self.switches.has("-static-libstdc++") && !is_static;
            self.inputs.extend(if alone_is_static {
                words!["-Bstatic", library, "-Bdynamic"]
            } else {
                words![library]
            });
        }
        self.inputs.push("-lm".into());
        self.inputs.extend(names_libc.then(|| "-lc".into()));
    }

    /// Removes the first `option`, and tells whether there was one. One inside `-Wl,` stays.
    fn remove_library(&mut self, option: &str) -> bool {
        let place = self.inputs.iter().position(|word| word == option).filter(|_| self.switches.has(option));
        place.map(|place| self.inputs.remove(place)).is_some()
    }

    /// libc and libgcc need each other.
    pub(super) fn default_libraries(&mut self) -> Result<Vec<OsString>> {
        let libgcc = self.part("libgcc")?;
        let mut libc = Vec::new();
        if !self.switches.has("-nolibc") {
            libc.extend(self.get_libatomic());
            libc.extend(self.part("lib")?);
        }
        Ok(if self.mode.is_static() || !self.target.is_linux() {
            [words!["--start-group"], libgcc, libc, words!["--end-group"]].concat()
        } else {
            [libgcc.clone(), libc, libgcc].concat()
        })
    }

    /// From version 16, gcc installs a script that links libatomic where it is needed.
    fn get_libatomic(&self) -> Option<OsString> {
        let libraries = self.toolchain.libraries();
        let gcc = libraries.gcc.as_ref().filter(|gcc| gcc.has_c_library_of(self.target))?;
        let directory = libraries.directories.iter().find(|directory| directory.starts_with(&gcc.path))?;
        let is_linked = self.switches.last_of(&["-flink-libatomic", "-fno-link-libatomic"])
            != Some("-fno-link-libatomic");
        (is_linked
            && directory.join("libatomic_asneeded.a").is_present()
            && self.toolchain.c_library().is_some())
        .then(|| "-latomic_asneeded".into())
    }

    pub(super) fn libgcc(&mut self) -> Vec<OsString> {
        let switches = self.switches;
        if self.toolchain.find_library("gcc").is_none() {
            self.missing.push(Package::CCompiler);
            Vec::new()
        } else if !self.target.is_linux() {
            words!["-lgcc"]
        } else if self.mode.is_static()
            || switches.has_any(&["-static", "-static-libgcc"])
            || self.target.system == System::Musl
            // A sysroot may come without the shared one.
            || self.toolchain.libraries().locate("libgcc_s.so.1").is_none()
        {
            words!["-lgcc", "-lgcc_eh"]
        } else if !switches.has("-shared-libgcc") {
            words!["-lgcc", "--push-state", "--as-needed", "-lgcc_s", "--pop-state"]
        } else if self.mode == Mode::Shared {
            words!["-lgcc_s"]
        } else {
            words!["-lgcc_s", "-lgcc"]
        }
    }

    pub(super) fn libc(&mut self) -> Vec<OsString> {
        if self.toolchain.c_library().is_none() {
            self.missing.push(Package::CLibrary);
            // A program's undefined symbols are reported anyway, but a shared library's would not be.
            return if self.mode == Mode::Shared { words!["-lc"] } else { Vec::new() };
        }
        let switches = self.switches;
        if self.target.is_linux() {
            let has_threads = switches.has("-pthread") || self.uses_openmp();
            return if has_threads { words!["-lpthread", "-lc"] } else { words!["-lc"] };
        }
        if self.find_picolibc_script().is_some() {
            return [words!["-lc"], self.libgcc()].concat();
        }
        if self.mode == Mode::Shared {
            return Vec::new();
        }
        let debugging = switches.last_value("-g").map(|_| "-lg");
        let libc = if self.is_profiled() { "-lc_p" } else { "-lc" };
        debugging.into_iter().chain([libc]).map(OsString::from).collect()
    }

    /// What OpenMP, split stacks and coverage need. As in gcc, `-nostdlib` does not leave these out.
    pub(super) fn feature_libraries(&self) -> Vec<OsString> {
        let switches = self.switches;
        let mut args = Vec::new();
        if self.uses_openmp() {
            args.push("-lgomp".into());
            args.extend(self.mode.is_static().then(|| "-ldl".into()));
        }
        if switches.feature("split-stack") {
            args.push("--wrap=pthread_create".into());
        }
        if switches.has("-coverage")
            || switches.feature("profile-arcs")
            || switches.feature("profile-generate")
            || switches.last_value("-fprofile-generate=").is_some()
        {
            args.push("-lgcov".into());
        }
        args
    }

    fn uses_openmp(&self) -> bool {
        let parallel_loops = self.switches.last_value("-ftree-parallelize-loops=");
        self.switches.feature("openmp")
            || self.switches.feature("openacc")
            || parallel_loops.is_some_and(|threads| threads != "0" && threads != "1")
    }
}
