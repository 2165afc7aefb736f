//! The `ld` command line: reads the options, runs the linker, and delivers its files and messages.

mod image;
mod job;
mod keywords;
mod table;

use std::ffi::OsString;
use std::fmt::Write;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rcc_linker::{Diagnostic, Emulation, Files, Options, Outcome, Severity};

use crate::files::depfile;
use crate::files::output::{self, Kind};
use crate::files::protected;
use crate::manual::Manual;
use crate::report::{self, BINUTILS_VERSION, Reported, VERSION};
use crate::target::Target;
use crate::tool::Tool;
use image::Image;
use job::{Job, Question};

/// A link that succeeded.
#[derive(Default)]
pub struct Linked {
    /// Why the program has fixed addresses despite `-pie`, if `--no-pie-if-needed-by` took effect.
    pub fixed_address_reason: Option<String>,
}

/// A link that failed. Its messages have been printed.
pub struct Failed {
    /// The symbols that nothing defined.
    pub undefined: Vec<String>,
}

pub fn manual() -> Manual {
    let description = "Links objects, archives and shared libraries. The options and scripts are GNU ld's.";
    let options = table::TABLE.manual_entries().into_iter().chain(keywords::manual_entries()).collect();
    Manual { usage: "[OPTION...] FILE...".into(), description: description.into(), options }
}

/// Runs an ld command line. A path that is listed in `in_memory` is read from there, and no output may replace one of the
/// `sources` that those came from.
pub fn run(
    args: &[OsString],
    target: Option<Target>,
    in_memory: &[(PathBuf, &[u8])],
    sources: &[&Path],
) -> Result<Linked, Failed> {
    let mut undefined = Vec::new();
    let linked =
        Job::parse(args, target).and_then(|job| match job.spare(sources).and_then(|()| job.introduce())? {
            true => Ok(Linked::default()),
            false => tracing::info_span!("link").in_scope(|| job.link(in_memory, &mut undefined)),
        });
    linked.map_err(|error| {
        report::eprint(report::message(&name(), &error).unwrap_or_default());
        Failed { undefined }
    })
}

impl Job {
    /// Prints what options ask about the linker itself. Returns whether that is all there is to do.
    fn introduce(&self) -> Result<bool> {
        // Build systems choose their options by this line.
        let mut text = format!("GNU ld (rcc {VERSION}) {BINUTILS_VERSION}\n");
        let emulation = self.options.emulation.unwrap_or_default();
        let emulations = Emulation::ALL.map(Emulation::name);
        match self.question {
            None => return Ok(false),
            Some(Question::Banner) => {}
            Some(Question::Version) => text += "This is rcc's own linker, compatible with GNU ld.\n",
            Some(Question::Format) => text = format!("{}\n", emulation.format()),
            Some(Question::Sysroot) => {
                text =
                    self.options.search.sysroot.iter().map(|root| format!("{}\n", root.display())).collect()
            }
            Some(Question::Emulations | Question::Script) => {
                write!(text, "  Supported emulations:\n   {}\n", emulations.join("\n   "))?
            }
            Some(Question::Help) => {
                let mut formats = Emulation::ALL.map(Emulation::format).to_vec();
                formats.dedup();
                text = format!(
                    "Usage: {} [options] file...\nOptions:\n{}{}",
                    name(),
                    table::TABLE.help(),
                    keywords::help()
                );
                writeln!(
                    text,
                    "ld: supported targets: {} binary\nld: supported emulations: {}",
                    formats.join(" "),
                    emulations.join(" ")
                )?;
            }
        }
        if self.question == Some(Question::Script) && !self.has_script() {
            let (rule, script) = ("=".repeat(50), rcc_linker::built_in_script(&self.options, emulation));
            write!(text, "using internal linker script:\n{rule}\n{script}\n{rule}\n")?;
        }
        report::print(text)?;
        Ok(self.options.inputs.is_empty()
            || !matches!(self.question, Some(Question::Banner | Question::Emulations | Question::Script)))
    }

