//! Takes the link line from the external compiler, and puts rcc's inputs and start files into it.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rcc_runtime::Library;

use super::start_files::{StartFiles, is_cet_report};
use super::{Link, LinkerInput, get_output_path, is_for_collect2, remove_collect2_options};
use crate::args::shell::{joined, words};
use crate::cc::parse::Invocation;
use crate::cc::parse::options::Id;
use crate::cc::parse::switches::Switch;
use crate::cc::resolve::probe::{Answer, OUTPUT_PLACEHOLDER, Probe};
use crate::cc::resolve::{Toolchain, identify_c_library};
use crate::files::lookup::Lookup;
use crate::target::{Family, Processor, System, Target};

/// With an index after it, this stands for a run of inputs. It keeps the probe short, and the same for
/// most links of a build.
const INPUTS_PLACEHOLDER: &str = "rcc-probe-inputs-";

pub struct LinkProbe {
    probe: Probe,
    input_runs: Vec<Vec<OsString>>,
}

impl LinkProbe {
    pub fn start(toolchain: &Toolchain, inputs: &[LinkerInput]) -> Result<LinkProbe> {
        let invocation = toolchain.invocation;
        let mut arguments = toolchain.list_compiler_options(invocation.dialect, affects_link)?;
        if toolchain.compiler(invocation.dialect)?.family == Family::Gcc {
            arguments.push("-fno-lto".into());
        }
        let mut input_runs = Vec::new();
        for run in inputs.chunk_by(|first, second| classify_input(first) == classify_input(second)) {
            let run_arguments = Vec::from_iter(run.iter().map(|input| input.argument.clone()));
            match classify_input(&run[0]) {
                InputClass::Library => arguments.extend(run_arguments),
                InputClass::Option => arguments.push(joined("-Wl,", run_arguments.join(",".as_ref()))),
                InputClass::Opaque => {
                    arguments.extend(words!["-Xlinker", format!("{INPUTS_PLACEHOLDER}{}", input_runs.len())]);
                    input_runs.push(run_arguments);
                }
            }
        }
        Ok(LinkProbe { probe: Probe::start(toolchain, invocation.dialect, arguments)?, input_runs })
    }

    /// Nothing if the compiler lacks the libraries for this link.
    pub fn finish(self, toolchain: &Toolchain) -> Result<Option<Link>> {
        let invocation = toolchain.invocation;
        let mut answer = self.probe.finish(invocation)?;
        let mut arguments = remove_collect2_options(answer.get_final_arguments()?.to_vec());
        if let Some(sysroot) = &invocation.sysroot {
            confine_to_sysroot(&mut arguments, &mut answer, sysroot, invocation);
        }
        let compiler_target = check_target(&answer, toolchain)?;
        let directories = list_search_directories(&arguments);
        let libc = toolchain.find_c_library(&directories);
        if invocation.spec_files.is_empty() && !has_libraries(toolchain, &answer, &arguments, libc.is_some())?
        {
            return Ok(None);
        }
        // A source's own run of the compiler has printed them already.
        if invocation.sources().all(|source| !source.language.uses_compiler()) {
            answer.print_diagnostics();
        }

        let library = match (compiler_target, libc) {
            (Some(target), _) if !target.is_linux() => Some(Library::BareMetal),
            (Some(target), Some(libc)) if invocation.target.system != System::Musl => {
                Some(identify_c_library(target.system, &libc))
            }
            (Some(_), Some(_)) => Some(Library::Musl),
            _ => None,
        };
        let start_files = StartFiles::new(invocation, &answer, &arguments, library);
        let mut link = Link { output: get_output_path(invocation), ..Link::default() };
        for argument in &arguments {
            if argument == OUTPUT_PLACEHOLDER {
                link.args.push(link.output.clone().into());
            } else if let Some(index) =
                argument.to_str().and_then(|text| text.strip_prefix(INPUTS_PLACEHOLDER))
            {
                let run = index.parse().ok().and_then(|index: usize| self.input_runs.get(index));
                link.args.extend_from_slice(run.context("the compiler changed an input's name")?);
            } else if let Some((path, bytes)) = start_files.find_replacement(toolchain, argument.as_ref())? {
                link.args.push(path.clone().into());
                link.start_files.push((path, bytes));
            } else {
                link.args.push(argument.clone());
            }
        }
        link.library_path = answer.library_path.unwrap_or(directories);
        Ok(Some(link))
    }
}

fn affects_link(switch: &Switch) -> bool {
    let is_for_one_source = ["-I", "-dump", "-M", "-aux-info", "-wrapper", "-time", "-i"]
        .iter()
        .any(|start| switch.name.starts_with(start));
    // rcc does no link-time optimisation, and the other two add commands to the answer.
    let is_left_out =
        ["-flto", "-gsplit-dwarf", "-fcompare-debug"].iter().any(|start| switch.after(start).is_some());
    (switch.id == Id::Link || switch.id.is_for_compiler()) && !is_for_one_source && !is_left_out
}

