//! Operands in Intel syntax, where each is one expression: `dword ptr fs:table[rbx+rcx*4]`.

use bstr::ByteSlice;

use super::super::instruction::{Address, Broadcast, Decorations, Instruction, Operand, Value};
use super::super::settings::Settings;
use super::super::table::MNEMONICS;
use super::super::table::form::{Candidate, Class, Mnemonic, Mode, Oddity, Reading};
use super::intel_expression::{Sum, Traits, read};
use super::{decorations, expect_operand, has_next_operand};
use crate::error::{Result, bail, ensure, error};
use crate::syntax::{Cursor, Keyword};
use crate::unit::Unit;

#[inline(never)]
pub fn operands(
    settings: &Settings,
    unit: &mut Unit,
    cursor: &mut Cursor,
    mnemonic: &mut Mnemonic,
    instruction: &mut Instruction,
) -> Result {
    let is_branch = mnemonic.reading == Reading::Branch;
    let mut sizes = OperandSizes::default();
    loop {
        // Most operands are a register and nothing more.
        let start = cursor.position();
        match (settings.register(cursor)?, cursor.peek()) {
            (Some(register), b',' | b'\n') if register.oddity == Oddity::Plain => {
                instruction.operands.append(Operand::Register(register))?;
            }
            _ => {
                *cursor = cursor.at(start);
                operand(settings, unit, cursor, is_branch, instruction, &mut sizes)?;
            }
        }
        if !has_next_operand(cursor)? {
            break;
        }
    }
    if instruction.operands.addresses.0 == 1 && instruction.name.eq_ignore_ascii_case(b"jmpabs") {
        instruction.operands.edit(read_address_as_immediate)?;
    }
    let operation_length =
        mnemonic.candidates().first().map_or(0, |candidate| candidate.form().operation.length);
    if instruction.name.len() == usize::from(operation_length) + 1 {
        warn_of_redundant_suffix(unit, *mnemonic, instruction);
    }
    if let Some(size) = sizes.immediate_size {
        apply_immediate_size(settings, mnemonic, instruction.name, size);
    }
    if is_branch && (sizes.is_far || instruction.operands.len() > 1) {
        instruction.operands.edit(|operands| settle_far_branch(mnemonic, instruction.name, operands))?;
    }
    Ok(())
}

/// Warns of a suffix, as in `addd eax, 1`, where a general register gives the size already.
#[inline(never)]
fn warn_of_redundant_suffix(unit: &mut Unit, mnemonic: Mnemonic, instruction: &Instruction) {
    let Some((suffix, stem)) = instruction.name.split_last() else { return };
    let is_suffixed =
        |candidate: &Candidate| stem.eq_ignore_ascii_case(candidate.form().get_operation().as_bytes());
    if b"bwdq".contains(&suffix.to_ascii_lowercase())
        && mnemonic.candidates().iter().all(is_suffixed)
        && instruction.addresses().next().is_none()
        && instruction.registers().any(|register| register.class.width().is_some())
    {
        unit.warn(error!("mnemonic suffix used with `{}'", stem.as_bstr()));
    }
}

/// The target of `jmpabs` is an immediate, even if it is a symbol without `offset`.
fn read_address_as_immediate(operands: &mut [Operand]) {
    if let [Operand::Memory(address @ Address { segment: None, base: None, index: None, size: None, .. })] =
        *operands
    {
        operands[0] = Operand::Immediate(address.displacement);
    }
}

/// What `ptr` operators say about the whole instruction.
#[derive(Default)]
struct OperandSizes {
    /// A branch through the operand would be far.
    is_far: bool,
    immediate_size: Option<u16>,
}

/// A size on an immediate, as in `push word ptr 1`, is the operand size if the instruction has that one.
#[inline(never)]
fn apply_immediate_size(settings: &Settings, mnemonic: &mut Mnemonic, name: &[u8], size: u16) {
    let suffix = match size {
        1 => b"b",
        2 => b"w",
        4 => b"d",
        8 => b"q",
        _ => return,
    };
    if let Some(suffixed) = MNEMONICS.get(Keyword::new(&[name, suffix].concat()))
        && suffixed.candidates().iter().any(|candidate| candidate.accepts(settings.shape))
    {
        *mnemonic = suffixed;
    }
}

/// Reads one operand of `.insn`, without its decorations.
pub fn read_single_operand(
    settings: &Settings,
    unit: &mut Unit,
    cursor: &mut Cursor,
    decorations: &mut Decorations,
) -> Result<Operand> {
    let (sum, value, traits) = read(settings, unit, cursor)?;
    ensure!(traits.selector.is_none(), "bad segment register in `.insn'");
    if traits.is_broadcast {
        decorations.is_present = true;
        decorations.broadcast = Some(Broadcast::Implied);
    }
    classify(sum, value, &traits, false)
}

