//! The outside compiler's command line. It only ever preprocesses or compiles: it never assembles or links.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::names::Names;
use super::{Place, clang};
use crate::args::shell::{joined, words};
use crate::cc::parse::language::{Kind, MODULE_INTERFACE};
use crate::cc::parse::options::{Goal, Id};
use crate::cc::parse::switches::Switch;
use crate::cc::parse::{Invocation, Source};
use crate::cc::resolve::Toolchain;
use crate::cc::resolve::specs::{SourceContext, Specs, Stage};
use crate::files::lookup::Lookup;
use crate::target::{Compiler, Dialect, Family, Package, Processor, System};

/// A run of the outside compiler.
pub struct Compile {
    /// The program and its arguments, without the output.
    pub command: Vec<OsString>,
    /// Absent when the compiler names its output itself.
    pub output: Option<Place>,
}

/// The parts that spec files redefine to add options for the preprocessor and the compiler.
const COMPILER_SPECS: &[&str] = &["cpp_unique_options", "cpp_options", "cpp", "cc1", "cc1_options"];

const PIC_OPTIONS: &[&str] =
    &["-fpic", "-fPIC", "-fpie", "-fPIE", "-fno-pic", "-fno-PIC", "-fno-pie", "-fno-PIE"];

/// A job that ends with the compiler, which then follows its own rules for naming files.
pub fn whole(toolchain: &Toolchain, specs: &Specs, sources: &[&Source], goal: Goal) -> Result<Compile> {
    let invocation = toolchain.invocation;
    let mut command = with_options(toolchain, specs, sources[0])?;
    let decides_output = |switch: &&Switch| {
        switch.id == Id::SaveTemps
            || matches!(switch.name, "-M" | "-MM" | "-fsyntax-only")
            || switch.id == Id::Stop(Goal::ModuleInterface)
    };
    command.extend(invocation.switches.iter().filter(decides_output).flat_map(|switch| switch.words.clone()));
    command.extend(match goal {
        // `-M` implies `-E`, but with `-MD` they differ in what `-o` names.
        Goal::Preprocess if invocation.switches.has("-E") => words!["-E"],
        Goal::Preprocess | Goal::CheckSyntax => Vec::new(),
        Goal::Assembly => words!["-S"],
        Goal::ModuleInterface | Goal::Object | Goal::Link => words!["-c"],
    });
    let family = toolchain.compiler(sources[0].language.dialect)?.family;
    command.extend(sources.iter().flat_map(|source| source_words(source, family)));
    let output_is_the_links = invocation.goal == Goal::Link && invocation.inputs.len() > 1;
    Ok(Compile {
        command,
        output: invocation.output.clone().filter(|_| !output_is_the_links).map(Place::File),
    })
}

/// Compiles or preprocesses a source for the assembler, with side files named as for `-c`.
pub fn to_assembly(
    toolchain: &Toolchain,
    specs: &Specs,
    source: &Source,
    names: &Names,
    output: &Place,
) -> Result<Compile> {
    let switches = &toolchain.invocation.switches;
    let family = toolchain.compiler(source.language.dialect)?.family;
    let mut command = with_options(toolchain, specs, source)?;
    if switches.has_any(&["-MD", "-MMD"]) && source.language.uses_preprocessor() {
        if switches.named(&["-MF"]).next().is_none() {
            command.extend(words!["-MF", names.dependency_file()]);
        }
        if switches.named(&["-MT", "-MQ"]).next().is_none() {
            command.extend(words!["-MQ", names.named_output()]);
        }
    }
    if switches.last_value("-fdeps-format=").is_some() {
        if switches.last_value("-fdeps-file=").is_none() {
            command.push(joined("-fdeps-file=", names.named_output().with_extension("ddi")));
        }
        if switches.last_value("-fdeps-target=").is_none() {
            command.push(joined("-fdeps-target=", names.named_output().with_extension("o")));
        }
    }
    if source.language.kind == Kind::AssemblyWithCpp {
        command.push("-E".into());
    } else {
        match family {
            Family::Gcc => command.extend(names.dump_options()),
            Family::Clang => {
                command.extend(clang::list_side_file_options(switches, names)?);
                command.extend(clang::list_unambiguous_output_options(switches));
            }
        }
        command.extend(matches!(output, Place::File(_)).then(|| "-save-temps".into()));
        command.push("-S".into());
    }
    command.extend(source_words(source, family));
    Ok(Compile { command, output: Some(output.clone()) })
}

