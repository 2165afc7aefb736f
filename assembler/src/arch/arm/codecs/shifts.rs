//! The shift that may follow a register.

use super::{BAD_OPERAND, Encoder, Fit, Printer, require};
use crate::arch::arm::operands::{Form, Operand, PC, SP, Shift, ShiftKind};

#[derive(Clone, Copy)]
pub enum Shifts {
    /// Five bits of amount above two of kind.
    ByConstant { may_rotate: bool },
    /// The register above the kind.
    ByRegister,
    /// The opcode of a narrow shift above the register.
    ByLowRegister,
    /// The amount, in steps, of one kind of shift.
    Only { kind: ShiftKind, least: u8, most: u8, step: u8 },
}

const NAMES: [&str; 4] = ["lsl", "lsr", "asr", "ror"];
const TOO_LARGE: &str = "shift expression is too large";

impl Shifts {
    #[inline(never)]
    pub fn encode(self, encoder: &mut Encoder, operand: &Operand) -> Fit {
        let Form::Shift(Shift { kind, register }) = operand.form else { return Err(BAD_OPERAND) };
        match (self, register) {
            (Shifts::ByConstant { may_rotate }, None) => {
                require(may_rotate || !matches!(kind, ShiftKind::Ror | ShiftKind::Rrx), BAD_OPERAND)?;
                by_constant(kind, encoder.number(operand, 1)?)
            }
            (Shifts::ByRegister, Some(SP | PC)) if encoder.is_thumb => {
                Err("r13 and r15 are not allowed here")
            }
            (Shifts::ByRegister, Some(register)) => Ok(u32::from(register) << 2 | kind as u32),
            (Shifts::ByLowRegister, Some(register @ ..8)) => {
                Ok([2, 3, 4, 7][kind as usize % 4] << 3 | u32::from(register))
            }
            (Shifts::Only { kind: only, least, most, step }, None) => {
                require(kind == only, "this kind of shift is not allowed here")?;
                let amount = encoder.number(operand, least.into())?;
                require(amount % i32::from(step) == 0, "rotation can only be 0, 8, 16, or 24")?;
                require((least.into()..=most.into()).contains(&amount), TOO_LARGE)?;
                Ok(amount as u32 % 32 / u32::from(step))
            }
            (_, Some(_)) => Err("shift must be constant"),
            (_, None) => Err(TOO_LARGE),
        }
    }

    pub fn print(self, printer: &mut Printer, value: u32) -> Option<()> {
        match self {
            Shifts::ByConstant { .. } => printer.shift(value),
            Shifts::ByRegister => printer.put(NAMES[value as usize % 4]).put(" ").core(value >> 2),
            Shifts::ByLowRegister => return None,
            Shifts::Only { kind, most, step, .. } => {
                let amount = if value == 0 { (most == 32).then_some(32)? } else { value * u32::from(step) };
                printer.put(NAMES[kind as usize]).put(" #").decimal(amount)
            }
        }
        .done()
    }
}

/// A shift by nothing is always `lsl`, since the other kinds use zero for 32 and for `rrx`.
#[inline]
pub fn by_constant(kind: ShiftKind, amount: i32) -> Fit {
    match (kind, amount) {
        (ShiftKind::Rrx, _) => Ok(ShiftKind::Ror as u32),
        (_, 0) => Ok(0),
        (_, 1..32) | (ShiftKind::Lsr | ShiftKind::Asr, 32) => Ok((amount as u32 % 32) << 2 | kind as u32),
        _ => Err(TOO_LARGE),
    }
}

impl Printer<'_> {
    pub(super) fn shift(&mut self, value: u32) -> &mut Self {
        match (value >> 2, value & 3) {
            (0, 3) => self.put("rrx"),
            (amount, kind) => {
                self.put(NAMES[kind as usize]).put(" #").decimal(if amount == 0 { 32 } else { amount })
            }
        }
    }
}
