//! Archives as inputs: finds each member's bytes, in whichever file holds them.

use std::path::Path;

use rcc_elf::archive::{self, Contents, Member, MemberKey, is_archive};
use rcc_elf::{ElfFile, Home};

use super::search::{Finder, as_path};
use super::{FileName, Files, Object, Source};
use crate::diagnostic::{Error, Result};

pub struct Archive<'a> {
    pub path: &'a Path,
    pub file: archive::Archive<'a>,
}

/// What tells a file's processor: an archive's first member, and otherwise the file itself.
pub fn representative<'a>(path: &'a Path, data: &'a [u8], finder: &Finder<'a>) -> &'a [u8] {
    let first = |archive: Archive<'a>| archive.source(archive.file.members().next()?.ok()?, finder).ok();
    is_archive(data)
        .then(|| Archive::parse(path, data, finder.files).ok())
        .flatten()
        .and_then(first)
        .map_or(data, |source| source.data)
}

/// Brings in the pages that listing the members will need.
pub fn touch_members(data: &[u8]) {
    let file = object::read::archive::ArchiveFile::parse(data);
    std::hint::black_box(file.map_or(0, |file| file.members().count()));
}

impl<'a> Archive<'a> {
    pub fn parse(path: &'a Path, data: &'a [u8], files: &'a Files) -> Result<Self> {
        let file = archive::Archive::parse(data, |copy| files.keep(copy));
        Ok(Self { path, file: file.map_err(|fault| Error::from(fault).at(path.display()))? })
    }

    fn placed<T>(&self, result: rcc_elf::Result<T>) -> Result<T> {
        result.map_err(|fault| Error::from(fault).at(self.path.display()))
    }

    /// A member of a thin archive has no bytes here.
    fn stored(&self, member: &Member<'a>) -> Source<'a> {
        let data = if let Contents::Stored(data) = member.contents { data } else { &[] };
        Source { name: FileName { path: self.path, member: Some(member.name) }, data, symbols_only: false }
    }

    fn source(&self, member: Member<'a>, finder: &Finder<'a>) -> Result<Source<'a>> {
        let stored = self.stored(&member);
        let named_file = || {
            let path = self.path.with_file_name(as_path(member.name));
            finder.require(&path).map_err(|fault| fault.at(stored.name))
        };
        match member.contents {
            Contents::Stored(_) => Ok(stored),
            Contents::File => Ok(Source { data: named_file()?.data, ..stored }),
            Contents::MemberOfFile(key) => {
                let found = named_file()?;
                Self::parse(found.path, found.data, finder.files)?.member(key)
            }
        }
    }

    /// A member, from whichever file holds it.
    pub fn open(&self, key: MemberKey, finder: &Finder<'a>) -> Result<Source<'a>> {
        self.source(self.placed(self.file.member(key))?, finder)
    }

    /// A member as it is stored.
    pub fn member(&self, key: MemberKey) -> Result<Source<'a>> {
        Ok(self.stored(&self.placed(self.file.member(key))?))
    }

    /// The members that are objects.
    pub fn objects(&self, finder: &Finder<'a>) -> Result<Vec<Source<'a>>> {
        let sources = self.file.members().map(|member| self.source(self.placed(member)?, finder));
        let mut sources = sources.collect::<Result<Vec<_>>>()?;
        sources.retain(|source| {
            !source.name.own_name().ends_with(b".rmeta") || ElfFile::identify(source.data).is_some()
        });
        Ok(sources)
    }

    /// Calls `visit` with each defined name and its member, in the order of the index.
    pub fn read_index(&self, visit: impl FnMut(&'a [u8], MemberKey)) -> Result<()> {
        self.placed(self.file.read_index(visit))
    }

    /// The same, but an archive need not have an index.
    pub fn read_names(&self, finder: &Finder<'a>, mut visit: impl FnMut(&'a [u8], MemberKey)) -> Result<()> {
        if self.file.has_index() {
            return self.read_index(visit);
        }
        for member in self.file.members() {
            let member = self.placed(member)?;
            let key = member.key;
            let Ok(object) =
                Object::parse(self.source(member, finder)?, finder.emulation.unwrap_or_default())
            else {
                continue;
            };
            let symbols = object.symbols.globals().map(|index| object.symbols.get(index));
            for symbol in symbols.filter(|symbol| symbol.home != Home::Undefined) {
                visit(object.symbols.name(&symbol), key);
            }
        }
        Ok(())
    }
}
