//! Version scripts and dynamic lists: their syntax, and which of their patterns a symbol matches.

use aho_corasick::AhoCorasick;
use bstr::{BStr, ByteSlice};
use hashbrown::HashMap;

use super::Parser;
use super::glob::{Glob, GlobTree};
use super::lexer::Word;
use crate::diagnostic::{Result, error};
use crate::report::demangle;

pub struct VersionNode<'a> {
    /// Empty for the anonymous node.
    pub name: &'a BStr,
    pub parents: Vec<&'a BStr>,
    pub patterns: Vec<SymbolPattern<'a>>,
}

#[derive(Clone, Copy)]
pub struct SymbolPattern<'a> {
    pub glob: Glob<'a>,
    /// In an `extern "C++"` block, where patterns apply to demangled names.
    pub demangled: bool,
    pub local: bool,
}

impl<'a> Parser<'a, '_> {
    /// Adds the nodes of a `--version-script` file.
    pub fn version_script(mut self) -> Result<()> {
        while !self.lexer.at_end() {
            self.version_node()?;
        }
        Ok(())
    }

    pub fn dynamic_list(mut self) -> Result<Vec<SymbolPattern<'a>>> {
        let mut patterns = Vec::new();
        while !self.lexer.at_end() {
            self.symbol_patterns(&mut patterns, false, false)?;
            self.lexer.expect(";")?;
        }
        Ok(patterns)
    }

    pub(super) fn version_node(&mut self) -> Result<()> {
        let location = self.lexer.location();
        let name = if self.lexer.sees("{") { Default::default() } else { self.lexer.name(Word::Version)? };
        let mut node = VersionNode { name, parents: Vec::new(), patterns: Vec::new() };
        self.symbol_patterns(&mut node.patterns, false, false)?;
        while !self.lexer.eat(";") {
            node.parents.push(self.lexer.name(Word::Version).map_err(|_| self.lexer.unexpected("`;'"))?);
        }
        let known = &mut self.script.versions;
        let is_known = |name| known.iter().any(|node| node.name == name);
        if known.first().is_some_and(|first| first.name.is_empty() || name.is_empty()) {
            return Err(
                error!("anonymous version tag cannot be combined with other version tags").at(location)
            );
        }
        if is_known(name) {
            return Err(error!("duplicate version tag `{name}'").at(location));
        }
        if let Some(parent) = node.parents.iter().find(|parent| !is_known(parent)) {
            return Err(error!("unable to find version dependency `{parent}'").at(location));
        }
        known.push(node);
        Ok(())
    }

    fn symbol_patterns(
        &mut self,
        all: &mut Vec<SymbolPattern<'a>>,
        demangled: bool,
        mut local: bool,
    ) -> Result<()> {
        self.lexer.expect("{")?;
        self.deepen()?;
        while !self.lexer.closes("}")? {
            let quoted = self.lexer.sees("\"");
            let word = self.lexer.name(Word::Version)?;
            if (word == "global" || word == "local") && self.lexer.eat(":") {
                local = word == "local";
            } else if word == "extern" && self.lexer.sees("\"") {
                let demangled = match self.lexer.name(Word::Version)?.to_ascii_lowercase().as_slice() {
                    b"c" => false,
                    b"c++" | b"java" => true,
                    _ => {
                        return Err(
                            error!("unknown language in version information").at(self.lexer.location())
                        );
                    }
                };
                self.symbol_patterns(all, demangled, local)?;
            } else {
                let glob = if quoted { Glob::Exact(word) } else { Glob::new(word) };
                all.push(SymbolPattern { glob, demangled, local });
                if !self.lexer.sees("}") {
                    self.lexer.expect(";")?;
                }
            }
        }
        self.depth -= 1;
        Ok(())
    }
}

/// The node whose pattern a symbol matched, and whether that pattern is under `local:`.
#[derive(Clone, Copy)]
pub struct Match {
    pub node: usize,
    pub local: bool,
    pub is_exact: bool,
}

