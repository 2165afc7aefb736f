//! Linker scripts as data. The built-in script, `-T` scripts, stubs such as `libc.so` and `--defsym`
//! all add to one `Script`.

pub mod builtin;
mod commands;
pub mod expr;
pub mod glob;
mod lexer;
mod print;
mod sections;
pub mod version;

use std::fmt;
use std::ops::Range;
use std::path::Path;

use bstr::BStr;
pub use commands::{FileCommand, Host, Parser};
use expr::Expr;
use glob::Glob;
use rcc_elf::SectionFlags;
use version::VersionNode;

use crate::options::SortKey;

#[derive(Default)]
pub struct Script<'a> {
    pub statements: Vec<Statement<'a>>,
    pub insertions: Vec<Insertion<'a>>,
    pub regions: Vec<Region<'a>>,
    /// Each alias and the region it names.
    pub region_aliases: Vec<(&'a BStr, &'a BStr)>,
    pub segments: Option<Vec<SegmentSpec<'a>>>,
    pub versions: Vec<VersionNode<'a>>,
    pub cross_reference_bans: Vec<CrossReferenceBan<'a>>,
    pub entry: Option<&'a BStr>,
    pub externs: Vec<&'a BStr>,
    pub output: Option<&'a BStr>,
    pub format: Option<&'a BStr>,
    pub architecture: Option<&'a BStr>,
    pub define_common: bool,
    pub inhibit_common: bool,
    pub dissolve_groups: bool,
    /// `LD_FEATURE("SANE_EXPR")`: numbers and absolute symbols are numbers everywhere.
    pub sane_expressions: bool,
    /// The script leaves room for the file's headers, so it wants them loaded.
    pub uses_header_size: bool,
    /// Whether `LINKER_VERSION` has any effect.
    pub inserts_linker_version: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Location<'a> {
    pub file: &'a Path,
    pub line: u32,
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)
    }
}

pub enum Statement<'a> {
    Assign(Assignment<'a>),
    Section(Box<OutputSpec<'a>>),
}

/// What an assignment sets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Destination<'a> {
    Dot,
    Symbol(&'a BStr),
    /// An `ASSERT` on its own, evaluated only for its check.
    Nothing,
}

pub struct Assignment<'a> {
    pub destination: Destination<'a>,
    pub value: Expr<'a>,
    pub provide: bool,
    pub hidden: bool,
    pub location: Location<'a>,
}

/// `INSERT`: moves a range of `Script::statements` next to an output section of the built-in script.
pub struct Insertion<'a> {
    pub statements: Range<usize>,
    pub after: bool,
    pub anchor: &'a BStr,
}

pub const DISCARD: &str = "/DISCARD/";

pub struct OutputSpec<'a> {
    pub name: &'a BStr,
    pub location: Location<'a>,
    pub address: Option<Expr<'a>>,
    pub load_address: Option<Expr<'a>>,
    pub align: Option<Expr<'a>>,
    pub align_with_input: bool,
    pub member_align: Option<Expr<'a>>,
    pub no_load: bool,
    pub no_alloc: bool,
    pub read_only: bool,
    pub kind: Option<Expr<'a>>,
    /// `ONLY_IF_RW` (true) or `ONLY_IF_RO` (false).
    pub only_if_writable: Option<bool>,
    pub commands: Vec<Command<'a>>,
    pub trailer: Trailer<'a>,
    pub in_overlay: bool,
    /// On the last section of an `OVERLAY`: where the longest of them ends.
    pub overlay_end: Option<Expr<'a>>,
}

/// What may follow an output section's closing brace.
#[derive(Clone, Default)]
pub struct Trailer<'a> {
    pub region: Option<&'a BStr>,
    pub load_region: Option<&'a BStr>,
    pub segments: Vec<&'a BStr>,
    pub fill: Option<Fill<'a>>,
}

