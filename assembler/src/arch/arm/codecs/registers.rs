//! Core and coprocessor registers, and lists of core registers.

use super::{BAD_OPERAND, Encoder, Fit, Printer, require};
use crate::arch::arm::cpu::Features;
use crate::arch::arm::forms::BitField;
use crate::arch::arm::operands::{Form, LR, Operand, PC, SP, Shape};

/// One of a set of registers, which may differ between A32 and Thumb.
#[derive(Clone, Copy)]
pub struct Core {
    pub arm: u16,
    pub thumb: u16,
    pub writeback: Writeback,
}

#[derive(Clone, Copy)]
pub enum Registers {
    /// `sp` or `sp!`; the field says which.
    Stack,
    /// The register after the one in the field.
    Next,
    /// Stands for the register after itself, which was left out.
    Following,
    Coprocessor,
    CoprocessorRegister,
    /// The field has a bit for each register that is allowed.
    List(u16),
    /// Any list, with a bit above it for `^`.
    ListOrUser,
    /// A list of one, by its number.
    Only(u16),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Writeback {
    Never,
    Always,
    /// By the bit above the register's number.
    Encoded,
    /// By the opcode and the list.
    Implied,
}

impl Core {
    pub const fn refused(self) -> u16 {
        let allowed = self.arm | self.thumb;
        let may_take_stack = allowed > 0xff && !allowed.is_power_of_two();
        !allowed & if may_take_stack { !(1 << SP) } else { u16::MAX }
    }

    #[inline(always)]
    pub fn encode(&self, encoder: &Encoder, field: &BitField, operand: &Operand) -> Fit {
        let Form::Register(number) = operand.form else { return Err(BAD_OPERAND) };
        let allowed = if encoder.is_thumb { self.thumb } else { self.arm };
        if allowed >> number & 1 == 0 {
            refuse(encoder, allowed, number)?;
        }
        let mut value = number.into();
        if operand.writes_back {
            require(self.writeback != Writeback::Never, "writeback is not allowed here")?;
            if self.writeback == Writeback::Encoded {
                require(number != PC, "r15 not allowed here")?;
                value |= 16;
            }
        } else {
            require(
                self.writeback != Writeback::Always,
                "this addressing mode requires base-register writeback",
            )?;
        }
        field.pack(value).ok_or(BAD_OPERAND)
    }

    pub fn print(self, printer: &mut Printer, field: &BitField, value: u32) -> Option<()> {
        if field.mask == 0 {
            return printer.core(self.arm.trailing_zeros()).done();
        }
        let is_loaded = printer.bit(11) && printer.bit(value % 8);
        let writes_back = match self.writeback {
            Writeback::Never | Writeback::Encoded => value >= 16,
            Writeback::Always => true,
            Writeback::Implied => !is_loaded,
        };
        printer.core(value).put(if writes_back { "!" } else { "" }).done()
    }
}

impl Registers {
    pub const fn shape(self) -> Shape {
        match self {
            Registers::Stack | Registers::Next | Registers::Following => Shape::Core,
            Registers::Coprocessor => Shape::Coprocessor,
            Registers::CoprocessorRegister => Shape::CoprocessorRegister,
            Registers::List(_) | Registers::ListOrUser | Registers::Only(_) => Shape::CoreList,
        }
    }

    #[inline(never)]
    pub fn encode(self, field: &BitField, operand: &Operand) -> Fit {
        let value = match (self, operand.form) {
            (Registers::Stack, Form::Register(SP)) => operand.writes_back.into(),
            (Registers::Stack, _) => return Err("SRS base register must be r13"),
            (Registers::Next, Form::Register(number)) if number % 2 == 1 => u32::from(number) - 1,
            (Registers::Next, _) => return Err("can only transfer two consecutive registers"),
            (Registers::Following, Form::Register(number)) => {
                require(number + 1 != SP, "r12 not allowed here")?;
                require(number != LR, "r14 not allowed here")?;
                u32::from(number) + 1
            }
            (Registers::Coprocessor | Registers::CoprocessorRegister, Form::Register(number)) => {
                number.into()
            }
            (_, Form::CoreList { registers: 0, .. }) => return Err("the register list is empty"),
            (Registers::ListOrUser, Form::CoreList { registers, is_user }) => {
                u32::from(registers) | u32::from(is_user) << 16
            }
            (_, Form::CoreList { is_user: true, .. }) => {
                return Err("this instruction does not support {reglist}^");
            }
            (Registers::List(allowed) | Registers::Only(allowed), Form::CoreList { registers, .. })
                if registers & !allowed != 0 =>
            {
                return Err(match (registers & !allowed).trailing_zeros() as u8 {
                    SP => "SP not allowed in register list",
                    PC => "PC not allowed in register list",
                    _ => "invalid register list: only lo regs are allowed",
                });
            }
            (Registers::List(allowed), Form::CoreList { registers, .. }) => {
                let high = members(allowed & !0xff).enumerate();
                let high = high.map(|(place, number)| u32::from(registers >> number & 1) << (8 + place));
                u32::from(registers & 0xff) | high.sum::<u32>()
            }
            (Registers::Only(_), Form::CoreList { registers, .. }) if registers.is_power_of_two() => {
                registers.trailing_zeros()
            }
            _ => return Err(BAD_OPERAND),
        };
        field.pack(value).ok_or(BAD_OPERAND)
    }

    pub fn print(self, printer: &mut Printer, value: u32) -> Option<()> {
        match self {
            Registers::Stack => printer.put(if value == 0 { "sp" } else { "sp!" }),
            Registers::Next => printer.core(value + 1),
            Registers::Following => printer,
            Registers::Coprocessor => printer.decimal(value),
            Registers::CoprocessorRegister => printer.put("cr").decimal(value),
            Registers::List(allowed) => {
                let present = members(allowed).enumerate().filter(|(place, _)| value >> place & 1 != 0);
                printer.list(present.map(|(_, number)| number))
            }
            Registers::ListOrUser => {
                printer.list(members(value as u16)).put(if value >> 16 == 0 { "" } else { "^" })
            }
            Registers::Only(_) => printer.list([value].into_iter()),
        }
        .done()
    }
}

/// Fails for a register outside `allowed`, unless it is `sp` and the processor takes that anywhere.
#[cold]
fn refuse(encoder: &Encoder, allowed: u16, number: u8) -> Fit<()> {
    match (allowed, number) {
        (0xff, _) => Err("lo register required"),
        (0x1555, LR) => Err("r14 not allowed here"),
        (0x1555, ..PC) => Err("first transfer register must be even"),
        _ if allowed.is_power_of_two() => Err("this register is not allowed here"),
        (_, SP) => require(encoder.features.contains(Features::ANY_STACK_USE), "r13 not allowed here"),
        _ => Err("r15 not allowed here"),
    }
}

fn members(mut set: u16) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let number = (set != 0).then(|| set.trailing_zeros())?;
        set &= set - 1;
        Some(number)
    })
}

impl Printer<'_> {
    fn list(&mut self, numbers: impl Iterator<Item = u32>) -> &mut Self {
        self.put("{");
        for (place, number) in numbers.enumerate() {
            self.put(if place == 0 { "" } else { ", " }).core(number);
        }
        self.put("}")
    }
}
