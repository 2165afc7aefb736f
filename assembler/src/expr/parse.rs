//! Parses expressions.

use super::{Expr, Operator};
use crate::error::{Result, bail, ensure, ensure_within_limit, error};
use crate::limits;
use crate::syntax::{Cursor, Number, is_name_part, is_name_start};
use crate::unit::{SymbolFlags, SymbolId, Unit};

/// What a processor, or one kind of operand, adds to the common grammar.
pub trait Dialect {
    /// What its suffixes start with.
    const SUFFIX_MARK: Option<u8> = None;

    /// Reads an operand of the dialect's own, such as a register, if one is next.
    #[inline]
    fn operand(&mut self, _unit: &mut Unit, _cursor: &mut Cursor) -> Result<Option<Expr>> {
        Ok(None)
    }

    /// Reads what follows the mark of a suffix such as `@PLT`.
    fn suffix(&mut self, _cursor: &mut Cursor) -> Result {
        Ok(())
    }

    /// Applies a binary operator.
    #[inline(always)]
    fn combine(&self, unit: &mut Unit, operator: Operator, left: Expr, right: Expr) -> Result<Expr> {
        unit.combine(operator, left, right)
    }

    /// Whether `and`, `shl`, `not` and the like are operators.
    #[inline]
    fn has_word_operators(&self) -> bool {
        false
    }
}

/// The common grammar alone.
pub struct Plain;

impl Dialect for Plain {}

pub struct Parser<'p, 'o, D> {
    pub unit: &'p mut Unit<'o>,
    pub dialect: &'p mut D,
    depth: u32,
    lazy_uses: u32,
}

impl<'p, 'o, D: Dialect> Parser<'p, 'o, D> {
    #[inline]
    pub fn new(unit: &'p mut Unit<'o>, dialect: &'p mut D) -> Self {
        Parser { unit, dialect, depth: 0, lazy_uses: 0 }
    }

    /// Reads a whole expression. For a lone integer, no parser is made.
    #[inline(always)]
    pub fn read(unit: &'p mut Unit<'o>, dialect: &'p mut D, cursor: &mut Cursor) -> Result<Expr> {
        match cursor.integer().map(Expr::constant) {
            Some(value) if cursor.at_expression_end() && Some(cursor.peek()) != D::SUFFIX_MARK => Ok(value),
            Some(first) => {
                let mut parser = Parser::new(unit, dialect);
                parser.suffix(cursor)?;
                parser.operations(first, 0, cursor)
            }
            None => Parser::new(unit, dialect).expression(cursor),
        }
    }

    #[inline(never)]
    fn expression(&mut self, cursor: &mut Cursor) -> Result<Expr> {
        let first = self.operand(cursor)?;
        if cursor.at_expression_end() { Ok(first) } else { self.operations(first, 0, cursor) }
    }

    /// Applies to `left` all the operators ahead that bind tighter than `floor`.
    #[inline(never)]
    fn operations(&mut self, mut left: Expr, floor: u8, cursor: &mut Cursor) -> Result<Expr> {
        while let Some(operator) = self.operator_above(floor, cursor) {
            let right = self.operand(cursor)?;
            let right = if cursor.at_expression_end() {
                right
            } else {
                self.operations(right, operator.precedence(), cursor)?
            };
            left = self.dialect.combine(self.unit, operator, left, right)?;
            if cursor.at_expression_end() {
                break;
            }
        }
        Ok(left)
    }

    /// Reads the next operator if it binds tighter than `floor`.
    #[inline(always)]
    pub fn operator_above(&self, floor: u8, cursor: &mut Cursor) -> Option<Operator> {
        let start = cursor.position();
        let is_word = self.dialect.has_word_operators() && is_name_start(cursor.next());
        let operator = if is_word { Operator::parse_word(cursor) } else { Operator::parse(cursor) };
        let operator = operator.filter(|operator| operator.precedence() > floor);
        if operator.is_none() {
            *cursor = cursor.at(start);
        }
        operator
    }

    /// Reads one operand, with its unary operators and its suffix.
    #[inline(always)]
    pub fn operand(&mut self, cursor: &mut Cursor) -> Result<Expr> {
        let value = match cursor.next() {
            b'0'..=b'9' => self.number(cursor)?,
            b'-' if cursor.peek_at(1).is_ascii_digit() => {
                cursor.advance(1);
                self.number(cursor)?.negated()
            }
            // No dialect has a word that starts like a compiler's label.
            b'.' if cursor.peek_at(1) == b'L' => {
                let id = self.unit.symbols.named(cursor.word());
                self.symbol(id, cursor)?
            }
            _ => self.other_operand(cursor)?,
        };
        self.suffix(cursor)?;
        Ok(value)
    }

    /// Reads a suffix, if one is next.
    #[inline(always)]
    pub fn suffix(&mut self, cursor: &mut Cursor) -> Result {
        if D::SUFFIX_MARK.is_some_and(|mark| cursor.eat(mark)) { self.dialect.suffix(cursor) } else { Ok(()) }
    }

