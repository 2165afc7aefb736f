//! Directives that choose the section to assemble into.

use bstr::ByteSlice;
use rcc_elf::SectionFlags;

use super::section_operands::{Request, eat_comma_before_number, name};
use crate::error::{Result, ensure, ensure_within_limit, error};
use crate::limits;
use crate::read::Reader;
use crate::syntax::Cursor;
use crate::unit::{Destination, Fill, FirstSection, ItemKind, SectionId, Structure, Subsection, Unit};

/// What `.pushsection` saves: the current destination and the previous one.
type Saved = (Destination, Option<Destination>);

#[derive(Default)]
pub struct Stack(Vec<Saved>);

fn switch_to(reader: &mut Reader, section: SectionId, number: i64) -> Result {
    let subsection = reader.unit.sections.subsection(section, number);
    ensure_within_limit!(
        reader.unit.sections[section].subsections.len() <= limits::SUBSECTIONS,
        "a section has more than the limit of {} subsections",
        limits::SUBSECTIONS
    );
    reader.unit.switch_to((subsection, None));
    Ok(())
}

/// `.text`, `.data` or `.bss`, with an optional subsection.
pub fn standard(reader: &mut Reader, cursor: &mut Cursor, section: FirstSection) -> Result {
    let number = reader.unit.constant_or_zero(cursor)?;
    switch_to(reader, section.id(), number)
}

pub fn subsection(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    ensure!(reader.unit.structure.is_none(), "the absolute section has no subsections");
    let number = reader.unit.constant_or_zero(cursor)?;
    switch_to(reader, reader.unit.current_section(), number)
}

pub fn previous(reader: &mut Reader, _: &mut Cursor) -> Result {
    match reader.unit.previous {
        Some(previous) => reader.unit.switch_to(previous),
        None => reader.unit.warn(error!(".previous without corresponding .section; ignored")),
    }
    Ok(())
}

pub fn section(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let name = name(cursor)?;
    let section = Request::parse(reader.unit, name, cursor)?.find_or_make(reader.unit)?;
    switch_to(reader, section, 0)
}

pub fn push(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let unit = &mut *reader.unit;
    reader.state.sections.0.push(((unit.current, unit.structure), unit.previous));
    unit.count_record::<Saved>();
    let name = name(cursor)?;
    let number = if eat_comma_before_number(cursor) { unit.constant(cursor)? } else { 0 };
    let section = Request::parse(unit, name, cursor)?.find_or_make(unit)?;
    switch_to(reader, section, number)
}

pub fn pop(reader: &mut Reader, _: &mut Cursor) -> Result {
    let unit = &mut *reader.unit;
    match reader.state.sections.0.pop() {
        Some(saved) => ((unit.current, unit.structure), unit.previous) = saved,
        None => unit.warn(error!(".popsection without corresponding .pushsection; ignored")),
    }
    Ok(())
}

/// `.struct origin` makes labels plain numbers.
pub fn structure(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let unit = &mut *reader.unit;
    let origin = unit.constant_or_zero(cursor)?;
    let start = unit.sections.add_scratch();
    unit.count_record::<Subsection>();
    unit.switch_to((start.subsection, Some(Structure { origin, start })));
    Ok(())
}

pub fn attach_to_group(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let group = name(cursor)?;
    let id = reader.unit.current_section();
    let section = &reader.unit.sections[id];
    match &section.key.group {
        None => reader.unit.sections.join_group(id, group),
        Some(old) if *old == group => {}
        Some(old) => {
            let warning = error!("section {} already has a group ({})", section.name(), old.as_bstr());
            reader.unit.warn(warning);
        }
    }
    Ok(())
}

pub fn end_of_source(unit: &mut Unit) {
    // Labels in a structure got their numbers as they were read.
    for item in unit.sections.scratch().flat_map(|subsection| &subsection.items) {
        if !matches!(&item.kind, ItemKind::Gap(gap) if gap.fixed.is_some()) {
            unit.report.error(item.site, error!("the size of this must be known in the absolute section"));
        }
    }
    if let Some(is_executable) = unit.options.executable_stack {
        let note = unit.standard_section(b".note.GNU-stack");
        unit.sections[note].attributes.flags =
            if is_executable { SectionFlags::CODE } else { SectionFlags::empty() };
    }
    // A section of mergeable entries holds a whole number of them.
    for id in unit.sections.all.ids() {
        let section = &unit.sections[id];
        if section.has(SectionFlags::MERGE) && section.attributes.entry_size > 1 {
            let power = section.attributes.entry_size.trailing_zeros().min(limits::ALIGNMENT_POWER) as u8;
            let declared = section.alignment_power;
            unit.append_to(id, |unit| unit.align(power, None, Fill::ZERO));
            unit.sections[id].alignment_power = declared;
        }
    }
}
