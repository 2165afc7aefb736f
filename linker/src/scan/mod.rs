//! Phase 3: one walk over the relocations marks the live sections and finds what each symbol needs of the
//! GOT, the PLT and the loader. The walk goes in rounds, each of which can be shared among threads.

mod commons;
pub mod contents;
pub mod decide;
mod folding;
pub mod frames;
mod merge;
mod order;
mod partition;
pub mod plain;
mod roots;
pub mod rules;
pub mod sections;
mod walk;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16};

use object::elf;

use decide::Fault;
use frames::FrameTable;
use roots::Followers;
use walk::Walker;

use crate::arch::{Quantity, Slot};
use crate::diagnostic::Result;
use crate::ids::{IdVec, SectionId, SymbolId};
use crate::program::{Program, Reference};
use crate::resolve::Seen;

/// A round is cut into about this many jobs for each thread.
const JOBS_PER_THREAD: usize = 16;

bitflags::bitflags! {
    /// What the output must provide for a symbol. The first bits follow `Slot`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
    pub struct Needs: u16 {
        const SLOTS = 0b1111;
        const PLT = 1 << 5;
        const CANONICAL = 1 << 6;
        const COPY = 1 << 7;
        /// Live code refers to it, and no object defines it.
        const IMPORT = 1 << 8;
    }
}

impl Needs {
    pub fn slot(slot: Slot) -> Self {
        Self::from_bits_retain(1 << slot as u16)
    }
}

bitflags::bitflags! {
    /// What the output as a whole must provide.
    #[derive(Clone, Copy, Default)]
    pub struct Uses: u8 {
        const GOT_BASE = 1;
        const TLS_MODULE = 1 << 1;
        const DESCRIPTOR_CALL = 1 << 2;
        const FILE_HEADER = 1 << 3;
    }
}

const LIVE: u8 = 1;
/// Something other than a call refers to it, so it must not be folded under `--icf=safe`.
const ADDRESS_TAKEN: u8 = 2;

/// A field that the loader must write.
#[derive(Clone, Copy)]
pub struct DynamicSite {
    pub section: SectionId,
    pub offset: u64,
    pub reference: Reference,
    pub quantity: Quantity,
    pub addend: i64,
    /// The type of the relocation.
    pub kind: elf::RelocationType,
    /// The loader looks the symbol up. Otherwise it starts from `quantity + addend`.
    pub is_by_symbol: bool,
}

/// A relocation that has something wrong with it.
#[derive(Clone, Copy)]
pub struct Problem {
    pub section: SectionId,
    pub index: u32,
    pub fault: Fault,
}

/// What one job finds.
#[derive(Default)]
struct Findings {
    next: Vec<SectionId>,
    sites: Vec<DynamicSite>,
    local_needs: Vec<(Reference, Needs)>,
    problems: Vec<Problem>,
    uses: Uses,
}

pub struct Scan {
    states: IdVec<SectionId, AtomicU8>,
    needs: IdVec<SymbolId, AtomicU16>,
    pub local_needs: Vec<(Reference, Needs)>,
    /// Sorted by section, so the same for any number of threads.
    pub sites: Vec<DynamicSite>,
    pub problems: Vec<Problem>,
    pub uses: Uses,
    pub frames: Vec<FrameTable>,
}

impl Scan {
    #[inline]
    pub fn is_live(&self, section: SectionId) -> bool {
        self.states[section].load(Relaxed) & LIVE != 0
    }

    fn is_address_taken(&self, section: SectionId) -> bool {
        self.states[section].load(Relaxed) & ADDRESS_TAKEN != 0
    }

    /// Whether the output still refers to a name that it does not define.
    pub fn is_imported(&self, program: &Program, symbol: SymbolId) -> bool {
        let seen = program.resolution.symbols[symbol].seen;
        let counts_as_used =
            !program.options.sections.gc || seen.contains(Seen::ROOT) || program.mode.is_relocatable();
        self.needs(symbol).contains(Needs::IMPORT) || (counts_as_used && seen.contains(Seen::REFERENCE))
    }

    #[inline]
    pub fn needs(&self, symbol: SymbolId) -> Needs {
        Needs::from_bits_retain(self.needs[symbol].load(Relaxed))
    }
}

pub fn scan(program: &Program) -> Result<Scan> {
    let mut scan = Scan {
        states: program.sections.all.iter().map(|_| AtomicU8::new(0)).collect(),
        needs: program.bindings.globals.iter().map(|_| AtomicU16::new(0)).collect(),
        local_needs: Vec::new(),
        sites: Vec::new(),
        problems: Vec::new(),
        uses: Uses::empty(),
        frames: frames::parse_all(program)?,
    };
    let has_root = || {
        program.options.sections.gc_keep_exported
            || program.resolution.symbols.all.iter().any(|symbol| symbol.seen.contains(Seen::ROOT))
    };
    if program.options.sections.gc && program.mode.is_relocatable() && !has_root() {
        return Err(crate::diagnostic::error!(
            "--gc-sections requires a defined symbol root specified by -e or -u"
        ));
    }
    let followers = program.options.sections.gc.then(|| Followers::new(program));
    let walker = Walker::new(program, &scan, followers.as_ref());
    let mut all = vec![Findings::default()];
    walker.mark_roots(&mut all[0]);
    let mut frontier = std::mem::take(&mut all[0].next);
    while !frontier.is_empty() {
        let share = frontier.len().div_ceil(JOBS_PER_THREAD * program.workers.count());
        let mut round = program.workers.map(frontier.chunks(share), |sections| walker.walk(sections));
        frontier = round.iter_mut().flat_map(|findings| std::mem::take(&mut findings.next)).collect();
        all.extend(round);
    }
    walker.mark_unloaded();

    scan.sites = sorted_sites(&all);
    for findings in all {
        scan.local_needs.extend(findings.local_needs);
        scan.problems.extend(findings.problems);
        scan.uses |= findings.uses;
    }
    scan.local_needs.sort_unstable();
    scan.problems.sort_by_key(|problem| (problem.section, problem.index));
    Ok(scan)
}

/// A section's sites are found together and mostly in order, so most of the sorting is of whole runs.
fn sorted_sites(all: &[Findings]) -> Vec<DynamicSite> {
    let place = |site: &DynamicSite| (site.section, site.offset);
    let runs = all.iter().flat_map(|findings| findings.sites.chunk_by(|a, b| a.section == b.section));
    let mut runs = Vec::from_iter(runs.map(|run| (run[0].section, run)));
    runs.sort_unstable_by_key(|&(section, _)| section);
    let mut sites = Vec::with_capacity(runs.iter().map(|(_, run)| run.len()).sum());
    runs.iter().for_each(|(_, run)| sites.extend_from_slice(run));
    if !sites.is_sorted_by_key(place) {
        sites.sort_by_key(place);
    }
    sites
}
