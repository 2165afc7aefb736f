//! The names of registers, and the aliases that `.req`, `.dn` and `.qn` give them.

use bstr::ByteSlice;
use hashbrown::HashMap;

use super::{Lanes, Shape, Type};
use crate::error::{Result, bail, ensure, error};
use crate::syntax::{Cursor, is_undotted_part, short_words};
use crate::unit::Unit;

pub const SP: u8 = 13;
pub const LR: u8 = 14;
pub const PC: u8 = 15;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bank {
    Core,
    Single,
    Double,
    Quad,
    Coprocessor,
    CoprocessorRegister,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Register {
    pub bank: Bank,
    pub number: u8,
    pub element: Type,
    pub lanes: Lanes,
}

// The registers' own names. The rows come from `build/arm`.
short_words!(static STANDARD: (Bank, u8) = include!(concat!(env!("OUT_DIR"), "/arm_registers.rs")));

fn is_standard(name: &[u8], unit: &Unit) -> bool {
    let cursor = &mut Cursor::new(name, &unit.conventions.alphabet);
    Register::standard(cursor).is_some() && cursor.is_exhausted()
}

impl Register {
    #[inline(always)]
    fn standard(cursor: &mut Cursor) -> Option<Register> {
        let &(bank, number) = STANDARD.take_made_of(is_undotted_part, cursor)?;
        Some(Register { bank, number, element: Type::NONE, lanes: Lanes::Whole })
    }

    #[inline]
    pub fn shape(&self) -> Shape {
        match self.bank {
            Bank::Core => Shape::Core,
            Bank::Single => Shape::Single,
            Bank::Double if self.lanes != Lanes::Whole => Shape::Scalar,
            Bank::Double => Shape::Double,
            Bank::Quad => Shape::Quad,
            Bank::Coprocessor => Shape::Coprocessor,
            Bank::CoprocessorRegister => Shape::CoprocessorRegister,
        }
    }
}

#[derive(Clone, Default)]
pub struct Aliases(HashMap<Vec<u8>, Register>);

impl Aliases {
    /// Reads the name of a register, if one is next.
    #[inline(always)]
    pub fn register(&self, cursor: &mut Cursor) -> Option<Register> {
        cursor.next();
        self.register_here(cursor)
    }

    #[inline(always)]
    pub fn register_here(&self, cursor: &mut Cursor) -> Option<Register> {
        Register::standard(cursor)
            .or_else(|| if self.0.is_empty() && cursor.peek() != b'%' { None } else { self.alias(cursor) })
    }

    #[inline(never)]
    fn alias(&self, cursor: &mut Cursor) -> Option<Register> {
        cursor.attempt(|cursor| {
            // Old sources put `%` before any register's name.
            if cursor.eat(b'%')
                && let Some(register) = Register::standard(cursor)
            {
                return Some(register);
            }
            self.0.get(cursor.take_while(is_undotted_part)).copied()
        })
    }

    #[inline(always)]
    pub fn core(&self, cursor: &mut Cursor) -> Option<u8> {
        cursor
            .attempt(|cursor| self.register(cursor).filter(|register| register.bank == Bank::Core))
            .map(|register| register.number)
    }

    #[inline(always)]
    pub fn expect_core(&self, cursor: &mut Cursor) -> Result<u8> {
        self.core(cursor).ok_or_else(|| error!("ARM register expected"))
    }

    /// `name .req register`, or with a bank, `name .dn register.type[lane]`.
    pub fn define(
        &mut self,
        unit: &mut Unit,
        name: &[u8],
        bank: Option<Bank>,
        cursor: &mut Cursor,
    ) -> Result {
        let register = match (self.register(cursor), bank) {
            (Some(register), None) => register,
            (Some(register), Some(bank)) if register.bank == bank => register.qualified(unit, cursor)?,
            (Some(_), Some(_)) => bail!("bad type for register"),
            (None, Some(bank)) => {
                let number = unit.constant(cursor)?;
                ensure!(
                    (0..if bank == Bank::Quad { 16 } else { 32 }).contains(&number),
                    "bad register number"
                );
                Register { bank, number: number as u8, element: Type::NONE, lanes: Lanes::Whole }
                    .qualified(unit, cursor)?
            }
            (None, None) => {
                unit.warn(error!("unknown register '{}' -- .req ignored", cursor.statement_text().as_bstr()));
                return Ok(());
            }
        };
        if is_standard(name, unit) {
            unit.warn(error!("ignoring attempt to redefine built-in register '{}'", name.as_bstr()));
        } else if self.0.get(name).is_some_and(|old| *old != register) {
            unit.warn(error!("ignoring redefinition of register alias '{}'", name.as_bstr()));
        } else {
            for spelling in spellings(name) {
                self.0.entry(spelling).or_insert(register);
            }
        }
        Ok(())
    }

    /// `.unreq name`
    pub fn remove(&mut self, unit: &mut Unit, cursor: &mut Cursor) -> Result {
        let name = cursor.word();
        ensure!(!name.is_empty(), "invalid syntax for .unreq directive");
        if is_standard(name, unit) {
            unit.warn(error!("ignoring attempt to use .unreq on fixed register name: '{}'", name.as_bstr()));
            return Ok(());
        }
        ensure!(self.0.contains_key(name), "unknown register alias '{}' in .unreq", name.as_bstr());
        spellings(name).iter().for_each(|spelling| _ = self.0.remove(spelling));
        Ok(())
    }
}

fn spellings(name: &[u8]) -> [Vec<u8>; 3] {
    [name.to_vec(), name.to_ascii_lowercase(), name.to_ascii_uppercase()]
}

impl Register {
    /// Adds the `.type` and `[lane]` that may follow a floating-point or vector register.
    #[inline(always)]
    pub fn qualified(self, unit: &mut Unit, cursor: &mut Cursor) -> Result<Register> {
        let may_have_some = self.bank != Bank::Core && !matches!(cursor.peek(), b',' | b'\n');
        if may_have_some { self.with_qualifiers(unit, cursor) } else { Ok(self) }
    }

    #[inline(never)]
    fn with_qualifiers(mut self, unit: &mut Unit, cursor: &mut Cursor) -> Result<Register> {
        if cursor.peek() == b'.' {
            cursor.advance(1);
            ensure!(!self.element.is_some(), "can't redefine type for operand");
            self.element = Type::parse(cursor.take_while(|byte| byte.is_ascii_alphanumeric()));
            ensure!(self.element.is_some(), "vector type expected");
        }
        if cursor.eat(b'[') {
            ensure!(self.bank == Bank::Double, "only D registers may be indexed");
            ensure!(self.lanes == Lanes::Whole, "can't change index for operand");
            self.lanes = if cursor.next() == b']' {
                Lanes::All
            } else {
                cursor.eat(b'#');
                Lanes::One(
                    u8::try_from(unit.constant(cursor)?).map_err(|_| error!("scalar index out of range"))?,
                )
            };
            cursor.expect(b']')?;
        }
        Ok(self)
    }
}
