//! Generates the instruction tables, so that the assembler starts with nothing to build.

mod arm;
mod x86;

use std::path::PathBuf;

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build");
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    std::fs::write(folder.join("arm_forms.rs"), arm::generate())?;
    std::fs::write(folder.join("arm_registers.rs"), arm::registers())?;
    std::fs::write(folder.join("x86_table.rs"), x86::table())
}
