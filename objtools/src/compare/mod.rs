//! `size --compare`: why one ELF file is larger than another.
//!
//! Each file is cut into pieces that cover every byte once, and each piece has one cause. So the causes add
//! up to the file's size, and their changes to the difference.

mod causes;
mod pieces;
mod text;

use std::cmp::Reverse;
use std::collections::BTreeMap;

pub use causes::Cause;
use pieces::Piece;
use serde::Serialize;

use crate::elf::File;

#[derive(Serialize)]
pub struct Comparison {
    files: [Account; 2],
    /// The second file's size less the first's.
    difference: i64,
    causes: Vec<Change>,
    /// The largest changes first.
    sections: Vec<Change>,
    symbols: Vec<Change>,
}

/// Where one file's bytes are, on disk and in memory.
#[derive(Serialize)]
struct Account {
    name: String,
    size: u64,
    pieces: Vec<Piece>,
    segments: Vec<Loaded>,
}

#[derive(Serialize)]
struct Loaded {
    /// In hexadecimal, since JSON's numbers cannot hold every address.
    address: String,
    file_size: u64,
    memory_size: u64,
    permissions: String,
    sections: Vec<Placed>,
}

#[derive(Serialize)]
struct Placed {
    name: String,
    cause: Cause,
    /// From the start of the segment.
    offset: u64,
    size: u64,
}

#[derive(Serialize)]
struct Change {
    name: String,
    cause: Cause,
    /// Bytes in the first file and in the second.
    sizes: [u64; 2],
    change: i64,
}

impl Comparison {
    pub fn new(files: [(&str, &File); 2]) -> Self {
        let files = files.map(|(name, file)| Account::new(name, file));
        let mut causes = changes(&files, |piece| Some(piece.cause.title()));
        causes.sort_by_key(|change| change.cause);
        Comparison {
            difference: files[1].size as i64 - files[0].size as i64,
            causes,
            sections: changes(&files, |piece| Some(&piece.part)),
            symbols: changes(&files, |piece| piece.symbol.as_deref()),
            files,
        }
    }

    pub fn to_json(&self) -> serde_json::Result<String> {
        serde_json::to_string(self)
    }

    /// One page that needs no other file. It draws itself from the JSON, and sets names only as text.
    pub fn to_html(&self) -> serde_json::Result<String> {
        // Without a `<`, nothing in the data can end its script element.
        Ok(include_str!("page.html").replace("{{comparison}}", &self.to_json()?.replace('<', "\\u003c")))
    }
}

impl Account {
    fn new(name: &str, file: &File) -> Self {
        let loads = file.segments.iter().filter(|segment| segment.kind == object::elf::PT_LOAD);
        let loaded = |segment: &rcc_elf::ProgramHeader| {
            let sections =
                file.sections.iter().filter(|section| section.takes_memory()).map(|section| Placed {
                    name: String::from_utf8_lossy(&section.name).into(),
                    cause: Cause::of_section(file, section),
                    offset: section.address.wrapping_sub(segment.address),
                    size: section.size,
                });
            Loaded {
                address: format!("{:#x}", segment.address),
                file_size: segment.file_size,
                memory_size: segment.memory_size,
                permissions: crate::names::permissions(segment),
                sections: sections.filter(|placed| placed.offset < segment.memory_size).collect(),
            }
        };
        Account {
            name: name.into(),
            size: file.source.map_or(0, |source| source.data.len() as u64),
            pieces: pieces::cut(file),
            segments: loads.map(loaded).collect(),
        }
    }
}

/// Sums the pieces by name. A name whose pieces have several causes takes that of the largest.
fn changes<'a>(files: &'a [Account; 2], name: impl Fn(&'a Piece) -> Option<&'a str>) -> Vec<Change> {
    let mut sums = BTreeMap::new();
    for (side, account) in files.iter().enumerate() {
        for (name, piece) in account.pieces.iter().filter_map(|piece| Some((name(piece)?, piece))) {
            let (sizes, largest) = sums.entry(name).or_insert(([0; 2], (0, piece.cause)));
            sizes[side] += piece.size;
            *largest = (piece.size, piece.cause).max(*largest);
        }
    }
    let change = |(name, (sizes, (_, cause))): (&str, ([u64; 2], _))| Change {
        name: name.into(),
        cause,
        sizes,
        change: sizes[1] as i64 - sizes[0] as i64,
    };
    let mut changes: Vec<_> = sums.into_iter().map(change).collect();
    changes.sort_by_key(|change| Reverse(change.change.abs()));
    changes
}
