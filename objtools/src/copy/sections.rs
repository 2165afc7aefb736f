//! Removes, empties, renames and adds sections.

use std::str::FromStr;

use anyhow::{Error, Result, bail, ensure};
use object::elf;
use rcc_elf::SectionFlags;

use super::{Dwo, Options, Strip};
use crate::elf::{File, Section};

/// A list such as `alloc,load,readonly`.
#[derive(Clone, Copy)]
pub struct FlagList {
    flags: SectionFlags,
    has_contents: bool,
    /// A list that comes with a new name is complete, so the section keeps its bytes only if the list says so.
    is_complete: bool,
    is_never_loaded: bool,
}

#[derive(Clone, Copy)]
pub enum Move {
    To(u64),
    /// Wraps around, so it can also go down.
    By(u64),
}

pub fn edit(file: &mut File, options: &Options) -> Result<()> {
    // All that is copied is found through sections.
    ensure!(!file.sections.is_empty() || file.segments.is_empty(), "the input file has no sections");
    for section in file.sections.iter_mut().filter(|section| !section.is_table()) {
        let follows_others = section.is_static_relocations() || section.kind == elf::SHT_GROUP;
        section.removed = options.remove_sections.matches(&section.name)
            || if follows_others {
                options.strip == Strip::All && options.keep_symbols.is_empty()
            } else {
                !is_wanted(section, options)
            };
    }
    remove_dependents(file);
    for section in options.add_sections.iter().cloned() {
        let is_taken = file.sections.iter().any(|old| !old.removed && old.name == section.name);
        ensure!(!is_taken, "section '{}' exists already; remove it with -R", section.name.escape_ascii());
        file.add(section);
    }
    for index in 0..file.sections.len() {
        // A relocation section is named after the one that it applies to.
        let section = &file.sections[index];
        let prefix = if !section.is_static_relocations() {
            ""
        } else if section.kind == elf::SHT_REL {
            ".rel"
        } else {
            ".rela"
        };
        let name = section.name.strip_prefix(prefix.as_bytes()).unwrap_or_default();
        let renamed = options.rename_sections.iter().find(|(old, _)| old.as_bytes() == name);
        let flags = options.section_flags.iter().rfind(|(patterns, _)| patterns.matches(&section.name));
        let moved = options.moves.iter().rfind(|(patterns, _)| patterns.matches(&section.name));
        let section = &mut file.sections[index];
        match moved {
            Some(&(_, Move::To(address))) => section.load_address = address,
            Some(&(_, Move::By(distance))) => {
                section.load_address = section.load_address.wrapping_add(distance)
            }
            None => {}
        }
        if let Some((_, flags)) = flags {
            flags.apply(section);
        }
        if let Some((_, new)) = renamed {
            section.name = format!("{prefix}{new}").into_bytes().into();
        }
        if options.only_keep_debug && section.is_allocated() && section.kind != elf::SHT_NOTE {
            (section.kind, section.bytes) = (elf::SHT_NOBITS, Default::default());
        }
    }
    Ok(())
}

fn is_wanted(section: &Section, options: &Options) -> bool {
    let name = &*section.name;
    let unwanted_half = if name.ends_with(b".dwo") { Dwo::Strip } else { Dwo::Extract };
    (options.only_sections.wanted.is_empty() || options.only_sections.matches(name))
        && (options.strip == Strip::Nothing && !options.discard_locals || !section.is_debugging())
        && options.dwo != unwanted_half
}

/// Relocations go with the section that they apply to, and a group goes with its last member.
fn remove_dependents(file: &mut File) {
    for kind_is_group in [false, true] {
        let is_gone = |index: usize| file.sections.get(index).is_none_or(|section| section.removed);
        let is_orphan = |section: &Section| match kind_is_group {
            false => section.is_static_relocations() && is_gone(section.info as usize),
            true => section.kind == elf::SHT_GROUP && section.members().all(is_gone),
        };
        let orphans: Vec<bool> = file.sections.iter().map(is_orphan).collect();
        file.sections.iter_mut().zip(orphans).for_each(|(section, is_orphan)| section.removed |= is_orphan);
    }
    let removed_groups =
        file.sections.iter().filter(|section| section.kind == elf::SHT_GROUP && section.removed);
    for member in removed_groups.flat_map(Section::members).collect::<Vec<_>>() {
        if let Some(section) = file.sections.get_mut(member) {
            section.flags -= SectionFlags::GROUP;
        }
    }
}

impl FlagList {
    pub fn for_renaming(self) -> Self {
        Self { is_complete: true, ..self }
    }

    fn apply(self, section: &mut Section) {
        let settable = SectionFlags::ALLOC
            | SectionFlags::WRITE
            | SectionFlags::CODE
            | SectionFlags::EXCLUDE
            | SectionFlags::MERGE
            | SectionFlags::STRINGS;
        section.flags = (section.flags - settable) | self.flags;
        section.is_never_loaded = self.is_never_loaded;
        if self.is_complete
            && !self.has_contents
            && section.is_allocated()
            && section.kind == elf::SHT_PROGBITS
        {
            (section.kind, section.bytes) = (elf::SHT_NOBITS, Default::default());
        }
        if let (true, elf::SHT_NOBITS, Ok(size)) =
            (self.has_contents, section.kind, u32::try_from(section.size))
        {
            (section.kind, section.bytes) = (elf::SHT_PROGBITS, vec![0; size as usize].into());
        }
    }
}

impl FromStr for FlagList {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self, Error> {
        let mut parsed = FlagList {
            flags: SectionFlags::WRITE,
            has_contents: false,
            is_complete: false,
            is_never_loaded: false,
        };
        for name in list.to_lowercase().split(',') {
            match name {
                "alloc" => parsed.flags |= SectionFlags::ALLOC,
                "code" => parsed.flags |= SectionFlags::CODE,
                "exclude" => parsed.flags |= SectionFlags::EXCLUDE,
                "merge" => parsed.flags |= SectionFlags::MERGE,
                "strings" => parsed.flags |= SectionFlags::STRINGS,
                "readonly" => parsed.flags -= SectionFlags::WRITE,
                "load" | "contents" => parsed.has_contents = true,
                "noload" => parsed.is_never_loaded = true,
                // ELF has no way to say these.
                "data" | "rom" | "debug" => {}
                _ => bail!("unrecognized section flag '{name}'"),
            }
        }
        Ok(parsed)
    }
}
