//! Gives symbols their GOT slots and PLT entries.
//!
//! `.got.plt` holds three words for the loader, a slot for each lazy PLT entry, and then one for each
//! indirect function. `.got` holds all other slots.

use hashbrown::HashMap;

use super::Synthetic;
use super::copies::Copies;
use crate::arch::Slot;
use crate::ids::{IdVec, SlotsId, SymbolId};
use crate::program::{Program, Reference};
use crate::resolve::bind::Traits;
use crate::scan::{Needs, Scan, Uses};

const RESERVED_WORDS: u64 = 3;

/// The kinds of slot that a symbol can have in `.got`, in their order there, with their sizes in words.
pub const SYMBOL_SLOTS: [(Slot, u32); 4] =
    [(Slot::Address, 1), (Slot::TlsOffset, 1), (Slot::TlsPair, 2), (Slot::TlsDescriptor, 2)];

#[derive(Clone, Copy)]
pub enum PltEntry {
    Lazy(u32),
    Indirect(u32),
}

pub struct Slots {
    pub reference: Reference,
    pub needs: Needs,
    first_word: u32,
    pub plt: Option<PltEntry>,
}

impl Slots {
    /// The position of one of its slots in `.got`, in words.
    #[inline]
    pub fn word(&self, slot: Slot) -> u32 {
        let earlier = SYMBOL_SLOTS.iter().take_while(|(other, _)| *other != slot);
        self.first_word
            + earlier
                .filter(|(other, _)| self.needs.contains(Needs::slot(*other)))
                .map(|(_, words)| words)
                .sum::<u32>()
    }
}

#[derive(Default)]
pub struct SlotTable {
    pub all: IdVec<SlotsId, Slots>,
    of_global: IdVec<SymbolId, Option<SlotsId>>,
    of_local: HashMap<Reference, SlotsId>,
    pub got_words: u32,
    /// Where the pair for local-dynamic TLS is in `.got`.
    pub module_word: Option<u32>,
    pub lazy: Vec<SlotsId>,
    pub indirect: Vec<SlotsId>,
    pub copies: Copies,
    has_reserved_words: bool,
    pub has_descriptor_call: bool,
}

impl SlotTable {
    pub fn new(program: &Program, scan: &Scan) -> Self {
        let globals = &program.bindings.globals;
        let mut table = Self { of_global: IdVec::filled(None, globals.len()), ..Self::default() };
        let is_self_contained =
            program.processor.conventions.plt_is_self_contained || !program.mode.is_position_independent();
        let (can_lend_plt, mut copied) = (program.mode.is_executable() && is_self_contained, Vec::new());
        for id in globals.ids() {
            let mut needs = scan.needs(id);
            // Libraries are relocated before the program, when its resolvers cannot run yet.
            if can_lend_plt && globals[id].is_own_ifunc() && globals[id].is(Traits::EXPORTED) {
                needs |= Needs::PLT | Needs::CANONICAL;
            }
            if needs.intersects(Needs::SLOTS | Needs::PLT) {
                table.of_global[id] = Some(table.add(program, Reference::Global(id), needs));
            }
            if needs.contains(Needs::COPY) {
                copied.push(id);
            }
        }
        for same in scan.local_needs.chunk_by(|a, b| a.0 == b.0) {
            let id = table.add(program, same[0].0, same.iter().map(|(_, needs)| *needs).collect());
            table.of_local.insert(same[0].0, id);
        }
        if scan.uses.contains(Uses::TLS_MODULE) {
            table.module_word = Some(table.got_words);
            table.got_words += 2;
        }
        table.copies = Copies::new(program, &copied);
        let has_plt = !table.lazy.is_empty() || !table.indirect.is_empty();
        table.has_reserved_words = has_plt || scan.uses.contains(Uses::GOT_BASE);
        table.has_descriptor_call = scan.uses.contains(Uses::DESCRIPTOR_CALL);
        table
    }

    fn add(&mut self, program: &Program, reference: Reference, needs: Needs) -> SlotsId {
        let id = self.all.next_id();
        let plt = needs.contains(Needs::PLT).then(|| {
            let (list, entry): (_, fn(_) -> _) = match program.binding(reference).is_own_ifunc() {
                true => (&mut self.indirect, PltEntry::Indirect),
                false => (&mut self.lazy, PltEntry::Lazy),
            };
            list.push(id);
            entry(list.len() as u32 - 1)
        });
        let slots = Slots { reference, needs, first_word: self.got_words, plt };
        self.got_words = slots.word(Slot::TlsModule);
        self.all.push(slots)
    }

    #[inline]
    pub fn of(&self, reference: Reference) -> Option<&Slots> {
        let id = match reference {
            Reference::Global(id) => *self.of_global.get(id)?,
            local => self.of_local.get(&local).copied(),
        };
        id.map(|id| &self.all[id])
    }

    /// Whether a function goes by the address of its PLT entry.
    pub fn is_canonical(&self, reference: Reference) -> bool {
        self.of(reference).is_some_and(|slots| slots.needs.contains(Needs::CANONICAL))
    }

    /// The position of a PLT entry's slot in `.got.plt`, in words.
    pub fn plt_word(&self, entry: PltEntry) -> u64 {
        RESERVED_WORDS
            + match entry {
                PltEntry::Lazy(index) => u64::from(index),
                PltEntry::Indirect(index) => self.lazy.len() as u64 + u64::from(index),
            }
    }

    pub(super) fn sizes(&self, program: &Program, has_late_relocations: bool) -> Vec<(Synthetic, u64)> {
        let word = program.class.word_size();
        let (lazy, indirect) = (self.lazy.len() as u64, self.indirect.len() as u64);
        let has_reserved_words = self.has_reserved_words || (has_late_relocations && program.mode.is_dynamic);
        let mut sizes = vec![
            (Synthetic::Got, u64::from(self.got_words) * word),
            (
                Synthetic::GotPlt,
                if has_reserved_words { (RESERVED_WORDS + lazy + indirect) * word } else { 0 },
            ),
        ];
        sizes.extend(
            [Synthetic::Copies, Synthetic::ReadOnlyCopies]
                .map(|which| (which, self.copies.space(which).map_or(0, |space| space.size))),
        );
        if let Some(plt) = &program.processor.conventions.plt {
            let descriptor_call =
                plt.descriptor_call.filter(|_| self.has_descriptor_call).map_or(0, |stub| stub.size());
            sizes.extend([
                (Synthetic::Plt, lazy.min(1) * plt.header.size() + lazy * plt.entry.size()),
                (Synthetic::SecondPlt, if plt.is_split { lazy * plt.jump.size() } else { 0 }),
                (Synthetic::IndirectPlt, indirect * plt.jump.size() + descriptor_call),
            ]);
        } else if lazy + indirect != 0 {
            program
                .log
                .add(crate::diagnostic::error!("a processor that has only Thumb code cannot use a PLT"));
        }
        sizes
    }
}
