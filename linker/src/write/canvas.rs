//! The buffer in which a batch is built. It grows as the parts come, so what is copied is not zeroed first.

use std::io;

/// Large buffers grow by this much, so that few batches outgrow the one before.
const STEP: usize = 256 << 10;

#[derive(Default)]
pub struct Canvas(Vec<u8>);

impl Canvas {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Makes room for `len` more bytes, and returns where they start.
    pub fn reserve(&mut self, len: usize) -> io::Result<usize> {
        if self.0.capacity() - self.0.len() < len {
            // Growing it would copy all that it has ever held.
            let mut larger = Vec::new();
            larger.try_reserve_exact((self.0.len() + len).next_multiple_of(if len < STEP {
                1
            } else {
                STEP
            }))?;
            larger.extend_from_slice(&self.0);
            self.0 = larger;
        }
        Ok(self.0.len())
    }

    /// Gives the bytes from `at` on to another canvas.
    pub fn move_end(&mut self, at: usize, other: &mut Self) {
        other.0.extend_from_slice(&self.0[at..]);
        self.0.truncate(at);
    }

    /// Bytes that are zero, unless an earlier part overlaps them.
    #[inline]
    pub fn blank(&mut self, at: usize, len: usize) -> &mut [u8] {
        if self.0.len() < at + len {
            self.0.resize(at + len, 0);
        }
        &mut self.0[at..][..len]
    }

    /// Copies `bytes` to the start of `len` blank ones.
    #[inline]
    pub fn copy(&mut self, at: usize, len: usize, bytes: &[u8]) -> &mut [u8] {
        if self.0.len() == at {
            self.0.extend_from_slice(bytes);
        } else {
            self.blank(at, bytes.len()).copy_from_slice(bytes);
        }
        self.blank(at, len)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}
