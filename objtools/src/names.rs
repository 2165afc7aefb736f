//! How listings spell a symbol, or what a segment allows.

use std::borrow::Cow;

use object::elf;
use rcc_elf::{Home, ProgramHeader};

use crate::elf::{File, Symbol, Version};
use crate::text::Text;

/// Whether to name a version that says nothing: `@@Base`, or that of the symbol which stands for the version.
#[derive(Clone, Copy, PartialEq)]
pub enum PlainVersions {
    Shown,
    Hidden,
}

pub fn demangled(name: &[u8], is_wanted: bool) -> Cow<'_, [u8]> {
    is_wanted
        .then(|| rcc_demangle::demangle(name))
        .flatten()
        .map_or(name.into(), |text| text.into_bytes().into())
}

impl<'a> File<'a> {
    /// A section's symbol goes by the section's name.
    pub fn name_of<'f>(&'f self, symbol: &'f Symbol) -> &'f [u8] {
        match self.section_of(symbol) {
            Some(section) if symbol.name.is_empty() && symbol.kind == elf::STT_SECTION => &section.name,
            _ => &symbol.name,
        }
    }
}

/// Appends `@VERSION`, or `@@VERSION` for the default one.
pub fn put_version(text: &mut Vec<u8>, symbol: &Symbol, plain: PlainVersions) {
    let is_shown = plain == PlainVersions::Shown;
    match symbol.version {
        Some(Version::Base) if is_shown && symbol.home == Home::Undefined => text.put("@Base"),
        Some(Version::Base) if is_shown => text.put("@@Base"),
        Some(Version::Default(name)) if is_shown || name != &*symbol.name => text.put("@@").name(name),
        Some(Version::Other(name)) => text.put("@").name(name),
        _ => text,
    };
}

/// As `r-x`.
pub fn permissions(segment: &ProgramHeader) -> String {
    let letters = [(elf::PF_R, 'r'), (elf::PF_W, 'w'), (elf::PF_X, 'x')];
    letters.iter().map(|&(flag, letter)| if segment.flags.contains(flag) { letter } else { '-' }).collect()
}
