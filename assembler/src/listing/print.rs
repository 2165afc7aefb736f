//! Formats a listing as GNU as does.

use std::ops::Range;

use bstr::ByteSlice;
use hashbrown::HashMap;

use super::{Entry, Listing, PageChange};
use crate::layout::Layout;
use crate::unit::{Definition, SectionId, SymbolFlags, SymbolKind, Unit};

const BYTES_PER_ROW: usize = 4;
const MOST_ROWS: usize = 5;
const WIDEST_TEXT: usize = 99;

struct Paper {
    text: Vec<u8>,
    name: String,
    title: Vec<u8>,
    subtitle: Vec<u8>,
    /// Zero for one endless page, and `None` for no headings at all.
    height: Option<usize>,
    number: usize,
    /// The rows on this page, or `None` before its heading.
    rows: Option<usize>,
}

impl Paper {
    fn row(&mut self, parts: &[&[u8]]) {
        if let Some(height) = self.height
            && self.rows.is_none_or(|rows| height > 0 && rows >= height)
        {
            self.text.extend((self.number > 0).then_some(b'\x0c'));
            self.number += 1;
            self.text.extend(format!("{} \t\t\tpage {}\n", self.name, self.number).bytes());
            self.text.extend([&self.title[..], b"\n", &self.subtitle, b"\n"].concat());
            self.rows = Some(3);
        }
        self.text.extend(parts.concat());
        self.text.push(b'\n');
        self.rows = self.rows.map(|rows| rows + 1);
    }

    fn source_line(&mut self, number: u32, address: u64, bytes: &[u8], text: &[u8]) {
        let text = &text[..text.len().min(WIDEST_TEXT)];
        let mut rows = bytes.chunks(BYTES_PER_ROW).map(|row| {
            let digits: String = row.iter().map(|byte| format!("{byte:02X}")).collect();
            digits + if row.len() == BYTES_PER_ROW { " " } else { "" }
        });
        let first =
            rows.next().map(|row| format!("{:14}", format!("{address:04x} {row}"))).unwrap_or_default();
        self.row(&[format!("{number:4} {first:13}\t").as_bytes(), text]);
        rows.for_each(|row| self.row(&[format!("{number:4}      {row}").as_bytes()]));
    }
}

/// `bytes` reads part of a finished section.
pub fn print(
    unit: &Unit,
    listing: &Listing,
    layout: &Layout,
    bytes: impl Fn(SectionId, Range<u64>) -> Vec<u8>,
) -> Vec<u8> {
    let options = listing.options;
    let source = listing.source.clone().unwrap_or_default();
    let mut paper = Paper {
        text: Vec::new(),
        name: format!("GAS LISTING {}", source.display()),
        title: Vec::new(),
        subtitle: Vec::new(),
        height: (!options.omits_headings).then_some(60),
        number: 0,
        rows: None,
    };
    // Each of the compiler's files, and how many of its lines have been shown.
    let mut compiled = HashMap::<&[u8], (Vec<Vec<u8>>, usize)>::new();
    for entry in listing.entries.iter().filter(|_| options.has_lines) {
        match entry {
            Entry::Line { number, text, start, end } => {
                let address = layout.address(*start);
                let end =
                    layout.address(*end).min(address.saturating_add((BYTES_PER_ROW * MOST_ROWS) as u64));
                paper.source_line(
                    *number,
                    address,
                    &bytes(unit.sections.containing(*start), address..end),
                    text,
                );
            }
            Entry::Compiled { path, line } => {
                let read = || {
                    std::fs::read(path.to_path_lossy())
                        .unwrap_or_default()
                        .lines()
                        .map(<[u8]>::to_vec)
                        .collect()
                };
                let (lines, shown) = compiled.entry(path).or_insert_with(|| (read(), 0));
                let last = *line as usize;
                for (index, text) in
                    lines.iter().enumerate().take(last).skip((*shown).min(last.saturating_sub(1)))
                {
                    paper
                        .row(&[format!("{:4}:{:13} **** ", index + 1, path.to_str_lossy()).as_bytes(), text]);
                }
                *shown = last.max(*shown);
            }
            Entry::PageChange(PageChange::Title(title)) => paper.title.clone_from(title),
            Entry::PageChange(PageChange::Subtitle(subtitle)) => paper.subtitle.clone_from(subtitle),
            Entry::PageChange(PageChange::Height(height)) => paper.height = paper.height.and(Some(*height)),
            Entry::PageChange(PageChange::NewPage) => paper.rows = None,
        }
    }
    if options.has_symbols {
        paper.rows = None;
        symbols(unit, listing, &mut paper);
    }
    paper.text
}

fn symbols(unit: &Unit, listing: &Listing, paper: &mut Paper) {
    let (mut defined, mut undefined) = (Vec::new(), Vec::new());
    let digits = 2 * usize::from(unit.conventions.address_size);
    for (id, symbol) in unit.symbols.all().iter() {
        if symbol.kind == SymbolKind::Section
            || symbol.flags.intersects(SymbolFlags::TEMPORARY | SymbolFlags::WITHDRAWN)
        {
            continue;
        }
        let (section, value) = match symbol.definition {
            Definition::Address(section, address) => (unit.sections[section].name().to_string(), address),
            Definition::Constant(value) => ("*ABS*".into(), value as u64),
            Definition::Common { size, .. } => ("*COM*".into(), size),
            Definition::Undefined => {
                undefined.push(unit.symbols.name(id).into_owned());
                continue;
            }
            _ => continue,
        };
        let place = listing.definitions.get(&id).map(|&site| unit.report.place(site));
        let place =
            place.map(|place| format!("{:>20}:{:<5}", place.file.display(), place.line)).unwrap_or_default();
        let row = format!("{place:26}  {section}:{value:0digits$x} ");
        defined.push([row.as_bytes(), &unit.symbols.name(id)].concat());
    }
    for (kind, rows) in [("DEFINED", defined), ("UNDEFINED", undefined)] {
        if kind == "UNDEFINED" {
            paper.row(&[]);
        }
        paper.row(&[if rows.is_empty() { b"NO " } else { b"" }, kind.as_bytes(), b" SYMBOLS"]);
        rows.iter().for_each(|row| paper.row(&[row]));
    }
}
