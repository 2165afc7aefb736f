//! Asks the external compiler which commands it would run (`-###`).
//!
//! A compiler's driver knows its sysroot, multilibs, spec or configuration files, default libraries and
//! hardening defaults. rcc takes the assembler's and the linker's arguments from its answer, and so follows
//! any version and any vendor's build of it.

mod answer;
mod cache;

use std::ffi::OsString;
use std::process::ExitStatus;

use anyhow::{Context, Result, bail};

use super::Toolchain;
use crate::args::shell::words;
use crate::cc::parse::Invocation;
use crate::cc::parse::options::{Id, TABLE};
use crate::report::{self, Reported};
use crate::target::{Compiler, Dialect, Family};
pub use answer::Answer;

/// Stands for the output file in a probe, so that the answer is the same for any output.
pub const OUTPUT_PLACEHOLDER: &str = "rcc-probe-output";

/// A question to the compiler. The process runs while rcc does other work.
pub struct Probe {
    program: OsString,
    state: State,
}

enum State {
    Cached(Vec<u8>),
    Running(Box<duct::Handle>, Option<cache::PendingEntry>),
}

impl Probe {
    pub fn start(toolchain: &Toolchain, dialect: Dialect, arguments: Vec<OsString>) -> Result<Probe> {
        let compiler = toolchain.compiler(dialect)?;
        let mut command = toolchain.build_compiler_command(dialect)?;
        command.extend(arguments);
        let program = compiler.program.clone().into_os_string();

        let mut pending_entry = None;
        if is_cacheable(toolchain.invocation, compiler, &command)
            && let Some(entry) = cache::Entry::locate(compiler, &command)
        {
            if let Some(text) = entry.read() {
                return Ok(Probe { program, state: State::Cached(text) });
            }
            pending_entry = entry.prepare(&command);
        }
        command.extend(words!["-###", "-o", OUTPUT_PLACEHOLDER]);
        let handle = build_query(&command)?.start();
        let handle = handle.with_context(|| format!("cannot run {}", program.display()))?;
        Ok(Probe { program, state: State::Running(Box::new(handle), pending_entry) })
    }

    pub fn finish(self, invocation: &Invocation) -> Result<Answer> {
        let (handle, pending_entry) = match self.state {
            State::Cached(text) => return Ok(Answer::parse(&text)),
            State::Running(handle, pending_entry) => (handle, pending_entry),
        };
        let _stage = tracing::info_span!("query the compiler").entered();
        let output = handle.into_output()?;
        let answer = Answer::parse(&output.stdout);
        if !output.status.success() || answer.has_error() {
            return Err(explain_failure(&self.program, output.status, &answer, invocation));
        }
        if answer.commands.is_empty() {
            bail!("{} printed no command for '-###'; rcc needs gcc or clang", self.program.display());
        }
        if let Some(entry) = pending_entry {
            entry.store(&output.stdout, &answer);
        }
        Ok(answer)
    }
}

/// A run of the compiler whose untranslated output is captured.
pub fn build_query(command: &[OsString]) -> Result<duct::Expression> {
    let expression = Compiler::build_expression(command)?.env("LC_ALL", "C");
    Ok(expression.stdin_null().stderr_to_stdout().stdout_capture())
}

/// What clang and the user's spec files read cannot be listed, and `native` depends on the CPU.
fn is_cacheable(invocation: &Invocation, compiler: &Compiler, command: &[OsString]) -> bool {
    let is_unlisted_dependency = |argument: &OsString| {
        let text = argument.to_string_lossy();
        text.ends_with("=native") || text.starts_with('@') || text.contains("-specs")
    };
    compiler.family == Family::Gcc
        && invocation.spec_files.is_empty()
        && !command.iter().any(is_unlisted_dependency)
}

fn explain_failure(
    program: &OsString,
    status: ExitStatus,
    answer: &Answer,
    invocation: &Invocation,
) -> anyhow::Error {
    for switch in invocation.switches.iter().filter(|switch| switch.id == Id::Unknown) {
        let quoted = format!("'{}'", switch.text.display());
        if answer.diagnostics.iter().any(|line| line.contains(" error: un") && line.contains(&quoted)) {
            return TABLE.reject_unknown(&switch.text);
        }
    }
    if answer.diagnostics.is_empty() {
        return anyhow::anyhow!("{} failed to list its commands for '-###' ({status})", program.display());
    }
    answer.print_diagnostics();
    Reported.into()
}

impl Answer {
    pub fn print_diagnostics(&self) {
        for line in &self.diagnostics {
            report::eprint(format!("{line}\n"));
        }
    }
}
