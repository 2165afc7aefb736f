//! Reads and writes the immediates of ARM and Thumb instructions.
//!
//! An instruction is handled as one little-endian number, so a 32-bit Thumb instruction has its first
//! halfword in the low bits.

use crate::arch::{Destination, Misfit};

/// `mov r0, r0`, and twice `mov r8, r8`: the no-ops that every processor has.
pub const NOP: u32 = 0xe1a0_0000;
pub const THUMB_NOPS: u32 = 0x46c0_46c0;

const BL: u32 = 0xeb;
const BLX: u32 = 0xfa;
const THUMB_LINK: u32 = 1 << 30;
/// Set in `bl` and `b.w`, and clear in `blx`.
const THUMB_STAYS: u32 = 1 << 28;
/// The offset of a load is added, not subtracted.
const UP: u32 = 1 << 23;

/// How a branch gets to the other instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exchange {
    /// A call becomes `blx`; other branches need a veneer.
    Blx,
    Veneer,
    /// The processor has only Thumb.
    Never,
}

/// The instructions that each take a part of one offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    PartialAdd,
    Add,
    Load,
    LoadHalf,
    LoadCoprocessor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Prel31,
    Branch(Exchange),
    /// `bl`, `blx` and `b.w`. Before Thumb-2 they reach 4 MiB, and since then 16.
    ThumbBranch {
        exchange: Exchange,
        is_long: bool,
    },
    ThumbConditional(Exchange),
    /// By the number of its offset's bits.
    ThumbShortBranch(u8),
    ThumbCompareBranch,
    Move {
        is_top: bool,
    },
    ThumbMove {
        is_top: bool,
    },
    /// One byte of an address, in `movs` or `adds`.
    ThumbByte(u8),
    ThumbShortLoad,
    ThumbLoad,
    ThumbAddress,
    /// The part that is left after this many `add`s.
    Group(Group, u8),
    /// A fixed run of bits, by position and count, in the immediate of a PLT instruction.
    Bits(u8, u8),
    BxAsMove,
}

/// Where the bits of an immediate go: position in the value, count, position in the instruction.
type Layout = &'static [(u8, u8, u8)];

const THUMB_BRANCH: Layout = &[(1, 11, 16), (12, 10, 0), (22, 1, 27), (23, 1, 29), (24, 1, 10)];
const THUMB_CONDITIONAL: Layout = &[(1, 11, 16), (12, 6, 0), (18, 1, 29), (19, 1, 27), (20, 1, 10)];
const THUMB_COMPARE: Layout = &[(1, 5, 3), (6, 1, 9)];
const THUMB_MOVE: Layout = &[(0, 8, 16), (8, 3, 28), (11, 1, 10), (12, 4, 0)];
const THUMB_ADDRESS: Layout = &[(0, 8, 16), (8, 3, 28), (11, 1, 10)];
const MOVE: Layout = &[(0, 12, 0), (12, 4, 16)];

fn mask(count: u8) -> u32 {
    (1 << count) - 1
}

fn gather(word: u32, layout: &[(u8, u8, u8)]) -> u32 {
    layout.iter().fold(0, |value, &(from, count, to)| value | (word >> to & mask(count)) << from)
}

fn scatter(word: u32, layout: &[(u8, u8, u8)], value: u32) -> u32 {
    layout.iter().fold(word, |word, &(from, count, to)| {
        word & !(mask(count) << to) | (value >> from & mask(count)) << to
    })
}

fn sign_extend(value: u32, bits: u8) -> i32 {
    (value << (32 - bits)) as i32 >> (32 - bits)
}

fn signed(value: i32, bits: u8) -> Result<u32, Misfit> {
    (sign_extend(value as u32, bits) == value).then_some(value as u32).ok_or(Misfit::Range)
}

/// `value`, if the layout has room for all its bits.
fn exact(value: u32, layout: &[(u8, u8, u8)]) -> Result<u32, Misfit> {
    match value ^ gather(scatter(0, layout, value), layout) {
        0 => Ok(value),
        1..4 => Err(Misfit::Alignment),
        _ => Err(Misfit::Range),
    }
}

fn with_sign(magnitude: u32, is_positive: bool) -> i32 {
    if is_positive { magnitude as i32 } else { (magnitude as i32).wrapping_neg() }
}

/// A Thumb branch keeps bits 22 and 23 inverted when its offset is positive.
fn flip_middle_bits(offset: u32) -> u32 {
    if offset >> 24 & 1 == 0 { offset ^ 3 << 22 } else { offset }
}

/// How far up the highest eight bits of `value` lie that one `add` can hold.
fn top_shift(value: u32) -> u32 {
    24_u32.saturating_sub(value.leading_zeros() & !1)
}

impl Group {
    fn layout(self) -> Layout {
        match self {
            Self::PartialAdd | Self::Add | Self::Load => &[(0, 12, 0)],
            Self::LoadHalf => &[(0, 4, 0), (4, 4, 8)],
            Self::LoadCoprocessor => &[(2, 8, 0)],
        }
    }

