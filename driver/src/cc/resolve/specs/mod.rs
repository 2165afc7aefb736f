//! gcc's spec files, which redefine named parts of the stages' command lines.
//!
//! Every name starts out with a built-in meaning, which a [`Context`] supplies as code. A file can rename
//! that meaning, add to it or replace it with text in gcc's spec language.
//!
//! gcc reads the files itself for the stages that it runs or describes. This interpreter serves builds from
//! assembly alone, which start no process, and clang.

mod conditions;
mod expand;
mod functions;

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};

use crate::cc::parse::Source;
use crate::cc::parse::switches::Switch;
use crate::cc::resolve::{Need, Toolchain};
use crate::files::lookup::Lookup;
use crate::files::protected;
use crate::target::Package;
pub use expand::Expansion;

const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy)]
pub enum Stage {
    Compile,
    Assemble,
    Link,
}

/// For each [`Stage`], the parts of gcc's own driver that rcc has no counterpart for.
#[rustfmt::skip]
const DRIVER_INTERNALS: [&[&str]; 3] = [
    &["cc1_cpu", "cpp_debug_options", "subtarget_cpp_spec", "sysroot_hdrs_suffix_spec", "trad_capable_cpp"],
    &[
        "asm_cpu_spec", "asm_debug", "asm_debug_option", "asm_final", "asm_options", "invoke_as",
        "subtarget_asm_float_spec", "subtarget_extra_asm_spec",
    ],
    &[
        "md_startfile_prefix", "md_startfile_prefix_1", "multilib", "multilib_defaults", "multilib_exclusions",
        "multilib_extra", "multilib_matches", "multilib_options", "multilib_reuse", "post_link",
        "startfile_prefix_spec", "sysroot_spec", "sysroot_suffix_spec",
    ],
];

/// Something that only the compiler's own driver can evaluate. The caller asks that, if it is installed.
#[derive(Debug)]
pub struct NeedsCompiler(pub String);

impl fmt::Display for NeedsCompiler {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} needs a gcc that is configured for the target", self.0)
    }
}

impl std::error::Error for NeedsCompiler {}

#[derive(Clone)]
enum Piece {
    BuiltIn(String),
    Text(String),
}

#[derive(Clone, Default)]
pub struct Specs {
    redefined: HashMap<String, Vec<Piece>>,
}

/// What expansion needs from the stage whose command line is being made.
pub trait Context {
    fn toolchain(&self) -> &Toolchain<'_>;

    /// The source whose stage this is.
    fn get_source(&self) -> Option<&Source> {
        None
    }

    /// The words of a part that no file has replaced.
    fn built_in(&mut self, _name: &str) -> Result<Vec<OsString>> {
        Ok(Vec::new())
    }

    /// `NAME%s`: the path of a support file, or the name itself if there is none.
    fn support_file(&mut self, name: &OsStr) -> Result<OsString> {
        Ok(self.toolchain().locate(name, Need::Lasting)?.map_or(name.into(), |file| file.into_path().into()))
    }

    /// `%:replace-outfile` and `%:remove-outfile`.
    fn replace_input(&mut self, _old: &OsStr, _new: Option<&OsStr>) {}
}

impl Context for &Toolchain<'_> {
    fn toolchain(&self) -> &Toolchain<'_> {
        self
    }
}

pub struct SourceContext<'a> {
    pub toolchain: &'a Toolchain<'a>,
    pub source: &'a Source,
}

impl Context for SourceContext<'_> {
    fn toolchain(&self) -> &Toolchain<'_> {
        self.toolchain
    }

    fn get_source(&self) -> Option<&Source> {
        Some(self.source)
    }
}

impl Specs {
    /// Reads the files that the command line names.
    pub fn read(toolchain: &Toolchain) -> Result<Specs> {
        Specs::default().include_named_files(toolchain)
    }

    /// The same, on top of the `specs` file of gcc's installation, if it has one.
    pub fn read_with_installed(toolchain: &Toolchain) -> Result<Option<Specs>> {
        let target = toolchain.invocation.target;
        let gcc = toolchain.libraries().gcc.as_ref().filter(|gcc| gcc.triple.parse().ok() == Some(target));
        let Some(path) = gcc.map(|gcc| gcc.path.join("specs")).filter(|path| path.is_present()) else {
            return Ok(None);
        };
        let mut specs = Specs::default();
        specs.include(&path, toolchain, 0)?;
        specs.include_named_files(toolchain).map(Some)
    }

    fn include_named_files(mut self, toolchain: &Toolchain) -> Result<Specs> {
        for name in &toolchain.invocation.spec_files {
            self.include(name, toolchain, 0)?;
        }
        Ok(self)
    }

