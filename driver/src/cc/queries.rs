//! The options that print something in place of building. Build systems identify a toolchain by these.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::Result;
use bstr::ByteSlice;

use super::parse::Invocation;
use super::parse::options::{Id, Query, TABLE};
use super::parse::switches::Switch;
use super::resolve::probe::build_query;
use super::resolve::{Located, Need, Toolchain};
use super::run::outside;
use crate::args::shell::joined;
use crate::manual::Manual;
use crate::report::{self, VERSION};
use crate::target::{Dialect, Family, Processor, Target};
use crate::tool::Tool;

/// The release of gcc whose driver rcc follows.
const REFERENCE_GCC: &str = "16.2.0";

const USAGE: &str = "[OPTION...] FILE...";
const DESCRIPTION: &str = "\
Builds assembly, C and C++ into a program, with gcc's options. Options such as -O2, -g,
-I, -D and -Wall are passed to the outside compiler, which RCC_CC and RCC_CXX can name.";

pub fn answer(toolchain: &Toolchain, query: Query, value: &OsStr) -> Result<()> {
    let Invocation { target, named_target, triple, .. } = toolchain.invocation;
    if is_answered_by_compiler(toolchain, query) {
        return ask_compiler(toolchain, value);
    }
    let is_32 = target.processor == Processor::I386 && named_target.processor == Processor::X86_64;
    let multilib = || toolchain.get_multilib_directory().unwrap_or(".");
    let text: OsString = match query {
        Query::Help => return report::print(help(toolchain.invocation.verbose)),
        Query::Version => format!(
            "rcc (GCC-compatible, version {VERSION}) {}\n\
             rcc takes the options of the Free Software Foundation's GCC, but is a program of its own.\n\
             It assembles and links by itself, and runs an outside compiler for C and C++.",
            gcc_version(toolchain)
        )
        .into(),
        Query::Machine => triple.clone().unwrap_or(named_target.to_string()).into(),
        Query::Multiarch if target.is_linux() => target.multiarch().into(),
        Query::Multiarch => OsString::new(),
        Query::Sysroot => match toolchain.get_sysroot() {
            Some(root) => root.into(),
            None => return Ok(()),
        },
        Query::MultiDirectory if is_32 => "32".into(),
        Query::MultiOsDirectory if is_32 => "../lib32".into(),
        Query::MultiOsDirectory if target.processor == Processor::X86_64 => "../lib".into(),
        Query::MultiDirectory | Query::MultiOsDirectory => multilib().into(),
        Query::SearchDirs => search_dirs(toolchain)?,
        Query::FileName => return file_name(toolchain, value),
        Query::LibgccFileName => return file_name(toolchain, "libgcc.a".as_ref()),
        Query::ProgramName => match value.to_str() {
            Some("ld" | "ld.bfd" | "ld.rcc") => own_program(toolchain, "ld.rcc")?.into(),
            Some("as") => own_program(toolchain, "as")?.into(),
            _ => return ask_compiler(toolchain, value),
        },
        Query::Multilibs => return ask_compiler(toolchain, ".;".as_ref()),
        Query::CompilerVersion => return ask_compiler(toolchain, gcc_version(toolchain).as_ref()),
        Query::ForCompiler => {
            return toolchain.compiler(Dialect::C).and_then(|_| ask_compiler(toolchain, value));
        }
    };
    print_line(&text)
}

/// The compiler that knows the target's directories. clang finds none on bare metal unless it brings its own.
fn get_configured_family(toolchain: &Toolchain) -> Option<Family> {
    let family = toolchain.get_configured_compiler(Dialect::C)?.family;
    (family == Family::Gcc || toolchain.invocation.target.is_linux()).then_some(family)
}

fn is_answered_by_compiler(toolchain: &Toolchain, query: Query) -> bool {
    match query {
        Query::Machine => toolchain.invocation.triple.is_none() && get_configured_family(toolchain).is_some(),
        Query::LibgccFileName => get_configured_family(toolchain).is_some(),
        Query::Multiarch | Query::Sysroot | Query::MultiDirectory | Query::MultiOsDirectory => {
            get_configured_family(toolchain) == Some(Family::Gcc)
        }
        _ => false,
    }
}