    fn link(&self, in_memory: &[(PathBuf, &[u8])], undefined: &mut Vec<String>) -> Result<Linked> {
        // Closing the mappings is quicker as part of the process's end.
        let mut files = ManuallyDrop::new(Files::new(in_memory));
        let mut image = Image::new(self.options.output.as_deref());
        let mut outcome = rcc_linker::link(&self.options, &files, &mut image);
        *undefined = std::mem::take(&mut outcome.undefined);
        report::eprint(
            outcome
                .diagnostics
                .iter()
                .filter(|diagnostic| self.shows(diagnostic))
                .map(message)
                .collect::<String>(),
        );

        let path = image.path().to_owned();
        self.refuse_if_input(&path, &files, &outcome)?;
        let delivered =
            self.deliver_reports(&outcome, &path, &files).and_then(|()| match outcome.is_written {
                true => files.release_during(|| image.commit()),
                false => Err(Reported.into()),
            });
        if delivered.is_err() && !self.may_be_library(&path) {
            output::remove_stale(&path);
        }
        delivered?;
        Ok(Linked { fixed_address_reason: outcome.fixed_address_reason })
    }

    fn spare(&self, sources: &[&Path]) -> Result<()> {
        self.map_file
            .iter()
            .chain(&self.dependency_file)
            .try_for_each(|path| protected::refuse_if_input(path, sources))
    }

    fn shows(&self, diagnostic: &Diagnostic) -> bool {
        !self.is_quiet || diagnostic.severity != Severity::Warning
    }

    fn refuse_if_input(&self, output: &Path, files: &Files, outcome: &Outcome) -> Result<()> {
        let Ok(existing) = std::fs::metadata(output) else { return Ok(()) };
        let opened = files.name_of(&existing);
        // A link that fails early has not opened all its inputs, and must not remove one of those either.
        let unopened = self.named_files().chain(self.named_lists()).filter(|_| !outcome.is_written);
        protected::refuse_if_input(output, opened.as_deref().into_iter().chain(unopened))
    }

    /// The files that options name.
    fn named_lists(&self) -> impl Iterator<Item = &Path> {
        let Options { search, symbols, dynamic, .. } = &self.options;
        let lists =
            [&dynamic.version_scripts, &dynamic.dynamic_lists, &dynamic.export_lists].into_iter().flatten();
        lists
            .chain(&self.remapping_files)
            .chain(&search.section_ordering_file)
            .chain(&search.default_script)
            .chain(&symbols.retain_file)
            .map(PathBuf::as_path)
    }

    fn deliver_reports(&self, outcome: &Outcome, program: &Path, files: &Files) -> Result<()> {
        let write = |path: &Path, bytes: &[u8]| {
            self.refuse_if_input(path, files, outcome).and_then(|()| output::write(path, Kind::Report, bytes))
        };
        match self.map_path(program) {
            _ if outcome.map.is_empty() => {}
            Some(path) => write(&path, outcome.map.as_bytes())?,
            None => report::print(&outcome.map)?,
        }
        if !outcome.listings.is_empty() {
            report::print(&outcome.listings)?;
        }
        let Some(path) = self.dependency_file.as_ref().filter(|_| outcome.is_written) else { return Ok(()) };
        let opened = files.opened();
        // An empty rule for each input lets make go on when one has been removed.
        let empty_rules =
            opened.iter().flat_map(|input| [b"\n".to_vec(), depfile::rule(input, None::<&Path>)]);
        write(
            path,
            &std::iter::once(depfile::rule(program, &opened))
                .chain(empty_rules)
                .flatten()
                .collect::<Vec<_>>(),
        )
    }
}

/// As in GNU ld, messages start with the name that the linker was called by, if it has one of its own.
fn name() -> String {
    let program = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    let (tool, _) = Tool::from_program_name(&program.file_name().unwrap_or_default().to_string_lossy());
    if tool == Tool::Ld { program.display().to_string() } else { Tool::Ld.label() }
}

fn message(diagnostic: &Diagnostic) -> String {
    let name = name();
    let hint = diagnostic.hint.iter().map(|hint| format!("{name}: note: {hint}\n")).collect::<String>();
    format!("{name}: {diagnostic}\n{hint}")
}
