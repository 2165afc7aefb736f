//! `DATA_SEGMENT_ALIGN` and its two companions. They start the writable data on a new page, at the offset
//! that makes the part to be protected after relocation end on a page, or else that needs the fewest pages.

use rcc_elf::{SectionFlags as Flags, align_up};

use super::Layout;
use crate::program::Program;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct DataSegment {
    start: Option<u64>,
    /// From the plain start to the better one. It wraps.
    pub shift: u64,
    page_sizes: (u64, u64),
    /// Where the protected part ends before and after padding.
    unpadded_relro_end: u64,
    pub relro_end: Option<u64>,
    pub end: u64,
}

impl DataSegment {
    pub fn open(&mut self, dot: u64, max_page: u64, common_page: u64) -> u64 {
        let start =
            align_up(dot, max_page).wrapping_add(dot & max_page.wrapping_sub(1)).wrapping_add(self.shift);
        (self.start, self.page_sizes) = (Some(start), (max_page.max(1), common_page.max(1)));
        start
    }

    /// The protected part takes in the first `reach` bytes after `dot`. Returns the new location.
    pub fn close_relro(&mut self, program: &Program, reach: u64, dot: u64) -> u64 {
        if !program.has_relro() {
            return dot;
        }
        self.unpadded_relro_end = dot.wrapping_add(reach);
        let end = align_up(self.unpadded_relro_end, self.start.map_or(1, |_| self.page_sizes.0));
        self.relro_end = Some(end);
        end.wrapping_sub(reach)
    }
}

/// Works the shift out from a layout that has none. Returns whether there is one.
pub fn align(program: &Program, layout: &mut Layout) -> bool {
    let segment = layout.addresses.data_segment;
    let (Some(start), (max_page, common_page)) = (segment.start, segment.page_sizes) else { return false };
    let better = if let Some(end) = segment.relro_end.filter(|_| program.has_relro()) {
        // From the last section back, each moves up as far as its alignment lets it.
        let protected =
            layout.plan.order().rev().map(|id| (&layout.plan.outputs[id], layout.addresses.outputs[id]));
        let protected = protected.filter(|(output, extent)| {
            extent.is_emitted
                && output.has(Flags::ALLOC)
                && !output.is_tls_only()
                && (start..segment.unpadded_relro_end).contains(&extent.address)
        });
        let mut limit = end;
        for (_, extent) in protected {
            let size = extent.size.min(segment.unpadded_relro_end - extent.address);
            limit = limit.wrapping_sub(size) & !(extent.align - 1);
        }
        if limit == end { start } else { limit.max(start) }
    } else {
        let (first, last) = (start.wrapping_neg() % common_page, segment.end % common_page);
        let saves_a_page = first != 0
            && last != 0
            && start / common_page != segment.end / common_page
            && first + last <= common_page;
        let in_page = (start % max_page + common_page - 1) & max_page.wrapping_sub(common_page);
        if saves_a_page { start - start % max_page + in_page } else { start }
    };
    layout.addresses.data_segment.shift = better.wrapping_sub(start);
    better != start
}
