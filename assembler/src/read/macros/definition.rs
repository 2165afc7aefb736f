//! Defines macros, and finds them by name.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use bstr::{BString, ByteSlice};
use hashbrown::HashMap;

use super::arguments::Arguments;
use super::recording::Purpose;
use super::template::Template;
use crate::directives::DIRECTIVES;
use crate::error::{Result, bail, ensure, error};
use crate::limits;
use crate::read::Reader;
use crate::syntax::{Cursor, Keyword};
use crate::unit::Site;

#[derive(Default)]
pub struct Definitions {
    /// By lower-case name.
    by_name: HashMap<Box<[u8]>, Rc<Macro>>,
    /// A bit for each length of name, by first letter. Most instructions are told from macros by this alone.
    outlines: [u64; 32],
}

pub struct Macro {
    pub name: BString,
    pub parameters: Vec<Parameter>,
    pub site: Site,
    pub call_count: Cell<u64>,
    body: Vec<u8>,
    /// For the plain syntax and the alternate one, since the syntax at the call decides.
    templates: [OnceCell<Template>; 2],
}

pub struct Parameter {
    pub name: BString,
    pub default: Vec<u8>,
    pub is_required: bool,
    pub takes_rest: bool,
}

impl Macro {
    #[inline]
    pub(super) fn template(&self, is_alternate: bool) -> &Template {
        self.templates[usize::from(is_alternate)].get_or_init(|| {
            let names = self.parameters.iter().map(|parameter| parameter.name.as_slice());
            Template::new(&self.body, names, is_alternate)
        })
    }
}

#[inline]
fn outline(name: &[u8]) -> (usize, u64) {
    (name.first().map_or(0, |&first| usize::from(first % 32)), 1 << (name.len() % 64))
}

impl Definitions {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.by_name.is_empty()
    }

    #[inline(always)]
    pub fn find(&self, name: &[u8]) -> Option<Rc<Macro>> {
        let (letter, length) = outline(name);
        if self.outlines[letter] & length == 0 { None } else { self.look_up(name) }
    }

    #[inline(never)]
    fn look_up(&self, name: &[u8]) -> Option<Rc<Macro>> {
        let in_lower_case = || {
            name.iter().any(u8::is_ascii_uppercase).then(|| self.by_name.get(&name.to_ascii_lowercase()[..]))
        };
        self.by_name.get(name).or_else(|| in_lower_case()?).cloned()
    }
}

impl Reader<'_, '_> {
    /// `.macro name a, b=default, c:req, d:vararg`
    pub fn begin_macro(&mut self, cursor: &mut Cursor) -> Result {
        let name = cursor.word();
        cursor.eat(b',');
        self.begin_named_macro(name, cursor)
    }

    /// The same from the parameters on, as in `name: .macro a, b`.
    pub(in crate::read) fn begin_named_macro(&mut self, name: &[u8], cursor: &mut Cursor) -> Result {
        let name = BString::from(name.to_ascii_lowercase());
        let mut arguments = self.macros.arguments(cursor);
        let parameters = self.parameters(&name, &mut arguments);
        self.macros.recycle(arguments.text);
        let on_error = Purpose::Macro { name: BString::default(), parameters: Vec::new() };
        self.record(parameters.map(|parameters| Purpose::Macro { name, parameters }), on_error)
    }

    fn parameters(&mut self, owner: &BString, arguments: &mut Arguments) -> Result<Vec<Parameter>> {
        ensure!(!owner.is_empty(), "Missing macro name");
        ensure!(self.macros.defined.find(owner).is_none(), "Macro `{owner}' was already defined");
        let mut parameters = Vec::<Parameter>::new();
        while !arguments.is_empty() {
            let name = BString::from(arguments.name());
            let follows_rest = parameters.last().is_some_and(|last| last.takes_rest);
            ensure!(!name.is_empty() && !follows_rest, "Bad parameter list for macro `{owner}'");
            ensure!(
                parameters.len() < limits::PARAMETERS,
                "macro `{owner}' has more than the limit of {} parameters",
                limits::PARAMETERS
            );
            ensure!(
                parameters.iter().all(|other| other.name != name),
                "A parameter named `{name}' already exists for macro `{owner}'"
            );
            let (is_required, takes_rest) = match arguments.eat(b':').then(|| arguments.name()) {
                None => (false, false),
                Some(b"req") => (true, false),
                Some(b"vararg") => (false, true),
                Some(other) => {
                    bail!(
                        "`{}' is not a valid parameter qualifier for `{name}' in macro `{owner}'",
                        other.as_bstr()
                    )
                }
            };
            let default = if arguments.eat(b'=') { arguments.value(self.unit)? } else { 0..0 };
            let default = arguments.text[default].to_vec();
            parameters.push(Parameter { name, default, is_required, takes_rest });
            ensure!(!arguments.eat(b',') || !arguments.is_empty(), "Bad parameter list for macro `{owner}'");
        }
        Ok(parameters)
    }

    pub(super) fn define_macro(
        &mut self,
        name: BString,
        parameters: Vec<Parameter>,
        body: Vec<u8>,
        site: Site,
    ) {
        if DIRECTIVES.get(Keyword::new(&name)).is_some() {
            return self.unit.report.warning(site, error!("attempt to redefine pseudo-op `{name}' ignored"));
        }
        let (letter, length) = outline(&name);
        self.macros.defined.outlines[letter] |= length;
        let key = name.to_vec().into();
        let definition =
            Macro { name, parameters, body, site, call_count: Cell::new(0), templates: Default::default() };
        self.macros.defined.by_name.insert(key, Rc::new(definition));
    }

    /// `.purgem a, b`
    pub fn purge_macros(&mut self, cursor: &mut Cursor) -> Result {
        loop {
            let name = cursor.word().to_ascii_lowercase();
            if self.macros.defined.by_name.remove(&name[..]).is_none() {
                self.unit.warn(error!("Attempt to purge non-existing macro `{}'", name.as_bstr()));
            }
            if !cursor.eat(b',') {
                return Ok(());
            }
        }
    }
}
