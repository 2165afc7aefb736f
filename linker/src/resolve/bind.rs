//! Turns each global name into a compact record of what it refers to. Relocations read only these.

use bstr::{BStr, ByteSlice};
use object::elf;
use rcc_elf::{ElfSymbol, Home, SectionFlags};

use super::exports::{ExportRules, is_hidden};
use super::provided::is_identifier;
use super::symbols::most_constraining;
use super::{Definition, Marker, Resolution, Seen, Strength};
use crate::diagnostic::Log;
use crate::ids::{Id, IdVec, LibraryId, MarkerId, ObjectId, SectionId, SymbolId, VariableId};
use crate::input::Inputs;
use crate::options::{Interpreter, Options, OutputKind};
use crate::program::Mode;
use crate::scan::rules::Rules;
use crate::scan::sections::Sections;
use crate::script::expr::{Binary, Expr, Query, Unary};
use crate::workers::Workers;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Section(SectionId),
    Absolute,
    Undefined,
    /// In a section that is not linked.
    Discarded,
    /// A common symbol that stays one, in relocatable output.
    Common,
    Library(LibraryId),
    Variable(VariableId),
    Marker(MarkerId),
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Traits: u8 {
        /// The dynamic loader decides what it refers to.
        const PREEMPTIBLE = 1;
        const EXPORTED = 1 << 1;
        const WEAK = 1 << 2;
        /// Its value stays the same wherever the output is loaded.
        const FIXED = 1 << 3;
        /// Hidden, so the output lists it among the local symbols.
        const LOCAL = 1 << 4;
        /// A `.gnu.warning` section has something to say about its use.
        const WARNED = 1 << 5;
    }
}

/// What a symbol, local or global, refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    pub place: Place,
    /// The offset in the section, or the absolute value.
    pub value: u64,
    pub traits: Traits,
    /// The `STT_` type.
    pub kind: elf::SymbolType,
    pub visibility: elf::SymbolVisibility,
    /// For a definition, its entry in `.gnu.version`.
    pub version: u16,
}

impl Binding {
    #[inline]
    pub fn new(place: Place, value: u64, kind: elf::SymbolType) -> Self {
        let traits =
            if matches!(place, Place::Absolute | Place::Undefined) { Traits::FIXED } else { Traits::empty() };
        Self { place, value, traits, kind, visibility: elf::STV_DEFAULT, version: elf::VER_NDX_GLOBAL.0 }
    }

    #[inline(always)]
    pub fn of_symbol(sections: &Sections, object: ObjectId, symbol: &ElfSymbol) -> Self {
        let place = match symbol.home {
            Home::Section(index) => sections.id(object, index).map_or(Place::Discarded, Place::Section),
            _ => Place::Absolute,
        };
        Self::new(place, symbol.value, symbol.kind)
    }

    #[inline]
    pub fn is(&self, traits: Traits) -> bool {
        self.traits.contains(traits)
    }

    /// Its section, if it is a plain symbol: one that is reached at its own address, with nothing more to do.
    #[inline]
    pub fn plain_section(&self) -> Option<SectionId> {
        let is_plain =
            !self.traits.intersects(Traits::PREEMPTIBLE | Traits::WARNED) && self.kind != elf::STT_GNU_IFUNC;
        if let Place::Section(section) = self.place { is_plain.then_some(section) } else { None }
    }

    /// An indirect function whose resolver is in the output, and that the output calls directly.
    #[inline]
    pub fn is_own_ifunc(&self) -> bool {
        self.kind == elf::STT_GNU_IFUNC && !self.is(Traits::PREEMPTIBLE)
    }
}

pub struct Bindings<'a> {
    pub globals: IdVec<SymbolId, Binding>,
    pub markers: IdVec<MarkerId, Marker>,
    /// Whether each variable is an address in the output, and not a constant.
    pub moves: IdVec<VariableId, bool>,
    pub version_names: Vec<&'a BStr>,
}

pub struct Binder<'a> {
    pub options: &'a Options,
    pub inputs: &'a Inputs<'a>,
    pub resolution: &'a Resolution<'a>,
    pub sections: &'a Sections<'a>,
    pub rules: &'a Rules<'a>,
    pub mode: Mode,
}

