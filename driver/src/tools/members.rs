//! Visits the ELF files that a listing tool is given: files, and the members of archives.

use std::cell::OnceCell;
use std::ffi::OsStr;
use std::io::{self, BufWriter, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rcc_elf::archive::{self, Archive, Contents, is_archive};

use crate::files::input;
use crate::report::{self, Reported};

pub struct Member<'m> {
    pub archive: Option<&'m [u8]>,
    /// The same, unless that is a thin archive which points into another.
    pub holder: Option<&'m [u8]>,
    pub name: &'m [u8],
    pub bytes: &'m [u8],
}

/// A tool that prints something for each file.
pub trait Lister {
    const NAME: &str;
    /// Whether the run succeeds although a member of an archive could not be listed.
    const FORGIVES_MEMBERS: bool = false;

    fn enter_archive(&mut self, _name: &[u8], _out: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }

    fn list(&mut self, member: &Member, out: &mut dyn Write) -> Result<()>;

    fn finish(&mut self, _out: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }
}

/// A file that cannot be listed is reported, and the others are still listed.
pub fn list_all<L: Lister>(lister: &mut L, paths: &[PathBuf]) -> Result<()> {
    let mut visit =
        Visit { lister, out: BufWriter::with_capacity(1 << 16, io::stdout().lock()), has_failed: false };
    for path in paths {
        let listed = visit.file(path);
        visit.report(listed)?;
    }
    visit
        .lister
        .finish(&mut visit.out)
        .and_then(|()| visit.out.flush())
        .context("cannot write to standard output")?;
    if visit.has_failed { Err(Reported.into()) } else { Ok(()) }
}

struct Visit<'v, L> {
    lister: &'v mut L,
    out: BufWriter<io::StdoutLock<'static>>,
    has_failed: bool,
}

impl<L: Lister> Visit<'_, L> {
    fn file(&mut self, path: &Path) -> Result<()> {
        let (bytes, name) = (&*input::map(path)?, path.as_os_str().as_bytes());
        let shown = || path.display().to_string();
        if !is_archive(bytes) {
            return self
                .lister
                .list(&Member { archive: None, holder: None, name, bytes }, &mut self.out)
                .with_context(shown);
        }
        let copy = OnceCell::new();
        let archive = Archive::parse(bytes, |bytes| copy.get_or_init(|| bytes)).with_context(shown)?;
        self.lister.enter_archive(name, &mut self.out)?;
        archive.members().try_for_each(|member| self.member(path, member.with_context(shown)?))
    }

    fn member(&mut self, archive: &Path, member: archive::Member) -> Result<()> {
        let named_file = archive.with_file_name(OsStr::from_bytes(member.name));
        match member.contents {
            Contents::Stored(bytes) => self.list_member(archive, archive, member.name, bytes),
            Contents::File => self.list_member(
                archive,
                archive,
                named_file.as_os_str().as_bytes(),
                &input::map(&named_file)?,
            ),
            Contents::MemberOfFile(key) => {
                let (bytes, copy) = (input::map(&named_file)?, OnceCell::new());
                let inner = Archive::parse(&bytes, |bytes| copy.get_or_init(|| bytes))
                    .and_then(|inner| inner.member(key));
                match inner.with_context(|| named_file.display().to_string())? {
                    archive::Member { name, contents: Contents::Stored(bytes), .. } => {
                        self.list_member(archive, &named_file, name, bytes)
                    }
                    _ => bail!("{}: a thin archive cannot hold another's members", named_file.display()),
                }
            }
        }
    }

    fn list_member(&mut self, archive: &Path, holder: &Path, name: &[u8], bytes: &[u8]) -> Result<()> {
        let [given, own] = [archive, holder].map(|path| Some(path.as_os_str().as_bytes()));
        let member = Member { archive: given, holder: own, name, bytes };
        let listed = self.lister.list(&member, &mut self.out);
        let had_failed = self.has_failed;
        self.report(listed.with_context(|| format!("{}({})", holder.display(), name.escape_ascii())))?;
        self.has_failed &= had_failed || !L::FORGIVES_MEMBERS;
        Ok(())
    }

    /// Fails only if nothing more can be written.
    fn report(&mut self, listed: Result<()>) -> Result<()> {
        let Err(error) = listed else { return Ok(()) };
        self.out.flush().context("cannot write to standard output")?;
        report::eprint(report::message(L::NAME, &error).ok_or(Reported)?);
        self.has_failed = true;
        Ok(())
    }
}
