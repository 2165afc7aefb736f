//! Response files: an argument `@FILE` stands for the words in FILE.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;

use anyhow::{Context, Result, ensure};

use super::{pasted, words};
use crate::files::protected;

/// gcc's limit on the files that one command may read, which also ends a file that names itself.
const MAX_FILES: usize = 2000;

/// Replaces each `@FILE`, however nested. As in GNU's tools, a word that names no file stays as it is.
pub fn expand_response_files(args: &[OsString]) -> Result<Cow<'_, [OsString]>> {
    if !args.iter().any(|arg| arg.as_bytes().starts_with(b"@")) {
        pasted::watch(args);
        return Ok(Cow::Borrowed(args));
    }
    let mut pending: Vec<OsString> = args.iter().rev().cloned().collect();
    let mut expanded = Vec::new();
    let mut files = 0;
    while let Some(word) = pending.pop() {
        let Some(path) = word.as_bytes().strip_prefix(b"@").map(OsStr::from_bytes) else {
            expanded.push(word);
            continue;
        };
        match std::fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => expanded.push(word),
            text => {
                files += 1;
                protected::spare(path.as_ref());
                ensure!(files <= MAX_FILES, "{}: more than {MAX_FILES} response files", word.display());
                let words = text.map_err(Into::into).and_then(|text| words::split(&text));
                pending.extend(words.with_context(|| word.display().to_string())?.into_iter().rev());
            }
        }
    }
    pasted::watch(&expanded);
    Ok(Cow::Owned(expanded))
}
