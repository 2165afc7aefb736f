//! One way to write an option, and whether a word fits it.

use std::ffi::{OsStr, OsString};

use super::Grammar;

#[derive(Clone, Copy)]
enum Form {
    Flag,
    JoinedOrNext,
    EqualsOrNext,
    OptionalEquals,
    Joined,
}

pub(super) struct Spelling {
    pub name: &'static str,
    form: Form,
}

pub(super) enum Fit<'a> {
    /// The word holds the whole option, with this value.
    Complete(&'a [u8]),
    NeedsNextWord,
}

impl Spelling {
    pub fn new(text: &'static str) -> Self {
        let (name, form) = if let Some((name, _)) = text.split_once('<') {
            (name, Form::Joined)
        } else if let Some((name, _)) = text.split_once(' ') {
            (name, Form::JoinedOrNext)
        } else if let Some((name, _)) = text.split_once('[') {
            (name, Form::OptionalEquals)
        } else if let Some((name, _)) = text.split_once('=') {
            (name, Form::EqualsOrNext)
        } else {
            (text, Form::Flag)
        };
        Spelling { name, form }
    }

    pub fn is_separable(&self) -> bool {
        matches!(self.form, Form::JoinedOrNext)
    }

    pub fn with_value(&self, value: &OsStr) -> OsString {
        let equals = matches!(self.form, Form::EqualsOrNext | Form::OptionalEquals) && !value.is_empty();
        [self.name.as_ref(), value].join(OsStr::new(if equals { "=" } else { "" }))
    }

    pub fn fit<'a>(&self, word: &'a [u8], grammar: Grammar) -> Option<Fit<'a>> {
        let name = self.name.as_bytes();
        // `-omagic` names an output file, so long options that start with `o` need both dashes.
        let one_dash_will_do =
            grammar == Grammar::Binutils && name.starts_with(b"--") && !name.starts_with(b"--o");
        let rest =
            word.strip_prefix(name).or_else(|| word.strip_prefix(&name[1..]).filter(|_| one_dash_will_do));
        self.fit_after_name(rest?)
    }

    pub fn fit_after_name<'a>(&self, rest: &'a [u8]) -> Option<Fit<'a>> {
        match (self.form, rest) {
            (Form::JoinedOrNext | Form::EqualsOrNext, []) => Some(Fit::NeedsNextWord),
            (Form::Flag | Form::OptionalEquals, []) | (Form::Joined | Form::JoinedOrNext, _) => {
                Some(Fit::Complete(rest))
            }
            (Form::EqualsOrNext | Form::OptionalEquals, [b'=', value @ ..]) => Some(Fit::Complete(value)),
            _ => None,
        }
    }
}
