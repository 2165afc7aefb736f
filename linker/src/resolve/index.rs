//! An archive's index, hashed for the search.

use std::cell::OnceCell;

use hashbrown::HashTable;
use rcc_elf::archive::MemberKey;

use super::symbols::Key;
use crate::diagnostic::Result;
use crate::input::{Archive, Files, Finder};

/// Each defined name with its member, in the order of the index.
#[derive(Default)]
pub struct Listing<'a> {
    entries: Vec<(Key<'a>, MemberKey)>,
    /// The position and `@VERSION` of each entry that is spelt `name@@VERSION`.
    default_versions: Vec<(usize, &'a [u8])>,
}

impl<'a> Listing<'a> {
    fn add(&mut self, spelling: &'a [u8], member: MemberKey) {
        let key = Key::of_spelling(spelling);
        self.default_versions
            .extend(spelling.get(key.name.len() + 1..).map(|version| (self.entries.len(), version)));
        self.entries.push((key, member));
    }

    pub fn of_index(archive: &Archive<'a>) -> Result<Self> {
        let mut listing = Self::default();
        archive.read_index(|spelling, member| listing.add(spelling, member)).map(|()| listing)
    }

    pub fn of_names(archive: &Archive<'a>, finder: &Finder<'a>) -> Result<Self> {
        let mut listing = Self::default();
        archive.read_names(finder, |spelling, member| listing.add(spelling, member)).map(|()| listing)
    }

    /// `name@@VERSION` also answers to `name@VERSION`.
    pub fn into_index(self, files: &'a Files) -> Index<'a> {
        let Self { mut entries, default_versions } = self;
        if !default_versions.is_empty() {
            let mut versions = default_versions.into_iter().peekable();
            let with_alias = |(position, (key, member)): (_, (Key<'a>, _))| {
                let version = versions.next_if(|&(own, _)| own == position);
                let alias = version.map(|(_, version)| Key::new(files.keep([key.name, version].concat())));
                std::iter::once(key).chain(alias).map(move |key| (key, member))
            };
            entries = entries.into_iter().enumerate().flat_map(with_alias).collect();
        }
        Index { entries, positions: OnceCell::new() }
    }
}

pub struct Index<'a> {
    pub entries: Vec<(Key<'a>, MemberKey)>,
    positions: OnceCell<HashTable<u32>>,
}

/// The table takes its tag from the top bits and the position from the bottom ones.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Index<'_> {
    /// The positions of the entries for a name.
    pub fn find(&self, key: Key) -> impl Iterator<Item = u32> {
        let positions = self.positions.get_or_init(|| {
            let hash = |&position: &u32| spread(self.entries[position as usize].0.hash);
            let mut table = HashTable::with_capacity(self.entries.len());
            (0..self.entries.len() as u32).for_each(|at| _ = table.insert_unique(hash(&at), at, hash));
            table
        });
        positions.iter_hash(spread(key.hash)).copied().filter(move |&at| self.entries[at as usize].0 == key)
    }
}
