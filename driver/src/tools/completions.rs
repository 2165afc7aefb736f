//! The command line of `rcc completions`.

use std::ffi::OsString;

use anyhow::Result;
use clap::Parser;

use crate::manual::completion::{self, Shell};
use crate::report;

/// Prints the script with which bash, fish or zsh completes rcc's tools and options.
#[derive(Parser)]
#[command(name = "rcc completions", no_binary_name = true)]
pub struct Arguments {
    shell: Shell,
    /// For the script: complete the last of these arguments
    #[arg(long, hide = true, num_args = 1.., allow_hyphen_values = true)]
    words: Vec<OsString>,
}

pub fn run(args: &[OsString]) -> Result<()> {
    // A half-typed `@FILE` is a word like any other.
    let Some(Arguments { shell, words }) = super::parse_as_typed(args)? else { return Ok(()) };
    if words.is_empty() {
        return report::print(shell.script());
    }
    let words = Vec::from_iter(words.iter().map(|word| word.display().to_string()));
    report::print(completion::candidates(&words))
}