/// Finds the best pattern for a name. An exact name beats a wildcard, and a wildcard beats a lone `*`.
/// Among wildcards, a global one beats a local one, and then the later node wins.
#[derive(Default)]
pub struct Matcher<'a> {
    /// By plain name and by demangled name.
    exact: [HashMap<&'a [u8], Match>; 2],
    /// Best first.
    wildcards: Vec<(SymbolPattern<'a>, usize)>,
    /// Their positions, for plain names and for demangled names.
    trees: [GlobTree<'a, usize>; 2],
    /// The same for patterns such as `*name*`, which have no prefix for a tree to tell them apart by.
    substrings: [Option<SubstringIndex>; 2],
    demangles: bool,
}

/// Fewer patterns without a prefix are quicker to try in turn than to index.
const MIN_INDEXED_PATTERNS: usize = 16;

struct SubstringIndex {
    automaton: AhoCorasick,
    /// The index in `Matcher::wildcards` for each of the automaton's patterns.
    wildcard_indexes: Vec<usize>,
}

impl SubstringIndex {
    fn new(wildcards: &[(SymbolPattern, usize)], is_demangled: bool) -> Option<Self> {
        let patterns =
            wildcards.iter().enumerate().filter(|(_, (pattern, _))| pattern.demangled == is_demangled);
        let (wildcard_indexes, substrings): (Vec<_>, Vec<_>) = patterns
            .filter_map(|(index, (pattern, _))| Some((index, pattern.glob.get_required_substring()?)))
            .unzip();
        if substrings.len() < MIN_INDEXED_PATTERNS {
            return None;
        }
        Some(Self { automaton: AhoCorasick::new(substrings).ok()?, wildcard_indexes })
    }

    fn find_first_match(&self, wildcards: &[(SymbolPattern, usize)], name: &[u8]) -> Option<usize> {
        let candidates = self
            .automaton
            .find_overlapping_iter(name)
            .map(|found| self.wildcard_indexes[found.pattern().as_usize()]);
        candidates.filter(|&index| wildcards[index].0.glob.matches(name)).min()
    }
}

impl<'a> Matcher<'a> {
    pub fn new(nodes: impl IntoIterator<Item = &'a [SymbolPattern<'a>]>) -> Self {
        let mut matcher = Self::default();
        for (node, patterns) in nodes.into_iter().enumerate() {
            for &pattern in patterns {
                matcher.demangles |= pattern.demangled;
                if let Glob::Exact(name) = pattern.glob {
                    let found = Match { node, local: pattern.local, is_exact: true };
                    matcher.exact[usize::from(pattern.demangled)].entry(name).or_insert(found);
                } else {
                    matcher.wildcards.push((pattern, node));
                }
            }
        }
        matcher.wildcards.sort_by_key(|(pattern, node)| (pattern.glob == Glob::ANY, pattern.local, !*node));
        matcher.substrings =
            [false, true].map(|is_demangled| SubstringIndex::new(&matcher.wildcards, is_demangled));
        for (position, (pattern, _)) in matcher.wildcards.iter().enumerate() {
            let spelling = usize::from(pattern.demangled);
            if matcher.substrings[spelling].is_none() || pattern.glob.get_required_substring().is_none() {
                matcher.trees[spelling].insert(pattern.glob, position);
            }
        }
        matcher
    }

    pub fn find(&self, name: &[u8]) -> Option<Match> {
        if let Some(&found) = self.exact[0].get(name) {
            return Some(found);
        }
        let demangled = self.demangles.then(|| demangle(name.as_bstr())).flatten();
        let spellings = [name, demangled.as_ref().map_or(name, |text| text.as_bytes())];
        self.exact[1].get(spellings[1]).copied().or_else(|| {
            let found =
                self.trees.iter().zip(spellings).filter_map(|(tree, name)| tree.first_match(name, |_| true));
            let by_substring = self
                .substrings
                .iter()
                .zip(spellings)
                .filter_map(|(index, name)| index.as_ref()?.find_first_match(&self.wildcards, name));
            let (pattern, node) = self.wildcards[found.chain(by_substring).min()?];
            Some(Match { node, local: pattern.local, is_exact: false })
        })
    }
}
