//! `.insn`: an instruction given by its encoding. Its form is built from the operands, then encoded as any other.

use bstr::ByteSlice;

use super::instruction::{Broadcast, Instruction, Operand, WishedScheme};
use super::operands::Operands;
use super::parse::insn::{DataSize, Statement, parse_statement};
use super::settings::Settings;
use super::table::digest::compute_digest;
use super::table::form::{
    Addressing, Class, Constant, Form, OpcodePrefix, PROMOTED_LEGACY_MAP, Place, Scheme, Slot, Traits, Width,
};
use super::{X86, encode, select};
use crate::error::{Result, bail, ensure};
use crate::syntax::Cursor;
use crate::unit::Unit;

/// The most bytes that the immediates of one instruction may take.
const MAX_IMMEDIATE_BYTES: usize = 8;

pub fn assemble_insn(x86: &mut X86, unit: &mut Unit, cursor: &mut Cursor) -> Result {
    let settings = &x86.settings;
    let mut instruction = Instruction { name: b".insn", ..Instruction::default() };
    let mut statement = parse_statement(settings, unit, cursor, &mut instruction)?;
    split_opcode(&mut statement)?;
    let (immediates, mut operands): (Vec<_>, Vec<_>) =
        statement.operands.iter().copied().partition(|(operand, _)| matches!(operand, Operand::Immediate(_)));
    if !settings.is_intel {
        operands.reverse();
    }
    let ordered: Vec<_> = operands.iter().chain(&immediates).map(|&(operand, _)| operand).collect();
    instruction.operands = Operands::from_slice(&ordered)?;
    select::compute_shape(&mut instruction);
    check_scheme(&statement.form, &instruction)?;

    assign_fields(&mut statement, &ordered[..operands.len()])?;
    let memory_size = operands.iter().find_map(|operand| match operand {
        (_, Some(DataSize::Memory(size))) => Some(*size),
        (Operand::Memory(address), _) => address.size,
        _ => None,
    });
    infer_sizes(settings, &mut statement, &instruction, memory_size)?;
    let mut form = statement.form;
    let mut immediate_byte_count = 0;
    for (slot_index, (operand, data_size)) in (operands.len()..).zip(immediates) {
        let has_is4 = operands.len() == 4;
        let (constant, width) = select_immediate_type(settings, &operand, data_size, has_is4)?;
        form.slots[slot_index] = Slot::Immediate(constant);
        immediate_byte_count += width as usize;
    }
    ensure!(
        immediate_byte_count <= MAX_IMMEDIATE_BYTES,
        "the immediates of `.insn' exceed {MAX_IMMEDIATE_BYTES} bytes"
    );
    form.digest = compute_digest(&form);
    form.digest.has_modrm |= statement.has_extension;
    unit.before_instruction();
    encode::instruction(settings, unit, &form, &instruction, &mut x86.jumps)
}

/// Moves a leading prefix and escape bytes of the major opcode into their own fields.
fn split_opcode(statement: &mut Statement) -> Result {
    let form = &mut statement.form;
    let all_bytes = statement.major_opcode.to_be_bytes();
    let mut bytes = &all_bytes[(statement.major_opcode.leading_zeros() as usize / 8).min(7)..];
    if let [first @ (0x66 | 0xf2 | 0xf3), _, ..] = bytes {
        ensure!(form.prefix == OpcodePrefix::Absent, "the opcode prefix is given twice");
        form.prefix = match first {
            0x66 => OpcodePrefix::OperandSize,
            0xf3 => OpcodePrefix::Rep,
            _ => OpcodePrefix::Repne,
        };
        bytes = &bytes[1..];
    }
    if !statement.has_map {
        (form.map, bytes) = match bytes {
            [0x0f, 0x38, rest @ ..] if !rest.is_empty() => (2, rest),
            [0x0f, 0x3a, rest @ ..] if !rest.is_empty() => (3, rest),
            [0x0f, rest @ ..] if !rest.is_empty() => (1, rest),
            _ => (0, bytes),
        };
    }
    form.opcode = match *bytes {
        [byte] => byte.into(),
        [first, second] if first != 0 => u16::from_be_bytes([first, second]),
        _ => bail!("opcode residual ({:#x}) too wide", statement.major_opcode),
    };
    Ok(())
}

fn check_scheme(form: &Form, instruction: &Instruction) -> Result {
    let wishes = &instruction.wishes;
    let needs_evex = instruction.decorations.is_present
        || instruction.has_high_vector_register()
        || wishes.suppresses_flags
        || wishes.scheme == Some(WishedScheme::Evex);
    let is_consistent = match form.scheme {
        Scheme::Evex => wishes.scheme.is_none_or(|scheme| scheme == WishedScheme::Evex),
        Scheme::Vex | Scheme::Xop => !needs_evex && !instruction.has_extended_gpr(),
        _ => !needs_evex && wishes.scheme.is_none() && (form.map <= 1 || !instruction.has_extended_gpr()),
    };
    ensure!(
        is_consistent,
        "the operands or pseudo-prefixes of `{}' conflict with its encoding",
        instruction.name.as_bstr()
    );
    Ok(())
}

