//! Builds a section's final bytes from its fixed bytes, fixups and items.

use super::contents::LARGEST_STORED;
use super::{Contents, Relocation, fixups, write_leb128};
use crate::arch::{LONGEST_STRETCHY, Processor};
use crate::bytes::{AppendStart, SLACK};
use crate::error::{Result, bail, ensure, error};
use crate::expr::Expr;
use crate::layout::Layout;
use crate::limits;
use crate::pages::Pages;
use crate::unit::{Definition, Extent, Fill, Item, ItemKind, Position, SectionId, SubsectionId, Unit};

#[derive(Default)]
pub struct SectionData {
    pub size: u64,
    /// Empty for a section with no file content.
    pub contents: Contents,
    pub relocations: Pages<(u64, Relocation)>,
}

struct Builder<'a, 'o> {
    unit: &'a mut Unit<'o>,
    processor: &'a dyn Processor,
    layout: &'a Layout,
    section: SectionId,
    data: SectionData,
}

pub fn build(unit: &mut Unit, processor: &dyn Processor, layout: &Layout, section: SectionId) -> SectionData {
    let size = layout.section_size(unit, section);
    let has_file_content = unit.sections[section].has_file_content();
    let limit = if has_file_content { limits::SECTION_SIZE } else { i64::MAX as u64 };
    if size > limit.min(unit.conventions.class().max_address()) {
        let items = unit.sections[section]
            .subsections
            .iter()
            .flat_map(|&id| layout.item_extents(id, &unit.sections[id].items).zip(&unit.sections[id].items));
        let site = items.max_by_key(|&((_, size), _)| size).map(|(_, item)| item.site);
        let message = error!(
            "section `{}' would be {size} bytes, past the limit of 4 GiB",
            unit.sections[section].name()
        );
        unit.report.error(site, message);
        return SectionData::default();
    }
    let subsections = unit.sections[section].subsections.clone();
    let mut builder =
        Builder { unit, processor, layout, section, data: SectionData { size, ..Default::default() } };
    for subsection in subsections {
        let mut bytes = std::mem::take(&mut builder.unit.sections[subsection].bytes);
        builder.apply_fixups(subsection, &mut bytes);
        if !has_file_content && (bytes.iter().any(|&byte| byte != 0) || !builder.data.relocations.is_empty())
        {
            let message = error!(
                "attempt to store non-zero value in section `{}'",
                builder.unit.sections[section].name()
            );
            builder.unit.report.error(None, message);
        }
        builder.interleave(subsection, bytes);
    }
    if !has_file_content {
        builder.data.contents = Contents::default();
    }
    builder.data
}

impl Builder<'_, '_> {
    fn apply_fixups(&mut self, subsection: SubsectionId, bytes: &mut [u8]) {
        let fixups = std::mem::take(&mut self.unit.sections[subsection].fixups);
        for fixup in fixups.into_values() {
            let place =
                self.layout.address(Position { subsection, offset: fixup.offset, items: fixup.items });
            let field = bytes
                .get_mut(fixup.offset as usize..)
                .and_then(|rest| rest.get_mut(..fixup.field.size.into()));
            let Some(field) = field else { continue };
            let (place, value) = ((self.section, place), (fixup.value, fixup.field));
            let result =
                fixups::resolve(self.unit, self.processor, place, value, field, &mut self.data.relocations);
            self.unit.report.check(fixup.site, result);
        }
    }

    fn interleave(&mut self, subsection: SubsectionId, bytes: Vec<u8>) {
        let items = std::mem::take(&mut self.unit.sections[subsection].items);
        if items.is_empty() {
            return self.data.contents.append(bytes.into());
        }
        // Long fills take no room.
        let stored = self
            .layout
            .item_extents(subsection, &items)
            .map(|(_, size)| size)
            .filter(|&size| size <= LARGEST_STORED);
        self.data.contents.bytes().reserve(bytes.len() + stored.sum::<u64>() as usize + SLACK);
        let mut copied = 0;
        for (item, (address, size)) in items.iter().zip(self.layout.item_extents(subsection, &items)) {
            self.data.contents.bytes().append_part(&bytes, copied..item.offset as usize);
            copied = item.offset as usize;
            if let Err(error) = self.write_item(item, address, size) {
                self.unit.report.error(item.site, error);
            }
        }
        self.data.contents.bytes().extend_from_slice(&bytes[copied..]);
    }

