//! Describes a linked ELF file as a loader or a flash programmer sees it: symbol values, loadable bytes at their load
//! addresses, segments with their permissions, dynamic tags and symbol versions. File offsets do not count.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use object::read::elf::{Dyn, ElfFile, FileHeader, ProgramHeader, SectionHeader, Sym};
use object::{FileKind, LittleEndian as LE, elf};

const BYTES_PER_ROW: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Whole,
    /// Only what other modules and the loader rely on, whatever the addresses.
    Interface,
}

/// In the order in which a difference best explains the later ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Section,
    Symbol,
    Header,
    Segment,
    DynamicTag,
    DynamicSymbol,
    VersionNeed,
    Bytes,
}

/// The values of each subject. Local symbols, for one, may share a name.
#[derive(Default)]
pub struct Description(BTreeMap<(Topic, String), BTreeSet<String>>);

impl Description {
    fn add(&mut self, topic: Topic, subject: impl ToString, value: impl ToString) {
        self.0.entry((topic, subject.to_string())).or_default().insert(value.to_string());
    }
}

pub fn list_differences(expected: &Description, actual: &Description) -> Vec<String> {
    let format_values = |values: Option<&BTreeSet<String>>| {
        values.map_or("nothing".into(), |values| Vec::from_iter(values.iter().cloned()).join("; "))
    };
    let keys = BTreeSet::from_iter(expected.0.keys().chain(actual.0.keys()));
    let differing = keys.into_iter().filter(|key| expected.0.get(key) != actual.0.get(key));
    differing
        .map(|key| {
            format!(
                "{:?} {}: expected {}, actual {}",
                key.0,
                key.1,
                format_values(expected.0.get(key)),
                format_values(actual.0.get(key))
            )
        })
        .collect()
}

pub fn describe_image(data: &[u8], scope: Scope) -> Result<Description> {
    match FileKind::parse(data)? {
        FileKind::Elf32 => describe_elf(&ElfFile::<elf::FileHeader32<LE>>::parse(data)?, scope),
        _ => describe_elf(&ElfFile::<elf::FileHeader64<LE>>::parse(data)?, scope),
    }
}

fn describe_elf<Elf: FileHeader<Endian = LE>>(file: &ElfFile<Elf>, scope: Scope) -> Result<Description> {
    let mut description = Description::default();
    let header = file.elf_header();
    description.add(
        Topic::Header,
        "type, machine and flags",
        format!("{} {} {:#x}", header.e_type(LE).0, header.e_machine(LE).0, header.e_flags(LE).0),
    );
    describe_dynamic_linking(file, scope, &mut description)?;
    if scope == Scope::Whole {
        description.add(Topic::Header, "entry", format!("{:#x}", header.e_entry(LE).into()));
        describe_symbols(file, &mut description)?;
        describe_memory(file, &mut description)?;
    }
    Ok(description)
}

fn describe_symbols<Elf: FileHeader<Endian = LE>>(
    file: &ElfFile<Elf>,
    description: &mut Description,
) -> Result<()> {
    let table = file.elf_symbol_table();
    for symbol in table.iter().filter(|symbol| !symbol.is_undefined(LE)) {
        let name = table.symbol_name(LE, symbol)?;
        let is_mapping_symbol = name.starts_with(b"$");
        if !is_mapping_symbol && ![elf::STT_SECTION, elf::STT_FILE].contains(&symbol.st_type()) {
            description.add(Topic::Symbol, name.escape_ascii(), format!("{:#x}", symbol.st_value(LE).into()));
        }
    }
    Ok(())
}

/// A section that takes memory.
struct Section<'data> {
    name: String,
    address: u64,
    size: u64,
    file_offset: u64,
    is_writable: bool,
    contents: &'data [u8],
}

fn list_sections<'data, Elf: FileHeader<Endian = LE>>(
    file: &ElfFile<'data, Elf>,
) -> Result<Vec<Section<'data>>> {
    let table = file.elf_section_table();
    let mut sections = Vec::new();
    for header in table
        .iter()
        .filter(|header| header.sh_flags(LE).contains(elf::SHF_ALLOC) && header.sh_size(LE).into() != 0)
    {
        sections.push(Section {
            name: table.section_name(LE, header)?.escape_ascii().to_string(),
            address: header.sh_addr(LE).into(),
            size: header.sh_size(LE).into(),
            file_offset: header.sh_offset(LE).into(),
            is_writable: header.sh_flags(LE).contains(elf::SHF_WRITE)
                && !header.sh_flags(LE).contains(elf::SHF_TLS),
            contents: header.data(LE, file.data())?,
        });
    }
    Ok(sections)
}

