//! Views of an ELF file's tables. Records are decoded as they are asked for; nothing is copied.

mod compressed;
mod relocations;
mod symbols;
mod versions;

use std::mem::offset_of;

use bstr::{BStr, ByteSlice};
pub use compressed::OLD_COMPRESSED_PREFIX;
use object::elf::{DynamicTag, FileType, Machine, OsAbi, SectionType};
use object::read::elf::{Dyn as _, FileHeader as _, SectionHeader as _};
use object::{LittleEndian as LE, Pod, elf};
use rcc_common::prefetch;
pub use relocations::Relocations;
pub use symbols::SymbolTable;
pub use versions::{SymbolVersion, SymbolVersions, Version};

use crate::{Class, ElfSymbol, Error, FileHeader, Home, ProgramHeader, Result, SectionFlags, SectionHeader};

/// A table of records in either class.
#[derive(Clone, Copy)]
enum Table<'a, Narrow, Wide> {
    Narrow(&'a [Narrow]),
    Wide(&'a [Wide]),
}

impl<'a, Narrow: Pod, Wide: Pod> Table<'a, Narrow, Wide> {
    fn new(class: Class, bytes: &'a [u8]) -> Self {
        match class {
            Class::Elf32 => Self::Narrow(records(bytes)),
            Class::Elf64 => Self::Wide(records(bytes)),
        }
    }

    #[inline]
    fn len(&self) -> usize {
        match self {
            Self::Narrow(records) => records.len(),
            Self::Wide(records) => records.len(),
        }
    }

    #[inline]
    fn prefetch_from(&self, index: usize) {
        match self {
            Self::Narrow(records) => prefetch::start(records.get(index..).unwrap_or_default()),
            Self::Wide(records) => prefetch::start(records.get(index..).unwrap_or_default()),
        }
    }
}

impl<Narrow, Wide> Default for Table<'_, Narrow, Wide> {
    fn default() -> Self {
        Self::Wide(&[])
    }
}

/// Decodes a record of a `Table` with one expression for both classes.
macro_rules! decode {
    ($table:expr, $index:expr, |$record:ident| $value:expr) => {
        match $table {
            Table::Narrow(records) => records.get($index).map(|$record| $value),
            Table::Wide(records) => records.get($index).map(|$record| $value),
        }
    };
}

use decode;

#[inline]
fn wide(value: impl Into<u64>) -> u64 {
    value.into()
}

fn records<T: Pod>(bytes: &[u8]) -> &[T] {
    object::pod::slice_from_bytes(bytes, bytes.len() / size_of::<T>()).map_or(&[], |(records, _)| records)
}

#[inline]
pub fn read_u32(bytes: &[u8], at: usize) -> Option<u32> {
    bytes.get(at..)?.first_chunk().copied().map(u32::from_le_bytes)
}

pub fn words(bytes: &[u8]) -> impl Iterator<Item = u32> + Clone {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes)
}

/// The string at `offset`, or an empty one if that is outside the table.
#[inline]
pub fn string_at(table: &[u8], offset: u32) -> &BStr {
    let rest = table.get(offset as usize..).unwrap_or_default();
    rest[..memchr::memchr(0, rest).unwrap_or(rest.len())].as_bstr()
}

#[derive(Clone, Copy, Default)]
pub struct ElfFile<'a> {
    pub data: &'a [u8],
    pub class: Class,
    pub kind: FileType,
    pub machine: Machine,
    pub flags: u32,
    headers: Table<'a, elf::SectionHeader32<LE>, elf::SectionHeader64<LE>>,
    section_names: &'a [u8],
}

impl<'a> ElfFile<'a> {
    /// The class, file type and machine, if `data` starts as an ELF file does.
    pub fn identify(data: &[u8]) -> Option<(Class, FileType, Machine)> {
        let (header, _) = object::pod::from_bytes::<elf::FileHeader32<LE>>(data).ok()?;
        let class = if header.e_ident.class == elf::ELFCLASS64 { Class::Elf64 } else { Class::Elf32 };
        (header.e_ident.magic == elf::ELFMAG).then(|| (class, header.e_type(LE), header.e_machine(LE)))
    }

