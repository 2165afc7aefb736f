//! Lists the members of each rule: in the order of their files, unless the script sorts them.

use std::cmp::Ordering;

use bstr::ByteSlice;

use super::contents::Contents;
use super::sections::Section;
use crate::ids::{IdVec, RuleId, SectionId};
use crate::options::SortKey;
use crate::program::Program;
use crate::script::{InputSpec, SectionPattern};

const LAST_PRIORITY: u32 = 65535;

pub fn members(program: &Program, contents: &Contents) -> IdVec<RuleId, Vec<SectionId>> {
    let mut members = IdVec::<RuleId, Vec<_>>::filled(Vec::new(), program.rules.all.len());
    for (id, rule) in program.rules.of_section.entries() {
        if let Some(rule) = rule.filter(|_| contents.is_placed(id)) {
            members[rule].push(id);
        }
    }
    for (rule, list) in program.rules.all.iter().zip(members.iter_mut()) {
        if let Some(spec) = rule.spec.filter(|_| list.len() > 1) {
            sort(program, spec, list);
        }
    }
    members
}

fn sort(program: &Program, spec: &InputSpec, list: &mut [SectionId]) {
    // `--sort-section` acts as an innermost sort, wherever the script leaves room for one.
    let keys_of = |pattern: &SectionPattern| match pattern.sort.as_deref() {
        Some(keys @ ([] | [SortKey::InitPriority | SortKey::ReverseInitPriority])) => keys.to_vec(),
        keys => keys.into_iter().flatten().copied().chain(program.options.sections.sort).collect(),
    };
    let keys: Vec<Vec<SortKey>> = spec.sections.iter().map(keys_of).collect();
    if spec.file_order.is_none() && keys.iter().all(Vec::is_empty) {
        return;
    }
    // Patterns that sort alike are sorted together; others keep the order of the patterns.
    let class_of = |id: SectionId| {
        let position = spec.position_of(program.section(id), &program.file_of(id).name).unwrap_or(0);
        keys.iter().position(|other| *other == keys[position]).unwrap_or(0)
    };
    let file_of =
        |id| spec.file_order.map(|_| program.file_of(id).name).map(|name| (name.path_bytes(), name.member));
    let mut entries: Vec<_> = list.iter().map(|&id| ((file_of(id), class_of(id)), id)).collect();
    entries.sort_by(|(a_rank, a), (b_rank, b)| {
        let by_key = |order: Ordering, &key| {
            order.then_with(|| compare(key, program.section(*a), program.section(*b)))
        };
        let by_file = if spec.file_order == Some(SortKey::ReverseName) {
            b_rank.0.cmp(&a_rank.0)
        } else {
            a_rank.0.cmp(&b_rank.0)
        };
        keys[a_rank.1].iter().fold(by_file.then(a_rank.1.cmp(&b_rank.1)), by_key)
    });
    list.iter_mut().zip(entries).for_each(|(slot, (_, id))| *slot = id);
}

fn compare(key: SortKey, a: &Section, b: &Section) -> Ordering {
    match key {
        SortKey::Name => a.name.cmp(b.name),
        SortKey::ReverseName => compare(SortKey::Name, b, a),
        SortKey::ReverseInitPriority => compare(SortKey::InitPriority, b, a),
        SortKey::Alignment => b.align().cmp(&a.align()),
        SortKey::InitPriority => (priority(a), a.name).cmp(&(priority(b), b.name)),
    }
}

/// The number that ends a name such as `.init_array.00101`. `.ctors` and `.dtors` count down.
fn priority(section: &Section) -> u32 {
    let number = section.name.rsplit_once_str(".").and_then(|(_, digits)| digits.to_str().ok()?.parse().ok());
    match number {
        Some(number) if section.name.starts_with(b".ctors.") || section.name.starts_with(b".dtors.") => {
            LAST_PRIORITY.saturating_sub(number)
        }
        _ => number.unwrap_or(u32::MAX),
    }
}
