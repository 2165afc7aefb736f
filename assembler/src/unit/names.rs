//! Finds symbols by name.
//!
//! With `-g`, a compiler makes a numbered label (`.LVU1234`) for every few lines, and a hash table of them
//! all would miss the cache at each use. So names that end in two digits share one entry for their stem,
//! which leads to a page of 100 slots; neighbouring labels then share cache lines, and their text.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use rcc_common::ids::IdVec;

use super::SymbolId;

rcc_common::ids! { StemId }
rcc_common::ids! { PageId }

/// An interned name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name {
    stem: StemId,
    last_digits: Option<u8>,
}

/// A text's length and its two ends, which overlap in a short one. Comparing these needs no other memory.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Outline {
    ends: [u64; 2],
    length: u32,
}

impl Outline {
    /// The longest text that its outline gives in full.
    const EXACT: usize = 16;

    #[inline]
    fn of(text: &[u8]) -> Outline {
        let ends = if let (Some(&first), Some(&last)) = (text.first_chunk(), text.last_chunk()) {
            [first, last].map(u64::from_le_bytes)
        } else if let (Some(&first), Some(&last)) = (text.first_chunk(), text.last_chunk()) {
            [first, last].map(|end| u32::from_le_bytes(end).into())
        } else {
            [text.iter().fold(0, |all, &byte| all << 8 | u64::from(byte)), 0]
        };
        Outline { ends, length: text.len() as u32 }
    }

    #[inline]
    fn hash(self, text: &[u8]) -> u64 {
        let state = FixedState::default();
        if text.len() <= Outline::EXACT {
            state.hash_one((self.ends[0], self.ends[1]))
        } else {
            state.hash_one(text)
        }
    }
}

struct Entry {
    outline: Outline,
    stem: StemId,
    /// The symbol named by the stem alone.
    symbol: Option<SymbolId>,
    page: Option<PageId>,
}

#[derive(Default)]
struct Stems {
    /// Where each ends in `text`.
    ends: IdVec<StemId, (usize, u32)>,
    text: Vec<u8>,
}

#[derive(Default)]
pub struct Names {
    table: HashTable<Entry>,
    stems: Stems,
    pages: IdVec<PageId, [Option<SymbolId>; 100]>,
}

#[inline]
fn split(name: &[u8]) -> (&[u8], Option<u8>) {
    match name {
        [b'.', b'L', .., tens @ b'0'..=b'9', units @ b'0'..=b'9'] => {
            (&name[..name.len() - 2], Some((tens - b'0') * 10 + (units - b'0')))
        }
        _ => (name, None),
    }
}

impl Stems {
    fn add(&mut self, stem: &[u8]) -> StemId {
        self.text.extend_from_slice(stem);
        self.ends.push((self.text.len(), stem.len() as u32))
    }

    #[inline]
    fn get(&self, id: StemId) -> &[u8] {
        let (end, length) = self.ends[id];
        &self.text[end - length as usize..end]
    }

    #[inline]
    fn is_entry_for(&self, entry: &Entry, outline: Outline, stem: &[u8]) -> bool {
        entry.outline == outline && (stem.len() <= Outline::EXACT || self.get(entry.stem) == stem)
    }
}

#[inline(never)]
fn add_entry<'t>(table: &'t mut HashTable<Entry>, stems: &mut Stems, stem: &[u8]) -> &'t mut Entry {
    let new = Entry { outline: Outline::of(stem), stem: stems.add(stem), symbol: None, page: None };
    let hash = |entry: &Entry| entry.outline.hash(stems.get(entry.stem));
    table.insert_unique(hash(&new), new, hash).into_mut()
}

impl Names {
    /// Interns `name`, and gives the place for the symbol that it stands for now.
    #[inline(always)]
    pub fn slot(&mut self, name: &[u8]) -> (Name, &mut Option<SymbolId>) {
        let (stem, last_digits) = split(name);
        let outline = Outline::of(stem);
        let hash = outline.hash(stem);
        let stems = &mut self.stems;
        let entry = match self.table.find_entry(hash, |entry| stems.is_entry_for(entry, outline, stem)) {
            Ok(found) => found.into_mut(),
            Err(absent) => add_entry(absent.into_table(), stems, stem),
        };
        let name = Name { stem: entry.stem, last_digits };
        match last_digits {
            None => (name, &mut entry.symbol),
            Some(digits) => {
                let page = *entry.page.get_or_insert_with(|| self.pages.push([None; 100]));
                (name, &mut self.pages[page][usize::from(digits)])
            }
        }
    }

    /// A name that no lookup finds.
    pub fn unlisted(&mut self, name: &[u8]) -> Name {
        Name { stem: self.stems.add(name), last_digits: None }
    }

    pub fn find(&self, name: &[u8]) -> Option<SymbolId> {
        let (stem, last_digits) = split(name);
        let outline = Outline::of(stem);
        let entry =
            self.table.find(outline.hash(stem), |entry| self.stems.is_entry_for(entry, outline, stem))?;
        match last_digits {
            None => entry.symbol,
            Some(digits) => self.pages[entry.page?][usize::from(digits)],
        }
    }

    pub fn are_ascii(&self) -> bool {
        self.stems.text.is_ascii()
    }

    pub fn text(&self, name: Name) -> Cow<'_, [u8]> {
        let stem = self.stems.get(name.stem);
        match name.last_digits {
            None => stem.into(),
            Some(digits) => [stem, &[b'0' + digits / 10, b'0' + digits % 10]].concat().into(),
        }
    }
}
