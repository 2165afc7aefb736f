//! Gives symbols their final values and names.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use object::elf;

use crate::error::{Result, bail, ensure, error};
use crate::expr::{Expr, Formula};
use crate::layout::Layout;
use crate::syntax::describe_pasted;
use crate::unit::{Binding, Definition, SymbolFlags, SymbolId, SymbolVersion, Unit, Unversioned};

/// Afterwards no symbol is a `Label`, and a named `Formula` is an alias for a symbol outside this object.
pub fn settle(unit: &mut Unit, layout: &Layout) {
    warn_of_pasted_names(unit);
    let mut formulas = Vec::new();
    for id in unit.symbols.all().ids() {
        let symbol = &unit.symbols[id];
        match symbol.definition {
            Definition::Label(position) => {
                unit.symbols[id].definition =
                    Definition::Address(unit.sections.containing(position), layout.address(position));
            }
            Definition::Formula(formula) if symbol.is_named() => formulas.push((id, formula)),
            _ => {}
        }
    }
    for (id, formula) in formulas {
        let result = settle_formula(unit, id);
        unit.report.check(unit.symbols.formula(formula).site, result);
        if unit.report.has_ended {
            return;
        }
    }
    let (versions, mut renamed) = (std::mem::take(&mut unit.versions), BTreeMap::new());
    for version in &versions {
        let result = add_version(unit, version, &mut renamed);
        unit.report.check(version.site, result);
    }
    // Uses of a name that is removed go to its versioned alias.
    for version in versions.iter().filter(|version| version.original_becomes == Some(Unversioned::Removed)) {
        if !renamed.contains_key(&version.symbol) {
            let alias = Formula::Equal(Expr::symbol(unit.symbols.named(&version.versioned_name)));
            unit.symbols[version.symbol].definition = unit.symbols.formula_definition(alias, version.site);
        }
    }
    for (id, name) in renamed {
        unit.symbols.rename(id, &name);
    }
}

/// Any byte past ASCII may be in a name, so a pasted character would otherwise surface in the link.
fn warn_of_pasted_names(unit: &mut Unit) {
    if unit.symbols.are_names_ascii() {
        return;
    }
    for (id, symbol) in
        unit.symbols.all().iter().filter(|(_, symbol)| !symbol.flags.contains(SymbolFlags::WITHDRAWN))
    {
        let Some(hint) = describe_pasted(&unit.symbols.name(id)) else { continue };
        let name = unit.symbols.display(id);
        let warning = match symbol.is_defined() {
            true => error!("the name `{name}' has a character that is probably not meant"),
            false => error!("`{name}' is not defined"),
        };
        unit.report.warning(None, warning.with_hint(hint));
    }
}

fn settle_formula(unit: &mut Unit, id: SymbolId) -> Result {
    let value = unit
        .simplify(Expr::symbol(id))
        .inspect_err(|_| unit.symbols[id].definition = Definition::Constant(0))?;
    if unit.symbols[id].flags.contains(SymbolFlags::WEAK_ALIAS) {
        return Ok(());
    }
    unit.symbols[id].definition = match (value.as_constant(), value.sole_symbol()) {
        (Some(constant), _) => Definition::Constant(constant),
        (_, Some(source)) => match unit.symbols[source].definition {
            Definition::Address(section, address) => {
                if value.addend == 0 {
                    unit.symbols.inherit(id, source);
                }
                Definition::Address(section, address.wrapping_add_signed(value.addend))
            }
            register @ Definition::Register(_) => register,
            Definition::Common { .. } if unit.symbols[id].is_external() => {
                bail!(
                    "`{}' can't be equated to common symbol `{}'",
                    unit.symbols.display(id),
                    unit.symbols.display(source)
                )
            }
            _ => return Ok(()),
        },
        _ => bail!(
            "can't resolve value for symbol `{}': its parts are in different sections",
            unit.symbols.display(id)
        ),
    };
    Ok(())
}

/// An undefined symbol takes the versioned name; a defined one gains it as an alias, or with `@@@` takes it.
fn add_version(
    unit: &mut Unit,
    version: &SymbolVersion,
    renamed: &mut BTreeMap<SymbolId, Vec<u8>>,
) -> Result {
    let SymbolVersion { symbol: id, ref versioned_name, original_becomes, .. } = *version;
    let (original, shown) = (unit.symbols[id], versioned_name.as_bstr());
    let is_defined = !matches!(original.definition, Definition::Undefined | Definition::Formula(_));
    let is_either = shown.contains_str("@@@");
    ensure!(
        !matches!(original.definition, Definition::Common { .. }),
        "`{shown}' can't be versioned to common symbol '{}'",
        unit.symbols.display(id)
    );
    if is_either || !is_defined {
        ensure!(
            is_either || !shown.contains_str("@@"),
            "invalid attempt to declare external version name as default in symbol `{shown}'"
        );
        let name = versioned_name.replace("@@@", if is_defined { "@@" } else { "@" });
        if let Some(other) = renamed.insert(id, name.clone()).filter(|other| *other != name) {
            bail!(
                "multiple versions [`{shown}'|`{}'] for symbol `{}'",
                other.as_bstr(),
                unit.symbols.display(id)
            );
        }
        unit.symbols[id].flags |= SymbolFlags::OPTIONAL;
        return Ok(());
    }
    let alias = unit.symbols.named(versioned_name);
    let earlier = unit.symbols[alias].definition;
    ensure!(
        earlier == Definition::Undefined || earlier == original.definition,
        "symbol `{shown}' is already defined"
    );
    if earlier == Definition::Undefined {
        let symbol = &mut unit.symbols[alias];
        (symbol.definition, symbol.binding, symbol.visibility) =
            (original.definition, original.binding, original.visibility);
        unit.symbols.inherit(alias, id);
    }
    match original_becomes {
        Some(Unversioned::Hidden) => unit.symbols[id].visibility = elf::STV_HIDDEN,
        Some(Unversioned::Local) => unit.symbols[id].binding = Binding::Local,
        Some(Unversioned::Removed) | None => {}
    }
    Ok(())
}
