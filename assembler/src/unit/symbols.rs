//! Symbols: what each stands for, and how it is to appear in the object.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use object::elf;

use bstr::{BStr, BString, ByteSlice};
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::names::{Name, Names};
use super::{Position, SectionId, Site};
use crate::error::{Result, bail};
use crate::expr::{Expr, Formula};
use crate::pages::IdPages;

rcc_common::ids! { SymbolId, FormulaId }

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    Undefined,
    Constant(i64),
    /// A label, until the layout is done.
    Label(Position),
    /// A label, once the layout is done.
    Address(SectionId, u64),
    /// An expression that has no value yet, or that stands for another symbol.
    Formula(FormulaId),
    Common {
        size: u64,
        alignment: u32,
        is_large: bool,
    },
    /// A view number, until the layout is done.
    View,
    /// A register, numbered by the processor.
    Register(u16),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Binding {
    /// Local if defined, global if not.
    #[default]
    Unstated,
    Local,
    Global,
    Weak,
    Unique,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SymbolKind {
    #[default]
    Unstated,
    Object,
    Function,
    IndirectFunction,
    ThreadLocal,
    Section,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct SymbolFlags: u16 {
        /// An expression holds its id, so a new value needs a new version of the symbol.
        const USED = 1;
        /// A relocation names it, which keeps it in the object whatever its name.
        const RELOCATED = 1 << 1;
        /// Set by `.set`, and may be set again.
        const VARIABLE = 1 << 2;
        /// An earlier version of a variable.
        const WITHDRAWN = 1 << 3;
        /// A `.L` label or the like, which stays out of the object.
        const TEMPORARY = 1 << 4;
        /// Set by `.eqv`: each use evaluates its expression anew.
        const LAZY = 1 << 5;
        /// The alias made by `.weakref`.
        const WEAK_ALIAS = 1 << 6;
        /// So far named only as a `.weakref` target.
        const WEAK_TARGET = 1 << 7;
        /// While undefined, it stays out of the object unless something uses it.
        const OPTIONAL = 1 << 8;
        /// The processor may give these two any meaning.
        const PROCESSOR_1 = 1 << 9;
        const PROCESSOR_2 = 1 << 10;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Symbol {
    pub definition: Definition,
    name: Option<Name>,
    pub binding: Binding,
    pub kind: SymbolKind,
    /// One of the `STV_*` values.
    pub visibility: elf::SymbolVisibility,
    pub flags: SymbolFlags,
}

impl Symbol {
    fn new(name: Option<Name>, definition: Definition, flags: SymbolFlags) -> Self {
        Symbol {
            definition,
            name,
            binding: Binding::Unstated,
            kind: SymbolKind::Unstated,
            visibility: elf::STV_DEFAULT,
            flags,
        }
    }

    pub fn is_defined(&self) -> bool {
        self.definition != Definition::Undefined
    }

    pub fn is_named(&self) -> bool {
        self.name.is_some()
    }

    /// Whether it was declared visible to other objects.
    pub fn is_external(&self) -> bool {
        matches!(self.binding, Binding::Global | Binding::Weak | Binding::Unique)
    }

    /// Takes the type and the processor's marks of the symbol that it is an alias for.
    pub fn inherit(&mut self, source: &Symbol) {
        let takes_kind = self.kind == SymbolKind::Unstated || source.kind == SymbolKind::IndirectFunction;
        if takes_kind && source.kind != SymbolKind::Section {
            self.kind = source.kind;
        }
        self.flags |= source.flags & (SymbolFlags::PROCESSOR_1 | SymbolFlags::PROCESSOR_2);
    }
}

/// The definitions of one numeric label on either side of the current line.
#[derive(Default)]
struct NumericLabel {
    count: u32,
    last: Option<SymbolId>,
    next: Option<(SymbolId, Site)>,
}

pub struct FormulaRecord {
    pub formula: Formula,
    pub site: Site,
    /// The longest chain of formulas that started here when it was made.
    pub depth: u32,
}

#[derive(Default)]
pub struct Symbols {
    all: IdPages<SymbolId, Symbol>,
    names: Names,
    formulas: IdPages<FormulaId, FormulaRecord>,
    numeric_labels: HashMap<u64, NumericLabel>,
    /// Each `1$` label by scope and number, with its first mention.
    dollar_labels: BTreeMap<(u32, u64), (SymbolId, Site)>,
    /// Counts the ordinary labels, each of which starts a new scope for those.
    pub dollar_scope: u32,
    /// The operands of `.size`.
    pub sizes: HashMap<SymbolId, (Expr, Site)>,
    /// The expression of each [`SymbolFlags::LAZY`] symbol.
    pub lazy_texts: HashMap<SymbolId, std::rc::Rc<[u8]>>,
}

impl Symbols {
    /// The current version of the symbol called `name`, made undefined if there is none.
    #[inline(never)]
    pub fn named(&mut self, name: &[u8]) -> SymbolId {
        let (interned, slot) = self.names.slot(name);
        if let Some(id) = *slot {
            self.all[id].flags.remove(SymbolFlags::WEAK_TARGET);
            return id;
        }
        let is_temporary = matches!(name, [b'.', b'L' | b'.', ..] | [b'_', b'.', b'L', b'_', ..]);
        let flags = if is_temporary { SymbolFlags::TEMPORARY } else { SymbolFlags::empty() };
        *slot.insert(self.all.push(Symbol::new(Some(interned), Definition::Undefined, flags)))
    }

    pub fn find(&self, name: &[u8]) -> Option<SymbolId> {
        self.names.find(name)
    }

    /// A symbol with no name, which only expressions can refer to.
    #[inline]
    pub fn anonymous(&mut self, definition: Definition) -> SymbolId {
        self.all.push(Symbol::new(None, definition, SymbolFlags::TEMPORARY))
    }

    /// A symbol for the object that the source cannot refer to, so that many may share a name.
    pub fn unlisted(&mut self, name: &[u8], definition: Definition) -> SymbolId {
        let name = self.names.unlisted(name);
        self.all.push(Symbol::new(Some(name), definition, SymbolFlags::empty()))
    }

    pub fn rename(&mut self, id: SymbolId, name: &[u8]) {
        self.all[id].name = Some(self.names.unlisted(name));
        self.all[id].flags.remove(SymbolFlags::TEMPORARY);
    }

    /// The symbol to give a new definition to: `id` itself, or a new version if it is a variable in use.
    #[inline]
    pub fn for_definition(&mut self, id: SymbolId) -> Result<SymbolId> {
        if self.all[id].is_defined() { self.new_version(id) } else { Ok(id) }
    }

    fn new_version(&mut self, id: SymbolId) -> Result<SymbolId> {
        let mut symbol = self.all[id];
        let (Some(name), true) = (symbol.name, symbol.flags.contains(SymbolFlags::VARIABLE)) else {
            bail!("symbol `{}' is already defined", self.display(id));
        };
        symbol.flags.remove(SymbolFlags::VARIABLE | SymbolFlags::USED | SymbolFlags::WEAK_ALIAS);
        symbol.definition = Definition::Undefined;
        if !self.all[id].flags.contains(SymbolFlags::USED) {
            self.all[id] = symbol;
            return Ok(id);
        }
        self.all[id].flags |= SymbolFlags::WITHDRAWN;
        self.all[id].binding = Binding::Unstated;
        let new = self.all.push(symbol);
        let text = SmallVec::<u8, 32>::from(&*self.names.text(name));
        *self.names.slot(&text).1 = Some(new);
        if let Some(&size) = self.sizes.get(&id) {
            self.sizes.insert(new, size);
        }
        Ok(new)
    }

    /// Gives an alias the attributes of its source that it does not have already.
    pub fn inherit(&mut self, alias: SymbolId, source: SymbolId) {
        let original = self.all[source];
        self.all[alias].inherit(&original);
        if let Some(&size) = self.sizes.get(&source) {
            self.sizes.entry(alias).or_insert(size);
        }
    }

    pub fn count(&self) -> usize {
        self.all.ids().len()
    }

    /// The definition of a symbol that is to equal `formula`.
    pub fn formula_definition(&mut self, formula: Formula, site: Site) -> Definition {
        let depth = match formula {
            Formula::Equal(expr) => self.depth_of(expr),
            Formula::Binary(_, left, right) => self.depth_of(left).max(self.depth_of(right)),
        };
        Definition::Formula(self.formulas.push(FormulaRecord { formula, site, depth: depth + 1 }))
    }

    /// How long a chain of formulas `expr` is known to lead to.
    pub fn depth_of(&self, expr: Expr) -> u32 {
        let depth = |id: Option<SymbolId>| match id.map(|id| self.all[id].definition) {
            Some(Definition::Formula(formula)) => self.formulas[formula].depth,
            _ => 0,
        };
        depth(expr.plus).max(depth(expr.minus))
    }

    pub fn formula(&self, id: FormulaId) -> &FormulaRecord {
        &self.formulas[id]
    }

    /// What `1f` stands for.
    pub fn next_numeric(&mut self, number: u64, site: Site) -> SymbolId {
        let label = self.numeric_labels.entry(number).or_default();
        if let Some((id, _)) = label.next {
            return id;
        }
        label.count += 1;
        let (mut number_text, mut count_text) = (itoa::Buffer::new(), itoa::Buffer::new());
        let mut name = SmallVec::<u8, 32>::new();
        for part in [".L", number_text.format(number), "\x02", count_text.format(label.count)] {
            name.extend(part.as_bytes());
        }
        let name = self.names.unlisted(&name);
        let id = self.all.push(Symbol::new(Some(name), Definition::Undefined, SymbolFlags::TEMPORARY));
        label.next = Some((id, site));
        id
    }

    /// What `1b` stands for.
    pub fn last_numeric(&self, number: u64) -> Result<SymbolId> {
        match self.numeric_labels.get(&number).and_then(|label| label.last) {
            Some(id) => Ok(id),
            None => bail!("backward ref to unknown label \"{number}:\""),
        }
    }

    /// The symbol that `1:` defines.
    pub fn pass_numeric(&mut self, number: u64, site: Site) -> SymbolId {
        let id = self.next_numeric(number, site);
        let label = self.numeric_labels.entry(number).or_default();
        (label.last, label.next) = (Some(id), None);
        id
    }

    /// What `1$` stands for, and what `1$:` defines.
    pub fn get_dollar_label(&mut self, number: u64, site: Site) -> SymbolId {
        let create_label = || {
            let name = self.names.unlisted(format!(".L{number}\x01{}", self.dollar_scope).as_bytes());
            (self.all.push(Symbol::new(Some(name), Definition::Undefined, SymbolFlags::TEMPORARY)), site)
        };
        self.dollar_labels.entry((self.dollar_scope, number)).or_insert_with(create_label).0
    }

    pub fn list_missing_dollar_labels(&self) -> Vec<(u64, Site)> {
        let missing = self.dollar_labels.iter().filter(|(_, (id, _))| !self.all[*id].is_defined());
        missing.map(|(&(_, number), &(_, site))| (number, site)).collect()
    }

    /// Each `1f` that no `1:` followed: the number, the instance and the first use.
    pub fn missing_numeric_labels(&self) -> Vec<(u64, u32, Site)> {
        let labels = self.numeric_labels.iter();
        let mut missing: Vec<_> =
            labels.filter_map(|(&number, label)| Some((number, label.count, label.next?.1))).collect();
        missing.sort_by_key(|&(number, ..)| number);
        missing
    }

    pub fn name(&self, id: SymbolId) -> Cow<'_, [u8]> {
        self.all[id].name.map_or(Cow::Borrowed(b""), |name| self.names.text(name))
    }

    pub fn are_names_ascii(&self) -> bool {
        self.names.are_ascii()
    }

    /// The name to use in a message.
    pub fn display(&self, id: SymbolId) -> BString {
        let name = self.name(id);
        let shown: &BStr = if name.is_empty() { b".".as_bstr() } else { name.as_bstr() };
        shown.to_owned()
    }

    pub fn all(&self) -> &IdPages<SymbolId, Symbol> {
        &self.all
    }
}

impl Index<SymbolId> for Symbols {
    type Output = Symbol;

    #[inline]
    fn index(&self, id: SymbolId) -> &Symbol {
        &self.all[id]
    }
}

impl IndexMut<SymbolId> for Symbols {
    #[inline]
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.all[id]
    }
}
