//! `-b binary`: wraps a file's bytes in an object, so that no later phase knows the difference.

use object::elf;
use rcc_elf::{Encoder, FileHeader, SectionFlags, SectionHeader, SymbolTableBuilder, embedding_symbols};

use crate::target::Emulation;

/// An object whose `.data` is `contents`.
pub fn wrap(path: &[u8], contents: &[u8], emulation: Emulation) -> Vec<u8> {
    const DATA: u32 = 1;
    const STRINGS: u32 = 3;
    let class = emulation.class();
    let mut symbols = SymbolTableBuilder::new(class);
    for (name, symbol) in embedding_symbols(path, DATA, contents.len() as u64) {
        symbols.add(&name, symbol);
    }
    let name = symbols.names.add(b".data");

    let mut end = class.file_header_size() + 4 * class.section_header_size();
    let mut section = |kind, bytes: &[u8]| {
        let (offset, size) = (end, bytes.len() as u64);
        end += size;
        SectionHeader { kind, offset, size, align: 1, ..Default::default() }
    };
    let flags = SectionFlags::ALLOC | SectionFlags::WRITE;
    let sections = [
        SectionHeader::default(),
        SectionHeader { name, flags, ..section(elf::SHT_PROGBITS, contents) },
        SectionHeader { link: STRINGS, info: 1, ..section(elf::SHT_SYMTAB, &symbols.records) },
        section(elf::SHT_STRTAB, &symbols.names.0),
    ];

    let mut image = Vec::with_capacity(end as usize);
    let mut out = Encoder::new(class, &mut image);
    out.file_header(&FileHeader {
        kind: elf::ET_REL,
        machine: emulation.machine(),
        sections_offset: class.file_header_size(),
        section_count: sections.len() as u32,
        names_index: STRINGS,
        ..Default::default()
    });
    sections.iter().for_each(|header| out.section_header(header));
    [contents, &symbols.records, &symbols.names.0].iter().for_each(|bytes| out.bytes(bytes));
    image
}
