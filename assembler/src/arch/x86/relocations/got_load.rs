//! The relocations that let the linker rewrite a load from the GOT. Each tells where the instruction starts.

use object::elf::*;

use super::super::Abi;
use super::super::instruction::{Address, Group, Instruction, Prefixes, RexRequest};
use super::super::settings::Settings;
use super::super::table::form::{Form, Oddity, PROMOTED_LEGACY_MAP, Scheme, Traits, Width};
use super::Specifier;

/// The relocation for `address`, if it is not the one that its specifier has anywhere. `prefixes` are as encoded.
pub fn select_got_relocation(
    settings: &Settings,
    form: &Form,
    instruction: &Instruction,
    prefixes: &Prefixes,
    address: &Address,
) -> Option<RelocationType> {
    let specifier = address.displacement.specifier?;
    let is_relaxable = || {
        address.index.is_none()
            && !prefixes.has(Group::OperandSize)
            && has_relaxable_opcode(form, instruction)
    };
    if settings.abi == Abi::I386 {
        let is_enabled = settings.relaxes_relocations || address.base.is_none();
        return (specifier == Specifier::Got && is_enabled && is_relaxable()).then_some(R_386_GOT32X);
    }
    if address.base?.oddity != Oddity::InstructionPointer {
        return None;
    }
    let has_rex = prefixes.has(Group::Rex);
    let byte_count_before_field = match form.scheme {
        Scheme::Legacy if instruction.wishes.rex >= RexRequest::Rex2 => 4,
        Scheme::Legacy => u8::from(has_rex) + form.digest.opcode_length + 1,
        Scheme::Evex => 6,
        _ => return None,
    };
    Some(match (specifier, byte_count_before_field) {
        (Specifier::GotPcRel, _) if !settings.relaxes_relocations || !is_relaxable() => return None,
        (Specifier::GotPcRel, 2) => R_X86_64_GOTPCRELX,
        (Specifier::GotPcRel, 3) => R_X86_64_REX_GOTPCRELX,
        (Specifier::GotPcRel, 4) => R_X86_64_CODE_4_GOTPCRELX,
        (Specifier::GotPcRel, 5) => R_X86_64_CODE_5_GOTPCRELX,
        (Specifier::GotPcRel, 6) => R_X86_64_CODE_6_GOTPCRELX,
        (Specifier::GotTpOff, 4) if instruction.wishes.rex >= RexRequest::Rex2 => R_X86_64_CODE_4_GOTTPOFF,
        (Specifier::GotTpOff, 5) if form.get_operation() == "movrs" => R_X86_64_CODE_5_GOTTPOFF,
        (Specifier::GotTpOff, 6) => R_X86_64_CODE_6_GOTTPOFF,
        (Specifier::TlsDesc, 4) if instruction.wishes.rex >= RexRequest::Rex2 => {
            R_X86_64_CODE_4_GOTPC32_TLSDESC
        }
        _ => return None,
    })
}

/// Whether the operation only reads its memory operand and also has a form that takes the address itself.
fn has_relaxable_opcode(form: &Form, instruction: &Instruction) -> bool {
    const ARITHMETIC_OPERATION_BITS: u16 = 0x38;
    let is_promoted = (form.scheme, form.map) == (Scheme::Evex, PROMOTED_LEGACY_MAP);
    if form.size == Some(Width::Byte) || (form.scheme != Scheme::Legacy && !is_promoted) {
        return false;
    }
    match (form.map, form.opcode) {
        // `mov`, `movrs` and `test`.
        (0 | 2 | PROMOTED_LEGACY_MAP, 0x8b) | (0 | PROMOTED_LEGACY_MAP, 0x85) => true,
        // `call` and `jmp`. GNU as 2.47 adds `push`, which GNU ld 2.44 and older then rewrite as a jump.
        (0, 0xff) => matches!(form.digit, 2 | 4),
        // `imul`.
        (1, 0xaf) => instruction.wishes.rex >= RexRequest::Rex2,
        (PROMOTED_LEGACY_MAP, 0xaf) => true,
        // The eight operations from `add` to `cmp`. With a new destination, either source may be memory.
        (0 | PROMOTED_LEGACY_MAP, opcode) => match opcode & !ARITHMETIC_OPERATION_BITS {
            3 => true,
            1 => form.traits.contains(Traits::ND),
            _ => false,
        },
        _ => false,
    }
}
