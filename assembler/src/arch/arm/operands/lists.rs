//! Reads lists of registers in braces.

use super::{Bank, Lanes, OperandReader, Register, Type, VectorList};
use crate::error::{Result, bail, ensure, error};
use crate::syntax::Cursor;

/// A bit for each register.
#[derive(Default)]
pub struct CoreList {
    pub registers: u16,
    /// Those that were written as the end of a range.
    pub range_ends: u16,
}

impl OperandReader<'_, '_> {
    /// `{r0, r4-r7}`, several joined by `+` or `|`, or a mask as a number.
    pub fn core_list(&mut self, cursor: &mut Cursor) -> Result<CoreList> {
        let mut list = CoreList::default();
        loop {
            if cursor.eat(b'{') {
                self.add_core_registers(&mut list, cursor)?;
            } else {
                list.registers |= u16::try_from(self.unit.constant(cursor)?)
                    .map_err(|_| error!("invalid register mask"))?;
            }
            if !cursor.eat(b'+') && !cursor.eat(b'|') {
                return Ok(list);
            }
        }
    }

    fn add_core_registers(&mut self, list: &mut CoreList, cursor: &mut Cursor) -> Result {
        loop {
            let first = self.aliases.expect_core(cursor)?;
            let mut last = first;
            if cursor.eat(b'-') {
                last = self.aliases.expect_core(cursor)?;
                ensure!(last > first, "bad range in register list");
                list.range_ends |= 1 << last;
            }
            let range = ((2u32 << last) - (1 << first)) as u16;
            if list.registers & range != 0 {
                let repeated = (list.registers & range).trailing_zeros();
                self.unit.warn(error!("duplicated register (r{repeated}) in register list"));
            } else if list.registers > range {
                self.unit.warn(error!("register range not in ascending order"));
            }
            list.registers |= range;
            if !cursor.eat(b',') {
                return cursor.expect(b'}');
            }
        }
    }

    /// `{d0-d3}`, `{d0[1], d2[1]}` or `{q0, q1}`, and the type that its registers have. One needs no braces.
    pub fn vector_list(&mut self, cursor: &mut Cursor) -> Result<(VectorList, Type)> {
        let has_braces = cursor.eat(b'{');
        let mut next = self.vector_register(cursor)?;
        let Register { bank, lanes, element, .. } = next;
        let mut members = 0u64;
        loop {
            let last = if cursor.eat(b'-') { self.vector_register(cursor)? } else { next };
            for register in [next, last] {
                ensure!((register.bank == Bank::Single) == (bank == Bank::Single), "invalid register list");
                ensure!(register.lanes == lanes, "mismatched element/structure types in list");
            }
            let (low, high) = (numbers(next).0, numbers(last).1);
            ensure!(low <= high && members >> low == 0, "register list not in ascending order");
            members |= (2 << high) - (1 << low);
            if !has_braces || !cursor.eat(b',') {
                break;
            }
            next = self.vector_register(cursor)?;
        }
        if has_braces {
            cursor.expect(b'}')?;
        }
        let (first, count) = (members.trailing_zeros() as u8, members.count_ones() as u8);
        let stride = if count > 1 && members >> first & 2 == 0 { 2 } else { 1 };
        let is_even = (0..count).all(|index| members >> (first + index * stride).min(63) & 1 != 0);
        ensure!(is_even, "non-contiguous register range");
        ensure!(bank == Bank::Double || lanes == Lanes::Whole, "invalid register list");
        Ok((VectorList { is_single: bank == Bank::Single, first, count, stride, lanes }, element))
    }

    fn vector_register(&mut self, cursor: &mut Cursor) -> Result<Register> {
        match self.aliases.register(cursor) {
            Some(register) if matches!(register.bank, Bank::Single | Bank::Double | Bank::Quad) => {
                register.qualified(self.unit, cursor)
            }
            _ => bail!("VFP or Neon register expected"),
        }
    }
}

/// The first and last list member that a register stands for.
fn numbers(register: Register) -> (u8, u8) {
    match register.bank {
        Bank::Quad => (2 * register.number, 2 * register.number + 1),
        _ => (register.number, register.number),
    }
}
