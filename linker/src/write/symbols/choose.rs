//! Decides which symbols the output lists.

use std::cell::LazyCell;

use object::elf;
use rcc_elf::{Home, SectionFlags as Flags};

use super::{Block, Source, name_size, spelling};
use crate::ids::{Id, ObjectId, SymbolId};
use crate::layout::values::Placed;
use crate::options::{DiscardLocals, Strip};
use crate::program::Program;
use crate::resolve::bind::{Place, Traits};
use crate::scan::Scan;
use crate::synthetic::Synthetic;

fn is_retained(program: &Program, name: &[u8]) -> bool {
    program.inputs.retained.as_ref().is_none_or(|names| names.contains(name))
}

/// By index, whether a kept relocation or group names each local symbol of an object.
fn needed_locals(program: &Program, id: ObjectId) -> Vec<bool> {
    let file = &program.object(id).file;
    let relocations =
        program.sections.of(id).flat_map(|section| program.relocations(program.section(section)).iter());
    let groups = file.elf.sections().filter_map(|(_, header)| file.group(&header));
    let signatures = groups.map(|group| group.signature).filter(|_| program.mode.is_relocatable());
    let mut needed = vec![false; file.symbols.first_global as usize];
    for index in relocations.map(|relocation| relocation.symbol).chain(signatures) {
        needed.get_mut(index as usize).into_iter().for_each(|slot| *slot = true);
    }
    needed
}

pub(super) fn choose_locals(placed: &Placed, id: ObjectId) -> Block {
    let (program, options) = (placed.program, &placed.program.options.symbols);
    let file = &program.object(id).file;
    // Most local symbols are wanted anyway, so the relocations are read only when one is in doubt.
    let needed =
        LazyCell::new(|| if program.keeps_relocations() { needed_locals(program, id) } else { Vec::new() });
    file.symbols.prefetch_locals();
    let entry = |index: u32| {
        let symbol = Some(file.symbols.get(index))
            .filter(|symbol| symbol.kind != elf::STT_SECTION && !file.symbols_only)?;
        let section = match symbol.home {
            Home::Section(at) => Some(
                program.sections.id(id, at).filter(|&section| placed.layout.contents.is_linked(section))?,
            ),
            _ => None,
        };
        let is_label =
            || file.symbols.names.get(symbol.name as usize..).is_some_and(|name| name.starts_with(b".L"));
        let is_wanted = match options.discard {
            _ if options.strip == Strip::All => false,
            DiscardLocals::None => true,
            DiscardLocals::MergedLabels => {
                !(is_label()
                    && !program.mode.is_relocatable()
                    && section.is_some_and(|section| program.section(section).has(Flags::MERGE)))
            }
            DiscardLocals::Labels => !is_label(),
            DiscardLocals::All => false,
        };
        let name = || file.symbols.name(&symbol);
        let is_wanted = is_wanted && (program.inputs.retained.is_none() || is_retained(program, name()));
        (is_wanted || needed.get(index as usize) == Some(&true))
            .then(|| (index, name_size([name(), b"", b""])))
    };
    Block::new(Source::Object(id), (1..file.symbols.first_global).filter_map(entry).collect())
}

/// Returns the hidden ones and the others.
pub(super) fn choose_globals(placed: &Placed, scan: &Scan, ids: std::ops::Range<usize>) -> (Block, Block) {
    let (program, mut hidden, mut visible) = (placed.program, Vec::new(), Vec::with_capacity(ids.len()));
    for id in ids.map(SymbolId::new) {
        let binding = &program.bindings.globals[id];
        let is_present = match binding.place {
            Place::Section(section) => placed.layout.contents.is_linked(section),
            Place::Undefined | Place::Library(_) => {
                scan.is_imported(program, id) || placed.tables.slots.copies.of_symbol.contains_key(&id)
            }
            Place::Marker(marker) => Synthetic::marked_by(program.bindings.markers[marker])
                .is_none_or(|table| placed.tables.has(program, table)),
            Place::Discarded => false,
            Place::Absolute | Place::Common | Place::Variable(_) => true,
        };
        let is_local = binding.is(Traits::LOCAL);
        let is_dropped = || {
            (is_local && program.options.symbols.discard == DiscardLocals::All)
                || !is_retained(program, program.resolution.symbols[id].name)
        };
        if is_present && (program.keeps_relocations() || !is_dropped()) {
            if is_local { &mut hidden } else { &mut visible }
                .push((id.index() as u32, name_size(spelling(program, id))));
        }
    }
    (Block::new(Source::Globals, hidden), Block::new(Source::Globals, visible))
}
