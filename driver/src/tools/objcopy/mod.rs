//! `rcc objcopy`: reads a file, has it edited, and writes it as ELF or as an image.

mod arguments;
mod copier;

use std::ffi::OsString;
use std::fs::FileTimes;
use std::io::{self, BufWriter, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rcc_objtools::copy;
use rcc_objtools::elf::File;
use rcc_objtools::image::{Image, Records, SrecOptions};

use crate::files::input::{self, Contents};
use crate::files::output::{self, Kind};
use crate::files::{Identity, protected};
use crate::report;
pub use arguments::Arguments;
use arguments::Format;
use copier::Copier;

/// A gap this wide in a flat image is almost always a section whose load address is in RAM.
const SUSPICIOUS_GAP: u64 = 16 << 20;

pub fn run(args: &[OsString]) -> Result<()> {
    let Some(arguments) = super::parse::<Arguments>(args)? else { return Ok(()) };
    let options = arguments.options()?;
    let bytes = input::map(&arguments.input)?;
    let name = || arguments.input.display().to_string();
    let (mut file, format) = arguments.read(&bytes).with_context(name)?;
    for (section, path) in &arguments.dump_section {
        let found = file.sections.iter().find(|found| found.name == section.as_bytes());
        let found = found.with_context(|| format!("{}: there is no section '{section}'", name()))?;
        ensure!(found.has_contents(), "{}: section '{section}' has no contents to dump", name());
        protected::refuse_if_input(path.as_ref(), [&arguments.input])?;
        output::write(path.as_ref(), Kind::Report, &found.bytes)?;
    }
    copy::edit_sections(&mut file, &options).with_context(name)?;
    let offset = arguments.change_addresses.unwrap_or(0);
    let mask = file.machine.class.max_address();
    file.entry = arguments.set_start.unwrap_or(file.entry).wrapping_add(offset) & mask;
    file.sections.iter_mut().for_each(|section| section.load_address &= mask);

    let kind = if file.is_linked() { Kind::Program } else { Kind::Data };
    match arguments.output_target.or(arguments.target).unwrap_or(format) {
        Format::Elf(machine) => {
            let is_for_images =
                !options.moves.is_empty() || arguments.gap_fill.is_some() || arguments.pad_to.is_some();
            ensure!(
                !is_for_images,
                "--change-addresses, --change-section-lma, --gap-fill and --pad-to need -O binary, ihex or srec"
            );
            match format {
                Format::Elf(old) if old.number == machine.number => {}
                Format::Elf(_) => bail!("{}: cannot convert to another processor's format", name()),
                _ => file.machine = machine,
            }
            copy::edit_symbols(&mut file, &options).with_context(name)?;
            let placed = file.place().with_context(name)?;
            arguments.write(&bytes, kind, |out| placed.write_to(out))
        }
        Format::Binary => arguments.write_image(&bytes, &file, None, kind),
        Format::Text(records) => arguments.write_image(&bytes, &file, Some(records), Kind::Data),
    }
}

impl Arguments {
    fn read<'a>(&self, bytes: &'a [u8]) -> Result<(File<'a>, Format)> {
        Ok(match self.input_target.or(self.target).or(Records::of(bytes).map(Format::Text)) {
            Some(Format::Binary) => (copy::embed(self.input.as_os_str().as_bytes(), bytes), Format::Binary),
            Some(format @ Format::Text(records)) => (records.read(bytes)?, format),
            _ => File::read(bytes)
                .map(|file| (file.machine, file))
                .map(|(machine, file)| (file, Format::Elf(machine)))?,
        })
    }

    fn destination(&self) -> &Path {
        self.output.as_ref().unwrap_or(&self.input)
    }

    /// Another name that is a symbolic link to the input is replaced like any other.
    fn edits_in_place(&self) -> bool {
        let path = self.destination();
        let is_input = |existing| Identity::of(&self.input) == Some(existing) && !path.is_symlink();
        path == self.input || Identity::of(path).is_some_and(is_input)
    }

    fn write(
        &self,
        source: &Contents,
        kind: Kind,
        fill: impl FnOnce(&mut BufWriter<Copier>) -> io::Result<()>,
    ) -> Result<()> {
        let times = self.preserve_dates.then(|| times_of(&self.input)).transpose()?;
        output::write_with(
            self.destination(),
            if self.edits_in_place() { Kind::Revision } else { kind },
            |file| {
                let mut out = BufWriter::with_capacity(1 << 16, Copier { input: source, output: file });
                fill(&mut out)?;
                out.flush()?;
                times.map_or(Ok(()), |times| file.set_times(times))
            },
        )
    }

    /// Without `records`, the image is a flat one.
    fn write_image(
        &self,
        source: &Contents,
        file: &File,
        records: Option<Records>,
        kind: Kind,
    ) -> Result<()> {
        let gap_fill = self.gap_fill.map(u8::try_from).transpose().context("--gap-fill takes one byte")?;
        let image = Image::new(file, gap_fill, self.pad_to)?;
        if image.is_empty() {
            report::eprint(
                "rcc objcopy: warning: the image is empty\n  \
                 hint: it takes only sections with contents and the \"a\" flag; rcc objdump -h marks them LOAD\n",
            );
        }
        if let Some(gap) = image.widest_gap().filter(|gap| records.is_none() && gap.size >= SUSPICIOUS_GAP) {
            report::eprint(format!(
                "rcc objcopy: warning: section {} is loaded at {:#x}, which puts {} MiB of padding after {}\n  \
                 hint: load it beside the others (AT> in the linker script), mark it (NOLOAD), or leave it out with -R\n",
                gap.after.name.escape_ascii(),
                gap.after.load_address,
                gap.size >> 20,
                gap.before.name.escape_ascii()
            ));
        }
        let srec = SrecOptions {
            title: self.destination().as_os_str().as_bytes(),
            record_size: self.srec_len as usize,
            always_s3: self.srec_force_s3,
        };
        self.write(source, kind, |out| match records {
            Some(Records::Ihex) => image.write_ihex(out),
            Some(Records::Srec) => image.write_srec(&srec, out),
            None => image.write_binary(out),
        })
    }
}

fn times_of(path: &Path) -> io::Result<FileTimes> {
    let status = path.metadata()?;
    Ok(FileTimes::new().set_accessed(status.accessed()?).set_modified(status.modified()?))
}
