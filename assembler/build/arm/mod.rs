//! Compiles the ARM form tables into Rust statics. `src/arch/arm/forms/mod.rs` describes their notation.

mod choices;
mod form;

use std::collections::BTreeMap;
use std::fmt::Write;

use form::{Form, Set};

const TABLES: [&str; 4] = [
    include_str!("../../src/arch/arm/forms/a32.txt"),
    include_str!("../../src/arch/arm/forms/thumb.txt"),
    include_str!("../../src/arch/arm/forms/coprocessor.txt"),
    include_str!("../../src/arch/arm/forms/neon.txt"),
];

/// The source of `SLOTS`, `ROWS` and `MNEMONIC_ROWS`.
pub fn generate() -> String {
    let mut mnemonics = BTreeMap::<String, Vec<Form>>::new();
    for form in TABLES.into_iter().flat_map(read_table) {
        mnemonics.entry(form.name.clone()).or_default().push(form);
    }
    let (mut slots, mut syntaxes, mut rows, mut names) = <(Vec<String>, String, Vec<_>, String)>::default();
    let mut first_slots = BTreeMap::new();
    for (index, (name, forms)) in mnemonics.iter_mut().enumerate() {
        if forms.iter().any(|form| form.set == Set::Narrow) {
            forms.iter_mut().for_each(Form::yield_to_narrow);
        }
        // This order lets the A32 and the Thumb rows of a mnemonic be two ranges that overlap.
        forms.sort_by_key(|form| (form.set.min(Set::Narrow), !form.is_preferred));
        let start_of = |set| rows.len() + forms.partition_point(|form| form.set < set);
        let bounds = [rows.len(), start_of(Set::Shared), start_of(Set::Narrow), rows.len() + forms.len()];
        writeln!(names, "({name:?}, Mnemonic::new({bounds:?})),").unwrap();
        for form in forms {
            let number = first_slots.len();
            let number = *first_slots.entry(form.slots.clone()).or_insert_with(|| {
                let (first, count) = (slots.len(), form.slots.len());
                writeln!(syntaxes, "const SYNTAX_{number}: Syntax = Syntax::new({first}, {count});").unwrap();
                slots.extend(form.slots.iter().cloned());
                number
            });
            rows.push(form.row(index, &format!("SYNTAX_{number}")));
        }
    }
    format!(
        "pub static SLOTS: [Slot; {}] = [\n{}];\n{syntaxes}pub static ROWS: [Row; {}] = [\n{}];\n\
         pub const MNEMONIC_ROWS: &[(&str, Mnemonic)] = &[\n{names}];\n",
        slots.len(),
        slots.join(",\n"),
        rows.len(),
        rows.join(",\n"),
    )
}

/// A slice of each register's name, bank and number.
pub fn registers() -> String {
    // A prefix, the numbers that follow it, and the bank and number of the first such register.
    let families = [
        ("r", 0..=15, "Core", 0),
        ("a", 1..=4, "Core", 0),
        ("v", 1..=8, "Core", 4),
        ("s", 0..=31, "Single", 0),
        ("d", 0..=31, "Double", 0),
        ("q", 0..=15, "Quad", 0),
        ("p", 0..=15, "Coprocessor", 0),
        ("c", 0..=15, "CoprocessorRegister", 0),
        ("cr", 0..=15, "CoprocessorRegister", 0),
    ];
    let numbered = families.into_iter().flat_map(|(prefix, suffixes, bank, first)| {
        suffixes.zip(first..).map(move |(suffix, number)| (format!("{prefix}{suffix}"), bank, number))
    });
    let named = ["sb", "sl", "fp", "ip", "sp", "lr", "pc"].into_iter().zip(9..).chain([("wr", 7)]);
    let all = named.map(|(name, number)| (name.to_owned(), "Core", number)).chain(numbered);
    let rows: String =
        all.map(|(name, bank, number)| format!("({name:?}, (Bank::{bank}, {number})),\n")).collect();
    format!("&[{rows}]")
}

fn read_table(text: &str) -> Vec<Form> {
    let mut abbreviations: Vec<(&str, &str)> = Vec::new();
    let mut heading = "";
    let mut forms = Vec::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(inner) = line.strip_prefix('[') {
            heading = inner.trim_end_matches(']');
        } else if let Some(abbreviation) = line.split_once(" = ") {
            abbreviations.push(abbreviation);
            abbreviations.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
        } else {
            let line =
                abbreviations.iter().fold(line.to_owned(), |line, (name, text)| line.replace(name, text));
            for (line, chosen) in choices::expand(&line) {
                forms.extend(Form::parse(heading, &line, &chosen));
            }
        }
    }
    forms
}
