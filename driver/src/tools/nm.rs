//! The command line of `rcc nm`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use bstr::ByteSlice;
use clap::{Parser, ValueEnum};
use rcc_objtools::elf::File;
use rcc_objtools::nm::{self, Format, Options, Order, Radix, Wanted};

use super::members::{self, Lister, Member};
use crate::report;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum FormatName {
    Bsd,
    Posix,
    JustSymbols,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum RadixName {
    O,
    D,
    X,
}

/// Lists the symbols of objects, archives and programs.
#[derive(Parser)]
#[command(name = "rcc nm", version = super::version("nm"), no_binary_name = true, args_override_self = true, infer_long_args = true)]
pub struct Arguments {
    #[arg(default_value = "a.out")]
    files: Vec<PathBuf>,
    /// Address, kind and name (the default)
    #[arg(short = 'B', overrides_with_all = ["portability", "just_symbols", "format"])]
    bsd: bool,
    /// Name, kind, address and size, as POSIX has it
    #[arg(short = 'P', long, overrides_with_all = ["just_symbols", "format"])]
    portability: bool,
    /// Names only
    #[arg(short, long, overrides_with = "format")]
    just_symbols: bool,
    /// One of those three
    #[arg(short, long, ignore_case = true)]
    format: Option<FormatName>,
    /// Sort by address
    #[arg(short, short_alias = 'v', long, overrides_with_all = ["no_sort", "size_sort"])]
    numeric_sort: bool,
    /// Sort by size, and leave out what has none
    #[arg(long, overrides_with = "no_sort")]
    size_sort: bool,
    /// Keep the file's order
    #[arg(short = 'p', long)]
    no_sort: bool,
    /// Sort backwards
    #[arg(short, long)]
    reverse_sort: bool,
    /// Show sizes
    #[arg(short = 'S', long)]
    print_size: bool,
    /// Leave out local symbols
    #[arg(short = 'g', long)]
    extern_only: bool,
    /// Only what the file needs from others
    #[arg(short, long, overrides_with = "defined_only")]
    undefined_only: bool,
    /// Only what the file defines
    #[arg(short = 'U', long)]
    defined_only: bool,
    /// Leave out weak symbols
    #[arg(short = 'W', long)]
    no_weak: bool,
    /// Also the symbols of files and sections
    #[arg(short = 'a', long)]
    debug_syms: bool,
    /// Also ARM's mapping symbols
    #[arg(long)]
    special_syms: bool,
    /// List the symbols that the loader sees
    #[arg(short = 'D', long)]
    dynamic: bool,
    /// Leave out their versions
    #[arg(long, overrides_with = "_with_symbol_versions")]
    without_symbol_versions: bool,
    #[arg(long = "with-symbol-versions", hide = true)]
    _with_symbol_versions: bool,
    /// Show C++ and Rust names as in the source
    #[arg(short = 'C', long, overrides_with = "_no_demangle")]
    demangle: bool,
    #[arg(long = "no-demangle", hide = true)]
    _no_demangle: bool,
    /// Start each line with the file's name
    #[arg(short = 'A', short_alias = 'o', long)]
    print_file_name: bool,
    /// Print numbers in octal, decimal or hexadecimal
    #[arg(short = 't', long, default_value = "x")]
    radix: RadixName,
    /// Do not mention files without symbols
    #[arg(long)]
    quiet: bool,
}

struct Nm<'n> {
    arguments: &'n Arguments,
    options: Options,
}

pub fn run(args: &[OsString]) -> Result<()> {
    let Some(arguments) = super::parse::<Arguments>(args)? else { return Ok(()) };
    members::list_all(&mut Nm { arguments: &arguments, options: arguments.options() }, &arguments.files)
}

impl Arguments {
    fn options(&self) -> Options {
        let is = |name| self.format == Some(name);
        let formats = [
            (self.portability || is(FormatName::Posix), Format::Posix),
            (self.just_symbols || is(FormatName::JustSymbols), Format::JustSymbols),
        ];
        Options {
            format: super::chosen(formats),
            order: super::chosen([
                (self.numeric_sort, Order::Address),
                (self.size_sort, Order::Size),
                (self.no_sort, Order::AsInFile),
            ]),
            reverse: self.reverse_sort,
            wanted: super::chosen([
                (self.undefined_only, Wanted::Undefined),
                (self.defined_only, Wanted::Defined),
            ]),
            external_only: self.extern_only,
            without_weak: self.no_weak,
            debugging: self.debug_syms,
            special: self.special_syms,
            sizes: self.print_size,
            without_versions: self.without_symbol_versions,
            radix: super::chosen([
                (self.radix == RadixName::O, Radix::Octal),
                (self.radix == RadixName::D, Radix::Decimal),
            ]),
            demangle: self.demangle,
        }
    }
}

impl Lister for Nm<'_> {
    const NAME: &'static str = "rcc nm";
    const FORGIVES_MEMBERS: bool = true;

    fn enter_archive(&mut self, name: &[u8], out: &mut dyn Write) -> io::Result<()> {
        let is_named = self.arguments.files.len() > 1 && self.options.format == Format::Bsd;
        if is_named { out.write_all(&[b"\n", name, b":\n"].concat()) } else { Ok(()) }
    }

    fn list(&mut self, member: &Member, out: &mut dyn Write) -> Result<()> {
        let (file, format) = (File::read(member.bytes)?, self.options.format);
        let dynamic = self.arguments.dynamic.then(|| file.dynamic()).transpose()?;
        let symbols = dynamic.as_ref().map_or(&file.symbols, |dynamic| &dynamic.symbols);
        let name = match (member.archive, format) {
            (Some(archive), Format::Posix) => [archive, b"[", member.name, b"]"].concat(),
            (Some(archive), _) if self.arguments.print_file_name => [archive, b":", member.name].concat(),
            _ => member.name.to_vec(),
        };
        let is_one_of_many = member.archive.is_some() || self.arguments.files.len() > 1;
        let (mut text, prefix) = match (format, self.arguments.print_file_name) {
            (Format::Bsd, true) => (Vec::new(), [&name[..], b":"].concat()),
            (Format::Posix, true) => (Vec::new(), [&name[..], b": "].concat()),
            (Format::Bsd, _) if is_one_of_many => ([b"\n", &name[..], b":\n"].concat(), Vec::new()),
            (Format::Posix, _) if is_one_of_many => ([&name[..], b":\n"].concat(), Vec::new()),
            _ => Default::default(),
        };
        nm::list(&file, symbols, &self.options, &prefix, &mut text);
        out.write_all(&text)?;
        if symbols.len() <= 1 && !self.arguments.quiet {
            out.flush()?;
            report::eprint(format!("{}: {}: no symbols\n", Self::NAME, member.name.as_bstr()));
        }
        Ok(())
    }
}
