//! Everything that the linker says: messages about relocations and symbols, the map, and other listings.

mod hints;
pub mod instruction_sets;
pub mod listings;
mod locate;
pub mod map;
pub mod problems;
pub mod why;

use bstr::BStr;
pub use hints::explain_missing_entry;
pub use locate::Locator;
use rcc_elf::Home;

use crate::diagnostic::{Error, error};
use crate::input::Object;
use crate::options::Options;

/// The source form of a C++ or Rust name.
pub fn demangle(name: &BStr) -> Option<String> {
    rcc_demangle::demangle(name)
}

pub fn display_name(name: &BStr, options: &Options) -> String {
    (!options.reports.no_demangle).then(|| demangle(name)).flatten().unwrap_or_else(|| name.to_string())
}

/// Each definition is an object and the index of the symbol in it.
pub fn multiple_definition(
    name: &str,
    first: (&Object, u32),
    again: (&Object, u32),
    options: &Options,
) -> Error {
    let place = |(file, index): (&Object, u32), fault: Error| match file.symbols.get(index) {
        symbol if let Home::Section(section) = symbol.home => {
            Locator::new(file, options).place(fault, section, symbol.value)
        }
        _ => fault.at(file.name),
    };
    let earlier = place(first, error!(""));
    let earlier = match (earlier.context, earlier.place.unwrap_or_default()) {
        (Some(_), place) => format!("{}:{place}", first.0.name),
        (None, place) => place,
    };
    hints::explain_duplicate(
        name,
        [first.0, again.0],
        place(again, error!("multiple definition of `{name}'; {earlier}: first defined here")),
    )
}
