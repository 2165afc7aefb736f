//! Intel HEX. A data record has a 16-bit address, which other records give a base.

use std::io::{self, Write};

use anyhow::{Result, bail, ensure};

use super::records::{self, big_endian};
use super::{Image, append};
use crate::elf::File;

const DATA: u8 = 0;
const END: u8 = 1;
const SEGMENT_BASE: u8 = 2;
const SEGMENT_ENTRY: u8 = 3;
const LINEAR_BASE: u8 = 4;
const LINEAR_ENTRY: u8 = 5;

/// Below this, addresses are written in the 8086's form, which the oldest programmers understand.
const SEGMENTED_LIMIT: u32 = 1 << 20;
const RECORD_SIZE: usize = 16;

impl Image<'_> {
    pub fn write_ihex(&self, out: &mut impl Write) -> io::Result<()> {
        self.last_address()?;
        let mut record = |kind: u8, address: u16, data: &[u8]| {
            let [high, low] = address.to_be_bytes();
            records::write(out, b":", &[data.len() as u8, high, low, kind], data, 0)
        };
        let segment = |address: u32| (((address >> 16) << 12) as u16).to_be_bytes();
        let mut base = 0;
        let longest = |address: u32| RECORD_SIZE.min(0x10000 - (address as usize & 0xffff));
        self.each_run(longest, |address, bytes| {
            if address & !0xffff != base {
                if address < SEGMENTED_LIMIT && base < SEGMENTED_LIMIT {
                    record(SEGMENT_BASE, 0, &segment(address))?;
                } else {
                    // Some readers add the two kinds of base together.
                    if (1..SEGMENTED_LIMIT).contains(&base) {
                        record(SEGMENT_BASE, 0, &[0, 0])?;
                    }
                    record(LINEAR_BASE, 0, &address.to_be_bytes()[..2])?;
                }
                base = address & !0xffff;
            }
            record(DATA, address as u16, bytes)
        })?;
        match self.entry as u32 {
            0 => {}
            entry @ ..SEGMENTED_LIMIT => {
                record(SEGMENT_ENTRY, 0, &[segment(entry), (entry as u16).to_be_bytes()].concat())?
            }
            entry => record(LINEAR_ENTRY, 0, &entry.to_be_bytes())?,
        }
        record(END, 0, &[])
    }
}

pub fn read(text: &[u8]) -> Result<File<'static>> {
    let mut file = File { kind: object::elf::ET_REL, ..File::default() };
    let (mut segment_base, mut linear_base) = (0, 0);
    let mut has_end = false;
    records::read(text, 1, 0, |mark, bytes| {
        let (b":", [length, high, low, kind, data @ ..]) = (mark, bytes) else {
            bail!("not an Intel HEX record")
        };
        ensure!(usize::from(*length) == data.len(), "the record's length is wrong");
        match (*kind, data.len()) {
            (DATA, 0) => {}
            (END, _) => has_end = true,
            (DATA, _) => append(&mut file, linear_base + segment_base + big_endian(&[*high, *low]), data),
            (SEGMENT_BASE, 2) => segment_base = big_endian(data) << 4,
            (LINEAR_BASE, 2) => linear_base = big_endian(data) << 16,
            (SEGMENT_ENTRY, 4) => file.entry = (big_endian(&data[..2]) << 4) + big_endian(&data[2..]),
            (LINEAR_ENTRY, 4) => file.entry = big_endian(data),
            _ => bail!("bad record of type {kind}"),
        }
        Ok(())
    })?;
    ensure!(has_end, "the file is truncated: it lacks the end record, :00000001FF");
    Ok(file)
}
