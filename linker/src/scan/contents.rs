//! Phase 4: settles what each live section contributes, and in which order the members of each rule come.

use object::elf;
use rcc_elf::{SectionFlags as Flags, align_up};

use super::frames::{self, KeptFrames};
use super::merge::{self, Merged};
use super::sections::Role;
use super::{Scan, folding, order};
use crate::ids::{IdVec, RuleId, SectionId};
use crate::program::Program;

/// How a section differs in the output from its input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edit {
    Whole,
    Dead,
    /// Identical to another section, which stands for it.
    Folded(SectionId),
    /// An index into `Contents::merged`.
    Merged(u32),
    /// An index into `Contents::frames`.
    Frames(u32),
    /// Some entries of a table are dropped or moved. An index into `Contents::rearranged`.
    Rearranged(u32),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Piece {
    pub input: u32,
    pub output: u32,
    pub len: u32,
}

/// The parts of a section that stay, sorted by input offset.
#[derive(Clone, Default, PartialEq)]
pub struct Pieces {
    pub list: Vec<Piece>,
    pub size: u32,
}

impl Pieces {
    /// Appends a part, and returns its offset in the output.
    #[inline]
    pub fn keep(&mut self, input: u32, len: u32, align: u64) -> u32 {
        let output = align_up(self.size.into(), align) as u32;
        match self.list.last_mut() {
            Some(last) if last.input + last.len == input && output == self.size => last.len += len,
            _ => self.list.push(Piece { input, output, len }),
        }
        self.size = output + len;
        output
    }

    /// Where an input offset went. If it was dropped, the error holds where the next part starts.
    #[inline]
    pub fn find(&self, offset: u64) -> Result<u64, u64> {
        match self.list.get(self.list.partition_point(|piece| u64::from(piece.input + piece.len) <= offset)) {
            Some(piece) if offset >= piece.input.into() => {
                Ok(offset - u64::from(piece.input) + u64::from(piece.output))
            }
            Some(piece) => Err(piece.output.into()),
            None => Err(self.size.into()),
        }
    }
}

#[derive(Default)]
pub struct Contents {
    pub edits: IdVec<SectionId, Edit>,
    pub members: IdVec<RuleId, Vec<SectionId>>,
    pub merged: Vec<Merged>,
    pub frames: Vec<(Pieces, KeptFrames)>,
    rearranged: Vec<Pieces>,
    /// The sections that the linker's own `.sframe` replaces.
    pub sframe_inputs: Vec<SectionId>,
}

impl Contents {
    pub fn new(program: &Program, scan: &Scan) -> Self {
        let edits =
            program.sections.all.ids().map(|id| if scan.is_live(id) { Edit::Whole } else { Edit::Dead });
        let mut contents = Self { edits: edits.collect(), ..Self::default() };
        contents.merged = tracing::debug_span!("merge").in_scope(|| merge::merge(program, scan));
        for (index, merged) in contents.merged.iter().enumerate() {
            contents.edits[merged.section] = Edit::Merged(index as u32);
        }
        // Folding comes after merging, so that code that uses equal strings is equal.
        if let Some(folding) = program.options.sections.folding.filter(|_| !program.mode.is_relocatable()) {
            tracing::debug_span!("fold").in_scope(|| folding::fold(program, scan, &mut contents, folding));
        }
        if !program.mode.is_relocatable() {
            contents.sframe_inputs = program.workers.select(&program.sections.all, |id, section| {
                section.role == Role::Sframe && scan.is_live(id)
            });
            contents.sframe_inputs.iter().for_each(|&id| contents.edits[id] = Edit::Dead);
        }
        contents.members = order::members(program, &contents);
        contents.edit_frames(program, scan);
        contents.reverse_old_constructors(program);
        contents
    }

