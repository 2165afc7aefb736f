//! `.comm` and its kin, which reserve room for a symbol here or leave that to the linker.

use super::padding;
use crate::arch::Content;
use crate::error::{Result, ensure, error};
use crate::expr::Expr;
use crate::limits;
use crate::read::Reader;
use crate::syntax::Cursor;
use crate::unit::{Binding, Definition, Fill, SymbolId, SymbolKind, Unit};

/// A kind of common symbol.
#[derive(Clone, Copy)]
pub struct Storage {
    pub kind: SymbolKind,
    /// It may lie beyond the reach of a small code model.
    pub is_large: bool,
    /// Where it goes if it was declared `.local`.
    pub local_section: &'static str,
}

impl Storage {
    pub const PLAIN: Storage = Storage { kind: SymbolKind::Object, is_large: false, local_section: ".bss" };
    pub const THREAD_LOCAL: Storage = Storage { kind: SymbolKind::ThreadLocal, ..Storage::PLAIN };
}

pub fn common(reader: &mut Reader, cursor: &mut Cursor, storage: Storage) -> Result {
    declare_common(reader.unit, cursor, storage, |unit| reader.processor.before_content(unit, Content::Gap))
}

/// `.comm name, size, alignment`. If the room is reserved here, `before_room` is called in its section.
pub fn declare_common(
    unit: &mut Unit,
    cursor: &mut Cursor,
    storage: Storage,
    before_room: impl FnOnce(&mut Unit),
) -> Result {
    let (mut id, mut size) = name_and_size(unit, cursor)?;
    let alignment = if cursor.eat(b',') { unit.constant(cursor)? } else { 0 };
    let limit = limits::ALIGNMENT_POWER;
    ensure!((0..=1 << limit).contains(&alignment), "alignment must be from 0 to the limit of 2^{limit}");
    match unit.symbols[id].definition {
        Definition::Common { size: earlier, .. } if earlier != size && earlier != 0 => {
            let name = unit.symbols.display(id);
            unit.warn(error!("size of \"{name}\" is already {earlier}; not changing to {size}"));
            size = earlier;
        }
        Definition::Common { .. } => {}
        _ => id = unit.symbols.for_definition(id)?,
    }
    let symbol = &mut unit.symbols[id];
    if symbol.kind != SymbolKind::ThreadLocal {
        symbol.kind = storage.kind;
    }
    if symbol.binding == Binding::Local {
        let power = padding::alignment_power(alignment)? as u8;
        reserve(unit, id, storage.local_section, (size, power), before_room);
    } else {
        let alignment =
            if alignment == 0 { size.min(16).next_power_of_two() as u32 } else { alignment as u32 };
        symbol.definition = Definition::Common { size, alignment, is_large: storage.is_large };
    }
    Ok(())
}

/// `.lcomm name, size`
pub fn local(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let unit = &mut *reader.unit;
    let (id, size) = name_and_size(unit, cursor)?;
    let id = unit.symbols.for_definition(id)?;
    unit.symbols[id].kind = SymbolKind::Object;
    let power = size.clamp(1, 8).ilog2() as u8;
    reserve(unit, id, ".bss", (size, power), |unit| reader.processor.before_content(unit, Content::Gap));
    Ok(())
}

fn name_and_size(unit: &mut Unit, cursor: &mut Cursor) -> Result<(SymbolId, u64)> {
    let id = unit.symbols.named(&cursor.symbol_name()?);
    cursor.eat(b',');
    let size = unit.constant(cursor)?;
    ensure!(size >= 0 && size as u64 <= unit.conventions.class().max_address(), "size ({size}) out of range");
    Ok((id, size as u64))
}

/// Defines a symbol in subsection 1, after what the source itself puts in the section.
fn reserve(
    unit: &mut Unit,
    id: SymbolId,
    section: &str,
    (size, alignment_power): (u64, u8),
    before_room: impl FnOnce(&mut Unit),
) {
    let size = Expr::constant(size as i64);
    let section = unit.standard_section(section.as_bytes());
    let subsection = unit.sections.subsection(section, 1);
    unit.within(subsection, |unit| {
        before_room(unit);
        unit.align(alignment_power, None, Fill::ZERO);
        unit.symbols[id].definition = unit.here();
        unit.emit_fill(size, Fill::ZERO);
    });
    unit.symbols.sizes.insert(id, (size, unit.site));
}
