//! Writes the ELF container: groups, sections with their relocations, the tables and the headers.

use bstr::ByteSlice;
use object::elf;
use rcc_common::ids::IdVec;
use rcc_elf::{Class, Encoder, FileHeader, SectionFlags, SectionHeader, StringTable, word_bytes};

use super::groups::{self, Group};
use super::section_data::SectionData;
use super::symbol_table::SymbolTable;
use super::{Contents, Object, Relocation, compress};
use crate::arch::Processor;
use crate::error::error;
use crate::pages::Pages;
use crate::unit::{Attributes, Definition, Link, Section, SectionId, Unit};

/// The file as it grows. Its header and the null section's come first, and are filled last.
struct File {
    class: Class,
    body: Contents,
    headers: Vec<SectionHeader>,
    names: StringTable,
    /// Of `.symtab`, which follows the sections.
    symbols_index: u32,
}

impl File {
    fn align(&mut self, alignment: u64) -> u64 {
        let end = self.class.file_header_size() + self.body.size();
        // Only addresses need the full alignment; in the file, a page is enough for any reader.
        let offset = end.next_multiple_of(alignment.clamp(1, 4096));
        self.body.repeat(&[0], offset - end);
        offset
    }

    /// The header's size counts only for a section without contents.
    fn add(&mut self, header: SectionHeader, contents: impl Into<Contents>) {
        let contents = contents.into();
        let offset = if header.kind == elf::SHT_NULL { 0 } else { self.align(header.align) };
        self.headers.push(SectionHeader { offset, size: header.size.max(contents.size()), ..header });
        self.body.append(contents);
    }

    fn table(&mut self, name: &str, kind: elf::SectionType, align: u64, entry_size: u64) -> SectionHeader {
        SectionHeader { name: self.names.add(name.as_bytes()), kind, align, entry_size, ..Default::default() }
    }

    fn add_groups(
        &mut self,
        groups: &[Group],
        indexes: &IdVec<SectionId, u32>,
        sections: &IdVec<SectionId, SectionData>,
        symbols: &SymbolTable,
    ) {
        let name = if groups.is_empty() { 0 } else { self.names.add(b".group") };
        for group in groups {
            let members = group.members.iter().flat_map(|&member| {
                indexes[member]..=indexes[member] + u32::from(!sections[member].relocations.is_empty())
            });
            let flags = if group.is_comdat { elf::GRP_COMDAT.0 } else { 0 };
            let (link, info) = (self.symbols_index, symbols.indexes[group.signature]);
            let header = SectionHeader { name, link, info, ..self.table("", elf::SHT_GROUP, 4, 4) };
            self.add(header, word_bytes([flags].into_iter().chain(members)));
        }
    }

    /// Adds a section and its relocations.
    fn add_section(
        &mut self,
        section: &Section,
        link: u32,
        data: SectionData,
        symbols: &SymbolTable,
        has_addends: bool,
    ) {
        let Attributes { kind, flags, entry_size } = section.attributes;
        let (word, has_relocations) = (self.class.word_size(), !data.relocations.is_empty());
        let (prefix, relocations_kind) =
            if has_addends { (".rela", elf::SHT_RELA) } else { (".rel", elf::SHT_REL) };
        // A section's name is the tail of its relocation section's.
        let prefix = if has_relocations { prefix } else { "" };
        let long_name = self.names.add(&[prefix.as_bytes(), &section.key.name].concat());
        let header = SectionHeader {
            name: long_name + prefix.len() as u32,
            kind,
            flags,
            size: data.size,
            link,
            info: section.key.info,
            align: 1 << section.alignment_power,
            entry_size: if section.attributes.is_pointer_array() { word } else { entry_size },
            ..Default::default()
        };
        self.add(header, data.contents);
        if has_relocations {
            let header = SectionHeader {
                name: long_name,
                flags: SectionFlags::INFO_LINK | flags & SectionFlags::GROUP,
                link: self.symbols_index,
                // The null section is not among the headers, so their count is the index of the last.
                info: self.headers.len() as u32,
                ..self.table("", relocations_kind, word, self.class.relocation_size(has_addends))
            };
            self.add(header, encode_relocations(&data.relocations, symbols, self.class, has_addends));
        }
    }

