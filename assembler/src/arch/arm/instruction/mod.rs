//! Assembles one instruction: reads it, chooses its form, and emits it with whatever is left to fill in.

mod checks;
mod emit;
mod explain;
mod it_blocks;
mod mnemonic;
mod select;

use arrayvec::ArrayVec;
pub use checks::Check;
use emit::Plan;
use explain::{quoting, text, unknown_instruction};
pub use it_blocks::{ItBlocks, ItState};
pub use select::{Context, Encoding};

use super::Arm;
use super::cpu::Features;
use super::fixups::Deferred;
use super::forms::{Mnemonic, Set};
use super::operands::{Bank, MOST_OPERANDS, Operand, OperandReader, Shape, Signature, Type};
use crate::error::{Result, bail, ensure, error};
use crate::expr::Expr;
use crate::syntax::{Cursor, Word};
use crate::unit::Unit;

#[derive(Clone)]
pub struct Instruction {
    mnemonic: &'static Mnemonic,
    condition: u8,
    /// The mnemonic ends with `q`.
    is_quad: bool,
    width: Option<Width>,
    types: [Type; 2],
    signature: Signature,
    operands: ArrayVec<Operand, MOST_OPERANDS>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Width {
    Narrow,
    Wide,
}

impl Encoding {
    #[inline]
    pub fn size(&self) -> u8 {
        if self.row.set == Set::Narrow { 2 } else { 4 }
    }
}

/// An instruction's bits in the order of memory, where the first halfword of a wide one comes first. Also the reverse.
#[inline]
pub fn stored(bits: u32, size: u8, is_thumb: bool) -> u32 {
    if is_thumb && size == 4 { bits.rotate_left(16) } else { bits }
}

impl Arm {
    #[inline(always)]
    pub(super) fn assemble(&mut self, unit: &mut Unit, word: &Word, cursor: &mut Cursor) -> Result {
        self.it_blocks.follow(unit);
        let mut instruction = Instruction::new();
        if instruction.read_mnemonic(word, cursor, self.is_unified).is_none() {
            *cursor = cursor.at(word.start);
            return self.register_alias(unit, cursor);
        }
        let read = instruction.read_operands(&mut OperandReader::new(unit, &self.aliases), cursor);
        let start = || cursor.at(word.start).rest();
        read.map_err(|error| quoting(start(), error)).inspect_err(|_| self.it_blocks.skip())?;
        let mut context = self.context(self.is_thumb && self.it_blocks.will_hold(unit, &instruction));
        let is_phantom = !self.is_thumb && instruction.mnemonic.opens_it;
        if is_phantom {
            (context.is_thumb, context.features) =
                (true, context.features | Features::THUMB2 | Features::V4T);
        }
        if instruction.width.is_some() {
            self.check_width(start()).inspect_err(|_| self.it_blocks.skip())?;
        }
        for row in context.candidates(&instruction) {
            // It is used where it lies: a copy would have to wait for the narrow stores that made it.
            let Ok(encoding) = &context.attempt(&instruction, instruction.width, row) else { continue };
            if !is_phantom {
                self.cpu.note_use(self.is_thumb, encoding.needs);
            }
            if let Some(warning) = encoding.warning {
                unit.warn(error!("{warning}"));
            }
            return self
                .emit(unit, &instruction, &context, encoding)
                .map_err(|error| quoting(start(), error));
        }
        self.it_blocks.skip();
        Err(self.explain(context.mismatch(&instruction), start()))
    }

    #[inline]
    fn context(&self, is_in_it_block: bool) -> Context {
        let mut features = self.cpu.features;
        if self.allows_v4_exchange && !self.is_thumb {
            features |= Features::V4T;
        }
        let (is_thumb, is_unified, is_cpu_chosen) = (self.is_thumb, self.is_unified, self.cpu.is_chosen());
        Context { is_thumb, is_unified, is_in_it_block, is_cpu_chosen, features }
    }

    fn check_width(&self, start: &[u8]) -> Result {
        ensure!(
            self.is_unified,
            "unexpected character `.' in a mnemonic: width suffixes need `.syntax unified' -- `{}'",
            text(start)
        );
        ensure!(self.is_thumb, "width suffixes are invalid in ARM mode -- `{}'", text(start));
        Ok(())
    }

    /// `name .req register` and its kin, which is all that starts with an unknown word.
    #[cold]
    fn register_alias(&mut self, unit: &mut Unit, cursor: &mut Cursor) -> Result {
        let start = cursor.rest();
        let name = cursor.word();
        let bank = match &cursor.word().to_ascii_lowercase()[..] {
            b".req" => None,
            b".dn" => Some(Bank::Double),
            b".qn" => Some(Bank::Quad),
            _ => {
                self.it_blocks.skip();
                return Err(unknown_instruction(name, start));
            }
        };
        self.change_count += 1;
        self.aliases.define(unit, name, bank, cursor)
    }
}

impl Deferred {
    pub fn takes_label(&self) -> bool {
        self.index > 0 && self.instruction.signature.has(self.index.into(), Shape::Value)
    }

    /// Encodes the instruction in `size` bytes, now that its value is known.
    pub fn encode(&self, value: i64, size: u8) -> Result<u32> {
        let mut instruction = self.instruction.clone();
        instruction.operands[usize::from(self.index)].value = Expr::constant(value);
        instruction.width = Some(if size == 2 { Width::Narrow } else { Width::Wide });
        match self.context.select(&instruction, instruction.width) {
            Some(encoding) => Ok(stored(encoding.bits, size, self.context.is_thumb)),
            None => bail!("{} ({:x}) after fixup", self.context.mismatch(&instruction).message, value as u32),
        }
    }
}
