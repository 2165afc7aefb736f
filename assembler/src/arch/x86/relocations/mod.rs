//! Chooses each field's relocation, and at the end stores its value or leaves it to the linker.

mod got_load;
mod names;
mod specifier;
mod tls_check;

pub use got_load::select_got_relocation;
pub use names::{all as all_names, by_name};
use object::elf::*;
use rcc_elf::SectionFlags;
pub use specifier::Specifier;
pub use tls_check::check_tls_usage;

use super::Abi;
use super::instruction::Value;
use super::settings::Settings;
use super::table::form::Width;
use crate::arch::FieldKind;
use crate::emit::{Reference, Relocation};
use crate::error::{Result, bail, ensure};
use crate::expr::{Expr, Formula, Operator};
use crate::unit::{Definition, Field, SymbolFlags, SymbolId, Unit};

const GLOBAL_OFFSET_TABLE: &[u8] = b"_GLOBAL_OFFSET_TABLE_";

/// For a jump that layout bound to a label of its section, even a global one. No relocation has this number.
pub const BOUND_HERE: FieldKind = FieldKind::Relocation(u16::MAX);

/// For a displacement with `@GOTOFF`, which alone among its kind may be measured from a section's start.
const FROM_TABLE: FieldKind = FieldKind::Relocation(u16::MAX - 1);

/// What an instruction does with a field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Immediate,
    SignExtendedImmediate,
    Displacement,
    SignExtendedDisplacement,
    RelativeDisplacement,
    Branch,
    /// A load from the GOT whose relocation tells the linker how the instruction may be rewritten.
    GotLoad(RelocationType),
}

pub fn sign_extended_field(settings: &Settings) -> Field {
    if settings.abi == Abi::X86_64 { Field::typed(4, false, R_X86_64_32S) } else { Field::data(4) }
}

/// The value and the field for an operand that starts `offset` bytes into its instruction.
pub fn field(
    settings: &Settings,
    unit: &Unit,
    value: &Value,
    width: Width,
    usage: Use,
    offset: usize,
) -> Result<(Expr, Field)> {
    let (abi, size, mut expr) = (settings.abi, width as u8, value.expr);
    let is_relative = matches!(usage, Use::RelativeDisplacement | Use::Branch);
    let field = match (value.specifier, usage) {
        (_, Use::GotLoad(relocation)) => Field::typed(4, abi == Abi::X86_64, relocation),
        (Some(Specifier::GotOff), Use::Displacement) => {
            Field { kind: FROM_TABLE, ..Specifier::GotOff.field(abi, size, false)? }
        }
        (Some(specifier), _) => specifier.field(abi, size, is_relative)?,
        (None, Use::Branch)
            if abi == Abi::X86_64
                && settings.is_64()
                && size == 4
                && expr.sole_symbol().is_some()
                && expr.addend == 0 =>
        {
            Field::typed(4, true, R_X86_64_PLT32)
        }
        (None, Use::SignExtendedImmediate | Use::SignExtendedDisplacement) => sign_extended_field(settings),
        (None, _) => Field { size, is_relative, kind: FieldKind::Data },
    };
    // The table's name stands for its distance from the instruction, but the relocation measures from the field.
    let is_measured = value.specifier.is_none()
        && !is_relative
        && size >= 4
        && (abi == Abi::I386 || matches!(usage, Use::Immediate | Use::SignExtendedImmediate));
    if is_measured && starts_with_table(unit, expr) {
        expr = expr.offset_by(offset as i64);
    }
    Ok((expr, field))
}

fn is_table(unit: &Unit, id: SymbolId) -> bool {
    let symbol = &unit.symbols[id];
    !symbol.is_defined()
        && !symbol.flags.contains(SymbolFlags::TEMPORARY)
        && *unit.symbols.name(id) == *GLOBAL_OFFSET_TABLE
}

/// Whether `expr` is the GOT's name plus a number, or plus a distance that is not known yet.
fn starts_with_table(unit: &Unit, expr: Expr) -> bool {
    expr.sole_symbol().is_some_and(|id| match unit.symbols[id].definition {
        Definition::Formula(formula)
            if let Formula::Binary(Operator::Add, left, _) = unit.symbols.formula(formula).formula =>
        {
            left.sole_symbol().is_some_and(|id| is_table(unit, id))
        }
        _ => is_table(unit, id),
    })
}

pub fn fix(abi: Abi, reference: &Reference, bytes: &mut [u8]) -> Result<Option<Relocation>> {
    let relocation = match resolve(abi, reference)? {
        Outcome::Known(value) => return store(abi, reference, value, bytes).map(|()| None),
        Outcome::Left(relocation) => relocation,
    };
    if abi == Abi::I386 {
        store(abi, reference, relocation.addend, bytes)?;
    }
    Ok(Some(relocation))
}

enum Outcome {
    Known(i64),
    Left(Relocation),
}

