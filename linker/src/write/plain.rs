//! Applies the relocations that only want the address of a plain symbol, from the tables of `scan::plain`.

use object::elf;
use rcc_elf::SectionFlags as Flags;

use crate::arch::{Base, Integer, Quantity};
use crate::ids::SectionId;
use crate::layout::values::Placed;
use crate::program::Reference;
use crate::resolve::bind::Binding;
use crate::scan::contents::Edit;
use crate::scan::decide::Action;
use crate::scan::plain::{BySymbol, ByType};

/// A field holds `symbol + addend - base - (place & place_mask)`.
struct Formula {
    field: Integer,
    base: u64,
    place_mask: u64,
    /// The least that the symbol's `Target` must offer.
    needs: Offer,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Offer {
    Nothing,
    /// The value is an index into `Contents::merged`, where the addend chooses an element.
    Elements,
    /// The value is a PLT entry, which serves only calls.
    Stub,
    Address,
}

#[derive(Clone, Copy)]
struct Target(Offer, u64);

impl Target {
    #[inline(always)]
    fn new(placed: &Placed, reference: Reference, binding: &Binding) -> Self {
        let target = match binding.plain_section().map(|section| placed.layout.contents.edits[section]) {
            Some(Edit::Merged(index)) if binding.kind == elf::STT_SECTION => {
                (binding.value == 0).then_some(Self(Offer::Elements, index.into()))
            }
            // Debug information must not lead here.
            Some(Edit::Folded(_)) => None,
            Some(_) if placed.mode(binding) != 0 => None,
            Some(_) => placed.definition(binding, 0).map(|address| Self(Offer::Address, address)),
            None => placed.call_target(reference, binding).map(|address| Self(Offer::Stub, address)),
        };
        target.unwrap_or(Self(Offer::Nothing, 0))
    }
}

pub struct Plain {
    /// For sections that are not loaded, and for those that are.
    formulas: [ByType<Formula>; 2],
    targets: BySymbol<Target>,
}

impl Plain {
    pub fn new(placed: &Placed) -> Self {
        let formulas = [false, true].map(|is_loaded| {
            ByType::new(placed.program, |howto, action| {
                let formula = Formula {
                    field: howto.field.integer()?,
                    base: if howto.base == Base::Got { placed.get_got_origin() } else { 0 },
                    place_mask: if howto.base == Base::Place { !0 } else { 0 },
                    needs: if howto.quantity == Quantity::Call { Offer::Stub } else { Offer::Address },
                };
                (!is_loaded || matches!(action, Action::Store | Action::Relative)).then_some(formula)
            })
        });
        let target = |reference, binding: &_| Target::new(placed, reference, binding);
        Self { formulas, targets: BySymbol::new(placed.program, target) }
    }

    /// Relocates a section's bytes. `other` takes the index of each relocation that needs more or does not fit,
    /// and returns the index to go on from.
    #[inline(always)]
    pub fn relocate(
        &self,
        placed: &Placed,
        id: SectionId,
        out: &mut [u8],
        mut other: impl FnMut(usize, &mut [u8]) -> usize,
    ) {
        let (program, section) = (placed.program, placed.program.section(id));
        let contents = &placed.layout.contents;
        let (start, pieces) = (placed.address(id), contents.pieces(id));
        let formulas = &self.formulas[usize::from(section.has(Flags::ALLOC))];
        let targets =
            self.targets.of(program, section, |reference, binding| Target::new(placed, reference, binding));
        let (relocations, mut next) = (program.relocations(section), 0);
        loop {
            let stop = relocations.skip_while(
                next..usize::MAX,
                #[inline(always)]
                |relocation| {
                    let (Some(formula), Some(Target(offer, value))) =
                        (formulas.get(relocation.kind), targets(relocation.symbol))
                    else {
                        return false;
                    };
                    let in_place = || formula.field.load(section.data.get(relocation.offset as usize..)?);
                    let addend = relocation.addend.or_else(in_place).unwrap_or(0);
                    let sum = if offer >= formula.needs {
                        value.wrapping_add_signed(addend)
                    } else if offer == Offer::Elements {
                        let (home, offset) = contents.merged[value as usize].locate(addend.cast_unsigned());
                        placed.address(home).wrapping_add(offset)
                    } else {
                        return false;
                    };
                    let Ok(offset) =
                        pieces.map_or(Ok(relocation.offset), |pieces| pieces.find(relocation.offset))
                    else {
                        return true;
                    };
                    let base = formula.base.wrapping_add(start.wrapping_add(offset) & formula.place_mask);
                    let value = sum.wrapping_sub(base).cast_signed();
                    out.get_mut(offset as usize..)
                        .is_some_and(|field| formula.field.store(field, value).is_ok())
                },
            );
            let Some(index) = stop else { return };
            next = other(index, out);
        }
    }
}
