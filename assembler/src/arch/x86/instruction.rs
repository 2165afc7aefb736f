//! An instruction as written, in terms that both syntaxes share.

use super::operands::Operands;
use super::relocations::Specifier;
use super::table::form::{Register, Width};
use crate::error::{Result, ensure};
use crate::expr::Expr;

#[derive(Clone, Default)]
pub struct Instruction<'t> {
    /// The mnemonic as typed.
    pub name: &'t [u8],
    pub prefixes: Prefixes,
    pub wishes: Wishes,
    pub operands: Operands,
    pub decorations: Decorations,
}

#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Operand {
    Register(Register),
    Memory(Address),
    Immediate(Value),
    Target(Value),
    /// Fills the unused place of [`Operands`] that has this index. Places that were all alike would be set by memset.
    Absent(#[expect(dead_code)] u8),
}

/// An expression, and the relocation that a suffix such as `@PLT` asks for.
#[derive(Clone, Copy, Default)]
pub struct Value {
    pub expr: Expr,
    pub specifier: Option<Specifier>,
}

impl Value {
    #[inline]
    pub fn as_constant(&self) -> Option<i64> {
        self.expr.as_constant().filter(|_| self.specifier.is_none())
    }
}

#[derive(Clone, Copy, Default)]
pub struct Address {
    pub segment: Option<Register>,
    pub base: Option<Register>,
    pub index: Option<Register>,
    pub scale_power: u8,
    pub displacement: Value,
    /// The bytes it covers, if Intel syntax gave them.
    pub size: Option<u16>,
}

impl Address {
    pub fn is_absolute(&self) -> bool {
        self.base.is_none() && self.index.is_none()
    }

    /// The address size that its registers imply.
    #[inline]
    pub fn width(&self) -> Option<Width> {
        self.base.or(self.index).and_then(|register| register.class.width())
    }
}

impl Instruction<'_> {
    #[inline]
    pub fn addresses(&self) -> impl Iterator<Item = &Address> {
        self.operands
            .iter()
            .filter_map(|operand| if let Operand::Memory(address) = operand { Some(address) } else { None })
    }

    /// The register operands, and the base and index registers of the memory operands.
    pub fn list_all_registers(&self) -> impl Iterator<Item = Register> {
        self.registers().chain(self.addresses().flat_map(|address| [address.base, address.index]).flatten())
    }

    pub fn has_extended_gpr(&self) -> bool {
        self.list_all_registers().any(|register| register.number >= 16 && register.class.width().is_some())
    }

    pub fn has_high_vector_register(&self) -> bool {
        self.list_all_registers().any(|register| register.number >= 16 && register.class.width().is_none())
    }

    pub fn registers(&self) -> impl Iterator<Item = Register> {
        self.operands.iter().filter_map(|operand| {
            if let Operand::Register(register) = operand { Some(*register) } else { None }
        })
    }
}

/// The groups of prefixes, in the order in which GNU as writes them. An instruction has at most one of each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Wait,
    Segment,
    AddressSize,
    OperandSize,
    Repeat,
    Lock,
    Rex,
}

/// A prefix whose byte has several meanings, each for its own instructions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Repeat,
    Bnd,
    Acquire,
    Release,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Prefixes {
    /// A byte for each [`Group`], or zero, the first lowest.
    pub bytes: u64,
    pub purpose: Option<Purpose>,
    pub is_notrack: bool,
}

pub const WAIT: u8 = 0x9b;
pub const ADDRESS_SIZE: u8 = 0x67;
pub const OPERAND_SIZE: u8 = 0x66;
pub const REP: u8 = 0xf3;
pub const REPNE: u8 = 0xf2;
pub const LOCK: u8 = 0xf0;

/// By the number of the segment register: `es`, `cs`, `ss`, `ds`, `fs`, `gs`.
pub const SEGMENTS: [u8; 6] = [0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65];
/// Before a conditional jump, these two segments are hints.
pub const NOT_TAKEN: u8 = SEGMENTS[1];
pub const TAKEN: u8 = SEGMENTS[3];

pub const REX2: u8 = 0xd5;
pub const REX: u8 = 0x40;
pub const REX_W: u8 = 8;
pub const REX_R: u8 = 4;
pub const REX_X: u8 = 2;
pub const REX_B: u8 = 1;

impl Prefixes {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.bytes == 0
    }

    #[inline]
    pub fn get(&self, group: Group) -> u8 {
        (self.bytes >> (8 * group as u8)) as u8
    }

    #[inline]
    pub fn has(&self, group: Group) -> bool {
        self.get(group) != 0
    }

    #[inline]
    pub fn set(&mut self, group: Group, byte: u8) {
        self.bytes ^= u64::from(self.get(group) ^ byte) << (8 * group as u8);
    }

    /// REX prefixes merge, unless they have a bit in common.
    #[inline]
    pub fn add(&mut self, group: Group, byte: u8) -> Result {
        let old = self.get(group);
        ensure!(
            if group == Group::Rex { old & byte & !REX == 0 } else { old == 0 },
            "same type of prefix used twice"
        );
        self.set(group, old | byte);
        Ok(())
    }
}

/// What pseudo-prefixes such as `{vex3}` ask of the encoding.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Wishes {
    /// Some pseudo-prefix was read.
    pub is_present: bool,
    pub scheme: Option<WishedScheme>,
    pub displacement: Option<Width>,
    pub direction: Option<Direction>,
    pub rex: RexRequest,
    /// `{nf}`
    pub suppresses_flags: bool,
    /// `{noimm8s}`
    pub excludes_short_immediate: bool,
    /// `{nooptimize}`
    pub disables_optimization: bool,
    /// The bits of `{dfv=...}`, as in EVEX.vvvv: OF, SF, ZF and CF from the highest.
    pub default_flags: u8,
}

/// The prefix that a legacy encoding has even if its W, R, X and B bits are all clear.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum RexRequest {
    #[default]
    None,
    Rex,
    Rex2,
    /// REX2, because an operand uses one of the general registers 16 to 31.
    ExtendedGpr,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WishedScheme {
    Vex,
    LongVex,
    Evex,
}

/// Which of two encodings an operation between registers takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Load,
    Store,
    /// Whichever is not the usual one.
    Other,
}

/// AVX-512's additions to operands.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Decorations {
    /// Some were read, which one test then tells.
    pub is_present: bool,
    pub mask: Option<u8>,
    pub is_zeroing: bool,
    pub broadcast: Option<Broadcast>,
    pub rounding: Option<Rounding>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Broadcast {
    /// `{1to8}`
    Times(u8),
    /// `dword bcst`, which leaves the count to the other operands.
    Implied,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    /// Numbered as in the encoding: nearest, down, up, toward zero.
    Mode(u8),
    /// `{sae}`
    NoExceptions,
}
