//! The names of a source's object, intermediate files and side files, by gcc's rules.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Place;
use crate::args::shell::{joined, words};
use crate::cc::parse::options::Goal;
use crate::cc::parse::{Invocation, Source};
use crate::cc::resolve::Toolchain;

pub struct Names<'a> {
    toolchain: &'a Toolchain<'a>,
    source: &'a Path,
    /// How many other objects of this build have the name of this source's.
    namesakes: usize,
    /// A side file's name is these two and a suffix: `obj/` and `x`, or `obj/prog-` and `a`.
    prefix: OsString,
    stem: OsString,
}

impl<'a> Names<'a> {
    pub fn new(toolchain: &'a Toolchain, source: &'a Source, namesakes: &mut Namesakes) -> Self {
        let invocation = toolchain.invocation;
        let switches = &invocation.switches;
        let output =
            invocation.output.as_deref().filter(|path| !matches!(path.to_str(), Some("-" | "/dev/null")));
        let folder = output.and_then(Path::parent).filter(|_| !switches.has("-save-temps=cwd"));
        let mut prefix = folder.map(|folder| folder.join("").into_os_string()).unwrap_or_default();
        let mut stem = stem_of(&source.path).to_owned();
        if invocation.goal == Goal::Link {
            let name = output.and_then(Path::file_name).map_or(Path::new("a.out"), Path::new);
            let has_usual_suffix = name == "a.out" || name.extension().is_some_and(|suffix| suffix == "exe");
            let program = if has_usual_suffix { stem_of(name) } else { name.as_os_str() };
            if program != stem || invocation.files().nth(1).is_some() {
                prefix = joined(joined(prefix, program), "-");
            }
        } else if let Some(output) = output {
            stem = stem_of(output).to_owned();
        }
        let given = |name| switches.named(&[name]).next_back().map(|switch| switch.value.clone());
        let prefix = given("-dumpdir").unwrap_or(prefix);
        if let Some(base) = given("-dumpbase") {
            let suffix = given("-dumpbase-ext").unwrap_or_default();
            stem = base
                .to_string_lossy()
                .strip_suffix(&*suffix.to_string_lossy())
                .map_or(base.clone(), OsString::from);
        }
        let namesakes = namesakes.count(intermediate_name(&source.path, "o"), invocation);
        Names { toolchain, source: &source.path, namesakes, prefix, stem }
    }

    pub fn side_file(&self, suffix: &str) -> PathBuf {
        joined(joined(&self.prefix, &self.stem), format!(".{suffix}")).into()
    }

    /// The options that make gcc name its side files as if it had been given the real output.
    pub fn dump_options(&self) -> Vec<OsString> {
        let suffix = self.source.extension().map(|suffix| joined(".", suffix)).unwrap_or_default();
        let mut options = words!["-dumpdir", &self.prefix, "-dumpbase", joined(&self.stem, &suffix)];
        if !suffix.is_empty() {
            options.extend(words!["-dumpbase-ext", suffix]);
        }
        options
    }

    /// The file that holds the `.dwo` sections. With clang's `-gsplit-dwarf=single` it is the object, if that is kept.
    pub fn get_split_dwarf_file(&self) -> Option<PathBuf> {
        let Invocation { switches, goal, .. } = self.toolchain.invocation;
        let options = ["-gsplit-dwarf", "-gsplit-dwarf=split", "-gsplit-dwarf=single", "-gno-split-dwarf"];
        match switches.last_of(&options)? {
            "-gno-split-dwarf" => None,
            "-gsplit-dwarf=single" if *goal == Goal::Object => Some(self.named_output()),
            _ => Some(self.side_file("dwo")),
        }
    }

    pub fn dependency_file(&self) -> PathBuf {
        self.toolchain
            .invocation
            .output
            .as_ref()
            .map_or_else(|| self.side_file("d"), |output| output.with_extension("d"))
    }

    /// What `-c` would write, which is also the target of the dependency rule.
    pub fn named_output(&self) -> PathBuf {
        self.toolchain.invocation.output.clone().unwrap_or_else(|| joined(stem_of(self.source), ".o").into())
    }

    pub fn object(&self) -> Result<Place> {
        match self.toolchain.invocation.goal {
            Goal::Object => Ok(Place::File(self.named_output())),
            _ => self.intermediate("o"),
        }
    }

    pub fn assembly(&self) -> Result<Place> {
        self.intermediate("s")
    }

    fn intermediate(&self, suffix: &str) -> Result<Place> {
        let invocation = self.toolchain.invocation;
        if invocation.switches.last_value("-save-temps").is_some() {
            return Ok(Place::File(self.side_file(suffix)));
        }
        let name = intermediate_name(self.source, suffix);
        let looks_like_option = matches!(name.as_encoded_bytes(), [b'-' | b'@', ..]);
        let folder = if invocation.is_traced() {
            self.toolchain.lasting_folder()?.scratch(self.namesakes)?
        } else if self.namesakes > 0 || looks_like_option {
            format!("/rcc/{}", self.namesakes).into()
        } else {
            PathBuf::new()
        };
        Ok(Place::Memory(folder.join(name)))
    }
}

/// Counts the objects of each name, since those that are only in memory must not be taken for each other or for files.
#[derive(Default)]
pub struct Namesakes(BTreeMap<OsString, usize>);

impl Namesakes {
    /// Adds an object, and tells how many had its name before.
    fn count(&mut self, name: OsString, invocation: &Invocation) -> usize {
        if self.0.is_empty() {
            self.0.extend(invocation.files().filter_map(Path::file_name).map(|name| (name.into(), 1)));
        }
        let count = self.0.entry(name).or_default();
        std::mem::replace(count, *count + 1)
    }
}

/// Messages and maps show this name, so it says which source the object came from.
fn intermediate_name(source: &Path, suffix: &str) -> OsString {
    joined(source.file_name().filter(|&name| name != "-").unwrap_or("stdin".as_ref()), format!(".{suffix}"))
}

fn stem_of(path: &Path) -> &OsStr {
    path.file_stem().unwrap_or_default()
}
