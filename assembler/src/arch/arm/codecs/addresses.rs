//! Addressing modes. Each knows where its parts go, since they are the same in every form that has it.

use super::{BAD_OPERAND, Encoder, Fit, Pending, Printer, Remark, require, shifts};
use crate::arch::arm::cpu::Features;
use crate::arch::arm::fixups::{GroupUser, Insertion};
use crate::arch::arm::forms::BitField;
use crate::arch::arm::operands::{Address, Form, Indexing, Operand, PC, SP, ShiftKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// `[rn]`, in the form's field.
    Base,
    // A32: words and bytes, the other sizes, their unprivileged variants, and preloads.
    Word,
    Half,
    UserWord,
    UserHalf,
    Preload,
    // A32 and Thumb: a count of words.
    Coprocessor,
    Floating,
    // Narrow Thumb: a low register and a count of items of this size, `sp` or `pc` and words, two low registers.
    Narrow(u8),
    Stack,
    Pool,
    NarrowIndexed,
    // Wide Thumb.
    Wide,
    WideStore,
    WideUser,
    Dual,
    Exclusive,
    ByteTable,
    HalfTable,
}

const BEFORE: u32 = 1 << 24;
pub const UP: u32 = 1 << 23;
const WRITEBACK: u32 = 1 << 21;

const BAD_MODE: &str = "instruction does not accept this addressing mode";
pub const BAD_OFFSET: &str = "offset out of range";
const BAD_PC: &str = "cannot use register index or writeback with PC-relative addressing";

/// An address with its offset or shift amount as a number.
struct Parts {
    address: Address,
    base: u32,
    number: i32,
}

impl Mode {
    pub const fn refused_bases(self) -> u16 {
        match self {
            Mode::Narrow(_) | Mode::NarrowIndexed => !0xff,
            Mode::Stack => !(1 << SP),
            Mode::Pool => !(1 << PC),
            _ => 0,
        }
    }

