//! Reads `.insn [PREFIX...] [ENCODING] OPCODE[+r|/EXTENSION] [,OPERAND...]`.

use bstr::ByteSlice;

use super::super::instruction::{Instruction, Operand};
use super::super::settings::Settings;
use super::super::table::form::{Form, OpcodePrefix, Scheme, Traits};
use super::{att, decorations, intel, prefixes};
use crate::error::{Result, bail, ensure};
use crate::syntax::{Cursor, is_name_start};
use crate::unit::Unit;

/// A suffix such as `{:d4}` or `{:s32}`.
#[derive(Clone, Copy)]
pub enum DataSize {
    /// In bytes.
    Memory(u16),
    Immediate {
        bit_count: u8,
        is_signed: bool,
    },
}

pub struct Statement {
    /// The fields that the encoding specifier gives.
    pub form: Form,
    pub has_length: bool,
    pub has_map: bool,
    pub has_w: bool,
    pub major_opcode: u64,
    pub has_register_in_opcode: bool,
    pub has_extension: bool,
    /// In source order.
    pub operands: Vec<(Operand, Option<DataSize>)>,
}

/// Prefixes and decorations go to `instruction`.
pub fn parse_statement(
    settings: &Settings,
    unit: &mut Unit,
    cursor: &mut Cursor,
    instruction: &mut Instruction,
) -> Result<Statement> {
    let mut statement = Statement {
        form: Form::EMPTY,
        has_length: false,
        has_map: false,
        has_w: false,
        major_opcode: 0,
        has_register_in_opcode: false,
        has_extension: false,
        operands: Vec::new(),
    };
    loop {
        if cursor.eat(b'{') {
            prefixes::wish(settings, cursor, &mut instruction.wishes)?;
            continue;
        }
        let mut ahead = *cursor;
        let word = if is_name_start(ahead.next()) { ahead.word() } else { b"" };
        if prefixes::prefix(settings, word, &mut instruction.prefixes)? {
            *cursor = ahead;
            cursor.eat(b',');
            continue;
        }
        if parse_encoding(word, &mut statement)? {
            *cursor = ahead;
        }
        break;
    }
    parse_opcode(unit, cursor, &mut statement)?;
    if cursor.eat(b'{') {
        ensure!(
            statement.form.scheme == Scheme::Evex && cursor.eat_word("scc"),
            "expected `{{scc=...}}' with an EVEX encoding"
        );
        cursor.expect(b'=')?;
        let condition = unit.constant(cursor)?;
        ensure!((0..16).contains(&condition), "the value of `scc' is {condition}, but must be from 0 to 15");
        statement.form.condition = Some(condition as u8);
        if cursor.eat(b',') {
            instruction.wishes.default_flags = prefixes::read_default_flags(cursor)?;
        } else {
            cursor.expect(b'}')?;
        }
    }
    while cursor.eat(b',') {
        let operand = match cursor.next() {
            b'{' => None,
            _ if settings.is_intel => {
                Some(intel::read_single_operand(settings, unit, cursor, &mut instruction.decorations)?)
            }
            _ => Some(att::read_single_operand(settings, unit, cursor)?),
        };
        let mut data_size = None;
        decorations::read_with_data_size(
            settings,
            unit,
            cursor,
            &mut instruction.decorations,
            Some(&mut data_size),
        )?;
        let suits_operand = matches!(
            (operand, data_size),
            (_, None)
                | (Some(Operand::Memory(_)), Some(DataSize::Memory(_)))
                | (Some(Operand::Immediate(_)), Some(DataSize::Immediate { .. }))
        );
        ensure!(suits_operand, "the data size suffix does not suit its operand");
        statement.operands.extend(operand.map(|operand| (operand, data_size)));
    }
    Ok(statement)
}

