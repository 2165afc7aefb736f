//! `-d` and `-D`: machine code as text. A section is cut into blocks at its labels, and threads print runs of blocks.

mod arm;
mod labels;
mod lines;
mod plt;
mod source;
mod x86;

use std::io::Write;
use std::ops::Range;

use anyhow::{Result, bail, ensure};
use labels::{Label, Labels};
use object::elf;
use rayon::prelude::*;
use rcc_elf::Relocation;
use source::Sources;

use super::{Dump, SourceReader};
use crate::elf::Section;
use crate::text::Text;

/// Bytes of code that one thread takes at a time, and how many such runs are held before they are written.
const RUN: usize = 16 << 10;
const RUNS_HELD: usize = 32;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Syntax {
    #[default]
    Att,
    Intel,
}

#[derive(Default)]
pub struct Disassembly {
    /// Also sections and symbols that hold data.
    pub all: bool,
    pub only_symbol: Option<Vec<u8>>,
    pub source: bool,
    pub line_numbers: bool,
    pub without_bytes: bool,
    pub without_addresses: bool,
    /// Runs of zeros, which are otherwise shown as `...`.
    pub zeros: bool,
    pub syntax: Syntax,
    /// 16, 32 or 64, if not the file's own.
    pub x86_bits: Option<u32>,
    pub force_thumb: bool,
    /// Whether ARM was named as the processor.
    pub is_for_arm: bool,
}

/// What a processor's disassembler is asked.
struct Request<'r> {
    section: usize,
    /// Up to the next label.
    code: &'r [u8],
    address: u64,
    /// Whether a linker is still to fill in a part of the first four bytes.
    is_relocated: bool,
    put_address: &'r dyn Fn(&mut Vec<u8>, u64),
}

/// How an instruction's bytes are shown.
struct Shape {
    size: usize,
    bytes_a_group: usize,
    bytes_a_line: usize,
}

trait Disassembler {
    /// Appends the first instruction of the code, which is not empty.
    fn instruction(&mut self, request: &Request, text: &mut Vec<u8>) -> Shape;
}

/// One section, ready to print.
struct Code<'c> {
    dump: &'c Dump<'c>,
    options: &'c Disassembly,
    labels: &'c Labels<'c>,
    index: usize,
    section: &'c Section<'c>,
    /// By offset in the section.
    relocations: Vec<Relocation>,
}

/// The bytes from one label to the next. An empty block stands for the heading of its section.
struct Block<'c> {
    code: &'c Code<'c>,
    label: Option<&'c Label<'c>>,
    offsets: Range<usize>,
}

type NewDisassembler<'n> = Box<dyn Fn() -> Box<dyn Disassembler + 'n> + Sync + 'n>;

pub(super) fn disassemble(
    dump: &Dump,
    options: &Disassembly,
    read: SourceReader,
    out: &mut dyn Write,
) -> Result<()> {
    if dump.file.machine.is_arm() {
        ensure!(
            options.syntax == Syntax::Att && options.x86_bits.is_none(),
            "x86 options do not apply to ARM code"
        );
    } else {
        ensure!(!options.force_thumb && !options.is_for_arm, "ARM options apply only to ARM code");
    }
    let labels = Labels::new(dump);
    let is_wanted = |section: &Section| options.all || section.is_code() || !dump.options.sections.is_empty();
    let sections = dump.chosen_sections().filter(|(_, section)| is_wanted(section));
    let codes: Vec<_> = sections.map(|(index, _)| Code::new(dump, options, &labels, index)).collect();
    let blocks: Vec<_> = codes.iter().flat_map(Code::blocks).collect();
    let new_disassembler: NewDisassembler = match dump.file.machine.number {
        elf::EM_386 => Box::new(|| Box::new(x86::X86::new(options.x86_bits.unwrap_or(32), options.syntax))),
        elf::EM_X86_64 => {
            Box::new(|| Box::new(x86::X86::new(options.x86_bits.unwrap_or(64), options.syntax)))
        }
        elf::EM_ARM => {
            let arm = arm::Arm::new(dump, options);
            Box::new(move || Box::new(arm.clone()))
        }
        _ => bail!("can't disassemble for architecture UNKNOWN!"),
    };
    let print = |disassembler: &mut dyn Disassembler, mut sources: Option<&mut Sources>, run: &[Block]| {
        let mut text = Vec::new();
        run.iter().for_each(|block| block.print(disassembler, sources.as_deref_mut(), &mut text));
        text
    };
    let mut size = 0;
    let runs = blocks.split_inclusive(|block| {
        size = if size >= RUN { 0 } else { size } + block.offsets.len();
        size >= RUN
    });
    let runs: Vec<_> = runs.collect();
    // Which source lines an instruction shows depends on all those before it.
    let mut sources = (options.source || options.line_numbers).then(|| Sources::new(dump, options, read));
    if sources.is_some() || runs.len() < 4 {
        let mut disassembler = new_disassembler();
        return Ok(runs
            .iter()
            .try_for_each(|run| out.write_all(&print(&mut *disassembler, sources.as_mut(), run)))?);
    }
    for runs in runs.chunks(RUNS_HELD) {
        let texts = runs
            .par_iter()
            .map_init(&new_disassembler, |disassembler, run| print(&mut **disassembler, None, run));
        texts.collect::<Vec<_>>().iter().try_for_each(|text| out.write_all(text))?;
    }
    Ok(())
}

impl<'c> Code<'c> {
    fn new(dump: &'c Dump<'c>, options: &'c Disassembly, labels: &'c Labels<'c>, index: usize) -> Self {
        let (file, section) = (dump.file, &dump.file.sections[index]);
        let is_needed = dump.options.relocations || file.machine.is_arm();
        let table = dump.relocation_tables[index].filter(|_| is_needed);
        let base = if file.is_linked() { section.address } else { 0 };
        let records = table.iter().flat_map(|table| table.relocations(file.machine));
        let mut relocations: Vec<_> =
            records.map(|record| Relocation { offset: record.offset.wrapping_sub(base), ..record }).collect();
        relocations.sort_by_key(|record| record.offset);
        Code { dump, options, labels, index, section, relocations }
    }

    fn blocks(&'c self) -> Vec<Block<'c>> {
        let Range { mut start, end } = self.dump.options.offsets_in(self.section);
        let mut blocks =
            Vec::from_iter((start < end).then_some(Block { code: self, label: None, offsets: 0..0 }));
        while start < end {
            let address = self.address(start);
            let label = self.labels.in_section(self.index, address);
            let next = self.labels.after(self.index, address);
            let stop = next
                .map_or(end, |next| (start as u64).saturating_add(next - address).min(end as u64) as usize);
            let is_named =
                |name: &Vec<u8>| self.labels.at(self.index, address).any(|label| label.name == *name);
            if self.options.only_symbol.as_ref().is_none_or(is_named) {
                blocks.push(Block { code: self, label, offsets: start..stop });
            }
            start = stop;
        }
        blocks
    }

    fn address(&self, offset: usize) -> u64 {
        self.section.address.wrapping_add(offset as u64)
    }

    /// `<name+0x10>`. Without a label, the section stands in for one.
    fn put_relative(&self, text: &mut Vec<u8>, address: u64, label: Option<&Label>) {
        let (name, base) =
            label.map_or((&*self.section.name, self.section.address), |label| (&label.name, label.address));
        text.put("<").put(name);
        if address != base {
            text.put(if address < base { "-" } else { "+" }).number(address.abs_diff(base));
        }
        text.put(">");
    }
}

/// The value of up to eight bytes.
fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}
