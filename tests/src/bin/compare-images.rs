//! `compare-images [--interface] EXPECTED ACTUAL`: exits with 0 if a loader or a flash programmer sees the same in both
//! linked files, else lists the differences. `--interface` compares only what does not depend on addresses.

use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use rcc_tests::images::{Scope, describe_image, list_differences};

const MAX_SHOWN: usize = 12;

fn main() -> Result<ExitCode> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let (scope, expected, actual) = match &arguments[..] {
        [option, expected, actual] if option == "--interface" => (Scope::Interface, expected, actual),
        [expected, actual] => (Scope::Whole, expected, actual),
        _ => bail!("usage: compare-images [--interface] EXPECTED ACTUAL"),
    };
    let describe = |path: &String| describe_image(&std::fs::read(path)?, scope);
    let expected = describe(expected).with_context(|| expected.clone())?;
    let actual = describe(actual).with_context(|| actual.clone())?;
    let differences = list_differences(&expected, &actual);
    differences.iter().take(MAX_SHOWN).for_each(|difference| eprintln!("{difference}"));
    Ok(if differences.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
