//! Reads an ELF file into the editable form.

use anyhow::{Result, ensure};
use bstr::ByteSlice;
use object::elf;
use rcc_elf::archive::is_archive;
use rcc_elf::{ElfFile, Home, ProgramHeader};

use super::{File, Machine, Section, Symbol};

impl<'a> File<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<File<'a>> {
        ensure!(!is_archive(bytes), "archives are not supported; extract the members with ar");
        let source = ElfFile::parse(bytes)?;
        let segments = Vec::from_iter(source.segments()?);
        let section = |(_, header)| {
            let mut section = Section {
                name: source.section_name(&header).as_bytes().into(),
                bytes: source.contents(&header)?.into(),
                kind: header.kind,
                flags: header.flags,
                address: header.address,
                offset: header.offset,
                size: header.size,
                link: header.link,
                info: header.info,
                align: header.align,
                entry_size: header.entry_size,
                ..Section::default()
            };
            section.load_address = load_address(&section, &segments);
            Ok(section)
        };
        Ok(File {
            source: Some(source),
            records: None,
            machine: Machine { class: source.class, number: source.machine, flags: source.flags },
            kind: source.kind,
            entry: source.header().entry,
            sections: source.sections().map(section).collect::<Result<_>>()?,
            symbols: read_symbols(&source, elf::SHT_SYMTAB)?,
            segments,
        })
    }
}

pub(super) fn read_symbols<'a>(source: &ElfFile<'a>, kind: elf::SectionType) -> Result<Vec<Symbol<'a>>> {
    let table = source.symbols(kind)?;
    let mut symbols = Vec::with_capacity(table.len() as usize);
    for index in 0..table.len() {
        let raw = table.get(index);
        let is_sound = (raw.name as usize) < table.names.len().max(1)
            && !matches!(raw.home, Home::Section(section) if section >= source.section_count());
        ensure!(is_sound, "file is damaged: the name or section of symbol {index} is out of range");
        symbols.push(Symbol {
            name: table.name(&raw).as_bytes().into(),
            value: raw.value,
            size: raw.size,
            kind: raw.kind,
            binding: raw.binding,
            visibility: raw.visibility,
            marks: raw.marks,
            home: raw.home,
            ..Symbol::default()
        });
    }
    Ok(symbols)
}

/// ELF gives load addresses only to segments. A linker that does not care leaves them all at zero.
fn load_address(section: &Section, segments: &[ProgramHeader]) -> u64 {
    let loads = || segments.iter().filter(|segment| segment.kind == elf::PT_LOAD);
    let are_unset = loads().count() > 1 && segments.iter().all(|segment| segment.load_address == 0);
    let reserves =
        |segment: &&ProgramHeader| section.address.wrapping_sub(segment.address) < segment.memory_size;
    if section.is_allocated() && !section.has_contents() && !are_unset {
        let distance =
            loads().find(reserves).map(|segment| segment.load_address.wrapping_sub(segment.address));
        return section.address.wrapping_add(distance.unwrap_or(0));
    }
    match loads().find(|segment| section.is_in(segment)) {
        Some(segment) if !are_unset => segment.load_address.wrapping_add(section.offset - segment.offset),
        _ => section.address,
    }
}
