//! Relocations that stay in the output, for `-r` and `--emit-relocs`. Those against an input section's
//! symbol are turned to the output section's.

use object::elf;
use rcc_elf::{Encoder, Relocation, SectionFlags as Flags};

use super::Writer;
use super::sections::tombstone;
use crate::ids::{IdVec, OutputId, SectionId};
use crate::layout::values::Placed;
use crate::program::Reference;
use crate::resolve::bind::{Binding, Place};
use crate::scan::contents::Edit;
use crate::scan::decide::Fault;
use crate::scan::plain::BySymbol;

pub struct Emitted {
    /// For each output section, the members that have relocations to keep, and how many.
    members: IdVec<OutputId, Vec<(SectionId, u32)>>,
    /// Which symbols are sure to be linked.
    is_linked: Option<BySymbol<bool>>,
}

#[inline]
fn is_linked(placed: &Placed, binding: &Binding) -> bool {
    match binding.place {
        Place::Section(section) => placed.layout.contents.is_linked(section),
        place => place != Place::Discarded,
    }
}

/// The symbol that takes an input symbol's place in the output, and what that adds to the addend.
pub type Renumbered = Option<(u32, i64)>;

/// What a relocation refers to, unless that is not linked.
#[cold]
fn target(placed: &Placed, id: SectionId, relocation: &Relocation) -> Option<(Reference, Binding)> {
    let (program, section) = (placed.program, placed.program.section(id));
    let (reference, binding) =
        program.refer(section.object, program.object(section.object), relocation.symbol);
    let binding =
        if binding.place == Place::Discarded { program.kept_twin(section, relocation)? } else { binding };
    placed.definition(&binding, 0).map(|_| (reference, binding))
}

/// Calls `visit` for each relocation that stays, with its offset in the edited section. Code that the
/// linker has shortened gets the relocation that suits its new form.
#[inline(always)]
fn for_each_kept(placed: &Placed, linked: &BySymbol<bool>, id: SectionId, mut visit: impl FnMut(Relocation)) {
    let (program, contents) = (placed.program, &placed.layout.contents);
    let (section, processor) = (program.section(id), &program.processor);
    let relocations = program.relocations(section);
    let linked = linked.of(program, section, |_, binding| is_linked(placed, binding));
    let mut keep = |relocation: Relocation| {
        if (linked(relocation.symbol) == Some(true) || target(placed, id, &relocation).is_some())
            && let Some(offset) = contents.field_offset(id, relocation.offset)
        {
            visit(Relocation { offset, ..relocation });
        }
    };
    if program.mode.is_relocatable() || !section.has(Flags::ALLOC) {
        return relocations.iter().for_each(keep);
    }
    program.for_each_step(section, 0..usize::MAX, |step, rewrite| {
        let old = relocations.get(step.index as usize).unwrap_or_default();
        let new = rewrite.filter(|new| Some(new.howto) != processor.howto(old.kind)).map(|new| Relocation {
            offset: new.offset as u64,
            kind: processor.kind_of(new.howto).unwrap_or(old.kind),
            addend: old.addend.map(|_| new.addend),
            ..old
        });
        keep(new.unwrap_or(old));
    });
}

impl Emitted {
    pub fn new(placed: &Placed) -> Self {
        let program = placed.program;
        if !program.keeps_relocations() {
            return Self { members: IdVec::default(), is_linked: None };
        }
        let linked = BySymbol::new(program, |_, binding| is_linked(placed, binding));
        let count = |&id: &SectionId| {
            let mut count = 0;
            for_each_kept(placed, &linked, id, |_| count += 1);
            (count != 0).then_some((id, count))
        };
        let lists = program.workers.map(program.rules.outputs.entries(), |(id, output)| {
            let members = output.rules.iter().flat_map(|&rule| &placed.layout.contents.members[rule]);
            let members = members.filter(|_| placed.layout.plan.outputs[id].kind != elf::SHT_NOBITS);
            program.workers.map(members, count).into_iter().flatten().collect()
        });
        Self { members: lists.into(), is_linked: Some(linked) }
    }

    pub fn of(&self, id: OutputId) -> &[(SectionId, u32)] {
        if self.members.is_empty() { &[] } else { &self.members[id] }
    }
}