    fn encode(self, word: u32, value: i32, earlier: u8) -> Result<u32, Misfit> {
        let rest = (0..earlier).fold(value.unsigned_abs(), |rest, _| rest & !(0xff << top_shift(rest)));
        if !matches!(self, Self::PartialAdd | Self::Add) {
            return Ok(scatter(
                word & !UP | if value < 0 { 0 } else { UP },
                self.layout(),
                exact(rest, self.layout())?,
            ));
        }
        let shift = top_shift(rest);
        if self == Self::Add && rest & !(0xff << shift) != 0 {
            return Err(Misfit::Range);
        }
        let operation = if value < 0 { UP >> 1 } else { UP };
        Ok(word & 0xff3f_f000 | operation | ((32 - shift) % 32 / 2) << 8 | rest >> shift)
    }
}

impl Encoding {
    pub fn takes_veneer(self) -> bool {
        matches!(self, Self::Branch(_) | Self::ThumbBranch { .. } | Self::ThumbConditional(_))
    }

    pub fn is_load(self) -> bool {
        use Group::{Load, LoadCoprocessor, LoadHalf};
        matches!(
            self,
            Self::ThumbShortLoad | Self::ThumbLoad | Self::Group(Load | LoadHalf | LoadCoprocessor, _)
        )
    }

    fn size(self) -> usize {
        let is_short = matches!(
            self,
            Self::ThumbShortBranch(_) | Self::ThumbCompareBranch | Self::ThumbByte(_) | Self::ThumbShortLoad
        );
        if is_short { 2 } else { 4 }
    }

