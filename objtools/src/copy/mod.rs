//! objcopy's edits to a file: which sections and symbols stay, and under what names.

mod sections;
mod symbols;

use anyhow::Result;
use glob::Pattern;
use object::elf;
use rcc_elf::{ElfSymbol, embedding_symbols};
pub use sections::{FlagList, Move, edit as edit_sections};
pub use symbols::edit as edit_symbols;

use crate::elf::{File, Machine, Section, Symbol};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strip {
    #[default]
    Nothing,
    Debug,
    /// Also the symbols that a linker would not need.
    Unneeded,
    All,
}

/// What becomes of the `.dwo` sections of split DWARF.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Dwo {
    #[default]
    Keep,
    Strip,
    Extract,
}

/// Shell-style patterns for section names. One that starts with `!` makes an exception.
#[derive(Default)]
pub struct Patterns {
    wanted: Vec<Pattern>,
    excepted: Vec<Pattern>,
}

#[derive(Default)]
pub struct Options {
    pub only_sections: Patterns,
    pub remove_sections: Patterns,
    pub strip: Strip,
    pub dwo: Dwo,
    pub only_keep_debug: bool,
    /// Old and new names.
    pub rename_sections: Vec<(String, String)>,
    pub section_flags: Vec<(Patterns, FlagList)>,
    /// Changes to load addresses, which only images can follow.
    pub moves: Vec<(Patterns, Move)>,
    pub add_sections: Vec<Section<'static>>,
    pub keep_symbols: Vec<String>,
    pub strip_symbols: Vec<String>,
    pub discard_locals: bool,
    pub localize_symbols: Vec<String>,
    pub localize_hidden: bool,
    pub keep_global_symbols: Vec<String>,
    pub globalize_symbols: Vec<String>,
    pub weaken_symbols: Vec<String>,
    pub weaken_all: bool,
    pub rename_symbols: Vec<(String, String)>,
    pub symbol_prefix: String,
}

/// Applies `options` to an ELF file's bytes.
pub fn to_elf(bytes: &[u8], options: &Options) -> Result<Vec<u8>> {
    let mut file = File::read(bytes)?;
    edit_sections(&mut file, options)?;
    edit_symbols(&mut file, options)?;
    let mut edited = Vec::new();
    file.place()?.write_to(&mut edited)?;
    Ok(edited)
}

/// The section that names a separate file of debug information, and vouches for it with a checksum.
pub fn debug_link(file_name: &[u8], contents: &[u8]) -> Section<'static> {
    let mut bytes = file_name.to_vec();
    bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
    bytes.extend(crc32fast::hash(contents).to_le_bytes());
    Section { align: 4, ..Section::new(b".gnu_debuglink", elf::SHT_PROGBITS, bytes) }
}

/// A section with any contents, which is a note if its name says so.
pub fn added_section(name: &str, bytes: Vec<u8>) -> Section<'static> {
    let kind = if name.starts_with(".note") { elf::SHT_NOTE } else { elf::SHT_PROGBITS };
    Section::new(name.as_bytes().to_vec(), kind, bytes)
}

/// Any file as an object with one `.data` section, between symbols that are named after `path`.
pub fn embed<'a>(path: &[u8], bytes: &'a [u8]) -> File<'a> {
    let symbols = embedding_symbols(path, 1, bytes.len() as u64).map(
        |(name, ElfSymbol { binding, home, value, .. })| Symbol {
            name: name.into(),
            binding,
            home,
            value,
            ..Symbol::default()
        },
    );
    File {
        symbols: [Symbol::default()].into_iter().chain(symbols).collect(),
        ..File::raw(bytes, Machine::default())
    }
}

impl Patterns {
    pub fn new(patterns: &[impl AsRef<str>]) -> Result<Patterns> {
        let mut all = Patterns::default();
        for pattern in patterns {
            match pattern.as_ref().strip_prefix('!') {
                Some(exception) => all.excepted.push(Pattern::new(exception)?),
                None => all.wanted.push(Pattern::new(pattern.as_ref())?),
            }
        }
        Ok(all)
    }

    fn matches(&self, name: &[u8]) -> bool {
        let any = |patterns: &[Pattern]| {
            patterns.iter().any(|pattern| pattern.matches(&String::from_utf8_lossy(name)))
        };
        any(&self.wanted) && !any(&self.excepted)
    }
}
