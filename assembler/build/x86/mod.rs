//! Builds the x86 table: iced-x86's opcode data, with GNU's names, spellings and order of preference.

#[path = "../../src/arch/x86/table/digest.rs"]
mod digest;
#[path = "../../src/arch/x86/table/features.rs"]
mod features;
#[allow(dead_code, reason = "the assembler uses the rest")]
#[path = "../../src/arch/x86/table/form.rs"]
mod form;
mod iced;
mod names;
mod overlay;
mod quirks;
mod registers;
#[allow(dead_code, reason = "the assembler uses the rest")]
#[path = "../../src/arch/x86/table/shape.rs"]
mod shape;
mod spellings;

use std::fmt::Write;

use form::{Form, Mode, Modes, Slot, Syntax};

const MODES: [Mode; 4] = [Mode::Bits16, Mode::Bits16Gcc, Mode::Bits32, Mode::Bits64];
const ALL_MODES: Modes = Modes(0b1111);
const ONLY_64: Modes = Modes(1 << Mode::Bits64 as u8);
const NOT_64: Modes = Modes(ALL_MODES.0 & !ONLY_64.0);

const ALL_SYNTAXES: &[Syntax] = &[Syntax::Att, Syntax::AttWithIntelMnemonics, Syntax::Intel];
const ATT: &[Syntax] = &[Syntax::Att, Syntax::AttWithIntelMnemonics];
const INTEL: &[Syntax] = &[Syntax::Intel];

/// A form, with what is needed to name it.
#[derive(Clone)]
struct Row {
    name: String,
    /// The canonical mnemonic, which aliases share.
    operation: String,
    /// The disassembler decodes this row, since iced-x86 does not.
    is_decodable: bool,
    form: Form,
    modes: Modes,
    syntaxes: &'static [Syntax],
    /// The AT&T suffix that picks it out among the forms of its name, or none.
    suffix: &'static str,
    omission: Omission,
}

/// What happens when nothing in a statement says which of several sizes is meant.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Omission {
    /// The mode's usual size is a guess.
    UsualSize,
    /// The mode's usual size is what everyone means.
    QuietUsualSize,
    /// The size of a stack slot is what everyone means.
    StackSize,
    /// The form with this suffix is a guess.
    Suffix(&'static str),
    Refused,
}

impl Row {
    fn slots(&self) -> &[Slot] {
        let count = self.form.slots.iter().take_while(|&&slot| slot != Slot::Unused).count();
        &self.form.slots[..count]
    }

    fn set_slots(&mut self, slots: &[Slot]) {
        self.form.slots = std::array::from_fn(|index| slots.get(index).copied().unwrap_or(Slot::Unused));
    }

    fn with_slots(&self, slots: &[Slot]) -> Row {
        let mut row = self.clone();
        row.set_slots(slots);
        row
    }

    fn renamed(&self, name: impl Into<String>) -> Row {
        Row { name: name.into(), ..self.clone() }
    }

    /// Whether its name is among the blank-separated `names`.
    fn is_any(&self, names: &str) -> bool {
        names.split_whitespace().any(|name| name == self.name)
    }
}

/// The Rust source of the tables that `src/arch/x86/table` includes.
pub fn table() -> String {
    let mut rows = quirks::apply(iced::rows());
    overlay::apply(include_str!("overlay.txt"), false, &mut rows);
    let first_extension_index = rows.len();
    overlay::apply(include_str!("extensions.txt"), true, &mut rows);
    quirks::add_length_suffixes(&mut rows[first_extension_index..]);
    rows.iter_mut().for_each(quirks::restrict_rex2);
    names::add_aliases(&mut rows);
    quirks::sort(&mut rows);
    let table = spellings::Table::new(&rows);

    let mut text = format!("static FORMS: [Form; {}] = [\n", table.forms.len());
    for form in &table.forms {
        let traits = format!("Traits::from_bits_retain({:#x})", form.traits.bits());
        _ = writeln!(text, "{},", format!("{form:?}").replace(&format!("{:?}", form.traits), &traits));
    }
    _ = writeln!(
        text,
        "];\nstatic CANDIDATES: [Candidate; {}] = {:?};",
        table.candidates.len(),
        table.candidates
    );
    _ = writeln!(text, "static OPERATION_NAMES: &str = {:?};", table.operation_names);
    let entries = &table.decoder_entries;
    _ = writeln!(text, "static DECODER_ENTRIES: [DecoderEntry; {}] = {entries:?};", entries.len());
    _ = writeln!(text, "pub const NAMES: &[(&str, Mnemonic)] = &{:?};", table.names);
    _ = writeln!(text, "pub const REGISTER_NAMES: &[(&str, Register)] = &{:?};", registers::all());
    text
}
