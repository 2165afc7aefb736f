//! Cuts a file into pieces that cover every byte once.

use std::ops::Range;

use object::elf;
use rcc_elf::{ElfFile, Home};
use serde::Serialize;

use super::causes::{self, Cause};
use crate::elf::{File, Section, Symbol};
use crate::names;

#[derive(Clone, Serialize)]
pub struct Piece {
    pub offset: u64,
    pub size: u64,
    pub cause: Cause,
    /// A section's name, or in brackets what lies outside the sections.
    pub part: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
}

pub fn cut(file: &File) -> Vec<Piece> {
    let mut symbols = vec![Vec::new(); file.sections.len()];
    let dynamic = file.dynamic().unwrap_or_default();
    for symbol in if file.symbols.is_empty() { &dynamic.symbols } else { &file.symbols } {
        let is_named = !symbol.name.is_empty() && !symbol.is_debugging() && !symbol.is_mapping(file.machine);
        if let Home::Section(index) = symbol.home
            && is_named
            && symbol.kind != elf::STT_TLS
        {
            symbols[index as usize].push(symbol);
        }
    }
    let has_main = file.symbols.iter().any(|symbol| *symbol.name == *b"main");
    let source = file.source.unwrap_or_default();
    let mut claims = headers(&source);
    for (section, symbols) in
        file.sections.iter().zip(symbols).filter(|(section, _)| !section.bytes.is_empty())
    {
        claims.extend(cut_section(file, section, symbols, has_main));
    }
    if file.sections.is_empty() {
        let loads = file.segments.iter().filter(|segment| segment.kind == elf::PT_LOAD);
        claims.extend(loads.map(|segment| {
            let cause = if segment.flags.contains(elf::PF_X) { Cause::Code } else { Cause::Data };
            Piece::new(segment.offset, segment.file_size, cause, "[segment]")
        }));
    }
    tile(claims, 0..source.data.len() as u64, &Piece::new(0, 0, Cause::Padding, "[padding]"))
}

impl Piece {
    fn new(offset: u64, size: u64, cause: Cause, part: &str) -> Piece {
        Piece { offset, size, cause, part: part.into(), symbol: None }
    }
}

fn headers(source: &ElfFile) -> Vec<Piece> {
    let (class, header) = (source.class, source.header());
    let tables = [
        (0, 1, class.file_header_size(), "[ELF header]"),
        (header.segments_offset, header.segment_count, class.program_header_size(), "[program headers]"),
        (header.sections_offset, header.section_count, class.section_header_size(), "[section headers]"),
    ];
    tables
        .map(|(offset, count, size, part)| Piece::new(offset, u64::from(count) * size, Cause::Headers, part))
        .into()
}

fn cut_section(file: &File, section: &Section, mut symbols: Vec<&Symbol>, has_main: bool) -> Vec<Piece> {
    let whole = Piece::new(
        section.offset,
        section.size,
        Cause::of_section(file, section),
        &String::from_utf8_lossy(&section.name),
    );
    let offset = |symbol: &Symbol| file.value_of(symbol).wrapping_sub(section.address);
    symbols.retain(|symbol| {
        offset(symbol) < section.size && matches!(whole.cause, Cause::Code | Cause::Data | Cause::StartUp)
    });
    // Of several names for one thing, the one with a size and the fewest underscores is the best known.
    symbols.sort_by_key(|symbol| {
        (offset(symbol), symbol.size == 0, symbol.name.iter().take_while(|&&byte| byte == b'_').count())
    });
    symbols.dedup_by_key(|symbol| offset(symbol));
    let ends = symbols.iter().skip(1).map(|symbol| offset(symbol)).chain([section.size]);
    let claims = symbols.iter().zip(ends).map(|(symbol, next)| Piece {
        offset: section.offset + offset(symbol),
        // A label without a size reaches to the next.
        size: if symbol.size == 0 { next - offset(symbol) } else { symbol.size },
        cause: if causes::is_start_up(&symbol.name, has_main) { Cause::StartUp } else { whole.cause },
        part: whole.part.clone(),
        symbol: Some(String::from_utf8_lossy(&names::demangled(&symbol.name, true)).into()),
    });
    let mut pieces = tile(claims.collect(), section.offset..section.offset + section.size, &whole);
    // In x86 code, the short gaps after functions only align the next.
    let is_aligned_code = section.is_code() && matches!(file.machine.number, elf::EM_386 | elf::EM_X86_64);
    let gaps = pieces
        .iter_mut()
        .skip(1)
        .filter(|piece| is_aligned_code && piece.symbol.is_none() && piece.size < section.align);
    gaps.for_each(|gap| gap.cause = Cause::Padding);
    pieces
}

/// Makes `claims` cover `range` exactly. The earlier wins where they overlap, and gaps are like `filler`.
fn tile(mut claims: Vec<Piece>, range: Range<u64>, filler: &Piece) -> Vec<Piece> {
    claims.sort_by_key(|claim| claim.offset);
    let (mut pieces, mut covered) = (Vec::new(), range.start);
    let mut cover = |end: u64, piece: &Piece| {
        let end = end.min(range.end);
        if end > covered {
            pieces.push(Piece { offset: covered, size: end - covered, ..piece.clone() });
            covered = end;
        }
    };
    for claim in claims.iter().filter(|claim| claim.size != 0) {
        cover(claim.offset, filler);
        cover(claim.offset.saturating_add(claim.size), claim);
    }
    cover(range.end, filler);
    pieces
}
