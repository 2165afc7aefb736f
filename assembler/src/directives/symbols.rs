//! Directives that define symbols and set their attributes.

use object::elf;

use bstr::ByteSlice;

use super::padding;
use crate::error::{Result, bail, ensure, error};
use crate::expr::{Expr, Formula};
use crate::read::Reader;
use crate::syntax::{Cursor, is_name_part};
use crate::unit::{
    Binding, Definition, Fill, Position, SymbolFlags, SymbolId, SymbolKind, SymbolVersion, Unit, Unversioned,
};

fn symbol(unit: &mut Unit, cursor: &mut Cursor) -> Result<SymbolId> {
    Ok(unit.symbols.named(&cursor.symbol_name()?))
}

/// Runs `apply` on each symbol of a list, which may end with a comma.
fn for_each_symbol(
    unit: &mut Unit,
    cursor: &mut Cursor,
    mut apply: impl FnMut(&mut Unit, SymbolId) -> Result,
) -> Result {
    loop {
        let id = symbol(unit, cursor)?;
        apply(unit, id)?;
        if !cursor.eat(b',') || cursor.at_end() {
            return Ok(());
        }
    }
}

pub fn bind(reader: &mut Reader, cursor: &mut Cursor, binding: Binding) -> Result {
    for_each_symbol(reader.unit, cursor, |unit, id| {
        let symbol = &mut unit.symbols[id];
        match (symbol.binding, binding) {
            _ if symbol.kind == SymbolKind::Section && binding != Binding::Local => {
                unit.warn(error!("can't make section symbol global"));
            }
            (Binding::Weak, _) | (Binding::Unique, Binding::Global) => {}
            _ => symbol.binding = binding,
        }
        Ok(())
    })
}

pub fn restrict(reader: &mut Reader, cursor: &mut Cursor, visibility: elf::SymbolVisibility) -> Result {
    for_each_symbol(reader.unit, cursor, |unit, id| {
        // The most constraining visibility has the lowest number, apart from the default.
        let earlier = unit.symbols[id].visibility;
        if earlier != elf::STV_DEFAULT && earlier.0 < visibility.0 {
            let name = if earlier == elf::STV_INTERNAL { "internal" } else { "hidden" };
            unit.warn(error!("visibility of `{}' is already `{name}'", unit.symbols.display(id)));
        } else {
            unit.symbols[id].visibility = visibility;
        }
        Ok(())
    })
}

/// `.type name, @function`, in any of its spellings.
pub fn set_kind(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let unit = &mut *reader.unit;
    let id = symbol(unit, cursor)?;
    cursor.eat(b',');
    let is_quoted =
        !cursor.at_end() && !cursor.eat(b'@') && !cursor.eat(b'%') && !cursor.eat(b'#') && cursor.eat(b'"');
    let kind = match cursor.word() {
        b"function" | b"STT_FUNC" | b"2" => SymbolKind::Function,
        b"object" | b"STT_OBJECT" | b"1" => SymbolKind::Object,
        b"tls_object" | b"STT_TLS" | b"6" => SymbolKind::ThreadLocal,
        b"notype" | b"STT_NOTYPE" | b"0" => SymbolKind::Unstated,
        b"common" | b"STT_COMMON" | b"5" => SymbolKind::Object,
        b"gnu_indirect_function" | b"STT_GNU_IFUNC" | b"10" => SymbolKind::IndirectFunction,
        b"gnu_unique_object" => {
            unit.symbols[id].binding = Binding::Unique;
            SymbolKind::Object
        }
        other => bail!("unrecognized symbol type \"{}\"", other.as_bstr()),
    };
    let symbol = &mut unit.symbols[id];
    match (symbol.kind, kind) {
        (SymbolKind::IndirectFunction, SymbolKind::Function)
        | (SymbolKind::ThreadLocal, SymbolKind::Object) => {}
        (SymbolKind::Section, _) => {}
        (old, new) if old != new && matches!(symbol.definition, Definition::Common { .. }) => {
            bail!("cannot change type of common symbol '{}'", unit.symbols.display(id))
        }
        _ => symbol.kind = kind,
    }
    if is_quoted { cursor.expect(b'"') } else { Ok(()) }
}