    #[inline(never)]
    pub fn encode(self, encoder: &mut Encoder, field: &BitField, operand: &Operand) -> Fit {
        let Form::Address(address) = operand.form else { return Err(BAD_OPERAND) };
        let number = match operand.operator {
            None => encoder.number(operand, 0)?,
            Some(operator) => {
                let user = match self {
                    Mode::Word if address.index.is_none() => GroupUser::Word,
                    Mode::Half if address.index.is_none() => GroupUser::Half,
                    Mode::Coprocessor | Mode::Floating => {
                        GroupUser::Coprocessor { is_thumb: encoder.is_thumb }
                    }
                    _ => return Err("this relocation operator is not allowed here"),
                };
                encoder.postpone(Pending::Part(Insertion::group(user, operator)?)).map(|()| 0)?
            }
        };
        require(address.alignment == 0, BAD_MODE)?;
        require(address.indexing != Indexing::Unindexed || self == Mode::Coprocessor, BAD_MODE)?;
        let parts = Parts { address, base: address.base.into(), number };
        match self {
            Mode::Narrow(_) | Mode::Stack | Mode::Pool
                if address.is_negative && encoder.features.contains(Features::THUMB2) =>
            {
                Err(BAD_OFFSET)
            }
            Mode::Narrow(size) => Ok(parts.low_base()? | parts.plain_offset(size.into(), 31)? << 6),
            Mode::Stack => require(address.base == SP, BAD_MODE).and_then(|()| parts.plain_offset(4, 255)),
            Mode::Pool => require(address.base == PC, BAD_MODE).and_then(|()| parts.plain_offset(4, 255)),
            Mode::NarrowIndexed => match address {
                Address {
                    index: Some(index @ ..8),
                    shift: None,
                    is_negative: false,
                    indexing: Indexing::Offset,
                    ..
                } => Ok(parts.low_base()? | u32::from(index) << 6),
                Address { index: None, indexing: Indexing::Offset, .. } => {
                    Err("invalid offset: it is out of range or not aligned")
                }
                _ => Err("Thumb does not support this addressing mode"),
            },
            Mode::Word | Mode::Half => parts.arm(self == Mode::Word),
            Mode::UserWord | Mode::UserHalf => {
                let is_zero = address.indexing != Indexing::Before && address.index.is_none() && number == 0;
                require(
                    address.indexing == Indexing::After || is_zero,
                    "this instruction requires a post-indexed address",
                )?;
                Parts { address: Address { indexing: Indexing::After, ..address }, ..parts }
                    .arm(self == Mode::UserWord)
            }
            Mode::Preload => {
                require(!parts.writes_back(), BAD_MODE).and_then(|()| Ok(parts.arm(true)? & !BEFORE))
            }
            Mode::Wide | Mode::WideStore => {
                require(self == Mode::Wide || address.base != PC, "r15 not allowed here")?;
                parts.wide()
            }
            Mode::Coprocessor if address.indexing == Indexing::Unindexed => {
                require((0..256).contains(&number), "the option must be from 0 to 255")?;
                Ok(UP | parts.base << 16 | number as u32)
            }
            Mode::Coprocessor => parts.words(),
            Mode::Floating => {
                require(
                    !(encoder.is_thumb && encoder.is_store() && address.base == PC),
                    "Use of PC here is UNPREDICTABLE",
                )?;
                require(!parts.writes_back(), BAD_MODE).and_then(|()| Ok(parts.words()? & !BEFORE))
            }
            Mode::Dual => {
                require(address.base != PC || !encoder.is_store(), "r15 not allowed here")?;
                Parts { address: Address { is_negative: false, ..address }, ..parts }.words()
            }
            Mode::WideUser => Ok(parts.base_but_pc()? << 16 | parts.plain_offset(1, 255)?),
            Mode::Exclusive => Ok(parts.base_but_pc()? << 16 | parts.plain_offset(4, 255)?),
            Mode::Base => parts
                .plain_offset(1, 0)
                .map_err(|_| BAD_MODE)
                .and_then(|_| field.pack(parts.base_but_pc()?).ok_or(BAD_MODE)),
            Mode::ByteTable | Mode::HalfTable => {
                require(address.indexing == Indexing::Offset && !address.is_negative, BAD_MODE)?;
                require(
                    address.shift.is_none()
                        || (self, address.shift, number) == (Mode::HalfTable, Some(ShiftKind::Lsl), 1),
                    "tbb takes no shift, and tbh takes `lsl #1'",
                )?;
                require(address.base != SP, "r13 not allowed here")?;
                Ok(parts.base << 16 | parts.thumb_index()?)
            }
        }
    }

