//! Identical code folding. Sections start in classes by their bytes and what they refer to outside the
//! candidates. Each round then splits the classes whose members refer to different classes, until none
//! splits, so functions that call each other in a cycle fold too.

use std::hash::{Hash, Hasher};

use bstr::ByteSlice;
use hashbrown::{HashSet, HashTable};
use object::elf;
use rcc_elf::SectionFlags as Flags;
use twox_hash::XxHash3_128;

use super::Scan;
use super::contents::{Contents, Edit};
use super::frames::{CODE_POINTER, COMMON_POINTER, Record, RecordKind};
use super::partition;
use super::sections::Role;
use crate::arch::Quantity;
use crate::diagnostic::note;
use crate::ids::{IdVec, SectionId};
use crate::options::Folding;
use crate::program::Program;
use crate::resolve::bind::{Place, Traits};
use crate::resolve::is_identifier;

/// Gathers what `Hash` writes, for a hash that is wide enough to stand for equality.
struct Description(Vec<u8>);

impl Hasher for Description {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        XxHash3_128::oneshot(&self.0) as u64
    }
}

pub fn fold(program: &Program, scan: &Scan, contents: &mut Contents, folding: Folding) {
    let (all, workers) = (candidates(program, scan, folding), program.workers);
    // Most code is told apart by its bytes alone, and then its relocations need not be read.
    let (mut classes, mut open) = (vec![0; all.len()], Vec::from_iter(0..all.len() as u32));
    let hashes =
        workers.tabulate(all.len(), |position| XxHash3_128::oneshot(program.section(all[position]).data));
    classify(&mut classes, &mut open, hashes);
    let candidates: Vec<_> = open.iter().map(|&position| all[position as usize]).collect();

    let mut position_of = IdVec::<SectionId, Option<u32>>::filled(None, contents.edits.len());
    candidates.iter().zip(0..).for_each(|(&id, position)| position_of[id] = Some(position));
    let unwind_hashes = hash_unwind_entries(program, scan, &position_of, candidates.len());
    let described = workers.tabulate(candidates.len(), |position| {
        describe(program, contents, &position_of, candidates[position])
    });
    (classes, open) = (vec![0; candidates.len()], Vec::from_iter(0..candidates.len() as u32));
    classify(
        &mut classes,
        &mut open,
        described.iter().zip(unwind_hashes).map(|((hash, _), unwind_hash)| hash ^ unwind_hash).collect(),
    );
    let targets = Vec::from_iter(described.into_iter().map(|(_, targets)| targets));
    partition::refine_classes(&mut classes, open, &targets, workers);

    for (&id, leader) in candidates
        .iter()
        .zip(classes.iter().map(|&class| candidates[class as usize]))
        .filter(|(id, leader)| *id != leader)
    {
        contents.edits[id] = Edit::Folded(leader);
        if program.options.reports.folded_sections {
            let name = |id| format!("'{}' in file '{}'", program.section(id).name, program.file_of(id).name);
            program.log.add(note!("folding section {} into {}", name(id), name(leader)));
        }
    }
    for (id, _) in program.sections.all.entries().filter(|(_, section)| section.has(Flags::LINK_ORDER)) {
        if program.linked_section(id).is_some_and(|code| !contents.is_placed(code)) {
            contents.edits[id] = Edit::Dead;
        }
    }
}

/// Gives each position in `open` the class of its hash, which goes by its first member. Those that are left alone
/// in theirs leave the list.
fn classify(classes: &mut [u32], open: &mut Vec<u32>, hashes: Vec<u128>) {
    let mut firsts = HashTable::with_capacity(open.len());
    let mut is_shared = vec![false; open.len()];
    for (at, &hash) in hashes.iter().enumerate() {
        let entry = firsts.entry(
            hash as u64,
            |&first: &u32| hashes[first as usize] == hash,
            |&first| hashes[first as usize] as u64,
        );
        let first = *entry.or_insert(at as u32).get() as usize;
        (is_shared[first], is_shared[at]) = (first != at, first != at);
        classes[open[at] as usize] = open[first];
    }
    let mut is_shared = is_shared.into_iter();
    open.retain(|_| is_shared.next() == Some(true));
}

