//! One pass over the script: moves the location counter, and gives sections and symbols their addresses.

use rcc_elf::{SectionFlags as Flags, align_up};

use super::Layout;
use super::data_segment::DataSegment;
use super::evaluate::{Sort, Sources, Value};
use super::plan::{Entry, Item, Output, Plan};
use super::runs::{Runs, Sizes};
use super::veneers::Veneers;
use crate::diagnostic::{Error, error};
use crate::ids::{IdVec, ItemId, OutputId, RegionId, RuleId, VariableId};
use crate::program::Program;
use crate::script::{Assignment, Destination, Fill, Location};
use crate::synthetic::Tables;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Extent {
    pub address: u64,
    pub load_address: u64,
    pub size: u64,
    pub align: u64,
    /// The value of a computed `=FILL`.
    pub fill: u32,
    /// How far alignment has moved its start.
    pub alignment_padding: u64,
    pub is_emitted: bool,
    /// A section that only moves the location counter takes memory once it has moved it.
    pub is_allocated: bool,
}

impl Extent {
    pub fn end(&self) -> u64 {
        self.address.wrapping_add(self.size)
    }
}

/// Where an item starts and ends, and the value of its expression.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Spot {
    pub start: u64,
    pub end: u64,
    pub value: u64,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct RegionUse {
    pub origin: u64,
    pub length: u64,
    /// Where the next section goes.
    pub next: u64,
    /// The distance from run address to load address that later sections keep, and the run address it was set at.
    last: Option<(u64, u64)>,
}

/// The type, load address and flags that a line of `PHDRS` gives.
pub type SegmentValues = (u32, Option<u64>, Option<u32>);

#[derive(Clone, PartialEq)]
pub struct Addresses {
    pub outputs: IdVec<OutputId, Extent>,
    pub items: IdVec<ItemId, Spot>,
    pub runs: IdVec<RuleId, u64>,
    pub variables: IdVec<VariableId, Option<Value>>,
    /// The bits that select the instruction set, for each variable that stands for a function.
    pub modes: IdVec<VariableId, u8>,
    /// For each variable, the output section that its assignment stands in or follows.
    pub neighbours: IdVec<VariableId, Option<OutputId>>,
    /// Whether each variable was worked out from the location counter, which makes it an address.
    pub follows_dot: IdVec<VariableId, bool>,
    pub regions: IdVec<RegionId, RegionUse>,
    pub segments: Vec<SegmentValues>,
    pub data_segment: DataSegment,
}

impl Addresses {
    pub(super) fn new(program: &Program, plan: &Plan) -> Self {
        let variables = program.resolution.variables.len();
        Self {
            outputs: IdVec::filled(Extent { align: 1, ..Extent::default() }, plan.outputs.len()),
            items: IdVec::filled(Spot::default(), plan.items.len()),
            runs: IdVec::filled(0, program.rules.all.len()),
            variables: IdVec::filled(None, variables),
            modes: IdVec::filled(0, variables),
            neighbours: IdVec::filled(None, variables),
            follows_dot: IdVec::filled(false, variables),
            regions: IdVec::filled(RegionUse::default(), program.inputs.script.regions.len()),
            segments: Vec::new(),
            data_segment: DataSegment::default(),
        }
    }
}

pub struct Pass<'a> {
    pub program: &'a Program<'a>,
    pub plan: &'a Plan<'a>,
    pub sizes: Sizes<'a>,
    pub runs: &'a mut Runs,
    veneers: &'a Veneers,
    pub header_size: u64,
    pub header_address: Option<u64>,
    /// Starts as the previous pass's result, which is what forward references read.
    pub now: Addresses,
    pub is_assigned: IdVec<VariableId, bool>,
    pub sources: Sources,
    pub dot: u64,
    /// The output section that the statement is in, and the last one before it.
    pub section: Option<OutputId>,
    previous: Option<OutputId>,
    /// The index of the statement in the plan. Absent while the regions are evaluated.
    pub entry_index: Option<usize>,
    /// Takes the sections that are in no region.
    anywhere: RegionUse,
    /// The end of the latest section that has room only in the TLS block.
    tls_end: Option<u64>,
    pub location: Location<'a>,
    pub faults: Vec<Error>,
}