/// Gives each register and memory operand its field. `operands` has the destination first.
fn assign_fields(statement: &mut Statement, operands: &[Operand]) -> Result {
    use Place::*;
    let is_legacy = statement.form.scheme == Scheme::Legacy;
    let memory_count = operands.iter().filter(|operand| matches!(operand, Operand::Memory(_))).count();
    ensure!(memory_count <= 1, "too many memory references for `.insn'");
    let fields: &[Place] = match (operands.len(), statement.has_register_in_opcode, statement.has_extension) {
        (0, false, _) => &[],
        (1, true, _) if memory_count == 0 => &[InOpcode],
        (2, true, _) if memory_count == 0 && !is_legacy => &[Vvvv, InOpcode],
        (1, false, false) if !is_legacy && memory_count == 0 => &[Vvvv],
        (1, false, _) => &[Rm],
        (2, false, false) => &[Reg, Rm],
        (2, false, true) if !is_legacy => &[Vvvv, Rm],
        (3, false, false) if !is_legacy => &[Reg, Vvvv, Rm],
        (4, false, false) if !is_legacy => &[Reg, Vvvv, Rm, Is4],
        (count, ..) => bail!("this encoding cannot hold {count} register and memory operands"),
    };
    // A memory operand takes `rm` wherever it stands.
    let mut register_fields = fields.iter().filter(|&&field| memory_count == 0 || field != Rm);
    for (slot, operand) in statement.form.slots.iter_mut().zip(operands) {
        *slot = match operand {
            Operand::Register(register) if let Some(&field) = register_fields.next() => {
                Slot::Register(register.class, field)
            }
            _ => Slot::Memory(Addressing::ModRm),
        };
    }
    Ok(())
}

/// Derives the operand size, W, L and the displacement scale from the operands, where the encoding omits them.
fn infer_sizes(
    settings: &Settings,
    statement: &mut Statement,
    instruction: &Instruction,
    memory_size: Option<u16>,
) -> Result {
    let form = &mut statement.form;
    let widths = [Width::Byte, Width::Word, Width::Dword, Width::Qword];
    let memory_width = widths.into_iter().find(|&width| Some(width as u16) == memory_size);
    let register_width = instruction.registers().find_map(|register| register.class.width());
    if form.scheme == Scheme::Legacy {
        form.size = register_width.or(memory_width.filter(|_| instruction.registers().next().is_none()));
    }
    if !statement.has_w {
        let width = register_width.or(form.size).filter(|_| settings.is_64());
        form.traits.set(Traits::W, width == Some(Width::Qword));
        form.traits.set(Traits::IGNORES_W, width.is_none());
    }
    let get_vector_size = |class| {
        [Class::Xmm, Class::Ymm, Class::Zmm].iter().position(|&known| known == class).map(|index| 16 << index)
    };
    let register_size =
        instruction.list_all_registers().filter_map(|register| get_vector_size(register.class)).max();
    let element_count = match instruction.decorations.broadcast {
        Some(Broadcast::Times(count)) => u16::from(count),
        _ => 1,
    };
    let full_memory_size =
        memory_size.map(|size| size * element_count).filter(|size| matches!(size, 16 | 32 | 64));
    let inferred_size = register_size.max(full_memory_size);
    if !statement.has_length {
        form.length = inferred_size.map_or(0, |size: u16| size.ilog2() as u8 - 4);
        form.traits.set(Traits::IGNORES_LENGTH, inferred_size.is_none());
        ensure!(form.length < 2 || form.scheme == Scheme::Evex, "a 512-bit operand of `.insn' needs EVEX");
    }
    let has_vector_index = instruction
        .addresses()
        .any(|address| address.index.is_some_and(|index| index.class.width().is_none()));
    let scale = match memory_size {
        _ if form.map == PROMOTED_LEGACY_MAP => 1,
        Some(size) => size,
        None if has_vector_index => 4 << u8::from(form.traits.contains(Traits::W)),
        None if form.traits.contains(Traits::IGNORES_LENGTH) => 1,
        None => ((16 << form.length) / element_count).max(1),
    };
    form.scale = scale as u8;
    form.element_size = scale as u8;
    Ok(())
}

fn select_immediate_type(
    settings: &Settings,
    operand: &Operand,
    data_size: Option<DataSize>,
    has_is4: bool,
) -> Result<(Constant, Width)> {
    let number = if let Operand::Immediate(value) = operand { value.as_constant() } else { None };
    if has_is4 {
        ensure!(
            matches!(number, Some(0..16)),
            "the immediate beside four register operands must be a constant below 16"
        );
        return Ok((Constant::Nibble, Width::Byte));
    }
    let widths = [Width::Byte, Width::Word, Width::Dword, Width::Qword];
    let (width, is_signed) = match (data_size, number) {
        (Some(DataSize::Immediate { bit_count, is_signed }), _) => {
            let range = if is_signed {
                -(1 << (bit_count - 1))..1 << (bit_count - 1)
            } else {
                0..1_i128 << bit_count
            };
            let fits = number.is_none_or(|number| bit_count == 64 || range.contains(&number.into()));
            ensure!(fits, "the immediate does not fit in {bit_count} bits");
            (
                widths.into_iter().find(|&width| bit_count <= 8 * width as u8).unwrap_or(Width::Qword),
                is_signed,
            )
        }
        (_, Some(number)) => {
            let fits = |&width: &Width| select::fits_signed(select::wrapped(number, width), width);
            (widths.into_iter().find(fits).unwrap_or(Width::Qword), false)
        }
        (_, None) => (if settings.is_16() { Width::Word } else { Width::Dword }, settings.is_64()),
    };
    ensure!(width < Width::Qword || settings.is_64(), "64-bit immediates are only supported in 64-bit mode");
    Ok((
        if is_signed && width == Width::Dword { Constant::SignedDword } else { Constant::Sized(width) },
        width,
    ))
}
