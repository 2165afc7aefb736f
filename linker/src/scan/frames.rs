//! `.eh_frame`: cuts it into records, then drops the descriptions (FDEs) of dead code and the common
//! entries (CIEs) that repeat an earlier one.

use std::ops::Range;
use std::sync::atomic::AtomicBool;

use hashbrown::HashMap;
use rcc_elf::{Home, read_u32};

use super::contents::{Contents, Pieces};
use super::sections::Role;
use crate::arch::{Base, Howto};
use crate::diagnostic::{Result, error};
use crate::ids::SectionId;
use crate::program::Program;

/// Where a description holds the distance back to its common entry, and the address of its code.
pub const COMMON_POINTER: u32 = 4;
pub const CODE_POINTER: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RecordKind {
    Common,
    Description {
        /// The index of its common entry.
        common: u32,
        /// Absent if the code is not linked.
        code: Option<SectionId>,
        /// The first relocation, which gives the code's address, needs nothing from the loader.
        is_relative: bool,
    },
    /// A zero length, which ends the table for an unwinder that walks it.
    End,
}

pub struct Record {
    pub offset: u32,
    pub size: u32,
    relocations: Range<u32>,
    pub kind: RecordKind,
    pub is_scanned: AtomicBool,
}

impl Record {
    pub fn relocations(&self) -> Range<usize> {
        self.relocations.start as usize..self.relocations.end as usize
    }
}

/// One input section.
pub struct FrameTable {
    pub section: SectionId,
    pub records: Vec<Record>,
}

/// A description that stays.
#[derive(Clone, Copy)]
pub struct KeptDescription {
    /// In the edited section.
    pub offset: u32,
    /// The index of the relocation that gives its code's address.
    pub relocation: u32,
    /// The index of its common entry among `KeptFrames::commons`.
    pub common: u32,
}

pub struct KeptFrames {
    pub section: SectionId,
    pub descriptions: Vec<KeptDescription>,
    /// The section and input offset of the copy that stands for each common entry in use.
    pub commons: Vec<(SectionId, u32)>,
}

/// The tables, in the order of their sections.
pub fn parse_all(program: &Program) -> Result<Vec<FrameTable>> {
    let tables = program.workers.select(&program.sections.all, |id, section| {
        section.role == Role::Frames && program.rules.of_section[id].is_some()
    });
    program.workers.try_map(tables, |id| {
        let records = parse(program, id)
            .ok_or_else(|| error!("malformed .eh_frame section").at(program.file_of(id).name))?;
        Ok(FrameTable { section: id, records })
    })
}

fn parse(program: &Program, id: SectionId) -> Option<Vec<Record>> {
    let (section, file) = (program.section(id), program.file_of(id));
    let relocations = program.relocations(section);
    let mut records: Vec<Record> = Vec::with_capacity(relocations.len() + 1);
    let (mut offset, mut next) = (0_u32, 0);
    while (offset as usize) < section.data.len() {
        let size = read_u32(section.data, offset as usize)?.checked_add(4)?;
        let end = offset.checked_add(size).filter(|&end| end as usize <= section.data.len())?;
        let first = next;
        while let Some(relocation) = relocations.get(next).filter(|relocation| relocation.offset < end.into())
        {
            relocation.offset.checked_sub(offset.into())?;
            next += 1;
        }
        let kind = match read_u32(&section.data[..end as usize], (offset + COMMON_POINTER) as usize) {
            None if size == 4 => RecordKind::End,
            None => return None,
            Some(0) => RecordKind::Common,
            Some(distance) => {
                let at = (offset + COMMON_POINTER).checked_sub(distance)?;
                let common = match records.last().map(|record| record.kind) {
                    Some(RecordKind::Description { common, .. }) if records[common as usize].offset == at => {
                        common
                    }
                    _ => records.binary_search_by_key(&at, |record| record.offset).ok()? as u32,
                };
                let pointer = relocations
                    .get(first)
                    .filter(|first| first.offset == u64::from(offset) + u64::from(CODE_POINTER));
                let code = pointer.filter(|_| first < next).and_then(|pointer| {
                    match file.symbols.get(pointer.symbol).home {
                        Home::Section(index) => program.sections.id(section.object, index),
                        _ => None,
                    }
                });
                let howto = pointer.and_then(|pointer| program.processor.howto(pointer.kind));
                let is_relative = matches!(howto, Some(Howto { base: Base::Place, .. }));
                (records[common as usize].kind == RecordKind::Common).then_some(RecordKind::Description {
                    common,
                    code,
                    is_relative,
                })?
            }
        };
        records.push(Record {
            offset,
            size,
            relocations: first as u32..next as u32,
            kind,
            is_scanned: AtomicBool::new(false),
        });
        offset = end;
    }
    Some(records)
}

/// Edits the tables, which must be given in the order that they have in the output.
pub fn edit(program: &Program, tables: &[&FrameTable], contents: &Contents) -> Vec<(Pieces, KeptFrames)> {
    let common_of_kept = |record: &Record| match record.kind {
        RecordKind::Description { common, code: Some(code), .. } if contents.is_placed(code) => Some(common),
        _ => None,
    };
    let used = program.workers.map(tables, |table| {
        let mut used: Vec<u32> = table.records.iter().filter_map(common_of_kept).collect();
        used.dedup();
        used.sort_unstable();
        used.dedup();
        used
    });
    let last_used = used.iter().rposition(|used| !used.is_empty()).unwrap_or(0);

    let mut first_copies = HashMap::new();
    let mut first_copy = |table: &FrameTable, index: u32| {
        let (section, record) = (program.section(table.section), &table.records[index as usize]);
        let mut targets = Vec::new();
        program.for_each_step(section, record.relocations(), |step, _| {
            targets.push((step.reference, step.addend))
        });
        let bytes = &section.data[record.offset as usize..][..record.size as usize];
        *first_copies
            .entry((program.rules.of_section[table.section], bytes, targets))
            .or_insert((table.section, record.offset))
    };
    let commons: Vec<Vec<_>> = tables
        .iter()
        .zip(&used)
        .map(|(table, used)| used.iter().map(|&index| first_copy(table, index)).collect())
        .collect();

    program.workers.map(
        tables.iter().zip(&used).zip(commons).enumerate(),
        |(position, ((table, used), commons))| {
            let (mut pieces, mut descriptions) = (Pieces::default(), Vec::new());
            for (index, record) in table.records.iter().enumerate() {
                let is_kept = match record.kind {
                    RecordKind::Common => commons.contains(&(table.section, record.offset)),
                    RecordKind::End => position >= last_used && index + 1 == table.records.len(),
                    RecordKind::Description { .. } => common_of_kept(record).is_some_and(|common| {
                        let common = used.partition_point(|&other| other < common) as u32;
                        descriptions.push(KeptDescription {
                            offset: pieces.size,
                            relocation: record.relocations.start,
                            common,
                        });
                        true
                    }),
                };
                if is_kept {
                    pieces.keep(record.offset, record.size, 1);
                }
            }
            (pieces, KeptFrames { section: table.section, descriptions, commons })
        },
    )
}