    /// Fails with [`NeedsCompiler`] if a file redefines a part of gcc's driver that affects `stage`.
    pub fn require_supported(&self, stage: Stage) -> Result<()> {
        let names = DRIVER_INTERNALS[stage as usize];
        match names.iter().find(|&&name| self.redefined.contains_key(name)) {
            Some(name) => bail!(NeedsCompiler(format!("the spec '{name}'"))),
            None => Ok(()),
        }
    }

    pub fn is_redefined(&self, name: &str) -> bool {
        self.redefined.contains_key(name)
    }

    /// Whether a condition in any part mentions the option, which makes it a valid one.
    pub fn tests_option(&self, switch: &Switch) -> bool {
        self.redefined.values().flatten().any(|piece| match piece {
            Piece::Text(text) => conditions::list_patterns(text).any(|pattern| pattern.matches(switch)),
            Piece::BuiltIn(_) => false,
        })
    }

    /// The options that the files add to the command line and delete from it.
    pub fn expand_self_spec(&self, mut toolchain: &Toolchain) -> Result<Expansion> {
        expand::expand_part(self, "self_spec", &mut toolchain)
    }

    /// The words of the part called `name`.
    pub fn expand(&self, name: &str, context: &mut dyn Context) -> Result<Vec<OsString>> {
        Ok(expand::expand_part(self, name, context)?.arguments)
    }

    fn include(&mut self, name: &Path, toolchain: &Toolchain, depth: usize) -> Result<()> {
        ensure!(depth < MAX_DEPTH, "spec files are included more than {MAX_DEPTH} deep");
        let path = find(name, toolchain);
        let target = toolchain.invocation.target;
        let bytes = std::fs::read(&path).with_context(|| {
            let advice =
                format!(" (newlib's are in the Debian package {})", target.debian_package(Package::CLibrary));
            format!(
                "cannot read spec file '{}'{}",
                name.display(),
                if target.is_linux() { "" } else { &advice }
            )
        })?;
        protected::spare(&path);
        ensure!(
            !bytes.contains(&0),
            "{}: the file holds zero bytes; if it is UTF-16, save it as UTF-8",
            path.display()
        );
        let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n");
        let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..).peekable();
        while let Some((line, number)) = lines.next() {
            let outcome = match line.split_whitespace().collect::<Vec<_>>()[..] {
                [] => Ok(()),
                [first, ..] if first.starts_with('#') => Ok(()),
                ["%rename", old, new] => {
                    self.redefined.insert(new.into(), self.pieces(old));
                    Ok(())
                }
                [directive @ ("%include" | "%include_noerr"), file] => {
                    let file = Path::new(file.trim_matches(['<', '>']));
                    let is_read = directive == "%include" || find(file, toolchain).is_present();
                    if is_read { self.include(file, toolchain, depth + 1) } else { Ok(()) }
                }
                _ => {
                    let body = std::iter::from_fn(|| lines.next_if(|(line, _)| !line.is_empty()));
                    self.define(line, body.map(|(line, _)| line))
                }
            };
            outcome.with_context(|| format!("{}:{number}", path.display()))?;
        }
        Ok(())
    }

    fn define<'a>(&mut self, heading: &'a str, body: impl Iterator<Item = &'a str>) -> Result<()> {
        let Some((name, rest)) = heading.strip_prefix('*').and_then(|heading| heading.split_once(':')) else {
            ensure!(
                !heading.starts_with(['.', '@']),
                "'{heading}' defines the commands for a language, and rcc runs only gcc's own"
            );
            bail!("expected '*NAME:', '%rename' or '%include', but found '{heading}'");
        };
        let mut text = String::new();
        for line in [rest].into_iter().chain(body) {
            let line = line.split('#').next().unwrap_or(line);
            text += &line.strip_suffix('\\').map_or_else(|| format!("{line}\n"), String::from);
        }
        ensure!(!text.contains(char::REPLACEMENT_CHARACTER), "the spec '{name}' is not UTF-8");
        let (mut pieces, text) = match text.trim().strip_prefix('+') {
            Some(addition) => (self.pieces(name), addition),
            None => (Vec::new(), text.trim()),
        };
        pieces.push(Piece::Text(text.into()));
        self.redefined.insert(name.into(), pieces);
        Ok(())
    }

    fn pieces(&self, name: &str) -> Vec<Piece> {
        self.redefined.get(name).cloned().unwrap_or_else(|| vec![Piece::BuiltIn(name.into())])
    }
}

fn find(name: &Path, toolchain: &Toolchain) -> PathBuf {
    toolchain.libraries().locate(name).unwrap_or_else(|| name.into())
}
