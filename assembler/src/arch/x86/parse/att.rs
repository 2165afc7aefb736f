//! Operands in AT&T syntax: `$imm`, `%reg` and `%seg:disp(base,index,scale)`, source first.

use bstr::ByteSlice;

use super::super::instruction::{Address, Decorations, Instruction, Operand};
use super::super::operands::Operands;
use super::super::settings::Settings;
use super::super::table::form::{Class, Oddity, Reading, Register};
use super::{decorations, expect_operand, has_next_operand, value};
use crate::error::{Error, Result, ensure, error};
use crate::syntax::{Cursor, is_name_start};
use crate::unit::Unit;

/// How many operands had been read at each of AVX-512's additions.
#[derive(Default)]
struct Additions {
    mask: Option<usize>,
    rounding: Option<usize>,
}

#[inline(always)]
pub fn operands(
    settings: &Settings,
    unit: &mut Unit,
    cursor: &mut Cursor,
    reading: Reading,
    instruction: &mut Instruction,
) -> Result {
    let mut additions = None;
    loop {
        match cursor.next() {
            b'{' => additions.get_or_insert_with(Additions::default).read_rounding(
                settings,
                unit,
                cursor,
                instruction,
            )?,
            _ if reading == Reading::Branch => branch_operand(settings, unit, cursor, instruction)?,
            _ => operand(settings, unit, cursor, &mut instruction.operands)?,
        }
        match cursor.next() {
            b',' => cursor.advance(1),
            b'\n' => break,
            _ => {
                if cursor.peek() == b'{' {
                    additions.get_or_insert_with(Additions::default).read_decorations(
                        settings,
                        unit,
                        cursor,
                        instruction,
                    )?;
                }
                if !has_next_operand(cursor)? {
                    break;
                }
            }
        }
    }
    if let Some(additions) = additions {
        additions.check(instruction)?;
    }
    if reading == Reading::Unreversed {
        instruction.operands.edit(<[_]>::reverse)?;
    }
    Ok(())
}

impl Additions {
    /// Reads an operand such as `{rn-sae}`.
    #[inline(never)]
    fn read_rounding(
        &mut self,
        settings: &Settings,
        unit: &mut Unit,
        cursor: &mut Cursor,
        instruction: &mut Instruction,
    ) -> Result {
        self.rounding = Some(instruction.operands.len());
        let has_mask = decorations::read(settings, unit, cursor, &mut instruction.decorations)?;
        ensure!(!has_mask && instruction.decorations.rounding.is_some(), "missing operand before `{{'");
        Ok(())
    }

    /// Reads what follows an operand.
    #[inline(never)]
    fn read_decorations(
        &mut self,
        settings: &Settings,
        unit: &mut Unit,
        cursor: &mut Cursor,
        instruction: &mut Instruction,
    ) -> Result {
        let Decorations { rounding, broadcast, .. } = instruction.decorations;
        if decorations::read(settings, unit, cursor, &mut instruction.decorations)? {
            self.mask = Some(instruction.operands.len());
        }
        let is_memory = matches!(instruction.operands.first(), Some(Operand::Memory(_)));
        ensure!(
            is_memory || broadcast == instruction.decorations.broadcast,
            "broadcast not on a memory operand"
        );
        ensure!(rounding == instruction.decorations.rounding, "RC/SAE must be an operand of its own");
        Ok(())
    }

    #[inline(never)]
    fn check(self, instruction: &Instruction) -> Result {
        let (operands, name) = (&instruction.operands, instruction.name.as_bstr());
        ensure!(
            self.mask.is_none_or(|count| count == operands.len()),
            "mask not on destination operand for `{name}'"
        );
        // Rounding follows the immediate and any general register, and leads the vector registers.
        let leads = |operand: &&Operand| {
            matches!(operand, Operand::Immediate(_))
                || matches!(operand, Operand::Register(register) if register.class.width().is_some())
        };
        ensure!(
            self.rounding.is_none_or(|count| count == operands.iter().rev().take_while(leads).count()),
            "`{name}': misplaced RC/SAE operand"
        );
        Ok(())
    }
}

/// A bare address is a target; anything else should have a `*` before it or after its segment.
#[inline(never)]
fn branch_operand(
    settings: &Settings,
    unit: &mut Unit,
    cursor: &mut Cursor,
    instruction: &mut Instruction,
) -> Result {
    let start = *cursor;
    let has_star = cursor.eat(b'*');
    ensure!(!(has_star && cursor.at_end()), "expecting operand after '*'; got nothing");
    operand(settings, unit, cursor, &mut instruction.operands)?;
    let text = cursor.since(&start);
    let is_far = matches!(instruction.name, [b'l' | b'L', b'j' | b'J' | b'c' | b'C', ..]);
    let Some(operand) = instruction.operands.first() else { return Ok(()) };
    match operand {
        Operand::Immediate(_) => ensure!(!has_star, "immediate operand illegal with absolute jump"),
        _ if has_star => {}
        Operand::Memory(address)
            if address.is_absolute() && address.segment.is_none() && !is_far && !text.ends_with(b"(,1)") =>
        {
            let target = Operand::Target(address.displacement);
            instruction.operands.replace_first(target)?;
        }
        _ if text.contains_str(":*") => {}
        _ => unit.warn(error!("indirect {} without `*'", instruction.name.as_bstr())),
    }
    Ok(())
}

