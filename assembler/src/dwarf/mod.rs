//! DWARF: line tables, call frame information, and the description of hand-written source.
//!
//! Directives only append rows. The tables are encoded after layout, when every distance is a plain number.

mod file_table;
pub mod frame_directives;
mod frame_table;
mod frames;
pub mod line_directives;
mod line_table;
mod lines;
mod sframe;
mod source_unit;

pub use frames::{FrameConventions, Frames, Rule, check_frames_closed};
pub use lines::{Lines, number_views};

use crate::expr::Expr;
use crate::layout::Layout;
use crate::unit::{Attributes, Definition, Field, Position, SectionKey, Unit};

pub fn emit_tables(unit: &mut Unit, layout: &Layout) {
    let lines = std::mem::replace(&mut unit.lines, Lines::new(unit.options));
    if let Some(table) = line_table::emit(unit, layout, &lines) {
        source_unit::emit(unit, layout, &lines, table);
    }
    frame_table::emit(unit, layout);
}

impl Unit<'_> {
    fn emit_address(&mut self, position: Position) {
        let label = self.symbols.anonymous(Definition::Label(position));
        self.emit_field(Expr::symbol(label), Field::data(self.conventions.address_size));
    }

    /// Emits the offset of `text`, which it adds to the string section called `section`.
    fn emit_string_offset(&mut self, section: &str, text: &[u8]) -> Expr {
        let section = self.section(SectionKey::named(section.as_bytes()), Attributes::STRINGS);
        let label = self.append_to(section, |unit| {
            let label = unit.mark();
            unit.emit_string(text);
            Expr::symbol(label)
        });
        self.emit_field(label, Field::data(4));
        label
    }

    /// `path` after `--debug-prefix-map`.
    fn remapped(&self, path: &[u8]) -> Vec<u8> {
        let mut maps = self.options.debug_prefix_map.iter().rev();
        let remapped = maps.find_map(|(old, new)| {
            Some(
                [new.as_os_str().as_encoded_bytes(), path.strip_prefix(old.as_os_str().as_encoded_bytes())?]
                    .concat(),
            )
        });
        remapped.unwrap_or_else(|| path.to_vec())
    }
}

/// The folder that relative paths in debug information start from.
fn working_folder() -> Vec<u8> {
    std::env::current_dir().unwrap_or_default().into_os_string().into_encoded_bytes()
}
