//! Shell wildcards over bytes: `*`, `?`, `[a-z]`, `[!a-z]` and `\` to quote.

use bstr::ByteSlice;

/// The commonest shapes are told apart once, so that matching them is one comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Glob<'a> {
    Exact(&'a [u8]),
    Prefix(&'a [u8]),
    General(&'a [u8]),
}

fn first_wildcard(text: &[u8]) -> Option<usize> {
    text.iter().position(|byte| matches!(byte, b'*' | b'?' | b'[' | b'\\'))
}

impl<'a> Glob<'a> {
    pub const ANY: Self = Self::Prefix(&[]);

    pub fn new(text: &'a [u8]) -> Self {
        match first_wildcard(text) {
            None => Self::Exact(text),
            Some(at) if &text[at..] == b"*" => Self::Prefix(&text[..at]),
            Some(_) => Self::General(text),
        }
    }

    /// What every match starts with.
    fn literal_prefix(&self) -> &'a [u8] {
        match *self {
            Self::Exact(text) | Self::Prefix(text) => text,
            Self::General(text) => &text[..first_wildcard(text).unwrap_or(0)],
        }
    }

    /// The longest text that every match contains, if the pattern starts with a wildcard and has no sets or quoting.
    pub fn get_required_substring(&self) -> Option<&'a [u8]> {
        let Self::General(text @ [b'*' | b'?', ..]) = *self else { return None };
        if text.find_byteset(b"[\\").is_some() {
            return None;
        }
        text.split(|byte| matches!(byte, b'*' | b'?'))
            .filter(|part| !part.is_empty())
            .max_by_key(|part| part.len())
    }

    /// Whether a text matches, given that it starts with the literal prefix, which has `len` bytes.
    #[inline]
    fn matches_after(&self, len: usize, text: &[u8]) -> bool {
        match *self {
            Self::Exact(_) => text.len() == len,
            Self::Prefix(_) => true,
            Self::General(pattern) => matches_general(&pattern[len..], &text[len..]),
        }
    }

    #[inline]
    /// As it was written, without a last `*`.
    pub fn text(&self) -> &'a [u8] {
        let (Self::Exact(text) | Self::Prefix(text) | Self::General(text)) = self;
        text
    }

    pub fn matches(&self, text: &[u8]) -> bool {
        match *self {
            Self::Prefix([]) => true,
            Self::Exact(exact) => text == exact,
            Self::Prefix(prefix) => text.starts_with(prefix),
            Self::General(pattern) => matches_general(pattern, text),
        }
    }
}

/// Patterns with a value each, in a tree of their literal prefixes. A text meets only those that it starts like.
pub struct GlobTree<'a, T>(Vec<Node<'a, T>>);

struct Node<'a, T> {
    /// What its prefix adds to its parent's.
    label: &'a [u8],
    /// By the first byte of their labels.
    children: Vec<(u8, u32)>,
    /// By rising value.
    patterns: Vec<(Glob<'a>, T)>,
}

impl<'a, T> Node<'a, T> {
    fn new(label: &'a [u8]) -> Self {
        Self { label, children: Vec::new(), patterns: Vec::new() }
    }

    #[inline]
    fn child(&self, byte: u8) -> Option<usize> {
        self.children.iter().find(|&&(own, _)| own == byte).map(|&(_, child)| child as usize)
    }

    /// How much of its label starts `text`.
    #[inline]
    fn shared_len(&self, text: &[u8]) -> usize {
        self.label.iter().zip(text).take_while(|(a, b)| a == b).count()
    }
}

impl<T> Default for GlobTree<'_, T> {
    fn default() -> Self {
        Self(vec![Node::new(&[])])
    }
}

impl<'a, T: Copy + Ord> GlobTree<'a, T> {
    /// Values must come in rising order.
    pub fn insert(&mut self, glob: Glob<'a>, value: T) {
        let (mut at, mut rest) = (0, glob.literal_prefix());
        loop {
            let shared = self.0[at].shared_len(rest);
            if let (head, tail @ [first, ..]) = self.0[at].label.split_at(shared) {
                let lower = std::mem::replace(&mut self.0[at], Node::new(head));
                self.adopt(at, *first, Node { label: tail, ..lower });
            }
            rest = &rest[shared..];
            let Some(&byte) = rest.first() else { break };
            at = self.0[at].child(byte).unwrap_or_else(|| self.adopt(at, byte, Node::new(rest)));
        }
        self.0[at].patterns.push((glob, value));
    }

    fn adopt(&mut self, parent: usize, byte: u8, child: Node<'a, T>) -> usize {
        let position = self.0.len();
        self.0[parent].children.push((byte, position as u32));
        self.0.push(child);
        position
    }

