//! The integer operands of core instructions.

use super::{Encoder, Fit, OUT_OF_RANGE, Pending, Printer, Remark, require};
use crate::arch::arm::fixups::{GroupUser, Insertion};
use crate::arch::arm::forms::{BitField, Slot};
use crate::arch::arm::operands::{Operand, Operator, Shape};

#[derive(Clone, Copy)]
pub enum Immediate {
    /// A multiple of `scale`, as large as the field allows.
    Unsigned {
        scale: u8,
        transform: Transform,
        style: Style,
    },
    Zero,
    /// Eight bits, which may be a byte of an address.
    Byte,
    /// Sixteen bits, which may be half of an address.
    Half {
        is_high: bool,
    },
    /// A32's byte rotated by an even amount.
    Rotated(Transform),
    /// Thumb's byte that is shifted or repeated.
    Spread(Transform),
    /// A shift from 1 to `most`.
    Amount {
        most: u8,
    },
    /// The width of the bit field that starts at the operand before.
    Width {
        is_last_bit: bool,
    },
    /// A processor mode, with a bit above it for `!`.
    StackMode,
}

/// How the encoded number comes from the written one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transform {
    None,
    Not,
    Minus,
    LessOne,
}

#[derive(Clone, Copy)]
pub enum Style {
    Hash,
    Plain,
    Braces,
    /// Written plain, and printed in braces.
    Opcode,
    /// Printed with the address that it gives.
    FromPc,
    Hex(u8),
}

impl Transform {
    #[inline]
    fn apply(self, value: i32) -> u32 {
        match self {
            Transform::None => value as u32,
            Transform::Not => !value as u32,
            Transform::Minus => value.wrapping_neg() as u32,
            Transform::LessOne => value.wrapping_sub(1) as u32,
        }
    }
}

const INVALID_CONSTANT: &str = "invalid constant";

impl Immediate {
    pub const fn shape(self) -> Shape {
        match self {
            Immediate::Unsigned { style: Style::Braces, .. } => Shape::Option,
            Immediate::StackMode => Shape::Mode,
            _ => Shape::Value,
        }
    }

    #[inline(never)]
    pub fn encode(&self, encoder: &mut Encoder, slot: &Slot, operand: &Operand) -> Fit {
        if let Some(operator) = operand.operator {
            return self.encode_part(encoder, &slot.field, operand, operator);
        }
        let stand_in = match *self {
            Immediate::Unsigned { transform: Transform::LessOne, .. }
            | Immediate::Amount { .. }
            | Immediate::Width { .. } => 1,
            Immediate::Zero => -1,
            _ => 0,
        };
        let number = encoder.number(operand, stand_in)?;
        require(!slot.is_literal || encoder.pending.is_none(), INVALID_CONSTANT)?;
        let value = match *self {
            Immediate::Unsigned { scale, transform, .. } => {
                let value = transform.apply(number);
                require(value & u32::from(scale - 1) == 0, "immediate value is not suitably aligned")?;
                value >> scale.trailing_zeros()
            }
            Immediate::Zero => return require(number == 0, OUT_OF_RANGE).map(|()| 0),
            Immediate::Byte | Immediate::Half { .. } => number as u32,
            Immediate::Rotated(transform) => rotated(transform.apply(number)).ok_or(INVALID_CONSTANT)?,
            Immediate::Spread(transform) => spread(transform.apply(number)).ok_or(INVALID_CONSTANT)?,
            Immediate::Amount { most } => {
                require((1..=most.into()).contains(&number), "shift expression is too large")?;
                number as u32 % 32
            }
            Immediate::Width { is_last_bit } => {
                let first = encoder.last_number;
                require(number > 0, OUT_OF_RANGE)?;
                require(first + number as u32 <= 32, "bit-field extends past end of register")?;
                number as u32 - 1 + if is_last_bit { first } else { 0 }
            }
            Immediate::StackMode => {
                require((0..32).contains(&number), OUT_OF_RANGE)?;
                number as u32 | u32::from(operand.writes_back) << 5
            }
        };
        encoder.last_number = value;
        slot.field.pack(value).ok_or(OUT_OF_RANGE)
    }