    pub fn print(self, printer: &mut Printer, value: u32) -> Option<()> {
        let base = printer.field(16, 4);
        let (is_before, is_up, writes_back) = (printer.bit(24), printer.bit(23), printer.bit(21));
        let indexing = match (is_before || self == Mode::Preload, writes_back) {
            (true, false) => Indexing::Offset,
            (true, true) => Indexing::Before,
            (false, _) => Indexing::After,
        };
        let byte = printer.field(0, 8);
        match self {
            Mode::Base => printer.put("[").core(value).put("]"),
            Mode::Word | Mode::Half if !is_before && writes_back => return None,
            Mode::Word | Mode::UserWord | Mode::Preload if printer.bit(25) => {
                (!printer.bit(4)).then_some(())?;
                printer.indexed(base, indexing, is_up, printer.field(5, 7))
            }
            Mode::Word | Mode::UserWord | Mode::Preload => {
                printer.offset(base, indexing, is_up, printer.field(0, 12))
            }
            Mode::Half | Mode::UserHalf if printer.bit(22) => {
                printer.offset(base, indexing, is_up, printer.field(8, 4) << 4 | byte & 15)
            }
            Mode::Half | Mode::UserHalf => {
                (printer.field(8, 4) == 0).then(|| printer.indexed(base, indexing, is_up, 0))?
            }
            Mode::Coprocessor if !is_before && !writes_back => is_up.then(|| {
                printer
                    .put("[")
                    .core(base)
                    .put("], {")
                    .decimal(byte)
                    .put("}")
                    .remark(Remark::Number(byte.into()))
            })?,
            Mode::Dual if !is_before && !writes_back => return None,
            Mode::Dual if base != PC.into() => {
                printer.offset(base, indexing, is_up, 4 * byte).remark(Remark::Number((4 * byte).into()))
            }
            Mode::Coprocessor | Mode::Floating | Mode::Dual => {
                printer.offset(base, indexing, is_up, 4 * byte)
            }
            Mode::Narrow(size) => printer.narrow(printer.field(3, 3), printer.field(6, 5) * u32::from(size)),
            Mode::Stack => printer.narrow(SP.into(), 4 * byte),
            Mode::Pool => {
                let literal = printer.literal_base().wrapping_add(4 * byte);
                printer.narrow(PC.into(), 4 * byte).remark(Remark::Aside(literal))
            }
            Mode::NarrowIndexed => {
                let (base, index) = (printer.field(3, 3), printer.field(6, 3));
                printer.put("[").core(base).put(", ").core(index).put("]")
            }
            Mode::Wide | Mode::WideStore if is_up || base == PC.into() => {
                printer.offset(base, Indexing::Offset, is_up, printer.field(0, 12))
            }
            Mode::Wide | Mode::WideStore => {
                let indexing = match printer.field(8, 4) {
                    0 if byte < 64 => {
                        return printer.indexed(base, Indexing::Offset, true, byte >> 4 << 2).done();
                    }
                    0b1100 => Indexing::Offset,
                    0b1101 | 0b1111 => Indexing::Before,
                    0b1001 | 0b1011 => Indexing::After,
                    _ => return None,
                };
                printer.offset(base, indexing, printer.bit(9), byte).without_remark()
            }
            Mode::WideUser => (base != PC.into())
                .then(|| printer.offset(base, Indexing::Offset, true, byte).without_remark())?,
            Mode::Exclusive => printer.offset(base, Indexing::Offset, true, 4 * byte),
            Mode::ByteTable => printer.indexed(base, Indexing::Offset, true, 0),
            Mode::HalfTable => printer.indexed(base, Indexing::Offset, true, 1 << 2),
        }
        .done()
    }
}

impl Parts {
    #[inline]
    fn writes_back(&self) -> bool {
        matches!(self.address.indexing, Indexing::Before | Indexing::After)
    }

    #[inline]
    fn low_base(&self) -> Fit {
        require(self.base < 8, "lo register required").map(|()| self.base << 3)
    }

    fn base_but_pc(&self) -> Fit {
        require(self.address.base != PC, "r15 not allowed here").map(|()| self.base)
    }

    fn thumb_index(&self) -> Fit {
        match self.address.index.ok_or(BAD_MODE)? {
            SP => Err("r13 not allowed here"),
            PC => Err("r15 not allowed here"),
            index => Ok(index.into()),
        }
    }

    /// An offset that is added and not written back, as a count of up to `most` items of `size` bytes.
    #[inline]
    fn plain_offset(&self, size: u32, most: u32) -> Fit {
        require(self.address.index.is_none() && !self.writes_back(), BAD_MODE)?;
        let offset = self.number as u32;
        require(offset <= most * size, BAD_OFFSET)?;
        require(offset & (size - 1) == 0, "invalid offset, value is not a multiple of the size")?;
        Ok(offset >> size.trailing_zeros())
    }

    #[inline]
    fn is_up(&self) -> bool {
        !self.address.is_negative && (self.address.index.is_some() || self.number >= 0)
    }

    /// The base and the P, U and W bits, where A32 has them.
    #[inline]
    fn control(&self, after: u32) -> Fit {
        require(self.address.base != PC || !self.writes_back(), BAD_PC)?;
        let indexing = match self.address.indexing {
            Indexing::Before => BEFORE | WRITEBACK,
            Indexing::After => after,
            _ => BEFORE,
        };
        Ok(indexing | if self.is_up() { UP } else { 0 } | self.base << 16)
    }

