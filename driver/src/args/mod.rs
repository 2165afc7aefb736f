//! The option-table parser behind the command lines of gcc, as and ld.
//!
//! Those grammars depend on order and mix one dash with two, so each is a table of rows that both the
//! parser and `--help` read. A row's spellings are written as a manual would show them:
//!
//! | Spelling | Accepts |
//! |---|---|
//! | `-c` | the word alone |
//! | `-o FILE` | `-o FILE` and `-oFILE` |
//! | `--entry=SYMBOL` | `--entry=SYMBOL` and `--entry SYMBOL` |
//! | `--build-id[=STYLE]` | `--build-id` and `--build-id=STYLE` |
//! | `-Wl,<ARGS>` | any word with that start; the rest, even if empty, is the value |
//!
//! When several spellings fit a word, the one with the longest name wins.

mod help;
pub mod number;
pub mod pasted;
mod response;
pub mod shell;
mod spelling;
mod words;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::{Result, anyhow};

pub use help::{closest, help_line};
pub use response::expand_response_files;
use spelling::{Fit, Spelling};

/// One option. Rows with an empty `help` stay out of `--help`, the man page and completion.
pub struct Row<Id> {
    pub spellings: &'static [&'static str],
    pub id: Id,
    pub help: &'static str,
    /// Whether it belongs in a short help.
    is_everyday: bool,
}

pub const fn row<Id>(spellings: &'static [&'static str], id: Id, help: &'static str) -> Row<Id> {
    Row { spellings, id, help, is_everyday: false }
}

pub const fn everyday<Id>(spellings: &'static [&'static str], id: Id, help: &'static str) -> Row<Id> {
    Row { spellings, id, help, is_everyday: true }
}

/// How strictly long options must be spelt.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grammar {
    /// Exactly as in the table.
    Gcc,
    /// A spelling with two dashes may be typed with one, and cut short while it stays unambiguous.
    Binutils,
}

pub struct Table<Id: 'static> {
    pub grammar: Grammar,
    pub rows: &'static [Row<Id>],
}

/// One item of a command line.
pub enum Arg<'a, Id> {
    /// A word that is no option, or a lone `-`.
    Input(&'a OsStr),
    Option(Given<'a, Id>),
}

/// An option as the user gave it.
#[derive(Clone, Copy)]
pub struct Given<'a, Id> {
    pub id: Id,
    /// The table's name for it, such as `--entry`.
    pub name: &'static str,
    /// The first spelling of its row.
    usual: &'static str,
    /// Empty when there is none.
    pub value: &'a OsStr,
    /// The one or two words that it was read from.
    pub words: &'a [OsString],
}

impl<'a, Id> Given<'a, Id> {
    /// The value as text.
    pub fn text(&self) -> Result<&'a str> {
        self.value.to_str().ok_or_else(|| self.invalid())
    }

    /// The name of the row's first spelling, which the others are aliases of.
    pub fn usual_name(&self) -> &'static str {
        Spelling::new(self.usual).name
    }

    /// The option as one word, in the row's first spelling.
    pub fn usual_word(&self) -> OsString {
        Spelling::new(self.usual).with_value(self.value)
    }

    /// Whether the option takes a value that may be the next argument or be joined to its name.
    pub fn is_separable(&self) -> bool {
        Spelling::new(self.usual).is_separable()
    }

    /// A keyword inside this option's value, as an option of its own.
    pub fn with(self, name: &'static str, value: &'a OsStr) -> Self {
        Given { name, value, ..self }
    }

    pub fn path(&self) -> PathBuf {
        self.value.into()
    }

    /// The error for a value that the option does not take.
    pub fn invalid(&self) -> anyhow::Error {
        anyhow!("invalid argument '{}' to '{}'", self.value.display(), self.name)
    }
}

impl<Id: Copy> Table<Id> {
    /// Reads `words` in order. Response files must have been expanded already.
    pub fn parse<'a>(&'a self, mut words: &'a [OsString]) -> impl Iterator<Item = Result<Arg<'a, Id>>> {
        std::iter::from_fn(move || {
            let word = words.first()?;
            let arg = match word.as_bytes() {
                [b'-', _, ..] => self.read_option(words).map(Arg::Option),
                _ => Ok(Arg::Input(word)),
            };
            let used = if let Ok(Arg::Option(given)) = &arg { given.words.len() } else { 1 };
            words = &words[used..];
            Some(arg)
        })
    }

    pub fn has_option(&self, word: &OsStr) -> bool {
        self.longest_fit(word.as_bytes()).is_some()
    }

