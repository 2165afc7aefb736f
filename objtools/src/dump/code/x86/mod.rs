//! x86 code. iced-x86 decodes it and names the operation; prefixes and operands are spelt here, as GNU spells them.
//! What iced-x86 lacks is decoded from the assembler's own rows.

mod extended_registers;
mod extensions;
mod memory;
mod mnemonics;
mod operands;
mod prefixes;

use extended_registers::{ExtendedNames, rewrite_without_extension};
use iced_x86::{
    Decoder, DecoderOptions, Formatter, FormatterOutput, FormatterTextKind, GasFormatter, Instruction,
    IntelFormatter,
};
use prefixes::Prefixes;
use rcc_assembler::x86_decoder::decode_extension;

use super::{Disassembler, Request, Shape, Syntax};
use crate::text::Text;

pub struct X86 {
    bits: u32,
    syntax: Syntax,
    formatter: Box<dyn Formatter>,
}

/// One instruction, with the bytes that tell apart encodings which mean the same.
struct Decoded<'d> {
    instruction: Instruction,
    prefixes: Prefixes<'d>,
    /// From the opcode up to any displacement.
    opcode: &'d [u8],
    has_displacement: bool,
    extended_names: ExtendedNames,
}

struct Output<'t>(&'t mut Vec<u8>);

impl FormatterOutput for Output<'_> {
    fn write(&mut self, text: &str, _: FormatterTextKind) {
        self.0.put(text);
    }
}

fn decoder(bits: u32, code: &[u8], address: u64) -> Decoder<'_> {
    Decoder::with_ip(bits, code, address, DecoderOptions::NO_INVALID_CHECK | DecoderOptions::MPX)
}

impl X86 {
    pub fn new(bits: u32, syntax: Syntax) -> Self {
        let mut formatter: Box<dyn Formatter> = if syntax == Syntax::Att {
            Box::new(GasFormatter::new())
        } else {
            Box::new(IntelFormatter::new())
        };
        formatter.options_mut().set_show_branch_size(false);
        X86 { bits, syntax, formatter }
    }
}

impl Disassembler for X86 {
    fn instruction(&mut self, request: &Request, text: &mut Vec<u8>) -> Shape {
        let shape = |size| Shape { size, bytes_a_group: 1, bytes_a_line: 7 };
        let (waits, code) = mnemonics::split_wait(request.code);
        let prefixes = Prefixes::new(self.bits, code);
        let (prefix_bytes, rest) = code.split_at(prefixes.len());
        if let Some(instruction) = decode_extension(self.bits, prefix_bytes, rest) {
            self.put_extension(&instruction, &prefixes, request, text);
            return shape(prefixes.len() + instruction.length);
        }
        let rewritten = if self.bits == 64 { rewrite_without_extension(code, prefixes.len()) } else { None };
        let code = rewritten.as_ref().map_or(code, |rewritten| &rewritten.code);
        let skipped_byte_count =
            waits + rewritten.as_ref().map_or(0, |rewritten| rewritten.removed_byte_count);
        let mut decoder = decoder(self.bits, code, request.address.wrapping_add(skipped_byte_count as u64));
        let instruction = decoder.decode();
        if decoder.last_error() == iced_x86::DecoderError::NoMoreBytes {
            text.put(".byte ").number(request.code[0].into());
            return shape(1);
        }
        if instruction.is_invalid() {
            text.put("(bad)");
            return shape(1);
        }
        let (bytes, constants) = (&code[..instruction.len()], decoder.get_constant_offsets(&instruction));
        let prefixes = Prefixes::new(self.bits, bytes);
        let end = match constants {
            _ if constants.has_displacement() => constants.displacement_offset(),
            _ if constants.has_immediate() => constants.immediate_offset(),
            _ => bytes.len(),
        };
        let opcode = bytes.get(prefixes.len()..end).unwrap_or_default();
        let extended_names = rewritten.as_ref().map(|rewritten| rewritten.names).unwrap_or_default();
        let decoded = Decoded {
            instruction,
            prefixes,
            opcode,
            has_displacement: constants.has_displacement(),
            extended_names,
        };
        let rex2_text = rewritten.as_ref().and_then(|rewritten| rewritten.rex2_text.as_deref());
        let start = text.len();
        decoded.prefixes.put_unspent(&instruction, rex2_text, text);
        self.put_mnemonic(&decoded, waits != 0, text);
        self.put_operands(&decoded, request, text.len() - start, text);
        shape(skipped_byte_count + bytes.len())
    }
}
