//! Reads one operand, given the shapes that the mnemonic allows there.

use bstr::ByteSlice;

use super::{
    Address, Aliases, Bank, Form, Indexing, Lanes, Operand, Operator, Register, Shape, Shapes, Shift,
    ShiftKind, Word,
};
use crate::error::{Error, Result, bail, ensure, error};
use crate::expr::Expr;
use crate::syntax::{Cursor, short_words};
use crate::unit::Unit;

pub struct OperandReader<'a, 'o> {
    pub unit: &'a mut Unit<'o>,
    pub aliases: &'a Aliases,
    pub takes_floats: bool,
}

impl<'a, 'o> OperandReader<'a, 'o> {
    pub fn new(unit: &'a mut Unit<'o>, aliases: &'a Aliases) -> Self {
        OperandReader { unit, aliases, takes_floats: false }
    }

    /// Fills in `operand`, which starts as the default.
    #[inline(always)]
    pub fn operand(&mut self, cursor: &mut Cursor, expects: Shapes, operand: &mut Operand) -> Result<Shape> {
        let first = cursor.next();
        if first == b'[' && expects.has(Shape::Address) {
            return self.address(cursor, operand).map(|()| Shape::Address);
        }
        if (first >= b'A' || first == b'%') && expects.has_register() {
            let start = cursor.position();
            match self.aliases.register_here(cursor) {
                Some(Register { bank: Bank::Core, number, .. }) if expects.has(Shape::Core) => {
                    (operand.form, operand.writes_back) = (Form::Register(number), cursor.eat(b'!'));
                    return Ok(Shape::Core);
                }
                Some(register)
                    if let Some(shape) = self.other_register(register, cursor, expects, operand)? =>
                {
                    return Ok(shape);
                }
                _ => *cursor = cursor.at(start),
            }
        }
        if first >= b'A' && expects.has(Shape::Shift) && self.shift(cursor, operand)? {
            return Ok(Shape::Shift);
        }
        if expects.has(Shape::Value) && first != b'=' && !(expects.has(Shape::Word) && first >= b'A') {
            return self.value(cursor, operand).map(|()| Shape::Value);
        }
        self.rarer_operand(cursor, expects, operand)
    }

    /// Returns whether a shift was next.
    #[inline(never)]
    fn shift(&mut self, cursor: &mut Cursor, operand: &mut Operand) -> Result<bool> {
        let Some(kind) = shift_kind(cursor) else { return Ok(false) };
        let register = if kind == ShiftKind::Rrx { None } else { self.aliases.core(cursor) };
        if kind != ShiftKind::Rrx && register.is_none() {
            self.value(cursor, operand)?;
        }
        operand.form = Form::Shift(Shift { kind, register });
        Ok(true)
    }

    /// Reads what may follow the name of a register, and gives its shape if that is expected.
    #[inline(never)]
    fn other_register(
        &mut self,
        register: Register,
        cursor: &mut Cursor,
        expects: Shapes,
        operand: &mut Operand,
    ) -> Result<Option<Shape>> {
        let register = register.qualified(self.unit, cursor)?;
        if !expects.has(register.shape()) {
            return Ok(None);
        }
        operand.form = match register.lanes {
            Lanes::Whole => Form::Register(register.number),
            Lanes::One(lane) => Form::Scalar { register: register.number, lane },
            Lanes::All => bail!("scalar must have an index"),
        };
        (operand.element, operand.writes_back) = (register.element, cursor.eat(b'!'));
        Ok(Some(register.shape()))
    }

