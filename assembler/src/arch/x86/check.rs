//! Refuses the prefixes, masks and register choices that an instruction's form cannot carry.

use bstr::ByteSlice;

use super::instruction::{Group, Instruction, Operand, Purpose, REP, RexRequest};
use super::settings::{Settings, Strictness};
use super::table::form::{Class, Form, Oddity, PROMOTED_LEGACY_MAP, Scheme, Slot, Traits};
use crate::error::{Result, bail, ensure, error};
use crate::unit::Unit;

#[inline(always)]
pub fn instruction(settings: &Settings, unit: &mut Unit, form: &Form, instruction: &Instruction) -> Result {
    let is_beyond_doubt = instruction.prefixes.is_empty()
        && form.scheme == Scheme::Legacy
        && settings.sse_check == Strictness::Silent;
    if is_beyond_doubt { Ok(()) } else { everything(settings, unit, form, instruction) }
}

#[inline(never)]
fn everything(settings: &Settings, unit: &mut Unit, form: &Form, instruction: &Instruction) -> Result {
    if !instruction.prefixes.is_empty() {
        prefixes(form, instruction)?;
    }
    if form.scheme != Scheme::Legacy {
        masks(form, instruction)?;
        check_promoted_operands(settings, unit, form, instruction)?;
        distinct_registers(settings, unit, form, instruction)?;
    } else if settings.sse_check != Strictness::Silent
        && instruction.registers().any(|register| register.class == Class::Xmm)
        && !instruction.registers().any(|register| register.class == Class::Mmx)
    {
        settings
            .sse_check
            .report(unit, error!("SSE instruction `{}' is used", instruction.name.as_bstr()))?;
    }
    Ok(())
}

fn prefixes(form: &Form, instruction: &Instruction) -> Result {
    let (prefixes, name) = (&instruction.prefixes, instruction.name.as_bstr());
    let has = |wanted| form.traits.contains(wanted);
    let writes_memory = matches!(instruction.operands.first(), Some(Operand::Memory(_)));
    let is_exchange =
        has(Traits::LOCK) && form.opcode | 1 == 0x87 && instruction.addresses().next().is_some();
    if prefixes.has(Group::Lock) {
        ensure!(
            has(Traits::LOCK) && (writes_memory || is_exchange),
            "expecting lockable instruction after `lock'"
        );
    }
    let is_padlock = form.map == 1 && matches!(form.opcode >> 8, 0xa6 | 0xa7);
    match prefixes.purpose {
        Some(Purpose::Repeat) => {
            ensure!(has(Traits::REPEAT), "invalid instruction `{name}' after `rep'");
            ensure!(
                !is_padlock || prefixes.get(Group::Repeat) == REP,
                "invalid instruction `{name}' after `repne'"
            );
        }
        Some(Purpose::Bnd) => ensure!(has(Traits::BND), "expecting valid branch instruction after `bnd'"),
        Some(purpose @ (Purpose::Acquire | Purpose::Release)) => {
            let (wanted, prefix) = if purpose == Purpose::Acquire {
                (Traits::ACQUIRE, "xacquire")
            } else {
                (Traits::RELEASE, "xrelease")
            };
            ensure!(
                has(wanted) && (writes_memory || is_exchange),
                "invalid instruction `{name}' after `{prefix}'"
            );
            ensure!(
                prefixes.has(Group::Lock) || is_exchange || !has(Traits::LOCK),
                "missing `lock' with `{prefix}'"
            );
        }
        None => {}
    }
    ensure!(
        !prefixes.is_notrack || has(Traits::NOTRACK),
        "expecting indirect branch instruction after `notrack'"
    );
    if form.scheme > Scheme::Rex2 {
        // In APX's promoted forms the prefix becomes EVEX.pp, as the form's own would.
        let is_embeddable = form.map == PROMOTED_LEGACY_MAP && form.size.is_some() && form.prefix as u8 <= 1;
        ensure!(is_embeddable || !prefixes.has(Group::OperandSize), "data size prefix invalid with `{name}'");
        ensure!(!prefixes.has(Group::Rex), "REX prefix invalid with `{name}'");
    } else if prefixes.has(Group::OperandSize) {
        let is_vector =
            instruction.registers().any(|register| matches!(register.class, Class::Xmm | Class::Mmx));
        ensure!(!is_vector && !is_padlock, "data size prefix invalid with `{name}'");
    }
    Ok(())
}

