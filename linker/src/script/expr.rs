//! Script expressions and their parser. `layout::evaluate` gives them values.

use bstr::{BStr, ByteSlice};

use super::Parser;
use super::lexer::Word;
use crate::diagnostic::{Result, error};

/// Bounds the height of an expression, and so the stack that walking it takes.
const MAX_DEPTH: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub enum Expr<'a> {
    Number(u64),
    Dot,
    Symbol(&'a BStr),
    HeaderSize,
    MaxPageSize,
    CommonPageSize,
    Query(Query, &'a BStr),
    Unary(Unary, Box<Self>),
    Binary(Binary, Box<[Self; 2]>),
    Conditional(Box<[Self; 3]>),
    SegmentStart(&'a BStr, Box<Self>),
    Assert(Box<Self>, &'a BStr),
}

/// A function of a symbol, section or region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    Defined,
    Address,
    LoadAddress,
    Size,
    Alignment,
    Origin,
    Length,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Negate,
    Not,
    Complement,
    Absolute,
    AlignDot,
    Log2Ceil,
    DataSegmentEnd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    And,
    Xor,
    Or,
    LogicalAnd,
    LogicalOr,
    Min,
    Max,
    Align,
    DataSegmentAlign,
    RelroEnd,
}

/// Spelling, operator and precedence. An operator comes before those that are a prefix of it.
pub(super) const OPERATORS: [(&str, Binary, u8); 18] = [
    ("||", Binary::LogicalOr, 1),
    ("&&", Binary::LogicalAnd, 2),
    ("|", Binary::Or, 3),
    ("^", Binary::Xor, 4),
    ("&", Binary::And, 5),
    ("==", Binary::Equal, 6),
    ("!=", Binary::NotEqual, 6),
    ("<<", Binary::ShiftLeft, 8),
    (">>", Binary::ShiftRight, 8),
    ("<=", Binary::LessOrEqual, 7),
    (">=", Binary::GreaterOrEqual, 7),
    ("<", Binary::Less, 7),
    (">", Binary::Greater, 7),
    ("+", Binary::Add, 9),
    ("-", Binary::Subtract, 9),
    ("*", Binary::Multiply, 10),
    ("/", Binary::Divide, 10),
    ("%", Binary::Remainder, 10),
];

impl<'a> Expr<'a> {
    pub fn binary(operator: Binary, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new([left, right]))
    }

    /// Calls `visit` on this expression and all inside it.
    pub fn walk(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        match self {
            Self::Unary(_, inner) | Self::SegmentStart(_, inner) | Self::Assert(inner, _) => {
                inner.walk(visit)
            }
            Self::Binary(_, operands) => operands.iter().for_each(|operand| operand.walk(visit)),
            Self::Conditional(operands) => operands.iter().for_each(|operand| operand.walk(visit)),
            _ => {}
        }
    }

    /// Whether it reads the location counter, and does not ask for an absolute value.
    pub fn follows_dot(&self) -> bool {
        let (mut reads, mut is_absolute) = (false, false);
        self.walk(&mut |expr| {
            reads |= matches!(expr, Self::Dot | Self::Unary(Unary::AlignDot, _) | Self::SegmentStart(..));
            is_absolute |= matches!(expr, Self::Unary(Unary::Absolute, _));
        });
        reads && !is_absolute
    }

    /// The symbols whose values it uses.
    pub fn symbols(&self) -> Vec<&'a BStr> {
        let mut names = Vec::new();
        self.walk(&mut |expr| {
            if let Self::Symbol(name) = expr {
                names.push(*name);
            }
        });
        names
    }
}

/// Reads `0x1f`, `017`, `15`, `1fh`, `$1f`, `17o`, `101b`, `15d`, `4K` and `1M`.
pub fn number(word: &[u8]) -> Option<u64> {
    let word = word.to_str().ok()?.to_ascii_lowercase();
    let (word, scale) = [('k', 1 << 10), ('m', 1 << 20)]
        .into_iter()
        .find_map(|(suffix, scale)| Some((word.strip_suffix(suffix)?, scale)))
        .unwrap_or((&word, 1));
    let suffixed = [('h', 16), ('x', 16), ('o', 8), ('b', 2), ('d', 10)];
    let (digits, radix) = (word.strip_prefix("0x").or(word.strip_prefix('$')).map(|digits| (digits, 16)))
        .or_else(|| {
            suffixed.into_iter().find_map(|(suffix, radix)| Some((word.strip_suffix(suffix)?, radix)))
        })
        .unwrap_or((word, if word.starts_with('0') { 8 } else { 10 }));
    u64::from_str_radix(digits, radix).ok()?.checked_mul(scale)
}

