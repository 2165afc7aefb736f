//! Runs the outside compiler.
//!
//! It shares rcc's process group, so Ctrl-C stops both. Nothing has to be cleaned up after that: they are
//! joined by a pipe, and rcc's unfinished outputs have no names.

use std::env;
use std::ffi::OsString;
use std::io::{self, IsTerminal, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::Output;

use anyhow::{Context, Result, bail};
use duct::Expression;

use crate::report::Reported;
use crate::target::Compiler;

const SIGPIPE: i32 = rustix::process::Signal::PIPE.as_raw();

/// Runs `command` to its end. Its messages are added to `held`, or without that go straight to the user.
pub fn run(command: &[OsString], held: Option<&mut Vec<u8>>) -> Result<()> {
    let _stage = tracing::info_span!("compile").entered();
    let output = prepare(command, held.is_some())?.run().with_context(|| cannot_run(command))?;
    conclude(command, &output, held)
}

/// Runs `command` while `consume` reads its standard output.
pub fn pipe<T>(
    command: &[OsString],
    held: Option<&mut Vec<u8>>,
    consume: impl FnOnce(&mut dyn Read) -> T,
) -> Result<T> {
    let mut reader = prepare(command, held.is_some())?.reader().with_context(|| cannot_run(command))?;
    let result = consume(&mut reader);
    // The consumer may have stopped early, but only the compiler's status tells whether its text was whole.
    io::copy(&mut reader, &mut io::sink())?;
    let output = reader.try_wait()?.context("the compiler closed its output and went on")?;
    conclude(command, output, held).map(|()| result)
}

fn prepare(command: &[OsString], hold_messages: bool) -> Result<Expression> {
    let mut args = command.to_vec();
    let chooses_colour = args.iter().any(|arg| arg.to_string_lossy().contains("diagnostics-color"));
    // A compiler whose messages are held back cannot see the terminal.
    if hold_messages
        && !chooses_colour
        && io::stderr().is_terminal()
        && env::var_os("TERM").is_some_and(|term| term != "dumb")
    {
        args.push("-fdiagnostics-color=always".into());
    }
    let expression = Compiler::build_expression(&args)?;
    Ok(if hold_messages { expression.stderr_capture() } else { expression })
}

fn conclude(command: &[OsString], output: &Output, held: Option<&mut Vec<u8>>) -> Result<()> {
    if let Some(held) = held {
        held.extend(&output.stderr);
    }
    match output.status.signal() {
        _ if output.status.success() => Ok(()),
        None | Some(SIGPIPE) => Err(Reported.into()),
        Some(_) => bail!("{} was stopped by {}", command[0].display(), output.status),
    }
}

fn cannot_run(command: &[OsString]) -> String {
    format!("cannot run {}", command[0].display())
}
