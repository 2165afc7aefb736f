//! Operands in AT&T and Intel syntax.

use std::sync::LazyLock;

use iced_x86::{
    EncodingKind, Formatter, Instruction, IntelFormatter, Mnemonic, OpKind, Register, RoundingControl,
};
use rcc_assembler::x86_decoder::DecodedAddress;

use super::memory::get_size_keyword;
use super::prefixes::is_offset_form;
use super::{Decoded, Request, Syntax, X86};
use crate::text::Text;

/// The names of iced-x86's registers without `%`, by their number in its enumeration.
static REGISTER_NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut formatter = IntelFormatter::new();
    Register::values().map(|register| formatter.format_register(register).into()).collect()
});

fn get_register_name(register: Register) -> Option<&'static str> {
    (register != Register::None).then(|| REGISTER_NAMES[register as usize].as_str())
}

impl X86 {
    /// `written` is the length of the prefixes and the mnemonic.
    pub(super) fn put_operands(
        &mut self,
        decoded: &Decoded,
        request: &Request,
        written: usize,
        text: &mut Vec<u8>,
    ) {
        let (instruction, is_att) = (&decoded.instruction, self.syntax == Syntax::Att);
        let count = self.shown_operands(instruction);
        let implied = self.implied_registers(instruction);
        if count != 0 || !implied.is_empty() {
            text.blanks(7_usize.saturating_sub(written).max(1));
        }
        let is_shift_by_one = matches!(decoded.opcode.first(), Some(0xd0 | 0xd1));
        let keeps_order =
            !is_att || instruction.mnemonic() == Mnemonic::Enter || instruction.mnemonic() == Mnemonic::Bound;
        let rounded = rounding(instruction).map(|mode| (last_register(instruction, is_att), mode));
        let start = text.len();
        let put_implied = |this: &mut Self, text: &mut Vec<u8>| {
            for &register in implied {
                this.put_register(text.put(if text.len() == start { "" } else { "," }), register);
            }
        };
        if is_att {
            put_implied(self, text);
        }
        for place in 0..count {
            let operand = if keeps_order { place } else { count - 1 - place };
            if operand == 0 && goes_without_saying(instruction) {
                continue;
            }
            if is_shift_by_one && operand == 1 {
                text.put(if is_att { "$1" } else { ",1" });
                continue;
            }
            text.put(if text.len() == start { "" } else { "," });
            let mode = rounded.filter(|rounded| rounded.0 == operand).map(|rounded| rounded.1);
            mode.filter(|_| is_att).map(|mode| text.put(mode).put(","));
            self.put_operand(decoded, operand, request, text);
            mode.filter(|_| !is_att).map(|mode| text.put(mode));
            if operand == 0 && instruction.has_op_mask() {
                self.put_register(text.put("{"), instruction.op_mask())
                    .put(if instruction.zeroing_masking() { "}{z}" } else { "}" });
            }
        }
        if !is_att {
            put_implied(self, text);
        }
        if instruction.is_ip_rel_memory_operand() {
            (request.put_address)(text.put("        # "), instruction.ip_rel_memory_address());
        }
    }

