//! Adds one object's groups and global symbols to the link.

use bstr::ByteSlice;
use object::elf;
use rcc_elf::{ElfSymbol, Home, SectionFlags};

use super::symbols::{Key, most_constraining};
use super::{Definition, LinkedObject, Resolver, Seen, Strength, split_version};
use crate::diagnostic::{Result, error};
use crate::ids::{ObjectId, SymbolId};
use crate::input::{Group, Object, Source};
use crate::target::Emulation;

/// An object with all the work done that does not depend on the other inputs.
pub struct Parsed<'a> {
    pub file: Object<'a>,
    /// For each global symbol, its key and whether it is spelt with a version.
    keys: Vec<Key<'a>>,
    has_version: Vec<bool>,
    /// COMDAT groups and `.gnu.linkonce` sections, with their section indexes.
    groups: Vec<(u32, Option<Group<'a>>)>,
}

impl<'a> Parsed<'a> {
    pub fn internal() -> Self {
        Self { file: Object::internal(), keys: Vec::new(), has_version: Vec::new(), groups: Vec::new() }
    }

    pub fn new(source: Source<'a>, emulation: Emulation) -> Result<Self> {
        let file = Object::parse(source, emulation)?;
        let name = |index| {
            file.symbols.prefetch_after(index);
            let rest = file.symbols.names.get(file.symbols.get(index).name as usize..).unwrap_or_default();
            let end = memchr::memchr2(0, b'@', rest).unwrap_or(rest.len());
            let has_version = rest.get(end) == Some(&b'@');
            let key =
                if has_version { Key::of_spelling(file.symbol_name(index)) } else { Key::new(&rest[..end]) };
            (key, has_version)
        };
        file.symbols.prefetch_globals();
        let mut groups = Vec::new();
        for (index, header) in file.elf.sections().filter(|_| !file.symbols_only) {
            match header.kind {
                elf::SHT_GROUP => groups.extend(
                    file.group(&header).filter(|group| group.is_comdat).map(|group| (index, Some(group))),
                ),
                elf::SHT_PROGBITS | elf::SHT_NOBITS
                    if !header.flags.contains(rcc_elf::SectionFlags::GROUP)
                        && file.elf.is_named(&header, b".gnu.linkonce.") =>
                {
                    groups.push((index, None))
                }
                _ => {}
            }
        }
        let (keys, has_version) = file.symbols.globals().map(name).unzip();
        Ok(Self { file, keys, has_version, groups })
    }
}

