//! Takes members from archives. GNU ld sweeps the index from start to end, again and again until a sweep loads
//! nothing, and that decides the order of constructors. Here the same order comes from a queue of only those
//! entries whose names are wanted.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::{HashMap, HashSet};
use object::elf;
use rcc_elf::Home;
use rcc_elf::archive::MemberKey;

use super::index::{Index, Listing};
use super::objects::Parsed;
use super::{Definition, Resolver};
use crate::diagnostic::Result;
use crate::ids::{ArchiveId, SymbolId};
use crate::input::Object;
use crate::workers::Promise;

/// How far an archive's index has been read.
#[derive(Default)]
pub enum Reading<'a> {
    #[default]
    Unread,
    Begun(Promise<'a, Result<Listing<'a>>>),
    Searched(Progress<'a>),
}

pub struct Progress<'a> {
    index: Index<'a>,
    loaded: HashSet<MemberKey>,
    /// How much of `Resolver::wanted` has been looked for here.
    answered: usize,
}

/// When a sweep would come to an entry of the index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    sweep: u32,
    position: u32,
}

impl<'a> Resolver<'a, '_> {
    pub(super) fn search_archive(&mut self, id: ArchiveId) -> Result<()> {
        let (archive, emulation) = (&self.inputs.archives[id], self.inputs.emulation);
        let start = |listing: Listing<'a>, files| Progress {
            index: listing.into_index(files),
            loaded: HashSet::new(),
            answered: 0,
        };
        let Progress { index, mut loaded, mut answered } = match std::mem::take(&mut self.indexes[id]) {
            Reading::Searched(progress) => progress,
            unused if !self.wants_anything() => {
                self.indexes[id] = unused;
                return Ok(());
            }
            Reading::Begun(listing) => start(listing.take()?, self.finder.files),
            Reading::Unread => start(Listing::of_names(archive, self.finder)?, self.finder.files),
        };
        let (mut queue, mut now) = (BinaryHeap::new(), Turn { sweep: 0, position: u32::MAX });
        let mut waiting = HashMap::new();
        loop {
            let new = &self.wanted[std::mem::replace(&mut answered, self.wanted.len())..];
            self.find_wanted(new, &index, |position, symbol| {
                let sweep = now.sweep + u32::from(position <= now.position);
                queue.push(Reverse((Turn { sweep, position }, symbol)));
                let member = index.entries[position as usize].1;
                // To open a thin archive's member is to make it an input, so that waits for its turn.
                if !archive.file.is_thin() {
                    let parse = move || Parsed::new(archive.member(member)?, emulation);
                    waiting.entry(member).or_insert_with(|| self.scope.promise(parse));
                }
            });
            let Some(Reverse((turn, wanted))) = queue.pop() else { break };
            let (member, symbol) = (index.entries[turn.position as usize].1, &self.result.symbols[wanted]);
            if std::mem::replace(&mut now, turn) != turn
                && (symbol.is_wanted() || symbol.is_common())
                && !loaded.contains(&member)
            {
                let parsed = match waiting.remove(&member) {
                    Some(promise) => promise.take()?,
                    None => Parsed::new(archive.open(member, self.finder)?, emulation)?,
                };
                if !symbol.is_common() || initializes(&parsed.file, symbol.name) {
                    loaded.insert(member);
                    self.add_object(parsed, Some(wanted))?;
                }
            }
        }
        self.indexes[id] = Reading::Searched(Progress { index, loaded, answered });
        Ok(())
    }

    /// Calls `found` with the entries for the names that have become wanted, going by the shorter list.
    fn find_wanted(&self, new: &[SymbolId], index: &Index, mut found: impl FnMut(u32, SymbolId)) {
        let symbols = &self.result.symbols;
        let is_open = |&id: &SymbolId| symbols[id].is_wanted() || symbols[id].is_common();
        if new.len() < index.entries.len() {
            for id in new.iter().copied().filter(is_open) {
                index.find(symbols[id].key()).for_each(|position| found(position, id));
            }
        } else {
            for (&(key, _), position) in index.entries.iter().zip(0..) {
                symbols.lookup(key).filter(is_open).into_iter().for_each(|id| found(position, id));
            }
        }
    }

    fn wants_anything(&mut self) -> bool {
        let symbols = &self.result.symbols;
        while self.unresolved.pop_if(|&mut id| symbols[id].definition != Definition::Undefined).is_some() {}
        !self.result.commons.is_empty() || self.unresolved.iter().rev().any(|&id| symbols[id].is_wanted())
    }

    /// Lets another thread read an index before its turn.
    pub(super) fn begin_index(&mut self, id: ArchiveId) {
        let archive = &self.inputs.archives[id];
        if matches!(self.indexes[id], Reading::Unread) && archive.file.has_index() {
            self.indexes[id] = Reading::Begun(self.scope.promise(|| Listing::of_index(archive)));
        }
    }
}

/// A common symbol loads a member only for a real definition of the variable.
fn initializes(object: &Object, name: &[u8]) -> bool {
    object.symbols.globals().map(|index| object.symbols.get(index)).any(|symbol| {
        matches!(symbol.home, Home::Section(_) | Home::Absolute)
            && symbol.binding != elf::STB_WEAK
            && !matches!(symbol.kind, elf::STT_FUNC | elf::STT_GNU_IFUNC)
            && object.symbols.name(&symbol) == name
    })
}
