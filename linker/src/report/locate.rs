//! Turns a place in an object into what a person can find: a function, and a source line if it is known.

use std::cell::OnceCell;

use object::elf;
use rcc_elf::{Home, SectionFlags as Flags};
use rcc_lines::LineTable;

use crate::diagnostic::Error;
use crate::input::Object;
use crate::options::Options;

pub struct Locator<'a> {
    file: &'a Object<'a>,
    options: &'a Options,
    /// A section's offset in the file serves as its address.
    lines: OnceCell<LineTable>,
}

impl<'a> Locator<'a> {
    pub fn new(file: &'a Object<'a>, options: &'a Options) -> Self {
        Self { file, options, lines: OnceCell::new() }
    }

    /// Fills in the place and context of a message about `offset` in the section at `index`.
    pub fn place(&self, mut fault: Error, index: u32, offset: u64) -> Error {
        let (file, header) = (self.file, self.file.elf.section(index));
        let symbols = || (1..file.symbols.len()).map(|at| file.symbols.get(at));
        let function = symbols()
            .filter(|symbol| {
                symbol.home == Home::Section(index)
                    && symbol.value & !1 <= offset
                    && header.flags.contains(Flags::CODE)
            })
            .filter(|symbol| {
                matches!(symbol.kind, elf::STT_FUNC | elf::STT_NOTYPE)
                    && !matches!(file.symbols.name(symbol).first(), None | Some(b'$' | b'.'))
            })
            .max_by_key(|symbol| (symbol.value & !1, symbol.kind, symbol.binding));
        let address = header.offset.wrapping_add(offset);
        let row =
            self.lines.get_or_init(|| LineTable::new(|name| self.section(name).map(Into::into))).row(address);
        let source =
            symbols().find(|symbol| symbol.kind == elf::STT_FILE).map(|symbol| file.symbols.name(&symbol));
        let spot = format!("({}+{offset:#x})", file.elf.section_name(&header));
        let place = match (row.filter(|_| header.flags.contains(Flags::CODE)), function.is_some()) {
            (Some(row), _) => format!("{}:{}", row.file.display(), row.line),
            (None, true) => source.map_or(spot.clone(), |source| format!("{source}:{spot}")),
            (None, false) => spot,
        };
        fault.context = function.map(|symbol| {
            format!(
                "{}: in function `{}'",
                file.name,
                super::display_name(file.symbols.name(&symbol), self.options)
            )
        });
        let is_named = fault.context.is_some();
        fault.at(if is_named { place } else { format!("{}:{place}", file.name) })
    }

    /// A debug section with its relocations applied.
    fn section(&self, name: &str) -> Option<Vec<u8>> {
        let (file, elf) = (self.file, &self.file.elf);
        let (index, header) = elf.sections().find(|(_, header)| elf.section_name(header) == name)?;
        let mut bytes = match elf.is_compressed(&header) {
            true => elf.decompress(&header)?.0,
            false => elf.contents(&header).ok()?.to_vec(),
        };
        let tables = elf.sections().filter(|(_, header)| {
            matches!(header.kind, elf::SHT_REL | elf::SHT_RELA) && header.info == index
        });
        for relocation in
            tables.filter_map(|(_, header)| elf.relocations(&header).ok()).flat_map(|table| table.iter())
        {
            let symbol = file.symbols.get(relocation.symbol);
            let home = if let Home::Section(at) = symbol.home { elf.section(at) } else { continue };
            let base = if home.flags.contains(Flags::ALLOC) { home.offset } else { 0 };
            rcc_lines::relocate(
                &mut bytes,
                relocation.offset,
                base.wrapping_add(symbol.value),
                relocation.addend,
            )?;
        }
        Some(bytes)
    }
}
