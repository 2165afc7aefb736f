//! Phase 2: takes the inputs in command-line order and decides which archive members, COMDAT groups and
//! shared libraries are in the link, and which file defines each global name.

mod archives;
pub mod bind;
mod clashes;
mod exports;
mod index;
mod libraries;
mod objects;
mod provided;
mod symbols;
mod versions;

use std::collections::VecDeque;

use bstr::{BStr, ByteSlice};
pub use exports::FIRST_VERSION;
use hashbrown::HashMap;
use objects::Parsed;
pub use provided::{Marker, Variable, is_identifier};
use symbols::Key;
pub use symbols::{Definition, Seen, Strength, Symbols, split_version};

use crate::diagnostic::{Log, Result, error};
use crate::ids::{ArchiveId, IdVec, LibraryId, ObjectId, SymbolId, VariableId};
use crate::input::{Entry, Finder, Inputs, Library, Object};
use crate::options::Options;
use crate::workers::{Scope, Workers};

/// Objects have about this many bytes for each distinct global name.
const BYTES_PER_NAME: usize = 1024;

/// How many bytes of objects are parsed ahead for each thread.
const LEAD_SIZE: usize = 4 << 20;

/// A link takes about one part in this many of an archive.
const ARCHIVE_SHARE: usize = 3;

pub struct LinkedObject<'a> {
    pub file: Object<'a>,
    /// The name of each global symbol, from `first_global` on.
    pub globals: Vec<SymbolId>,
    /// By section index: the name of the kept group that replaces the section's own. Empty if there is none.
    pub replaced_by: Vec<Option<SymbolId>>,
    /// The name for which it was taken from an archive.
    pub loaded_for: Option<SymbolId>,
}

impl LinkedObject<'_> {
    #[inline]
    pub fn global(&self, index: u32) -> Option<SymbolId> {
        self.globals.get(index.wrapping_sub(self.file.symbols.first_global) as usize).copied()
    }

    #[inline]
    pub fn replacement(&self, section: u32) -> Option<SymbolId> {
        *self.replaced_by.get(section as usize)?
    }
}

/// The largest size and alignment that any object gives a common symbol.
#[derive(Clone, Copy, Default)]
pub struct CommonSpace {
    pub size: u64,
    pub align: u64,
}

#[derive(Default)]
pub struct Resolution<'a> {
    pub objects: IdVec<ObjectId, LinkedObject<'a>>,
    pub symbols: Symbols<'a>,
    pub commons: HashMap<SymbolId, CommonSpace>,
    /// The `DT_NEEDED` list.
    pub needed: Vec<LibraryId>,
    /// Libraries that only other libraries need.
    pub indirect: Vec<Library<'a>>,
    /// The references of shared libraries that nothing satisfies.
    pub library_faults: Vec<(LibraryId, u32)>,
    pub variables: IdVec<VariableId, Variable>,
    pub variable_names: HashMap<&'a BStr, VariableId>,
}

/// How hard to look for definitions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Search {
    /// As GNU ld: a library serves only the files before it.
    InOrder,
    /// Then all libraries again, as one group. This is used only once a link has failed without it.
    Again,
}

struct Resolver<'a, 'r> {
    options: &'a Options,
    inputs: &'a Inputs<'a>,
    finder: &'r Finder<'a>,
    workers: &'r Workers,
    log: &'r Log,
    scope: Scope<'r, 'a>,
    result: Resolution<'a>,
    indexes: IdVec<ArchiveId, archives::Reading<'a>>,
    /// Referenced names that may still lack a definition.
    unresolved: Vec<SymbolId>,
    /// A name is added each time that it may have come to call for an archive member.
    wanted: Vec<SymbolId>,
    wrapped: HashMap<SymbolId, SymbolId>,
    /// The definitions spelt `name@@VERSION`.
    default_versions: Vec<(SymbolId, &'a BStr)>,
}

pub fn resolve<'a>(
    options: &'a Options,
    inputs: &'a Inputs<'a>,
    finder: &Finder<'a>,
    search: Search,
    workers: &Workers,
    log: &Log,
) -> Result<Resolution<'a>> {
    let size = inputs.entries.iter().map(object_size).sum::<usize>()
        + inputs.archives.iter().map(|archive| archive.file.size()).sum::<usize>() / ARCHIVE_SHARE;
    workers.scale_to(size);
    let result = workers.scope(|scope| {
        let mut resolver = Resolver {
            options,
            inputs,
            finder,
            workers,
            scope,
            log,
            result: Resolution::default(),
            indexes: inputs.archives.iter().map(|_| Default::default()).collect(),
            unresolved: Vec::new(),
            wanted: Vec::new(),
            wrapped: HashMap::new(),
            default_versions: Vec::new(),
        };
        resolver.result.symbols.reserve(size / BYTES_PER_NAME + 256);
        resolver.run(search).map(|()| resolver.result)
    })?;
    workers.scale_to(result.objects.iter().map(|object| object.file.elf.data.len()).sum());
    Ok(result)
}

