//! Sizes one item, from what it can see of the layout during a pass.

use super::{Layout, Outcome, SPARE_PASSES};
use crate::arch::Processor;
use crate::emit::leb128_size;
use crate::error::Error;
use crate::expr::{Distances, Expr, Simplifier};
use crate::unit::{
    Definition, Extent, Gap, Item, ItemKind, SectionId, SubsectionId, Symbol, SymbolFlags, SymbolId, Unit,
};

pub struct Reach<'a> {
    pub unit: &'a Unit<'a>,
    pub(super) layout: &'a Layout,
    pub(super) outcome: &'a Outcome,
    pub(super) section: SectionId,
    pub(super) subsection: SubsectionId,
    pub(super) subsection_number: i64,
    pub(super) slot: usize,
    /// In pass 0 no address ahead is known, and every instruction should take its least size.
    pub pass: usize,
    /// The item's address in this pass.
    pub address: u64,
    /// How far the item has moved since the last pass.
    pub moved_by: i64,
}

/// A place in the item's own section, in terms that no pass changes. Keeping it saves a visit to the symbol.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub struct Anchor {
    label: SymbolId,
    slot: u32,
    offset: i64,
    is_ahead: bool,
}

/// A place in the item's own section, as this pass sees it.
pub struct Destination {
    /// The label that it is measured from.
    pub label: SymbolId,
    /// As of the last pass if it lies ahead, and of this one if not.
    pub address: u64,
    pub is_ahead: bool,
    /// An alignment lies between, which may absorb the item's movement.
    pub is_past_alignment: bool,
}

impl Reach<'_> {
    /// Gives the item `size` for good, so that later passes need not ask.
    #[inline]
    pub fn settle(&self, size: u64) -> u64 {
        self.layout.is_settled[self.slot].set(true);
        size
    }

    /// The symbol that a linker would bind a branch to `expr` by: its label, or the alias that it names instead.
    #[inline]
    pub fn bound_symbol(&self, expr: Expr, label: SymbolId) -> Symbol {
        match expr.sole_symbol() {
            Some(alias) if alias != label => self.alias_of(alias, label),
            _ => self.unit.symbols[label],
        }
    }

    #[cold]
    fn alias_of(&self, alias: SymbolId, label: SymbolId) -> Symbol {
        let (mut alias, label) = (self.unit.symbols[alias], self.unit.symbols[label]);
        if !alias.is_named() || alias.flags.contains(SymbolFlags::WEAK_ALIAS) {
            return label;
        }
        alias.inherit(&label);
        alias
    }

    /// The distance between two labels ahead in this section as of the last pass, or 0 in the first.
    pub fn get_previous_distance(&self, from: Expr, to: Expr) -> u64 {
        match (self.destination(from), self.destination(to)) {
            (Some(from), Some(to)) if self.pass > 0 => to.address.wrapping_sub(from.address),
            _ => 0,
        }
    }

    /// Where `expr` points, if that is in this section.
    #[inline]
    pub fn destination(&self, expr: Expr) -> Option<Destination> {
        self.anchor(expr).map(|anchor| self.locate(anchor))
    }

    #[inline]
    pub fn anchor(&self, expr: Expr) -> Option<Anchor> {
        let expr = self.simplify(expr)?;
        let label = expr.sole_symbol()?;
        let Definition::Label(position) = self.unit.symbols[label].definition else { return None };
        let slot = self.layout.slot(position);
        let is_ahead =
            (self.unit.sections[position.subsection].number, slot) > (self.subsection_number, self.slot);
        let anchor = Anchor {
            label,
            slot: slot as u32,
            offset: expr.addend.wrapping_add(position.offset.into()),
            is_ahead,
        };
        (self.unit.sections.containing(position) == self.section).then_some(anchor)
    }

    #[inline]
    pub fn locate(&self, Anchor { label, slot, offset, is_ahead }: Anchor) -> Destination {
        self.outcome.looked_within.set(true);
        Destination {
            label,
            address: self.layout.shifts[slot as usize].get().wrapping_add_signed(offset),
            is_ahead,
            is_past_alignment: self.layout.alignments[slot as usize] != self.layout.alignments[self.slot],
        }
    }
}

/// The distances of a pass in progress, with a note of which sections they came from.
impl Distances for &Reach<'_> {
    #[inline(always)]
    fn between(&self, from: Definition, to: Definition) -> Option<i64> {
        let distance = (self.layout, &self.unit.sections).between(from, to)?;
        let Definition::Label(from) = from else { return None };
        let section = self.unit.sections.containing(from);
        if !self.layout.is_final[section] {
            let looked = if section == self.section {
                &self.outcome.looked_within
            } else {
                &self.outcome.looked_outside
            };
            looked.set(true);
            if self.pass == 0 {
                return None;
            }
        }
        Some(distance)
    }
}

