//! Symbol versions: those that the output defines, those that it needs, and the one of each dynamic symbol.

use bstr::BStr;
use object::{LittleEndian as LE, U16, U32, bytes_of, elf};

use super::dynamic::Strings;
use super::symbols::{DynamicSymbols, Origin};
use crate::diagnostic::error;
use crate::ids::{IdVec, LibraryId};
use crate::program::Program;
use crate::resolve::bind::Place;
use crate::resolve::{Definition, FIRST_VERSION};

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub definitions: u32,
    pub needed_files: u32,
}

#[derive(Default)]
pub struct Versions {
    pub of_symbols: Vec<u8>,
    pub definitions: Vec<u8>,
    pub needs: Vec<u8>,
    pub counts: Counts,
}

pub fn build<'a>(
    program: &Program<'a>,
    symbols: &DynamicSymbols,
    feature_versions: &[(LibraryId, &'static str)],
    strings: &mut Strings<'a>,
) -> Versions {
    let (libraries, defined) = (&program.inputs.libraries, &program.bindings.version_names);
    let mut needs = IdVec::<LibraryId, Vec<(&BStr, u16)>>::filled(Vec::new(), libraries.len());
    let mut last = elf::VER_NDX_GLOBAL.0 + defined.len() as u16;
    let mut need = |library, name: Option<&'a BStr>| {
        let Some(name) = name else { return elf::VER_NDX_GLOBAL.0 };
        let list: &mut Vec<_> = &mut needs[library];
        list.iter().find(|&&(own, _)| own == name).map(|&(_, number)| number).unwrap_or_else(|| {
            last = last.saturating_add(1);
            list.push((name, last));
            last
        })
    };
    let numbers = symbols.all.iter().map(|symbol| match symbol.origin {
        Origin::Global(id) => match (program.bindings.globals[id], program.resolution.symbols[id].definition)
        {
            (binding, Definition::Library(library, index)) if binding.place == Place::Library(library) => {
                need(library, libraries[library].version(index))
            }
            (binding, _) => binding.version,
        },
        Origin::Alias(library, index, _) => need(library, libraries[library].version(index)),
        Origin::Version(position) => FIRST_VERSION + position as u16,
    });
    let of_symbols =
        std::iter::once(elf::VER_NDX_LOCAL.0).chain(numbers).flat_map(u16::to_le_bytes).collect();
    for &(library, version) in feature_versions {
        need(library, Some(BStr::new(version)));
    }

    let mut versions = Versions::default();
    if !defined.is_empty() {
        versions.add_definitions(program, strings);
    }
    let files: Vec<_> = program.resolution.needed.iter().filter(|&&id| !needs[id].is_empty()).collect();
    for (position, &&id) in files.iter().enumerate() {
        versions.add_needs(libraries[id].soname, &needs[id], position + 1 == files.len(), strings);
    }
    if last > elf::VERSYM_VERSION {
        program.log.add(error!(
            "more versions are defined and needed than the {} that ELF can number",
            elf::VERSYM_VERSION
        ));
    }
    if last > elf::VER_NDX_GLOBAL.0 {
        versions.of_symbols = of_symbols;
    }
    versions
}

/// The distance to the next record of a chain, in which the last has none.
fn next(is_last: bool, distance: usize) -> U32<LE> {
    U32::new(LE, if is_last { 0 } else { distance as u32 })
}

impl Versions {
    fn add_definitions<'a>(&mut self, program: &Program<'a>, strings: &mut Strings<'a>) {
        const SIZES: (usize, usize) = (size_of::<elf::Verdef<LE>>(), size_of::<elf::Verdaux<LE>>());
        let defined = &program.bindings.version_names;
        for (position, name) in
            std::iter::once(program.options.base_version()).chain(defined.iter().copied()).enumerate()
        {
            let node = position.checked_sub(1).and_then(|at| program.inputs.script.versions.get(at));
            let parents = node.map_or(&[][..], |node| &node.parents);
            self.definitions.extend(bytes_of(&elf::Verdef {
                vd_version: U16::new(LE, elf::VER_DEF_CURRENT),
                vd_flags: U16::new(LE, if position == 0 { elf::VER_FLG_BASE } else { elf::VersionFlags(0) }),
                vd_ndx: U16::new(LE, elf::VersionIndex(elf::VER_NDX_GLOBAL.0 + position as u16)),
                vd_cnt: U16::new(LE, 1 + parents.len() as u16),
                vd_hash: U32::new(LE, elf::hash(name)),
                vd_aux: next(false, SIZES.0),
                vd_next: next(position == defined.len(), SIZES.0 + (1 + parents.len()) * SIZES.1),
            }));
            for (at, name) in std::iter::once(name).chain(parents.iter().rev().copied()).enumerate() {
                let entry = elf::Verdaux {
                    vda_name: U32::new(LE, strings.add(name)),
                    vda_next: next(at == parents.len(), SIZES.1),
                };
                self.definitions.extend(bytes_of(&entry));
            }
            self.counts.definitions += 1;
        }
    }

    fn add_needs<'a>(
        &mut self,
        file: &'a BStr,
        versions: &[(&'a BStr, u16)],
        is_last: bool,
        strings: &mut Strings<'a>,
    ) {
        const SIZES: (usize, usize) = (size_of::<elf::Verneed<LE>>(), size_of::<elf::Vernaux<LE>>());
        self.needs.extend(bytes_of(&elf::Verneed {
            vn_version: U16::new(LE, elf::VER_NEED_CURRENT),
            vn_cnt: U16::new(LE, versions.len() as u16),
            vn_file: U32::new(LE, strings.add(file)),
            vn_aux: next(false, SIZES.0),
            vn_next: next(is_last, SIZES.0 + versions.len() * SIZES.1),
        }));
        for (at, &(name, number)) in versions.iter().enumerate() {
            self.needs.extend(bytes_of(&elf::Vernaux {
                vna_hash: U32::new(LE, elf::hash(name)),
                vna_flags: U16::new(LE, elf::VersionFlags(0)),
                vna_other: U16::new(LE, elf::VersionIndex(number)),
                vna_name: U32::new(LE, strings.add(name)),
                vna_next: next(at + 1 == versions.len(), SIZES.1),
            }));
        }
        self.counts.needed_files += 1;
    }
}
