//! The linker's command line.
//!
//! It comes from the external compiler wherever that is configured for the target (`from_compiler`). rcc's
//! own rules (`built_in`) serve builds from assembly alone, which start no process, and targets whose
//! compiler or C library is missing.

mod built_in;
mod from_compiler;
mod start_files;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Unit, unused_options};
use crate::args::shell::{joined, words};
use crate::cc::parse::language::Kind;
use crate::cc::parse::options::Id;
use crate::cc::parse::{Input, Invocation};
use crate::cc::resolve::Toolchain;
use crate::cc::resolve::specs::{NeedsCompiler, Specs};
use crate::files::lookup::check_searches;
use crate::target::Package;
use from_compiler::LinkProbe;

pub const PIE_FALLBACK_OPTION: &str = "--no-pie-if-needed-by=";

/// The link stage of a plan.
#[derive(Default)]
pub struct Link {
    /// Without the program's name.
    pub args: Vec<OsString>,
    pub output: PathBuf,
    /// Those of rcc's start files that `args` names.
    pub start_files: Vec<(PathBuf, &'static [u8])>,
    /// The libraries that were looked for and are not installed, to explain a failure with.
    pub missing: Vec<Package>,
    /// The default library directories, for traces.
    pub library_path: Vec<PathBuf>,
}

/// A link whose arguments may still be on their way from the compiler, while the sources compile.
pub struct PendingLink {
    source: ArgumentSource,
    inputs: Vec<LinkerInput>,
    assembly_objects: Vec<PathBuf>,
    /// The compiler sees the command line's options, and so rejects the unknown ones.
    pub is_from_compiler: bool,
}

enum ArgumentSource {
    Ready(Link),
    Compiler(LinkProbe),
}

/// An argument whose position among the linker's inputs matters.
#[derive(Clone)]
struct LinkerInput {
    argument: OsString,
    /// It is the driver's own `-l`, and not one inside `-Wl,`.
    is_library: bool,
}

impl PendingLink {
    /// `units` are those of the invocation's sources, in order.
    pub fn start(toolchain: &Toolchain, specs: &Specs, units: &[Unit]) -> Result<PendingLink> {
        let invocation = toolchain.invocation;
        let inputs = list_inputs(invocation, units);
        let start_probe = || LinkProbe::start(toolchain, &inputs).map(ArgumentSource::Compiler);
        let has_compiler = || toolchain.get_configured_compiler(invocation.dialect).is_some();
        let mut source = if needs_compiler(invocation, specs) && has_compiler() {
            start_probe()?
        } else {
            match built_in::plan(toolchain, specs, &inputs) {
                Err(error) if error.is::<NeedsCompiler>() && has_compiler() => start_probe()?,
                link => ArgumentSource::Ready(link?),
            }
        };
        let is_from_compiler = matches!(source, ArgumentSource::Compiler(_));
        // A misspelt option is reported before any work is done.
        if invocation.switches.iter().any(|switch| switch.id == Id::Unknown) {
            source = ArgumentSource::Ready(source.wait_for_link(toolchain, specs, &inputs)?);
        }
        let assembly_units = units.iter().filter(|unit| unit.is_assembly);
        let assembly_objects = assembly_units.filter_map(Unit::object).map(PathBuf::from).collect();
        Ok(PendingLink { source, inputs, assembly_objects, is_from_compiler })
    }

    pub fn finish(self, toolchain: &Toolchain, specs: &Specs) -> Result<Link> {
        let mut link = self.source.wait_for_link(toolchain, specs, &self.inputs)?;
        check_searches()?;
        let invocation = toolchain.invocation;
        let mut args = Vec::new();
        if !link.args.iter().any(|argument| argument == "-m") {
            args.extend(words!["-m", invocation.target.emulation()]);
        }
        let is_relocatable = invocation.switches.has("-r");
        if invocation.target.is_linux() && !is_relocatable && !link.has_argument("--eh-frame-hdr") {
            // With this index, even a static program's unwinder needs no start file to register its frames.
            args.push("--eh-frame-hdr".into());
        }
        // Hand-written assembly often uses absolute addresses. If nobody asked for a PIE, it still links.
        if link.has_argument("-pie") && !requests_pie(invocation) {
            args.extend(self.assembly_objects.iter().map(|object| joined(PIE_FALLBACK_OPTION, object)));
        }
        link.args.splice(..0, args);
        Ok(link)
    }
}

impl ArgumentSource {
    fn wait_for_link(self, toolchain: &Toolchain, specs: &Specs, inputs: &[LinkerInput]) -> Result<Link> {
        match self {
            ArgumentSource::Ready(link) => Ok(link),
            ArgumentSource::Compiler(probe) => match probe.finish(toolchain)? {
                Some(link) => Ok(link),
                None => built_in::plan(toolchain, specs, inputs),
            },
        }
    }
}

impl Link {
    fn has_argument(&self, expected: &str) -> bool {
        self.args.iter().any(|argument| argument == expected)
    }
}

fn list_inputs(invocation: &Invocation, units: &[Unit]) -> Vec<LinkerInput> {
    let mut objects = units.iter().map(Unit::object);
    let mut inputs = Vec::new();
    for input in &invocation.inputs {
        let argument = match input {
            Input::Source(_) => objects.next().flatten().map(Path::as_os_str),
            Input::File(path) => Some(path.as_os_str()),
            Input::Library(argument) | Input::LinkerWord(argument) => Some(argument.as_os_str()),
        };
        if let Some(argument) = argument {
            inputs.push(LinkerInput {
                argument: argument.into(),
                is_library: matches!(input, Input::Library(_)),
            });
        }
    }
    inputs
}

/// Only a build from assembly alone, with options that rcc knows the meaning of, does without the compiler.
fn needs_compiler(invocation: &Invocation, specs: &Specs) -> bool {
    let is_from_compiler = |input: &Input| match input {
        Input::Source(source) => source.language.kind != Kind::Assembly,
        Input::File(_) => true,
        Input::Library(_) | Input::LinkerWord(_) => false,
    };
    let has_only_linker_arguments = invocation.sources().next().is_none();
    has_only_linker_arguments
        || invocation.inputs.iter().any(is_from_compiler)
        || unused_options::list_unchecked(invocation, specs).next().is_some()
}

fn requests_pie(invocation: &Invocation) -> bool {
    let is_pie_option = |input: &Input| {
        let Input::LinkerWord(argument) = input else { return false };
        ["-pie", "--pie", "-pic-executable", "--pic-executable"].iter().any(|option| argument == option)
    };
    invocation.switches.has_any(&["-pie", "-static-pie"])
        || invocation.switches.feature("hardened")
        || invocation.inputs.iter().any(is_pie_option)
}

/// Leaves out what gcc's specs address to `collect2` and to the LTO plugin, and not to the linker.
fn remove_collect2_options(arguments: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut kept = Vec::new();
    let mut arguments = arguments.into_iter().peekable();
    while let Some(argument) = arguments.next() {
        if argument == "-plugin" {
            arguments.next_if(|path| !is_for_collect2(path));
        } else if !is_for_collect2(&argument) {
            kept.push(argument);
        }
    }
    kept
}

fn is_for_collect2(argument: &OsStr) -> bool {
    let starts = ["-plugin-opt=", "-flto", "-fno-lto", "-fuse-ld="];
    starts.iter().any(|start| argument.as_encoded_bytes().starts_with(start.as_bytes()))
}

fn get_output_path(invocation: &Invocation) -> PathBuf {
    invocation.output.clone().unwrap_or_else(|| "a.out".into())
}
