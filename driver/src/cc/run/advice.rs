//! Remedies for a failed link that only the driver can know.

use std::path::PathBuf;

use crate::cc::parse::{Input, Invocation};
use crate::cc::plan::link::Link;
use crate::target::{Package, Target};

/// What newlib leaves for the board to define.
#[rustfmt::skip]
const SYSTEM_CALLS: &[&str] = &[
    "_close", "_exit", "_fstat", "_getpid", "_gettimeofday", "_isatty", "_kill", "_lseek", "_open", "_read",
    "_sbrk", "_write",
];

pub fn after_failed_link(invocation: &Invocation, stage: &Link, undefined: &[String]) -> Vec<String> {
    let missing = &stage.missing;
    let target = invocation.target;
    let library = missing_package(target, missing, undefined)
        .or_else(|| advise_on_picolibc(target, &stage.library_path, undefined))
        .or_else(|| system_call(target, undefined));
    library.into_iter().chain(unknown_suffix(invocation)).collect()
}

fn missing_package(target: Target, missing: &[Package], undefined: &[String]) -> Option<String> {
    let &package = missing.iter().max()?;
    let library = match package {
        Package::CLibrary => "the C library",
        Package::CxxLibrary => "the C++ library",
        Package::CCompiler | Package::CxxCompiler => "libgcc",
    };
    let symbol =
        undefined.first().map(|symbol| format!(", so nothing defines '{symbol}'")).unwrap_or_default();
    let package = target.debian_package(package);
    Some(format!("{library} for {target} is not installed{symbol} (on Debian: {package})"))
}

fn advise_on_picolibc(target: Target, library_path: &[PathBuf], undefined: &[String]) -> Option<String> {
    let is_from_board = |symbol: &&String| {
        ["stdin", "stdout", "stderr"].contains(&symbol.as_str())
            || SYSTEM_CALLS.iter().any(|call| call.trim_start_matches('_') == symbol.trim_start_matches('_'))
    };
    let symbol = undefined.iter().find(is_from_board)?;
    let has_picolibc =
        !target.is_linux() && library_path.iter().any(|directory| directory.join("picolibc.ld").exists());
    has_picolibc.then(|| {
        format!(
            "picolibc leaves '{symbol}' to the program: define it, or add --oslib=semihost for semihosting"
        )
    })
}

fn system_call(target: Target, undefined: &[String]) -> Option<String> {
    let symbol =
        undefined.iter().find(|symbol| !target.is_linux() && SYSTEM_CALLS.contains(&symbol.as_str()))?;
    Some(format!(
        "newlib leaves system calls such as '{symbol}' to the program: define them, or add --specs=nosys.specs \
         for stubs or --specs=rdimon.specs for semihosting"
    ))
}

fn unknown_suffix(invocation: &Invocation) -> Option<String> {
    invocation.inputs.iter().find_map(|input| match input {
        Input::File(path) if path.extension()?.eq_ignore_ascii_case("asm") => Some(format!(
            "{} was taken for a linker input: name it .s, or put '-x assembler' before it",
            path.display()
        )),
        _ => None,
    })
}
