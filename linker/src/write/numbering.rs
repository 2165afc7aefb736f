//! Gives the output sections their indexes in the section header table.

use rcc_elf::SectionFlags as Flags;

use super::emitted::Emitted;
use crate::ids::{IdVec, OutputId};
use crate::layout::values::Placed;

pub struct Numbering {
    /// The sections in the file. If relocations are kept for one, they have the next index.
    pub order: Vec<OutputId>,
    pub index: IdVec<OutputId, Option<u32>>,
    /// The section that takes on the symbols of each: itself, or a neighbour if it is left out.
    pub host: IdVec<OutputId, Option<OutputId>>,
    /// The index that follows all of these.
    pub next: u32,
}

impl Numbering {
    pub fn new(placed: &Placed, emitted: &Emitted) -> Self {
        let (plan, extents) = (&placed.layout.plan, &placed.layout.addresses.outputs);
        let order: Vec<_> = plan.order().filter(|&id| extents[id].is_emitted).collect();
        let (mut index, mut next) = (IdVec::filled(None, extents.len()), 1);
        for &id in &order {
            index[id] = Some(next);
            next += 1 + u32::from(!emitted.of(id).is_empty());
        }
        let can_host = |id: OutputId| extents[id].is_allocated && !plan.outputs[id].has(Flags::TLS);
        let (mut host, mut neighbour) = (IdVec::filled(None, extents.len()), None);
        for id in plan.order() {
            neighbour = Some(id).filter(|&id| can_host(id)).or(neighbour);
            host[id] = if extents[id].is_emitted { Some(id) } else { neighbour };
        }
        neighbour = None;
        for id in plan.order().rev() {
            neighbour = Some(id).filter(|&id| can_host(id)).or(neighbour);
            if host[id].is_none_or(|before| extents[before].end() < extents[id].address) {
                host[id] = neighbour.or(host[id]);
            }
        }
        Self { order, index, host, next }
    }

    pub fn host_index(&self, id: OutputId) -> Option<u32> {
        self.index[self.host[id]?]
    }
}