impl Reach<'_> {
    /// `expr` with the distances of this pass. Faults are left for emission to report, unless it could miss them.
    #[inline(always)]
    pub fn simplify(&self, expr: Expr) -> Option<Expr> {
        Simplifier::new(&self.unit.symbols, self).simplify(expr).map_err(|fault| self.note_fault(fault)).ok()
    }

    /// A chain of definitions may be past its limit now and within it later, when labels have addresses.
    #[cold]
    fn note_fault(&self, fault: Error) {
        if fault.ends_run() {
            let item = self.slot - self.layout.first_slot[self.subsection];
            self.outcome.fault.set(Some((self.unit.sections[self.subsection].items[item].site, fault)));
        }
    }

    /// The value of `expr` in this pass, if it is a number.
    #[inline(always)]
    pub fn constant(&self, expr: Expr) -> Option<i64> {
        self.simplify(expr)?.as_constant()
    }

    #[inline(always)]
    pub(super) fn size_of(&self, item: &Item, old_size: u64, processor: &mut dyn Processor) -> u64 {
        match item.kind {
            ItemKind::Stretchy(id) => processor.stretch(id, self),
            ItemKind::Align { power, most, .. } => {
                let padding = self.address.wrapping_neg() & ((1 << power) - 1);
                if padding > most.into() { 0 } else { padding }
            }
            ItemKind::Leb128 { plus, minus, is_signed } => {
                let value = self.constant(Expr { plus: Some(plus), minus, addend: 0 }).unwrap_or(0);
                let size =
                    leb128_size(if is_signed { value.into() } else { (value as u64).into() }, is_signed)
                        as u64;
                // A number that measures itself may swing between two sizes; it then keeps the larger.
                if self.pass > SPARE_PASSES / 2 { size.max(old_size) } else { size }
            }
            ItemKind::Gap(ref gap) => self.gap_size(gap, old_size, processor),
        }
    }

    #[inline(never)]
    fn gap_size(&self, gap: &Gap, old_size: u64, processor: &dyn Processor) -> u64 {
        match gap.extent {
            Extent::Count(count) => {
                (self.constant(count).unwrap_or(0).max(0) as u64).saturating_mul(gap.fill.unit_size())
            }
            Extent::Until(target) => {
                let target = self
                    .destination(target)
                    .map(|label| label.address as i64)
                    .or_else(|| self.constant(target));
                target.map_or(0, |target| target.saturating_sub(self.address as i64).max(0) as u64)
            }
            Extent::Bundle { end, power } => {
                let length = self
                    .get_length_after_gap(end, old_size)
                    .saturating_add(self.compute_growth_before(end, processor));
                let boundary_distance = self.address.wrapping_neg() & ((1 << power) - 1);
                if self.pass > 0 && length > boundary_distance { boundary_distance } else { 0 }
            }
            Extent::Branch { end, power } => {
                let boundary_distance = self.address.wrapping_neg() & ((1 << power) - 1);
                if self.get_length_after_gap(end, old_size) >= boundary_distance {
                    boundary_distance
                } else {
                    0
                }
            }
        }
    }

    /// The distance from the end of this gap to the label `end` in the last pass, or 0 if there is none.
    fn get_length_after_gap(&self, end: SymbolId, old_size: u64) -> u64 {
        match self.destination(Expr::symbol(end)) {
            Some(end) if self.pass > 0 => {
                end.address.wrapping_sub(self.address.wrapping_sub(self.moved_by as u64) + old_size)
            }
            _ => 0,
        }
    }

    /// How many bytes the instructions between this item and the label `end` would gain in their longest forms.
    fn compute_growth_before(&self, end: SymbolId, processor: &dyn Processor) -> u64 {
        let Definition::Label(end) = self.unit.symbols[end].definition else { return 0 };
        if end.subsection != self.subsection {
            return 0;
        }
        let first_slot = self.layout.first_slot[self.subsection];
        let get_growth = |slot: usize| {
            let ItemKind::Stretchy(id) = self.unit.sections[self.subsection].items[slot - first_slot].kind
            else {
                return None;
            };
            let size = self.layout.shifts[slot + 1].get().wrapping_sub(self.layout.shifts[slot].get());
            processor.get_max_size(id)?.checked_sub(size)
        };
        (self.slot + 1..self.layout.slot(end)).filter_map(get_growth).sum()
    }
}
