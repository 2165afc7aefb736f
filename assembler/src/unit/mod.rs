//! The object under construction: its symbols, sections and contents, and where the next byte goes.
//!
//! Directives and processors add to it while the source is read; layout and emission then consume it.

mod build_attributes;
mod deferred_checks;
mod names;
mod report;
mod sections;
mod subsection;
mod symbols;

use object::elf;

use rcc_elf::SectionFlags;
use std::path::Path;

pub use build_attributes::BuildAttributes;
pub use deferred_checks::Check;
use rcc_common::ids::Id;
pub use report::{Entry, FileId, Report, Site};
pub use sections::{Attributes, FirstSection, Link, Section, SectionId, SectionKey, Sections};
pub use subsection::{Extent, Field, Fill, Fixup, Gap, Item, ItemKind, Position, Subsection, SubsectionId};
pub use symbols::{Binding, Definition, Symbol, SymbolFlags, SymbolId, SymbolKind, Symbols};

use crate::arch::Conventions;
use crate::bytes::AppendStart;
use crate::dwarf::{Frames, Lines};
use crate::emit::{leb128_size, write_leb128};
use crate::error::{Error, Result, ensure_within_limit, error};
use crate::expr::Expr;
use crate::limits;
use crate::listing::Listing;
use crate::options::Options;

/// Gaps up to this size are stored as plain bytes.
const LARGEST_STORED_GAP: u64 = 256;

pub struct Unit<'o> {
    pub options: &'o Options,
    pub conventions: &'static Conventions,
    pub symbols: Symbols,
    pub sections: Sections,
    pub lines: Lines,
    pub frames: Frames,
    pub report: Report,
    pub listing: Option<Box<Listing>>,
    /// How often the meaning of a line has depended on a symbol.
    pub reference_count: usize,
    other_records: usize,
    /// The line being read.
    pub site: Site,
    /// Where the next byte goes.
    pub current: SubsectionId,
    /// Set inside `.struct`, where labels count from this number and nothing is emitted.
    pub structure: Option<Structure>,
    /// Where `.previous` goes.
    pub previous: Option<Destination>,
    /// The values given by `.gnu_attribute`.
    pub gnu_attributes: BuildAttributes,
    /// The names given by `.file`, each of which becomes a symbol.
    pub file_names: Vec<Vec<u8>>,
    pub versions: Vec<SymbolVersion>,
    pub explicit_relocations: Vec<ExplicitRelocation>,
    deferred_checks: Vec<deferred_checks::DeferredCheck>,
}

/// A place that assembly can go on at.
pub type Destination = (SubsectionId, Option<Structure>);

#[derive(Clone, Copy)]
pub struct Structure {
    /// The value of `.` at `start`.
    pub origin: i64,
    pub start: Position,
}

/// A `.symver` directive.
pub struct SymbolVersion {
    pub symbol: SymbolId,
    pub versioned_name: Vec<u8>,
    pub original_becomes: Option<Unversioned>,
    pub site: Site,
}

/// What `.symver` may do to the name that has no version.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unversioned {
    Hidden,
    Local,
    Removed,
}

/// A `.reloc` directive.
pub struct ExplicitRelocation {
    pub place: Expr,
    pub kind: elf::RelocationType,
    pub value: Expr,
    pub site: Site,
}

impl<'o> Unit<'o> {
    pub fn new(options: &'o Options, conventions: &'static Conventions) -> Self {
        let mut report = Report::new(options.warnings);
        let mut unit = Unit {
            options,
            conventions,
            symbols: Symbols::default(),
            sections: Sections::default(),
            lines: Lines::new(options),
            frames: Frames::default(),
            site: report.enter_file(Path::new("<command line>"), Entry::Top),
            report,
            listing: options.listing.map(Listing::new),
            current: SubsectionId::new(0),
            structure: None,
            previous: None,
            gnu_attributes: BuildAttributes::default(),
            reference_count: 0,
            other_records: 0,
            file_names: Vec::new(),
            versions: Vec::new(),
            explicit_relocations: Vec::new(),
            deferred_checks: Vec::new(),
        };
        for name in FirstSection::NAMES {
            unit.standard_section(name.as_bytes());
        }
        unit
    }

