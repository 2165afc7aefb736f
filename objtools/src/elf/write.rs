//! Writes an edited ELF file, with new symbol and string tables.

use std::borrow::Cow;
use std::io::{self, Read, Write};

use anyhow::{Context, Result, ensure};
use object::elf;
use rcc_elf::{
    ElfSymbol, Encoder, FileHeader, Home, Relocation, SectionFlags, SectionHeader, StringTable,
    SymbolTableBuilder, word_bytes,
};

use super::{File, Section, Symbol, layout};

/// A file that is ready to write. The sections that did not change are still borrowed from the input.
pub struct Placed<'a> {
    /// Each stretch of bytes with its offset, in order.
    pieces: Vec<(u64, Cow<'a, [u8]>)>,
}

impl Placed<'_> {
    pub fn write_to(&self, out: &mut impl Write) -> io::Result<()> {
        let mut position = 0;
        for (offset, bytes) in &self.pieces {
            io::copy(&mut io::repeat(0).take(offset.saturating_sub(position)), out)?;
            let overlap = position.saturating_sub(*offset) as usize;
            out.write_all(bytes.get(overlap..).unwrap_or_default())?;
            position = position.max(offset + bytes.len() as u64);
        }
        Ok(())
    }
}

impl<'a> File<'a> {
    pub fn place(&self) -> Result<Placed<'a>> {
        let class = self.machine.class;
        // Another processor's symbols and relocations may hold what would not survive.
        ensure!(
            self.machine.format_name().is_some(),
            "cannot edit a file for this processor (e_machine {})",
            self.machine.number
        );
        self.refuse_grown_segments()?;
        let kept: Vec<usize> = (1..self.sections.len())
            .filter(|&index| !self.sections[index].removed && !self.sections[index].is_table())
            .collect();
        let section_numbers = renumber(self.sections.len(), &kept);
        let remaining = (1..self.symbols.len()).filter(|&index| !self.symbols[index].removed);
        let (mut symbols, globals): (Vec<usize>, Vec<usize>) =
            remaining.partition(|&index| self.symbols[index].binding == elf::STB_LOCAL);
        let locals = symbols.len();
        symbols.extend(globals);
        let symbol_numbers = renumber(self.symbols.len(), &symbols);
        let symbol_table = kept.len() as u32 + 1;

        let mut sections = vec![Section::default()];
        for &index in &kept {
            sections.push(self.renumbered(
                &self.sections[index],
                &section_numbers,
                &symbol_numbers,
                symbol_table,
            )?);
        }
        if !symbols.is_empty() || sections.iter().any(|section| section.link == symbol_table) {
            sections.extend(self.symbol_tables(&symbols, locals, &section_numbers, symbol_table));
        }
        sections.push(Section::new(b".shstrtab", elf::SHT_STRTAB, &[]));
        let mut names = StringTable::default();
        let name_offsets = Vec::from_iter(sections.iter().map(|section| names.add(&section.name)));
        sections.pop();
        sections.push(Section::new(b".shstrtab", elf::SHT_STRTAB, names.0));

        let mut segments = self.segments.clone();
        layout::trim_segments(&self.sections, &mut segments);
        let headers_end = class.file_header_size() + class.program_header_size() * segments.len() as u64;
        let table_offset =
            layout::place(&mut sections, &mut segments, headers_end)?.next_multiple_of(class.word_size());
        let header = FileHeader {
            kind: self.kind,
            machine: self.machine.number,
            entry: self.entry,
            flags: self.machine.flags,
            segments_offset: class.file_header_size(),
            segment_count: segments.len() as u32,
            sections_offset: table_offset,
            section_count: sections.len() as u32,
            names_index: sections.len() as u32 - 1,
            ..self.source.map(|source| source.header()).unwrap_or_default()
        };
        let (mut start, mut table) = (Vec::new(), Vec::new());
        let mut out = Encoder::new(class, &mut start);
        out.file_header(&header);
        segments.iter().for_each(|segment| out.program_header(segment));
        let mut out = Encoder::new(class, &mut table);
        out.section_header(&header.null_section());
        sections
            .iter()
            .zip(name_offsets)
            .skip(1)
            .for_each(|(section, name)| out.section_header(&section.header(name)));

