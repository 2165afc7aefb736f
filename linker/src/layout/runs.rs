//! Collapses the members of each rule into a run with a size and offsets, so that a pass over the script
//! costs per statement and not per section.

use rcc_elf::align_up;

use super::Addresses;
use super::veneers::{ISLAND_ALIGN, Veneers};
use crate::ids::{IdVec, RuleId, SectionId};
use crate::program::Program;
use crate::scan::contents::Contents;
use crate::scan::sections::Role;
use crate::synthetic::{Synthetic, Tables};

/// Tells how much room each input section takes in the output.
pub struct Sizes<'a> {
    pub program: &'a Program<'a>,
    pub tables: &'a Tables<'a>,
    pub contents: &'a Contents,
    pub packed_words: usize,
}

impl Sizes<'_> {
    #[inline]
    pub fn of(&self, id: SectionId) -> u64 {
        let section = self.program.section(id);
        match section.role {
            Role::Synthetic(which @ Synthetic::PackedRelocations) => {
                self.tables.size(which) * self.packed_words as u64
            }
            Role::Synthetic(_) => self.tables.size_of(id),
            _ => self.contents.pieces(id).map_or(section.size, |pieces| pieces.size.into()),
        }
    }
}

#[derive(Clone, Copy)]
struct Run {
    size: u64,
    /// Members are aligned one by one, so the offsets hold for any start with the same remainder by `align`.
    align: u64,
    remainder: u64,
    forced_align: Option<u64>,
}

pub struct Runs {
    all: IdVec<RuleId, Option<Run>>,
    /// From the start of the section's run.
    offsets: IdVec<SectionId, u64>,
}

impl Runs {
    pub fn new(program: &Program) -> Self {
        Self {
            all: IdVec::filled(None, program.rules.all.len()),
            offsets: IdVec::filled(0, program.sections.all.len()),
        }
    }

    pub fn forget(&mut self) {
        self.all.fill(None);
    }

    /// Lays a run out from `start`, and returns its size. `forced_align` is the script's `SUBALIGN`.
    pub fn place(
        &mut self,
        sizes: &Sizes,
        veneers: &Veneers,
        rule: RuleId,
        start: u64,
        forced_align: Option<u64>,
    ) -> u64 {
        if let Some(run) = self.all[rule]
            .filter(|run| (start % run.align, forced_align) == (run.remainder, run.forced_align))
        {
            return run.size;
        }
        let (mut size, mut largest) = (0_u64, 1);
        let mut advance = |align: u64, len: u64| {
            largest = align.max(largest);
            let end = start.wrapping_add(size);
            let offset = size.saturating_add(align_up(end, align).wrapping_sub(end));
            size = offset.saturating_add(len);
            offset
        };
        for &id in &sizes.contents.members[rule] {
            let len = sizes.of(id);
            let align = match sizes.program.section(id).role {
                Role::Synthetic(_) if len == 0 => 1,
                Role::Synthetic(which) => {
                    forced_align.unwrap_or(sizes.tables.align(which).max(sizes.program.section(id).align()))
                }
                _ => forced_align.unwrap_or_else(|| sizes.contents.member_align(sizes.program, id, len)),
            };
            self.offsets[id] = advance(align, len);
            if let Some(island) = veneers.island_after(id) {
                advance(ISLAND_ALIGN, island.size);
            }
        }
        self.all[rule] = Some(Run { size, align: largest, remainder: start % largest, forced_align });
        size
    }

    #[inline]
    pub fn address(&self, program: &Program, addresses: &Addresses, id: SectionId) -> u64 {
        program.rules.of_section[id].map_or(0, |rule| addresses.runs[rule].wrapping_add(self.offsets[id]))
    }
}