    fn edit_frames(&mut self, program: &Program, scan: &Scan) {
        let mut rules: Vec<_> =
            scan.frames.iter().filter_map(|table| program.rules.of_section[table.section]).collect();
        rules.sort_unstable();
        rules.dedup();
        let table_of = |id: &SectionId| {
            scan.frames.binary_search_by_key(id, |table| table.section).ok().map(|at| &scan.frames[at])
        };
        let tables: Vec<_> =
            rules.iter().flat_map(|&rule| &self.members[rule]).filter_map(table_of).collect();
        self.frames = frames::edit(program, &tables, self);
        for (index, table) in tables.iter().enumerate() {
            self.edits[table.section] = Edit::Frames(index as u32);
        }
    }

    /// `.ctors` runs from its end and `.init_array` from its start, so a list that moves is turned round.
    fn reverse_old_constructors(&mut self, program: &Program) {
        let word = program.class.word_size() as u32;
        let arrays = program
            .rules
            .outputs
            .iter()
            .filter(|output| output.name == ".init_array" || output.name == ".fini_array");
        let mut reversed = Vec::new();
        for &id in arrays.flat_map(|output| &output.rules).flat_map(|&rule| &self.members[rule]) {
            let section = program.section(id);
            if (section.name.starts_with(b".ctors") || section.name.starts_with(b".dtors"))
                && section.kind == elf::SHT_PROGBITS
                && let Ok(size) = u32::try_from(section.size)
            {
                let list = (0..size / word).map(|at| Piece {
                    input: at * word,
                    output: size - (at + 1) * word,
                    len: word,
                });
                reversed.push((id, Pieces { list: list.collect(), size }));
            }
        }
        reversed.into_iter().for_each(|(id, pieces)| self.rearrange(id, pieces));
    }

    pub fn rearrange(&mut self, id: SectionId, pieces: Pieces) {
        self.edits[id] = Edit::Rearranged(self.rearranged.len() as u32);
        self.rearranged.push(pieces);
    }

    /// Whether a section's bytes are in the output, if only as those of an equal one.
    #[inline]
    pub fn is_linked(&self, id: SectionId) -> bool {
        self.edits[id] != Edit::Dead
    }

    /// Whether a section has a place of its own in the output.
    #[inline]
    pub fn is_placed(&self, id: SectionId) -> bool {
        !matches!(self.edits[id], Edit::Dead | Edit::Folded(_))
    }

    #[inline]
    pub fn pieces(&self, id: SectionId) -> Option<&Pieces> {
        match self.edits[id] {
            Edit::Merged(index) => Some(&self.merged[index as usize].kept),
            Edit::Frames(index) => Some(&self.frames[index as usize].0),
            Edit::Rearranged(index) => Some(&self.rearranged[index as usize]),
            _ => None,
        }
    }

    /// Where the byte at `offset` of an input section is found in the output.
    #[inline(always)]
    pub fn locate(&self, id: SectionId, offset: u64) -> Option<(SectionId, u64)> {
        match self.edits[id] {
            Edit::Whole | Edit::Rearranged(_) => Some((id, offset)),
            Edit::Dead => None,
            Edit::Folded(leader) => Some((leader, offset)),
            Edit::Merged(index) => Some(self.merged[index as usize].locate(offset)),
            Edit::Frames(index) => {
                Some((id, self.frames[index as usize].0.find(offset).unwrap_or_else(|next| next)))
            }
        }
    }

    /// Where a relocated field of a section is in its edited form, unless it is dropped.
    #[inline]
    pub fn field_offset(&self, id: SectionId, offset: u64) -> Option<u64> {
        self.pieces(id).map_or(self.is_placed(id).then_some(offset), |pieces| pieces.find(offset).ok())
    }

    /// The alignment that a section asks for among the members of its rule.
    #[inline]
    pub fn member_align(&self, program: &Program, id: SectionId, size: u64) -> u64 {
        let section = program.section(id);
        match section.role {
            // A gap between frame tables would read as their end.
            Role::Frames => section.align().min(4),
            Role::Mergeable | Role::Synthetic(_)
                if size == 0 && (section.size != 0 || !section.has(Flags::MERGE)) =>
            {
                1
            }
            _ => section.align(),
        }
    }
}
