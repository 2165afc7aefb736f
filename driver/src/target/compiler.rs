//! Finds the outside compiler, which turns C and C++ into assembly.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use super::{Package, Processor, System, Target};
use crate::files::lookup::Lookup;
use crate::files::{Identity, input};

/// Lists the compilers that rccs further up the process tree are running. If one of them turns out to be
/// rcc in disguise (a copy, or a wrapper that calls `cc`), the inner rcc moves on to the next.
const TRIED_COMPILERS: &str = "RCC_TRIED_COMPILERS";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    C,
    Cxx,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Gcc,
    Clang,
}

pub struct Compiler {
    pub program: PathBuf,
    /// Words that followed the program in `RCC_CC` or `RCC_CXX`.
    pub arguments: Vec<OsString>,
    /// The program with its links followed, which shows where and as what it is installed.
    pub real_path: PathBuf,
    pub family: Family,
    /// The language that the program links for. A C compiler can stand in for a C++ one, except in links.
    pub dialect: Dialect,
}

impl Compiler {
    pub fn find(target: Target, vendor_triple: Option<&str>, dialect: Dialect) -> Result<Compiler> {
        // A C compiler also compiles C++, and stays of one family with the C sources.
        let variables: &[&str] = if dialect == Dialect::C { &["RCC_CC"] } else { &["RCC_CXX", "RCC_CC"] };
        for variable in variables {
            if let Some(command) = env::var_os(variable).filter(|command| !command.is_empty()) {
                let compiler = Compiler::named(variable, &command)?;
                let is_for_c = *variable == "RCC_CC" && dialect == Dialect::Cxx;
                return Ok(if is_for_c { compiler.into_cxx() } else { Compiler { dialect, ..compiler } });
            }
        }
        let is_cache =
            |compiler: &Compiler| matches!(&*compiler.real_name(), "ccache" | "distcc" | "sccache");
        let on_path = |name| which::which_all(name).into_iter().flatten().filter_map(Compiler::unless_rcc);
        let names = list_names(target, vendor_triple, dialect);
        let found = names.iter().flat_map(on_path).find(|compiler| !is_cache(compiler));
        let found = found.or_else(|| newest_versioned(&names));
        found.map(|compiler| Compiler { dialect, ..compiler }).ok_or_else(|| {
            let (language, package) =
                if dialect == Dialect::C { ("C", Package::CCompiler) } else { ("C++", Package::CxxCompiler) };
            anyhow!(
                "no {language} compiler for {target} is on PATH; install one (on Debian: {}) or name it in {}",
                target.debian_package(package),
                variables[0]
            )
        })
    }

    fn named(variable: &str, command: &OsString) -> Result<Compiler> {
        let text = command.to_string_lossy();
        let mut words = text.split_whitespace().map(OsString::from);
        // A path may have spaces in it.
        let (program, arguments) = if Path::new(command).is_file() {
            (command.clone(), Vec::new())
        } else {
            (words.next().unwrap_or_default(), words.collect())
        };
        let candidates: Vec<PathBuf> = which::which_all(&program).into_iter().flatten().collect();
        if candidates.is_empty() {
            bail!("{variable} names '{}', which is not a program that can be run", program.display());
        }
        let Some(compiler) = candidates.into_iter().find_map(Compiler::unless_rcc) else {
            bail!("{variable} leads back to rcc itself; it must name gcc or clang");
        };
        let wraps_clang = arguments.first().is_some_and(|word| word.to_string_lossy().contains("clang"));
        Ok(Compiler {
            family: if wraps_clang { Family::Clang } else { compiler.family },
            arguments,
            ..compiler
        })
    }

    fn unless_rcc(program: PathBuf) -> Option<Compiler> {
        let tried = env::var_os(TRIED_COMPILERS).unwrap_or_default();
        let mut ruled_out = env::split_paths(&tried).chain(env::current_exe());
        let this = Identity::of(&program)?;
        if ruled_out.any(|path| Identity::of(&path) == Some(this)) {
            return None;
        }
        let real_path = program.find_real_path()?;
        let is_clang = [&program, &real_path].iter().any(|path| file_name(path).contains("clang"));
        let family = if is_clang { Family::Clang } else { Family::Gcc };
        Some(Compiler { program, arguments: Vec::new(), real_path, family, dialect: Dialect::C })
    }

