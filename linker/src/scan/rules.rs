//! Matches each input section to the first description in the script that takes it. This comes before
//! marking, because `KEEP` and `/DISCARD/` feed it. Orphans get rules and output sections of their own.

use bstr::BStr;
use hashbrown::HashMap;
use rcc_common::prefetch;
use rcc_elf::SectionFlags as Flags;

use super::commons;
use super::sections::{Role, Section, Sections};
use crate::ids::{Id, IdVec, OutputId, RuleId, SectionId};
use crate::input::{FileName, Inputs};
use crate::options::{Options, OutputKind};
use crate::resolve::Resolution;
use crate::script::glob::{Glob, GlobTree};
use crate::script::{DISCARD, FilePattern, InputSpec, OutputSpec, SectionPattern};
use crate::synthetic::{Synthetic, shares};
use crate::workers::Workers;

pub struct Rule<'a> {
    /// Absent in a rule for orphans.
    pub spec: Option<&'a InputSpec<'a>>,
    pub output: OutputId,
}

pub struct OutputRules<'a> {
    pub name: &'a BStr,
    /// Absent in a section made for orphans. The script's own sections come first, in its order.
    pub spec: Option<&'a OutputSpec<'a>>,
    /// One for each description in `spec`, and then perhaps one for orphans of the same name.
    pub rules: Vec<RuleId>,
    /// False for `/DISCARD/`, and where `ONLY_IF_RO` or `ONLY_IF_RW` does not hold.
    pub is_created: bool,
}

#[derive(Default)]
pub struct Rules<'a> {
    pub all: IdVec<RuleId, Rule<'a>>,
    pub outputs: IdVec<OutputId, OutputRules<'a>>,
    /// Absent for a discarded section.
    pub of_section: IdVec<SectionId, Option<RuleId>>,
    /// Whether any `KEEP` pattern matches each section. Empty if only the section's own rule can matter.
    matches_keep: IdVec<SectionId, bool>,
}

impl InputSpec<'_> {
    /// The position of the first pattern that takes a section.
    pub fn position_of(&self, section: &Section, file: &FileName) -> Option<usize> {
        self.sections
            .iter()
            .position(|pattern| pattern.name.matches(section.name) && self.admits(pattern, section, file))
    }

    /// Whether all but its name suits a section to a pattern.
    #[inline]
    fn admits(&self, pattern: &SectionPattern, section: &Section, file: &FileName) -> bool {
        file.matches(&self.file)
            && section.has(self.required_flags)
            && !section.flags.intersects(self.forbidden_flags)
            && !file.is_excluded(&self.excluded_files)
            && !file.is_excluded(&pattern.excluded_files)
    }
}

/// Finds the few patterns that could take a section, so that matching does not slow down with the script's size.
#[derive(Default)]
struct PatternIndex<'a> {
    /// In the script's order. The trees hold positions in this list.
    all: Vec<(RuleId, &'a InputSpec<'a>, &'a SectionPattern<'a>)>,
    /// The patterns for one file, by its name, and those for any other.
    by_file: HashMap<&'a [u8], GlobTree<'a, u32>>,
    others: GlobTree<'a, u32>,
}

impl<'a> PatternIndex<'a> {
    fn new(rules: impl Iterator<Item = (RuleId, &'a InputSpec<'a>)>) -> Self {
        let mut index = Self::default();
        for (id, spec) in rules {
            let tree = match spec.file {
                FilePattern::Name(Glob::Exact(name)) => index.by_file.entry(name).or_default(),
                _ => &mut index.others,
            };
            for pattern in &spec.sections {
                tree.insert(pattern.name, index.all.len() as u32);
                index.all.push((id, spec, pattern));
            }
        }
        index
    }

