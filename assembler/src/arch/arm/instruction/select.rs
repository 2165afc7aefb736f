//! Finds the form that fits an instruction, and encodes it.

use super::{Instruction, Width};
use crate::arch::arm::codecs::{ALWAYS, Encoder, Pending};
use crate::arch::arm::cpu::Features;
use crate::arch::arm::forms::{Flags, Row, Set};
use crate::arch::arm::operands::RegisterMap;

/// What an encoding depends on besides the instruction's text.
#[derive(Clone, Copy)]
pub struct Context {
    pub is_thumb: bool,
    pub is_unified: bool,
    pub is_in_it_block: bool,
    pub is_cpu_chosen: bool,
    pub features: Features,
}

#[derive(Clone, Copy)]
pub struct Encoding {
    pub row: &'static Row,
    pub bits: u32,
    pub needs: Features,
    pub pending: Option<(u8, Pending)>,
    pub warning: Option<&'static str>,
}

/// Why no form fits, from the least to the most telling.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Refusal {
    NoSuchForm,
    Width,
    Type,
    Unsupported,
    Operand,
}

pub struct Mismatch {
    pub refusal: Refusal,
    pub message: &'static str,
}

const NO_SUCH_FORM: Mismatch =
    Mismatch { refusal: Refusal::NoSuchForm, message: "bad arguments to instruction" };

impl Context {
    /// Whether a narrow instruction may become a wide one.
    #[inline]
    pub fn can_widen(&self, instruction: &Instruction) -> bool {
        self.is_unified
            && instruction.width != Some(Width::Narrow)
            && self.features.contains(Features::THUMB2)
    }

    /// Those of [`Flags::RESTRICTIONS`] that rule a row out.
    #[inline]
    fn excluded(&self, instruction: &Instruction) -> Flags {
        let mut flags = match (self.is_unified, self.is_in_it_block) {
            (false, _) => Flags::UNIFIED | Flags::OUTSIDE_IT,
            (true, false) => Flags::DIVIDED | Flags::INSIDE_IT,
            (true, true) => Flags::DIVIDED | Flags::OUTSIDE_IT,
        };
        flags.set(Flags::LAST_RESORT, self.can_widen(instruction));
        flags.set(Flags::IF_SELECTED, !self.is_cpu_chosen);
        flags
    }

    /// The first row that fits and has the given width.
    pub fn select(&self, instruction: &Instruction, width: Option<Width>) -> Option<Encoding> {
        self.candidates(instruction).find_map(|row| self.attempt(instruction, width, row).ok())
    }

