//! The operation's name: iced-x86's, unless GNU has another.

use std::collections::HashSet;
use std::sync::LazyLock;

use iced_x86::{Code, EncodingKind, FormatMnemonicOptions, Instruction, Mnemonic, OpKind};

use super::prefixes::is_offset_form;
use super::{Decoded, Output, Syntax, X86};
use crate::text::Text;

/// `fwait` and an x87 instruction after it are shown as one. Gives the size of the first, and the code after it.
pub fn split_wait(code: &[u8]) -> (usize, &[u8]) {
    if let [0x9b, 0xd8..=0xdf, ..] = code { (1, &code[1..]) } else { (0, code) }
}

/// These came later than their EVEX forms, which the bare names stand for.
fn has_later_vex_form(mnemonic: Mnemonic) -> bool {
    use Mnemonic::*;
    matches!(
        mnemonic,
        Vpdpbusd | Vpdpbusds | Vpdpwssd | Vpdpwssds | Vpmadd52huq | Vpmadd52luq | Vcvtneps2bf16
    )
}

/// Whether the instruction uses nothing of EVEX's, so that its text alone would be assembled with VEX.
fn needs_evex_prefix(decoded: &Decoded) -> bool {
    let &[0x62, p0, _, p2, ..] = decoded.opcode else { return false };
    let instruction = &decoded.instruction;
    let has_high_rm = p0 & 0x40 == 0 && !instruction.op_kinds().any(|kind| kind == OpKind::Memory);
    // Only V' (inverted) and the low L bit may be set in the last byte.
    let is_plain = p2 & !0x20 == 8 && p0 & 0x10 != 0 && !has_high_rm && !decoded.extended_names.is_any();
    let has_mask_operand = (0..instruction.op_count()).any(|operand| instruction.op_register(operand).is_k());
    is_plain && instruction.encoding() == EncodingKind::EVEX && !has_mask_operand && has_vex_form(instruction)
}

/// Whether the operation had a VEX form before its EVEX form.
fn has_vex_form(instruction: &Instruction) -> bool {
    static VEX_MNEMONICS: LazyLock<HashSet<Mnemonic>> = LazyLock::new(|| {
        Code::values().filter(|code| code.encoding() == EncodingKind::VEX).map(Code::mnemonic).collect()
    });
    use Mnemonic::*;
    let mnemonic = instruction.mnemonic();
    let has_memory = instruction.op_kinds().any(|kind| kind == OpKind::Memory);
    let is_evex_only_form = match mnemonic {
        Vpbroadcastb | Vpbroadcastw | Vpbroadcastd | Vpbroadcastq => instruction.op1_register().is_gpr(),
        Vpermq | Vpermpd => instruction.op2_kind() != OpKind::Immediate8,
        Vpsllw | Vpslld | Vpsllq | Vpsrlw | Vpsrld | Vpsrlq | Vpsraw | Vpsrad | Vpslldq | Vpsrldq => {
            has_memory && instruction.op2_kind() == OpKind::Immediate8
        }
        _ => has_later_vex_form(mnemonic),
    };
    !is_evex_only_form && VEX_MNEMONICS.contains(&mnemonic)
}

impl X86 {
    pub(super) fn put_mnemonic(&mut self, decoded: &Decoded, waits: bool, text: &mut Vec<u8>) {
        let instruction = &decoded.instruction;
        if needs_evex_prefix(decoded) {
            text.put("{evex} ");
        }
        if let Some(name) = self.own_name(instruction) {
            text.put(name);
            return;
        }
        if instruction.encoding() == EncodingKind::VEX && has_later_vex_form(instruction.mnemonic()) {
            text.put("{vex} ");
        }
        let (mut plain, start) = (*instruction, text.len());
        plain.set_segment_prefix(iced_x86::Register::None);
        self.formatter.format_mnemonic_options(&plain, &mut Output(text), FormatMnemonicOptions::NO_PREFIXES);
        // Prefixes that iced makes up have been shown already.
        let last_word = text[start..].iter().rposition(|&byte| byte == b' ').map_or(0, |blank| blank + 1);
        text.drain(start..start + last_word);
        if waits && text[start..].starts_with(b"fn") {
            text.remove(start + 1);
        }
        if instruction.mnemonic() == Mnemonic::Sal {
            text[start + 1] = b'h';
        }
        let loads_table = matches!(
            instruction.mnemonic(),
            Mnemonic::Lgdt | Mnemonic::Lidt | Mnemonic::Sgdt | Mnemonic::Sidt
        );
        if loads_table && self.bits != 64 && text.ends_with(b"t") {
            text.put(if self.bits == 16 {
                "w"
            } else if self.syntax == Syntax::Att {
                "l"
            } else {
                "d"
            });
        }
        if self.syntax == Syntax::Intel && instruction.is_string_instruction() {
            text.pop();
        }
        text.put(decoded.prefixes.branch_hint(instruction));
    }

