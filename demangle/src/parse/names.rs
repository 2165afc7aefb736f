//! Names.

use super::symbols::ResultType;
use super::{Parser, sequence};
use crate::operators;
use crate::tree::{Id, Node, Trailer};

/// The code, the short form, the whole form, and the name of the constructor.
#[rustfmt::skip]
const STANDARD: [(&str, [&str; 3]); 6] = [
    ("Sa", ["std::allocator", "std::allocator", "allocator"]),
    ("Sb", ["std::basic_string", "std::basic_string", "basic_string"]),
    ("Ss", ["std::string", "std::basic_string<char, std::char_traits<char>, std::allocator<char> >", "basic_string"]),
    ("Si", ["std::istream", "std::basic_istream<char, std::char_traits<char> >", "basic_istream"]),
    ("So", ["std::ostream", "std::basic_ostream<char, std::char_traits<char> >", "basic_ostream"]),
    ("Sd", ["std::iostream", "std::basic_iostream<char, std::char_traits<char> >", "basic_iostream"]),
];

/// Whether the scopes that lead up to a name become substitutions.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Prefixes {
    Substitutable,
    Forgotten,
}

impl Parser<'_> {
    /// `N...E` with scopes, `Z...` inside a function, or a name in the global scope or in `std` (`St`).
    /// A member function's qualifiers are mangled in its name, and go to `trailer`.
    pub(super) fn name(&mut self, trailer: &mut Trailer) -> Option<Id> {
        if self.eat("N") {
            trailer.qualifiers = self.qualifiers();
            trailer.reference = self.choose(&[("R", " &"), ("O", " &&")]).unwrap_or("");
            return self.nested(|this| this.scoped_name(Prefixes::Substitutable));
        }
        if self.eat("Z") {
            return self.nested(|this| this.local_name(trailer));
        }
        let is_substitution = self.is_at_substitution();
        let name = if is_substitution {
            self.substitution()?
        } else if self.eat("St") {
            let (scope, name) = (self.tree.add(Node::Word("std")), self.unqualified_name()?);
            self.tree.add(Node::Scoped(scope, name))
        } else {
            self.unqualified_name()?
        };
        if self.peek() == b'I' && !is_substitution {
            self.remember(name);
        }
        self.with_arguments(name)
    }

    /// Scopes, template arguments and a last name, up to an `E`.
    pub(super) fn scoped_name(&mut self, prefixes: Prefixes) -> Option<Id> {
        let mut name = None;
        for _ in 0..crate::DEPTH {
            let is_new = self.peek() != b'S' || self.is_at_module();
            name = Some(match (self.rest.as_bytes(), name) {
                // It marks the scope as a variable, in whose initialiser a lambda stands.
                ([b'M', ..], Some(_)) => {
                    self.take(1);
                    continue;
                }
                ([b'I', ..], Some(name)) => self.with_arguments(name)?,
                ([b'S', ..], None) if !is_new => self.substitution()?,
                ([b'T', ..], None) => self.template_parameter()?,
                ([b'D', b't' | b'T', ..], None) => self.any_type()?,
                (_, None) => self.unqualified_name()?,
                (_, Some(scope)) => {
                    let last = self.unqualified_name()?;
                    self.tree.add(Node::Scoped(scope, last))
                }
            });
            if self.eat("E") {
                return name;
            }
            self.substitutions.extend(name.filter(|_| is_new && prefixes == Prefixes::Substitutable));
        }
        None
    }

    /// After `Z`: `<encoding> E [d <number> _] (s | <name>) [<discriminator>]`.
    fn local_name(&mut self, trailer: &mut Trailer) -> Option<Id> {
        let mut function = self.encoding(ResultType::Hidden)?;
        self.expect("E")?;
        if self.eat("d") {
            function = sequence!(self: function, "::{default arg#", Node::Number(self.index(10)? + 1), "}");
        }
        let entity =
            if self.eat("s") { self.tree.add(Node::Word("string literal")) } else { self.name(trailer)? };
        self.skip_discriminator();
        Some(self.tree.add(Node::Local(function, entity)))
    }

    /// `_ <digit>` or `__ <number> _`, which tells entities of one name in one function apart.
    fn skip_discriminator(&mut self) {
        if self.eat("__") {
            self.index(10);
        } else if let [b'_', b'0'..=b'9', ..] = self.rest.as_bytes() {
            self.take(1);
            self.digits();
        }
    }

    /// One part of a name. `L` marks internal linkage, and `DC` a structured binding.
    pub(super) fn unqualified_name(&mut self) -> Option<Id> {
        let module = if self.is_at_module() { Some(self.module()?) } else { None };
        let mut name = match self.rest.as_bytes() {
            [b'0'..=b'9', ..] => self.source_name()?,
            [b'a'..=b'z', ..] => self.operator_name()?,
            [b'C', b'1'..=b'5' | b'I', ..] | [b'D', b'0'..=b'5', ..] => self.constructor_name()?,
            _ if self.eat("L") => self.source_name().inspect(|_| self.skip_discriminator())?,
            _ if self.eat("Ut") => sequence!(self: "{unnamed type#", Node::Number(self.index(10)? + 1), "}"),
            _ if self.eat("Ul") => self.lambda()?,
            _ if self.eat("DC") => sequence!(self: "[", Node::List(self.until("E", Self::source_name)?), "]"),
            _ => return None,
        };
        if let Some(module) = module {
            name = sequence!(self: name, "@", module);
        }
        if self.peek() == b'B' { self.with_abi_tags(name) } else { Some(name) }
    }

    /// Whether the name of a module comes next, spelt out or substituted.
    fn is_at_module(&mut self) -> bool {
        if !self.has_modules || self.peek() != b'S' {
            return self.peek() == b'W';
        }
        let start = self.rest;
        let is_module = self.earlier().is_some_and(|id| matches!(self.tree[id], Node::Module(_)));
        self.rest = start;
        is_module
    }

    /// `W <source-name>` for each part of the name, or `WP` for a partition. The first parts may be substituted.
    pub(super) fn module(&mut self) -> Option<Id> {
        self.has_modules = true;
        let mut module = if self.peek() == b'S' { self.earlier() } else { None };
        while let Some(separator) = self.choose(&[("WP", ":"), ("W", ".")]) {
            let part = self.source_name()?;
            let name = module.map_or(part, |outer| sequence!(self: outer, separator, part));
            module = Some(self.tree.add(Node::Module(name)));
            self.substitutions.extend(module);
        }
        module
    }

    /// `B <source-name>`, any number of times.
    fn with_abi_tags(&mut self, name: Id) -> Option<Id> {
        let class = self.class;
        let mut parts = vec![name];
        while self.eat("B") {
            parts.push(sequence!(self: "[abi:", self.source_name()?, "]"));
        }
        self.class = class;
        let tagged = self.tree.add(Node::Sequence(parts));
        Some(if self.tree.is_resultless(name) { self.tree.add(Node::Resultless(tagged)) } else { tagged })
    }

    /// `C <digit>`, `D <digit>` for a destructor, or `CI <digit> <type>` for a constructor inherited from that type.
    fn constructor_name(&mut self) -> Option<Id> {
        let code = self.take(2)?;
        if code == "CI" {
            self.take(1);
            self.any_type()?;
        }
        let name = sequence!(self: if code.starts_with('D') { "~" } else { "" }, self.class?);
        Some(self.tree.add(Node::Resultless(name)))
    }

    /// A length, and that many bytes.
    pub(super) fn source_name(&mut self) -> Option<Id> {
        let length = self.digits().parse().ok().filter(|&length| length > 0)?;
        let name = self.take(length)?;
        let is_anonymous =
            matches!(name.strip_prefix("_GLOBAL_").map(str::as_bytes), Some([b'.' | b'_' | b'$', b'N', ..]));
        self.class =
            Some(self.tree.add(Node::Name(if is_anonymous { "(anonymous namespace)" } else { name })));
        self.class
    }

    /// An operator's code, `cv <type>` for a conversion, or `li <source-name>` for a literal's suffix.
    fn operator_name(&mut self) -> Option<Id> {
        self.eat("on");
        Some(match self.take(2)? {
            "cv" => {
                let outer = std::mem::replace(&mut self.is_in_conversion, true);
                let name = sequence!(self: "operator ", self.any_type()?);
                self.is_in_conversion = outer;
                self.tree.add(Node::Resultless(name))
            }
            "li" => sequence!(self: "operator\"\" ", self.source_name()?),
            // A vendor's own, with the number of its operands.
            code if matches!(code.as_bytes(), [b'v', b'0'..=b'9']) => {
                sequence!(self: "operator ", self.source_name()?)
            }
            code => {
                let text = operators::find(code)?.text.trim_end();
                sequence!(self: if text.starts_with(char::is_alphabetic) { "operator " } else { "operator" }, text)
            }
        })
    }

    /// `S [<number>] _` for an earlier name or type, or `S` and a letter for one from `std`.
    pub(super) fn substitution(&mut self) -> Option<Id> {
        if let Some([short, whole, class]) = self.choose(&STANDARD) {
            self.class = Some(self.tree.add(Node::Word(class)));
            let is_constructed =
                matches!(self.rest.as_bytes(), [b'C', b'1'..=b'5', ..] | [b'D', b'0'..=b'5', ..]);
            return Some(self.tree.add(Node::Word(if is_constructed { whole } else { short })));
        }
        if self.eat("St") {
            return Some(self.tree.add(Node::Word("std")));
        }
        self.earlier()
    }

    /// Whether a substitution comes next that is a whole name or type, and not only the start of one.
    pub(super) fn is_at_substitution(&mut self) -> bool {
        self.peek() == b'S' && !self.rest.starts_with("St") && !self.is_at_module()
    }

    fn earlier(&mut self) -> Option<Id> {
        self.expect("S")?;
        let index = self.index(36)?;
        self.substitutions.get(index as usize).copied()
    }

    /// `name`, with the template arguments that follow it, if any do.
    pub(super) fn with_arguments(&mut self, name: Id) -> Option<Id> {
        if !self.eat("I") {
            return Some(name);
        }
        let outer = (self.class, std::mem::take(&mut self.is_in_conversion));
        let arguments = self.until("E", Self::template_argument)?;
        (self.class, self.is_in_conversion) = outer;
        Some(self.tree.add(Node::Template(name, arguments)))
    }

    /// A type, a literal, `X <expression> E`, or a pack: `J...E`, and `I...E` from older compilers.
    pub(super) fn template_argument(&mut self) -> Option<Id> {
        self.nested(|this| match this.peek() {
            b'L' => this.expression(),
            _ if this.eat("X") => this.ended_expression(),
            _ if this.eat("J") || this.eat("I") => {
                this.until("E", Self::template_argument).map(|items| this.tree.add(Node::Pack(items)))
            }
            _ => this.any_type(),
        })
    }

    /// `T [<number>] _`.
    pub(super) fn template_parameter(&mut self) -> Option<Id> {
        self.expect("T")?;
        let index = self.index(10)?;
        Some(self.tree.add(Node::TemplateParameter(index as usize)))
    }
}
