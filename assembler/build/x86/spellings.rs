//! Lists each row under its name, bare and with its suffix, and works out where the bare name is ambiguous.

use std::collections::{BTreeMap, HashMap};

use super::form::{
    Addressing, Candidate, Class, Constant, DecoderEntry, Form, Mnemonic, Mode, Modes, OperationName,
    Reading, Scheme, Shape, Slot, Syntax, Traits, Width,
};
use super::{ALL_SYNTAXES, ATT, INTEL, MODES, ONLY_64, Omission, Row};

const UNREVERSED: &str = "bound enter invlpga invlpgb monitor monitorx mwait mwaitx pvalidate rmpadjust rmpchkd rmpopt rmpquery \
    rmpupdate tpause umwait";

#[derive(Default)]
pub struct Table {
    pub forms: Vec<Form>,
    pub candidates: Vec<Candidate>,
    pub names: Vec<(String, Mnemonic)>,
    pub operation_names: String,
    pub decoder_entries: Vec<DecoderEntry>,
    operation_ranges: HashMap<String, OperationName>,
    form_indexes: HashMap<String, u16>,
}

impl Table {
    pub fn new(rows: &[Row]) -> Table {
        let mut table = Table::default();
        let mut families = BTreeMap::<_, Vec<_>>::new();
        rows.iter().for_each(|row| families.entry(&row.name).or_default().push(row));
        for row in rows {
            table.add_form(row, &families[&row.name]);
        }
        table.decoder_entries.sort_by_key(|entry| entry.key);
        let mut spellings = BTreeMap::<String, (Reading, Vec<Candidate>)>::new();
        // A name of its own goes before the same letters read as a name and a suffix.
        for is_suffixed in [false, true] {
            for family in families.values() {
                for &row in family {
                    let form = table.add_form(row, family);
                    for (suffix, syntaxes) in
                        if is_suffixed { suffixes(row) } else { vec![("", ALL_SYNTAXES)] }
                    {
                        let (passed_over_in, guessed_in) =
                            if is_suffixed { (Modes(0), Modes(0)) } else { ambiguity(row, family) };
                        let candidate = Candidate {
                            refuses: Shape(!shape(row, syntaxes).0),
                            form,
                            passed_over_in,
                            guessed_in,
                        };
                        let spelling = spellings.entry(format!("{}{suffix}", row.name));
                        spelling.or_insert_with(|| (reading(row, family), Vec::new())).1.push(candidate);
                    }
                }
            }
        }
        for (name, (reading, mut candidates)) in spellings {
            let has_values =
                |candidate: &Candidate| table.forms[usize::from(candidate.form)].digest.values.0 != 0;
            candidates.sort_by_key(has_values);
            let count_without_values = candidates.partition_point(|candidate| !has_values(candidate)) as u8;
            let first = table.candidates.len().try_into().expect("few enough candidates");
            let count = candidates.len().try_into().expect("few enough forms to a name");
            table.names.push((name, Mnemonic { first, count, count_without_values, reading }));
            table.candidates.extend(candidates);
        }
        table
    }

    /// Returns the index of the row's form, which is added unless an equal one is there.
    fn add_form(&mut self, row: &Row, family: &[&Row]) -> u16 {
        let operation = *self.operation_ranges.entry(row.operation.clone()).or_insert_with(|| {
            let offset = self.operation_names.len().try_into().expect("the names fit in 64 KiB");
            self.operation_names += &row.operation;
            OperationName { offset, length: row.operation.len() as u8 }
        });
        let form = Form { operation, ..row.form };
        *self.form_indexes.entry(format!("{form:?}")).or_insert_with(|| {
            let index = self.forms.len().try_into().expect("the form count fits in 16 bits");
            self.forms.push(Form { digest: super::digest::compute_digest(&form), ..form });
            if row.is_decodable {
                let first_opcode_byte = form.opcode.to_be_bytes()[usize::from(form.opcode <= 0xff)];
                let is_ambiguous = family.iter().any(|other| is_size_rival(row, other));
                self.decoder_entries.push(DecoderEntry {
                    key: DecoderEntry::compute_key(form.scheme, form.map, first_opcode_byte),
                    form: index,
                    modes: row.modes,
                    suffix: row.suffix.bytes().next().filter(|_| is_ambiguous),
                });
            }
            index
        })
    }
}

fn reading(row: &Row, family: &[&Row]) -> Reading {
    if row.is_any("ljmp lcall") || family.iter().any(|row| matches!(row.form.slots[0], Slot::Target(_))) {
        Reading::Branch
    } else if row.form.condition.is_some() && !row.is_any("cmp test") {
        Reading::Conditional
    } else if row.is_any(UNREVERSED) {
        Reading::Unreversed
    } else if family.iter().any(|row| row.slots().contains(&Slot::Fixed(Class::R16, 2))) {
        Reading::Port
    } else {
        Reading::Usual
    }
}

