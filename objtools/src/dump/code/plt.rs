//! Makes up labels such as `puts@plt`. No symbol names an entry of the PLT, so the entries are recognised by their code.

use std::collections::HashMap;

use object::elf;
use rcc_elf::{Class, Relocation};

use super::super::Dump;
use super::labels::Label;
use crate::elf::Section;
use crate::names;
use crate::text::Text;

pub fn labels<'l>(dump: &Dump) -> Vec<Label<'l>> {
    let relocations: HashMap<_, _> =
        dump.file.dynamic_relocations().map(|record| (record.offset, record)).collect();
    let mut labels = Vec::new();
    for (index, section) in
        dump.file.listed_sections().filter(|(_, section)| section.name.starts_with(b".plt"))
    {
        let entries =
            if dump.file.machine.is_arm() { arm_entries(section) } else { x86_entries(dump, section) };
        for (address, slot) in entries {
            if let Some(record) = relocations.get(&(slot & dump.file.machine.class.max_address())) {
                labels.push(Label { address, name: name(dump, record), section: Some(index), symbol: None });
            }
        }
    }
    labels
}

fn name(dump: &Dump, record: &Relocation) -> Vec<u8> {
    let symbol = dump.dynamic.symbols.get(record.symbol as usize).filter(|_| record.symbol != 0);
    let mut name = Vec::new();
    name.name(&names::demangled(symbol.map_or(b"*ABS*", |symbol| &symbol.name), dump.options.demangle));
    if let Some(addend @ 1..) = record.addend {
        name.put("+").number(addend as u64);
    }
    name.put("@plt");
    name
}

/// Each entry's address, and that of the GOT slot which it jumps through.
fn x86_entries(dump: &Dump, section: &Section) -> Vec<(u64, u64)> {
    let got = dump.dynamic.entries.iter().find(|entry| entry.tag == elf::DT_PLTGOT).map(|entry| entry.value);
    let entry = |offset: usize| {
        let code = &section.bytes[offset..];
        let jump = if let [0xf3, 0x0f, 0x1e, _, after_endbr @ ..] = code { after_endbr } else { code };
        let [0xff, form, rest @ ..] = jump.strip_prefix(b"\xf2").unwrap_or(jump) else { return None };
        let (displacement, rest) = rest.split_first_chunk()?;
        let base = match form {
            0x25 if dump.file.machine.class == Class::Elf64 => {
                section.address.wrapping_add((section.bytes.len() - rest.len()) as u64)
            }
            0x25 => 0,
            0xa3 => got?,
            _ => return None,
        };
        Some((
            section.address.wrapping_add(offset as u64),
            base.wrapping_add_signed(i32::from_le_bytes(*displacement).into()),
        ))
    };
    (0..section.bytes.len()).step_by(8).filter_map(entry).collect()
}

/// An entry is `add ip, pc, #a`, some `add ip, ip, #b` and `ldr pc, [ip, #c]!`, perhaps after Thumb's `bx pc`.
fn arm_entries(section: &Section) -> Vec<(u64, u64)> {
    let (mut entries, mut start, mut slot, mut after_thumb) = (Vec::new(), 0, 0, false);
    for (index, word) in section.bytes.as_chunks().0.iter().enumerate() {
        let (address, word) = (section.address.wrapping_add(4 * index as u64), u32::from_le_bytes(*word));
        let constant = u64::from((word & 0xff).rotate_right(word >> 7 & 0x1e));
        match word >> 12 {
            0xe28fc => {
                (start, slot) = (
                    address.wrapping_sub(if after_thumb { 4 } else { 0 }),
                    address.wrapping_add(8 + constant),
                )
            }
            0xe28cc => slot = slot.wrapping_add(constant),
            0xe5bcf => entries.push((start, slot.wrapping_add((word & 0xfff).into()))),
            _ => {}
        }
        after_thumb = word & 0xffff == 0x4778;
    }
    entries
}
