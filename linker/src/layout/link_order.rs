//! Puts `SHF_LINK_ORDER` sections in the order of the sections that they describe, and edits the unwind
//! index, which must cover all code in address order.

use hashbrown::HashMap;
use rcc_elf::SectionFlags as Flags;

use super::Layout;
use crate::arch::UnwindIndex;
use crate::ids::SectionId;
use crate::program::Program;
use crate::scan::contents::Pieces;

/// Returns whether anything may have moved.
pub fn arrange(program: &Program, layout: &mut Layout) -> bool {
    let mut tables = HashMap::new();
    let index = program.processor.conventions.unwind_index.filter(|_| !program.mode.is_relocatable());
    let ordered: Vec<_> =
        layout.plan.order().filter(|&id| layout.plan.outputs[id].has(Flags::LINK_ORDER)).collect();
    for &rule in ordered.iter().flat_map(|&id| &program.rules.outputs[id].rules) {
        let described = |&id: &SectionId| {
            program.linked_section(id).filter(|_| program.section(id).has(Flags::LINK_ORDER))
        };
        let members = &mut layout.contents.members[rule];
        members.sort_by_cached_key(|id| described(id).map(|code| layout.section_addresses[code]));
        let own = members
            .iter()
            .filter(|&&id| index.is_some_and(|index| program.section(id).kind == index.section_type));
        tables.extend(own.filter_map(|id| Some((described(id)?, *id))));
    }
    if let Some(index) = index.filter(|_| !tables.is_empty()) {
        edit_index(program, layout, index, &tables);
    }
    !ordered.is_empty()
}

fn edit_index(
    program: &Program,
    layout: &mut Layout,
    index: UnwindIndex,
    tables: &HashMap<SectionId, SectionId>,
) {
    let is_code = |&id: &SectionId| {
        program.section(id).has(Flags::ALLOC | Flags::CODE)
            && (program.section(id).size != 0 || tables.contains_key(&id))
    };
    let mut code: Vec<_> = layout.contents.members.iter().flatten().copied().filter(is_code).collect();
    code.sort_by_key(|&id| (layout.section_addresses[id], program.section(id).size));
    let contents: Vec<_> =
        code.iter().map(|id| tables.get(id).map(|&table| program.section(table).data)).collect();
    let entry_size = index.entry_size as u32;
    for (id, edit) in code.iter().zip(program.processor.arch.edit_unwind_index(&contents)) {
        let Some(&table) = tables.get(id) else { continue };
        let mut pieces = Pieces::default();
        edit.kept_entries.iter().for_each(|entry| _ = pieces.keep(entry * entry_size, entry_size, 1));
        if edit.ends_with_stop {
            pieces.size += entry_size;
            layout.stops.insert(table, *id);
        }
        layout.contents.rearrange(table, pieces);
    }
}
