//! Reports definitions of one name that do not go together.

use object::elf;
use rcc_elf::{ElfSymbol, Home};

use super::{Resolver, Strength};
use crate::diagnostic::warning;
use crate::ids::{ObjectId, SymbolId};
use crate::input::Object;
use crate::report;

impl Resolver<'_, '_> {
    pub(super) fn check_redefinition(
        &self,
        id: SymbolId,
        old: (ObjectId, u32, Strength),
        new: (ObjectId, u32, Strength),
    ) {
        if old.2 == Strength::Weak || new.2 == Strength::Weak {
            return;
        }
        let [(old_file, old_symbol), (new_file, new_symbol)] = [old, new].map(|(object, index, _)| {
            let file = &self.result.objects[object].file;
            (file, file.symbols.get(index))
        });
        let name = || report::display_name(self.result.symbols[id].name, self.options);
        if old.2 == Strength::Strong && new.2 == Strength::Strong {
            let is_same = (old_symbol.home, old_symbol.value) == (new_symbol.home, new_symbol.value)
                && (old.0 == new.0 || new_symbol.home == Home::Absolute);
            let is_unique =
                old_symbol.binding == elf::STB_GNU_UNIQUE && new_symbol.binding == elf::STB_GNU_UNIQUE;
            if !is_same
                && !is_unique
                && !self.options.symbols.allow_multiple_definitions
                && !new_file.symbols_only
            {
                self.log.add(report::multiple_definition(
                    &name(),
                    (old_file, old.1),
                    (new_file, new.1),
                    self.options,
                ));
            }
            return;
        }
        let sides = [(old_file, old_symbol), (new_file, new_symbol)];
        match (old.2, new.2) {
            (Strength::Strong, _) => self.check_common(id, sides[1], sides[0], false),
            (_, Strength::Strong) => self.check_common(id, sides[0], sides[1], true),
            _ => {}
        }
        if self.options.checks.warn_common {
            let (name, other) = (name(), old_file.name);
            self.log.add(
                match (old.2, new.2, new_symbol.size.cmp(&old_symbol.size)) {
                    (Strength::Strong, ..) => {
                        warning!("common of `{name}' overridden by definition from {other}")
                    }
                    (_, Strength::Strong, _) => {
                        warning!("definition of `{name}' overriding common from {other}")
                    }
                    (.., std::cmp::Ordering::Less) => {
                        warning!("common of `{name}' overridden by larger common from {other}")
                    }
                    (.., std::cmp::Ordering::Greater) => {
                        warning!("common of `{name}' overriding smaller common from {other}")
                    }
                    _ => warning!("multiple common of `{name}'; previous common is in {other}"),
                }
                .at(new_file.name),
            );
        }
    }

    /// Code that knows a variable as a common symbol relies on that one's alignment and size.
    fn check_common(
        &self,
        id: SymbolId,
        common: (&Object, ElfSymbol),
        definition: (&Object, ElfSymbol),
        is_replaced: bool,
    ) {
        let ((user, wanted), (owner, given)) = (common, definition);
        let Home::Section(_) = given.home else { return };
        let align = owner.elf.alignment_of(&given);
        let name = || report::display_name(self.result.symbols[id].name, self.options);
        let (user, owner) = (user.name, owner.name);
        if align < wanted.value {
            self.log.add(warning!(
                "alignment {align} of symbol `{}' in {owner} is smaller than {} in {user}",
                name(),
                wanted.value
            ));
        }
        if is_replaced && given.size != wanted.size && given.size != 0 {
            self.log.add(warning!(
                "size of symbol `{}' changed from {} in {user} to {} in {owner}",
                name(),
                wanted.size,
                given.size
            ));
        }
    }
}