fn resolve(abi: Abi, reference: &Reference) -> Result<Outcome> {
    let kind = match reference.field.kind {
        BOUND_HERE if let Some(distance) = reference.distance() => return Ok(Outcome::Known(distance)),
        FROM_TABLE => {
            let kind = if abi == Abi::I386 { R_386_GOTOFF } else { R_X86_64_GOTOFF64 };
            return Ok(Outcome::Left(if is_mergeable(reference) {
                reference.against_symbol(kind)
            } else {
                reference.against_section(kind)
            }));
        }
        FieldKind::Relocation(kind) => Some(RelocationType(kind.into())),
        _ => None,
    };
    let is_local =
        reference.symbol.is_none() || (reference.location().is_some() && !reference.is_preemptible());
    let (plt, sizes) = match abi {
        Abi::I386 => (R_386_PLT32, [R_386_SIZE32; 2]),
        Abi::X86_64 => (R_X86_64_PLT32, [R_X86_64_SIZE32, R_X86_64_SIZE64]),
    };
    Ok(Outcome::Left(match kind {
        // A local label needs no PLT entry.
        Some(kind) if kind == plt && is_local && reference.field.is_relative => {
            return plain(abi, reference, false);
        }
        Some(R_X86_64_32S) if abi == Abi::X86_64 => return plain(abi, reference, true),
        Some(kind)
            if sizes.contains(&kind)
                && is_local
                && let Some(size) = known_size(reference) =>
        {
            return Ok(Outcome::Known(size.wrapping_add(reference.addend)));
        }
        // A number has a GOT entry too, if it has a name.
        Some(kind)
            if reference.symbol.is_none()
                && let Some(id) = reference.written.sole_symbol() =>
        {
            Relocation { kind, symbol: Some(id), addend: reference.written.addend }
        }
        Some(kind) => reference.against_symbol(kind),
        None => return plain(abi, reference, false),
    }))
}

fn is_mergeable(reference: &Reference) -> bool {
    reference.location().is_some_and(|(section, _)| reference.unit.sections[section].has(SectionFlags::MERGE))
}

fn known_size(reference: &Reference) -> Option<i64> {
    let (size, _) = reference.unit.symbols.sizes.get(&reference.symbol?)?;
    reference.unit.simplify(*size).ok()?.as_constant()
}

/// Resolves a field that no suffix chose a relocation for.
fn plain(abi: Abi, reference: &Reference, is_sign_extended: bool) -> Result<Outcome> {
    if let Some(value) = reference.value() {
        return Ok(Outcome::Known(value));
    }
    let Field { size, is_relative, .. } = reference.field;
    let is_table = size >= 4 && reference.symbol.is_some_and(|id| is_table(reference.unit, id));
    let kind = match (abi, size, is_relative) {
        (Abi::I386, 4, _) if is_table => R_386_GOTPC,
        (Abi::I386, 1, false) => R_386_8,
        (Abi::I386, 1, true) => R_386_PC8,
        (Abi::I386, 2, false) => R_386_16,
        (Abi::I386, 2, true) => R_386_PC16,
        (Abi::I386, 4, false) => R_386_32,
        (Abi::I386, 4, true) => R_386_PC32,
        (Abi::X86_64, 4, _) if is_table => R_X86_64_GOTPC32,
        (Abi::X86_64, 8, _) if is_table => R_X86_64_GOTPC64,
        (Abi::X86_64, 1, false) => R_X86_64_8,
        (Abi::X86_64, 1, true) => R_X86_64_PC8,
        (Abi::X86_64, 2, false) => R_X86_64_16,
        (Abi::X86_64, 2, true) => R_X86_64_PC16,
        (Abi::X86_64, 4, false) if is_sign_extended => R_X86_64_32S,
        (Abi::X86_64, 4, false) => R_X86_64_32,
        (Abi::X86_64, 4, true) => R_X86_64_PC32,
        (Abi::X86_64, 8, false) => R_X86_64_64,
        (Abi::X86_64, 8, true) => R_X86_64_PC64,
        _ => bail!("cannot represent a {size}-byte relocation in this object"),
    };
    // A relative addend points outside its string, so only the symbol can say which one is meant.
    let keeps_symbol = abi == Abi::X86_64 && is_relative && is_mergeable(reference);
    Ok(Outcome::Left(if keeps_symbol {
        reference.against_symbol(kind)
    } else {
        reference.against_section(kind)
    }))
}

fn store(abi: Abi, reference: &Reference, value: i64, bytes: &mut [u8]) -> Result {
    let size = bytes.len();
    let is_signed = match size {
        1 => reference.field.is_relative,
        4 => reference.field.is_relative || reference.field == Field::typed(4, false, R_X86_64_32S),
        _ => false,
    };
    // Addresses wrap at the object's own size.
    let fits = size == 0
        || size >= if abi == Abi::I386 { 4 } else { 8 }
        || if is_signed {
            matches!(value >> (8 * size - 1), 0 | -1)
        } else {
            value.unsigned_abs() >> (8 * size) == 0
        };
    let plural = if size == 1 { "" } else { "s" };
    ensure!(fits, "value of {value} too large for field of {size} byte{plural} at {:#x}", reference.place);
    bytes.copy_from_slice(&value.to_le_bytes()[..size]);
    Ok(())
}
