//! Reads files and pipes a piece at a time, so that the text is never in memory whole.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::ahead::Ahead;
use super::{Mode, Reader};
use crate::error::{Result, bail, ensure, ensure_within_limit, error};
use crate::limits;
use crate::syntax::{Cursor, remove_block_comments};
use crate::unit::Entry;

/// The buffer starts small, since a fresh page costs more than a read; it stops at a size that stays in cache.
const FIRST_BUFFER: usize = 16 << 10;
const USUAL_BUFFER: usize = 128 << 10;

impl Reader<'_, '_> {
    pub(super) fn read_stream(&mut self, name: &Path, stream: &mut dyn Read, entry: Entry) -> Result {
        self.unit.site = self.unit.report.enter_file(name, entry);
        std::thread::scope(|scope| self.read_blocks(name, stream, &mut Ahead::new(scope)))
    }

    /// Each block is a full buffer, so the blocks of a pipe are those of a file with the same contents.
    fn read_blocks(&mut self, name: &Path, stream: &mut dyn Read, ahead: &mut Ahead) -> Result {
        let mut buffer = vec![0; FIRST_BUFFER];
        let mut filled = 0;
        let mut is_first = true;
        while !matches!(self.mode, Mode::Stop) {
            filled += fill_buffer(stream, &mut buffer[filled..]).map_err(|error| {
                error!("can't read from {}: {}", name.display(), rcc_common::cause(&error))
            })?;
            let is_last = filled < buffer.len();
            let text = &mut buffer[..filled];
            let lines =
                if is_last { filled } else { text.rfind_byte(b'\n').map_or(0, |newline| newline + 1) };
            if lines > 0 && std::mem::take(&mut is_first) {
                check_encoding(text, name)?;
            }
            let ready = remove_block_comments(&mut text[..lines], &self.unit.conventions.alphabet);
            ahead.take_lines(self, &mut buffer, ready..filled);
            filled -= ready;
            if is_last {
                ahead.catch_up(self);
                buffer.truncate(filled);
                self.finish_file(buffer);
                return self.unit.check_size();
            }
            self.unit.check_size()?;
            // Doubling keeps the time for a long line or comment linear.
            if buffer.len() < USUAL_BUFFER || filled > buffer.len() / 2 {
                ensure_within_limit!(
                    filled < limits::LINE,
                    "a line is past the limit of {} MiB",
                    limits::LINE >> 20
                );
                buffer.resize(2 * buffer.len(), 0);
            }
        }
        Ok(())
    }

    /// `rest` starts at the line of a comment that is still open, if there is one.
    fn finish_file(&mut self, mut rest: Vec<u8>) {
        if !rest.is_empty() && !matches!(self.mode, Mode::Stop) {
            self.unit.warn(error!("end of file in comment"));
            rest.extend(b" */");
            remove_block_comments(&mut rest, &self.unit.conventions.alphabet);
            self.read_text(&rest);
        }
        self.check_recording_closed();
    }

    /// `.include "file"`
    pub fn include(&mut self, cursor: &mut Cursor) -> Result {
        let (path, mut file) = self.open(&cursor.string()?)?;
        cursor.expect_end()?;
        let entry = Entry::Include(self.unit.site);
        self.nested(|reader| reader.read_stream(&path, &mut file, entry))
    }

    /// Opens a file that the source names: in the current folder, or else in an `-I` folder.
    pub fn open(&mut self, name: &[u8]) -> Result<(PathBuf, File)> {
        self.inclusion_count += 1;
        ensure_within_limit!(
            self.inclusion_count <= limits::INCLUSIONS,
            "more than the limit of {} files are included",
            limits::INCLUSIONS
        );
        let name = name.to_path_lossy();
        let in_folders = self.unit.options.include_dirs.iter().map(|folder| folder.join(&name));
        let open = |path: PathBuf| (File::open(&path), path);
        let mut attempts = [name.to_path_buf()].into_iter().chain(in_folders).map(open);
        let is_absent =
            |error: &io::Error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
        let found = attempts.find(|(file, _)| !file.as_ref().is_err_and(is_absent));
        let (file, path) = found.unwrap_or_else(|| open(name.to_path_buf()));
        let file = match file {
            Ok(file) => file,
            Err(fault) => bail!("can't open {} for reading: {}", path.display(), rcc_common::cause(&fault)),
        };
        if self.included_paths.insert(path.clone()) {
            self.assembled.dependencies.push(path.clone());
        }
        Ok((path, file))
    }
}

/// Returns how much was read, which is less than `buffer` holds only at the end of the stream.
fn fill_buffer(stream: &mut dyn Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match stream.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}

/// Refuses what is not source text, and blanks a byte-order mark.
fn check_encoding(text: &mut [u8], name: &Path) -> Result {
    let is_utf16 = matches!(
        text,
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, ..]
    );
    ensure!(!is_utf16, "{} is saved as UTF-16; save it as UTF-8", name.display());
    ensure!(
        !text.starts_with(&object::elf::ELFMAG),
        "{} is an object or a program, not assembly source",
        name.display()
    );
    // GNU as takes it for one line, and if that starts with a comment, quietly makes an empty object.
    let has_only_returns = !text.trim_ascii_end().contains(&b'\n') && text.trim_ascii_end().contains(&b'\r');
    ensure!(!has_only_returns, "the lines of {} end in CR alone; save it with LF or CRLF", name.display());
    if let Some(mark) = text.get_mut(..3)
        && mark == "\u{feff}".as_bytes()
    {
        mark.fill(b' ');
    }
    Ok(())
}
