//! Assembles every start file for every platform, and writes the `match` that `lib.rs` includes.

#[path = "src/platform.rs"]
mod platform;

use std::error::Error;
use std::fmt::Write;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use platform::{Library, Processor};
use rcc_assembler::{ArmOptions, Options, Source, Target, Warnings, X86Options};

const PROCESSORS: &[Processor] =
    &[Processor::I386, Processor::X86_64, Processor::Arm, Processor::ArmHardFloat, Processor::CortexM];

/// An object's name, its source, and the symbols that select its variant of that source.
type Recipe = (&'static str, &'static str, &'static [&'static str]);

const ENTRY: &[Recipe] = &[
    ("crt1.o", "crt1.s", &["FIXED_ADDRESS"]),
    ("Scrt1.o", "crt1.s", &[]),
    ("rcrt1.o", "crt1.s", &["STATIC_PIE"]),
    ("gcrti.o", "crti.s", &["PROFILE"]),
    ("crtbeginS.o", "crtbegin.s", &["SHARED"]),
];
const ENTRY_WITHOUT_LIBRARY: &[Recipe] =
    &[("crt1.o", "standalone.s", &[]), ("crtbeginS.o", "crtbegin.s", &["SHARED"])];
const ENTRY_ON_BARE_METAL: &[Recipe] = &[("crt0.o", "crt0.s", &[])];
const BRACKETS: &[Recipe] = &[
    ("crti.o", "crti.s", &[]),
    ("crtbegin.o", "crtbegin.s", &[]),
    ("crtbeginT.o", "crtbegin.s", &[]),
    ("crtend.o", "crtend.s", &[]),
    ("crtendS.o", "crtend.s", &[]),
    ("crtn.o", "crtn.s", &[]),
];

fn libraries(processor: Processor) -> Vec<Library> {
    let linux = [Library::Glibc, Library::OldGlibc, Library::Musl, Library::Absent];
    match processor {
        Processor::I386 | Processor::X86_64 | Processor::ArmHardFloat => linux.into(),
        Processor::Arm => linux.into_iter().chain([Library::BareMetal]).collect(),
        Processor::CortexM => vec![Library::BareMetal],
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let out_dir = PathBuf::from(std::env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    let mut code = String::from("match (processor, library) {\n");
    for &processor in PROCESSORS {
        for library in libraries(processor) {
            let entry = match library {
                Library::Absent => ENTRY_WITHOUT_LIBRARY,
                Library::BareMetal => ENTRY_ON_BARE_METAL,
                _ => ENTRY,
            };
            writeln!(code, "(Processor::{processor:?}, Library::{library:?}) => &[")?;
            for recipe @ (name, ..) in entry.iter().chain(BRACKETS) {
                let path = out_dir.join(format!("{processor:?}-{library:?}-{name}"));
                fs::write(&path, assemble(processor, library, recipe)?)?;
                writeln!(code, "({name:?}, include_bytes!({path:?})),")?;
            }
            code += "],\n";
        }
    }
    Ok(fs::write(out_dir.join("start_files.rs"), code + "_ => &[],\n}")?)
}

fn assemble(processor: Processor, library: Library, recipe: &Recipe) -> Result<Vec<u8>, Box<dyn Error>> {
    let &(_, source, variant) = recipe;
    let linux = library != Library::BareMetal;
    let arm = Target::Arm(ArmOptions { flags: vec!["-meabi=5".into()] });
    let (folder, target, processor_symbols): (_, _, &[&str]) = match processor {
        Processor::I386 => ("i386", Target::I386(X86Options::default()), &[]),
        Processor::X86_64 => ("x86_64", Target::X86_64(X86Options::default()), &[]),
        Processor::Arm => ("arm", arm, &[]),
        Processor::ArmHardFloat => ("arm", arm, &["HARD_FLOAT"]),
        Processor::CortexM => ("arm", arm, &["THUMB_ONLY"]),
    };
    let library_symbols: &[&str] = match library {
        Library::Glibc => &["GLIBC"],
        Library::OldGlibc => &["GLIBC", "OLD_GLIBC"],
        Library::Musl => &["MUSL"],
        Library::Absent | Library::BareMetal => &[],
    };
    // The `.L` keeps these out of every program's symbol table.
    let symbols = [variant, processor_symbols, library_symbols].concat();
    let options = Options {
        target,
        symbols: symbols.iter().map(|name| (format!(".L{name}").into_bytes(), 1)).collect(),
        include_dirs: vec![folder.into(), "common".into()],
        executable_stack: linux.then_some(false),
        warnings: Warnings::Fatal,
        ..Options::default()
    };
    println!("cargo::rerun-if-changed={folder}\ncargo::rerun-if-changed=common");
    let path = Path::new(folder).join(source);
    let assembled = rcc_assembler::assemble(vec![Source::new(&path, File::open(&path)?)], &options);
    assembled.diagnostics.iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
    Ok(assembled.object.ok_or_else(|| format!("{} does not assemble", path.display()))?.to_bytes())
}
