//! Archives, thin ones too. Members are read only when they are asked for.

use bstr::{BStr, ByteSlice};
use object::archive::{Header, MAGIC, TERMINATOR, THIN_MAGIC};
use object::read::archive::{ArchiveFile, ArchiveMember, ArchiveOffset};

use crate::Error::MalformedArchive;
use crate::Result;

const HEADER_SIZE: usize = size_of::<Header>();
const NAME_SIZE: usize = 16;

pub struct Archive<'a> {
    data: &'a [u8],
    /// What `file` has parsed: `data`, or its copy from `without_origins`.
    parsed: &'a [u8],
    file: ArchiveFile<'a>,
}

/// Names a member by the offset of its header.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MemberKey(u64);

pub struct Member<'a> {
    pub key: MemberKey,
    pub name: &'a BStr,
    pub contents: Contents<'a>,
}

/// A thin archive's members name files, relative to its own folder.
#[derive(Clone, Copy)]
pub enum Contents<'a> {
    Stored(&'a [u8]),
    /// The whole of the named file.
    File,
    /// A member of the named file, which is an archive too.
    MemberOfFile(MemberKey),
}

pub fn is_archive(data: &[u8]) -> bool {
    data.starts_with(&MAGIC) || data.starts_with(&THIN_MAGIC)
}

impl<'a> Archive<'a> {
    /// `keep` holds on to a changed copy of `data`, which a few thin archives need.
    pub fn parse(data: &'a [u8], keep: impl FnOnce(Vec<u8>) -> &'a [u8]) -> Result<Self> {
        let parsed = without_origins(data).map_or(data, keep);
        Ok(Self { data, parsed, file: ArchiveFile::parse(parsed).map_err(MalformedArchive)? })
    }

    pub fn size(&self) -> usize {
        self.data.len()
    }

    pub fn is_thin(&self) -> bool {
        self.file.is_thin()
    }

    pub fn members(&self) -> impl Iterator<Item = Result<Member<'a>>> {
        self.file.members().map(|member| self.describe(member))
    }

    pub fn member(&self, key: MemberKey) -> Result<Member<'a>> {
        self.describe(self.file.member(ArchiveOffset(key.0)))
    }

    pub fn has_index(&self) -> bool {
        !matches!(self.file.symbols(), Ok(None))
    }

    /// Calls `visit` with each defined name and its member, in the order of the index.
    #[inline]
    pub fn read_index(&self, mut visit: impl FnMut(&'a [u8], MemberKey)) -> Result<()> {
        for symbol in self.file.symbols().map_err(MalformedArchive)?.into_iter().flatten() {
            let symbol = symbol.map_err(MalformedArchive)?;
            visit(symbol.name(), MemberKey(symbol.offset().0));
        }
        Ok(())
    }

    fn describe(&self, member: object::Result<ArchiveMember<'a>>) -> Result<Member<'a>> {
        let member = member.map_err(MalformedArchive)?;
        let offset = member.header().and_then(|header| self.parsed.element_offset(&header.name[0]));
        let offset = offset.unwrap_or(0);
        let contents = if self.is_thin() {
            origin(&self.data[offset..]).map_or(Contents::File, Contents::MemberOfFile)
        } else {
            Contents::Stored(member.data(self.data).map_err(MalformedArchive)?)
        };
        Ok(Member { key: MemberKey(offset as u64), name: member.name().as_bstr(), contents })
    }
}

/// A thin archive names a member of another archive as `/NAME:ORIGIN`, where the origin is the offset of its header
/// there. This is the position of that colon in a header.
fn origin_mark(header: &[u8]) -> Option<usize> {
    header.get(..NAME_SIZE).filter(|name| name[0] == b'/')?.find_byte(b':')
}

fn origin(header: &[u8]) -> Option<MemberKey> {
    let digits = header[origin_mark(header)? + 1..NAME_SIZE].iter().take_while(|byte| byte.is_ascii_digit());
    Some(MemberKey(digits.fold(0, |offset, digit| 10 * offset + u64::from(digit - b'0'))))
}

/// A copy that the `object` crate can read, if the archive needs one. A thin archive ends with its members' headers.
fn without_origins(data: &[u8]) -> Option<Vec<u8>> {
    let members = data.strip_prefix(&THIN_MAGIC)?.rchunks_exact(HEADER_SIZE);
    let headers = members.take_while(|header| header.ends_with(&TERMINATOR));
    let mut copy = None;
    for (header, turn) in headers.zip(1..) {
        if let Some(mark) = origin_mark(header) {
            copy.get_or_insert_with(|| data.to_vec())[data.len() - turn * HEADER_SIZE..][mark] = b' ';
        }
    }
    copy
}
