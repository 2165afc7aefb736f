//! GNU as's options, and the job that a command line describes.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use rcc_assembler::{
    ArmOptions, Compression, ListingOptions, Options, SectionSymbolUse, Warnings, X86Options,
};

use crate::args::{Arg, Given, Grammar, Table, expand_response_files, row};
use crate::target::{Processor, System, Target};

#[derive(Clone, Copy)]
pub enum Id {
    Output,
    Target,
    WordSize(Processor),
    ProcessorFlag,
    IncludeDir,
    DefineSymbol,
    DebugSource,
    Dwarf(u8),
    DebugPrefixMap,
    CompressDebug,
    NoCompressDebug,
    ExecutableStack(bool),
    Sframe,
    SectionSymbolUse,
    SubstituteSectionNames,
    KeepLocals,
    AlternateMacros,
    Warnings(Warnings),
    DependencyFile,
    Listing,
    Time,
    Ask(Question),
    Announce,
    StandardInput,
    Ignored,
    /// Any other value is not supported.
    OnlyDefault(&'static str),
    Unsupported,
}

/// An option that prints something in place of assembling.
#[derive(Clone, Copy)]
pub enum Question {
    Help,
    Version,
}

#[rustfmt::skip]
pub const TABLE: Table<Id> = Table { grammar: Grammar::Binutils, rows: &[
    row(&["-o FILE"], Id::Output, "Write the object to FILE (default a.out)"),
    row(&["--target=TRIPLE"], Id::Target, "Assemble for this target"),
    row(&["--32"], Id::WordSize(Processor::I386), "Assemble for i386"),
    row(&["--64"], Id::WordSize(Processor::X86_64), "Assemble for x86-64"),
    row(&["-m<SETTING>", "-O<LEVEL>"], Id::ProcessorFlag, "A processor setting, such as -mcpu=cortex-m3, or -O2 for shorter x86 encodings"),
    row(&["--m<SETTING>", "-O", "-n", "-q", "--fix-v4bx"], Id::ProcessorFlag, ""),
    row(&["-I DIR"], Id::IncludeDir, "Search DIR for .include and .incbin"),
    row(&["--defsym=NAME=VALUE"], Id::DefineSymbol, "Define an absolute symbol"),
    row(&["-g", "--gen-debug"], Id::DebugSource, "Describe the source in DWARF"),
    row(&["--gdwarf-2", "--gdwarf2"], Id::Dwarf(2), ""),
    row(&["--gdwarf-3"], Id::Dwarf(3), ""),
    row(&["--gdwarf-4"], Id::Dwarf(4), ""),
    row(&["--gdwarf-5"], Id::Dwarf(5), "The same, in this version of DWARF (2 to 5)"),
    row(&["--debug-prefix-map=OLD=NEW"], Id::DebugPrefixMap, "Rewrite paths in debug information"),
    row(&["--compress-debug-sections[=none|zlib|zlib-gnu|zstd]"], Id::CompressDebug, "Compress debug sections"),
    row(&["--nocompress-debug-sections"], Id::NoCompressDebug, ""),
    row(&["--gsframe[=no|yes]", "--gsframe-3"], Id::Sframe, "Write stack trace information in SFrame version 3"),
    row(&["--reloc-section-sym=all|internal|none"], Id::SectionSymbolUse, "Choose the local symbols that relocations replace with their section"),
    row(&["--sectname-subst"], Id::SubstituteSectionNames, "Replace %S in a section's name with the current section's"),
    row(&["--execstack"], Id::ExecutableStack(true), "Ask for an executable stack"),
    row(&["--noexecstack"], Id::ExecutableStack(false), "Say that the stack need not be executable"),
    row(&["-L", "--keep-locals"], Id::KeepLocals, "Keep .L labels in the symbol table"),
    row(&["--time[=FILE.json]"], Id::Time, "Show where the time went, or write it as a trace"),
    row(&["--statistics"], Id::Time, ""),
    row(&["--alternate"], Id::AlternateMacros, "Start in .altmacro mode"),
    row(&["-W", "--no-warn"], Id::Warnings(Warnings::Hide), "Hide warnings"),
    row(&["--warn"], Id::Warnings(Warnings::Report), ""),
    row(&["--fatal-warnings"], Id::Warnings(Warnings::Fatal), "Treat warnings as errors"),
    row(&["--MD=FILE"], Id::DependencyFile, "Write the files that were read to FILE, as a make rule"),
    row(&["-a<LETTERS>", "-a"], Id::Listing, "Print a listing, or with =FILE write it: l lines, s symbols, m macros, h source"),
    row(&["-v", "-V", "-version"], Id::Announce, "Print the version, then assemble"),
    row(&["--version"], Id::Ask(Question::Version), "Print the version"),
    row(&["--help", "--target-help"], Id::Ask(Question::Help), "Print this text"),
    row(&["--"], Id::StandardInput, ""),
    // These change nothing in a little-endian ELF object.
    row(&["-EL", "--divide", "-D", "-f", "-J", "-k", "-K", "-Q FLAG", "-s", "-w", "-X"], Id::Ignored, ""),
    row(&["--hash-size=N", "--reduce-memory-overheads", "--no-info", "--traditional-format"], Id::Ignored, ""),
    row(&["--no-pad-sections", "--info", "--nocpp"], Id::Ignored, ""),
    row(&["--generate-missing-build-notes=WHEN", "--elf-stt-common=WHEN"], Id::OnlyDefault("no"), ""),
    row(&["--size-check=LEVEL"], Id::OnlyDefault("error"), ""),
    row(&["--gdwarf-cie-version=N"], Id::OnlyDefault("1"), ""),
    row(&["--multibyte-handling=HOW"], Id::OnlyDefault("allow"), ""),
    row(&["--x32", "-EB", "--scfi=MODE", "-R", "-M", "--mri", "-Z", "--gstabs", "--gstabs+"], Id::Unsupported, ""),
    row(&["--gdwarf-sections", "--strip-local-absolute", "--fdpic"], Id::Unsupported, ""),
    row(&["--listing-lhs-width=N", "--listing-lhs-width2=N", "--listing-rhs-width=N", "--listing-cont-lines=N"], Id::Unsupported, ""),
]};

/// One run of the assembler.
pub struct Job {
    pub target: Target,
    /// `-` is standard input.
    pub inputs: Vec<PathBuf>,
    pub output: PathBuf,
    pub options: Options,
    pub dependency_file: Option<PathBuf>,
    pub listing_file: Option<PathBuf>,
    pub announce: bool,
    pub question: Option<Question>,
}

impl Job {
    pub fn parse(args: &[OsString], target: Option<Target>) -> Result<Job> {
        let mut job = Job {
            target: target.unwrap_or(Target {
                processor: Processor::HOST.unwrap_or(Processor::X86_64),
                system: System::Glibc,
            }),
            inputs: Vec::new(),
            output: "a.out".into(),
            options: Options { may_read_ahead: true, ..Options::default() },
            dependency_file: None,
            listing_file: None,
            announce: false,
            question: None,
        };
        let mut flags = Vec::new();
        let mut has_named_target = target.is_some();
        for arg in TABLE.parse(&expand_response_files(args)?) {
            match arg? {
                Arg::Input(path) => job.inputs.push(path.into()),
                Arg::Option(given) => {
                    has_named_target |= matches!(given.id, Id::Target | Id::WordSize(_));
                    job.apply(given, &mut flags)?;
                }
            }
        }
        if !has_named_target {
            Processor::get_host()?;
        }
        if job.inputs.is_empty() {
            job.inputs.push("-".into());
        }
        job.options.target = match job.target.processor {
            Processor::I386 => rcc_assembler::Target::I386(X86Options { flags }),
            Processor::X86_64 => rcc_assembler::Target::X86_64(X86Options { flags }),
            Processor::Arm => rcc_assembler::Target::Arm(ArmOptions { flags }),
        };
        Ok(job)
    }

