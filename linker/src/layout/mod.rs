//! Phase 6: gives everything its address, by running the script.
//!
//! One pass over the statements is a pure function of the plan, the sizes and the pass before it. Passes
//! repeat until two agree. Whatever depends on addresses (veneers, the unwind index, packed relocations) is
//! then worked out, and if that changes a size, the passes go on.

mod assign;
mod check;
mod data_segment;
mod errata;
mod evaluate;
mod link_order;
mod orphans;
mod packing;
pub mod plan;
pub mod runs;
pub mod segments;
pub mod values;
pub mod veneers;

use assign::Pass;
pub use assign::{Addresses, Extent};
pub use evaluate::Sort;
use hashbrown::HashMap;
use plan::Plan;
use runs::Runs;
use segments::Segments;
use values::Placed;
use veneers::Veneers;

use crate::diagnostic::{Error, Result, error};
use crate::ids::{Id, IdVec, SectionId};
use crate::program::Program;
use crate::scan::contents::Contents;
use crate::synthetic::Tables;

/// A chain of forward references takes a pass for each link.
const MAX_PASSES: usize = 256;

/// After this many passes the room for headers only grows, so that it cannot swing between two sizes.
const FREE_PASSES: usize = 4;

pub struct Layout<'a> {
    pub plan: Plan<'a>,
    pub contents: Contents,
    pub runs: Runs,
    pub addresses: Addresses,
    pub segments: Segments,
    pub section_addresses: IdVec<SectionId, u64>,
    pub veneers: Veneers,
    /// The sections of the unwind index that end with a stop, and the code that it comes after.
    pub stops: HashMap<SectionId, SectionId>,
    /// The words of `.relr.dyn`.
    pub packed: Vec<u64>,
    /// Every section has a place that can be written, whatever else is wrong.
    pub is_sound: bool,
    /// What `SIZEOF_HEADERS` gives.
    header_size: u64,
    passes: usize,
}

pub fn lay_out<'a>(program: &Program<'a>, tables: &Tables, contents: Contents) -> Result<Layout<'a>> {
    let plan = Plan::new(program, tables, &contents)?;
    let mut layout = Layout {
        addresses: Addresses::new(program, &plan),
        runs: Runs::new(program),
        plan,
        contents,
        segments: Segments::default(),
        section_addresses: IdVec::default(),
        veneers: Veneers::default(),
        stops: HashMap::new(),
        packed: Vec::new(),
        is_sound: false,
        header_size: 0,
        passes: 0,
    };
    let mut faults = layout.settle(program, tables)?;
    while layout
        .plan
        .allocate_padded(|item| layout.addresses.items[item].end != layout.addresses.items[item].start)
    {
        faults = layout.settle(program, tables)?;
    }
    if link_order::arrange(program, &mut layout) {
        layout.runs.forget();
        faults = layout.settle(program, tables)?;
    }
    while faults.is_empty() && layout.grow(program, tables) {
        layout.runs.forget();
        faults = layout.settle(program, tables)?;
    }
    layout.is_sound = faults.is_empty();
    faults.into_iter().for_each(|fault| program.log.add(fault));
    check::all(program, &layout);
    Ok(layout)
}

impl Layout<'_> {
    /// Runs passes until nothing moves, and returns the faults that the last one found.
    fn settle(&mut self, program: &Program, tables: &Tables) -> Result<Vec<Error>> {
        let mut is_aligned = false;
        self.addresses.data_segment.shift = 0;
        while self.passes < MAX_PASSES {
            self.passes += 1;
            let (addresses, mut faults) = Pass::run(program, tables, self);
            let has_moved = addresses != self.addresses;
            self.addresses = addresses;
            let header_address = self.segments.header_address;
            if has_moved || self.segments.header_size(program) != self.segments.room_for_headers {
                self.segments = Segments::new(program, tables, self);
            }
            let needed = self.segments.header_size(program);
            let header_size = if self.passes > FREE_PASSES { needed.max(self.header_size) } else { needed };
            let has_grown = std::mem::replace(&mut self.header_size, header_size) != header_size;
            if has_moved || has_grown || header_address != self.segments.header_address {
                continue;
            }
            if !std::mem::replace(&mut is_aligned, true) && data_segment::align(program, self) {
                continue;
            }
            faults.append(&mut self.segments.faults);
            let address = |index| self.runs.address(program, &self.addresses, SectionId::new(index));
            self.section_addresses = program.workers.tabulate(program.sections.all.len(), address).into();
            return Ok(faults);
        }
        Err(error!("the script's addresses do not settle")
            .with_hint("look for a value that depends on itself"))
    }

    /// Adds what the present addresses call for. Returns whether any size has changed.
    fn grow(&mut self, program: &Program, tables: &Tables) -> bool {
        let placed = Placed { program, tables, layout: self };
        let (missing_veneers, patches) = veneers::find_missing(&placed);
        let mut packed = packing::pack(&placed);
        let has_grown =
            !missing_veneers.is_empty() || !patches.is_empty() || packed.len() > self.packed.len();
        packed.resize(packed.len().max(self.packed.len()), packing::NOTHING);
        self.packed = packed;
        // New veneers move the code, and with it the branches that need patches.
        if missing_veneers.is_empty() {
            patches.into_iter().for_each(|patch| self.veneers.add_patch(patch));
        }
        self.veneers.add(missing_veneers);
        has_grown
    }
}
