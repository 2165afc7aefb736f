//! Removes, renames and rebinds symbols.

use anyhow::{Result, ensure};
use object::elf;
use rcc_elf::Home;

use super::{Dwo, Options, Strip};
use crate::elf::{File, Symbol};

/// Must follow the edits to sections, which decide what is still referred to.
pub fn edit(file: &mut File, options: &Options) -> Result<()> {
    let mut needed = vec![false; file.symbols.len()];
    for section in file.sections.iter().filter(|section| !section.removed) {
        let mut need = |index: usize| needed.get_mut(index).into_iter().for_each(|needed| *needed = true);
        if section.is_static_relocations() {
            section.relocations(file.machine).for_each(|record| need(record.symbol as usize));
        } else if section.kind == elf::SHT_GROUP {
            need(section.info as usize);
        }
    }
    for (symbol, needed) in file.symbols.iter_mut().zip(needed).skip(1) {
        if let Some((_, new)) = options.rename_symbols.iter().find(|(old, _)| old.as_bytes() == &*symbol.name)
        {
            symbol.name = new.clone().into_bytes().into();
        }
        if !options.symbol_prefix.is_empty() && symbol.kind != elf::STT_SECTION {
            symbol.name = [options.symbol_prefix.as_bytes(), &symbol.name].concat().into();
        }
        let home =
            if let Home::Section(index) = symbol.home { file.sections.get(index as usize) } else { None };
        let is_homeless = home.is_some_and(|section| section.removed || section.is_table());
        let is_named = is_listed(&options.strip_symbols, symbol);
        let name = home.filter(|_| symbol.name.is_empty()).map_or(&symbol.name, |section| &section.name);
        ensure!(
            !(needed && (is_homeless || is_named)),
            "symbol '{}' is needed by a relocation",
            name.escape_ascii()
        );
        // A linker needs ARM's mapping symbols to tell code from data.
        let is_mapping = symbol.is_mapping(file.machine);
        let needed = needed || is_mapping && file.kind == elf::ET_REL && options.strip != Strip::All;
        let is_kept = needed || is_listed(&options.keep_symbols, symbol);
        symbol.removed =
            is_homeless || is_named || !is_kept && is_stripped(symbol, file.kind == elf::ET_REL, options);
        symbol.binding = binding(symbol, options);
    }
    Ok(())
}

fn is_stripped(symbol: &Symbol, is_relocatable: bool, options: &Options) -> bool {
    let is_plain_local =
        symbol.binding == elf::STB_LOCAL && !matches!(symbol.kind, elf::STT_FILE | elf::STT_SECTION);
    match options.strip {
        _ if options.dwo == Dwo::Extract => true,
        _ if options.discard_locals && is_plain_local => true,
        Strip::Nothing => false,
        Strip::Debug => matches!(symbol.kind, elf::STT_FILE | elf::STT_SECTION),
        Strip::Unneeded => {
            !is_relocatable || symbol.binding == elf::STB_LOCAL || symbol.home == Home::Undefined
        }
        Strip::All => true,
    }
}

fn binding(symbol: &Symbol, options: &Options) -> elf::SymbolBind {
    let is_hidden = matches!(symbol.visibility, elf::STV_HIDDEN | elf::STV_INTERNAL);
    let localized = is_listed(&options.localize_symbols, symbol)
        || options.localize_hidden && is_hidden
        || !options.keep_global_symbols.is_empty() && !is_listed(&options.keep_global_symbols, symbol);
    match symbol.binding {
        // Only a global symbol can ask the linker for space.
        unchanged if symbol.is_common() => unchanged,
        // Those of files and sections can only be local.
        unchanged if symbol.is_debugging() => unchanged,
        elf::STB_LOCAL if is_listed(&options.globalize_symbols, symbol) => elf::STB_GLOBAL,
        elf::STB_LOCAL => elf::STB_LOCAL,
        _ if localized && symbol.home != Home::Undefined => elf::STB_LOCAL,
        _ if options.weaken_all || is_listed(&options.weaken_symbols, symbol) => elf::STB_WEAK,
        unchanged => unchanged,
    }
}

fn is_listed(names: &[String], symbol: &Symbol) -> bool {
    names.iter().any(|name| name.as_bytes() == &*symbol.name)
}
