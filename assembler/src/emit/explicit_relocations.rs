//! Adds the relocations that `.reloc` asked for.

use std::collections::BTreeMap;

use object::elf::RelocationType;

use rcc_common::ids::IdVec;

use super::Relocation;
use super::fixups::{keep_symbol, reference};
use super::section_data::SectionData;
use crate::error::{Result, bail, ensure, error};
use crate::unit::{Definition, ExplicitRelocation, Field, SectionId, SymbolFlags, Unit};

/// Every processor's number for the relocation that does nothing.
const NONE: RelocationType = RelocationType(0);

pub fn add(unit: &mut Unit, sections: &mut IdVec<SectionId, SectionData>) {
    let mut added = BTreeMap::<SectionId, Vec<_>>::new();
    for request in std::mem::take(&mut unit.explicit_relocations) {
        let result = resolve(unit, sections, &request);
        if let Some((section, place, relocation)) = unit.report.check(request.site, result) {
            keep_symbol(unit, &relocation);
            added.entry(section).or_default().push((place, relocation));
        }
    }
    for (section, added) in added {
        let relocations = &mut sections[section].relocations;
        let mut all: Vec<_> = std::mem::take(relocations).into_values().chain(added).collect();
        all.sort_by_key(|&(place, _)| place);
        all.into_iter().for_each(|relocation| relocations.push(relocation));
    }
}

fn resolve(
    unit: &Unit,
    sections: &IdVec<SectionId, SectionData>,
    request: &ExplicitRelocation,
) -> Result<(SectionId, u64, Relocation)> {
    let place = unit.simplify(request.place)?;
    let Some(Definition::Address(section, address)) =
        place.sole_symbol().map(|id| unit.symbols[id].definition)
    else {
        bail!("invalid offset expression");
    };
    let place = address.wrapping_add_signed(place.addend);
    ensure!(place <= sections[section].size, "reloc not within section `{}'", unit.sections[section].name());
    let reference = reference(unit, section, place, request.value, Field::data(0))?;
    ensure!(!reference.was_difference, "invalid reloc expression");
    let has_addends = unit.conventions.has_explicit_addends;
    if !has_addends && request.kind != NONE && reference.symbol.is_some() && reference.addend != 0 {
        return Err(error!("this target's relocations have no addend")
            .with_hint("put the addend in the bytes that are relocated".to_owned()));
    }
    // Without an addend, a label's offset in its section would be lost.
    let is_temporary = reference.target().is_some_and(|symbol| symbol.flags.contains(SymbolFlags::TEMPORARY));
    let relocation = if has_addends && is_temporary {
        reference.against_section(request.kind)
    } else {
        reference.against_symbol(request.kind)
    };
    Ok((section, place, relocation))
}
