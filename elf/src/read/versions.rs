//! Symbol versions: those that a file defines, those that it needs, and the one that each symbol has.

use bstr::BStr;
use object::{LittleEndian as LE, Pod, elf};

use super::{ElfFile, string_at};
use crate::Result;

#[derive(Clone, Copy)]
pub struct Version<'a> {
    /// What `SymbolVersion::number` calls it.
    pub number: u16,
    pub flags: elf::VersionFlags,
    pub hash: u32,
    pub name: &'a BStr,
}

/// `.gnu.version`, which may be empty.
#[derive(Clone, Copy)]
pub struct SymbolVersions<'a>(&'a [[u8; 2]]);

#[derive(Clone, Copy)]
pub struct SymbolVersion {
    pub number: u16,
    /// A definition does not answer to its plain name.
    pub is_hidden: bool,
}

impl SymbolVersions<'_> {
    #[inline]
    pub fn get(&self, symbol: u32) -> Option<SymbolVersion> {
        let entry = u16::from_le_bytes(*self.0.get(symbol as usize)?);
        Some(SymbolVersion {
            number: entry & elf::VERSYM_VERSION,
            is_hidden: entry & elf::VERSYM_HIDDEN.0 != 0,
        })
    }
}

impl<'a> ElfFile<'a> {
    pub fn symbol_versions(&self) -> Result<SymbolVersions<'a>> {
        Ok(SymbolVersions(self.contents_of(elf::SHT_GNU_VERSYM)?.as_chunks().0))
    }

    /// Each version that the file defines, with the names of its parents.
    pub fn version_definitions(
        &self,
    ) -> Result<impl Iterator<Item = (Version<'a>, impl Iterator<Item = &'a BStr> + use<'a>)> + use<'a>> {
        let (table, strings) = self.table_with_strings(elf::SHT_GNU_VERDEF)?;
        Ok(chain(table, 0, |raw: &elf::Verdef<LE>| raw.vd_next.get(LE)).map(move |(raw, bytes)| {
            let mut names = chain(bytes, raw.vd_aux.get(LE), |raw: &elf::Verdaux<LE>| raw.vda_next.get(LE))
                .take(raw.vd_cnt.get(LE).into())
                .map(move |(raw, _)| string_at(strings, raw.vda_name.get(LE)));
            let version = Version {
                number: raw.vd_ndx.get(LE).0 & elf::VERSYM_VERSION,
                flags: raw.vd_flags.get(LE),
                hash: raw.vd_hash.get(LE),
                name: names.next().unwrap_or_default(),
            };
            (version, names)
        }))
    }

    /// Each library that the file needs versions of, with those versions.
    pub fn version_needs(
        &self,
    ) -> Result<impl Iterator<Item = (&'a BStr, impl Iterator<Item = Version<'a>> + use<'a>)> + use<'a>> {
        let (table, strings) = self.table_with_strings(elf::SHT_GNU_VERNEED)?;
        Ok(chain(table, 0, |raw: &elf::Verneed<LE>| raw.vn_next.get(LE)).map(move |(raw, bytes)| {
            let versions = chain(bytes, raw.vn_aux.get(LE), |raw: &elf::Vernaux<LE>| raw.vna_next.get(LE))
                .take(raw.vn_cnt.get(LE).into())
                .map(move |(raw, _)| Version {
                    number: raw.vna_other.get(LE).0 & elf::VERSYM_VERSION,
                    flags: raw.vna_flags.get(LE),
                    hash: raw.vna_hash.get(LE),
                    name: string_at(strings, raw.vna_name.get(LE)),
                });
            (string_at(strings, raw.vn_file.get(LE)), versions)
        }))
    }
}

/// Walks records from `start`, each of which gives the distance to the next. Yields each with the bytes from it on.
fn chain<T: Pod>(bytes: &[u8], start: u32, next: impl Fn(&T) -> u32) -> impl Iterator<Item = (&T, &[u8])> {
    fn at<T: Pod>(bytes: &[u8], distance: u32) -> Option<(&T, &[u8])> {
        let bytes = bytes.get(distance as usize..)?;
        Some((object::pod::from_bytes(bytes).ok()?.0, bytes))
    }
    std::iter::successors(at(bytes, start), move |&(record, bytes)| match next(record) {
        0 => None,
        distance => at(bytes, distance),
    })
}
