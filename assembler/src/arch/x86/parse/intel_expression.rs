//! The expression of one operand in Intel syntax, with its registers, brackets and size words.

use super::super::instruction::Value;
use super::super::settings::Settings;
use super::super::table::form::{Class, Register};
use super::Grammar;
use crate::error::{Result, bail, ensure, error};
use crate::expr::{Expr, Operator, Parser};
use crate::syntax::{Cursor, is_name_start, short_words};
use crate::unit::Unit;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Word {
    /// Alone it is this number; before `ptr` or `bcst` it is the operand's size.
    Size(u16),
    Near,
    Far,
    Short,
    Offset,
    Not,
}

#[rustfmt::skip]
short_words!(static WORDS: Word = &[
    ("byte", Word::Size(1)), ("word", Word::Size(2)), ("dword", Word::Size(4)), ("fword", Word::Size(6)),
    ("qword", Word::Size(8)), ("mmword", Word::Size(8)), ("tbyte", Word::Size(10)), ("oword", Word::Size(16)),
    ("xmmword", Word::Size(16)), ("ymmword", Word::Size(32)), ("zmmword", Word::Size(64)),
    ("near", Word::Near), ("far", Word::Far), ("short", Word::Short), ("offset", Word::Offset), ("not", Word::Not),
]);

/// What turns a size into an operand's size.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Marker {
    Pointer,
    Broadcast,
}

short_words!(static MARKERS: Marker = &[("ptr", Marker::Pointer), ("bcst", Marker::Broadcast)]);

/// A number plus multiples of up to two registers. A register that was never multiplied has no factor.
#[derive(Clone, Copy, Default)]
pub struct Sum {
    pub expr: Expr,
    pub registers: [Option<(Register, Option<i64>)>; 2],
    /// It is one symbol plus a constant, which names memory. A difference or a multiple of symbols is a number.
    pub is_address: bool,
}

impl Sum {
    fn of(expr: Expr) -> Sum {
        Sum { expr, ..Sum::default() }
    }

    pub fn has_registers(&self) -> bool {
        self.registers[0].is_some()
    }

    pub fn lone_register(&self) -> Option<Register> {
        match self.registers {
            [Some((register, None)), None] if self.expr == Expr::default() => Some(register),
            _ => None,
        }
    }
}

/// What an operand's words and brackets have said so far.
#[derive(Default)]
pub struct Traits {
    pub size: Option<u16>,
    pub is_broadcast: bool,
    pub is_far: bool,
    pub has_offset: bool,
    /// Segments and symbols after `offset` do not make the operand memory.
    is_in_offset: bool,
    /// An address stands in brackets or after `ptr`, so the operand is memory whatever is done to it.
    pub dereferences_symbol: bool,
    pub has_brackets: bool,
    pub ends_with_bracket: bool,
    pub segment: Option<Register>,
    /// The number before the colon of a far address.
    pub selector: Option<Expr>,
}

struct Reader<'p, 'o, 's> {
    parser: Parser<'p, 'o, Grammar<'s>>,
    traits: Traits,
}

#[inline(always)]
pub fn read(settings: &Settings, unit: &mut Unit, cursor: &mut Cursor) -> Result<(Sum, Value, Traits)> {
    let start = *cursor;
    if let Some(number) = cursor.integer()
        && matches!(cursor.peek(), b'\n' | b',')
    {
        let expr = Expr::constant(number);
        return Ok((Sum::of(expr), Value { expr, specifier: None }, Traits::default()));
    }
    let mut grammar = Grammar::new(settings);
    let mut reader = Reader { parser: Parser::new(unit, &mut grammar), traits: Traits::default() };
    *cursor = start;
    let sum = reader.sum(0, cursor)?;
    let traits =
        Traits { ends_with_bracket: cursor.since(&start).trim_ascii_end().ends_with(b"]"), ..reader.traits };
    Ok((sum, grammar.finish(unit, sum.expr), traits))
}

