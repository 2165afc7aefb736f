//! An instruction's operands, and the summary of them that its form is chosen by.

use std::ops::Deref;

use super::instruction::Operand;
use super::table::form::{OperandSet, Register, Shape};
use crate::error::{Result, ensure};

const MOST: usize = 5;

/// The destination comes first. Each syntax adds operands at one end, so none has to be moved.
#[derive(Clone)]
pub struct Operands {
    places: [Operand; MOST],
    first: usize,
    count: usize,
    /// What each operand is.
    kinds: Shape,
    /// A bit for the number of each register, and of each base and index but 0.
    numbers: u32,
    is_indirect: bool,
    /// The `Oddity` values of the register operands, combined by OR.
    oddities: u8,
    /// Those that are memory.
    pub addresses: OperandSet,
}

impl Operands {
    #[inline(always)]
    pub fn prepend(&mut self, operand: Operand) -> Result {
        let (kind, is_memory) = self.admit(&operand)?;
        self.first = MOST - self.count;
        self.places[self.first] = operand;
        self.kinds = self.kinds.moved_up(1).with(kind);
        self.addresses.0 = self.addresses.0 << 1 | u8::from(is_memory);
        Ok(())
    }

    #[inline(always)]
    pub fn append(&mut self, operand: Operand) -> Result {
        let index = self.count;
        let (kind, is_memory) = self.admit(&operand)?;
        self.places[index] = operand;
        self.kinds = self.kinds.with(kind.moved_up(index));
        self.addresses.0 |= u8::from(is_memory) << index;
        Ok(())
    }

    /// Counts a new operand, and gives its shape as if it were the first and whether it is memory.
    #[inline(always)]
    fn admit(&mut self, operand: &Operand) -> Result<(Shape, bool)> {
        ensure!(self.count < MOST, "spurious operands; ({MOST} operands/instruction max)");
        self.count += 1;
        Ok(match operand {
            Operand::Register(register) => {
                self.numbers |= 1 << (register.number % 32);
                self.oddities |= register.oddity as u8;
                (Shape::register(0, register.class), false)
            }
            Operand::Memory(address) => {
                let number = |register: Option<Register>| register.map_or(0, |register| register.number);
                // Only bit 0 and the bits from 16 are read, so one bit can stand for both registers.
                self.numbers |= 1 << ((number(address.base) | number(address.index)) % 32) & !1;
                self.is_indirect |= !address.is_absolute();
                (Shape::memory(0), true)
            }
            _ => (Shape::value(0), false),
        })
    }

    /// Replaces the operand that was prepended last, a bare address.
    #[inline(always)]
    pub fn replace_first(&mut self, operand: Operand) -> Result {
        (self.count, self.kinds, self.addresses.0) =
            (self.count - 1, self.kinds.without_first(), self.addresses.0 >> 1);
        self.prepend(operand)
    }

    /// Runs `edit` on a copy, and then takes that.
    pub fn edit(&mut self, edit: impl FnOnce(&mut [Operand])) -> Result {
        let mut old = std::mem::take(self);
        let operands = &mut old.places[old.first..][..old.count];
        edit(operands);
        operands.iter().rev().try_for_each(|&operand| self.prepend(operand))
    }

    #[inline(always)]
    pub fn shape(&self) -> Shape {
        const COUNTS: [Shape; MOST + 1] = [
            Shape::count(0),
            Shape::count(1),
            Shape::count(2),
            Shape::count(3),
            Shape::count(4),
            Shape::count(5),
        ];
        let only_if = |holds: bool, shape| if holds { shape } else { Shape(0) };
        self.kinds
            .with(COUNTS[self.count])
            .with(only_if(self.is_indirect, Shape::INDIRECT))
            .with(only_if(self.numbers & 1 == 0, Shape::NO_ACCUMULATOR))
    }

    /// Whether some register's number is 16 or more.
    #[inline(always)]
    pub fn has_high_register(&self) -> bool {
        self.numbers >> 16 != 0
    }

    /// Whether some register operand requires or forbids a REX prefix.
    #[inline(always)]
    pub fn has_special_register(&self) -> bool {
        self.oddities != 0
    }

    pub fn from_slice(operands: &[Operand]) -> Result<Operands> {
        let mut result = Operands::default();
        operands.iter().try_for_each(|&operand| result.append(operand))?;
        Ok(result)
    }
}

impl Default for Operands {
    #[inline(always)]
    fn default() -> Self {
        let (kinds, numbers, is_indirect, addresses) = Default::default();
        Operands {
            places: std::array::from_fn(|index| Operand::Absent(index as u8)),
            first: 0,
            count: 0,
            kinds,
            numbers,
            is_indirect,
            oddities: 0,
            addresses,
        }
    }
}

impl Deref for Operands {
    type Target = [Operand];

    #[inline(always)]
    fn deref(&self) -> &[Operand] {
        &self.places[self.first..][..self.count]
    }
}
