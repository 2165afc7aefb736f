//! rcc's own rules for a link line, for when the compiler is not asked.
//!
//! The line has the order of gcc's and is made of the same named parts, so that spec files can replace them.

mod libraries;
mod mode;
mod start_files;

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::{Link, LinkerInput, get_output_path, remove_collect2_options};
use crate::args::shell::{joined, words};
use crate::cc::parse::Invocation;
use crate::cc::parse::switches::{Switch, Switches};
use crate::cc::plan::assemble::debug_compression;
use crate::cc::resolve::specs::{Context, NeedsCompiler, Specs, Stage};
use crate::cc::resolve::{Located, Toolchain};
use crate::target::{Dialect, Package, Processor, System, Target};
use mode::Mode;

struct Line<'a> {
    toolchain: &'a Toolchain<'a>,
    specs: &'a Specs,
    target: Target,
    switches: &'a Switches,
    mode: Mode,
    inputs: Vec<OsString>,
    start_files: Vec<(PathBuf, &'static [u8])>,
    missing: Vec<Package>,
}

pub fn plan(toolchain: &Toolchain, specs: &Specs, inputs: &[LinkerInput]) -> Result<Link> {
    let Invocation { target, switches, .. } = toolchain.invocation;
    specs.require_supported(Stage::Link)?;
    let installed_specs = Specs::read_with_installed(toolchain)?;
    let mut line = Line {
        toolchain,
        specs: installed_specs.as_ref().unwrap_or(specs),
        target: *target,
        switches,
        mode: Mode::choose(toolchain),
        inputs: inputs.iter().map(|input| input.argument.clone()).collect(),
        start_files: Vec::new(),
        missing: Vec::new(),
    };
    if line.uses_default_libraries() {
        line.reject_compiler_features()?;
        line.add_cxx_libraries();
    }
    let output = get_output_path(toolchain.invocation);
    let mut args = Vec::from_iter(toolchain.get_sysroot().map(|root| joined("--sysroot=", root)));
    let command = line.part("link_command")?;
    if line.specs.is_redefined("link_command") {
        if toolchain.invocation.output.is_none() {
            args.extend(words!["-o", &output]);
        }
        args.extend(remove_collect2_options(command.into_iter().skip(1)));
    } else {
        args.extend(command.into_iter().skip(1));
    }
    let library_path = toolchain.libraries().directories.clone();
    Ok(Link { args, output, start_files: line.start_files, missing: line.missing, library_path })
}

