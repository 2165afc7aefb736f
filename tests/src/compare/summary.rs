//! Reduces an object to descriptions in which no table index appears.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use anyhow::{Context, Result};
use object::read::elf::{ElfFile, FileHeader, SectionHeader, Sym};
use object::{
    Architecture, Endianness, FileKind, Object, ObjectSection, ObjectSymbol, RelocationFlags,
    RelocationTarget, SectionIndex, SectionKind, SymbolIndex, SymbolSection, elf,
};

pub struct Summary {
    pub header: String,
    pub sections: BTreeMap<String, Section>,
    pub symbols: Vec<String>,
    pub lines: Vec<String>,
}

pub struct Section {
    pub header: String,
    pub bytes: Vec<u8>,
    pub is_x86_code: bool,
    pub relocations: Vec<String>,
}

impl Summary {
    pub fn read(bytes: &[u8]) -> Result<Summary> {
        match FileKind::parse(bytes)? {
            FileKind::Elf64 => Reader::<elf::FileHeader64<Endianness>>::new(bytes)?.summary(),
            _ => Reader::<elf::FileHeader32<Endianness>>::new(bytes)?.summary(),
        }
    }
}

struct Reader<'a, Elf: FileHeader> {
    file: ElfFile<'a, Elf>,
    /// A name for each section that tells it from others of the same name.
    labels: HashMap<SectionIndex, String>,
}

impl<'a, Elf: FileHeader> Reader<'a, Elf> {
    fn new(bytes: &'a [u8]) -> Result<Self> {
        let file = ElfFile::<Elf>::parse(bytes)?;
        let endian = file.endian();
        let mut groups = HashMap::new();
        for section in file.sections() {
            let header = section.elf_section_header();
            if let Some((flags, members)) = header.group(endian, bytes)? {
                let symbol = file.symbol_by_index(SymbolIndex(header.sh_info(endian) as usize))?;
                let signature =
                    match symbol.section_index().filter(|_| symbol.kind() == object::SymbolKind::Section) {
                        Some(index) => file.section_by_index(index)?.name_bytes()?,
                        None => symbol.name_bytes()?,
                    };
                let kind = if flags.contains(elf::GRP_COMDAT) { "comdat" } else { "group" };
                let group = format!(" [{kind} {}]", signature.escape_ascii());
                groups.extend(members.iter().map(|member| (member.get(endian) as usize, group.clone())));
            }
        }
        let mut seen = HashMap::new();
        let mut labels = HashMap::new();
        for section in file.sections() {
            let group = groups.get(&section.index().0).map_or("", String::as_str);
            let label = format!("{}{group}", section.name_bytes()?.escape_ascii());
            let count = *seen.entry(label.clone()).and_modify(|count| *count += 1).or_insert(1);
            labels.insert(section.index(), if count == 1 { label } else { format!("{label} #{count}") });
        }
        Ok(Reader { file, labels })
    }

    fn summary(&self) -> Result<Summary> {
        let (header, endian) = (self.file.elf_header(), self.file.endian());
        let header = format!(
            "class {} OS ABI {} type {} machine {} flags {:#x}",
            header.e_ident().class,
            header.e_ident().os_abi,
            header.e_type(endian),
            header.e_machine(endian),
            header.e_flags(endian)
        );
        let mut symbols =
            self.file.symbols().map(|symbol| self.symbol(symbol.index())).collect::<Result<Vec<_>>>()?;
        symbols.sort();
        // A hand-written table that cannot be decoded is compared as bytes.
        let lines = super::lines::decode(&self.file, &self.labels).unwrap_or_default();
        let mut sections = BTreeMap::new();
        for section in self.file.sections() {
            let label = self.label(section.index())?;
            let decoded = !lines.is_empty() && label == ".debug_line";
            sections
                .extend(self.section(section.index(), decoded)?.map(|section| (label.to_owned(), section)));
        }
        Ok(Summary { header, sections, symbols, lines })
    }

    fn label(&self, index: SectionIndex) -> Result<&str> {
        Ok(self.labels.get(&index).context("a section index is out of range")?)
    }

