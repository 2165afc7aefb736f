//! One way to encode an instruction. The build script fills a table with these, and shares this file.

use super::features::Feature;
pub use super::shape::Shape;

/// The size of the code, and so of its default operands and addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Bits16,
    /// 16-bit code from a 32-bit compiler: calls and pushes are 32 bits wide.
    Bits16Gcc,
    Bits32,
    Bits64,
}

/// A set of [`Mode`]s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Modes(pub u8);

impl Modes {
    pub const fn has(self, mode: Mode) -> bool {
        self.0 >> mode as u8 & 1 != 0
    }
}

/// The order of operands, and which of two names some x87 instructions go by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Att,
    AttWithIntelMnemonics,
    Intel,
}

/// The size of an operand or address, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Width {
    Byte = 1,
    Word = 2,
    Dword = 4,
    Qword = 8,
}

/// A family of registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    R8,
    R16,
    R32,
    R64,
    Xmm,
    Ymm,
    Zmm,
    Mmx,
    Mask,
    Stack,
    Segment,
    Control,
    Debugging,
    Test,
    Bound,
    Tile,
}

impl Class {
    pub const ALL: [Class; 16] = {
        use Class::*;
        [R8, R16, R32, R64, Xmm, Ymm, Zmm, Mmx, Mask, Stack, Segment, Control, Debugging, Test, Bound, Tile]
    };

    /// These share a bit of a [`Shape`].
    pub const fn is_rare(self) -> bool {
        self as u8 >= Class::Mmx as u8
    }

    /// The size of a general register.
    pub const fn width(self) -> Option<Width> {
        match self {
            Class::R8 => Some(Width::Byte),
            Class::R16 => Some(Width::Word),
            Class::R32 => Some(Width::Dword),
            Class::R64 => Some(Width::Qword),
            _ => None,
        }
    }
}

/// What one operand of a form may be, and where it is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Unused,
    Register(Class, Place),
    /// This very register, which the opcode implies.
    Fixed(Class, u8),
    RegisterOrMemory(Class),
    Memory(Addressing),
    Immediate(Constant),
    Target(Span),
}

/// The field that holds a register's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Reg,
    Rm,
    RegAndRm,
    Vvvv,
    InOpcode,
    /// The high half of a trailing byte.
    Is4,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressing {
    ModRm,
    /// Always with a SIB byte, and never relative to the instruction pointer.
    Sib,
    /// With an index register of this class.
    Vector(Class),
    /// A bare address as wide as the address size.
    Offset,
    /// Implied by the opcode: at the general register with this number.
    Implied(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constant {
    /// Implied by the opcode.
    Exactly(u8),
    /// The low half of the [`Place::Is4`] byte.
    Nibble,
    /// Of this size, whatever the operand size.
    Sized(Width),
    /// A byte that is sign-extended to the operand size.
    Extended,
    /// Four bytes that are sign-extended, whatever the operand size.
    SignedDword,
    /// Of the operand size, up to 32 bits.
    Full,
}

/// How far a branch reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    Short,
    Near,
    /// Short where that reaches, and otherwise near.
    Either,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scheme {
    Legacy,
    /// A legacy opcode that exists only with a REX2 prefix.
    Rex2,
    Vex,
    Xop,
    Evex,
}

/// A prefix that is part of the opcode, numbered as in VEX.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpcodePrefix {
    Absent,
    OperandSize,
    Rep,
    Repne,
}

/// The opcode of `nop`, which is also that of `xchg` with the accumulator.
pub const NOP: u16 = 0x90;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u32 {
        /// The W bit is set.
        const W = 1;
        const IGNORES_W = 1 << 1;
        const IGNORES_LENGTH = 1 << 2;
        /// A `wait` instruction goes first.
        const WAITS = 1 << 3;
        const LOCK = 1 << 4;
        const REPEAT = 1 << 5;
        const BND = 1 << 6;
        const NOTRACK = 1 << 7;
        const ACQUIRE = 1 << 8;
        const RELEASE = 1 << 9;
        const MASK = 1 << 10;
        const NEEDS_MASK = 1 << 11;
        const ZEROING = 1 << 12;
        const ROUNDING = 1 << 13;
        const NO_EXCEPTIONS = 1 << 14;
        /// No two of its vector registers may be the same.
        const DISTINCT = 1 << 15;
        /// Its destination may not be one of its sources.
        const DISTINCT_DESTINATION = 1 << 16;
        /// Its address is computed but not used.
        const ADDRESS_ONLY = 1 << 17;
        /// Its `vvvv` register stands for a group of four.
        const QUAD_GROUP = 1 << 18;
        /// Only for AMD's or Intel's kind of 64-bit mode.
        const AMD64 = 1 << 19;
        const INTEL64 = 1 << 20;
        /// W counts only in 64-bit mode.
        const IGNORES_W_OUTSIDE_64 = 1 << 21;
        /// The EVEX form of an operation that also has a legacy or VEX form.
        const PROMOTED = 1 << 22;
        /// EVEX.ND is set: `vvvv` is a new destination, or the destination's upper bits are zeroed.
        const ND = 1 << 23;
        /// `{nf}` may set EVEX.NF, which suppresses the update of the status flags.
        const OPTIONAL_NF = 1 << 24;
        /// EVEX.NF is part of the opcode.
        const FIXED_NF = 1 << 25;
        /// A legacy opcode that a REX2 prefix cannot precede.
        const NO_REX2 = 1 << 26;
        /// Disabled unless `.arch` or `-march` names its extension.
        const OPT_IN = 1 << 27;
        /// Its destination stands for an even-odd pair of tiles.
        const TILE_PAIR = 1 << 28;
        /// It pushes or pops two registers, neither of which may be `%rsp`.
        const STACK_PAIR = 1 << 29;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    pub operation: OperationName,
    /// In Intel's order: the destination first.
    pub slots: [Slot; 5],
    pub scheme: Scheme,
    pub prefix: OpcodePrefix,
    /// Numbered as in VEX: none, 0F, 0F38, 0F3A and so on.
    pub map: u8,
    /// One byte, or two when the second is a fixed ModRM byte.
    pub opcode: u16,
    /// The ModRM `reg` field, where no operand fills it.
    pub digit: u8,
    /// A fixed last byte.
    pub trailer: Option<u8>,
    /// Decides the operand-size prefix and the size of a full immediate.
    pub size: Option<Width>,
    pub address_size: Option<Width>,
    /// The L bits.
    pub length: u8,
    /// The bytes that a memory operand covers, or 0 if it may be given any size.
    pub memory_size: u16,
    /// The size of a broadcast element, or 0 if it has none.
    pub element_size: u8,
    /// What EVEX multiplies a one-byte displacement by.
    pub scale: u8,
    pub traits: Traits,
    pub features: [Feature; 2],
    /// The source condition code (EVEX.SCC) of `ccmp` and `ctest`.
    pub condition: Option<u8>,
    pub digest: Digest,
}

/// The EVEX opcode map of the legacy instructions that APX promotes.
pub const PROMOTED_LEGACY_MAP: u8 = 4;

impl Form {
    /// A legacy form with opcode 0 and no operands.
    pub const EMPTY: Form = Form {
        operation: OperationName { offset: 0, length: 0 },
        slots: [Slot::Unused; 5],
        scheme: Scheme::Legacy,
        prefix: OpcodePrefix::Absent,
        map: 0,
        opcode: 0,
        digit: 0,
        trailer: None,
        size: None,
        address_size: None,
        length: 0,
        memory_size: 0,
        element_size: 0,
        scale: 1,
        traits: Traits::empty(),
        features: [Feature::BASE; 2],
        condition: None,
        digest: Digest {
            reg: Digest::NO_OPERAND,
            rm: Digest::NO_OPERAND,
            vvvv: Digest::NO_OPERAND,
            is4: Digest::NO_OPERAND,
            has_modrm: false,
            has_register_in_opcode: false,
            values: OperandSet(0),
            doubtful: OperandSet(0),
            opcode_bytes: 0,
            opcode_length: 0,
        },
    };
}

/// A form's canonical mnemonic, without a suffix, as a range of the generated `OPERATION_NAMES`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OperationName {
    pub offset: u16,
    pub length: u8,
}

