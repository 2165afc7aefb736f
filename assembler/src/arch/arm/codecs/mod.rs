//! For each kind of operand, how it becomes bits and how those bits are printed.

mod addresses;
mod constants;
mod immediates;
pub mod kinds;
mod names;
mod registers;
mod shifts;
mod targets;
mod vectors;

pub use immediates::{rotated, thumb_half};
pub use names::{ALWAYS, CONDITIONS, condition_named};
pub use targets::Target;

use super::cpu::Features;
use super::fixups::Insertion;
use super::forms::{Row, Slot};
use super::operands::{Form, Lanes, Operand, Shape};

/// The error says why an operand does not fit a form. It is cheap, since most forms that are tried do not.
pub type Fit<T = u32> = Result<T, &'static str>;

const OUT_OF_RANGE: &str = "immediate value out of range";
const BAD_OPERAND: &str = "invalid operand";

#[inline]
fn require(condition: bool, otherwise: &'static str) -> Fit<()> {
    if condition { Ok(()) } else { Err(otherwise) }
}

#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Kind {
    Core(registers::Core),
    Registers(registers::Registers),
    Immediate(immediates::Immediate),
    Shift(shifts::Shifts),
    Address(addresses::Mode),
    Target(Target),
    Name(names::Names),
    Vector(vectors::Vector),
    VectorConstant(constants::Constant),
}

impl Kind {
    /// Whether it is printed as a further part of the operand before it.
    pub fn continues_operand(self) -> bool {
        use vectors::Vector::{Alignment, Lane, Step};
        matches!(self, Kind::Vector(Lane | Alignment(_) | Step))
    }

    /// A bit for each core register that the operand, or its base, can never be.
    pub const fn refused_registers(self) -> u16 {
        match self {
            Kind::Core(kind) => kind.refused(),
            Kind::Address(mode) => mode.refused_bases(),
            _ => 0,
        }
    }

    pub const fn shape(self) -> Shape {
        match self {
            Kind::Core(_) => Shape::Core,
            Kind::Registers(kind) => kind.shape(),
            Kind::Immediate(kind) => kind.shape(),
            Kind::Shift(_) => Shape::Shift,
            Kind::Address(_) => Shape::Address,
            Kind::Target(_) | Kind::VectorConstant(_) => Shape::Value,
            Kind::Name(_) => Shape::Word,
            Kind::Vector(kind) => kind.shape(),
        }
    }
}

/// What is left to do about an operand whose value is not known yet.
#[derive(Clone, Copy)]
pub enum Pending {
    /// The distance to a label, or to the operand's place in a literal pool.
    Distance { target: Target, is_literal: bool },
    /// A part of an address, for the linker.
    Part(Insertion),
    /// The instruction is to be assembled again once the value is a number.
    Number,
}

/// Encodes the operands of one form.
pub struct Encoder {
    pub is_thumb: bool,
    pub features: Features,
    /// The size in bits of the form's first data type.
    pub element_bits: u32,
    pub is_float: bool,
    /// The bits so far.
    pub bits: u32,
    /// What the operands need beyond what the form does.
    pub needs: Features,
    /// The operand that is not known yet, by index.
    pub pending: Option<(u8, Pending)>,
    pub warning: Option<&'static str>,
    pub operand: u8,
    /// The lowest bit of a bit field, which the width after it depends on.
    pub last_number: u32,
}

impl Encoder {
    /// The operand's bits, in their places.
    ///
    /// All codecs but the first are kept out of line. Otherwise the compiler prepares for each of them before the
    /// loop over a form's two or three slots, which costs more than the loop.
    #[inline(always)]
    pub fn encode(&mut self, slot: &Slot, operand: &Operand) -> Fit {
        self.operand = slot.operand;
        match &slot.kind {
            Kind::Core(kind) => kind.encode(self, &slot.field, operand),
            Kind::Immediate(kind) => kind.encode(self, slot, operand),
            Kind::Address(mode) => mode.encode(self, &slot.field, operand),
            Kind::Registers(kind) => kind.encode(&slot.field, operand),
            Kind::Shift(kind) => slot.field.pack(kind.encode(self, operand)?).ok_or(BAD_OPERAND),
            Kind::Target(target) => target.encode(self, slot.is_literal, operand),
            Kind::Name(names) => slot.field.pack(names.encode(self, operand)?).ok_or(BAD_OPERAND),
            Kind::Vector(kind) => kind.encode(self, &slot.field, operand),
            Kind::VectorConstant(kind) => kind.encode(self, &slot.field, operand),
        }
    }

