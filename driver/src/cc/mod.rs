//! The compiler driver, in place of `gcc` and `g++`.
//!
//! The arguments are parsed into an [`Invocation`], which is resolved into a [`Toolchain`]. From that comes a
//! [`Plan`], which is shown or run.

mod parse;
mod plan;
mod queries;
mod resolve;
mod run;

use std::ffi::OsString;

use anyhow::Result;

use crate::args::expand_response_files;
use crate::files::lookup::check_searches;
use crate::target::Dialect;
use parse::Invocation;
use plan::Plan;
pub use queries::manual;
use resolve::Toolchain;
use resolve::specs::{Expansion, Specs};
use run::trace::{self, Trace};

pub fn run(args: &[OsString], dialect: Dialect, triple: Option<&str>) -> Result<()> {
    // With a value, `-h` is the linker's.
    let args = if args == ["-h"] { &["--help".into()] } else { args };
    let (invocation, specs) = read_command_line(args, dialect, triple)?;
    let toolchain = Toolchain::new(&invocation);
    if let Some((query, value)) = invocation.queries.first() {
        return queries::answer(&toolchain, *query, value);
    }
    if invocation.is_traced() {
        trace::start(&toolchain);
        if invocation.inputs.is_empty() {
            return Ok(());
        }
    }
    // Before rcc opens any pipe, which could pass for one of make's.
    let jobserver = run::connect_to_jobserver(&invocation);
    let plan = tracing::info_span!("plan").in_scope(|| Plan::new(&toolchain, &specs));
    check_searches()?;
    let plan = plan?;
    let trace = invocation.is_traced().then(|| Trace::new(&toolchain)).transpose()?;
    match &trace {
        Some(trace) if invocation.dry_run => trace.plan(plan, &toolchain, &specs),
        _ => run::plan(plan, &toolchain, &specs, jobserver, trace.as_ref()),
    }
}

/// Spec files are found through the command line, and may then add options to it.
fn read_command_line(
    args: &[OsString],
    dialect: Dialect,
    triple: Option<&str>,
) -> Result<(Invocation, Specs)> {
    let mut invocation = Invocation::parse(&expand_response_files(args)?, dialect, triple)?;
    let specs = Specs::read(&Toolchain::new(&invocation))?;
    invocation.resolve_unknown_options(|switch| specs.tests_option(switch))?;
    let Expansion { arguments, deleted } = specs.expand_self_spec(&Toolchain::new(&invocation))?;
    invocation.switches.retain(|switch| !deleted.iter().any(|pattern| pattern.matches(switch)));
    invocation.add_implied(&arguments)?;
    invocation.resolve_target()?;
    Ok((invocation, specs))
}
