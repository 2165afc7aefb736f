//! Decides how each relocation of a loaded section is to be met. Scanning and writing both ask here, so
//! the tables that one sizes are the tables that the other uses.

use std::ops::Range;

use object::elf;
use rcc_elf::SectionFlags as Flags;

use super::sections::Section;
use crate::arch::{Base, Field, Howto, Quantity, Rewrite, Shortcut, Site, Slot};
use crate::ids::{Id, ObjectId, SectionId};
use crate::options::Paging;
use crate::program::{Program, Reference};
use crate::resolve::Definition;
use crate::resolve::bind::{Binding, Place, Traits};

/// Why a relocation cannot be met.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    UnknownType,
    BadSymbol,
    Undefined,
    Discarded,
    NotPositionIndependent,
    ProtectedFunction,
    TlsMismatch,
    TlsSequence,
    Misfit(crate::arch::Misfit),
    /// Not faults in themselves: the options decide.
    TextRelocation,
    Warned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// The value is known once the sections have addresses.
    Store,
    /// As `Store`, and the loader adds the load address.
    Relative,
    /// The loader fills the field, by a relocation of this type.
    Symbolic(elf::RelocationType),
    /// The symbol's PLT entry becomes its address for the whole process.
    Canonical,
    /// The output takes over the variable from its library.
    Copy,
    Refuse(Fault),
}

/// A relocation, after any rewriting of its code.
#[derive(Clone, Copy)]
pub struct Step {
    /// Its position in the section's table.
    pub index: u32,
    pub howto: Howto,
    pub offset: usize,
    pub addend: i64,
    pub reference: Reference,
    pub binding: Binding,
    pub action: Action,
}