#[derive(PartialEq)]
enum InputClass {
    /// g++ and spec files move and replace libraries.
    Library,
    /// Compilers look at some linker options, as `-fhardened` does at `-z lazy`.
    Option,
    /// A path or other value, which they only pass on.
    Opaque,
}

fn classify_input(input: &LinkerInput) -> InputClass {
    let text = input.argument.to_string_lossy();
    let is_option = text.starts_with('-') && !text.contains(['/', ',']) && !is_for_collect2(&input.argument);
    if input.is_library {
        InputClass::Library
    } else if is_option && text != "-plugin"
        || text == "lazy"
        || text == "norelro"
        || is_cet_report(&input.argument)
    {
        InputClass::Option
    } else {
        InputClass::Opaque
    }
}

/// The compiler's own target, if it is one of rcc's.
fn check_target(answer: &Answer, toolchain: &Toolchain) -> Result<Option<Target>> {
    let Invocation { target, dialect, .. } = toolchain.invocation;
    let Ok(compiler_target) = answer.triple.parse::<Target>() else { return Ok(None) };
    ensure!(
        compiler_target.processor.is_x86() == target.processor.is_x86()
            && compiler_target.is_linux() == target.is_linux(),
        "{} builds for {}, but the target is {target}; add --target={compiler_target}, or change RCC_CC",
        toolchain.compiler(*dialect)?.program.display(),
        answer.triple,
    );
    Ok(Some(compiler_target))
}

fn list_search_directories(arguments: &[OsString]) -> Vec<PathBuf> {
    let mut directories = Vec::new();
    let mut arguments = arguments.iter();
    while let Some(argument) = arguments.next() {
        match argument.as_bytes().strip_prefix(b"-L") {
            Some(b"") => directories.extend(arguments.next().map(PathBuf::from)),
            Some(directory) => directories.push(OsStr::from_bytes(directory).into()),
            None => {}
        }
    }
    directories
}

/// A distribution's gcc searches its own C library's directory before the sysroot, and so would link a program
/// for an older system with the newer library. Such a directory is left out.
fn confine_to_sysroot(
    arguments: &mut Vec<OsString>,
    answer: &mut Answer,
    sysroot: &Path,
    invocation: &Invocation,
) {
    let Some(library_path) = &mut answer.library_path else { return };
    let user_directories = std::env::var_os("LIBRARY_PATH").unwrap_or_default();
    let named = [sysroot.into()]
        .into_iter()
        .chain(invocation.prefixes.clone())
        .chain(std::env::split_paths(&user_directories));
    let named = Vec::from_iter(named.filter_map(|directory: PathBuf| directory.find_real_path()));
    let is_foreign = |directory: &mut PathBuf| {
        let is_named =
            directory.find_real_path().is_some_and(|real| named.iter().any(|root| real.starts_with(root)));
        !is_named && ["libc.a", "libc.so"].iter().any(|name| directory.join(name).is_present())
    };
    let foreign = Vec::from_iter(library_path.extract_if(.., is_foreign));
    let is_in_foreign = |directory: &Path| foreign.iter().any(|foreign| foreign == directory);
    arguments.retain(|argument| {
        !argument
            .as_bytes()
            .strip_prefix(b"-L")
            .is_some_and(|path| is_in_foreign(OsStr::from_bytes(path).as_ref()))
    });
    for argument in arguments {
        let path = Path::new(argument);
        if let Some(name) = path.file_name()
            && path.parent().is_some_and(is_in_foreign)
        {
            let mut candidates = library_path.iter().map(|directory| directory.join(name));
            *argument =
                candidates.find(|path| path.is_present()).map_or(name.into(), PathBuf::into_os_string);
        }
    }
}

/// A compiler names its C library and its run-time library whether or not they are installed.
fn has_libraries(
    toolchain: &Toolchain,
    answer: &Answer,
    arguments: &[OsString],
    has_libc: bool,
) -> Result<bool> {
    let Invocation { target, switches, dialect, .. } = toolchain.invocation;
    if toolchain.compiler(*dialect)?.family == Family::Clang {
        let is_builtins = |argument: &&OsString| argument.to_string_lossy().contains("clang_rt.builtins");
        let has_builtins =
            arguments.iter().find(is_builtins).is_some_and(|path| Path::new(path).is_present());
        let has_libgcc =
            || list_search_directories(arguments).iter().any(|path| path.join("libgcc.a").is_present());
        return Ok(has_libc && (has_builtins || target.is_linux() && has_libgcc()));
    }
    let needs_multilib = target.processor == Processor::I386 && answer.triple.starts_with("x86_64");
    if needs_multilib
        && !answer
            .library_path
            .iter()
            .flatten()
            .any(|path| path.ends_with("32") && path.join("libgcc.a").is_present())
    {
        return Ok(false);
    }
    Ok(has_libc || !target.is_linux() && switches.has("-nostdlib"))
}