    /// Whether it is `nop` with an operand-size prefix.
    pub(super) fn is_resized_nop(&self, instruction: &Instruction) -> bool {
        instruction.code() == if self.bits == 16 { Code::Nopd } else { Code::Nopw }
    }

    fn own_name(&self, instruction: &Instruction) -> Option<&'static str> {
        let is_att = self.syntax == Syntax::Att;
        Some(match (instruction.code(), instruction.mnemonic()) {
            _ if instruction.op_kinds().any(|kind| kind == OpKind::Immediate64) => "movabs",
            _ if is_offset_form(instruction) && instruction.memory_displ_size() == 8 => "movabs",
            _ if self.is_resized_nop(instruction) => "xchg",
            (_, Mnemonic::Pcmpestri64) => "pcmpestriq",
            (_, Mnemonic::Pcmpestrm64) => "pcmpestrmq",
            (_, Mnemonic::Vpcmpestri64) => "vpcmpestriq",
            (_, Mnemonic::Vpcmpestrm64) => "vpcmpestrmq",
            (Code::Wait, _) => "fwait",
            (Code::Retfq | Code::Retfq_imm16, _) if !is_att => "retfq",
            (_, Mnemonic::Retf) if !is_att => "retf",
            (_, Mnemonic::Xlatb) => "xlat",
            (_, Mnemonic::Pushfd | Mnemonic::Pushfq) if self.bits != 16 => "pushf",
            (_, Mnemonic::Popfd | Mnemonic::Popfq) if self.bits != 16 => "popf",
            (_, Mnemonic::Pushad) if self.bits != 16 => "pusha",
            (_, Mnemonic::Popad) if self.bits != 16 => "popa",
            (_, Mnemonic::Iretd) if self.bits != 16 => "iret",
            (Code::Call_rm32 | Code::Call_rm64, _) if self.bits != 16 => "call",
            (Code::Jmp_rm32 | Code::Jmp_rm64, _) if self.bits != 16 => "jmp",
            (Code::Push_rm32 | Code::Push_rm64, _) if self.bits != 16 => "push",
            (Code::Pop_rm32 | Code::Pop_rm64, _) if self.bits != 16 => "pop",
            (Code::Call_rm16, _) if self.bits == 16 => "call",
            (Code::Jmp_rm16, _) if self.bits == 16 => "jmp",
            (Code::Push_rm16, _) if self.bits == 16 => "push",
            (Code::Pop_rm16, _) if self.bits == 16 => "pop",
            (Code::Nopq, _) => "nop",
            (Code::Call_m1632, _) if is_att && self.bits != 16 => "lcall",
            (Code::Jmp_m1632, _) if is_att && self.bits != 16 => "ljmp",
            (Code::Retfd | Code::Retfd_imm16, _) if is_att && self.bits != 16 => "lret",
            (_, Mnemonic::Cvtsi2sd) if self.bits != 64 => "cvtsi2sd",
            (_, Mnemonic::Cvtsi2ss) if self.bits != 64 => "cvtsi2ss",
            (_, Mnemonic::Vcvtsi2sd) if self.bits != 64 => "vcvtsi2sd",
            (_, Mnemonic::Vcvtsi2ss) if self.bits != 64 => "vcvtsi2ss",
            (_, Mnemonic::Vcvtusi2sd) if self.bits != 64 => "vcvtusi2sd",
            (_, Mnemonic::Vcvtusi2ss) if self.bits != 64 => "vcvtusi2ss",
            (_, Mnemonic::Vcvtsi2sh) if self.bits != 64 => "vcvtsi2sh",
            (_, Mnemonic::Vcvtusi2sh) if self.bits != 64 => "vcvtusi2sh",
            // The PadLock instructions show their mandatory `rep`, which `xstore` may lack.
            (_, Mnemonic::Xstore) => "xstore-rng",
            (_, Mnemonic::Xcryptecb) => "repz xcrypt-ecb",
            (_, Mnemonic::Xcryptcbc) => "repz xcrypt-cbc",
            (_, Mnemonic::Xcryptctr) => "repz xcrypt-ctr",
            (_, Mnemonic::Xcryptcfb) => "repz xcrypt-cfb",
            (_, Mnemonic::Xcryptofb) => "repz xcrypt-ofb",
            (_, Mnemonic::Xsha1) => "repz xsha1",
            (_, Mnemonic::Xsha256) => "repz xsha256",
            (_, Mnemonic::Montmul) => "repz montmul",
            (_, Mnemonic::Call) if !is_att => "call",
            (_, Mnemonic::Jmp) if !is_att => "jmp",
            _ => return None,
        })
    }
}
