//! Binary operators: their spelling, precedence and arithmetic.

use crate::error::{Result, ensure};
use crate::syntax::{Cursor, short_words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    Or,
    OrNot,
    Xor,
    And,
    Add,
    Subtract,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    LogicalAnd,
    LogicalOr,
}

use Operator::*;

short_words!(static WORDS: Operator = &[
    ("and", And), ("or", Or), ("xor", Xor), ("mod", Remainder), ("shl", ShiftLeft), ("shr", ShiftRight),
    ("eq", Equal), ("ne", NotEqual), ("lt", Less), ("le", LessOrEqual), ("gt", Greater), ("ge", GreaterOrEqual),
]);

impl Operator {
    /// Reads an operator spelt with punctuation, if there is one.
    #[inline(always)]
    pub fn parse(cursor: &mut Cursor) -> Option<Operator> {
        let first = cursor.next();
        if cursor.at_expression_end() {
            return None;
        }
        let mut after = *cursor;
        after.advance(1);
        let adjacent = after.peek();
        // Blanks may stand inside a two-character operator.
        let (operator, is_pair) = match (first, after.next()) {
            (b'+', _) => (Add, false),
            (b'-', _) => (Subtract, false),
            (b'*', _) => (Multiply, false),
            (b'/', _) if adjacent != b'/' => (Divide, false),
            (b'%', _) => (Remainder, false),
            (b'^', _) => (Xor, false),
            (b'<', b'<') => (ShiftLeft, true),
            (b'<', b'=') => (LessOrEqual, true),
            (b'<', b'>') | (b'!', b'=') => (NotEqual, true),
            (b'<', _) => (Less, false),
            (b'>', b'>') => (ShiftRight, true),
            (b'>', b'=') => (GreaterOrEqual, true),
            (b'>', _) => (Greater, false),
            (b'=', b'=') => (Equal, true),
            (b'!', b'!') => (Xor, true),
            (b'!', _) => (OrNot, false),
            (b'|', b'|') => (LogicalOr, true),
            (b'|', _) => (Or, false),
            (b'&', b'&') => (LogicalAnd, true),
            (b'&', _) => (And, false),
            _ => return None,
        };
        after.advance(is_pair.into());
        *cursor = after;
        Some(operator)
    }

    /// Reads the operator under the cursor, if it is spelt as a word, as Intel syntax has them.
    pub fn parse_word(cursor: &mut Cursor) -> Option<Operator> {
        WORDS.take(cursor).copied()
    }

    /// Higher binds tighter. Unlike in C, bitwise operators come before addition.
    pub fn precedence(self) -> u8 {
        match self {
            Multiply | Divide | Remainder | ShiftLeft | ShiftRight => 6,
            Or | OrNot | Xor | And => 5,
            Add | Subtract => 4,
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => 3,
            LogicalAnd => 2,
            LogicalOr => 1,
        }
    }

    pub fn is_comparison(self) -> bool {
        self.precedence() == Equal.precedence()
    }

    /// A true comparison is -1, but a true logical operation is 1.
    pub fn apply(self, left: i64, right: i64) -> Result<i64> {
        ensure!(right != 0 || !matches!(self, Divide | Remainder), "division by zero");
        let shift = u32::try_from(right).unwrap_or(u32::MAX);
        Ok(match self {
            Multiply => left.wrapping_mul(right),
            Divide => left.wrapping_div(right),
            Remainder => left.wrapping_rem(right),
            ShiftLeft => left.unbounded_shl(shift),
            ShiftRight => (left as u64).unbounded_shr(shift) as i64,
            Or => left | right,
            OrNot => left | !right,
            Xor => left ^ right,
            And => left & right,
            Add => left.wrapping_add(right),
            Subtract => left.wrapping_sub(right),
            Equal => -i64::from(left == right),
            NotEqual => -i64::from(left != right),
            Less => -i64::from(left < right),
            LessOrEqual => -i64::from(left <= right),
            Greater => -i64::from(left > right),
            GreaterOrEqual => -i64::from(left >= right),
            LogicalAnd => i64::from(left != 0 && right != 0),
            LogicalOr => i64::from(left != 0 || right != 0),
        })
    }

    pub fn spelling(self) -> &'static str {
        match self {
            Multiply => "*",
            Divide => "/",
            Remainder => "%",
            ShiftLeft => "<<",
            ShiftRight => ">>",
            Or => "|",
            OrNot => "!",
            Xor => "^",
            And => "&",
            Add => "+",
            Subtract => "-",
            Equal => "==",
            NotEqual => "!=",
            Less => "<",
            LessOrEqual => "<=",
            Greater => ">",
            GreaterOrEqual => ">=",
            LogicalAnd => "&&",
            LogicalOr => "||",
        }
    }
}
