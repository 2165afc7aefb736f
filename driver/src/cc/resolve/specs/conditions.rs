//! The `%{...}` forms of the spec language, which copy options or choose text by them.

use std::ffi::{OsStr, OsString};

use anyhow::{Context as _, Result, bail};

use super::expand::{Expander, split_at_closing};
use crate::args::shell::words;
use crate::cc::parse::switches::Switch;

/// An option without its dash, or with a `*` the start of one.
#[derive(Clone)]
pub struct Pattern {
    /// With the dash.
    start: String,
    is_starred: bool,
}

impl Pattern {
    pub fn parse(text: &str) -> Pattern {
        let name = text.strip_suffix('*');
        Pattern { start: format!("-{}", name.unwrap_or(text).replace('\\', "")), is_starred: name.is_some() }
    }

    /// gcc reads `-Tfile` as `-T file`, so the pattern `T` matches both.
    pub fn matches(&self, switch: &Switch) -> bool {
        if self.is_starred {
            return switch.after(&self.start).is_some();
        }
        switch.text == *self.start || switch.is_separable && switch.name == self.start
    }
}

/// One test of a condition, such as `!static`, `mcpu=*`, `.c`, `,c++` or `%:gt(1 2)`.
struct Atom<'t> {
    text: &'t str,
    is_negated: bool,
}

/// The tests of one clause, what ends them (`:` or the end of the text), and the text after that.
fn parse_atoms(mut text: &str) -> Result<(Vec<Atom<'_>>, Option<&str>)> {
    let mut atoms = Vec::new();
    loop {
        text = text.trim_start();
        let is_negated = text.starts_with('!');
        text = text.trim_start_matches('!').trim_start();
        let length = measure_atom(text)?;
        atoms.push(Atom { text: text[..length].trim_end(), is_negated });
        match text[length..].trim_start().split_at_checked(1) {
            None => return Ok((atoms, None)),
            Some((":", body)) => return Ok((atoms, Some(body))),
            Some(("|" | "&", rest)) => text = rest,
            Some(_) => bail!("the condition '{text}' is invalid"),
        }
    }
}

fn measure_atom(text: &str) -> Result<usize> {
    if text.starts_with("%:") {
        let arguments = text.split_once('(').context("'%:' lacks its arguments")?.1;
        let rest = split_at_closing(arguments, '(', ')').context("'%:' is not closed")?.1;
        return Ok(text.len() - rest.len());
    }
    let mut chars = text.char_indices();
    while let Some((index, char)) = chars.next() {
        match char {
            '\\' => drop(chars.next()),
            ':' | '|' | '&' => return Ok(index),
            _ => {}
        }
    }
    Ok(text.len())
}

/// Splits a clause's text from the clauses after it.
fn split_clause(text: &str) -> (&str, Option<&str>) {
    let mut depth = 0_usize;
    for (index, char) in text.char_indices() {
        match char {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            ';' if depth == 0 => return (&text[..index], Some(&text[index + 1..])),
            _ => {}
        }
    }
    (text, None)
}

/// The options that `text` tests or deletes. gcc accepts those, whatever they are.
pub fn list_patterns(text: &str) -> impl Iterator<Item = Pattern> {
    let starts = text.match_indices(['{', '|', '&', ';', '<']).map(|(index, _)| &text[index + 1..]);
    starts.filter_map(|start| {
        let name =
            start.trim_start().trim_start_matches('!').split([':', '}', '|', '&', ' ', '\t', '\n']).next()?;
        (!name.is_empty()).then(|| Pattern::parse(name))
    })
}

impl Expander<'_> {
    /// `%{A}` copies options; `%{A:X; B:Y; :Z}` expands the text of the first condition that holds.
    pub fn expand_braces(&mut self, mut clauses: &str, star: Option<&OsStr>) -> Result<()> {
        loop {
            let (atoms, rest) = parse_atoms(clauses)?;
            let Some(rest) = rest else { return self.copy_options(&atoms) };
            let (text, next_clauses) = split_clause(rest);
            for atom in &atoms {
                if self.test_atom(atom, star)? != atom.is_negated {
                    return self.expand_clause(atom, text.trim_end_matches([' ', '\t']), star);
                }
            }
            match next_clauses {
                Some(next) if !next.trim().is_empty() => clauses = next,
                _ => return Ok(()),
            }
        }
    }

    fn copy_options(&mut self, atoms: &[Atom]) -> Result<()> {
        let patterns = Vec::from_iter(atoms.iter().map(|atom| Pattern::parse(atom.text)));
        let mut arguments = Vec::new();
        for switch in self.list_live_switches() {
            if !patterns.iter().any(|pattern| pattern.matches(switch)) {
                continue;
            }
            let is_separate = switch.is_separable && switch.name != "-L";
            arguments.extend(if is_separate {
                words![switch.name, &switch.value]
            } else {
                words![&switch.text]
            });
        }
        self.push_arguments(arguments)
    }

    fn test_atom(&mut self, atom: &Atom, star: Option<&OsStr>) -> Result<bool> {
        if let Some(call) = atom.text.strip_prefix("%:") {
            return Ok(self.call_function(call, star)?.0.is_some());
        }
        let source = self.context.get_source();
        Ok(if atom.text.is_empty() {
            true
        } else if let Some(suffix) = atom.text.strip_prefix('.') {
            source.is_some_and(|source| source.path.extension().is_some_and(|actual| actual == suffix))
        } else if let Some(language) = atom.text.strip_prefix(',') {
            source.is_some_and(|source| source.language.name == language)
        } else {
            let pattern = Pattern::parse(atom.text);
            self.list_live_switches().any(|switch| pattern.matches(switch))
        })
    }

    /// Text with `%*` is expanded once for each option that matched.
    fn expand_clause(&mut self, atom: &Atom, text: &str, star: Option<&OsStr>) -> Result<()> {
        let pattern = Pattern::parse(atom.text);
        if !pattern.is_starred || atom.is_negated || !has_own_star(text) {
            return self.expand_text(text, star);
        }
        let rests = self.list_live_switches().filter_map(|switch| switch.after(&pattern.start));
        for rest in Vec::from_iter(rests.map(OsString::from)) {
            self.expand_text(text, Some(&rest))?;
        }
        Ok(())
    }

    pub fn list_live_switches(&self) -> impl DoubleEndedIterator<Item = &Switch> {
        let is_deleted =
            |switch: &Switch| self.expansion.deleted.iter().any(|pattern| pattern.matches(switch));
        self.get_invocation().switches.list_live().filter(move |switch| !is_deleted(switch))
    }
}

/// A `%*` inside inner braces belongs to the inner condition.
fn has_own_star(text: &str) -> bool {
    let mut depth = 0_usize;
    text.as_bytes().array_windows().any(|pair| {
        match pair {
            [b'{', _] => depth += 1,
            [b'}', _] => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && pair == b"%*"
    })
}