impl<'a> Parser<'a, '_> {
    pub(super) fn expression(&mut self) -> Result<Expr<'a>> {
        let depth = self.depth;
        let mut value = self.operation(0)?;
        if self.lexer.eat("?") {
            self.deepen()?;
            let then = self.expression()?;
            self.lexer.expect(":")?;
            value = Expr::Conditional(Box::new([value, then, self.expression()?]));
        }
        self.depth = depth;
        Ok(value)
    }

    /// An expression and the parenthesis that closes it.
    pub(super) fn last_argument(&mut self) -> Result<Expr<'a>> {
        let value = self.expression()?;
        self.lexer.expect(")")?;
        Ok(value)
    }

    pub(super) fn last_name(&mut self, kind: Word) -> Result<&'a BStr> {
        let name = self.lexer.name(kind)?;
        self.lexer.expect(")")?;
        Ok(name)
    }

    pub(super) fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(error!("expression nested more than {MAX_DEPTH} deep").at(self.lexer.location()));
        }
        Ok(())
    }

    fn operation(&mut self, floor: u8) -> Result<Expr<'a>> {
        let mut left = self.operand()?;
        while !matches!(self.lexer.rest(), [b';' | b')' | b',', ..])
            && !self.lexer.sees(super::DISCARD)
            && let Some(&(token, operator, precedence)) = OPERATORS.iter().find(|row| self.lexer.sees(row.0))
            && precedence > floor
        {
            self.lexer.eat(token);
            self.deepen()?;
            let depth = self.depth;
            left = Expr::binary(operator, left, self.operation(precedence)?);
            self.depth = depth;
        }
        Ok(left)
    }

    pub(super) fn operand(&mut self) -> Result<Expr<'a>> {
        self.deepen()?;
        for (token, operator) in [("-", Unary::Negate), ("!", Unary::Not), ("~", Unary::Complement)] {
            if self.lexer.eat(token) {
                return Ok(Expr::Unary(operator, Box::new(self.operand()?)));
            }
        }
        if self.lexer.eat("+") {
            return self.operand();
        }
        if self.lexer.eat("(") {
            return self.last_argument();
        }
        if self.lexer.sees("\"") {
            return self.lexer.name(Word::Symbol).map(Expr::Symbol);
        }
        let location = self.lexer.location();
        let word = self.lexer.name(Word::Symbol).map_err(|_| self.lexer.unexpected("an expression"))?;
        Ok(match word.as_bytes() {
            b"." => Expr::Dot,
            b"SIZEOF_HEADERS" | b"sizeof_headers" => {
                self.script.uses_header_size = true;
                Expr::HeaderSize
            }
            [b'0'..=b'9', ..] => {
                Expr::Number(number(word).ok_or_else(|| error!("invalid number `{word}'").at(location))?)
            }
            [b'$', ..] if let Some(value) = number(word) => Expr::Number(value),
            _ => {
                let after_name = self.lexer.cursor;
                if self.lexer.eat("(")
                    && let Some(call) = self.function(word)?
                {
                    return Ok(call);
                }
                self.lexer.cursor = after_name;
                Expr::Symbol(word)
            }
        })
    }

    /// The rest of a call after its opening parenthesis, if `name` is a function.
    fn function(&mut self, name: &[u8]) -> Result<Option<Expr<'a>>> {
        let query =
            |this: &mut Self, query| this.last_name(Word::Section).map(|name| Expr::Query(query, name));
        let unary = |this: &mut Self, operator| Ok(Expr::Unary(operator, Box::new(this.last_argument()?)));
        let binary = |this: &mut Self, operator| {
            let left = this.expression()?;
            this.lexer.expect(",")?;
            Ok(Expr::binary(operator, left, this.last_argument()?))
        };
        match name {
            b"DEFINED" => query(self, Query::Defined),
            b"ADDR" => query(self, Query::Address),
            b"LOADADDR" => query(self, Query::LoadAddress),
            b"SIZEOF" => query(self, Query::Size),
            b"ALIGNOF" => query(self, Query::Alignment),
            b"ORIGIN" => query(self, Query::Origin),
            b"LENGTH" => query(self, Query::Length),
            b"ABSOLUTE" => unary(self, Unary::Absolute),
            b"BLOCK" | b"NEXT" => unary(self, Unary::AlignDot),
            b"LOG2CEIL" => unary(self, Unary::Log2Ceil),
            b"DATA_SEGMENT_END" => unary(self, Unary::DataSegmentEnd),
            b"MIN" => binary(self, Binary::Min),
            b"MAX" => binary(self, Binary::Max),
            b"DATA_SEGMENT_ALIGN" => binary(self, Binary::DataSegmentAlign),
            b"DATA_SEGMENT_RELRO_END" => binary(self, Binary::RelroEnd),
            b"ALIGN" => {
                let first = self.expression()?;
                if self.lexer.eat(",") {
                    Ok(Expr::binary(Binary::Align, first, self.last_argument()?))
                } else {
                    self.lexer.expect(")").map(|()| Expr::Unary(Unary::AlignDot, Box::new(first)))
                }
            }
            b"CONSTANT" if self.lexer.keyword("MAXPAGESIZE") => {
                self.lexer.expect(")").map(|()| Expr::MaxPageSize)
            }
            b"CONSTANT" if self.lexer.keyword("COMMONPAGESIZE") => {
                self.lexer.expect(")").map(|()| Expr::CommonPageSize)
            }
            b"CONSTANT" => Err(self.lexer.unexpected("MAXPAGESIZE or COMMONPAGESIZE")),
            b"SEGMENT_START" => {
                let segment = self.lexer.name(Word::Section)?;
                self.lexer.expect(",")?;
                Ok(Expr::SegmentStart(segment, Box::new(self.last_argument()?)))
            }
            b"ASSERT" => {
                let condition = self.expression()?;
                self.lexer.expect(",")?;
                Ok(Expr::Assert(Box::new(condition), self.last_name(Word::Pattern)?))
            }
            _ => return Ok(None),
        }
        .map(Some)
    }
}