    /// The operand's value as 32 bits. If it is not known yet, `stand_in` chooses the form.
    #[inline]
    fn number(&mut self, operand: &Operand, stand_in: i32) -> Fit<i32> {
        require(operand.operator.is_none(), "this relocation operator is not allowed here")?;
        require(!matches!(operand.form, Form::Float), "an integer is expected")?;
        match operand.value.as_constant() {
            Some(value @ -0xffff_ffff..=0xffff_ffff) => Ok(value as i32),
            Some(value) => {
                self.warning = Some("the constant is truncated to 32 bits");
                Ok(value as i32)
            }
            None => self.postpone(Pending::Number).map(|()| stand_in),
        }
    }

    /// Of a form that has its L bit in the usual place.
    fn is_store(&self) -> bool {
        self.bits & 1 << 20 == 0
    }

    fn postpone(&mut self, pending: Pending) -> Fit<()> {
        require(self.pending.is_none_or(|(other, _)| other == self.operand), "constant expression required")?;
        self.pending = Some((self.operand, pending));
        Ok(())
    }

    fn need(&mut self, feature: Features, otherwise: &'static str) -> Fit<()> {
        self.needs |= feature;
        require(self.features.contains(feature), otherwise)
    }
}

/// What GNU objdump says after an instruction.
#[derive(Clone, Copy)]
pub enum Remark {
    /// In hexadecimal, unless it is small.
    Number(i64),
    Address(u32),
    /// The same in parentheses, after the text.
    Aside(u32),
    Adr {
        register: u32,
        address: u32,
    },
    Float(u32),
    Bits {
        number: u32,
        digits: u8,
    },
}

/// Prints the operands of one form.
pub struct Printer<'a> {
    pub text: &'a mut String,
    pub is_thumb: bool,
    pub element_bits: u32,
    pub is_float: bool,
    pub bits: u32,
    pub address: u32,
    pub remark: Option<Remark>,
    /// Where a branch goes. The caller prints it, as the last operand.
    pub destination: Option<u32>,
    pub last_number: u32,
}

impl<'a> Printer<'a> {
    pub fn new(text: &'a mut String, row: &Row, bits: u32, address: u32, is_thumb: bool) -> Self {
        let (element_bits, is_float) = (row.types[0].bits.into(), row.types[0].letter == b'f');
        Printer {
            text,
            is_thumb,
            element_bits,
            is_float,
            bits,
            address,
            remark: None,
            destination: None,
            last_number: 0,
        }
    }

    /// Returns `None` if the bits are no operand of this kind.
    pub fn print(&mut self, slot: &Slot) -> Option<()> {
        let value = slot.field.unpack(self.bits);
        match slot.kind {
            Kind::Core(kind) => kind.print(self, &slot.field, value),
            Kind::Registers(kind) => kind.print(self, value),
            Kind::Immediate(kind) => kind.print(self, value),
            Kind::Address(mode) => mode.print(self, value),
            Kind::Shift(kind) => kind.print(self, value),
            Kind::Target(target) => target.print(self),
            Kind::Name(names) => names.print(self, value),
            Kind::Vector(kind) => kind.print(self, value),
            Kind::VectorConstant(kind) => kind.print(self, value),
        }
    }

    /// What `pc` reads as in an address.
    fn literal_base(&self) -> u32 {
        if self.is_thumb { self.address.wrapping_add(4) & !3 } else { self.address.wrapping_add(8) }
    }

    fn put(&mut self, text: &str) -> &mut Self {
        self.text.push_str(text);
        self
    }

    fn decimal(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.put(itoa::Buffer::new().format(number))
    }

    fn core(&mut self, number: u32) -> &mut Self {
        const NAMES: [&str; 16] =
            ["r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "sl", "fp", "ip", "sp", "lr", "pc"];
        self.put(NAMES[number as usize % 16])
    }

    fn format(&mut self, text: std::fmt::Arguments) -> &mut Self {
        _ = std::fmt::Write::write_fmt(self.text, text);
        self
    }

    fn remark(&mut self, remark: Remark) -> &mut Self {
        self.remark = Some(remark);
        self
    }

    fn done(&mut self) -> Option<()> {
        Some(())
    }

    /// The `width` bits of the instruction from bit `low` up.
    fn field(&self, low: u32, width: u32) -> u32 {
        self.bits >> low & ((1 << width) - 1)
    }

    fn bit(&self, number: u32) -> bool {
        self.field(number, 1) != 0
    }
}