    /// The least value that `accepts` takes, of those whose patterns match `text`.
    #[inline]
    pub fn first_match(&self, text: &[u8], accepts: impl Fn(T) -> bool) -> Option<T> {
        let (mut next, mut len, mut best) = (self.0.first(), 0, None);
        while let Some(node) = next.filter(|node| node.shared_len(&text[len..]) == node.label.len()) {
            len += node.label.len();
            for &(glob, value) in &node.patterns {
                if best.is_some_and(|best| best <= value) {
                    break;
                }
                if glob.matches_after(len, text) && accepts(value) {
                    best = Some(value);
                }
            }
            next = text.get(len).and_then(|&byte| node.child(byte)).map(|at| &self.0[at]);
        }
        best
    }
}

fn matches_general(mut pattern: &[u8], mut text: &[u8]) -> bool {
    if pattern.last().is_some_and(|last| !matches!(last, b'*' | b'?' | b']') && text.last() != Some(last)) {
        return false;
    }
    // Only the latest `*` ever needs to take more, which bounds the time by the product of the lengths.
    let mut retry: Option<(&[u8], &[u8])> = None;
    loop {
        if let [b'*', rest @ ..] = pattern {
            if rest.is_empty() {
                return true;
            }
            if first_wildcard(rest).is_none() {
                return text.ends_with(rest);
            }
            (pattern, retry) = (rest, Some((rest, text)));
        } else if let Some(rest) = text.first().and_then(|&byte| match_one(pattern, byte)) {
            (pattern, text) = (rest, &text[1..]);
        } else if pattern.is_empty() && text.is_empty() {
            return true;
        } else if let Some((after_star, [_, later @ ..])) = retry {
            (pattern, text, retry) = (after_star, later, Some((after_star, later)));
        } else {
            return false;
        }
    }
}

/// The rest of `pattern`, if its first element matches `byte`.
fn match_one(pattern: &[u8], byte: u8) -> Option<&[u8]> {
    match pattern {
        [b'?', rest @ ..] => Some(rest),
        [b'[', rest @ ..] if let Some((found, rest)) = match_set(rest, byte) => found.then_some(rest),
        [b'\\', literal, rest @ ..] | [literal, rest @ ..] => (*literal == byte).then_some(rest),
        [] => None,
    }
}

/// Whether `byte` is in the set that `pattern` starts inside of, and what follows the set.
fn match_set(pattern: &[u8], byte: u8) -> Option<(bool, &[u8])> {
    let negated = matches!(pattern.first(), Some(b'!' | b'^'));
    let pattern = &pattern[usize::from(negated)..];
    let end = 1 + pattern.get(1..)?.find_byte(b']')?;
    let (mut set, mut found) = (&pattern[..end], false);
    while let [low, b'-', high, rest @ ..] | [low @ high, rest @ ..] = set {
        found |= (*low..=*high).contains(&byte);
        set = rest;
    }
    Some((found != negated, &pattern[end + 1..]))
}

#[cfg(test)]
mod tests {
    use super::{Glob, GlobTree};

    #[test]
    fn a_tree_finds_what_a_search_in_order_finds() {
        let patterns =
            [".text.hot", ".text.*_x", ".t?xt", ".text", ".tbss*", ".text.h*", ".text.*", "*.a", ".t*"];
        let texts = [
            "",
            ".",
            ".t",
            ".tex",
            ".text",
            ".text.",
            ".text.hot",
            ".text.hot_x",
            ".text.ho",
            ".tbss.a",
            "b.a",
        ];
        for skipped in 0..patterns.len() {
            let globs =
                Vec::from_iter(patterns[skipped..].iter().map(|pattern| Glob::new(pattern.as_bytes())));
            let mut tree = GlobTree::default();
            globs.iter().zip(0..).for_each(|(&glob, position)| tree.insert(glob, position));
            for text in texts.map(str::as_bytes) {
                assert_eq!(
                    tree.first_match(text, |_| true),
                    globs.iter().position(|glob| glob.matches(text))
                );
            }
        }
    }

    #[test]
    fn matches_as_the_shell_does() {
        for (pattern, yes, no) in [
            (".text", ".text", ".text.a"),
            (".text.*", ".text.", ".text"),
            ("*crtbegin?.o", "/lib/crtbeginS.o", "/lib/crtbegin.o"),
            ("a*b*c", "abxbc", "abxcb"),
            ("[a-c]x", "bx", "dx"),
            ("[!a-c]x", "dx", "bx"),
            ("[]]", "]", "a"),
            ("a[b", "a[b", "ab"),
            (r"a\*", "a*", "ab"),
        ] {
            let glob = Glob::new(pattern.as_bytes());
            assert!(glob.matches(yes.as_bytes()) && !glob.matches(no.as_bytes()), "{pattern}");
        }
    }
}
