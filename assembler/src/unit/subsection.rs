//! The contents of a subsection before layout: fixed bytes, with items of variable size between them.

use object::elf;

use super::{SectionId, Site, SymbolId};
use crate::arch::{FieldKind, PaddingStyle, StretchyId};
use crate::expr::Expr;
use crate::pages::Pages;

rcc_common::ids! { SubsectionId }

/// A place in a subsection. Its address is `offset` plus the sizes of the first `items` items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub subsection: SubsectionId,
    pub offset: u32,
    pub items: u32,
}

pub struct Subsection {
    pub section: SectionId,
    pub number: i64,
    pub bytes: Vec<u8>,
    pub items: Vec<Item>,
    pub fixups: Pages<Fixup>,
}

/// Bytes whose count is not known when they are read, or that are too many to store.
pub struct Item {
    /// How many fixed bytes come before it.
    pub offset: u32,
    pub site: Site,
    pub kind: ItemKind,
}

pub enum ItemKind {
    /// An instruction with forms of several sizes, such as a jump. The processor keeps the details.
    Stretchy(StretchyId),
    /// A LEB128 number whose value is `plus - minus`; there are millions of these, so it has no addend.
    Leb128 {
        plus: SymbolId,
        minus: Option<SymbolId>,
        is_signed: bool,
    },
    /// Padding up to a multiple of `1 << power`, unless that would take more than `most` bytes.
    Align {
        power: u8,
        most: u32,
        fill: Fill,
    },
    Gap(Box<Gap>),
}

pub struct Gap {
    pub extent: Extent,
    pub fill: Fill,
    /// Present if no layout can change its size.
    pub fixed: Option<FixedRun>,
}

/// A gap's place among the gaps of fixed size that come in a row, so that measuring across them takes no loop.
#[derive(Clone, Copy)]
pub struct FixedRun {
    first_item: u32,
    /// The sum of their sizes before this one, and with it.
    before: i64,
    after: i64,
}

#[derive(Clone, Copy)]
pub enum Extent {
    /// This many copies of the fill.
    Count(Expr),
    /// Up to this offset or label (`.org`).
    Until(Expr),
    /// Enough to keep the code from here to the label inside one bundle of `1 << power` bytes.
    Bundle { end: SymbolId, power: u8 },
    /// Enough that the branch from here to the label neither crosses nor ends at a multiple of `1 << power`.
    /// It is empty if the label is never defined.
    Branch { end: SymbolId, power: u8 },
}

/// What a gap is filled with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fill {
    /// The first `length` bytes, repeated.
    Pattern { bytes: [u8; 8], length: u8 },
    /// Instructions that do nothing.
    Code(PaddingStyle),
}

impl Fill {
    pub const ZERO: Fill = Fill::repeating(0, 1);

    /// The low `length` bytes of `value`.
    pub const fn repeating(value: i64, length: u8) -> Fill {
        Fill::Pattern { bytes: value.to_le_bytes(), length }
    }

    /// The size of one copy.
    pub fn unit_size(self) -> u64 {
        match self {
            Fill::Pattern { length, .. } => length.into(),
            Fill::Code(_) => 1,
        }
    }
}

/// Bytes to be filled in, or left to the linker, once addresses are known.
#[derive(Clone, Copy)]
pub struct Fixup {
    /// The two parts of its [`Position`].
    pub offset: u32,
    pub items: u32,
    pub value: Expr,
    pub field: Field,
    pub site: Site,
}

/// The bytes that a fixup covers, and how a value goes into them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub size: u8,
    /// The field's own address is to be taken from the value.
    pub is_relative: bool,
    pub kind: FieldKind,
}

impl Field {
    /// An integer of `size` bytes, as data directives make.
    pub const fn data(size: u8) -> Field {
        Field { size, is_relative: false, kind: FieldKind::Data }
    }

    /// An integer that has this type of relocation.
    pub const fn typed(size: u8, is_relative: bool, relocation: elf::RelocationType) -> Field {
        Field { size, is_relative, kind: FieldKind::Relocation(relocation.0 as u16) }
    }
}

impl Item {
    #[inline]
    fn fixed_run(&self) -> Option<FixedRun> {
        if let ItemKind::Gap(gap) = &self.kind { gap.fixed } else { None }
    }
}

impl Subsection {
    pub fn new(section: SectionId, number: i64) -> Subsection {
        Subsection { section, number, bytes: Vec::new(), items: Vec::new(), fixups: Pages::default() }
    }

    /// A gap that is to be its next item.
    pub(super) fn next_gap(&self, extent: Extent, fill: Fill) -> Gap {
        let count = if let Extent::Count(count) = extent { count.as_constant() } else { None };
        let fixed = count.and_then(|count| (count as u64).checked_mul(fill.unit_size())).map(|size| {
            let last = self.items.last().and_then(Item::fixed_run);
            let (first_item, before) =
                last.map_or((self.items.len() as u32, 0), |last| (last.first_item, last.after));
            FixedRun { first_item, before, after: before.wrapping_add_unsigned(size) }
        });
        Gap { extent, fill, fixed }
    }

    /// The distance between two of its positions, if no layout can change it.
    #[inline]
    pub fn fixed_distance(&self, from: Position, to: Position) -> Option<i64> {
        let bytes = i64::from(to.offset) - i64::from(from.offset);
        if from.items == to.items {
            return Some(bytes);
        }
        let first = self.items[from.items.min(to.items) as usize].fixed_run()?;
        let last = self.items[from.items.max(to.items) as usize - 1].fixed_run()?;
        let gaps = (first.first_item == last.first_item).then_some(last.after.wrapping_sub(first.before))?;
        Some(if from.items < to.items { bytes.wrapping_add(gaps) } else { bytes.wrapping_sub(gaps) })
    }
}
