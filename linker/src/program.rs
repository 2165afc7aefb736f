//! The results of the early phases, gathered for the later ones to read.

use bstr::BStr;
use object::elf;
use rcc_elf::{Class, Home, Relocation, Relocations, SectionFlags as Flags};

use crate::arch::Processor;
use crate::diagnostic::Log;
use crate::ids::{ObjectId, SectionId, SymbolId};
use crate::input::{Inputs, Object};
use crate::options::{Options, OutputKind};
use crate::resolve::bind::{Binder, Binding, Bindings};
use crate::resolve::{Definition, LinkedObject, Resolution};
use crate::scan::rules::Rules;
use crate::scan::sections::{Role, Section, Sections};
use crate::synthetic::properties::Properties;
use crate::workers::Workers;

/// The kind of output, once the inputs have had their say.
#[derive(Clone, Copy)]
pub struct Mode {
    pub kind: OutputKind,
    /// It has a dynamic section.
    pub is_dynamic: bool,
}

impl Mode {
    pub fn new(kind: OutputKind, resolution: &Resolution) -> Self {
        let is_dynamic =
            matches!(kind, OutputKind::Pie | OutputKind::Shared) || !resolution.needed.is_empty();
        Self { kind, is_dynamic }
    }

    #[inline]
    pub fn is_position_independent(self) -> bool {
        matches!(self.kind, OutputKind::Pie | OutputKind::Shared)
    }

    #[inline]
    pub fn is_executable(self) -> bool {
        matches!(self.kind, OutputKind::Pie | OutputKind::FixedAddress)
    }

    #[inline]
    pub fn is_relocatable(self) -> bool {
        self.kind == OutputKind::Relocatable
    }
}

/// Names any symbol of the link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reference {
    Global(SymbolId),
    Local(ObjectId, u32),
}

/// A program whose symbols are resolved and whose sections are matched to the script.
pub struct Program<'a> {
    pub options: &'a Options,
    pub inputs: &'a Inputs<'a>,
    pub resolution: &'a Resolution<'a>,
    pub sections: &'a Sections<'a>,
    pub rules: &'a Rules<'a>,
    pub bindings: Bindings<'a>,
    pub processor: Processor,
    pub mode: Mode,
    pub class: Class,
    pub workers: &'a Workers,
    pub log: &'a Log,
}

impl<'a> Program<'a> {
    pub fn new(binder: Binder<'a>, workers: &'a Workers, log: &'a Log) -> Self {
        let Binder { options, inputs, resolution, sections, rules, mode } = binder;
        let (bindings, emulation) = (binder.bind(workers, log), inputs.emulation);
        let properties = Properties::merge(options, emulation, resolution, sections, log);
        let files = resolution.objects.iter().map(|object| &object.file);
        let processor =
            Processor::new(emulation, files, properties, mode.is_position_independent(), options, log);
        Self {
            options,
            inputs,
            resolution,
            sections,
            rules,
            bindings,
            processor,
            mode,
            class: emulation.class(),
            workers,
            log,
        }
    }

    pub fn keeps_relocations(&self) -> bool {
        self.mode.is_relocatable() || self.options.sections.emit_relocations
    }

    #[inline]
    pub fn section(&self, id: SectionId) -> &'a Section<'a> {
        &self.sections.all[id]
    }

    #[inline]
    pub fn object(&self, id: ObjectId) -> &'a LinkedObject<'a> {
        &self.resolution.objects[id]
    }

    pub fn file_of(&self, section: SectionId) -> &'a Object<'a> {
        &self.object(self.section(section).object).file
    }

