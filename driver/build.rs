//! Links rcc so that it starts quickly: a small job would spend a third of its time in the dynamic loader.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// Each shared library that Rust asks for, and the archives that stand in for it.
const ARCHIVES: [(&str, &str); 7] = [
    ("c", "libc.a libgcc.a libgcc_eh.a"),
    ("dl", "libdl.a"),
    ("gcc_s", "libgcc_eh.a"),
    ("m", "libm.a"),
    ("pthread", "libpthread.a"),
    ("rt", "librt.a"),
    ("util", "libutil.a"),
];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=driver/build.rs");
    let setting = |name: &str| env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    if setting("OS") != "linux" || setting("ENV") != "gnu" || setting("FEATURE").contains("crt-static") {
        return Ok(());
    }
    // At a fixed address, as gcc's own programs are, ten thousand pointers in tables need no relocating.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    if has_static_libc() {
        // A package cannot ask for `crt-static`, but the linker takes a script in place of a library.
        let folder = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
        for (library, archives) in ARCHIVES {
            fs::write(folder.join(format!("lib{library}.so")), format!("GROUP({archives})\n"))?;
        }
        println!("cargo::rustc-link-arg-bins=-static");
        println!("cargo::rustc-link-arg-bins=-L{}", folder.display());
    }
    Ok(())
}

/// Some distributions package it apart.
fn has_static_libc() -> bool {
    let driver = env::var_os("RUSTC_LINKER").unwrap_or("cc".into());
    let answer = Command::new(driver).arg("-print-file-name=libc.a").output();
    answer.is_ok_and(|answer| Path::new(String::from_utf8_lossy(&answer.stdout).trim()).is_absolute())
}