    #[inline]
    fn write_item(&mut self, item: &Item, address: u64, size: u64) -> Result {
        match item.kind {
            ItemKind::Stretchy(id) => {
                let bytes = self.data.contents.bytes();
                let start = bytes.len();
                bytes.append_start(&[0; LONGEST_STRETCHY], size as usize);
                if let Some((offset, value, field)) =
                    self.processor.write_stretchy(id, self.unit, &mut bytes[start..])?
                {
                    let place = (self.section, address + offset as u64);
                    let (bytes, relocations) =
                        (&mut bytes[start + offset..][..field.size.into()], &mut self.data.relocations);
                    fixups::resolve(self.unit, self.processor, place, (value, field), bytes, relocations)?;
                }
                Ok(())
            }
            ItemKind::Leb128 { plus, minus, is_signed } => {
                let value = self.constant(Expr { plus: Some(plus), minus, addend: 0 }, "leb128 operand")?;
                let value = if is_signed { value.into() } else { (value as u64).into() };
                write_leb128(self.data.contents.bytes(), value, size as usize);
                Ok(())
            }
            ItemKind::Align { fill, .. } => {
                let unit_size = fill.unit_size();
                ensure!(
                    size.is_multiple_of(unit_size),
                    "alignment padding ({size} bytes) not a multiple of {unit_size}"
                );
                self.write_fill(fill, size)
            }
            ItemKind::Gap(ref gap) => {
                self.check_extent(item, gap.extent, address, size)?;
                self.write_fill(gap.fill, size)
            }
        }
    }

    /// Reports the faults that layout passed over.
    fn check_extent(&mut self, item: &Item, extent: Extent, address: u64, size: u64) -> Result {
        match extent {
            Extent::Count(count) => {
                if self.constant(count, ".space, .nops or .fill size")? < 0 {
                    self.unit
                        .report
                        .warning(item.site, error!(".space, .nops or .fill with negative value, ignored"));
                }
            }
            Extent::Until(mut target) => {
                target = self.unit.simplify(target)?;
                let offset = match (target.plus.map(|id| self.unit.symbols[id].definition), target.minus) {
                    (None, None) => target.addend,
                    (Some(Definition::Address(section, label)), None) if section == self.section => {
                        target.addend.wrapping_add(label as i64)
                    }
                    _ => bail!(".org needs a number, or a label of its own section"),
                };
                ensure!(offset >= address as i64, "attempt to move .org backwards");
            }
            Extent::Branch { .. } => {}
            Extent::Bundle { end, power } => {
                let Definition::Address(_, end) = self.unit.symbols[end].definition else { return Ok(()) };
                let (length, bundle) = (end.wrapping_sub(address + size), 1u64 << power);
                ensure!(
                    length <= bundle,
                    "locked sequence is {length} bytes long, but .bundle_align_mode limit is {bundle}"
                );
            }
        }
        Ok(())
    }

    #[inline]
    fn constant(&self, expr: Expr, what: &str) -> Result<i64> {
        let value = self.unit.simplify(expr)?;
        match value.plus.or(value.minus) {
            None => Ok(value.addend),
            Some(symbol) => bail!(
                "{what} is not an absolute value: it depends on `{}'",
                self.unit.symbols.display(symbol)
            ),
        }
    }

    fn write_fill(&mut self, fill: Fill, size: u64) -> Result {
        match fill {
            Fill::Pattern { bytes, length } => {
                self.data.contents.repeat(&bytes[..length.into()], size / u64::from(length))
            }
            Fill::Code(style) => self.processor.write_padding(style, size, &mut self.data.contents)?,
        }
        Ok(())
    }
}