    /// Finds the section with this key, or makes it with these attributes.
    pub fn section(&mut self, key: SectionKey, attributes: Attributes) -> SectionId {
        if let Some(id) = self.sections.find(&key) {
            return id;
        }
        // A section's name is also a symbol for its start, unless the name is taken.
        let mut symbol = self.symbols.named(&key.name);
        if self.symbols[symbol].is_defined() {
            symbol = self
                .symbols
                .for_definition(symbol)
                .unwrap_or_else(|_| self.symbols.unlisted(&key.name, Definition::Undefined));
        }
        let start = self.sections.add(key, attributes, symbol);
        self.symbols[symbol].definition = Definition::Label(start);
        self.symbols[symbol].kind = SymbolKind::Section;
        self.symbols[symbol].binding = Binding::Unstated;
        self.sections.containing(start)
    }

    /// Finds or makes a section with the attributes that its name implies.
    pub fn standard_section(&mut self, name: &[u8]) -> SectionId {
        let plain = Attributes::new(object::elf::SHT_PROGBITS, SectionFlags::empty());
        self.section(SectionKey::named(name), self.conventions.attributes_of(name).unwrap_or(plain))
    }

    /// Goes on at `destination`, from which `.previous` comes back here.
    pub fn switch_to(&mut self, destination: Destination) {
        self.previous = Some((self.current, self.structure));
        (self.current, self.structure) = destination;
    }

