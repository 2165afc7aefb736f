//! Output files that appear whole or not at all.
//!
//! The bytes go into a file with no name, which takes the output's name only when it is complete. A run
//! that is killed leaves nothing behind, and whoever still runs, maps or links to the old file keeps it.

use std::fs::{self, File, FileTimes, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Seek, Write};
use std::os::fd::{AsRawFd, IntoRawFd};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rcc_common::cause;
use rustix::fs::{Access, AtFlags, CWD, OFlags, linkat};
use tempfile::{NamedTempFile, TempPath};

use super::attributes::copy_attributes;
use super::lookup::check_searches;
use super::protected::refuse_if_spared;

const WRITABLE_BY_OTHERS: u32 = 0o002;

/// Decides a new file's permissions, and what becomes of the old one.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Data,
    Program,
    /// A map, a listing or the like, which goes wherever a symbolic link leads.
    Report,
    /// A new version of an input. It too follows a link, and it keeps the owner, permissions and ACL. There may be
    /// no other copy, so the name is never without a file.
    Revision,
}

impl Kind {
    fn options(self) -> OpenOptions {
        let mut options = File::options();
        options.write(true).mode(match self {
            Kind::Data | Kind::Report => 0o666,
            Kind::Program => 0o777,
            Kind::Revision => 0o600,
        });
        options
    }
}

/// An output being written. Dropping it without `commit` discards it.
pub struct Output {
    path: PathBuf,
    kind: Kind,
    draft: Draft,
}

enum Draft {
    Nameless(File),
    /// For file systems that lack `O_TMPFILE`.
    Named(NamedTempFile),
    /// A device or pipe, or a link such as `/dev/stdout`, which is written where it is.
    InPlace(File),
}

impl Output {
    pub fn create(path: &Path, kind: Kind) -> io::Result<Output> {
        refuse_if_spared(path)?;
        // A failed lookup may have hidden that the output is an input.
        check_searches().map_err(io::Error::other)?;
        let mut options = kind.options();
        let Some(path) = replaced_file(path, kind)? else {
            let draft = Draft::InPlace(options.truncate(true).open(path)?);
            return Ok(Output { path: path.into(), kind, draft });
        };
        if kind == Kind::Revision {
            // Replacing the file would need only the directory's permission.
            rustix::fs::accessat(CWD, &path, Access::WRITE_OK, AtFlags::EACCESS)?;
        }
        let unnamed = options.read(true).custom_flags(OFlags::TMPFILE.bits() as i32).open(folder_of(&path));
        let draft = match unnamed {
            // Before Linux 6.0, O_TMPFILE ignored the umask on file systems without ACLs.
            Ok(file) if file.metadata()?.mode() & WRITABLE_BY_OTHERS == 0 => Draft::Nameless(file),
            _ => Draft::Named(named_draft(&path, kind)?),
        };
        Ok(Output { path, kind, draft })
    }

    /// The file to fill. Unless the output is a device or pipe, it is new, empty and can be mapped.
    pub fn file(&self) -> &File {
        match &self.draft {
            Draft::Nameless(file) | Draft::InPlace(file) => file,
            Draft::Named(file) => file.as_file(),
        }
    }

    /// Whether the file may be a device or pipe.
    pub fn is_in_place(&self) -> bool {
        matches!(self.draft, Draft::InPlace(_))
    }

