//! Sections and their attributes.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use hashbrown::HashMap;
use object::elf;
use rcc_common::ids::{Id, IdVec};
use rcc_elf::SectionFlags;
use smallvec::SmallVec;

use super::{Position, Subsection, SubsectionId, SymbolId};

rcc_common::ids! { SectionId }

/// The sections that every object starts with.
#[derive(Clone, Copy)]
pub enum FirstSection {
    Text,
    Data,
    Bss,
}

impl FirstSection {
    pub(super) const NAMES: [&str; 3] = [".text", ".data", ".bss"];

    pub fn id(self) -> SectionId {
        SectionId::new(self as usize)
    }
}

/// What tells one section from another of the same name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SectionKey {
    pub name: Rc<[u8]>,
    pub group: Option<Rc<[u8]>>,
    /// The symbol whose section this one follows (`SHF_LINK_ORDER`).
    pub linked_to: Option<Rc<[u8]>>,
    pub unique_id: Option<u32>,
    pub is_retained: bool,
    /// `sh_info`, which only `SHF_GNU_MBIND` sections have.
    pub info: u32,
}

impl SectionKey {
    pub fn named(name: &[u8]) -> Self {
        SectionKey { name: name.into(), ..Default::default() }
    }
}

/// An ELF section's type and flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attributes {
    pub kind: elf::SectionType,
    pub flags: SectionFlags,
    pub entry_size: u64,
}

impl Attributes {
    pub const fn new(kind: elf::SectionType, flags: SectionFlags) -> Self {
        Attributes { kind, flags, entry_size: 0 }
    }

    pub fn is_pointer_array(self) -> bool {
        matches!(self.kind, elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY | elf::SHT_PREINIT_ARRAY)
    }

    /// Those of a section of strings that the linker may merge, such as `.debug_str`.
    pub const STRINGS: Attributes = Attributes {
        entry_size: 1,
        ..Attributes::new(elf::SHT_PROGBITS, SectionFlags::MERGE.union(SectionFlags::STRINGS))
    };
}

pub struct Section {
    pub key: SectionKey,
    pub attributes: Attributes,
    pub alignment_power: u8,
    /// The group that it belongs to is a COMDAT group.
    pub is_comdat: bool,
    /// `sh_link`, for a section that the assembler makes itself.
    pub link: Option<Link>,
    /// The symbol at its start.
    pub symbol: SymbolId,
    /// In address order.
    pub subsections: SmallVec<SubsectionId, 2>,
    /// Where the padding starts that the processor ends it with.
    pub final_padding: Option<Position>,
}

#[derive(Clone, Copy)]
pub enum Link {
    Section(SectionId),
    /// A section header index, as written in the source.
    Index(u32),
}

impl Section {
    pub fn has(&self, flag: SectionFlags) -> bool {
        self.attributes.flags.intersects(flag)
    }

    pub fn is_code(&self) -> bool {
        self.has(SectionFlags::CODE)
    }

    pub fn has_file_content(&self) -> bool {
        self.attributes.kind != elf::SHT_NOBITS
    }

    pub fn name(&self) -> &bstr::BStr {
        bstr::BStr::new(&*self.key.name)
    }

    pub fn align_to(&mut self, power: u8) {
        self.alignment_power = self.alignment_power.max(power);
    }
}

#[derive(Default)]
pub struct Sections {
    pub all: IdVec<SectionId, Section>,
    pub subsections: IdVec<SubsectionId, Subsection>,
    by_key: HashMap<SectionKey, SectionId>,
    scratch: Vec<SubsectionId>,
}

impl Sections {
    pub fn find(&self, key: &SectionKey) -> Option<SectionId> {
        self.by_key.get(key).copied()
    }

    /// Adds a section that starts at `symbol`, and returns that position.
    pub(super) fn add(&mut self, key: SectionKey, attributes: Attributes, symbol: SymbolId) -> Position {
        self.by_key.insert(key.clone(), self.all.next_id());
        let subsections = SmallVec::new();
        let section = Section {
            key,
            attributes,
            alignment_power: 0,
            is_comdat: false,
            link: None,
            symbol,
            subsections,
            final_padding: None,
        };
        let id = self.all.push(section);
        Position { subsection: self.subsection(id, 0), offset: 0, items: 0 }
    }

    pub fn join_group(&mut self, id: SectionId, group: Rc<[u8]>) {
        let section = &mut self.all[id];
        self.by_key.remove(&section.key);
        section.key.group = Some(group);
        section.attributes.flags |= SectionFlags::GROUP;
        self.by_key.entry(section.key.clone()).or_insert(id);
    }

    /// Finds or makes a section's subsection.
    pub fn subsection(&mut self, section: SectionId, number: i64) -> SubsectionId {
        let list = &mut self.all[section].subsections;
        match list.binary_search_by_key(&number, |&id| self.subsections[id].number) {
            Ok(index) => list[index],
            Err(index) => {
                list.insert(index, self.subsections.push(Subsection::new(section, number)));
                list[index]
            }
        }
    }

    /// Starts a subsection that takes what `.bss` does, but is in no section's list and so is never emitted.
    pub fn add_scratch(&mut self) -> Position {
        let id = self.subsections.push(Subsection::new(FirstSection::Bss.id(), 0));
        self.scratch.push(id);
        self.end_of(id)
    }

    pub fn scratch(&self) -> impl Iterator<Item = &Subsection> {
        self.scratch.iter().map(|&id| &self.subsections[id])
    }

    #[inline]
    pub fn end_of(&self, id: SubsectionId) -> Position {
        let subsection = &self.subsections[id];
        Position {
            subsection: id,
            offset: subsection.bytes.len() as u32,
            items: subsection.items.len() as u32,
        }
    }

    #[inline]
    pub fn containing(&self, position: Position) -> SectionId {
        self.subsections[position.subsection].section
    }

    pub fn is_empty(&self, section: SectionId) -> bool {
        let mut subsections = self.all[section].subsections.iter().map(|&id| &self.subsections[id]);
        subsections.all(|subsection| subsection.bytes.is_empty() && subsection.items.is_empty())
    }
}

impl Index<SectionId> for Sections {
    type Output = Section;

    #[inline]
    fn index(&self, id: SectionId) -> &Section {
        &self.all[id]
    }
}

impl IndexMut<SectionId> for Sections {
    #[inline]
    fn index_mut(&mut self, id: SectionId) -> &mut Section {
        &mut self.all[id]
    }
}

impl Index<SubsectionId> for Sections {
    type Output = Subsection;

    #[inline]
    fn index(&self, id: SubsectionId) -> &Subsection {
        &self.subsections[id]
    }
}

impl IndexMut<SubsectionId> for Sections {
    #[inline]
    fn index_mut(&mut self, id: SubsectionId) -> &mut Subsection {
        &mut self.subsections[id]
    }
}
