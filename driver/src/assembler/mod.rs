//! The `as` command: runs the assembler library on files and prints what it says.

mod options;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use rcc_assembler::{Assembled, Object, Source};
use tracing::info_span;

use crate::files::output::{self, Kind};
use crate::files::protected::{self, Protected};
use crate::manual::Manual;
use crate::report::excerpt::Excerpts;
use crate::report::{self, BINUTILS_VERSION, Reported, VERSION};
use crate::target::Target;
pub use options::Job;
use options::{Question, TABLE};

const USAGE: &str = "[OPTION...] [FILE...]";

pub fn manual() -> Manual {
    let description =
        "Assembles the files, or standard input, into one ELF object. The language is GNU as's.";
    Manual { usage: USAGE.into(), description: description.into(), options: TABLE.manual_entries() }
}

pub fn run(args: &[OsString], target: Option<Target>) -> Result<()> {
    let job = Job::parse(args, target)?;
    if job.introduce()? {
        return Ok(());
    }
    job.refuse_to_overwrite(&Protected::new(&job.inputs))?;
    let mut messages = Vec::new();
    let object = job.assemble(io::stdin()).and_then(|assembled| job.conclude(assembled, &mut messages));
    report::eprint(messages);
    object.and_then(|object| job.write(&object)).inspect_err(|_| output::remove_stale(&job.output))
}

impl Job {
    /// Prints the version or help, if asked for. Returns whether that is all there is to do.
    pub fn introduce(&self) -> Result<bool> {
        // kbuild wants a line that starts with "GNU assembler" and ends with the version.
        let banner = || format!("GNU assembler (rcc {VERSION}) {BINUTILS_VERSION}\n");
        match self.question {
            Some(Question::Version) => report::print(format!(
                "{}This is rcc's own assembler, compatible with GNU as. Its target is `{}'.\n",
                banner(),
                self.target
            ))?,
            Some(Question::Help) => {
                report::print(format!("Usage: rcc as {USAGE}\n\n{}", TABLE.help()))?;
            }
            None if self.announce => report::eprint(banner()),
            None => {}
        }
        Ok(self.question.is_some())
    }

    pub fn refuse_to_overwrite(&self, inputs: &Protected) -> Result<()> {
        let mut outputs = [&self.output].into_iter().chain(&self.listing_file).chain(&self.dependency_file);
        outputs.try_for_each(|path| inputs.refuse_as_output(path))
    }

    /// Assembles the inputs, reading `piped` for the input `-`.
    pub fn assemble(&self, piped: impl Read) -> Result<Assembled> {
        let mut piped = Some(piped);
        let mut sources = Vec::new();
        for path in &self.inputs {
            if path == Path::new("-") {
                sources.extend(piped.take().map(|reader| Source::new("{standard input}", reader)));
            } else {
                let file =
                    File::open(path).with_context(|| format!("can't open {} for reading", path.display()));
                sources.push(Source::new(path, file?));
            }
        }
        Ok(info_span!("assemble").in_scope(|| rcc_assembler::assemble(sources, &self.options)))
    }

    /// Adds the diagnostics to `messages`, writes the side outputs and gives the object.
    pub fn conclude(&self, assembled: Assembled, messages: &mut Vec<u8>) -> Result<Object> {
        let included = || assembled.dependencies.iter().filter(|path| !self.inputs.contains(path));
        included().for_each(|path| protected::spare(path));
        if !assembled.printed.is_empty() {
            report::print(&assembled.printed)?;
        }
        match &self.listing_file {
            Some(path) => output::write(path, Kind::Report, &assembled.listing)?,
            None if assembled.listing.is_empty() => {}
            None => report::print(&assembled.listing)?,
        }
        let mut excerpts = Excerpts::default();
        for diagnostic in &assembled.diagnostics {
            let signature = if diagnostic.place.is_none() { "rcc as: " } else { "" };
            let text = format!("{signature}{diagnostic}\n");
            let (first, origins) = text.split_at(text.find('\n').map_or(0, |end| end + 1));
            let excerpt = diagnostic
                .place
                .as_ref()
                .and_then(|place| excerpts.show(&place.file, place.line, &diagnostic.message));
            write!(messages, "{first}{}{origins}", excerpt.unwrap_or_default())?;
            if let Some(hint) = &diagnostic.hint {
                writeln!(messages, "  hint: {hint}")?;
            }
        }
        let object = assembled.object.ok_or(Reported)?;
        if let Some(path) = &self.dependency_file {
            let sources = self.inputs.iter().filter(|&path| path != Path::new("-"));
            output::write(
                path,
                Kind::Report,
                &crate::files::depfile::rule(&self.output, sources.chain(included())),
            )?;
        }
        Ok(object)
    }

    pub fn write(&self, object: &Object) -> Result<()> {
        let path = if self.output == Path::new("-") { Path::new("/dev/stdout") } else { &self.output };
        let _stage = info_span!("write object").entered();
        output::write_with(path, Kind::Data, |file| {
            let mut writer = BufWriter::with_capacity(1 << 16, file);
            object.write_to(&mut writer)?;
            writer.flush()
        })
    }
}
