//! Reads the rows of `overlay.txt` and `extensions.txt`. The former describes their format.

use super::features::Feature;
use super::form::{
    Addressing, Class, Constant, Form, OpcodePrefix, Place, Scheme, Slot, Span, Traits, Width,
};
use super::names::CONDITIONS;
use super::{ALL_MODES, ALL_SYNTAXES, ATT, INTEL, NOT_64, ONLY_64, Omission, Row, quirks};

/// One line's fields after the names, with any default notes first.
struct Template<'t> {
    operands: &'t str,
    encoding: &'t str,
    notes: Vec<&'t str>,
    is_decodable: bool,
}

/// One of the rows that a line stands for.
#[derive(Clone, Copy)]
struct Variant {
    size: Option<Width>,
    /// The L bits, if the line has `lengths=`.
    vector_length: Option<u8>,
    /// The value of `n` in the encoding.
    number: u8,
}

pub fn apply(text: &str, is_decodable: bool, rows: &mut Vec<Row>) {
    let mut default_notes = "";
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(names) = line.strip_prefix("drop ") {
            rows.retain(|row| !row.is_any(names));
            continue;
        }
        if let Some(notes) = line.strip_prefix("default") {
            default_notes = notes;
            continue;
        }
        let fields: Vec<_> = line.split('|').map(str::trim).collect();
        let &[names, operands, encoding, notes] = &fields[..] else { panic!("not four fields: {line}") };
        let notes = default_notes.split_whitespace().chain(notes.split_whitespace()).collect();
        expand_line(names, &Template { operands, encoding, notes, is_decodable }, rows);
    }
}

fn expand_line(names: &str, template: &Template, rows: &mut Vec<Row>) {
    let find_note = |prefix| template.notes.iter().find_map(|note| note.strip_prefix(prefix));
    let parse_length = |letter| Some("xyz".find(letter).expect("a vector length letter") as u8);
    let sizes =
        find_note("sizes=").map_or(vec![None], |letters| letters.chars().map(size_of_letter).collect());
    let lengths =
        find_note("lengths=").map_or(vec![None], |letters| letters.chars().map(parse_length).collect());
    for (name, operation, number) in expand_names(names) {
        for (&size, &vector_length) in
            sizes.iter().flat_map(|size| lengths.iter().map(move |length| (size, length)))
        {
            let mut row = build_row(template, Variant { size, vector_length, number }).renamed(&name);
            row.operation.clone_from(&operation);
            if names.contains("{scc}") {
                row.form.condition = Some(number);
            }
            rows.push(row.clone());
            if template.notes.contains(&"ndd") {
                rows.push(add_new_destination(&row));
            }
        }
    }
}

/// Each name, its canonical mnemonic and its value of `n`.
fn expand_names(names: &str) -> Vec<(String, String, u8)> {
    let mut conditions = CONDITIONS.map(|spellings| spellings.split(' ').next().unwrap_or_default());
    if names.contains("{scc}") {
        // "Always true" and "always false" replace the parity conditions.
        conditions[10..12].copy_from_slice(&["t", "f"]);
    } else if !names.contains("{cc}") {
        let first_name = names.split(' ').next().unwrap_or_default();
        let parse_name = |word: &str| match word.split_once('=') {
            Some((name, number)) => (name.into(), name.into(), number.parse().expect("a number after `='")),
            None => (word.into(), first_name.into(), 0),
        };
        return names.split_whitespace().map(parse_name).collect();
    }
    let expanded = conditions.map(|condition| names.replace("{scc}", condition).replace("{cc}", condition));
    expanded.into_iter().zip(0..).map(|(name, number)| (name.clone(), name, number)).collect()
}

/// The form of `row` with a new data destination (NDD) in `vvvv`.
fn add_new_destination(row: &Row) -> Row {
    let (Slot::Register(class, _) | Slot::RegisterOrMemory(class)) = row.form.slots[0] else {
        panic!("the destination of `{}' has no register class", row.name)
    };
    let mut row = row.with_slots(&[&[Slot::Register(class, Place::Vvvv)], row.slots()].concat());
    row.form.traits = row.form.traits.difference(Traits::PROMOTED) | Traits::ND;
    row.form.features[1] = Feature::named("apx_ndd");
    row
}

fn size_of_letter(letter: char) -> Option<Width> {
    Some([Width::Byte, Width::Word, Width::Dword, Width::Qword]["bwlq".find(letter).expect("a size letter")])
}

