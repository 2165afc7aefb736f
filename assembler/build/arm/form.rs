//! Reads one line of a table, with its choices made.

use super::choices::Chosen;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Set {
    Arm,
    Shared,
    Narrow,
    Wide,
}

/// A row, with most of its parts as Rust expressions.
#[derive(Clone)]
pub struct Form {
    pub name: String,
    pub set: Set,
    pub slots: Vec<String>,
    /// It is tried before the other Thumb forms, although it is wide.
    pub is_preferred: bool,
    /// Divided syntax allows it, although it is wide and its mnemonic has narrow forms.
    is_for_any_syntax: bool,
    bits: u32,
    mask: u32,
    condition: Option<u32>,
    types: Vec<String>,
    needs: Vec<String>,
    flags: Vec<String>,
    check: String,
}

/// A bit pattern, with the least significant bit first.
struct Pattern(Vec<char>);

impl Pattern {
    fn mask(&self, letter: char) -> u32 {
        self.0.iter().enumerate().map(|(bit, &other)| u32::from(other == letter) << bit).sum()
    }

    /// The lowest bit and the width of each run of a field, least significant first.
    fn runs(&self, letters: &str) -> Vec<(u32, u32)> {
        let mut runs = Vec::new();
        for letter in letters.chars().rev() {
            let mut mask = self.mask(letter);
            assert!(mask != 0, "no `{letter}' in {}", self.0.iter().rev().collect::<String>());
            while mask != 0 {
                let low = mask.trailing_zeros();
                let width = (mask >> low).trailing_ones();
                runs.push((low, width));
                mask &= !(((1 << width) - 1) << low);
            }
        }
        runs
    }

    fn set(&mut self, letter: char, mut value: u32) {
        for bit in self.0.iter_mut().filter(|bit| **bit == letter) {
            *bit = if value & 1 == 0 { '0' } else { '1' };
            value >>= 1;
        }
    }
}

impl Form {
    /// Gives several forms if some operand is optional.
    pub fn parse(heading: &str, line: &str, chosen: &Chosen) -> Vec<Form> {
        let mut columns = line.split('|').map(str::trim);
        let (syntax, pattern) = (columns.next().unwrap(), columns.next().expect(line));
        let mut pattern = Pattern(pattern.chars().rev().filter(|bit| *bit != ' ').collect());
        chosen.iter().for_each(|&(letter, number)| pattern.set(letter, number));
        let (set, default_needs) = heading.split_once(' ').unwrap();
        let set = match (set, pattern.0.len()) {
            ("arm", 32) => Set::Arm,
            ("both", 32) => Set::Shared,
            ("thumb", 16) => Set::Narrow,
            ("thumb", 32) => Set::Wide,
            (_, length) => panic!("{length} bits in {line}"),
        };
        let (name, operands) = syntax.split_once(' ').unwrap_or((syntax, ""));
        let mut suffixes = name.split('.');
        let mut form = Form {
            name: suffixes.next().unwrap().to_owned(),
            set,
            slots: Vec::new(),
            is_preferred: false,
            is_for_any_syntax: false,
            bits: pattern.mask('1'),
            mask: !pattern.mask('c') & !pattern.mask('-'),
            condition: pattern.0.iter().position(|&bit| bit == 'c').map(|bit| bit as u32),
            types: Vec::new(),
            needs: Vec::new(),
            flags: Vec::new(),
            check: "None".into(),
        };
        for suffix in suffixes {
            match suffix {
                "w" | "n" => form.flags.push("SHOWS_WIDTH".into()),
                _ => form.types.push(format!("Type::named({suffix:?})")),
            }
        }
        form.types.resize(2, "Type::NONE".into());
        for word in columns.next().unwrap_or("").split_whitespace() {
            match word.strip_prefix("check:") {
                Some(check) => form.check = format!("Some(Check::{check})"),
                None if word == "preferred" => form.is_preferred = true,
                None if word == "any-syntax" => form.is_for_any_syntax = true,
                None if word.starts_with(char::is_uppercase) => form.needs.push(word.into()),
                None => form.flags.push(word.to_uppercase().replace('-', "_")),
            }
        }
        if form.needs.is_empty() {
            form.needs = default_needs.split(' ').map(String::from).collect();
        }
        let operands: Vec<_> = operands.split(", ").map(str::trim).filter(|text| !text.is_empty()).collect();
        let mut forms = Vec::new();
        form.add_operands(&pattern, &operands, 0, &mut forms);
        let used =
            operands.iter().flat_map(|operand| operand.split('+')).filter_map(|part| part.split_once('.'));
        let used: String = used.map(|(_, letters)| letters).chain(["01c-"]).collect();
        assert!(pattern.0.iter().all(|&letter| used.contains(letter)), "a field has no operand in {line}");
        forms
    }

    fn add_operands(mut self, pattern: &Pattern, operands: &[&str], index: usize, forms: &mut Vec<Form>) {
        let [operand, rest @ ..] = operands else { return forms.push(self) };
        if operand.ends_with('~') {
            self.clone().add_operands(pattern, rest, index, forms);
        }
        for part in operand.trim_end_matches(['~', '?', '*']).split('+') {
            let (kind, letters) = part.split_once('.').unwrap_or((part, ""));
            let (kind, literal) = kind.strip_prefix('=').map_or((kind, ""), |kind| (kind, ".literal()"));
            self.mask &= !letters.chars().map(|letter| pattern.mask(letter)).sum::<u32>();
            let kind = kind.replace(';', ",");
            self.slots.push(format!("Slot::new({kind}, {index}, &{:?}){literal}", pattern.runs(letters)));
        }
        self.clone().add_operands(pattern, rest, index + 1, forms);
        if operand.ends_with('*') {
            self.slots.pop();
        }
        if operand.ends_with(['?', '*']) {
            self.flags.push("ALIAS".into());
            self.add_operands(pattern, rest, index, forms);
        }
    }

    /// Notes that its mnemonic has narrow forms.
    pub fn yield_to_narrow(&mut self) {
        if self.set == Set::Wide && !self.is_for_any_syntax {
            self.flags.push("UNIFIED".into());
        }
    }

    pub fn row(&self, mnemonic: usize, syntax: &str) -> String {
        let union = |kind: &str, names: &[String]| {
            names.iter().fold(format!("{kind}::empty()"), |all, name| format!("{all}.union({kind}::{name})"))
        };
        let Form { bits, mask, set, condition, check, .. } = self;
        format!(
            "Row {{ bits: {bits:#x}, mask: {mask:#x}, set: Set::{set:?}, condition: {condition:?}, \
             mnemonic: {mnemonic}, syntax: {syntax}, types: [{}], needs: {}, flags: {}, check: {check} }}",
            self.types.join(", "),
            union("Features", &self.needs),
            union("Flags", &self.flags),
        )
    }
}
