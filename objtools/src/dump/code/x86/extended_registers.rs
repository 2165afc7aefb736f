//! APX's registers 16 to 31 in instructions that iced-x86 knows without them.
//!
//! The instruction is rewritten without the fifth bits of its register numbers. Decoding it again with a fourth bit
//! inverted then shows which operand each fifth bit belongs to.

use iced_x86::{Instruction, Register};
use rcc_assembler::x86_decoder::get_general_register_name;

const REX2: u8 = 0xd5;
const EVEX: u8 = 0x62;
const MAX_INSTRUCTION_LENGTH: usize = 15;

/// The W, R, X and B bits, as REX has them.
const REX_BITS: [u8; 4] = [8, 4, 2, 1];
const REX_R: u8 = 4;

/// The names that replace those of iced-x86's registers.
#[derive(Clone, Copy, Default)]
pub struct ExtendedNames {
    pub operands: [Option<&'static str>; 5],
    pub base: Option<&'static str>,
    pub index: Option<&'static str>,
}

impl ExtendedNames {
    pub fn is_any(&self) -> bool {
        self.operands.iter().chain([&self.base, &self.index]).any(Option::is_some)
    }
}

pub struct Rewritten {
    pub code: Vec<u8>,
    /// How many more bytes the original has.
    pub removed_byte_count: usize,
    pub names: ExtendedNames,
    /// For a REX2 prefix: `{rex2} ` and the like, or empty if the registers imply it.
    pub rex2_text: Option<String>,
}

/// Returns `None` unless the instruction has a REX2 prefix or an EVEX prefix with a fifth bit. For 64-bit code only.
pub fn rewrite_without_extension(code: &[u8], prefix_count: usize) -> Option<Rewritten> {
    let (prefixes, rest) = code[..code.len().min(MAX_INSTRUCTION_LENGTH)].split_at_checked(prefix_count)?;
    match *rest {
        [REX2, payload, opcode, ..] => {
            let escape: &[u8] = if payload & 0x80 != 0 { &[0x0f] } else { &[] };
            let is_reserved = if escape.is_empty() {
                matches!(opcode >> 4, 0x4 | 0x7 | 0xa | 0xe) || opcode == 0x0f
            } else {
                matches!(opcode >> 4, 0x3 | 0x8)
            };
            (!is_reserved).then(|| {
                rewrite_rex2(
                    [prefixes, &[0x40 | payload & 15], escape, &rest[2..]].concat(),
                    prefix_count,
                    payload,
                )
            })
        }
        [EVEX, p0, p1, ..] if (p0 & 0x18, p1 & 4) != (0x10, 4) => {
            let mut code = [prefixes, &[EVEX, p0 & !8 | 0x10, p1 | 4], &rest[3..]].concat();
            let high_bits = (!p0 & 0x10) >> 2 | (!p1 & 4) >> 1 | (p0 & 8) >> 3;
            let (names, used_bits) = find_extended_names(&mut code, prefix_count + 1, 5, high_bits);
            if used_bits & REX_R == 0 {
                // The bit belongs to a vector register.
                code[prefix_count + 1] = p0 & !8;
            }
            Some(Rewritten { code, removed_byte_count: 0, names, rex2_text: None })
        }
        _ => None,
    }
}

fn rewrite_rex2(mut code: Vec<u8>, rex_index: usize, payload: u8) -> Rewritten {
    let high_bits = payload >> 4 & 7;
    let (names, used_bits) = find_extended_names(&mut code, rex_index, 0, high_bits);
    let instruction = super::decoder(64, &code, 0).decode();
    let has_unused_bit = used_bits != high_bits
        || REX_BITS
            .into_iter()
            .any(|bit| payload & bit != 0 && decode_inverted(&mut code, rex_index, bit) == instruction);
    let rex2_text = match high_bits {
        _ if has_unused_bit => format!("{{rex2 {payload:#x}}} "),
        0 => "{rex2} ".into(),
        _ => String::new(),
    };
    Rewritten {
        code,
        removed_byte_count: usize::from(payload & 0x80 == 0),
        names,
        rex2_text: Some(rex2_text),
    }
}

fn decode_inverted(code: &mut [u8], index: usize, mask: u8) -> Instruction {
    code[index] ^= mask;
    let instruction = super::decoder(64, code, 0).decode();
    code[index] ^= mask;
    instruction
}

/// `code[index]` has the R, X and B bits from bit `shift` up. Also returns those of `high_bits` that some operand uses.
fn find_extended_names(code: &mut [u8], index: usize, shift: u8, high_bits: u8) -> (ExtendedNames, u8) {
    let original = super::decoder(64, code, 0).decode();
    let mut names = ExtendedNames::default();
    let mut used_bits = 0;
    for bit in REX_BITS.into_iter().filter(|bit| high_bits & bit != 0) {
        let inverted = decode_inverted(code, index, bit << shift);
        let mut compare = |name: &mut Option<&'static str>, before: Register, after: Register| {
            if before != after
                && original.code() == inverted.code()
                && let Some(register) = [before, after].into_iter().find(|register| register.is_gpr())
            {
                // Index 4 is "none" without a fourth bit, so only one of the two may be a register.
                let number = register.full_register().number() as u8 ^ if register == before { 0 } else { 8 };
                *name = Some(get_general_register_name(number + 16, register.size()));
                used_bits |= bit;
            }
        };
        for (operand, name) in (0..original.op_count()).zip(&mut names.operands) {
            compare(name, original.op_register(operand), inverted.op_register(operand));
        }
        compare(&mut names.base, original.memory_base(), inverted.memory_base());
        compare(&mut names.index, original.memory_index(), inverted.memory_index());
    }
    (names, used_bits)
}