    fn apply(&mut self, given: Given<Id>, processor_flags: &mut Vec<String>) -> Result<()> {
        let options = &mut self.options;
        let pair = || given.value.as_bytes().split_once_str("=").ok_or_else(|| given.invalid());
        match given.id {
            Id::Output => self.output = given.path(),
            Id::Target => self.target = given.text()?.parse()?,
            Id::WordSize(_) if !self.target.processor.is_x86() => {
                bail!("'{}' is for x86, but the target is {}", given.name, self.target)
            }
            Id::WordSize(processor) => self.target.processor = processor,
            Id::ProcessorFlag => processor_flags.push(given.name.replace("--m", "-m") + given.text()?),
            Id::IncludeDir => options.include_dirs.push(given.path()),
            Id::DefineSymbol => {
                let (name, value) = pair()?;
                let value = value
                    .to_str()
                    .ok()
                    .and_then(crate::args::number::parse)
                    .ok_or_else(|| given.invalid())?;
                options.symbols.push((name.to_vec(), value));
            }
            Id::DebugSource => options.debug_source = true,
            Id::Dwarf(version) => {
                options.debug_source = true;
                options.dwarf_version = Some(version);
            }
            Id::DebugPrefixMap => {
                let (old, new) = pair()?;
                options.debug_prefix_map.push((OsStr::from_bytes(old).into(), OsStr::from_bytes(new).into()));
            }
            Id::CompressDebug => {
                options.debug_compression = match given.text()? {
                    "none" => None,
                    "" | "zlib" | "zlib-gabi" => Some(Compression::Zlib),
                    "zlib-gnu" => Some(Compression::ZlibGnu),
                    "zstd" => Some(Compression::Zstd),
                    _ => return Err(given.invalid()),
                }
            }
            Id::NoCompressDebug => options.debug_compression = None,
            Id::ExecutableStack(executable) => options.executable_stack = Some(executable),
            Id::Time => crate::report::timing::request(given.value)?,
            Id::KeepLocals => options.keep_locals = true,
            Id::Sframe => {
                options.sframe = Some(match given.text()? {
                    "" | "yes" => true,
                    "no" => false,
                    _ => return Err(given.invalid()),
                })
            }
            Id::SectionSymbolUse => {
                options.section_symbol_use = match given.text()? {
                    "all" => SectionSymbolUse::All,
                    "internal" => SectionSymbolUse::InternalLabels,
                    "none" => SectionSymbolUse::None,
                    _ => return Err(given.invalid()),
                }
            }
            Id::SubstituteSectionNames => options.substitutes_section_names = true,

            Id::AlternateMacros => options.alternate_macros = true,
            Id::Warnings(warnings) => options.warnings = warnings,
            Id::DependencyFile => self.dependency_file = Some(given.path()),
            Id::Listing => {
                let (letters, file) =
                    pair().map_or((given.value.as_bytes(), None), |(letters, file)| (letters, Some(file)));
                self.listing_file =
                    file.map(|file| OsStr::from_bytes(file).into()).or(self.listing_file.take());
                read_listing_letters(letters, options.listing.get_or_insert_default())
                    .ok_or_else(|| given.invalid())?;
            }
            Id::Ask(question) => self.question = Some(question),
            Id::Announce => self.announce = true,
            Id::StandardInput => self.inputs.push("-".into()),
            Id::Ignored => {}
            Id::OnlyDefault(default) if given.value == default => {}
            Id::Unsupported | Id::OnlyDefault(_) => {
                bail!("option '{}' is not supported", given.words[0].display())
            }
        }
        Ok(())
    }
}

fn read_listing_letters(letters: &[u8], listing: &mut ListingOptions) -> Option<()> {
    let defaults: &[u8] = if letters.iter().any(|letter| b"hls".contains(letter)) { b"" } else { b"hls" };
    for letter in letters.iter().chain(defaults) {
        *match letter {
            b'l' => &mut listing.has_lines,
            b's' => &mut listing.has_symbols,
            b'm' => &mut listing.has_expansions,
            b'h' => &mut listing.has_compiled_source,
            b'c' => &mut listing.omits_skipped,
            b'd' => &mut listing.omits_debugging,
            b'n' => &mut listing.omits_headings,
            _ => return None,
        } = true;
    }
    Some(())
}
