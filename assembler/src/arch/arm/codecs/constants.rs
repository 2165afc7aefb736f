//! The constants of floating-point and vector instructions.

use super::{Encoder, Fit, OUT_OF_RANGE, Printer, Remark, require};
use crate::arch::arm::forms::BitField;
use crate::arch::arm::operands::{Form, Operand};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Constant {
    /// Shifts, whose field also gives the element size.
    Left,
    Right,
    Narrowing,
    /// An index into a vector, encoded in bytes.
    Element,
    ElementSize,
    /// The fraction bits of a fixed-point number of this size.
    Fraction(u8),
    VectorFraction,
    /// A float that fits in eight bits.
    Float,
    FloatZero,
    /// The same, given as the bits of a literal.
    SingleBits,
    DoubleBits,
    /// A byte spread over a vector, for `vmov`, `vmvn`, `vorr` or `vbic`, `vorn` or `vand`, and a literal.
    Move,
    MoveNot,
    Bits,
    BitsNot,
    Whole,
}

const BYTE: BitField = BitField::new(&[(0, 4), (16, 3), (24, 1)]);
const INVERTED: u32 = 1 << 5;
const FLOAT_MODE: u32 = 15;
const BYTE_MODE: u32 = 14;

impl Constant {
    #[inline(never)]
    pub fn encode(self, encoder: &mut Encoder, field: &BitField, operand: &Operand) -> Fit {
        let number = operand.value.as_constant().filter(|_| operand.operator.is_none());
        let number = number.ok_or("constant expression required")?;
        let float = matches!(operand.form, Form::Float).then(|| f64::from_bits(number as u64));
        let size = i64::from(encoder.element_bits);
        let within = |least: i64, most: i64| {
            require(float.is_none() && (least..=most).contains(&number), OUT_OF_RANGE)
        };
        let value = match self {
            Constant::Left => within(0, size - 1).map(|()| size + number)?,
            Constant::Right => within(1, size).map(|()| 2 * size - number)?,
            Constant::Narrowing => within(1, size / 2).map(|()| size - number)?,
            Constant::Element => within(0, 15).map(|()| number * size / 8)?,
            Constant::ElementSize => within(size, size).map(|()| 0)?,
            Constant::Fraction(size) => {
                within((size == 32).into(), size.into()).map(|()| i64::from(size) - number)?
            }
            Constant::VectorFraction => within(1, 32).map(|()| 32 - number)?,
            Constant::FloatZero => {
                require(number == 0, "only zero is allowed as an immediate here").map(|()| 0)?
            }
            Constant::Float => small_float(float.unwrap_or_else(|| integer_as_float(number)))?.into(),
            Constant::SingleBits => {
                small_float(float.unwrap_or(f32::from_bits(number as u32).into()))?.into()
            }
            Constant::DoubleBits => small_float(f64::from_bits(number as u64))?.into(),
            Constant::Move if encoder.is_float => {
                return match float.unwrap_or_else(|| integer_as_float(number)) {
                    zero if zero == 0.0 => moved(u64::from((zero as f32).to_bits()), 32, false),
                    float => small_float(float).map(|byte| spread(byte, FLOAT_MODE)),
                };
            }
            Constant::Whole => return moved(number as u64, 64, false),
            _ => {
                require(float.is_none(), "an integer is expected")?;
                require(
                    size == 64 || (-(1 << (size - 1))..1 << size).contains(&number),
                    "immediate has bits set outside the operand size",
                )?;
                let (number, size) = (number as u64, encoder.element_bits);
                return match self {
                    Constant::Bits => combined(number, size),
                    Constant::BitsNot => combined(!number, size),
                    _ => moved(number, size, self == Constant::MoveNot),
                };
            }
        };
        field.pack(value as u32).ok_or(OUT_OF_RANGE)
    }

    pub fn print(self, printer: &mut Printer, value: u32) -> Option<()> {
        let size = printer.element_bits;
        let number = match self {
            Constant::Left => (value / size == 1).then(|| value - size)?,
            Constant::Right => (value / size == 1).then(|| 2 * size - value)?,
            Constant::Narrowing => (2 * value / size == 1).then(|| size - value)?,
            Constant::Element => (size == 8).then_some(value)?,
            Constant::ElementSize => size,
            Constant::Fraction(size) => u32::from(size).checked_sub(value)?,
            Constant::VectorFraction => 32 - value,
            Constant::FloatZero => return printer.put("#0.0").done(),
            Constant::Float => {
                return printer.put("#").decimal(value).remark(Remark::Float(single_bits(value))).done();
            }
            _ => return self.print_vector(printer),
        };
        printer.remark = (self == Constant::Left).then_some(Remark::Number(number.into()));
        printer.put("#").decimal(number).done()
    }

