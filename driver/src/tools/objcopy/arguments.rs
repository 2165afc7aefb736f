//! The command line of `rcc objcopy`, and the edits that it asks for.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Parser;
use rcc_objtools::copy::{self, Dwo, Move, Options, Patterns, Strip};
use rcc_objtools::elf::Machine;
use rcc_objtools::image::Records;

use crate::files::input::{self, Contents};
use crate::files::protected;
use crate::tools::{chosen, number, version};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Binary,
    Text(Records),
    Elf(Machine),
}

/// Converts an ELF file to a firmware image, or edits its sections and symbols.
#[derive(Parser)]
#[command(
    name = "rcc objcopy",
    version = version("objcopy"),
    no_binary_name = true,
    args_override_self = true,
    infer_long_args = true
)]
pub struct Arguments {
    pub(super) input: PathBuf,
    /// By default the input is replaced
    pub(super) output: Option<PathBuf>,
    /// binary, ihex, srec, elf32-i386, elf64-x86-64 or elf32-littlearm
    #[arg(short = 'O', long, value_name = "FORMAT", value_parser = format)]
    pub(super) output_target: Option<Format>,
    /// Needed only for binary input
    #[arg(short = 'I', long, value_name = "FORMAT", value_parser = format)]
    pub(super) input_target: Option<Format>,
    /// The format of both
    #[arg(short = 'F', long, value_name = "FORMAT", value_parser = format)]
    pub(super) target: Option<Format>,
    /// Give the output the input's times
    #[arg(short, long)]
    pub(super) preserve_dates: bool,
    /// It concerns only archives
    #[arg(short = 'D', long = "enable-deterministic-archives", hide = true)]
    _deterministic: bool,
    /// The output format already says this
    #[arg(short = 'B', long = "binary-architecture", hide = true)]
    _architecture: Option<String>,
    /// Keep only these sections
    #[arg(short = 'j', long, value_name = "PATTERN")]
    only_section: Vec<String>,
    /// Remove these sections
    #[arg(short = 'R', long, value_name = "PATTERN")]
    remove_section: Vec<String>,
    /// Fill the gaps between an image's sections
    #[arg(long, value_name = "BYTE", value_parser = number)]
    pub(super) gap_fill: Option<u64>,
    /// Pad an image up to this load address
    #[arg(long, value_name = "ADDRESS", value_parser = number)]
    pub(super) pad_to: Option<u64>,
    /// Add this to every address of an image
    #[arg(long, alias = "adjust-vma", value_name = "OFFSET", value_parser = number, allow_hyphen_values = true)]
    pub(super) change_addresses: Option<u64>,
    /// Load these sections of an image elsewhere; also PATTERN+OFFSET and PATTERN-OFFSET
    #[arg(long, aliases = ["change-section-address", "adjust-section-vma"], value_name = "PATTERN=ADDRESS", value_parser = moved)]
    change_section_lma: Vec<(String, Move)>,
    /// Set the entry point
    #[arg(long, value_name = "ADDRESS", value_parser = number)]
    pub(super) set_start: Option<u64>,
    /// The most bytes in an S-record
    #[arg(long, value_name = "BYTES", value_parser = number, default_value = "16")]
    pub(super) srec_len: u64,
    /// Write S-records with 32-bit addresses only
    #[arg(long = "srec-forceS3")]
    pub(super) srec_force_s3: bool,
    /// Remove symbols, relocations and debug information
    #[arg(short = 'S', long)]
    strip_all: bool,
    /// Remove debug information
    #[arg(short = 'g', long)]
    strip_debug: bool,
    /// Remove debug information and the symbols that linking does not need
    #[arg(long)]
    strip_unneeded: bool,
    /// Remove local symbols and debug information
    #[arg(short = 'x', long)]
    discard_all: bool,
    /// Keep only what a debugger needs beside the stripped file
    #[arg(long)]
    only_keep_debug: bool,
    /// Name FILE as the one with the debug information
    #[arg(long, value_name = "FILE")]
    add_gnu_debuglink: Option<PathBuf>,
    /// Keep only the .dwo sections
    #[arg(long)]
    extract_dwo: bool,
    /// Remove the .dwo sections
    #[arg(long, conflicts_with = "extract_dwo")]
    strip_dwo: bool,
    /// Add a section with a file's contents
    #[arg(long, value_name = "NAME=FILE", value_parser = pair)]
    add_section: Vec<(String, String)>,
    /// Write a section's contents to a file
    #[arg(long, value_name = "NAME=FILE", value_parser = pair)]
    pub(super) dump_section: Vec<(String, String)>,
    /// Rename a section, and perhaps set its flags
    #[arg(long, value_name = "OLD=NEW[,FLAGS]", value_parser = pair)]
    rename_section: Vec<(String, String)>,
    /// Set flags such as alloc,load,readonly,code
    #[arg(long, value_name = "PATTERN=FLAGS", value_parser = pair)]
    set_section_flags: Vec<(String, String)>,
    /// Keep a symbol despite stripping
    #[arg(short = 'K', long, value_name = "SYMBOL")]
    keep_symbol: Vec<String>,
    /// Remove a symbol
    #[arg(short = 'N', long, value_name = "SYMBOL")]
    strip_symbol: Vec<String>,
    /// Make a symbol local
    #[arg(short = 'L', long, value_name = "SYMBOL")]
    localize_symbol: Vec<String>,
    /// Make hidden symbols local
    #[arg(long)]
    localize_hidden: bool,
    /// Make all other symbols local
    #[arg(short = 'G', long, value_name = "SYMBOL")]
    keep_global_symbol: Vec<String>,
    /// Make a symbol global
    #[arg(long, value_name = "SYMBOL")]
    globalize_symbol: Vec<String>,
    /// Make a symbol weak
    #[arg(short = 'W', long, value_name = "SYMBOL")]
    weaken_symbol: Vec<String>,
    /// Make all global symbols weak
    #[arg(long)]
    weaken: bool,
    /// Rename a symbol
    #[arg(long, value_name = "OLD=NEW", value_parser = pair)]
    redefine_sym: Vec<(String, String)>,
    /// Put this before every symbol's name
    #[arg(long, value_name = "PREFIX")]
    prefix_symbols: Option<String>,
}

