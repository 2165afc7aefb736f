//! A gcc command line, read into what it asks for.

pub mod debug;
pub mod language;
mod long_options;
pub mod options;
pub mod switches;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Result, bail, ensure};

use crate::args::{Arg, Given};
use crate::files::protected::Protected;
use crate::target::{ArmChoice, Dialect, Processor, System, Target};
use language::Language;
use long_options::translate_long_option;
use options::{Goal, Id, Query, TABLE};
use switches::{Switch, Switches};

/// The values of `-fuse-ld=` that gcc takes, and rcc's own name.
const LINKER_NAMES: &[&str] = &["bfd", "gold", "lld", "mold", "wild", "rcc"];

/// What g++ compiles first for `--compile-std-module`. The compiler finds them among its headers.
const STD_MODULE_SOURCES: [(&str, &str); 3] = [
    ("bits/stdc++.h", "c++-system-header"),
    ("bits/std.cc", "c++-system-module"),
    ("bits/std.compat.cc", "c++-system-module"),
];

pub struct Source {
    /// `-` is standard input.
    pub path: PathBuf,
    pub language: &'static Language,
}

/// Something whose place among the linker's inputs matters.
pub enum Input {
    Source(Source),
    File(PathBuf),
    /// `-lNAME`.
    Library(OsString),
    /// An argument of `-Wl,` or `-Xlinker`.
    LinkerWord(OsString),
}

pub struct Invocation {
    /// Whether rcc stands in for gcc or for g++.
    pub dialect: Dialect,
    /// The target before `-m32` or `-m64`.
    pub named_target: Target,
    /// As it was given, by `--target` or in the program's name.
    pub triple: Option<String>,
    pub target: Target,
    pub arm: ArmChoice,
    pub goal: Goal,
    pub inputs: Vec<Input>,
    pub output: Option<PathBuf>,
    pub sysroot: Option<PathBuf>,
    pub prefixes: Vec<PathBuf>,
    pub spec_files: Vec<PathBuf>,
    pub assembler_words: Vec<OsString>,
    pub queries: Vec<(Query, OsString)>,
    pub verbose: bool,
    pub dry_run: bool,
    pub switches: Switches,
    protected: OnceLock<Protected>,
}

impl Invocation {
    /// `triple` is the one in the program's name.
    pub fn parse(args: &[OsString], dialect: Dialect, triple: Option<&str>) -> Result<Invocation> {
        // `resolve_target` replaces it.
        let target = Target { processor: Processor::X86_64, system: System::Glibc };
        let mut invocation = Invocation {
            dialect,
            named_target: target,
            triple: triple.map(String::from),
            target,
            arm: ArmChoice::default(),
            goal: Goal::Link,
            inputs: Vec::new(),
            output: None,
            sysroot: None,
            prefixes: Vec::new(),
            spec_files: Vec::new(),
            assembler_words: Vec::new(),
            queries: Vec::new(),
            verbose: false,
            dry_run: false,
            switches: Switches::default(),
            protected: OnceLock::new(),
        };
        invocation.read_arguments(args)?;
        invocation.resolve_target()?;
        // Specs test these, as if gcc's driver had been given them.
        invocation.add_implied(&["-fno-lto".into()])?;
        if dialect == Dialect::Cxx && !invocation.switches.has_any(&["-static", "-static-libgcc"]) {
            invocation.add_implied(&["-shared-libgcc".into()])?;
        }
        Ok(invocation)
    }

    /// Adds options that the user did not type.
    pub fn add_implied(&mut self, args: &[OsString]) -> Result<()> {
        let typed_count = self.switches.iter().count();
        self.read_arguments(args)?;
        self.switches.iter_mut().skip(typed_count).for_each(|switch| switch.is_implied = true);
        Ok(())
    }

