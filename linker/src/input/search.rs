//! Finds libraries and scripts in the search path.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::{BStr, ByteSlice};
use foldhash::HashMap;
use rcc_common::{cause, is_absent};
use rcc_elf::ElfFile;

use super::files::Files;
use super::{Library, archive, loader_folders};
use crate::diagnostic::{Result, error};
use crate::options::Options;
use crate::script::Host;
use crate::target::Emulation;

#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub path: &'a Path,
    pub data: &'a [u8],
}

pub struct Finder<'a> {
    pub files: &'a Files<'a>,
    pub options: &'a Options,
    /// Unknown until an option, a script or an object tells.
    pub emulation: Option<Emulation>,
    directories: Vec<PathBuf>,
    /// Link lines repeat their libraries, so each path is tried only once.
    tried: RefCell<HashMap<PathBuf, Option<Found<'a>>>>,
}

pub fn as_path(bytes: &[u8]) -> &Path {
    OsStr::from_bytes(bytes).as_ref()
}

impl<'a> Finder<'a> {
    pub fn new(files: &'a Files<'a>, options: &'a Options) -> Self {
        let emulation = options.emulation;
        let mut finder =
            Self { files, options, emulation, directories: Vec::new(), tried: RefCell::default() };
        finder.directories = options.search.directories.iter().map(|path| finder.expand(path)).collect();
        finder
    }

    pub fn under_sysroot(&self, path: &Path) -> PathBuf {
        match &self.options.search.sysroot {
            Some(sysroot) => sysroot.join(path.strip_prefix("/").unwrap_or(path)),
            None => path.into(),
        }
    }

    pub fn is_in_sysroot(&self, path: &Path) -> bool {
        let real = |path: &Path| path.canonicalize().ok();
        let sysroot = self.options.search.sysroot.as_deref().filter(|sysroot| sysroot.parent().is_some());
        sysroot.and_then(real).is_some_and(|sysroot| real(path).is_some_and(|path| path.starts_with(sysroot)))
    }

    /// Replaces a leading `=` or `$SYSROOT` with the sysroot.
    pub fn expand(&self, path: &Path) -> PathBuf {
        let bytes = path.as_os_str().as_bytes();
        match bytes.strip_prefix(b"=").or(bytes.strip_prefix(b"$SYSROOT")) {
            Some(rest) => self.under_sysroot(as_path(rest)),
            None => path.into(),
        }
    }

