//! ELF records in one form for both classes, so that the code which uses them is not generic.
//! Every target is little-endian.

pub mod archive;
mod class;
mod constants;
mod embedded;
mod error;
mod hash;
mod read;
mod records;
pub mod sframe;
mod write;

pub use class::Class;
pub use constants::*;
pub use embedded::embedding_symbols;
pub use error::{Error, Result};
pub use hash::{GnuHash, SysvHash, gnu_hash};
pub use read::*;
pub use records::*;
pub use write::*;
