//! The segments: their addresses and sizes, and the file offsets of the sections that they load.

mod drafts;

use object::elf;
use rcc_elf::{ProgramHeader, SectionFlags as Flags, align_up};

use super::plan::Output;
use super::{Extent, Layout};
use crate::diagnostic::{Error, error};
use crate::ids::{IdVec, OutputId};
use crate::options::Paging;
use crate::program::Program;
use crate::synthetic::Tables;

const STACK_ALIGN: u64 = 16;

#[derive(Default)]
pub struct Segments {
    pub all: Vec<ProgramHeader>,
    /// The file offsets of the sections that a segment loads.
    pub offsets: IdVec<OutputId, Option<u64>>,
    pub loaded_size: u64,
    /// Where the file's header is in memory, if it is loaded.
    pub header_address: Option<u64>,
    /// The value of `SIZEOF_HEADERS` that these were chosen under.
    pub room_for_headers: u64,
    pub tls_start: u64,
    pub thread_pointer: u64,
    pub faults: Vec<Error>,
}

/// A segment before it has offsets.
#[derive(Default)]
struct Draft {
    kind: elf::ProgramType,
    sections: Vec<OutputId>,
    has_file_header: bool,
    has_program_headers: bool,
    load_address: Option<u64>,
    flags: Option<elf::ProgramFlags>,
}

struct Builder<'a> {
    program: &'a Program<'a>,
    layout: &'a Layout<'a>,
    /// The sections that take memory, in the script's order.
    allocated: Vec<OutputId>,
    /// 1 if the output is not paged.
    page: u64,
    result: Segments,
}

fn permissions(output: &Output) -> elf::ProgramFlags {
    let bit = |flags, bit| if output.has(flags) { bit } else { elf::ProgramFlags(0) };
    (bit(Flags::PURE_CODE, elf::PF_R) ^ elf::PF_R)
        | bit(Flags::WRITE, elf::PF_W)
        | bit(Flags::CODE, elf::PF_X)
}

impl Segments {
    pub fn new(program: &Program, tables: &Tables, layout: &Layout) -> Self {
        let mut builder = Builder {
            program,
            layout,
            allocated: layout.plan.order().filter(|&id| layout.addresses.outputs[id].is_allocated).collect(),
            page: if program.options.layout.paging == Paging::Paged {
                program.get_max_page_size()
            } else {
                1
            },
            result: Self {
                room_for_headers: layout.header_size,
                offsets: IdVec::filled(None, layout.plan.outputs.len()),
                ..Self::default()
            },
        };
        let drafts = match &program.inputs.script.segments {
            _ if program.mode.is_relocatable() => Vec::new(),
            Some(specs) => builder.scripted(specs),
            None => builder.automatic(tables),
        };
        builder.finish(&drafts)
    }

    pub fn header_size(&self, program: &Program) -> u64 {
        program.class.file_header_size() + self.all.len() as u64 * program.class.program_header_size()
    }
}

