//! Chooses and orders the symbols of `.dynsym`.

use bstr::BStr;
use rcc_elf::{StringTable, gnu_hash};

use super::copies::Copy;
use super::slots::SlotTable;
use crate::ids::{IdVec, LibraryId, SymbolId};
use crate::program::{Program, Reference};
use crate::resolve::bind::{Place, Traits};
use crate::resolve::{Seen, split_version};
use crate::scan::contents::Contents;
use crate::scan::{Needs, Scan};

/// How many symbols share a bucket of `.gnu.hash`, on average.
const LOAD_FACTOR: usize = 4;

#[derive(Clone, Copy)]
pub enum Origin {
    Global(SymbolId),
    /// Another name of a copied variable, by its index in the library.
    Alias(LibraryId, u32, Copy),
    /// Stands for a version that the output defines, by its position among them.
    Version(usize),
}

pub struct DynamicSymbol<'a> {
    pub origin: Origin,
    pub name: &'a BStr,
    pub name_offset: u32,
    pub hash: u32,
}

#[derive(Default)]
pub struct DynamicSymbols<'a> {
    /// Without the null symbol. Imports come first, and then definitions by their bucket.
    pub all: Vec<DynamicSymbol<'a>>,
    pub import_count: usize,
    pub bucket_count: u32,
    pub index_of: IdVec<SymbolId, u32>,
}

impl<'a> DynamicSymbols<'a> {
    pub fn new(
        program: &Program<'a>,
        scan: &Scan,
        contents: &Contents,
        slots: &SlotTable,
        strings: &mut StringTable,
    ) -> Self {
        let (mut origins, mut defined) = (Vec::new(), Vec::new());
        for (id, binding) in program.bindings.globals.entries() {
            if !binding.traits.intersects(Traits::PREEMPTIBLE | Traits::EXPORTED) {
                continue;
            }
            match binding.place {
                // The loader must find these here, though a library has their code or first value.
                Place::Library(_)
                    if slots.is_canonical(Reference::Global(id))
                        || slots.copies.of_symbol.contains_key(&id) =>
                {
                    defined.push(Origin::Global(id));
                }
                // What only `-u` asks for would become a demand on all who use the output.
                Place::Undefined
                    if program.resolution.symbols[id].seen.contains(Seen::ROOT)
                        && !scan.needs(id).contains(Needs::IMPORT) => {}
                Place::Undefined | Place::Library(_) => {
                    origins.extend(scan.is_imported(program, id).then_some(Origin::Global(id)))
                }
                Place::Section(section) if contents.locate(section, binding.value).is_none() => {}
                Place::Discarded => {}
                _ => defined.push(Origin::Global(id)),
            }
        }
        defined.extend(
            slots.copies.aliases.iter().map(|&(library, index, copy)| Origin::Alias(library, index, copy)),
        );
        defined.extend((0..program.bindings.version_names.len()).map(Origin::Version));
        let (import_count, bucket_count) = (origins.len(), defined.len().div_ceil(LOAD_FACTOR).max(1) as u32);
        origins.append(&mut defined);

        let mut all = program.workers.tabulate(origins.len(), |position| {
            let origin = origins[position];
            let name = match origin {
                Origin::Global(id) => split_version(program.resolution.symbols[id].name).0,
                Origin::Alias(library, index, _) => program.inputs.libraries[library].symbol_name(index),
                Origin::Version(position) => program.bindings.version_names[position],
            };
            DynamicSymbol { origin, name, name_offset: 0, hash: gnu_hash(name) }
        });
        strings.0.reserve(all.iter().map(|symbol| symbol.name.len() + 1).sum::<usize>() + 256);
        all.iter_mut().for_each(|symbol| symbol.name_offset = strings.add(symbol.name));
        all[import_count..].sort_by_cached_key(|symbol| symbol.hash % bucket_count);
        let mut index_of = IdVec::filled(0, program.bindings.globals.len());
        for (symbol, index) in all.iter().zip(1..) {
            if let Origin::Global(id) = symbol.origin {
                index_of[id] = index;
            }
        }
        Self { all, import_count, bucket_count, index_of }
    }
}
