//! Checks the compiler's options when nothing is compiled.
//!
//! Configure scripts expect an unknown one to fail even then. Only the compiler knows them all, so it is
//! asked about any that are not well known. Everyday link lines start no process.

use anyhow::{Result, bail};

use super::Compile;
use crate::args::shell::words;
use crate::cc::parse::Invocation;
use crate::cc::parse::options::{Id, TABLE};
use crate::cc::parse::switches::Switch;
use crate::cc::resolve::Toolchain;
use crate::cc::resolve::specs::Specs;
use crate::target::Family;

/// The start of an option, and the ends that every compiler knows.
#[rustfmt::skip]
const WELL_KNOWN: &[(&str, &[&str])] = &[
    ("-f", &[
        "asynchronous-unwind-tables", "builtin", "cf-protection", "common", "data-sections", "diagnostics-color",
        "exceptions", "fast-math", "fat-lto-objects", "freestanding", "function-sections", "lto", "omit-frame-pointer",
        "openmp", "pic", "PIC", "pie", "PIE", "plt", "profile-arcs", "rtti", "stack-clash-protection", "stack-protector",
        "stack-protector-all", "stack-protector-strong", "strict-aliasing", "test-coverage", "unwind-tables",
        "visibility-inlines-hidden", "wrapv",
    ]),
    ("-fcf-protection=", &["none", "branch", "return", "full"]),
    ("-fdiagnostics-color=", &["never", "auto", "always"]),
    ("-fsanitize=", &["address", "leak", "thread", "undefined"]),
    ("-fvisibility=", &["default", "hidden", "protected"]),
    ("-g", &["", "0", "1", "2", "3", "dwarf", "gdb", "gdb0", "gdb1", "gdb2", "gdb3", "split-dwarf", "z"]),
    ("-gdwarf-", &["2", "3", "4", "5"]),
    ("-m", &["arm", "hard-float", "little-endian", "red-zone", "soft-float", "thumb", "thumb-interwork"]),
    ("-mcmodel=", &["small", "kernel", "medium", "large"]),
    ("-std=c", STANDARDS),
    ("-std=gnu", STANDARDS),
];

#[rustfmt::skip]
const STANDARDS: &[&str] = &[
    "89", "90", "99", "11", "17", "18", "2x", "23", "2y",
    "++98", "++03", "++0x", "++11", "++1y", "++14", "++1z", "++17", "++2a", "++20", "++2b", "++23", "++2c", "++26",
];

/// Options whose value gcc's driver does not check, or which rcc checks itself.
#[rustfmt::skip]
const WITH_ANY_VALUE: &[&str] = &[
    "-fdebug-prefix-map=", "-ffile-prefix-map=", "-fmacro-prefix-map=", "-flto=", "-gz=", "-march=", "-mcpu=",
    "-mfloat-abi=", "-mfpu=", "-mtune=", "--param=ssp-buffer-size=",
];

const CLANG_LINK_OPTIONS: &[&str] = &["config", "gcc-install-dir", "gcc-toolchain", "rtlib", "unwindlib"];

/// A run of the compiler that only checks options, if any need that.
pub fn check(toolchain: &Toolchain, specs: &Specs) -> Result<Option<Compile>> {
    let invocation = toolchain.invocation;
    let doubtful = Vec::from_iter(list_unchecked(invocation, specs));
    let Some(first) = doubtful.first() else { return Ok(None) };
    let Ok(compiler) = toolchain.compiler(invocation.dialect) else {
        if first.id == Id::Unknown {
            return Err(TABLE.reject_unknown(&first.text));
        }
        bail!(
            "unrecognized command-line option '{}', and no compiler is installed to check it",
            first.text.display()
        );
    };
    let mut command = toolchain.build_compiler_command(invocation.dialect)?;
    command.extend(doubtful.iter().flat_map(|switch| switch.words.clone()));
    // With nothing to do for its input, gcc's driver checks the options and starts no other process.
    command.extend(match compiler.family {
        Family::Gcc => words!["-w", "-S", "-x", "assembler", "/dev/null"],
        Family::Clang => words!["-w", "-fsyntax-only", "-x", "c", "/dev/null"],
    });
    Ok(Some(Compile { command, output: None }))
}

/// The options whose validity and meaning only the compiler knows.
pub fn list_unchecked<'a>(invocation: &'a Invocation, specs: &'a Specs) -> impl Iterator<Item = &'a Switch> {
    invocation.switches.iter().filter(|switch| match switch.name {
        "-f" | "-g" | "-m" | "-std=" | "--param" => !is_well_known(switch) && !specs.tests_option(switch),
        name => switch.id == Id::Unknown || CLANG_LINK_OPTIONS.contains(&name.trim_matches(['-', '='])),
    })
}

fn is_well_known(switch: &Switch) -> bool {
    let text = switch.text.to_string_lossy().replacen("-fno-", "-f", 1).replacen("-mno-", "-m", 1);
    let is_listed = |(start, ends): &(&str, &[&str])| {
        text.strip_prefix(start).is_some_and(|list| list.split(',').all(|end| ends.contains(&end)))
    };
    WELL_KNOWN.iter().any(is_listed) || WITH_ANY_VALUE.iter().any(|start| text.starts_with(start))
}
