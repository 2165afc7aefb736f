//! APX's REX2 prefix, which gives legacy instructions the general registers 16 to 31.

use super::super::instruction::{Group, REX, REX_W, REX2, RexRequest};
use super::super::table::form::{Oddity, Traits};
use super::{Encoder, Fields};
use crate::error::{Result, ensure};

impl Encoder<'_, '_> {
    /// Writes all prefixes. Returns whether REX2 is among them: `{rex2}` is only a preference.
    #[inline(never)]
    pub(super) fn write_rex2(&mut self, fields: Fields, extension: u8) -> Result<bool> {
        if let Some(register) =
            self.instruction.registers().find(|register| register.oddity == Oddity::HighByte)
        {
            ensure!(
                self.instruction.wishes.rex != RexRequest::ExtendedGpr,
                "can't encode register '%{}' in an instruction requiring REX2 prefix.",
                register.name()
            );
            self.rex(fields, extension)?;
            self.code.push_prefixes(&self.prefixes);
            return Ok(false);
        }
        let w_bit = if self.form.traits.contains(Traits::W) { REX_W } else { 0 };
        // The bits of an explicit REX prefix move into REX2.
        self.prefixes.add(Group::Rex, REX | w_bit | extension)?;
        let low_bits = self.prefixes.get(Group::Rex) & !REX;
        self.prefixes.set(Group::Rex, 0);
        self.code.push_prefixes(&self.prefixes);
        self.code.push(REX2);
        self.code.push(self.form.map << 7 | fields.get_high_extension_bits() << 4 | low_bits);
        Ok(true)
    }
}
