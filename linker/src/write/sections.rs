//! Copies input sections to the output and applies their relocations.

use std::ops::Range;

use rcc_common::prefetch;
use rcc_elf::SectionFlags as Flags;

use super::Writer;
use super::canvas::Canvas;
use super::parts::{Pattern, fill};
use crate::arch::{Base, Destination, Misfit, Quantity};
use crate::diagnostic::error;
use crate::ids::SectionId;
use crate::resolve::bind::Place;
use crate::scan::Problem;
use crate::scan::contents::Edit;
use crate::scan::decide::{Action, Fault};
use crate::scan::sections::{Role, Section};

impl Writer<'_> {
    pub(super) fn members(
        &self,
        members: &[SectionId],
        address: u64,
        pattern: &Pattern,
        (canvas, origin): (&mut Canvas, usize),
        problems: &mut Vec<Problem>,
    ) {
        let placed = &self.placed;
        let mut end = origin;
        let mut fill_up_to = |canvas: &mut Canvas, start: u64, size: u64| {
            let at = origin + start.wrapping_sub(address) as usize;
            fill(canvas.blank(end, at - end), pattern);
            end = at + size as usize;
            at..end
        };
        for (turn, &id) in members.iter().enumerate() {
            members
                .get(turn + 6)
                .into_iter()
                .for_each(|&later| prefetch::whole(placed.program.section(later)));
            members.get(turn + 2).into_iter().for_each(|&later| placed.program.section(later).prefetch());
            let room = fill_up_to(canvas, placed.address(id), placed.size(id));
            self.member(id, canvas, room.clone(), problems);
            for patch in placed.layout.veneers.get_patches(id) {
                if let Some(code) = placed.encode_patch(patch) {
                    canvas
                        .blank(room.start + patch.branch_offset, code.branch.len())
                        .copy_from_slice(&code.branch);
                }
            }
            if let Some(island) = placed.layout.veneers.island_after(id) {
                let start = placed.island_address(id);
                let room = fill_up_to(canvas, start, island.size);
                let out = canvas.blank(room.start, room.len());
                for patch in &island.patches {
                    match placed.encode_patch(patch) {
                        Some(code) => {
                            out[patch.stub_offset as usize..][..code.stub.len()].copy_from_slice(&code.stub)
                        }
                        None => placed.program.log.add(
                            error!(
                                "Cortex-A8 erratum stub out of range in section `{}'",
                                placed.program.section(patch.section).name
                            )
                            .at(placed.program.file_of(patch.section).name),
                        ),
                    }
                }
                for placement in &island.veneers {
                    let (stub, offset) = (placement.veneer.stub, placement.offset);
                    // A veneer's fields take any address.
                    _ = stub.write(&mut out[offset as usize..], start + offset, |_| {
                        placed.veneer_target(placement)
                    });
                }
            }
        }
    }

    #[inline]
    fn member(&self, id: SectionId, canvas: &mut Canvas, room: Range<usize>, problems: &mut Vec<Problem>) {
        let (program, contents) = (self.placed.program, &self.placed.layout.contents);
        let section = program.section(id);
        if let Role::Synthetic(which) = section.role {
            if !room.is_empty() {
                self.table(id, which, canvas.blank(room.start, room.len()));
            }
            return;
        }
        let out = match contents.pieces(id) {
            Some(pieces) => {
                let out = canvas.blank(room.start, room.len());
                for piece in &pieces.list {
                    let len = piece.len as usize;
                    out[piece.output as usize..][..len]
                        .copy_from_slice(&section.data[piece.input as usize..][..len]);
                }
                out
            }
            None => canvas.copy(room.start, room.len(), section.data),
        };
        if section.has_relocations() {
            let mut report =
                |index: usize, fault| problems.push(Problem { section: id, index: index as u32, fault });
            if program.mode.is_relocatable() {
                self.adjust_addends(id, out, &mut report);
            } else {
                self.plain.relocate(&self.placed, id, out, |index, out| {
                    if section.has(Flags::ALLOC) {
                        self.relocate(id, index, out, &mut report)
                    } else {
                        self.relocate_unloaded(id, index, out, &mut report);
                        index + 1
                    }
                });
            }
        }
        match contents.edits[id] {
            Edit::Frames(index) => self.link_frames(&contents.frames[index as usize].1, out),
            Edit::Rearranged(_) => self.add_unwind_stop(id, out),
            _ => {}
        }
    }

    /// Applies one relocation, and returns the index of the next.
    #[inline(never)]
    fn relocate(
        &self,
        id: SectionId,
        index: usize,
        out: &mut [u8],
        report: &mut impl FnMut(usize, Fault),
    ) -> usize {
        let placed = &self.placed;
        let (start, pieces) = (placed.address(id), placed.layout.contents.pieces(id));
        placed.program.with_step(placed.program.section(id), index, |step, rewrite| {
            let Ok(offset) = pieces.map_or(Ok(step.offset as u64), |pieces| pieces.find(step.offset as u64))
            else {
                return;
            };
            if let Some(new) = rewrite
                && let Some(code) = out.get_mut(new.start..new.start + new.code().len())
            {
                code.copy_from_slice(new.code());
            }
            let result = match (step.action, out.get_mut(offset as usize..)) {
                (_, None) => Err(Misfit::Outside),
                (Action::Refuse(_), _) => Ok(()),
                (Action::Symbolic(_), Some(field)) => {
                    step.howto.field.addend(field).map(drop).ok_or(Misfit::Outside)
                }
                (_, Some(field)) => placed.store(id, step, start.wrapping_add(offset), field),
            };
            if let Err(misfit) = result {
                report(step.index as usize, Fault::Misfit(misfit));
            }
        })
    }

    /// No relocation of debug information needs the GOT or the loader, but its target may be gone.
    #[inline(never)]
    fn relocate_unloaded(
        &self,
        id: SectionId,
        index: usize,
        out: &mut [u8],
        report: &mut impl FnMut(usize, Fault),
    ) {
        let (placed, program) = (&self.placed, self.placed.program);
        let (section, edits) = (program.section(id), &placed.layout.contents.edits);
        let relocation = program.relocations(section).get(index).unwrap_or_default();
        let Some(howto) = program.processor.howto(relocation.kind) else {
            return report(index, Fault::UnknownType);
        };
        let addend = section.addend(&relocation, howto.field);
        let (reference, binding) =
            program.refer(section.object, program.object(section.object), relocation.symbol);
        let value = match (howto.quantity, binding.place) {
            // Breakpoints need the lines of folded code, but two functions must not claim one address.
            (_, Place::Section(target))
                if matches!(edits[target], Edit::Folded(_)) && section.name != ".debug_line" =>
            {
                None
            }
            (_, Place::Discarded) => {
                program.kept_twin(section, &relocation).and_then(|twin| placed.definition(&twin, addend))
            }
            (Quantity::Symbol, _) => placed.pointer(&binding, addend),
            (quantity, _) => placed.quantity(quantity, reference, &binding, addend),
        };
        let base = match howto.base {
            Base::Zero => 0,
            Base::Place => placed.address(id).wrapping_add(relocation.offset),
            Base::Got => placed.get_got_origin(),
        };
        let value = value.map_or_else(|| tombstone(section), |value| value.wrapping_sub(base));
        let field = out.get_mut(relocation.offset as usize..).unwrap_or_default();
        if let Err(misfit) = howto.field.store(field, value.cast_signed(), Destination::default()) {
            report(index, Fault::Misfit(misfit));
        }
    }
}

/// What takes the place of an address in discarded code. A pair of zeros would end two kinds of list.
pub fn tombstone(section: &Section) -> u64 {
    u64::from(section.name == ".debug_ranges" || section.name == ".debug_loc")
}
