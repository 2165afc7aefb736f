//! Garbage collection: where marking starts, and what a live section keeps alive besides its relocations.

use std::cell::LazyCell;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;
use object::elf;
use rcc_elf::SectionFlags as Flags;

use super::frames::{FrameTable, RecordKind};
use super::sections::{Role, Section, is_debug};
use super::walk::Walker;
use super::{ADDRESS_TAKEN, Findings, LIVE};
use crate::diagnostic::note;
use crate::ids::{Id, IdVec, ObjectId, OutputId, SectionId, SymbolId};
use crate::program::Program;
use crate::resolve::bind::{Binding, Place, Traits};
use crate::resolve::{Marker, Seen};

/// Sections may order each other in a circle.
const MAX_LEADERS: usize = 8;

#[derive(Clone, Copy)]
pub enum Follower {
    /// The next member of its group, or a section that is ordered by it.
    Section(SectionId),
    /// A frame description, by table and record.
    Frame(u32, u32),
}

pub struct Followers {
    /// Made when an object is first reached, which many never are.
    by_object: IdVec<ObjectId, OnceLock<Lists>>,
    /// The sections that a `__start_` or `__stop_` symbol keeps, and whether it has done so.
    members: HashMap<OutputId, (Vec<SectionId>, AtomicBool)>,
}

/// A linked list for each section of an object.
struct Lists {
    first_section: usize,
    heads: Vec<Option<u32>>,
    links: Vec<(Follower, Option<u32>)>,
}

impl Followers {
    pub fn new(program: &Program) -> Self {
        let by_object = program.resolution.objects.iter().map(|_| OnceLock::new()).collect();
        let bounded = program.bindings.markers.iter().filter_map(|marker| match marker {
            Marker::SectionStart(output) | Marker::SectionStop(output) => Some((*output, Default::default())),
            _ => None,
        });
        let mut members: HashMap<_, (Vec<_>, _)> =
            bounded.filter(|_| !program.options.sections.start_stop_gc).collect();
        let candidates = if members.is_empty() { 0 } else { program.sections.all.len() };
        for id in (0..candidates).map(SectionId::new) {
            if let Some((list, _)) = program.rules.output_of(id).and_then(|output| members.get_mut(&output))
                && !program.section(id).has(Flags::LINK_ORDER)
            {
                list.push(id);
            }
        }
        Self { by_object, members }
    }

    #[inline]
    pub fn of(
        &self,
        program: &Program,
        frames: &[FrameTable],
        section: SectionId,
    ) -> impl Iterator<Item = Follower> {
        let object = program.section(section).object;
        let lists = self.by_object[object].get_or_init(|| Lists::new(program, frames, object));
        let link = |at: Option<u32>| at.map(|at| lists.links[at as usize]);
        let first = link(lists.heads[section.index() - lists.first_section]);
        std::iter::successors(first, move |&(_, next)| link(next)).map(|(follower, _)| follower)
    }

    /// The members of an output section, the first time that they are asked for.
    pub fn take_members(&self, output: OutputId) -> &[SectionId] {
        self.members
            .get(&output)
            .filter(|(_, is_taken)| !is_taken.swap(true, Relaxed))
            .map_or(&[], |(list, _)| list)
    }
}

impl Lists {
    fn new(program: &Program, frames: &[FrameTable], object: ObjectId) -> Self {
        let (linked, sections) = (program.object(object), program.sections);
        let range = sections.range(object);
        let mut lists =
            Self { first_section: range.start, heads: vec![None; range.len()], links: Vec::new() };
        let first = frames.partition_point(|table| table.section.index() < range.start);
        for (table, position) in
            frames[first..].iter().take_while(|table| table.section.index() < range.end).zip(first as u32..)
        {
            for (record, index) in table.records.iter().zip(0..) {
                if let RecordKind::Description { code: Some(code), .. } = record.kind {
                    lists.prepend(code, Follower::Frame(position, index));
                }
            }
        }
        for id in sections.of(object).filter(|&id| program.section(id).has(Flags::LINK_ORDER)) {
            program
                .linked_section(id)
                .into_iter()
                .for_each(|leader| lists.prepend(leader, Follower::Section(id)));
        }
        let kept = linked.file.elf.sections().filter(|&(index, _)| linked.replacement(index).is_none());
        for (index, group) in kept.filter_map(|(index, header)| Some((index, linked.file.group(&header)?))) {
            let ring = group.members().chain([index]).filter_map(|member| sections.id(object, member));
            for (member, next) in ring.clone().zip(ring.cycle().skip(1)).filter(|(a, b)| a != b) {
                lists.prepend(member, Follower::Section(next));
            }
        }
        lists
    }

    fn prepend(&mut self, leader: SectionId, follower: Follower) {
        let next = self.heads[leader.index() - self.first_section].replace(self.links.len() as u32);
        self.links.push((follower, next));
    }
}

fn is_function_array(section: &Section) -> bool {
    matches!(section.kind, elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY | elf::SHT_PREINIT_ARRAY)
}

