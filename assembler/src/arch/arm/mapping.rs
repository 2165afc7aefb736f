//! Mapping symbols, which tell where A32 code (`$a`), Thumb code (`$t`) and data (`$d`) start.

use rcc_common::ids::Id;

use crate::layout::Layout;
use crate::unit::{Definition, Position, SectionId, SubsectionId, Unit};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Region {
    Arm,
    Thumb,
    Data,
}

impl Region {
    #[inline]
    pub fn code(is_thumb: bool) -> Region {
        if is_thumb { Region::Thumb } else { Region::Arm }
    }

    fn symbol_name(self) -> &'static [u8] {
        match self {
            Region::Arm => b"$a",
            Region::Thumb => b"$t",
            Region::Data => b"$d",
        }
    }

    /// The size that its instructions are multiples of.
    pub fn unit_size(self) -> u64 {
        match self {
            Region::Arm => 4,
            Region::Thumb => 2,
            Region::Data => 1,
        }
    }
}

/// A place that may get a symbol.
struct Start {
    position: Position,
    region: Region,
    /// The source's order changes no region here, but the subsections' order may.
    is_resumption: bool,
}

#[derive(Default)]
pub struct Mapping {
    /// By section: the region that it is in, once it has a symbol.
    regions: Vec<Option<Region>>,
    /// Saves looking up the section on most lines.
    last: Option<(SubsectionId, Region)>,
    starts: Vec<Start>,
    /// Alignments in code, which start with zeros if they start between instructions.
    paddings: Vec<(Position, Region)>,
}

impl Mapping {
    /// Notes an instruction or a datum. Data alone needs no symbol.
    #[inline(always)]
    pub fn enter(&mut self, unit: &mut Unit, region: Region) {
        if self.last != Some((unit.current, region)) {
            self.change(unit, region);
        }
    }

    #[inline(never)]
    fn change(&mut self, unit: &mut Unit, region: Region) {
        if unit.structure.is_some() {
            return;
        }
        unit.count_records(1);
        let section = unit.current_section();
        let old = *self.region_of(section);
        if old != Some(region) && region != Region::Data {
            unit.sections[section].align_to(region.unit_size().ilog2() as u8);
        }
        if old.is_some() || region != Region::Data {
            self.start(unit, region);
        } else {
            self.resume(unit, region);
        }
        self.last = Some((unit.current, region));
    }

    /// Notes a gap or alignment, which always gets a symbol.
    pub fn enter_gap(&mut self, unit: &Unit, region: Region) {
        if unit.structure.is_none() && !unit.sections[unit.current_section()].name().starts_with(b".debug_") {
            self.start(unit, region);
            self.last = None;
            if region != Region::Data {
                self.paddings.push((unit.position(), region));
            }
        }
    }

    /// Adds a symbol here although the region does not change.
    pub fn restate(&mut self, unit: &Unit, region: Region) {
        self.add(unit.position(), region);
    }

    fn add(&mut self, position: Position, region: Region) {
        self.starts.push(Start { position, region, is_resumption: false });
    }

    fn resume(&mut self, unit: &Unit, region: Region) {
        if unit.sections[unit.current_section()].subsections.len() > 1 {
            self.starts.push(Start { position: unit.position(), region, is_resumption: true });
        }
    }

    fn region_of(&mut self, section: SectionId) -> &mut Option<Region> {
        self.regions.resize(self.regions.len().max(section.index() + 1), None);
        &mut self.regions[section.index()]
    }

    fn start(&mut self, unit: &Unit, region: Region) {
        let section = unit.current_section();
        let old = self.region_of(section).replace(region);
        if old.is_none() && region != Region::Data {
            self.add(
                Position { subsection: unit.sections[section].subsections[0], offset: 0, items: 0 },
                Region::Data,
            );
        }
        if old == Some(region) { self.resume(unit, region) } else { self.add(unit.position(), region) }
    }

    /// Makes the symbols. Of several at one address the last counts, and none is needed at a section's end.
    pub fn emit(self, unit: &mut Unit, layout: &Layout) {
        let mut starts = self.placed_starts(unit, layout);
        starts.sort_by_key(|(place, start)| {
            (*place, unit.sections[start.position.subsection].number, start.position.items)
        });
        let mut current = None;
        for coinciding in starts.chunk_by(|one, other| one.0 == other.0) {
            let [.., ((section, address), Start { region, .. })] = *coinciding else { continue };
            let old = current
                .replace((section, region))
                .filter(|old| old.0 == section)
                .map_or(Region::Data, |old| old.1);
            let is_needed = old != region || coinciding.iter().any(|(_, start)| !start.is_resumption);
            if is_needed && address < layout.section_size(unit, section) {
                unit.symbols.unlisted(region.symbol_name(), Definition::Address(section, address));
            }
        }
    }

    /// Each start with its address, and those of the zeros in paddings.
    fn placed_starts(self, unit: &Unit, layout: &Layout) -> Vec<((SectionId, u64), Start)> {
        let place = |position: Position| (unit.sections.containing(position), layout.address(position));
        let mut starts: Vec<_> =
            self.starts.into_iter().map(|start| (place(start.position), start)).collect();
        for (position, region) in self.paddings {
            let has_item = unit.sections[position.subsection].items.len() > position.items as usize;
            let after = Position { items: position.items + u32::from(has_item), ..position };
            let ((section, start), end) = (place(position), layout.address(after));
            let zeros = (end - start) % region.unit_size();
            if zeros != 0 {
                for (address, region) in [(start, Region::Data), (start + zeros, region)] {
                    starts.push(((section, address), Start { position, region, is_resumption: false }));
                }
            }
        }
        starts
    }
}
