//! Writes an output that is mostly pieces of an input.
//!
//! The kernel copies from file to file twice as fast as from a map, whose pages it must first fault in.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use rustix::fs::copy_file_range;

use crate::files::input::Contents;

pub struct Copier<'a> {
    pub input: &'a Contents,
    pub output: &'a File,
}

impl Write for Copier<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // This fails for a pipe, and between file systems.
        if let Some((input, mut offset)) = self.input.locate(bytes)
            && let Ok(count @ 1..) = copy_file_range(input, Some(&mut offset), self.output, None, bytes.len())
        {
            return Ok(count);
        }
        self.output.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Copier<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.output.seek(to)
    }
}
