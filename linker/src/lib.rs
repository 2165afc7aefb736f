//! An ELF linker with GNU ld's meaning, for i386, x86-64 and 32-bit ARM.
//!
//! [`link`] takes [`Options`], reads inputs from paths or memory through [`Files`], and hands the output to a
//! [`Sink`]. It prints nothing: messages and listings come back in the [`Outcome`].
//!
//! Each phase has a folder, and reads the results of the earlier ones without changing them.

mod arch;
mod diagnostic;
mod hash_index;
mod ids;
mod input;
mod layout;
pub mod options;
mod program;
mod report;
mod resolve;
mod scan;
mod script;
mod synthetic;
mod target;
mod workers;
mod write;

pub use diagnostic::{Diagnostic, Severity};
use diagnostic::{Log, Result, error};
pub use input::{Files, Identities};
use input::{Finder, Inputs};
use layout::values::Placed;
pub use options::Options;
use options::OutputKind;
use program::{Mode, Program};
use report::{listings, problems};
use resolve::Search;
use scan::Scan;
use scan::contents::Contents;
use scan::rules::Rules;
use scan::sections::Collector;
pub use script::builtin::format_with_search_directories as built_in_script;
use synthetic::Tables;
pub use target::Emulation;
use tracing::debug_span as phase;
use workers::Workers;
pub use write::{OutputFile, Sink};

/// Names the linker in `.comment` and for `LINKER_VERSION`.
const LINKER_VERSION: &str = concat!("Linker: rcc ", env!("CARGO_PKG_VERSION"));

/// What a link has to say.
#[derive(Default)]
pub struct Outcome {
    /// Whether the sink holds an output that is to be kept.
    pub is_written: bool,
    /// In an order that does not depend on the number of threads.
    pub diagnostics: Vec<Diagnostic>,
    /// The symbols that nothing defined.
    pub undefined: Vec<String>,
    /// Why the program has fixed addresses, if `Options::no_pie_if_needed_by` took effect.
    pub fixed_address_reason: Option<String>,
    /// The map and the cross references, if they are asked for.
    pub map: String,
    /// All other listings that are asked for.
    pub listings: String,
}

/// Links what `options` names. If the outcome is not [`is_written`](Outcome::is_written), `sink` may hold a part of
/// an output, which the caller must discard.
pub fn link(options: &Options, files: &Files, sink: &mut dyn Sink) -> Outcome {
    let (log, workers) = (Log::default(), Workers::new(options));
    let mut link = Link { options, files, log: &log, workers: &workers, sink, outcome: Outcome::default() };
    if let Err(fault) = link.run() {
        log.add(fault);
    }
    if options.checks.fatal_warnings && log.has(Severity::Warning) && !log.has(Severity::Error) {
        log.add(error!("warnings are treated as errors"));
    }
    let is_written = link.outcome.is_written && (options.checks.keep_going || !log.has(Severity::Error));
    let outcome = Outcome { is_written, diagnostics: log.take(), ..link.outcome };
    options.release(workers);
    outcome
}

struct Link<'a> {
    options: &'a Options,
    files: &'a Files<'a>,
    log: &'a Log,
    workers: &'a Workers,
    sink: &'a mut dyn Sink,
    outcome: Outcome,
}