    #[inline(always)]
    fn number(&mut self, cursor: &mut Cursor) -> Result<Expr> {
        match cursor.number()? {
            Number::Integer(value) => Ok(Expr::constant(value as i64)),
            number => self.unusual_number(number),
        }
    }

    #[cold]
    fn unusual_number(&mut self, number: Number) -> Result<Expr> {
        let label = match number {
            Number::Dollar(number) => self.unit.symbols.get_dollar_label(number, self.unit.site),
            Number::Backward(number) => self.unit.symbols.last_numeric(number)?,
            Number::Forward(number) => self.unit.symbols.next_numeric(number, self.unit.site),
            _ => bail!("bignum invalid: a number in an expression may have at most 64 bits"),
        };
        Ok(self.unit.reference(label))
    }

    #[inline(never)]
    fn other_operand(&mut self, cursor: &mut Cursor) -> Result<Expr> {
        if let Some(value) = self.dialect.operand(self.unit, cursor)? {
            return Ok(value);
        }
        match cursor.peek() {
            b'.' if !is_name_part(cursor.peek_at(1)) => {
                cursor.advance(1);
                Ok(self.unit.reference_here())
            }
            _ if self.dialect.has_word_operators() && cursor.eat_word("not") => self.unary(b'~', cursor),
            byte if is_name_start(byte) || byte == b'"' => {
                let mut name = cursor.symbol_name()?;
                // The linker defines `.sizeof.NAME` and `.startof.NAME` for each section.
                if matches!(&*name, b".sizeof." | b".startof.") && cursor.eat(b'(') {
                    name = [name, cursor.symbol_name()?].concat().into();
                    cursor.expect(b')')?;
                }
                let id = self.unit.symbols.named(&name);
                self.symbol(id, cursor)
            }
            b'\'' => Ok(Expr::constant(cursor.character().into())),
            opener @ (b'(' | b'[') => {
                cursor.advance(1);
                let inner = self.nested(|parser| parser.expression(cursor))?;
                let closer = if opener == b'(' { b')' } else { b']' };
                ensure!(cursor.eat(closer), "missing '{}'", char::from(closer));
                Ok(inner)
            }
            sign @ (b'-' | b'+' | b'~' | b'!') => {
                cursor.advance(1);
                self.unary(sign, cursor)
            }
            _ if cursor.at_end() => bail!("missing expression"),
            _ => bail!("bad expression"),
        }
    }

    #[inline(always)]
    fn symbol(&mut self, id: SymbolId, cursor: &Cursor) -> Result<Expr> {
        if self.unit.symbols[id].flags.contains(SymbolFlags::LAZY) {
            return self.evaluate_again(id, cursor);
        }
        Ok(self.unit.reference(id))
    }

    fn unary(&mut self, sign: u8, cursor: &mut Cursor) -> Result<Expr> {
        let operand = self.nested(|parser| parser.operand(cursor))?;
        self.unit.apply_unary(sign, operand)
    }

    /// An `.eqv` symbol stands for its expression as it reads at the place of use.
    #[cold]
    fn evaluate_again(&mut self, id: SymbolId, cursor: &Cursor) -> Result<Expr> {
        let limit = limits::LAZY_USES;
        ensure_within_limit!(
            self.lazy_uses < limit,
            "expression leads to more than the limit of {limit} uses of .eqv symbols"
        );
        self.lazy_uses += 1;
        let text = self.unit.symbols.lazy_texts.get(&id).cloned().unwrap_or_default();
        // While it is being read, a use of the symbol itself is a loop, which layout reports.
        self.unit.symbols[id].flags.remove(SymbolFlags::LAZY);
        let value = self.nested(|parser| parser.expression(&mut Cursor::new(&text, cursor.alphabet())));
        self.unit.symbols[id].flags.insert(SymbolFlags::LAZY);
        value
    }

    /// Runs `parse` one level deeper, within the limit.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.descend()?;
        let result = parse(self);
        self.ascend();
        result
    }

    pub fn descend(&mut self) -> Result {
        let limit = limits::EXPRESSION_DEPTH;
        ensure!(self.depth < limit, "expression is nested deeper than the limit of {limit}");
        self.depth += 1;
        Ok(())
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }
}

impl Unit<'_> {
    /// Reads an expression of the common grammar.
    #[inline(always)]
    pub fn expression(&mut self, cursor: &mut Cursor) -> Result<Expr> {
        Parser::read(self, &mut Plain, cursor)
    }

    /// Reads an expression whose value must be known by now.
    #[inline(always)]
    pub fn constant(&mut self, cursor: &mut Cursor) -> Result<i64> {
        let expr = self.expression(cursor)?;
        expr.as_constant().ok_or_else(|| error!("bad or irreducible absolute expression"))
    }

    /// The same, for an operand that is zero if it is left empty.
    pub fn constant_or_zero(&mut self, cursor: &mut Cursor) -> Result<i64> {
        if cursor.at_operand_end() { Ok(0) } else { self.constant(cursor) }
    }
}
