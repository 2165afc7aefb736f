//! Firmware images: a file's loadable bytes at their load addresses, as a flat binary or as text records.

mod ihex;
mod records;
mod srec;

use std::io::{self, Read, Seek, Write};

use anyhow::{Result, ensure};
use object::elf;
use rcc_elf::SectionFlags;
pub use records::Records;
pub use srec::SrecOptions;

use crate::elf::{File, Section};

pub struct Image<'a> {
    /// In order of address.
    pieces: Vec<Piece<'a>>,
    entry: u64,
}

struct Piece<'a> {
    section: &'a Section<'a>,
    /// The padding after the section, and its byte.
    fill: (u64, u8),
}

/// A stretch of a flat image with nothing in it.
pub struct Gap<'a> {
    pub before: &'a Section<'a>,
    pub after: &'a Section<'a>,
    pub size: u64,
}

impl<'a> Image<'a> {
    pub fn new(file: &'a File<'a>, gap_fill: Option<u8>, pad_to: Option<u64>) -> Result<Image<'a>> {
        let is_loaded = |section: &&Section| {
            !section.removed
                && !section.is_never_loaded
                && section.is_allocated()
                && !section.bytes.is_empty()
        };
        let mut sections: Vec<&Section> = file.sections.iter().filter(is_loaded).collect();
        sections.sort_by_key(|section| section.load_address);
        let mut pieces = Vec::new();
        for (index, &section) in sections.iter().enumerate() {
            let fits = section.load_address.checked_add(section.size).is_some();
            ensure!(fits, "section {} runs past the end of memory", section.name.escape_ascii());
            let limit = sections.get(index + 1).map_or(pad_to, |next| gap_fill.map(|_| next.load_address));
            let padding = limit.unwrap_or(0).saturating_sub(end_of(section));
            pieces.push(Piece { section, fill: (padding, gap_fill.unwrap_or(0)) });
        }
        Ok(Image { pieces, entry: file.entry })
    }

    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    pub fn widest_gap(&self) -> Option<Gap<'a>> {
        let gap = |pair: &[Piece<'a>]| {
            let (before, after) = (pair[0].section, pair[1].section);
            Gap { before, after, size: after.load_address.saturating_sub(end_of(before)) }
        };
        self.pieces.windows(2).map(gap).max_by_key(|gap| gap.size)
    }

    /// Writes every byte from the lowest address to the highest. Gaps take no disk space, where `out` can seek.
    pub fn write_binary(&self, out: &mut (impl Write + Seek)) -> io::Result<()> {
        let mut position = self.pieces.first().map_or(0, |piece| piece.section.load_address);
        for piece in &self.pieces {
            let distance = piece.section.load_address.wrapping_sub(position).cast_signed();
            if distance != 0
                && let Err(error) = out.seek_relative(distance)
            {
                let is_pipe = error.kind() == io::ErrorKind::NotSeekable;
                let zeros = u64::try_from(distance).ok().filter(|_| is_pipe).ok_or(error)?;
                io::copy(&mut io::repeat(0).take(zeros), out)?;
            }
            out.write_all(&piece.section.bytes)?;
            io::copy(&mut io::repeat(piece.fill.1).take(piece.fill.0), out)?;
            position = piece.end();
        }
        Ok(())
    }

    /// Calls `emit` with runs of at most `longest(address)` bytes. A section and its padding share none.
    fn each_run(
        &self,
        longest: impl Fn(u32) -> usize,
        mut emit: impl FnMut(u32, &[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        for piece in &self.pieces {
            let mut address = piece.section.load_address as u32;
            let mut bytes = &piece.section.bytes[..];
            let (mut padding, filler) = (piece.fill.0, [piece.fill.1; 256]);
            while !bytes.is_empty() || padding > 0 {
                let run = if bytes.is_empty() {
                    let length = padding.min(longest(address) as u64);
                    padding -= length;
                    &filler[..length as usize]
                } else {
                    let run;
                    (run, bytes) = bytes.split_at(bytes.len().min(longest(address)));
                    run
                };
                emit(address, run)?;
                address = address.wrapping_add(run.len() as u32);
            }
        }
        Ok(())
    }

    /// The highest address, which the text formats need to fit in 32 bits.
    fn last_address(&self) -> io::Result<u32> {
        let Some(piece) = self.pieces.iter().max_by_key(|piece| piece.end()) else { return Ok(0) };
        let name = piece.section.name.escape_ascii();
        let too_high =
            |_| io::Error::other(format!("section {name} is beyond the format's 32-bit addresses"));
        u32::try_from(piece.end() - 1).map_err(too_high)
    }
}

impl Piece<'_> {
    fn end(&self) -> u64 {
        end_of(self.section) + self.fill.0
    }
}

fn end_of(section: &Section) -> u64 {
    section.load_address + section.size
}

/// Adds bytes that were read from a record, starting a new section unless they follow the last ones.
fn append(file: &mut File, address: u64, bytes: &[u8]) {
    let count = file.sections.len().max(1);
    match file.sections.last_mut().filter(|last| end_of(last) == address) {
        Some(last) => {
            last.bytes.to_mut().extend(bytes);
            last.size += bytes.len() as u64;
        }
        None => file.add(Section {
            flags: SectionFlags::ALLOC | SectionFlags::WRITE,
            address,
            load_address: address,
            ..Section::new(format!(".sec{count}").into_bytes(), elf::SHT_PROGBITS, bytes.to_vec())
        }),
    }
}
