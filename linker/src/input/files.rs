//! Owns the bytes of every input, so that all later phases can borrow from them.

use std::cell::RefCell;
use std::ffi::{OsStr, OsString};
use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::Builder;

use foldhash::HashMap;
use memmap2::{Mmap, MmapOptions, UncheckedAdvice};
use rcc_common::threads;
use typed_arena::Arena;

use crate::workers::{Workers, batches};

/// A smaller file is cheaper to read than to map, fault in and unmap.
const MAPPED_SIZE: u64 = 16 << 10;

/// Linux allows a process 65,530 mappings by default, and the allocator needs some of them.
const MAX_MAPPING_COUNT: usize = 48_000;

/// How many bytes of mappings a thread gives back at a time, and how many there must be for that to pay.
const RELEASED_AT_ONCE: usize = 4 << 20;
const WORTH_RELEASING: usize = 12 << 20;

/// The device and inode.
type Identity = (u64, u64);

/// Tells the files that a link has read, under whatever name.
pub struct Identities(Vec<Identity>);

impl Identities {
    pub fn contain(&self, file: &Metadata) -> bool {
        self.0.contains(&identity(file))
    }
}

enum Contents {
    Mapped(Mmap),
    Read(Vec<u8>),
}

impl Contents {
    fn load(path: &Path, mapping_count: &AtomicUsize) -> io::Result<(Self, Identity)> {
        let file = File::open(path)?;
        let status = file.metadata()?;
        let size = if status.is_file() { status.len() } else { 0 };
        // Some file systems cannot map files.
        if size >= MAPPED_SIZE
            && mapping_count.fetch_add(1, Ordering::Relaxed) < MAX_MAPPING_COUNT
            // SAFETY: as every linker does, this relies on inputs staying as they are during the link.
            && let Ok(map) = unsafe { MmapOptions::new().len(size as usize).map(&file) }
        {
            return Ok((Self::Mapped(map), identity(&status)));
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size as usize)?;
        file.take(if size == 0 { u64::MAX } else { size }).read_to_end(&mut bytes)?;
        Ok((Self::Read(bytes), identity(&status)))
    }

    fn bytes(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::Read(bytes) => bytes,
        }
    }
}

/// The files of one link.
pub struct Files<'m> {
    in_memory: HashMap<&'m OsStr, &'m [u8]>,
    contents: Arena<Contents>,
    paths: Arena<PathBuf>,
    /// Read before their turn.
    early: RefCell<HashMap<OsString, (Contents, Identity)>>,
    opened: RefCell<Vec<(PathBuf, Identity)>>,
    mapping_count: AtomicUsize,
}

impl<'m> Files<'m> {
    /// A path that is listed in `in_memory` is read from there, and any other from disk.
    pub fn new(in_memory: &'m [(PathBuf, &'m [u8])]) -> Self {
        Self {
            in_memory: in_memory.iter().rev().map(|(path, bytes)| (path.as_os_str(), *bytes)).collect(),
            contents: Arena::new(),
            paths: Arena::new(),
            early: RefCell::default(),
            opened: RefCell::default(),
            mapping_count: AtomicUsize::new(0),
        }
    }

    /// The files that have been read from disk, in order.
    pub fn opened(&self) -> Vec<PathBuf> {
        self.opened.borrow().iter().map(|(path, _)| path.clone()).collect()
    }

    /// The name under which a file has been read, if it has.
    pub fn name_of(&self, file: &Metadata) -> Option<PathBuf> {
        let opened = self.opened.borrow();
        opened.iter().find(|(_, own)| *own == identity(file)).map(|(path, _)| path.clone())
    }

    pub(crate) fn identities(&self) -> Identities {
        Identities(self.opened.borrow().iter().map(|&(_, identity)| identity).collect())
    }

    /// Runs `work`, and meanwhile has a second thread give back the pages of large inputs. A process that ends
    /// with them mapped does that on one thread.
    pub fn release_during<R>(&mut self, work: impl FnOnce() -> R) -> R {
        let maps = self
            .contents
            .iter_mut()
            .filter_map(|contents| if let Contents::Mapped(map) = contents { Some(&*map) } else { None });
        let maps = Vec::from_iter(maps);
        if maps.iter().map(|map| map.len()).sum::<usize>() < WORTH_RELEASING {
            return work();
        }
        let pieces =
            maps.iter().flat_map(|map| batches(map.len(), RELEASED_AT_ONCE).map(move |range| (map, range)));
        let pieces = Mutex::new(pieces);
        let release = || {
            while let Some((map, range)) = pieces.lock().ok().and_then(|mut pieces| pieces.next()) {
                // SAFETY: the mapping is of a file and read-only, so it would read the same afterwards.
                _ = unsafe {
                    map.unchecked_advise_range(UncheckedAdvice::DontNeed, range.start, range.len())
                };
            }
        };
        std::thread::scope(|scope| {
            _ = threads::spawn_scoped(Builder::new(), scope, release);
            let result = work();
            release();
            result
        })
    }

    /// Reads files side by side, and lets `touch` bring in pages of each. Faults are left for their turn.
    pub(crate) fn read_ahead<T: Send>(
        &self,
        files: Vec<(&Path, T)>,
        workers: &Workers,
        touch: impl Fn(&[u8], T) + Sync + Send,
    ) {
        let on_disk = files.into_iter().filter(|(path, _)| !self.in_memory.contains_key(path.as_os_str()));
        let mapping_count = &self.mapping_count;
        let read = workers.map(on_disk, |(path, how)| {
            let file = Contents::load(path, mapping_count).ok()?;
            touch(file.0.bytes(), how);
            Some((path.into(), file))
        });
        self.early.borrow_mut().extend(read.into_iter().flatten());
    }

    pub(crate) fn read(&self, path: &Path) -> io::Result<&[u8]> {
        if let Some(bytes) = self.in_memory.get(path.as_os_str()) {
            return Ok(bytes);
        }
        let early = self.early.borrow_mut().remove(path.as_os_str());
        let (contents, identity) = early.map_or_else(|| Contents::load(path, &self.mapping_count), Ok)?;
        self.opened.borrow_mut().push((path.into(), identity));
        Ok(self.contents.alloc(contents).bytes())
    }

    pub(crate) fn keep(&self, bytes: Vec<u8>) -> &[u8] {
        self.contents.alloc(Contents::Read(bytes)).bytes()
    }

    pub(crate) fn keep_path(&self, path: PathBuf) -> &Path {
        self.paths.alloc(path)
    }
}

fn identity(file: &Metadata) -> Identity {
    (file.dev(), file.ino())
}
