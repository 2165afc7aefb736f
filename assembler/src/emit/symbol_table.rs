//! Chooses the symbols that the object lists, and encodes `.symtab`.

use object::elf;
use rcc_common::ids::IdVec;
use rcc_elf::SectionFlags;
use rcc_elf::{ElfSymbol, Home, SymbolTableBuilder};

use super::groups::Group;
use crate::arch::Processor;
use crate::error::{Result, bail, ensure, error};
use crate::unit::{Binding, Definition, SectionId, Symbol, SymbolFlags, SymbolId, SymbolKind, Unit};

pub struct SymbolTable {
    pub builder: SymbolTableBuilder,
    pub first_global: u32,
    pub indexes: IdVec<SymbolId, u32>,
    /// Some symbol has a type or binding that only GNU systems know.
    pub needs_gnu_abi: bool,
}

fn is_listed(unit: &Unit, symbol: &Symbol) -> bool {
    let is_used = symbol.flags.contains(SymbolFlags::USED);
    match symbol.definition {
        _ if symbol.flags.contains(SymbolFlags::RELOCATED) => true,
        _ if symbol.flags.contains(SymbolFlags::WITHDRAWN) || !symbol.is_named() => false,
        _ if symbol.kind == SymbolKind::Section => unit.conventions.keeps_section_symbols,
        Definition::Formula(_) | Definition::View => false,
        Definition::Register(_) => symbol.is_external(),
        Definition::Undefined if symbol.flags.contains(SymbolFlags::WEAK_TARGET) => false,
        Definition::Undefined
            if symbol.binding == Binding::Weak || symbol.flags.contains(SymbolFlags::OPTIONAL) =>
        {
            is_used
        }
        Definition::Common { .. } => true,
        _ => {
            symbol.is_external() || !symbol.flags.contains(SymbolFlags::TEMPORARY) || unit.options.keep_locals
        }
    }
}

fn binding(symbol: &Symbol) -> elf::SymbolBind {
    match (symbol.binding, symbol.definition) {
        (Binding::Weak, _) => elf::STB_WEAK,
        (Binding::Unique, _) => elf::STB_GNU_UNIQUE,
        (_, Definition::Undefined) if symbol.flags.contains(SymbolFlags::WEAK_TARGET) => elf::STB_WEAK,
        (Binding::Global, _) | (_, Definition::Undefined | Definition::Common { .. }) => elf::STB_GLOBAL,
        _ => elf::STB_LOCAL,
    }
}

impl SymbolTable {
    /// `section_indexes` gives each section's header. Those of `groups` count from 1.
    pub fn build(
        unit: &mut Unit,
        processor: &dyn Processor,
        section_indexes: &IdVec<SectionId, u32>,
        groups: &[Group],
    ) -> SymbolTable {
        let mut table = SymbolTable {
            builder: SymbolTableBuilder::new(unit.conventions.class()),
            first_global: 0,
            indexes: unit.symbols.all().ids().map(|_| 0).collect(),
            needs_gnu_abi: false,
        };
        let local = |kind, home| ElfSymbol { kind, home, ..Default::default() };
        for name in &unit.file_names {
            table.builder.add(name, local(elf::STT_FILE, Home::Absolute));
        }
        for group in (1..=groups.len() as u32).filter(|_| unit.conventions.keeps_section_symbols) {
            table.builder.add(b"", local(elf::STT_SECTION, Home::Section(group)));
        }
        for (index, group) in (1..).zip(groups).filter(|(_, group)| group.owns_signature) {
            let id = group.signature;
            table.indexes[id] =
                table.builder.add(&unit.symbols.name(id), local(elf::STT_NOTYPE, Home::Section(index)));
        }
        let listed = unit
            .symbols
            .all()
            .iter()
            .filter(|&(id, symbol)| is_listed(unit, symbol) && table.indexes[id] == 0);
        let (locals, globals): (Vec<_>, Vec<_>) =
            listed.map(|(id, _)| id).partition(|&id| binding(&unit.symbols[id]) == elf::STB_LOCAL);
        table.first_global = table.builder.count() + locals.len() as u32;
        for id in locals.into_iter().chain(globals) {
            match describe(unit, processor, section_indexes, id) {
                Ok(entry) => {
                    let name = if entry.kind == elf::STT_SECTION {
                        Default::default()
                    } else {
                        unit.symbols.name(id)
                    };
                    table.needs_gnu_abi |=
                        entry.kind == elf::STT_GNU_IFUNC || entry.binding == elf::STB_GNU_UNIQUE;
                    table.indexes[id] = table.builder.add(&name, entry);
                }
                Err(error) => unit.report.error(unit.symbols.sizes.get(&id).map(|&(_, site)| site), error),
            }
        }
        table
    }
}

fn describe(
    unit: &Unit,
    processor: &dyn Processor,
    section_indexes: &IdVec<SectionId, u32>,
    id: SymbolId,
) -> Result<ElfSymbol> {
    let symbol = &unit.symbols[id];
    let mut entry =
        ElfSymbol { binding: binding(symbol), visibility: symbol.visibility, ..Default::default() };
    entry.kind = match symbol.kind {
        SymbolKind::Unstated => elf::STT_NOTYPE,
        SymbolKind::Object => elf::STT_OBJECT,
        SymbolKind::Function => elf::STT_FUNC,
        SymbolKind::IndirectFunction => elf::STT_GNU_IFUNC,
        SymbolKind::ThreadLocal => elf::STT_TLS,
        SymbolKind::Section => elf::STT_SECTION,
    };
    if let Some(&(size, _)) = unit.symbols.sizes.get(&id) {
        let size = unit.simplify(size).ok().and_then(|size| size.as_constant());
        entry.size = size.ok_or_else(|| {
            error!(".size expression for {} does not evaluate to a constant", unit.symbols.display(id))
        })? as u64;
    }
    entry.home = match symbol.definition {
        Definition::Address(section, address) => {
            if unit.sections[section].has(SectionFlags::TLS) && symbol.kind != SymbolKind::Section {
                entry.kind = elf::STT_TLS;
            }
            entry.value = processor.symbol_value(symbol, address);
            Home::Section(section_indexes[section])
        }
        Definition::Constant(value) => {
            entry.value = processor.symbol_value(symbol, value as u64);
            Home::Absolute
        }
        Definition::Common { size, alignment, is_large } => {
            ensure!(
                symbol.binding != Binding::Weak,
                "symbol `{}' can not be both weak and common",
                unit.symbols.display(id)
            );
            (entry.value, entry.size) = (alignment.into(), size);
            if is_large { Home::LargeCommon } else { Home::Common }
        }
        Definition::Register(_) => bail!("can't make global register symbol `{}'", unit.symbols.display(id)),
        _ => Home::Undefined,
    };
    Ok(entry)
}