    #[inline]
    pub fn relocations<'s>(&self, section: &Section<'s>) -> Relocations<'s> {
        section.relocations(self.class)
    }

    pub fn is_synthetic(&self, id: SectionId) -> bool {
        matches!(self.section(id).role, Role::Synthetic(_))
    }

    pub fn entry_size(&self, id: SectionId) -> u64 {
        match self.section(id) {
            Section { role: Role::Synthetic(which), .. } => which.header(self.inputs.emulation).1.entry_size,
            section => self.file_of(id).elf.section(section.index).entry_size,
        }
    }

    /// Whether the output section `.text` is read-only whatever its members are.
    pub fn has_read_only_text(&self) -> bool {
        !self.mode.is_relocatable() && self.options.layout.paging != crate::options::Paging::WritableCode
    }

    /// Whether the script puts a section in an output section that is read-only even if its members are writable.
    pub fn is_forced_read_only(&self, id: SectionId) -> bool {
        self.rules.output_of(id).map(|id| &self.rules.outputs[id]).is_some_and(|output| {
            output.spec.is_some_and(|spec| spec.read_only)
                || (output.name == ".text" && self.has_read_only_text())
        })
    }

    pub fn get_max_page_size(&self) -> u64 {
        let default = self.inputs.emulation.get_max_page_size().max(self.options.common_page_size());
        self.options.layout.max_page_size.unwrap_or(default)
    }

    pub fn has_relro(&self) -> bool {
        !self.options.layout.no_relro && self.inputs.emulation != crate::Emulation::ArmBareMetal
    }

    /// The address that replaces the script's own in `SEGMENT_START`.
    pub fn segment_start(&self, name: &BStr) -> Option<u64> {
        let given = self.options.layout.segment_starts.iter().rfind(|(segment, _)| segment == name);
        // The script was chosen for a PIE, which starts at 0.
        let gave_up_pie = self.mode.kind != self.options.kind && name == "text-segment";
        given.map(|&(_, address)| address).or(gave_up_pie.then(|| self.inputs.emulation.base_address()))
    }

    /// What `sh_link` of an input section names.
    pub fn linked_section(&self, id: SectionId) -> Option<SectionId> {
        let section = self.section(id);
        self.sections.id(section.object, self.file_of(id).elf.section(section.index).link)
    }

    #[inline]
    pub fn reference(&self, object: ObjectId, index: u32) -> Reference {
        self.object(object).global(index).map_or(Reference::Local(object, index), Reference::Global)
    }

    /// What the symbol at `index` in an object's table refers to.
    #[inline(always)]
    pub fn refer(&self, id: ObjectId, object: &LinkedObject, index: u32) -> (Reference, Binding) {
        match object.global(index) {
            Some(global) => (Reference::Global(global), self.bindings.globals[global]),
            None => (
                Reference::Local(id, index),
                Binding::of_symbol(self.sections, id, &object.file.symbols.get(index)),
            ),
        }
    }

    #[inline]
    pub fn binding(&self, reference: Reference) -> Binding {
        match reference {
            Reference::Global(id) => self.bindings.globals[id],
            Reference::Local(id, index) => self.refer(id, self.object(id), index).1,
        }
    }

    /// Debug information in a dropped COMDAT group, such as a header's macros, is found in the kept group.
    #[cold]
    pub fn kept_twin(&self, from: &Section, relocation: &Relocation) -> Option<Binding> {
        let object = self.object(from.object);
        let mut symbol = object.file.symbols.get(relocation.symbol);
        let Home::Section(index) = symbol.home else { return None };
        let header = object.file.elf.section(index);
        // Split DWARF keeps its ranges where no relocation reaches, so a tombstone would make them all start at 0.
        if header.flags.contains(Flags::ALLOC) && from.name != ".debug_addr" {
            return None;
        }
        let (owner, group) = self.resolution.symbols[object.replacement(index)?].group?;
        let file = &self.object(owner).file;
        let is_twin = |&member: &u32| {
            let other = file.elf.section(member);
            other.kind != elf::SHT_GROUP
                && other.size == header.size
                && file.elf.section_name(&other) == object.file.elf.section_name(&header)
        };
        symbol.home = Home::Section(file.group(&file.elf.section(group))?.members().find(is_twin)?);
        Some(Binding::of_symbol(self.sections, owner, &symbol))
    }

    /// What a name refers to in the files, whatever the script assigns to it.
    pub fn binding_before_script(&self, id: SymbolId) -> Binding {
        let Self { options, inputs, resolution, sections, rules, mode, .. } = *self;
        Binder { options, inputs, resolution, sections, rules, mode }.of_definition(id)
    }

    pub fn find(&self, name: &[u8]) -> Option<Binding> {
        self.resolution.symbols.find(name).map(|id| self.bindings.globals[id])
    }

    pub fn name(&self, reference: Reference) -> &'a BStr {
        match reference {
            Reference::Global(id) => self.resolution.symbols[id].name,
            Reference::Local(object, index) => self.object(object).file.symbol_name(index),
        }
    }

    /// A global name as messages show it.
    pub fn display_name(&self, id: SymbolId) -> String {
        crate::report::display_name(self.resolution.symbols[id].name, self.options)
    }

    /// A symbol's `st_size`.
    pub fn size_of(&self, reference: Reference) -> u64 {
        let id = match reference {
            Reference::Local(object, index) => return self.object(object).file.symbols.get(index).size,
            Reference::Global(id) => id,
        };
        match self.resolution.symbols[id].definition {
            Definition::Object(object, index, _) => self.object(object).file.symbols.get(index).size,
            Definition::Library(library, index) => self.inputs.libraries[library].symbols.get(index).size,
            Definition::Undefined => 0,
        }
    }
}
