//! The bytes of one instruction, and the fields in it that wait for an address.

use arrayvec::ArrayVec;

use super::super::instruction::{Prefixes, Value};
use super::super::relocations::{self, Use};
use super::super::table::form::Width;
use super::Encoder;
use crate::bytes::AppendStart;
use crate::error::{Result, error};
use crate::expr::Expr;
use crate::unit::{Field, Position, Unit};

/// Processors refuse anything longer.
const LONGEST_INSTRUCTION: usize = 15;

pub struct Code {
    /// Room for every prefix and field at once, and for storing eight bytes at the end.
    bytes: [u8; 32],
    length: usize,
    /// At most one for each operand.
    fixups: ArrayVec<(usize, Expr, Field), 5>,
}

impl Code {
    #[inline]
    pub fn new() -> Code {
        Code { bytes: [0; 32], length: 0, fixups: ArrayVec::new() }
    }

    #[inline(always)]
    pub fn push(&mut self, byte: u8) {
        self.bytes[self.length % self.bytes.len()] = byte;
        self.length += 1;
    }

    #[inline(always)]
    pub fn push_prefixes(&mut self, prefixes: &Prefixes) {
        let mut rest = prefixes.bytes;
        while rest != 0 {
            rest >>= rest.trailing_zeros() & !7;
            self.push(rest as u8);
            rest >>= 8;
        }
    }

    #[inline(always)]
    pub fn push_integer(&mut self, number: i64, width: Width) {
        self.push_bytes(number as u64, width as usize);
    }

    /// Adds the low `count` bytes.
    #[inline(always)]
    pub fn push_bytes(&mut self, bytes: u64, count: usize) {
        self.bytes[self.length..self.length + 8].copy_from_slice(&bytes.to_le_bytes());
        self.length += count;
    }

    /// Adds a relocation that marks the instruction and changes none of its bytes.
    pub fn mark(&mut self, expr: Expr, field: Field) {
        self.fixups.push((0, expr, field));
    }

    #[inline(always)]
    pub fn emit(&self, unit: &mut Unit) {
        if self.length > LONGEST_INSTRUCTION || !self.fixups.is_empty() {
            self.emit_fixups(unit);
        }
        unit.bytes().append_start(&self.bytes, self.length);
    }

    #[inline(never)]
    fn emit_fixups(&self, unit: &mut Unit) {
        // In `.struct` an instruction is only measured.
        if self.length > LONGEST_INSTRUCTION && unit.structure.is_none() {
            let error = error!(
                "instruction length of {} bytes exceeds the limit of {LONGEST_INSTRUCTION}",
                self.length
            );
            unit.report.error(unit.site, error);
        }
        for &(offset, mut expr, field) in &self.fixups {
            // The processor measures from the next instruction; a relocation, from its own field.
            if field.is_relative {
                expr = expr.offset_by(offset as i64 - self.length as i64);
            }
            let start = unit.position();
            unit.add_fixup(Position { offset: start.offset + offset as u32, ..start }, expr, field);
        }
    }
}

impl Encoder<'_, '_> {
    /// Writes a number, or leaves a field for it.
    #[inline(always)]
    pub(super) fn value(&mut self, value: &Value, width: Width, usage: Use) -> Result {
        match value.as_constant() {
            Some(number) if usage != Use::Branch => self.code.push_integer(number, width),
            _ => self.field(value, width, usage)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn field(&mut self, value: &Value, width: Width, usage: Use) -> Result {
        let offset = self.code.length;
        if let Some(specifier) = value.specifier
            && matches!(usage, Use::Immediate | Use::SignExtendedImmediate | Use::Branch)
        {
            self.check_specifier(None, specifier)?;
        }
        let (expr, field) = relocations::field(self.settings, self.unit, value, width, usage, offset)?;
        self.code.fixups.push((offset, expr, field));
        self.code.push_integer(0, width);
        Ok(())
    }
}
