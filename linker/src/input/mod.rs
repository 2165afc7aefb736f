//! Phase 1: opens every input, tells its kind by its content, and reads all scripts. The result is a flat
//! list of objects, archives and shared libraries.

mod archive;
mod files;
mod library;
mod load;
mod loader_folders;
mod object;
mod object_list;
mod raw;
mod search;

use std::path::Path;

pub use archive::Archive;
pub use files::{Files, Identities};
pub use library::Library;
pub use load::load;
pub use search::{Finder, as_path};

pub use self::object::{FileName, Group, Object, Source};
use crate::ids::{ArchiveId, IdVec, LibraryId};
use crate::script::Script;
use crate::script::version::SymbolPattern;
use crate::target::Emulation;

#[derive(Clone, Copy)]
pub enum Entry<'a> {
    Object(Source<'a>),
    Archive(ArchiveId),
    Library { library: LibraryId, as_needed: bool },
    StartGroup,
    EndGroup,
}

#[derive(Default)]
pub struct Inputs<'a> {
    pub emulation: Emulation,
    pub entries: Vec<Entry<'a>>,
    pub archives: IdVec<ArchiveId, Archive<'a>>,
    pub libraries: IdVec<LibraryId, Library<'a>>,
    pub script: Script<'a>,
    /// How many entries come before the script that lays the output out.
    pub script_position: usize,
    /// Whether the user's script replaces the built-in one.
    pub is_scripted: bool,
    /// Whether a script of the user's has any part in the layout.
    pub has_custom_rules: bool,
    /// The output is a flat memory image, not ELF.
    pub is_flat: bool,
    /// What `--dynamic-list` names, if it is given.
    pub dynamic_list: Option<Vec<SymbolPattern<'a>>>,
    /// What `--export-dynamic-symbol` names.
    pub export_list: Vec<SymbolPattern<'a>>,
    /// What `--retain-symbols-file` names, if it is given.
    pub retained: Option<foldhash::HashSet<&'a [u8]>>,
}

impl<'a> Inputs<'a> {
    /// The name that the script gives the output with `OUTPUT`.
    pub fn scripted_path(&self) -> Option<&'a Path> {
        self.script.output.map(|name| as_path(name))
    }

    pub fn path_of(&self, entry: &Entry<'a>) -> Option<&'a Path> {
        match *entry {
            Entry::Object(source) => Some(source.name.path),
            Entry::Archive(id) => Some(self.archives[id].path),
            Entry::Library { library, .. } => Some(self.libraries[library].path),
            Entry::StartGroup | Entry::EndGroup => None,
        }
    }
}
