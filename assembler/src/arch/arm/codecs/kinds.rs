//! The vocabulary of the form tables: a short name for each kind of operand.

use super::addresses::Mode;
pub use super::addresses::Mode::*;
use super::constants::Constant;
pub use super::constants::Constant::*;
use super::immediates::{Immediate, Style, Transform};
use super::names::Names;
pub use super::names::Names::*;
use super::registers::{Core, Registers, Writeback};
use super::shifts::Shifts;
use super::targets::Target;
pub use super::targets::Target::*;
use super::vectors::Vector;
use super::{Kind, Lanes};
use crate::arch::arm::operands::ShiftKind;

const ANY: u16 = 0xffff;
const NOT_PC: u16 = 0x7fff;
const NOT_SP: u16 = 0xdfff;
const NOT_SP_OR_PC: u16 = NOT_PC & NOT_SP;
const LOW: u16 = 0xff;

const fn core(arm: u16, thumb: u16, writeback: Writeback) -> Kind {
    Kind::Core(Core { arm, thumb, writeback })
}

const fn among(allowed: u16) -> Kind {
    core(allowed, allowed, Writeback::Never)
}

// Core registers.
pub const R: Kind = among(ANY);
pub const RP: Kind = among(NOT_PC);
/// What most 32-bit Thumb instructions take.
pub const T: Kind = among(NOT_SP_OR_PC);
pub const L: Kind = among(LOW);
pub const SP: Kind = among(1 << 13);
pub const LR: Kind = among(1 << 14);
pub const PC: Kind = among(1 << 15);
pub const EVEN: Kind = among(0x1555);
pub const CARRIED: Kind = core(ANY, NOT_SP_OR_PC, Writeback::Never);
pub const RETURNED: Kind = core(ANY, NOT_SP, Writeback::Never);
pub const MOVED: Kind = core(NOT_PC, NOT_SP_OR_PC, Writeback::Never);
pub const BASE: Kind = core(NOT_PC, NOT_PC, Writeback::Encoded);
pub const VECTOR_BASE: Kind = core(ANY, NOT_PC, Writeback::Encoded);
pub const LOW_BASE: Kind = core(LOW, LOW, Writeback::Implied);
pub const MOVING_BASE: Kind = core(NOT_PC, NOT_PC, Writeback::Always);
pub const MOVING_STACK: Kind = core(1 << 13, 1 << 13, Writeback::Always);
pub const STACK: Kind = Kind::Registers(Registers::Stack);
pub const NEXT: Kind = Kind::Registers(Registers::Next);
pub const FOLLOWING: Kind = Kind::Registers(Registers::Following);
pub const P: Kind = Kind::Registers(Registers::Coprocessor);
pub const C: Kind = Kind::Registers(Registers::CoprocessorRegister);
pub const LIST_OR_USER: Kind = Kind::Registers(Registers::ListOrUser);

pub const fn list(allowed: u16) -> Kind {
    Kind::Registers(Registers::List(allowed))
}

pub const fn only(allowed: u16) -> Kind {
    Kind::Registers(Registers::Only(allowed))
}

// Integers.
const fn unsigned(scale: u8, transform: Transform, style: Style) -> Kind {
    Kind::Immediate(Immediate::Unsigned { scale, transform, style })
}

pub const U: Kind = unsigned(1, Transform::None, Style::Hash);
pub const U2: Kind = unsigned(2, Transform::None, Style::Hash);
pub const U4: Kind = unsigned(4, Transform::None, Style::Hash);
pub const MINUS_U: Kind = unsigned(1, Transform::Minus, Style::Hash);
pub const MINUS_U4: Kind = unsigned(4, Transform::Minus, Style::Hash);
pub const FROM_1: Kind = unsigned(1, Transform::LessOne, Style::Hash);
pub const PLAIN: Kind = unsigned(1, Transform::None, Style::Plain);
pub const OPCODE: Kind = unsigned(1, Transform::None, Style::Opcode);
pub const PC_WORDS: Kind = unsigned(4, Transform::None, Style::FromPc);
pub const OPTION: Kind = unsigned(1, Transform::None, Style::Braces);
pub const MODE: Kind = U;
pub const STACK_MODE: Kind = Kind::Immediate(Immediate::StackMode);
pub const ZERO: Kind = Kind::Immediate(Immediate::Zero);
pub const BYTE: Kind = Kind::Immediate(Immediate::Byte);
pub const LOW_HALF: Kind = Kind::Immediate(Immediate::Half { is_high: false });
pub const HIGH_HALF: Kind = Kind::Immediate(Immediate::Half { is_high: true });
pub const ROTATED: Kind = Kind::Immediate(Immediate::Rotated(Transform::None));
pub const ROTATED_NOT: Kind = Kind::Immediate(Immediate::Rotated(Transform::Not));
pub const ROTATED_MINUS: Kind = Kind::Immediate(Immediate::Rotated(Transform::Minus));
pub const SPREAD: Kind = Kind::Immediate(Immediate::Spread(Transform::None));
pub const SPREAD_NOT: Kind = Kind::Immediate(Immediate::Spread(Transform::Not));
pub const SPREAD_MINUS: Kind = Kind::Immediate(Immediate::Spread(Transform::Minus));
pub const AMOUNT: Kind = Kind::Immediate(Immediate::Amount { most: 31 });
pub const AMOUNT_32: Kind = Kind::Immediate(Immediate::Amount { most: 32 });
pub const WIDTH: Kind = Kind::Immediate(Immediate::Width { is_last_bit: false });
pub const LAST_BIT: Kind = Kind::Immediate(Immediate::Width { is_last_bit: true });

