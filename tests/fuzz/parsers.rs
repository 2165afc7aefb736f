//! Feeds libFuzzer's inputs to the parser that `PARSER` names. Only a crash counts: any input may be refused.

#![no_main]

#[path = "../../driver/src/args/words.rs"]
mod words;

use std::io;
use std::path::PathBuf;
use std::sync::LazyLock;

use rcc_assembler::{Source, Target};
use rcc_linker::options::{Input, InputState, OutputKind};
use rcc_objtools::compare::Comparison;
use rcc_objtools::elf::File;
use rcc_objtools::{copy, dump, image, nm};

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("PARSER").expect("PARSER is set"));

/// What scripts lay out, and what takes members from archives and symbols from libraries.
static OBJECT: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let text = b".globl _start, data; .weak main; _start: call main@PLT; call f@PLT; .data; data: .quad _start; .comm zero, 8";
    assemble(text, Target::default()).expect("it assembles").to_bytes()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = |name: &str| Input::File(name.into(), InputState::default());
    let mut options =
        rcc_linker::Options { inputs: vec![file("object")], threads: Some(1), ..Default::default() };
    match PARSER.as_str() {
        "x86-64" => drop(assemble(bytes, Target::default())),
        "i386" => drop(assemble(bytes, Target::I386(Default::default()))),
        "arm" => drop(assemble(bytes, Target::Arm(Default::default()))),
        "linker-script" => {
            options.inputs.push(Input::Script("input".into(), InputState::default()));
            link(&options, bytes);
        }
        "version-script" => {
            (options.kind, options.dynamic.version_scripts) = (OutputKind::Shared, vec!["input".into()]);
            link(&options, bytes);
        }
        "object" => {
            options.inputs = vec![file("input")];
            for kind in [OutputKind::FixedAddress, OutputKind::Shared, OutputKind::Relocatable] {
                options.kind = kind;
                link(&options, bytes);
            }
        }
        "library" => {
            options.inputs.push(file("input"));
            options.kind = OutputKind::Shared;
            link(&options, bytes);
        }
        "tools" => drop(inspect(bytes)),
        "text" => {
            let _ = (words::split(bytes), rcc_demangle::demangle(bytes));
            let _ = image::Records::of(bytes).map(|records| records.read(bytes));
        }
        other => panic!("there is no parser {other}"),
    }
});

fn assemble(text: &[u8], target: Target) -> Option<rcc_assembler::Object> {
    let options = rcc_assembler::Options { target, debug_source: text.len() % 2 == 1, ..Default::default() };
    rcc_assembler::assemble(vec![Source::new("input.s", text)], &options).object
}

struct Discard;

impl rcc_linker::Sink for Discard {
    fn begin(&mut self, file: &rcc_linker::OutputFile) -> io::Result<()> {
        if file.size > 1 << 24 { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
    }

    fn write_at(&self, _: u64, _: &[u8]) -> io::Result<()> {
        Ok(())
    }
}

fn link(options: &rcc_linker::Options, bytes: &[u8]) {
    let files = [(PathBuf::from("object"), &OBJECT[..]), (PathBuf::from("input"), bytes)];
    rcc_linker::link(options, &rcc_linker::Files::new(&files), &mut Discard);
}

fn inspect(bytes: &[u8]) -> anyhow::Result<()> {
    let file = File::read(bytes)?;
    nm::list(
        &file,
        &file.symbols,
        &nm::Options { demangle: true, ..Default::default() },
        b"",
        &mut Vec::new(),
    );
    Comparison::new([("a", &file), ("b", &file)]).to_text();
    let _ = copy::to_elf(bytes, &Default::default());
    let options = dump::Options {
        file_header: true,
        private_headers: true,
        section_headers: true,
        symbols: true,
        relocations: true,
        dynamic_relocations: true,
        disassembly: Some(dump::Disassembly { source: true, ..Default::default() }),
        ..Default::default()
    };
    dump::dump(b"input", &file, &options, &|_| Some(b"one\ntwo\n".to_vec()), &mut io::sink())
}
