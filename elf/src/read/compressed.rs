//! Reads compressed sections: those with `SHF_COMPRESSED`, and GNU's older kind, which is known by its name.

use std::io::Read;

use object::{LittleEndian as LE, elf};

use super::{ElfFile, Table, decode, wide};
use crate::{Class, CompressionHeader, SectionFlags as Flags, SectionHeader};

/// Stands for `.debug` in the name of the older kind.
pub const OLD_COMPRESSED_PREFIX: &[u8] = b".zdebug";

const MAX_SIZE: u64 = 1 << 32;

impl ElfFile<'_> {
    #[inline]
    pub fn is_compressed(&self, header: &SectionHeader) -> bool {
        header.flags.contains(Flags::COMPRESSED)
            || (!header.flags.contains(Flags::ALLOC) && self.is_named(header, OLD_COMPRESSED_PREFIX))
    }

    /// The true contents and alignment of a compressed section.
    pub fn decompress(&self, header: &SectionHeader) -> Option<(Vec<u8>, u64)> {
        let contents = self.contents(header).ok()?;
        let (compression, stream) = if header.flags.contains(Flags::COMPRESSED) {
            CompressionHeader::parse(self.class, contents)?
        } else {
            let (size, stream) = contents.strip_prefix(b"ZLIB")?.split_first_chunk()?;
            let size = u64::from_be_bytes(*size);
            (CompressionHeader { method: elf::ELFCOMPRESS_ZLIB, size, align: header.align }, stream)
        };
        Some((inflate(compression, stream)?, compression.align))
    }
}

impl CompressionHeader {
    /// The header of an `SHF_COMPRESSED` section, and the stream after it.
    pub fn parse(class: Class, contents: &[u8]) -> Option<(Self, &[u8])> {
        let table = Table::<elf::CompressionHeader32<LE>, elf::CompressionHeader64<LE>>::new(class, contents);
        decode!(table, 0, |raw| {
            let (size, align) = (wide(raw.ch_size.get(LE)), wide(raw.ch_addralign.get(LE)));
            (Self { method: raw.ch_type.get(LE), size, align }, &contents[size_of_val(raw)..])
        })
    }
}

fn inflate(CompressionHeader { method, size, .. }: CompressionHeader, stream: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(Some(size).filter(|&size| size < MAX_SIZE)? as usize).ok()?;
    match method {
        elf::ELFCOMPRESS_ZLIB => {
            flate2::Decompress::new(true)
                .decompress_vec(stream, &mut bytes, flate2::FlushDecompress::Finish)
                .ok()?;
        }
        elf::ELFCOMPRESS_ZSTD => {
            let mut rest = stream;
            while !rest.is_empty() {
                let room = size.checked_sub(bytes.len() as u64)?;
                ruzstd::decoding::StreamingDecoder::new(&mut rest)
                    .ok()?
                    .take(room + 1)
                    .read_to_end(&mut bytes)
                    .ok()?;
            }
        }
        _ => return None,
    }
    (bytes.len() as u64 == size).then_some(bytes)
}
