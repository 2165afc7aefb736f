//! Builds expressions from their parts, folding whatever is already known.

use super::{Expr, FixedDistances, Formula, Operator, Simplifier};
use crate::error::{Result, error};
use crate::limits;
use crate::unit::{Definition, SymbolFlags, SymbolId, Unit};

impl Unit<'_> {
    /// The expression for a use of `id` here.
    #[inline(always)]
    pub fn reference(&mut self, id: SymbolId) -> Expr {
        self.reference_count += 1;
        let value = match self.symbols[id].definition {
            Definition::Constant(value) => Expr::constant(value),
            Definition::Formula(_) => self.folded(Expr::symbol(id)),
            _ => Expr::symbol(id),
        };
        if value.plus.is_some() {
            self.symbols[id].flags |= SymbolFlags::USED;
        }
        value
    }

    /// The expression for `.`.
    pub fn reference_here(&mut self) -> Expr {
        let here = self.mark();
        self.reference(here)
    }

    /// `expr` in terms of labels and unknown symbols, with the distances that are fixed worked out.
    #[inline(always)]
    pub fn simplify(&self, expr: Expr) -> Result<Expr> {
        Simplifier::new(&self.symbols, FixedDistances(&self.sections)).simplify(expr)
    }

    /// The value of `expr` if it is known by now, and otherwise `expr` as it was written.
    #[inline(never)]
    fn folded(&self, expr: Expr) -> Expr {
        // Trying and failing at each further step of a long chain would take most of the time.
        if self.symbols.depth_of(expr) > limits::EXPRESSION_DEPTH {
            return expr;
        }
        self.simplify(expr).ok().filter(|value| value.as_constant().is_some()).unwrap_or(expr)
    }

    #[inline(always)]
    pub fn combine(&mut self, operator: Operator, left: Expr, mut right: Expr) -> Result<Expr> {
        if right == Expr::constant(0) && matches!(operator, Operator::Divide | Operator::Remainder) {
            self.warn(error!("division by zero"));
            right = Expr::constant(1);
        }
        let simplifier = Simplifier::new(&self.symbols, FixedDistances(&self.sections));
        let result = match simplifier.combine(operator, left, right)? {
            Some(result) => result,
            None => Expr::symbol(self.symbol_for(Formula::Binary(operator, left, right))),
        };
        let is_formula = |id: Option<SymbolId>| {
            id.is_some_and(|id| matches!(self.symbols[id].definition, Definition::Formula(_)))
        };
        let may_fold = result.as_constant().is_none()
            && [left.plus, left.minus, right.plus, right.minus].into_iter().any(is_formula);
        Ok(if may_fold { self.folded(result) } else { result })
    }

    /// Applies `-`, `+`, `~` or `!`.
    pub fn apply_unary(&mut self, sign: u8, operand: Expr) -> Result<Expr> {
        match sign {
            b'-' => Ok(operand.negated()),
            b'~' => self.combine(Operator::Xor, operand, Expr::constant(-1)),
            b'!' => self.combine(Operator::Equal, operand, Expr::constant(0)).map(Expr::negated),
            _ => Ok(operand),
        }
    }

    /// A nameless symbol that equals `formula`.
    pub fn symbol_for(&mut self, formula: Formula) -> SymbolId {
        let definition = self.symbols.formula_definition(formula, self.site);
        self.symbols.anonymous(definition)
    }
}