    #[inline]
    fn arm(&self, is_word: bool) -> Fit {
        let size = self.number.unsigned_abs();
        let offset = match (self.address.index, is_word) {
            (Some(PC), _) => return Err("r15 not allowed here"),
            (Some(index), true) => {
                let shift =
                    self.address.shift.map_or(Ok(0), |kind| shifts::by_constant(kind, self.number))?;
                1 << 25 | shift << 5 | u32::from(index)
            }
            (Some(index), false) => {
                require(self.address.shift.is_none(), "instruction does not accept scaled register index")?;
                index.into()
            }
            (None, true) if size < 1 << 12 => size,
            (None, false) if size < 1 << 8 => 1 << 22 | size >> 4 << 8 | size & 15,
            (None, _) => return Err("bad immediate value for offset"),
        };
        Ok(self.control(0)? | offset)
    }

    fn words(&self) -> Fit {
        let size = self.number.unsigned_abs();
        require(self.address.index.is_none(), BAD_MODE)?;
        require(size.is_multiple_of(4), "offset not a multiple of 4")?;
        require(size < 1024, BAD_OFFSET)?;
        Ok(self.control(WRITEBACK)? | (size / 4))
    }

    #[inline]
    fn wide(&self) -> Fit {
        let Address { base, indexing, index, shift, is_negative, .. } = self.address;
        require(base != PC || (index.is_none() && !self.writes_back()), BAD_PC)?;
        let size = self.number.unsigned_abs();
        let offset = if index.is_some() {
            require(!is_negative, "Thumb does not support negative register indexing")?;
            require(!self.writes_back(), "Thumb does not support register indexing with writeback")?;
            require(
                shift.is_none_or(|kind| kind == ShiftKind::Lsl),
                "Thumb supports only LSL in shifted register indexing",
            )?;
            require((0..4).contains(&self.number), "shift out of range")?;
            size << 4 | self.thumb_index()?
        } else if base == PC || (self.number >= 0 && !self.writes_back()) {
            require(size < 1 << 12, BAD_OFFSET)?;
            size | if self.number >= 0 { UP } else { 0 }
        } else {
            require(size < 1 << 8, BAD_OFFSET)?;
            let (is_before, is_up) = (indexing != Indexing::After, self.number >= 0);
            1 << 11
                | u32::from(is_before) << 10
                | u32::from(is_up) << 9
                | u32::from(self.writes_back()) << 8
                | size
        };
        Ok(self.base << 16 | offset)
    }
}

impl Printer<'_> {
    fn narrow(&mut self, base: u32, offset: u32) -> &mut Self {
        self.put("[").core(base).put(", #").decimal(offset).put("]").remark(Remark::Number(offset.into()))
    }

    fn without_remark(&mut self) -> &mut Self {
        self.remark = None;
        self
    }

    fn around(
        &mut self,
        base: u32,
        indexing: Indexing,
        offset: impl FnOnce(&mut Self) -> &mut Self,
    ) -> &mut Self {
        self.put("[").core(base).put(if indexing == Indexing::After { "], " } else { ", " });
        offset(self).put(match indexing {
            Indexing::After => "",
            Indexing::Before => "]!",
            _ => "]",
        })
    }

    fn offset(&mut self, base: u32, indexing: Indexing, is_up: bool, size: u32) -> &mut Self {
        let offset = if is_up { size as i32 } else { -(size as i32) };
        self.remark(if base == PC.into() {
            Remark::Address(self.literal_base().wrapping_add_signed(if indexing == Indexing::After {
                0
            } else {
                offset
            }))
        } else {
            Remark::Number(offset.into())
        });
        if indexing == Indexing::Offset && is_up && size == 0 {
            return self.put("[").core(base).put("]");
        }
        self.around(base, indexing, |printer| printer.put(if is_up { "#" } else { "#-" }).decimal(size))
    }

    /// The index is in the lowest four bits.
    fn indexed(&mut self, base: u32, indexing: Indexing, is_up: bool, shift: u32) -> &mut Self {
        let index = self.field(0, 4);
        self.around(base, indexing, |printer| {
            printer.put(if is_up { "" } else { "-" }).core(index);
            if shift == 0 { printer } else { printer.put(", ").shift(shift) }
        })
    }
}