pub fn set_size(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let unit = &mut *reader.unit;
    let id = symbol(unit, cursor)?;
    ensure!(cursor.eat(b','), "expected comma after name `{}' in .size directive", unit.symbols.display(id));
    let size = unit.expression(cursor)?;
    unit.symbols.sizes.insert(id, (size, unit.site));
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Assignment {
    /// `.set` and `=`.
    Variable,
    /// `.equiv`.
    Once,
    /// `.eqv` and `==`.
    Lazy,
}

/// `name = value`, with the cursor on the sign.
pub fn assignment(reader: &mut Reader, name: &[u8], cursor: &mut Cursor) -> Result {
    cursor.advance(1);
    let kind = if cursor.eat(b'=') { Assignment::Lazy } else { Assignment::Variable };
    read_value(reader, name, cursor, kind)
}

/// `.set name, value`
pub fn set(reader: &mut Reader, cursor: &mut Cursor, kind: Assignment) -> Result {
    let name = cursor.symbol_name()?;
    ensure!(cursor.eat(b','), "expected comma after \"{}\"", name.as_bstr());
    read_value(reader, &name, cursor, kind)
}

fn read_value(reader: &mut Reader, name: &[u8], cursor: &mut Cursor, kind: Assignment) -> Result {
    let start = *cursor;
    let value = reader.processor.expression(reader.unit, cursor)?;
    if name == b"." {
        return padding::advance_to(reader, value, Fill::ZERO);
    }
    let id = assign(reader.unit, name, value, kind)?;
    if kind == Assignment::Lazy && !matches!(reader.unit.symbols[id].definition, Definition::Register(_)) {
        reader.unit.symbols[id].flags |= SymbolFlags::LAZY;
        reader.unit.symbols.lazy_texts.insert(id, cursor.since(&start).into());
    }
    Ok(())
}

/// Makes `name` stand for `value`, and returns the version of the symbol that does.
pub fn assign(unit: &mut Unit, name: &[u8], mut value: Expr, kind: Assignment) -> Result<SymbolId> {
    let old = unit.symbols.named(name);
    let is_redefined = unit.symbols[old].is_defined();
    ensure!(kind == Assignment::Variable || !is_redefined, "symbol `{}' is already defined", name.as_bstr());
    // `x = x + 4` must not build a chain as long as its loop.
    if value.sole_symbol() == Some(old)
        && let Definition::Formula(formula) = unit.symbols[old].definition
        && let Formula::Equal(earlier) = unit.symbols.formula(formula).formula
    {
        value = earlier.offset_by(value.addend);
    }
    let source = value.sole_symbol().map(|source| (source, unit.symbols[source].definition));
    let id = unit.symbols.for_definition(old)?;
    unit.symbols[id].definition = match (value.as_constant(), source) {
        (Some(constant), _) => Definition::Constant(constant),
        (_, Some((_, register @ Definition::Register(_)))) if value.addend == 0 => register,
        (_, Some((source, Definition::Common { .. }))) => {
            bail!("`{}' can't be equated to common symbol `{}'", name.as_bstr(), unit.symbols.display(source))
        }
        (_, Some((source, Definition::Label(label))))
            if let Ok(offset) = u32::try_from(value.addend.wrapping_add(label.offset.into())) =>
        {
            if is_redefined && source != id && unit.symbols.sizes.contains_key(&source) {
                unit.symbols.sizes.remove(&id);
            }
            unit.symbols.inherit(id, source);
            Definition::Label(Position { offset, ..label })
        }
        _ => unit.symbols.formula_definition(Formula::Equal(value), unit.site),
    };
    unit.list_definition(id);
    unit.symbols[id].flags.set(SymbolFlags::VARIABLE, kind == Assignment::Variable);
    Ok(id)
}

/// `.weakref alias, target`: uses of the alias refer to the target, weakly unless it is also named directly.
pub fn weak_reference(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let unit = &mut *reader.unit;
    let alias = symbol(unit, cursor)?;
    let alias = unit.symbols.for_definition(alias)?;
    ensure!(cursor.eat(b','), "expected comma after \"{}\"", unit.symbols.display(alias));
    let name = cursor.symbol_name()?;
    let target = unit.symbols.find(&name).unwrap_or_else(|| {
        let target = unit.symbols.named(&name);
        unit.symbols[target].flags |= SymbolFlags::WEAK_TARGET;
        target
    });
    unit.symbols[target].flags |= SymbolFlags::USED;
    unit.symbols[alias].definition =
        unit.symbols.formula_definition(Formula::Equal(Expr::symbol(target)), unit.site);
    unit.symbols[alias].flags |= SymbolFlags::WEAK_ALIAS;
    Ok(())
}

/// `.symver name, versioned@NODE, hidden|local|remove`
pub fn version(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let unit = &mut *reader.unit;
    let symbol = symbol(unit, cursor)?;
    ensure!(cursor.eat(b','), "expected comma after name in .symver");
    let versioned_name = match cursor.next() {
        b'"' => cursor.symbol_name()?.into_owned(),
        _ => cursor.take_while(|byte| is_name_part(byte) || byte == b'@').to_vec(),
    };
    let (shown, original) = (versioned_name.as_bstr(), unit.symbols.display(symbol));
    ensure!(shown.contains(&b'@'), "missing version name in `{shown}' for symbol `{original}'");
    let mut original_becomes = None;
    if cursor.eat(b',') {
        original_becomes = Some(match cursor.word() {
            b"hidden" => Unversioned::Hidden,
            b"local" => Unversioned::Local,
            b"remove" => Unversioned::Removed,
            other => bail!("expected hidden, local or remove, not `{}'", other.as_bstr()),
        });
    }
    unit.count_records(1);
    unit.versions.push(SymbolVersion { symbol, versioned_name, original_becomes, site: unit.site });
    Ok(())
}

/// `.func` matters only to stabs, which the assembler does not generate.
pub fn begin_function(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    cursor.statement_text();
    ensure!(!std::mem::replace(&mut reader.state.in_function, true), ".endfunc missing for previous .func");
    Ok(())
}

pub fn end_function(reader: &mut Reader, _: &mut Cursor) -> Result {
    ensure!(std::mem::take(&mut reader.state.in_function), "missing .func");
    Ok(())
}