fn build_row(template: &Template, variant: Variant) -> Row {
    let Variant { size, vector_length, .. } = variant;
    let vector_size =
        vector_length.map(|length| if template.operands.contains("h_or_mem") { 8 } else { 16 } << length);
    let form = Form {
        size,
        length: vector_length.unwrap_or(0),
        memory_size: vector_size.or(size.map(|size| size as u16)).unwrap_or(0),
        traits: if size == Some(Width::Qword) { Traits::W } else { Traits::empty() },
        ..Form::EMPTY
    };
    let mut row = Row {
        name: String::new(),
        operation: String::new(),
        is_decodable: template.is_decodable,
        form,
        modes: if size == Some(Width::Qword) { ONLY_64 } else { ALL_MODES },
        syntaxes: ALL_SYNTAXES,
        suffix: size.map_or("", quirks::suffix_of),
        omission: Omission::UsualSize,
    };
    let slots: Vec<_> =
        template.operands.split_whitespace().map(|word| slot(&expand_operand(word, variant))).collect();
    row.set_slots(&slots);
    read_encoding(template.encoding, variant.number, &mut row.form);
    template.notes.iter().for_each(|note| read_note(note, &mut row));
    let form = &mut row.form;
    if let Some(length) = vector_length {
        form.scale = form.memory_size as u8;
        // Embedded rounding uses the L bits, so a packed operation has it only at 512 bits.
        if length < 2 && !form.traits.contains(Traits::IGNORES_LENGTH) {
            form.traits.remove(Traits::ROUNDING | Traits::NO_EXCEPTIONS);
        }
    }
    row
}

/// Replaces `*` by the operand size, and `v_` and `h_` by the register class of the full and the half vector length.
fn expand_operand(word: &str, variant: Variant) -> String {
    const CLASSES: [&str; 3] = ["xmm", "ymm", "zmm"];
    let length = usize::from(variant.vector_length.unwrap_or(0));
    match word.split_once('_') {
        Some(("v", field)) => format!("{}_{field}", CLASSES[length]),
        Some(("h", field)) => format!("{}_{field}", CLASSES[length.saturating_sub(1)]),
        _ => word.replace('*', &variant.size.map_or(0, |size| 8 * size as u8).to_string()),
    }
}

fn read_encoding(encoding: &str, number: u8, form: &mut Form) {
    let parse_byte =
        |digits| u8::from_str_radix(digits, 16).unwrap_or_else(|_| panic!("bad encoding: {encoding}"));
    for word in encoding.split_whitespace() {
        let is_legacy = form.scheme == Scheme::Legacy;
        match (word, form.map, form.opcode) {
            ("66", 0, 0) => form.prefix = OpcodePrefix::OperandSize,
            ("F3", 0, 0) => form.prefix = OpcodePrefix::Rep,
            ("F2", 0, 0) => form.prefix = OpcodePrefix::Repne,
            ("0F", 0, 0) => form.map = 1,
            ("38", 1, 0) if is_legacy => form.map = 2,
            ("3A", 1, 0) if is_legacy => form.map = 3,
            ("/n", ..) => form.digit = number,
            _ if word.contains('.') => word.split('.').for_each(|field| read_prefix_field(field, form)),
            _ if let Some(digit) = word.strip_prefix('/') => form.digit = parse_byte(digit),
            _ if let Some(base) = word.strip_suffix("+8n") => {
                form.opcode = (parse_byte(base) + 8 * number).into()
            }
            _ if let Some(base) = word.strip_suffix("+n") => form.opcode = (parse_byte(base) + number).into(),
            _ => form.opcode = form.opcode << 8 | u16::from(parse_byte(word)),
        }
    }
    match form.size {
        Some(Width::Byte) => {
            form.opcode &= !1;
            let ignores_w = form.scheme == Scheme::Evex && !form.traits.contains(Traits::W);
            form.traits
                .set(Traits::IGNORES_W, ignores_w && form.slots[0] != Slot::Register(Class::R32, Place::Reg));
        }
        Some(Width::Word) if form.scheme == Scheme::Evex => form.prefix = OpcodePrefix::OperandSize,
        _ => {}
    }
}

/// Reads one field of a word such as `EVEX.512.66.0F38.W0`.
fn read_prefix_field(field: &str, form: &mut Form) {
    match field {
        "REX2" => form.scheme = Scheme::Rex2,
        "VEX" => form.scheme = Scheme::Vex,
        "EVEX" => form.scheme = Scheme::Evex,
        "512" => form.length = 2,
        "66" => form.prefix = OpcodePrefix::OperandSize,
        "F3" => form.prefix = OpcodePrefix::Rep,
        "F2" => form.prefix = OpcodePrefix::Repne,
        "0F" => form.map = 1,
        "0F38" => form.map = 2,
        "0F3A" => form.map = 3,
        "W0" => {}
        "W1" => form.traits |= Traits::W,
        "WIG" => form.traits |= Traits::IGNORES_W,
        _ => form.map = field.strip_prefix('M').and_then(|map| map.parse().ok()).expect("a prefix field"),
    }
}

