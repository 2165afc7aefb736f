//! The VEX, XOP and EVEX prefixes. Register numbers are stored inverted in all three.

use super::super::instruction::{Group, Operand, REX_B, REX_R, REX_X, Rounding, WishedScheme};
use super::super::table::form::{Scheme, Traits};
use super::{Encoder, Fields};

// The first byte of each.
const SHORT_VEX: u8 = 0xc5;
const LONG_VEX: u8 = 0xc4;
const XOP: u8 = 0x8f;
const EVEX: u8 = 0x62;

impl Encoder<'_, '_> {
    /// `extension` has the R, X and B bits as REX would.
    #[inline(never)]
    pub(super) fn vector_prefix(&mut self, fields: Fields, extension: u8) {
        // Only APX's promoted forms get here with an operand-size prefix, which EVEX.pp holds.
        let embedded_prefix = self.form.prefix as u8 | u8::from(self.prefixes.has(Group::OperandSize));
        self.prefixes.set(Group::OperandSize, 0);
        self.code.push_prefixes(&self.prefixes);
        let (form, free) = (self.form, &self.settings.free_bits);
        let is_evex = form.scheme == Scheme::Evex;
        let (free_w, free_length) =
            if is_evex { (free.evex_w, free.evex_length) } else { (free.vex_w, free.vex_length) };
        let ignores_w = form.traits.contains(Traits::IGNORES_W)
            || (form.traits.contains(Traits::IGNORES_W_OUTSIDE_64) && !self.settings.is_64());
        let w = if ignores_w { free_w } else { form.traits.contains(Traits::W).into() };
        let length = if form.traits.contains(Traits::IGNORES_LENGTH) { free_length } else { form.length };
        let common = (!self.vvvv() & 15) << 3 | embedded_prefix;
        if is_evex {
            return self.evex_prefix(fields, extension, w << 7 | common, length);
        }
        let wants_long = self.instruction.wishes.scheme == Some(WishedScheme::LongVex);
        if form.map == 1 && w == 0 && extension & (REX_X | REX_B) == 0 && !wants_long {
            self.code.push(SHORT_VEX);
            self.code.push((!extension & REX_R) << 5 | common | length << 2);
        } else {
            self.code.push(if form.scheme == Scheme::Xop { XOP } else { LONG_VEX });
            self.code.push(!extension << 5 | form.map);
            self.code.push(w << 7 | common | length << 2);
        }
    }

    fn vvvv(&self) -> u8 {
        match self.form.condition {
            // The default flags are stored as they are, so the later inversion is undone here.
            Some(_) => !self.instruction.wishes.default_flags & 15,
            None => self.register(self.form.digest.vvvv).map_or(0, |register| register.number),
        }
    }

    /// `third_byte` lacks the X4 bit.
    fn evex_prefix(&mut self, fields: Fields, mut extension: u8, third_byte: u8, length: u8) {
        let (form, decorations) = (self.form, &self.instruction.decorations);
        let mut high_bits = fields.get_high_extension_bits();
        let mut high_vvvv = self.vvvv() & 16 != 0;
        // A vector register has its fifth bit in X3 if it is `rm`, and in V4 if it is the index.
        match self.operands.get(usize::from(form.digest.rm)) {
            Some(Operand::Register(register))
                if register.class.width().is_none() && register.number >= 16 =>
            {
                high_bits &= !REX_B;
                extension |= REX_X;
            }
            Some(Operand::Memory(address))
                if address.index.is_some_and(|index| index.class.width().is_none() && index.number >= 16) =>
            {
                high_bits &= !REX_X;
                high_vvvv = true;
            }
            _ => {}
        }
        let length = match decorations.rounding {
            None => length,
            Some(Rounding::Mode(mode)) => mode,
            Some(Rounding::NoExceptions) => self.settings.free_bits.rounding,
        };
        let b_bit = decorations.broadcast.is_some()
            || decorations.rounding.is_some()
            || form.traits.contains(Traits::ND);
        let nf_bit = self.instruction.wishes.suppresses_flags || form.traits.contains(Traits::FIXED_NF);
        let low_nibble = form.condition.unwrap_or_else(|| {
            u8::from(!high_vvvv) << 3 | u8::from(nf_bit) << 2 | decorations.mask.unwrap_or(0)
        });
        self.code.push(EVEX);
        self.code.push(!extension << 5 | (!high_bits & REX_R) << 2 | (high_bits & REX_B) << 3 | form.map);
        self.code.push(third_byte | (!high_bits & REX_X) << 1);
        self.code
            .push(u8::from(decorations.is_zeroing) << 7 | length << 5 | u8::from(b_bit) << 4 | low_nibble);
    }
}
