//! The table of instruction forms, which serves the assembler and the disassembler.
//!
//! `build/arm` compiles the `.txt` files here. A line is `syntax | bits | remarks`:
//!
//! ```text
//! <o:and,eor>{s} R.d?, R.n, R.m, SHIFT.h~ | cccc 000 000o s nnnn dddd hhhhhhh 0 mmmm | V4 alias
//! ```
//!
//! | Notation | Meaning |
//! |---|---|
//! | `[thumb V6]` | The instruction set of the lines below (`arm`, `thumb` or `both`), and what they need by default |
//! | `$name = text` | An abbreviation |
//! | `<o:and,_,sub,mov=13>` | One line for each word but `_`, with its number in field `o`. Choices with one letter go together |
//! | `{s}` | `<s:,s>` |
//! | `{S}` | Sets flags, and is spelt with `s`, outside an IT block only |
//! | `R.Dd` | An operand: a constant of [`kinds`], and its field's letters, most significant first |
//! | `A.a+B.b` | One operand that fills two fields. `=A.a` is an operand written `=value` |
//! | `R.d?`, `SHIFT.h~` | If left out, the operand repeats the next one, or is zero |
//! | `OPCODE.q*` | If left out it is zero, but it is always printed |
//! | `cccc`, `-` | The condition; a bit that is written as 0 and not read |
//! | Remarks | [`Features`] in upper case, [`Flags`] in lower case, and a [`Check`] |
//!
//! Two operands with the same field must be equal. The first row that fits is taken.

use super::codecs::Kind;
use super::cpu::Features;
use super::instruction::Check;
use super::operands::{MOST_OPERANDS, RegisterMap, Shapes, Signature, Type};
use crate::syntax::keywords;

mod generated {
    use super::super::codecs::kinds::*;
    use super::*;

    include!(concat!(env!("OUT_DIR"), "/arm_forms.rs"));
}

pub use generated::{MNEMONIC_ROWS, ROWS};

keywords!(pub static MNEMONICS: Mnemonic = MNEMONIC_ROWS);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Set {
    Arm,
    /// Given as A32; [`Row::thumb_bits`] converts.
    Shared,
    Narrow,
    /// The first halfword is the more significant.
    Wide,
}

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub struct Flags: u32 {
        /// Another row prints these bits.
        const ALIAS = 1;
        /// Printed with `.w` or `.n`.
        const SHOWS_WIDTH = 1 << 1;
        /// Any data type may follow the mnemonic, and means nothing.
        const ANY_TYPE = 1 << 2;
        /// Where a mnemonic has narrow forms, its wide ones have this unless they are marked `any-syntax`.
        const UNIFIED = 1 << 3;
        const DIVIDED = 1 << 4;
        /// Taken only where no wide form may be.
        const LAST_RESORT = 1 << 5;
        /// Stays narrow even if its value is not known yet.
        const KEEPS_WIDTH = 1 << 6;
        /// Taken only for a processor that was chosen, never by default.
        const IF_SELECTED = 1 << 7;
        const OUTSIDE_IT = 1 << 8;
        const INSIDE_IT = 1 << 9;
        const NEVER_IN_IT = 1 << 10;
        const OPENS_IT = 1 << 11;
        /// Needs no IT block for its condition, and fits any block.
        const NEUTRAL = 1 << 12;
        /// Runs whatever an IT block says.
        const UNCONDITIONAL = 1 << 13;
        /// Must be last in an IT block.
        const JUMPS = 1 << 14;
        /// Jumps if it loads `pc`.
        const MAY_JUMP = 1 << 15;
        /// `bx`, which a linker may rewrite for ARMv4.
        const EXCHANGES = 1 << 16;
        /// Printed with the general form that it stands for.
        const GLOSSED = 1 << 17;
        const DEPRECATED = 1 << 18;
    }
}

impl Flags {
    /// Those that keep a form to some places in a source.
    pub const RESTRICTIONS: Flags = (Flags::UNIFIED.union(Flags::DIVIDED))
        .union(Flags::INSIDE_IT.union(Flags::OUTSIDE_IT))
        .union(Flags::LAST_RESORT.union(Flags::IF_SELECTED));
}

pub struct Row {
    pub bits: u32,
    /// The bits that no operand or condition changes.
    pub mask: u32,
    pub set: Set,
    /// The lowest bit of the condition field.
    pub condition: Option<u8>,
    /// An index into [`MNEMONIC_ROWS`].
    pub mnemonic: u16,
    pub syntax: Syntax,
    pub types: [Type; 2],
    pub needs: Features,
    pub flags: Flags,
    pub check: Option<Check>,
}

impl Row {
    /// The Thumb encoding of a shared instruction.
    pub fn thumb_bits(bits: u32) -> u32 {
        let top = match bits >> 24 {
            0xf2 => 0xef,
            0xf3 => 0xff,
            0xf4 => 0xf9,
            top => top,
        };
        top << 24 | bits & 0x00ff_ffff
    }

    /// The A32 encoding of a Thumb instruction, if it is a shared one.
    pub fn arm_bits(bits: u32) -> Option<u32> {
        let top = match bits >> 24 {
            0xef => 0xf2,
            0xff => 0xf3,
            0xf9 if bits & 1 << 20 == 0 => 0xf4,
            top @ (0xec..=0xee | 0xfc..=0xfe) => top,
            _ => return None,
        };
        Some(top << 24 | bits & 0x00ff_ffff)
    }
}

