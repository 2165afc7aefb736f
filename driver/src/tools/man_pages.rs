//! The command line of `rcc man-pages`.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;

use crate::files::output::{self, Kind};
use crate::manual::page;
use crate::tool::Tool;

/// Writes a man page for each tool: rcc.1, rcc-as.1, rcc-ld.1 and so on.
#[derive(Parser)]
#[command(name = "rcc man-pages", no_binary_name = true)]
pub struct Arguments {
    /// The folder for the pages, such as ~/.local/share/man/man1
    dir: PathBuf,
}

pub fn run(args: &[OsString]) -> Result<()> {
    let Some(Arguments { dir }) = super::parse(args)? else { return Ok(()) };
    std::fs::create_dir_all(&dir).with_context(|| format!("cannot create {}", dir.display()))?;
    Tool::all().try_for_each(|tool| {
        output::write(&dir.join(page::name(tool) + ".1"), Kind::Data, page::render(tool).as_bytes())
    })
}
