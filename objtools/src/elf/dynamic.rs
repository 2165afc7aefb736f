//! What the loader reads: the dynamic symbols, their versions, and the dynamic section.

use std::collections::HashMap;

use anyhow::Result;
use bstr::BStr;
use object::elf;
use rcc_elf::{Home, SymbolVersions, Version as Record, string_at};

use super::read::read_symbols;
use super::{File, Symbol, Version};

/// The tags whose values are offsets in the string table.
const NAMING_TAGS: [elf::DynamicTag; 9] = [
    elf::DT_NEEDED,
    elf::DT_SONAME,
    elf::DT_RPATH,
    elf::DT_RUNPATH,
    elf::DT_AUXILIARY,
    elf::DT_FILTER,
    elf::DT_CONFIG,
    elf::DT_DEPAUDIT,
    elf::DT_AUDIT,
];

#[derive(Default)]
pub struct Dynamic<'a> {
    /// It starts with the null entry, unless it is empty.
    pub symbols: Vec<Symbol<'a>>,
    pub entries: Vec<Entry<'a>>,
    /// Each version that the file defines, with its parents.
    pub definitions: Vec<(Record<'a>, Vec<&'a BStr>)>,
    /// For each library, the versions needed from it.
    pub needs: Vec<(&'a BStr, Vec<Record<'a>>)>,
}

pub struct Entry<'a> {
    pub tag: elf::DynamicTag,
    pub value: u64,
    /// What the value stands for, if it is an offset in the string table.
    pub text: Option<&'a BStr>,
}

impl<'a> File<'a> {
    pub fn dynamic(&self) -> Result<Dynamic<'a>> {
        let Some(source) = &self.source else { return Ok(Dynamic::default()) };
        let (_, strings) = source.table_with_strings(elf::SHT_DYNAMIC)?;
        let entry = |(tag, value)| Entry {
            tag,
            value,
            text: NAMING_TAGS.contains(&tag).then(|| string_at(strings, value as u32)),
        };
        let mut dynamic = Dynamic {
            symbols: read_symbols(source, elf::SHT_DYNSYM)?,
            entries: source.dynamic_entries()?.map(entry).collect(),
            definitions: source
                .version_definitions()?
                .map(|(own, parents)| (own, parents.collect()))
                .collect(),
            needs: source.version_needs()?.map(|(library, versions)| (library, versions.collect())).collect(),
        };
        dynamic.name_versions(source.symbol_versions()?);
        Ok(dynamic)
    }
}

impl Dynamic<'_> {
    fn name_versions(&mut self, table: SymbolVersions) {
        let mut versions = HashMap::new();
        for needed in self.needs.iter().flat_map(|(_, versions)| versions) {
            versions.insert(needed.number, Version::Other(needed.name));
        }
        for (defined, _) in &self.definitions {
            versions.insert(defined.number, Version::Default(defined.name));
        }
        versions.extend([(elf::VER_NDX_LOCAL.0, Version::Local), (elf::VER_NDX_GLOBAL.0, Version::Base)]);
        for (symbol, own) in self.symbols.iter_mut().zip((0..).map_while(|index| table.get(index))) {
            let is_default = !own.is_hidden && symbol.home != Home::Undefined;
            symbol.version = match versions.get(&own.number) {
                Some(&Version::Default(name)) if !is_default => Some(Version::Other(name)),
                version => version.copied(),
            };
        }
    }
}