        let mut pieces = vec![(0, start.into()), (table_offset, table.into())];
        let filled = sections.into_iter().filter(|section| !section.bytes.is_empty());
        pieces.extend(filled.map(|section| (section.offset, section.bytes)));
        pieces.sort_by_key(|&(offset, _)| offset);
        Ok(Placed { pieces })
    }

    /// Loaded sections keep their offsets, which leaves no room for bytes in one that had none.
    fn refuse_grown_segments(&self) -> Result<()> {
        let Some(source) = self.source.filter(|_| !self.segments.is_empty()) else { return Ok(()) };
        for ((_, old), new) in source.sections().zip(&self.sections) {
            ensure!(
                old.kind != elf::SHT_NOBITS || new.bytes.is_empty() || new.removed || !new.is_allocated(),
                "section '{}' of a linked file can be given contents only with -O binary, ihex or srec",
                new.name.escape_ascii()
            );
        }
        Ok(())
    }

    /// A section with each index in it changed to the new one. Index 0 stands for what was removed.
    fn renumbered(
        &self,
        old: &Section<'a>,
        sections: &[u32],
        symbols: &[u32],
        symbol_table: u32,
    ) -> Result<Section<'a>> {
        let new =
            |numbers: &[u32], index: usize| numbers.get(index).copied().context("an index is out of range");
        let mut section = old.clone();
        let uses_symbols =
            self.sections.get(old.link as usize).is_some_and(|linked| linked.kind == elf::SHT_SYMTAB);
        section.link = match uses_symbols {
            // A static program's own relocations name no symbols, so they do not keep an empty table alive.
            true if old.is_allocated() && symbols.iter().all(|&number| number == 0) => 0,
            true if old.is_relocations() || old.kind == elf::SHT_GROUP => symbol_table,
            // Other tables, such as LLVM's `.llvm_addrsig`, keep the old numbers; linkers skip one with no link.
            true => 0,
            false => new(sections, old.link as usize)?,
        };
        if old.kind == elf::SHT_GROUP {
            let members = old.members().map(|member| new(sections, member)).collect::<Result<Vec<_>>>()?;
            let members = members.into_iter().filter(|&member| member != 0);
            section.bytes = word_bytes(rcc_elf::words(&old.bytes).take(1).chain(members)).into();
            section.size = section.bytes.len() as u64;
            section.info = new(symbols, old.info as usize)?;
        } else if old.is_relocations() || old.has(SectionFlags::INFO_LINK) {
            section.info = new(sections, old.info as usize)?;
        }
        if old.is_static_relocations() && uses_symbols {
            let mut out = Encoder::new(self.machine.class, &mut section.bytes.to_mut()[..]);
            for record in old.relocations(self.machine) {
                out.relocation(&Relocation { symbol: new(symbols, record.symbol as usize)?, ..record });
            }
        }
        Ok(section)
    }

    fn symbol_tables(
        &self,
        order: &[usize],
        locals: usize,
        sections: &[u32],
        own_number: u32,
    ) -> Vec<Section<'static>> {
        let class = self.machine.class;
        let mut builder = SymbolTableBuilder::new(class);
        for symbol in order.iter().map(|&index| &self.symbols[index]) {
            let home = match symbol.home {
                Home::Section(index) => Home::Section(sections[index as usize]),
                other => other,
            };
            let &Symbol { binding, kind, visibility, marks, value, size, .. } = symbol;
            builder.add(
                &symbol.name,
                ElfSymbol { name: 0, binding, kind, visibility, marks, home, value, size },
            );
        }
        let extended = builder.extended_indexes().map(|indexes| Section {
            link: own_number,
            align: 4,
            entry_size: 4,
            ..Section::new(b".symtab_shndx", elf::SHT_SYMTAB_SHNDX, indexes)
        });
        let table = Section {
            link: own_number + 1,
            info: locals as u32 + 1,
            align: class.word_size(),
            entry_size: class.symbol_size(),
            ..Section::new(b".symtab", elf::SHT_SYMTAB, builder.records)
        };
        [table, Section::new(b".strtab", elf::SHT_STRTAB, builder.names.0)]
            .into_iter()
            .chain(extended)
            .collect()
    }
}

impl Section<'_> {
    fn header(&self, name: u32) -> SectionHeader {
        let &Self { kind, flags, address, offset, size, link, info, align, entry_size, .. } = self;
        SectionHeader { name, kind, flags, address, offset, size, link, info, align, entry_size }
    }
}

/// For each old index the new one, given the old indices in their new order.
fn renumber(count: usize, order: &[usize]) -> Vec<u32> {
    let mut numbers = vec![0; count.max(1)];
    order.iter().zip(1..).for_each(|(&old, new)| numbers[old] = new);
    numbers
}