    /// The C++ driver of the same installation, if there is one.
    fn into_cxx(mut self) -> Compiler {
        if self.family == Family::Clang {
            self.arguments.push("--driver-mode=g++".into());
            return Compiler { dialect: Dialect::Cxx, ..self };
        }
        let find_sibling = |path: &PathBuf| {
            let name = file_name(path);
            let (prefix, suffix) = name.rsplit_once("gcc")?;
            Compiler::unless_rcc(path.with_file_name(format!("{prefix}g++{suffix}")))
        };
        // A wrapper's sibling would not be wrapped.
        let is_wrapper = !self.real_name().contains("gcc");
        let sibling = [&self.program, &self.real_path].into_iter().find_map(find_sibling);
        match sibling {
            Some(sibling) if !is_wrapper => {
                Compiler { arguments: self.arguments, dialect: Dialect::Cxx, ..sibling }
            }
            _ => self,
        }
    }

    /// A run of `command`, whose program is a compiler.
    pub fn build_expression(command: &[OsString]) -> Result<duct::Expression> {
        let (program, arguments) = command.split_first().context("the compiler's command is empty")?;
        let tried = env::var_os(TRIED_COMPILERS);
        let tried = env::join_paths(tried.iter().flat_map(env::split_paths).chain([PathBuf::from(program)]))?;
        Ok(duct::cmd(program, arguments).env(TRIED_COMPILERS, tried).unchecked())
    }

    pub fn has_in_name(&self, part: &str) -> bool {
        [&self.program, &self.real_path].iter().any(|path| file_name(path).contains(part))
    }

    pub fn real_name(&self) -> String {
        file_name(&self.real_path)
    }

    /// Whether the compiler is known to make position-independent code by default. gcc's program holds the
    /// options that it was configured with.
    pub fn defaults_to_pie(&self) -> bool {
        self.family == Family::Gcc
            && input::map(&self.real_path)
                .is_ok_and(|program| memchr::memmem::find(&program, b"--enable-default-pie").is_some())
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The programs to look for, best first.
fn list_names(target: Target, vendor_triple: Option<&str>, dialect: Dialect) -> Vec<String> {
    let [gcc, generic, clang] =
        if dialect == Dialect::C { ["gcc", "cc", "clang"] } else { ["g++", "c++", "clang++"] };
    let cross = |target: Target| format!("{target}-{gcc}");
    let mut names = Vec::from_iter(vendor_triple.map(|triple| format!("{triple}-{gcc}")));
    if target.system == System::Musl {
        names.push(cross(target));
    }
    if target.is_native() {
        names.extend([gcc.into(), generic.into()]);
    }
    // Given musl's headers, a compiler for glibc compiles for musl.
    let target = if target.is_linux() { Target { system: System::Glibc, ..target } } else { target };
    names.push(cross(target));
    if target.processor == Processor::I386 {
        names.push(cross(Target { processor: Processor::X86_64, ..target }));
    }
    names.push(clang.into());
    names
}

/// Debian installs `gcc-12` or `clang-19` without a plain name, unless another package adds that.
fn newest_versioned(names: &[String]) -> Option<Compiler> {
    let path = env::var_os("PATH")?;
    let programs: Vec<PathBuf> =
        env::split_paths(&path).flat_map(|directory| directory.list_entries()).collect();
    names.iter().find_map(|name| {
        let version =
            |program| file_name(program).strip_prefix(name.as_str())?.strip_prefix('-')?.parse::<u32>().ok();
        let versions = programs.iter().filter_map(|program| Some((version(program)?, program)));
        let usable =
            versions.filter_map(|(version, program)| Some((version, Compiler::unless_rcc(program.clone())?)));
        usable.max_by_key(|&(version, _)| version).map(|(_, compiler)| compiler)
    })
}
