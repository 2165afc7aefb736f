//! A symbol table with its names.

use bstr::BStr;
use object::{LittleEndian as LE, elf};
use rcc_common::prefetch;

use super::{Table, decode, string_at, wide};
use crate::{ElfSymbol, Home, SHN_X86_64_LCOMMON, read_u32};

#[derive(Clone, Copy, Default)]
pub struct SymbolTable<'a> {
    pub(super) records: Table<'a, elf::Sym32<LE>, elf::Sym64<LE>>,
    pub names: &'a [u8],
    pub(super) extended: &'a [u8],
    pub first_global: u32,
}

impl<'a> SymbolTable<'a> {
    #[inline]
    pub fn len(&self) -> u32 {
        self.records.len() as u32
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn globals(&self) -> std::ops::Range<u32> {
        self.first_global..self.len()
    }

    #[inline]
    pub fn prefetch_locals(&self) {
        self.records.prefetch_from(0);
    }

    #[inline]
    pub fn prefetch_globals(&self) {
        self.records.prefetch_from(self.first_global as usize);
    }

    /// For one who reads the names in order, which need not be their order in the string table.
    #[inline(always)]
    pub fn prefetch_after(&self, index: u32) {
        decode!(self.records, index as usize + 8, |raw| prefetch::text(self.names, raw.st_name.get(LE)));
    }

    /// The symbol at `index`, or the null one if there is none.
    #[inline(always)]
    pub fn get(&self, index: u32) -> ElfSymbol {
        decode!(self.records, index as usize, |raw| {
            prefetch::ahead(raw);
            ElfSymbol {
                name: raw.st_name.get(LE),
                binding: raw.st_bind(),
                kind: raw.st_type(),
                visibility: raw.st_visibility(),
                marks: raw.st_other.0 ^ raw.st_visibility().0,
                home: self.home(raw.st_shndx.get(LE), index),
                value: wide(raw.st_value.get(LE)),
                size: wide(raw.st_size.get(LE)),
            }
        })
        .unwrap_or_default()
    }

    #[inline(always)]
    fn home(&self, section: elf::SymbolSection, index: u32) -> Home {
        match section {
            elf::SHN_UNDEF => Home::Undefined,
            elf::SymbolSection(index @ 1..elf::SHN_LORESERVE) => Home::Section(index.into()),
            elf::SHN_COMMON => Home::Common,
            SHN_X86_64_LCOMMON => Home::LargeCommon,
            elf::SHN_XINDEX => Home::Section(read_u32(self.extended, index as usize * 4).unwrap_or(0)),
            _ => Home::Absolute,
        }
    }

    #[inline]
    pub fn name(&self, symbol: &ElfSymbol) -> &'a BStr {
        string_at(self.names, symbol.name)
    }

    #[inline]
    pub fn is_named(&self, symbol: &ElfSymbol, name: &[u8]) -> bool {
        let own = self.names.get(symbol.name as usize..).and_then(|rest| rest.strip_prefix(name));
        own.is_some_and(|rest| rest.first().is_none_or(|&byte| byte == 0))
    }
}
