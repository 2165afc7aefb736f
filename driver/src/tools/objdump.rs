//! The command line of `rcc objdump`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::{ArgAction, ArgGroup, Parser};
use rcc_objtools::dump::{self, Disassembly, Options, Syntax};
use rcc_objtools::elf::{File, Machine};
use rcc_objtools::image::Records;

use super::members::{self, Lister, Member};
use super::number;

/// Shows the headers, symbols, relocations, bytes and instructions of objects, archives and programs.
#[derive(Parser)]
#[command(
    name = "rcc objdump",
    version = super::version("objdump"),
    no_binary_name = true,
    args_override_self = true,
    infer_long_args = true,
    disable_help_flag = true,
    disable_version_flag = true,
    override_usage = "rcc objdump <-d|-h|-r|-s|-t|-x|...> [OPTIONS] [FILES]...",
    group = ArgGroup::new("part").required(true).multiple(true)
)]
pub struct Arguments {
    #[arg(default_value = "a.out")]
    files: Vec<PathBuf>,
    /// Disassemble the code
    #[arg(short = 'd', group = "part")]
    code: bool,
    /// The same, or with =SYMBOL only the code at that label
    #[arg(long, value_name = "SYMBOL", num_args = 0..=1, require_equals = true, group = "part")]
    disassemble: Option<Option<OsString>>,
    /// Disassemble every section
    #[arg(short = 'D', long, group = "part")]
    disassemble_all: bool,
    /// Disassemble, with the source lines
    #[arg(short = 'S', long, group = "part")]
    source: bool,
    /// Show the file's kind and entry point
    #[arg(short, long, group = "part")]
    file_headers: bool,
    /// Show the segments, the dynamic section and the versions
    #[arg(short, long, group = "part")]
    private_headers: bool,
    /// List the sections
    #[arg(short = 'h', long, alias = "headers", group = "part")]
    section_headers: bool,
    /// The same as -f -p -h -t -r
    #[arg(short = 'x', long, group = "part")]
    all_headers: bool,
    /// List the symbols
    #[arg(short = 't', long, group = "part")]
    syms: bool,
    /// List the symbols that the loader sees
    #[arg(short = 'T', long, group = "part")]
    dynamic_syms: bool,
    /// List the relocations, or show them among the instructions
    #[arg(short, long, group = "part")]
    reloc: bool,
    /// List the relocations that the loader applies
    #[arg(short = 'R', long, group = "part")]
    dynamic_reloc: bool,
    /// Show the bytes of each section
    #[arg(short = 's', long, group = "part")]
    full_contents: bool,
    /// Only this section
    #[arg(short = 'j', long, value_name = "NAME")]
    section: Vec<OsString>,
    /// Only from this address
    #[arg(long, value_name = "ADDRESS", value_parser = number)]
    start_address: Option<u64>,
    /// Only up to this address
    #[arg(long, value_name = "ADDRESS", value_parser = number)]
    stop_address: Option<u64>,
    /// Add this to the address of every section
    #[arg(long, value_name = "OFFSET", value_parser = number, default_value = "0", allow_hyphen_values = true)]
    adjust_vma: u64,
    /// Show C++ and Rust names as in the source
    #[arg(short = 'C', long)]
    demangle: bool,
    /// Show the file and line of each instruction
    #[arg(short, long)]
    line_numbers: bool,
    /// intel, att, i8086, i386, x86-64 or force-thumb
    #[arg(short = 'M', long, value_name = "OPTION", value_delimiter = ',')]
    disassembler_options: Vec<String>,
    /// binary, for a raw image; ELF, ihex and srec files are recognised
    #[arg(short = 'b', long, value_name = "FORMAT")]
    target: Option<String>,
    /// The processor of an image: i8086, i386, i386:x86-64 or arm
    #[arg(short = 'm', long, value_name = "MACHINE")]
    architecture: Option<String>,
    /// Leave out the bytes of instructions
    #[arg(long, overrides_with = "_show_raw_insn")]
    no_show_raw_insn: bool,
    #[arg(long = "show-raw-insn", hide = true)]
    _show_raw_insn: bool,
    /// Leave out the addresses of instructions
    #[arg(long)]
    no_addresses: bool,
    /// Do not skip runs of zeros
    #[arg(short = 'z', long)]
    disassemble_zeroes: bool,
    /// Do not fold long lines
    #[arg(short, long)]
    wide: bool,
    /// Print help
    #[arg(short = 'H', long, action = ArgAction::Help)]
    help: (),
    /// Print version
    #[arg(short = 'v', short_alias = 'V', long, action = ArgAction::Version)]
    version: (),
}