    fn print_vector(self, printer: &mut Printer) -> Option<()> {
        let (byte, mode, is_inverted) = (BYTE.unpack(printer.bits), printer.field(8, 4), printer.bit(5));
        let kind = match mode {
            ..12 if mode % 2 == 1 => Constant::Bits,
            ..BYTE_MODE if is_inverted => Constant::MoveNot,
            _ => Constant::Move,
        };
        let (size, number) = match mode {
            ..8 => (32, u64::from(byte << (mode / 2 * 8))),
            8..12 => (16, u64::from(byte << (mode / 2 % 2 * 8))),
            12 => (32, u64::from(byte << 8 | 0xff)),
            13 => (32, u64::from(byte << 16 | 0xffff)),
            BYTE_MODE if is_inverted => {
                (64, (0..8).map(|bit| (u64::from(byte >> bit & 1) * 0xff) << (8 * bit)).sum())
            }
            BYTE_MODE => (8, byte.into()),
            _ => (!is_inverted).then_some((32, single_bits(byte).into()))?,
        };
        (kind == self && size == printer.element_bits && printer.is_float == (mode == FLOAT_MODE))
            .then_some(())?;
        match size {
            64 => printer.format(format_args!("#0x{number:016x}")),
            _ if printer.is_float => printer.format(format_args!("#{}", f32::from_bits(number as u32))),
            _ => printer.put("#").decimal(number as u32 as i32),
        };
        printer.remark =
            (size < 64).then_some(Remark::Bits { number: number as u32, digits: size as u8 / 4 });
        Some(())
    }
}

/// A large integer is taken for the bits of a float.
fn integer_as_float(number: i64) -> f64 {
    if number > 0xffff { f32::from_bits(number as u32).into() } else { number as f64 }
}

/// The bits of the float that a byte stands for.
fn single_bits(byte: u32) -> u32 {
    (byte & 0x80) << 24 | if byte & 0x40 == 0 { 0x4000_0000 } else { 0x3e00_0000 } | (byte & 0x3f) << 19
}

fn small_float(float: f64) -> Fit {
    let bits = (float as f32).to_bits();
    let byte = bits >> 24 & 0x80 | bits >> 19 & 0x7f;
    require(f64::from(f32::from_bits(single_bits(byte))) == float, "immediate out of range").map(|()| byte)
}

fn spread(byte: u32, mode: u32) -> u32 {
    BYTE.pack(byte).unwrap_or_default() | mode << 8
}

/// `number` is `size` bits wide. If its halves are equal, it is also that half at half the size.
fn narrowings(number: u64, size: u32) -> impl Iterator<Item = (u64, u32)> {
    let halved = |&(number, size): &(u64, u32)| {
        let half = size / 2;
        (size > 8 && number >> half == number & ((1 << half) - 1)).then_some((number >> half, half))
    };
    std::iter::successors(Some((number & u64::MAX >> (64 - size), size)), halved)
}

/// The modes that put one byte somewhere in an element of 16 or 32 bits.
fn one_byte(number: u64, size: u32) -> Option<u32> {
    let first_mode = [(32, 0), (16, 8)].into_iter().find(|&(other, _)| other == size)?.1;
    let place = (0..size / 8).find(|place| number & !(0xff << (8 * place)) == 0)?;
    Some(spread((number >> (8 * place)) as u32, first_mode + 2 * place))
}

fn combined(number: u64, size: u32) -> Fit {
    let (number, size) = if size == 8 { ((number & 0xff) * 0x101, 16) } else { (number, size) };
    narrowings(number, size)
        .find_map(|(number, size)| one_byte(number, size))
        .map(|bits| bits | 1 << 8)
        .ok_or(OUT_OF_RANGE)
}

/// Tries the opposite instruction if this one cannot make the number.
fn moved(number: u64, size: u32, is_inverted: bool) -> Fit {
    let attempt = |number: u64, is_inverted: bool| {
        let bytes = number.to_le_bytes();
        if size == 64 && bytes.iter().all(|byte| matches!(byte, 0 | 0xff)) {
            let mask = bytes.iter().rev().fold(0, |mask, &byte| mask << 1 | u32::from(byte & 1));
            return (!is_inverted).then(|| spread(mask, BYTE_MODE) | INVERTED);
        }
        let bits = narrowings(number, size).find_map(|(number, size)| match size {
            8 => (!is_inverted).then(|| spread(number as u32, BYTE_MODE)),
            32 if number & !0xff00 == 0xff && number != 0xff => Some(spread(number as u32 >> 8, 12)),
            32 if number & !0xff_0000 == 0xffff => Some(spread(number as u32 >> 16, 13)),
            _ => one_byte(number, size),
        })?;
        Some(bits | if is_inverted { INVERTED } else { 0 })
    };
    attempt(number, is_inverted).or_else(|| attempt(!number, !is_inverted)).ok_or(OUT_OF_RANGE)
}
