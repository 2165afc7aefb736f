//! Joins the spellings of a versioned symbol.

use bstr::{BStr, ByteSlice};
use hashbrown::HashMap;

use super::{Definition, Resolver, Seen, Strength, split_version};
use crate::ids::SymbolId;
use crate::report;

impl Resolver<'_, '_> {
    /// Sends uses of `name@VERSION` to the definition spelt `name@@VERSION`, and uses of `name` to a
    /// definition of `name@VERSION` that `.symver` left at the same address.
    pub(super) fn join_default_versions(&mut self) {
        let symbols = &mut self.result.symbols;
        let mut redirected = HashMap::new();
        for &(id, version) in &self.default_versions {
            let Some(alias) = symbols.find(&[symbols[id].name.as_bytes(), b"@", version].concat()) else {
                continue;
            };
            match [id, alias].map(|id| symbols[id].definition) {
                [
                    Definition::Object(first, at, Strength::Strong),
                    Definition::Object(again, other, Strength::Strong),
                ] => {
                    let [first, again] = [(first, at), (again, other)]
                        .map(|(object, index)| (&self.result.objects[object].file, index));
                    self.log.add(report::multiple_definition(
                        &symbols[alias].name.to_string(),
                        first,
                        again,
                        self.options,
                    ));
                }
                [_, Definition::Object(.., Strength::Strong)] => {}
                _ => _ = redirected.insert(alias, id),
            }
        }
        let place = |id: SymbolId| match symbols[id].definition {
            Definition::Object(object, index, strength) => {
                let symbol = self.result.objects[object].file.symbols.get(index);
                Some((object, symbol.home, symbol.value, strength))
            }
            _ => None,
        };
        for (id, symbol) in symbols.all.entries().filter(|(_, symbol)| symbol.seen.contains(Seen::VERSIONED))
        {
            let plain: &BStr = split_version(symbol.name).0;
            if let Some(plain) = symbols.find(plain)
                && !symbols[plain].seen.contains(Seen::VERSIONED)
                && place(plain) == place(id)
                && self.options.kind != crate::options::OutputKind::Relocatable
            {
                redirected.insert(plain, id);
            }
        }
        if redirected.is_empty() {
            return;
        }
        let mut pairs: Vec<_> = redirected.iter().collect();
        pairs.sort();
        for (&from, &to) in pairs {
            let seen = std::mem::take(&mut symbols[from].seen);
            symbols[from].definition = Definition::Undefined;
            symbols[to].seen |= seen - Seen::VERSIONED;
        }
        for global in self.result.objects.iter_mut().flat_map(|object| &mut object.globals) {
            *global = redirected.get(global).copied().unwrap_or(*global);
        }
    }
}
