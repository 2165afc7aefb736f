//! Prints a parsed name.

mod declarators;

use std::collections::HashMap;

use crate::tree::{Id, Node, ParameterKind, Tree};

/// Substitutions let a short name stand for an enormous one. Printing gives up after this many nodes, or bytes.
const STEPS: u32 = 1 << 20;
const LONGEST_TEXT: usize = 8 << 20;

struct Printer<'p> {
    tree: &'p Tree<'p>,
    text: String,
    scopes: Vec<Scope<'p>>,
    /// A reference to a template parameter keeps its first meaning when it is substituted elsewhere.
    first_scopes: HashMap<Id, Option<ScopeId>>,
    /// Where an empty pack took back its comma. GNU puts no blank between two `>` there.
    dropped_comma: Option<usize>,
    steps: u32,
}

/// A function template that has been entered.
struct Scope<'p> {
    arguments: &'p [Id],
    /// The one in which its arguments have their meaning.
    outer: Option<ScopeId>,
}

#[derive(Clone, Copy, PartialEq)]
struct ScopeId(usize);

/// What template parameters mean at some place.
#[derive(Clone, Copy, Default)]
struct Context {
    scope: Option<ScopeId>,
    /// The element that a pack stands for, in an expansion.
    element: Option<usize>,
    /// The lambda whose signature this is.
    lambda: Option<Id>,
    depth: u32,
}

pub fn symbol(tree: &Tree, root: Id) -> Option<String> {
    let mut printer = Printer {
        tree,
        text: String::with_capacity(256),
        scopes: Vec::new(),
        first_scopes: HashMap::new(),
        dropped_comma: None,
        steps: 0,
    };
    printer.print(root, Context::default()).map(|()| printer.text)
}

impl<'p> Printer<'p> {
    fn put(&mut self, text: &str) -> Option<()> {
        self.text.push_str(text);
        (self.text.len() < LONGEST_TEXT).then_some(())
    }

    /// Goes one level down, and through template parameters to their arguments.
    fn enter(&mut self, mut id: Id, mut context: Context) -> Option<(&'p Node<'p>, Context)> {
        loop {
            (self.steps, context.depth) = (self.steps + 1, context.depth + 1);
            match self.tree[id] {
                _ if self.steps > STEPS || context.depth > 2 * crate::DEPTH => return None,
                Node::TemplateParameter(index) if context.lambda.is_none() => {
                    let Scope { arguments, outer } = self.scopes[context.scope?.0];
                    (id, context.scope) = (*arguments.get(index)?, outer);
                    if let (Node::Pack(elements), Some(element)) = (&self.tree[id], context.element.take()) {
                        id = *elements.get(element)?;
                    }
                }
                ref node => return Some((node, context)),
            }
        }
    }

    fn print(&mut self, id: Id, outer: Context) -> Option<()> {
        let (node, context) = self.enter(id, outer)?;
        match node {
            Node::Name(text) | Node::Word(text) => self.put(text),
            Node::Number(number) => self.put(&number.to_string()),
            Node::Sequence(parts) => parts.iter().try_for_each(|&part| self.print(part, context)),
            Node::List(items) | Node::Pack(items) => {
                self.list(items.len(), |this, at| this.print(items[at], context))
            }
            Node::Scoped(scope, name) | Node::Local(scope, name) => {
                self.print(*scope, context)?;
                self.put("::")?;
                self.print(*name, context)
            }
            Node::Template(name, arguments) => self.template(*name, arguments, context),
            Node::Resultless(inner) | Node::Braced(inner) | Node::Module(inner) => {
                self.print(*inner, context)
            }
            Node::Lambda { signature, .. } => self.print(*signature, Context { lambda: Some(id), ..context }),
            Node::TemplateParameter(index) => self.lambda_parameter(context.lambda?, *index),
            Node::FunctionParameter(number) => self.put(&format!("{{parm#{number}}}")),
            Node::Expansion(pattern) => match self.pack_size(*pattern, context) {
                Some(size) => {
                    self.list(size, |this, at| this.print(*pattern, Context { element: Some(at), ..context }))
                }
                None => {
                    self.operand(*pattern, context)?;
                    self.put("...")
                }
            },
            Node::PackSize(pack) => {
                let size = if let Node::Pack(items) = &self.tree[*pack] {
                    items.len()
                } else {
                    self.pack_size(*pack, context).unwrap_or(0)
                };
                self.put(&size.to_string())
            }
            Node::Encoding(name, function) => self.encoding(*name, *function, context),
            Node::Literal { of_type, value } => self.literal(*of_type, value, context),
            Node::Operand(operand) => self.operand(*operand, context),
            _ => self.left(id, outer).and_then(|()| self.right(id, outer)),
        }
    }

