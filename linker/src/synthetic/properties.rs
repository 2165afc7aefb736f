//! Merges the `.note.gnu.property` sections of all objects into one.

use std::collections::BTreeMap;

use object::elf;
use rcc_elf::{Class, GNU_PROPERTY_MEMORY_SEAL, align_up, note, read_u32};

use crate::arch;
use crate::diagnostic::{Log, warning};
use crate::options::{Options, OutputKind};
use crate::resolve::Resolution;
use crate::scan::sections::Sections;
use crate::target::Emulation;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Merging {
    /// What every object supports.
    And,
    /// What any object needs.
    Or,
    /// What any object uses, known only if all of them say.
    OrIfAll,
    Largest,
}

#[derive(Clone, Default)]
pub struct Properties(BTreeMap<elf::GnuPropertyType, u64>);

fn merging(emulation: Emulation, kind: elf::GnuPropertyType) -> Option<Merging> {
    match kind {
        elf::GNU_PROPERTY_STACK_SIZE => Some(Merging::Largest),
        _ if kind.is_uint32_and() => Some(Merging::And),
        _ if kind.is_uint32_or() => Some(Merging::Or),
        _ => arch::property_merging(emulation, kind),
    }
}

impl Properties {
    pub fn get(&self, kind: elf::GnuPropertyType) -> u64 {
        self.0.get(&kind).copied().unwrap_or(0)
    }

    fn parse(mut notes: &[u8], emulation: Emulation) -> Option<Self> {
        let padded = |size: u32| align_up(size.into(), emulation.class().word_size()) as usize;
        let mut result = Self::default();
        while !notes.is_empty() {
            let (start, size) = (padded(read_u32(notes, 0)?.checked_add(12)?), read_u32(notes, 4)?);
            let mut list = notes.get(start..)?.get(..size as usize)?;
            while read_u32(notes, 8)? == elf::NT_GNU_PROPERTY_TYPE_0.0 && !list.is_empty() {
                let (kind, len) = (elf::GnuPropertyType(read_u32(list, 0)?), read_u32(list, 4)?);
                let value = list
                    .get(8..)?
                    .get(..len as usize)?
                    .iter()
                    .rev()
                    .fold(0, |high, &low| high << 8 | u64::from(low));
                if merging(emulation, kind).is_some() {
                    *result.0.entry(kind).or_default() |= value;
                }
                list = list.get(8 + padded(len)..).unwrap_or_default();
            }
            notes = notes.get(start + padded(size)..).unwrap_or_default();
        }
        Some(result)
    }

    pub fn merge(
        options: &Options,
        emulation: Emulation,
        resolution: &Resolution,
        sections: &Sections,
        log: &Log,
    ) -> Self {
        let (mut merged, mut previous) = (None::<Self>, None);
        for (id, object) in
            resolution.objects.entries().skip(1).filter(|(_, object)| !object.file.symbols_only)
        {
            let notes = sections.property_notes[id];
            if previous.replace(notes) == Some(notes) && !options.x86.reports_properties() {
                continue;
            }
            let own = Self::parse(notes, emulation).unwrap_or_else(|| {
                log.add(warning!("{}: corrupt .note.gnu.property section", object.file.name));
                Self::default()
            });
            arch::report_properties(&own, object.file.name, &options.x86, log);
            match &mut merged {
                Some(merged) => merged.absorb(&own, emulation),
                None => merged = Some(own),
            }
        }
        let mut merged = merged.unwrap_or_default();
        for (kind, bits) in arch::requested_properties(emulation, options) {
            *merged.0.entry(kind).or_default() |= u64::from(bits);
        }
        if options.dynamic.indirect_access {
            *merged.0.entry(elf::GNU_PROPERTY_1_NEEDED).or_default() |=
                u64::from(elf::GNU_PROPERTY_1_NEEDED_INDIRECT_EXTERN_ACCESS);
        }
        merged.0.retain(|&kind, value| *value != 0 || merging(emulation, kind) == Some(Merging::OrIfAll));
        if options.layout.is_memory_sealed && options.kind != OutputKind::Relocatable {
            merged.0.insert(GNU_PROPERTY_MEMORY_SEAL, 0);
        }
        merged
    }

    fn absorb(&mut self, next: &Self, emulation: Emulation) {
        let needs_all = |kind| matches!(merging(emulation, kind), Some(Merging::And | Merging::OrIfAll));
        self.0.retain(|kind, _| !needs_all(*kind) || next.0.contains_key(kind));
        for (&kind, &new) in &next.0 {
            if self.0.contains_key(&kind) || !needs_all(kind) {
                let old = self.0.entry(kind).or_default();
                *old = match merging(emulation, kind) {
                    Some(Merging::And) => *old & new,
                    Some(Merging::Largest) => new.max(*old),
                    _ => *old | new,
                };
            }
        }
    }

    pub fn encode(&self, class: Class) -> Vec<u8> {
        let (word, mut list) = (class.word_size() as u32, Vec::new());
        for (&kind, value) in &self.0 {
            let len = match kind {
                elf::GNU_PROPERTY_STACK_SIZE => word,
                GNU_PROPERTY_MEMORY_SEAL => 0,
                _ => 4,
            };
            list.extend([kind.0, len].iter().flat_map(|number| number.to_le_bytes()));
            list.extend(&value.to_le_bytes()[..len.next_multiple_of(word) as usize]);
        }
        if list.is_empty() { list } else { note(b"GNU\0", elf::NT_GNU_PROPERTY_TYPE_0, &list) }
    }
}