/// The ways to write a row's suffix, each with the syntaxes that have it.
fn suffixes(row: &Row) -> Vec<(&'static str, &'static [Syntax])> {
    let is_x87 = row.omission == Omission::Suffix("s");
    match row.suffix {
        "" => Vec::new(),
        "q" if is_x87 => vec![("q", ALL_SYNTAXES), ("ll", ALL_SYNTAXES)],
        "s" if is_x87 => vec![("s", ATT), (if row.form.memory_size == 2 { "w" } else { "d" }, INTEL)],
        "l" if is_x87 && row.form.memory_size == 8 => vec![("l", ATT), ("q", INTEL)],
        "s" => vec![("s", ATT), ("w", INTEL)],
        "l" => vec![("l", ATT), ("d", INTEL)],
        suffix => vec![(suffix, ALL_SYNTAXES)],
    }
}

fn shape(row: &Row, syntaxes: &[Syntax]) -> Shape {
    let modes = MODES.into_iter().filter(|&mode| row.modes.has(mode)).map(Shape::mode);
    let syntaxes =
        syntaxes.iter().filter(|syntax| row.syntaxes.contains(syntax)).map(|&syntax| Shape::syntax(syntax));
    let operands = row.slots().iter().enumerate().map(|(index, &slot)| match slot {
        Slot::Register(class, _) | Slot::Fixed(class, _) => Shape::register(index, class),
        Slot::RegisterOrMemory(class) => Shape::register(index, class).with(Shape::memory(index)),
        Slot::Memory(_) => Shape::memory(index),
        Slot::Immediate(_) | Slot::Target(_) | Slot::Unused => Shape::value(index),
    });
    let scheme = match row.form.scheme {
        Scheme::Legacy if row.form.traits.contains(Traits::NO_REX2) => Shape(0),
        Scheme::Legacy | Scheme::Rex2 => Shape::EXTENDED_GPR.with(Shape::REX2),
        Scheme::Vex | Scheme::Xop => Shape::VEX,
        Scheme::Evex => Shape::EVEX.with(Shape::EXTENDED_GPR),
    };
    let is_direct = row.slots().contains(&Slot::Memory(Addressing::Offset));
    let has_accumulator = row.slots().iter().any(|slot| matches!(slot, Slot::Fixed(_, 0)));
    let has_short_immediate = row.slots().contains(&Slot::Immediate(Constant::Extended));
    let others = [
        (!is_direct).then_some(Shape::INDIRECT),
        (!has_accumulator).then_some(Shape::NO_ACCUMULATOR),
        (!has_short_immediate).then_some(Shape::NO_SHORT_IMMEDIATE),
        row.form.traits.contains(Traits::OPTIONAL_NF).then_some(Shape::NO_FLAGS),
    ];
    modes
        .chain(syntaxes)
        .chain(operands)
        .chain(others.into_iter().flatten())
        .fold(scheme.with(Shape::count(row.slots().len())), Shape::with)
}

/// Whether some operand fits both, and would not tell their sizes apart.
fn overlap(one: Slot, other: Slot) -> bool {
    match (one, other) {
        (Slot::Memory(_) | Slot::RegisterOrMemory(_), Slot::Memory(_) | Slot::RegisterOrMemory(_)) => true,
        (Slot::Immediate(_), Slot::Immediate(_)) => true,
        _ => one == other,
    }
}

/// Whether some operands fit both rows, so that only a suffix tells them apart.
fn is_size_rival(row: &Row, other: &Row) -> bool {
    !row.suffix.is_empty()
        && !other.suffix.is_empty()
        && other.suffix != row.suffix
        && row.form.slots.iter().zip(other.form.slots).all(|(&one, other)| overlap(one, other))
}

/// The modes in which an unsized statement passes this row over, and those in which taking it is a guess.
fn ambiguity(row: &Row, family: &[&Row]) -> (Modes, Modes) {
    let (mut passed_over, mut guessed) = (Modes(0), Modes(0));
    for mode in MODES {
        // An operand-size prefix in 64-bit code chooses as 16-bit code would, but among the 64-bit forms.
        let rival_mode = if row.modes == ONLY_64 { Mode::Bits64 } else { mode };
        let rivals: Vec<_> =
            family.iter().filter(|other| other.modes.has(rival_mode) && is_size_rival(row, other)).collect();
        if rivals.is_empty() {
            continue;
        }
        let size = |row: &Row| row.form.size.or(row.form.address_size).unwrap_or(Width::Dword);
        let has_32 = rivals.iter().any(|rival| size(rival) == Width::Dword) || size(row) == Width::Dword;
        let usual = match (mode, row.omission) {
            (Mode::Bits16Gcc, Omission::StackSize) => Width::Dword,
            (Mode::Bits16 | Mode::Bits16Gcc, _) => Width::Word,
            (Mode::Bits64, _) if !has_32 || row.form.address_size.is_some() => Width::Qword,
            _ => Width::Dword,
        };
        let (is_taken, is_guess) = match row.omission {
            Omission::UsualSize => (size(row) == usual, true),
            Omission::QuietUsualSize | Omission::StackSize => (size(row) == usual, false),
            Omission::Suffix(suffix) => (row.suffix == suffix, !row.name.contains("pcmpestr")),
            Omission::Refused => (false, false),
        };
        passed_over.0 |= u8::from(!is_taken) << mode as u8;
        guessed.0 |= u8::from(is_taken && is_guess) << mode as u8;
    }
    (passed_over, guessed)
}
