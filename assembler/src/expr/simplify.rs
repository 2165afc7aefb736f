//! Reduces an expression as far as the known distances between labels allow.
//!
//! The same code runs while the source is read, during layout and after it; only [`Distances`] differs.

use std::cell::RefCell;

use hashbrown::HashMap;

use super::{Expr, Formula, Operator};
use crate::error::{Error, Result, ensure_within_limit, error};
use crate::limits;
use crate::unit::{Definition, Sections, SymbolId, SymbolKind, Symbols};

/// What is known about where labels are.
pub trait Distances {
    /// `to - from`, where both are labels and it is known.
    fn between(&self, from: Definition, to: Definition) -> Option<i64>;
}

/// The distances that no layout can change, and all of them once it is done.
pub struct FixedDistances<'a>(pub &'a Sections);

impl Distances for FixedDistances<'_> {
    #[inline(always)]
    fn between(&self, from: Definition, to: Definition) -> Option<i64> {
        match (from, to) {
            (Definition::Label(from), Definition::Label(to)) if from.subsection == to.subsection => {
                self.0[from.subsection].fixed_distance(from, to)
            }
            (Definition::Address(section, from), Definition::Address(other, to)) if section == other => {
                Some(to.wrapping_sub(from) as i64)
            }
            _ => None,
        }
    }
}

/// The values of formulas, or `None` for those that are being worked out.
type Known = HashMap<SymbolId, Option<Expr>>;

pub struct Simplifier<'a, D> {
    symbols: &'a Symbols,
    distances: D,
    /// Deep formulas may share parts; remembering those keeps the work linear.
    known: RefCell<Option<Box<Known>>>,
}

/// Formulas nearer the top than this are cheaper to evaluate again than to remember.
const REMEMBERED_DEPTH: u32 = 6;

impl<'a, D: Distances> Simplifier<'a, D> {
    #[inline]
    pub fn new(symbols: &'a Symbols, distances: D) -> Self {
        Simplifier { symbols, distances, known: RefCell::new(None) }
    }

    /// The symbols in the result are labels, registers, or not yet known.
    #[inline(always)]
    pub fn simplify(&self, expr: Expr) -> Result<Expr> {
        self.expression(expr, 0)
    }

    #[inline(always)]
    fn expression(&self, expr: Expr, depth: u32) -> Result<Expr> {
        let plus = match expr.plus {
            Some(plus) => self.symbol(plus, depth)?.offset_by(expr.addend),
            None => Expr::constant(expr.addend),
        };
        match expr.minus {
            Some(minus) => self.binary(Operator::Subtract, plus, self.symbol(minus, depth)?),
            None => Ok(plus),
        }
    }

    #[inline(always)]
    fn symbol(&self, id: SymbolId, depth: u32) -> Result<Expr> {
        match self.symbols[id].definition {
            Definition::Constant(value) => Ok(Expr::constant(value)),
            Definition::Formula(formula) => {
                self.formula(id, self.symbols.formula(formula).formula, depth + 1)
            }
            _ => Ok(Expr::symbol(id)),
        }
    }

    #[inline(never)]
    fn formula(&self, id: SymbolId, formula: Formula, depth: u32) -> Result<Expr> {
        let limit = limits::EXPRESSION_DEPTH;
        ensure_within_limit!(
            depth <= limit,
            "more than the limit of {limit} operations or definitions in a row wait for a later value"
        );
        if matches!(formula, Formula::Equal(expr) if expr.plus == Some(id)) {
            return Err(self.loop_at(id));
        }
        let is_remembered = depth >= REMEMBERED_DEPTH;
        if is_remembered {
            let mut known = self.known.borrow_mut();
            let known = known.get_or_insert_default();
            match known.get(&id) {
                Some(&Some(value)) => return Ok(value),
                Some(None) => return Err(self.loop_at(self.named_in_loop(id, known))),
                None => _ = known.insert(id, None),
            }
        }
        let value = match formula {
            Formula::Equal(expr) => self.expression(expr, depth)?,
            Formula::Binary(operator, left, right) => {
                self.binary(operator, self.expression(left, depth)?, self.expression(right, depth)?)?
            }
        };
        if is_remembered {
            self.known.borrow_mut().get_or_insert_default().insert(id, Some(value));
        }
        Ok(value)
    }

    /// A loop has a symbol with a name, since only such a one can be used before it is defined.
    #[cold]
    fn named_in_loop(&self, id: SymbolId, known: &Known) -> SymbolId {
        let is_named = |&id: &SymbolId| self.symbols[id].is_named();
        let open = known.iter().filter(|(_, value)| value.is_none()).map(|(&id, _)| id);
        Some(id).filter(is_named).or_else(|| open.filter(is_named).min()).unwrap_or(id)
    }

