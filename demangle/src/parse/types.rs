//! Types.

use super::{Parser, sequence};
use crate::tree::{Id, Node, Qualifiers, Trailer};

#[rustfmt::skip]
const BUILT_IN: &[(&str, &str)] = &[
    ("v", "void"), ("i", "int"), ("c", "char"), ("b", "bool"), ("m", "unsigned long"), ("j", "unsigned int"), ("l", "long"),
    ("w", "wchar_t"), ("a", "signed char"), ("h", "unsigned char"), ("s", "short"), ("t", "unsigned short"),
    ("x", "long long"), ("y", "unsigned long long"), ("n", "__int128"), ("o", "unsigned __int128"), ("f", "float"),
    ("d", "double"), ("e", "long double"), ("g", "__float128"), ("z", "..."), ("Dn", "decltype(nullptr)"), ("Da", "auto"),
    ("Dc", "decltype(auto)"), ("Du", "char8_t"), ("Ds", "char16_t"), ("Di", "char32_t"), ("Dh", "half"),
    ("Df", "decimal32"), ("Dd", "decimal64"), ("De", "decimal128"), ("DF16b", "std::bfloat16_t"),
];

impl Parser<'_> {
    /// Each type becomes a substitution, unless it is built in or is one already.
    pub(super) fn any_type(&mut self) -> Option<Id> {
        self.nested(|this| {
            if matches!(this.peek(), b'a'..=b'z' | b'D')
                && let Some(name) = this.choose(BUILT_IN)
            {
                return Some(this.tree.add(Node::Word(name)));
            }
            if this.eat("DF") {
                return this.sized_float();
            }
            let compound = if this.is_at_substitution() {
                let name = this.substitution()?;
                if this.peek() != b'I' {
                    return Some(name);
                }
                this.with_arguments(name)?
            } else {
                this.compound_type()?
            };
            Some(this.remember(compound))
        })
    }

    /// After `DF`: `<bits> _` or `<bits> x`.
    fn sized_float(&mut self) -> Option<Id> {
        Some(sequence!(self: "_Float", Node::Name(self.digits()), self.choose(&[("_", ""), ("x", "x")])?))
    }

    fn compound_type(&mut self) -> Option<Id> {
        let qualifiers = self.qualifiers();
        let node = match self.rest.as_bytes() {
            [b'F', ..] | [b'D', b'o' | b'O' | b'w' | b'x', ..] => self.function(qualifiers)?,
            _ if qualifiers != Qualifiers::default() => Node::Qualified(self.any_type()?, qualifiers),
            [b'T', ..] => {
                let parameter = self.template_parameter()?;
                if self.peek() != b'I' || self.is_in_conversion {
                    return Some(parameter);
                }
                self.remember(parameter);
                return self.with_arguments(parameter);
            }
            [b'0'..=b'9' | b'N' | b'Z' | b'S' | b'L' | b'W', ..] => {
                return self.name(&mut Trailer::default());
            }
            _ if self.eat("P") => Node::Pointer(self.any_type()?),
            _ if self.eat("R") => Node::Reference { target: self.any_type()?, is_rvalue: false },
            _ if self.eat("O") => Node::Reference { target: self.any_type()?, is_rvalue: true },
            _ if self.eat("M") => Node::Member { class: self.any_type()?, member: self.any_type()? },
            _ if self.eat("A") => Node::Array { length: self.length()?, element: self.any_type()? },
            _ if self.eat("Dp") => Node::Expansion(self.any_type()?),
            _ => return self.rare_type(),
        };
        Some(self.tree.add(node))
    }

    /// `decltype`, complex and vector types, and those with a vendor's qualifier (`U`) or name (`u`).
    fn rare_type(&mut self) -> Option<Id> {
        Some(if self.eat("Dt") || self.eat("DT") {
            sequence!(self: "decltype (", self.ended_expression()?, ")")
        } else if let Some(suffix) = self.choose(&[("C", " _Complex"), ("G", " _Imaginary")]) {
            sequence!(self: self.any_type()?, suffix)
        } else if self.eat("Dv") {
            self.eat("_");
            let length = self.length()?;
            sequence!(self: self.any_type()?, " __vector(", length, ")")
        } else if self.eat("U") {
            let qualifier = self.source_name().and_then(|name| self.with_arguments(name))?;
            sequence!(self: self.any_type()?, " ", qualifier)
        } else {
            self.expect("u")?;
            self.source_name()?
        })
    }

    /// The length of an array or vector: a number, an expression or nothing, and then `_`.
    fn length(&mut self) -> Option<Id> {
        let length = if matches!(self.peek(), b'0'..=b'9' | b'_') {
            sequence!(self: Node::Name(self.digits()))
        } else {
            self.expression()?
        };
        self.expect("_").map(|()| length)
    }

    pub(super) fn qualifiers(&mut self) -> Qualifiers {
        Qualifiers { is_restrict: self.eat("r"), is_volatile: self.eat("V"), is_const: self.eat("K") }
    }

    /// `[<exceptions>] [Dx] F [Y] <result> <parameters> [R | O] E`. `Y` is `extern "C"`, which is not printed.
    fn function(&mut self, qualifiers: Qualifiers) -> Option<Node<'static>> {
        let exceptions = if self.eat("Do") {
            Some(sequence!(self: " noexcept"))
        } else if self.eat("DO") {
            Some(sequence!(self: " noexcept(", self.ended_expression()?, ")"))
        } else if self.eat("Dw") {
            Some(sequence!(self: " throw(", Node::List(self.until("E", Self::any_type)?), ")"))
        } else {
            None
        };
        let exceptions = match (self.eat("Dx"), exceptions) {
            (false, _) => exceptions,
            (true, None) => Some(sequence!(self: " transaction_safe")),
            (true, Some(exceptions)) => Some(sequence!(self: " transaction_safe", exceptions)),
        };
        self.expect("F")?;
        self.eat("Y");
        let (result, parameters) = (Some(self.any_type()?), self.parameters()?);
        let reference = self.choose(&[("E", ""), ("RE", " &"), ("OE", " &&")])?;
        Some(Node::Function { result, parameters, trailer: Trailer { qualifiers, reference, exceptions } })
    }

    /// One type or more. A lone `void` stands for none.
    pub(super) fn parameters(&mut self) -> Option<Id> {
        let mut parameters = Vec::new();
        while !matches!(self.rest.as_bytes(), [] | [b'E' | b'.', ..] | [b'R' | b'O', b'E', ..]) {
            parameters.push(self.any_type()?);
        }
        if let Node::Word("void") = self.tree[*parameters.first()?]
            && parameters.len() == 1
        {
            parameters.clear();
        }
        Some(self.tree.add(Node::List(parameters)))
    }
}
