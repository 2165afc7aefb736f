//! Nine relocations in ten only want the address of a plain symbol. Their types and symbols come in no order, so
//! a processor guesses wrong at each question that is asked of them. The answers are therefore tabulated: by
//! type from `decide`, and by an object's symbol index from the bindings.

use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use object::elf;

use super::decide::Action;
use super::sections::Section;
use crate::arch::Howto;
use crate::ids::{Id, IdVec, ObjectId, SymbolId};
use crate::program::{Program, Reference};
use crate::resolve::bind::Binding;

/// A value for each type of relocation that has a plain meaning.
pub struct ByType<T>(Vec<Option<T>>);

impl<T> ByType<T> {
    pub fn new(program: &Program, value: impl Fn(Howto, Action) -> Option<T>) -> Self {
        if program.options.no_fast_paths {
            return Self(Vec::new());
        }
        Self(program.processor.howtos().map(|howto| value(howto?, program.plain_action(howto?)?)).collect())
    }

    #[inline(always)]
    pub fn get(&self, kind: elf::RelocationType) -> Option<&T> {
        self.0.get(kind.0 as usize)?.as_ref()
    }
}

/// A value for each symbol of each object.
pub struct BySymbol<T> {
    globals: IdVec<SymbolId, T>,
    /// How many lookups each object has announced, and its table once that is worth making.
    objects: IdVec<ObjectId, (AtomicUsize, OnceLock<Vec<T>>)>,
}

impl<T: Copy + Send> BySymbol<T> {
    pub fn new(program: &Program, value: impl Fn(Reference, &Binding) -> T + Sync) -> Self {
        let bindings = &program.bindings.globals;
        let global = |id| value(Reference::Global(id), &bindings[id]);
        Self {
            globals: program.workers.tabulate(bindings.len(), |index| global(SymbolId::new(index))).into(),
            objects: program.resolution.objects.iter().map(|_| Default::default()).collect(),
        }
    }

    /// Looks up symbols for the relocations of a section. `value` must be the function that `new` was given.
    #[inline(always)]
    pub fn of(
        &self,
        program: &Program,
        section: &Section,
        value: impl Fn(Reference, &Binding) -> T,
    ) -> impl Fn(u32) -> Option<T> {
        let (id, object, (lookups, table)) =
            (section.object, program.object(section.object), &self.objects[section.object]);
        let local = move |index| {
            let symbol = object.file.symbols.get(index);
            value(Reference::Local(id, index), &Binding::of_symbol(program.sections, id, &symbol))
        };
        // Garbage collection leaves little of many objects.
        let is_worth_it = || {
            let count = program.relocations(section).len();
            !program.options.sections.gc
                || lookups.fetch_add(count, Relaxed) + count > object.file.symbols.len() as usize / 2
        };
        let make = || {
            object.file.symbols.prefetch_locals();
            let globals = object.globals.iter().map(|&global| self.globals[global]);
            (0..object.file.symbols.first_global).map(&local).chain(globals).collect()
        };
        let table = table
            .get()
            .or_else(|| is_worth_it().then(|| table.get_or_init(make)))
            .map_or(&[][..], Vec::as_slice);
        move |index| match table.get(index as usize) {
            Some(&known) => Some(known),
            None if index < object.file.symbols.first_global => Some(local(index)),
            None => object.global(index).map(|global| self.globals[global]),
        }
    }
}
