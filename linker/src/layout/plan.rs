//! All that is known of the output sections before they have addresses: their order, items, types and flags.

use bstr::BStr;
use object::elf;
use rcc_elf::{SectionFlags as Flags, align_up};

use super::orphans;
use crate::diagnostic::{Result, error};
use crate::ids::{Id, IdVec, ItemId, OutputId, RegionId, RuleId, SectionId};
use crate::options::Paging;
use crate::program::Program;
use crate::scan::contents::Contents;
use crate::scan::sections::Role;
use crate::script::expr::{Binary, Expr, Unary};
use crate::script::{
    Assignment, Command, Destination, Fill, Location, OutputSpec, RegionAttributes, Statement,
};
use crate::synthetic::Tables;

#[derive(Clone, Copy)]
pub enum Item<'a> {
    Assign(&'a Assignment<'a>),
    Run(RuleId),
    Data(u8, &'a Expr<'a>),
    Fill(&'a Fill<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Entry {
    Assign(ItemId),
    Output(OutputId),
}

#[derive(Default)]
pub struct Output<'a> {
    pub name: &'a BStr,
    pub spec: Option<&'a OutputSpec<'a>>,
    pub items: Vec<ItemId>,
    pub kind: elf::SectionType,
    pub flags: Flags,
    pub entry_size: u64,
    /// The largest alignment of its members.
    pub align: u64,
    /// Its first member, whose header tells what `sh_link` is to name.
    pub first: Option<SectionId>,
    /// Some member has a size.
    pub has_contents: bool,
    /// The sum of its members' sizes, before merging and alignment.
    member_size: u64,
    /// It is in the output even if it is empty.
    pub is_forced: bool,
    /// It is `COPY` or the like, but has members that would be loaded, and later sections leave room for those.
    pub keeps_room: bool,
    /// An address from the command line.
    pub start: Option<u64>,
    pub region: Option<RegionId>,
    pub load_region: Option<RegionId>,
    /// For an orphan, the section of the script whose regions and segments it takes on.
    pub anchor: Option<OutputId>,
}

impl Output<'_> {
    pub fn has(&self, flags: Flags) -> bool {
        self.flags.contains(flags)
    }

    /// Whether it takes room both in memory and in the file.
    pub fn is_loaded(&self) -> bool {
        self.has(Flags::ALLOC) && self.kind != elf::SHT_NOBITS
    }

    /// `.tbss` has addresses only within the TLS block; the next section may use the same ones.
    pub fn is_tls_only(&self) -> bool {
        self.has(Flags::TLS) && self.kind == elf::SHT_NOBITS
    }

    fn attributes(&self) -> RegionAttributes {
        let mut attributes = RegionAttributes::ALLOCATED;
        attributes.set(RegionAttributes::READ_ONLY, !self.has(Flags::WRITE));
        attributes.set(
            RegionAttributes::WRITABLE,
            self.is_loaded() && !self.has(Flags::CODE) || self.has(Flags::WRITE) && !self.has(Flags::CODE),
        );
        attributes.set(RegionAttributes::EXECUTABLE, self.has(Flags::CODE));
        attributes.set(RegionAttributes::INITIALIZED, self.is_loaded());
        attributes
    }
}

#[derive(Default)]
pub struct Plan<'a> {
    pub entries: Vec<Entry>,
    pub outputs: IdVec<OutputId, Output<'a>>,
    pub items: IdVec<ItemId, Item<'a>>,
    by_name: foldhash::HashMap<&'a BStr, OutputId>,
    /// About how many bytes of the file the sections load. It does not depend on their addresses.
    pub loaded_size: u64,
}

impl<'a> Plan<'a> {
    pub fn new(program: &Program<'a>, tables: &Tables, contents: &Contents) -> Result<Self> {
        let mut plan = Self::default();
        let outputs =
            program.workers.map(program.rules.outputs.ids(), |id| describe(program, tables, contents, id));
        plan.outputs = outputs.into();
        for (id, rules) in program.rules.outputs.entries() {
            let mut runs = rules.rules.iter().map(|&rule| Item::Run(rule));
            let commands =
                rules.spec.iter().flat_map(|spec| &spec.commands).filter_map(|command| match command {
                    Command::Assign(assignment) => Some(Item::Assign(assignment)),
                    Command::Input(_) => runs.next(),
                    Command::Data(width, value) => Some(Item::Data(*width, value)),
                    Command::Fill(fill) => Some(Item::Fill(fill)),
                });
            let mut items: Vec<_> = commands.map(|item| plan.items.push(item)).collect();
            items.extend(runs.map(|item| plan.items.push(item)));
            plan.outputs[id].items = items;
            if rules.is_created {
                plan.by_name.entry(rules.name).or_insert(id);
            }
        }
        plan.add_statements(program)?;
        orphans::place(program, &mut plan);
        for (name, address) in &program.options.layout.section_starts {
            plan.find(name).into_iter().for_each(|id| plan.outputs[id].start = Some(*address));
        }
        if let Some(text) = plan.find(b".text")
            && program.has_read_only_text()
        {
            plan.outputs[text].flags -= Flags::WRITE;
        }
        let loaded = plan.outputs.iter().filter(|output| output.is_loaded());
        plan.loaded_size =
            loaded.fold(0, |size, output| align_up(size, output.align).saturating_add(output.member_size));
        plan.choose_regions(program)?;
        plan.align_tls_block();
        Ok(plan)
    }

