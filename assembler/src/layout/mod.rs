//! Gives every item its size, and so every position its address.
//!
//! Sizes depend on addresses and addresses on sizes, so a section is passed over until nothing moves.
//! Within a pass, what lies behind has its new address and what lies ahead its old one. GNU as works the
//! same way, which matters: where several layouts are valid, it decides which is reached.

mod reach;

use std::cell::Cell;

use rcc_common::ids::IdVec;
pub use reach::{Anchor, Reach};

use crate::arch::Processor;
use crate::error::{Error, error};
use crate::expr::{Distances, Expr, Simplifier};
use crate::limits;
use crate::unit::{Definition, Item, ItemKind, Position, SectionId, Sections, Site, SubsectionId, Unit};

/// Passes that any section may take, beyond one for each of its items.
const SPARE_PASSES: usize = 100;

#[derive(Default)]
pub struct Layout {
    /// Each subsection has a slot before its first item and one after each item.
    first_slot: IdVec<SubsectionId, usize>,
    /// What to add to the offset of a position in each slot to get its address.
    shifts: Vec<Cell<u64>>,
    /// How many alignments come before each slot.
    alignments: Vec<u32>,
    /// Whether the item after each slot has its last size.
    is_settled: Vec<Cell<bool>>,
    is_final: IdVec<SectionId, bool>,
}

/// What a pass over a section found.
#[derive(Default)]
struct Outcome {
    moved: bool,
    /// Some size depends on an address in this section.
    looked_within: Cell<bool>,
    /// Some size depends on another section that is not final.
    looked_outside: Cell<bool>,
    fault: Cell<Option<(Site, Error)>>,
}

impl Layout {
    /// Returns `None` after reporting sizes that never settle or cannot be worked out.
    pub fn compute(unit: &mut Unit, processor: &mut dyn Processor) -> Option<Layout> {
        let mut layout = Layout::default();
        layout.make_room(unit);
        // Code goes first, since debug sections measure it and hold its view numbers.
        let mut order: Vec<_> = unit.sections.all.ids().collect();
        order.sort_by_key(|&section| !unit.sections[section].is_code());
        let mut unsettled = Vec::new();
        let mut views_may_change = false;
        for section in order {
            let outcome = layout.relax(unit, processor, section, true)?;
            if outcome.looked_outside.get() || (views_may_change && !unit.sections[section].is_code()) {
                views_may_change |= unit.sections[section].is_code();
                unsettled.push(section);
            } else {
                layout.is_final[section] = true;
            }
        }
        for _ in 0..SPARE_PASSES {
            let mut moved = false;
            for &section in &unsettled {
                moved |= layout.relax(unit, processor, section, false)?.moved;
            }
            if !moved {
                return Some(layout);
            }
        }
        never_settles(unit, *unsettled.first()?)
    }

    /// Lays out the sections and subsections that were made after [`Layout::compute`]. They have no items.
    pub fn take_in_new_sections(&mut self, unit: &Unit, processor: &mut dyn Processor) {
        let known = self.is_final.len();
        self.make_room(unit);
        for section in unit.sections.all.ids().skip(known) {
            self.pass(unit, processor, section, 0);
        }
    }

    fn make_room(&mut self, unit: &Unit) {
        let mut slots = self.shifts.len();
        for subsection in unit.sections.subsections.iter().skip(self.first_slot.len()) {
            self.first_slot.push(slots);
            slots += subsection.items.len() + 1;
        }
        self.shifts.resize(slots, Cell::new(0));
        self.is_settled.resize(slots, Cell::new(false));
        self.alignments.resize(slots, 0);
        for _ in self.is_final.len()..unit.sections.all.len() {
            self.is_final.push(false);
        }
    }

    #[inline]
    fn slot(&self, position: Position) -> usize {
        self.first_slot[position.subsection] + position.items as usize
    }

    /// The offset of a position in its section.
    #[inline]
    pub fn address(&self, position: Position) -> u64 {
        self.shifts[self.slot(position)].get().wrapping_add(position.offset.into())
    }

