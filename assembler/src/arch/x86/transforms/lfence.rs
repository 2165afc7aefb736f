//! The `-mlfence-*` options, Intel's mitigation of load value injection.

use bstr::ByteSlice;

use super::super::instruction::{ADDRESS_SIZE, Group, Instruction, OPERAND_SIZE, Operand, REX, REX_W};
use super::super::settings::Settings;
use super::super::table::form::Form;
use super::is_listed;
use super::options::ReturnHardening;
use crate::error::error;
use crate::unit::Unit;

const LFENCE: [u8; 3] = [0x0f, 0xae, 0xe8];

/// These read memory that no operand needs to name.
const IMPLICIT_LOADS: &str = "pop popa popf popp pop2 pop2p lods movs movsd cmps cmpsd scas outs xlat";

/// Prefixes of the operations that do not use the value at their memory operand, or that leave the instruction stream.
const NON_LOADS: &str = "lea nop prefetch clflush clwb cldemote invlpg bndmk bndc bndstx bndldx push call jmp lcall ljmp vgatherpf vscatterpf";

/// Prefixes of the operations that only write a memory operand if it is their destination.
const STORES: &str = "mov vmov vpmov kmov cfcmov bndmov set st vstmxcsr fst fnst fist fbstp fsave fnsave fxsave xsave sgdt sidt sldt \
    smsw ins vmptrst vmclear vmread pextr vpextr extract vextract vscatter vpscatter vcompress vpcompress vmaskmov vpmaskmov \
    vcvtps2ph wrss wruss tilestored";

pub fn emit_before(
    settings: &Settings,
    unit: &mut Unit,
    form: &Form,
    instruction: &Instruction,
    follows_non_instruction: bool,
) {
    let options = &settings.transforms.lfence;
    let name = instruction.name.as_bstr();
    let (option, mut code) = match (form.get_operation(), instruction.operands.first()) {
        ("call" | "jmp", Some(Operand::Memory(_))) if options.warns_of_memory_branch => {
            return unit.warn(error!("indirect `{name}' with memory operand should be avoided"));
        }
        // With `-mlfence-after-load`, the register's load has its fence already.
        ("call" | "jmp", Some(Operand::Register(_)))
            if options.before_register_branch && !options.after_load =>
        {
            ("-mlfence-before-indirect-branch", Vec::new())
        }
        ("ret", _) if let Some(code) = encode_return_hardening(settings, form, instruction) => {
            ("-mlfence-before-ret", code)
        }
        _ => return,
    };
    if follows_non_instruction {
        return unit.warn(error!("the data or prefix before `{name}' skips {option}"));
    }
    code.extend(LFENCE);
    unit.bytes().extend(code);
}

/// Instructions that store the return address back unchanged.
fn encode_return_hardening(settings: &Settings, form: &Form, instruction: &Instruction) -> Option<Vec<u8>> {
    let (body, count): (&[u8], _) = match settings.transforms.lfence.before_return? {
        ReturnHardening::None => return None,
        ReturnHardening::Or => (&[0x83, 0x0c, 0x24, 0], 1),
        ReturnHardening::Not => (&[0xf7, 0x14, 0x24], 2),
        ReturnHardening::Shl => (&[0xc1, 0x24, 0x24, 0], 1),
    };
    // The operand is `(%esp)`, which 16-bit code reaches with an address-size prefix.
    let prefixes = [
        (settings.is_16(), ADDRESS_SIZE),
        (
            !settings.is_64()
                && (form.size == Some(settings.other_operand_size)
                    || instruction.prefixes.has(Group::OperandSize)),
            OPERAND_SIZE,
        ),
        (settings.is_64(), REX | REX_W),
    ];
    let prefixes = prefixes.into_iter().filter_map(|(is_present, byte)| is_present.then_some(byte));
    Some(prefixes.chain(body.iter().copied()).collect::<Vec<_>>().repeat(count))
}

pub fn emit_after(settings: &Settings, unit: &mut Unit, form: &Form, instruction: &Instruction) {
    if !settings.transforms.lfence.after_load || !is_load(form, instruction) {
        return;
    }
    if matches!(form.get_operation(), "cmps" | "scas") && instruction.prefixes.has(Group::Repeat) {
        unit.warn(error!(
            "`{}' changes flags which would affect control flow behavior",
            instruction.name.as_bstr()
        ));
    }
    unit.bytes().extend(LFENCE);
}

fn is_load(form: &Form, instruction: &Instruction) -> bool {
    let operation = form.get_operation();
    let starts_with_any = |prefixes: &str| prefixes.split(' ').any(|prefix| operation.starts_with(prefix));
    // `movsd` and `cmpsd` are also SSE instructions, in another opcode map.
    if is_listed(IMPLICIT_LOADS, operation) && (form.map == 0 || operation.starts_with("pop")) {
        return true;
    }
    match instruction.operands.iter().position(|operand| matches!(operand, Operand::Memory(_))) {
        None => false,
        Some(_) if starts_with_any(NON_LOADS) => false,
        Some(0) => !starts_with_any(STORES),
        Some(_) => true,
    }
}
