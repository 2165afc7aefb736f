//! Section groups, which a linker keeps or drops as a whole.

use std::rc::Rc;

use hashbrown::HashMap;

use crate::unit::{Definition, SectionId, SymbolFlags, SymbolId, Unit};

pub struct Group {
    /// The symbol that names it.
    pub signature: SymbolId,
    /// The source has no such symbol, so it is defined in the group's own section.
    pub owns_signature: bool,
    pub is_comdat: bool,
    pub members: Vec<SectionId>,
}

pub fn collect(unit: &mut Unit) -> Vec<Group> {
    let mut groups = Vec::new();
    let mut by_name = HashMap::<Rc<[u8]>, usize>::new();
    for id in unit.sections.all.ids() {
        let Some(name) = unit.sections[id].key.group.clone() else { continue };
        let index = *by_name.entry(name).or_insert_with_key(|name| {
            groups.push(named(unit, name));
            groups.len() - 1
        });
        groups[index].is_comdat |= unit.sections[id].is_comdat;
        groups[index].members.push(id);
    }
    groups
}

fn named(unit: &mut Unit, name: &[u8]) -> Group {
    let symbols = &mut unit.symbols;
    let found = symbols.find(name).filter(|&id| !matches!(symbols[id].definition, Definition::Formula(_)));
    let signature = found.unwrap_or_else(|| symbols.unlisted(name, Definition::Undefined));
    symbols[signature].flags |= SymbolFlags::RELOCATED;
    Group { signature, owns_signature: found.is_none(), is_comdat: false, members: Vec::new() }
}
