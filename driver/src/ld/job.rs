//! What an ld command line asks for, and the readers of its options' values.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use bstr::{BString, ByteSlice};
use object::elf::{DT_AUXILIARY, DT_FILTER};
use rcc_linker::options::{BuildId, Input, InputState, OutputKind, Paging, Strip};
use rcc_linker::{Emulation, Options};

use super::table::TABLE;
use crate::args::{Arg, Given, expand_response_files};
use crate::target::Target;

/// What an option does to the job.
#[derive(Clone, Copy)]
pub struct Action(pub fn(&mut Job, &Value) -> Result<()>);

pub type Value<'a> = Given<'a, Action>;

/// An option that prints something about the linker itself.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Question {
    Banner,
    Emulations,
    Script,
    Format,
    Sysroot,
    Version,
    Help,
}

#[derive(Default)]
pub struct Job {
    pub options: Options,
    pub state: InputState,
    pub saved_states: Vec<InputState>,
    pub question: Option<Question>,
    pub map_file: Option<PathBuf>,
    pub dependency_file: Option<PathBuf>,
    pub is_quiet: bool,
    pub unknown_keywords: usize,
    /// The value of the last `--time` or `--stats`.
    pub timing_request: Option<OsString>,
    /// The files of `--remap-inputs-file`.
    pub remapping_files: Vec<PathBuf>,
}

impl Job {
    pub fn parse(args: &[OsString], target: Option<Target>) -> Result<Self> {
        let mut job = Self::default();
        job.options.is_last_job = true;
        target.into_iter().try_for_each(|target| job.set_emulation(target.emulation()))?;
        for arg in TABLE.parse(&expand_response_files(args)?) {
            match arg? {
                Arg::Input(path) => job.options.inputs.push(Input::File(path.into(), job.state)),
                Arg::Option(given) => given.id.0(&mut job, &given)?,
            }
        }
        ensure!(
            job.unknown_keywords == 0 || !job.options.checks.fatal_warnings,
            "warnings are treated as errors"
        );
        if let Some(destination) = &job.timing_request {
            crate::report::timing::request(destination)?;
        }
        if job.options.sections.no_section_headers {
            ensure!(
                job.options.kind != OutputKind::Relocatable && !job.options.sections.emit_relocations,
                "-r or -q and -z nosectionheader may not be used together"
            );
            job.options.symbols.strip = Strip::All;
        }
        let is_filter =
            job.options.dynamic.string_entries.iter().any(|(tag, _)| [DT_FILTER, DT_AUXILIARY].contains(tag));
        ensure!(
            !is_filter || job.options.kind == OutputKind::Shared,
            "-F and -f may not be used without -shared"
        );
        if let (Some(common), Some(max)) =
            (job.options.layout.common_page_size, job.options.layout.max_page_size)
        {
            ensure!(common <= max, "common page size ({common:#x}) > maximum page size ({max:#x})");
        }
        if job.options.dynamic.run_paths.is_empty() {
            let from_environment = std::env::var_os("LD_RUN_PATH").filter(|paths| !paths.is_empty());
            job.options.dynamic.run_paths.extend(from_environment.map(|paths| paths.as_bytes().into()));
        }
        let from_environment = std::env::var_os("LD_LIBRARY_PATH");
        job.options
            .search
            .dependency_directories
            .extend(from_environment.iter().flat_map(std::env::split_paths));
        Ok(job)
    }

    pub fn ask(&mut self, question: Question) {
        self.question = self.question.max(Some(question));
    }

    pub fn has_script(&self) -> bool {
        self.options.inputs.iter().any(|input| matches!(input, Input::Script(..)))
    }

    pub fn named_files(&self) -> impl Iterator<Item = &Path> {
        self.options.inputs.iter().filter_map(|input| match input {
            Input::File(path, _) | Input::Script(path, _) | Input::SymbolsOf(path) => Some(path.as_path()),
            _ => None,
        })
    }

    /// Whether some `-l` could find a file of this name. A link that fails early has not looked.
    pub fn may_be_library(&self, path: &Path) -> bool {
        let file = path.file_name().unwrap_or_default().as_bytes();
        let stem =
            file.strip_prefix(b"lib").and_then(|rest| rest.strip_suffix(b".a").or(rest.strip_suffix(b".so")));
        self.options.inputs.iter().any(|input| {
            matches!(input, Input::Library(name, _) if Some(name.as_bytes()) == stem || name.as_bytes().strip_prefix(b":") == Some(file))
        })
    }

