//! Writes every form with seeded random operands in AT&T and in Intel syntax, and expects the same bytes from both.

use fastrand::Rng;

use super::super::instruction::{Address, Instruction, Operand, Rounding};
use super::super::settings::Settings;
use super::super::table::NAMES;
use super::super::table::form::{
    Addressing, Candidate, Form, Mnemonic, Mode, Reading, Register, Shape, Slot, Syntax, Traits,
};
use super::super::{Abi, X86};
use super::round_trip::Generator;
use crate::arch::Processor;
use crate::options::Options;
use crate::syntax::{Cursor, Word};
use crate::unit::Unit;

const SIZE_KEYWORDS: [(u16, &str); 9] = [
    (1, "byte"),
    (2, "word"),
    (4, "dword"),
    (6, "fword"),
    (8, "qword"),
    (10, "tbyte"),
    (16, "xmmword"),
    (32, "ymmword"),
    (64, "zmmword"),
];

fn get_size_keyword(size: u16) -> Option<&'static str> {
    SIZE_KEYWORDS.iter().find(|row| row.0 == size).map(|row| row.1)
}

fn format_register(register: Register) -> String {
    format!("%{}", register.name())
}

fn format_address(form: &Form, address: &Address, is_broadcast: bool, is_intel: bool) -> String {
    let displacement = address.displacement.expr.addend;
    let base = address.base.map(format_register).unwrap_or_default();
    let index = address.index.map(format_register);
    let scale = 1 << address.scale_power;
    if is_intel {
        let (size, marker) =
            if is_broadcast { (form.element_size.into(), "bcst") } else { (form.memory_size, "ptr") };
        let size = get_size_keyword(size).map(|keyword| format!("{keyword} {marker} ")).unwrap_or_default();
        let index = index.map(|index| format!("+{index}*{scale}")).unwrap_or_default();
        let count = if is_broadcast {
            format!("{{1to{}}}", form.memory_size / u16::from(form.element_size))
        } else {
            String::new()
        };
        return format!("{size}[{base}{index}{displacement:+}]{count}");
    }
    let index = index.map(|index| format!(",{index},{scale}")).unwrap_or_default();
    let registers = if address.is_absolute() { String::new() } else { format!("({base}{index})") };
    let count = if is_broadcast {
        format!("{{1to{}}}", form.memory_size / u16::from(form.element_size))
    } else {
        String::new()
    };
    format!("{displacement}{registers}{count}")
}

/// In the syntax's own order.
fn format_operands(form: &Form, reading: Reading, instruction: &Instruction, is_intel: bool) -> String {
    let decorations = &instruction.decorations;
    // With no other operand to give the size, Intel syntax puts it on the immediate.
    let is_unsized = instruction.operands.iter().all(|operand| matches!(operand, Operand::Immediate(_)));
    let immediate_size = form.size.filter(|_| is_unsized).and_then(|size| get_size_keyword(size as u16));
    let format_operand = |operand: &Operand| match (operand, immediate_size) {
        (Operand::Register(register), _) => format_register(*register),
        (Operand::Memory(address), _) => {
            format_address(form, address, decorations.broadcast.is_some(), is_intel)
        }
        (Operand::Immediate(value), _) if !is_intel => format!("${}", value.expr.addend),
        (Operand::Immediate(value), Some(keyword)) => format!("{keyword} ptr {}", value.expr.addend),
        (Operand::Immediate(value), None) => value.expr.addend.to_string(),
        _ => unreachable!("branches are not generated"),
    };
    let mut texts: Vec<_> = instruction.operands.iter().map(format_operand).collect();
    if let Some(mask) = decorations.mask {
        texts[0] += &format!("{{%k{mask}}}");
    }
    if let Some(Rounding::Mode(mode)) = decorations.rounding {
        let is_vector = |operand: &Operand| matches!(operand, Operand::Register(register) if register.class.width().is_none());
        let index = instruction.operands.iter().rposition(is_vector).map_or(texts.len(), |index| index + 1);
        texts.insert(index, format!("{{r{}-sae}}", ["n", "d", "u", "z"][usize::from(mode)]));
    }
    if !is_intel && reading != Reading::Unreversed {
        texts.reverse();
    }
    texts.join(", ")
}

