//! The input sections that may reach the output, numbered across all objects.

mod collect;

use std::ops::Range;

use object::elf;

use bstr::{BStr, ByteSlice};
pub use collect::Collector;
use hashbrown::HashMap;
use rcc_common::prefetch;
use rcc_elf::{Class, Relocation, Relocations, SectionFlags as Flags, SectionHeader};

use crate::arch::Field;
use crate::ids::{Id, IdVec, ObjectId, SectionId, SymbolId};
use crate::resolve::Resolution;
use crate::synthetic::Synthetic;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// `.eh_frame`, which is cut into records.
    Frames,
    /// `.sframe`, whose functions go into the linker's own section of that name.
    Sframe,
    /// Strings or constants, of which equal ones are kept once.
    Mergeable,
    /// An `SHT_GROUP` section, in relocatable output.
    Group,
    Common,
    Synthetic(Synthetic),
}

#[derive(Clone, Copy)]
pub struct Section<'a> {
    pub name: &'a BStr,
    /// Decompressed, and empty for `SHT_NOBITS`.
    pub data: &'a [u8],
    pub size: u64,
    pub flags: Flags,
    pub kind: elf::SectionType,
    pub object: ObjectId,
    /// The index of its header.
    pub index: u32,
    relocations: &'a [u8],
    has_addends: bool,
    align_shift: u8,
    pub role: Role,
}

impl<'a> Section<'a> {
    pub fn new(name: &'a BStr, header: &SectionHeader, object: ObjectId, role: Role) -> Self {
        let SectionHeader { size, flags, kind, align, .. } = *header;
        let align_shift = align.max(1).trailing_zeros() as u8;
        Self {
            name,
            data: &[],
            size,
            flags,
            kind,
            object,
            index: 0,
            relocations: &[],
            has_addends: false,
            align_shift,
            role,
        }
    }

    #[inline]
    pub fn has_relocations(&self) -> bool {
        !self.relocations.is_empty()
    }

    #[inline]
    pub fn relocations(&self, class: Class) -> Relocations<'a> {
        Relocations::new(class, self.has_addends, self.relocations)
    }

    #[inline]
    pub fn prefetch(&self) {
        prefetch::start(self.data);
        self.prefetch_relocations();
    }

    #[inline]
    pub fn prefetch_relocations(&self) {
        prefetch::start(self.relocations);
    }

    /// The addend of one of its relocations, from the record or else from the field.
    #[inline(always)]
    pub fn addend(&self, relocation: &Relocation, field: Field) -> i64 {
        relocation.addend.or_else(|| field.addend(self.data.get(relocation.offset as usize..)?)).unwrap_or(0)
    }

    /// The kind of memory that it asks for, if any.
    pub fn memory_kind(&self, resolution: &Resolution) -> Option<u32> {
        self.has(Flags::MEMORY_BINDING)
            .then(|| resolution.objects[self.object].file.elf.section(self.index).info)
    }

    #[inline]
    pub fn align(&self) -> u64 {
        1 << self.align_shift
    }

    #[inline]
    pub fn has(&self, flags: Flags) -> bool {
        self.flags.contains(flags)
    }
}

pub fn is_debug(name: &[u8]) -> bool {
    [".debug", ".zdebug", ".stab", ".line", ".gnu.linkonce.wi."]
        .iter()
        .any(|prefix| name.starts_with_str(prefix))
}

#[derive(Default)]
pub struct Sections<'a> {
    pub all: IdVec<SectionId, Section<'a>>,
    of_object: IdVec<ObjectId, Numbering>,
    /// Where each common symbol has its space.
    pub commons: HashMap<SymbolId, (SectionId, u64)>,
    /// The texts of `.gnu.warning.SYMBOL` sections.
    pub warnings: HashMap<SymbolId, &'a BStr>,
    pub property_notes: IdVec<ObjectId, &'a [u8]>,
    pub has_executable_stack: bool,
    /// Whether any object says what its stack needs.
    pub has_stack_note: bool,
}

struct Numbering {
    range: Range<usize>,
    /// By header index: the position in `range`.
    positions: Vec<Option<SectionId>>,
}

impl Sections<'_> {
    #[inline]
    pub fn id(&self, object: ObjectId, index: u32) -> Option<SectionId> {
        let numbering = &self.of_object[object];
        Some(SectionId::new(numbering.range.start + (*numbering.positions.get(index as usize)?)?.index()))
    }

    pub fn of(&self, object: ObjectId) -> impl Iterator<Item = SectionId> + use<> {
        self.range(object).map(SectionId::new)
    }

    pub fn range(&self, object: ObjectId) -> Range<usize> {
        self.of_object[object].range.clone()
    }
}
