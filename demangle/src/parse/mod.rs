//! Reads a mangled name. Each function in the files below is a production of the ABI's grammar, which its
//! comment gives in short. This file has the cursor that they share.

mod expressions;
mod lambdas;
mod names;
mod symbols;
mod types;

use crate::tree::{Id, Node, Tree};

#[derive(Default)]
struct Parser<'n> {
    rest: &'n str,
    tree: Tree<'n>,
    /// What `S_`, `S0_` and so on stand for.
    substitutions: Vec<Id>,
    /// The name that a constructor here would have.
    class: Option<Id>,
    /// In the type of a conversion, template arguments belong to the operator.
    is_in_conversion: bool,
    /// After `sr`, clang writes scopes up to an `E` and older gcc one type. Only trying tells which it is.
    takes_scope_lists: bool,
    has_modules: bool,
    depth: u32,
}

/// Text and nodes, for [`sequence!`].
trait Part<'n> {
    fn id(self, tree: &mut Tree<'n>) -> Id;
}

impl<'n> Part<'n> for Id {
    fn id(self, _: &mut Tree) -> Id {
        self
    }
}

impl<'n> Part<'n> for Node<'n> {
    fn id(self, tree: &mut Tree<'n>) -> Id {
        tree.add(self)
    }
}

impl<'n> Part<'n> for &'static str {
    fn id(self, tree: &mut Tree) -> Id {
        tree.add(Node::Word(self))
    }
}

/// A node that prints its parts in a row. They are evaluated, and so parsed, in that order.
macro_rules! sequence {
    ($parser:ident: $($part:expr),+) => {{
        let parts = vec![$({ let part = $part; super::Part::id(part, &mut $parser.tree) }),+];
        $parser.tree.add(Node::Sequence(parts))
    }};
}
use sequence;

pub fn symbol(name: &str) -> Option<(Tree<'_>, Id)> {
    let rest = name.strip_prefix("_Z")?;
    let read = |takes_scope_lists| {
        let mut parser = Parser {
            rest,
            takes_scope_lists,
            tree: Tree::with_capacity(rest.len().min(256)),
            substitutions: Vec::with_capacity(32),
            ..Parser::default()
        };
        let root = parser.symbol()?;
        parser.rest.is_empty().then_some((parser.tree, root))
    };
    read(true).or_else(|| read(false))
}

impl<'n> Parser<'n> {
    /// The next byte, or 0 at the end.
    fn peek(&self) -> u8 {
        self.rest.bytes().next().unwrap_or(0)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, text: &str) -> Option<()> {
        self.eat(text).then_some(())
    }

    /// The value that goes with the first code in the table that comes next.
    fn choose<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        table.iter().find(|(code, _)| self.eat(code)).map(|&(_, value)| value)
    }

    fn take(&mut self, length: usize) -> Option<&'n str> {
        let (taken, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        Some(taken)
    }

    fn take_while(&mut self, test: impl Fn(&u8) -> bool) -> &'n str {
        self.take(self.rest.bytes().take_while(test).count()).unwrap_or_default()
    }

    fn digits(&mut self) -> &'n str {
        self.take_while(u8::is_ascii_digit)
    }

    /// `_` is 0, `0_` is 1, and so on.
    fn index(&mut self, radix: u32) -> Option<u64> {
        let digits = self.take_while(|&byte| char::from(byte).is_digit(radix) && !byte.is_ascii_lowercase());
        self.expect("_")?;
        if digits.is_empty() {
            Some(0)
        } else {
            Some(u64::from(u32::from_str_radix(digits, radix).ok()?) + 1)
        }
    }

    /// Items up to `end`, which is consumed.
    fn until(&mut self, end: &str, item: impl Fn(&mut Self) -> Option<Id>) -> Option<Vec<Id>> {
        let mut items = Vec::new();
        while !self.eat(end) {
            items.push(item(self)?);
        }
        Some(items)
    }

    /// Every cycle in the grammar passes through here.
    fn nested<T>(&mut self, production: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth += 1;
        let parsed = if self.depth > crate::DEPTH { None } else { production(self) };
        self.depth -= 1;
        parsed
    }

    /// Makes a name or type the next substitution.
    fn remember(&mut self, id: Id) -> Id {
        self.substitutions.push(id);
        id
    }
}
