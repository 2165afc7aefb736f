//! `compare-objects A.o B.o`: exits with 0 if the objects are equal, else names the first difference.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

fn main() -> Result<ExitCode> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [a, b] = &paths[..] else { bail!("usage: compare-objects A.o B.o") };
    let read = |path: &PathBuf| std::fs::read(path).with_context(|| path.display().to_string());
    let Some(difference) = rcc_tests::compare::first_difference(&read(a)?, &read(b)?)? else {
        return Ok(ExitCode::SUCCESS);
    };
    eprintln!(
        "{}\n  {}: {}\n  {}: {}",
        difference.subject,
        a.display(),
        difference.a,
        b.display(),
        difference.b
    );
    Ok(ExitCode::FAILURE)
}
