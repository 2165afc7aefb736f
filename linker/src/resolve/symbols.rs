//! The table of global names.

use std::hash::BuildHasher;

use bstr::{BStr, ByteSlice};
use foldhash::fast::FixedState;
use object::elf;
use rcc_common::prefetch;

use crate::hash_index::HashIndex;
use crate::ids::{Id, IdVec, LibraryId, ObjectId, SymbolId};

/// Where a name is defined, with its index in that file's symbol table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    Undefined,
    Library(LibraryId, u32),
    Object(ObjectId, u32, Strength),
}

/// A stronger definition replaces a weaker one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    Weak,
    Common,
    Strong,
}

bitflags::bitflags! {
    /// What has been seen of a name.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Seen: u16 {
        /// An object, an option or the script refers to it.
        const REFERENCE = 1;
        const STRONG_REFERENCE = 1 << 1;
        /// A shared library refers to it without naming a version, and not weakly.
        const LIBRARY_REFERENCE = 1 << 2;
        /// A shared library refers to it or defines it, so a definition here must be exported.
        const IN_LIBRARY = 1 << 3;
        /// The shared libraries so far have been searched for it.
        const SEARCHED = 1 << 4;
        /// The script assigns it whatever the objects say, so no archive member is loaded for it.
        const ASSIGNED = 1 << 5;
        /// `--wrap` sends references to it elsewhere.
        const WRAPPED = 1 << 6;
        /// Its definition was spelt `name@VERSION` or `name@@VERSION`.
        const VERSIONED = 1 << 7;
        /// Named by `-u`, `-e` or the script, which keeps its section alive.
        const ROOT = 1 << 8;
        /// A reference says that it is thread-local.
        const THREAD_LOCAL = 1 << 9;
    }
}

pub struct Symbol<'a> {
    /// With its `@VERSION`, unless that is the default version.
    pub name: &'a BStr,
    hash: u32,
    pub definition: Definition,
    pub seen: Seen,
    /// The most constraining one that any object gives it.
    pub visibility: elf::SymbolVisibility,
    /// The first object with a strong reference.
    pub referrer: Option<ObjectId>,
    /// The object and section index of the COMDAT group that has this name and is kept.
    pub group: Option<(ObjectId, u32)>,
}

impl<'a> Symbol<'a> {
    pub fn key(&self) -> Key<'a> {
        Key { hash: self.hash, name: self.name }
    }

    pub fn is_common(&self) -> bool {
        matches!(self.definition, Definition::Object(.., Strength::Common))
    }

    /// Whether an archive member that defines it is to be loaded.
    pub fn is_wanted(&self) -> bool {
        self.definition == Definition::Undefined
            && self.seen.intersects(Seen::STRONG_REFERENCE | Seen::LIBRARY_REFERENCE)
            && !self.seen.contains(Seen::ASSIGNED)
    }

    pub fn is_in_object(&self) -> bool {
        matches!(self.definition, Definition::Object(..))
    }
}

pub fn most_constraining(a: elf::SymbolVisibility, b: elf::SymbolVisibility) -> elf::SymbolVisibility {
    if a == elf::STV_DEFAULT || b == elf::STV_DEFAULT { a.max(b) } else { a.min(b) }
}

/// Splits `name@VERSION` or `name@@VERSION`.
pub fn split_version(name: &[u8]) -> (&BStr, Option<&BStr>) {
    match memchr::memchr(b'@', name) {
        Some(at) => (name[..at].as_bstr(), Some(name[at..].trim_start_with(|c| c == '@').as_bstr())),
        None => (name.as_bstr(), None),
    }
}

/// A name with its hash, which can be worked out ahead and on any thread.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Key<'a> {
    pub hash: u32,
    pub name: &'a [u8],
}

impl<'a> Key<'a> {
    #[inline]
    pub fn new(name: &'a [u8]) -> Self {
        Self { name, hash: FixedState::default().hash_one(name) as u32 }
    }

    /// The key of a symbol as a file spells it: the default version goes by the plain name.
    #[inline]
    pub fn of_spelling(spelling: &'a [u8]) -> Self {
        let at = memchr::memchr(b'@', spelling).filter(|&at| spelling.get(at + 1) == Some(&b'@'));
        Self::new(&spelling[..at.unwrap_or(spelling.len())])
    }
}

/// How many names are looked up together.
const BATCH: usize = 32;

#[derive(Default)]
pub struct Symbols<'a> {
    pub all: IdVec<SymbolId, Symbol<'a>>,
    table: HashIndex<SymbolId>,
}

impl<'a> Symbols<'a> {
    pub fn reserve(&mut self, additional: usize) {
        self.all.reserve(additional);
        self.table.reserve(additional);
    }

    #[inline]
    pub fn lookup(&self, key: Key) -> Option<SymbolId> {
        self.table.candidates(key.hash).find(|&id| self.all[id].name == key.name)
    }

    pub fn find(&self, name: &[u8]) -> Option<SymbolId> {
        self.lookup(Key::new(name))
    }

    #[inline]
    pub fn intern(&mut self, key: Key<'a>) -> SymbolId {
        let known =
            self.table.find_or_insert(key.hash, |id| self.all[id].name == key.name, self.all.next_id());
        known.unwrap_or_else(|| {
            self.all.push(Symbol {
                name: key.name.as_bstr(),
                hash: key.hash,
                definition: Definition::Undefined,
                seen: Seen::empty(),
                visibility: elf::STV_DEFAULT,
                referrer: None,
                group: None,
            })
        })
    }

    /// A lookup goes from the table to a symbol to its name. Each step is prefetched for a whole batch.
    pub fn intern_all(&mut self, keys: &[Key<'a>]) -> Vec<SymbolId> {
        self.reserve(keys.len());
        let (mut ids, mut likely) = (Vec::with_capacity(keys.len()), [SymbolId::new(0); BATCH]);
        keys.iter().take(BATCH).for_each(|key| self.table.prefetch(key.hash));
        for (batch, next) in keys.chunks(BATCH).zip(keys.chunks(BATCH).skip(1).chain([&[][..]])) {
            next.iter().for_each(|key| self.table.prefetch(key.hash));
            let mut count = 0;
            for key in batch {
                if let Some(id) = self.table.candidates(key.hash).next() {
                    prefetch::first(&self.all[id]);
                    prefetch::ends(key.name);
                    likely[count] = id;
                    count += 1;
                }
            }
            likely[..count].iter().for_each(|&id| prefetch::ends(self.all[id].name));
            ids.extend(batch.iter().map(|&key| self.intern(key)));
        }
        ids
    }
}

impl<'a> std::ops::Index<SymbolId> for Symbols<'a> {
    type Output = Symbol<'a>;

    #[inline]
    fn index(&self, id: SymbolId) -> &Symbol<'a> {
        &self.all[id]
    }
}

impl std::ops::IndexMut<SymbolId> for Symbols<'_> {
    #[inline]
    fn index_mut(&mut self, id: SymbolId) -> &mut Self::Output {
        &mut self.all[id]
    }
}