    #[inline]
    fn first_match(&self, section: &Section, file: &FileName) -> Option<RuleId> {
        let admits = |position: u32| {
            let (_, spec, pattern) = self.all[position as usize];
            spec.admits(pattern, section, file)
        };
        let mut first = self.others.first_match(section.name, admits);
        if !self.by_file.is_empty()
            && let Some(tree) = self.by_file.get(file.own_name())
        {
            first = first.into_iter().chain(tree.first_match(section.name, admits)).min();
        }
        Some(self.all[first? as usize].0)
    }
}

impl<'a> Rules<'a> {
    pub fn new(
        options: &Options,
        inputs: &'a Inputs<'a>,
        resolution: &Resolution,
        sections: &Sections<'a>,
        workers: &Workers,
    ) -> Self {
        let mut rules = Self::default();
        let unique = Vec::from_iter(options.sections.unique.iter().map(|pattern| Glob::new(pattern)));
        for spec in inputs.script.outputs() {
            let output = rules.outputs.next_id();
            let own = spec.inputs().map(|input| rules.all.push(Rule { spec: Some(input), output })).collect();
            rules.outputs.push(OutputRules {
                name: spec.name,
                spec: Some(spec),
                rules: own,
                is_created: true,
            });
        }
        loop {
            let active = rules.all.entries().filter(|(_, rule)| rules.outputs[rule.output].is_created);
            let index = PatternIndex::new(active.filter_map(|(id, rule)| Some((id, rule.spec?))));
            let first_match = |position: usize| {
                sections
                    .all
                    .get(SectionId::new(position + 12))
                    .into_iter()
                    .for_each(|later| prefetch::ends(later.name));
                let section = &sections.all[SectionId::new(position)];
                let rule = index.first_match(section, &resolution.objects[section.object].file.name)?;
                (!stands_alone(section, &unique) || rules.outputs[rules.all[rule].output].name == DISCARD)
                    .then_some(rule)
            };
            rules.of_section = workers.tabulate(sections.all.len(), first_match).into();
            if !rules.drop_unmet_constraints(sections) {
                break;
            }
        }
        if inputs.has_custom_rules && (options.sections.gc || options.sections.folding.is_some()) {
            let specs = rules.all.entries().filter_map(|(id, rule)| Some((id, rule.spec?)));
            let index = PatternIndex::new(specs.filter(|(_, spec)| spec.keep));
            let matches_keep = |position: usize| {
                let section = &sections.all[SectionId::new(position)];
                index.first_match(section, &resolution.objects[section.object].file.name).is_some()
            };
            rules.matches_keep = workers.tabulate(sections.all.len(), matches_keep).into();
        }
        shares::tables(&inputs.script).for_each(|(id, rule)| rules.of_section[id] = Some(rule));
        rules.outputs.iter_mut().for_each(|output| output.is_created &= output.name != DISCARD);
        rules.adopt_orphans(options, resolution, sections, &unique);
        rules
    }

    /// Returns whether sections must be matched again.
    fn drop_unmet_constraints(&mut self, sections: &Sections) -> bool {
        let constraint = |output: &OutputRules| output.spec.and_then(|spec| spec.only_if_writable);
        let is_constrained: IdVec<RuleId, bool> =
            self.all.iter().map(|rule| constraint(&self.outputs[rule.output]).is_some()).collect();
        let mut is_writable = IdVec::<OutputId, Option<bool>>::filled(None, self.outputs.len());
        for (id, rule) in self
            .of_section
            .entries()
            .filter_map(|(id, rule)| Some((id, rule.filter(|&rule| is_constrained[rule])?)))
        {
            *is_writable[self.all[rule].output].get_or_insert(false) |= sections.all[id].has(Flags::WRITE);
        }
        let is_unmet = |id: OutputId, outputs: &IdVec<_, OutputRules>| {
            constraint(&outputs[id]).is_some_and(|wanted| wanted != is_writable[id].unwrap_or(false))
        };
        let first_with_members =
            self.outputs.ids().find(|&id| is_unmet(id, &self.outputs) && is_writable[id].is_some());
        for id in self.outputs.ids().filter(|&id| first_with_members.is_none_or(|first| first == id)) {
            self.outputs[id].is_created &= !is_unmet(id, &self.outputs);
        }
        first_with_members.is_some()
    }

