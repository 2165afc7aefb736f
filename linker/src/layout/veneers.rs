//! Veneers, for branches that are too short or cannot change instruction set. The code of an output section
//! is cut into stretches that any branch can span, and each has an island of veneers after its last member.

use hashbrown::HashMap;
use rcc_elf::{SectionFlags as Flags, align_up};

use super::errata::{Patch, STUB_SIZE};
use super::values::Placed;
use crate::arch::{Branch, Misfit, Quantity, Stub, Veneer};
use crate::ids::SectionId;
use crate::program::Reference;
use crate::scan::decide::Step;
use crate::scan::sections::Role;

pub const ISLAND_ALIGN: u64 = 8;

/// The island, destination and stub that make one veneer the same as another.
type Key = (SectionId, Reference, i64, usize);

pub struct Placement {
    /// The member that its island follows.
    island: SectionId,
    pub offset: u64,
    pub veneer: Veneer,
    /// The first branch that needed it.
    pub step: Step,
}

impl Placement {
    fn key(&self) -> Key {
        (
            self.island,
            self.step.reference,
            self.step.addend,
            std::ptr::from_ref::<Stub>(self.veneer.stub).addr(),
        )
    }
}

#[derive(Default)]
pub struct Island {
    pub size: u64,
    pub veneers: Vec<Placement>,
    pub patches: Vec<Patch>,
}

#[derive(Default)]
pub struct Veneers {
    /// By the member that they follow.
    islands: HashMap<SectionId, Island>,
    offsets: HashMap<Key, u64>,
    /// The islands that each section uses. There may be several, since stretches are cut anew in each round.
    of_section: HashMap<SectionId, Vec<SectionId>>,
    /// By the section of the patched branch.
    patches: HashMap<SectionId, Vec<Patch>>,
}

impl Veneers {
    #[inline]
    pub fn island_after(&self, member: SectionId) -> Option<&Island> {
        if self.islands.is_empty() { None } else { self.islands.get(&member) }
    }

    pub fn islands(&self) -> impl Iterator<Item = (SectionId, &Island)> {
        let mut all: Vec<_> = self.islands.iter().map(|(&member, island)| (member, island)).collect();
        all.sort_by_key(|&(member, _)| member);
        all.into_iter()
    }

    #[inline]
    pub fn get_patches(&self, id: SectionId) -> &[Patch] {
        if self.patches.is_empty() { &[] } else { self.patches.get(&id).map_or(&[], Vec::as_slice) }
    }

    pub fn add_patch(&mut self, mut patch: Patch) {
        let island = self.islands.entry(patch.island).or_default();
        patch.stub_offset = island.size;
        island.size += STUB_SIZE;
        island.patches.push(patch);
        self.patches.entry(patch.section).or_default().push(patch);
    }

    pub fn add(&mut self, wanted: Vec<(SectionId, Placement)>) {
        for (section, placement) in wanted {
            let known = self.of_section.entry(section).or_default();
            if !known.contains(&placement.island) {
                known.push(placement.island);
            }
            self.offsets.entry(placement.key()).or_insert_with(|| {
                let island = self.islands.entry(placement.island).or_default();
                let offset = island.size;
                island.size += align_up(placement.veneer.stub.size(), ISLAND_ALIGN);
                island.veneers.push(Placement { offset, ..placement });
                offset
            });
        }
    }
}