impl Reader<'_, '_, '_> {
    /// Reads terms joined by operators that bind tighter than `floor`.
    fn sum(&mut self, floor: u8, cursor: &mut Cursor) -> Result<Sum> {
        let mut left = self.term(cursor)?;
        loop {
            if matches!(cursor.peek(), b'\n' | b',' | b']') {
                return Ok(left);
            } else if let Some(operator) = self.parser.operator_above(floor, cursor) {
                let right = self.sum(operator.precedence(), cursor)?;
                left = self.combine(operator, left, right)?;
            } else if floor == 0 && cursor.next() == b'[' {
                let right = self.term(cursor)?;
                left = self.combine(Operator::Add, left, right)?;
            } else {
                return Ok(left);
            }
        }
    }

    fn combine(&mut self, operator: Operator, mut left: Sum, mut right: Sum) -> Result<Sum> {
        let expr = self.parser.unit.combine(operator, left.expr, right.expr)?;
        let is_address = match operator {
            Operator::Add if left.expr.as_constant().is_some() => right.is_address,
            Operator::Add | Operator::Subtract => left.is_address && right.expr.as_constant().is_some(),
            _ => false,
        };
        if operator == Operator::Multiply && !left.has_registers() {
            std::mem::swap(&mut left, &mut right);
        }
        let mut registers = left.registers;
        match (operator, right.expr.as_constant()) {
            (Operator::Add, _) => {
                for register in right.registers.into_iter().flatten() {
                    *registers
                        .iter_mut()
                        .find(|slot| slot.is_none())
                        .ok_or_else(|| error!("invalid use of register"))? = Some(register);
                }
            }
            _ if right.has_registers() && operator.is_comparison() => {
                let [left, right] = [left, right].map(|sum| {
                    sum.lone_register().map_or(sum.expr, |register| register.to_expr(self.parser.unit))
                });
                return self.parser.unit.combine(operator, left, right).map(Sum::of);
            }
            _ if right.has_registers() => bail!("invalid use of register"),
            (Operator::Multiply, Some(multiplier)) => {
                registers
                    .iter_mut()
                    .flatten()
                    .for_each(|(_, factor)| *factor = Some(factor.unwrap_or(1).wrapping_mul(multiplier)));
            }
            _ => ensure!(operator == Operator::Subtract || !left.has_registers(), "invalid use of register"),
        }
        Ok(Sum { expr, registers, is_address })
    }

    /// Reads a primary, and what follows its colon if it is a segment.
    fn term(&mut self, cursor: &mut Cursor) -> Result<Sum> {
        self.parser.descend()?;
        let mut sum = self.primary(cursor)?;
        if cursor.eat(b':') {
            match sum.lone_register() {
                Some(segment) if segment.class == Class::Segment => {
                    self.traits.segment =
                        self.traits.segment.or((!self.traits.is_in_offset).then_some(segment));
                }
                None if !sum.has_registers() => self.traits.selector = Some(sum.expr),
                _ => bail!("invalid use of register"),
            }
            sum = self.term(cursor)?;
        }
        self.parser.ascend();
        Ok(sum)
    }

    #[inline(always)]
    fn primary(&mut self, cursor: &mut Cursor) -> Result<Sum> {
        let settings = self.parser.dialect.settings;
        let of_register = |register| Sum { registers: [Some((register, None)), None], ..Sum::default() };
        if let Some(register) = settings.register(cursor)? {
            return Ok(of_register(register));
        }
        match cursor.peek() {
            opener @ (b'[' | b'(') => {
                cursor.advance(1);
                let is_bracket = opener == b'[';
                let inner = self.sum(0, cursor)?;
                self.traits.has_brackets |= is_bracket;
                self.traits.dereferences_symbol |= is_bracket && inner.is_address;
                cursor.expect(if is_bracket { b']' } else { b')' })?;
                self.parser.suffix(cursor)?;
                Ok(inner)
            }
            sign @ (b'-' | b'+' | b'~' | b'!') if !(sign == b'-' && cursor.peek_at(1).is_ascii_digit()) => {
                cursor.advance(1);
                self.unary(sign, cursor)
            }
            first
                if is_name_start(first)
                    && let Some(&word) = WORDS.take(cursor) =>
            {
                self.word(word, cursor)
            }
            _ => {
                let expr = self.parser.operand(cursor)?;
                if expr.as_constant().is_some() {
                    return Ok(Sum::of(expr));
                }
                let alias = self.parser.unit.simplify(expr).unwrap_or(expr);
                match Register::from_expr(self.parser.unit, Expr { addend: 0, ..alias }) {
                    Some(register) => Ok(Sum {
                        expr: Expr::constant(alias.addend),
                        ..of_register(settings.usable(register)?)
                    }),
                    None => Ok(Sum { is_address: !self.traits.is_in_offset, ..Sum::of(expr) }),
                }
            }
        }
    }

    fn unary(&mut self, sign: u8, cursor: &mut Cursor) -> Result<Sum> {
        let operand = self.term(cursor)?;
        ensure!(sign == b'+' || !operand.has_registers(), "invalid use of register");
        let expr = self.parser.unit.apply_unary(sign, operand.expr)?;
        Ok(Sum { expr, is_address: operand.is_address && sign == b'+', ..operand })
    }

    #[inline(always)]
    fn word(&mut self, word: Word, cursor: &mut Cursor) -> Result<Sum> {
        cursor.next();
        let marker = MARKERS.take(cursor).copied();
        let (is_pointer, is_broadcast) = (marker.is_some(), marker == Some(Marker::Broadcast));
        let traits = &mut self.traits;
        match word {
            Word::Not => return self.unary(b'~', cursor),
            Word::Size(size) if !is_pointer => return Ok(Sum::of(Expr::constant(size.into()))),
            Word::Size(size) => _ = traits.size.get_or_insert(size),
            Word::Near | Word::Far if !is_pointer => {
                // MASM's codes for the types of labels.
                let settings = self.parser.dialect.settings;
                let far = if settings.is_16() { 5 } else { 6 };
                let code = if word == Word::Near { settings.address_sizes[0] as i64 } else { far };
                return Ok(Sum::of(Expr::constant(0xff00 | code)));
            }
            Word::Far => traits.is_far = true,
            Word::Offset => {
                traits.has_offset = true;
                let outer = std::mem::replace(&mut traits.is_in_offset, true);
                let operand = self.term(cursor);
                self.traits.is_in_offset = outer;
                return operand;
            }
            Word::Near | Word::Short => {}
        }
        traits.is_broadcast |= is_broadcast;
        let operand = self.term(cursor)?;
        self.traits.dereferences_symbol |= is_pointer && operand.is_address;
        Ok(operand)
    }
}
