//! Shares the dynamic relocations out among the output sections that a script gathers them in.
//!
//! GNU ld gives those for section `.x` an input section `.rela.x`. Firmware that relocates itself relies on that,
//! to find some of them apart from the rest. Here each description that names such sections gets one table.

use std::collections::BTreeMap;

use bstr::BStr;
use hashbrown::HashMap;

use super::Synthetic;
use super::relocations::LoaderRelocations;
use crate::ids::{Id, RuleId, SectionId};
use crate::program::Program;
use crate::scan::DynamicSite;
use crate::script::Script;

/// The rule of each table, which is a section that follows those of `Synthetic::ALL`.
pub fn tables(script: &Script) -> impl Iterator<Item = (SectionId, RuleId)> {
    let specs = script.outputs().flat_map(|output| output.inputs()).enumerate();
    let gathering =
        specs.filter(|(_, spec)| spec.sections.iter().any(|pattern| gathers(pattern.name.text())));
    (Synthetic::ALL.len()..).map(SectionId::new).zip(gathering.map(|(position, _)| RuleId::new(position)))
}

/// Whether a pattern is for the relocations of some sections, unlike `.rela.dyn`, `.relr.dyn` or `.reloc`.
fn gathers(pattern: &[u8]) -> bool {
    match pattern.strip_prefix(b".rela").or(pattern.strip_prefix(b".rel")) {
        None | Some(b".dyn" | b".plt" | b".iplt") => false,
        Some(rest) => !rest.first().is_some_and(u8::is_ascii_alphabetic),
    }
}

impl LoaderRelocations {
    /// Moves out of the main table what the script wants in another output section.
    pub(super) fn share_out(&mut self, program: &Program) {
        let (rules, main) = (program.rules, Synthetic::Relocations.id());
        let kept =
            Vec::from_iter(tables(&program.inputs.script).filter(|&(id, _)| rules.of_section[id].is_some()));
        if kept.iter().all(|&(id, _)| rules.output_of(id) == rules.output_of(main)) {
            return;
        }
        let named_table = |section: SectionId| {
            let mut renamed = *program.section(section);
            let name = name_for(program, section);
            renamed.name = BStr::new(&name);
            let takes =
                |rule: RuleId| rules.all[rule].spec?.position_of(&renamed, &program.file_of(section).name);
            let output = rules.output_of(kept.iter().find(|&&(_, rule)| takes(rule).is_some())?.0);
            [main].into_iter().chain(kept.iter().map(|&(id, _)| id)).find(|&id| rules.output_of(id) == output)
        };
        let mut chosen = HashMap::new();
        for site in self.relative.iter().chain(&self.other) {
            chosen.entry(site.section).or_insert_with(|| named_table(site.section));
        }
        // The loader reads all tables as one, so the rest must not become an orphan somewhere else.
        let is_named = rules.of_section[main].is_some_and(|rule| rules.all[rule].spec.is_some());
        let rest = chosen.values().flatten().copied().max().filter(|_| !is_named).unwrap_or(main);
        let mut shares = BTreeMap::<SectionId, Vec<DynamicSite>>::new();
        for sites in [&mut self.relative, &mut self.other] {
            sites.retain(|site| {
                let table = chosen[&site.section].unwrap_or(rest);
                if table != main {
                    shares.entry(table).or_default().push(*site);
                }
                table == main
            });
        }
        self.shares = shares;
    }
}

/// What GNU ld calls the table for a section.
fn name_for(program: &Program, id: SectionId) -> Vec<u8> {
    let prefix = if program.inputs.emulation.has_addends() { ".rela" } else { ".rel" };
    let name = if id == Synthetic::Copies.id() { BStr::new(".bss") } else { program.section(id).name };
    [prefix.as_bytes(), name].concat()
}
