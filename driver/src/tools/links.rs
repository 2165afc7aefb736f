//! `rcc links DIR`: gives rcc the names of the tools that it stands in for.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Parser;

use crate::target::Target;
use crate::tool::Tool;

/// Creates links to rcc named cc, gcc, c++, as, ld and so on. It never replaces another program's file.
#[derive(Parser)]
#[command(name = "rcc links", no_binary_name = true)]
pub struct Arguments {
    /// The folder for the links
    dir: PathBuf,
    /// Put TRIPLE- before each name, which makes that the tool's target
    #[arg(long, value_name = "TRIPLE")]
    target: Option<Target>,
}

pub fn run(args: &[OsString]) -> Result<()> {
    super::parse(args)?.map_or(Ok(()), |Arguments { dir, target }| create(&dir, target))
}

/// Creates all of the links or, if a name belongs to another program, none.
fn create(folder: &Path, target: Option<Target>) -> Result<()> {
    let rcc = std::env::current_exe().context("cannot find rcc's own program")?;
    let prefix = target.map(|target| format!("{target}-")).unwrap_or_default();
    let mut wanted = Vec::new();
    for path in Tool::program_names().map(|name| folder.join(format!("{prefix}{name}"))) {
        // A link to an rcc that has moved or gone is rcc's to mend.
        let is_rcc_link = fs::read_link(&path).is_ok_and(|old| old.file_name() == rcc.file_name());
        if path.canonicalize().is_ok_and(|real| real == rcc) {
            continue;
        } else if path.symlink_metadata().is_ok() && !is_rcc_link {
            bail!("{} exists and is not a link to rcc; no links were made", path.display());
        }
        wanted.push((path, is_rcc_link));
    }
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    for (path, replace) in wanted {
        let removed = if replace { fs::remove_file(&path) } else { Ok(()) };
        removed
            .and_then(|()| symlink(&rcc, &path))
            .with_context(|| format!("cannot create {}", path.display()))?;
    }
    Ok(())
}