    /// An operand with a relocation operator.
    #[inline(never)]
    fn encode_part(
        self,
        encoder: &mut Encoder,
        field: &BitField,
        operand: &Operand,
        operator: Operator,
    ) -> Fit {
        const ADD: u32 = 4;
        let is_thumb = encoder.is_thumb;
        let (insertion, low_bit, mask) = match (self, operator) {
            (Immediate::Half { is_high: false }, Operator::Lower16) => {
                (Insertion::Half { is_high: false, is_thumb }, 0, 0xffff)
            }
            (Immediate::Half { is_high: true }, Operator::Upper16) => {
                (Insertion::Half { is_high: true, is_thumb }, 16, 0xffff)
            }
            (Immediate::Byte, Operator::Byte(number)) => (Insertion::Byte(number), 8 * number, 0xff),
            (Immediate::Rotated(Transform::None), Operator::Group { .. })
                if encoder.bits >> 21 & 15 == ADD =>
            {
                return encoder
                    .postpone(Pending::Part(Insertion::group(GroupUser::Sum, operator)?))
                    .map(|()| 0);
            }
            _ => return Err("this relocation operator is not allowed here"),
        };
        match operand.value.as_constant() {
            Some(value) => field.pack((value >> low_bit) as u32 & mask).ok_or(OUT_OF_RANGE),
            None => encoder.postpone(Pending::Part(insertion)).map(|()| 0),
        }
    }

    pub fn print(self, printer: &mut Printer, value: u32) -> Option<()> {
        let number = match self {
            Immediate::Unsigned { style: Style::Plain, .. } => {
                printer.remark = printer.is_thumb.then_some(Remark::Number(value.into()));
                return printer.decimal(value).done();
            }
            Immediate::Unsigned { style: Style::FromPc, .. } => {
                let (register, address) =
                    (printer.field(8, 3), printer.literal_base().wrapping_add(4 * value));
                return printer.put("#").decimal(4 * value).remark(Remark::Adr { register, address }).done();
            }
            Immediate::Unsigned { style: Style::Braces | Style::Opcode, .. } => {
                return printer.put("{").decimal(value).put("}").done();
            }
            Immediate::Unsigned { style: Style::Hex(digits), .. } => {
                return printer.format(format_args!("0x{value:00$x}", usize::from(digits))).done();
            }
            Immediate::Unsigned { transform: Transform::LessOne, .. } => value + 1,
            Immediate::Unsigned { scale, .. } => value * u32::from(scale),
            Immediate::Zero | Immediate::Byte | Immediate::Half { .. } | Immediate::StackMode => value,
            Immediate::Rotated(_) => {
                let number = (value & 0xff).rotate_right(value >> 8 << 1);
                printer.remark(Remark::Number((number as i32).into())).put("#");
                if rotated(number) != Some(value) {
                    return printer.decimal(value & 0xff).put(", ").decimal(value >> 8 << 1).done();
                }
                return printer.decimal(number as i32).done();
            }
            Immediate::Spread(_) => match value >> 8 {
                pattern @ ..4 => (value & 0xff) * REPETITIONS[pattern as usize],
                _ => (value & 0x7f | 0x80).rotate_right(value >> 7),
            },
            Immediate::Amount { most } if value == 0 => (most == 32).then_some(32)?,
            Immediate::Amount { .. } => value,
            Immediate::Width { is_last_bit: false } => value + 1,
            Immediate::Width { is_last_bit: true } => value.checked_sub(printer.last_number)? + 1,
        };
        printer.last_number = number;
        printer.put("#").decimal(number).remark(Remark::Number(number.into())).done()
    }
}

/// The twelve bits that stand for `value` in A32, with the least rotation.
#[inline]
pub fn rotated(value: u32) -> Option<u32> {
    (0..16)
        .find(|half| value.rotate_left(2 * half) <= 0xff)
        .map(|half| half << 8 | value.rotate_left(2 * half))
}

const REPETITIONS: [u32; 4] = [1, 0x0001_0001, 0x0100_0100, 0x0101_0101];

/// The twelve bits that stand for `value` in Thumb.
#[inline]
fn spread(value: u32) -> Option<u32> {
    if value <= 0xff {
        return Some(value);
    }
    let rotation = value.leading_zeros() + 8;
    if value.rotate_left(rotation) <= 0xff {
        return Some(rotation << 7 | value.rotate_left(rotation) & 0x7f);
    }
    let byte = (value | value >> 8) & 0xff;
    (1..4).find(|&pattern| byte * REPETITIONS[pattern as usize] == value).map(|pattern| pattern << 8 | byte)
}

/// A number of up to sixteen bits, in the places that wide Thumb instructions have for it.
pub fn thumb_half(value: u32) -> u32 {
    const FIELD: BitField = BitField::new(&[(0, 8), (12, 3), (26, 1), (16, 4)]);
    FIELD.pack(value & 0xffff).unwrap_or_default()
}