#[inline(always)]
fn operand(settings: &Settings, unit: &mut Unit, cursor: &mut Cursor, operands: &mut Operands) -> Result {
    match cursor.next() {
        b'%' => {
            let register = settings.marked_register(cursor)?;
            after_register(settings, unit, cursor, register, operands)
        }
        b'$' => immediate(settings, unit, cursor, operands),
        _ => memory(settings, unit, cursor, None, operands),
    }
}

/// Reads one operand of `.insn`, without its decorations.
pub fn read_single_operand(settings: &Settings, unit: &mut Unit, cursor: &mut Cursor) -> Result<Operand> {
    let mut operands = Operands::default();
    operand(settings, unit, cursor, &mut operands)?;
    Ok(operands[0])
}

/// A register is the operand, or the segment of one.
#[inline(always)]
fn after_register(
    settings: &Settings,
    unit: &mut Unit,
    cursor: &mut Cursor,
    register: &Register,
    operands: &mut Operands,
) -> Result {
    if register.class == Class::Segment && cursor.eat(b':') {
        cursor.eat(b'*');
        ensure!(cursor.next() != b'$', "bad memory operand `{}'", cursor.statement_text().as_bstr());
        return memory(settings, unit, cursor, Some(*register), operands);
    }
    if matches!(register.oddity, Oddity::InstructionPointer | Oddity::NoIndex) {
        return Err(misplaced(*register));
    }
    operands.prepend(Operand::Register(*register))
}

#[cold]
fn misplaced(register: Register) -> Error {
    error!("`%{}' cannot be used here", register.name())
}

#[inline(never)]
fn immediate(settings: &Settings, unit: &mut Unit, cursor: &mut Cursor, operands: &mut Operands) -> Result {
    cursor.advance(1);
    let value = value(settings, unit, cursor)?;
    ensure!(Register::from_expr(unit, value.expr).is_none(), "illegal immediate register operand");
    operands.prepend(Operand::Immediate(value))
}

/// Reads `displacement(base,index,scale)`. What starts like that may turn out to be a name for a register.
#[inline(never)]
fn memory(
    settings: &Settings,
    unit: &mut Unit,
    cursor: &mut Cursor,
    segment: Option<Register>,
    operands: &mut Operands,
) -> Result {
    let mut address = Address { segment, ..Address::default() };
    if segment.is_none()
        && let Some(register) = settings.naked_register(cursor)
    {
        return named_register(settings, unit, cursor, register, segment, operands);
    }
    if cursor.peek() != b'(' || !opens_registers(settings, unit, *cursor) {
        let start = cursor.position();
        address.displacement = match value(settings, unit, cursor) {
            Ok(value) => value,
            Err(error) if segment.is_some() => return Err(error),
            Err(error) => return expect_operand(&mut cursor.at(start)).and(Err(error)),
        };
        if let Some(register) = Register::from_expr(unit, address.displacement.expr) {
            return named_register(settings, unit, cursor, settings.usable(register)?, segment, operands);
        }
    }
    if cursor.eat(b'(') {
        base_and_index(settings, unit, cursor, &mut address)?;
    }
    operands.prepend(Operand::Memory(address))
}

/// Takes a register that was written without `%`, perhaps after a segment.
#[inline(never)]
fn named_register(
    settings: &Settings,
    unit: &mut Unit,
    cursor: &mut Cursor,
    register: Register,
    segment: Option<Register>,
    operands: &mut Operands,
) -> Result {
    ensure!(segment.is_none(), "bad memory operand `%{}'", register.name());
    after_register(settings, unit, cursor, &register, operands)
}

/// Whether the parenthesis at `cursor` holds a base and index rather than part of an expression.
#[inline(always)]
fn opens_registers(settings: &Settings, unit: &Unit, mut cursor: Cursor) -> bool {
    cursor.advance(1);
    let first = cursor.next();
    matches!(first, b'%' | b',')
        || (is_name_start(first) && matches!(settings.register_or_alias(unit, &mut cursor), Ok(Some(_))))
}

/// Reads `base,index,scale)`, with any part left out.
#[inline(always)]
fn base_and_index(
    settings: &Settings,
    unit: &mut Unit,
    cursor: &mut Cursor,
    address: &mut Address,
) -> Result {
    if cursor.next() != b',' {
        address.base = Some(
            settings.register_or_alias(unit, cursor)?.ok_or_else(|| cursor.expected("a base register"))?,
        );
    }
    if cursor.eat(b',') {
        (address.index, address.scale_power) = index_and_scale(settings, unit, cursor)?;
    }
    cursor.expect(b')')
}

#[inline(never)]
fn index_and_scale(
    settings: &Settings,
    unit: &mut Unit,
    cursor: &mut Cursor,
) -> Result<(Option<Register>, u8)> {
    let index = settings.register_or_alias(unit, cursor)?;
    if index.is_some() && (!cursor.eat(b',') || cursor.next() == b')') {
        return Ok((index, 0));
    }
    let scale = unit.constant(cursor)?;
    ensure!(matches!(scale, 1 | 2 | 4 | 8), "expecting scale factor of 1, 2, 4, or 8: got `{scale}'");
    if index.is_none() && scale != 1 {
        unit.warn(error!("scale factor of {scale} without an index register"));
        return Ok((None, 0));
    }
    Ok((index, scale.trailing_zeros() as u8))
}