impl Program<'_> {
    /// Calls `visit` for the relocations of `section` in `range`, with the new code if there is any.
    #[inline(always)]
    pub fn for_each_step(
        &self,
        section: &Section,
        range: Range<usize>,
        mut visit: impl FnMut(&Step, Option<&Rewrite>),
    ) {
        let mut index = range.start;
        while index < range.end.min(self.relocations(section).len()) {
            index = self.with_step(section, index, &mut visit);
        }
    }

    /// The same for one relocation. Returns the index of the next one that still counts.
    #[inline(always)]
    pub fn with_step(
        &self,
        section: &Section,
        index: usize,
        visit: impl FnOnce(&Step, Option<&Rewrite>),
    ) -> usize {
        let (object, relocation) =
            (self.object(section.object), self.relocations(section).get(index).unwrap_or_default());
        let (reference, binding) = self.refer(section.object, object, relocation.symbol);
        let (known, offset) = (self.processor.howto(relocation.kind), relocation.offset as usize);
        let howto = known.unwrap_or(Howto::NONE);
        let addend = section.addend(&relocation, howto.field);
        let mut step =
            Step { index: index as u32, howto, offset, addend, reference, binding, action: Action::Store };
        let mut rewrite = None;
        if matches!(howto.quantity, Quantity::Entry(_) | Quantity::DescriptorCall)
            && offset <= section.data.len()
        {
            let shortcut = self.shortcut(howto.quantity, &binding);
            let site = Site {
                kind: relocation.kind,
                code: section.data,
                offset,
                addend,
                is_code: section.has(Flags::CODE),
            };
            rewrite = self.processor.arch.rewrite(&site, shortcut);
            if let Some(new) = &rewrite {
                (step.howto, step.offset, step.addend) = (new.howto, new.offset, new.addend);
            }
        }
        step.action = if known.is_none() {
            Action::Refuse(Fault::UnknownType)
        } else if relocation.symbol >= object.file.symbols.len().max(1) {
            Action::Refuse(Fault::BadSymbol)
        } else {
            self.decide(section, &mut step)
        };
        visit(&step, rewrite.as_ref());
        index + 1 + usize::from(rewrite.is_some_and(|new| new.consumes_next))
    }

    /// How a relocation is met against any plain symbol, if that takes nothing but the symbol's address.
    pub fn plain_action(&self, howto: Howto) -> Option<Action> {
        let id = SectionId::new(0);
        let (reference, binding) =
            (Reference::Local(ObjectId::new(0), 0), Binding::new(Place::Section(id), 0, elf::STT_FUNC));
        let mut step =
            Step { index: 0, howto, offset: 0, addend: 0, reference, binding, action: Action::Store };
        matches!(howto.quantity, Quantity::Symbol | Quantity::Call)
            .then(|| self.decide(self.section(id), &mut step))
    }

    fn shortcut(&self, quantity: Quantity, binding: &Binding) -> Shortcut {
        let is_preemptible = binding.is(Traits::PREEMPTIBLE);
        match quantity {
            Quantity::Entry(Slot::Address) => {
                let is_near = match binding.place {
                    Place::Section(section) => !self.section(section).has(Flags::LARGE),
                    _ => !binding.is(Traits::FIXED),
                };
                let is_direct = is_near && !is_preemptible && binding.kind != elf::STT_GNU_IFUNC;
                if is_direct && !self.options.sections.no_relax { Shortcut::Direct } else { Shortcut::None }
            }
            _ if !self.mode.is_executable() => Shortcut::None,
            Quantity::Entry(Slot::TlsModule) => Shortcut::LocalExec,
            _ if !is_preemptible => Shortcut::LocalExec,
            Quantity::Entry(Slot::TlsOffset) => Shortcut::None,
            _ => Shortcut::InitialExec,
        }
    }

    /// Whether local-dynamic code has been made to count from the thread pointer.
    pub fn counts_from_thread_pointer(&self) -> bool {
        self.mode.is_executable() && self.processor.conventions.control_block_size.is_none()
    }

    #[inline(always)]
    fn decide(&self, section: &Section, step: &mut Step) -> Action {
        let (binding, Howto { quantity, base, .. }) = (&step.binding, step.howto);
        let is_preemptible = binding.is(Traits::PREEMPTIBLE);
        let is_defined = binding.place != Place::Undefined;
        let is_thread_local = binding.kind == elf::STT_TLS;
        match quantity {
            Quantity::None | Quantity::Call => Action::Store,
            Quantity::Symbol | Quantity::Entry(Slot::Address) if is_thread_local && is_preemptible => {
                Action::Refuse(Fault::TlsMismatch)
            }
            Quantity::Symbol if !is_preemptible && binding.kind != elf::STT_GNU_IFUNC => {
                self.own_address(step)
            }
            Quantity::Symbol => self.foreign_address(section, step),
            Quantity::Size => match self.processor.conventions.dynamic.size {
                Some(kind) if is_preemptible && self.is_address_word(step.howto) => Action::Symbolic(kind),
                _ => Action::Store,
            },
            // i386 code that reaches a slot without a base register was not meant to be position-independent.
            Quantity::Entry(Slot::Address)
                if base == Base::Zero
                    && self.mode.is_position_independent()
                    && !self.processor.conventions.plt_is_self_contained =>
            {
                Action::Refuse(Fault::NotPositionIndependent)
            }
            Quantity::GotBase | Quantity::Entry(_)
                if base == Base::Zero && self.mode.is_position_independent() =>
            {
                if self.is_address_word(step.howto) {
                    Action::Relative
                } else {
                    Action::Refuse(Fault::NotPositionIndependent)
                }
            }
            Quantity::GotBase | Quantity::Entry(Slot::Address | Slot::TlsModule) => Action::Store,
            _ if is_defined && !is_thread_local && binding.kind != elf::STT_SECTION => {
                Action::Refuse(Fault::TlsMismatch)
            }
            Quantity::Entry(Slot::TlsDescriptor) | Quantity::DescriptorCall if self.mode.is_executable() => {
                Action::Refuse(Fault::TlsSequence)
            }
            Quantity::ThreadOffset | Quantity::NegatedThreadOffset
                if !self.mode.is_executable() || (is_preemptible && is_defined) =>
            {
                Action::Refuse(Fault::NotPositionIndependent)
            }
            Quantity::ModuleOffset if self.counts_from_thread_pointer() && section.has(Flags::CODE) => {
                step.howto.quantity = Quantity::ThreadOffset;
                Action::Store
            }
            _ => Action::Store,
        }
    }

    #[inline]
    fn is_address_word(&self, howto: Howto) -> bool {
        howto.base == Base::Zero && howto.field.address_size() == Some(self.class.word_size())
    }

    pub fn is_writable(&self, section: &Section) -> bool {
        section.has(Flags::WRITE) || self.options.layout.paging == Paging::WritableCode
    }

    /// The address of something whose place in the output is certain.
    #[inline(always)]
    fn own_address(&self, step: &Step) -> Action {
        if !self.mode.is_position_independent() {
            return Action::Store;
        }
        let is_missing = step.binding.place == Place::Undefined && step.binding.is(Traits::WEAK);
        if is_missing
            && !self.mode.is_executable()
            && (step.howto.base == Base::Got || step.howto.field == Field::Signed32)
        {
            return Action::Refuse(Fault::NotPositionIndependent);
        }
        match (step.howto.base == Base::Zero, step.binding.is(Traits::FIXED)) {
            (true, false) if self.is_address_word(step.howto) => Action::Relative,
            (true, false) => Action::Refuse(Fault::NotPositionIndependent),
            // The distance to a fixed address depends on where the output is loaded.
            (false, true) if step.binding.place == Place::Absolute && step.howto.base == Base::Place => {
                Action::Refuse(Fault::NotPositionIndependent)
            }
            _ => Action::Store,
        }
    }

    fn is_protected_in_library(&self, reference: Reference) -> bool {
        let Reference::Global(id) = reference else { return false };
        matches!(self.resolution.symbols[id].definition, Definition::Library(library, index) if self.inputs.libraries[library].symbols.get(index).visibility == elf::STV_PROTECTED)
    }

    /// The address of something that the loader or an indirect function's resolver chooses.
    fn foreign_address(&self, section: &Section, step: &mut Step) -> Action {
        let (binding, howto, conventions) = (&step.binding, step.howto, &self.processor.conventions);
        let (is_word, is_pic) = (self.is_address_word(howto), self.mode.is_position_independent());
        let is_function = matches!(binding.kind, elf::STT_FUNC | elf::STT_GNU_IFUNC);
        // A processor that needs a GOT register has no PC-relative operands but those of branches.
        let is_call =
            !conventions.plt_is_self_contained && howto.base == Base::Place && section.has(Flags::CODE);
        if is_call && is_function && !is_pic {
            step.howto.quantity = Quantity::Call;
            return Action::Store;
        }
        let can_be_fixed = !is_pic || howto.base != Base::Zero;
        if binding.is_own_ifunc() {
            return match can_be_fixed {
                true if is_pic && is_call => Action::Refuse(Fault::NotPositionIndependent),
                true => Action::Canonical,
                false => self.own_address(step),
            };
        }
        if is_word && self.is_writable(section) {
            return Action::Symbolic(conventions.dynamic.absolute);
        }
        if self.mode.is_executable() {
            match binding.place {
                // The distance from a PIE to a missing symbol's 0 is not known.
                Place::Undefined if is_pic && howto.field == Field::Signed32 && howto.base == Base::Place => {
                }
                Place::Undefined if binding.is(Traits::WEAK) || !(is_word && is_pic) => return Action::Store,
                _ if !can_be_fixed => {}
                _ if is_function && (!is_pic || conventions.plt_is_self_contained) => {
                    // The library uses its own address for a protected function, so a PLT entry cannot stand for it.
                    return if self.is_protected_in_library(step.reference) {
                        Action::Refuse(Fault::ProtectedFunction)
                    } else {
                        Action::Canonical
                    };
                }
                _ if !is_function && !self.options.dynamic.no_copy_relocations => return Action::Copy,
                _ => {}
            }
        }
        match conventions.dynamic.pc_relative {
            _ if is_word => Action::Symbolic(conventions.dynamic.absolute),
            Some(kind) if howto.base == Base::Place && howto.field.address_size().is_some() => {
                Action::Symbolic(kind)
            }
            _ => Action::Refuse(Fault::NotPositionIndependent),
        }
    }
}