    /// Runs `write` with its output going to the end of `subsection`.
    pub fn within<T>(&mut self, subsection: SubsectionId, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.current, subsection), self.structure.take());
        let result = write(self);
        (self.current, self.structure) = outer;
        result
    }

    /// Runs `write` with its output going to the end of `section`.
    pub fn append_to<T>(&mut self, section: SectionId, write: impl FnOnce(&mut Self) -> T) -> T {
        let last = self.sections[section].subsections.last().copied();
        self.within(last.unwrap_or(self.current), write)
    }

    #[inline]
    pub fn current_section(&self) -> SectionId {
        self.sections[self.current].section
    }

    /// The name to use in a message.
    pub fn current_section_name(&self) -> &bstr::BStr {
        if self.structure.is_some() { "*ABS*".into() } else { self.sections[self.current_section()].name() }
    }

    /// Whether the current section only reserves space, as `.bss` does.
    #[inline(always)]
    pub fn takes_only_zeros(&self) -> bool {
        self.sections[self.current_section()].attributes.kind == object::elf::SHT_NOBITS
    }

    #[inline]
    pub fn position(&self) -> Position {
        self.sections.end_of(self.current)
    }

    /// A measure of the memory that has been taken.
    #[inline]
    pub fn record_count(&self) -> usize {
        self.symbols.count() + self.other_records
    }

    /// Notes things other than symbols that will be kept, for [`limits::RECORDS`].
    #[inline]
    pub fn count_records(&mut self, count: usize) {
        self.other_records += count;
    }

    /// The same for one `T`, which may be as large as several.
    #[inline]
    pub fn count_record<T>(&mut self) {
        self.count_records(size_of::<T>().div_ceil(limits::RECORD_SIZE));
    }

    /// The definition that a label here gets.
    #[inline]
    pub fn here(&self) -> Definition {
        match self.structure {
            None => Definition::Label(self.position()),
            Some(Structure { origin, start }) => {
                let size = self.sections[start.subsection]
                    .fixed_distance(start, self.sections.end_of(start.subsection));
                Definition::Constant(origin.wrapping_add(size.unwrap_or_default()))
            }
        }
    }

    /// A number that grows whenever a statement does more than add fixed bytes that depend on no symbol.
    #[inline]
    pub fn other_effects(&self) -> usize {
        let subsection = &self.sections[self.current];
        self.reference_count
            + subsection.fixups.len()
            + subsection.items.len()
            + self.report.diagnostics.len()
    }

    /// A nameless label here.
    pub fn mark(&mut self) -> SymbolId {
        self.symbols.anonymous(self.here())
    }

    /// The fixed bytes of the current subsection.
    #[inline]
    pub fn bytes(&mut self) -> &mut Vec<u8> {
        &mut self.sections[self.current].bytes
    }

    /// Emits the low `size` bytes of `value`, at most eight.
    #[inline(always)]
    pub fn emit_integer(&mut self, value: i64, size: usize) {
        self.bytes().append_start(&value.to_le_bytes(), size);
    }

    pub fn emit_unsigned(&mut self, value: u64) {
        write_leb128(self.bytes(), value.into(), leb128_size(value.into(), false));
    }

    pub fn emit_signed(&mut self, value: i64) {
        write_leb128(self.bytes(), value.into(), leb128_size(value.into(), true));
    }

    /// Emits `text` and a terminating zero.
    pub fn emit_string(&mut self, text: &[u8]) {
        self.bytes().extend_from_slice(text);
        self.bytes().push(0);
    }

    /// Emits a four-byte length and then the fixed bytes that it measures. `extra` is added to the length.
    pub fn with_length<T>(&mut self, extra: u32, write: impl FnOnce(&mut Self) -> T) -> T {
        self.emit_integer(0, 4);
        let start = self.bytes().len();
        let result = write(self);
        let length = (self.bytes().len() - start) as u32;
        self.bytes()[start - 4..start].copy_from_slice(&length.wrapping_add(extra).to_le_bytes());
        result
    }

    /// Emits a field of zeros, to hold `value` later.
    #[inline]
    pub fn emit_field(&mut self, value: Expr, field: Field) {
        self.add_fixup(self.position(), value, field);
        self.emit_integer(0, field.size.into());
    }

    #[inline]
    pub fn add_fixup(&mut self, at: Position, value: Expr, field: Field) {
        let fixup = Fixup { offset: at.offset, items: at.items, value, field, site: self.site };
        self.sections[at.subsection].fixups.push(fixup);
        self.count_records(1);
    }

    #[inline]
    pub fn emit_item(&mut self, kind: ItemKind) {
        let subsection = &mut self.sections[self.current];
        // Half as much again at a time: on huge pages, even the room that doubling leaves unused is resident.
        if subsection.items.len() == subsection.items.capacity() {
            subsection.items.reserve_exact(subsection.items.len() / 2 + 4);
        }
        subsection.items.push(Item { offset: subsection.bytes.len() as u32, site: self.site, kind });
        self.count_records(1);
    }

    /// Emits `count` copies of `fill`.
    pub fn emit_fill(&mut self, count: Expr, fill: Fill) {
        match (count.as_constant(), fill) {
            (Some(count), Fill::Pattern { bytes, length })
                if (count as u64).saturating_mul(length.into()) <= LARGEST_STORED_GAP =>
            {
                let total = count as usize * usize::from(length);
                self.bytes().extend(bytes[..length.into()].iter().cycle().take(total));
                self.count_records(total / limits::RECORD_SIZE);
            }
            _ => self.emit_gap(Extent::Count(count), fill),
        }
    }

    pub fn emit_gap(&mut self, extent: Extent, fill: Fill) {
        self.emit_item(ItemKind::Gap(Box::new(self.sections[self.current].next_gap(extent, fill))));
    }

    /// Pads to a multiple of `1 << power`, unless that would take more than `most` bytes.
    pub fn align(&mut self, power: u8, most: Option<u32>, fill: Fill) {
        if let Definition::Constant(offset) = self.here() {
            let padding = offset.wrapping_neg() & ((1 << power) - 1);
            if most.is_none_or(|most| padding <= most.into()) {
                self.emit_fill(Expr::constant(padding), Fill::ZERO);
            }
        } else if power > 0 {
            let section = self.current_section();
            self.sections[section].align_to(power);
            self.emit_item(ItemKind::Align { power, most: most.unwrap_or(u32::MAX), fill });
        }
    }

    /// Refuses a subsection whose positions no longer fit their type.
    #[inline]
    pub fn check_size(&self) -> Result {
        let subsection = &self.sections[self.current];
        ensure_within_limit!(
            (subsection.bytes.len() as u64) < limits::SECTION_SIZE,
            "section `{}' is past the limit of 4 GiB",
            self.sections[subsection.section].name()
        );
        Ok(())
    }

    /// Warns about the line being read.
    pub fn warn(&mut self, warning: Error) {
        self.report.warning(self.site, warning);
    }

    /// Warns if `value` does not fit in `size` bytes, as either a signed or an unsigned number.
    #[inline(always)]
    pub fn warn_if_truncated(&mut self, value: i64, size: usize) {
        if size < 8 && value.unsigned_abs() >> (8 * size) != 0 {
            self.warn_of_truncation(value, size);
        }
    }

    #[cold]
    fn warn_of_truncation(&mut self, value: i64, size: usize) {
        let kept = value & ((1 << (8 * size)) - 1);
        self.warn(error!("value {value:#x} truncated to {kept:#x}"));
    }
}