fn read_note(note: &str, row: &mut Row) {
    let form = &mut row.form;
    match note.split_once('=').unwrap_or((note, "")) {
        ("sizes" | "lengths" | "ndd", _) => {}
        ("alias", _) => row.is_decodable = false,
        ("element", bytes) => form.element_size = bytes.parse().expect("a size"),
        ("condition", code) => form.condition = Some(code.parse().expect("a condition code")),
        ("omitted", "q") => row.omission = Omission::Suffix("q"),
        ("only64", _) => row.modes.0 &= ONLY_64.0,
        ("not64", _) => row.modes.0 &= NOT_64.0,
        ("att", _) => row.syntaxes = ATT,
        ("intel", _) => row.syntaxes = INTEL,
        ("quiet", _) => row.omission = Omission::QuietUsualSize,
        ("stack", _) => row.omission = Omission::StackSize,
        ("default64", _) => {
            form.traits.remove(Traits::W);
            if form.size == Some(Width::Dword) {
                row.modes = NOT_64;
            }
        }
        ("address", _) => {
            form.traits.remove(Traits::W);
            form.address_size = form.size.take();
            if form.address_size == Some(Width::Word) {
                row.modes = NOT_64;
            }
        }
        ("noprefix", _) => {
            form.traits.remove(Traits::W);
            form.size = None;
        }
        ("nosuffix", _) => row.suffix = "",
        ("suffix", letter) => {
            row.suffix = letter.chars().next().and_then(size_of_letter).map_or("", quirks::suffix_of)
        }
        ("memory", "far") => form.memory_size += 2,
        ("memory", bytes) => form.memory_size = bytes.parse().expect("a size"),
        ("needs", names) => {
            for (feature, name) in form.features.iter_mut().zip(names.split(',')) {
                *feature = Feature::named(name);
            }
        }
        _ if let Some(name) = note.strip_prefix('-') => {
            form.traits -= Traits::from_name(name).expect("a trait")
        }
        _ => form.traits |= Traits::from_name(note).unwrap_or_else(|| panic!("bad note: {note}")),
    }
}

fn slot(word: &str) -> Slot {
    match word {
        "mem" => Slot::Memory(Addressing::ModRm),
        "offset" => Slot::Memory(Addressing::Offset),
        "sib" => Slot::Memory(Addressing::Sib),
        "1" => Slot::Immediate(Constant::Exactly(1)),
        "imm32" => Slot::Immediate(Constant::Sized(Width::Dword)),
        "[cx]" => Slot::Memory(Addressing::Implied(1)),
        "[bx]" => Slot::Memory(Addressing::Implied(3)),
        "[si]" => Slot::Memory(Addressing::Implied(6)),
        "[di]" => Slot::Memory(Addressing::Implied(7)),
        "3" => Slot::Immediate(Constant::Exactly(3)),
        "imm8" => Slot::Immediate(Constant::Sized(Width::Byte)),
        "imm16" => Slot::Immediate(Constant::Sized(Width::Word)),
        "imm64" => Slot::Immediate(Constant::Sized(Width::Qword)),
        "imm" => Slot::Immediate(Constant::Full),
        "extended" => Slot::Immediate(Constant::Extended),
        "short" => Slot::Target(Span::Short),
        "near" => Slot::Target(Span::Near),
        _ => register_slot(word).unwrap_or_else(|| panic!("bad operand: {word}")),
    }
}

/// Reads a register operand named as iced-x86 names them: `eax`, `r32_reg`, `xmm_or_mem`.
pub fn register_slot(word: &str) -> Option<Slot> {
    use Class::*;
    #[rustfmt::skip]
    let fixed = [
        ("al a8", R8, 0), ("ax a16", R16, 0), ("eax a32", R32, 0), ("rax a64", R64, 0),
        ("cl", R8, 1), ("ecx c32", R32, 1), ("rcx c64", R64, 1), ("dx", R16, 2), ("edx d32", R32, 2), ("rdx d64", R64, 2),
        ("ebx b32", R32, 3), ("rbx b64", R64, 3), ("st0", Stack, 0), ("xmm0", Xmm, 0),
        ("es", Segment, 0), ("cs", Segment, 1), ("ss", Segment, 2), ("ds", Segment, 3), ("fs", Segment, 4), ("gs", Segment, 5),
    ];
    if let Some(&(_, class, number)) = fixed.iter().find(|row| row.0.split(' ').any(|name| name == word)) {
        return Some(Slot::Fixed(class, number));
    }
    let (class, place) = word.split_once('_')?;
    #[rustfmt::skip]
    let classes = [
        ("r8", R8), ("r16", R16), ("r32", R32), ("r64", R64), ("xmm", Xmm), ("xmmp3", Xmm), ("ymm", Ymm), ("zmm", Zmm),
        ("zmmp3", Zmm), ("mm", Mmx), ("k", Mask), ("kp1", Mask), ("sti", Stack), ("seg", Segment), ("cr", Control),
        ("dr", Debugging), ("tr", Test), ("bnd", Bound), ("tmm", Tile),
    ];
    let class = classes.iter().find(|row| row.0 == class)?.1;
    let place = match place {
        "or_mem" | "or_mem_mpx" => return Some(Slot::RegisterOrMemory(class)),
        "reg" | "reg_mem" => Place::Reg,
        "rm" => Place::Rm,
        "both" => Place::RegAndRm,
        "vvvv" => Place::Vvvv,
        "opcode" => Place::InOpcode,
        "is4" | "is5" => Place::Is4,
        _ => return None,
    };
    Some(Slot::Register(class, place))
}