fn with_options(toolchain: &Toolchain, specs: &Specs, source: &Source) -> Result<Vec<OsString>> {
    let Invocation { target, switches, verbose, .. } = toolchain.invocation;
    let dialect = source.language.dialect;
    let compiler = toolchain.compiler(dialect)?;
    let mut command = toolchain.build_compiler_command(dialect)?;
    // rcc's own rules link a PIE. Debug information records the options, so this one is added only where it
    // makes a difference.
    let links_pie =
        toolchain.get_configured_compiler(dialect).is_none() || switches.has_any(&["-pie", "-static-pie"]);
    if links_pie && target.is_linux() && !switches.has_any(PIC_OPTIONS) && !compiler.defaults_to_pie() {
        command.push("-fPIE".into());
    }
    if compiler.family == Family::Clang {
        command.push("-fno-addrsig".into());
    }
    command.extend(toolchain.list_compiler_options(dialect, |switch| switch.id.is_for_compiler())?);
    if compiler.family == Family::Clang {
        specs.require_supported(Stage::Compile)?;
        for name in COMPILER_SPECS.iter().chain((dialect == Dialect::Cxx).then_some(&"cc1plus")) {
            command.extend(specs.expand(name, &mut SourceContext { toolchain, source })?);
        }
    }
    if source.language.uses_preprocessor() {
        if !switches.has("-nostdinc") {
            command.extend(header_options(toolchain, compiler)?);
        }
        // This lists the include folders, which build systems read from a trace.
        command.extend(verbose.then(|| "-Wp,-v".into()));
    }
    if switches.last_value("-flto").is_some() {
        command.push("-fno-lto".into());
        // Under LTO it applies to the linked program. Without, each source would drop its exported functions.
        if switches.feature("whole-program") {
            command.push("-fno-whole-program".into());
        }
    }
    Ok(command)
}

/// Adds the target's system headers where the compiler does not find them itself.
fn header_options(toolchain: &Toolchain, compiler: &Compiler) -> Result<Vec<OsString>> {
    let Invocation { target, sysroot, .. } = toolchain.invocation;
    let existing = |paths: &[String]| paths.iter().map(PathBuf::from).find(|path| path.is_directory());
    Ok(match (target.system, compiler.family) {
        (System::Glibc | System::BareMetal, _) if sysroot.is_some() => Vec::new(),
        // Debian keeps the kernel's x86 headers here. The link to them is in gcc-multilib, which cannot be
        // installed beside a cross compiler.
        (System::Glibc, _)
            if target.processor == Processor::I386
                && !Path::new("/usr/include/asm").is_present()
                && toolchain.get_sysroot().is_none() =>
        {
            words!["-idirafter", "/usr/include/x86_64-linux-gnu"]
        }
        (System::Musl, family) if !toolchain.is_for_musl(compiler) => {
            let places = [format!("/usr/include/{}", target.multiarch()), format!("/usr/{target}/include")];
            // A cross compiler would look in its glibc's folder first, even under a sysroot.
            let in_sysroot = |root: &PathBuf| {
                root.join(if root.join("include").is_directory() { "include" } else { "usr/include" })
            };
            let Some(headers) = sysroot.as_ref().map(in_sysroot).or_else(|| existing(&places)) else {
                let package = target.debian_package(Package::CLibrary);
                bail!(
                    "the headers for {target} are not installed (on Debian: {package}); --sysroot can name them"
                );
            };
            match (family, &toolchain.libraries().gcc) {
                (Family::Gcc, Some(gcc)) => {
                    words!["-nostdinc", "-idirafter", headers, "-idirafter", gcc.path.join("include")]
                }
                _ => words!["-nostdlibinc", "-idirafter", headers],
            }
        }
        (System::BareMetal, Family::Clang) => {
            let headers = toolchain.libraries().locate("libc.a").and_then(|libc| {
                libc.ancestors()
                    .map(|folder| folder.join("include"))
                    .find(|folder| folder.join("newlib.h").is_present())
            });
            headers.map(|headers| joined("-idirafter", headers)).into_iter().collect()
        }
        _ => Vec::new(),
    })
}

fn source_words(source: &Source, family: Family) -> Vec<OsString> {
    let is_gcc_interface = family == Family::Gcc && source.language.name == MODULE_INTERFACE;
    words!["-x", if is_gcc_interface { "c++" } else { source.language.name }, &source.path]
}

impl Compile {
    /// The whole command, writing to `output`.
    pub fn writing_to(&self, output: Option<&Path>) -> Vec<OsString> {
        self.command.iter().cloned().chain(output.into_iter().flat_map(|path| words!["-o", path])).collect()
    }
}
