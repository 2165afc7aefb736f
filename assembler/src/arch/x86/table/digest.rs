//! Works out what the assembler would otherwise have to search a form's slots for. The build script shares this.

use super::form::{Addressing, Digest, Form, NOP, OperandSet, Place, Scheme, Slot};

const ESCAPES: [&[u8]; 4] = [&[], &[0x0f], &[0x0f, 0x38], &[0x0f, 0x3a]];

pub fn compute_digest(form: &Form) -> Digest {
    let all = |is_member: &dyn Fn(Slot) -> bool| {
        OperandSet(
            form.slots.iter().enumerate().map(|(index, &slot)| u8::from(is_member(slot)) << index).sum(),
        )
    };
    let filling = |places: &[Place]| {
        let mut operands = all(&|slot| place(slot).is_some_and(|place| places.contains(&place)));
        assert!(operands.count() <= 1, "two operands fill one field of {form:?}");
        operands.next().map_or(Digest::NO_OPERAND, |index| index as u8)
    };
    let has_modrm = |slot| {
        matches!(
            slot,
            Slot::Register(_, Place::Reg | Place::Rm | Place::RegAndRm) | Slot::RegisterOrMemory(_)
        )
    };
    let is_doubtful = |slot| match slot {
        Slot::Register(class, _) | Slot::RegisterOrMemory(class) => class.is_rare() || form.opcode == NOP,
        Slot::Fixed(..) | Slot::Immediate(_) | Slot::Target(_) => true,
        Slot::Memory(_) | Slot::Unused => false,
    };
    let escapes = if form.scheme == Scheme::Legacy { ESCAPES[usize::from(form.map)] } else { &[] };
    let opcode = [escapes, &form.opcode.to_be_bytes()[usize::from(form.opcode <= 0xff)..]].concat();
    Digest {
        reg: filling(&[Place::Reg, Place::RegAndRm]),
        rm: filling(&[Place::Rm, Place::RegAndRm, Place::InOpcode]),
        vvvv: filling(&[Place::Vvvv]),
        is4: filling(&[Place::Is4]),
        has_modrm: form.slots.into_iter().any(has_modrm),
        has_register_in_opcode: filling(&[Place::InOpcode]) != Digest::NO_OPERAND,
        values: all(&|slot| matches!(slot, Slot::Immediate(_) | Slot::Target(_))),
        doubtful: all(&is_doubtful),
        opcode_bytes: opcode.iter().rev().fold(0, |bytes, &byte| bytes << 8 | u32::from(byte)),
        opcode_length: opcode.len() as u8,
    }
}

fn place(slot: Slot) -> Option<Place> {
    match slot {
        Slot::Register(_, place) => Some(place),
        Slot::Memory(Addressing::Implied(_)) => None,
        Slot::RegisterOrMemory(_) | Slot::Memory(_) => Some(Place::Rm),
        _ => None,
    }
}