impl Arguments {
    pub(super) fn options(&self) -> Result<Options> {
        let strips = [
            (self.strip_all, Strip::All),
            (self.strip_unneeded, Strip::Unneeded),
            (self.strip_debug, Strip::Debug),
        ];
        let mut options = Options {
            only_sections: Patterns::new(&self.only_section)?,
            remove_sections: Patterns::new(&self.remove_section)?,
            strip: chosen(strips),
            dwo: chosen([(self.extract_dwo, Dwo::Extract), (self.strip_dwo, Dwo::Strip)]),
            only_keep_debug: self.only_keep_debug,
            keep_symbols: self.keep_symbol.clone(),
            strip_symbols: self.strip_symbol.clone(),
            localize_symbols: self.localize_symbol.clone(),
            localize_hidden: self.localize_hidden,
            keep_global_symbols: self.keep_global_symbol.clone(),
            globalize_symbols: self.globalize_symbol.clone(),
            weaken_symbols: self.weaken_symbol.clone(),
            weaken_all: self.weaken,
            discard_locals: self.discard_all,
            rename_symbols: self.redefine_sym.clone(),
            symbol_prefix: self.prefix_symbols.clone().unwrap_or_default(),
            ..Options::default()
        };
        for (pattern, flags) in &self.set_section_flags {
            options.section_flags.push((Patterns::new(&[pattern])?, flags.parse()?));
        }
        // The last move that fits a section counts, so this one is for the rest.
        if let Some(offset) = self.change_addresses.filter(|&offset| offset != 0) {
            options.moves.push((Patterns::new(&["*"])?, Move::By(offset)));
        }
        for (pattern, change) in &self.change_section_lma {
            options.moves.push((Patterns::new(&[pattern])?, *change));
        }
        for (old, rest) in &self.rename_section {
            let (new, flags) = rest.split_once(',').unwrap_or((rest, ""));
            options.rename_sections.push((old.clone(), new.into()));
            if !flags.is_empty() {
                options
                    .section_flags
                    .push((Patterns::new(&[old])?, flags.parse::<copy::FlagList>()?.for_renaming()));
            }
        }
        for (name, path) in &self.add_section {
            options.add_sections.push(copy::added_section(name, read_spared(path.as_ref())?.to_vec()));
        }
        if let Some(path) = &self.add_gnu_debuglink {
            options
                .add_sections
                .push(copy::debug_link(path.file_name().unwrap_or_default().as_bytes(), &read_spared(path)?));
        }
        Ok(options)
    }
}

fn read_spared(path: &Path) -> Result<Contents> {
    protected::spare(path);
    input::map(path)
}

fn format(name: &str) -> Result<Format> {
    Ok(match name {
        "binary" => Format::Binary,
        "ihex" => Format::Text(Records::Ihex),
        "srec" => Format::Text(Records::Srec),
        _ => Format::Elf(Machine::from_format_name(name).context("unknown format")?),
    })
}

fn moved(text: &str) -> Result<(String, Move)> {
    let (pattern, change) = text.split_at(text.rfind(['=', '+', '-']).context("it lacks '=', '+' or '-'")?);
    let amount = number(&change[1..])?;
    let change = match &change[..1] {
        "=" => Move::To(amount),
        "+" => Move::By(amount),
        _ => Move::By(amount.wrapping_neg()),
    };
    Ok((pattern.into(), change))
}

fn pair(text: &str) -> Result<(String, String)> {
    text.split_once('=').map(|(left, right)| (left.into(), right.into())).context("it lacks '='")
}
