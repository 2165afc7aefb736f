//! Searches of the file system, which must not mistake a failure for an absent file.
//!
//! A search that skipped an unreadable candidate would go on to another C library or start file. Searches are
//! many and deep inside planning, so the first failure is recorded here and reported before the plan is used.

use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Result, bail};
use rustix::fs::{Dir, Mode, OFlags};

static FIRST_FAILURE: OnceLock<String> = OnceLock::new();

/// Fails if a search has met an error other than absence.
pub fn check_searches() -> Result<()> {
    match FIRST_FAILURE.get() {
        Some(failure) => bail!("{failure}"),
        None => Ok(()),
    }
}

fn record_failure<T>(path: &Path, result: io::Result<T>) -> Option<T> {
    let record = |error: &io::Error| {
        if !rcc_common::is_absent(error) {
            FIRST_FAILURE
                .get_or_init(|| format!("cannot read {}: {}", path.display(), rcc_common::cause(error)));
        }
    };
    result.inspect_err(record).ok()
}

pub trait Lookup: AsRef<Path> {
    fn find_metadata(&self) -> Option<Metadata> {
        record_failure(self.as_ref(), self.as_ref().metadata())
    }

    fn is_present(&self) -> bool {
        self.find_metadata().is_some()
    }

    fn is_directory(&self) -> bool {
        self.find_metadata().is_some_and(|metadata| metadata.is_dir())
    }

    fn find_real_path(&self) -> Option<PathBuf> {
        record_failure(self.as_ref(), self.as_ref().canonicalize())
    }

    fn read_if_present(&self) -> Option<Vec<u8>> {
        record_failure(self.as_ref(), fs::read(self))
    }

    fn list_entries(&self) -> Vec<PathBuf> {
        record_failure(self.as_ref(), read_directory(self.as_ref())).unwrap_or_default()
    }
}

impl Lookup for Path {}

/// `fs::read_dir` panics if closing the directory fails.
fn read_directory(path: &Path) -> io::Result<Vec<PathBuf>> {
    let descriptor =
        rustix::fs::open(path, OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?;
    let mut paths = Vec::new();
    for entry in Dir::new(descriptor)? {
        match entry?.file_name().to_bytes() {
            b"." | b".." => {}
            name => paths.push(path.join(OsStr::from_bytes(name))),
        }
    }
    Ok(paths)
}
