//! Takes the linker's bytes into an output file, which gets its name only when it is complete.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rcc_linker::{Identities, OutputFile, Sink};
use rustix::fs::{FallocateFlags, MemfdFlags, fallocate, memfd_create};

use crate::files::output::{self, Kind, Output};

/// From this size on, a file's pages and blocks are worth some care.
const LARGE_SIZE: u64 = 512 << 10;

pub struct Image {
    path: Option<PathBuf>,
    output: Option<Output>,
    /// A pipe or device takes its bytes in order, so they are gathered first, in a file whose gaps take no room.
    gathered: Option<File>,
}

impl Image {
    pub fn new(path: Option<&Path>) -> Self {
        Self { path: path.map(Path::to_owned), output: None, gathered: None }
    }

    pub fn path(&self) -> &Path {
        self.path.as_deref().unwrap_or("a.out".as_ref())
    }

    pub fn commit(mut self) -> Result<()> {
        let Some(output) = self.output.take() else { return Ok(()) };
        self.gathered
            .take()
            .map_or(Ok(()), |mut gathered| io::copy(&mut gathered, &mut output.file()).map(drop))
            .and_then(|()| output.commit())
            .with_context(|| format!("cannot write {}", self.path().display()))
    }
}

impl Sink for Image {
    /// A large old output goes first, so that the new one can have its pages. Fresh ones cost several times
    /// as much where a virtual machine has given them back to its host.
    fn make_way(&self, scripted_path: Option<&Path>, inputs: &Identities) {
        let path = self.path.as_deref().or(scripted_path).unwrap_or(self.path());
        if path.metadata().is_ok_and(|old| old.len() >= LARGE_SIZE && !inputs.contain(&old)) {
            output::remove_stale(path);
        }
    }

    fn begin(&mut self, file: &OutputFile) -> io::Result<()> {
        self.path = self.path.take().or(file.scripted_path.map(Path::to_owned));
        let output =
            Output::create(self.path(), if file.is_executable { Kind::Program } else { Kind::Data })?;
        if output.is_in_place() {
            self.gathered.insert(memfd_create("output", MemfdFlags::CLOEXEC)?.into()).set_len(file.size)?;
        } else {
            output.file().set_len(file.size)?;
            if file.size >= LARGE_SIZE && !file.is_sparse {
                // Reserving all blocks at once only saves time, and a full disk will fail the writes too.
                _ = fallocate(output.file(), FallocateFlags::empty(), 0, file.size);
            }
        }
        self.output = Some(output);
        Ok(())
    }

    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        let file = self.gathered.as_ref().or(self.output.as_ref().map(Output::file));
        file.ok_or(io::ErrorKind::NotFound)?.write_all_at(bytes, offset)
    }
}