    #[cold]
    fn loop_at(&self, id: SymbolId) -> Error {
        error!("symbol definition loop encountered at `{}'", self.symbols.display(id))
    }

    #[inline(always)]
    fn binary(&self, operator: Operator, left: Expr, right: Expr) -> Result<Expr> {
        self.combine(operator, left, right)?.ok_or_else(|| self.invalid_operands(operator, left, right))
    }

    /// `left operator right`, if an [`Expr`] can hold it. Looks no deeper than the operands' own symbols.
    #[inline(always)]
    pub fn combine(&self, operator: Operator, left: Expr, right: Expr) -> Result<Option<Expr>> {
        Ok(match (operator, left.as_constant(), right.as_constant()) {
            (_, Some(left), Some(right)) => Some(Expr::constant(operator.apply(left, right)?)),
            (Operator::Add, ..) => self.sum(left, right),
            (Operator::Subtract, ..) => self.sum(left, right.negated()),
            (Operator::Multiply | Operator::Divide, _, Some(1))
            | (Operator::Or | Operator::Xor | Operator::ShiftLeft | Operator::ShiftRight, _, Some(0)) => {
                Some(left)
            }
            (Operator::Multiply, Some(1), _) | (Operator::Or | Operator::Xor, Some(0), _) => Some(right),
            _ if operator.is_comparison() => {
                match self.sum(left, right.negated()).and_then(Expr::as_constant) {
                    Some(difference) => Some(Expr::constant(operator.apply(difference, 0)?)),
                    None => self.compare_registers(operator, left, right),
                }
            }
            _ => None,
        })
    }

    /// A register equals itself and nothing else, which macros use to tell their arguments apart.
    fn compare_registers(&self, operator: Operator, left: Expr, right: Expr) -> Option<Expr> {
        let register = |expr: Expr| match self.symbols[expr.sole_symbol()?].definition {
            Definition::Register(register) => Some(register),
            _ => None,
        };
        let is_known = |expr: Expr| expr.as_constant().is_some() || register(expr).is_some();
        let is_equal = register(left) == register(right);
        let applies =
            matches!(operator, Operator::Equal | Operator::NotEqual) && is_known(left) && is_known(right);
        applies.then(|| Expr::constant(-i64::from(is_equal == (operator == Operator::Equal))))
    }

    /// Cancels added symbols against subtracted ones, and succeeds if at most one of each is left.
    #[inline(always)]
    fn sum(&self, left: Expr, right: Expr) -> Option<Expr> {
        let mut addend = left.addend.wrapping_add(right.addend);
        let mut cancel = |plus: &mut Option<SymbolId>, minus: &mut Option<SymbolId>| {
            if let (Some(to), Some(from)) = (*plus, *minus)
                && let Some(distance) = self.distance(from, to)
            {
                addend = addend.wrapping_add(distance);
                (*plus, *minus) = (None, None);
            }
        };
        let (mut left, mut right) = (left, right);
        cancel(&mut left.plus, &mut right.minus);
        cancel(&mut right.plus, &mut left.minus);
        let only = |one: Option<SymbolId>, other: Option<SymbolId>| {
            (one.and(other).is_none()).then_some(one.or(other))
        };
        Some(Expr { plus: only(left.plus, right.plus)?, minus: only(left.minus, right.minus)?, addend })
    }

    #[inline(always)]
    fn distance(&self, from: SymbolId, to: SymbolId) -> Option<i64> {
        if from == to {
            return Some(0);
        }
        // An indirect function's address is not its label's.
        if self.symbols[to].kind == SymbolKind::IndirectFunction {
            return None;
        }
        self.distances.between(self.symbols[from].definition, self.symbols[to].definition)
    }

    #[cold]
    fn invalid_operands(&self, operator: Operator, left: Expr, right: Expr) -> Error {
        let describe = |expr: Expr| match (expr.plus, expr.minus) {
            (None, None) => expr.addend.to_string(),
            (Some(plus), None) => format!("`{}'", self.symbols.display(plus)),
            (None, Some(minus)) => format!("-`{}'", self.symbols.display(minus)),
            (Some(plus), Some(minus)) => {
                format!("`{}' - `{}'", self.symbols.display(plus), self.symbols.display(minus))
            }
        };
        error!("invalid operands ({} and {}) for `{}'", describe(left), describe(right), operator.spelling())
    }
}