    fn read_option<'a>(&self, words: &'a [OsString]) -> Result<Given<'a, Id>> {
        let word = words[0].as_bytes();
        let (row, name, fit) = self
            .longest_fit(word)
            .or_else(|| self.abbreviated(word))
            .ok_or_else(|| self.reject_unknown(&words[0]))?;
        let (value, words) = match (fit, words) {
            (Fit::Complete(value), _) => (OsStr::from_bytes(value), &words[..1]),
            (Fit::NeedsNextWord, [_, value, ..]) => (value.as_os_str(), &words[..2]),
            (Fit::NeedsNextWord, _) => return Err(anyhow!("missing argument to '{}'", words[0].display())),
        };
        Ok(Given { id: row.id, name, usual: row.spellings[0], value, words })
    }

    fn spellings(&self) -> impl Iterator<Item = (&'static Row<Id>, &'static str)> {
        self.rows.iter().flat_map(|row| row.spellings.iter().map(move |&text| (row, text)))
    }

    fn longest_fit<'a>(&self, word: &'a [u8]) -> Option<(&'static Row<Id>, &'static str, Fit<'a>)> {
        // Comparing one letter first spares most rows from being taken apart.
        let initial = |text: &[u8]| text.iter().copied().find(|&byte| byte != b'-');
        let wanted = initial(word);
        self.spellings()
            .filter(|(_, text)| initial(text.as_bytes()) == wanted)
            .filter_map(|(row, text)| {
                let spelling = Spelling::new(text);
                Some((row, spelling.name, spelling.fit(word, self.grammar)?))
            })
            .min_by_key(|(_, name, _)| std::cmp::Reverse(name.trim_start_matches('-').len()))
    }

    fn abbreviated<'a>(&self, word: &'a [u8]) -> Option<(&'static Row<Id>, &'static str, Fit<'a>)> {
        if self.grammar != Grammar::Binutils || !word.starts_with(b"--") {
            return None;
        }
        let (start, rest) = word.split_at(word.iter().position(|&byte| byte == b'=').unwrap_or(word.len()));
        let mut candidates = self.rows.iter().filter_map(|row| {
            let mut spellings = row.spellings.iter().map(|text| Spelling::new(text));
            Some((row, spellings.find(|spelling| spelling.name.as_bytes().starts_with(start))?))
        });
        let (row, spelling) = candidates.next().filter(|_| candidates.next().is_none())?;
        Some((row, spelling.name, spelling.fit_after_name(rest)?))
    }

    pub fn reject_unknown(&self, word: &OsStr) -> anyhow::Error {
        let word = word.to_string_lossy();
        let what = match self.grammar {
            Grammar::Gcc => "command-line option",
            Grammar::Binutils => "option",
        };
        let suggestion = self.closest_name(&word).map(|name| format!("; did you mean '{name}'?"));
        anyhow!("unrecognized {what} '{word}'{}", suggestion.unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TABLE: Table<&str> = Table {
        grammar: Grammar::Binutils,
        rows: &[
            row(&["-e SYMBOL", "--entry=SYMBOL"], "entry", "Start here"),
            row(&["--export-dynamic"], "export", ""),
            row(&["--build-id[=STYLE]"], "id", ""),
            row(&["-o FILE"], "output", ""),
            row(&["--omagic"], "omagic", ""),
            row(&["-m<FLAG>"], "machine", ""),
        ],
    };

    fn read(line: &str) -> String {
        let words: Vec<OsString> = line.split(' ').map(OsString::from).collect();
        let items = TABLE.parse(&words).map(|arg| match arg {
            Ok(Arg::Input(word)) => word.display().to_string(),
            Ok(Arg::Option(given)) => format!("{}({})", given.id, given.value.display()),
            Err(error) => error.to_string(),
        });
        items.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn values_are_joined_or_separate() {
        assert_eq!(read("-ea -e b --entry=c -entry d - x"), "entry(a) entry(b) entry(c) entry(d) - x");
        assert_eq!(read("--build-id x --build-id=md5 -m y -mz"), "id() x id(md5) machine() y machine(z)");
        assert_eq!(read("-e"), "missing argument to '-e'");
    }

    #[test]
    fn the_longest_name_wins_except_over_output() {
        assert_eq!(read("-export-dynamic -omagic --omagic"), "export() output(magic) omagic()");
    }

    #[test]
    fn names_are_abbreviated_and_suggested() {
        assert_eq!(read("--exp --ent=a"), "export() entry(a)");
        assert_eq!(read("--e"), "unrecognized option '--e'");
        assert_eq!(read("--biuld-id"), "unrecognized option '--biuld-id'; did you mean '--build-id'?");
    }
}