    pub fn find(&self, name: &[u8]) -> Option<OutputId> {
        self.by_name.get(BStr::new(name)).copied()
    }

    pub fn order(&self) -> impl DoubleEndedIterator<Item = OutputId> + Clone {
        self.entries.iter().filter_map(|entry| if let Entry::Output(id) = entry { Some(*id) } else { None })
    }

    /// Room that a script reserves is memory, even beside input sections that lack the "a" flag. Returns whether
    /// any section has come to take memory.
    pub fn allocate_padded(&mut self, is_padding: impl Fn(ItemId) -> bool) -> bool {
        let mut has_changed = false;
        for output in self.outputs.iter_mut().filter(|output| !output.has(Flags::ALLOC)) {
            let pads = |&item: &ItemId| matches!(self.items[item], Item::Assign(_)) && is_padding(item);
            if let Some(spec) = output.spec.filter(|spec| !spec.no_alloc && output.items.iter().any(pads)) {
                output.flags |= Flags::ALLOC;
                output.kind = if spec.no_load { elf::SHT_NOBITS } else { output.kind };
                has_changed = true;
            }
        }
        has_changed
    }

    /// Lists the script's statements, with those under `INSERT` moved to their place. Sections that are not created
    /// are listed too, since they count when orphans are placed.
    fn add_statements(&mut self, program: &Program<'a>) -> Result<()> {
        let (script, mut outputs) = (&program.inputs.script, self.outputs.ids());
        let entries = script.statements.iter().map(|statement| match statement {
            Statement::Assign(assignment) => Some(Entry::Assign(self.items.push(Item::Assign(assignment)))),
            Statement::Section(_) => outputs.next().map(Entry::Output),
        });
        let entries: Vec<_> = entries.collect();
        let inserted = script.insertions.last().map_or(0, |insertion| insertion.statements.end);
        self.entries = entries[inserted..].iter().flatten().copied().collect();
        for insertion in &script.insertions {
            let is_anchor = |entry: &Entry| matches!(*entry, Entry::Output(id) if self.outputs[id].name == insertion.anchor && program.rules.outputs[id].is_created);
            let anchor = self
                .entries
                .iter()
                .position(is_anchor)
                .ok_or_else(|| error!("{} not found for insert", insertion.anchor))?;
            let is_section = |entry: &Entry| matches!(entry, Entry::Output(_));
            let after = if insertion.after {
                Some(anchor)
            } else {
                self.entries[..anchor].iter().rposition(is_section)
            };
            let at = orphans::insertion_point(self, after);
            self.entries.splice(at..at, entries[insertion.statements.clone()].iter().flatten().copied());
        }
        Ok(())
    }

    fn choose_regions(&mut self, program: &Program) -> Result<()> {
        let regions = &program.inputs.script.regions;
        let mut previous = (None, None);
        for id in self.order().collect::<Vec<_>>() {
            let output = &self.outputs[id];
            let named = |name: Option<&BStr>, at| name.map(|name| find_region(program, name, at)).transpose();
            let (mut region, mut load_region) =
                match output.spec.or_else(|| self.outputs[output.anchor?].spec) {
                    Some(_) if output.spec.is_none() && !output.has(Flags::ALLOC) => (None, None),
                    Some(spec) => (
                        named(spec.trailer.region, spec.location)?,
                        named(spec.trailer.load_region, spec.location)?,
                    ),
                    None => (None, None),
                };
            let has_address =
                output.start.is_some() || output.spec.is_some_and(|spec| spec.address.is_some());
            if !has_address {
                region = region.or(load_region);
                if region == previous.0 && output.spec.is_none_or(|spec| spec.load_address.is_none()) {
                    load_region = load_region.or(previous.1);
                }
            }
            previous = (region, load_region);
            if region.is_none() && !has_address && output.has(Flags::ALLOC) {
                let own = output.attributes();
                region = regions
                    .iter()
                    .position(|region| region.accepts.intersects(own) && !region.refuses.intersects(own))
                    .map(RegionId::new);
            }
            (self.outputs[id].region, self.outputs[id].load_region) = (region, load_region);
        }
        Ok(())
    }

    /// Offsets in the TLS block count from its start, so that must suit its most demanding section.
    fn align_tls_block(&mut self) {
        let tls: Vec<_> = self
            .order()
            .filter(|&id| self.outputs[id].has(Flags::TLS) && self.outputs[id].has_contents)
            .collect();
        if let Some(align) = tls.iter().map(|&id| self.outputs[id].align).max() {
            self.outputs[tls[0]].align = align;
        }
    }
}

