//! Follows the relocations of live sections: marks their targets, and notes what each needs.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use object::elf;
use rcc_common::prefetch;
use rcc_elf::SectionFlags as Flags;

use super::decide::{Action, Fault, Step};
use super::frames::{FrameTable, RecordKind};
use super::plain::{BySymbol, ByType};
use super::roots::{Follower, Followers};
use super::sections::{Role, Section};
use super::{ADDRESS_TAKEN, DynamicSite, Findings, LIVE, Needs, Problem, Scan, Uses};
use crate::arch::{Base, Howto, Quantity, Slot};
use crate::ids::SectionId;
use crate::program::{Program, Reference};
use crate::resolve::Marker;
use crate::resolve::bind::{Binding, Place, Traits};

/// How many of the sections that it finds a job takes itself, while their objects are in the cache.
const OWN_FINDS: usize = 512;

pub(super) struct Walker<'a> {
    pub(super) program: &'a Program<'a>,
    pub(super) scan: &'a Scan,
    /// Present when garbage is collected. Otherwise every section is live from the start.
    pub(super) followers: Option<&'a Followers>,
    plain_types: ByType<PlainType>,
    plain_targets: BySymbol<Option<SectionId>>,
}

/// A type of relocation that needs nothing of a plain symbol but that its section be alive.
struct PlainType {
    howto: Howto,
    uses: Uses,
    /// The loader adds the load address.
    is_relative: bool,
}

#[inline]
fn plain_target(program: &Program, binding: &Binding) -> Option<SectionId> {
    binding.plain_section().filter(|&section| program.rules.of_section[section].is_some())
}

impl<'a> Walker<'a> {
    pub fn new(program: &'a Program<'a>, scan: &'a Scan, followers: Option<&'a Followers>) -> Self {
        let is_folding = program.options.sections.folding.is_some();
        Self {
            program,
            scan,
            followers,
            plain_types: ByType::new(program, |howto, action| {
                let takes_address = is_folding && howto.quantity != Quantity::Call;
                let uses = if howto.base == Base::Got { Uses::GOT_BASE } else { Uses::empty() };
                let plain = PlainType { howto, uses, is_relative: action == Action::Relative };
                ((plain.is_relative || action == Action::Store) && !takes_address).then_some(plain)
            }),
            plain_targets: BySymbol::new(program, |_, binding| plain_target(program, binding)),
        }
    }

    #[inline(always)]
    fn mark(&self, section: SectionId, findings: &mut Findings) {
        let state = &self.scan.states[section];
        if state.load(Relaxed) & LIVE == 0
            && self.program.rules.of_section[section].is_some()
            && state.fetch_or(LIVE, Relaxed) & LIVE == 0
        {
            prefetch::whole(self.program.section(section));
            findings.next.push(section);
        }
    }

    #[inline(always)]
    pub(super) fn mark_target(&self, binding: &Binding, findings: &mut Findings) {
        match binding.place {
            Place::Section(section) => self.mark(section, findings),
            Place::Marker(marker) => match self.program.bindings.markers[marker] {
                Marker::GlobalOffsetTable => findings.uses |= Uses::GOT_BASE,
                Marker::FileHeader => findings.uses |= Uses::FILE_HEADER,
                Marker::SectionStart(output) | Marker::SectionStop(output) => {
                    let members = self.followers.iter().flat_map(|followers| followers.take_members(output));
                    members.for_each(|&section| self.mark(section, findings));
                }
                _ => {}
            },
            _ => {}
        }
    }

    pub(super) fn walk(&self, sections: &[SectionId]) -> Findings {
        let (mut findings, mut given, mut allowance) =
            (Findings::default(), sections.iter().copied(), 0..OWN_FINDS);
        while let Some(id) = given.next().or_else(|| allowance.next().and_then(|_| findings.next.pop())) {
            let section = self.program.section(id);
            section.prefetch_relocations();
            if let Some(next) = given.clone().next().or(findings.next.last().copied()) {
                self.program.section(next).prefetch_relocations();
            }
            if section.role == Role::Frames {
                let tables = &self.scan.frames;
                let table = tables
                    .binary_search_by_key(&id, |table| table.section)
                    .ok()
                    .filter(|_| self.followers.is_none());
                for (table, record) in
                    table.iter().flat_map(|&at| (0..tables[at].records.len()).map(move |record| (at, record)))
                {
                    self.scan_frame(&tables[table], record, &mut findings);
                }
            } else if section.has(Flags::ALLOC) && section.has_relocations() && section.role != Role::Sframe {
                self.scan_range(id, 0..usize::MAX, &mut findings);
            }
            for follower in
                self.followers.iter().flat_map(|followers| followers.of(self.program, &self.scan.frames, id))
            {
                match follower {
                    Follower::Section(other) => self.mark(other, &mut findings),
                    Follower::Frame(table, record) => {
                        self.scan_frame(&self.scan.frames[table as usize], record as usize, &mut findings)
                    }
                }
            }
        }
        findings
    }

    /// A frame description lives and dies with its code, and does not keep that code alive.
    fn scan_frame(&self, table: &FrameTable, record: usize, findings: &mut Findings) {
        let own = &table.records[record];
        if let RecordKind::Description { common, code: Some(code), is_relative } = own.kind
            && self.scan.is_live(code)
        {
            let common = &table.records[common as usize];
            if !common.is_scanned.load(Relaxed) && !common.is_scanned.swap(true, Relaxed) {
                self.scan_range(table.section, common.relocations(), findings);
            }
            let range = own.relocations().start + usize::from(is_relative)..own.relocations().end;
            if !range.is_empty() {
                self.scan_range(table.section, range, findings);
            }
        }
    }

