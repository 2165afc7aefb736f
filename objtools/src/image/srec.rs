//! Motorola S-records. S1, S2 and S3 hold data at 2-, 3- and 4-byte addresses; S9, S8 and S7 end them.

use std::io::{self, Write};

use anyhow::{Result, bail, ensure};

use super::records::{self, big_endian};
use super::{Image, append};
use crate::elf::File;

const MAX_TITLE: usize = 40;

pub struct SrecOptions<'a> {
    /// For the header record.
    pub title: &'a [u8],
    pub record_size: usize,
    pub always_s3: bool,
}

impl Image<'_> {
    pub fn write_srec(&self, options: &SrecOptions, out: &mut impl Write) -> io::Result<()> {
        let width = match self.last_address()? {
            _ if options.always_s3 => 4,
            ..0x1_0000 => 2,
            0x1_0000..0x100_0000 => 3,
            _ => 4,
        };
        let mut record = |kind: usize, width: usize, address: u32, data: &[u8]| {
            let length = width + data.len() + 1;
            let head = ((length as u64) << (8 * width) | u64::from(address) & !(u64::MAX << (8 * width)))
                .to_be_bytes();
            records::write(out, &[b'S', b'0' + kind as u8], &head[7 - width..], data, 0xff)
        };
        record(0, 2, 0, &options.title[..options.title.len().min(MAX_TITLE)])?;
        let longest = options.record_size.clamp(1, 254 - width);
        self.each_run(|_| longest, |address, bytes| record(width - 1, width, address, bytes))?;
        record(11 - width, width, self.entry as u32, &[])
    }
}

pub fn read(text: &[u8]) -> Result<File<'static>> {
    let mut file = File { kind: object::elf::ET_REL, ..File::default() };
    let mut has_end = false;
    records::read(text, 2, 0xff, |mark, bytes| {
        let (&[b'S', digit @ b'0'..=b'9'], [length, rest @ ..]) = (mark, bytes) else {
            bail!("not an S-record")
        };
        ensure!(usize::from(*length) == rest.len() + 1, "the record's length is wrong");
        // Without an entry point, some programs end with the count of records, S5 or S6.
        has_end = digit >= b'5';
        match usize::from(digit - b'0') {
            kind @ 1..=3 => match rest.split_at_checked(kind + 1) {
                Some((_, [])) => {}
                Some((address, data)) => append(&mut file, big_endian(address), data),
                None => bail!("the record is cut short"),
            },
            7..=9 => file.entry = big_endian(rest),
            _ => {}
        }
        Ok(())
    })?;
    ensure!(has_end, "the file is truncated: it lacks an end record, S5 to S9");
    Ok(file)
}