    pub fn commit(self) -> io::Result<()> {
        let (file, name) = match self.draft {
            Draft::InPlace(file) => return close_file(file),
            Draft::Named(named) => named.into_parts(),
            Draft::Nameless(mut file) => {
                let handle = format!("/proc/self/fd/{}", file.as_raw_fd());
                let link = |name: &Path| Ok(linkat(CWD, &handle, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
                if self.kind != Kind::Revision {
                    // Renaming over the old file would make ext4 write the new one to disk first.
                    // If the old file stays, the link fails and the rename below reports why.
                    let _ = fs::remove_file(&self.path);
                    if link(&self.path).is_ok() {
                        return close_file(file).inspect_err(|_| remove_stale(&self.path));
                    }
                }
                match beside(&self.path, link) {
                    Ok(named) => (file, named.into_temp_path()),
                    // /proc is not mounted.
                    Err(_) => {
                        let mut named = named_draft(&self.path, self.kind)?;
                        copy_contents(&mut file, named.as_file_mut())?;
                        named.into_parts()
                    }
                }
            }
        };
        if self.kind == Kind::Revision {
            return commit_revision(file, name, &self.path);
        }
        close_file(file)?;
        Ok(name.persist(&self.path)?)
    }
}

/// NFS and FUSE can report a failed write only here.
fn close_file(file: File) -> io::Result<()> {
    // SAFETY: the descriptor is owned, and is not used again.
    match unsafe { libc::close(file.into_raw_fd()) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

fn copy_contents(source: &mut File, destination: &mut File) -> io::Result<()> {
    source.rewind()?;
    io::copy(source, destination).map(drop)
}

/// Puts `file`, whose name is `draft`, in the place of the only other copy of the data.
fn commit_revision(mut file: File, draft: TempPath, path: &Path) -> io::Result<()> {
    match copy_attributes(&File::open(path)?, &file) {
        Ok(()) => {
            close_file(file)?;
            Ok(draft.persist(path)?)
        }
        // Only the old inode can keep another user's ownership, so it is overwritten while the draft is a backup.
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            file.sync_data()?;
            let mut old = File::options().write(true).truncate(true).open(path)?;
            let times = FileTimes::new().set_modified(file.metadata()?.modified()?);
            let copied = copy_contents(&mut file, &mut old).and_then(|()| {
                // Only the owner may set the times, and the contents are right without them.
                let _ = old.set_times(times);
                close_file(old)
            });
            copied.or_else(|error| {
                let backup = draft.keep()?;
                Err(io::Error::other(format!(
                    "{}; the new contents are in {}",
                    cause(&error),
                    backup.display()
                )))
            })
        }
        Err(error) => Err(error),
    }
}

/// Writes a whole output.
pub fn write(path: &Path, kind: Kind, bytes: &[u8]) -> Result<()> {
    write_with(path, kind, |mut file| file.write_all(bytes))
}

/// Creates an output, lets `fill` write it and commits it.
pub fn write_with(path: &Path, kind: Kind, fill: impl FnOnce(&File) -> io::Result<()>) -> Result<()> {
    let written = Output::create(path, kind).and_then(|output| {
        fill(output.file())?;
        output.commit()
    });
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Removes what an earlier run left, so that make does not take it for the result of a failed one.
pub fn remove_stale(path: &Path) {
    if let Ok(Some(path)) = replaced_file(path, Kind::Data)
        && refuse_if_spared(&path).is_ok()
    {
        let _ = fs::remove_file(path);
    }
}

/// The file that writing to `path` replaces. There is none for a device, a pipe or an open descriptor.
///
/// As in GNU's tools, an object or program replaces a symbolic link that leads to a file with contents.
fn replaced_file(path: &Path, kind: Kind) -> io::Result<Option<PathBuf>> {
    let if_present = |result: io::Result<Metadata>| match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    };
    match if_present(fs::symlink_metadata(path))? {
        Some(status) if status.is_symlink() => {}
        Some(status) if !status.is_file() => return Ok(None),
        _ => return Ok(Some(path.into())),
    }
    if ["/dev/std", "/dev/fd/", "/proc/"].iter().any(|start| path.to_string_lossy().starts_with(start)) {
        return Ok(None);
    }
    let replaces_link = matches!(kind, Kind::Data | Kind::Program);
    // A loop of links is an error other than absence, so this ends.
    match if_present(fs::metadata(path))? {
        Some(status) if !status.is_file() => Ok(None),
        Some(status) if replaces_link && status.len() > 0 => Ok(Some(path.into())),
        _ => replaced_file(&folder_of(path).join(fs::read_link(path)?), kind),
    }
}

fn named_draft(path: &Path, kind: Kind) -> io::Result<NamedTempFile> {
    beside(path, |name| kind.options().read(true).create_new(true).open(name))
}

/// Has `create` make a file under an unused name in the folder of `path`.
fn beside<F>(path: &Path, create: impl FnMut(&Path) -> io::Result<F>) -> io::Result<NamedTempFile<F>> {
    tempfile::Builder::new().prefix(".rcc").make_in(folder_of(path), create)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
