//! The source line under a message, with a caret at what the message quotes.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

/// Longer lines are generated, and would bury the message.
const LONGEST_LINE: usize = 500;

/// Reads each file once, and only when there is something to report.
#[derive(Default)]
pub struct Excerpts(HashMap<PathBuf, Vec<String>>);

impl Excerpts {
    /// Two lines in gcc's form, if the file can still be read.
    pub fn show(&mut self, path: &Path, number: u32, message: &str) -> Option<String> {
        let lines = self.0.entry(path.to_owned()).or_insert_with(|| {
            // Reading a pipe again could wait for ever.
            let bytes = path.is_file().then(|| std::fs::read(path).ok()).flatten().unwrap_or_default();
            let shown = |line: &[u8]| {
                line.to_str_lossy().replace(|char: char| char.is_control() && char != '\t', " ")
            };
            bytes.lines().map(shown).collect()
        });
        let line = lines.get((number as usize).checked_sub(1)?).filter(|line| line.len() <= LONGEST_LINE)?;
        let span =
            quoted_span(line, message).unwrap_or(line.len() - line.trim_start().len()..line.trim_end().len());
        let indent: String =
            line[..span.start].chars().map(|char| if char == '\t' { char } else { ' ' }).collect();
        let tail = "~".repeat(line.get(span)?.chars().count().checked_sub(1)?);
        Some(format!("{number:5} | {line}\n      | {indent}^{tail}\n"))
    }
}

/// Where the line has the first text that the message puts between `` ` `` and `'`.
fn quoted_span(line: &str, message: &str) -> Option<Range<usize>> {
    let quoted = message.split_once('`')?.1.split_once('\'')?.0;
    let is_word_part =
        |neighbour: Option<char>| neighbour.is_some_and(|char| char.is_alphanumeric() || char == '_');
    let mut places = line.match_indices(quoted).map(|(start, _)| start..start + quoted.len());
    places.find(|span| !span.is_empty() && !is_word_part(line[..span.start].chars().next_back()))
}
