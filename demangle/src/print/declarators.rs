//! Types that wrap around what they declare, as `void (*name)(int)` does. Each has a left and a right half.

use super::{Context, Printer};
use crate::tree::{Id, Node, Qualifiers};

/// What is left of a reference to a reference.
struct Collapsed {
    target: Id,
    context: Context,
    is_rvalue: bool,
}

impl<'p> Printer<'p> {
    /// What stands before the declared name: `void (*`.
    pub(super) fn left(&mut self, id: Id, outer: Context) -> Option<()> {
        let (node, context) = self.enter(id, outer)?;
        match *node {
            Node::Function { result: None, .. } => Some(()),
            Node::Function { result: Some(result), .. } => {
                self.left(result, context)?;
                let is_open = self.has_right_half(result, context)?;
                self.put(if is_open { "" } else { " " })
            }
            Node::Array { element, .. } => self.left(element, context),
            Node::Qualified(inner, own) => {
                self.left(inner, context)?;
                // A template's argument may have brought some of them.
                match *self.enter(inner, context)?.0 {
                    Node::Qualified(_, printed) => self.qualifiers(own.without(printed)),
                    _ => self.qualifiers(own),
                }
            }
            Node::Member { class, member } => {
                self.open(member, context)?;
                self.put(if self.text.ends_with('(') { "" } else { " " })?;
                self.print(class, context)?;
                self.put("::*")
            }
            Node::Pointer(target) => {
                self.open(target, context)?;
                self.put("*")
            }
            Node::Reference { .. } => {
                let Collapsed { target, context, is_rvalue } = self.collapse(node, context)?;
                self.open(target, context)?;
                self.put(if is_rvalue { "&&" } else { "&" })
            }
            _ => self.print(id, outer),
        }
    }

    /// What stands after it: `)(int)`.
    pub(super) fn right(&mut self, id: Id, outer: Context) -> Option<()> {
        let (node, context) = self.enter(id, outer)?;
        match *node {
            Node::Function { result, parameters, trailer } => {
                self.parenthesised(parameters, context)?;
                trailer.exceptions.map_or(Some(()), |exceptions| self.print(exceptions, context))?;
                self.qualifiers(trailer.qualifiers)?;
                self.put(trailer.reference)?;
                result.map_or(Some(()), |result| self.right(result, context))
            }
            Node::Array { element, length } => {
                self.put(if self.text.ends_with(']') { "[" } else { " [" })?;
                self.print(length, context)?;
                self.put("]")?;
                self.right(element, context)
            }
            Node::Qualified(inner, _) => self.right(inner, context),
            Node::Pointer(target) | Node::Member { member: target, .. } => self.close(target, context),
            Node::Reference { .. } => {
                let Collapsed { target, context, .. } = self.collapse(node, context)?;
                self.close(target, context)
            }
            _ => Some(()),
        }
    }

    /// The left half of what a pointer points to, and a parenthesis if it needs one.
    fn open(&mut self, target: Id, context: Context) -> Option<()> {
        self.left(target, context)?;
        match self.unqualified(target, context)?.0 {
            Node::Array { .. } => self.put(" ("),
            Node::Function { .. } => self.put(if self.text.ends_with(['(', '*', ' ']) { "(" } else { " (" }),
            _ => Some(()),
        }
    }

    fn close(&mut self, target: Id, context: Context) -> Option<()> {
        if let Node::Array { .. } | Node::Function { .. } = self.unqualified(target, context)?.0 {
            self.put(")")?;
        }
        self.right(target, context)
    }

    fn unqualified(&mut self, id: Id, context: Context) -> Option<(&'p Node<'p>, Context)> {
        match self.enter(id, context)? {
            (&Node::Qualified(inner, _), context) => self.unqualified(inner, context),
            found => Some(found),
        }
    }

    fn has_right_half(&mut self, id: Id, context: Context) -> Option<bool> {
        match self.unqualified(id, context)? {
            (&Node::Pointer(target) | &Node::Member { member: target, .. }, context) => {
                self.has_right_half(target, context)
            }
            (node @ Node::Reference { .. }, context) => {
                let Collapsed { target, context, .. } = self.collapse(node, context)?;
                self.has_right_half(target, context)
            }
            (node, _) => Some(matches!(node, Node::Array { .. } | Node::Function { .. })),
        }
    }

    /// A reference to a reference is one reference, and to an rvalue only if both are.
    fn collapse(&mut self, reference: &Node, mut context: Context) -> Option<Collapsed> {
        let Node::Reference { target, is_rvalue } = *reference else { return None };
        if matches!(self.tree[target], Node::TemplateParameter(_)) && context.lambda.is_none() {
            context.scope = *self.first_scopes.entry(target).or_insert(context.scope);
        }
        match self.enter(target, context)? {
            (inner @ Node::Reference { .. }, context) => {
                let inner = self.collapse(inner, context)?;
                Some(Collapsed { is_rvalue: is_rvalue && inner.is_rvalue, ..inner })
            }
            _ => Some(Collapsed { target, context, is_rvalue }),
        }
    }

    fn qualifiers(&mut self, set: Qualifiers) -> Option<()> {
        let words =
            [(set.is_const, " const"), (set.is_volatile, " volatile"), (set.is_restrict, " restrict")];
        words.into_iter().filter(|&(is_set, _)| is_set).try_for_each(|(_, word)| self.put(word))
    }
}
