//! The values of symbols and relocations, once the sections have addresses.

use object::elf;

use super::Layout;
use super::runs::Sizes;
use crate::arch::{Base, Destination, Misfit, Quantity, Slot};
use crate::ids::SectionId;
use crate::program::{Program, Reference};
use crate::resolve::Marker;
use crate::resolve::bind::{Binding, Place, Traits};
use crate::scan::Needs;
use crate::scan::contents::Edit;
use crate::scan::decide::Step;
use crate::synthetic::slots::PltEntry;
use crate::synthetic::{Synthetic, Tables};

/// A program with its tables and addresses.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub program: &'a Program<'a>,
    pub tables: &'a Tables<'a>,
    pub layout: &'a Layout<'a>,
}

impl Placed<'_> {
    #[inline]
    pub fn address(&self, section: SectionId) -> u64 {
        self.layout.section_addresses[section]
    }

    #[inline]
    pub fn size(&self, section: SectionId) -> u64 {
        let Self { program, tables, layout } = *self;
        Sizes { program, tables, contents: &layout.contents, packed_words: layout.packed.len() }.of(section)
    }

    #[inline]
    pub fn table(&self, which: Synthetic) -> u64 {
        self.address(which.id())
    }

    pub fn got_base(&self) -> u64 {
        self.table(Synthetic::GotPlt)
    }

    /// What GOT-relative relocations count from. Firmware points a register at the start of the output section that
    /// holds `.got`, wherever the script has put `.got.plt`.
    pub fn get_got_origin(&self) -> u64 {
        let rules = self.program.rules;
        let holder = rules.output_of(Synthetic::Got.id());
        let is_joined = holder == rules.output_of(Synthetic::GotPlt.id());
        let is_bare_metal = self.program.inputs.emulation == crate::Emulation::ArmBareMetal;
        match holder {
            Some(id)
                if self.program.processor.conventions.counts_from_got_section
                    && (is_joined || is_bare_metal) =>
            {
                self.layout.addresses.outputs[id].address
            }
            _ => self.got_base(),
        }
    }

    /// The slot that a PLT entry jumps through.
    pub fn plt_slot(&self, entry: PltEntry) -> u64 {
        self.got_base() + self.tables.slots.plt_word(entry) * self.program.class.word_size()
    }

    /// The table and address of the stub that calls go to.
    pub fn plt_entry(&self, entry: PltEntry) -> (Synthetic, u64) {
        let Some(plt) = &self.program.processor.conventions.plt else { return (Synthetic::Plt, 0) };
        let (table, offset) = match entry {
            PltEntry::Lazy(index) if plt.is_split => {
                (Synthetic::SecondPlt, u64::from(index) * plt.jump.size())
            }
            PltEntry::Lazy(index) => {
                (Synthetic::Plt, plt.header.size() + u64::from(index) * plt.entry.size())
            }
            PltEntry::Indirect(index) => (Synthetic::IndirectPlt, u64::from(index) * plt.jump.size()),
        };
        (table, self.table(table).wrapping_add(offset))
    }

    /// The stub for calls through a TLS descriptor follows the entries of indirect functions.
    pub fn descriptor_call(&self) -> u64 {
        self.plt_entry(PltEntry::Indirect(self.tables.slots.indirect.len() as u32)).1
    }

    pub fn marker(&self, marker: Marker) -> u64 {
        let segments = &self.layout.segments;
        match marker {
            Marker::SectionStart(id) => self.layout.addresses.outputs[id].address,
            Marker::SectionStop(id) => self.layout.addresses.outputs[id].end(),
            Marker::FileHeader => segments.header_address.unwrap_or(0),
            Marker::TlsModuleBase if self.program.counts_from_thread_pointer() => segments.thread_pointer,
            Marker::TlsModuleBase => segments.tls_start,
            _ => Synthetic::marked_by(marker).map_or(0, |table| self.table(table)),
        }
    }

    /// Where a symbol's own bytes are, plus `addend`. There is no such place if they are not linked.
    #[inline(always)]
    pub fn definition(&self, binding: &Binding, addend: i64) -> Option<u64> {
        let address = match binding.place {
            Place::Section(section) => {
                let contents = &self.layout.contents;
                // In a merged section, the addend of a section symbol says which element is meant.
                if binding.kind == elf::STT_SECTION && matches!(contents.edits[section], Edit::Merged(_)) {
                    let (section, offset) =
                        contents.locate(section, binding.value.wrapping_add_signed(addend))?;
                    return Some(self.address(section).wrapping_add(offset));
                }
                let (section, offset) = contents.locate(section, binding.value)?;
                self.address(section).wrapping_add(offset)
            }
            Place::Absolute => binding.value,
            Place::Variable(id) => {
                let addresses = &self.layout.addresses;
                addresses.variables[id].map_or(0, |value| value.bits | u64::from(addresses.modes[id]))
            }
            Place::Marker(id) => self.marker(self.program.bindings.markers[id]),
            Place::Undefined | Place::Common | Place::Library(_) => 0,
            Place::Discarded => return None,
        };
        Some(address.wrapping_add_signed(addend))
    }

    /// The bits of a function's address that select its instruction set.
    #[inline(always)]
    pub fn mode(&self, binding: &Binding) -> i64 {
        let bits = self.program.processor.conventions.mode_bits;
        let has_mode = bits != 0 && binding.kind == elf::STT_FUNC;
        if has_mode { (self.definition(binding, 0).unwrap_or(0) & bits).cast_signed() } else { 0 }
    }

    /// As `definition`, but the mode bits are set after the addition: `thumb_function + 1` stays Thumb code.
    #[inline(always)]
    pub fn pointer(&self, binding: &Binding, addend: i64) -> Option<u64> {
        self.definition(binding, addend & !self.mode(binding))
    }

    /// The table and address of the copy or PLT entry that stands for a symbol throughout the process.
    pub fn stand_in(&self, reference: Reference) -> Option<(Synthetic, u64)> {
        if let Reference::Global(id) = reference
            && let Some(copy) = self.tables.slots.copies.of_symbol.get(&id)
        {
            return Some((copy.section, self.table(copy.section) + copy.offset));
        }
        Some(self.plt_entry(
            self.tables.slots.of(reference).filter(|slots| slots.needs.contains(Needs::CANONICAL))?.plt?,
        ))
    }

    #[inline(always)]
    pub fn call_target(&self, reference: Reference, binding: &Binding) -> Option<u64> {
        let is_indirect = binding.is(Traits::PREEMPTIBLE) || binding.kind == elf::STT_GNU_IFUNC;
        if is_indirect { Some(self.plt_entry(self.tables.slots.of(reference)?.plt?).1) } else { None }
    }

    /// The value of `quantity + addend`, unless the symbol is in a section that is not linked.
    #[inline(always)]
    pub fn quantity(
        &self,
        quantity: Quantity,
        reference: Reference,
        binding: &Binding,
        addend: i64,
    ) -> Option<u64> {
        let (segments, slots) = (&self.layout.segments, &self.tables.slots);
        let has_stand_in =
            || matches!(binding.place, Place::Library(_)) || binding.kind == elf::STT_GNU_IFUNC;
        let from = |base: u64| {
            if binding.place == Place::Undefined {
                Some(0)
            } else {
                Some(self.definition(binding, 0)?.wrapping_sub(base))
            }
        };
        let value = match quantity {
            Quantity::Symbol
                if has_stand_in()
                    && let Some((_, address)) = self.stand_in(reference) =>
            {
                address
            }
            Quantity::Call if let Some(address) = self.call_target(reference, binding) => address,
            Quantity::Symbol | Quantity::Call | Quantity::Resolver => return self.pointer(binding, addend),
            Quantity::None => 0,
            Quantity::Size => self.program.size_of(reference),
            Quantity::GotBase => self.get_got_origin(),
            Quantity::Entry(slot) => {
                let word = if slot == Slot::TlsModule {
                    slots.module_word?
                } else {
                    slots.of(reference)?.word(slot)
                };
                self.table(Synthetic::Got).wrapping_add(u64::from(word) * self.program.class.word_size())
            }
            Quantity::ModuleOffset => from(segments.tls_start)?,
            Quantity::ThreadOffset => from(segments.thread_pointer)?,
            Quantity::NegatedThreadOffset => from(segments.thread_pointer)?.wrapping_neg(),
            Quantity::DescriptorCall => self.descriptor_call(),
        };
        Some(value.wrapping_add_signed(addend))
    }

    #[inline(always)]
    pub(super) fn destination(&self, step: &Step, from: u64) -> Destination {
        let is_stub = match step.howto.quantity {
            Quantity::Call => self.call_target(step.reference, &step.binding).is_some(),
            quantity => quantity == Quantity::DescriptorCall,
        };
        let is_missing = step.binding.place == Place::Undefined && !is_stub;
        Destination { is_function: is_stub || step.binding.kind == elf::STT_FUNC, is_missing, from }
    }

    /// Applies a relocation of `section` to `field`, which will be at `place`.
    #[inline(always)]
    pub fn store(&self, section: SectionId, step: &Step, place: u64, field: &mut [u8]) -> Result<(), Misfit> {
        let base = match step.howto.base {
            Base::Zero => 0,
            Base::Place => place,
            Base::Got => self.get_got_origin(),
        };
        let unwanted_mode =
            if step.howto.field.is_for_data() { self.mode(&step.binding) & !step.addend } else { 0 };
        let value = self
            .quantity(step.howto.quantity, step.reference, &step.binding, step.addend)
            .map_or(0, |value| value.wrapping_sub(base).wrapping_sub_signed(unwanted_mode));
        let destination = if step.howto.field.is_instruction() {
            self.destination(step, place)
        } else {
            Destination::default()
        };
        let value =
            if self.program.class == rcc_elf::Class::Elf32 { i64::from(value as i32) } else { value as i64 };
        step.howto
            .field
            .store(field, value, destination)
            .or_else(|misfit| self.store_through_veneer(section, step, place, field, misfit))
    }
}