    /// Gives a meaning to each option that the table lacks: a spec file's, or else that of its short spelling.
    pub fn resolve_unknown_options(&mut self, is_in_spec_file: impl Fn(&Switch) -> bool) -> Result<()> {
        if !self.switches.iter().any(|switch| switch.id == Id::Unknown) {
            return Ok(());
        }
        for mut switch in std::mem::take(&mut self.switches).into_vec() {
            if switch.id == Id::Unknown && is_in_spec_file(&switch) {
                switch.id = Id::FromSpecFile;
            } else if switch.id == Id::Unknown
                && let Some(short) = translate_long_option(&switch.text)
            {
                // The compiler still sees what was typed, since it may have a long option of that name.
                self.read_arguments(&[short])?;
                if let Some(translated) = self.switches.iter_mut().last() {
                    translated.words = switch.words;
                }
                continue;
            }
            self.switches.push(switch);
        }
        Ok(())
    }

    fn read_arguments(&mut self, args: &[OsString]) -> Result<()> {
        let mut language = None;
        let mut index = 0;
        for arg in TABLE.parse(args) {
            match arg {
                Ok(Arg::Input(word)) => {
                    let path = PathBuf::from(word);
                    let language =
                        if language.is_some() { language } else { Language::of(&path, self.dialect)? };
                    self.inputs.push(match language {
                        Some(language) => Input::Source(Source { path, language }),
                        None => Input::File(path),
                    });
                }
                Ok(Arg::Option(given)) => {
                    index += given.words.len() - 1;
                    self.apply(given, &mut language)?;
                }
                Err(error) if TABLE.has_option(&args[index]) => return Err(error),
                Err(_) => self.switches.push(Switch::new_unknown(&args[index])),
            }
            index += 1;
        }
        self.resolve_standard_input()
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.inputs
            .iter()
            .filter_map(|input| if let Input::Source(source) = input { Some(source) } else { None })
    }