impl<'a> Resolver<'a, '_> {
    pub(super) fn add_object(&mut self, parsed: Parsed<'a>, loaded_for: Option<SymbolId>) -> Result<()> {
        let (file, id) = (parsed.file, self.result.objects.next_id());

        file.symbols.prefetch_globals();
        let globals = self.result.symbols.intern_all(&parsed.keys);
        let mut object = LinkedObject { file, globals, replaced_by: Vec::new(), loaded_for };
        parsed.groups.iter().for_each(|&(index, group)| self.add_group(id, &mut object, index, group));
        self.result.objects.push(object);

        for (position, (index, &has_version)) in file.symbols.globals().zip(&parsed.has_version).enumerate() {
            let (symbol, object) = (file.symbols.get(index), &mut self.result.objects[id]);
            let global = object.globals[position];
            let is_weak = symbol.binding == elf::STB_WEAK;
            let strength = match symbol.home {
                Home::Undefined if file.symbols_only => continue,
                Home::Undefined => {
                    if self.result.symbols[global].seen.contains(Seen::WRAPPED) {
                        object.globals[position] = self.wrapped[&global];
                    }
                    None
                }
                Home::Section(section) if object.replacement(section).is_some() => None,
                Home::Common | Home::LargeCommon => Some(Strength::Common),
                _ => Some(if is_weak { Strength::Weak } else { Strength::Strong }),
            };
            let global = object.globals[position];
            let entry = &mut self.result.symbols[global];
            if symbol.visibility != elf::STV_DEFAULT {
                entry.visibility = most_constraining(entry.visibility, symbol.visibility);
                if let Definition::Library(..) = entry.definition {
                    entry.definition = Definition::Undefined;
                    self.wanted.push(global);
                }
            }
            if symbol.kind == elf::STT_TLS {
                entry.seen |= Seen::THREAD_LOCAL;
            }
            match strength {
                Some(strength) => self.define(global, (id, index, strength), &symbol, has_version)?,
                None if is_weak => self.refer(global, Seen::REFERENCE),
                None => {
                    entry.referrer.get_or_insert(id);
                    self.refer(global, Seen::REFERENCE | Seen::STRONG_REFERENCE);
                }
            }
        }
        Ok(())
    }

    /// Keeps a COMDAT group or `.gnu.linkonce` section if it is the first of its name.
    fn add_group(&mut self, id: ObjectId, object: &mut LinkedObject<'a>, index: u32, group: Option<Group>) {
        let file = &object.file;
        let name = match group {
            Some(group) => object
                .global(group.signature)
                .unwrap_or_else(|| self.intern(file.symbol_name(group.signature))),
            None => {
                // Old start files keep in `.gnu.linkonce.t.NAME` what newer objects keep in group NAME.
                let name = file.elf.section_name(&file.elf.section(index));
                self.intern(name.strip_prefix(b".gnu.linkonce.t.").unwrap_or(name))
            }
        };
        if self.result.symbols[name].group.get_or_insert((id, index)).0 != id {
            object.replaced_by.resize(file.elf.section_count() as usize, None);
            for member in group.iter().flat_map(|group| group.members()).chain([index]) {
                if let Some(slot) = object.replaced_by.get_mut(member as usize) {
                    *slot = Some(name);
                }
            }
        }
    }

    #[inline]
    fn define(
        &mut self,
        id: SymbolId,
        new: (ObjectId, u32, Strength),
        symbol: &ElfSymbol,
        has_version: bool,
    ) -> Result<()> {
        let (object, index, strength) = new;
        let mut wins = match self.result.symbols[id].definition {
            Definition::Object(old, at, Strength::Strong)
                if strength == Strength::Strong && self.is_excluded(old, at) =>
            {
                true
            }
            Definition::Object(.., Strength::Strong)
                if strength == Strength::Strong && self.is_excluded(object, index) =>
            {
                false
            }
            Definition::Object(old_object, old_index, old_strength) => {
                self.check_redefinition(id, (old_object, old_index, old_strength), new);
                strength > old_strength
            }
            _ => true,
        };
        if strength == Strength::Common {
            let file = &self.result.objects[object].file;
            if self.result.symbols[id].name == "__gnu_lto_slim" {
                let fault = error!("plugin needed to handle lto object").at(file.name);
                return Err(fault.with_hint("compile without -flto, or add -ffat-lto-objects"));
            }
            let space = self.result.commons.entry(id).or_default();
            wins |= self.result.symbols[id].is_common() && symbol.size > space.size;
            (space.size, space.align) = (space.size.max(symbol.size), space.align.max(symbol.value));
            self.wanted.push(id);
        }
        if wins {
            let entry = &mut self.result.symbols[id];
            entry.definition = Definition::Object(object, index, strength);
            entry.seen.set(Seen::VERSIONED, has_version);
        }
        if has_version {
            let spelling = self.result.objects[object].file.symbol_name(index);
            if let (_, Some(version)) = split_version(spelling)
                && spelling.contains_str("@@")
            {
                self.default_versions.push((id, version));
                // `.symver f, f@@V` leaves both names on one address, and the version must survive.
                if let Definition::Object(owner, other, _) = &mut self.result.symbols[id].definition
                    && *owner == object
                {
                    *other = index;
                    self.result.symbols[id].seen |= Seen::VERSIONED;
                }
            }
        }
        Ok(())
    }

    /// Whether a symbol is in a section that asks to be left out.
    fn is_excluded(&self, object: ObjectId, index: u32) -> bool {
        let file = &self.result.objects[object].file;
        matches!(file.symbols.get(index).home, Home::Section(at) if file.elf.section(at).flags.contains(SectionFlags::EXCLUDE))
    }
}