/// A segment counts from its first section, since linkers differ in when they load the file's own headers.
fn describe_memory<Elf: FileHeader<Endian = LE>>(
    file: &ElfFile<Elf>,
    description: &mut Description,
) -> Result<()> {
    let sections = list_sections(file)?;
    for section in &sections {
        let kind = if section.contents.is_empty() { "zeros" } else { "bytes" };
        description.add(
            Topic::Section,
            &section.name,
            format!("{:#x} {kind} at {:#x}", section.size, section.address),
        );
    }
    for segment in file.elf_program_headers() {
        let [offset, address, load_address, file_size, memory_size]: [u64; 5] = [
            segment.p_offset(LE),
            segment.p_vaddr(LE),
            segment.p_paddr(LE),
            segment.p_filesz(LE),
            segment.p_memsz(LE),
        ]
        .map(Into::into);
        let permissions = segment.p_flags(LE).0;
        match segment.p_type(LE) {
            elf::PT_LOAD => {}
            elf::PT_GNU_STACK if !segment.p_flags(LE).contains(elf::PF_X) && memory_size == 0 => continue,
            elf::PT_PHDR => continue,
            kind => {
                if memory_size != 0 || kind == elf::PT_GNU_STACK {
                    description.add(
                        Topic::Segment,
                        format!("of type {:#x}", kind.0),
                        format!("{memory_size:#x} bytes at {address:#x}, flags {permissions}"),
                    );
                }
                continue;
            }
        }
        let is_member = |section: &&Section| {
            let distance = section.address.wrapping_sub(address);
            distance < memory_size
                && (section.contents.is_empty() || section.file_offset.wrapping_sub(offset) < file_size)
        };
        let members = Vec::from_iter(sections.iter().filter(is_member));
        // Memory without contents may be mapped with either of its neighbours, so only its being writable counts.
        for section in members.iter().filter(|section| section.contents.is_empty() && section.is_writable) {
            description.add(
                Topic::Segment,
                format!("of {}", section.name),
                format!("writable: {}", segment.p_flags(LE).contains(elf::PF_W)),
            );
        }
        let loaded = members.iter().filter(|section| !section.contents.is_empty());
        let Some(first_distance) = loaded.map(|section| section.address.wrapping_sub(address)).min() else {
            continue;
        };
        let skipped = if offset < u64::from(file.elf_header().e_ehsize(LE)) + 1 { first_distance } else { 0 };
        let bytes = segment
            .data(LE, file.data())
            .ok()
            .context("a segment lies outside the file")?
            .get(skipped as usize..)
            .unwrap_or_default();
        let start = load_address.wrapping_add(skipped);
        description.add(
            Topic::Segment,
            format!("at {:#010x}", address.wrapping_add(skipped)),
            format!("{:#x} bytes from {start:#x}, flags {permissions}", bytes.len()),
        );
        for (index, row) in
            bytes.chunks(BYTES_PER_ROW).enumerate().filter(|(_, row)| row.iter().any(|&byte| byte != 0))
        {
            let text = String::from_iter(row.iter().map(|byte| format!("{byte:02x}")));
            description.add(
                Topic::Bytes,
                format!("at {:#010x}", start.wrapping_add((index * BYTES_PER_ROW) as u64)),
                text,
            );
        }
    }
    Ok(())
}

fn describe_dynamic_linking<Elf: FileHeader<Endian = LE>>(
    file: &ElfFile<Elf>,
    scope: Scope,
    description: &mut Description,
) -> Result<()> {
    let (sections, data) = (file.elf_section_table(), file.data());
    let symbols = file.elf_dynamic_symbol_table();
    let get_string =
        |offset: u32| symbols.strings().get(offset).unwrap_or_default().escape_ascii().to_string();
    let entries = sections.dynamic(LE, data)?.map_or(&[][..], |(entries, _)| entries);
    let mut needed = Vec::new();
    for entry in entries {
        let value: u64 = entry.d_val(LE).into();
        let text = match entry.d_tag(LE) {
            elf::DT_NULL => break,
            elf::DT_NEEDED => {
                needed.push(get_string(value as u32));
                continue;
            }
            _ if entry.is_string(LE) => get_string(value as u32),
            elf::DT_FLAGS
            | elf::DT_FLAGS_1
            | elf::DT_INIT_ARRAYSZ
            | elf::DT_FINI_ARRAYSZ
            | elf::DT_VERDEFNUM => format!("{value:#x}"),
            // Which calls go through the lazy part of the PLT is each linker's choice.
            elf::DT_PLTGOT | elf::DT_JMPREL | elf::DT_PLTREL | elf::DT_PLTRELSZ
                if scope == Scope::Interface =>
            {
                continue;
            }
            _ if scope == Scope::Interface => "present".into(),
            _ => format!("{value:#x}"),
        };
        description.add(Topic::DynamicTag, format!("{:#x}", entry.d_tag(LE).0), text);
    }
    description.add(Topic::DynamicTag, "DT_NEEDED", needed.join(" "));
    if let Some((mut needs, _)) = sections.gnu_verneed(LE, data)? {
        while let Some((need, mut versions)) = needs.next()? {
            while let Some(version) = versions.next()? {
                description.add(
                    Topic::VersionNeed,
                    get_string(need.vn_file.get(LE)),
                    get_string(version.vna_name.get(LE)),
                );
            }
        }
    }
    let versions = sections.versions(LE, data)?.unwrap_or_default();
    for (index, symbol) in symbols.enumerate().filter(|(_, symbol)| symbol.st_bind() != elf::STB_LOCAL) {
        let version = versions
            .version(versions.version_index(LE, index).index())?
            .map(|version| version.name())
            .unwrap_or_default();
        let state = if symbol.is_undefined(LE) { "imported" } else { "exported" };
        description.add(
            Topic::DynamicSymbol,
            symbols.symbol_name(LE, symbol)?.escape_ascii(),
            format!("{state}, binding {}, version `{}'", symbol.st_bind().0, version.escape_ascii()),
        );
    }
    Ok(())
}
