//! The command lines of the small tools.

pub mod completions;
pub mod links;
pub mod man_pages;
mod members;
pub mod nm;
pub mod objcopy;
pub mod objdump;
pub mod size;

use std::ffi::OsString;

use anyhow::{Context, Result};
use clap::Parser;

use crate::args::expand_response_files;
use crate::report::{self, BINUTILS_VERSION, Reported, VERSION};

/// Gives nothing if the command line asked for help or the version, which has then been printed.
fn parse<Arguments: Parser>(args: &[OsString]) -> Result<Option<Arguments>> {
    parse_as_typed(&expand_response_files(args)?)
}

fn parse_as_typed<Arguments: Parser>(args: &[OsString]) -> Result<Option<Arguments>> {
    match Arguments::try_parse_from(args) {
        Ok(arguments) => Ok(Some(arguments)),
        Err(error) if error.use_stderr() => {
            report::eprint(error.to_string());
            Err(Reported.into())
        }
        Err(answer) => report::print(answer.to_string()).map(|()| None),
    }
}

/// libtool and others look for "GNU" here before they use GNU's options.
fn version(tool: &str) -> String {
    format!("{VERSION} (compatible with GNU {tool} {BINUTILS_VERSION})")
}

/// The first value whose flag is set.
fn chosen<T: Default>(choices: impl IntoIterator<Item = (bool, T)>) -> T {
    choices.into_iter().find(|choice| choice.0).map(|choice| choice.1).unwrap_or_default()
}

fn number(text: &str) -> Result<u64> {
    crate::args::number::parse(text).map(i64::cast_unsigned).context("not a number")
}
