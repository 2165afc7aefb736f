//! The assembler's command line.
//!
//! For a source that gcc compiles or preprocesses, it is the one that this gcc would use. rcc's own rules
//! serve plain assembly, which starts no process, and clang, which has no external assembler to describe.

use std::ffi::OsString;

use anyhow::{Result, bail};

use crate::args::shell::{joined, words};
use crate::cc::parse::debug::DebugInfo;
use crate::cc::parse::switches::{Switch, Switches};
use crate::cc::parse::{Invocation, Source};
use crate::cc::resolve::Toolchain;
use crate::cc::resolve::probe::{OUTPUT_PLACEHOLDER, Probe};
use crate::cc::resolve::specs::{NeedsCompiler, SourceContext, Specs, Stage};
use crate::target::{Family, Processor};

/// The compiler's answer for each language, so that it is asked once for many sources.
#[derive(Default)]
pub struct AssemblerOptions(Vec<(&'static str, Vec<OsString>)>);

impl AssemblerOptions {
    pub fn get_for_source(
        &mut self,
        toolchain: &Toolchain,
        specs: &Specs,
        source: &Source,
    ) -> Result<Vec<OsString>> {
        let Invocation { switches, assembler_words, .. } = toolchain.invocation;
        let has_gcc = || {
            toolchain.compiler(source.language.dialect).is_ok_and(|compiler| compiler.family == Family::Gcc)
        };
        let mut args = Vec::from_iter(switches.named(&["-I"]).flat_map(|switch| words!["-I", &switch.value]));
        args.extend(if source.language.uses_compiler() && has_gcc() {
            self.query_compiler(toolchain, source)?
        } else {
            match apply_built_in_rules(toolchain, specs, source) {
                Err(error) if error.is::<NeedsCompiler>() && has_gcc() => {
                    self.query_compiler(toolchain, source)?
                }
                options => options?,
            }
        });
        args.extend(assembler_words.iter().cloned());
        Ok(args)
    }

    fn query_compiler(&mut self, toolchain: &Toolchain, source: &Source) -> Result<Vec<OsString>> {
        let language = source.language;
        if let Some((_, options)) = self.0.iter().find(|(name, _)| *name == language.name) {
            return Ok(options.clone());
        }
        let has_spec_files = !toolchain.invocation.spec_files.is_empty();
        let mut arguments = toolchain
            .list_compiler_options(language.dialect, |switch| affects_assembler(switch, has_spec_files))?;
        arguments.extend(words![
            "-pipe",
            "-c",
            "-x",
            if language.is_assembly() { language.name } else { "c" },
            "/dev/null"
        ]);
        let answer = Probe::start(toolchain, language.dialect, arguments)?.finish(toolchain.invocation)?;
        let arguments = answer.get_final_arguments()?;
        // The output and the input come last.
        let end = arguments.iter().position(|argument| argument == OUTPUT_PLACEHOLDER).unwrap_or(1);
        let options = arguments[..end - 1].to_vec();
        self.0.push((language.name, options.clone()));
        Ok(options)
    }
}

/// The fewer options a probe has, the more runs share its answer. A spec file can test any option.
fn affects_assembler(switch: &Switch, has_spec_files: bool) -> bool {
    let has_start = |starts: &[&str]| starts.iter().any(|start| switch.after(start).is_some());
    let adds_commands =
        has_start(&["-gsplit-dwarf", "-fcompare-debug", "-fdump-final-insns", "-wrapper", "-time"]);
    let is_for_one_source =
        has_start(&["-I", "-M", "-dump", "-frandom-seed", "-fdeps-", "-fmodule", "-flto"]);
    let is_for_preprocessor = has_start(&["-D", "-U", "-W", "-i"]);
    switch.id.is_for_compiler()
        && !adds_commands
        && !is_for_one_source
        && (has_spec_files || !is_for_preprocessor)
}

fn apply_built_in_rules(toolchain: &Toolchain, specs: &Specs, source: &Source) -> Result<Vec<OsString>> {
    specs.require_supported(Stage::Assemble)?;
    let Invocation { target, arm, switches, .. } = toolchain.invocation;
    let mut args = match target.processor {
        Processor::I386 => words!["--32"],
        Processor::X86_64 => words!["--64"],
        Processor::Arm => arm.assembler_flags(*target).into_iter().map(OsString::from).collect(),
    };
    if switches.has("-msse2avx") && !switches.has("-mavx") {
        args.push("-msse2avx".into());
    }
    args.extend(switches.iter().filter_map(translate_branch_alignment));
    if switches.has("-w") {
        args.push("-W".into());
    }
    let is_assembly = source.language.is_assembly();
    let debug_info = DebugInfo::read(switches);
    if debug_info.level > 0 && debug_info.is_stabs && is_assembly {
        // gcc 13 and later ignore the option.
        bail!(NeedsCompiler("'-gstabs'".into()));
    } else if debug_info.level > 0 && (is_assembly || target.processor != Processor::Arm) {
        args.push(format!("--gdwarf-{}", debug_info.dwarf_version).into());
    }
    if is_assembly {
        let maps = switches.values("-ffile-prefix-map=").chain(switches.values("-fdebug-prefix-map="));
        args.extend(maps.flat_map(|map| words!["--debug-prefix-map", map]));
    }
    args.extend(debug_compression(switches));
    args.extend(specs.expand("asm", &mut SourceContext { toolchain, source })?);
    Ok(args)
}

/// The assembler's spelling of an option that clang gives to its integrated assembler.
fn translate_branch_alignment(switch: &Switch) -> Option<OsString> {
    let text = switch.text.to_str()?;
    if let Some(size) = text.strip_prefix("-mpad-max-prefix-size=") {
        return Some(joined("-malign-branch-prefix-size=", size));
    }
    let is_alignment = text.starts_with("-malign-branch") || text == "-mbranches-within-32B-boundaries";
    is_alignment.then(|| text.replace(',', "+").into())
}

/// What `-gz` means to the assembler and to the linker.
pub fn debug_compression(switches: &Switches) -> Option<OsString> {
    let method = switches.last_value("-gz=").or(switches.has("-gz").then_some("zlib".as_ref()))?;
    Some(joined("--compress-debug-sections=", method))
}