    fn scan_range(&self, id: SectionId, mut range: Range<usize>, findings: &mut Findings) {
        let (program, section) = (self.program, self.program.section(id));
        let targets = self.plain_targets.of(program, section, |_, binding| plain_target(program, binding));
        while let Some(index) = program.relocations(section).skip_while(
            range.clone(),
            #[inline(always)]
            |relocation| {
                let (Some(plain), Some(Some(target))) =
                    (self.plain_types.get(relocation.kind), targets(relocation.symbol))
                else {
                    return false;
                };
                if plain.is_relative {
                    if !program.is_writable(section) {
                        return false;
                    }
                    findings.sites.push(DynamicSite {
                        section: id,
                        offset: relocation.offset,
                        reference: program.reference(section.object, relocation.symbol),
                        quantity: plain.howto.quantity,
                        addend: section.addend(&relocation, plain.howto.field),
                        kind: program.processor.conventions.dynamic.relative,
                        is_by_symbol: false,
                    });
                }
                findings.uses |= plain.uses;
                self.mark(target, findings);
                true
            },
        ) {
            range.start = self.scan_one(id, section, index, findings);
        }
    }

    #[inline(never)]
    fn scan_one(&self, id: SectionId, section: &Section, index: usize, findings: &mut Findings) -> usize {
        let (program, is_folding) = (self.program, self.program.options.sections.folding.is_some());
        program.with_step(section, index, |step, _| {
            self.mark_target(&step.binding, findings);
            let is_undefined = step.binding.place == Place::Undefined && !step.binding.is(Traits::WEAK);
            let mut needs = self.needs_of(step, findings);
            let mut report =
                |fault| findings.problems.push(Problem { section: id, index: step.index, fault });
            match step.binding.place {
                Place::Section(target) if self.scan.is_live(target) && program.mode.is_relocatable() => {
                    return;
                }
                Place::Section(target) if self.scan.is_live(target) => {
                    let takes_address = is_folding && step.howto.quantity != Quantity::Call;
                    if takes_address && !self.is_branch(id, step) {
                        self.scan.states[target].fetch_or(ADDRESS_TAKEN, Relaxed);
                    }
                }
                Place::Section(_) | Place::Discarded if step.howto.quantity != Quantity::None => {
                    // These tables may describe copies of functions that were dropped.
                    if section.role != Role::Frames && !section.name.starts_with(b".gcc_except_table") {
                        report(Fault::Discarded);
                    }
                    return;
                }
                _ if program.mode.is_relocatable() => return,
                Place::Undefined | Place::Library(_) => {
                    needs |= Needs::IMPORT;
                    if is_undefined {
                        report(Fault::Undefined);
                    }
                }
                _ => {}
            }
            if step.binding.is(Traits::WARNED) {
                report(Fault::Warned);
            }
            match step.action {
                Action::Store => {}
                Action::Canonical => needs |= Needs::PLT | Needs::CANONICAL,
                Action::Copy => needs |= Needs::COPY,
                // A symbol that is missing altogether gets only that message.
                Action::Refuse(Fault::NotPositionIndependent)
                    if is_undefined && program.mode.is_executable() => {}
                Action::Refuse(fault) => report(fault),
                Action::Relative | Action::Symbolic(_) => {
                    if !program.is_writable(section) {
                        report(Fault::TextRelocation);
                    }
                    let types = &program.processor.conventions.dynamic;
                    let (kind, quantity) = match (step.action, step.howto.quantity) {
                        (Action::Symbolic(kind), _) => (kind, Quantity::None),
                        (_, Quantity::Symbol) if step.binding.is_own_ifunc() => {
                            (types.irelative, Quantity::Symbol)
                        }
                        (_, quantity) => (types.relative, quantity),
                    };
                    let (Step { reference, addend, .. }, is_by_symbol) =
                        (*step, step.action != Action::Relative);
                    let offset = step.offset as u64;
                    findings.sites.push(DynamicSite {
                        section: id,
                        offset,
                        reference,
                        quantity,
                        addend,
                        kind,
                        is_by_symbol,
                    });
                }
            }
            match step.reference {
                _ if needs.is_empty() => {}
                Reference::Global(symbol) if self.scan.needs(symbol).contains(needs) => {}
                Reference::Global(symbol) => _ = self.scan.needs[symbol].fetch_or(needs.bits(), Relaxed),
                local => findings.local_needs.push((local, needs)),
            }
        })
    }

    fn is_branch(&self, section: SectionId, step: &Step) -> bool {
        !self.program.processor.conventions.plt_is_self_contained
            && step.howto.base == Base::Place
            && self.program.section(section).has(Flags::CODE)
    }

    #[inline(always)]
    fn needs_of(&self, step: &Step, findings: &mut Findings) -> Needs {
        if step.howto.base == Base::Got {
            findings.uses |= Uses::GOT_BASE;
        }
        match step.howto.quantity {
            Quantity::Call
                if step.binding.is(Traits::PREEMPTIBLE) || step.binding.kind == elf::STT_GNU_IFUNC =>
            {
                return Needs::PLT;
            }
            Quantity::Entry(Slot::TlsModule) => findings.uses |= Uses::TLS_MODULE,
            Quantity::Entry(slot) => return Needs::slot(slot),
            Quantity::GotBase => findings.uses |= Uses::GOT_BASE,
            Quantity::DescriptorCall => findings.uses |= Uses::DESCRIPTOR_CALL,
            _ => {}
        }
        Needs::empty()
    }
}
