//! Runs each test script in an empty folder. Takes `cargo test`'s arguments, and `--all`.

use std::io::{Read, Seek};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail};
use libtest_mimic::{Arguments, Trial};
use rcc_tests::scripts;

const QUICK_LIMIT: Duration = Duration::from_secs(180);
const SLOW_LIMIT: Duration = Duration::from_secs(3600);
const LINES_SHOWN: usize = 40;

fn main() -> Result<ExitCode> {
    let args = std::env::args().map(|arg| if arg == "--all" { "--include-ignored".into() } else { arg });
    let arguments = Arguments::from_iter(args);
    let mut trials = Vec::new();
    for (folder, prefix, limit) in [("cases", "", QUICK_LIMIT), ("slow", "slow/", SLOW_LIMIT)] {
        for (name, script) in scripts::find(&scripts::home().join(folder))? {
            let show_output = arguments.nocapture;
            let trial = Trial::test(format!("{prefix}{name}"), move || Ok(run(&script, limit, show_output)?));
            trials.push(trial.with_ignored_flag(limit == SLOW_LIMIT));
        }
    }
    Ok(libtest_mimic::run(&arguments, trials).exit_code())
}

fn run(script: &Path, limit: Duration, show_output: bool) -> Result<()> {
    let folder = tempfile::Builder::new().prefix("rcc-test-").tempdir()?;
    // A file and not a pipe, so that a server that a failed script leaves running cannot hold up the run.
    let mut log = tempfile::tempfile()?;
    let mut command = scripts::command(script, folder.path(), limit)?;
    if !show_output {
        command.stdout(log.try_clone()?).stderr(log.try_clone()?);
    }
    if command.status()?.success() {
        return Ok(());
    }
    let mut output = Vec::new();
    log.rewind()?;
    log.read_to_end(&mut output)?;
    let output = String::from_utf8_lossy(&output);
    let mut lines: Vec<String> = output.lines().rev().take(LINES_SHOWN).map(String::from).collect();
    lines.reverse();
    if std::env::var_os("KEEP").is_some() {
        lines.push(format!("its files are in {}", folder.keep().display()));
    }
    bail!("{}", lines.join("\n"))
}
