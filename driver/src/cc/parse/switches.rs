//! The options of a command line in order, for each stage and for spec files to look through.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use super::options::Id;
use crate::args::Given;

pub struct Switch {
    pub id: Id,
    /// The option's usual name, such as `-I` or `-f`.
    pub name: &'static str,
    pub value: OsString,
    /// Name and value as one word, such as `-Isrc` or `-specs=nano.specs`.
    pub text: OsString,
    /// As the user typed it.
    pub words: Vec<OsString>,
    /// Its value may be joined to it or be the next argument.
    pub is_separable: bool,
    /// A spec file or the C++ driver added it.
    pub is_implied: bool,
}

/// In each set, a later option cancels an earlier one.
const EXCLUSIVE_OPTIONS: &[&[&str]] = &[
    &["-pie", "-no-pie", "-shared", "-static-pie"],
    &["-fpic", "-fPIC", "-fpie", "-fPIE"],
    &["-m16", "-m32", "-m64"],
    &["-marm", "-mthumb"],
];

#[derive(Default)]
pub struct Switches(Vec<Switch>);

impl Switch {
    pub fn new(given: Given<Id>) -> Switch {
        let has_own_row = given.id != Id::OtherCompiler;
        Switch {
            id: given.id,
            name: if has_own_row { given.usual_name() } else { given.name },
            value: given.value.into(),
            text: if has_own_row { given.usual_word() } else { given.words.join("".as_ref()) },
            words: given.words.to_vec(),
            is_separable: if has_own_row { given.is_separable() } else { given.words.len() == 2 },
            is_implied: false,
        }
    }

    pub fn new_unknown(argument: &OsStr) -> Switch {
        let text = OsString::from(argument);
        let words = vec![text.clone()];
        Switch {
            id: Id::Unknown,
            name: "",
            value: OsString::new(),
            text,
            words,
            is_separable: false,
            is_implied: false,
        }
    }

    /// Whether this option makes an `earlier` one count for nothing in a spec.
    fn cancels_option(&self, earlier: &Switch) -> bool {
        if self.text == earlier.text {
            return false;
        }
        let is_opposite = |positive: &Switch, negative: &Switch| {
            negative.value.as_bytes().strip_prefix(b"no-") == Some(positive.value.as_bytes())
        };
        let is_in = |set: &[&str], switch: &Switch| set.iter().any(|&text| switch.text == text);
        let is_same_kind = self.name == earlier.name;
        match self.name {
            "-O" => is_same_kind,
            "-f" | "-m" | "-W" | "-g"
                if is_same_kind && (is_opposite(self, earlier) || is_opposite(earlier, self)) =>
            {
                true
            }
            _ => EXCLUSIVE_OPTIONS.iter().any(|set| is_in(set, self) && is_in(set, earlier)),
        }
    }

    /// What follows `start` in the option's text.
    pub fn after(&self, start: &str) -> Option<&OsStr> {
        self.text.as_bytes().strip_prefix(start.as_bytes()).map(OsStr::from_bytes)
    }
}

impl Switches {
    pub fn push(&mut self, switch: Switch) {
        self.0.push(switch);
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Switch> {
        self.0.iter()
    }

    pub fn into_vec(self) -> Vec<Switch> {
        self.0
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Switch> {
        self.0.iter_mut()
    }

    pub fn retain(&mut self, is_kept: impl FnMut(&Switch) -> bool) {
        self.0.retain(is_kept);
    }

    /// The options that no later one cancels.
    pub fn list_live(&self) -> impl DoubleEndedIterator<Item = &Switch> {
        let is_cancelled = |index: usize, switch: &Switch| {
            let can_be_cancelled = !switch.is_separable && switch.id != Id::Unknown;
            can_be_cancelled && self.0[index + 1..].iter().any(|later| later.cancels_option(switch))
        };
        self.0
            .iter()
            .enumerate()
            .filter(move |&(index, switch)| !is_cancelled(index, switch))
            .map(|(_, switch)| switch)
    }

    pub fn has(&self, text: &str) -> bool {
        self.iter().any(|switch| switch.text == text)
    }

    pub fn has_any(&self, texts: &[&str]) -> bool {
        self.last_of(texts).is_some()
    }

    /// Of options that override each other, the one that counts.
    pub fn last_of<'a>(&self, texts: &[&'a str]) -> Option<&'a str> {
        self.iter().rev().find_map(|switch| texts.iter().copied().find(|&text| switch.text == text))
    }

    /// Whether `-fNAME` was given, and no `-fno-NAME` after it.
    pub fn feature(&self, name: &str) -> bool {
        let setting = |switch: &Switch| match switch.after("-fno-") {
            Some(rest) => (rest == name).then_some(false),
            None => (switch.after("-f")? == name).then_some(true),
        };
        self.iter().rev().find_map(setting).unwrap_or(false)
    }

    /// The rest of each option whose text begins with `start`.
    pub fn values<'a>(&'a self, start: &str) -> impl DoubleEndedIterator<Item = &'a OsStr> {
        self.iter().filter_map(move |switch| switch.after(start))
    }

    pub fn last_value(&self, start: &str) -> Option<&OsStr> {
        self.values(start).next_back()
    }

    /// The options with one of these usual names.
    pub fn named<'a>(&'a self, names: &[&str]) -> impl DoubleEndedIterator<Item = &'a Switch> {
        self.iter().filter(move |switch| names.contains(&switch.name))
    }
}
