//! Whole symbols: functions, variables, and the tables and thunks that the compiler makes for them.

use super::{Parser, sequence};
use crate::tree::{Id, Node, Trailer};

const FOR_TYPES: &[(&str, &str)] = &[
    ("TV", "vtable for "),
    ("TT", "VTT for "),
    ("TI", "typeinfo for "),
    ("TS", "typeinfo name for "),
    ("TF", "typeinfo fn for "),
];
const FOR_VARIABLES: &[(&str, &str)] =
    &[("GV", "guard variable for "), ("TH", "TLS init function for "), ("TW", "TLS wrapper function for ")];
const FOR_FUNCTIONS: &[(&str, &str)] =
    &[("GTt", "transaction clone for "), ("GTn", "non-transaction clone for "), ("GA", "hidden alias for ")];

/// Whether the result of a function template is printed. It is not where the function is only a scope.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ResultType {
    Shown,
    Hidden,
}

impl Parser<'_> {
    /// An encoding, and the suffixes of the copies that gcc makes of a function.
    pub(super) fn symbol(&mut self) -> Option<Id> {
        let mut parts = vec![self.encoding(ResultType::Shown)?];
        while self.peek() == b'.' {
            parts.push(self.clone_suffix()?);
        }
        Some(self.tree.add(Node::Sequence(parts)))
    }

    /// A word and any numbers, as in `.isra.0` and `.cold`.
    fn clone_suffix(&mut self) -> Option<Id> {
        let start = self.rest;
        self.expect(".")?;
        if self.take_while(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_')).is_empty() {
            return None;
        }
        while let [b'.', b'0'..=b'9', ..] = self.rest.as_bytes() {
            self.take(1);
            self.digits();
        }
        Some(sequence!(self: " [clone ", Node::Name(&start[..start.len() - self.rest.len()]), "]"))
    }

    /// A special name, a variable's name, or a function's name and parameters. A template has its result between them.
    pub(super) fn encoding(&mut self, result_type: ResultType) -> Option<Id> {
        self.nested(|this| {
            if matches!(this.peek(), b'T' | b'G') {
                return this.special_name();
            }
            let mut trailer = Trailer::default();
            let name = this.name(&mut trailer)?;
            if matches!(this.peek(), 0 | b'E' | b'.') {
                return Some(name);
            }
            let has_result =
                this.tree.template(name).is_some_and(|(plain, _)| !this.tree.is_resultless(plain));
            let result = if has_result { Some(this.any_type()?) } else { None };
            let result = result.filter(|_| result_type == ResultType::Shown);
            let parameters = this.parameters()?;
            let function = this.tree.add(Node::Function { result, parameters, trailer });
            Some(this.tree.add(Node::Encoding(name, function)))
        })
    }

    fn special_name(&mut self) -> Option<Id> {
        Some(if let Some(title) = self.choose(FOR_TYPES) {
            sequence!(self: title, self.any_type()?)
        } else if let Some(title) = self.choose(FOR_VARIABLES) {
            sequence!(self: title, self.name(&mut Trailer::default())?)
        } else if let Some(title) = self.choose(FOR_FUNCTIONS) {
            sequence!(self: title, self.encoding(ResultType::Shown)?)
        } else if self.eat("TC") {
            let derived = self.any_type()?;
            self.skip_offset()?;
            sequence!(self: "construction vtable for ", self.any_type()?, "-in-", derived)
        } else if self.eat("GR") {
            let name = self.name(&mut Trailer::default())?;
            sequence!(self: "reference temporary #", Node::Number(self.index(36).unwrap_or(0)), " for ", name)
        } else if self.eat("GI") {
            sequence!(self: "initializer for module ", self.module()?)
        } else if self.eat("TA") {
            sequence!(self: "template parameter object for ", self.template_argument()?)
        } else {
            self.thunk()?
        })
    }

    /// `T <call-offset> <encoding>`, or `Tc` with a second offset for the result.
    fn thunk(&mut self) -> Option<Id> {
        self.expect("T")?;
        let title = if self.eat("c") {
            self.skip_call_offset()?;
            "covariant return thunk to "
        } else if self.peek() == b'v' {
            "virtual thunk to "
        } else {
            "non-virtual thunk to "
        };
        self.skip_call_offset()?;
        Some(sequence!(self: title, self.encoding(ResultType::Shown)?))
    }

    /// `h <offset>` or `v <offset> <offset>`.
    fn skip_call_offset(&mut self) -> Option<()> {
        if !self.eat("h") {
            self.expect("v")?;
            self.skip_offset()?;
        }
        self.skip_offset()
    }

    /// `[n] <number> _`.
    fn skip_offset(&mut self) -> Option<()> {
        self.eat("n");
        self.index(10).map(drop)
    }
}
