//! Integers in data, with their relocation suffixes.

use object::elf;

use super::{InstructionSet, ONLY_MARKED};
use crate::directives::emit_integers;
use crate::error::{Result, bail, ensure};
use crate::expr::{Dialect, Expr, Formula, Operator, Parser};
use crate::syntax::{Cursor, keywords};
use crate::unit::{Definition, Field, Symbol, SymbolKind, Unit};

keywords!(static SUFFIXES: elf::RelocationType = &[
    ("got", elf::R_ARM_GOT32),
    ("gotoff", elf::R_ARM_GOTOFF),
    ("got_prel", elf::R_ARM_GOT_PREL),
    ("target1", elf::R_ARM_TARGET1),
    ("target2", elf::R_ARM_TARGET2),
    ("sbrel", elf::R_ARM_SBREL32),
    ("tlsgd", elf::R_ARM_TLS_GD32),
    ("tlsldm", elf::R_ARM_TLS_LDM32),
    ("tlsldo", elf::R_ARM_TLS_LDO32),
    ("gottpoff", elf::R_ARM_TLS_IE32),
    ("tpoff", elf::R_ARM_TLS_LE32),
    ("tlsdesc", elf::R_ARM_TLS_GOTDESC),
]);

/// The relocation that a suffix such as `(GOT)` asked for.
struct Suffix(Option<elf::RelocationType>);

impl Dialect for Suffix {
    const SUFFIX_MARK: Option<u8> = Some(b'(');

    #[inline(always)]
    fn combine(&self, unit: &mut Unit, operator: Operator, left: Expr, right: Expr) -> Result<Expr> {
        match (operator, left.sole_symbol(), right.sole_symbol()) {
            (Operator::Subtract, Some(function), minus @ Some(_))
                if has_thumb_bit(&unit.symbols[function]) =>
            {
                Ok(Expr { minus, ..left }.offset_by(right.addend.wrapping_neg()))
            }
            _ => unit.combine(operator, left, right),
        }
    }

    #[inline(never)]
    fn suffix(&mut self, cursor: &mut Cursor) -> Result {
        let (_, name) = cursor.keyword();
        let Some(kind) = SUFFIXES.get(name) else { bail!("unrecognized relocation suffix") };
        ensure!(self.0.replace(kind).is_none(), "an expression may have only one relocation suffix");
        cursor.expect(b')')
    }
}

#[inline]
pub fn integers(unit: &mut Unit, cursor: &mut Cursor, size: u8) -> Result {
    emit_integers(unit, cursor, size, |unit, cursor| {
        let mut suffix = Suffix(None);
        let value = Parser::read(unit, &mut suffix, cursor)?;
        let Some(kind) = suffix.0 else { return Ok((value, Field::data(size))) };
        ensure!(size == 4, "a relocation suffix needs a field of 4 bytes, not {size}");
        let is_thread_local =
            (elf::R_ARM_TLS_GD32..=elf::R_ARM_TLS_LE32).contains(&kind) || kind == elf::R_ARM_TLS_GOTDESC;
        if is_thread_local {
            mark_thread_local(unit, value);
        }
        Ok((value, Field::typed(size, false, kind)))
    })
}

/// Whether `symbol - label` is left to the linker, which adds the bit that makes it a pointer to Thumb code.
#[inline]
pub fn has_thumb_bit(symbol: &Symbol) -> bool {
    InstructionSet::of_function(symbol) == Some(InstructionSet::Thumb) && !symbol.flags.contains(ONLY_MARKED)
}

/// Gives the symbol that `value` starts with the type that a TLS relocation needs.
pub fn mark_thread_local(unit: &mut Unit, mut value: Expr) {
    while let Some(id) = value.plus {
        match unit.symbols[id].definition {
            Definition::Formula(formula) if !unit.symbols[id].is_named() => {
                let (Formula::Equal(first) | Formula::Binary(_, first, _)) =
                    unit.symbols.formula(formula).formula;
                value = first;
            }
            _ => return unit.symbols[id].kind = SymbolKind::ThreadLocal,
        }
    }
}
