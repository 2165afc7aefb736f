//! The rcc program: chooses a tool by the name it was called by, or by its first argument.

mod allocator;
mod args;
mod assembler;
mod cc;
mod files;
mod ld;
mod manual;
mod report;
mod target;
mod tool;
mod tools;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::report::{Reported, timing};
use crate::target::{Dialect, Target};
use crate::tool::Tool;

#[global_allocator]
static ALLOCATOR: allocator::Allocator = allocator::Allocator;

fn main() -> ExitCode {
    files::truncation::report_on_fault();
    let mut args = std::env::args_os().peekable();
    let program = PathBuf::from(args.next().unwrap_or_default());
    let program_name = program.file_name().unwrap_or_default().to_string_lossy();
    let (mut tool, triple) = Tool::from_program_name(&program_name);
    if tool == Tool::Cc
        && let Some(named) = args.peek().and_then(|word| Tool::from_subcommand(word.to_str()?))
    {
        tool = named;
        args.next();
    }
    match run(tool, triple, &args.collect::<Vec<_>>())
        .and_then(|()| files::lookup::check_searches())
        .and(timing::finish())
    {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            report::eprint(report::message(&tool.label(), &error).unwrap_or_default());
            if let Some(note) = args::pasted::note() {
                report::eprint(format!("{}: note: {note}\n", tool.label()));
            }
            ExitCode::FAILURE
        }
    }
}

fn run(tool: Tool, triple: Option<&str>, args: &[OsString]) -> Result<()> {
    let target: Option<Target> = triple.map(str::parse).transpose()?;
    match tool {
        Tool::Cc => Tool::refuse_unknown(args.first()).and_then(|()| cc::run(args, Dialect::C, triple)),
        Tool::Cxx => cc::run(args, Dialect::Cxx, triple),
        Tool::As => assembler::run(args, target),
        Tool::Ld => ld::run(args, target, &[], &[]).map(drop).map_err(|_| Reported.into()),
        Tool::Nm => tools::nm::run(args),
        Tool::Size => tools::size::run(args),
        Tool::Objdump => tools::objdump::run(args),
        Tool::Objcopy => tools::objcopy::run(args),
        Tool::Links => tools::links::run(args),
        Tool::Completions => tools::completions::run(args),
        Tool::ManPages => tools::man_pages::run(args),
    }
}
