//! Shared libraries. A name is looked up in the library's own hash table, as the dynamic loader does it,
//! so the thousands of symbols that a program does not use are never read.

use std::path::Path;

use bstr::{BStr, ByteSlice};
use foldhash::HashMap;
use object::elf;
use rcc_elf::{ElfFile, GnuHash, Home, SymbolTable, SymbolVersions, SysvHash, string_at};

use super::object::check_processor;
use crate::diagnostic::{Result, error};
use crate::target::Emulation;

pub struct Library<'a> {
    pub path: &'a Path,
    pub elf: ElfFile<'a>,
    pub symbols: SymbolTable<'a>,
    /// What `DT_NEEDED` calls it.
    pub soname: &'a BStr,
    pub needed: Vec<&'a BStr>,
    pub run_path: Option<&'a BStr>,
    /// The libraries that are to audit its loading.
    pub auditors: Vec<&'a BStr>,
    index: Index<'a>,
    symbol_versions: SymbolVersions<'a>,
    /// The versions that it defines and needs, by number.
    version_names: Vec<&'a BStr>,
}

enum Index<'a> {
    Gnu(GnuHash<'a>),
    Sysv(SysvHash<'a>),
    /// For the rare library that has neither table.
    Built(HashMap<&'a BStr, Vec<u32>>),
}

impl<'a> Library<'a> {
    /// `default_name` goes into `DT_NEEDED` if the library has no `DT_SONAME`.
    pub fn parse(
        path: &'a Path,
        data: &'a [u8],
        default_name: &'a [u8],
        emulation: Emulation,
    ) -> Result<Self> {
        Self::read(path, data, default_name, emulation).map_err(|fault| fault.at(path.display()))
    }

    fn read(path: &'a Path, data: &'a [u8], default_name: &'a [u8], emulation: Emulation) -> Result<Self> {
        let elf = ElfFile::parse(data)?;
        check_processor(&elf, emulation)?;
        if elf.find(elf::SHT_DYNAMIC).is_none() {
            return Err(error!("shared library has no dynamic section"));
        }
        let symbols = elf.symbols(elf::SHT_DYNSYM)?;
        let (mut soname, mut needed, mut run_path) = (default_name.as_bstr(), Vec::new(), None);
        let mut auditors = Vec::new();
        for (tag, value) in elf.dynamic_entries()? {
            let text = || string_at(symbols.names, value as u32);
            match tag {
                elf::DT_SONAME => soname = text(),
                elf::DT_NEEDED => needed.push(text()),
                elf::DT_AUDIT => auditors.push(text()),
                elf::DT_RUNPATH => run_path = Some(text()),
                elf::DT_RPATH => run_path = run_path.or(Some(text())),
                elf::DT_FLAGS_1 if elf::DynamicFlags1(value).contains(elf::DF_1_PIE) => {
                    return Err(error!("cannot use an executable file as input to a link"));
                }
                _ => {}
            }
        }
        let (index, version_names) = (read_index(&elf, &symbols)?, read_version_names(&elf)?);
        let symbol_versions = elf.symbol_versions()?;
        Ok(Self {
            path,
            elf,
            symbols,
            soname,
            needed,
            run_path,
            auditors,
            index,
            symbol_versions,
            version_names,
        })
    }

    /// Finds the definition of `name`, whose `gnu_hash` is `hash`. With no `version` it is the default one.
    pub fn find(&self, name: &[u8], hash: u32, version: Option<&[u8]>) -> Option<u32> {
        let accepts = |index| {
            let symbol = self.symbols.get(index);
            self.symbols.is_named(&symbol, name)
                && symbol.home != Home::Undefined
                && symbol.binding != elf::STB_LOCAL
                && match version {
                    Some(version) => self.version(index).unwrap_or_default() == version,
                    None => self.is_default(index),
                }
        };
        match &self.index {
            Index::Gnu(table) => table.find(hash, accepts),
            Index::Sysv(table) => table.find(name, accepts),
            Index::Built(map) => map.get(name.as_bstr())?.iter().copied().find(|&index| accepts(index)),
        }
    }

    /// Whether a definition answers to its plain name.
    pub fn is_default(&self, index: u32) -> bool {
        self.symbol_versions.get(index).is_none_or(|version| !version.is_hidden)
    }

    pub fn version(&self, index: u32) -> Option<&'a BStr> {
        let number = self.symbol_versions.get(index)?.number;
        self.version_names.get(usize::from(number)).copied().filter(|_| number > elf::VER_NDX_GLOBAL.0)
    }

    pub fn defines_version(&self, is_expected: impl Fn(&BStr) -> bool) -> bool {
        self.elf
            .version_definitions()
            .into_iter()
            .flatten()
            .any(|(version, _parents)| is_expected(version.name))
    }

    /// The symbols that it leaves undefined.
    pub fn imports(&self) -> impl Iterator<Item = u32> {
        // The loader's table covers only definitions, and those come last.
        let end = match &self.index {
            Index::Gnu(table) if let Some(first) = table.first_symbol() => first,
            _ => u32::MAX,
        };
        let indexes = self.symbols.first_global.max(1)..self.symbols.len().min(end);
        indexes.filter(|&index| self.symbols.get(index).home == Home::Undefined)
    }

    pub fn exports(&self) -> impl Iterator<Item = u32> {
        self.symbols.globals().filter(|&index| self.symbols.get(index).home != Home::Undefined)
    }

    pub fn symbol_name(&self, index: u32) -> &'a BStr {
        self.symbols.name(&self.symbols.get(index))
    }

    /// Whether the loader leaves `address` read-only.
    pub fn is_read_only(&self, address: u64) -> bool {
        self.elf.segments().into_iter().flatten().any(|segment| {
            matches!(segment.kind, elf::PT_LOAD | elf::PT_GNU_RELRO)
                && !segment.flags.contains(elf::PF_W)
                && address.wrapping_sub(segment.address) < segment.memory_size
        })
    }
}

fn read_index<'a>(elf: &ElfFile<'a>, symbols: &SymbolTable<'a>) -> Result<Index<'a>> {
    if let Some(table) = GnuHash::parse(elf.contents_of(elf::SHT_GNU_HASH)?, elf.class) {
        return Ok(Index::Gnu(table));
    }
    if let Some(table) = SysvHash::parse(elf.contents_of(elf::SHT_HASH)?) {
        return Ok(Index::Sysv(table));
    }
    let mut map = HashMap::<_, Vec<_>>::default();
    symbols.globals().for_each(|index| map.entry(symbols.name(&symbols.get(index))).or_default().push(index));
    Ok(Index::Built(map))
}

fn read_version_names<'a>(elf: &ElfFile<'a>) -> Result<Vec<&'a BStr>> {
    let defined = elf.version_definitions()?.map(|(version, _parents)| version);
    let needed = elf.version_needs()?.flat_map(|(_library, versions)| versions);
    let mut names = Vec::new();
    for version in defined.chain(needed) {
        let number = usize::from(version.number);
        names.resize(names.len().max(number + 1), Default::default());
        names[number] = version.name;
    }
    Ok(names)
}