    #[inline(never)]
    fn rarer_operand(
        &mut self,
        cursor: &mut Cursor,
        expects: Shapes,
        operand: &mut Operand,
    ) -> Result<Shape> {
        let first = cursor.peek();
        Ok(if expects.has(Shape::CoreList) {
            operand.form =
                Form::CoreList { registers: self.core_list(cursor)?.registers, is_user: cursor.eat(b'^') };
            Shape::CoreList
        } else if expects.has(Shape::VectorList) {
            let (list, element) = self.vector_list(cursor)?;
            (operand.form, operand.element) = (Form::VectorList(list), element);
            Shape::VectorList
        } else if expects.has(Shape::Literal) && cursor.eat(b'=') {
            self.value(cursor, operand)?;
            Shape::Literal
        } else if expects.has(Shape::Option) && cursor.eat(b'{') {
            self.value(cursor, operand)?;
            cursor.expect(b'}')?;
            Shape::Option
        } else if expects.has(Shape::Mode) {
            // An expression would take the `!` for an operator.
            let text = cursor.statement_text();
            let number = text.strip_suffix(b"!");
            let inner = &mut Cursor::new(number.unwrap_or(text), cursor.alphabet());
            self.value(inner, operand)?;
            inner.expect_end()?;
            operand.writes_back = number.is_some();
            Shape::Mode
        } else if expects.has(Shape::Word) && first.is_ascii_alphabetic() {
            operand.form = Form::Word(Word::new(cursor.word()));
            Shape::Word
        } else if expects.has(Shape::Coprocessor) && first.is_ascii_digit() {
            operand.form = Form::Register(self.unit.constant(cursor)?.clamp(0, 16) as u8);
            Shape::Coprocessor
        } else {
            return Err(expected(expects));
        })
    }

    /// An expression, with any `#`, relocation operator or suffix.
    #[inline(always)]
    fn value(&mut self, cursor: &mut Cursor, operand: &mut Operand) -> Result {
        if matches!(cursor.next(), b'#' | b'$') {
            cursor.advance(1);
        }
        match cursor.lone_integer() {
            Some(value) => operand.value = Expr::constant(value),
            None => self.longer_value(cursor, operand)?,
        }
        if cursor.eat(b'(') {
            operand.operator = Some(call_suffix(cursor)?);
        }
        Ok(())
    }

