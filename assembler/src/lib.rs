//! An assembler for GNU as's language: i386, x86-64 and 32-bit ARM source in, ELF objects out.
//!
//! It prints nothing, never exits and holds no global state, so a compiler can embed it.
//!
//! ```
//! use rcc_assembler::{Options, Source, assemble};
//!
//! let source = Source::new("answer.s", &b"answer: mov $42, %eax; ret"[..]);
//! let assembled = assemble(vec![source], &Options::default());
//! assert!(assembled.diagnostics.is_empty());
//! assert!(assembled.object.unwrap().to_bytes().starts_with(b"\x7fELF"));
//! ```

mod arch;
mod bytes;
mod diagnostic;
mod directives;
mod dwarf;
mod emit;
mod error;
mod expr;
mod layout;
mod limits;
mod listing;
mod options;
mod pages;
mod read;
mod syntax;
mod unit;

use std::io::Read;
use std::path::PathBuf;

pub use arch::{ArmDisassembler, InstructionSet, relocation_names, x86_decoder};
pub use diagnostic::{Diagnostic, Origin, Place, Severity};
pub use emit::Object;
pub use options::{
    ArmOptions, Compression, ListingOptions, Options, SectionSymbolUse, Target, Warnings, X86Options,
};
use tracing::debug_span as phase;

use crate::arch::Processor;
use crate::error::error;
use crate::layout::Layout;
use crate::read::Reader;
use crate::unit::{Report, Unit};

/// Source text, and the name that messages and debug information give it.
///
/// It is assembled as it is read, so it may be a pipe from a compiler that is still running.
pub struct Source<'r> {
    name: PathBuf,
    reader: Box<dyn Read + 'r>,
}

impl<'r> Source<'r> {
    /// `name` is what messages and debug information call it.
    pub fn new(name: impl Into<PathBuf>, reader: impl Read + 'r) -> Self {
        Source { name: name.into(), reader: Box::new(reader) }
    }
}

/// All that a run produced.
#[derive(Default)]
pub struct Assembled {
    /// Absent after an error.
    pub object: Option<Object>,
    pub diagnostics: Vec<Diagnostic>,
    /// The files that `.include` and `.incbin` read.
    pub dependencies: Vec<PathBuf>,
    /// What `.print` directives printed.
    pub printed: Vec<u8>,
    /// Empty unless [`Options::listing`] asks for one.
    pub listing: Vec<u8>,
}

/// Assembles `sources`, one after the other, into one object.
pub fn assemble(sources: Vec<Source>, options: &Options) -> Assembled {
    let mut assembled = Assembled::default();
    let mut report = Report::default();
    if let Some(mut processor) = report.check(None, arch::processor_for(&options.target)) {
        let mut unit = Unit::new(options, processor.conventions());
        phase!("read").in_scope(|| Reader::new(&mut unit, &mut *processor, &mut assembled).read_all(sources));
        assembled.object = finish(&mut unit, &mut *processor, &mut assembled.listing);
        report = unit.report;
    }
    let warning_count = report.diagnostics.len() - report.error_count;
    if options.warnings == Warnings::Fatal && warning_count > 0 {
        let plural = if warning_count == 1 { "" } else { "s" };
        report.error(None, error!("{warning_count} warning{plural}, treating warnings as errors"));
    }
    assembled.object.take_if(|_| report.error_count > 0);
    assembled.diagnostics = report.diagnostics;
    assembled
}

/// The steps after the last line. They run after most errors too, so that one run reports every fault.
fn finish(unit: &mut Unit, processor: &mut dyn Processor, listing: &mut Vec<u8>) -> Option<Object> {
    if unit.report.has_ended {
        return None;
    }
    let mut layout = phase!("lay out").in_scope(|| Layout::compute(unit, processor))?;
    processor.laid_out(unit, &layout);
    unit.emit_gnu_attributes();
    // These tables describe the code's final addresses, and nothing's size depends on theirs.
    phase!("debug tables").in_scope(|| dwarf::emit_tables(unit, &layout));
    layout.take_in_new_sections(unit, processor);
    phase!("emit").in_scope(|| emit::object(unit, processor, &layout, listing))
}