    pub fn parse(data: &'a [u8]) -> Result<Self> {
        let (class, kind, machine) = Self::identify(data).ok_or(Error::NotElf)?;
        if data[offset_of!(elf::Ident, data)] == elf::ELFDATA2MSB.0 {
            return Err(Error::BigEndian);
        }
        macro_rules! read {
            ($header:ty, $table:path) => {
                <$header>::parse(data).and_then(|header| {
                    let headers = header.section_headers(header.endian()?, data)?;
                    let names = if headers.is_empty() { 0 } else { header.shstrndx(LE, data)? };
                    Ok((header.e_flags(LE).0, $table(headers), names))
                })
            };
        }
        let (flags, headers, names) = match class {
            Class::Elf32 => read!(elf::FileHeader32<LE>, Table::Narrow),
            Class::Elf64 => read!(elf::FileHeader64<LE>, Table::Wide),
        }
        .map_err(Error::Damaged)?;
        let mut file = Self { data, class, kind, machine, flags, headers, section_names: &[] };
        file.section_names = file.contents_at(names)?;
        Ok(file)
    }

    #[inline]
    pub fn section_count(&self) -> u32 {
        self.headers.len() as u32
    }

    /// The header at `index`, or a null one if there is none.
    #[inline(always)]
    pub fn section(&self, index: u32) -> SectionHeader {
        decode!(self.headers, index as usize, |raw| SectionHeader {
            name: raw.sh_name.get(LE),
            kind: raw.sh_type.get(LE),
            flags: SectionFlags::from_bits_retain(raw.sh_flags(LE).0 as u32),
            address: wide(raw.sh_addr.get(LE)),
            offset: wide(raw.sh_offset.get(LE)),
            size: wide(raw.sh_size.get(LE)),
            link: raw.sh_link.get(LE),
            info: raw.sh_info.get(LE),
            align: wide(raw.sh_addralign.get(LE)),
            entry_size: wide(raw.sh_entsize.get(LE)),
        })
        .unwrap_or_default()
    }

    #[inline]
    pub fn sections(&self) -> impl DoubleEndedIterator<Item = (u32, SectionHeader)> {
        self.headers.prefetch_from(0);
        (0..self.section_count()).map(|index| {
            decode!(self.headers, index as usize, |raw| prefetch::ahead(raw));
            (index, self.section(index))
        })
    }

    pub fn find(&self, kind: SectionType) -> Option<SectionHeader> {
        (0..self.section_count()).rev().map(|index| self.section(index)).find(|header| header.kind == kind)
    }