    /// The address and size of each item of a subsection.
    pub fn item_extents<'a>(
        &'a self,
        id: SubsectionId,
        items: &'a [Item],
    ) -> impl Iterator<Item = (u64, u64)> + 'a {
        let shifts = self.shifts[self.first_slot[id]..].windows(2);
        items.iter().zip(shifts).map(|(item, shifts)| {
            (shifts[0].get().wrapping_add(item.offset.into()), shifts[1].get().wrapping_sub(shifts[0].get()))
        })
    }

    pub fn section_size(&self, unit: &Unit, section: SectionId) -> u64 {
        unit.sections[section].subsections.last().map_or(0, |&last| self.address(unit.sections.end_of(last)))
    }

    /// The size of a section without its final padding.
    pub fn content_size(&self, unit: &Unit, section: SectionId) -> u64 {
        let padding = unit.sections[section].final_padding;
        padding.map_or_else(|| self.section_size(unit, section), |start| self.address(start))
    }

    /// The value of `expr`, if it is a number once the layout is final.
    pub fn constant(&self, unit: &Unit, expr: Expr) -> Option<i64> {
        Simplifier::new(&unit.symbols, (self, &unit.sections)).simplify(expr).ok()?.as_constant()
    }

    /// Passes over a section until it is still.
    fn relax(
        &mut self,
        unit: &mut Unit,
        processor: &mut dyn Processor,
        section: SectionId,
        is_new: bool,
    ) -> Option<Outcome> {
        let item_count: usize =
            unit.sections[section].subsections.iter().map(|&id| unit.sections[id].items.len()).sum();
        if is_new {
            self.count_alignments(unit, section);
        }
        let mut moved = false;
        for number in usize::from(!is_new)..item_count + SPARE_PASSES {
            let outcome = self.pass(unit, processor, section, number);
            if let Some((site, fault)) = outcome.fault.take() {
                unit.report.error(site, fault);
                return None;
            }
            moved |= outcome.moved;
            if !outcome.looked_within.get() || (!outcome.moved && number > 0) {
                crate::dwarf::number_views(unit, self, section);
                return Some(Outcome { moved, ..outcome });
            }
            if number > SPARE_PASSES && number * item_count > limits::RELAXATION {
                let name = unit.sections[section].name();
                let message = error!(
                    "the {item_count} jumps and other items of section {name} have not settled in {number} passes, the limit for so many"
                );
                unit.report.error(None, message);
                return None;
            }
        }
        never_settles(unit, section)
    }

    fn count_alignments(&mut self, unit: &Unit, section: SectionId) {
        let mut count = 0;
        for &id in &unit.sections[section].subsections {
            let slots = &mut self.alignments[self.first_slot[id]..];
            slots[0] = count;
            for (item, slot) in unit.sections[id].items.iter().zip(&mut slots[1..]) {
                count += u32::from(matches!(item.kind, ItemKind::Align { .. }));
                *slot = count;
            }
        }
    }

    /// Sizes each item once. In pass 0, addresses ahead are unknown and what needs them takes its least size.
    fn pass(&self, unit: &Unit, processor: &mut dyn Processor, section: SectionId, number: usize) -> Outcome {
        let (outcome, mut moved, mut shift) = (Outcome::default(), false, 0u64);
        for &id in &unit.sections[section].subsections {
            let (subsection, first) = (&unit.sections[id], self.first_slot[id]);
            let mut reach = Reach {
                unit,
                layout: self,
                outcome: &outcome,
                section,
                subsection: id,
                subsection_number: subsection.number,
                slot: first,
                pass: number,
                address: 0,
                moved_by: 0,
            };
            let mut old_shift = self.shifts[first].replace(shift);
            let slots = self.shifts[first + 1..].iter().zip(&self.is_settled[first..]);
            for (index, (item, (next_shift, is_settled))) in subsection.items.iter().zip(slots).enumerate() {
                let old_size = if number == 0 { 0 } else { next_shift.get().wrapping_sub(old_shift) };
                let mut size = old_size;
                if !is_settled.get() {
                    (reach.slot, reach.address) = (first + index, shift.wrapping_add(item.offset.into()));
                    reach.moved_by = shift.wrapping_sub(old_shift) as i64;
                    size = reach.size_of(item, old_size, processor);
                    moved |= size != old_size;
                }
                shift = shift.saturating_add(size);
                old_shift = next_shift.replace(shift);
            }
            shift = shift.saturating_add(subsection.bytes.len() as u64);
        }
        Outcome { moved, ..outcome }
    }
}

fn never_settles<T>(unit: &mut Unit, section: SectionId) -> Option<T> {
    let name = unit.sections[section].name();
    let message = error!(
        "infinite loop encountered whilst attempting to compute the addresses of symbols in section {name}"
    );
    unit.report.error(None, message);
    None
}

impl Distances for (&Layout, &Sections) {
    #[inline(always)]
    fn between(&self, from: Definition, to: Definition) -> Option<i64> {
        let (layout, sections) = self;
        let (Definition::Label(from), Definition::Label(to)) = (from, to) else { return None };
        let distance = layout.address(to).wrapping_sub(layout.address(from)) as i64;
        (sections.containing(from) == sections.containing(to)).then_some(distance)
    }
}
