//! Decides where each section goes in an edited file.

use anyhow::{Result, ensure};
use object::elf;
use rcc_elf::ProgramHeader;

use super::Section;

/// A file's padding grows with a section's alignment only up to this.
const MAX_FILE_ALIGN: u64 = 1 << 16;

/// Takes the removed sections at either end of a segment out of it. A flash programmer writes whole
/// segments, and would otherwise erase what is at their addresses.
pub fn trim_segments(sections: &[Section], segments: &mut [ProgramHeader]) {
    for segment in segments.iter_mut().filter(|segment| segment.offset != 0) {
        let get_distance = |section: &Section| {
            let distance = match section.kind {
                elf::SHT_NOBITS => section.address.checked_sub(segment.address)?,
                _ if section.is_in(segment) && !section.bytes.is_empty() => section.offset - segment.offset,
                _ => return None,
            };
            (section.is_allocated() && distance < segment.memory_size).then_some(distance)
        };
        let find_extent = |is_removed| {
            let selected = sections.iter().filter(|section| section.removed == is_removed);
            let ranges = selected.filter_map(|section| {
                get_distance(section).map(|start| (start, start.saturating_add(section.size)))
            });
            ranges.reduce(|all, next| (all.0.min(next.0), all.1.max(next.1)))
        };
        let Some((removed_start, removed_end)) = find_extent(true) else { continue };
        let (distance, kept_end) = find_extent(false).unwrap_or_default();
        if removed_end > kept_end && segment.kind == elf::PT_LOAD {
            segment.memory_size = segment.memory_size.min(kept_end);
        }
        if removed_start < distance {
            segment.offset = segment.offset.wrapping_add(distance);
            segment.address = segment.address.wrapping_add(distance);
            segment.load_address = segment.load_address.wrapping_add(distance);
            segment.file_size = segment.file_size.saturating_sub(distance);
            segment.memory_size -= distance;
        }
    }
}

/// Sets the sections' offsets, trims the segments to what they still hold, and returns the end.
///
/// Loaded sections stay where they are, so that the program runs as before.
pub fn place(sections: &mut [Section], segments: &mut [ProgramHeader], headers_end: u64) -> Result<u64> {
    let is_loaded = |section: &Section| segments.iter().any(|segment| section.is_in(segment));
    let loaded: Vec<bool> = sections.iter().map(is_loaded).collect();
    let end_of = |section: &Section| section.offset + section.bytes.len() as u64;
    for segment in segments.iter_mut().filter(|segment| segment.kind != elf::PT_PHDR) {
        let headers = if segment.offset == 0 && segment.file_size > 0 { headers_end } else { 0 };
        let held = sections.iter().filter(|section| section.is_in(segment)).map(end_of);
        let end = held.max().unwrap_or(0).max(headers);
        let was_whole = segment.file_size == segment.memory_size;
        let is_stub = |section: &Section| {
            let start = section.address.wrapping_sub(segment.address);
            section.kind == elf::SHT_NOBITS && section.is_allocated() && start < segment.memory_size
        };
        // This one ends at a page's end, and not at a section's.
        if segment.kind == elf::PT_GNU_RELRO && end != 0 {
            continue;
        }
        segment.file_size = segment.file_size.min(end.saturating_sub(segment.offset));
        if was_whole && segment.kind != elf::PT_GNU_RELRO && !sections.iter().any(is_stub) {
            segment.memory_size = segment.file_size;
        }
    }
    let mut end = headers_end;
    // An empty section's offset may be anywhere.
    for (section, _) in
        sections.iter().zip(&loaded).filter(|&(section, &loaded)| loaded && !section.bytes.is_empty())
    {
        ensure!(section.offset >= headers_end, "the program headers are not at the start");
        end = end.max(end_of(section));
    }
    for (section, _) in sections.iter_mut().zip(&loaded).skip(1).filter(|&(_, &loaded)| !loaded) {
        if section.kind != elf::SHT_NOBITS || segments.is_empty() {
            section.offset = end.next_multiple_of(section.align.clamp(1, MAX_FILE_ALIGN));
            end = end_of(section);
        }
    }
    Ok(end)
}