/// A row of `extensions.txt` in the disassembler's index, which is sorted by `key`.
#[derive(Clone, Copy, Debug)]
pub struct DecoderEntry {
    pub key: u16,
    pub form: u16,
    pub modes: Modes,
    /// The AT&T suffix to show when a memory operand leaves the size ambiguous.
    pub suffix: Option<u8>,
}

impl DecoderEntry {
    /// `opcode` is the first opcode byte, without any register number.
    pub const fn compute_key(scheme: Scheme, map: u8, opcode: u8) -> u16 {
        (scheme as u16) << 13 | (map as u16) << 8 | opcode as u16
    }
}

/// What follows from the rest of a form, worked out at build time so that using it takes no search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Digest {
    /// The operand that fills each field, by its index, or [`Digest::NO_OPERAND`]. `rm` may be the opcode's low bits.
    pub reg: u8,
    pub rm: u8,
    pub vvvv: u8,
    pub is4: u8,
    /// It has a ModRM byte even if no operand is memory.
    pub has_modrm: bool,
    pub has_register_in_opcode: bool,
    /// The operands that are immediates or targets.
    pub values: OperandSet,
    /// The operands that may have the right [`Shape`] without being memory, and yet not fit.
    pub doubtful: OperandSet,
    /// With any escape bytes, the first byte lowest.
    pub opcode_bytes: u32,
    pub opcode_length: u8,
}

impl Digest {
    pub const NO_OPERAND: u8 = u8::MAX;
}

/// A bit for each operand. As an iterator, it gives their indexes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OperandSet(pub u8);

impl Iterator for OperandSet {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let index = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(index)
    }
}

/// A form under one of its names.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub refuses: Shape,
    pub form: u16,
    /// Where the name fits forms of several sizes and no operand tells which: the modes in which this is
    /// not the one to take, and those in which taking it is a guess.
    pub passed_over_in: Modes,
    pub guessed_in: Modes,
}

impl Candidate {
    pub const fn accepts(&self, shape: Shape) -> bool {
        self.refuses.0 & shape.0 == 0
    }
}

/// What a name says about its operands before any form is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Usual,
    /// AT&T syntax keeps Intel's order.
    Unreversed,
    /// `(%dx)` may stand for a port.
    Port,
    /// A bare address is where to go, not what to load.
    Branch,
    /// `{dfv=...}` may precede the operands.
    Conditional,
}

/// A name's candidates: those that take no immediate or target, then the others, each in GNU's order of preference.
#[derive(Clone, Copy, Debug)]
pub struct Mnemonic {
    pub first: u16,
    pub count: u8,
    pub count_without_values: u8,
    pub reading: Reading,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(4))]
pub struct Register {
    pub class: Class,
    pub number: u8,
    pub oddity: Oddity,
}

/// What sets a register apart from the one of the same class and number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Oddity {
    Plain,
    /// `%ah` and its kin, which no REX prefix can go with.
    HighByte,
    /// `%spl` and its kin.
    NeedsRex,
    InstructionPointer,
    /// `%eiz` and `%riz`, which ask for a SIB byte with no index.
    NoIndex,
    /// Intel syntax's name for no segment override.
    Flat,
}