    /// The rows that are worth an attempt, in order.
    #[inline(always)]
    pub fn candidates(&self, instruction: &Instruction) -> impl Iterator<Item = &'static Row> + use<> {
        // A32's forms take nearly any register.
        let registers =
            if self.is_thumb { RegisterMap::of(&instruction.operands) } else { RegisterMap::EMPTY };
        let (signature, sizes) =
            (instruction.signature, instruction.types[0].bits | instruction.types[1].bits);
        instruction
            .mnemonic
            .rows(self.is_thumb)
            .iter()
            .filter(move |row| row.syntax.may_take(signature, registers) && row.types[0].bits & !sizes == 0)
    }

    /// Why no row fits.
    #[cold]
    pub fn mismatch(&self, instruction: &Instruction) -> Mismatch {
        let (mut best, mut is_best_an_alias) = (NO_SUCH_FORM, true);
        let rows = instruction.mnemonic.rows(self.is_thumb);
        for row in rows.iter().filter(|row| row.syntax.signature == instruction.signature) {
            let Err(mismatch) = self.attempt(instruction, instruction.width, row) else { continue };
            // Later rows are more general, and aliases have the narrower reasons.
            let is_alias = row.flags.contains(Flags::ALIAS);
            if (mismatch.refusal, !is_alias) >= (best.refusal, !is_best_an_alias) {
                (best, is_best_an_alias) = (mismatch, is_alias);
            }
        }
        if rows.is_empty() {
            best.refusal = Refusal::Unsupported;
        }
        best
    }

    /// Inline, all that any row might ask would be worked out before the first is tried.
    #[inline(never)]
    pub fn attempt(
        &self,
        instruction: &Instruction,
        width: Option<Width>,
        row: &'static Row,
    ) -> Result<Encoding, Mismatch> {
        let needs = self.admits(instruction, width, row)?;
        self.encode(instruction, row, needs)
            .map_err(|message| Mismatch { refusal: Refusal::Operand, message })
    }

    /// Checks all but the operands, and returns the features that the row needs here.
    #[inline]
    fn admits(
        &self,
        instruction: &Instruction,
        width: Option<Width>,
        row: &Row,
    ) -> Result<Features, Mismatch> {
        let refuse = |refusal, message| Err(Mismatch { refusal, message });
        let is_narrow = row.set == Set::Narrow;
        if row.flags.intersects(Flags::RESTRICTIONS) && row.flags.intersects(self.excluded(instruction)) {
            return refuse(
                Refusal::Width,
                if self.is_unified {
                    "cannot honor width suffix"
                } else {
                    "instruction not supported in Thumb16 mode"
                },
            );
        }
        if width.is_some_and(|width| is_narrow != (width == Width::Narrow)) {
            return refuse(Refusal::Width, "cannot honor width suffix");
        }
        if !has_types(instruction, row) {
            return refuse(Refusal::Type, "bad type in SIMD instruction");
        }
        let needs = match row.set {
            Set::Shared if self.is_thumb && !row.needs.intersects(Features::FPU) => Features::THUMB2,
            Set::Shared if self.is_thumb => row.needs,
            Set::Arm | Set::Shared => row.needs | Features::ARM,
            Set::Narrow | Set::Wide => row.needs,
        };
        if !self.features.contains(needs) {
            return refuse(Refusal::Unsupported, "");
        }
        let is_conditional = instruction.condition != ALWAYS;
        if self.is_thumb && instruction.mnemonic.is_branch {
            // A branch holds its own condition, unless an IT block does.
            if row.condition.is_some() != (is_conditional && !self.is_in_it_block) {
                return Err(NO_SUCH_FORM);
            }
        } else if !self.is_thumb && is_conditional && row.condition.is_none() {
            return refuse(Refusal::Operand, "instruction cannot be conditional");
        }
        Ok(needs)
    }

    #[inline]
    fn encode(
        &self,
        instruction: &Instruction,
        row: &'static Row,
        needs: Features,
    ) -> Result<Encoding, &'static str> {
        let mut encoder = Encoder {
            is_thumb: self.is_thumb,
            features: self.features,
            element_bits: row.types[0].bits.into(),
            is_float: row.types[0].letter == b'f',
            bits: row.bits,
            needs,
            pending: None,
            warning: None,
            operand: 0,
            last_number: 0,
        };
        let mut filled = 0;
        for slot in row.syntax.slots() {
            let bits = encoder.encode(slot, &instruction.operands[usize::from(slot.operand)])?;
            if (encoder.bits ^ bits) & filled & slot.field.mask != 0 {
                return Err("dest must overlap one source register, or registers must be consecutive");
            }
            filled |= slot.field.mask;
            encoder.bits |= bits;
        }
        let is_borrowed = self.is_thumb && row.set == Set::Shared;
        if let Some(shift) = row.condition {
            encoder.bits |= u32::from(if is_borrowed { ALWAYS } else { instruction.condition }) << shift;
        }
        let warning = match row.check {
            Some(check) => check.run(self, instruction, encoder.bits)?.or(encoder.warning),
            None => encoder.warning,
        };
        let bits = if is_borrowed { Row::thumb_bits(encoder.bits) } else { encoder.bits };
        Ok(Encoding { row, bits, needs: encoder.needs, pending: encoder.pending, warning })
    }
}

/// Of two types given for a form that has one, the source's counts.
#[inline]
fn has_types(instruction: &Instruction, row: &Row) -> bool {
    let [first, last] = instruction.types;
    match row.types {
        [only, other] if only.is_some() && !other.is_some() => {
            only.admits(if last.is_some() { last } else { first })
        }
        [to, from] if to.is_some() => to.admits(first) && from.admits(last),
        _ => !first.is_some() || row.flags.contains(Flags::ANY_TYPE),
    }
}
