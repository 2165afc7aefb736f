//! Fills every form of the table with seeded random bits, prints it, and assembles the text again.

use fastrand::Rng;
use object::LittleEndian;
use object::elf::FileHeader32;
use object::read::elf::{FileHeader, SectionHeader};

use super::codecs::ALWAYS;
use super::cpu::Features;
use super::forms::{Flags, MNEMONIC_ROWS, ROWS, Row, Set};
use super::instruction::stored;
use super::operands::Shape;
use super::{ArmDisassembler, InstructionSet};
use crate::{ArmOptions, Options, Source, Target, assemble};

/// Many random operands are unpredictable ones that the assembler refuses, so a form gets this many tries.
const MOST_TRIES: usize = 200;
const WANTED_SUCCESSES: usize = 4;
const IT_EQ: u16 = 0xbf08;

fn print(disassembler: &ArmDisassembler, mut code: &[u8], set: InstructionSet) -> String {
    let (mut disassembler, mut text, mut address) = (disassembler.clone(), String::new(), 0);
    let print_address =
        &mut |text: &mut String, target: u32| text.push_str(&format!("start + {}", target as i32));
    while let Some(size) = disassembler.instruction(code, address, set, &mut text, print_address) {
        (code, address) = (&code[size..], address + size as u32);
        text.push('\n');
    }
    text
}

/// Two things are printed in a way that GNU as does not read: a coprocessor's last opcode, and a float.
fn as_source(text: &str) -> String {
    match text.split_once('#') {
        _ if text.contains(", cr") && !text.contains('[') => text.replace(['{', '}'], ""),
        Some((start, rest)) if start.contains("vmov") && rest.split_whitespace().count() == 4 => {
            format!("{start}#{}", rest.split_whitespace().last().unwrap_or_default())
        }
        _ => text.into(),
    }
}

/// Whether GNU as writes this instruction as another that does the same.
fn has_preferred_twin(row: &Row, text: &str) -> bool {
    let operands: Vec<_> = text.rsplit('\t').next().unwrap_or_default().split(", ").collect();
    match MNEMONIC_ROWS[usize::from(row.mnemonic)].0 {
        "nop" => row.flags.contains(Flags::GLOSSED),
        "vuzp" | "vzip" => row.types[0].bits == 32 && row.syntax.signature.has(0, Shape::Double),
        "add" | "adds" | "sub" | "subs" => row.set == Set::Narrow && operands.get(1) == operands.first(),
        "ldmia" | "ldmdb" | "stmia" | "stmdb" => row.set == Set::Wide && operands.len() == 2,
        _ => row.set == Set::Wide && text.contains("#-0"),
    }
}

fn assembled(text: &str, set: InstructionSet, cpu: &str) -> Option<Vec<u8>> {
    let source = format!(".syntax unified; .{set:?}; .fpu neon-vfpv4; {cpu}\nstart: {text}").to_lowercase();
    let options = Options { target: Target::Arm(ArmOptions::default()), ..Options::default() };
    let object = assemble(vec![Source::new("form.s", source.as_bytes())], &options).object?.to_bytes();
    let sections = FileHeader32::parse(&*object).ok()?.sections(LittleEndian, &*object).ok()?;
    Some(sections.section_by_name(LittleEndian, b".text")?.1.data(LittleEndian, &*object).ok()?.to_vec())
}

fn random_code(row: &Row, set: InstructionSet, random: &mut Rng) -> Vec<u8> {
    let is_thumb = set == InstructionSet::Thumb;
    let operand_bits: u32 = row.syntax.slots().iter().fold(0, |mask, slot| mask | slot.field.mask);
    let mut bits = row.bits | random.u32(..) & operand_bits;
    if let Some(shift) = row.condition {
        let condition = if is_thumb && row.set == Set::Shared { ALWAYS } else { random.u8(..ALWAYS) };
        bits |= u32::from(condition) << shift;
    }
    if is_thumb && row.set == Set::Shared {
        bits = Row::thumb_bits(bits);
    }
    let size = if row.set == Set::Narrow { 2 } else { 4 };
    let mut code =
        if row.flags.contains(Flags::INSIDE_IT) { IT_EQ.to_le_bytes().to_vec() } else { Vec::new() };
    code.extend(&stored(bits, size, is_thumb).to_le_bytes()[..size.into()]);
    code
}

#[test]
fn printed_forms_assemble_to_the_same_instruction() {
    let (disassembler, mut random) = (ArmDisassembler::new(), Rng::with_seed(7));
    let mut faults = Vec::new();
    for row in ROWS.iter().filter(|row| !row.flags.contains(Flags::ALIAS)) {
        let sets: &[_] = match row.set {
            Set::Arm => &[InstructionSet::Arm],
            Set::Shared => &[InstructionSet::Arm, InstructionSet::Thumb],
            Set::Narrow | Set::Wide => &[InstructionSet::Thumb],
        };
        let cpus: &[_] = match row.needs.contains(Features::FPV5) {
            true => &[".cpu cortex-a15; .fpu fpv5-d16"],
            false => &[".cpu cortex-a15", ".cpu cortex-m4"],
        };
        for &set in sets {
            let (mut successes, mut twins) = (0, 0);
            for _ in 0..MOST_TRIES {
                let code = random_code(row, set, &mut random);
                let text = print(&disassembler, &code, set);
                if has_preferred_twin(row, &text) {
                    twins += 1;
                    continue;
                }
                let again = cpus.iter().find_map(|cpu| assembled(&as_source(&text), set, cpu));
                let Some(again) = again.filter(|_| !text.contains("UNDEFINED")) else { continue };
                successes += usize::from(again == code);
                let printed_again = print(&disassembler, &again, set);
                if printed_again != text {
                    faults.push(format!("{set:?} {text:?} became {printed_again:?}"));
                    break;
                } else if successes == WANTED_SUCCESSES {
                    break;
                }
            }
            if successes == 0 && twins < MOST_TRIES {
                let name = MNEMONIC_ROWS[usize::from(row.mnemonic)].0;
                faults.push(format!("{set:?} {name} ({:#x}) never came back", row.bits));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