impl<'a> Pass<'a> {
    pub fn run(program: &Program, tables: &Tables, layout: &mut Layout) -> (Addresses, Vec<Error>) {
        let mut pass = Pass {
            program,
            plan: &layout.plan,
            sizes: Sizes { program, tables, contents: &layout.contents, packed_words: layout.packed.len() },
            runs: &mut layout.runs,
            veneers: &layout.veneers,
            header_size: layout.header_size,
            header_address: layout.segments.header_address,
            now: layout.addresses.clone(),
            is_assigned: IdVec::filled(false, program.resolution.variables.len()),
            sources: Sources::None,
            dot: 0,
            section: None,
            previous: None,
            entry_index: None,
            anywhere: RegionUse::default(),
            tls_end: None,
            location: Location { file: "command line".as_ref(), line: 0 },
            faults: Vec::new(),
        };
        pass.open_regions();
        for (index, entry) in layout.plan.entries.iter().enumerate() {
            pass.entry_index = Some(index);
            match *entry {
                // A section that takes no memory moves only the location counter, which any assignment makes lasting.
                Entry::Assign(item) => {
                    pass.item(item, None);
                    pass.anywhere.next = pass.dot;
                }
                Entry::Output(id) => pass.output(id),
            }
        }
        pass.evaluate_segments();
        (pass.now, pass.faults)
    }

    /// What `NEXT_SECTION` stands for.
    pub fn find_next_allocated(&self) -> Option<Extent> {
        self.plan.entries[self.entry_index? + 1..].iter().find_map(|entry| match *entry {
            Entry::Output(id) if self.now.outputs[id].is_allocated => Some(self.now.outputs[id]),
            _ => None,
        })
    }

    fn open_regions(&mut self) {
        for (id, region) in self.now.regions.ids().zip(&self.program.inputs.script.regions) {
            self.location = region.location;
            let origin = self.number(&region.origin);
            self.now.regions[id].origin = origin;
            self.now.regions[id] =
                RegionUse { origin, length: self.number(&region.length), next: origin, last: None };
        }
    }

    fn evaluate_segments(&mut self) {
        self.now.segments.clear();
        for spec in self.program.inputs.script.segments.iter().flatten() {
            self.location = spec.location;
            let load_address = spec.load_address.as_ref().map(|address| self.number(address));
            let flags = spec.flags.as_ref().map(|flags| self.number(flags) as u32);
            let kind = self.number(&spec.kind) as u32;
            self.now.segments.push((kind, load_address, flags));
        }
    }

    fn region(&mut self, id: Option<RegionId>) -> &mut RegionUse {
        id.map_or(&mut self.anywhere, |id| &mut self.now.regions[id])
    }

    fn alignment(&mut self, expr: Option<&crate::script::expr::Expr>) -> Option<u64> {
        expr.map(|expr| self.number(expr).checked_next_power_of_two().unwrap_or(1))
    }

    fn output(&mut self, id: OutputId) {
        let (output, outer_dot) = (&self.plan.outputs[id], self.dot);
        let spec = output.spec;
        self.location = spec.map_or(self.location, |spec| spec.location);
        let given_align = self.alignment(spec.and_then(|spec| spec.align.as_ref())).unwrap_or(1);
        let member_align = self.alignment(spec.and_then(|spec| spec.member_align.as_ref()));
        let align = member_align.filter(|_| output.first.is_some()).unwrap_or(output.align).max(given_align);

        let given = output.start.or_else(|| Some(self.number(spec?.address.as_ref()?)));
        let starts_at_zero = self.program.mode.is_relocatable() || !output.has(Flags::ALLOC);
        let unaligned = match given {
            Some(address) => address,
            None if spec.is_none() && starts_at_zero => 0,
            None => self.tls_end.filter(|_| output.is_tls_only()).unwrap_or(self.region(output.region).next),
        };
        let start = align_up(unaligned, if given.is_some() { given_align } else { align });
        let lowest_bit = 1 << (start | align).trailing_zeros();
        self.now.outputs[id] = Extent {
            address: start,
            align: lowest_bit,
            alignment_padding: start.wrapping_sub(unaligned),
            ..self.now.outputs[id]
        };
        let load_align = match (given, output.load_region) {
            (None, None) => align,
            (None, region) if region == output.region => align,
            (Some(_), None) => given_align.max(member_align.unwrap_or(1)),
            _ => given_align,
        };
        self.now.outputs[id].load_address =
            self.load_address(output, start, start.wrapping_sub(unaligned), load_align);

        if let Some(Fill::Value(value)) = spec.and_then(|spec| spec.trailer.fill.as_ref()) {
            self.now.outputs[id].fill = self.number(value) as u32;
        }
        (self.dot, self.section) = (start, Some(id));
        output.items.iter().for_each(|&item| self.item(item, member_align));
        self.section = None;
        let extent = &mut self.now.outputs[id];
        extent.size = self.dot.wrapping_sub(start);
        extent.is_emitted = output.is_forced || extent.size != 0;
        let is_hollow = output.first.is_none() && extent.size == 0 && spec.is_some_and(|spec| !spec.no_load);
        extent.is_allocated = extent.is_emitted && output.has(Flags::ALLOC) && !is_hollow;
        if extent.is_emitted {
            self.close(id);
        } else if !self.defines_symbols(output) {
            self.dot = outer_dot;
        } else if given.is_some() && output.first.is_some() {
            self.region(output.region).next = start;
        }
    }