    /// Where the map goes, if not to standard output. A folder takes `PROGRAM.map`, and `%` stands for the program.
    pub fn map_path(&self, program: &Path) -> Option<PathBuf> {
        let path = self.map_file.as_deref().filter(|path| *path != Path::new("-"))?;
        let pieces: [&[u8]; 3] = match path.as_os_str().as_bytes().split_once_str("%") {
            Some((before, after)) => {
                [before, program.as_os_str().as_bytes(), if after.is_empty() { b".map" } else { after }]
            }
            None if path.is_dir() => {
                return Some(path.join(program.file_name()?).with_added_extension("map"));
            }
            None => return Some(path.to_owned()),
        };
        Some(OsStr::from_bytes(&pieces.concat()).into())
    }

    pub fn set_emulation(&mut self, name: &str) -> Result<()> {
        let known = Emulation::ALL.into_iter().find(|emulation| emulation.name() == name);
        let names = || Emulation::ALL.map(Emulation::name).join(" ");
        self.options.emulation =
            Some(known.ok_or_else(|| {
                anyhow!("unrecognised emulation mode: {name}; the emulations are {}", names())
            })?);
        Ok(())
    }

    pub fn set_kind(&mut self, kind: OutputKind) -> Result<()> {
        let kinds = [self.options.kind, kind];
        match kinds {
            [OutputKind::Relocatable, OutputKind::FixedAddress] => {}
            _ if kinds.contains(&OutputKind::Relocatable) && kinds.contains(&OutputKind::Shared) => {
                bail!("-r and -shared may not be used together")
            }
            _ if kinds.contains(&OutputKind::Relocatable) && kinds.contains(&OutputKind::Pie) => {
                bail!("-r and -pie may not be used together")
            }
            _ => self.options.kind = kind,
        }
        Ok(())
    }

    pub fn set_paging(&mut self, paging: Paging) {
        (self.options.layout.paging, self.state.static_only) =
            (paging, paging != Paging::Paged || self.state.static_only);
    }

    pub fn set_optimization_level(&mut self, level: u64) {
        self.options.sections.no_merge = level == 0;
        self.options.sections.merge_tails = level >= 2;
    }

    pub fn add_remapping(&mut self, value: &Value) -> Result<()> {
        let (pattern, file) = value.value.as_bytes().split_once_str("=").ok_or_else(|| value.invalid())?;
        self.options.search.remappings.push((pattern.into(), OsStr::from_bytes(file).into()));
        Ok(())
    }

    /// Each line holds a pattern and a file, separated by blanks or `=`. `#` starts a comment.
    pub fn read_remappings(&mut self, value: &Value) -> Result<()> {
        let path = value.path();
        let text =
            std::fs::read(&path).with_context(|| format!("cannot open remap file {}", path.display()))?;
        for (line, line_number) in text.lines().zip(1..) {
            let entry = line.split_once_str("#").map_or(line, |(entry, _comment)| entry);
            match Vec::from_iter(entry.fields_with(|character| character == '=' || character.is_whitespace()))
                [..]
            {
                [] => {}
                [pattern, file] => {
                    self.options.search.remappings.push((pattern.into(), OsStr::from_bytes(file).into()))
                }
                _ => bail!(
                    "{}:{line_number}: malformed remap file entry: expected a pattern and a file",
                    path.display()
                ),
            }
        }
        self.remapping_files.push(path);
        Ok(())
    }

    pub fn add_run_path(&mut self, value: &Value) {
        let (path, paths) = (value.bytes(), &mut self.options.dynamic.run_paths);
        if !paths.iter().any(|known| *known == path || known.split_str(":").any(|folder| folder == path)) {
            paths.push(path);
        }
    }

    pub fn set_input_format(&mut self, value: &Value) -> Result<()> {
        let format = value.text()?;
        self.state.raw = format == "binary";
        ensure!(
            self.state.raw
                || format == "default"
                || Emulation::ALL.iter().any(|known| known.format() == format),
            value.invalid()
        );
        Ok(())
    }

    pub fn set_unresolved(&mut self, value: &Value) -> Result<()> {
        let (in_objects, in_libraries) = value.choose(&[
            ("ignore-all", (true, true)),
            ("report-all", (false, false)),
            ("ignore-in-object-files", (true, false)),
            ("ignore-in-shared-libs", (false, true)),
        ])?;
        (self.options.checks.allow_undefined, self.options.checks.allow_library_undefined) =
            (Some(in_objects), Some(in_libraries));
        Ok(())
    }

    /// `-Ttext` and its kin move a section, and any segment that the script names after it.
    /// Solaris's list may start with `P,`.
    pub fn add_later_directories(&mut self, value: &Value) {
        let list = value.value.as_bytes();
        let list = OsStr::from_bytes(list.strip_prefix(b"P,").unwrap_or(list));
        self.options.search.later_directories = std::env::split_paths(list).collect();
    }