impl<'a> Binder<'a> {
    pub fn bind(&self, workers: &Workers, log: &Log) -> Bindings<'a> {
        let (resolution, symbols) = (self.resolution, &self.resolution.symbols);
        let exports = ExportRules::new(self.options, self.inputs, resolution, self.mode, log);
        let globals = workers.tabulate(symbols.all.len(), |index| {
            let id = SymbolId::new(index);
            let mut binding = self.of_definition(id);
            if symbols[id].is_in_object() {
                exports.apply(resolution, &symbols[id], &mut binding);
            }
            binding
        });
        let moves = IdVec::filled(true, resolution.variables.len());
        let mut result =
            Bindings { globals: globals.into(), markers: IdVec::default(), moves, version_names: Vec::new() };
        if self.mode.kind != OutputKind::Relocatable {
            self.bind_markers(&mut result, &exports);
        }
        self.bind_variables(&mut result, &exports);
        for id in self.sections.warnings.keys() {
            result.globals[*id].traits |= Traits::WARNED;
        }
        result.version_names = exports.version_names;
        result
    }

    /// What a name refers to if the script leaves it alone.
    pub fn of_definition(&self, id: SymbolId) -> Binding {
        let symbol = &self.resolution.symbols[id];
        let mut is_weak = !symbol.seen.contains(Seen::STRONG_REFERENCE);
        let mut binding = match symbol.definition {
            Definition::Object(object, index, strength) => {
                is_weak = strength == Strength::Weak;
                let file = &self.resolution.objects[object].file;
                let own = file.symbols.get(index);
                if strength == Strength::Common {
                    let kind = if own.kind == elf::STT_TLS { elf::STT_TLS } else { elf::STT_OBJECT };
                    match self.sections.commons.get(&id) {
                        Some(&(section, offset)) => Binding::new(Place::Section(section), offset, kind),
                        None => Binding::new(Place::Common, 0, kind),
                    }
                } else if file.symbols_only {
                    Binding::new(Place::Absolute, own.value, own.kind)
                } else {
                    Binding::of_symbol(self.sections, object, &own)
                }
            }
            Definition::Library(library, index) => {
                let file = &self.inputs.libraries[library];
                let own = file.symbols.get(index);
                let is_code = || matches!(own.home, Home::Section(at) if file.elf.section(at).flags.contains(SectionFlags::CODE));
                let is_function =
                    own.kind == elf::STT_GNU_IFUNC || (own.kind == elf::STT_NOTYPE && is_code());
                let kind = if is_function { elf::STT_FUNC } else { own.kind };
                Binding { traits: Traits::PREEMPTIBLE, ..Binding::new(Place::Library(library), 0, kind) }
            }
            Definition::Undefined => {
                let kind =
                    if symbol.seen.contains(Seen::THREAD_LOCAL) { elf::STT_TLS } else { elf::STT_NOTYPE };
                let mut binding = Binding::new(Place::Undefined, 0, kind);
                if symbol.visibility == elf::STV_DEFAULT && self.leaves_to_loader(is_weak) {
                    binding.traits = Traits::PREEMPTIBLE;
                }
                binding
            }
        };
        binding.visibility = symbol.visibility;
        binding.traits.set(Traits::WEAK, is_weak);
        binding
    }

    /// Whether an undefined symbol may still get a definition at run time.
    fn leaves_to_loader(&self, is_weak: bool) -> bool {
        let dynamic = &self.options.dynamic;
        let has_loader = self.mode.is_dynamic && dynamic.interpreter != Interpreter::None;
        (has_loader || self.mode.kind == OutputKind::Shared)
            && !(is_weak && dynamic.no_dynamic_undefined_weak)
    }

    fn bind_markers(&self, result: &mut Bindings, exports: &ExportRules) {
        let symbols = &self.resolution.symbols;
        let mut define = |name: &[u8], marker, visibility| {
            if let Some(id) = symbols.find(name).filter(|&id| !symbols[id].is_in_object()) {
                let kind = match marker {
                    Marker::TlsModuleBase => elf::STT_TLS,
                    Marker::GlobalOffsetTable | Marker::Dynamic => elf::STT_OBJECT,
                    _ => elf::STT_NOTYPE,
                };
                let mut binding = Binding::new(Place::Marker(result.markers.push(marker)), 0, kind);
                binding.visibility = most_constraining(visibility, symbols[id].visibility);
                exports.apply(self.resolution, &symbols[id], &mut binding);
                result.globals[id] = binding;
            }
        };
        for (name, marker) in Marker::FIXED {
            let exists = match marker {
                Marker::Dynamic => self.mode.is_dynamic,
                Marker::FrameHeader => self.options.sections.eh_frame_header,
                _ => true,
            };
            if exists {
                define(name.as_bytes(), marker, elf::STV_HIDDEN);
            }
        }
        let visibility = self.options.symbols.start_stop_visibility.unwrap_or(elf::STV_PROTECTED);
        for (id, output) in self.rules.outputs.entries().filter(|(_, output)| is_identifier(output.name)) {
            define(&[b"__start_", output.name.as_bytes()].concat(), Marker::SectionStart(id), visibility);
            define(&[b"__stop_", output.name.as_bytes()].concat(), Marker::SectionStop(id), visibility);
        }
    }

    fn bind_variables(&self, result: &mut Bindings, exports: &ExportRules) {
        let resolution = self.resolution;
        let mut kinds =
            IdVec::<VariableId, elf::SymbolType>::filled(elf::STT_NOTYPE, resolution.variables.len());
        // The second round settles what depends on later assignments.
        for _ in 0..2 {
            for (assignment, is_inside) in self.inputs.script.assignments() {
                if let Some(id) = resolution.assigned_by(assignment) {
                    let is_constant = matches!(assignment.value, Expr::Unary(Unary::Absolute, _));
                    result.moves[id] =
                        self.moves(&assignment.value, result).unwrap_or(is_inside && !is_constant);
                    let kind_of = |name: &BStr| match resolution.variable_names.get(name) {
                        Some(&other) if other != id => kinds[other],
                        _ => resolution
                            .symbols
                            .find(name)
                            .map_or(elf::STT_NOTYPE, |other| result.globals[other].kind),
                    };
                    kinds[id] = inherited_kind(&assignment.value, &kind_of);
                }
            }
        }
        for (id, variable) in resolution.variables.entries() {
            let symbol = &resolution.symbols[variable.symbol];
            let mut binding = Binding::new(Place::Variable(id), 0, kinds[id]);
            binding.traits.set(Traits::FIXED, !result.moves[id]);
            binding.visibility = if variable.hidden && !is_hidden(symbol.visibility) {
                elf::STV_HIDDEN
            } else {
                symbol.visibility
            };
            exports.apply(resolution, symbol, &mut binding);
            result.globals[variable.symbol] = binding;
        }
    }

    /// Whether an expression gives an address in the output; nothing if it gives a plain number. This must
    /// be known before layout, because it decides which dynamic relocations there are.
    fn moves(&self, value: &Expr, result: &Bindings) -> Option<bool> {
        let moves = |value| self.moves(value, result);
        match value {
            Expr::Dot | Expr::Query(Query::Address, _) | Expr::Unary(Unary::AlignDot, _) => Some(true),
            Expr::SegmentStart(..) => Some(true),
            Expr::Query(Query::LoadAddress | Query::Origin, _) => Some(false),
            Expr::Symbol(name) => match self.resolution.variable_names.get(name) {
                Some(&id) => result.moves[id].then_some(true),
                None => {
                    (!result.globals[self.resolution.symbols.find(name)?].is(Traits::FIXED)).then_some(true)
                }
            },
            Expr::Unary(Unary::Absolute | Unary::DataSegmentEnd, inner) | Expr::Assert(inner, _) => {
                moves(inner)
            }
            Expr::Binary(Binary::Subtract, operands) if moves(&operands[1]) == Some(true) => None,
            Expr::Binary(
                Binary::Add
                | Binary::Subtract
                | Binary::And
                | Binary::Or
                | Binary::Min
                | Binary::Max
                | Binary::Align,
                operands,
            ) => moves(&operands[0]).max(moves(&operands[1])),
            Expr::Conditional(parts) => moves(&parts[1]).max(moves(&parts[2])),
            _ => None,
        }
    }
}

/// A name that is worked out from just one symbol has that one's type.
fn inherited_kind(value: &Expr, kind_of: &impl Fn(&BStr) -> elf::SymbolType) -> elf::SymbolType {
    match (value, &value.symbols()[..]) {
        (Expr::Conditional(parts), _) => match inherited_kind(&parts[1], kind_of) {
            elf::STT_NOTYPE => inherited_kind(&parts[2], kind_of),
            kind => kind,
        },
        (_, [only]) => kind_of(only),
        _ => elf::STT_NOTYPE,
    }
}