/// Whether something other than a symbol leads to a section at run time.
fn is_found_by_type(section: &Section) -> bool {
    section.kind == elf::SHT_NOTE
        || is_function_array(section)
        || matches!(section.role, Role::Synthetic(_) | Role::Frames | Role::Sframe)
}

/// Whether the section that orders a section is linked, and any that orders that one.
fn has_leader(program: &Program, mut id: SectionId) -> bool {
    for _ in 0..MAX_LEADERS {
        match program.linked_section(id).filter(|&leader| program.rules.of_section[leader].is_some()) {
            Some(leader) if program.section(leader).has(Flags::LINK_ORDER) => id = leader,
            found => return found.is_some(),
        }
    }
    true
}

/// Whether a symbol marks debug information that another object refers to.
fn is_debug_target(program: &Program, id: SymbolId) -> bool {
    matches!(program.bindings.globals[id].place, Place::Section(section) if !program.section(section).has(Flags::ALLOC))
        && program.resolution.symbols[id].seen.contains(Seen::REFERENCE)
}

impl Walker<'_> {
    pub(super) fn mark_roots(&self, findings: &mut Findings) {
        let (program, options) = (self.program, self.program.options);
        let is_collecting = self.followers.is_some();
        findings.next = program.workers.select(&program.sections.all, |id, section| {
            let is_root = if section.has(Flags::RETAIN) {
                true
            } else if section.has(Flags::LINK_ORDER)
                && program.file_of(id).elf.section(section.index).link != 0
            {
                has_leader(program, id) && (!is_collecting || program.rules.is_kept(id))
            } else {
                // As in GNU ld, a script must `KEEP` the unwind tables and the arrays of constructors.
                let needs_keep = section.role == Role::Frames
                    || (is_function_array(section) && !program.mode.is_relocatable());
                !is_collecting || (is_found_by_type(section) && !needs_keep) || program.rules.is_kept(id)
            };
            is_root && program.rules.of_section[id].is_some()
        });
        findings.next.iter().for_each(|&id| self.scan.states[id].store(LIVE, Relaxed));
        if !is_collecting && options.sections.folding.is_none() {
            return;
        }
        let symbols = &program.resolution.symbols;
        let named = options.start_up_functions().map(|name| symbols.find(name));
        let is_root = |id, binding: &Binding| {
            binding.is(Traits::EXPORTED)
                || (options.sections.gc_keep_exported && !binding.is(Traits::LOCAL))
                || symbols[id].seen.contains(Seen::ROOT)
                || named.contains(&Some(id))
        };
        for id in program.workers.select(&program.bindings.globals, is_root) {
            let binding = match program.bindings.globals[id] {
                Binding { place: Place::Variable(_), .. } => program.binding_before_script(id),
                binding => binding,
            };
            self.mark_target(&binding, findings);
            if let Place::Section(section) = binding.place {
                self.scan.states[section].fetch_or(ADDRESS_TAKEN, Relaxed);
            }
        }
    }

    /// Such a section shares the fate of its group's code.
    fn is_grouped_with_loaded(&self, followers: &Followers, id: SectionId) -> bool {
        let (program, section) = (self.program, self.program.section(id));
        let file = &program.file_of(id).elf;
        let next = |&at: &SectionId| {
            followers.of(program, &self.scan.frames, at).find_map(|follower| match follower {
                Follower::Section(next) if next != id => Some(next),
                _ => None,
            })
        };
        (section.role == Role::Group || file.section(section.index).flags.contains(Flags::GROUP))
            && std::iter::successors(next(&id), next)
                .take(file.section_count() as usize)
                .any(|member| program.section(member).has(Flags::ALLOC))
    }

    /// Sections that are not loaded keep nothing alive. They stay if any code or data of their object does.
    pub(super) fn mark_unloaded(&self) {
        let Some(followers) = self.followers else { return };
        let (program, scan) = (self.program, self.scan);
        program.workers.map(program.resolution.objects.ids(), |object| {
            let sections = || program.sections.of(object).map(|id| (id, program.section(id)));
            let is_used = LazyCell::new(|| {
                sections().any(|(id, section)| {
                    scan.is_live(id) && section.has(Flags::ALLOC) && !is_found_by_type(section)
                }) || program.object(object).globals.iter().any(|&id| is_debug_target(program, id))
            });
            for (id, section) in
                sections().filter(|(_, section)| !section.flags.intersects(Flags::ALLOC | Flags::LINK_ORDER))
            {
                if program.rules.of_section[id].is_some()
                    && (!is_debug(section.name) || *is_used)
                    && !self.is_grouped_with_loaded(followers, id)
                {
                    scan.states[id].store(LIVE, Relaxed);
                }
            }
        });
        if program.options.reports.removed_sections {
            let is_removed = |&(id, section): &(SectionId, &Section)| {
                !scan.is_live(id)
                    && section.size != 0
                    && section.object.index() != 0
                    && program.rules.of_section[id].is_some()
            };
            for (id, section) in program.sections.all.entries().filter(is_removed) {
                program.log.add(note!(
                    "removing unused section '{}' in file '{}'",
                    section.name,
                    program.file_of(id).name
                ));
            }
        }
    }
}
