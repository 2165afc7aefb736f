//! The rows of the line table, as they are collected, and their view numbers.

use hashbrown::HashMap;
use rcc_common::ids::IdVec;
use rcc_elf::SectionFlags;

use super::file_table::FileTable;
use crate::error::error;
use crate::layout::Layout;
use crate::options::Options;
use crate::pages::Pages;
use crate::unit::{Definition, FileId, Position, SectionId, SubsectionId, SymbolId, Unit};

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct RowFlags: u8 {
        const STATEMENT = 1;
        const BASIC_BLOCK = 1 << 1;
        const PROLOGUE_END = 1 << 2;
        const EPILOGUE_BEGIN = 1 << 3;
        /// `view -0`: the view number starts again even if the address has not moved.
        const RESETS_VIEW = 1 << 4;
        /// `view 0`: the address must have moved.
        const EXPECTS_FIRST_VIEW = 1 << 5;
    }
}

/// What a `.loc` says.
#[derive(Clone, Copy, Default)]
pub struct Location {
    pub file: u32,
    pub line: u32,
    pub column: u32,
    pub discriminator: u32,
    /// The symbol that takes the row's view number: how many rows before it have the same address.
    pub view: Option<SymbolId>,
    pub isa: u8,
    pub flags: RowFlags,
}

impl Location {
    /// A statement, with nothing more said of it.
    pub fn at(file: u32, line: u32) -> Location {
        Location { file, line, flags: RowFlags::STATEMENT, ..Default::default() }
    }
}

pub struct Row {
    /// The two parts of its [`Position`].
    offset: u32,
    items: u32,
    pub location: Location,
}

pub struct Lines {
    pub version: u8,
    pub files: FileTable,
    /// The last `.loc`, part of which carries over to the next.
    pub location: Location,
    /// That `.loc` is waiting for an instruction.
    pub is_pending: bool,
    pub has_directives: bool,
    pub marks_labels: bool,
    /// Rows describe the assembly source itself, until it turns out to have `.file` numbers of its own.
    pub describes_source: bool,
    source_numbers: HashMap<FileId, u32>,
    rows: IdVec<SubsectionId, Pages<Row>>,
    /// The sections that have rows, in the order of their first.
    pub sections: Vec<SectionId>,
}

impl Lines {
    pub fn new(options: &Options) -> Self {
        Lines {
            version: options.dwarf_version.unwrap_or(if options.debug_source { 2 } else { 3 }),
            files: FileTable::default(),
            location: Location::at(1, 1),
            is_pending: false,
            has_directives: false,
            marks_labels: false,
            describes_source: options.debug_source,
            source_numbers: HashMap::new(),
            rows: IdVec::default(),
            sections: Vec::new(),
        }
    }

    /// Drops the rows made for the assembly source, now that a compiler's own are coming.
    pub fn stop_describing_source(&mut self) {
        if std::mem::take(&mut self.describes_source) {
            (self.files, self.rows, self.sections) = Default::default();
        }
    }

    /// A section's rows in address order.
    pub fn rows_of<'a>(
        &'a self,
        subsections: &'a [SubsectionId],
    ) -> impl Iterator<Item = (Position, &'a Location)> {
        subsections.iter().flat_map(|&subsection| {
            let rows = self.rows.get(subsection).into_iter().flat_map(Pages::iter);
            rows.map(move |row| {
                (Position { subsection, offset: row.offset, items: row.items }, &row.location)
            })
        })
    }
}

impl Unit<'_> {
    /// Gives the instruction that comes next its row. Processors call this before emitting one.
    #[inline(always)]
    pub fn before_instruction(&mut self) {
        if self.lines.is_pending {
            self.add_pending_row();
        } else if self.lines.describes_source {
            self.add_source_row();
        }
    }

    /// Gives a constant that an instruction put in a literal pool that instruction's line.
    pub fn before_literal(&mut self) {
        if self.lines.describes_source {
            self.add_source_row();
        }
    }

    #[inline]
    pub fn label_defined(&mut self) {
        if self.lines.marks_labels
            && self.sections[self.current_section()].is_code()
            && self.lines.files.has(1)
        {
            self.lines.location.flags |= RowFlags::BASIC_BLOCK;
            self.add_pending_row();
        }
    }

    #[inline]
    pub(super) fn add_pending_row(&mut self) {
        let location = self.lines.location;
        self.lines.is_pending = false;
        let flags = location.flags & RowFlags::STATEMENT;
        self.lines.location = Location { flags, discriminator: 0, view: None, ..location };
        self.add_row(location);
    }

    fn add_source_row(&mut self) {
        let (source, line) = self.report.outside_macros(self.site);
        let Lines { files, source_numbers, location: last, .. } = &mut self.lines;
        let file = *source_numbers.entry(source).or_insert_with(|| {
            let number = files.files.len().max(1);
            // The number is new, so it cannot clash.
            _ = files.assign(number, None, self.report.path(source).as_os_str().as_encoded_bytes(), None);
            number as u32
        });
        if (file, line) != (last.file, last.line) || self.lines.sections.is_empty() {
            self.lines.location = Location::at(file, line);
            self.add_row(self.lines.location);
        }
    }

    #[inline]
    fn add_row(&mut self, location: Location) {
        let Position { subsection, offset, items } = self.position();
        if self.lines.rows.get(subsection).is_none_or(Pages::is_empty) && !self.start_rows() {
            return;
        }
        self.lines.rows[subsection].push(Row { offset, items, location });
        self.count_records(1);
    }

    /// Prepares for the first row of the current subsection. Returns whether it can have rows.
    #[cold]
    fn start_rows(&mut self) -> bool {
        let id = self.current_section();
        let section = &self.sections[id];
        if !section.is_code() || !section.has(SectionFlags::ALLOC) || self.structure.is_some() {
            if !self.lines.describes_source {
                self.warn(error!("dwarf line number information for {} ignored", section.name()));
            }
            return false;
        }
        if self.lines.rows_of(&section.subsections).next().is_none() {
            self.lines.sections.push(id);
        }
        while self.lines.rows.get(self.current).is_none() {
            self.lines.rows.push(Pages::default());
        }
        true
    }
}

/// Gives the view symbols of a section their values, now that its addresses are known.
pub fn number_views(unit: &mut Unit, layout: &Layout, section: SectionId) {
    let mut previous = None;
    let mut number = 0;
    for (position, location) in unit.lines.rows_of(&unit.sections[section].subsections) {
        let address = layout.address(position);
        let is_first =
            previous.replace(address) != Some(address) || location.flags.contains(RowFlags::RESETS_VIEW);
        number = if is_first { 0 } else { number + 1 };
        if let Some(view) = location.view {
            unit.symbols[view].definition = Definition::Constant(number);
        }
    }
}
