//! Listings: each source line beside its address and bytes.
//!
//! Lines are collected as they are read; `print` formats them once the sections are built.

mod print;

use std::path::PathBuf;

use hashbrown::HashMap;
pub use print::print;

use crate::options::ListingOptions;
use crate::unit::{Position, Site, SymbolId, Unit};

pub struct Listing {
    options: ListingOptions,
    /// The file of the first line.
    source: Option<PathBuf>,
    entries: Vec<Entry>,
    /// The last entry is still taking bytes.
    is_open: bool,
    /// Raised by `.list` and lowered by `.nolist`.
    level: i64,
    definitions: HashMap<SymbolId, Site>,
}

enum Entry {
    Line {
        number: u32,
        text: Vec<u8>,
        start: Position,
        end: Position,
    },
    /// The compiler's source, up to this line.
    Compiled {
        path: Vec<u8>,
        line: u32,
    },
    PageChange(PageChange),
}

/// What a directive asks of the pages.
pub enum PageChange {
    Title(Vec<u8>),
    Subtitle(Vec<u8>),
    Height(usize),
    NewPage,
}

impl Listing {
    pub fn new(options: ListingOptions) -> Box<Listing> {
        Box::new(Listing {
            options,
            source: None,
            entries: Vec::new(),
            is_open: false,
            level: 1,
            definitions: HashMap::new(),
        })
    }
}

impl Unit<'_> {
    /// Starts the line at the head of `text`, which is inside `depth` expansions.
    #[cold]
    pub fn list_line(&mut self, text: &[u8], depth: usize, is_skipped: bool) {
        let Some(options) = self.listing.as_ref().map(|listing| listing.options) else { return };
        if depth > 0 && !options.has_expansions {
            return;
        }
        self.close_listed_line();
        let line = text.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        let statement = line.trim_ascii_start();
        let starts = |words: &[&str]| words.iter().any(|word| statement.starts_with(word.as_bytes()));
        let is_debugging = starts(&[".loc ", ".loc\t", ".stab"])
            || self.sections[self.current_section()].name().starts_with(b".debug");
        let is_hidden = (options.omits_debugging && is_debugging)
            || (options.omits_skipped && is_skipped && !starts(&[".else", ".endif"]))
            || starts(&[".nolist"]);
        let (start, number) = (self.position(), self.report.outside_macros(self.site).1);
        let Some(listing) = &mut self.listing else { return };
        listing.source.get_or_insert_with(|| self.report.place(self.site).file);
        if !is_hidden && listing.level + i64::from(starts(&[".list"])) > 0 {
            let text =
                if depth == 0 { line.to_vec() } else { [&b">".repeat(depth)[..], b"  ", statement].concat() };
            listing.entries.push(Entry::Line { number, text, start, end: start });
            listing.is_open = self.structure.is_none();
        }
    }

    pub fn close_listed_line(&mut self) {
        let Some(listing) = &mut self.listing else { return };
        let last_line = listing.entries.iter_mut().rfind(|entry| matches!(entry, Entry::Line { .. }));
        if let (true, Some(Entry::Line { start, end, .. })) =
            (std::mem::take(&mut listing.is_open), last_line)
        {
            *end = self.sections.end_of(start.subsection);
        }
    }

    #[inline]
    pub fn list_definition(&mut self, id: SymbolId) {
        if let Some(listing) = &mut self.listing {
            listing.definitions.insert(id, self.site);
        }
    }

    /// Shows the line that a `.loc` names, ahead of the directive.
    #[inline]
    pub fn list_compiled_line(&mut self, path: impl FnOnce(&Unit) -> Vec<u8>, line: u32) {
        if self.listing.as_ref().is_some_and(|listing| listing.options.has_compiled_source) {
            let entry = Entry::Compiled { path: path(self), line };
            if let Some(listing) = &mut self.listing {
                listing.entries.insert(listing.entries.len() - usize::from(listing.is_open), entry);
            }
        }
    }

    /// `.list` and `.nolist`.
    pub fn change_listing_level(&mut self, change: i64) {
        self.listing.iter_mut().for_each(|listing| listing.level += change);
    }

    pub fn change_listing_page(&mut self, change: PageChange) {
        if let Some(listing) = &mut self.listing {
            listing
                .entries
                .insert(listing.entries.len() - usize::from(listing.is_open), Entry::PageChange(change));
        }
    }
}
