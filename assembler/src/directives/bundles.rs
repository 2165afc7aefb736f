//! `.bundle_align_mode`: padding that keeps instructions from crossing aligned boundaries.

use crate::error::{Result, ensure, error};
use crate::limits;
use crate::read::Reader;
use crate::syntax::{Cursor, Word};
use crate::unit::{Definition, Extent, Fill, SymbolId};

#[derive(Default)]
pub struct Bundles {
    /// Bundles are `1 << power` bytes; zero turns them off.
    power: u8,
    lock_depth: u32,
    /// The label to define at the end of the locked instructions.
    end: Option<SymbolId>,
}

impl Bundles {
    #[inline]
    pub fn is_active(&self) -> bool {
        self.power > 0
    }
}

pub fn set_mode(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let power = reader.unit.constant(cursor)?;
    let limit = limits::ALIGNMENT_POWER;
    ensure!((0..=limit.into()).contains(&power), ".bundle_align_mode alignment too large (maximum {limit})");
    ensure!(reader.state.bundles.lock_depth == 0, "cannot change .bundle_align_mode inside .bundle_lock");
    reader.state.bundles.power = power as u8;
    Ok(())
}

pub fn lock(reader: &mut Reader, _: &mut Cursor) -> Result {
    let bundles = &mut reader.state.bundles;
    ensure!(bundles.is_active(), ".bundle_lock is meaningless without .bundle_align_mode");
    bundles.lock_depth += 1;
    if bundles.lock_depth == 1 {
        let unit = &mut *reader.unit;
        let end = *bundles.end.insert(unit.symbols.anonymous(Definition::Undefined));
        let fill = Fill::Code(reader.processor.padding_style(unit, None));
        unit.emit_gap(Extent::Bundle { end, power: bundles.power }, fill);
        let section = unit.current_section();
        unit.sections[section].align_to(bundles.power);
    }
    Ok(())
}

pub fn unlock(reader: &mut Reader, _: &mut Cursor) -> Result {
    let bundles = &mut reader.state.bundles;
    ensure!(bundles.lock_depth > 0, ".bundle_unlock without preceding .bundle_lock");
    bundles.lock_depth -= 1;
    if let Some(end) = bundles.end.take_if(|_| bundles.lock_depth == 0) {
        reader.unit.symbols[end].definition = reader.unit.here();
    }
    Ok(())
}

/// Assembles an instruction as a locked group of its own.
pub fn bundled_instruction<'t>(reader: &mut Reader, word: &Word<'t>, cursor: &mut Cursor<'t>) -> Result {
    lock(reader, cursor)?;
    let result = reader.processor.instruction(reader.unit, word, cursor);
    unlock(reader, cursor).and(result)
}

pub fn end_of_source(reader: &mut Reader) {
    if reader.state.bundles.lock_depth > 0 {
        reader.unit.report.error(reader.unit.site, error!(".bundle_lock with no matching .bundle_unlock"));
    }
}
