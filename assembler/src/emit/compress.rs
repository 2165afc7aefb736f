//! Compressed debug sections.

use std::rc::Rc;

use object::elf;
use rcc_elf::SectionFlags;
use rcc_elf::{Class, CompressionHeader, Encoder};

use super::Contents;
use super::section_data::SectionData;
use crate::options::Compression;
use crate::unit::Section;

/// Compresses a `.debug_*` section, if that makes it smaller.
///
/// Inline, the encoders would cost every run the page faults of 70 KiB of stack.
#[inline(never)]
pub fn compress(section: &mut Section, data: &mut SectionData, compression: Compression, class: Class) {
    const SMALLEST: u64 = 32;
    if !section.key.name.starts_with(b".debug_")
        || section.has(SectionFlags::ALLOC)
        || data.contents.size() < SMALLEST
    {
        return;
    }
    let mut bytes = Vec::new();
    if compression == Compression::ZlibGnu {
        bytes.extend(b"ZLIB".iter().chain(&data.size.to_be_bytes()));
    } else {
        let method =
            if compression == Compression::Zstd { elf::ELFCOMPRESS_ZSTD } else { elf::ELFCOMPRESS_ZLIB };
        let header = CompressionHeader { method, size: data.size, align: 1 << section.alignment_power };
        Encoder::new(class, &mut bytes).compression_header(&header);
    }
    if compression == Compression::Zstd {
        ruzstd::encoding::compress(
            &data.contents.to_bytes()[..],
            &mut bytes,
            ruzstd::encoding::CompressionLevel::Fastest,
        );
    } else {
        let mut encoder = flate2::write::ZlibEncoder::new(&mut bytes, flate2::Compression::new(2));
        data.contents
            .write_to(&mut encoder)
            .and_then(|()| encoder.try_finish())
            .expect("writing to a vector cannot fail");
    }
    if bytes.len() as u64 >= data.size {
        return;
    }
    (data.size, data.contents) = (bytes.len() as u64, Contents::from(bytes));
    if compression == Compression::ZlibGnu {
        section.key.name = Rc::from([b".z", &section.key.name[1..]].concat());
        section.alignment_power = 0;
    } else {
        section.attributes.flags |= SectionFlags::COMPRESSED;
        section.alignment_power = class.word_size().ilog2() as u8;
    }
}
