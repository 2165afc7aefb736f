//! `-S` and `-l`: the source lines, and their numbers, above the instructions that they became.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use super::super::{Dump, SourceReader};
use super::labels::Label;
use super::{Code, Disassembly};
use crate::lines::{LineTable, Row};
use crate::text::Text;

/// How many lines above an instruction's own are shown with it, if they have not been yet.
const CONTEXT: usize = 5;

struct SourceFile {
    lines: Vec<Vec<u8>>,
    /// The last line that was shown, and the furthest.
    last: usize,
    furthest: usize,
}

pub struct Sources<'s> {
    table: LineTable,
    options: &'s Disassembly,
    read: SourceReader<'s>,
    files: HashMap<Rc<Path>, Option<SourceFile>>,
    previous: Option<Row>,
    function: Vec<u8>,
}

impl<'s> Sources<'s> {
    pub fn new(dump: &Dump, options: &'s Disassembly, read: SourceReader<'s>) -> Self {
        Sources {
            table: LineTable::new(dump.file),
            options,
            read,
            files: HashMap::new(),
            previous: None,
            function: Vec::new(),
        }
    }

    pub fn show(&mut self, code: &Code, label: Option<&Label>, offset: usize, text: &mut Vec<u8>) {
        if let Some(label) = label.filter(|label| {
            self.options.line_numbers
                && label.symbol.is_some_and(|symbol| !symbol.is_debugging())
                && label.name != self.function
        }) {
            text.put(&label.name).put(if label.name.ends_with(b")") { ":\n" } else { "():\n" });
            (self.function, self.previous) = (label.name.clone(), None);
        }
        let Some(row) = self.table.row(code.dump.file, code.index, offset as u64) else { return };
        if self.options.line_numbers && self.previous.as_ref() != Some(row) {
            text.name(row.file.as_os_str().as_encoded_bytes()).format(format_args!(":{}", row.line));
            if row.discriminator != 0 {
                text.format(format_args!(" (discriminator {})", row.discriminator));
            }
            text.put("\n");
        }
        self.previous = Some(row.clone());
        let read = || Some(SourceFile::new(&(self.read)(&row.file)?));
        if self.options.source
            && let Some(file) = self.files.entry(row.file.clone()).or_insert_with(read)
        {
            file.show(row.line as usize, text);
        }
    }
}

impl SourceFile {
    fn new(text: &[u8]) -> Self {
        SourceFile { lines: bstr::ByteSlice::lines(text).map(Vec::from).collect(), last: 0, furthest: 0 }
    }

    fn show(&mut self, line: usize, text: &mut Vec<u8>) {
        if line == self.last {
            return;
        }
        let first = line.saturating_sub(CONTEXT).max(self.furthest + 1).min(line);
        self.lines.iter().take(line).skip(first - 1).fold(text, |text, line| text.put(line).put("\n"));
        (self.last, self.furthest) = (line, self.furthest.max(line));
    }
}
