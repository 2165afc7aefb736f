//! Operands as they are written, before a form gives them a place in an instruction.

mod lists;
mod parse;
mod registers;

pub use parse::OperandReader;
pub use registers::{Aliases, Bank, LR, PC, Register, SP};

use crate::expr::Expr;

pub const MOST_OPERANDS: usize = 6;

#[derive(Clone, Copy)]
pub struct Operand {
    pub form: Form,
    /// Its one expression: a constant, a label, an offset or the amount of a shift.
    pub value: Expr,
    pub operator: Option<Operator>,
    /// `!` follows it.
    pub writes_back: bool,
    /// As in `d0.s16`.
    pub element: Type,
}

impl Operand {
    pub const EMPTY: Operand = Operand {
        form: Form::Value,
        value: Expr::constant(0),
        operator: None,
        writes_back: false,
        element: Type::NONE,
    };
}

#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Form {
    /// The operand is its value.
    Value,
    /// The value holds the bits of an `f64`.
    Float,
    Register(u8),
    Scalar {
        register: u8,
        lane: u8,
    },
    Shift(Shift),
    Address(Address),
    CoreList {
        registers: u16,
        /// `^` follows it.
        is_user: bool,
    },
    VectorList(VectorList),
    Word(Word),
}

/// `lsl #value` or `lsl r1`.
#[derive(Clone, Copy)]
pub struct Shift {
    pub kind: ShiftKind,
    pub register: Option<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ShiftKind {
    Lsl,
    Lsr,
    Asr,
    Ror,
    Rrx,
}

#[derive(Clone, Copy)]
pub struct Address {
    pub base: u8,
    pub indexing: Indexing,
    /// Without one, the operand's value is the offset.
    pub index: Option<u8>,
    /// Applies to the index, by the operand's value.
    pub shift: Option<ShiftKind>,
    /// The index is subtracted, or the offset was written `-0`.
    pub is_negative: bool,
    /// In bytes, as in `[r0:128]`; 0 if none is given.
    pub alignment: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Indexing {
    /// `[r0]`
    Bare,
    /// `[r0, offset]`
    Offset,
    /// `[r0, offset]!`
    Before,
    /// `[r0], offset`
    After,
    /// `[r0], {option}`
    Unindexed,
}

/// Evenly spaced single or double registers.
#[derive(Clone, Copy)]
pub struct VectorList {
    pub is_single: bool,
    pub first: u8,
    pub count: u8,
    pub stride: u8,
    pub lanes: Lanes,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Lanes {
    /// `d0`
    #[default]
    Whole,
    /// `d0[]`
    All,
    /// `d0[1]`
    One(u8),
}

/// A keyword such as `cpsr_f`, in lower case. One too long to be any is empty.
#[derive(Clone, Copy)]
pub struct Word {
    bytes: [u8; 12],
    length: u8,
}

impl Word {
    fn new(text: &[u8]) -> Word {
        let mut word = Word { bytes: [0; 12], length: 0 };
        if let Some(room) = word.bytes.get_mut(..text.len()) {
            room.copy_from_slice(text);
            room.make_ascii_lowercase();
            word.length = text.len() as u8;
        }
        word
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.bytes[..self.length.into()]).unwrap_or_default()
    }
}

/// What a relocation operator such as `:lower16:` asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Lower16,
    Upper16,
    /// `:lower0_7:` to `:upper8_15:`.
    Byte(u8),
    /// `:pc_g0_nc:` to `:sb_g2:`.
    Group {
        is_from_pc: bool,
        number: u8,
        is_checked: bool,
    },
    Plt,
    TlsCall,
}

/// A data type such as `.s16`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Type {
    /// One of `isufp`, or 0.
    pub letter: u8,
    pub bits: u8,
}

impl Type {
    pub const NONE: Type = Type { letter: 0, bits: 0 };

