//! What Intel HEX and S-records share: lines of hexadecimal bytes with a checksum.

use std::io::{self, Write};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;

use super::{ihex, srec};
use crate::elf::File;

/// The formats that hold an image as text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Records {
    Ihex,
    Srec,
}

impl Records {
    /// The format that `text` starts like.
    pub fn of(text: &[u8]) -> Option<Records> {
        // UTF-16 is recognised so that `read` can name it.
        match without_mark(text).trim_ascii_start() {
            [b':', ..] | [0xff, 0xfe, b':', 0, ..] => Some(Records::Ihex),
            [b'S', b'0'..=b'9', ..] | [0xff, 0xfe, b'S', 0, ..] => Some(Records::Srec),
            _ => None,
        }
    }

    /// binutils' name for the format.
    pub fn name(self) -> &'static str {
        match self {
            Records::Ihex => "ihex",
            Records::Srec => "srec",
        }
    }

    /// Gives a section for each run of bytes.
    pub fn read(self, text: &[u8]) -> Result<File<'static>> {
        ensure!(!text.starts_with(&[0xff, 0xfe]), "the file is UTF-16; save it as ASCII");
        let file = match self {
            Records::Ihex => ihex::read(text),
            Records::Srec => srec::read(text),
        };
        Ok(File { records: Some(self), ..file? })
    }
}

fn without_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

/// The longest line: a mark, a length of one byte with as many bytes as it counts and a few more, and CRLF.
const LONGEST_LINE: usize = 2 * 264;

const DIGITS: [[u8; 2]; 256] = {
    let (mut pairs, mut byte, digits) = ([[0; 2]; 256], 0, b"0123456789ABCDEF");
    while byte < 256 {
        pairs[byte] = [digits[byte >> 4], digits[byte & 15]];
        byte += 1;
    }
    pairs
};

/// Writes `mark`, then `head`, `data` and one more byte that makes their sum `total`.
#[inline]
pub fn write(out: &mut impl Write, mark: &[u8], head: &[u8], data: &[u8], total: u8) -> io::Result<()> {
    let mut line = [0; LONGEST_LINE];
    line[..mark.len()].copy_from_slice(mark);
    let mut length = mark.len();
    let mut put = |bytes: &[u8]| {
        let pairs = line[length..].as_chunks_mut().0.iter_mut();
        pairs.zip(bytes).for_each(|(pair, &byte)| *pair = DIGITS[usize::from(byte)]);
        length += 2 * bytes.len();
    };
    put(head);
    put(data);
    put(&[total.wrapping_sub(sum(head)).wrapping_sub(sum(data))]);
    line[length..][..2].copy_from_slice(b"\r\n");
    out.write_all(&line[..length + 2])
}

/// Gives `take` each line's mark and its bytes without the checksum.
pub fn read(
    text: &[u8],
    mark_size: usize,
    total: u8,
    mut take: impl FnMut(&[u8], &[u8]) -> Result<()>,
) -> Result<()> {
    // DOS programs end a text with Ctrl-Z.
    let text = without_mark(text).trim_end_with(|last| last == '\x1a' || last.is_ascii_whitespace());
    let line_end = if text.contains(&b'\n') { b'\n' } else { b'\r' };
    let lines = text.split(|&byte| byte == line_end).map(<[u8]>::trim_ascii).zip(1..);
    for (line, number) in lines.filter(|(line, _)| !line.is_empty()) {
        let mut read_line = || {
            let (mark, digits) = line.split_at_checked(mark_size).context("the record is cut short")?;
            let bytes = hex::decode(digits)?;
            ensure!(sum(&bytes) == total, "bad checksum");
            take(mark, bytes.split_last().context("the record is cut short")?.1)
        };
        read_line().with_context(|| format!("line {number}"))?;
    }
    Ok(())
}

pub fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

fn sum(bytes: &[u8]) -> u8 {
    bytes.iter().fold(0, |sum, &byte| sum.wrapping_add(byte))
}