    pub fn set_start(&mut self, name: &str, value: &Value) -> Result<()> {
        let (layout, address) = (&mut self.options.layout, value.address(value.text()?)?);
        layout.segment_starts.push((name.into(), address));
        if !name.ends_with("-segment") {
            layout.section_starts.push((format!(".{name}").into(), address));
        }
        Ok(())
    }

    pub fn set_section_start(&mut self, value: &Value) -> Result<()> {
        let (name, address) = value.text()?.rsplit_once('=').ok_or_else(|| value.invalid())?;
        self.options.layout.section_starts.push((name.into(), value.address(address)?));
        Ok(())
    }
}

impl Value<'_> {
    pub fn bytes(&self) -> BString {
        self.value.as_bytes().into()
    }

    pub fn choose<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        let found = choices.iter().find(|(name, _)| self.value == *name).map(|&(_, choice)| choice);
        found.ok_or_else(|| {
            let names: Vec<_> =
                choices.iter().map(|(name, _)| *name).filter(|name| !name.is_empty()).collect();
            anyhow!("{}; the choices are {}", self.invalid(), names.join(", "))
        })
    }

    pub fn number(&self) -> Result<u64> {
        crate::args::number::parse(self.text()?).map(i64::cast_unsigned).ok_or_else(|| self.invalid())
    }

    /// Addresses on ld's command line are hexadecimal, with or without `0x`.
    fn address(&self, text: &str) -> Result<u64> {
        let digits = text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text);
        u64::from_str_radix(digits, 16)
            .ok()
            .with_context(|| format!("invalid hex number `{text}' for '{}'", self.name))
    }

    /// Replaces `%XX` and the named escapes, which carry JSON through shells and `-Wl,`.
    pub fn decode_package_metadata(&self) -> Option<BString> {
        const NAMED: [(&str, u8); 5] = [
            ("%[comma]", b','),
            ("%[lbrace]", b'{'),
            ("%[quot]", b'"'),
            ("%[rbrace]", b'}'),
            ("%[space]", b' '),
        ];
        let mut rest = self.value.as_bytes();
        let mut decoded = BString::default();
        while let Some(&first) = rest.first() {
            let get_digit = |index: usize| char::from(*rest.get(index)?).to_digit(16);
            let (length, byte) = match NAMED.iter().find(|(name, _)| rest.starts_with_str(name)) {
                Some(&(name, byte)) => (name.len(), byte),
                None if let (b'%', Some(high), Some(low)) = (first, get_digit(1), get_digit(2)) => {
                    (3, (high << 4 | low) as u8)
                }
                None => (1, first),
            };
            decoded.push(byte);
            rest = &rest[length..];
        }
        (!decoded.is_empty()).then_some(decoded)
    }

    pub fn build_id(&self) -> Result<Option<BuildId>> {
        Ok(Some(match self.text()? {
            "none" => return Ok(None),
            "" | "fast" | "tree" => BuildId::Fast,
            "xx" => BuildId::Xxhash,
            "md5" => BuildId::Md5,
            "sha1" => BuildId::Sha1,
            "uuid" => BuildId::Random,
            text => {
                let digits = text.strip_prefix("0x").unwrap_or_default().replace(['-', ':'], "");
                let byte = |at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
                let bytes: Option<Vec<_>> = (0..digits.len()).step_by(2).map(byte).collect();
                BuildId::Given(bytes.filter(|bytes| !bytes.is_empty()).ok_or_else(|| self.invalid())?)
            }
        }))
    }
}

/// An `Action` from a statement about the job, its options and the value.
macro_rules! act {
    (|$job:pat_param, $value:pat_param| $body:expr) => {
        $crate::ld::job::Action(|$job, $value| {
            $body;
            Ok(())
        })
    };
}

/// An `Action` that sets one of the linker's options, perhaps from the value.
macro_rules! set {
    ($value:ident => $($field:ident).+ = $new:expr) => { act!(|job, $value| job.options.$($field).+ = $new) };
    ($($field:ident).+ = $new:expr) => { act!(|job, _| job.options.$($field).+ = $new) };
}

/// An `Action` that adds the option's value to a list, through one of `Value`'s readers.
macro_rules! add {
    ($($field:ident).+, $reader:ident) => {
        act!(|job, value| job.options.$($field).+.push(value.$reader()))
    };
}

pub(super) use {act, add, set};

/// For options that cannot change the output.
pub const IGNORE: Action = Action(|_, _| Ok(()));

pub const REFUSE: Action = Action(|_, value| bail!("option '{}' is not supported", value.name));
