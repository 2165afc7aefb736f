//! Rules that relate several operands of a form.

use super::{Context, Instruction};
use crate::arch::arm::codecs::Fit;
use crate::arch::arm::cpu::Features;
use crate::arch::arm::operands::{Address, Form, Indexing, LR, Operand, PC, SP, ShiftKind};

#[derive(Clone, Copy)]
pub enum Check {
    /// A base that is written back is not also transferred.
    Writeback,
    Dual,
    /// The status of an exclusive store has a register of its own.
    Status,
    Swap,
    /// The halves of a long result go in two registers.
    Halves,
    Pair,
    ArmMultiple,
    NarrowMultiple,
    WideMultiple,
    HighAdd,
    HighMove,
    WideMove,
    /// `sp` is only computed from itself.
    StackSum,
}

impl Instruction {
    fn register(&self, index: usize) -> Option<u8> {
        match self.operands.get(index)?.form {
            Form::Register(number) => Some(number),
            _ => None,
        }
    }

    fn address(&self) -> Option<Address> {
        self.operands.iter().find_map(|operand| match operand.form {
            Form::Address(address) => Some(address),
            _ => None,
        })
    }

    fn list(&self) -> u16 {
        let lists = self.operands.iter().take(2).map(|operand| match operand.form {
            Form::CoreList { registers, .. } => registers,
            _ => 0,
        });
        lists.sum()
    }

    /// Whether its first operand or its list is `pc`.
    pub fn names_pc(&self) -> bool {
        self.register(0) == Some(PC) || self.list() >> PC != 0
    }
}

impl Check {
    /// Fails if the form does not fit; otherwise gives any warning.
    #[inline(never)]
    pub fn run(self, context: &Context, instruction: &Instruction, bits: u32) -> Fit<Option<&'static str>> {
        let refuse_if = |condition: bool, message| if condition { Err(message) } else { Ok(None) };
        let warn_if = |condition: bool, message| Ok(condition.then_some(message));
        let (first, second) = (instruction.register(0), || instruction.register(1));
        let moving_base = || {
            let address = instruction.address()?;
            matches!(address.indexing, Indexing::Before | Indexing::After).then_some(address.base)
        };
        let is_base_listed = || first.is_some_and(|base| instruction.list() >> base & 1 != 0);
        let is_base_lowest = || first == Some(instruction.list().trailing_zeros() as u8);
        let writes_back = || instruction.operands.first().is_some_and(|base| base.writes_back);
        let is_load = bits & 1 << 20 != 0;
        let are_low =
            || instruction.operands.iter().all(|operand| !matches!(operand.form, Form::Register(8..)));
        match self {
            Check::Writeback if context.is_thumb => {
                refuse_if(first.is_some() && moving_base() == first, "registers may not be the same")
            }
            Check::Writeback => {
                warn_if(moving_base() == first, "transferred register same as write-back base")
            }
            Check::Dual if is_load && first == second() => {
                Ok(Some("destination registers may not be the same"))
            }
            Check::Dual => {
                let overlaps = moving_base().is_some_and(|base| [first, second()].contains(&Some(base)));
                warn_if(overlaps, "base register written back, and overlaps one of transfer registers")
            }
            Check::Status => {
                let is_strexd = bits >> 20 & 0xff == 0x1a;
                let implied = if is_strexd { second().map(|number| number + 1) } else { None };
                let others = [
                    second(),
                    instruction.register(2),
                    implied,
                    instruction.address().map(|address| address.base),
                ];
                refuse_if(others.contains(&first), "registers may not be the same")
            }
            Check::Swap => {
                let base = instruction.address().map(|address| address.base);
                refuse_if(base == first || base == second(), "Rn must not overlap other operands")
            }
            Check::Halves => warn_if(first == second(), "rdhi and rdlo must be different"),
            Check::Pair => {
                refuse_if(instruction.register(2) == instruction.register(3), "registers may not be the same")
            }
            Check::ArmMultiple => warn_if(
                writes_back() && is_base_listed() && (is_load || !is_base_lowest()),
                "writeback of base register when in register list is UNPREDICTABLE",
            ),
            Check::NarrowMultiple => {
                let is_load = bits & 1 << 11 != 0;
                match (writes_back(), !(is_load && is_base_listed())) {
                    (true, true) => warn_if(
                        is_base_listed() && !is_base_lowest(),
                        "value stored for the base register is UNKNOWN",
                    ),
                    (false, false) => Ok(None),
                    _ if context.is_unified => Err("cannot honor width suffix"),
                    (false, true) => Ok(Some("this instruction will write back the base register")),
                    (true, false) => Ok(Some("this instruction will not write back the base register")),
                }
            }
            Check::WideMultiple if instruction.list() >> LR == 0b11 => {
                Err("LR and PC should not both be in register list")
            }
            Check::WideMultiple => refuse_if(
                writes_back() && is_base_listed(),
                "having the base register in the register list when using write back \
                 is UNPREDICTABLE",
            ),
            // Older processors need a high register here.
            Check::HighAdd if !context.is_unified && !are_low() => Ok(None),
            Check::HighAdd => {
                let last = instruction.register(2).or(second());
                let takes_low = context.is_cpu_chosen && context.features.contains(Features::THUMB_STATUS);
                refuse_if(
                    matches!((first, last), (Some(..8), Some(..8))) && !takes_low,
                    "cannot honor width suffix",
                )
            }
            Check::HighMove => refuse_if(
                are_low(),
                "MOV Rd, Rs with two low registers is not permitted on this architecture",
            ),
            Check::WideMove => refuse_if(
                first == Some(SP) && second() == first && !context.features.contains(Features::ANY_STACK_USE),
                "r13 not allowed here",
            ),
            Check::StackSum if first != Some(SP) => Ok(None),
            Check::StackSum if bits >> 16 & 15 != SP.into() => {
                refuse_if(!context.features.contains(Features::ANY_STACK_USE), "r13 not allowed here")
            }
            Check::StackSum => {
                let is_bad_shift = |operand: &Operand| match operand.form {
                    Form::Shift(shift) => shift.kind != ShiftKind::Lsl || operand.value.addend > 3,
                    _ => false,
                };
                refuse_if(
                    instruction.operands.iter().any(is_bad_shift),
                    "only LSL by up to 3 is allowed when sp is the destination",
                )
            }
        }
    }
}
