//! Turns an invocation into a plan: the command line of every stage, as plain data.

mod assemble;
mod clang;
mod compile;
pub mod link;
mod names;
mod unused_options;

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::args::shell::{joined, words};
use crate::cc::parse::language::Kind;
use crate::cc::parse::options::Goal;
use crate::cc::parse::switches::Switch;
use crate::cc::parse::{Input, Invocation, Source};
use crate::cc::resolve::Toolchain;
use crate::cc::resolve::specs::Specs;
use crate::report;
use assemble::AssemblerOptions;
pub use compile::Compile;
use link::PendingLink;
use names::{Names, Namesakes};

pub struct Plan {
    pub units: Vec<Unit>,
    pub side_by_side: bool,
    pub link: Option<PendingLink>,
}

/// The stages that one source goes through.
#[derive(Default)]
pub struct Unit {
    pub source: PathBuf,
    pub is_assembly: bool,
    pub compile: Option<Compile>,
    pub assemble: Option<Assemble>,
}

pub struct Assemble {
    /// The `as` command line, without its input and output.
    pub options: Vec<OsString>,
    pub input: Place,
    pub output: Place,
    /// Where `-gsplit-dwarf` moves the object's `.dwo` sections.
    pub split_dwarf: Option<PathBuf>,
}

/// Where one stage leaves its result for the next.
#[derive(Clone)]
pub enum Place {
    File(PathBuf),
    /// A pipe or a buffer. Command lines call it by this path, which a pasted command can really write.
    Memory(PathBuf),
}

impl Plan {
    pub fn new(toolchain: &Toolchain, specs: &Specs) -> Result<Plan> {
        let invocation = toolchain.invocation;
        check(invocation)?;
        let mut units = Vec::new();
        if invocation.goal == Goal::Preprocess {
            // One compiler takes them all, as they share standard output.
            let sources: Vec<_> =
                invocation.sources().filter(|source| source.language.uses_preprocessor()).collect();
            if !sources.is_empty() {
                let compile = Some(compile::whole(toolchain, specs, &sources, Goal::Preprocess)?);
                units.push(Unit { compile, ..Unit::default() });
            }
        } else {
            let mut namesakes = Namesakes::default();
            let mut assembler_options = AssemblerOptions::default();
            for source in invocation.sources() {
                units.push(Unit::new(toolchain, specs, source, &mut namesakes, &mut assembler_options)?);
            }
        }
        let only_headers =
            |input: &Input| matches!(input, Input::Source(source) if source.language.kind == Kind::Header);
        let links = invocation.goal == Goal::Link && !invocation.inputs.iter().all(only_headers);
        let link = links.then(|| PendingLink::start(toolchain, specs, &units)).transpose()?;
        if units.iter().all(|unit| unit.compile.is_none())
            && !link.as_ref().is_some_and(|link| link.is_from_compiler)
            && let Some(compile) = unused_options::check(toolchain, specs)?
        {
            units.insert(0, Unit { compile: Some(compile), ..Unit::default() });
        }
        let side_by_side = units.len() > 1 && !must_take_turns(invocation);
        Ok(Plan { units, side_by_side, link })
    }
}

impl Unit {
    fn new(
        toolchain: &Toolchain,
        specs: &Specs,
        source: &Source,
        namesakes: &mut Namesakes,
        assembler_options: &mut AssemblerOptions,
    ) -> Result<Unit> {
        let invocation = toolchain.invocation;
        let mut unit = Unit {
            source: source.path.clone(),
            is_assembly: source.language.is_assembly(),
            ..Unit::default()
        };
        let whole = || compile::whole(toolchain, specs, &[source], invocation.goal).map(Some);
        match (invocation.goal, source.language.kind) {
            (Goal::Assembly, Kind::Assembly) => {}
            (Goal::Assembly, _) | (_, Kind::Header) => unit.compile = whole()?,
            (Goal::CheckSyntax | Goal::ModuleInterface, _) if !unit.is_assembly => unit.compile = whole()?,
            (_, kind) => {
                let names = Names::new(toolchain, source, namesakes);
                let output = names.object()?;
                let input = if kind == Kind::Assembly {
                    Place::File(source.path.clone())
                } else {
                    names.assembly()?
                };
                if kind != Kind::Assembly {
                    unit.compile = Some(compile::to_assembly(toolchain, specs, source, &names, &input)?);
                    input.check(invocation)?;
                }
                output.check(invocation)?;
                let split_dwarf = names.get_split_dwarf_file().filter(|path| path != output.path());
                let options = assembler_options.get_for_source(toolchain, specs, source)?;
                unit.assemble = Some(Assemble { options, input, output, split_dwarf });
            }
        }
        Ok(unit)
    }

