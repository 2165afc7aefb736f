//! `.symtab` and `.strtab`, in blocks that are chosen and written independently: the linker's own local
//! symbols, each object's, the hidden globals, and the other globals.

mod choose;
mod records;

use choose::{choose_globals, choose_locals};
use object::elf;
use rcc_elf::{ElfSymbol, Home};

use super::numbering::Numbering;
use crate::ids::{Id, IdVec, ObjectId, OutputId, SymbolId};
use crate::layout::values::Placed;
use crate::options::Strip;
use crate::program::{Program, Reference};
use crate::resolve::{Definition, Seen};
use crate::scan::Scan;
use crate::workers::batches;

const GLOBALS_PER_BLOCK: usize = 2048;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// `SymbolTable::made`.
    Linker,
    Object(ObjectId),
    Globals,
}

pub struct Block {
    source: Source,
    /// Each symbol's index in its source, and the size of its name with the zero after it.
    entries: Vec<(u32, u32)>,
    pub first: u32,
    pub names_start: u64,
    pub names_size: u64,
}

impl Block {
    fn new(source: Source, entries: Vec<(u32, u32)>) -> Self {
        Self {
            source,
            first: 0,
            names_start: 0,
            names_size: entries.iter().map(|&(_, size)| u64::from(size)).sum(),
            entries,
        }
    }

    pub fn len(&self) -> u64 {
        self.entries.len() as u64
    }
}

#[derive(Default)]
pub struct SymbolTable {
    /// Empty if the output has no symbol table. Each object's block has the position of its id.
    pub blocks: Vec<Block>,
    made: Vec<(Vec<u8>, ElfSymbol)>,
    pub first_global: u32,
    /// These are filled only if relocations are kept.
    of_global: IdVec<SymbolId, u32>,
    of_output: IdVec<OutputId, u32>,
}

/// A name in pieces.
type Spelling<'a> = [&'a [u8]; 3];

fn name_size(spelling: Spelling) -> u32 {
    let len: usize = spelling.iter().map(|piece| piece.len()).sum();
    (len + usize::from(len != 0)) as u32
}

#[inline]
fn spelling<'a>(program: &Program<'a>, id: SymbolId) -> Spelling<'a> {
    let symbol = &program.resolution.symbols[id];
    match symbol.definition {
        Definition::Object(object, index, _) if symbol.seen.contains(Seen::VERSIONED) => {
            [program.object(object).file.symbol_name(index), b"", b""]
        }
        Definition::Library(library, index)
            if !symbol.name.contains(&b'@')
                && let Some(version) = program.inputs.libraries[library].version(index) =>
        {
            [symbol.name, b"@", version]
        }
        _ => [symbol.name, b"", b""],
    }
}

impl SymbolTable {
    pub fn new(placed: &Placed, scan: &Scan, numbering: &Numbering) -> Self {
        let (program, mut table) = (placed.program, Self::default());
        if program.inputs.is_flat
            || (program.options.symbols.strip == Strip::All && !program.keeps_relocations())
        {
            return table;
        }
        table.made.push(Default::default());
        if program.keeps_relocations() {
            table.of_output = IdVec::filled(0, numbering.index.len());
            for &id in
                numbering.order.iter().filter(|&&id| placed.layout.plan.outputs[id].kind != elf::SHT_GROUP)
            {
                table.of_output[id] = table.made.len() as u32;
                let value = if program.mode.is_relocatable() {
                    0
                } else {
                    placed.layout.addresses.outputs[id].address
                };
                let home = numbering.index[id].map_or(Home::Absolute, Home::Section);
                table.made.push((
                    Vec::new(),
                    ElfSymbol { kind: elf::STT_SECTION, home, value, ..Default::default() },
                ));
            }
        }
        let (locals, globals) = program.workers.join(
            || program.workers.map(program.resolution.objects.ids(), |id| choose_locals(placed, id)),
            || {
                program.workers.map(batches(program.bindings.globals.len(), GLOBALS_PER_BLOCK), |ids| {
                    choose_globals(placed, scan, ids)
                })
            },
        );
        let (hidden, visible): (Vec<_>, Vec<_>) = globals.into_iter().unzip();
        table.blocks = locals;
        table.blocks.extend(hidden);
        table.first_global = table.blocks.len() as u32;
        table.blocks.extend(visible);
        table
    }

    /// Adds the symbols of the linker's own code, and numbers everything.
    pub fn finish(&mut self, program: &Program, made: Vec<(Vec<u8>, ElfSymbol)>) {
        let Some(own) = self.blocks.first_mut() else { return };
        self.made.extend(made);
        *own = Block::new(
            Source::Linker,
            self.made
                .iter()
                .zip(0..)
                .map(|((name, _), index)| (index, name_size([name, b"", b""])))
                .collect(),
        );
        let (mut count, mut size) = (0, 1);
        for block in &mut self.blocks {
            (block.first, block.names_start) = (count, size);
            (count, size) = (count + block.len() as u32, size + block.names_size);
        }
        self.first_global = self.blocks.get(self.first_global as usize).map_or(count, |block| block.first);
        if program.keeps_relocations() {
            self.of_global = IdVec::filled(0, program.bindings.globals.len());
            for block in self.blocks.iter().filter(|block| block.source == Source::Globals) {
                block
                    .entries
                    .iter()
                    .zip(block.first..)
                    .for_each(|(&(id, _), index)| self.of_global[SymbolId::new(id as usize)] = index);
            }
        }
    }

    /// A symbol's index in the output, or 0 if it is left out.
    pub fn index(&self, reference: Reference) -> u32 {
        match reference {
            Reference::Global(id) => self.of_global[id],
            Reference::Local(object, index) => {
                let block = &self.blocks[object.index()];
                block
                    .entries
                    .binary_search_by_key(&index, |&(index, _)| index)
                    .map_or(0, |position| block.first + position as u32)
            }
        }
    }

    pub fn section_symbol(&self, id: OutputId) -> u32 {
        self.of_output[id]
    }
}