fn assemble_line(processor: &mut X86, unit: &mut Unit, line: &str) -> Result<Vec<u8>, String> {
    unit.bytes().clear();
    let cursor = &mut Cursor::new(line.as_bytes(), &unit.conventions.alphabet);
    let word = Word::take(cursor);
    cursor.next();
    processor.instruction(unit, &word, cursor).map_err(|error| error.into_message_and_hint().0)?;
    Ok(unit.bytes().clone())
}

/// Whether both syntaxes can ask for exactly this form: AT&T by its spelling, Intel by its operation and operand sizes.
fn is_comparable(mnemonic: Mnemonic, candidate: &Candidate, mode: Mode) -> bool {
    let form = candidate.form();
    let accepts =
        |candidate: &Candidate, syntax| candidate.accepts(Shape::mode(mode).with(Shape::syntax(syntax)));
    let has_intel_spelling = Mnemonic::named(form.get_operation())
        .candidates()
        .iter()
        .any(|other| other.form == candidate.form && accepts(other, Syntax::Intel));
    let has_memory = form.slots.iter().any(|slot| {
        matches!(slot, Slot::Memory(Addressing::ModRm | Addressing::Implied(_)) | Slot::RegisterOrMemory(_))
    });
    let has_register = form.slots.iter().any(|slot| matches!(slot, Slot::Register(..)));
    let has_immediate_only = form.slots.iter().all(|slot| matches!(slot, Slot::Immediate(_) | Slot::Unused))
        && form.slots[0] != Slot::Unused;
    let is_size_expressible = form.size.is_none()
        || has_register
        || has_immediate_only
        || (has_memory && get_size_keyword(form.memory_size).is_some());
    // Only a suffix tells the sizes of `pcmpestri`, `sysret` and `sysexit` apart, and only `ptr` those of `movd`.
    let operation = form.get_operation();
    let has_hidden_w =
        form.traits.contains(Traits::W) && (operation.contains("pcmpestr") || operation == "movd");
    let needs_one_syntax = has_hidden_w || matches!(operation, "sysret" | "sysexit");
    accepts(candidate, Syntax::Att)
        && has_intel_spelling
        && is_size_expressible
        && !needs_one_syntax
        && !form.traits.contains(Traits::INTEL64)
        && !candidate.passed_over_in.has(mode)
        && mnemonic.reading != Reading::Branch
}

#[test]
fn att_and_intel_syntax_give_the_same_bytes() {
    let options = Options::default();
    let random = &mut Rng::with_seed(16);
    let mut differences = Vec::new();
    let mut assembled_count = 0;
    for mode in [Mode::Bits16, Mode::Bits32, Mode::Bits64] {
        let [mut att, mut intel] = [false, true].map(|is_intel| {
            let mut settings = Settings {
                mode,
                is_intel,
                ..Settings::new(Abi::X86_64, &["-moperand-check=none".into()]).unwrap()
            };
            settings.derive();
            X86::with_settings(settings)
        });
        let unit = &mut Unit::new(&options, Abi::X86_64.conventions());
        for &(name, mnemonic) in NAMES.iter().filter(|(name, _)| !name.contains('-')) {
            for candidate in
                mnemonic.candidates().iter().filter(|candidate| is_comparable(mnemonic, candidate, mode))
            {
                let form = candidate.form();
                let instruction = Generator::new(random, &att.settings, form).instruction();
                let att_line =
                    format!("{name} {}\n", format_operands(form, mnemonic.reading, &instruction, false));
                let intel_line = format!(
                    "{} {}\n",
                    form.get_operation(),
                    format_operands(form, mnemonic.reading, &instruction, true)
                );
                let att_bytes = assemble_line(&mut att, unit, &att_line);
                let intel_bytes = assemble_line(&mut intel, unit, &intel_line);
                assembled_count += usize::from(att_bytes.is_ok());
                if att_bytes.as_ref().ok() != intel_bytes.as_ref().ok() {
                    differences.push(format!(
                        "{mode:?}: {} is {att_bytes:02x?}, {} is {intel_bytes:02x?}",
                        att_line.trim(),
                        intel_line.trim()
                    ));
                }
            }
        }
    }
    assert!(assembled_count > 15_000, "only {assembled_count} instructions were assembled");
    assert!(
        differences.is_empty(),
        "{} differences:\n{}",
        differences.len(),
        differences[..differences.len().min(40)].join("\n")
    );
}
