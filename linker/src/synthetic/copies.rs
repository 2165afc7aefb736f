//! Copy relocations. Code that is not position-independent needs a library's variable at a fixed place, so
//! the program makes room for it. The library must then find the copy under each of the variable's names.

use hashbrown::HashMap;
use object::elf;
use rcc_elf::{Home, align_up};

use super::Synthetic;
use crate::diagnostic::{error, warning};
use crate::ids::{LibraryId, SymbolId};
use crate::program::Program;
use crate::resolve::{CommonSpace, Definition};

#[derive(Clone, Copy)]
pub struct Copy {
    pub section: Synthetic,
    pub offset: u64,
}

#[derive(Default)]
pub struct Copies {
    /// One name for each variable.
    pub relocated: Vec<(SymbolId, Copy)>,
    pub of_symbol: HashMap<SymbolId, Copy>,
    /// The other names that only the library knows, by their index in it.
    pub aliases: Vec<(LibraryId, u32, Copy)>,
    /// For writable and for read-only variables.
    spaces: [CommonSpace; 2],
}

impl Copies {
    pub fn new(program: &Program, wanted: &[SymbolId]) -> Self {
        let (mut copies, symbols) = (Self::default(), &program.resolution.symbols);
        let mut by_address = HashMap::new();
        for &id in wanted {
            let Definition::Library(library, index) = symbols[id].definition else { continue };
            let symbol = program.inputs.libraries[library].symbols.get(index);
            let copy = *by_address
                .entry((library, symbol.value))
                .or_insert_with(|| copies.add(program, id, library, index));
            copies.of_symbol.insert(id, copy);
        }
        for &library in
            program.resolution.needed.iter().filter(|&&id| by_address.keys().any(|key| key.0 == id))
        {
            let file = &program.inputs.libraries[library];
            for index in file.symbols.globals() {
                let symbol = file.symbols.get(index);
                let is_variable = matches!(
                    (symbol.home, symbol.kind),
                    (Home::Section(_), elf::STT_OBJECT | elf::STT_NOTYPE)
                );
                let Some(&copy) = is_variable.then(|| by_address.get(&(library, symbol.value))).flatten()
                else {
                    continue;
                };
                let name = file.symbols.name(&symbol);
                let spelt = file.version(index).and_then(|version| {
                    symbols.find(&[name, b"@".into(), version].map(|part| &**part).concat())
                });
                let known = symbols.find(name).filter(|_| file.is_default(index)).into_iter().chain(spelt);
                let mut is_named = false;
                for id in known.filter(|&id| symbols[id].definition != Definition::Undefined) {
                    is_named = true;
                    if symbols[id].definition == Definition::Library(library, index) {
                        copies.of_symbol.insert(id, copy);
                    }
                }
                if !is_named {
                    copies.aliases.push((library, index, copy));
                }
            }
        }
        copies
    }

    fn add(&mut self, program: &Program, id: SymbolId, library: LibraryId, index: u32) -> Copy {
        let file = &program.inputs.libraries[library];
        let (symbol, name) = (file.symbols.get(index), program.display_name(id));
        if symbol.visibility == elf::STV_PROTECTED {
            let fault = error!(
                "copy relocation against non-copyable protected symbol `{name}' in {}",
                file.path.display()
            );
            program.log.add(fault.with_hint("recompile the code that uses it with -fPIC"));
        } else if symbol.size == 0 {
            program.log.add(warning!("dynamic variable `{name}' is zero size"));
        }
        let align = file.elf.alignment_of(&symbol);
        let is_read_only = file.is_read_only(symbol.value);
        let space = &mut self.spaces[usize::from(is_read_only)];
        let offset = align_up(space.size, align);
        *space = CommonSpace { size: offset.saturating_add(symbol.size), align: space.align.max(align) };
        let copy = Copy {
            section: if is_read_only { Synthetic::ReadOnlyCopies } else { Synthetic::Copies },
            offset,
        };
        self.relocated.push((id, copy));
        copy
    }

    pub fn space(&self, section: Synthetic) -> Option<CommonSpace> {
        [Synthetic::Copies, Synthetic::ReadOnlyCopies]
            .iter()
            .position(|&own| own == section)
            .map(|at| self.spaces[at])
    }
}