/// A row's operands.
#[derive(Clone, Copy)]
pub struct Syntax {
    pub signature: Signature,
    /// The registers that no processor takes in these operands.
    refused: RegisterMap,
    first_slot: u16,
    slot_count: u8,
}

impl Syntax {
    const fn new(first_slot: u16, slot_count: u8) -> Syntax {
        let mut syntax =
            Syntax { signature: Signature::EMPTY, refused: RegisterMap::EMPTY, first_slot, slot_count };
        let mut slots = syntax.slots();
        while let [rest @ .., slot] = slots {
            syntax.signature = syntax.signature.with(slot.operand as usize, slot.shape());
            syntax.refused = syntax.refused.and(slot.operand as usize, slot.kind.refused_registers());
            slots = rest;
        }
        syntax
    }

    /// Rules out most rows without a look at their slots.
    #[inline(always)]
    pub fn may_take(&self, signature: Signature, registers: RegisterMap) -> bool {
        self.signature == signature && !self.refused.meets(registers)
    }

    #[inline]
    pub const fn slots(&self) -> &'static [Slot] {
        generated::SLOTS.split_at(self.first_slot as usize).1.split_at(self.slot_count as usize).0
    }
}

/// A field, and the operand that fills it.
pub struct Slot {
    pub kind: Kind,
    pub operand: u8,
    pub is_literal: bool,
    pub field: BitField,
}

impl Slot {
    const fn new(kind: Kind, operand: u8, runs: &[(u8, u8)]) -> Slot {
        Slot { kind, operand, is_literal: false, field: BitField::new(runs) }
    }

    const fn literal(self) -> Slot {
        Slot { is_literal: true, ..self }
    }

    const fn shape(&self) -> super::operands::Shape {
        if self.is_literal { super::operands::Shape::Literal } else { self.kind.shape() }
    }
}

/// A number scattered over an instruction.
#[derive(Clone, Copy)]
pub struct BitField {
    pub mask: u32,
    /// The lowest bit and the width of each run, least significant first.
    runs: [(u8, u8); 4],
    width: u8,
}

impl BitField {
    /// A field of more than four runs has only its mask.
    pub const fn new(runs: &[(u8, u8)]) -> BitField {
        let mut field = BitField { mask: 0, runs: [(0, 0); 4], width: 0 };
        let mut index = 0;
        while index < runs.len() {
            let (low, width) = runs[index];
            field.mask |= ((1 << width) - 1) << low;
            field.width += width;
            if runs.len() <= field.runs.len() {
                field.runs[index] = runs[index];
            }
            index += 1;
        }
        field
    }

    /// `value` in its place, if it fits. A field of no bits takes anything.
    #[inline(always)]
    pub fn pack(&self, value: u32) -> Option<u32> {
        if u64::from(value) >> self.width != 0 {
            return (self.width == 0).then_some(0);
        }
        Some(if self.runs[1].1 == 0 { value << self.runs[0].0 } else { self.scatter(value) })
    }

    #[inline]
    fn scatter(&self, mut value: u32) -> u32 {
        let mut bits = 0;
        for &(low, width) in self.runs.iter().take_while(|&&(_, width)| width != 0) {
            bits |= (value & ((1 << width) - 1)) << low;
            value >>= width;
        }
        bits
    }

    #[inline]
    pub fn unpack(&self, bits: u32) -> u32 {
        self.runs
            .iter()
            .rev()
            .fold(0, |value, &(low, width)| value << width | bits >> low & ((1 << width) - 1))
    }
}

/// The rows that have one name.
#[derive(Clone, Copy)]
pub struct Mnemonic {
    /// Where its A32, shared and Thumb rows start, and where they end.
    bounds: [u16; 4],
    /// What each operand can be. This tells a register or keyword from a symbol of the same name.
    pub expects: [Shapes; MOST_OPERANDS],
    pub opens_it: bool,
    pub is_typed: bool,
    /// In Thumb it has forms that hold their own condition.
    pub is_branch: bool,
}

impl Mnemonic {
    pub const NONE: Mnemonic = Mnemonic::new([0; 4]);

    const fn new(bounds: [u16; 4]) -> Mnemonic {
        let expects = [Shapes::NONE; MOST_OPERANDS];
        let mut mnemonic = Mnemonic { bounds, expects, opens_it: false, is_typed: false, is_branch: false };
        let mut index = bounds[0] as usize;
        while index < bounds[3] as usize {
            let row = &ROWS[index];
            mnemonic.opens_it |= row.flags.contains(Flags::OPENS_IT);
            mnemonic.is_branch |= matches!(row.set, Set::Narrow) && row.condition.is_some();
            mnemonic.is_typed |= row.types[0].is_some() || row.flags.contains(Flags::ANY_TYPE);
            row.syntax.signature.add_to(&mut mnemonic.expects);
            index += 1;
        }
        mnemonic
    }

    #[inline]
    pub fn rows(&self, is_thumb: bool) -> &'static [Row] {
        let first = usize::from(is_thumb);
        &ROWS[self.bounds[first].into()..self.bounds[first + 2].into()]
    }
}