fn candidates(program: &Program, scan: &Scan, folding: Folding) -> Vec<SectionId> {
    // Equal code may still catch different exceptions.
    let mut has_handlers = HashSet::new();
    for record in
        scan.frames.iter().flat_map(|table| &table.records).filter(|record| record.relocations().len() > 1)
    {
        if let RecordKind::Description { code: Some(code), .. } = record.kind {
            has_handlers.insert(code);
        }
    }
    for (id, section) in
        program.sections.all.entries().filter(|(_, section)| section.has(Flags::LINK_ORDER | Flags::ALLOC))
    {
        let code = program.linked_section(id);
        program.for_each_step(section, 0..usize::MAX, |step, _| {
            if step.howto.quantity != Quantity::None && Some(step.binding.place) != code.map(Place::Section) {
                has_handlers.extend(code);
            }
        });
    }
    let is_candidate = |&id: &SectionId| {
        let section = program.section(id);
        scan.is_live(id)
            && section.flags & (Flags::ALLOC | Flags::CODE | Flags::WRITE) == Flags::ALLOC | Flags::CODE
            && section.role == Role::Plain
            && !section.data.is_empty()
            && !is_identifier(section.name)
            && !program.rules.is_kept(id)
            && !has_handlers.contains(&id)
            && (folding == Folding::All || !scan.is_address_taken(id))
    };
    program.sections.all.ids().filter(is_candidate).collect()
}

/// A hash of how each candidate is unwound. Equal code may have unwind information in one object and none in another.
fn hash_unwind_entries(
    program: &Program,
    scan: &Scan,
    position_of: &IdVec<SectionId, Option<u32>>,
    candidate_count: usize,
) -> Vec<u128> {
    let mut hashes = vec![0_u128; candidate_count];
    let mut add_bytes = |code: SectionId, bytes: &[u8]| {
        if let Some(position) = position_of[code] {
            let hash = &mut hashes[position as usize];
            *hash = hash.rotate_left(1) ^ XxHash3_128::oneshot(bytes);
        }
    };
    for table in &scan.frames {
        // The length and the padding differ for the last record of a table.
        let get_contents = |record: &Record, skipped: u32| {
            let bytes =
                &program.section(table.section).data[record.offset as usize..][..record.size as usize];
            bytes.get(skipped as usize..).unwrap_or_default().trim_end_with(|character| character == '\0')
        };
        for record in &table.records {
            if let RecordKind::Description { common, code: Some(code), .. } = record.kind {
                add_bytes(code, get_contents(&table.records[common as usize], COMMON_POINTER));
                add_bytes(code, get_contents(record, CODE_POINTER));
            }
        }
    }
    for (id, section) in
        program.sections.all.entries().filter(|(_, section)| section.has(Flags::LINK_ORDER | Flags::ALLOC))
    {
        if let Some(code) = program.linked_section(id) {
            add_bytes(code, section.data);
        }
    }
    hashes
}

/// A hash of all that is known of a section, and the candidates that it refers to.
fn describe(
    program: &Program,
    contents: &Contents,
    position_of: &IdVec<SectionId, Option<u32>>,
    id: SectionId,
) -> (u128, Vec<u32>) {
    let section = program.section(id);
    let (mut text, mut targets) = (Description(Vec::with_capacity(section.data.len() * 2 + 64)), Vec::new());
    (section.data, section.flags, section.align(), program.rules.output_of(id)).hash(&mut text);
    let (object, relocations) = (program.object(section.object), program.relocations(section));
    for relocation in relocations.iter() {
        let (reference, binding) = program.refer(section.object, object, relocation.symbol);
        let addend = relocation.addend.unwrap_or(0) as u64;
        (relocation.offset, relocation.kind).hash(&mut text);
        match binding.place {
            Place::Section(target)
                if !binding.is(Traits::PREEMPTIBLE) && binding.kind != elf::STT_GNU_IFUNC =>
            {
                match position_of[target] {
                    Some(position) => {
                        (0_u8, binding.value, addend).hash(&mut text);
                        targets.push(position);
                    }
                    // What a section symbol means in a merged section depends on the addend.
                    None if binding.kind == elf::STT_SECTION && relocation.addend.is_none() => {
                        (1_u8, target).hash(&mut text)
                    }
                    None if binding.kind == elf::STT_SECTION => {
                        (2_u8, contents.locate(target, addend)).hash(&mut text)
                    }
                    None => (3_u8, contents.locate(target, binding.value), addend).hash(&mut text),
                }
            }
            _ => (4_u8, reference, addend).hash(&mut text),
        }
    }
    (XxHash3_128::oneshot(&text.0), targets)
}