    fn add_symbols(&mut self, symbols: SymbolTable) {
        let (index, word) = (self.symbols_index, self.class.word_size());
        let extended = symbols.builder.extended_indexes();
        let header = SectionHeader {
            link: index + 1 + u32::from(extended.is_some()),
            info: symbols.first_global,
            ..self.table(".symtab", elf::SHT_SYMTAB, word, self.class.symbol_size())
        };
        self.add(header, symbols.builder.records);
        if let Some(extended) = extended {
            let header = self.table(".symtab_shndx", elf::SHT_SYMTAB_SHNDX, 4, 4);
            self.add(SectionHeader { link: index, ..header }, extended);
        }
        let header = self.table(".strtab", elf::SHT_STRTAB, 1, 0);
        self.add(header, symbols.builder.names.0);
    }

    /// Adds the sections' names and all headers. `header` need not describe the tables.
    fn finish(mut self, header: FileHeader) -> Contents {
        let names_header = self.table(".shstrtab", elf::SHT_STRTAB, 1, 0);
        let names = std::mem::take(&mut self.names);
        self.add(names_header, names.0);
        let names_index = self.headers.len() as u32;
        let sections_offset = self.align(self.class.word_size());
        let header = FileHeader { sections_offset, section_count: names_index + 1, names_index, ..header };

        let (mut start, mut table) = (Vec::new(), Vec::new());
        Encoder::new(self.class, &mut start).file_header(&header);
        let mut out = Encoder::new(self.class, &mut table);
        [header.null_section()].iter().chain(&self.headers).for_each(|section| out.section_header(section));
        let mut contents = Contents::from(start);
        contents.append(self.body);
        contents.append(table.into());
        contents
    }
}

pub fn write(
    unit: &mut Unit,
    processor: &dyn Processor,
    mut sections: IdVec<SectionId, SectionData>,
) -> Object {
    let class = unit.conventions.class();
    let groups = groups::collect(unit);

    // Groups come first, as the gABI asks; each section is followed by its relocations.
    let mut next_index = 1 + groups.len() as u32;
    let indexes = sections.map(|data| {
        let index = next_index;
        next_index += 1 + u32::from(!data.relocations.is_empty());
        index
    });
    let symbols_index = next_index;

    let symbols = SymbolTable::build(unit, processor, &indexes, &groups);

    let (body, headers, names) = Default::default();
    let mut file = File { class, body, headers, names, symbols_index };
    file.add_groups(&groups, &indexes, &sections, &symbols);
    let mut needs_gnu_abi = symbols.needs_gnu_abi;
    for id in sections.ids() {
        let mut data = std::mem::take(&mut sections[id]);
        if let Some(compression) = unit.options.debug_compression {
            compress::compress(&mut unit.sections[id], &mut data, compression, class);
        }
        let link = link_of(unit, id, &indexes);
        let section = &unit.sections[id];
        needs_gnu_abi |= section.key.is_retained || section.has(SectionFlags::MEMORY_BINDING);
        file.add_section(section, link, data, &symbols, unit.conventions.has_explicit_addends);
    }
    file.add_symbols(symbols);

    let contents = file.finish(FileHeader {
        os_abi: if needs_gnu_abi { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE },
        kind: elf::ET_REL,
        machine: unit.conventions.machine,
        flags: processor.header_flags(),
        ..Default::default()
    });
    if contents.size() > class.max_address() {
        unit.report.error(None, error!("the object is past the 4 GiB that a 32-bit ELF file can hold"));
    }
    Object(contents)
}

fn link_of(unit: &mut Unit, id: SectionId, indexes: &IdVec<SectionId, u32>) -> u32 {
    let section = &unit.sections[id];
    match (section.link, &section.key.linked_to) {
        (Some(Link::Section(linked)), _) => indexes[linked],
        (Some(Link::Index(index)), _) => index,
        (None, None) => 0,
        (None, Some(name)) => match unit.symbols.find(name).map(|symbol| unit.symbols[symbol].definition) {
            Some(Definition::Address(linked, _)) => indexes[linked],
            _ => {
                let message =
                    error!("undefined linked-to symbol `{}' on section `{}'", name.as_bstr(), section.name());
                unit.report.error(None, message);
                0
            }
        },
    }
}

fn encode_relocations(
    relocations: &Pages<(u64, Relocation)>,
    symbols: &SymbolTable,
    class: Class,
    has_addends: bool,
) -> Vec<u8> {
    let mut records = Vec::with_capacity(relocations.len() * class.relocation_size(has_addends) as usize);
    let mut out = Encoder::new(class, &mut records);
    for &(offset, Relocation { kind, symbol, addend }) in relocations.iter() {
        let symbol = symbol.map_or(0, |id| symbols.indexes[id]);
        out.relocation(&rcc_elf::Relocation { offset, kind, symbol, addend: has_addends.then_some(addend) });
    }
    records
}