impl Builder<'_> {
    fn section(&self, id: OutputId) -> (&Output<'_>, Extent) {
        (&self.layout.plan.outputs[id], self.layout.addresses.outputs[id])
    }

    fn finish(mut self, drafts: &[Draft]) -> Segments {
        self.result.all = vec![ProgramHeader::default(); drafts.len()];
        self.result.loaded_size = self.result.header_size(self.program);
        let mut order: Vec<_> = (0..drafts.len()).collect();
        order.sort_by_key(|&at| (drafts[at].kind != elf::PT_LOAD, !drafts[at].has_program_headers));
        for at in order {
            let draft = &drafts[at];
            let mut header = if draft.kind == elf::PT_LOAD { self.load(draft) } else { self.view(draft) };
            let own = draft.sections.iter().map(|&id| permissions(self.section(id).0)).reduce(|a, b| a | b);
            let usual = if matches!(draft.kind, elf::PT_TLS | elf::PT_GNU_RELRO) { None } else { own };
            (header.kind, header.flags) = (draft.kind, draft.flags.or(usual).unwrap_or(elf::PF_R));
            header.load_address = draft.load_address.unwrap_or(header.load_address);
            self.result.all[at] = header;
        }
        if self.program.inputs.script.segments.is_none() && self.program.mode.is_dynamic {
            // The loader takes the first and last of them for the bounds of the whole.
            let first = drafts.iter().position(|draft| draft.kind == elf::PT_LOAD).unwrap_or(0);
            let count = drafts.iter().filter(|draft| draft.kind == elf::PT_LOAD).count();
            self.result.all[first..first + count].sort_by_key(|header| header.address);
        }
        let tls: Vec<_> =
            self.allocated.iter().copied().filter(|&id| self.section(id).0.has(Flags::TLS)).collect();
        let block = self.view(&Draft { kind: elf::PT_TLS, sections: tls, ..Draft::default() });
        self.result.tls_start = block.address;
        self.result.thread_pointer = match self.program.processor.conventions.control_block_size {
            Some(size) => block.address.wrapping_sub(align_up(size, block.align)),
            None => block.address.wrapping_add(align_up(block.memory_size, block.align)),
        };
        self.result
    }

    /// The addresses and sizes that the sections of a segment span.
    fn span(&self, draft: &Draft) -> ProgramHeader {
        let Some(first) = draft.sections.first().map(|&id| self.section(id).1) else {
            return ProgramHeader::default();
        };
        let mut header = ProgramHeader {
            address: first.address,
            load_address: first.load_address,
            align: 1,
            ..Default::default()
        };
        for (output, extent) in draft.sections.iter().map(|&id| self.section(id)) {
            let size = if output.is_tls_only() && draft.kind != elf::PT_TLS { 0 } else { extent.size };
            let end = distance(first, extent).saturating_add(size);
            header.align = header.align.max(extent.align);
            header.memory_size = header.memory_size.max(end);
            if output.kind != elf::SHT_NOBITS {
                header.file_size = header.file_size.max(end);
            }
        }
        header
    }

    /// Gives a `PT_LOAD` segment and its sections the next room in the file.
    fn load(&mut self, draft: &Draft) -> ProgramHeader {
        let (mut header, class) = (self.span(draft), self.program.class);
        header.align = header.align.max(self.page);
        let size = self.result.loaded_size;
        header.offset = size.saturating_add(header.address.wrapping_sub(size) % header.align);
        if self.straddles_relro_padding(&header) {
            header.offset = header.offset.saturating_add(header.align);
        }
        let first = draft.sections.first().map_or(Extent::default(), |&id| self.section(id).1);
        for &id in &draft.sections {
            let extent = self.layout.addresses.outputs[id];
            if extent.address < first.address {
                let name = self.layout.plan.outputs[id].name;
                self.result.faults.push(error!(
                    "section `{name}' can't be allocated in its segment, which starts above it"
                ));
            }
            self.result.offsets[id].get_or_insert(header.offset.saturating_add(distance(first, extent)));
        }
        if draft.has_file_header || draft.has_program_headers {
            if draft.sections.is_empty() {
                header.offset = size;
                (header.address, header.load_address) = (size, size);
            }
            let lead = header.offset - if draft.has_file_header { 0 } else { class.file_header_size() };
            if header.address < lead {
                self.result.faults.push(error!("not enough room for program headers, try linking with -N"));
            }
            self.result.header_address = Some(header.address.wrapping_sub(header.offset));
            (header.address, header.load_address) =
                (header.address.wrapping_sub(lead), header.load_address.wrapping_sub(lead));
            (header.offset, header.file_size) = (header.offset - lead, header.file_size.saturating_add(lead));
            header.memory_size = header.memory_size.saturating_add(lead);
        }
        if header.file_size != 0 {
            self.result.loaded_size = header.offset.saturating_add(header.file_size);
        }
        header
    }

    /// Tools find the segment of an `SHT_NOBITS` section by its file offset. `.bss` must therefore not start within the
    /// offsets of the padding that ends the RELRO segment, and end beyond them.
    fn straddles_relro_padding(&self, header: &ProgramHeader) -> bool {
        let relro_end = self.layout.addresses.data_segment.relro_end;
        let zeros =
            header.offset.saturating_add(header.file_size)..header.offset.saturating_add(header.memory_size);
        self.result.all.iter().any(|earlier| {
            relro_end == Some(earlier.address.wrapping_add(earlier.memory_size))
                && zeros.contains(&earlier.offset.saturating_add(earlier.memory_size))
        })
    }

    /// A segment that only describes a part of what the others load.
    fn view(&self, draft: &Draft) -> ProgramHeader {
        let (mut header, class) = (self.span(draft), self.program.class);
        header.offset = draft.sections.first().and_then(|&id| self.result.offsets[id]).unwrap_or(0);
        match draft.kind {
            _ if draft.has_program_headers && draft.sections.is_empty() => {
                header.offset = if draft.has_file_header { 0 } else { class.file_header_size() };
                let load = self
                    .result
                    .all
                    .iter()
                    .find(|load| load.kind == elf::PT_LOAD && load.offset <= class.file_header_size());
                let address = |start: fn(&ProgramHeader) -> u64| {
                    load.map_or(0, |load| start(load).wrapping_sub(load.offset).wrapping_add(header.offset))
                };
                (header.address, header.load_address) =
                    (address(|load| load.address), address(|load| load.load_address));
                header.file_size = self.result.header_size(self.program) - header.offset;
                (header.memory_size, header.align) = (header.file_size, class.word_size());
            }
            elf::PT_GNU_STACK => {
                (header.memory_size, header.align) =
                    (self.program.options.layout.stack_size.unwrap_or(0), STACK_ALIGN)
            }
            elf::PT_GNU_RELRO => {
                let end = self.layout.addresses.data_segment.relro_end;
                header.memory_size = end.map_or(header.memory_size, |end| end.saturating_sub(header.address));
                (header.file_size, header.align) = (header.file_size.min(header.memory_size), 1);
            }
            _ => {}
        }
        header
    }
}

/// How far into a segment that starts with `first` a section is. Per-processor data is given a run address
/// of its own but loaded in line, so the load address decides where it has one.
fn distance(first: Extent, section: Extent) -> u64 {
    let by_load = section
        .load_address
        .checked_sub(first.load_address)
        .filter(|_| section.load_address != section.address);
    by_load.unwrap_or(section.address.saturating_sub(first.address))
}