    #[inline]
    pub fn section_name(&self, header: &SectionHeader) -> &'a BStr {
        string_at(self.section_names, header.name)
    }

    #[inline]
    pub fn prefetch_header(&self, index: u32) {
        decode!(self.headers, index as usize, |raw| prefetch::ends(object::pod::bytes_of(raw)));
    }

    #[inline]
    pub fn prefetch_name(&self, header: &SectionHeader) {
        prefetch::text(self.section_names, header.name);
    }

    /// Tests a name without measuring it.
    #[inline]
    pub fn is_named(&self, header: &SectionHeader, prefix: &[u8]) -> bool {
        self.section_names.get(header.name as usize..).is_some_and(|name| name.starts_with(prefix))
    }

    #[inline]
    pub fn contents(&self, header: &SectionHeader) -> Result<&'a [u8]> {
        if matches!(header.kind, elf::SHT_NOBITS | elf::SHT_NULL) || header.size == 0 {
            return Ok(&[]);
        }
        let rest = self.data.get(header.offset as usize..);
        rest.and_then(|rest| rest.get(..header.size as usize)).ok_or_else(|| self.truncated(header))
    }

    #[cold]
    fn truncated(&self, header: &SectionHeader) -> Error {
        Error::Truncated(self.section_name(header).into())
    }

    pub fn contents_at(&self, index: u32) -> Result<&'a [u8]> {
        self.contents(&self.section(index))
    }

    /// The contents of the section of type `kind`, or nothing.
    pub fn contents_of(&self, kind: SectionType) -> Result<&'a [u8]> {
        self.contents(&self.find(kind).unwrap_or_default())
    }

    /// The same, with the string table that it links to.
    pub fn table_with_strings(&self, kind: SectionType) -> Result<(&'a [u8], &'a [u8])> {
        let Some(header) = self.find(kind) else { return Ok((&[], &[])) };
        Ok((self.contents(&header)?, self.contents_at(header.link)?))
    }

    /// The `SHT_SYMTAB` or `SHT_DYNSYM` table, which may be empty.
    pub fn symbols(&self, kind: SectionType) -> Result<SymbolTable<'a>> {
        let header = self.find(kind).unwrap_or_default();
        let records = Table::new(self.class, self.contents(&header)?);
        let is_extended = self.section_count() >= elf::SHN_LORESERVE.into();
        Ok(SymbolTable {
            records,
            names: self.contents_at(header.link)?,
            extended: if is_extended { self.contents_of(elf::SHT_SYMTAB_SHNDX)? } else { &[] },
            first_global: header.info.min(records.len() as u32),
        })
    }

    #[inline]
    pub fn relocations(&self, header: &SectionHeader) -> Result<Relocations<'a>> {
        Ok(Relocations::new(self.class, header.kind == elf::SHT_RELA, self.contents(header)?))
    }

    /// The tags and values of the dynamic section.
    pub fn dynamic_entries(&self) -> Result<impl Iterator<Item = (DynamicTag, u64)> + use<'a>> {
        let table =
            Table::<elf::Dyn32<LE>, elf::Dyn64<LE>>::new(self.class, self.contents_of(elf::SHT_DYNAMIC)?);
        let entry = move |index: usize| decode!(table, index, |raw| (raw.d_tag(LE), wide(raw.d_val(LE))));
        Ok((0..).map_while(entry).take_while(|&(tag, _)| tag != elf::DT_NULL))
    }

    /// No file says how a variable is aligned, but its address and its section set a bound.
    pub fn alignment_of(&self, symbol: &ElfSymbol) -> u64 {
        let bound = if let Home::Section(index) = symbol.home { self.section(index).align } else { 1 };
        1 << (symbol.value | bound.max(1) | 1 << 32).trailing_zeros()
    }

    pub fn segments(&self) -> Result<impl Iterator<Item = ProgramHeader> + use<'a>> {
        let data = self.data;
        let table = match self.class {
            Class::Elf32 => elf::FileHeader32::parse(data)
                .and_then(|header| header.program_headers(LE, data))
                .map(Table::Narrow),
            Class::Elf64 => elf::FileHeader64::parse(data)
                .and_then(|header| header.program_headers(LE, data))
                .map(Table::Wide),
        }
        .map_err(Error::Damaged)?;
        Ok((0..).map_while(move |index: usize| {
            decode!(table, index, |raw| ProgramHeader {
                kind: raw.p_type.get(LE),
                flags: raw.p_flags.get(LE),
                offset: wide(raw.p_offset.get(LE)),
                address: wide(raw.p_vaddr.get(LE)),
                load_address: wide(raw.p_paddr.get(LE)),
                file_size: wide(raw.p_filesz.get(LE)),
                memory_size: wide(raw.p_memsz.get(LE)),
                align: wide(raw.p_align.get(LE)),
            })
        }))
    }

    pub fn os_abi(&self) -> OsAbi {
        self.data.get(offset_of!(elf::Ident, os_abi)).map_or(elf::ELFOSABI_NONE, |&byte| OsAbi(byte))
    }

    pub fn header(&self) -> FileHeader {
        let table = Table::<elf::FileHeader32<LE>, elf::FileHeader64<LE>>::new(self.class, self.data);
        decode!(table, 0, |raw| FileHeader {
            os_abi: raw.e_ident.os_abi,
            abi_version: raw.e_ident.abi_version,
            kind: self.kind,
            machine: self.machine,
            entry: wide(raw.e_entry.get(LE)),
            flags: self.flags,
            segments_offset: wide(raw.e_phoff.get(LE)),
            segment_count: self.segments().map_or(0, |segments| segments.count() as u32),
            sections_offset: wide(raw.e_shoff.get(LE)),
            section_count: self.section_count(),
            names_index: raw.shstrndx(LE, self.data).unwrap_or(0),
        })
        .unwrap_or_default()
    }
}
