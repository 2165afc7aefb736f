//! Labels: the ways in which an instruction holds its distance from one.

use object::elf;

use super::addresses::UP;
use super::{Encoder, Fit, Pending, Printer, require, rotated, thumb_half};
use crate::arch::arm::forms::BitField;
use crate::arch::arm::operands::{Form, Operand, Operator};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    ArmJump,
    ArmCall,
    ArmExchange,
    ArmWord,
    ArmHalf,
    ArmAddress,
    /// `adrl`, which is two instructions.
    ArmLongAddress,
    /// A coprocessor's or `ldrd`'s count of words.
    Words,
    ThumbWords,
    NarrowIf,
    NarrowJump,
    IfZero,
    NarrowWord,
    WideIf,
    WideJump,
    ThumbCall,
    ThumbExchange,
    WideWord,
    WideAddress,
}

const OUT_OF_REACH: &str = "branch out of range";
const TOO_FAR: &str = "the label is out of range: offset too big";

const ARM_ADD: u32 = 1 << 23;
const ARM_SUBTRACT: u32 = 1 << 22;
/// Sign, J1 and J2 of a wide Thumb branch.
const HIGH_BITS: BitField = BitField::new(&[(11, 1), (13, 1), (26, 1)]);

impl Target {
    pub const COUNT: usize = Target::WideAddress as usize + 1;

    #[inline(never)]
    pub fn encode(self, encoder: &mut Encoder, is_literal: bool, operand: &Operand) -> Fit {
        let takes_suffix = self.relocation().is_some();
        let has_suffix = matches!(operand.operator, Some(Operator::Plt | Operator::TlsCall));
        require(
            operand.operator.is_none() || (takes_suffix && has_suffix),
            "this relocation operator is not allowed here",
        )?;
        require(is_literal || !matches!(operand.form, Form::Float), "a label is expected")?;
        let target = match self {
            Target::Words if encoder.is_thumb => Target::ThumbWords,
            _ => self,
        };
        encoder.postpone(Pending::Distance { target, is_literal })?;
        // GNU as leaves a literal at a distance of zero as `#-0`.
        let starts_upward = matches!(self, Target::ArmWord | Target::ArmHalf) && !is_literal;
        Ok(if starts_upward { UP } else { 0 })
    }

    pub fn print(self, printer: &mut Printer) -> Option<()> {
        let bits = printer.bits;
        let distance = match self {
            Target::ArmJump | Target::ArmCall => signed(bits << 2, 26),
            Target::ArmExchange => signed(bits << 2 | bits >> 23 & 2, 26),
            Target::NarrowIf => signed(bits << 1, 9),
            Target::NarrowJump => signed(bits << 1, 12),
            Target::IfZero => (bits >> 3 & 0x40 | bits >> 2 & 0x3e) as i32,
            Target::WideIf => {
                let high = printer.field(26, 1) << 2 | printer.field(11, 1) << 1 | printer.field(13, 1);
                signed(high << 18 | printer.field(16, 6) << 12 | printer.field(0, 11) << 1, 21)
            }
            Target::WideJump | Target::ThumbCall | Target::ThumbExchange => {
                let high = with_sign_mixed(HIGH_BITS.unpack(bits));
                signed(high << 22 | printer.field(16, 10) << 12 | printer.field(0, 11) << 1, 25)
            }
            _ => return None,
        };
        printer.destination =
            Some((self.origin(printer.address.into()) as u32).wrapping_add_signed(distance));
        Some(())
    }

    pub fn is_thumb(self) -> bool {
        self as u8 >= Target::ThumbWords as u8
    }

    /// The size of the instruction.
    pub fn size(self) -> u8 {
        match self {
            Target::NarrowIf | Target::NarrowJump | Target::IfZero | Target::NarrowWord => 2,
            Target::ArmLongAddress => 8,
            _ => 4,
        }
    }

    /// The address that an instruction at `place` measures from.
    #[inline]
    pub fn origin(self, place: u64) -> u64 {
        match self {
            Target::ThumbWords
            | Target::NarrowWord
            | Target::ThumbExchange
            | Target::WideWord
            | Target::WideAddress => (place + 4) & !3,
            _ => place + if self.is_thumb() { 4 } else { 8 },
        }
    }

    /// Only branches can leave their distance to the linker.
    #[inline]
    pub fn relocation(self) -> Option<elf::RelocationType> {
        Some(match self {
            Target::ArmJump => elf::R_ARM_JUMP24,
            Target::ArmCall | Target::ArmExchange => elf::R_ARM_CALL,
            Target::NarrowIf => elf::R_ARM_THM_PC9,
            Target::NarrowJump => elf::R_ARM_THM_PC11,
            Target::WideIf => elf::R_ARM_THM_JUMP19,
            Target::WideJump => elf::R_ARM_THM_JUMP24,
            Target::ThumbCall | Target::ThumbExchange => elf::R_ARM_THM_PC22,
            _ => return None,
        })
    }

