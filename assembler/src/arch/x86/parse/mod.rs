//! Reads a statement: prefixes, a mnemonic, and operands in either syntax.

mod att;
mod decorations;
pub mod insn;
mod intel;
mod intel_expression;
mod prefixes;

use bstr::ByteSlice;

use super::instruction::{Direction, Instruction, Value};
use super::relocations::Specifier;
use super::settings::Settings;
use super::table::MNEMONICS;
use super::table::form::{Mnemonic, Reading, Width};
use crate::error::{Error, Result, bail, ensure, error};
use crate::expr::{Dialect, Expr, Parser};
use crate::syntax::{Cursor, Keyword, Word, is_name_part};
use crate::unit::Unit;

/// Fills in `instruction`. Returns `None` if the statement has only prefixes.
#[inline(always)]
pub fn statement<'t>(
    settings: &Settings,
    unit: &mut Unit,
    word: &Word<'t>,
    cursor: &mut Cursor<'t>,
    instruction: &mut Instruction<'t>,
) -> Result<Option<Mnemonic>> {
    instruction.name = word.text;
    let is_hyphenated = cursor.peek() == b'-' && cursor.position() == word.start + word.text.len();
    let mut mnemonic = match MNEMONICS.get(word.key) {
        Some(mnemonic) if !is_hyphenated => mnemonic,
        _ => {
            *cursor = cursor.at(word.start);
            let Some(mnemonic) = unusual_mnemonic(settings, cursor, instruction)? else { return Ok(None) };
            mnemonic
        }
    };
    if matches!(mnemonic.reading, Reading::Branch | Reading::Conditional) {
        if mnemonic.reading == Reading::Branch && cursor.next() == b',' {
            prefixes::branch_hint(cursor, &mut instruction.prefixes)?;
        } else if mnemonic.reading == Reading::Conditional && cursor.eat(b'{') {
            instruction.wishes.default_flags = prefixes::read_default_flags(cursor)?;
        }
    }
    if cursor.at_end() {
        return Ok(Some(mnemonic));
    }
    if settings.is_intel {
        intel::operands(settings, unit, cursor, &mut mnemonic, instruction)?;
    } else {
        att::operands(settings, unit, cursor, mnemonic.reading, instruction)?;
    }
    Ok(Some(mnemonic))
}

/// Reads any prefixes, and a mnemonic that may have a hyphen or an encoding suffix.
#[inline(never)]
fn unusual_mnemonic<'t>(
    settings: &Settings,
    cursor: &mut Cursor<'t>,
    instruction: &mut Instruction<'t>,
) -> Result<Option<Mnemonic>> {
    loop {
        let start = *cursor;
        if cursor.eat(b'{') {
            prefixes::wish(settings, cursor, &mut instruction.wishes)?;
            ensure!(!cursor.at_end(), "expecting mnemonic; got nothing");
            continue;
        }
        let name = cursor.take_while(|byte| is_name_part(byte) || byte == b'-');
        instruction.name = name;
        if prefixes::prefix(settings, name, &mut instruction.prefixes)? {
            if cursor.at_end() {
                return Ok(None);
            }
            cursor.eat(b'/');
            continue;
        }
        let (stem, suffix) = name.rsplit_once_str(".").unwrap_or((name, b""));
        let wishes = &mut instruction.wishes;
        match &suffix.to_ascii_lowercase()[..] {
            b"" if stem == name => {}
            b"s" => wishes.direction = Some(Direction::Other),
            b"d8" => wishes.displacement = Some(Width::Byte),
            b"d32" => wishes.displacement = Some(Width::Dword),
            _ => return Err(no_such_instruction(name, start)),
        }
        return MNEMONICS.get(Keyword::new(stem)).map(Some).ok_or_else(|| no_such_instruction(name, start));
    }
}

#[cold]
fn no_such_instruction(name: &[u8], mut start: Cursor) -> Error {
    let hint = MNEMONICS.closest(name).map(|name| format!("did you mean `{name}'?"));
    error!("no such instruction: `{}'", start.statement_text().as_bstr()).about_first_word().with_hint(hint)
}

/// Passes the comma before the next operand, if there is one.
#[inline(always)]
fn has_next_operand(cursor: &mut Cursor) -> Result<bool> {
    match cursor.next() {
        b',' => cursor.advance(1),
        b'\n' => return Ok(false),
        _ => return expect_last_operand(cursor).map(|()| false),
    }
    Ok(true)
}

#[inline(never)]
fn expect_last_operand(cursor: &mut Cursor) -> Result {
    ensure!(cursor.at_end(), "junk `{}' after expression", cursor.statement_text().as_bstr());
    Ok(())
}

#[inline(always)]
fn expect_operand(cursor: &mut Cursor) -> Result {
    ensure!(!cursor.at_end(), "expecting operand after ','; got nothing");
    Ok(())
}

/// The grammar of x86 expressions: registers as operands, and one relocation specifier anywhere.
struct Grammar<'s> {
    settings: &'s Settings,
    specifier: Option<Specifier>,
}

impl Dialect for Grammar<'_> {
    const SUFFIX_MARK: Option<u8> = Some(b'@');

    #[inline]
    fn operand(&mut self, unit: &mut Unit, cursor: &mut Cursor) -> Result<Option<Expr>> {
        if self.settings.is_intel && cursor.peek() == b'$' && !is_name_part(cursor.peek_at(1)) {
            cursor.advance(1);
            return Ok(Some(unit.reference_here()));
        }
        Ok(self.settings.register(cursor)?.map(|register| register.to_expr(unit)))
    }

    #[inline(never)]
    fn suffix(&mut self, cursor: &mut Cursor) -> Result {
        let specifier = Specifier::parse(self.settings.abi, cursor)?;
        if self.specifier.replace(specifier).is_some() {
            bail!("an expression may have only one relocation suffix");
        }
        Ok(())
    }

    #[inline]
    fn has_word_operators(&self) -> bool {
        self.settings.is_intel
    }
}

impl<'s> Grammar<'s> {
    #[inline]
    fn new(settings: &'s Settings) -> Self {
        Grammar { settings, specifier: None }
    }

    #[inline(always)]
    fn finish(self, unit: &mut Unit, expr: Expr) -> Value {
        if let Some(specifier) = self.specifier {
            specifier.mark_symbols(unit, expr);
        }
        Value { expr, specifier: self.specifier }
    }
}

#[inline(always)]
fn value(settings: &Settings, unit: &mut Unit, cursor: &mut Cursor) -> Result<Value> {
    let mut grammar = Grammar::new(settings);
    let expr = Parser::read(unit, &mut grammar, cursor)?;
    Ok(grammar.finish(unit, expr))
}

/// An operand of a directive such as `.long`.
#[inline(always)]
pub fn data_value(settings: &Settings, unit: &mut Unit, cursor: &mut Cursor) -> Result<Value> {
    if settings.is_intel { intel::data_value(settings, unit, cursor) } else { value(settings, unit, cursor) }
}

/// The right side of an assignment, or a condition.
pub fn expression(settings: &Settings, unit: &mut Unit, cursor: &mut Cursor) -> Result<Expr> {
    let value = data_value(settings, unit, cursor)?;
    ensure!(value.specifier.is_none(), "a relocation suffix has no meaning here");
    Ok(value.expr)
}
