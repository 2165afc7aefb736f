//! The frame of an ELF file: its header, the program and section headers, and the place in the file of
//! each section that no segment loads.

use object::elf;
use rcc_elf::{
    Encoder, FileHeader, Home, SectionFlags as Flags, SectionHeader, StringTable, align_up, word_bytes,
};

use super::parts::{Content, Part};
use super::{Writer, compress};
use crate::diagnostic::{Result, error, warning};
use crate::ids::{OutputId, SectionId};
use crate::options::OutputKind;
use crate::program::Reference;
use crate::resolve::bind::Place;
use crate::scan::Problem;
use crate::script::expr::number;
use crate::synthetic::Synthetic;

const COMMENT: &str = ".comment";

/// The file as far as it is laid out.
struct Frame<'a> {
    headers: Vec<SectionHeader>,
    names: StringTable,
    parts: Vec<Part<'a>>,
    end: u64,
}

impl<'a> Frame<'a> {
    /// Adds a section at `offset`, or else at the end. Its parts count from its start.
    fn add(
        &mut self,
        name: &[u8],
        mut header: SectionHeader,
        offset: Option<u64>,
        parts: impl IntoIterator<Item = Part<'a>>,
    ) {
        header.name = self.names.add(name);
        header.offset = offset.unwrap_or_else(|| align_up(self.end, header.align).max(self.end));
        if header.kind != elf::SHT_NOBITS {
            self.end = self.end.max(header.offset.saturating_add(header.size));
            self.parts.extend(
                parts
                    .into_iter()
                    .filter(|part| part.size != 0)
                    .map(|part| Part { offset: header.offset.saturating_add(part.offset), ..part }),
            );
        }
        self.headers.push(header);
    }

    /// Adds a table whose parts follow each other from `start`.
    fn add_table(
        &mut self,
        name: &[u8],
        header: SectionHeader,
        start: u64,
        contents: impl Iterator<Item = (u64, Content<'a>)>,
    ) {
        let mut end = start;
        let mut part = |(size, content)| {
            end += size;
            Part { offset: end - size, size, content }
        };
        let parts: Vec<_> = contents.map(&mut part).collect();
        self.add(name, SectionHeader { size: end, ..header }, None, parts);
    }
}

impl<'a> Writer<'a> {
    pub(super) fn elf_file(&self, problems: &mut Vec<Problem>) -> Result<(Vec<Part<'a>>, u64)> {
        let (program, layout) = (self.placed.program, self.placed.layout);
        let class = program.class;
        let mut frame = Frame {
            headers: vec![SectionHeader::default()],
            names: StringTable::default(),
            parts: Vec::new(),
            end: layout.segments.loaded_size,
        };
        let mut compressed = compress::debug_sections(self, problems)?;
        let mut comment = self.get_comment();
        let has_section_headers = !program.options.sections.no_section_headers;
        for &id in &self.numbering.order {
            let (output, mut header) = (&layout.plan.outputs[id], self.section_header(id));
            if !has_section_headers && !header.flags.contains(Flags::ALLOC) {
                continue;
            }
            let mut parts = match output.first.filter(|_| output.kind == elf::SHT_GROUP) {
                Some(group) => vec![Part::bytes(0, self.group(group, &mut header))],
                None if let Some(pieces) = compressed.remove(&id) => {
                    (header.size, header.align, header.flags) =
                        (0, class.word_size(), header.flags | Flags::COMPRESSED);
                    let part = |bytes: Vec<u8>| {
                        header.size += bytes.len() as u64;
                        Part::bytes(header.size - bytes.len() as u64, bytes)
                    };
                    pieces.into_iter().map(part).collect()
                }
                None if output.kind == elf::SHT_NOBITS => Vec::new(),
                None => self.section_parts(id),
            };
            if output.name == COMMENT
                && output.kind == elf::SHT_PROGBITS
                && let Some(text) = comment.take()
                && !header.flags.contains(Flags::ALLOC)
            {
                let part = Part::bytes(header.size, text);
                header.size += part.size;
                parts.push(part);
            }
            frame.add(output.name, header, layout.segments.offsets[id], parts);
            self.add_relocations(&mut frame, id);
        }
        if !has_section_headers {
            frame.parts.push(self.encode_leading_headers(&self.file_header()));
            return Ok((frame.parts, frame.end));
        }
        self.add_symbols(&mut frame)?;
        if let Some(text) = comment {
            let header = SectionHeader {
                kind: elf::SHT_PROGBITS,
                flags: Flags::MERGE | Flags::STRINGS,
                size: text.len() as u64,
                align: 1,
                entry_size: 1,
                ..Default::default()
            };
            frame.add(COMMENT.as_bytes(), header, None, [Part::bytes(0, text)]);
        }
        let name = frame.names.add(b".shstrtab");
        let names = std::mem::take(&mut frame.names).0;
        let header =
            SectionHeader { kind: elf::SHT_STRTAB, size: names.len() as u64, align: 1, ..Default::default() };
        frame.add(b"", header, None, [Part::bytes(0, names)]);
        let names_index = frame.headers.len() - 1;
        frame.headers[names_index].name = name;

        let header = FileHeader {
            sections_offset: align_up(frame.end, class.word_size()).max(frame.end),
            section_count: frame.headers.len() as u32,
            names_index: names_index as u32,
            ..self.file_header()
        };
        frame.headers[0] = header.null_section();
        let mut table = Vec::with_capacity(frame.headers.len() * class.section_header_size() as usize);
        let mut out = Encoder::new(class, &mut table);
        frame.headers.iter().for_each(|header| out.section_header(header));
        let size = header.sections_offset.saturating_add(table.len() as u64);
        frame
            .parts
            .extend([self.encode_leading_headers(&header), Part::bytes(header.sections_offset, table)]);
        Ok((frame.parts, size))
    }