pub const fn hex(digits: u8) -> Kind {
    unsigned(1, Transform::None, Style::Hex(digits))
}

// Shifts.
pub const SHIFT: Kind = Kind::Shift(Shifts::ByConstant { may_rotate: true });
pub const NARROW_SHIFT: Kind = Kind::Shift(Shifts::ByConstant { may_rotate: false });
pub const SHIFT_BY: Kind = Kind::Shift(Shifts::ByRegister);
pub const NARROW_SHIFT_BY: Kind = Kind::Shift(Shifts::ByLowRegister);
pub const LSL: Kind = Kind::Shift(Shifts::Only { kind: ShiftKind::Lsl, least: 0, most: 31, step: 1 });
pub const ASR: Kind = Kind::Shift(Shifts::Only { kind: ShiftKind::Asr, least: 1, most: 32, step: 1 });
pub const SHORT_ASR: Kind = Kind::Shift(Shifts::Only { kind: ShiftKind::Asr, least: 1, most: 31, step: 1 });
pub const ROR: Kind = Kind::Shift(Shifts::Only { kind: ShiftKind::Ror, least: 0, most: 24, step: 8 });
pub const NO_ASR: Kind = Kind::Shift(Shifts::Only { kind: ShiftKind::Asr, least: 0, most: 0, step: 1 });
pub const NO_ROR: Kind = Kind::Shift(Shifts::Only { kind: ShiftKind::Ror, least: 0, most: 0, step: 8 });

// Addresses, labels and keywords.
pub const fn at(mode: Mode) -> Kind {
    Kind::Address(mode)
}

pub const fn to(target: Target) -> Kind {
    Kind::Target(target)
}

pub const fn name(names: Names) -> Kind {
    Kind::Name(names)
}

// Floating point and vectors.
pub const S: Kind = Kind::Vector(Vector::Single { skip: 0 });
pub const NEXT_SINGLE: Kind = Kind::Vector(Vector::Single { skip: 1 });
pub const D: Kind = Kind::Vector(Vector::Double);
pub const Q: Kind = Kind::Vector(Vector::Quad);
pub const SCALAR: Kind = Kind::Vector(Vector::Scalar);
pub const LANE: Kind = Kind::Vector(Vector::Lane);
pub const SINGLES: Kind = Kind::Vector(Vector::Range { is_single: true });
pub const DOUBLES: Kind = Kind::Vector(Vector::Range { is_single: false });
pub const SINGLE_PAIR: Kind = Kind::Vector(Vector::SinglePair);
pub const OPEN: Kind = Kind::Vector(Vector::Base);
pub const STEP: Kind = Kind::Vector(Vector::Step);
pub const LEFT: Kind = vector(Left);
pub const RIGHT: Kind = vector(Right);
pub const NARROWING: Kind = vector(Narrowing);
pub const ELEMENT: Kind = vector(Element);
pub const ELEMENT_SIZE: Kind = vector(ElementSize);
pub const VECTOR_FRACTION: Kind = vector(VectorFraction);
pub const FLOAT: Kind = vector(Float);
pub const FLOAT_ZERO: Kind = vector(FloatZero);
pub const SINGLE_BITS: Kind = vector(SingleBits);
pub const DOUBLE_BITS: Kind = vector(DoubleBits);
pub const WHOLE_VECTOR: Kind = vector(Whole);

pub const fn vector(constant: Constant) -> Kind {
    Kind::VectorConstant(constant)
}

pub const fn fraction(size: u8) -> Kind {
    vector(Fraction(size))
}

pub const fn whole(count: u8, stride: u8) -> Kind {
    Kind::Vector(Vector::Structure { count, stride, lanes: Lanes::Whole })
}

pub const fn lanes(count: u8, stride: u8) -> Kind {
    Kind::Vector(Vector::Structure { count, stride, lanes: Lanes::One(0) })
}

pub const fn all_lanes(count: u8, stride: u8) -> Kind {
    Kind::Vector(Vector::Structure { count, stride, lanes: Lanes::All })
}

pub const fn aligned<const N: usize>(sizes: [u8; N]) -> Kind {
    let mut all = [sizes[0]; 4];
    all.split_at_mut(N).0.copy_from_slice(&sizes);
    Kind::Vector(Vector::Alignment(all))
}
