//! How the tools fail and print, and what they tell about their own run.

pub mod excerpt;
pub mod observe;
pub mod timing;

use std::fmt;
use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Error, Result};

/// rcc's version, and the releases of GNU's tools that it stands in for.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
pub const BINUTILS_VERSION: &str = "2.47";

/// A failure whose messages have been printed already.
#[derive(Debug)]
pub struct Reported;

impl fmt::Display for Reported {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("failed")
    }
}

impl std::error::Error for Reported {}

/// The line that reports `error`. There is none if it is reported already, or if a reader closed its pipe.
pub fn message(tool: &str, error: &Error) -> Option<String> {
    let closed_pipe =
        error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe);
    let causes = Vec::from_iter(error.chain().map(rcc_common::cause));
    (!closed_pipe && !error.is::<Reported>()).then(|| format!("{tool}: error: {}\n", causes.join(": ")))
}

/// Writes to standard output. Unlike `print!`, it does not panic when that is closed or full.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()).context("cannot write to standard output")
}

/// Writes to standard error, where a failure has nowhere to be reported.
pub fn eprint(text: impl AsRef<[u8]>) {
    let _ = io::stderr().write_all(text.as_ref());
}