    /// The files named on the command line, sources or not.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.inputs.iter().filter_map(|input| match input {
            Input::Source(Source { path, .. }) | Input::File(path) => Some(path.as_path()),
            Input::Library(_) | Input::LinkerWord(_) => None,
        })
    }

    /// The same, as what no output may replace.
    pub fn protected(&self) -> &Protected {
        self.protected.get_or_init(|| Protected::new(self.files()))
    }

    /// The triple that was given, if that is not rcc's own name for the target.
    pub fn get_vendor_triple(&self) -> Option<&str> {
        self.triple.as_deref().filter(|triple| !Target::triples().contains(triple))
    }

    /// Whether commands are shown, so that the paths in them must outlast this run.
    pub fn is_traced(&self) -> bool {
        self.verbose || self.dry_run
    }

    fn apply(&mut self, given: Given<Id>, language: &mut Option<&'static Language>) -> Result<()> {
        let list = || {
            given.value.as_bytes().split(|&byte| byte == b',').map(|word| OsStr::from_bytes(word).to_owned())
        };
        let switch = Switch::new(given);
        match given.id {
            Id::Stop(goal) => self.goal = self.goal.min(goal),
            Id::Output if given.value.is_empty() => bail!("output filename may not be empty"),
            Id::Output => self.output = Some(given.path()),
            Id::Language if given.value == "none" => *language = None,
            Id::Language => *language = Some(Language::named(given.text()?)?),
            Id::Target => self.triple = Some(given.text()?.into()),
            Id::Sysroot => self.sysroot = Some(given.path()).filter(|root| root.parent().is_some()),
            Id::CompileStdModule => {
                for (index, (path, language)) in STD_MODULE_SOURCES.into_iter().enumerate() {
                    let source = Source { path: path.into(), language: Language::named(language)? };
                    self.inputs.insert(index, Input::Source(source));
                }
            }
            Id::Prefix => self.prefixes.push(given.path()),
            Id::Specs => self.spec_files.push(given.path()),
            Id::Verbose => self.verbose = true,
            Id::DryRun => self.dry_run = true,
            Id::Time => crate::report::timing::request(given.value)?,
            Id::SaveTemps if !matches!(given.text()?, "" | "cwd" | "obj") => return Err(given.invalid()),
            Id::Ask(query) => self.queries.push((query, given.value.into())),
            Id::AssemblerList => self.assembler_words.extend(list().filter(|word| !word.is_empty())),
            Id::AssemblerWord => self.assembler_words.push(given.value.into()),
            Id::LinkerList => self.inputs.extend(list().map(Input::LinkerWord)),
            Id::LinkerWord => self.inputs.push(Input::LinkerWord(given.value.into())),
            Id::Library => self.inputs.push(Input::Library(switch.text.clone())),
            Id::Unsupported => bail!("option '{}' is not supported", given.name),
            Id::UseLinker if !is_linker_name(given.value) => {
                bail!(
                    "unrecognized command-line option '{}'; it takes {}, and rcc's linker links for each",
                    switch.text.display(),
                    LINKER_NAMES.join(", ")
                )
            }
            Id::Compiler if given.name == "-W" => reject_misspelled_pass_through(&switch)?,
            Id::WordSize(_) | Id::SaveTemps | Id::Link | Id::UseLinker | Id::Ignored => {}
            Id::Compiler | Id::OtherCompiler | Id::Unknown | Id::FromSpecFile => {}
        }
        self.switches.push(switch);
        Ok(())
    }

    /// Standard input has no suffix to tell its language, except that `-E` takes it for C.
    fn resolve_standard_input(&mut self) -> Result<()> {
        for input in &mut self.inputs {
            if matches!(input, Input::File(path) if path == Path::new("-")) {
                ensure!(
                    self.goal == Goal::Preprocess,
                    "'-E' or '-x' required when input is from standard input"
                );
                *input = Input::Source(Source { path: "-".into(), language: Language::named("c")? });
            }
        }
        Ok(())
    }

    pub fn resolve_target(&mut self) -> Result<()> {
        self.named_target = match &self.triple {
            Some(triple) => triple.parse()?,
            None => Target::detect_host()?,
        };
        self.target = self.named_target;
        for switch in self.switches.iter() {
            if let Id::WordSize(processor) = switch.id {
                let target = self.named_target;
                ensure!(
                    target.processor.is_x86(),
                    "'{}' is for x86, but the target is {target}",
                    switch.name
                );
                self.target.processor = processor;
            }
        }
        if self.target.processor == Processor::Arm {
            self.arm =
                ArmChoice::read(self.switches.named(&["-m"]).filter_map(|switch| switch.text.to_str()))?;
        } else if let Some(switch) = self.switches.iter().find(is_for_arm) {
            bail!(
                "'{}' is for ARM, but the target is {}; add --target=arm-none-eabi or --target=arm-linux-gnueabihf",
                switch.text.display(),
                self.target
            );
        }
        let (option, system) = match self.switches.last_of(&["-mglibc", "-mmusl"]) {
            Some(option @ "-mmusl") => (option, System::Musl),
            Some(option) => (option, System::Glibc),
            None => return Ok(()),
        };
        ensure!(
            system == self.target.system,
            "'{option}' does not suit {}; --target chooses the C library",
            self.target
        );
        Ok(())
    }
}

/// clang also takes a linker's path.
fn is_linker_name(value: &OsStr) -> bool {
    let path = Path::new(value);
    LINKER_NAMES.iter().any(|&name| value == name) || path.is_absolute() && path.is_file()
}

/// `-Wl-z,now` would pass for a warning option, and the link would go on without it.
fn reject_misspelled_pass_through(switch: &Switch) -> Result<()> {
    let value = switch.value.to_string_lossy();
    let name = value.split('=').next().unwrap_or_default();
    let is_misspelled = match name.as_bytes() {
        [b'p', b',', ..] => false,
        [b'l' | b'L' | b'I' | b'1' | b'a' | b'A']
        | [b'l' | b'L' | b'I' | b'1' | b'a' | b'A', b'-' | b'.', ..] => true,
        _ => name.contains(','),
    };
    ensure!(
        !is_misspelled,
        "unrecognized command-line option '{}'; options for the linker follow '-Wl,' and those for the assembler '-Wa,'",
        switch.text.display()
    );
    Ok(())
}

fn is_for_arm(switch: &&Switch) -> bool {
    ["-marm", "-mthumb", "-mfpu=", "-mfloat-abi=", "-mcpu=cortex", "-mcpu=arm", "-march=arm"]
        .iter()
        .any(|start| switch.after(start).is_some())
}
