//! Keeps a run's outputs from destroying its inputs, under whatever name.
//!
//! Those on the command line are checked before any work is done. Others come to light as they are read.

use std::collections::BTreeMap;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::lookup::Lookup;

/// What tells a file from all others, whichever of its names leads to it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Identity {
    device: u64,
    inode: u64,
}

impl Identity {
    /// Only an ordinary file has one.
    pub fn of(path: &Path) -> Option<Identity> {
        let status = path.find_metadata()?;
        status.is_file().then(|| Identity { device: status.dev(), inode: status.ino() })
    }
}

/// The inputs on a command line. They are looked up once, and only if an output exists already.
pub struct Protected {
    paths: Vec<PathBuf>,
    places: OnceLock<BTreeMap<Identity, usize>>,
}

impl Protected {
    /// `-` is standard input.
    pub fn new(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Protected {
        let named = |path: &Path| if path == "-" { "/dev/stdin".into() } else { path.into() };
        Protected {
            paths: paths.into_iter().map(|path| named(path.as_ref())).collect(),
            places: OnceLock::new(),
        }
    }

    pub fn refuse_as_output(&self, output: &Path) -> anyhow::Result<()> {
        let Some(existing) = Identity::of(output) else { return Ok(()) };
        let places = self.places.get_or_init(|| {
            let paths = self.paths.iter().enumerate().rev();
            paths.filter_map(|(place, path)| Some((Identity::of(path)?, place))).collect()
        });
        places.get(&existing).map_or(Ok(()), |&place| Err(clash(&self.paths[place]).into()))
    }
}

/// Fails if writing `output` would destroy one of `inputs`.
pub fn refuse_if_input(
    output: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> anyhow::Result<()> {
    Protected::new(inputs).refuse_as_output(output)
}

/// From now on no output replaces or removes this input, such as a response file or one that a source includes.
pub fn spare(input: &Path) {
    if let Some(identity) = Identity::of(input) {
        spared().insert(identity, input.into());
    }
}

pub(super) fn refuse_if_spared(output: &Path) -> io::Result<()> {
    if spared().is_empty() {
        return Ok(());
    }
    let input = Identity::of(output).and_then(|existing| spared().get(&existing).cloned());
    input.map_or(Ok(()), |input| Err(clash(&input)))
}

fn spared() -> MutexGuard<'static, BTreeMap<Identity, PathBuf>> {
    static SPARED: Mutex<BTreeMap<Identity, PathBuf>> = Mutex::new(BTreeMap::new());
    SPARED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn clash(input: &Path) -> io::Error {
    io::Error::other(format!("input file '{}' is the same as output file", input.display()))
}
