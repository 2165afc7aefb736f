//! `objdump`: a file's headers, symbols, relocations, bytes and instructions, in GNU's words and layout.

mod code;
mod contents;
mod headers;
mod loader;
mod relocations;
mod symbols;

use std::collections::HashMap;
use std::io::Write;
use std::ops::Range;
use std::path::Path;

use anyhow::{Result, ensure};
pub use code::{Disassembly, Syntax};

use crate::elf::{Dynamic, File, Section};
use crate::text::Text;

/// What to print.
#[derive(Default)]
pub struct Options {
    pub file_header: bool,
    /// The file's name once more, as `-x` prints it.
    pub name_line: bool,
    pub private_headers: bool,
    pub section_headers: bool,
    pub symbols: bool,
    pub dynamic_symbols: bool,
    pub relocations: bool,
    pub dynamic_relocations: bool,
    pub contents: bool,
    pub disassembly: Option<Disassembly>,
    /// All, if there are none.
    pub sections: Vec<Vec<u8>>,
    pub start_address: Option<u64>,
    pub stop_address: Option<u64>,
    pub wide: bool,
    pub demangle: bool,
}

/// Gives the text of a source file, if it can be read.
pub type SourceReader<'r> = &'r dyn Fn(&Path) -> Option<Vec<u8>>;

struct Dump<'d> {
    file: &'d File<'d>,
    dynamic: Dynamic<'d>,
    relocation_tables: Vec<Option<&'d Section<'d>>>,
    has_relocations: bool,
    relocation_names: HashMap<u32, String>,
    options: &'d Options,
}

/// Writes all that `options` ask for about one file.
pub fn dump(
    name: &[u8],
    file: &File,
    options: &Options,
    sources: SourceReader,
    out: &mut dyn Write,
) -> Result<()> {
    let relocation_tables = file.relocation_tables();
    let has_relocations = relocation_tables.iter().any(Option::is_some);
    let relocation_names = rcc_assembler::relocation_names(file.machine.number).collect();
    let dump = Dump {
        file,
        dynamic: file.dynamic()?,
        relocation_tables,
        has_relocations,
        relocation_names,
        options,
    };
    let text = &mut Vec::new();
    text.put("\n").name(name).put(":     file format ").put(file.format_name()).put("\n");
    if options.name_line {
        text.name(name).put("\n");
    }
    type Part<'d> = fn(&Dump<'d>, &mut Vec<u8>);
    let parts: [(bool, Part); 9] = [
        (options.file_header, Dump::file_header),
        (options.private_headers, Dump::private_headers),
        (true, |_, text| text.push(b'\n')),
        (options.section_headers, Dump::section_headers),
        (options.symbols, Dump::symbols),
        (options.dynamic_symbols, Dump::dynamic_symbols),
        (options.relocations && options.disassembly.is_none(), Dump::relocations),
        (options.dynamic_relocations, Dump::dynamic_relocations),
        (options.contents, Dump::contents),
    ];
    parts.iter().filter(|(is_wanted, _)| *is_wanted).for_each(|(_, part)| part(&dump, text));
    out.write_all(text)?;
    if let Some(disassembly) = &options.disassembly {
        code::disassemble(&dump, disassembly, sources, out)?;
    }
    let needs_loader_tables = options.dynamic_symbols || options.dynamic_relocations;
    ensure!(!needs_loader_tables || !dump.dynamic.symbols.is_empty(), "not a dynamic object");
    Ok(())
}

impl Options {
    fn wants(&self, section: &Section) -> bool {
        self.sections.is_empty() || self.sections.iter().any(|name| **name == *section.name)
    }

    /// The offsets in a section that lie between the start and stop addresses.
    fn offsets_in(&self, section: &Section) -> Range<usize> {
        let offset =
            |address: u64| address.saturating_sub(section.address).min(section.bytes.len() as u64) as usize;
        self.start_address.map_or(0, offset)..self.stop_address.map_or(section.bytes.len(), offset)
    }
}

impl<'d> Dump<'d> {
    fn chosen_sections(&self) -> impl Iterator<Item = (usize, &'d Section<'d>)> {
        self.file.listed_sections().filter(|(_, section)| self.options.wants(section))
    }

    fn put_address<'t>(&self, text: &'t mut Vec<u8>, address: u64) -> &'t mut Vec<u8> {
        text.hex(address & self.file.machine.class.max_address(), self.file.machine.address_digits())
    }
}
