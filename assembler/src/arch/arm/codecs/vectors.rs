//! Floating-point and vector registers, their lists, and the addresses of structures.

use super::{BAD_OPERAND, Encoder, Fit, Printer, require};
use crate::arch::arm::cpu::Features;
use crate::arch::arm::forms::BitField;
use crate::arch::arm::operands::{Form, Indexing, Lanes, Operand, PC, SP, Shape, VectorList};

#[derive(Clone, Copy)]
pub enum Vector {
    /// The register `skip` after the one in the field.
    Single {
        skip: u8,
    },
    Double,
    Quad,
    /// The two parts of `d0[1]`.
    Scalar,
    Lane,
    /// Consecutive registers: their count above the first.
    Range {
        is_single: bool,
    },
    SinglePair,
    /// The list of a structure load or store: any lane above the first register.
    Structure {
        count: u8,
        stride: u8,
        lanes: Lanes,
    },
    /// The three parts of `[r0:64], r1`.
    Base,
    Alignment([u8; 4]),
    Step,
}

const BAD_LIST: &str = "bad list type for instruction";

impl Vector {
    pub const fn shape(self) -> Shape {
        match self {
            Vector::Single { .. } => Shape::Single,
            Vector::Double => Shape::Double,
            Vector::Quad => Shape::Quad,
            Vector::Scalar | Vector::Lane => Shape::Scalar,
            Vector::Range { .. } | Vector::SinglePair | Vector::Structure { .. } => Shape::VectorList,
            Vector::Base | Vector::Alignment(_) | Vector::Step => Shape::Address,
        }
    }

    #[inline(never)]
    pub fn encode(self, encoder: &mut Encoder, field: &BitField, operand: &Operand) -> Fit {
        require(!operand.writes_back, BAD_OPERAND)?;
        let mut double = |number: u8| {
            if number >= 16 {
                encoder.need(Features::D32, "D register out of range for selected VFP version")?;
            }
            Ok(u32::from(number))
        };
        let value = match (self, operand.form) {
            (Vector::Single { skip }, Form::Register(number)) => {
                number.checked_sub(skip).ok_or("VFP registers must be adjacent")?.into()
            }
            (Vector::Double, Form::Register(number)) => double(number)?,
            (Vector::Quad, Form::Register(number)) => double(2 * number)?,
            (Vector::Scalar, Form::Scalar { register, .. }) => {
                return field.pack(double(register)?).ok_or("scalar out of range for multiply instruction");
            }
            (Vector::Lane, Form::Scalar { lane, .. }) => {
                return field.pack(lane.into()).ok_or("scalar index out of range");
            }
            (Vector::Range { is_single }, Form::VectorList(list)) => {
                require(list.is_single == is_single && list.lanes == Lanes::Whole, BAD_LIST)?;
                require(list.stride == 1, "non-contiguous register range")?;
                if !is_single {
                    require(
                        list.count <= 16,
                        "register list must contain at least 1 and at most 16 registers",
                    )?;
                    double(list.first + list.count - 1)?;
                }
                u32::from(list.count) << 5 | u32::from(list.first)
            }
            (
                Vector::SinglePair,
                Form::VectorList(VectorList { is_single: true, first, count: 2, stride: 1, .. }),
            ) => first.into(),
            (Vector::Structure { count, stride, lanes }, Form::VectorList(list)) => {
                require(!list.is_single && (list.count, list.stride) == (count, stride), BAD_LIST)?;
                match (lanes, list.lanes) {
                    (Lanes::One(_), Lanes::One(lane)) => {
                        return field
                            .pack(u32::from(lane) << 5 | u32::from(list.first))
                            .ok_or("scalar index out of range");
                    }
                    _ => require(lanes == list.lanes, BAD_LIST).map(|()| list.first.into())?,
                }
            }
            (Vector::Base, Form::Address(address)) => {
                require(address.base != PC, "r15 not allowed here").map(|()| address.base.into())?
            }
            (Vector::Alignment(sizes), Form::Address(address)) => sizes
                .iter()
                .position(|&size| size == address.alignment)
                .ok_or("unsupported alignment for instruction")?
                as u32,
            (Vector::Step, Form::Address(address)) => {
                let is_plain =
                    operand.value == Default::default() && address.shift.is_none() && !address.is_negative;
                match (address.indexing, address.index) {
                    (Indexing::Bare, None) => PC.into(),
                    (Indexing::Before, None) if is_plain => SP.into(),
                    (Indexing::After, Some(SP | PC)) => return Err("bad register for post-index"),
                    (Indexing::After, Some(index)) if is_plain => index.into(),
                    _ => return Err("instruction does not accept this addressing mode"),
                }
            }
            _ => return Err(BAD_OPERAND),
        };
        field.pack(value).ok_or(BAD_OPERAND)
    }

    pub fn print(self, printer: &mut Printer, value: u32) -> Option<()> {
        let (high, first) = (value >> 5, value & 31);
        match self {
            Vector::Single { skip } => printer.put("s").decimal(value + u32::from(skip)),
            Vector::Double | Vector::Scalar => printer.put("d").decimal(value),
            Vector::Quad => value.is_multiple_of(2).then(|| printer.put("q").decimal(value / 2))?,
            Vector::Lane => printer.put("[").decimal(value).put("]"),
            Vector::Range { is_single } => {
                let letter = if is_single { "s" } else { "d" };
                printer.put("{").put(letter).decimal(first);
                if high != 1 {
                    printer.put("-").put(letter).decimal((first + high) as i32 - 1);
                }
                printer.put("}")
            }
            Vector::SinglePair => return None,
            Vector::Structure { count, stride, lanes } => {
                let is_range = stride == 1 && !matches!(lanes, Lanes::One(_));
                printer.put("{");
                for index in (0..count).filter(|&index| !is_range || index == 0 || index == count - 1) {
                    let separator = if is_range { "-d" } else { ",d" };
                    printer
                        .put(if index == 0 { "d" } else { separator })
                        .decimal(first + u32::from(index * stride));
                    match lanes {
                        Lanes::Whole => printer.put(""),
                        Lanes::All => printer.put("[]"),
                        Lanes::One(_) => printer.put("[").decimal(high).put("]"),
                    };
                }
                printer.put("}")
            }
            Vector::Base => printer.put("[").core(value),
            Vector::Alignment(sizes) => match sizes[value as usize] {
                size if value > 0 && size == sizes[0] => return None,
                0 => printer,
                size => printer.put(" :").decimal(8 * u32::from(size)),
            },
            Vector::Step => match value as u8 {
                PC => printer.put("]"),
                SP => printer.put("]!"),
                _ => printer.put("], ").core(value),
            },
        }
        .done()
    }
}
