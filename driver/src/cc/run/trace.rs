//! `-v` and `-###`: each stage's command in gcc's form, ready to paste into a shell.
//!
//! Build systems read these lines too. CMake and libtool take the default libraries from the link line,
//! which they recognise by the linker's name.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tracing::info;

use crate::args::shell::{self, words};
use crate::cc::parse::options::Id;
use crate::cc::plan::link::Link;
use crate::cc::plan::{Place, Plan, Unit};
use crate::cc::queries;
use crate::cc::resolve::Toolchain;
use crate::cc::resolve::specs::Specs;
use crate::report::VERSION;

pub struct Trace {
    assembler: PathBuf,
    linker: PathBuf,
    objcopy: PathBuf,
    options: String,
}

/// Turns tracing on, and says what rcc is.
pub fn start(toolchain: &Toolchain) {
    crate::report::observe::show_events();
    let invocation = toolchain.invocation;
    info!("Using built-in specs.");
    for file in &invocation.spec_files {
        info!("Reading specs from {}", file.display());
    }
    info!("COLLECT_GCC={}", std::env::args_os().next().unwrap_or_default().display());
    info!(
        "Target: {}",
        invocation.get_vendor_triple().map_or(invocation.named_target.to_string(), String::from)
    );
    info!("Thread model: {}", if invocation.target.is_linux() { "posix" } else { "single" });
    info!("rcc version {VERSION} (compatible with gcc version {})", queries::gcc_version(toolchain));
    if invocation.switches.last_value("-flto").is_some() {
        info!("rcc: note: -flto is accepted, but code is compiled without link-time optimisation");
    }
}

impl Trace {
    pub fn new(toolchain: &Toolchain) -> Result<Trace> {
        let is_input =
            |id| matches!(id, Id::Library | Id::LinkerList | Id::LinkerWord | Id::Language | Id::DryRun);
        let options =
            toolchain.invocation.switches.iter().filter(|switch| !is_input(switch.id) && !switch.is_implied);
        let options: Vec<_> =
            options.flat_map(|switch| &switch.words).map(|word| shell::quote(word)).collect();
        Ok(Trace {
            assembler: queries::own_program(toolchain, "as")?,
            linker: queries::own_program(toolchain, "ld.rcc")?,
            objcopy: queries::own_program(toolchain, "objcopy")?,
            options: options.join(" "),
        })
    }

    pub fn plan(&self, plan: Plan, toolchain: &Toolchain, specs: &Specs) -> Result<()> {
        plan.units.iter().for_each(|unit| self.unit(unit));
        if let Some(pending_link) = plan.link {
            self.link(&pending_link.finish(toolchain, specs)?);
        }
        Ok(())
    }

    /// The compiler and the assembler run at once, joined by a pipe. Their lines name a file in its place.
    pub fn unit(&self, unit: &Unit) {
        info!("COLLECT_GCC_OPTIONS={}", self.options);
        if let Some(compile) = &unit.compile {
            info!(" {}", shell::join(&compile.writing_to(compile.output.as_ref().map(Place::path))));
        }
        let Some(assemble) = &unit.assemble else { return };
        show(&self.assembler, assemble.args(assemble.input.path()));
        if let Some(dwo) = &assemble.split_dwarf {
            show(&self.objcopy, words!["--extract-dwo", assemble.output.path(), dwo]);
            show(&self.objcopy, words!["--strip-dwo", assemble.output.path()]);
        }
    }

    pub fn link(&self, link: &Link) {
        info!("LIBRARY_PATH={}", shell::join(&[queries::join_directories(&link.library_path)]));
        info!("COLLECT_GCC_OPTIONS={}", self.options);
        show(&self.linker, link.args.clone());
    }
}

fn show(program: &Path, args: Vec<OsString>) {
    info!(" {}", shell::join(&[words![program], args].concat()));
}
