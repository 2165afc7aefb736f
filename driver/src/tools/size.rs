//! The command line of `rcc size`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::{Parser, ValueEnum};
use rcc_objtools::compare::Comparison;
use rcc_objtools::elf::File;
use rcc_objtools::image::Records;
use rcc_objtools::nm::Radix;
use rcc_objtools::size::{self, Sums};

use super::members::{self, Lister, Member};
use crate::files::input;
use crate::files::output::{self, Kind};
use crate::files::protected;
use crate::report;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Berkeley,
    Sysv,
}

/// Shows how much code and data a file holds, or why one file is larger than another.
#[derive(Parser)]
#[command(name = "rcc size", version = super::version("size"), no_binary_name = true, args_override_self = true, infer_long_args = true)]
pub struct Arguments {
    #[arg(default_value = "a.out")]
    files: Vec<PathBuf>,
    /// A line for each section
    #[arg(short = 'A', overrides_with_all = ["_berkeley", "format"])]
    sysv: bool,
    /// Sums of text, data and bss (the default)
    #[arg(short = 'B', overrides_with = "format")]
    _berkeley: bool,
    /// One of those two
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// Octal numbers
    #[arg(short, overrides_with_all = ["_decimal", "hexadecimal", "radix"])]
    octal: bool,
    /// Decimal numbers (the default)
    #[arg(short = 'd', overrides_with_all = ["hexadecimal", "radix"])]
    _decimal: bool,
    /// Hexadecimal numbers
    #[arg(short = 'x', overrides_with = "radix")]
    hexadecimal: bool,
    /// One of those three
    #[arg(long, value_parser = ["8", "10", "16"])]
    radix: Option<String>,
    /// End with the sums of all files
    #[arg(short, long)]
    totals: bool,
    /// Count common symbols too
    #[arg(long)]
    common: bool,
    /// Account for each byte of the difference between two ELF files
    #[arg(long, conflicts_with_all = ["sysv", "format", "octal", "hexadecimal", "radix", "totals", "common"])]
    compare: bool,
    /// Print the comparison as JSON
    #[arg(long, requires = "compare")]
    json: bool,
    /// Also write it as a web page, with both layouts and a map of the symbols
    #[arg(long, value_name = "FILE", requires = "compare")]
    html: Option<PathBuf>,
}

struct Size<'s> {
    arguments: &'s Arguments,
    radix: Radix,
    /// Of the lines that have been printed in the Berkeley format.
    totals: Option<Sums>,
}

pub fn run(args: &[OsString]) -> Result<()> {
    let Some(arguments) = super::parse::<Arguments>(args)? else { return Ok(()) };
    if arguments.compare {
        return compare(&arguments);
    }
    let is = |radix| arguments.radix.as_deref() == Some(radix);
    let radix = match (arguments.octal || is("8"), arguments.hexadecimal || is("16")) {
        (true, _) => Radix::Octal,
        (_, true) => Radix::Hexadecimal,
        _ => Radix::Decimal,
    };
    members::list_all(&mut Size { arguments: &arguments, radix, totals: None }, &arguments.files)
}

fn compare(arguments: &Arguments) -> Result<()> {
    let [first, second] = &arguments.files[..] else { bail!("--compare needs two files") };
    let (names, bytes) =
        ([first, second].map(|path| path.to_string_lossy()), [input::map(first)?, input::map(second)?]);
    let read = |side: usize| File::read(&bytes[side]).with_context(|| names[side].to_string());
    let comparison = Comparison::new([(&names[0], &read(0)?), (&names[1], &read(1)?)]);
    if let Some(path) = &arguments.html {
        protected::refuse_if_input(path, &arguments.files)?;
        output::write(path, Kind::Report, comparison.to_html()?.as_bytes())?;
    }
    report::print(if arguments.json { (comparison.to_json()? + "\n").into() } else { comparison.to_text() })
}

impl Lister for Size<'_> {
    const NAME: &'static str = "rcc size";

    fn list(&mut self, member: &Member, out: &mut dyn Write) -> Result<()> {
        let file = match Records::of(member.bytes) {
            Some(records) => records.read(member.bytes)?,
            None => File::read(member.bytes)?,
        };
        let commons = self.arguments.common.then(|| size::common_size(&file));
        let origin = member.holder.map(|archive| [b" (ex ", archive, b")"].concat()).unwrap_or_default();
        if self.arguments.sysv || self.arguments.format == Some(Format::Sysv) {
            let mut text = [member.name, b"  ", &origin, b":\n"].concat();
            size::list_sections(&file, commons, self.radix, &mut text);
            return Ok(out.write_all(&text)?);
        }
        if self.totals.is_none() {
            out.write_all(Sums::heading(self.radix).as_bytes())?;
        }
        let mut sums = Sums::default();
        sums.add(&file, commons);
        self.totals.get_or_insert_default().add(&file, commons);
        Ok(out.write_all(&[sums.columns(self.radix).as_bytes(), member.name, &origin, b"\n"].concat())?)
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let totals = self.totals.filter(|_| self.arguments.totals);
        totals.map_or(Ok(()), |totals| writeln!(out, "{}(TOTALS)", totals.columns(self.radix)))
    }
}