impl Placed<'_> {
    pub fn island_address(&self, member: SectionId) -> u64 {
        align_up(self.address(member).wrapping_add(self.size(member)), ISLAND_ALIGN)
    }

    /// Where a member ends, with the veneers that follow it.
    pub fn end_of(&self, member: SectionId) -> u64 {
        match self.layout.veneers.island_after(member) {
            Some(island) => self.island_address(member).wrapping_add(island.size),
            None => self.address(member).wrapping_add(self.size(member)),
        }
    }

    /// The veneer that a branch would need, if one can help it.
    fn veneer_for(&self, id: SectionId, step: &Step, misfit: Misfit) -> Option<Veneer> {
        let section = self.program.section(id);
        let branch = Branch {
            field: step.howto.field,
            code: section.data.get(step.offset..)?,
            section_flags: section.flags,
            to_function: self.destination(step, 0).is_function,
            is_position_independent: self.program.mode.is_position_independent(),
        };
        let can_help = step.howto.field.takes_veneer() && matches!(misfit, Misfit::Range | Misfit::Mode);
        self.program.processor.arch.veneer(&branch).filter(|_| can_help)
    }

    /// Sends a branch that does not fit to one of its veneers.
    pub fn store_through_veneer(
        &self,
        id: SectionId,
        step: &Step,
        place: u64,
        field: &mut [u8],
        misfit: Misfit,
    ) -> Result<(), Misfit> {
        let (veneers, veneer) = (&self.layout.veneers, self.veneer_for(id, step, misfit).ok_or(misfit)?);
        let is_stored = veneers.of_section.get(&id).into_iter().flatten().any(|&island| {
            let key = Placement { island, offset: 0, veneer, step: *step }.key();
            veneers.offsets.get(&key).is_some_and(|offset| {
                let value = ((self.island_address(island) + offset) | veneer.mode)
                    .wrapping_add_signed(veneer.addend)
                    .wrapping_sub(place);
                let destination =
                    crate::arch::Destination { is_function: true, is_missing: false, from: place };
                step.howto.field.store(field, value as i64, destination).is_ok()
            })
        });
        if is_stored { Ok(()) } else { Err(misfit) }
    }

    /// The address that a veneer jumps to.
    pub fn veneer_target(&self, placement: &Placement) -> u64 {
        let Placement { step, veneer, .. } = placement;
        let target = self.quantity(step.howto.quantity, step.reference, &step.binding, step.addend);
        target.unwrap_or(0).wrapping_add_signed(veneer.skew) | veneer.target_mode
    }
}

/// The veneers that are still lacking, each with the section that needs it, and the patches for errata.
pub fn find_missing(placed: &Placed) -> (Vec<(SectionId, Placement)>, Vec<Patch>) {
    let (program, layout) = (placed.program, placed.layout);
    let Some(spacing) =
        program.processor.conventions.veneer_spacing.filter(|_| !program.mode.is_relocatable())
    else {
        return Default::default();
    };
    let mut jobs = Vec::new();
    for output in layout.plan.order().filter(|&id| layout.plan.outputs[id].has(Flags::ALLOC | Flags::CODE)) {
        let members =
            program.rules.outputs[output].rules.iter().flat_map(|&rule| &layout.contents.members[rule]);
        let is_code =
            |&id: &SectionId| program.section(id).has(Flags::CODE) && program.section(id).role == Role::Plain;
        let code: Vec<_> = members.copied().filter(is_code).collect();
        let mut rest = &code[..];
        while let Some(&first) = rest.first() {
            let is_near =
                |&&id: &&SectionId| placed.island_address(id).wrapping_sub(placed.address(first)) <= spacing;
            let (stretch, later) = rest.split_at(rest.iter().take_while(is_near).count().max(1));
            jobs.extend(stretch.chunks(256).map(|sections| (sections.to_vec(), stretch[stretch.len() - 1])));
            rest = later;
        }
    }
    let found = program.workers.map(jobs, |(sections, island)| {
        let mut wanted = Vec::new();
        let mut patches = Vec::new();
        for id in sections {
            patches.extend(placed.find_missing_patches(id, island));
            let section = program.section(id);
            program.for_each_step(section, 0..usize::MAX, |step, _| {
                let is_branch = step.howto.field.takes_veneer() && step.howto.quantity != Quantity::None;
                let Some(&(mut field)) =
                    section.data.get(step.offset..).and_then(<[u8]>::first_chunk::<4>).filter(|_| is_branch)
                else {
                    return;
                };
                let place = placed.address(id).wrapping_add(step.offset as u64);
                if let Err(misfit) = placed.store(id, step, place, &mut field)
                    && let Some(veneer) = placed.veneer_for(id, step, misfit)
                {
                    let placement = Placement { island, offset: 0, veneer, step: *step };
                    let is_tried = layout.veneers.offsets.contains_key(&placement.key())
                        && layout
                            .veneers
                            .of_section
                            .get(&id)
                            .is_some_and(|islands| islands.contains(&island));
                    wanted.extend((!is_tried).then_some((id, placement)));
                }
            });
        }
        (wanted, patches)
    });
    let (veneers, patches): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    (veneers.into_iter().flatten().collect(), patches.concat())
}
