//! How the external compiler is called, and whether its configuration describes the target.

use std::ffi::OsString;

use anyhow::Result;

use super::Toolchain;
use crate::args::shell::words;
use crate::cc::parse::Invocation;
use crate::cc::parse::options::Id;
use crate::cc::parse::switches::Switch;
use crate::target::{Compiler, Dialect, Family, Processor, System, Target};

impl Toolchain<'_> {
    /// The compiler, if it knows where the target's libraries are and how to link with them. A compiler for
    /// glibc can compile for musl but not link for it, and clang does not read spec files.
    pub fn get_configured_compiler(&self, dialect: Dialect) -> Option<&Compiler> {
        let Invocation { target, spec_files, .. } = self.invocation;
        let compiler = self.compiler(dialect).ok()?;
        // `musl-gcc` is a gcc for glibc with a spec file, which links only one kind of program.
        let has_c_library = match (target.system, compiler.family) {
            (System::Musl, Family::Gcc) => {
                self.libraries().gcc.as_ref().is_some_and(|gcc| gcc.has_c_library_of(*target))
            }
            (System::Musl, Family::Clang) => self.is_for_musl(compiler),
            _ => true,
        };
        let reads_specs = spec_files.is_empty() || compiler.family == Family::Gcc;
        (has_c_library && reads_specs && compiler.dialect == dialect).then_some(compiler)
    }

    pub fn is_for_musl(&self, compiler: &Compiler) -> bool {
        let is_native_on_musl = self.invocation.target.is_native()
            && Target::detect_host().is_ok_and(|host| host.system == System::Musl);
        compiler.has_in_name("musl") || is_native_on_musl
    }

    /// The compiler and the options that aim it at the target.
    pub fn build_compiler_command(&self, dialect: Dialect) -> Result<Vec<OsString>> {
        let Invocation { target, named_target, switches, .. } = self.invocation;
        let compiler = self.compiler(dialect)?;
        let mut command = [words![&compiler.program], compiler.arguments.clone()].concat();
        if compiler.family == Family::Gcc {
            if target.processor == Processor::I386 && !switches.has_any(&["-m32", "-m16"]) {
                command.push("-m32".into());
            }
            return Ok(command);
        }
        // clang chooses its configuration file by its default triple, which an equivalent one would hide.
        if let Some(triple) = self.invocation.get_vendor_triple() {
            command.push(format!("--target={triple}").into());
        } else if Target::detect_host().ok() != Some(*named_target) {
            command.push(format!("--target={target}").into());
        }
        command.push("-Qunused-arguments".into());
        Ok(command)
    }

    /// The command line's options that `is_selected` takes, as this compiler has to see them. gcc reads the
    /// spec files itself, and so adds the options of `self_spec` itself.
    pub fn list_compiler_options(
        &self,
        dialect: Dialect,
        is_selected: impl Fn(&Switch) -> bool,
    ) -> Result<Vec<OsString>> {
        let is_gcc = self.compiler(dialect)?.family == Family::Gcc;
        let is_passed = |switch: &&Switch| match switch.id {
            Id::Specs | Id::FromSpecFile => is_gcc,
            _ if switch.is_implied => !is_gcc && switch.id != Id::Link && is_selected(switch),
            _ => is_selected(switch),
        };
        Ok(self
            .invocation
            .switches
            .iter()
            .filter(is_passed)
            .flat_map(|switch| switch.words.clone())
            .collect())
    }
}