    /// The file header and the program headers.
    fn encode_leading_headers(&self, header: &FileHeader) -> Part<'a> {
        let segments = &self.placed.layout.segments;
        let mut bytes = vec![0; segments.header_size(self.placed.program) as usize];
        let mut out = Encoder::new(self.placed.program.class, &mut bytes[..]);
        out.file_header(header);
        segments.all.iter().for_each(|segment| out.program_header(segment));
        Part::bytes(0, bytes)
    }

    /// The string that names the linker. It is added after layout, so that no address in a script can depend on it.
    fn get_comment(&self) -> Option<Vec<u8>> {
        let program = self.placed.program;
        let is_omitted = program.mode.is_relocatable()
            || program.options.sections.linker_version == Some(false)
            || program.rules.discards(COMMENT.as_bytes());
        (!is_omitted).then(|| [crate::LINKER_VERSION.as_bytes(), b"\0"].concat())
    }

    fn file_header(&self) -> FileHeader {
        let (program, segments) = (self.placed.program, &self.placed.layout.segments.all);
        let uses_extensions =
            program.resolution.objects.iter().any(|object| object.file.elf.os_abi() == elf::ELFOSABI_GNU);
        FileHeader {
            os_abi: if uses_extensions { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE },
            kind: match program.mode.kind {
                OutputKind::Relocatable => elf::ET_REL,
                OutputKind::FixedAddress => elf::ET_EXEC,
                // A PIE that is given a base address must be loaded there.
                OutputKind::Pie
                    if program.segment_start("text-segment".into()).is_some_and(|base| base != 0) =>
                {
                    elf::ET_EXEC
                }
                OutputKind::Pie | OutputKind::Shared => elf::ET_DYN,
            },
            machine: program.inputs.emulation.machine(),
            entry: self.entry(),
            flags: program.processor.conventions.header_flags,
            segments_offset: program.class.file_header_size(),
            segment_count: segments.len() as u32,
            ..Default::default()
        }
    }

