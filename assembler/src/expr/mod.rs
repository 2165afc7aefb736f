//! Expressions.
//!
//! Nearly every expression is `a - b + n` with some parts missing, and that is all a relocation can say.
//! So [`Expr`] is exactly that form; any other operation becomes a nameless symbol with a [`Formula`].

mod build;
mod operator;
mod parse;
mod simplify;

pub use operator::Operator;
pub use parse::{Dialect, Parser};
pub use simplify::{Distances, FixedDistances, Simplifier};

use crate::unit::SymbolId;

/// `plus - minus + addend`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Expr {
    pub plus: Option<SymbolId>,
    pub minus: Option<SymbolId>,
    pub addend: i64,
}

/// The value of a symbol that is defined by an expression.
#[derive(Clone, Copy, Debug)]
pub enum Formula {
    Equal(Expr),
    Binary(Operator, Expr, Expr),
}

impl Expr {
    #[inline]
    pub const fn constant(addend: i64) -> Expr {
        Expr { plus: None, minus: None, addend }
    }

    #[inline]
    pub const fn symbol(id: SymbolId) -> Expr {
        Expr { plus: Some(id), minus: None, addend: 0 }
    }

    #[inline]
    pub fn as_constant(self) -> Option<i64> {
        (self.plus.is_none() && self.minus.is_none()).then_some(self.addend)
    }

    /// The symbol, if the expression is one symbol and perhaps an addend.
    #[inline]
    pub fn sole_symbol(self) -> Option<SymbolId> {
        self.plus.filter(|_| self.minus.is_none())
    }

    #[inline]
    pub fn offset_by(self, amount: i64) -> Expr {
        Expr { addend: self.addend.wrapping_add(amount), ..self }
    }

    #[inline]
    pub fn negated(self) -> Expr {
        Expr { plus: self.minus, minus: self.plus, addend: self.addend.wrapping_neg() }
    }
}
