//! `-msse2avx`: an SSE instruction becomes the AVX instruction whose destination is also its first source.

use super::super::instruction::{
    Group, Instruction, Operand, REX_B, REX_R, REX_W, REX_X, RexRequest, Wishes,
};
use super::super::select::find_form;
use super::super::settings::Settings;
use super::super::table::form::{Class, Form, Mnemonic, Oddity, Register, Scheme, Traits};
use super::{Selection, select_by_name};

/// Returns `None` if the instruction is not SSE or has no AVX form.
pub(super) fn convert<'t>(
    settings: &Settings,
    mnemonic: Mnemonic,
    original: &Instruction<'t>,
) -> Option<Selection<'t>> {
    let legacy_form = find_legacy_form(settings, mnemonic, original)?;
    let operation = legacy_form.get_operation();
    let has_class = |class| original.registers().any(|register| register.class == class);
    let is_sse = has_class(Class::Xmm) || operation.starts_with("cvt") || operation.ends_with("mxcsr");
    if legacy_form.scheme != Scheme::Legacy
        || !is_sse
        || has_class(Class::Mmx)
        || original.prefixes.has(Group::OperandSize)
    {
        return None;
    }
    let mut instruction = original.clone();
    let mut operands = original.operands.to_vec();
    apply_rex_bits(original.prefixes.get(Group::Rex), legacy_form, &mut operands);
    instruction.prefixes.set(Group::Rex, 0);
    instruction.wishes.rex = RexRequest::None;
    if operands.len() == 2 && (operation.starts_with("blendv") || operation == "pblendvb") {
        operands.push(Operand::Register(Register { class: Class::Xmm, number: 0, oddity: Oddity::Plain }));
    }
    let has_rex_w = original.prefixes.get(Group::Rex) & REX_W != 0;
    for operand in &mut operands {
        match operand {
            Operand::Memory(address) if has_rex_w && operation.starts_with("cvtsi2") => {
                address.size = Some(8)
            }
            Operand::Memory(address) if legacy_form.memory_size != 0 => {
                address.size = Some(legacy_form.memory_size)
            }
            Operand::Register(register) if has_rex_w && register.class == Class::R32 => {
                register.class = Class::R64
            }
            _ => {}
        }
    }
    let with_first_source = [&operands[..1], &operands].concat();
    let select_avx = |name: &str| {
        [&operands, &with_first_source]
            .into_iter()
            .find_map(|operands| select_by_name(settings, name, operands, instruction.clone()))
    };
    let is_wide = has_rex_w || legacy_form.traits.contains(Traits::W);
    match operation {
        "cvtpi2pd" => select_avx("vcvtdq2pd"),
        "movd" if is_wide => select_avx("vmovq"),
        "pcmpestri" | "pcmpestrm" if is_wide => select_avx(&format!("v{operation}q")),
        _ => select_avx(&format!("v{operation}")).or_else(|| select_avx(&get_evex_name(operation)?)),
    }
}

/// The form that the instruction would have without registers and pseudo-prefixes that only VEX or EVEX allow.
fn find_legacy_form(
    settings: &Settings,
    mnemonic: Mnemonic,
    original: &Instruction,
) -> Option<&'static Form> {
    let mut probe = Instruction { wishes: Wishes::default(), ..original.clone() };
    let lower_numbers = |operands: &mut [Operand]| {
        for operand in operands {
            match operand {
                Operand::Register(register) => register.number %= 16,
                Operand::Memory(address) => address
                    .base
                    .iter_mut()
                    .chain(&mut address.index)
                    .for_each(|register| register.number %= 16),
                _ => {}
            }
        }
    };
    probe.operands.edit(lower_numbers).ok()?;
    find_form(settings, mnemonic, &mut probe)
}

/// VEX cannot follow an explicit REX prefix, so its R, X and B bits move into the register numbers.
fn apply_rex_bits(rex: u8, form: &Form, operands: &mut [Operand]) {
    let extend = |register: &mut Register, bit| register.number |= u8::from(rex & bit != 0) << 3;
    for (index, operand) in (0..).zip(operands) {
        match operand {
            Operand::Register(register) if index == form.digest.reg => extend(register, REX_R),
            Operand::Register(register) if index == form.digest.rm => extend(register, REX_B),
            Operand::Memory(address) => {
                address.base.iter_mut().for_each(|base| extend(base, REX_B));
                address.index.iter_mut().for_each(|index| extend(index, REX_X));
            }
            _ => {}
        }
    }
}

/// The name of the EVEX form, where it is not that of the VEX form.
fn get_evex_name(operation: &str) -> Option<String> {
    Some(match operation {
        "movdqa" | "movdqu" => format!("v{operation}32"),
        "pand" | "pandn" | "por" | "pxor" => format!("v{operation}d"),
        _ => format!("vrndscale{}", operation.strip_prefix("round")?),
    })
}