    fn entry(&self) -> u64 {
        let (placed, program) = (&self.placed, self.placed.program);
        let name =
            program.options.symbols.entry.as_ref().map(|name| name.as_ref()).or(program.inputs.script.entry);
        let text = placed
            .layout
            .plan
            .find(b".text")
            .filter(|&id| {
                placed.layout.plan.outputs[id].first.is_some()
                    || placed.layout.addresses.outputs[id].is_emitted
            })
            .map(|id| placed.layout.addresses.outputs[id]);
        let fallback = text.filter(|_| program.mode.is_executable()).map_or(0, |text| text.address);
        let Some(name) = name else { return fallback };
        let defined = program
            .find(name)
            .filter(|binding| !matches!(binding.place, Place::Undefined | Place::Library(_)));
        defined.and_then(|binding| placed.definition(&binding, 0)).or_else(|| number(name)).unwrap_or_else(
            || {
                let digits = program.class.word_size() as usize * 2;
                let outcome = if text.is_some() {
                    format!("defaulting to {fallback:0digits$x}")
                } else {
                    "not setting start address".into()
                };
                if !program.mode.is_relocatable() {
                    program.log.add(crate::report::explain_missing_entry(
                        program,
                        name,
                        warning!("cannot find entry symbol {name}; {outcome}"),
                    ));
                }
                fallback
            },
        )
    }

    fn symbol_table_index(&self) -> u32 {
        if self.symbols.blocks.is_empty() { 0 } else { self.numbering.next }
    }

    fn section_header(&self, id: OutputId) -> SectionHeader {
        let (program, tables, layout) = (self.placed.program, self.placed.tables, self.placed.layout);
        let (output, extent) = (&layout.plan.outputs[id], layout.addresses.outputs[id]);
        let index =
            |section: SectionId| if let Home::Section(index) = self.home_of(section) { index } else { 0 };
        let table = |which: Synthetic| if tables.has(program, which) { index(which.id()) } else { 0 };
        let mut flags = output.flags;
        flags.set(Flags::ALLOC, extent.is_allocated);
        let (link, info) = match output.kind {
            elf::SHT_HASH | elf::SHT_GNU_HASH | elf::SHT_GNU_VERSYM => (table(Synthetic::Symbols), 0),
            elf::SHT_DYNSYM => (table(Synthetic::Strings), 1),
            elf::SHT_DYNAMIC => (table(Synthetic::Strings), 0),
            elf::SHT_GNU_VERDEF => (table(Synthetic::Strings), tables.version_counts.definitions),
            elf::SHT_GNU_VERNEED => (table(Synthetic::Strings), tables.version_counts.needed_files),
            elf::SHT_REL | elf::SHT_RELA => {
                let holds_others =
                    tables.relocation_tables(program).any(|table| program.rules.output_of(table) == Some(id));
                let is_for_plt = !holds_others && table(Synthetic::GotPlt) != 0;
                flags.set(Flags::INFO_LINK, is_for_plt);
                let symbols = if program.mode.is_dynamic {
                    table(Synthetic::Symbols)
                } else {
                    self.symbol_table_index()
                };
                (symbols, if is_for_plt { table(Synthetic::GotPlt) } else { 0 })
            }
            _ if let Some(memory) =
                output.first.and_then(|first| program.section(first).memory_kind(program.resolution)) =>
            {
                (0, memory)
            }
            _ if output.has(Flags::LINK_ORDER) => {
                let described = output.first.and_then(|first| program.linked_section(first)).map_or(0, index);
                flags.set(Flags::LINK_ORDER, described != 0 || program.mode.is_relocatable());
                (described, 0)
            }
            _ => (0, 0),
        };
        let is_array =
            matches!(output.kind, elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY | elf::SHT_PREINIT_ARRAY);
        let entry_size = if is_array { program.class.word_size() } else { output.entry_size };
        SectionHeader {
            kind: output.kind,
            flags,
            address: extent.address,
            size: extent.size,
            link,
            info,
            align: extent.align,
            entry_size,
            ..Default::default()
        }
    }