    /// Gives nothing for the tables that other parts of the summary stand for.
    fn section(&self, index: SectionIndex, decoded: bool) -> Result<Option<Section>> {
        let (section, endian) = (self.file.section_by_index(index)?, self.file.endian());
        let raw = section.elf_section_header();
        let (kind, flags) = (raw.sh_type(endian), raw.sh_flags(endian).0);
        let is_table = matches!(kind, elf::SHT_SYMTAB | elf::SHT_SYMTAB_SHNDX | elf::SHT_GROUP)
            || matches!(kind, elf::SHT_REL | elf::SHT_RELA) && raw.sh_info(endian) != 0
            || matches!(section.name_bytes()?, b".strtab" | b".shstrtab");
        if is_table {
            return Ok(None);
        }
        let entry_size: u64 = raw.sh_entsize(endian).into();
        let mut header =
            format!("type {kind:#x} flags {flags:#x} align {} entsize {entry_size}", section.align());
        if raw.sh_link(endian) != 0 {
            header += &format!(" link {}", self.label(raw.link(endian))?);
        }
        if raw.sh_info(endian) != 0 {
            header += &format!(" info {}", raw.sh_info(endian));
        }
        if kind == elf::SHT_NOBITS {
            header += &format!(" size {:#x}", section.size());
        }
        if decoded {
            return Ok(Some(Section {
                header,
                is_x86_code: false,
                bytes: Vec::new(),
                relocations: Vec::new(),
            }));
        }
        let mut bytes = section.uncompressed_data()?.into_owned();
        let producer = matches!(section.name(), Ok(".debug_str" | ".debug_info"))
            .then(|| self.assembler_name())
            .flatten();
        if let Some(range) = producer.clone().filter(|_| section.name() == Ok(".debug_str")) {
            bytes.drain(range);
        }
        let mut relocations = Vec::new();
        for (offset, relocation) in section.relocations() {
            let RelocationFlags::Elf { r_type } = relocation.flags() else { continue };
            let r_type = self.normalize_push_relocation(r_type, &bytes, offset as usize);
            let target = match relocation.target() {
                RelocationTarget::Symbol(index) => self.symbol(index)?,
                _ => "no symbol".into(),
            };
            let moved = producer.as_ref().filter(|_| target.contains("(.debug_str + 0x0,"));
            let adjusted = |addend: i64| {
                addend
                    - moved.filter(|range| addend > range.start as i64).map_or(0, |range| range.len() as i64)
            };
            let addend = if relocation.has_implicit_addend() {
                if let Some(field) = bytes.get_mut(offset as usize..).and_then(<[u8]>::first_chunk_mut) {
                    *field = (adjusted(i32::from_le_bytes(*field).into()) as i32).to_le_bytes();
                }
                "in place".into()
            } else {
                adjusted(relocation.addend()).to_string()
            };
            relocations.push(format!("at {offset:#010x} type {r_type} addend {addend} to {target}"));
        }
        relocations.sort();
        let is_x86 = matches!(self.file.architecture(), Architecture::I386 | Architecture::X86_64);
        let is_x86_code = is_x86 && section.kind() == SectionKind::Text;
        Ok(Some(Section { header, bytes, is_x86_code, relocations }))
    }

    /// GNU as 2.47 marks a `push` from the GOT as relaxable; older releases and rcc do not.
    fn normalize_push_relocation(
        &self,
        r_type: elf::RelocationType,
        bytes: &[u8],
        offset: usize,
    ) -> elf::RelocationType {
        let is_push = match bytes.get(..offset) {
            Some([.., 0xff, modrm]) => modrm >> 3 & 7 == 6,
            // With `%esp` as the base, a SIB byte follows.
            Some([.., 0xff, 0xb4, _]) => true,
            _ => false,
        };
        match (self.file.architecture(), r_type) {
            (Architecture::I386, elf::R_386_GOT32X) if is_push => elf::R_386_GOT32,
            (
                Architecture::X86_64,
                elf::R_X86_64_GOTPCRELX | elf::R_X86_64_REX_GOTPCRELX | elf::R_X86_64_CODE_4_GOTPCRELX,
            ) if is_push => elf::R_X86_64_GOTPCREL,
            _ => r_type,
        }
    }

    /// Where in `.debug_str` an assembler names itself. That is left out, as if each name were empty.
    fn assembler_name(&self) -> Option<Range<usize>> {
        let strings = self.file.section_by_name(".debug_str")?.uncompressed_data().ok()?;
        let mut start = 0;
        strings.split(|&byte| byte == 0).find_map(|text| {
            let range = start..start + text.len();
            start = range.end + 1;
            let version = text.strip_prefix(b"GNU AS ").or(text.strip_prefix(b"rcc "))?;
            version.iter().all(|&byte| byte.is_ascii_digit() || byte == b'.').then_some(range)
        })
    }

    fn symbol(&self, index: SymbolIndex) -> Result<String> {
        let symbol = self.file.symbol_by_index(index)?;
        let raw = symbol.elf_symbol();
        let section = match symbol.section() {
            SymbolSection::Section(index) => self.label(index)?.to_owned(),
            _ => format!("index {:#x}", raw.st_shndx(self.file.endian())),
        };
        Ok(format!(
            "'{}' ({section} + {:#x}, size {}, type {}, binding {}, other {})",
            symbol.name_bytes()?.escape_ascii(),
            symbol.address(),
            symbol.size(),
            raw.st_type(),
            raw.st_bind(),
            raw.st_other()
        ))
    }
}