impl Line<'_> {
    fn uses_default_libraries(&self) -> bool {
        !self.switches.has_any(&["-r", "-nostdlib", "-nodefaultlibs"])
    }

    /// These link with files and libraries that differ from one compiler to the next.
    fn reject_compiler_features(&self) -> Result<()> {
        let switches = self.switches;
        let traps =
            switches.feature("sanitize-undefined-trap-on-error") || switches.has("-fsanitize-trap=all");
        let needs_library = |switch: &&Switch| match switch.value.to_string_lossy().split_once('=') {
            Some(("sanitize", checks)) => !traps && !checks.starts_with("kernel-"),
            Some(("vtable-verify", priority)) => priority != "none",
            _ => switch.text == "-fgnu-tm" || switch.text == "-fhardened",
        };
        match switches.named(&["-f"]).find(needs_library) {
            Some(switch) => bail!(NeedsCompiler(format!("linking with '{}'", switch.text.display()))),
            None => Ok(()),
        }
    }

    /// The part that gcc calls `link_command`.
    fn build_command(&mut self) -> Result<Vec<OsString>> {
        let switches = self.switches;
        let start_files = !switches.has_any(&["-r", "-nostdlib", "-nostartfiles"]);
        let libraries = self.uses_default_libraries();
        if (start_files || libraries) && !self.target.is_linux() {
            self.toolchain.invocation.arm.require_known_core()?;
        }

        let mut args = words!["ld"];
        args.extend(debug_compression(switches));
        args.extend(self.part("link")?);
        if matches!(self.mode, Mode::Pie | Mode::StaticPie) {
            args.push("-pie".into());
        }
        args.extend(words!["-o", get_output_path(self.toolchain.invocation)]);
        args.extend(self.passed_on(&["-e", "-N", "-n", "-r", "-s", "-t", "-u", "-z", "-h", "-R"]));
        if start_files {
            args.extend(self.part("startfile")?);
        }
        args.extend(switches.named(&["-L"]).map(|switch| switch.text.clone()));
        args.extend(self.part("link_libgcc")?);
        args.append(&mut self.inputs);
        args.extend(self.feature_libraries());
        if libraries {
            args.extend(self.part("link_ssp")?);
            args.extend(self.part("link_gcc_c_sequence")?);
        }
        if start_files {
            args.extend(self.part("endfile")?);
        }
        args.extend(self.passed_on(&["-T", "-Ttext", "-Tdata", "-Tbss"]));
        Ok(args)
    }

    fn part(&mut self, name: &str) -> Result<Vec<OsString>> {
        self.specs.expand(name, self)
    }

    /// Options that ld spells as gcc does.
    fn passed_on(&self, names: &[&str]) -> Vec<OsString> {
        let spell = |switch: &Switch| match switch.name {
            // `-Ttext-segment=ADDRESS` and its kin are read as `-T` with a joined value.
            "-T" => switch.words.clone(),
            name if switch.value.is_empty() => words![name],
            name => words![name, &switch.value],
        };
        self.switches.named(names).flat_map(spell).collect()
    }

    /// The part that gcc calls `link`.
    fn system_options(&self) -> Vec<OsString> {
        let arm = &self.toolchain.invocation.arm;
        let mut args = Vec::new();
        if self.target.processor == Processor::Arm {
            args.push("-X".into());
            args.extend(arm.lacks_bx(self.target).then(|| "--fix-v4bx".into()));
        }
        if self.target.is_linux() {
            if self.mode != Mode::Relocatable {
                args.push("--build-id".into());
            }
            args.push("--hash-style=gnu".into());
            args.push("--as-needed".into());
        }
        let has_default_layout =
            !self.switches.has_any(&["-shared", "-r"]) && self.switches.last_value("-T").is_none();
        if has_default_layout && let Some(script) = self.find_picolibc_script() {
            args.push(joined("-T", script));
        }
        if self.target.system == System::Musl {
            // The linker's own directories hold glibc's libraries.
            args.push("-nostdlib".into());
        }
        match (self.mode, self.target.loader(arm.float_abi(self.target))) {
            (Mode::Shared, _) => args.push("-shared".into()),
            (Mode::StaticPie, _) => args.extend(words!["-static", "--no-dynamic-linker", "-z", "text"]),
            (Mode::Pie | Mode::FixedAddress, Some(loader)) => args.extend(words!["-dynamic-linker", loader]),
            _ => {}
        }
        if self.mode == Mode::Static || self.mode != Mode::StaticPie && self.switches.has("-static") {
            args.push("-static".into());
        } else if self.switches.has("-rdynamic") && self.target.is_linux() && self.mode != Mode::StaticPie {
            args.push("--export-dynamic".into());
        }
        args
    }

    /// The default script of a toolchain whose C library is picolibc.
    fn find_picolibc_script(&self) -> Option<PathBuf> {
        if self.target.is_linux() {
            return None;
        }
        self.toolchain.libraries().locate(if self.is_cxx() { "picolibcpp.ld" } else { "picolibc.ld" })
    }

    fn is_cxx(&self) -> bool {
        self.toolchain.invocation.dialect == Dialect::Cxx
    }

    fn is_profiled(&self) -> bool {
        self.mode != Mode::Shared && self.switches.has_any(&["-p", "-pg"])
    }

    fn files(&mut self, names: &[&str]) -> Result<Vec<OsString>> {
        names.iter().map(|name| self.support_file(name.as_ref())).collect()
    }
}

impl Context for Line<'_> {
    fn toolchain(&self) -> &Toolchain<'_> {
        self.toolchain
    }

    fn built_in(&mut self, name: &str) -> Result<Vec<OsString>> {
        Ok(match name {
            "link_command" => self.build_command()?,
            "linker" => words!["ld"],
            "%o" => std::mem::take(&mut self.inputs),
            "link" => self.system_options(),
            "startfile" => self.first_files()?,
            "endfile" => self.last_files()?,
            "link_libgcc" | "%D" => self
                .toolchain
                .libraries()
                .directories
                .iter()
                .map(|directory| joined("-L", directory))
                .collect(),
            "link_gcc_c_sequence" => self.default_libraries()?,
            "libgcc" => self.libgcc(),
            "lib" => self.libc(),
            _ => Vec::new(),
        })
    }

    fn support_file(&mut self, name: &OsStr) -> Result<OsString> {
        let located = self.toolchain.locate(name, self.toolchain.get_path_lifetime())?;
        if let Some(Located::BuiltIn(path, bytes)) = &located {
            self.start_files.push((path.clone(), bytes));
        }
        Ok(located.map_or(name.into(), |file| file.into_path().into()))
    }

    fn replace_input(&mut self, old: &OsStr, new: Option<&OsStr>) {
        let replaced = self.inputs.iter().filter_map(|word| if word == old { new } else { Some(word) });
        self.inputs = replaced.map(OsString::from).collect();
    }
}
