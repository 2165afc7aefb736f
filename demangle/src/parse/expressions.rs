//! Expressions, which appear in template arguments and in `decltype`.

use super::names::Prefixes;
use super::symbols::ResultType;
use super::{Parser, sequence};
use crate::operators::{self, Form, Operator};
use crate::tree::{Id, Node, Qualifiers};

const CASTS: [(&str, &str); 4] =
    [("sc", "static_cast<"), ("dc", "dynamic_cast<"), ("cc", "const_cast<"), ("rc", "reinterpret_cast<")];

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Option<Id> {
        self.nested(|this| match this.rest.as_bytes() {
            [b'L', ..] => this.literal(),
            [b'T', ..] => this.template_parameter(),
            [b'0'..=b'9', ..] | [b'o', b'n', ..] => {
                this.unqualified_name().and_then(|name| this.with_arguments(name))
            }
            [b'u', b'0'..=b'9', ..] => this.vendor_expression(),
            _ => match this.choose(&CASTS) {
                Some(cast) => Some(sequence!(this: cast, this.any_type()?, ">(", this.expression()?, ")")),
                None => this.take(2).and_then(|code| this.operation(code)),
            },
        })
    }

    /// `<expression> E`.
    pub(super) fn ended_expression(&mut self) -> Option<Id> {
        self.expression().filter(|_| self.eat("E"))
    }

    fn operand(&mut self) -> Option<Node<'static>> {
        self.expression().map(Node::Operand)
    }

    fn list(&mut self, end: &str) -> Option<Node<'static>> {
        self.until(end, Self::expression).map(Node::List)
    }

    /// The expressions that have nodes of their own: parameters, packs and braces.
    fn operation(&mut self, code: &str) -> Option<Id> {
        let node = match code {
            "fp" if self.eat("T") => Node::Name("this"),
            "fp" => Node::FunctionParameter(self.index(10)? + 1),
            "sp" => Node::Expansion(self.expression()?),
            "sZ" => Node::PackSize(self.expression()?),
            "sP" => Node::PackSize(
                self.until("E", Self::template_argument).map(|items| self.tree.add(Node::Pack(items)))?,
            ),
            "tl" => Node::Braced(sequence!(self: self.any_type()?, "{", self.list("E")?, "}")),
            "il" => Node::Braced(sequence!(self: "{", self.list("E")?, "}")),
            "tr" => Node::Word("throw"),
            "sr" => return self.unresolved_name(),
            _ => return self.operator(code),
        };
        Some(self.tree.add(node))
    }

    /// The expressions that are only text around their operands. `fl`, `fr`, `fL` and `fR` are folds.
    fn operator(&mut self, code: &str) -> Option<Id> {
        Some(match code {
            "gs" => sequence!(self: "::", self.expression()?),
            "st" => sequence!(self: "sizeof (", self.any_type()?, ")"),
            "at" => sequence!(self: "alignof (", self.any_type()?, ")"),
            "cl" => {
                let callee = self.expression().map(|callee| self.called(callee))?;
                sequence!(self: Node::Operand(callee), "(", self.list("E")?, ")")
            }
            "ad" => {
                let operand = self.expression().map(|operand| self.addressed(operand))?;
                sequence!(self: "&", Node::Operand(operand))
            }
            "cv" => sequence!(self: "(", self.any_type()?, ")", match self.eat("_") {
                true => sequence!(self: "(", self.list("E")?, ")"),
                false => sequence!(self: self.operand()?),
            }),
            "ix" => sequence!(self: self.operand()?, "[", self.expression()?, "]"),
            "qu" => sequence!(self: self.operand()?, "?", self.operand()?, " : ", self.operand()?),
            // A bare `>` would end the template's arguments.
            "gt" => sequence!(self: "(", self.operand()?, ">", self.operand()?, ")"),
            "di" => sequence!(self: ".", self.source_name()?, self.designated()?),
            "dx" => sequence!(self: "[", self.expression()?, "]", self.designated()?),
            "dX" => {
                sequence!(self: "[", self.expression()?, " ... ", self.expression()?, "]", self.designated()?)
            }
            "nw" | "na" => self.allocation()?,
            "fl" => sequence!(self: "(...", self.folded()?, self.operand()?, ")"),
            "fr" => {
                let text = self.folded()?;
                sequence!(self: "(", self.operand()?, text, "...)")
            }
            "fL" | "fR" => {
                let text = self.folded()?;
                sequence!(self: "(", self.operand()?, text, "...", text, self.operand()?, ")")
            }
            _ => {
                let Operator { text, form } = operators::find(code)?;
                let is_postfix = matches!(text, "++" | "--") && !self.eat("_");
                match form {
                    _ if is_postfix => sequence!(self: self.operand()?, text),
                    Form::Prefix => sequence!(self: text, self.operand()?),
                    Form::Infix => sequence!(self: self.operand()?, text, self.operand()?),
                    Form::Other => return None,
                }
            }
        })
    }

    /// What follows a designator in braces: another one, or the value.
    fn designated(&mut self) -> Option<Id> {
        match self.rest.as_bytes() {
            [b'd', b'i' | b'x' | b'X', ..] => self.expression(),
            _ => Some(sequence!(self: "=", self.operand()?)),
        }
    }

    /// `u <source-name> <template-argument>* E`, as for a compiler's built-in trait.
    fn vendor_expression(&mut self) -> Option<Id> {
        self.expect("u")?;
        Some(
            sequence!(self: self.source_name()?, "(", Node::List(self.until("E", Self::template_argument)?), ")"),
        )
    }

    /// The operator of a fold.
    fn folded(&mut self) -> Option<&'static str> {
        Some(operators::find(self.take(2)?)?.text)
    }

    /// A function that is called is shown by its name alone.
    fn called(&self, operand: Id) -> Id {
        if let Node::Encoding(name, _) = self.tree[operand] { name } else { operand }
    }

    /// So is one whose address is taken, if it has a scope and no qualifiers.
    fn addressed(&self, operand: Id) -> Id {
        if let Node::Encoding(name, function) = self.tree[operand]
            && let (Node::Scoped(..), Node::Function { trailer, .. }) =
                (&self.tree[name], &self.tree[function])
            && trailer.qualifiers == Qualifiers::default()
        {
            return name;
        }
        operand
    }

    /// After `nw` or `na`: `<placement>* _ <type>`, and then `E`, `pi <argument>* E` or a braced list.
    fn allocation(&mut self) -> Option<Id> {
        let place = match self.eat("_") {
            true => sequence!(self: "new "),
            false => sequence!(self: "new (", self.list("_")?, ") "),
        };
        let allocated = self.any_type()?;
        Some(if self.eat("E") {
            sequence!(self: place, allocated)
        } else if self.eat("pi") {
            sequence!(self: place, allocated, "(", self.list("E")?, ")")
        } else {
            sequence!(self: place, allocated, self.expression()?)
        })
    }

    /// A member of a type that depends on a template parameter.
    fn unresolved_name(&mut self) -> Option<Id> {
        let scope = if self.peek().is_ascii_digit() && self.takes_scope_lists {
            self.scoped_name(Prefixes::Forgotten)?
        } else {
            self.any_type()?
        };
        let member = self.unqualified_name()?;
        let name = self.tree.add(Node::Scoped(scope, member));
        self.with_arguments(name)
    }

    /// `L <type> <value> E`, or `L _Z <encoding> E` for a function or variable.
    fn literal(&mut self) -> Option<Id> {
        self.expect("L")?;
        let literal = if self.eat("_Z") || self.eat("Z") {
            self.encoding(ResultType::Shown)?
        } else {
            let (of_type, value) = (self.any_type()?, self.take_while(|&byte| byte != b'E'));
            if value.is_empty() { of_type } else { self.tree.add(Node::Literal { of_type, value }) }
        };
        self.expect("E").map(|()| literal)
    }
}
