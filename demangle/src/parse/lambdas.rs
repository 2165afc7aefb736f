//! The types of lambdas, which have no names and are known by their parameters.

use super::{Parser, sequence};
use crate::tree::{Id, Node, ParameterKind};

impl Parser<'_> {
    /// After `Ul`: `<declaration>* <parameters> E [<number>] _`.
    pub(super) fn lambda(&mut self) -> Option<Id> {
        let (mut kinds, mut declarations) = (Vec::new(), Vec::new());
        while let [b'T', b'y' | b'n' | b't' | b'p', ..] = self.rest.as_bytes() {
            let (kind, declaration) = self.parameter_declaration()?;
            declarations.push(sequence!(self: declaration, " ", Node::TemplateParameter(kinds.len())));
            kinds.push(kind);
        }
        let head = if kinds.is_empty() {
            sequence!(self: "")
        } else {
            sequence!(self: "<", Node::List(declarations), ">")
        };
        let signature = sequence!(self: head, "(", self.parameters()?, ")");
        self.expect("E")?;
        Some(
            sequence!(self: "{lambda", Node::Lambda { kinds, signature }, "#", Node::Number(self.index(10)? + 1), "}"),
        )
    }

    /// A template parameter without its name: `Ty`, `Tn <type>`, `Tt <declaration>* E`, or `Tp` and one of these.
    fn parameter_declaration(&mut self) -> Option<(ParameterKind, Id)> {
        self.nested(|this| {
            Some(match this.take(2)? {
                "Ty" => (ParameterKind::Type, sequence!(this: "typename")),
                "Tn" => (ParameterKind::Value, this.any_type()?),
                "Tt" => {
                    let inner = this.until("E", |this| Some(this.parameter_declaration()?.1))?;
                    (ParameterKind::Template, sequence!(this: "template<", Node::List(inner), "> class"))
                }
                "Tp" => {
                    let (kind, declaration) = this.parameter_declaration()?;
                    (kind, sequence!(this: declaration, "..."))
                }
                _ => return None,
            })
        })
    }
}