    pub(super) fn fetch(self, bytes: &[u8]) -> Option<u32> {
        Some(bytes.get(..self.size())?.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)))
    }

    /// Whether a branch, as it is written, lands in Thumb code.
    pub(super) fn goes_to_thumb(self, word: u32) -> bool {
        match self {
            Self::Branch(_) => word >> 25 == BLX >> 1,
            Self::ThumbBranch { .. } => word & THUMB_STAYS != 0,
            _ => true,
        }
    }

    pub fn addend(self, bytes: &[u8]) -> Option<i32> {
        let word = self.fetch(bytes)?;
        Some(match self {
            Self::Prel31 => sign_extend(word, 31),
            Self::Branch(_) => {
                sign_extend(word << 2, 26) | if self.goes_to_thumb(word) { word as i32 >> 23 & 2 } else { 0 }
            }
            Self::ThumbBranch { .. } => sign_extend(flip_middle_bits(gather(word, THUMB_BRANCH)), 25),
            Self::ThumbConditional(_) => sign_extend(gather(word, THUMB_CONDITIONAL), 21),
            Self::ThumbShortBranch(bits) => sign_extend(word << 1, bits + 1),
            // These two are unsigned, so the usual addend of -4 is stored wrapped.
            Self::ThumbCompareBranch => ((gather(word, THUMB_COMPARE) + 4) & 0x7f) as i32 - 4,
            Self::ThumbShortLoad => (((word << 2) + 4) & 0x3ff) as i32 - 4,
            Self::Move { .. } => sign_extend(gather(word, MOVE), 16),
            Self::ThumbMove { .. } => sign_extend(gather(word, THUMB_MOVE), 16),
            Self::ThumbByte(_) => (word & 0xff) as i32,
            Self::ThumbLoad => with_sign(word >> 16 & 0xfff, word & 0x80 != 0),
            Self::ThumbAddress => with_sign(gather(word, THUMB_ADDRESS), word & 0xa0 == 0),
            Self::Group(Group::PartialAdd | Group::Add, _) => {
                with_sign((word & 0xff).rotate_right((word >> 8 & 0xf) * 2), word & UP != 0)
            }
            Self::Group(group, _) => with_sign(gather(word, group.layout()), word & UP != 0),
            Self::Bits(..) | Self::BxAsMove => 0,
        })
    }

    pub fn set_addend(self, bytes: &mut [u8], addend: i32) -> Result<(), Misfit> {
        let (whole, value) = match self {
            Self::Move { .. } => (Self::Move { is_top: false }, signed(addend, 16)? as i32),
            Self::ThumbMove { .. } => (Self::ThumbMove { is_top: false }, signed(addend, 16)? as i32),
            Self::ThumbByte(_) => (Self::ThumbByte(0), exact(addend as u32, &[(0, 8, 0)])? as i32),
            Self::Group(Group::PartialAdd, _) => (Self::Group(Group::Add, 0), addend),
            Self::Group(group, _) => (Self::Group(group, 0), addend),
            _ => (self, addend),
        };
        whole.store(bytes, value, Destination::default())
    }

    pub fn store(self, bytes: &mut [u8], value: i32, destination: Destination) -> Result<(), Misfit> {
        let word = self.encode(self.fetch(bytes).ok_or(Misfit::Outside)?, value, destination)?;
        bytes[..self.size()].copy_from_slice(&word.to_le_bytes()[..self.size()]);
        Ok(())
    }

    fn encode(self, word: u32, value: i32, destination: Destination) -> Result<u32, Misfit> {
        // Only a function's address tells its instruction set; for other labels the instruction is right.
        let to_thumb = if destination.is_function { value & 1 != 0 } else { self.goes_to_thumb(word) };
        // Thumb's PC is rounded down to a word when it addresses data or ARM code.
        let from_word = value.wrapping_add(destination.from as i32 & 2);
        let half = |is_top| if is_top { value as u32 >> 16 } else { value as u32 };
        Ok(match self {
            Self::Branch(_) if destination.is_missing => NOP,
            Self::ThumbBranch { .. } | Self::ThumbConditional(_) | Self::ThumbShortBranch(_)
                if destination.is_missing =>
            {
                THUMB_NOPS
            }
            Self::Prel31 if destination.is_missing => word & !mask(31) | value as u32 & mask(31),
            Self::Prel31 => word & !mask(31) | signed(value, 31)? & mask(31),
            Self::Branch(exchange) => {
                let was_blx = self.goes_to_thumb(word);
                let may_exchange = was_blx || (word >> 24 == BL && exchange == Exchange::Blx);
                let top = match (to_thumb, was_blx) {
                    (true, _) if !may_exchange => return Err(Misfit::Mode),
                    (true, _) => BLX | (value as u32 >> 1 & 1),
                    (false, true) => BL,
                    (false, false) => word >> 24,
                };
                top << 24 | signed(value, 26)? >> 2 & mask(24)
            }
            Self::ThumbBranch { exchange, is_long } => {
                let may_exchange =
                    word & THUMB_STAYS == 0 || (word & THUMB_LINK != 0 && exchange == Exchange::Blx);
                let (word, offset) = match to_thumb || exchange == Exchange::Never {
                    true => (word | THUMB_STAYS, value),
                    false if may_exchange => (word & !THUMB_STAYS, from_word & !3),
                    false => return Err(Misfit::Mode),
                };
                scatter(word, THUMB_BRANCH, flip_middle_bits(signed(offset, if is_long { 25 } else { 23 })?))
            }
            Self::ThumbConditional(exchange) if !to_thumb && exchange != Exchange::Never => {
                return Err(Misfit::Mode);
            }
            Self::ThumbConditional(_) => scatter(word, THUMB_CONDITIONAL, signed(value, 21)?),
            Self::ThumbShortBranch(bits) => scatter(word, &[(1, bits, 0)], signed(value, bits + 1)?),
            Self::ThumbCompareBranch => {
                scatter(word, THUMB_COMPARE, exact(value as u32 & !1, THUMB_COMPARE)?)
            }
            Self::Move { is_top } => scatter(word, MOVE, half(is_top)),
            Self::ThumbMove { is_top } => scatter(word, THUMB_MOVE, half(is_top)),
            Self::ThumbByte(index) => scatter(word, &[(index * 8, 8, 0)], value as u32),
            Self::ThumbShortLoad => scatter(word, &[(2, 8, 0)], exact(from_word as u32, &[(2, 8, 0)])?),
            Self::ThumbLoad => {
                let word = word & !0x80 | if from_word < 0 { 0 } else { 0x80 };
                scatter(word, &[(0, 12, 16)], exact(from_word.unsigned_abs(), &[(0, 12, 16)])?)
            }
            Self::ThumbAddress => {
                let word = word & !0xa0 | if from_word < 0 { 0xa0 } else { 0 };
                scatter(word, THUMB_ADDRESS, exact(from_word.unsigned_abs(), THUMB_ADDRESS)?)
            }
            Self::Group(group, earlier) => group.encode(word, value, earlier)?,
            Self::Bits(from, count) => scatter(word, &[(from, count, 0)], value as u32),
            // `bx rN` becomes `mov pc, rN`, under the same condition.
            Self::BxAsMove => word & 0xf000_000f | 0x01a0_f000,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_addend_is_read_back_as_it_was_stored() {
        let thumb_call = Encoding::ThumbBranch { exchange: Exchange::Blx, is_long: true };
        for (encoding, word, bits, step) in [
            (Encoding::Prel31, 0, 31, 1),
            (Encoding::Branch(Exchange::Blx), 0xeb00_0000, 26, 4),
            (Encoding::Branch(Exchange::Blx), 0xfa00_0000, 26, 2),
            (thumb_call, 0xf800_f000, 25, 2),
            (Encoding::ThumbConditional(Exchange::Blx), 0x8000_f000, 21, 2),
            (Encoding::ThumbShortBranch(11), 0xe000, 12, 2),
            (Encoding::Move { is_top: true }, 0xe340_0000, 16, 1),
            (Encoding::ThumbMove { is_top: true }, 0x0000_f2c0_u32, 16, 1),
        ] {
            let limit = 1_i32 << (bits - 1);
            for addend in
                (-limit..limit).step_by(((limit as usize / 500) | 1) * step).chain([limit - step as i32])
            {
                let mut bytes = word.to_le_bytes();
                encoding.set_addend(&mut bytes, addend).unwrap();
                assert_eq!(encoding.addend(&bytes), Some(addend), "{encoding:?}");
            }
            assert_eq!(
                encoding.set_addend(&mut word.to_le_bytes(), limit),
                Err(Misfit::Range),
                "{encoding:?}"
            );
        }
    }
}
