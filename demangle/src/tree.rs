//! A parsed name. Substitutions make it a graph, so its nodes live in one list.

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Id(u32);

#[derive(Default)]
pub struct Tree<'n>(Vec<Node<'n>>);

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
}

impl Qualifiers {
    pub fn without(self, other: Qualifiers) -> Qualifiers {
        Qualifiers {
            is_const: self.is_const && !other.is_const,
            is_volatile: self.is_volatile && !other.is_volatile,
            is_restrict: self.is_restrict && !other.is_restrict,
        }
    }
}

/// What follows the parameters of a member function.
#[derive(Clone, Copy, Default)]
pub struct Trailer {
    pub qualifiers: Qualifiers,
    /// ` &` or ` &&`.
    pub reference: &'static str,
    pub exceptions: Option<Id>,
}

#[derive(Clone, Copy)]
pub enum ParameterKind {
    Type,
    Value,
    Template,
}

pub enum Node<'n> {
    /// Text from the mangled name.
    Name(&'n str),
    /// Fixed text, such as a built-in type.
    Word(&'static str),
    Number(u64),
    /// Parts in a row. Most forms of name and expression need nothing more.
    Sequence(Vec<Id>),
    /// Parts with commas between them.
    List(Vec<Id>),
    /// `scope::name`.
    Scoped(Id, Id),
    /// A function, and an entity inside it.
    Local(Id, Id),
    /// `name<arguments>`.
    Template(Id, Vec<Id>),
    /// A constructor, destructor or conversion: its template has no return type.
    Resultless(Id),
    /// In a lambda's signature, a template parameter is one that it declares, or else an `auto`.
    Lambda {
        kinds: Vec<ParameterKind>,
        signature: Id,
    },
    /// The whole name of a C++20 module.
    Module(Id),
    /// It prints as the argument at this place in the template of the function around it.
    TemplateParameter(usize),
    FunctionParameter(u64),
    /// The arguments that one variadic parameter takes.
    Pack(Vec<Id>),
    /// `pattern...`, which prints once for each element of the pack in it.
    Expansion(Id),
    /// `sizeof...`.
    PackSize(Id),
    /// A function's name with its type.
    Encoding(Id, Id),
    Function {
        result: Option<Id>,
        parameters: Id,
        trailer: Trailer,
    },
    Qualified(Id, Qualifiers),
    Pointer(Id),
    Reference {
        target: Id,
        is_rvalue: bool,
    },
    /// A pointer to a member.
    Member {
        class: Id,
        member: Id,
    },
    Array {
        element: Id,
        length: Id,
    },
    Literal {
        of_type: Id,
        value: &'n str,
    },
    /// An expression inside another, in parentheses unless it is plain.
    Operand(Id),
    /// `{...}`, perhaps after a type.
    Braced(Id),
}

impl<'n> Tree<'n> {
    pub fn with_capacity(nodes: usize) -> Self {
        Tree(Vec::with_capacity(nodes))
    }

    pub fn add(&mut self, node: Node<'n>) -> Id {
        self.0.push(node);
        Id(self.0.len() as u32 - 1)
    }

    pub fn is_resultless(&self, name: Id) -> bool {
        match &self[name] {
            Node::Scoped(_, last) => self.is_resultless(*last),
            node => matches!(node, Node::Resultless(_)),
        }
    }

    /// The arguments, if the name ends in those of a template, and the name before them.
    pub fn template(&self, name: Id) -> Option<(Id, &[Id])> {
        match &self[name] {
            Node::Template(name, arguments) => Some((*name, arguments)),
            Node::Local(_, entity) => self.template(*entity),
            _ => None,
        }
    }
}

impl<'n> std::ops::Index<Id> for Tree<'n> {
    type Output = Node<'n>;

    fn index(&self, id: Id) -> &Node<'n> {
        &self.0[id.0 as usize]
    }
}