    #[inline(never)]
    fn longer_value(&mut self, cursor: &mut Cursor, operand: &mut Operand) -> Result {
        if cursor.next() == b':' {
            operand.operator = Some(operator(cursor)?);
            cursor.eat(b'#');
        }
        if self.takes_floats && is_float(*cursor) {
            operand.form = Form::Float;
            operand.value = Expr::constant(float(cursor)?.to_bits() as i64);
        } else {
            operand.value = self.unit.expression(cursor)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn address(&mut self, cursor: &mut Cursor, operand: &mut Operand) -> Result {
        cursor.advance(1);
        let base = self.aliases.expect_core(cursor)?;
        let mut address = Address {
            base,
            indexing: Indexing::Bare,
            index: None,
            shift: None,
            is_negative: false,
            alignment: 0,
        };
        let has_comma = cursor.eat(b',');
        if cursor.next() == b':' && !cursor.peek_at(1).is_ascii_alphabetic() {
            cursor.advance(1);
            let bits = self.unit.constant(cursor)?;
            ensure!(matches!(bits, 16 | 32 | 64 | 128 | 256), "bad alignment");
            address.alignment = (bits / 8) as u8;
        } else if has_comma {
            address.indexing = Indexing::Offset;
            self.offset(cursor, &mut address, operand)?;
        }
        ensure!(cursor.eat(b']'), "']' expected");
        if cursor.eat(b'!') {
            address.indexing = Indexing::Before;
        } else if cursor.eat(b',') {
            ensure!(address.indexing == Indexing::Bare, "cannot combine pre- and post-indexing");
            if cursor.eat(b'{') {
                address.indexing = Indexing::Unindexed;
                self.value(cursor, operand)?;
                cursor.expect(b'}')?;
            } else {
                address.indexing = Indexing::After;
                self.offset(cursor, &mut address, operand)?;
            }
        }
        ensure!(!matches!(operand.form, Form::Float), "an offset must be an integer");
        operand.form = Form::Address(address);
        Ok(())
    }

    #[inline(always)]
    fn offset(&mut self, cursor: &mut Cursor, address: &mut Address, operand: &mut Operand) -> Result {
        let start = cursor.position();
        if cursor.next() != b'#' {
            address.is_negative = !cursor.eat(b'+') && cursor.eat(b'-');
            address.index = self.aliases.core(cursor);
        }
        if address.index.is_none() {
            *cursor = cursor.at(start);
            self.value(cursor, operand)?;
            address.is_negative = operand.value == Expr::constant(0) && has_minus_sign(cursor.at(start));
        } else if cursor.eat(b',') {
            address.shift = Some(shift_kind(cursor).ok_or_else(|| error!("shift expression expected"))?);
            ensure!(self.aliases.core(cursor).is_none(), "shift by a register is not allowed in an address");
            if address.shift != Some(ShiftKind::Rrx) {
                self.value(cursor, operand)?;
            }
        }
        Ok(())
    }
}

#[inline]
fn shift_kind(cursor: &mut Cursor) -> Option<ShiftKind> {
    cursor.next();
    cursor.attempt(|cursor| {
        let name: [u8; 3] = cursor.take_while(|byte| byte.is_ascii_alphabetic()).try_into().ok()?;
        Some(match &name.map(|letter| letter | 0x20) {
            b"lsl" | b"asl" => ShiftKind::Lsl,
            b"lsr" => ShiftKind::Lsr,
            b"asr" => ShiftKind::Asr,
            b"ror" => ShiftKind::Ror,
            b"rrx" => ShiftKind::Rrx,
            _ => return None,
        })
    })
}

fn has_minus_sign(mut cursor: Cursor) -> bool {
    _ = cursor.eat(b'#') || cursor.eat(b'+');
    cursor.next() == b'-'
}

fn is_float(mut cursor: Cursor) -> bool {
    _ = cursor.eat(b'-') || cursor.eat(b'+');
    cursor.next();
    match cursor.take_while(|byte| byte.is_ascii_digit()) {
        [] => cursor.peek() == b'.' && cursor.peek_at(1).is_ascii_digit(),
        _ => matches!(cursor.peek(), b'.' | b'e' | b'E'),
    }
}

fn float(cursor: &mut Cursor) -> Result<f64> {
    let text = cursor.take_while(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
    text.to_str_lossy().parse().map_err(|_| error!("bad floating-point constant"))
}

/// Reads `:name:`.
fn operator(cursor: &mut Cursor) -> Result<Operator> {
    cursor.advance(1);
    let name = Word::new(cursor.word());
    cursor.expect(b':')?;
    Ok(match name.as_str().as_bytes() {
        b"lower16" => Operator::Lower16,
        b"upper16" => Operator::Upper16,
        b"lower0_7" => Operator::Byte(0),
        b"lower8_15" => Operator::Byte(1),
        b"upper0_7" => Operator::Byte(2),
        b"upper8_15" => Operator::Byte(3),
        name @ [_, _, b'_', b'g', digit @ b'0'..=b'2', rest @ ..]
            if matches!(&name[..2], b"pc" | b"sb")
                && matches!((digit, rest), (_, b"") | (b'0' | b'1', b"_nc")) =>
        {
            Operator::Group { is_from_pc: name[0] == b'p', number: digit - b'0', is_checked: rest.is_empty() }
        }
        name => bail!("unknown relocation operator `:{}:'", name.as_bstr()),
    })
}

/// Reads the rest of `(PLT)`.
#[inline(never)]
fn call_suffix(cursor: &mut Cursor) -> Result<Operator> {
    short_words!(static SUFFIXES: Operator = &[("plt", Operator::Plt), ("tlscall", Operator::TlsCall)]);
    cursor.next();
    let Some(&operator) = SUFFIXES.take(cursor) else {
        bail!("the only valid suffixes here are '(plt)' and '(tlscall)'")
    };
    cursor.expect(b')').map(|()| operator)
}

#[cold]
fn expected(expects: Shapes) -> Error {
    let descriptions = [
        (Shape::Address, "an address"),
        (Shape::Core, "ARM register"),
        (Shape::Single, "VFP single, double or Neon quad precision register"),
        (Shape::Double, "VFP/Neon double precision register"),
        (Shape::Quad, "Neon quad precision register"),
        (Shape::Scalar, "scalar"),
        (Shape::Coprocessor, "co-processor number"),
        (Shape::CoprocessorRegister, "co-processor register"),
        (Shape::Shift, "shift expression"),
        (Shape::Word, "a name"),
        (Shape::Value, "immediate expression"),
    ];
    match descriptions.iter().find(|(shape, _)| expects.has(*shape)) {
        Some((_, description)) => error!("{description} expected"),
        None => error!("garbage following instruction"),
    }
}