    pub fn open(&self, path: &Path) -> io::Result<Found<'a>> {
        if let Some(&Some(found)) = self.tried.borrow().get(path) {
            return Ok(found);
        }
        let opened =
            self.files.read(path).map(|data| Found { path: self.files.keep_path(path.into()), data });
        if !opened.as_ref().is_err_and(|error| !is_absent(error)) {
            self.tried.borrow_mut().insert(path.into(), opened.as_ref().ok().copied());
        }
        opened
    }

    pub fn require(&self, path: &Path) -> Result<Found<'a>> {
        self.open(path).map_err(|fault| error!("cannot find {}: {}", path.display(), cause(&fault)))
    }

    /// Opens a file if it exists and is not for another processor.
    pub fn probe(&self, path: &Path) -> Result<Option<Found<'a>>> {
        if let Some(None) = self.tried.borrow().get(path) {
            return Ok(None);
        }
        match self.open(path) {
            Ok(found) => Ok(self.suits(&found).then_some(found)),
            Err(error) if is_absent(&error) => Ok(None),
            Err(error) => Err(error!("cannot read {}: {}", path.display(), cause(&error))),
        }
    }

    /// The first of `paths` that `probe` finds.
    pub fn probe_each(&self, paths: impl IntoIterator<Item = PathBuf>) -> Result<Option<Found<'a>>> {
        paths.into_iter().find_map(|path| self.probe(&path).transpose()).transpose()
    }

    fn suits(&self, &Found { path, data, .. }: &Found<'a>) -> bool {
        let own = match ElfFile::identify(archive::representative(path, data, self)) {
            Some((class, _, machine)) => Emulation::of_header(class, machine),
            None if let Some(format) = declared_format(data) => Emulation::of_format(format),
            None => return true,
        };
        self.emulation.is_none_or(|wanted| own.is_some_and(|own| own.machine() == wanted.machine()))
    }

    fn search_path(&self) -> impl Iterator<Item = PathBuf> {
        let usual =
            std::iter::once(self.emulation.unwrap_or_default()).filter(|_| !self.options.search.only_given);
        let usual =
            usual.flat_map(Emulation::library_directories).map(|path| self.under_sysroot(path.as_ref()));
        self.directories.iter().chain(&self.options.search.later_directories).cloned().chain(usual)
    }

    /// The first of `names` in the first folder that has any.
    pub fn search(&self, names: &[&[u8]]) -> Result<Option<Found<'a>>> {
        self.probe_each(self.list_candidates(names))
    }

    pub fn list_candidates(&self, names: &[&[u8]]) -> impl Iterator<Item = PathBuf> {
        self.search_path()
            .flat_map(move |directory| names.iter().map(move |name| directory.join(as_path(name))))
    }

    /// Finds `-lNAME`.
    pub fn library(&self, name: &[u8], static_only: bool) -> Result<Found<'a>> {
        let [shared, archive] = [".so", ".a"].map(|suffix| [b"lib", name, suffix.as_bytes()].concat());
        let names: &[&[u8]] = match name.strip_prefix(b":") {
            Some(file) => &[file],
            None if static_only => &[&archive],
            None => &[&shared, &archive],
        };
        self.search(names)?.ok_or_else(|| {
            let fault = error!("cannot find -l{}: No such file or directory", name.as_bstr());
            let tried = self.tried.borrow();
            let mut paths = self.list_candidates(names);
            match paths.find(|path| matches!(tried.get(path), Some(Some(_)))) {
                Some(path) => fault.with_hint(format_args!("skipping incompatible {}", path.display())),
                None => fault,
            }
        })
    }

    pub fn script(&self, path: &Path) -> Result<Found<'a>> {
        let candidates =
            [path.into()].into_iter().chain(self.search_path().map(|directory| directory.join(path)));
        let mut attempts = candidates.map(|candidate| self.open(&candidate));
        let attempt = attempts.find(|attempt| !attempt.as_ref().is_err_and(is_absent));
        attempt
            .unwrap_or_else(|| self.open(path))
            .map_err(|error| error!("cannot open linker script file {}: {}", path.display(), cause(&error)))
    }

    /// Finds a `DT_NEEDED` entry of `parent`, much as the dynamic loader will.
    pub fn dependency(&self, name: &BStr, parent: &Library) -> Result<Option<Found<'a>>> {
        if name.contains(&b'/') {
            return self.probe(as_path(name));
        }
        let origin =
            parent.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref());
        let origin = origin.as_os_str().as_bytes();
        let run_paths =
            self.options.dynamic.run_paths.iter().map(|list| list.as_bstr()).chain(parent.run_path);
        let expanded = |folder: &[u8]| {
            PathBuf::from(as_path(&folder.replace("${ORIGIN}", origin).replace("$ORIGIN", origin)))
        };
        let run_paths = run_paths.flat_map(|list| list.split_str(":")).map(|folder| match folder {
            [b'/', ..] => self.under_sysroot(as_path(folder)),
            _ => expanded(folder),
        });
        let given = self
            .options
            .search
            .dependency_directories
            .iter()
            .map(|folder| expanded(folder.as_os_str().as_bytes()));
        // The loader's list comes after the usual folders, so that the usual link need not read it.
        let configured = std::iter::once_with(|| loader_folders::read(self)).flatten();
        let directories = given
            .chain(run_paths)
            .chain(self.search_path())
            .chain(configured)
            .chain([as_path(origin).into()]);
        self.probe_each(directories.map(|directory| directory.join(as_path(name))))
    }
}

/// The format that a stub such as `libc.so` names in `OUTPUT_FORMAT`.
fn declared_format(text: &[u8]) -> Option<&[u8]> {
    let (_, after) = text[..text.len().min(1024)].split_once_str("OUTPUT_FORMAT")?;
    after
        .split(|byte| b"(\", )\t\n".contains(byte))
        .find(|word| !word.is_empty())
        .filter(|word| word.starts_with(b"elf"))
}

impl<'a> Host<'a> for Finder<'a> {
    fn read_script(&mut self, name: &'a BStr) -> Result<(&'a Path, &'a [u8])> {
        self.script(as_path(name)).map(|found| (found.path, found.data))
    }

    fn add_search_directory(&mut self, directory: &'a BStr) {
        if !self.options.search.only_given {
            self.directories.push(self.expand(as_path(directory)));
        }
    }

    fn keep(&self, name: Vec<u8>) -> &'a BStr {
        self.files.keep(name).as_bstr()
    }
}
