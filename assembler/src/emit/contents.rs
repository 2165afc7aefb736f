//! Bytes in which long repetitions take no memory.

use std::io::{self, Write};
use std::ops::Range;

/// Repetitions up to this many bytes are stored in full.
pub const LARGEST_STORED: u64 = 4096;

#[derive(Default)]
pub struct Contents {
    /// Each piece is some bytes and the number of times they occur.
    pieces: Vec<(Vec<u8>, u64)>,
    /// The bytes after the pieces.
    tail: Vec<u8>,
    pieces_size: u64,
}

impl From<Vec<u8>> for Contents {
    fn from(tail: Vec<u8>) -> Self {
        Contents { tail, ..Default::default() }
    }
}

impl Contents {
    pub fn size(&self) -> u64 {
        self.pieces_size + self.tail.len() as u64
    }

    /// The last stretch of plain bytes, to append to.
    #[inline]
    pub fn bytes(&mut self) -> &mut Vec<u8> {
        &mut self.tail
    }

    pub fn repeat(&mut self, pattern: &[u8], count: u64) {
        if count * pattern.len() as u64 <= LARGEST_STORED {
            (0..count).for_each(|_| self.tail.extend_from_slice(pattern));
        } else {
            self.add_piece(pattern.to_vec(), count);
        }
    }

    /// Appends `other`, without copying its large parts.
    pub fn append(&mut self, other: Contents) {
        for (bytes, count) in other.pieces.into_iter().chain([(other.tail, 1)]) {
            if bytes.len() as u64 > LARGEST_STORED {
                self.add_piece(bytes, count)
            } else {
                self.repeat(&bytes, count)
            }
        }
    }

    fn add_piece(&mut self, bytes: Vec<u8>, count: u64) {
        self.pieces_size = self.size() + bytes.len() as u64 * count;
        self.pieces.extend([(std::mem::take(&mut self.tail), 1), (bytes, count)]);
    }

    pub fn write_to(&self, writer: &mut impl Write) -> io::Result<()> {
        for (bytes, count) in &self.pieces {
            if *count == 1 {
                writer.write_all(bytes)?;
                continue;
            }
            let per_block = (16 * LARGEST_STORED).div_ceil(bytes.len() as u64);
            let block = bytes.repeat(per_block as usize);
            (0..count / per_block).try_for_each(|_| writer.write_all(&block))?;
            writer.write_all(&block[..(count % per_block) as usize * bytes.len()])?;
        }
        writer.write_all(&self.tail)
    }

    /// The bytes in `range`, with zeros past the end.
    pub fn read(&self, range: Range<u64>) -> Vec<u8> {
        let byte_at = |mut offset: u64| {
            for (bytes, count) in &self.pieces {
                match offset.checked_sub(bytes.len() as u64 * count) {
                    Some(rest) => offset = rest,
                    None => return bytes[(offset % bytes.len() as u64) as usize],
                }
            }
            self.tail.get(offset as usize).copied().unwrap_or(0)
        };
        range.map(byte_at).collect()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.size() as usize);
        self.write_to(&mut bytes).expect("writing to a vector cannot fail");
        bytes
    }
}

/// A relocatable ELF file.
pub struct Object(pub(super) Contents);

impl Object {
    /// Writes the file. Large fills and alignments are generated on the way, never held in memory.
    pub fn write_to(&self, writer: &mut impl Write) -> io::Result<()> {
        self.0.write_to(writer)
    }

    /// The whole file in one piece, padding included.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }
}
