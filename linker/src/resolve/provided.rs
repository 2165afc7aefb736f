//! Symbols that no file defines: those that the script assigns, and those that the linker makes.

use bstr::{BStr, ByteSlice};
use hashbrown::HashMap;

use super::{Resolution, Resolver, Seen};
use crate::ids::{OutputId, SymbolId, VariableId};
use crate::script::expr::Expr;
use crate::script::{Assignment, Destination};

/// A symbol that the script assigns.
pub struct Variable {
    pub symbol: SymbolId,
    pub hidden: bool,
    /// Only `PROVIDE` assigns it.
    pub provided: bool,
}

/// A symbol that the linker defines when something refers to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Marker {
    GlobalOffsetTable,
    Dynamic,
    FileHeader,
    FrameHeader,
    TlsModuleBase,
    SectionStart(OutputId),
    SectionStop(OutputId),
}

impl Marker {
    pub const FIXED: [(&str, Self); 5] = [
        ("_GLOBAL_OFFSET_TABLE_", Self::GlobalOffsetTable),
        ("_DYNAMIC", Self::Dynamic),
        ("__ehdr_start", Self::FileHeader),
        ("__GNU_EH_FRAME_HDR", Self::FrameHeader),
        ("_TLS_MODULE_BASE_", Self::TlsModuleBase),
    ];
}

/// Only sections named like C identifiers get `__start_` and `__stop_` symbols.
pub fn is_identifier(name: &[u8]) -> bool {
    !name.is_empty() && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// The symbols that `value` surely reads. One in a branch of `?:` may be guarded by `DEFINED`.
fn unconditional_symbols<'a>(value: &Expr<'a>) -> Vec<&'a BStr> {
    match value {
        Expr::Conditional(parts) => unconditional_symbols(&parts[0]),
        _ => value.symbols(),
    }
}

impl Resolution<'_> {
    /// The variable that an assignment sets, unless it is a `PROVIDE` that nothing calls for.
    pub fn assigned_by(&self, assignment: &Assignment) -> Option<VariableId> {
        let Destination::Symbol(name) = assignment.destination else { return None };
        self.variable_names.get(name).copied().filter(|&id| assignment.provide == self.variables[id].provided)
    }
}

impl<'a> Resolver<'a, '_> {
    /// Before any object: what the script reads is wanted, and what it assigns is not.
    pub(super) fn add_script_references(&mut self) {
        for (assignment, _) in self.inputs.script.assignments().filter(|(assignment, _)| !assignment.provide)
        {
            for name in unconditional_symbols(&assignment.value) {
                self.add_root(name, Seen::STRONG_REFERENCE);
            }
            if let Destination::Symbol(name) = assignment.destination
                && !assignment.value.symbols().contains(&name)
            {
                let id = self.intern(name);
                self.result.symbols[id].seen |= Seen::ASSIGNED;
            }
        }
    }

    /// After all objects: decides which `PROVIDE`s take effect. One may call for another.
    pub(super) fn choose_variables(&mut self) {
        let script = &self.inputs.script;
        let mut offers = HashMap::<&BStr, Vec<&Assignment>>::new();
        let mut used: Vec<&BStr> = script.other_expressions().flat_map(Expr::symbols).collect();
        let mut wanted = Vec::new();
        for (assignment, _) in script.assignments() {
            match assignment.destination {
                Destination::Symbol(name) if assignment.provide => {
                    offers.entry(name).or_default().push(assignment);
                    let is_used = |id: SymbolId| !self.result.symbols[id].seen.is_empty();
                    wanted.extend(
                        self.result.symbols.find(name).is_some_and(is_used).then_some((name, Seen::empty())),
                    );
                }
                _ => self.activate(assignment, &mut used),
            }
        }
        while let Some((name, how)) = wanted.pop().or_else(|| Some((used.pop()?, Seen::ROOT))) {
            let id = self.intern(name.as_bytes());
            self.result.symbols[id].seen |= how;
            if !self.result.symbols[id].is_in_object() && !self.result.variable_names.contains_key(name) {
                offers
                    .remove(name)
                    .iter()
                    .flatten()
                    .for_each(|assignment| self.activate(assignment, &mut used));
            }
        }
    }

    fn activate(&mut self, assignment: &Assignment<'a>, used: &mut Vec<&'a BStr>) {
        used.extend(assignment.value.symbols());
        if let Destination::Symbol(name) = assignment.destination {
            let new = Variable { symbol: self.intern(name), hidden: false, provided: assignment.provide };
            let variables = &mut self.result.variables;
            let id = *self.result.variable_names.entry(name).or_insert_with(|| variables.push(new));
            variables[id].hidden |= assignment.hidden;
        }
    }
}