    /// Registers that are shown although the encoding does not name them.
    fn implied_registers(&self, instruction: &Instruction) -> &'static [Register] {
        use Register::*;
        match instruction.mnemonic() {
            Mnemonic::Nop if self.is_resized_nop(instruction) => {
                if self.bits == 16 {
                    &[EAX, EAX]
                } else {
                    &[AX, AX]
                }
            }
            Mnemonic::Blendvps | Mnemonic::Blendvpd | Mnemonic::Pblendvb | Mnemonic::Sha256rnds2 => &[XMM0],
            _ if self.syntax == Syntax::Intel => &[],
            Mnemonic::Monitor | Mnemonic::Monitorx if self.bits == 64 => &[RAX, ECX, EDX],
            Mnemonic::Monitor | Mnemonic::Monitorx => &[EAX, ECX, EDX],
            Mnemonic::Mwait => &[EAX, ECX],
            Mnemonic::Mwaitx => &[EAX, ECX, EBX],
            _ => &[],
        }
    }

    /// A mnemonic such as `cmpltsd` stands for the last operand.
    fn shown_operands(&mut self, instruction: &Instruction) -> u32 {
        let count = instruction.op_count();
        let may_be_named = count >= 3 && instruction.op_kind(count - 1) == OpKind::Immediate8;
        let is_shown =
            |at| self.formatter.get_formatter_operand(instruction, at).is_ok_and(|place| place.is_some());
        count - u32::from(may_be_named && !Some(count - 1).is_some_and(is_shown))
    }

    fn put_operand(&mut self, decoded: &Decoded, operand: u32, request: &Request, text: &mut Vec<u8>) {
        let (instruction, is_att) = (&decoded.instruction, self.syntax == Syntax::Att);
        let is_indirect = instruction.is_call_near_indirect()
            || instruction.is_jmp_near_indirect()
            || instruction.is_call_far_indirect()
            || instruction.is_jmp_far_indirect();
        text.put(if is_att && is_indirect { "*" } else { "" });
        let dollar = if is_att { "$" } else { "" };
        let mut string = |segment, base: Register| {
            let address = DecodedAddress {
                base: get_register_name(base),
                address_size: base.size() as u8,
                ..DecodedAddress::default()
            };
            // 64-bit code has no use for the default segments.
            let segment = if self.bits == 64 && segment < Register::FS { Register::None } else { segment };
            self.put_memory(&address, get_register_name(segment), select_size_keyword(instruction), text);
        };
        let source = decoded.prefixes.segment(instruction).unwrap_or(Register::DS);
        match instruction.op_kind(operand) {
            OpKind::MemorySegSI => string(source, Register::SI),
            OpKind::MemorySegESI => string(source, Register::ESI),
            OpKind::MemorySegRSI => string(source, Register::RSI),
            OpKind::MemoryESDI => string(Register::ES, Register::DI),
            OpKind::MemoryESEDI => string(Register::ES, Register::EDI),
            OpKind::MemoryESRDI => string(Register::ES, Register::RDI),
            OpKind::MemorySegDI | OpKind::MemorySegEDI | OpKind::MemorySegRDI => {}
            OpKind::Memory if instruction.mnemonic() == Mnemonic::Xlatb => {
                string(source, instruction.memory_base())
            }
            OpKind::Memory => {
                let segment = decoded.prefixes.segment(instruction).and_then(get_register_name);
                self.put_memory(&self.address(decoded), segment, select_size_keyword(instruction), text);
            }
            OpKind::Register => self.put_register_operand(decoded, operand, text),
            OpKind::NearBranch16 | OpKind::NearBranch32 | OpKind::NearBranch64 => {
                (request.put_address)(text, instruction.near_branch_target())
            }
            kind @ (OpKind::FarBranch16 | OpKind::FarBranch32) => {
                let offset = if kind == OpKind::FarBranch16 {
                    instruction.far_branch16().into()
                } else {
                    instruction.far_branch32()
                };
                text.put(dollar)
                    .number(instruction.far_branch_selector().into())
                    .put(if is_att { ",$" } else { ":" })
                    .number(offset.into());
            }
            kind => {
                let mask = match kind {
                    OpKind::Immediate8to16 => u16::MAX.into(),
                    OpKind::Immediate8to32 => u32::MAX.into(),
                    _ => u64::MAX,
                };
                text.put(dollar).number(instruction.try_immediate(operand).unwrap_or(0) & mask);
            }
        }
    }

    fn put_register_operand(&mut self, decoded: &Decoded, operand: u32, text: &mut Vec<u8>) {
        let (instruction, is_att) = (&decoded.instruction, self.syntax == Syntax::Att);
        let register = instruction.op_register(operand);
        if let Some(name) = decoded.extended_names.operands[operand as usize] {
            self.put_register_name(text, name);
        } else if register.is_st() {
            // Of two operands, the one that the opcode implies has no number.
            let implied = u32::from(matches!(decoded.opcode.first(), Some(0xdc | 0xde)));
            text.put(if is_att { "%st" } else { "st" });
            if instruction.op_count() == 1 || operand != implied {
                text.put([b'(', b'0' + register.number() as u8, b')']);
            }
        } else if is_att
            && register == Register::DX
            && matches!(decoded.opcode.first(), Some(0x6c..=0x6f | 0xec..=0xef))
        {
            text.put("(%dx)");
        } else {
            self.put_register(text, register);
        }
    }

    fn put_register<'t>(&mut self, text: &'t mut Vec<u8>, register: Register) -> &'t mut Vec<u8> {
        match (self.formatter.format_register(register), register.is_dr() && self.syntax == Syntax::Att) {
            (name, true) => text.put(name.replace("dr", "db")),
            (name, false) => text.put(name),
        }
    }

    fn address(&self, decoded: &Decoded) -> DecodedAddress {
        let instruction = &decoded.instruction;
        let size = match (self.bits, decoded.prefixes.has_address_size()) {
            (64, false) => 8,
            (16, false) | (32, true) => 2,
            _ => 4,
        };
        let (base, index) = (instruction.memory_base(), instruction.memory_index());
        let has_index = index != Register::None
            || size != 2 && !is_offset_form(instruction) && self.shows_zero_index(decoded);
        let displacement = match instruction.memory_displacement64() {
            target if instruction.is_ip_rel_memory_operand() => {
                (target.wrapping_sub(instruction.next_ip()) as i32).into()
            }
            value => (value << (64 - 8 * size)) as i64 >> (64 - 8 * size),
        };
        let zero_index = has_index.then_some(if size == 8 { "riz" } else { "eiz" });
        let mut whole = *instruction;
        whole.set_is_broadcast(false);
        let data_size = instruction.memory_size().size() as u16;
        let full_size = whole.memory_size().size() as u16;
        // A narrowing conversion has `%xmm` as its destination for several source lengths, and a test has a mask.
        let destination = instruction.op0_register();
        let has_one_register = instruction.op_kinds().filter(|&kind| kind == OpKind::Register).count() == 1;
        DecodedAddress {
            base: decoded.extended_names.base.or(get_register_name(base)),
            index: decoded.extended_names.index.or(get_register_name(index)).or(zero_index),
            scale: instruction.memory_index_scale() as u8,
            displacement: decoded.has_displacement.then_some(displacement),
            is_rip_relative: instruction.is_ip_rel_memory_operand(),
            address_size: size,
            data_size,
            broadcast_count: instruction.is_broadcast().then(|| full_size / data_size.max(1)),
            is_count_ambiguous: has_one_register
                && (destination.is_k() || destination.is_xmm() && is_narrowing(instruction.mnemonic())),
        }
    }

    /// Whether there is a SIB byte without an index, which the operand could have done without.
    fn shows_zero_index(&self, decoded: &Decoded) -> bool {
        let opcode_size = match (decoded.instruction.encoding(), decoded.opcode) {
            (EncodingKind::EVEX, _) => 5,
            (EncodingKind::VEX, [0xc5, ..]) | (EncodingKind::Legacy, [0x0f, 0x38 | 0x3a, ..]) => 3,
            (EncodingKind::VEX | EncodingKind::XOP, _) => 4,
            (_, [0x0f, ..]) => 2,
            _ => 1,
        };
        let Some(&[modrm, sib, ..]) = decoded.opcode.get(opcode_size..) else { return false };
        let is_absolute = self.bits == 64 && decoded.instruction.memory_base() == Register::None;
        modrm & 7 == 4 && (sib >> 6 != 0 || sib & 7 != 4 && !is_absolute)
    }
}

