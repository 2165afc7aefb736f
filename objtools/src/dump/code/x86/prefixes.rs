//! Prefixes that are shown as words: those that the mnemonic and the operands do not account for.

use iced_x86::{FlowControl, Instruction, Mnemonic, OpKind, Register};

use crate::text::Text;

const SEGMENTS: [(u8, Register, &str); 6] = [
    (0x26, Register::ES, "es"),
    (0x2e, Register::CS, "cs"),
    (0x36, Register::SS, "ss"),
    (0x3e, Register::DS, "ds"),
    (0x64, Register::FS, "fs"),
    (0x65, Register::GS, "gs"),
];
const OPERAND_SIZE: u8 = 0x66;
const ADDRESS_SIZE: u8 = 0x67;
const LOCK: u8 = 0xf0;
const REPNE: u8 = 0xf2;
const REP: u8 = 0xf3;
const MAX_PREFIX_COUNT: usize = 14;

pub struct Prefixes<'p> {
    bits: u32,
    /// The whole instruction.
    bytes: &'p [u8],
    count: usize,
}

impl<'p> Prefixes<'p> {
    pub fn new(bits: u32, bytes: &'p [u8]) -> Self {
        let is_prefix = |byte: &&u8| match **byte {
            OPERAND_SIZE | ADDRESS_SIZE | LOCK | REPNE | REP => true,
            0x40..=0x4f => bits == 64,
            byte => SEGMENTS.iter().any(|segment| segment.0 == byte),
        };
        Prefixes { bits, bytes, count: bytes.iter().take(MAX_PREFIX_COUNT).take_while(is_prefix).count() }
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn has_address_size(&self) -> bool {
        self.bytes[..self.count].contains(&ADDRESS_SIZE)
    }

    /// The segment that a memory operand shows. In 64-bit code only two have any effect.
    pub fn segment(&self, instruction: &Instruction) -> Option<Register> {
        match instruction.segment_prefix() {
            Register::None => None,
            Register::DS if is_indirect_branch(instruction) => None,
            segment @ (Register::FS | Register::GS) => Some(segment),
            segment => (self.bits != 64).then_some(segment),
        }
    }

    /// `,pt` or `,pn` for a conditional jump.
    pub fn branch_hint(&self, instruction: &Instruction) -> &'static str {
        match instruction.segment_prefix() {
            Register::DS if instruction.is_jcc_short_or_near() => ",pt",
            Register::CS if instruction.is_jcc_short_or_near() => ",pn",
            _ => "",
        }
    }

