//! Reading whole input files.

use std::fs::File;
use std::io::Read;
use std::ops::Deref;
use std::path::Path;

use anyhow::{Context, Result};
use memmap2::Mmap;

/// The bytes of a file: mapped, or read if it cannot be mapped.
pub enum Contents {
    Mapped(Mmap, File),
    Read(Vec<u8>),
}

pub fn map(path: &Path) -> Result<Contents> {
    let open = || {
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_file()
            && metadata.len() > 0
            // SAFETY: the map is only read, and rcc replaces files rather than change them.
            && let Ok(map) = unsafe { Mmap::map(&file) }
        {
            return Ok(Contents::Mapped(map, file));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map(|_| Contents::Read(bytes))
    };
    open().with_context(|| format!("cannot read '{}'", path.display()))
}

impl Contents {
    /// The open file and the offset in it of `part`, if that is a slice of these bytes.
    pub fn locate(&self, part: &[u8]) -> Option<(&File, u64)> {
        let Contents::Mapped(map, file) = self else { return None };
        Some((file, map.element_offset(part.first()?)? as u64))
    }
}

impl Deref for Contents {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Contents::Mapped(map, _) => map,
            Contents::Read(bytes) => bytes,
        }
    }
}