/// Checks the general and tile registers of a VEX or EVEX form.
fn check_promoted_operands(
    settings: &Settings,
    unit: &mut Unit,
    form: &Form,
    instruction: &Instruction,
) -> Result {
    const STACK_POINTER: u8 = 4;
    let name = instruction.name.as_bstr();
    ensure!(
        form.scheme == Scheme::Rex2 || instruction.wishes.rex != RexRequest::Rex,
        "{{rex}} prefix invalid with `{name}'"
    );
    if form.map == PROMOTED_LEGACY_MAP
        && let Some(register) = instruction.registers().find(|register| register.oddity == Oddity::HighByte)
    {
        bail!("can't encode register '%{}' in an instruction requiring EVEX prefix", register.name());
    }
    // clang writes `shl %eax, %ebx` for a shift by one; in hand-written code it is a count in the wrong register.
    let omits_count = (form.map, form.opcode | 1) == (PROMOTED_LEGACY_MAP, 0xd1) && form.digest.values.0 == 0;
    let is_marked_as_apx = instruction.wishes.suppresses_flags
        || instruction.wishes.scheme.is_some()
        || instruction.has_extended_gpr();
    if omits_count && !is_marked_as_apx {
        unit.warn(error!(
            "`{name}' has no count, so it is an APX shift by one; a variable count must be in `%cl'"
        ));
    }
    if form.traits.contains(Traits::STACK_PAIR) {
        let uses_stack_pointer = instruction.registers().any(|register| register.number == STACK_POINTER);
        ensure!(!uses_stack_pointer, "'rsp' register cannot be used for `{name}'");
    }
    if form.traits.contains(Traits::TILE_PAIR)
        && let Some(tile) = instruction.registers().find(|tile| tile.number % 2 != 0)
    {
        let number = tile.number;
        let warning = error!(
            "operand `%tmm{number}' implicitly denotes the pair %tmm{} and %tmm{number} in `{name}'",
            number - 1
        );
        settings.operand_check.report(unit, warning)?;
    }
    Ok(())
}

fn masks(form: &Form, instruction: &Instruction) -> Result {
    let (decorations, name) = (&instruction.decorations, instruction.name.as_bstr());
    match decorations.mask {
        Some(_) => ensure!(form.traits.contains(Traits::MASK), "unsupported masking for `{name}'"),
        None => ensure!(!form.traits.contains(Traits::NEEDS_MASK), "default mask isn't allowed for `{name}'"),
    }
    let writes_register = matches!(instruction.operands.first(), Some(Operand::Register(_)));
    ensure!(
        !decorations.is_zeroing || (form.traits.contains(Traits::ZEROING) && writes_register),
        "unsupported masking for `{name}'"
    );
    ensure!(
        decorations.broadcast.is_none() || instruction.addresses().next().is_some(),
        "broadcast not on source memory operand for `{name}'"
    );
    Ok(())
}

fn distinct_registers(
    settings: &Settings,
    unit: &mut Unit,
    form: &Form,
    instruction: &Instruction,
) -> Result {
    if !form.traits.intersects(Traits::DISTINCT | Traits::DISTINCT_DESTINATION | Traits::QUAD_GROUP) {
        return Ok(());
    }
    let name = instruction.name.as_bstr();
    let indexes = instruction
        .addresses()
        .filter_map(|address| address.index)
        .filter(|index| index.class.width().is_none());
    let numbers: Vec<_> = instruction.registers().chain(indexes).map(|register| register.number).collect();
    let is_repeated = |index: usize| numbers[index + 1..].contains(&numbers[index]);
    if form.traits.contains(Traits::QUAD_GROUP) {
        if let [_, first, ..] = numbers[..]
            && first % 4 != 0
        {
            let group = first & !3;
            let fault = error!(
                "source register {first} implicitly denotes the group {group} to {} in `{name}'",
                group + 3
            );
            return settings.operand_check.report(unit, fault);
        }
    } else if matches!(form.slots[0], Slot::Register(Class::Tile, _)) {
        ensure!(!(0..numbers.len()).any(is_repeated), "all tmm registers must be distinct for `{name}'");
    } else if !matches!(form.slots[1], Slot::Memory(_)) && is_repeated(0) {
        bail!("destination and source registers must be distinct for `{name}'");
    } else if matches!(form.slots[1], Slot::Memory(_)) && (0..numbers.len()).any(is_repeated) {
        return settings
            .operand_check
            .report(unit, error!("mask, index, and destination registers should be distinct"));
    }
    Ok(())
}
