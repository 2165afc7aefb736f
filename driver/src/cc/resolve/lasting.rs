//! The cache directory: the compiler's answers, and paths that outlast a run for traces and queries to print.
//!
//! Each subfolder is named after what it holds, so that several versions of rcc can share the folder.

use std::env;
use std::ffi::OsStr;
use std::fs::{self, DirBuilder};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::ErrorKind;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::files::output::{self, Kind};

pub struct LastingFolder(PathBuf);

impl LastingFolder {
    /// Opens `rcc` in the user's cache folder or, failing that, a private temporary folder.
    pub fn open() -> Result<LastingFolder> {
        let absolute = |variable| env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
        let cache = absolute("XDG_CACHE_HOME").or_else(|| Some(absolute("HOME")?.join(".cache")));
        // Build systems split traces at blanks and do not undo quoting.
        let cache = cache.filter(|cache| crate::args::shell::is_plain(cache.as_os_str()));
        match cache.map(|cache| LastingFolder::at(cache.join("rcc"))) {
            Some(Ok(folder)) => Ok(folder),
            _ => LastingFolder::at(
                env::temp_dir().join(format!("rcc-{}", rustix::process::geteuid().as_raw())),
            ),
        }
    }

    fn at(path: PathBuf) -> Result<LastingFolder> {
        create_folder(&path)?;
        let status = fs::symlink_metadata(&path)?;
        let is_private = status.is_dir()
            && status.uid() == rustix::process::geteuid().as_raw()
            && status.mode() & 0o022 == 0;
        ensure!(is_private, "{} is not a private folder of yours; remove it, or set HOME", path.display());
        rustix::fs::access(&path, rustix::fs::Access::WRITE_OK)?;
        Ok(LastingFolder(path))
    }

    /// A link that runs this rcc as the tool `name`.
    pub fn program(&self, name: &str) -> Result<PathBuf> {
        let rcc = env::current_exe().context("cannot find rcc's own program")?;
        let link = self.subfolder("bin", &rcc)?.join(name);
        match symlink(&rcc, &link) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => {
                Err(error).with_context(|| format!("cannot create {}", link.display()))
            }
            _ => Ok(link),
        }
    }

    /// The path of one of `set`. All are written, since tools look for one start file beside another.
    pub fn start_file(&self, name: &OsStr, set: &[(&str, &[u8])]) -> Result<PathBuf> {
        let folder = self.subfolder("lib", set)?;
        for (name, bytes) in set {
            let path = folder.join(name);
            if !fs::read(&path).is_ok_and(|old| old == *bytes) {
                output::write(&path, Kind::Data, bytes)?;
            }
        }
        Ok(folder.join(name))
    }

    /// Where a pasted command may write the intermediate files of a source. Sources with one name differ in `position`.
    pub fn scratch(&self, position: usize) -> Result<PathBuf> {
        let path = self.0.join("scratch").join(position.to_string());
        create_folder(&path).map(|()| path)
    }

    /// The file for one slot of the cache of the compiler's answers.
    pub fn get_probe_path(&self, slot: u64) -> Result<PathBuf> {
        let directory = self.0.join("probes");
        create_folder(&directory).map(|()| directory.join(slot.to_string()))
    }

    fn subfolder(&self, kind: &str, contents: impl Hash) -> Result<PathBuf> {
        let mut hasher = DefaultHasher::new();
        contents.hash(&mut hasher);
        let path = self.0.join(format!("{kind}-{:016x}", hasher.finish()));
        create_folder(&path).map(|()| path)
    }
}

fn create_folder(path: &Path) -> Result<()> {
    let created = DirBuilder::new().recursive(true).mode(0o700).create(path);
    created.with_context(|| format!("cannot create {}", path.display()))
}