struct Objdump {
    options: Options,
    is_raw: bool,
    /// The processor of images, which do not say it.
    machine: Machine,
    shift: u64,
    /// Of the names after `-j`.
    unseen: Vec<Vec<u8>>,
}

pub fn run(args: &[OsString]) -> Result<()> {
    let Some(arguments) = super::parse::<Arguments>(args)? else { return Ok(()) };
    let options = arguments.options()?;
    let mut objdump = Objdump {
        is_raw: arguments.is_raw()?,
        machine: arguments.machine()?,
        shift: arguments.adjust_vma,
        unseen: options.sections.clone(),
        options,
    };
    members::list_all(&mut objdump, &arguments.files)?;
    match objdump.unseen.first() {
        Some(name) if objdump.unseen.len() == objdump.options.sections.len() => {
            bail!(
                "section '{}' mentioned in a -j option, but not found in any input file",
                name.escape_ascii()
            )
        }
        _ => Ok(()),
    }
}

impl Arguments {
    fn options(&self) -> Result<Options> {
        let disassembles = self.code || self.disassemble.is_some() || self.disassemble_all || self.source;
        Ok(Options {
            file_header: self.file_headers || self.all_headers,
            name_line: self.all_headers,
            private_headers: self.private_headers || self.all_headers,
            section_headers: self.section_headers || self.all_headers,
            symbols: self.syms || self.all_headers,
            dynamic_symbols: self.dynamic_syms,
            relocations: self.reloc || self.all_headers,
            dynamic_relocations: self.dynamic_reloc,
            contents: self.full_contents,
            disassembly: disassembles.then(|| self.disassembly()).transpose()?,
            sections: self.section.iter().map(|name| name.as_bytes().into()).collect(),
            start_address: self.start_address,
            stop_address: self.stop_address,
            wide: self.wide,
            demangle: self.demangle,
        })
    }

    fn disassembly(&self) -> Result<Disassembly> {
        let is_for_arm = self.machine()?.is_arm();
        let mut disassembly = Disassembly {
            all: self.disassemble_all,
            only_symbol: self.disassemble.iter().flatten().map(|name| name.as_bytes().into()).next(),
            source: self.source,
            line_numbers: self.line_numbers,
            without_bytes: self.no_show_raw_insn,
            without_addresses: self.no_addresses,
            zeros: self.disassemble_zeroes,
            is_for_arm,
            ..Disassembly::default()
        };
        // A machine such as `i386:x86-64:intel` is a list of the same words.
        let machine = self.architecture.iter().filter(|_| !is_for_arm).flat_map(|name| name.split(':'));
        for word in machine.chain(self.disassembler_options.iter().map(String::as_str)) {
            match word {
                "att" => disassembly.syntax = Syntax::Att,
                "intel" => disassembly.syntax = Syntax::Intel,
                "i8086" => disassembly.x86_bits = Some(16),
                "i386" => disassembly.x86_bits = Some(32),
                "x86-64" => disassembly.x86_bits = Some(64),
                "force-thumb" | "no-force-thumb" => disassembly.force_thumb = word == "force-thumb",
                _ => bail!("unrecognised machine or disassembler option: {word}"),
            }
        }
        Ok(disassembly)
    }

    fn is_raw(&self) -> Result<bool> {
        match self.target.as_deref() {
            Some("binary") => Ok(true),
            None | Some("ihex" | "srec") => Ok(false),
            Some(format) if Machine::from_format_name(format).is_some() => Ok(false),
            Some(format) => bail!("unknown format '{format}'"),
        }
    }

    fn machine(&self) -> Result<Machine> {
        let Some(name) = &self.architecture else { return Ok(Machine::UNKNOWN) };
        Machine::from_architecture_name(name).with_context(|| format!("can't use supplied machine {name}"))
    }
}

impl Lister for Objdump {
    const NAME: &'static str = "rcc objdump";

    fn enter_archive(&mut self, name: &[u8], out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&[b"In archive ", name, b":\n"].concat())
    }

    fn list(&mut self, member: &Member, out: &mut dyn Write) -> Result<()> {
        let mut file = match Records::of(member.bytes) {
            _ if self.is_raw => File::raw(member.bytes, self.machine),
            Some(records) => File { machine: self.machine, ..records.read(member.bytes)? },
            None => File::read(member.bytes)?,
        };
        file.shift(self.shift);
        self.unseen.retain(|name| file.sections.iter().all(|section| section.name != *name));
        // Reading a pipe or a device could wait for ever.
        let read_source = |path: &Path| path.is_file().then(|| std::fs::read(path).ok()).flatten();
        dump::dump(member.name, &file, &self.options, &read_source, out)
    }
}
