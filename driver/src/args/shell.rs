//! Command lines as a shell would read them back.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

/// Builds a `Vec<OsString>` from words of any string or path type.
macro_rules! words {
    ($($word:expr),* $(,)?) => { vec![$(std::ffi::OsString::from($word)),*] };
}
pub(crate) use words;

/// Whether a word needs no quotes. Build systems read traces without undoing quotes, so they are kept rare.
pub fn is_plain(word: &OsStr) -> bool {
    let is_safe = |byte: &u8| byte.is_ascii_alphanumeric() || b"%+,-./:=@_".contains(byte);
    !word.is_empty() && word.as_bytes().iter().all(is_safe)
}

/// A word in quotes, on one line whatever it holds.
pub fn quote(word: &OsStr) -> String {
    match word.to_str() {
        Some(text) if !text.contains(char::is_control) => format!("'{}'", text.replace('\'', r"'\''")),
        _ => format!("$'{}'", word.as_bytes().escape_ascii()),
    }
}

pub fn join(words: &[OsString]) -> String {
    let show = |word: &OsString| if is_plain(word) { word.display().to_string() } else { quote(word) };
    words.iter().map(show).collect::<Vec<_>>().join(" ")
}

/// One word made of an option and its value.
pub fn joined(start: impl Into<OsString>, rest: impl AsRef<OsStr>) -> OsString {
    let mut word = start.into();
    word.push(rest);
    word
}