    /// The contents of a group that stays one, with its members renumbered.
    fn group(&self, id: SectionId, header: &mut SectionHeader) -> Vec<u8> {
        let program = self.placed.program;
        let (section, object) = (program.section(id), program.object(program.section(id).object));
        let Some(group) = object.file.group(&object.file.elf.section(section.index)) else {
            return Vec::new();
        };
        let output_of = |member| {
            program.rules.output_of(member).filter(|_| self.placed.layout.contents.is_placed(member))
        };
        let outputs =
            group.members().filter_map(|index| output_of(program.sections.id(section.object, index)?));
        let members = outputs.filter_map(|output| {
            self.numbering.index[output]
                .map(|index| index..=index + u32::from(!self.emitted.of(output).is_empty()))
        });
        let bytes = word_bytes(
            std::iter::once(if group.is_comdat { elf::GRP_COMDAT.0 } else { 0 }).chain(members.flatten()),
        );
        let signature = match program.refer(section.object, object, group.signature) {
            (Reference::Local(..), binding)
                if let (elf::STT_SECTION, Place::Section(named)) = (binding.kind, binding.place) =>
            {
                output_of(named).map_or(0, |output| self.symbols.section_symbol(output))
            }
            (reference, _) => self.symbols.index(reference),
        };
        (header.size, header.link, header.info) = (bytes.len() as u64, self.symbol_table_index(), signature);
        bytes
    }

    fn add_relocations(&self, frame: &mut Frame<'a>, id: OutputId) {
        let (program, sections) = (self.placed.program, self.emitted.of(id));
        let (output, has_addends) =
            (&self.placed.layout.plan.outputs[id], program.inputs.emulation.has_addends());
        if sections.is_empty() {
            return;
        }
        let (prefix, kind) = if has_addends { (".rela", elf::SHT_RELA) } else { (".rel", elf::SHT_REL) };
        let header = SectionHeader {
            kind,
            flags: Flags::INFO_LINK | (output.flags & Flags::GROUP),
            link: self.symbol_table_index(),
            info: self.numbering.index[id].unwrap_or(0),
            align: program.class.word_size(),
            entry_size: program.class.relocation_size(has_addends),
            ..Default::default()
        };
        let contents = sections
            .iter()
            .map(|&(member, count)| (u64::from(count) * header.entry_size, Content::Relocations(member)));
        frame.add_table(&[prefix.as_bytes(), output.name].concat(), header, 0, contents);
    }

    fn add_symbols(&self, frame: &mut Frame<'a>) -> Result<()> {
        let (class, index) = (self.placed.program.class, self.symbol_table_index());
        let Some(last) = self.symbols.blocks.last() else { return Ok(()) };
        if last.names_start + last.names_size > u32::MAX.into() {
            return Err(error!("the names of the symbols take more than 4 GiB").with_hint("link with -s"));
        }
        let is_extended = index >= elf::SHN_LORESERVE.into();
        let blocks = || self.symbols.blocks.iter().enumerate();
        let table = |kind, link, entry_size: u64| SectionHeader {
            kind,
            link,
            entry_size,
            align: entry_size.clamp(1, class.word_size()),
            ..Default::default()
        };
        let header = SectionHeader {
            info: self.symbols.first_global,
            ..table(elf::SHT_SYMTAB, index + 1 + u32::from(is_extended), class.symbol_size())
        };
        frame.add_table(
            b".symtab",
            header,
            0,
            blocks().map(|(at, block)| (block.len() * class.symbol_size(), Content::Symbols(at))),
        );
        if is_extended {
            let contents = blocks().map(|(at, block)| (block.len() * 4, Content::SymbolSections(at)));
            frame.add_table(b".symtab_shndx", table(elf::SHT_SYMTAB_SHNDX, index, 4), 0, contents);
        }
        frame.add_table(
            b".strtab",
            table(elf::SHT_STRTAB, 0, 0),
            1,
            blocks().map(|(at, block)| (block.names_size, Content::Names(at))),
        );
        Ok(())
    }
}