pub enum Command<'a> {
    Assign(Assignment<'a>),
    Input(InputSpec<'a>),
    /// `BYTE`, `SHORT`, `LONG` or `QUAD`, by width.
    Data(u8, Expr<'a>),
    Fill(Fill<'a>),
}

#[derive(Clone)]
pub enum Fill<'a> {
    /// A lone hexadecimal number, of any length.
    Bytes(Vec<u8>),
    /// Four bytes, most significant first.
    Value(Expr<'a>),
}

/// An input section description, such as `KEEP(*crt.o(.init .init.*))`.
pub struct InputSpec<'a> {
    pub file: FilePattern<'a>,
    pub excluded_files: Vec<FilePattern<'a>>,
    pub file_order: Option<SortKey>,
    pub sections: Vec<SectionPattern<'a>>,
    pub required_flags: SectionFlags,
    pub forbidden_flags: SectionFlags,
    pub keep: bool,
}

#[derive(Clone, Copy)]
pub enum FilePattern<'a> {
    /// A file, or an archive member by its own name.
    Name(Glob<'a>),
    /// `archive:member` or `archive:`.
    Member(Glob<'a>, Glob<'a>),
    /// `:file`: not in any archive.
    Loose(Glob<'a>),
}

pub struct SectionPattern<'a> {
    pub name: Glob<'a>,
    pub excluded_files: Vec<FilePattern<'a>>,
    /// Outermost first. `SORT_NONE` gives an empty list, and no keyword gives none.
    pub sort: Option<Vec<SortKey>>,
}

bitflags::bitflags! {
    /// The letters in a region's parentheses.
    #[derive(Clone, Copy, Default)]
    pub struct RegionAttributes: u8 {
        const ALLOCATED = 1;
        const READ_ONLY = 2;
        const WRITABLE = 4;
        const EXECUTABLE = 8;
        const INITIALIZED = 16;
    }
}

pub struct Region<'a> {
    pub name: &'a BStr,
    pub origin: Expr<'a>,
    pub length: Expr<'a>,
    pub accepts: RegionAttributes,
    pub refuses: RegionAttributes,
    pub location: Location<'a>,
}

/// A line of `PHDRS`.
pub struct SegmentSpec<'a> {
    pub name: &'a BStr,
    pub kind: Expr<'a>,
    pub has_file_header: bool,
    pub has_program_headers: bool,
    pub load_address: Option<Expr<'a>>,
    pub flags: Option<Expr<'a>>,
    pub location: Location<'a>,
}

/// `NOCROSSREFS`, or `NOCROSSREFS_TO` when only references to the first section are banned.
pub struct CrossReferenceBan<'a> {
    pub sections: Vec<&'a BStr>,
    pub only_to_first: bool,
}

impl<'a> Script<'a> {
    pub fn outputs(&self) -> impl Iterator<Item = &OutputSpec<'a>> {
        self.statements.iter().filter_map(|statement| match statement {
            Statement::Section(spec) => Some(&**spec),
            Statement::Assign(_) => None,
        })
    }

    /// Every assignment in order, with whether it stands inside an output section.
    pub fn assignments(&self) -> impl Iterator<Item = (&Assignment<'a>, bool)> {
        self.statements.iter().flat_map(|statement| {
            let (outer, commands) = match statement {
                Statement::Assign(assignment) => (Some((assignment, false)), &[][..]),
                Statement::Section(spec) => (None, &spec.commands[..]),
            };
            outer.into_iter().chain(commands.iter().filter_map(|command| match command {
                Command::Assign(assignment) => Some((assignment, true)),
                _ => None,
            }))
        })
    }

    /// The expressions that are not the value of an assignment.
    pub fn other_expressions(&self) -> impl Iterator<Item = &Expr<'a>> {
        let in_outputs = self.outputs().flat_map(|spec| {
            let data = spec.commands.iter().filter_map(|command| match command {
                Command::Data(_, value) | Command::Fill(Fill::Value(value)) => Some(value),
                _ => None,
            });
            [&spec.address, &spec.load_address, &spec.align, &spec.member_align]
                .into_iter()
                .flatten()
                .chain(data)
        });
        let in_segments = self.segments.iter().flatten().flat_map(|spec| [&spec.load_address, &spec.flags]);
        let in_regions = self.regions.iter().flat_map(|region| [&region.origin, &region.length]);
        in_outputs.chain(in_segments.flatten()).chain(in_regions)
    }
}

impl<'a> OutputSpec<'a> {
    pub fn inputs(&self) -> impl Iterator<Item = &InputSpec<'a>> {
        self.commands.iter().filter_map(|command| match command {
            Command::Input(input) => Some(input),
            _ => None,
        })
    }
}
