//! `-t` and `-T`: the two symbol tables.

use object::elf;
use rcc_elf::Home;

use super::Dump;
use crate::elf::{Symbol, Version};
use crate::names;
use crate::text::Text;

#[derive(Clone, Copy, PartialEq)]
enum Table {
    Static,
    Dynamic,
}

impl Dump<'_> {
    pub(super) fn symbols(&self, text: &mut Vec<u8>) {
        self.table(text.put("SYMBOL TABLE:\n"), &self.file.symbols, Table::Static);
    }

    pub(super) fn dynamic_symbols(&self, text: &mut Vec<u8>) {
        self.table(text.put("DYNAMIC SYMBOL TABLE:\n"), &self.dynamic.symbols, Table::Dynamic);
    }

    fn table(&self, text: &mut Vec<u8>, symbols: &[Symbol], table: Table) {
        if symbols.len() <= 1 {
            text.put("no symbols\n");
        }
        for symbol in symbols.iter().skip(1).filter(|symbol| !symbol.is_mapping(self.file.machine)) {
            if self
                .file
                .section_of(symbol)
                .map_or(self.options.sections.is_empty(), |home| self.options.wants(home))
            {
                self.symbol(text, symbol, table);
            }
        }
        text.put("\n\n");
    }

    fn symbol(&self, text: &mut Vec<u8>, symbol: &Symbol, table: Table) {
        self.put_address(text, self.file.value_of(symbol)).put(" ").put(flags(symbol, table)).put(" ");
        text.name(self.home_name(symbol)).put("\t");
        self.put_address(text, if symbol.is_common() { symbol.value } else { symbol.size });
        let has_versions = self.dynamic.symbols.first().is_some_and(|first| first.version.is_some());
        match symbol.version.or(has_versions.then_some(Version::Local)) {
            None => &mut *text,
            Some(Version::Local) => text.blanks(13),
            Some(Version::Base) => text.blanks(2).column("Base", 11),
            Some(Version::Default(name)) => text.blanks(2).column(name, 11),
            Some(Version::Other(name)) => {
                text.put(" (").name(name).put(")").blanks(10_usize.saturating_sub(name.len()))
            }
        };
        match elf::SymbolVisibility(symbol.marks | symbol.visibility.0) {
            elf::STV_DEFAULT => &mut *text,
            elf::STV_INTERNAL => text.put(" .internal"),
            elf::STV_HIDDEN => text.put(" .hidden"),
            elf::STV_PROTECTED => text.put(" .protected"),
            other => text.put(" 0x").hex(other.0.into(), 2),
        };
        text.put(" ").name(&names::demangled(self.file.name_of(symbol), self.options.demangle)).put("\n");
    }

    fn home_name(&self, symbol: &Symbol) -> &[u8] {
        match (self.file.section_of(symbol), symbol.home) {
            (Some(section), _) => &section.name,
            (_, Home::Undefined) => b"*UND*",
            (_, Home::Common) => b"*COM*",
            (_, Home::LargeCommon) => b"LARGE_COMMON",
            _ => b"*ABS*",
        }
    }
}

fn flags(symbol: &Symbol, table: Table) -> [u8; 7] {
    let scope = match symbol.binding {
        elf::STB_LOCAL => b'l',
        elf::STB_GLOBAL if symbol.home != Home::Undefined && !symbol.is_common() => b'g',
        elf::STB_GNU_UNIQUE => b'u',
        _ => b' ',
    };
    let kind = match symbol.kind {
        elf::STT_FUNC => b'F',
        elf::STT_FILE => b'f',
        elf::STT_OBJECT | elf::STT_COMMON => b'O',
        _ => b' ',
    };
    let mark = |is_set: bool, letter: u8| if is_set { letter } else { b' ' };
    let purpose = if symbol.is_debugging() { b'd' } else { mark(table == Table::Dynamic, b'D') };
    [
        scope,
        mark(symbol.binding == elf::STB_WEAK, b'w'),
        b' ',
        b' ',
        mark(symbol.kind == elf::STT_GNU_IFUNC, b'i'),
        purpose,
        kind,
    ]
}