    /// Writes the prefixes of an instruction from the assembler's rows, and returns its memory operand's segment.
    pub fn put_unused(
        &self,
        used_prefixes: &[u8],
        has_memory: bool,
        text: &mut Vec<u8>,
    ) -> Option<&'static str> {
        let mut segment = None;
        for prefix in self.bytes[..self.count].iter().filter(|prefix| !used_prefixes.contains(prefix)) {
            match (*prefix, SEGMENTS.iter().find(|row| row.0 == *prefix)) {
                (_, Some(&(_, register, name)))
                    if has_memory && (self.bits != 64 || register >= Register::FS) =>
                {
                    segment = Some(name);
                    continue;
                }
                (_, Some((_, _, name))) => text.put(name),
                (ADDRESS_SIZE, _) if has_memory => continue,
                (ADDRESS_SIZE, _) => text.put(if self.bits == 32 { "addr16" } else { "addr32" }),
                (OPERAND_SIZE, _) => text.put(if self.bits == 16 { "data32" } else { "data16" }),
                (LOCK, _) => text.put("lock"),
                (REPNE, _) => text.put("repnz"),
                (REP, _) => text.put("repz"),
                (rex, _) => put_rex(rex, text),
            }
            .put(" ");
        }
        segment
    }

    /// `rex2_text` stands for the REX prefix, if that was made from a REX2 prefix.
    pub fn put_unspent(&self, instruction: &Instruction, rex2_text: Option<&str>, text: &mut Vec<u8>) {
        for (at, &prefix) in self.bytes[..self.count].iter().enumerate() {
            let is_repeated = self.bytes[at + 1..self.count].contains(&prefix);
            let is_idle = || is_repeated || self.without(prefix, instruction) == *instruction;
            match prefix {
                LOCK => text.put("lock"),
                REPNE | REP if self.without(prefix, instruction).code() == instruction.code() => {
                    text.put(repeat_name(prefix, instruction))
                }
                OPERAND_SIZE if is_idle() => text.put(if self.bits == 16 { "data32" } else { "data16" }),
                ADDRESS_SIZE if is_idle() || is_offset_form(instruction) => {
                    text.put(if self.bits == 32 { "addr16" } else { "addr32" })
                }
                0x40..=0x4f if let Some(rex2_text) = rex2_text => {
                    text.put(rex2_text);
                    continue;
                }
                0x40..=0x4f if is_idle() => put_rex(prefix, text),
                _ => match SEGMENTS.iter().find(|segment| segment.0 == prefix) {
                    Some((_, Register::DS, _)) if is_indirect_branch(instruction) => text.put("notrack"),
                    Some(&(_, segment, name))
                        if is_repeated || !self.shows_elsewhere(segment, instruction) =>
                    {
                        text.put(name)
                    }
                    _ => continue,
                },
            }
            .put(" ");
        }
    }

    fn shows_elsewhere(&self, segment: Register, instruction: &Instruction) -> bool {
        let takes_segment = |kind| {
            matches!(kind, OpKind::Memory | OpKind::MemorySegSI | OpKind::MemorySegESI | OpKind::MemorySegRSI)
        };
        !self.branch_hint(instruction).is_empty()
            || self.segment(instruction) == Some(segment) && instruction.op_kinds().any(takes_segment)
    }

    /// The instruction without a prefix, ending where it did. If that is the same, the prefix does nothing.
    fn without(&self, prefix: u8, instruction: &Instruction) -> Instruction {
        let (prefixes, rest) = self.bytes.split_at(self.count);
        let (mut bytes, kept) = ([0; 16], prefixes.iter().filter(|&&byte| byte != prefix).chain(rest));
        let size = bytes.iter_mut().zip(kept).map(|(place, &byte)| *place = byte).count();
        super::decoder(self.bits, &bytes, instruction.next_ip().wrapping_sub(size as u64)).decode()
    }
}

fn put_rex(prefix: u8, text: &mut Vec<u8>) -> &mut Vec<u8> {
    text.put(if prefix == 0x40 { "rex" } else { "rex." });
    let letters = [(8, "W"), (4, "R"), (2, "X"), (1, "B")].into_iter().filter(|(bit, _)| prefix & bit != 0);
    letters.fold(text, |text, (_, letter)| text.put(letter))
}

/// `mov` between the accumulator and a bare address.
pub fn is_offset_form(instruction: &Instruction) -> bool {
    use iced_x86::Code::*;
    (Mov_AL_moffs8 as u32..=Mov_moffs64_RAX as u32).contains(&(instruction.code() as u32))
}

fn is_indirect_branch(instruction: &Instruction) -> bool {
    instruction.is_call_near_indirect() || instruction.is_jmp_near_indirect()
}

fn repeat_name(prefix: u8, instruction: &Instruction) -> &'static str {
    use Mnemonic::*;
    let compares =
        matches!(instruction.mnemonic(), Cmpsb | Cmpsw | Cmpsd | Cmpsq | Scasb | Scasw | Scasd | Scasq);
    let is_branch = !matches!(
        instruction.flow_control(),
        FlowControl::Next | FlowControl::Interrupt | FlowControl::Exception
    );
    match prefix {
        REPNE if instruction.has_xacquire_prefix() => "xacquire",
        REPNE if is_branch => "bnd",
        REPNE => "repnz",
        _ if instruction.has_xrelease_prefix() => "xrelease",
        _ if instruction.is_string_instruction() && !compares => "rep",
        _ => "repz",
    }
}