    fn defines_symbols(&self, output: &Output) -> bool {
        output.items.iter().any(|&item| matches!(self.plan.items[item], Item::Assign(assignment) if self.program.resolution.assigned_by(assignment).is_some()))
    }

    fn load_address(&mut self, output: &Output, start: u64, padding: u64, align: u64) -> u64 {
        if let Some(address) = output.spec.and_then(|spec| spec.load_address.as_ref()) {
            return self.number(address);
        }
        match (output.load_region, self.region(output.region).last) {
            (Some(_), _) if output.load_region == output.region => start,
            (Some(id), _) if output.spec.is_some_and(|spec| spec.align_with_input) => {
                self.now.regions[id].next.wrapping_add(padding)
            }
            (Some(id), _) => align_up(self.now.regions[id].next, align),
            (None, Some((distance, since)))
                if distance != 0 && output.has(Flags::ALLOC) && start >= since =>
            {
                align_up(start.wrapping_add(distance), align)
            }
            (None, _) => start,
        }
    }

    /// Takes the room of a finished section from its regions.
    fn close(&mut self, id: OutputId) {
        let (output, extent) = (&self.plan.outputs[id], self.now.outputs[id]);
        let takes_room = extent.is_allocated && !output.is_tls_only();
        self.previous = extent.is_allocated.then_some(id).or(self.previous);
        self.tls_end = output.is_tls_only().then_some(self.dot);
        if output.is_tls_only() {
            self.dot = extent.address;
        }
        if let Some(end) = output.spec.and_then(|spec| spec.overlay_end.as_ref()) {
            self.dot = self.number(end);
        }
        let dot = self.dot;
        let region = self.region(output.region);
        if extent.is_allocated || output.keeps_room {
            region.next = dot;
        }
        if takes_room && output.load_region.is_none() {
            region.last = Some((extent.load_address.wrapping_sub(extent.address), extent.address));
        }
        if let Some(other) = output.load_region.filter(|&other| Some(other) != output.region) {
            if output.is_loaded() {
                self.now.regions[other].next = extent.load_address.wrapping_add(extent.size);
            } else if output.spec.is_some_and(|spec| spec.align_with_input) {
                self.now.regions[other].next =
                    extent.load_address.wrapping_add(dot.wrapping_sub(extent.address));
            }
        }
    }

    fn item(&mut self, id: ItemId, member_align: Option<u64>) {
        let (start, mut value, mut size) = (self.dot, 0, 0);
        match self.plan.items[id] {
            Item::Assign(assignment) => value = self.assign(assignment),
            Item::Run(rule) => {
                self.now.runs[rule] = start;
                size = self.runs.place(&self.sizes, self.veneers, rule, start, member_align);
            }
            Item::Data(width, expr) => (value, size) = (self.evaluate_absolute(expr), width.into()),
            Item::Fill(Fill::Value(expr)) => value = self.evaluate_absolute(expr),
            Item::Fill(Fill::Bytes(_)) => {}
        }
        let (end, has_wrapped) = self.dot.overflowing_add(size);
        if let Some(section) = self.section.filter(|_| has_wrapped && end != 0) {
            self.faults
                .push(error!("section {} VMA wraps around address space", self.plan.outputs[section].name));
        }
        self.dot = end;
        self.now.items[id] = Spot { start, end, value };
    }

    fn assign(&mut self, assignment: &'a Assignment<'a>) -> u64 {
        self.location = assignment.location;
        let variable = self.program.resolution.assigned_by(assignment);
        if variable.is_none() && matches!(assignment.destination, Destination::Symbol(_)) {
            return 0;
        }
        self.sources = Sources::None;
        let mut value = self.evaluate(&assignment.value);
        if let (Sort::Number, Some(section)) = (value.sort, self.section) {
            value = Value {
                bits: self.now.outputs[section].address.wrapping_add(value.bits),
                sort: Sort::Relative(section),
            };
        }
        match (assignment.destination, variable, self.section) {
            (_, Some(id), _) => {
                (self.now.variables[id], self.is_assigned[id]) = (Some(value), true);
                self.now.modes[id] = if let Sources::One { mode } = self.sources { mode } else { 0 };
                self.now.follows_dot[id] = assignment.value.follows_dot();
                self.now.neighbours[id] = self.section.or(self.previous);
            }
            (Destination::Dot, _, Some(_)) if value.bits < self.dot => {
                let fault = error!(
                    "cannot move location counter backwards (from {:016x} to {:016x})",
                    self.dot, value.bits
                );
                self.faults.push(fault.at(self.location));
            }
            (Destination::Dot, ..) => self.dot = value.bits,
            _ => {}
        }
        value.bits
    }
}
