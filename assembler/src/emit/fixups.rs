//! Resolves fixups: each becomes bytes, a relocation, or both.

use object::elf;
use rcc_elf::SectionFlags;

use crate::arch::Processor;
use crate::error::{Result, bail, ensure};
use crate::expr::Expr;
use crate::options::SectionSymbolUse;
use crate::pages::Pages;
use crate::unit::{Definition, Field, SectionId, Symbol, SymbolFlags, SymbolId, SymbolKind, Unit};

/// A fixup reduced to `symbol + addend`, less `place` if the field is relative.
pub struct Reference<'a> {
    pub unit: &'a Unit<'a>,
    pub section: SectionId,
    pub place: u64,
    pub field: Field,
    pub symbol: Option<SymbolId>,
    pub addend: i64,
    /// The value as the source gave it, before symbols that are numbers were folded in.
    pub written: Expr,
    /// The source subtracted a label of this section, which is what made the field relative.
    pub was_difference: bool,
}

/// What is left for the linker to do at a fixup's place.
#[derive(Clone, Copy)]
pub struct Relocation {
    pub kind: elf::RelocationType,
    pub symbol: Option<SymbolId>,
    /// Ignored on targets whose addends are in the field.
    pub addend: i64,
}

impl Reference<'_> {
    pub fn target(&self) -> Option<&Symbol> {
        self.symbol.map(|id| &self.unit.symbols[id])
    }

    /// The section and address of the symbol, if it is a label.
    pub fn location(&self) -> Option<(SectionId, u64)> {
        match self.target()?.definition {
            Definition::Address(section, address) => Some((section, address)),
            _ => None,
        }
    }

    /// Whether the linker may bind the symbol to something other than its label here.
    pub fn is_preemptible(&self) -> bool {
        self.target()
            .is_some_and(|symbol| symbol.is_external() || symbol.kind == SymbolKind::IndirectFunction)
    }

    /// `symbol + addend - place`, if the symbol is in the same section.
    pub fn distance(&self) -> Option<i64> {
        let (_, address) = self.location().filter(|&(section, _)| section == self.section)?;
        Some((address.wrapping_sub(self.place) as i64).wrapping_add(self.addend))
    }

    /// The field's value, if no linker can change it.
    pub fn value(&self) -> Option<i64> {
        match self.field.is_relative {
            true => self.distance().filter(|_| !self.is_preemptible()),
            false => self.symbol.is_none().then_some(self.addend),
        }
    }

    /// A relocation against the symbol itself.
    pub fn against_symbol(&self, kind: elf::RelocationType) -> Relocation {
        Relocation { kind, symbol: self.symbol, addend: self.addend }
    }

    /// A relocation against the symbol's section, which keeps local labels out of the symbol table.
    ///
    /// The symbol stays where the linker needs it: it may be preempted, is thread-local, or is the only
    /// way to tell which mergeable entry is meant.
    pub fn against_section(&self, kind: elf::RelocationType) -> Relocation {
        let Some((section, address)) = self.location() else { return self.against_symbol(kind) };
        let section = &self.unit.sections[section];
        let is_ambiguous = section.has(SectionFlags::MERGE) && (self.addend != 0 || self.was_difference);
        let keeps_symbol = self.target().is_some_and(|symbol| match self.unit.options.section_symbol_use {
            SectionSymbolUse::All => false,
            SectionSymbolUse::InternalLabels => !symbol.flags.contains(SymbolFlags::TEMPORARY),
            SectionSymbolUse::None => symbol.is_named(),
        });
        if self.is_preemptible() || keeps_symbol || is_ambiguous || section.has(SectionFlags::TLS) {
            return self.against_symbol(kind);
        }
        Relocation { kind, symbol: Some(section.symbol), addend: self.addend.wrapping_add(address as i64) }
    }
}

/// Reduces `value` for a field at `place`. Only a label of the field's own section can be subtracted.
#[inline(always)]
pub(super) fn reference<'a>(
    unit: &'a Unit,
    section: SectionId,
    place: u64,
    value: Expr,
    mut field: Field,
) -> Result<Reference<'a>> {
    let Expr { plus: mut symbol, minus, mut addend } = unit.simplify(value)?;
    // An external symbol that became a number only after this use is left to the linker, which may find another.
    if symbol.is_none()
        && let Some(written) = value.plus.map(|id| &unit.symbols[id])
        && let Definition::Constant(number) = written.definition
        && written.is_external()
        && field.size <= unit.conventions.address_size
    {
        (symbol, addend) = (value.plus, addend.wrapping_sub(number));
    }
    if let Some(minus) = minus {
        match unit.symbols[minus].definition {
            Definition::Address(own, address) if own == section && !field.is_relative => {
                addend = addend.wrapping_add(place.wrapping_sub(address) as i64);
                field.is_relative = true;
            }
            _ => {
                let plus = symbol.map_or_else(|| "0".into(), |plus| unit.symbols.display(plus));
                bail!("can't resolve {plus} - {}", unit.symbols.display(minus));
            }
        }
    }
    let is_register = symbol.is_some_and(|id| matches!(unit.symbols[id].definition, Definition::Register(_)));
    ensure!(!is_register, "register value used as expression");
    Ok(Reference {
        unit,
        section,
        place,
        field,
        symbol,
        addend,
        written: value,
        was_difference: minus.is_some(),
    })
}

/// Fills in `bytes`, the field at `place`, and adds any relocation that it needs.
#[inline(always)]
pub fn resolve(
    unit: &mut Unit,
    processor: &dyn Processor,
    (section, place): (SectionId, u64),
    (value, field): (Expr, Field),
    bytes: &mut [u8],
    relocations: &mut Pages<(u64, Relocation)>,
) -> Result {
    if let Some(relocation) = processor.fix(&reference(unit, section, place, value, field)?, bytes)? {
        keep_symbol(unit, &relocation);
        relocations.push((place, relocation));
    }
    Ok(())
}

pub(super) fn keep_symbol(unit: &mut Unit, relocation: &Relocation) {
    if let Some(id) = relocation.symbol {
        unit.symbols[id].flags |= SymbolFlags::RELOCATED;
    }
}
