//! What a table can tell a user: its help, and the option that a misspelt word was meant to be.

use super::spelling::Spelling;
use super::{Row, Table};
use crate::manual::Entry;

const HELP_COLUMN: usize = 32;

impl<Id: Copy> Table<Id> {
    /// A line for each documented row.
    pub fn help(&self) -> String {
        self.documented().map(|row| help_line(&row.spellings.join(", "), row.help)).collect()
    }

    /// A line for each everyday row, in its usual spelling.
    pub fn short_help(&self) -> String {
        self.rows
            .iter()
            .filter(|row| row.is_everyday)
            .map(|row| help_line(row.spellings[0], row.help))
            .collect()
    }

    pub fn manual_entries(&self) -> Vec<Entry> {
        let entry = |row: &Row<Id>| Entry {
            spellings: row.spellings.iter().map(|&spelling| spelling.into()).collect(),
            help: row.help.into(),
        };
        self.documented().map(entry).collect()
    }

    pub(super) fn closest_name(&self, word: &str) -> Option<&'static str> {
        let typed = word.split('=').next().unwrap_or(word);
        closest(typed, self.spellings().map(|(_, text)| Spelling::new(text).name))
    }

    fn documented(&self) -> impl Iterator<Item = &Row<Id>> {
        self.rows.iter().filter(|row| !row.help.is_empty())
    }
}

pub fn help_line(spellings: &str, help: &str) -> String {
    let spellings = format!("  {}", spellings.replace(['<', '>'], ""));
    if spellings.len() < HELP_COLUMN - 1 {
        format!("{spellings:HELP_COLUMN$}{help}\n")
    } else {
        format!("{spellings}\n{:HELP_COLUMN$}{help}\n", "")
    }
}

/// The name that `typed` is a slip for, if one is near enough.
pub fn closest(typed: &str, names: impl Iterator<Item = &'static str>) -> Option<&'static str> {
    let (distance, name) = names.map(|name| (strsim::osa_distance(typed, name), name)).min()?;
    (distance <= typed.len() / 4).then_some(name)
}
