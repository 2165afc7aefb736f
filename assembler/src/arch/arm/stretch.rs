//! Thumb instructions that are narrow if their label turns out to be near enough.

use object::elf;

use super::codecs::Target;
use super::fixups::store;
use super::{Arm, InstructionSet};
use crate::arch::StretchyId;
use crate::expr::Expr;
use crate::layout::{Anchor, Reach};
use crate::unit::{Binding, Definition, Field, ItemKind, Position, Symbol, Unit};

pub struct Stretchy {
    value: Expr,
    /// The bits and field of the narrow form and of the wide one.
    forms: [(u32, Field); 2],
    narrow: Target,
    is_adr: bool,
    position: Position,
    /// Where the label is, once a pass has found that a narrow form may refer to it.
    anchor: Option<Anchor>,
}

/// No narrow form reaches this far.
const FARTHEST: u64 = 4096;

impl Arm {
    pub(super) fn emit_stretchy(&mut self, unit: &mut Unit, value: Expr, forms: [(u32, Target); 2]) {
        let (narrow, is_adr) = (forms[0].1, forms[1].1 == Target::WideAddress);
        let forms = forms.map(|(bits, target)| (bits, self.packings.distance(target)));
        let id = self.stretchies.push(Stretchy {
            value,
            forms,
            narrow,
            is_adr,
            position: unit.position(),
            anchor: None,
        });
        unit.emit_item(ItemKind::Stretchy(id));
    }

    #[inline]
    pub(super) fn size_of(&mut self, id: StretchyId, reach: &Reach) -> u64 {
        if self.stretchies[id].fits_narrow(reach) || reach.pass == 0 {
            return 2;
        }
        // One that moved forward may only be out of reach because what lies ahead has yet to move.
        // Any other stays wide, so that layout comes to an end.
        if reach.moved_by > 0 { 4 } else { reach.settle(4) }
    }
}

impl Stretchy {
    /// Whether a narrow form may refer to the label at all.
    fn suits(&self, label: &Symbol) -> bool {
        let callee = InstructionSet::of_function(label);
        label.binding != Binding::Weak
            && match self.narrow {
                Target::NarrowWord => callee != Some(InstructionSet::Thumb),
                _ => {
                    callee != Some(InstructionSet::Arm)
                        && !(label.is_external() && label.visibility == elf::STV_DEFAULT)
                }
            }
    }

    fn find_anchor(&mut self, reach: &Reach) -> Option<Anchor> {
        let Some(anchor) = reach.anchor(self.value) else {
            // Another pass is needed even if nothing else asks for one.
            let section = reach.unit.sections.containing(self.position);
            reach.destination(Expr::symbol(reach.unit.sections[section].symbol));
            return None;
        };
        let label = reach.locate(anchor).label;
        let anchor = self.suits(&reach.bound_symbol(self.value, label)).then_some(anchor);
        // Any other expression may hold distances, which change from pass to pass.
        self.anchor = anchor.filter(|_| self.value.sole_symbol() == Some(label));
        anchor
    }

    #[inline]
    fn fits_narrow(&mut self, reach: &Reach) -> bool {
        let Some(anchor) = self.anchor.or_else(|| self.find_anchor(reach)) else { return false };
        let destination = reach.locate(anchor);
        let mut address = destination.address;
        if destination.is_ahead && reach.moved_by != 0 {
            let is_near = address.wrapping_add_signed(reach.moved_by).abs_diff(reach.address) < 2 * FARTHEST;
            let power = if destination.is_past_alignment && is_near {
                self.alignment_before(reach.unit, reach.unit.symbols[destination.label].definition)
            } else {
                0
            };
            address = address
                .wrapping_add_signed(reach.moved_by.signum() * (reach.moved_by.abs() >> power << power));
        }
        let distance = address.wrapping_sub(self.narrow.origin(reach.address)) as i64;
        self.narrow.pack(0, if self.narrow == Target::NarrowWord { distance } else { distance & !1 }).is_ok()
    }

    /// The largest alignment between here and a label, which absorbs any smaller movement.
    fn alignment_before(&self, unit: &Unit, label: Definition) -> u8 {
        let items = &unit.sections[self.position.subsection].items[self.position.items as usize..];
        let count = match label {
            Definition::Label(label) if label.subsection == self.position.subsection => {
                label.items.saturating_sub(self.position.items)
            }
            _ => FARTHEST as u32,
        };
        let powers = items.iter().take(count as usize).map(|item| match item.kind {
            ItemKind::Align { power, .. } => power,
            _ => 0,
        });
        powers.max().unwrap_or(0)
    }

    #[inline]
    pub fn write(&self, unit: &Unit, bytes: &mut [u8]) -> (usize, Expr, Field) {
        let (bits, field) = self.forms[usize::from(bytes.len() == 4)];
        store(bytes, true, bits);
        let callee = || InstructionSet::of_function(&unit.symbols[self.value.sole_symbol()?]);
        let low_bit = self.is_adr && callee() == Some(InstructionSet::Thumb);
        (0, Expr { addend: self.value.addend | i64::from(low_bit), ..self.value }, field)
    }
}