/// Reads an operand and its decorations.
#[inline(never)]
fn operand(
    settings: &Settings,
    unit: &mut Unit,
    cursor: &mut Cursor,
    is_branch: bool,
    instruction: &mut Instruction,
    sizes: &mut OperandSizes,
) -> Result {
    expect_operand(cursor)?;
    let name = instruction.name.as_bstr();
    if cursor.peek() != b'{' {
        let (sum, value, traits) = read(settings, unit, cursor)?;
        if traits.is_broadcast {
            instruction.decorations.is_present = true;
            instruction.decorations.broadcast = Some(Broadcast::Implied);
        }
        if let Some(selector) = traits.selector {
            ensure!(
                is_branch && !sum.has_registers() && traits.size.is_none(),
                "bad segment register in `{name}'"
            );
            instruction.operands.append(Operand::Immediate(value))?;
            instruction.operands.append(Operand::Immediate(Value { expr: selector, specifier: None }))?;
            return Ok(());
        }
        sizes.is_far |= traits.is_far
            || matches!(
                (traits.size, settings.mode),
                (Some(6 | 10), _) | (Some(4), Mode::Bits16 | Mode::Bits16Gcc | Mode::Bits64)
            );
        let operand = classify(sum, value, &traits, is_branch)?;
        if let (Operand::Immediate(_), Some(size)) = (operand, traits.size) {
            ensure!(
                sizes.immediate_size.replace(size).is_none_or(|other| other == size),
                "conflicting operand size modifiers"
            );
        }
        instruction.operands.append(operand)?;
    }
    let has_mask =
        cursor.next() == b'{' && decorations::read(settings, unit, cursor, &mut instruction.decorations)?;
    ensure!(!has_mask || instruction.operands.len() == 1, "mask not on destination operand for `{name}'");
    Ok(())
}

/// Gives a far branch the operands and the name that AT&T syntax has for it.
fn settle_far_branch(mnemonic: &mut Mnemonic, name: &[u8], operands: &mut [Operand]) {
    match operands {
        // A far address in two operands has its selector first.
        &mut [Operand::Target(selector), Operand::Target(offset)] => {
            operands.copy_from_slice(&[offset, selector].map(Operand::Immediate));
        }
        [Operand::Memory(address)] => {
            let is_jump = name.iter().any(|byte| byte.eq_ignore_ascii_case(&b'j'));
            let suffix = match address.size.take() {
                Some(4) => "w",
                Some(6) => "d",
                Some(10) => "q",
                _ => "",
            };
            *mnemonic = Mnemonic::named(&format!("{}{suffix}", if is_jump { "ljmp" } else { "lcall" }));
        }
        _ => {}
    }
}

#[inline(never)]
pub fn data_value(settings: &Settings, unit: &mut Unit, cursor: &mut Cursor) -> Result<Value> {
    let (sum, mut value, _) = read(settings, unit, cursor)?;
    if sum.has_registers() {
        value.expr = match sum.registers {
            [Some((register, None)), None] if let Some(offset) = sum.expr.as_constant() => {
                register.to_expr(unit).offset_by(offset)
            }
            _ => bail!("invalid use of register"),
        };
    }
    Ok(value)
}

fn classify(sum: Sum, value: Value, traits: &Traits, is_branch: bool) -> Result<Operand> {
    if let Some(register) = sum.lone_register().filter(|_| !traits.has_brackets) {
        let is_plain =
            !matches!(register.oddity, Oddity::InstructionPointer | Oddity::NoIndex | Oddity::Flat);
        ensure!(is_plain && traits.segment.is_none() && traits.size.is_none(), "invalid use of register");
        return Ok(Operand::Register(register));
    }
    ensure!(traits.has_brackets || !sum.has_registers(), "invalid use of register");
    let has_segment = traits.segment.is_some();
    let is_memory = has_segment
        || ((sum.is_address || traits.dereferences_symbol) && value.as_constant().is_none())
        || (traits.ends_with_bracket && !traits.has_offset);
    if !sum.has_registers() {
        if is_branch && !traits.ends_with_bracket && !has_segment && traits.size.is_none() && !traits.is_far {
            return Ok(Operand::Target(value));
        }
        ensure!(
            !(is_branch && traits.is_far) || traits.ends_with_bracket || has_segment || traits.size.is_some(),
            "cannot infer the segment part of the operand"
        );
        if !is_memory && !is_branch {
            return Ok(Operand::Immediate(value));
        }
    }
    let segment = traits.segment.filter(|segment| segment.oddity != Oddity::Flat);
    let mut address = Address { segment, displacement: value, size: traits.size, ..Address::default() };
    for (register, factor) in sum.registers.into_iter().flatten() {
        let is_index =
            factor.is_some() || register.class.width().is_none() || register.oddity == Oddity::NoIndex;
        if !is_index && address.base.is_none() {
            address.base = Some(register);
            continue;
        }
        ensure!(address.index.replace(register).is_none(), "invalid use of register");
        let scale = factor.unwrap_or(1);
        ensure!(matches!(scale, 1 | 2 | 4 | 8), "expecting scale factor of 1, 2, 4, or 8: got `{scale}'");
        address.scale_power = scale.trailing_zeros() as u8;
        // Order is free, but the stack pointer is never an index, nor `%bx` or `%bp`.
        let must_be_base =
            if register.class == Class::R16 { register.number < 6 } else { register.number == 4 };
        if !is_index && must_be_base {
            std::mem::swap(&mut address.base, &mut address.index);
        }
    }
    Ok(Operand::Memory(address))
}
