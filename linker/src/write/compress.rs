//! `--compress-debug-sections`. The batches of a section are compressed side by side, and joined into one stream.

use std::io;

use flate2::{Compress, FlushCompress};
use hashbrown::HashMap;
use object::elf;
use rcc_elf::{CompressionHeader, Encoder, SectionFlags as Flags};
use ruzstd::encoding::CompressionLevel;
use zlib_rs::adler32::{adler32, adler32_combine};

use super::canvas::Canvas;
use super::parts::{Part, Pattern, add_fill};
use super::{Writer, batches};
use crate::diagnostic::{Result, error};
use crate::ids::OutputId;
use crate::options::Compression;
use crate::scan::Problem;

/// Deflate with a 32 KiB window, and an empty last block.
const ZLIB_START: [u8; 2] = [0x78, 0x01];
const ZLIB_END: [u8; 2] = [0x03, 0x00];
const EMPTY_CHECKSUM: u32 = 1;

struct Chunk {
    section: OutputId,
    bytes: Vec<u8>,
    /// The Adler-32 sum and the size of the bytes before they were compressed.
    checksum: u32,
    size: u64,
    problems: Vec<Problem>,
}

/// The new contents of each section that shrinks, in pieces.
pub fn debug_sections<'a>(
    writer: &Writer<'a>,
    problems: &mut Vec<Problem>,
) -> Result<HashMap<OutputId, Vec<Vec<u8>>>> {
    let (program, layout) = (writer.placed.program, writer.placed.layout);
    let Some(method) = program.options.sections.compress_debug else { return Ok(HashMap::new()) };
    let is_wanted = |&id: &OutputId| {
        let output = &layout.plan.outputs[id];
        output.name.starts_with(b".debug_") && !output.has(Flags::ALLOC) && output.kind != elf::SHT_NOBITS
    };
    let wanted = writer.numbering.order.iter().copied().filter(is_wanted);
    let parts: Vec<_> = wanted.map(|id| (id, without_gaps(writer, id))).collect();
    let jobs = parts.iter().flat_map(|(id, parts)| batches(parts).map(|batch| (*id, batch)));
    let chunks = program.workers.try_map(jobs, |(id, batch)| Chunk::new(writer, id, batch, method));
    let mut chunks = chunks.map_err(|cause| error!("cannot compress debug sections: {cause}"))?;

    let mut all = HashMap::new();
    for chunks in chunks.chunk_by_mut(|a, b| a.section == b.section) {
        let (id, extent) = (chunks[0].section, layout.addresses.outputs[chunks[0].section]);
        let checksum =
            chunks.iter().fold(EMPTY_CHECKSUM, |sum, chunk| adler32_combine(sum, chunk.checksum, chunk.size));
        let (kind, start, end) = match method {
            Compression::Zlib => {
                (elf::ELFCOMPRESS_ZLIB, &ZLIB_START[..], [&ZLIB_END[..], &checksum.to_be_bytes()].concat())
            }
            Compression::Zstd => (elf::ELFCOMPRESS_ZSTD, &[][..], Vec::new()),
        };
        let mut header = Vec::new();
        Encoder::new(program.class, &mut header).compression_header(&CompressionHeader {
            method: kind,
            size: extent.size,
            align: extent.align,
        });
        let mut pieces = vec![header, start.into()];
        pieces.extend(chunks.iter_mut().map(|chunk| std::mem::take(&mut chunk.bytes)).chain([end]));
        if pieces.iter().map(|piece| piece.len() as u64).sum::<u64>() < extent.size {
            all.insert(id, pieces);
            problems.extend(chunks.iter().flat_map(|chunk| &chunk.problems));
        }
    }
    Ok(all)
}

/// A file's gaps need no writing, but those of a stream do.
fn without_gaps<'a>(writer: &Writer<'a>, id: OutputId) -> Vec<Part<'a>> {
    let last = Part::bytes(writer.placed.layout.addresses.outputs[id].size, Vec::new());
    let (mut parts, mut end, zeros) = (Vec::new(), 0, Pattern::zeros());
    for part in writer.section_parts(id).into_iter().chain([last]) {
        add_fill(&mut parts, end, part.offset - end, &zeros);
        end = part.offset + part.size;
        parts.extend(Some(part).filter(|part| part.size != 0));
    }
    parts
}

impl Chunk {
    fn new(writer: &Writer, section: OutputId, batch: &[Part], method: Compression) -> io::Result<Self> {
        let (mut canvas, mut problems) = (Canvas::default(), Vec::new());
        let plain = writer.render(batch, &mut canvas, &mut problems)?;
        let mut bytes = Vec::with_capacity(plain.len() + plain.len() / 4 + 64);
        match method {
            Compression::Zlib => {
                Compress::new(flate2::Compression::fast(), false).compress_vec(
                    plain,
                    &mut bytes,
                    FlushCompress::Sync,
                )?;
            }
            Compression::Zstd => ruzstd::encoding::compress(plain, &mut bytes, CompressionLevel::Fastest),
        }
        bytes.shrink_to_fit();
        Ok(Self {
            section,
            bytes,
            checksum: adler32(EMPTY_CHECKSUM, plain),
            size: plain.len() as u64,
            problems,
        })
    }
}
