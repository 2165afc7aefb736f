//! What each GOT word holds, and all the relocations that are left for the loader.

use std::collections::BTreeMap;

use object::elf;

use super::Synthetic;
use super::slots::{SYMBOL_SLOTS, SlotTable, Slots};
use crate::arch::{Quantity, Slot};
use crate::ids::{Id, ObjectId, SectionId};
use crate::program::{Program, Reference};
use crate::resolve::bind::Traits;
use crate::scan::contents::Contents;
use crate::scan::decide::Fault;
use crate::scan::{DynamicSite, Needs, Scan};

/// The number that the loader gives the program's own TLS block.
const PROGRAM_MODULE: i64 = 1;

/// A word of `.got`: it holds `quantity + addend`, and the loader may have to finish it.
#[derive(Clone, Copy)]
pub struct GotWord {
    pub reference: Reference,
    pub quantity: Quantity,
    pub addend: i64,
    relocation: Option<elf::RelocationType>,
    is_by_symbol: bool,
}

#[derive(Default)]
pub struct LoaderRelocations {
    /// These come first, where the loader takes them in a tight loop.
    pub relative: Vec<DynamicSite>,
    pub other: Vec<DynamicSite>,
    /// Those of these two kinds that the script keeps apart, by their table.
    pub shares: BTreeMap<SectionId, Vec<DynamicSite>>,
    /// Those of the PLT, and then those that run resolvers, which may rely on all before them.
    pub late: Vec<DynamicSite>,
    /// Relative ones, for `.relr.dyn`.
    pub packed: Vec<DynamicSite>,
    pub patches_read_only: bool,
}

impl SlotTable {
    /// Calls `visit` with each word of `.got` in turn.
    pub fn for_each_word(&self, program: &Program, mut visit: impl FnMut(GotWord)) {
        for slots in self.all.iter() {
            for (slot, count) in
                SYMBOL_SLOTS.into_iter().filter(|(slot, _)| slots.needs.contains(Needs::slot(*slot)))
            {
                words(program, slots, slot).into_iter().take(count as usize).for_each(&mut visit);
            }
        }
        if self.module_word.is_some() {
            let nothing = Reference::Local(ObjectId::new(0), 0);
            [own_module(program, nothing), GotWord::new(nothing, Quantity::None, None)]
                .into_iter()
                .for_each(visit);
        }
    }
}

impl GotWord {
    fn new(reference: Reference, quantity: Quantity, relocation: Option<elf::RelocationType>) -> Self {
        Self { reference, quantity, addend: 0, relocation, is_by_symbol: false }
    }
}

fn own_module(program: &Program, reference: Reference) -> GotWord {
    match program.mode.is_executable() {
        true => GotWord { addend: PROGRAM_MODULE, ..GotWord::new(reference, Quantity::None, None) },
        false => {
            GotWord::new(reference, Quantity::None, Some(program.processor.conventions.dynamic.tls_module))
        }
    }
}

fn words(program: &Program, slots: &Slots, slot: Slot) -> [GotWord; 2] {
    let (conventions, binding) = (&program.processor.conventions, program.binding(slots.reference));
    let types = &conventions.dynamic;
    let word = |quantity, relocation| GotWord::new(slots.reference, quantity, relocation);
    let by_symbol = |kind| GotWord { is_by_symbol: true, ..word(Quantity::None, Some(kind)) };
    let (zero, offset) = (word(Quantity::None, None), word(Quantity::ModuleOffset, None));
    match (slot, binding.is(Traits::PREEMPTIBLE)) {
        (Slot::Address, true) => [by_symbol(types.got), zero],
        (Slot::Address, false) if binding.is_own_ifunc() && !slots.needs.contains(Needs::CANONICAL) => {
            [word(Quantity::Resolver, Some(types.irelative)), zero]
        }
        (Slot::Address, false) => {
            let moves = program.mode.is_position_independent() && !binding.is(Traits::FIXED);
            [word(Quantity::Symbol, moves.then_some(types.relative)), zero]
        }
        (Slot::TlsOffset, true) => [by_symbol(types.thread_offset), zero],
        (Slot::TlsOffset, false) if program.mode.is_executable() => {
            [word(Quantity::ThreadOffset, None), zero]
        }
        (Slot::TlsOffset, false) => [word(Quantity::ModuleOffset, Some(types.thread_offset)), zero],
        (Slot::TlsPair | Slot::TlsModule, true) => [by_symbol(types.tls_module), by_symbol(types.tls_offset)],
        (Slot::TlsPair | Slot::TlsModule, false) => [own_module(program, slots.reference), offset],
        (Slot::TlsDescriptor, true) => [by_symbol(types.tls_descriptor), zero],
        (Slot::TlsDescriptor, false) => {
            let relocated = word(Quantity::ModuleOffset, Some(types.tls_descriptor));
            [relocated, if conventions.descriptor_argument == 1 { offset } else { zero }]
        }
    }
}

