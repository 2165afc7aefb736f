//! A table of relocations, in any of the four formats.

use std::ops::Range;

use object::{LittleEndian as LE, elf};
use rcc_common::prefetch;

use super::records;
use crate::{Class, Relocation};

#[derive(Clone, Copy)]
pub enum Relocations<'a> {
    Rel32(&'a [elf::Rel32<LE>]),
    Rela32(&'a [elf::Rela32<LE>]),
    Rel64(&'a [elf::Rel64<LE>]),
    Rela64(&'a [elf::Rela64<LE>]),
}

impl<'a> Relocations<'a> {
    #[inline]
    pub fn new(class: Class, has_addends: bool, bytes: &'a [u8]) -> Self {
        match (class, has_addends) {
            (Class::Elf32, false) => Self::Rel32(records(bytes)),
            (Class::Elf32, true) => Self::Rela32(records(bytes)),
            (Class::Elf64, false) => Self::Rel64(records(bytes)),
            (Class::Elf64, true) => Self::Rela64(records(bytes)),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::Rel32(records) => records.len(),
            Self::Rela32(records) => records.len(),
            Self::Rel64(records) => records.len(),
            Self::Rela64(records) => records.len(),
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<Relocation> {
        let new = |offset, kind, symbol, addend| Relocation { offset, kind, symbol, addend };
        match self {
            Self::Rel32(records) => {
                records.get(index).map(|r| new(r.r_offset.get(LE).into(), r.r_type(LE), r.r_sym(LE), None))
            }
            Self::Rela32(records) => records.get(index).map(|r| {
                new(r.r_offset.get(LE).into(), r.r_type(LE), r.r_sym(LE), Some(r.r_addend.get(LE).into()))
            }),
            Self::Rel64(records) => {
                records.get(index).map(|r| new(r.r_offset.get(LE), r.r_type(LE), r.r_sym(LE), None))
            }
            Self::Rela64(records) => records.get(index).map(|r| {
                new(r.r_offset.get(LE), r.r_type(LE, false), r.r_sym(LE, false), Some(r.r_addend.get(LE)))
            }),
        }
    }

    /// The first index in `range` whose relocation `is_done` refuses. Each format gets a loop of its own.
    #[inline(always)]
    pub fn skip_while(
        self,
        range: Range<usize>,
        mut is_done: impl FnMut(Relocation) -> bool,
    ) -> Option<usize> {
        macro_rules! each {
            ($($format:ident)*) => {
                match self {$(
                    Self::$format(records) => {
                        for index in range.start..range.end.min(records.len()) {
                            prefetch::ahead(&records[index]);
                            if !is_done(Self::$format(records).get(index)?) {
                                return Some(index);
                            }
                        }
                    }
                )*}
            };
        }
        each!(Rel32 Rela32 Rel64 Rela64);
        None
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Relocation> + use<'a> {
        (0..).map_while(move |index| self.get(index))
    }
}
