//! Keeps gcc's answers, so that most runs start no process for them.
//!
//! An answer depends on the driver's executable, its arguments, the environment, the spec files that it reads
//! and the names in the directories that it searches. An entry records all of these, files and directories by
//! their inode and change time, and they are checked at each use. Any failure here only means that the
//! compiler is asked again.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::hash::{DefaultHasher, Hasher};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, fs};

use bstr::ByteSlice;

use super::{Answer, build_query};
use crate::cc::resolve::lasting::LastingFolder;
use crate::files::input;
use crate::files::output::{self, Kind};
use crate::target::Compiler;

/// Bounds the cache's size: a new entry replaces the one in its slot.
const SLOT_COUNT: u64 = 512;

/// A file that changed this recently could change again without a new timestamp.
const TIMESTAMP_RESOLUTION_SECONDS: i64 = 2;

/// Shells and make change these from one run to the next, and no command line depends on them.
const IRRELEVANT_VARIABLES: &[&str] = &["_", "MAKEFLAGS", "MAKELEVEL", "MFLAGS", "OLDPWD", "PWD", "SHLVL"];

/// The file is NUL-separated: the key, the environment, pairs of path and stamp, an empty field, the answer
/// and `END`.
pub struct Entry {
    path: PathBuf,
    key: Vec<u8>,
    driver: PathBuf,
}

const END: &[u8] = b"\0end";

/// An entry whose dependencies have been stamped, before the compiler is asked.
pub struct PendingEntry {
    path: PathBuf,
    contents: Vec<u8>,
    driver: PathBuf,
}

impl Entry {
    pub fn locate(compiler: &Compiler, command: &[OsString]) -> Option<Entry> {
        let key = format!("{:?}", (&compiler.real_path, command)).into_bytes();
        let path = LastingFolder::open().ok()?.get_probe_path(hash_bytes(&key) % SLOT_COUNT).ok()?;
        Some(Entry { path, key, driver: compiler.real_path.clone() })
    }

    /// The answer, if nothing that it depends on has changed.
    pub fn read(&self) -> Option<Vec<u8>> {
        let contents = fs::read(&self.path).ok()?;
        let mut fields = contents.strip_suffix(END)?.split_str("\0");
        if fields.next()? != self.key || !self.has_equivalent_environment(fields.next()?)? {
            return None;
        }
        loop {
            let path = fields.next()?;
            if path.is_empty() {
                return fields.next().map(Vec::from);
            }
            if fields.next()? != Stamp::read(OsStr::from_bytes(path).as_ref()).text.as_bytes() {
                return None;
            }
        }
    }

    /// Distributions patch gcc to read more variables, so any variable counts whose name is in the driver.
    fn has_equivalent_environment(&self, recorded: &[u8]) -> Option<bool> {
        let current = describe_environment();
        if current == recorded {
            return Some(true);
        }
        let driver = input::map(&self.driver).ok()?;
        let (recorded, current) =
            (BTreeSet::from_iter(recorded.lines()), BTreeSet::from_iter(current.lines()));
        let mut changed_names =
            recorded.symmetric_difference(&current).filter_map(|line| line.split_str("=").next());
        Some(changed_names.all(|name| memchr::memmem::find(&driver, name).is_none()))
    }

    /// Stamps are taken first, so that a change during the probe invalidates the entry.
    pub fn prepare(self, command: &[OsString]) -> Option<PendingEntry> {
        let contents = [self.key, describe_environment()].join(&0);
        let mut entry = PendingEntry { path: self.path, contents, driver: self.driver.clone() };
        entry.add_dependency(&self.driver)?;
        // A wrapper can depend on anything, so the program must be gcc's driver itself.
        memchr::memmem::find(&input::map(&self.driver).ok()?, b"Configured with: ")?;

        let query = build_query(&[command, &["-print-search-dirs".into()]].concat()).ok()?;
        let listing = query.run().ok()?.stdout;
        let directories = listing.lines().find_map(|line| line.strip_prefix(b"libraries: ="))?;
        let mut seen = Vec::new();
        for directory in env::split_paths(OsStr::from_bytes(directories)) {
            if !seen.contains(&directory) {
                entry.add_dependency(&directory)?;
                seen.push(directory);
            }
        }
        Some(entry)
    }
}

impl PendingEntry {
    pub fn store(mut self, text: &[u8], answer: &Answer) -> Option<()> {
        let driver = input::map(&self.driver).ok()?;
        if answer.configuration.is_empty() || memchr::memmem::find(&driver, &answer.configuration).is_none() {
            return None;
        }
        for path in &answer.spec_files {
            let specs = fs::read(path).ok()?;
            if list_external_reads(&specs).any(|call| memchr::memmem::find(&driver, call).is_none()) {
                return None;
            }
            self.add_dependency(path)?;
        }
        output::write(&self.path, Kind::Data, &[&self.contents, &b"\0\0"[..], text, END].concat()).ok()
    }

    fn add_dependency(&mut self, path: &Path) -> Option<()> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).ok()?.as_secs() as i64;
        let stamp = Stamp::read(path);
        if stamp.change_time > now - TIMESTAMP_RESOLUTION_SECONDS || path.as_os_str().is_empty() {
            return None;
        }
        for field in [path.as_os_str().as_bytes(), stamp.text.as_bytes()] {
            self.contents.push(0);
            self.contents.extend(field);
        }
        Some(())
    }
}

/// The calls in a spec file that read a variable or test a path. Those that it copies from gcc's built-in specs
/// read only variables that are named in the driver, and files of the installation.
fn list_external_reads(specs: &[u8]) -> impl Iterator<Item = &[u8]> {
    let starts = specs.find_iter("%:getenv").chain(specs.find_iter("%:if-exists"));
    starts.filter_map(|start| specs[start..].split_inclusive(|&byte| byte == b' ' || byte == b')').next())
}

/// A line for each variable. Values can be secrets, so only their hashes are written.
fn describe_environment() -> Vec<u8> {
    let variables =
        env::vars_os().filter(|(name, _)| !IRRELEVANT_VARIABLES.iter().any(|ignored| name == ignored));
    let lines =
        variables.map(|(name, value)| format!("{}={:x}\n", name.display(), hash_bytes(value.as_bytes())));
    String::from_iter(lines).into_bytes()
}

fn hash_bytes(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

/// Changes when a file is written or replaced, and when a directory gains or loses a name.
struct Stamp {
    text: String,
    change_time: i64,
}

impl Stamp {
    fn read(path: &Path) -> Stamp {
        let Ok(status) = path.metadata() else { return Stamp { text: "absent".into(), change_time: 0 } };
        let fields = (status.dev(), status.ino(), status.size(), status.ctime(), status.ctime_nsec());
        Stamp { text: format!("{fields:?}"), change_time: status.ctime() }
    }
}