    /// `bits` with `distance` in its place.
    #[inline]
    pub fn pack(self, bits: u32, distance: i64) -> Fit {
        let size = u32::try_from(distance.unsigned_abs()).map_err(|_| TOO_FAR)?;
        let branch = |width: u32, alignment: i64| {
            require(distance % alignment == 0, "misaligned branch destination")?;
            require((-(1 << (width - 1))..1 << (width - 1)).contains(&distance), OUT_OF_REACH)?;
            Ok((distance as u32 & ((1 << width) - 1)) >> 1)
        };
        let up = if distance >= 0 { UP } else { 0 };
        let arm_direction = if distance == 0 { bits } else { bits & !UP | up };
        Ok(match self {
            Target::ArmJump | Target::ArmCall => bits | branch(26, 4)? >> 1,
            Target::ArmExchange => branch(26, 2).map(|halves| bits | halves >> 1 | (halves & 1) << 24)?,
            Target::NarrowIf => bits | branch(9, 2)?,
            Target::NarrowJump => bits | branch(12, 2)?,
            // A branch to the next instruction cannot be encoded, and does nothing.
            Target::IfZero if distance == -2 => 0xbf00,
            Target::IfZero => {
                require(distance >= 0, OUT_OF_REACH)?;
                branch(8, 2).map(|halves| bits | halves >> 5 << 9 | (halves & 31) << 3)?
            }
            Target::WideIf => {
                let halves = branch(21, 2)?;
                let high = halves >> 19 << 26 | (halves >> 18 & 1) << 11 | (halves >> 17 & 1) << 13;
                bits | high | (halves >> 11 & 0x3f) << 16 | halves & 0x7ff
            }
            Target::WideJump | Target::ThumbCall | Target::ThumbExchange => {
                let halves = branch(25, if self == Target::ThumbExchange { 4 } else { 2 })?;
                let high = HIGH_BITS.pack(with_sign_mixed(halves >> 21)).unwrap_or_default();
                bits | high | (halves >> 11 & 0x3ff) << 16 | halves & 0x7ff
            }
            Target::ArmWord if size < 1 << 12 => arm_direction | size,
            Target::ArmHalf if size < 1 << 8 => arm_direction | size >> 4 << 8 | size & 15,
            Target::WideWord if size < 1 << 12 => bits | up | size,
            Target::WideAddress if size < 1 << 12 => {
                bits | thumb_half(size) | if distance < 0 { 0xa0_0000 } else { 0 }
            }
            Target::Words | Target::ThumbWords | Target::NarrowWord if !size.is_multiple_of(4) => {
                return Err("invalid offset, target not word aligned");
            }
            Target::Words | Target::ThumbWords if size < 1 << 10 => bits | up | (size / 4),
            Target::NarrowWord if (0..1 << 10).contains(&distance) => bits | (size / 4),
            Target::ArmAddress | Target::ArmLongAddress => {
                let sum = rotated(distance as u32).map(|field| ARM_ADD | field);
                let difference = rotated(distance.wrapping_neg() as u32).map(|field| ARM_SUBTRACT | field);
                bits | if distance < 0 { difference.or(sum) } else { sum.or(difference) }.ok_or(TOO_FAR)?
            }
            _ => return Err(TOO_FAR),
        })
    }

    /// The two instructions of an `adrl`. The second is a no-op if one is enough.
    pub fn pack_pair(bits: u32, distance: i64) -> Fit<[u32; 2]> {
        if let Ok(first) = Target::ArmAddress.pack(bits, distance) {
            return Ok([first, 0xe1a0_0000]);
        }
        let split = |value: u32, operation: u32| {
            (0..16).find_map(|half| {
                let turned = value.rotate_left(2 * half);
                let byte =
                    (1..4).find(|byte| turned & 0xff != 0 && turned & !0xff & !(0xff << (8 * byte)) == 0)?;
                let (low, high) =
                    (half << 8 | turned & 0xff, ((half + 16 - 4 * byte) % 16) << 8 | turned >> (8 * byte));
                let from_destination = bits & !(15 << 16) | (bits >> 12 & 15) << 16;
                Some([bits | operation | low, from_destination | operation | high])
            })
        };
        let pair =
            split(distance as u32, ARM_ADD).or_else(|| split(distance.wrapping_neg() as u32, ARM_SUBTRACT));
        pair.ok_or("unable to compute ADRL instructions for this PC offset")
    }
}

fn signed(value: u32, width: u32) -> i32 {
    (value << (32 - width)) as i32 >> (32 - width)
}

/// Turns a distance's top three bits into sign, J1 and J2, and back.
fn with_sign_mixed(high: u32) -> u32 {
    if high & 4 == 0 { high ^ 3 } else { high }
}