impl Writer<'_> {
    /// The symbol and addend that stand for `binding + addend` in the output, unless that is not linked.
    fn renumber(&self, reference: Reference, binding: &Binding, addend: i64) -> Renumbered {
        let (placed, program) = (&self.placed, self.placed.program);
        match (binding.place, self.symbols.index(reference)) {
            _ if !is_linked(placed, binding) => None,
            (Place::Section(target), 0) => {
                let host = self.numbering.host[program.rules.output_of(target)?]?;
                let offset = placed
                    .definition(binding, addend)?
                    .wrapping_sub(placed.layout.addresses.outputs[host].address);
                Some((self.symbols.section_symbol(host), offset as i64))
            }
            (_, index) => Some((index, addend)),
        }
    }

    /// The same for any addend, which cannot be said of a merged section.
    pub(super) fn renumber_ahead(&self, reference: Reference, binding: &Binding) -> Renumbered {
        let edits = &self.placed.layout.contents.edits;
        let is_merged = matches!(binding.place, Place::Section(id) if matches!(edits[id], Edit::Merged(_)));
        self.renumber(reference, binding, 0).filter(|_| !is_merged)
    }

    /// Gives the symbol and addend that a relocation of a section has in the output.
    #[inline(always)]
    fn retargeter(&self, id: SectionId) -> impl Fn(&Relocation, i64) -> Renumbered {
        let (program, section) = (self.placed.program, self.placed.program.section(id));
        let known = self.renumbered.as_ref().map(|table| {
            table.of(program, section, |reference, binding| self.renumber_ahead(reference, binding))
        });
        move |relocation, addend| match known.as_ref().and_then(|known| known(relocation.symbol)?) {
            Some((symbol, distance)) => Some((symbol, addend.wrapping_add(distance))),
            _ => target(&self.placed, id, relocation)
                .and_then(|(reference, binding)| self.renumber(reference, &binding, addend)),
        }
    }

    pub(super) fn emit_relocations(&self, id: SectionId, out: &mut [u8]) {
        let (placed, program) = (&self.placed, self.placed.program);
        let (mut out, has_addends) =
            (Encoder::new(program.class, out), program.inputs.emulation.has_addends());
        let Some(linked) = &self.emitted.is_linked else { return };
        let output = program.rules.output_of(id).filter(|_| program.mode.is_relocatable());
        let start = placed
            .address(id)
            .wrapping_sub(output.map_or(0, |output| placed.layout.addresses.outputs[output].address));
        let retarget = self.retargeter(id);
        for_each_kept(placed, linked, id, |relocation| {
            let target = retarget(&relocation, relocation.addend.unwrap_or(0));
            let (kind, (symbol, addend)) =
                target.map_or((elf::RelocationType(0), (0, 0)), |target| (relocation.kind, target));
            out.relocation(&Relocation {
                offset: start.wrapping_add(relocation.offset),
                kind,
                symbol,
                addend: has_addends.then_some(addend),
            });
        });
    }

    /// In the REL format, a changed addend goes back into the field. A field whose target is gone gets a tombstone.
    pub(super) fn adjust_addends(
        &self,
        id: SectionId,
        out: &mut [u8],
        report: &mut impl FnMut(usize, Fault),
    ) {
        let (program, section) = (self.placed.program, self.placed.program.section(id));
        let has_addends = program.inputs.emulation.has_addends();
        if has_addends && tombstone(section) == 0 {
            return;
        }
        let retarget = self.retargeter(id);
        for (index, relocation) in program.relocations(section).iter().enumerate() {
            let Some(offset) = self.placed.layout.contents.field_offset(id, relocation.offset) else {
                continue;
            };
            let (field, howto) = (
                out.get_mut(offset as usize..).unwrap_or_default(),
                program.processor.howto(relocation.kind),
            );
            let old = howto.and_then(|howto| howto.field.addend(field)).unwrap_or(0);
            let new = match retarget(&relocation, relocation.addend.unwrap_or(old)) {
                Some((_, addend)) if !has_addends => addend,
                Some(_) => old,
                None => tombstone(section) as i64,
            };
            match howto {
                _ if new == old => {}
                Some(howto) => howto
                    .field
                    .set_addend(field, new)
                    .unwrap_or_else(|misfit| report(index, Fault::Misfit(misfit))),
                None => report(index, Fault::UnknownType),
            }
        }
    }
}