    /// Gives [`Type::NONE`] if `text` is no type.
    pub const fn parse(text: &[u8]) -> Type {
        let (letter, digits) = match text {
            [letter @ b'A'..=b'z', digits @ ..] => (letter.to_ascii_lowercase(), digits),
            _ => (0, text),
        };
        match (letter, digits) {
            (b'f', []) => Type { letter, bits: 32 },
            (b'd', []) => Type { letter: b'f', bits: 64 },
            (0 | b'i' | b's' | b'u' | b'f' | b'p', [b'8']) => Type { letter, bits: 8 },
            (0 | b'i' | b's' | b'u' | b'f' | b'p', b"16" | b"32" | b"64") => {
                Type { letter, bits: (digits[0] - b'0') * 10 + digits[1] - b'0' }
            }
            _ => Type::NONE,
        }
    }

    pub const fn named(name: &str) -> Type {
        Type::parse(name.as_bytes())
    }

    pub const fn is_some(self) -> bool {
        self.bits != 0
    }

    /// Whether `given` may be written for this type: it is the same, or says more.
    #[inline]
    pub fn admits(self, given: Type) -> bool {
        self.bits == given.bits
            && (self.letter == given.letter
                || self.letter == 0
                || (self.letter == b'i' && matches!(given.letter, b's' | b'u')))
    }
}

/// What an operand looks like.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Core = 1,
    Single,
    Double,
    Quad,
    Coprocessor,
    CoprocessorRegister,
    Scalar,
    Value,
    /// `=value`
    Literal,
    /// `{value}`
    Option,
    /// `#value`, perhaps followed by `!`.
    Mode,
    Shift,
    Address,
    CoreList,
    VectorList,
    Word,
}

/// A set of [`Shape`]s.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shapes(u32);

impl Shapes {
    pub const NONE: Shapes = Shapes(0);

    #[inline]
    fn has(self, shape: Shape) -> bool {
        self.0 & 1 << shape as u32 != 0
    }

    #[inline]
    fn has_register(self) -> bool {
        self.0 & ((1 << Shape::Value as u32) - 1) != 0
    }
}

/// The shapes of a list of operands, packed so that one comparison rules a form out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Signature(u32);

impl Signature {
    pub const EMPTY: Signature = Signature(0);
    const BITS: usize = 5;
    const MASK: u32 = (1 << Self::BITS) - 1;

    #[inline]
    pub const fn with(self, index: usize, shape: Shape) -> Signature {
        let shift = index * Self::BITS;
        Signature(self.0 & !(Self::MASK << shift) | (shape as u32) << shift)
    }

    /// The same, for an operand that has no shape yet.
    #[inline(always)]
    pub fn and(self, index: usize, shape: Shape) -> Signature {
        Signature(self.0 | (shape as u32) << (index * Self::BITS))
    }

    pub fn has(self, index: usize, shape: Shape) -> bool {
        self.with(index, shape) == self
    }

    pub const fn add_to(self, expects: &mut [Shapes; MOST_OPERANDS]) {
        let mut index = 0;
        while index < MOST_OPERANDS {
            expects[index].0 |= 1 << (self.0 >> (index * Self::BITS) & Self::MASK) & !1;
            index += 1;
        }
    }
}

/// A set of core registers for each of the first operands.
#[derive(Clone, Copy)]
pub struct RegisterMap(u64);

impl RegisterMap {
    pub const EMPTY: RegisterMap = RegisterMap(0);

    /// Each operand's register, or its base.
    #[inline(always)]
    pub fn of(operands: &[Operand]) -> RegisterMap {
        let bit = |index: usize| match operands.get(index).map(|operand| &operand.form) {
            Some(Form::Register(number) | Form::Address(Address { base: number, .. })) => 1 << (number % 16),
            _ => 0,
        };
        (0..3).fold(RegisterMap::EMPTY, |map, index| map.and(index, bit(index)))
    }

    #[inline(always)]
    pub const fn and(self, index: usize, registers: u16) -> RegisterMap {
        RegisterMap(self.0 | (registers as u64).unbounded_shl(u16::BITS * index as u32))
    }

    #[inline(always)]
    pub fn meets(self, other: RegisterMap) -> bool {
        self.0 & other.0 != 0
    }
}