    fn adopt_orphans(
        &mut self,
        options: &Options,
        resolution: &Resolution,
        sections: &Sections<'a>,
        unique: &[Glob],
    ) {
        let scripted = self.outputs.entries().rev().filter(|(_, output)| output.is_created);
        let scripted: HashMap<&BStr, OutputId> = scripted.map(|(id, output)| (output.name, id)).collect();

        let is_relocatable = options.kind == OutputKind::Relocatable;
        let mut known = HashMap::new();
        for id in sections.all.ids() {
            if let Some(rule) = self.of_section[id] {
                self.of_section[id] = self.outputs[self.all[rule].output].is_created.then_some(rule);
                continue;
            }
            let section = &sections.all[id];
            let name = match section.role {
                Role::Synthetic(Synthetic::Copies) => BStr::new(".bss"),
                Role::Synthetic(_) => section.name,
                _ if options.sections.discard_orphans => continue,
                Role::Common => commons::orphan_name(section),
                _ => section.name,
            };
            let is_alone = stands_alone(section, unique)
                || (is_relocatable && section.has(Flags::LINK_ORDER) && !name.starts_with(b".ARM.exidx"))
                || (is_relocatable && name == ".sframe")
                || (options.sections.unique_orphans && !matches!(section.role, Role::Synthetic(_)));
            // A later link must still be able to tell these apart.
            let distinct =
                if is_relocatable { Flags::ALLOC | Flags::EXCLUDE | Flags::RETAIN } else { Flags::ALLOC };
            self.of_section[id] = Some(if is_alone {
                self.add_orphan_rule(name, None)
            } else {
                let key = (name, section.flags & distinct, section.memory_kind(resolution));
                *known.entry(key).or_insert_with(|| self.add_orphan_rule(name, scripted.get(name).copied()))
            });
        }
    }

    fn add_orphan_rule(&mut self, name: &'a BStr, output: Option<OutputId>) -> RuleId {
        let new = OutputRules { name, spec: None, rules: Vec::new(), is_created: true };
        let output = output.unwrap_or_else(|| self.outputs.push(new));
        let rule = self.all.push(Rule { spec: None, output });
        self.outputs[output].rules.push(rule);
        rule
    }

    #[inline]
    pub fn output_of(&self, section: SectionId) -> Option<OutputId> {
        self.of_section[section].map(|rule| self.all[rule].output)
    }

    /// Whether some description in the script fits a section of this name in `file`.
    pub fn could_take(&self, file: &FileName, name: &[u8]) -> bool {
        let specs = self.all.iter().filter_map(|rule| rule.spec).filter(|spec| file.matches(&spec.file));
        specs.flat_map(|spec| &spec.sections).any(|pattern| pattern.name.matches(name))
    }

    /// Whether the first pattern that fits a section of this name, in any file, is in `/DISCARD/`.
    pub fn discards(&self, name: &[u8]) -> bool {
        let takes = |spec: &InputSpec| {
            matches!(spec.file, FilePattern::Name(Glob::ANY))
                && spec.sections.iter().any(|pattern| pattern.name.matches(name))
        };
        self.all
            .iter()
            .find(|rule| rule.spec.is_some_and(takes))
            .is_some_and(|rule| self.outputs[rule.output].name == DISCARD)
    }

    pub fn is_kept(&self, section: SectionId) -> bool {
        self.matches_keep.get(section) == Some(&true)
            || self.of_section[section].and_then(|rule| self.all[rule].spec).is_some_and(|spec| spec.keep)
    }
}

/// Whether a section gets an output section of its own, whatever the script says. The members of a group that
/// survives need that.
#[inline]
fn stands_alone(section: &Section, unique: &[Glob]) -> bool {
    section.has(Flags::GROUP)
        || section.role == Role::Group
        || unique
            .iter()
            .any(|pattern| pattern.matches(section.name) && !matches!(section.role, Role::Synthetic(_)))
}