impl Link<'_> {
    fn run(&mut self) -> Result<()> {
        let mut finder = Finder::new(self.files, self.options);
        let inputs = phase!("load").in_scope(|| input::load(self.options, &mut finder, self.workers))?;
        // GNU's order of search comes first, so a link that GNU ld can do takes the same members.
        if !self.attempt(&inputs, &finder, Search::InOrder)? {
            self.log.take();
            self.attempt(&inputs, &finder, Search::Again)?;
        }
        Ok(())
    }

    /// Returns whether the link is settled, or a wider search is worth trying.
    fn attempt<'a>(&mut self, inputs: &'a Inputs<'a>, finder: &Finder<'a>, search: Search) -> Result<bool> {
        let Self { options, log, workers, .. } = *self;
        let resolution = phase!("resolve")
            .in_scope(|| resolve::resolve(finder.options, inputs, finder, search, workers, log))?;
        let sections = phase!("collect").in_scope(|| {
            Collector { options, inputs, resolution: &resolution }.collect(finder.files, workers, log)
        })?;
        let rules = phase!("match").in_scope(|| Rules::new(options, inputs, &resolution, &sections, workers));
        let bind_and_scan = |kind| {
            let binder = resolve::bind::Binder {
                options,
                inputs,
                resolution: &resolution,
                sections: &sections,
                rules: &rules,
                mode: Mode::new(kind, &resolution),
            };
            let program = phase!("bind").in_scope(|| Program::new(binder, workers, log));
            phase!("scan").in_scope(|| scan::scan(&program)).map(|scan| (program, scan))
        };
        let mark = log.len();
        let (mut program, mut scan) = bind_and_scan(options.kind)?;
        self.outcome.fixed_address_reason = problems::reason_for_fixed_addresses(&program, &scan.problems)
            .filter(|_| options.kind == OutputKind::Pie);
        if self.outcome.fixed_address_reason.is_some() {
            log.truncate(mark);
            (program, scan) = bind_and_scan(OutputKind::FixedAddress)?;
        }
        let undefined = problems::undefined_symbols(&program, &scan.problems);
        let has_libraries = !inputs.archives.is_empty() || !inputs.libraries.is_empty();
        if search == Search::InOrder
            && has_libraries
            && !(undefined.is_empty() && resolution.library_faults.is_empty())
        {
            return Ok(false);
        }
        self.outcome.undefined = undefined.into_iter().map(|id| program.display_name(id)).collect();
        self.finish(&program, &mut scan, finder)?;
        options.release(scan);
        options.release(program);
        options.release(rules);
        options.release(sections);
        options.release(resolution);
        Ok(true)
    }

    fn finish(&mut self, program: &Program, scan: &mut Scan, finder: &Finder) -> Result<()> {
        listings::trace_symbols(program);
        problems::report(program, finder, &scan.problems);
        problems::report_symbols(program);
        report::instruction_sets::report_foreign_code(program, scan);
        let (sink, inputs) = (&*self.sink, finder.files.identities());
        let (tables, layout) = self.workers.scope(|scope| {
            let way = scope.promise(|| sink.make_way(program.inputs.scripted_path(), &inputs));
            let contents = phase!("edit").in_scope(|| Contents::new(program, scan));
            let tables = phase!("tables").in_scope(|| Tables::new(program, scan, &contents));
            let layout = phase!("lay out").in_scope(|| layout::lay_out(program, &tables, contents));
            way.take();
            layout.map(|layout| (tables, layout))
        })?;
        let placed = Placed { program, tables: &tables, layout: &layout };
        problems::report_unloaded_header(placed, scan);
        // Writing to a string cannot fail. The listings matter most when the link does.
        _ = phase!("report").in_scope(|| self.list(placed, scan));
        if !self.log.has(Severity::Error) || (self.options.checks.keep_going && layout.is_sound) {
            let found = phase!("write").in_scope(|| write::write(placed, scan, self.sink))?;
            problems::report(program, finder, &found);
            self.outcome.is_written = true;
        }
        self.options.release(layout);
        self.options.release(tables);
        Ok(())
    }

    fn list(&mut self, placed: Placed, scan: &Scan) -> std::fmt::Result {
        let (program, wanted, Outcome { map, listings: out, .. }) =
            (placed.program, &self.options.reports, &mut self.outcome);
        if wanted.trace_files != 0 {
            listings::trace_files(out, program)?;
        }
        if wanted.memory_usage {
            listings::memory_usage(out, program, placed.layout)?;
        }
        wanted.why.iter().try_for_each(|name| report::why::explain(out, program, scan, name.as_ref()))?;
        if wanted.map {
            report::map::write(map, placed)?;
        }
        if wanted.cross_references { listings::cross_references(map, program) } else { Ok(()) }
    }
}
