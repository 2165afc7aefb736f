//! The machine that rcc runs on, which is the target unless another one is named.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, anyhow};

use super::arm::FloatAbi;
use super::{Processor, System, Target};
use crate::files::lookup::Lookup;

/// A linker puts the program interpreter's path directly after the program headers.
const INTERPRETER_SEARCH_SIZE: u64 = 4096;

impl Target {
    pub fn detect_host() -> Result<Target> {
        let processor = Processor::get_host()?;
        Ok(Target { processor, system: detect_c_library(Path::new("/"), processor) })
    }
}

impl Processor {
    pub fn get_host() -> Result<Processor> {
        Processor::HOST.ok_or_else(|| {
            anyhow!(
                "rcc cannot build for this {} host; name a target with --target: {}",
                std::env::consts::ARCH,
                Target::triples().join(", ")
            )
        })
    }
}

/// rcc is linked statically, so the C library that it was built with says nothing about the host. Both
/// libraries can be installed together, and then the shell's program interpreter decides.
fn detect_c_library(root: &Path, processor: Processor) -> System {
    let has_interpreter = |system| {
        let path = Target { processor, system }.loader(FloatAbi::Hard);
        path.is_some_and(|path| root.join(path.trim_start_matches('/')).is_present())
    };
    if !has_interpreter(System::Musl) {
        return System::Glibc;
    }
    if !has_interpreter(System::Glibc) {
        return System::Musl;
    }
    let mut headers = Vec::new();
    let shell = File::open(root.join("bin/sh"));
    match shell.and_then(|shell| shell.take(INTERPRETER_SEARCH_SIZE).read_to_end(&mut headers)) {
        Ok(_) if memchr::memmem::find(&headers, b"/ld-musl-").is_some() => System::Musl,
        _ => System::Glibc,
    }
}

#[test]
fn the_c_library_is_the_one_that_the_host_runs_on() -> Result<()> {
    let root = tempfile::tempdir()?;
    let write_file = |path: &str, contents: &str| -> Result<System> {
        let path = root.path().join(path);
        std::fs::create_dir_all(path.with_file_name(""))?;
        std::fs::write(path, contents)?;
        Ok(detect_c_library(root.path(), Processor::X86_64))
    };
    assert_eq!(write_file("lib/ld-musl-x86_64.so.1", "")?, System::Musl);
    assert_eq!(write_file("lib64/ld-linux-x86-64.so.2", "")?, System::Glibc);
    assert_eq!(write_file("bin/sh", "\x7fELF /lib/ld-musl-x86_64.so.1")?, System::Musl);
    assert_eq!(write_file("bin/sh", "\x7fELF /lib64/ld-linux-x86-64.so.2")?, System::Glibc);
    Ok(())
}
