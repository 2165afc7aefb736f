//! Binds names to shared libraries, and decides which libraries are needed.

use object::elf;
use rcc_elf::{Home, gnu_hash};

use super::provided::is_identifier;
use super::symbols::Symbol;
use super::{Definition, Resolution, Resolver, Seen, split_version};
use crate::diagnostic::{Result, warning};
use crate::ids::{LibraryId, SymbolId};
use crate::input::Library;
use crate::options::OutputKind;

fn find(library: &Library, spelling: &[u8]) -> Option<u32> {
    let (name, version) = split_version(spelling);
    library.find(name, gnu_hash(name), version.map(|version| &**version))
}

impl<'a> Resolver<'a, '_> {
    /// Looks for a newly referenced name in the libraries that are already in the link.
    pub(super) fn search_libraries(&mut self, id: SymbolId) {
        let symbol = &mut self.result.symbols[id];
        if self.result.needed.is_empty() || symbol.visibility != elf::STV_DEFAULT {
            return;
        }
        let definition = |&library: &LibraryId| {
            Some(Definition::Library(library, find(&self.inputs.libraries[library], symbol.name)?))
        };
        symbol.definition = self.result.needed.iter().find_map(definition).unwrap_or(Definition::Undefined);
    }

    /// Makes known the `__start_` and `__stop_` symbols that libraries export. If this output has a section of
    /// the same name, it defines and exports its own, as it would any symbol that a library also defines.
    pub(super) fn add_bounds_of_libraries(&mut self) {
        let inputs = self.inputs;
        for library in self.result.needed.clone().into_iter().map(|id| &inputs.libraries[id]) {
            let names = library.elf.sections().map(|(_, header)| library.elf.section_name(&header));
            let bounds = names
                .filter(|name| is_identifier(name))
                .flat_map(|name| [&b"__start_"[..], b"__stop_"].map(|start| [start, name].concat()));
            for index in bounds.filter_map(|bound| find(library, &bound)) {
                let id = self.intern(library.symbol_name(index));
                self.result.symbols[id].seen |= Seen::IN_LIBRARY;
            }
        }
    }

    pub(super) fn add_library(&mut self, id: LibraryId, as_needed: bool) {
        let (libraries, symbols) = (&self.inputs.libraries, &mut self.result.symbols);
        let library = &libraries[id];
        if self.result.needed.contains(&id) {
            return;
        }
        self.unresolved.retain(|&symbol| symbols[symbol].definition == Definition::Undefined);
        let candidates =
            self.unresolved.iter().filter(|&&symbol| symbols[symbol].visibility == elf::STV_DEFAULT);
        let found: Vec<_> =
            candidates.filter_map(|&symbol| Some((symbol, find(library, symbols[symbol].name)?))).collect();

        // A library that another one already needs will be loaded without being named again.
        let is_implied =
            self.result.needed.iter().any(|&other| libraries[other].needed.contains(&library.soname));
        let reasons = if is_implied {
            Seen::STRONG_REFERENCE
        } else {
            Seen::STRONG_REFERENCE | Seen::LIBRARY_REFERENCE
        };
        let calls_for_it = |seen: Seen| seen.intersects(reasons) && !seen.contains(Seen::ASSIGNED);
        if as_needed && !found.iter().any(|&(symbol, _)| calls_for_it(symbols[symbol].seen)) {
            return;
        }
        for (symbol, index) in found {
            symbols[symbol].definition = Definition::Library(id, index);
        }
        self.result.needed.push(id);
        self.add_imports(library, Seen::LIBRARY_REFERENCE);
    }

    /// An import with a version has found its definition already, and calls for no other.
    fn add_imports(&mut self, library: &Library<'a>, how: Seen) {
        for index in library.imports().filter(|&index| library.version(index).is_none()) {
            let id = self.intern(library.symbol_name(index));
            self.result.symbols[id].seen |= Seen::IN_LIBRARY;
            if library.symbols.get(index).binding != elf::STB_WEAK {
                self.refer(id, how);
            }
        }
    }

    /// Once all objects are in: notes what must be exported, and what the libraries still lack.
    pub(super) fn finish_libraries(&mut self) -> Result<()> {
        let is_shared = self.options.kind == OutputKind::Shared;
        let may_lack = self.options.checks.allow_library_undefined.unwrap_or(is_shared);
        let is_complete = (is_shared && may_lack) || self.load_dependencies()?;
        let indirect = std::mem::take(&mut self.result.indirect);
        indirect.iter().for_each(|library| self.add_imports(library, Seen::IN_LIBRARY));
        let direct = self.result.needed.iter().map(|&id| &self.inputs.libraries[id]);
        let libraries: Vec<_> = direct.chain(&indirect).collect();
        self.meet_commons(&libraries);
        self.note_interposed(&libraries);
        if !may_lack && is_complete {
            self.check_imports(&libraries);
        }
        self.result.indirect = indirect;
        Ok(())
    }

    /// Opens what the needed libraries need. Returns whether all of it was found.
    fn load_dependencies(&mut self) -> Result<bool> {
        let (given, mut is_complete) = (&self.inputs.libraries, true);
        let (needed, indirect) = (&self.result.needed, &mut self.result.indirect);
        let mut known: Vec<_> = needed.iter().map(|&id| given[id].soname).collect();
        for position in 0.. {
            let direct = needed.get(position).map(|&id| &given[id]);
            let Some(parent) = direct.or_else(|| indirect.get(position - needed.len())) else { break };
            let mut opened = Vec::new();
            for &name in &parent.needed {
                if known.contains(&name) {
                    continue;
                }
                known.push(name);
                let named = given
                    .iter()
                    .find(|library| library.soname == name)
                    .map(|library| (library.path, library.elf.data));
                let found = match named {
                    None => self.finder.dependency(name, parent)?.map(|found| (found.path, found.data)),
                    named => named,
                };
                match found {
                    Some((path, data)) => {
                        opened.push(Library::parse(path, data, name, self.inputs.emulation)?)
                    }
                    None => {
                        is_complete = false;
                        let parent = parent.path.display();
                        self.log.add(warning!(
                            "{name}, needed by {parent}, not found (try using -rpath or -rpath-link)"
                        ));
                    }
                }
            }
            indirect.extend(opened);
        }
        Ok(is_complete)
    }

    /// A common symbol gives way to a library's initialized variable. Otherwise the library will use the output's
    /// space, which must then be large enough for it.
    fn meet_commons(&mut self, libraries: &[&Library]) {
        let Resolution { symbols, commons, needed, .. } = &mut self.result;
        for (&id, space) in commons {
            let symbol = &mut symbols[id];
            let mut found = libraries
                .iter()
                .zip(0..)
                .filter_map(|(library, at)| Some((library, at, find(library, symbol.name)?)));
            let Some((library, position, index)) =
                found.next().filter(|_| symbol.is_common() && symbol.visibility == elf::STV_DEFAULT)
            else {
                continue;
            };
            let own = library.symbols.get(index);
            let (Home::Section(section), elf::STT_OBJECT, elf::STB_GLOBAL) =
                (own.home, own.kind, own.binding)
            else {
                continue;
            };
            match needed.get(position) {
                Some(&owner) if library.elf.section(section).kind != elf::SHT_NOBITS => {
                    symbol.definition = Definition::Library(owner, index);
                    symbol.seen |= Seen::REFERENCE | Seen::STRONG_REFERENCE;
                }
                _ => {
                    (space.size, space.align) =
                        (space.size.max(own.size), space.align.max(library.elf.alignment_of(&own)))
                }
            }
        }
    }

    /// A program must export what a library also defines, such as `malloc`, or asks for under a version.
    fn note_interposed(&mut self, libraries: &[&Library]) {
        if libraries.is_empty() || self.options.kind == OutputKind::Shared {
            return;
        }
        let Resolution { symbols, objects, .. } = &self.result;
        // A variable that happens to be called `times` is not meant to replace a versioned function.
        let replaces = |symbol: &Symbol, library: &Library, index| {
            let Definition::Object(object, own, _) = symbol.definition else { return true };
            let kinds = [objects[object].file.symbols.get(own).kind, library.symbols.get(index).kind];
            let [ours, theirs] = kinds.map(|kind| matches!(kind, elf::STT_FUNC | elf::STT_GNU_IFUNC));
            ours == theirs || kinds.contains(&elf::STT_NOTYPE) || library.version(index).is_none()
        };
        // Either side's names can be looked up in the other's table, and the shorter list is the cheaper.
        let are_ours_fewer =
            symbols.all.len() < libraries.iter().map(|library| library.symbols.len() as usize).sum();
        let ours = self.workers.select(&symbols.all, |_, symbol| {
            let is_versioned = symbol.seen.contains(Seen::VERSIONED);
            let is_defined = symbol.is_in_object() || symbol.seen.contains(Seen::ASSIGNED);
            let is_looked_up = are_ours_fewer && is_defined && symbol.visibility != elf::STV_HIDDEN;
            if !is_versioned && !is_looked_up {
                return false;
            }
            let (name, version) = if is_versioned { split_version(symbol.name) } else { (symbol.name, None) };
            let (hash, version) = (gnu_hash(name), version.map(|version| &**version));
            libraries.iter().any(|library| {
                library.find(name, hash, version).is_some_and(|index| replaces(symbol, library, index))
            })
        });
        let theirs = self.workers.map(libraries, |library| {
            let exports =
                library.exports().take_while(|_| !are_ours_fewer).filter(|&index| library.is_default(index));
            let replaced = |index| {
                symbols.find(library.symbol_name(index)).filter(|&id| replaces(&symbols[id], library, index))
            };
            let versioned = library.imports().filter(|&index| library.version(index).is_some());
            Vec::from_iter(versioned.chain(exports).filter_map(replaced))
        });
        for id in ours.into_iter().chain(theirs.into_iter().flatten()) {
            self.result.symbols[id].seen |= Seen::IN_LIBRARY;
        }
    }

    fn check_imports(&mut self, libraries: &[&Library]) {
        let symbols = &self.result.symbols;
        let faults = self.workers.map(self.result.needed.iter().zip(libraries), |(&id, library)| {
            let is_missing = |&index: &u32| {
                let (name, version) =
                    (library.symbol_name(index), library.version(index).map(|version| &**version));
                let hash = gnu_hash(name);
                let defines = |other: &&Library| {
                    other.find(name, hash, version).is_some()
                        || other.find(name, hash, None).is_some_and(|found| other.version(found).is_none())
                };
                let is_ours =
                    |id: SymbolId| symbols[id].is_in_object() && symbols[id].visibility != elf::STV_HIDDEN;
                !libraries.iter().any(defines) && !symbols.find(name).is_some_and(is_ours)
            };
            let strong =
                library.imports().filter(|&index| library.symbols.get(index).binding != elf::STB_WEAK);
            Vec::from_iter(strong.filter(is_missing).map(|index| (id, index)))
        });
        self.result.library_faults = faults.concat();
    }
}