impl LoaderRelocations {
    pub fn late_table(program: &Program) -> Synthetic {
        if program.mode.is_dynamic { Synthetic::PltRelocations } else { Synthetic::IndirectRelocations }
    }

    pub fn new(program: &Program, scan: &mut Scan, contents: &Contents, slots: &SlotTable) -> Self {
        let (conventions, word_size) = (&program.processor.conventions, program.class.word_size());
        let types = &conventions.dynamic;
        let patches_read_only = scan.problems.iter().any(|problem| problem.fault == Fault::TextRelocation);
        let mut sites = std::mem::take(&mut scan.sites);
        sites.retain_mut(|site| {
            contents.field_offset(site.section, site.offset).map(|offset| site.offset = offset).is_some()
        });
        let patches_read_only = patches_read_only
            || (program.inputs.has_custom_rules
                && sites.iter().any(|site| program.is_forced_read_only(site.section)));
        let site = |table: Synthetic, offset, kind, word: GotWord| {
            let GotWord { reference, quantity, addend, is_by_symbol, .. } = word;
            DynamicSite { section: table.id(), offset, reference, quantity, addend, kind, is_by_symbol }
        };
        let by_symbol =
            |reference| GotWord { is_by_symbol: true, ..GotWord::new(reference, Quantity::None, None) };

        let mut offsets = (0..).map(|index| index * word_size);
        slots.for_each_word(program, |word| {
            let offset = offsets.next().unwrap_or_default();
            sites.extend(word.relocation.map(|kind| site(Synthetic::Got, offset, kind, word)));
        });
        let copies = slots.copies.relocated.iter();
        sites.extend(copies.map(|&(id, copy)| {
            site(copy.section, copy.offset, types.copy, by_symbol(Reference::Global(id)))
        }));

        let mut result = Self { patches_read_only, ..Self::default() };
        let mut resolved = Vec::new();
        let in_plt =
            |&id| slots.all[id].plt.map(|entry| (slots.plt_word(entry) * word_size, slots.all[id].reference));
        for (offset, reference) in slots.lazy.iter().filter_map(in_plt) {
            let mut word = by_symbol(reference);
            if let Some(plt) = conventions.plt
                && super::glibc::is_plt_marked(program)
            {
                // The addend is the address of the entry's indirect jump, whose opcode is the two bytes before the first fixup.
                let stub = if plt.is_split { plt.jump } else { plt.entry };
                word = GotWord { quantity: Quantity::Call, addend: i64::from(stub.fixups[0].0) - 2, ..word };
            }
            result.late.push(site(Synthetic::GotPlt, offset, types.plt, word));
        }
        for (offset, reference) in slots.indirect.iter().filter_map(in_plt) {
            resolved.push(site(
                Synthetic::GotPlt,
                offset,
                types.irelative,
                GotWord::new(reference, Quantity::Resolver, None),
            ));
        }
        if program.options.reports.relative_relocations {
            for site in sites
                .iter()
                .chain(&resolved)
                .filter(|site| [types.relative, types.irelative].contains(&site.kind))
            {
                let kind = if site.kind == types.relative { "relative" } else { "irelative" };
                let section = program.section(site.section).name;
                program.log.add(
                    crate::diagnostic::note!(
                        "{kind} relocation against `{}' at offset {:#x} of section `{section}'",
                        program.name(site.reference),
                        site.offset
                    )
                    .at(program.file_of(site.section).name),
                );
            }
        }
        let may_pack = super::glibc::may_pack_relocations(program);
        sites.retain_mut(|site| {
            if site.kind == types.irelative && slots.is_canonical(site.reference) {
                site.kind = types.relative;
            }
            let is_aligned =
                || site.offset % word_size == 0 && program.section(site.section).align() >= word_size;
            match site.kind {
                kind if kind == types.irelative => resolved.push(*site),
                kind if kind != types.relative => result.other.push(*site),
                _ if may_pack && is_aligned() => result.packed.push(*site),
                _ => return true,
            }
            false
        });
        result.relative = sites;
        // The loader remembers its last lookup, so uses of one symbol stand together. It may run the resolver
        // of an indirect function, which needs the others done.
        result.other.sort_by_cached_key(|site| match site.reference {
            Reference::Global(id) if site.is_by_symbol => {
                u64::from(program.bindings.globals[id].kind == object::elf::STT_GNU_IFUNC) << 32
                    | (id.index() as u64 + 1)
            }
            _ => 0,
        });
        let are_late = conventions.lazy_irelative || !program.mode.is_dynamic;
        if are_late { &mut result.late } else { &mut result.other }.extend(resolved);
        result.share_out(program);
        result
    }
}
