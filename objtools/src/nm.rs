//! `nm`: a line for each symbol.

use object::elf;
use rayon::prelude::*;
use rcc_elf::{Home, SectionFlags};

use crate::elf::{File, Symbol};
use crate::names::{self, PlainVersions};
use crate::text::Text;

/// Demangling this many names pays for a thread.
const LINES_A_JOB: usize = 2048;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Format {
    #[default]
    Bsd,
    Posix,
    JustSymbols,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Order {
    #[default]
    Name,
    Address,
    Size,
    AsInFile,
}

/// A choice of symbols by whether the file defines them.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Wanted {
    #[default]
    All,
    Defined,
    Undefined,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Radix {
    Octal,
    Decimal,
    #[default]
    Hexadecimal,
}

#[derive(Default)]
pub struct Options {
    pub format: Format,
    pub order: Order,
    pub reverse: bool,
    pub wanted: Wanted,
    pub external_only: bool,
    pub without_weak: bool,
    /// Also the symbols of files and sections.
    pub debugging: bool,
    /// Also ARM's mapping symbols.
    pub special: bool,
    pub sizes: bool,
    pub without_versions: bool,
    pub radix: Radix,
    pub demangle: bool,
}

/// Lists `symbols`, which are one of the file's two tables. Each line starts with `prefix`.
pub fn list(file: &File, symbols: &[Symbol], options: &Options, prefix: &[u8], text: &mut Vec<u8>) {
    let chosen = symbols.iter().skip(1).filter(|symbol| options.wants(file, symbol));
    // Sorting by keys held in the list saves a visit to two symbols for each comparison.
    let mut chosen: Vec<_> =
        chosen.map(|symbol| (options.rank(file, symbol), file.name_of(symbol), symbol)).collect();
    if options.order != Order::AsInFile {
        chosen.sort_by(|a, b| {
            let by_address = || file.value_of(a.2).cmp(&file.value_of(b.2));
            let order = (a.0, a.1).cmp(&(b.0, b.1));
            let order = if options.order == Order::Size { order.then_with(by_address) } else { order };
            if options.reverse { order.reverse() } else { order }
        });
    }
    let put_lines = |chosen: &[(_, &[u8], &Symbol)], text: &mut Vec<u8>| {
        for (_, name, symbol) in chosen {
            text.put(prefix);
            options.put_line(file, name, symbol, text);
        }
    };
    if !options.demangle || chosen.len() <= LINES_A_JOB {
        return put_lines(&chosen, text);
    }
    let job = |chosen| {
        let mut text = Vec::new();
        put_lines(chosen, &mut text);
        text
    };
    chosen.par_chunks(LINES_A_JOB).map(job).collect::<Vec<_>>().iter().fold(text, Text::put);
}

impl Options {
    fn wants(&self, file: &File, symbol: &Symbol) -> bool {
        let is_undefined = symbol.home == Home::Undefined;
        let has_size = symbol.size != 0 && !is_undefined && symbol.home != Home::Absolute;
        self.wanted != if is_undefined { Wanted::Defined } else { Wanted::Undefined }
            && (!self.external_only || symbol.binding != elf::STB_LOCAL)
            && (!self.without_weak || symbol.binding != elf::STB_WEAK)
            && (self.debugging || !symbol.is_debugging())
            && (self.special || !symbol.is_mapping(file.machine))
            && (self.order != Order::Size || has_size)
    }

    /// What sorts a symbol before its name does.
    fn rank(&self, file: &File, symbol: &Symbol) -> Option<u64> {
        match self.order {
            Order::Address => (symbol.home != Home::Undefined).then(|| file.value_of(symbol)),
            Order::Size => Some(symbol.size),
            Order::Name | Order::AsInFile => None,
        }
    }

    fn put_line(&self, file: &File, name: &[u8], symbol: &Symbol, text: &mut Vec<u8>) {
        let put_name = |text: &mut Vec<u8>| {
            text.put(names::demangled(name, self.demangle));
            if !self.without_versions {
                names::put_version(text, symbol, PlainVersions::Hidden);
            }
        };
        let width = if self.format == Format::Bsd { file.machine.address_digits() } else { 1 };
        let put_number = |text: &mut Vec<u8>, value: u64| {
            match self.radix {
                Radix::Hexadecimal => text.hex(value, width),
                Radix::Decimal => text.format(format_args!("{value:0width$}")),
                Radix::Octal => text.format(format_args!("{value:0width$o}")),
            };
        };
        let value = (symbol.home != Home::Undefined).then(|| file.value_of(symbol));
        let class = [b' ', letter(file, symbol), b' '];
        match (self.format, value) {
            (Format::JustSymbols, _) => put_name(text),
            (Format::Bsd, None) => put_name(text.blanks(width).put(class)),
            (Format::Bsd, Some(value)) => {
                put_number(text, if self.order == Order::Size && !self.sizes { symbol.size } else { value });
                if self.sizes && symbol.size != 0 {
                    put_number(text.put(" "), symbol.size);
                }
                put_name(text.put(class));
            }
            (Format::Posix, None) => {
                put_name(text);
                text.put(class).blanks(8);
            }
            (Format::Posix, Some(value)) => {
                put_name(text);
                put_number(text.put(class), value);
                text.put(" ");
                if symbol.size != 0 {
                    put_number(text, symbol.size);
                }
            }
        }
        text.put("\n");
    }
}

fn letter(file: &File, symbol: &Symbol) -> u8 {
    let is_object = matches!(symbol.kind, elf::STT_OBJECT | elf::STT_COMMON);
    let small = match (symbol.home, symbol.binding, file.section_of(symbol)) {
        _ if symbol.is_common() => return b'C',
        (Home::Undefined, elf::STB_WEAK, _) => return if is_object { b'v' } else { b'w' },
        (Home::Undefined, ..) => return b'U',
        _ if symbol.kind == elf::STT_GNU_IFUNC => return b'i',
        (_, elf::STB_WEAK, _) => return if is_object { b'V' } else { b'W' },
        (_, elf::STB_GNU_UNIQUE, _) => return b'u',
        (.., None) => b'a',
        (.., Some(section)) => match (section.is_allocated(), section.has(SectionFlags::WRITE)) {
            _ if section.is_code() => b't',
            _ if !section.has_contents() => b'b',
            (true, false) => b'r',
            (true, true) => b'd',
            _ if section.is_debugging() => b'N',
            (false, false) => b'n',
            (false, true) => b'?',
        },
    };
    if symbol.binding == elf::STB_LOCAL { small } else { small.to_ascii_uppercase() }
}
