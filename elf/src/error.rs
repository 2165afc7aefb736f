//! Why a file cannot be read. The caller knows its name.

use std::fmt;

use bstr::BString;

#[derive(Debug)]
pub enum Error {
    NotElf,
    BigEndian,
    Damaged(object::Error),
    /// The section of this name lies beyond the end of the file.
    Truncated(BString),
    MalformedArchive(object::Error),
}

pub type Result<T> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotElf => f.write_str("file format not recognized"),
            Self::BigEndian => f.write_str("big-endian files are not supported"),
            Self::Damaged(cause) => write!(f, "file is truncated or damaged: {cause}"),
            Self::Truncated(name) => write!(f, "section `{name}' extends past the end of the file"),
            Self::MalformedArchive(cause) => write!(f, "malformed archive: {cause}"),
        }
    }
}

impl std::error::Error for Error {}