/// The version of the installed gcc. A build takes it from the directory's name, which needs no process.
pub fn gcc_version(toolchain: &Toolchain) -> String {
    if toolchain.invocation.inputs.is_empty()
        && get_configured_family(toolchain) == Some(Family::Gcc)
        && let Some(version) = capture_answer(toolchain, "-dumpfullversion")
    {
        return version.trim_ascii().to_str_lossy().into_owned();
    }
    match &toolchain.libraries().gcc {
        Some(gcc) if gcc.version.contains('.') => gcc.version.clone(),
        Some(gcc) => format!("{}.1.0", gcc.version),
        None => REFERENCE_GCC.into(),
    }
}

/// What the configured compiler prints for `option`.
fn capture_answer(toolchain: &Toolchain, option: &str) -> Option<Vec<u8>> {
    get_configured_family(toolchain)?;
    let mut command = toolchain.build_compiler_command(Dialect::C).ok()?;
    command.extend(toolchain.list_compiler_options(Dialect::C, |switch| switch.id.is_for_compiler()).ok()?);
    command.push(option.into());
    let output = build_query(&command).ok()?.run().ok()?;
    output.status.success().then_some(output.stdout)
}

/// A lasting path that runs one of rcc's tools for the target.
pub fn own_program(toolchain: &Toolchain, name: &str) -> Result<PathBuf> {
    let target = toolchain.invocation.named_target;
    // A link line says its target, and CMake knows the linker only by its plain name.
    let is_plain = Target::detect_host().ok() == Some(target) || name == "ld.rcc";
    toolchain.lasting_folder()?.program(&if is_plain { name.into() } else { format!("{target}-{name}") })
}

pub fn join_directories(directories: &[PathBuf]) -> OsString {
    let with_slashes = directories.iter().map(|directory| directory.join("").into_os_string());
    with_slashes.collect::<Vec<_>>().join(":".as_ref())
}

pub fn manual() -> Manual {
    Manual { usage: USAGE.into(), description: DESCRIPTION.into(), options: TABLE.manual_entries() }
}

fn help(is_full: bool) -> String {
    format!(
        "Usage: rcc {USAGE}\n       rcc TOOL [ARGUMENT...]\n\n{DESCRIPTION}\n\n{}\nTools, each with its own --help:\n{}",
        if is_full { TABLE.help() } else { TABLE.short_help() },
        Tool::help()
    )
}

fn search_dirs(toolchain: &Toolchain) -> Result<OsString> {
    let programs = own_program(toolchain, "ld.rcc")?.with_file_name("");
    let install = toolchain.libraries().gcc.as_ref().map_or(programs.clone(), |gcc| gcc.path.join(""));
    let compiler_listing = capture_answer(toolchain, "-print-search-dirs").unwrap_or_default();
    let library_path = match compiler_listing.lines().find_map(|line| line.strip_prefix(b"libraries: =")) {
        Some(list) => OsStr::from_bytes(list).into(),
        None => join_directories(&toolchain.libraries().directories),
    };
    let lines =
        [joined("install: ", install), joined("programs: =", programs), joined("libraries: =", library_path)];
    Ok(lines.join("\n".as_ref()))
}

fn file_name(toolchain: &Toolchain, name: &OsStr) -> Result<()> {
    let located = toolchain.locate(name, Need::Lasting)?;
    // The compiler's own directories, such as `include` and `plugin`, are for it to name.
    let is_library_file = name.to_string_lossy().contains('.');
    let is_for_compiler = get_configured_family(toolchain).is_some() || !is_library_file;
    if is_for_compiler
        && !matches!(located, Some(Located::BuiltIn(..)))
        && toolchain.compiler(Dialect::C).is_ok()
    {
        return ask_compiler(toolchain, name);
    }
    print_line(&located.map_or(name.into(), |file| file.into_path().into_os_string()))
}

/// Passes the question on, or prints `otherwise` if there is no compiler.
fn ask_compiler(toolchain: &Toolchain, otherwise: &OsStr) -> Result<()> {
    let Ok(mut command) = toolchain.build_compiler_command(Dialect::C) else { return print_line(otherwise) };
    let is_relevant = |switch: &Switch| matches!(switch.id, Id::Ask(_)) || switch.id.is_for_compiler();
    command.extend(toolchain.list_compiler_options(Dialect::C, is_relevant)?);
    outside::run(&command, None)
}

fn print_line(text: &OsStr) -> Result<()> {
    report::print(joined(text, "\n").as_encoded_bytes())
}
