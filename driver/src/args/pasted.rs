//! Explains a failure by an argument that was pasted from a web page, with its no-break spaces or curly quotes.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::OnceLock;

static NOTE: OnceLock<String> = OnceLock::new();

/// Remembers the first such word. One that names a file is as it should be.
pub fn watch(words: &[OsString]) {
    for word in words.iter().filter(|word| !word.is_ascii()) {
        if let Some(advice) = rcc_common::pasted::describe_pasted(word.as_bytes())
            && !Path::new(word).exists()
        {
            NOTE.get_or_init(|| format!("in '{}', {advice}", word.display()));
        }
    }
}

/// What to add to the messages of a run that failed.
pub fn note() -> Option<&'static str> {
    NOTE.get().map(String::as_str)
}
