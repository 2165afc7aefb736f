//! Appends a few bytes without a call to memcpy, which would cost more than the copy.

use std::ops::Range;

/// The spare room that [`AppendStart::append_part`] needs in both texts to take its short way.
pub const SLACK: usize = 16;

pub trait AppendStart {
    /// Appends the first `length` bytes of `chunk`, or all if it has fewer.
    fn append_start<const N: usize>(&mut self, chunk: &[u8; N], length: usize);

    /// Appends `source[part]`, which is usually short.
    fn append_part(&mut self, source: &[u8], part: Range<usize>);
}

impl AppendStart for Vec<u8> {
    #[inline(always)]
    fn append_start<const N: usize>(&mut self, chunk: &[u8; N], length: usize) {
        self.reserve(N);
        let end = self.len();
        // SAFETY: there is room for all `N` bytes, and the new length takes in no more than those.
        unsafe {
            self.as_mut_ptr().add(end).cast::<[u8; N]>().write(*chunk);
            self.set_len(end + length.min(N));
        }
    }

    #[inline(always)]
    fn append_part(&mut self, source: &[u8], part: Range<usize>) {
        match source[part.start..].first_chunk::<SLACK>() {
            Some(chunk) if part.end - part.start <= SLACK => self.append_start(chunk, part.end - part.start),
            _ => self.extend_from_slice(&source[part]),
        }
    }
}
