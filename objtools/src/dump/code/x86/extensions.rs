//! The text of an instruction that the assembler's own rows decode, since iced-x86 lacks it.

use rcc_assembler::x86_decoder::{DecodedInstruction, DecodedOperand};

use super::memory::get_size_keyword;
use super::prefixes::Prefixes;
use super::{Request, Syntax, X86};
use crate::text::Text;

impl X86 {
    pub(super) fn put_extension(
        &self,
        instruction: &DecodedInstruction,
        prefixes: &Prefixes,
        request: &Request,
        text: &mut Vec<u8>,
    ) {
        let is_att = self.syntax == Syntax::Att;
        let address = instruction.operands.iter().find_map(|operand| match operand {
            DecodedOperand::Memory(address) => Some(address),
            _ => None,
        });
        let start = text.len();
        let segment = prefixes.put_unused(&instruction.used_prefixes, address.is_some(), text);
        text.put(instruction.pseudo_prefix).put(instruction.mnemonic);
        text.extend(instruction.suffix.filter(|_| is_att));
        if let Some(flags) = instruction.default_flags {
            let names = ["of", "sf", "zf", "cf"].into_iter().zip([8, 4, 2, 1]);
            let set_names: Vec<_> = names.filter(|(_, bit)| flags & bit != 0).map(|(name, _)| name).collect();
            text.put(" {dfv=").put(set_names.join(", ")).put("}");
        }
        let mut operand_texts: Vec<_> = instruction
            .operands
            .iter()
            .map(|operand| self.format_operand(operand, segment, instruction.mnemonic))
            .collect();
        let Some(destination) = operand_texts.first_mut() else { return };
        if instruction.mask != 0 {
            self.put_register_name(destination.put("{"), "k").put([b'0' + instruction.mask, b'}']);
        }
        destination.put(if instruction.is_zeroing { "{z}" } else { "" });
        let last_register =
            instruction.operands.iter().rposition(|operand| matches!(operand, DecodedOperand::Register(_)));
        match instruction.rounding.zip(last_register) {
            Some((rounding, index)) if is_att => operand_texts.insert(index + 1, rounding.into()),
            Some((rounding, index)) => _ = operand_texts[index].put(rounding),
            None => {}
        }
        if is_att {
            operand_texts.reverse();
        }
        text.blanks(7_usize.saturating_sub(text.len() - start).max(1)).put(operand_texts.join(&b','));
        if let Some(address) = address.filter(|address| address.is_rip_relative) {
            let next_address = request.address.wrapping_add((prefixes.len() + instruction.length) as u64);
            (request.put_address)(
                text.put("        # "),
                next_address.wrapping_add_signed(address.displacement.unwrap_or(0)),
            );
        }
    }

    fn format_operand(&self, operand: &DecodedOperand, segment: Option<&str>, mnemonic: &str) -> Vec<u8> {
        let dollar = if self.syntax == Syntax::Att { "$" } else { "" };
        let mut text = Vec::new();
        match operand {
            DecodedOperand::Register(name) => _ = self.put_register_name(&mut text, name),
            DecodedOperand::Immediate(value) => _ = text.put(dollar).number(*value),
            DecodedOperand::One => _ = text.put(dollar).put("1"),
            DecodedOperand::Memory(address) => {
                let size_keyword = match mnemonic {
                    "invept" | "invvpid" => Some("OWORD"),
                    "invpcid" | "wrssd" | "wrssq" | "wrussd" | "wrussq" => None,
                    _ => get_size_keyword(address.data_size),
                };
                self.put_memory(address, segment, size_keyword, &mut text);
            }
        }
        text
    }
}
