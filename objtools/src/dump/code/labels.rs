//! The symbols that name addresses in a disassembly, and GNU's choice among those that share one.

use std::cmp::Reverse;
use std::collections::HashMap;

use object::elf;
use rcc_elf::Home;

use super::super::Dump;
use super::plt;
use crate::elf::Symbol;

pub struct Label<'l> {
    pub address: u64,
    /// As it is printed.
    pub name: Vec<u8>,
    pub section: Option<usize>,
    pub symbol: Option<&'l Symbol<'l>>,
}

pub struct Labels<'l> {
    /// By address, and then by preference.
    all: Vec<Label<'l>>,
    /// For each section, the places of its labels in `all`.
    by_section: Vec<Vec<usize>>,
    /// The symbol whose address the loader puts at each place.
    slots: HashMap<u64, &'l Symbol<'l>>,
}

impl Label<'_> {
    pub fn is_data(&self) -> bool {
        self.symbol.is_some_and(|symbol| symbol.kind == elf::STT_OBJECT)
    }

    /// Smaller is better. An entry of the PLT has no symbol, and counts as a global function.
    fn preference(&self) -> impl Ord {
        let (kind, binding, size) = self
            .symbol
            .map_or((elf::STT_FUNC, elf::STB_GLOBAL, 0), |symbol| (symbol.kind, symbol.binding, symbol.size));
        let name = self.symbol.map_or(&self.name[..], |symbol| &symbol.name);
        let is_file_name = matches!(name, [_, .., b'.', b'o' | b'a']);
        let by_kind = (kind == elf::STT_SECTION, kind != elf::STT_FUNC, kind != elf::STT_OBJECT);
        let by_binding = (binding == elf::STB_LOCAL, binding != elf::STB_GLOBAL);
        (is_file_name, by_kind, by_binding, Reverse(size), name.starts_with(b"."), name)
    }
}

impl<'l> Labels<'l> {
    pub fn new(dump: &'l Dump<'l>) -> Self {
        let (file, dynamic) = (dump.file, &dump.dynamic.symbols);
        let is_label = |symbol: &&Symbol| {
            let name = file.name_of(symbol);
            let is_of_loader_table = name.starts_with(b".plt") || name.starts_with(b".got");
            let is_placed = symbol.home != Home::Undefined && !symbol.is_common();
            is_placed
                && !name.is_empty()
                && (!symbol.is_debugging() || is_of_loader_table)
                && !symbol.is_mapping(file.machine)
        };
        let label = |symbol: &'l Symbol| {
            let mut name = Vec::new();
            dump.put_symbol(&mut name, symbol);
            let section = if let Home::Section(index) = symbol.home { Some(index as usize) } else { None };
            Label { address: file.value_of(symbol), name, section, symbol: Some(symbol) }
        };
        let symbols = if file.symbols.len() > 1 { &file.symbols } else { dynamic };
        let mut all: Vec<_> = symbols.iter().filter(is_label).map(label).chain(plt::labels(dump)).collect();
        all.sort_by(|a, b| a.address.cmp(&b.address).then_with(|| a.preference().cmp(&b.preference())));
        let mut by_section = vec![Vec::new(); file.sections.len()];
        for (place, label) in all.iter().enumerate() {
            label.section.into_iter().for_each(|section| by_section[section].push(place));
        }
        let named = file.dynamic_relocations().filter(|record| record.symbol != 0);
        let slots =
            named.filter_map(|record| Some((record.offset, dynamic.get(record.symbol as usize)?))).collect();
        Labels { all, by_section, slots }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn slot(&self, address: u64) -> Option<&Symbol<'_>> {
        self.slots.get(&address).copied()
    }

    /// The nearest label in any section, though `section` wins a tie.
    pub fn anywhere(&self, section: usize, address: u64) -> Option<&Label<'l>> {
        let best = nearest(&self.all, address, |label| label.address)?;
        self.at(section, best.address).next().or(Some(best))
    }

    pub fn in_section(&self, section: usize, address: u64) -> Option<&Label<'l>> {
        nearest(&self.by_section[section], address, |&place| self.all[place].address)
            .map(|&place| &self.all[place])
    }

    pub fn at(&self, section: usize, address: u64) -> impl Iterator<Item = &Label<'l>> {
        self.from(section, address).take_while(move |label| label.address == address)
    }

    /// The address of the section's next label.
    pub fn after(&self, section: usize, address: u64) -> Option<u64> {
        self.from(section, address.checked_add(1)?).next().map(|label| label.address)
    }

    fn from(&self, section: usize, address: u64) -> impl Iterator<Item = &Label<'l>> {
        let places = &self.by_section[section];
        let start = places.partition_point(|&place| self.all[place].address < address);
        places[start..].iter().map(|&place| &self.all[place])
    }
}

/// The first of the items that come closest to `address` from below, or else the first of all.
fn nearest<T>(items: &[T], address: u64, address_of: impl Fn(&T) -> u64) -> Option<&T> {
    let below = &items[..items.partition_point(|item| address_of(item) <= address)];
    let Some(closest) = below.last().map(&address_of) else { return items.first() };
    below.get(below.partition_point(|item| address_of(item) < closest))
}