fn object_size(entry: &Entry) -> usize {
    if let Entry::Object(source) = entry { source.data.len() } else { 0 }
}

impl<'a> Resolver<'a, '_> {
    fn run(&mut self, search: Search) -> Result<()> {
        self.add_object(Parsed::internal(), None)?;
        self.add_named_symbols();
        self.add_entries()?;
        if search == Search::Again {
            self.search_group(&self.inputs.entries)?;
        }
        self.join_default_versions();
        self.add_bounds_of_libraries();
        self.choose_variables();
        self.finish_libraries()
    }

    /// Inputs must be added one by one, so later ones are parsed meanwhile.
    fn add_entries(&mut self) -> Result<()> {
        let (entries, emulation, mut groups) = (&self.inputs.entries, self.inputs.emulation, Vec::new());
        let (mut later, mut objects, mut lead) = (entries.iter(), VecDeque::new(), 0);
        for (position, entry) in entries.iter().enumerate() {
            while lead < LEAD_SIZE * self.workers.count()
                && let Some(entry) = later.next()
            {
                match *entry {
                    Entry::Object(source) => {
                        objects.push_back(self.scope.promise(move || Parsed::new(source, emulation)))
                    }
                    Entry::Archive(archive) => self.begin_index(archive),
                    _ => {}
                }
                lead += object_size(entry);
            }
            lead -= object_size(entry);
            match entry {
                Entry::Object(_) => {
                    objects.pop_front().map_or(Ok(()), |object| self.add_object(object.take()?, None))?
                }
                Entry::StartGroup => groups.push(position),
                Entry::EndGroup => {
                    let start = groups.pop().ok_or_else(|| error!("group ended before it began"))?;
                    self.search_group(&entries[start..position])?
                }
                library => self.search(library)?,
            }
        }
        groups.first().map_or(Ok(()), |&start| self.search_group(&entries[start..]))
    }

    fn search(&mut self, entry: &Entry) -> Result<()> {
        match *entry {
            Entry::Archive(archive) => self.search_archive(archive)?,
            Entry::Library { library, as_needed } => self.add_library(library, as_needed),
            _ => {}
        }
        Ok(())
    }

    fn search_group(&mut self, entries: &[Entry]) -> Result<()> {
        loop {
            let count = self.wanted.len();
            entries.iter().try_for_each(|entry| self.search(entry))?;
            if self.wanted.len() == count {
                return Ok(());
            }
        }
    }

    fn intern(&mut self, name: &'a [u8]) -> SymbolId {
        self.result.symbols.intern(Key::new(name))
    }

    /// Records a reference, and binds it to a shared library that came earlier, if one defines it.
    #[inline]
    fn refer(&mut self, id: SymbolId, how: Seen) {
        let symbol = &mut self.result.symbols[id];
        if symbol.definition != Definition::Undefined || symbol.seen.contains(how | Seen::SEARCHED) {
            symbol.seen |= how;
            return;
        }
        let is_new = !symbol.seen.contains(Seen::SEARCHED);
        symbol.seen |= how | Seen::SEARCHED;
        self.wanted.push(id);
        if is_new {
            self.unresolved.push(id);
            self.search_libraries(id);
        }
    }

    /// Enters the names that options and the script mention, before any object.
    fn add_named_symbols(&mut self) {
        let (symbols, script) = (&self.options.symbols, &self.inputs.script);
        for name in &symbols.wrapped {
            let [real, wrapper] = ["__real_", "__wrap_"].map(|prefix| [prefix.as_bytes(), name].concat());
            let [real, wrapper] = [real, wrapper].map(|name| self.intern(self.finder.files.keep(name)));
            let plain = self.intern(name);
            for (from, to) in [(plain, wrapper), (real, plain)] {
                self.result.symbols[from].seen |= Seen::WRAPPED;
                self.wrapped.insert(from, to);
            }
        }
        let entry = symbols.entry.as_ref().map(|name| name.as_bstr()).or(script.entry);
        let given = symbols.undefined.iter().chain(&symbols.required).map(|name| name.as_bstr());
        for name in given.chain(script.externs.iter().copied()) {
            self.add_root(name, Seen::REFERENCE | Seen::STRONG_REFERENCE);
        }
        // The entry symbol is looked for in archives, but a missing one is not an undefined symbol.
        entry.into_iter().for_each(|name| self.add_root(name, Seen::STRONG_REFERENCE));
        self.add_script_references();
    }

    fn add_root(&mut self, name: &'a [u8], how: Seen) {
        let id = self.intern(name);
        self.refer(id, how | Seen::ROOT);
    }
}