/// Whether the first operand is left out: the top of the x87 stack, or the destination of a masked move.
fn goes_without_saying(instruction: &Instruction) -> bool {
    use Mnemonic::*;
    let is_on_stack =
        matches!(instruction.mnemonic(), Fxch | Fcom | Fcomp | Fucom | Fucomp) && instruction.op_count() == 2;
    is_on_stack || matches!(instruction.mnemonic(), Maskmovq | Maskmovdqu | Vmaskmovdqu)
}

fn is_narrowing(mnemonic: Mnemonic) -> bool {
    use Mnemonic::*;
    matches!(
        mnemonic,
        Vcvtpd2dq
            | Vcvtpd2udq
            | Vcvttpd2dq
            | Vcvttpd2udq
            | Vcvtpd2ps
            | Vcvtqq2ps
            | Vcvtuqq2ps
            | Vcvtneps2bf16
            | Vcvtdq2ph
            | Vcvtudq2ph
            | Vcvtps2phx
            | Vcvtpd2ph
            | Vcvtqq2ph
            | Vcvtuqq2ph
    )
}

fn select_size_keyword(instruction: &Instruction) -> Option<&'static str> {
    use Mnemonic::*;
    match instruction.mnemonic() {
        Lgdt | Lidt | Sgdt | Sidt | Lddqu | Vlddqu | Ldtilecfg | Sttilecfg | Invpcid | Wrssd | Wrssq
        | Wrussd | Wrussq => None,
        Cmpxchg16b | Invept | Invvpid => Some("OWORD"),
        Invlpg => Some("BYTE"),
        _ if is_offset_form(instruction) => None,
        _ => get_size_keyword(instruction.memory_size().size() as u16),
    }
}

fn rounding(instruction: &Instruction) -> Option<&'static str> {
    match instruction.rounding_control() {
        RoundingControl::RoundToNearest => Some("{rn-sae}"),
        RoundingControl::RoundDown => Some("{rd-sae}"),
        RoundingControl::RoundUp => Some("{ru-sae}"),
        RoundingControl::RoundTowardZero => Some("{rz-sae}"),
        RoundingControl::None => instruction.suppress_all_exceptions().then_some("{sae}"),
    }
}

/// The operand that the rounding mode stands beside. In AT&T syntax that is never an integer source.
fn last_register(instruction: &Instruction, is_att: bool) -> u32 {
    let suits = |&at: &u32| {
        instruction.op_kind(at) == OpKind::Register && !(is_att && instruction.op_register(at).is_gpr())
    };
    (0..instruction.op_count()).rev().find(suits).unwrap_or(0)
}