pub fn find_region(program: &Program, name: &BStr, at: Location) -> Result<RegionId> {
    let script = &program.inputs.script;
    let name = script
        .region_aliases
        .iter()
        .rev()
        .fold(name, |name, &(alias, region)| if alias == name { region } else { name });
    let position = script.regions.iter().position(|region| region.name == name);
    position.map(RegionId::new).ok_or_else(|| error!("memory region `{name}' not declared").at(at))
}

/// Whether an assignment to the location counter is one of the forms that do not call for a section.
fn may_leave_empty(value: &Expr) -> bool {
    match value {
        Expr::Number(0) | Expr::Symbol(_) => true,
        Expr::Binary(Binary::Add, operands) => operands[0] == Expr::Dot && may_leave_empty(&operands[1]),
        Expr::Unary(Unary::AlignDot, align) => matches!(**align, Expr::Conditional(_)),
        _ => false,
    }
}

fn describe<'a>(program: &Program<'a>, tables: &Tables, contents: &Contents, id: OutputId) -> Output<'a> {
    const SHARED_BY_ALL: Flags = Flags::MERGE.union(Flags::STRINGS).union(Flags::PURE_CODE);
    let rules = &program.rules.outputs[id];
    let mut output =
        Output { name: rules.name, spec: rules.spec, kind: elf::SHT_NOBITS, align: 1, ..Default::default() };
    let mut common_flags = SHARED_BY_ALL;
    for &member in rules.rules.iter().flat_map(|&rule| &contents.members[rule]) {
        let section = program.section(member);
        let (size, align) = match section.role {
            Role::Synthetic(_) if tables.size_of(member) == 0 => continue,
            Role::Synthetic(which) => (tables.size_of(member), tables.align(which)),
            _ => (section.size, 1),
        };
        if output.first.is_none() {
            (output.first, output.entry_size) = (Some(member), program.entry_size(member));
        } else if output.entry_size != 0 && output.entry_size != program.entry_size(member) {
            output.entry_size = 0;
        }
        output.has_contents |= size != 0;
        output.member_size = output.member_size.saturating_add(size);
        output.align = output.align.max(align).max(section.align());
        output.flags |= section.flags;
        common_flags &= section.flags;
        if section.kind != elf::SHT_NOBITS && section.kind != output.kind {
            output.kind = if output.kind == elf::SHT_NOBITS { section.kind } else { elf::SHT_PROGBITS };
        }
    }
    if output.entry_size == 0 {
        common_flags -= Flags::MERGE | Flags::STRINGS;
    }
    output.flags -= (SHARED_BY_ALL - common_flags) | Flags::INFO_LINK;
    if !program.mode.is_relocatable() {
        output.flags -= Flags::RETAIN | Flags::EXCLUDE;
    }
    output.is_forced = output.first.is_some()
        && (program.mode.is_relocatable() || program.options.sections.emit_relocations);
    rules.spec.into_iter().for_each(|spec| apply_script(&mut output, spec));
    if output.has(Flags::CODE) && program.options.layout.paging == Paging::WritableCode {
        output.flags |= Flags::WRITE;
    }
    output
}

fn apply_script(output: &mut Output, spec: &OutputSpec) {
    let has_data = spec.commands.iter().any(|command| matches!(command, Command::Data(..)));
    output.is_forced |= spec.commands.iter().any(|command| {
        matches!(command, Command::Assign(Assignment { destination: Destination::Dot, value, .. }) if !may_leave_empty(value))
    });
    output.has_contents |= has_data;
    output.keeps_room = spec.no_alloc && output.is_loaded();
    if output.first.is_none() {
        // The first command that calls for the section decides, and only data makes it read-only.
        let calls_for_section = |command: &&Command| !matches!(command, Command::Input(_));
        let starts_with_data =
            matches!(spec.commands.iter().find(calls_for_section), Some(Command::Data(..)));
        output.flags = if starts_with_data { Flags::ALLOC } else { Flags::ALLOC | Flags::WRITE };
    }
    if has_data {
        output.flags |= Flags::ALLOC;
        output.flags -= Flags::MERGE | Flags::STRINGS;
    }
    if output.kind == elf::SHT_NOBITS && (has_data || spec.no_alloc) {
        output.kind = elf::SHT_PROGBITS;
    }
    output.kind = match &**output.name {
        _ if spec.no_load && output.has(Flags::ALLOC) => elf::SHT_NOBITS,
        // The members keep their own type, unless the script adds data that has none.
        _ if let Some(Expr::Number(kind)) = spec.kind
            && (has_data || output.first.is_none()) =>
        {
            elf::SectionType(kind as u32)
        }
        _ if output.kind != elf::SHT_PROGBITS => output.kind,
        b".init_array" => elf::SHT_INIT_ARRAY,
        b".fini_array" => elf::SHT_FINI_ARRAY,
        b".preinit_array" => elf::SHT_PREINIT_ARRAY,
        name if name.starts_with(b".note") && output.first.is_none() => elf::SHT_NOTE,
        _ => elf::SHT_PROGBITS,
    };
    if spec.no_alloc {
        output.flags -= Flags::ALLOC;
    }
    if spec.read_only {
        output.flags -= Flags::WRITE;
    }
}