/// Reads a word such as `EVEX.512.66.0F38.W0`, and returns whether it is one.
fn parse_encoding(word: &[u8], statement: &mut Statement) -> Result<bool> {
    let word = word.to_str_lossy();
    let mut fields = word.split('.');
    let form = &mut statement.form;
    form.scheme = match fields.next().unwrap_or_default() {
        "VEX" => Scheme::Vex,
        "EVEX" => Scheme::Evex,
        name if let Some(Ok(map @ 8..32)) =
            name.strip_prefix("XOP").map(|digits| u8::from_str_radix(digits, 16)) =>
        {
            form.map = map;
            statement.has_map = true;
            Scheme::Xop
        }
        _ => return Ok(false),
    };
    let is_evex = form.scheme == Scheme::Evex;
    for field in fields {
        let field = field.to_ascii_uppercase();
        let parse_number = |prefix| field.strip_prefix(prefix)?.parse::<u8>().ok();
        let find_in =
            |names: [&str; 3]| names.iter().position(|name| *name == field).map(|index| index as u8);
        let length = find_in(["128", "256", "512"]).or(parse_number('L'));
        let map = find_in(["0F", "0F38", "0F3A"]).map(|index| index + 1).or(parse_number('M'));
        match field.as_str() {
            "LIG" => form.traits |= Traits::IGNORES_LENGTH,
            "NP" | "W0" => {}
            "66" => form.prefix = OpcodePrefix::OperandSize,
            "F3" => form.prefix = OpcodePrefix::Rep,
            "F2" => form.prefix = OpcodePrefix::Repne,
            "WIG" => form.traits |= Traits::IGNORES_W,
            "W1" => form.traits |= Traits::W,
            "ND" | "ZU" if is_evex => form.traits |= Traits::ND,
            _ if let Some(length) = length
                && length < if is_evex { 4 } else { 2 } =>
            {
                form.length = length
            }
            _ if let Some(map) = map
                && !statement.has_map
                && map < if is_evex { 16 } else { 32 } =>
            {
                form.map = map
            }
            _ => bail!("invalid field `{field}' in the encoding `{word}'"),
        }
        statement.has_length |= length.is_some() || field == "LIG";
        statement.has_map |= map.is_some();
        statement.has_w |= field.starts_with('W');
    }
    Ok(true)
}

/// `+r` and `/EXTENSION` look like operators, so they are cut off before the expression is read.
fn parse_opcode(unit: &mut Unit, cursor: &mut Cursor, statement: &mut Statement) -> Result {
    let alphabet = cursor.alphabet();
    let mut evaluate = |text: &[u8]| {
        let cursor = &mut Cursor::new(text, alphabet);
        let value = unit.constant(cursor)?;
        cursor.expect_end().map(|()| value)
    };
    let mut text = cursor.take_while(|byte| !b",{;#\n".contains(&byte)).trim_ascii();
    if let Some(stem) = text.strip_suffix(b"r").and_then(|rest| rest.trim_ascii_end().strip_suffix(b"+")) {
        statement.has_register_in_opcode = true;
        text = stem;
    } else if let Some((stem, extension)) = text.rsplit_once_str("/")
        && stem.find_iter("(").count() == stem.find_iter(")").count()
    {
        let extension = evaluate(extension)?;
        ensure!((0..8).contains(&extension), "the opcode extension is {extension}, but must be from 0 to 7");
        statement.form.digit = extension as u8;
        statement.has_extension = true;
        text = stem;
    }
    statement.major_opcode = evaluate(text)? as u64;
    Ok(())
}

/// Reads the `d4`, `s32` or `u8` of a data size suffix.
pub(super) fn parse_data_size(word: &[u8]) -> Result<DataSize> {
    let number = word.get(1..).and_then(|digits| digits.to_str().ok()?.parse::<u8>().ok());
    Ok(match (word.first(), number) {
        (Some(b'd'), Some(size @ 1..=64)) if size.is_power_of_two() => DataSize::Memory(size.into()),
        (Some(&sign @ (b's' | b'u')), Some(bit_count @ 1..=64)) => {
            DataSize::Immediate { bit_count, is_signed: sign == b's' }
        }
        _ => bail!("invalid data size suffix `{{:{}}}'", word.as_bstr()),
    })
}