    /// The path by which the linker knows the unit's object.
    pub fn object(&self) -> Option<&Path> {
        self.assemble.as_ref().map(|assemble| assemble.output.path())
    }
}

impl Assemble {
    /// The whole command line, reading from `input`.
    pub fn args(&self, input: &Path) -> Vec<OsString> {
        [self.options.clone(), words!["-o", self.output.path(), input]].concat()
    }
}

impl Place {
    pub fn path(&self) -> &Path {
        let (Place::File(path) | Place::Memory(path)) = self;
        path
    }

    fn check(&self, invocation: &Invocation) -> Result<()> {
        match self {
            Place::File(path) => invocation.protected().refuse_as_output(path),
            Place::Memory(_) => Ok(()),
        }
    }
}

/// Whether two units could write to one place: a trace, standard output, or a file that the last one wins.
fn must_take_turns(invocation: &Invocation) -> bool {
    let switches = &invocation.switches;
    let names_dependency_file = invocation.output.is_some() || switches.last_value("-MF").is_some();
    let shares_dependency_file = switches.has_any(&["-MD", "-MMD"]) && names_dependency_file
        || switches.last_value("-Wp,-M").is_some();
    let prints =
        invocation.goal == Goal::Assembly && invocation.sources().any(|source| source.language.is_assembly());
    let writes_by_stem = invocation.goal != Goal::Link || switches.last_value("-save-temps").is_some();
    let mut stems = HashSet::new();
    let has_namesakes = !invocation.sources().all(|source| stems.insert(source.path.file_stem()));
    invocation.is_traced()
        || uses_modules(invocation)
        || shares_dependency_file
        || prints
        || writes_by_stem && has_namesakes
}

/// An importer reads the compiled interface that an earlier source writes.
fn uses_modules(invocation: &Invocation) -> bool {
    let is_module_option = |switch: &Switch| {
        ["-fmodule", "-fprebuilt-module-path"].iter().any(|start| switch.after(start).is_some())
    };
    invocation.switches.iter().any(is_module_option)
        || invocation.sources().any(|source| source.language.name.ends_with("-module"))
}

fn check(invocation: &Invocation) -> Result<()> {
    ensure!(!invocation.inputs.is_empty(), "no input files; see rcc --help");
    if let Some(output) = &invocation.output {
        invocation.protected().refuse_as_output(output)?;
        ensure!(
            matches!(invocation.goal, Goal::Link | Goal::CheckSyntax)
                || invocation.sources().nth(1).is_none(),
            "cannot specify '-o' with '-c', '-S' or '-E' with multiple files"
        );
    }
    // The compiler writes these, and does not look.
    for path in list_compiler_outputs(invocation) {
        invocation.protected().refuse_as_output(&path)?;
    }
    for input in &invocation.inputs {
        if let Input::File(path) = input
            && invocation.goal != Goal::Link
        {
            ensure!(path.exists(), "{}: linker input file not found", path.display());
            let warning = joined(
                joined("rcc: warning: ", path),
                ": linker input file unused because linking not done\n",
            );
            report::eprint(warning.as_encoded_bytes());
        }
    }
    Ok(())
}

/// The files that options tell the compiler to write, directly or through its preprocessor.
fn list_compiler_outputs(invocation: &Invocation) -> Vec<PathBuf> {
    let switches = &invocation.switches;
    let options =
        ["-MF", "-MJ", "-aux-info", "-fdeps-file=", "-fdump-final-insns=", "-foptimization-record-file="];
    let mut paths =
        Vec::from_iter(options.iter().flat_map(|option| switches.values(option)).map(PathBuf::from));
    let mut preprocessor_arguments = Vec::new();
    for switch in switches.iter() {
        if let Some(list) = switch.after("-Wp,") {
            preprocessor_arguments.extend(list.as_bytes().split(|&byte| byte == b','));
        } else if switch.name == "-Xpreprocessor" {
            preprocessor_arguments.push(switch.value.as_bytes());
        }
    }
    let mut arguments = preprocessor_arguments.into_iter();
    while let Some(argument) = arguments.next() {
        let path = match argument {
            b"-MD" | b"-MMD" | b"-MF" | b"-o" => arguments.next(),
            _ => argument.strip_prefix(b"-MF"),
        };
        paths.extend(path.map(|path| OsStr::from_bytes(path).into()));
    }
    paths
}