    /// Items with commas between them. Empty packs at the end leave none.
    fn list(&mut self, count: usize, item: impl Fn(&mut Self, usize) -> Option<()>) -> Option<()> {
        let mut end = self.text.len();
        for at in 0..count {
            self.put(if at == 0 { "" } else { ", " })?;
            let start = self.text.len();
            item(self, at)?;
            end = if self.text.len() > start { self.text.len() } else { end };
        }
        self.dropped_comma = (end < self.text.len()).then_some(end).or(self.dropped_comma);
        self.text.truncate(end);
        Some(())
    }

    fn template(&mut self, name: Id, arguments: &[Id], context: Context) -> Option<()> {
        self.print(name, context)?;
        self.put(if self.text.ends_with('<') { " <" } else { "<" })?;
        self.list(arguments.len(), |this, at| this.print(arguments[at], context))?;
        let needs_blank = self.text.ends_with('>') && self.dropped_comma != Some(self.text.len());
        self.put(if needs_blank { " >" } else { ">" })
    }

    fn lambda_parameter(&mut self, lambda: Id, index: usize) -> Option<()> {
        let Node::Lambda { kinds, .. } = &self.tree[lambda] else { return None };
        self.put(&match kinds.get(index) {
            Some(ParameterKind::Type) => format!("$T{index}"),
            Some(ParameterKind::Value) => format!("$N{index}"),
            Some(ParameterKind::Template) => format!("$TT{index}"),
            None => format!("auto:{}", index + 1),
        })
    }

    fn encoding(&mut self, name: Id, function: Id, outer: Context) -> Option<()> {
        let mut context = outer;
        if let Some((_, arguments)) = self.tree.template(name) {
            self.scopes.push(Scope { arguments, outer: outer.scope });
            context.scope = Some(ScopeId(self.scopes.len() - 1));
        }
        self.left(function, context)?;
        // Only the name of a conversion can use the function's own template parameters.
        self.print(name, if outer.scope.is_none() { context } else { outer })?;
        self.right(function, context)
    }

    /// The length of the first pack that a pattern uses.
    fn pack_size(&mut self, pattern: Id, context: Context) -> Option<usize> {
        let (node, inner) = self.enter(pattern, Context { element: None, ..context })?;
        let mut first_of = |parts: &[Id]| parts.iter().find_map(|&part| self.pack_size(part, inner));
        match *node {
            // The scope has changed if the pattern is a template parameter, and `node` its argument.
            Node::Pack(ref items) if inner.scope != context.scope => Some(items.len()),
            _ if inner.scope != context.scope => None,
            Node::Sequence(ref parts) | Node::List(ref parts) | Node::Pack(ref parts) => first_of(parts),
            Node::Template(name, ref arguments) => first_of(&[name]).or_else(|| first_of(arguments)),
            Node::Function { result, parameters, .. } => {
                first_of(result.as_slice()).or_else(|| first_of(&[parameters]))
            }
            Node::Scoped(a, b)
            | Node::Member { class: a, member: b }
            | Node::Array { element: a, length: b } => first_of(&[a, b]),
            Node::Qualified(part, _) | Node::Pointer(part) | Node::Reference { target: part, .. } => {
                first_of(&[part])
            }
            Node::Operand(part)
            | Node::Braced(part)
            | Node::PackSize(part)
            | Node::Literal { of_type: part, .. } => first_of(&[part]),
            _ => None,
        }
    }

    fn operand(&mut self, id: Id, context: Context) -> Option<()> {
        let is_plain = matches!(
            self.tree[id],
            Node::Name(_) | Node::Scoped(..) | Node::Braced(_) | Node::FunctionParameter(_)
        );
        if is_plain { self.print(id, context) } else { self.parenthesised(id, context) }
    }

    fn parenthesised(&mut self, id: Id, context: Context) -> Option<()> {
        self.put("(")?;
        self.print(id, context)?;
        self.put(")")
    }

    fn literal(&mut self, of_type: Id, value: &str, context: Context) -> Option<()> {
        let suffix = match (&self.tree[of_type], value) {
            (Node::Word("bool"), "0") => return self.put("false"),
            (Node::Word("bool"), "1") => return self.put("true"),
            (Node::Word("int"), _) => "",
            (Node::Word("unsigned int"), _) => "u",
            (Node::Word("long"), _) => "l",
            (Node::Word("unsigned long"), _) => "ul",
            (Node::Word("long long"), _) => "ll",
            (Node::Word("unsigned long long"), _) => "ull",
            // The value is the number's bytes, in hexadecimal.
            (Node::Word("float" | "double" | "long double"), _) => {
                self.parenthesised(of_type, context)?;
                self.put("[")?;
                "]"
            }
            _ => {
                self.parenthesised(of_type, context)?;
                ""
            }
        };
        self.put(&(value.replacen('n', "-", 1) + suffix))
    }
}
