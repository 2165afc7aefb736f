//! Finds code in an instruction set that the processor lacks, such as A32 code in firmware for a Cortex-M. Attributes
//! do not rule that out, since an object for ARMv4T may hold Thumb code alone.

use hashbrown::HashSet;
use object::elf;
use rcc_elf::{Home, SectionFlags};

use super::display_name;
use crate::diagnostic::error;
use crate::ids::ObjectId;
use crate::program::Program;
use crate::scan::Scan;

pub fn report_foreign_code(program: &Program, scan: &Scan) {
    let Some(mapping_symbol) = program.processor.conventions.foreign_code_mark else { return };
    if program.options.checks.allow_mismatch || program.mode.is_relocatable() {
        return;
    }
    for object_id in program.resolution.objects.ids() {
        if let Some(index) = find_foreign_entry_point(program, scan, object_id, mapping_symbol) {
            let file = &program.object(object_id).file;
            let name = display_name(file.symbol_name(index), program.options);
            let fault = error!("`{name}' is ARM code, but the processor runs only Thumb code").at(file.name);
            program.log.add(fault.with_hint(
                "build this object, and choose its library, with the -mcpu of the others and -mthumb",
            ));
        }
    }
}

/// The index of a linked function or global label at which such code starts. Alignment alone may also leave a mapping
/// symbol in a source that holds only data.
fn find_foreign_entry_point(
    program: &Program,
    scan: &Scan,
    object_id: ObjectId,
    mapping_symbol: &str,
) -> Option<u32> {
    let symbols = &program.object(object_id).file.symbols;
    let get_location = |index: u32| {
        let symbol = symbols.get(index);
        let Home::Section(section_index) = symbol.home else { return None };
        let id = program.sections.id(object_id, section_index)?;
        let section = program.section(id);
        (scan.is_live(id) && section.has(SectionFlags::CODE) && symbol.value < section.size)
            .then_some((id, symbol.value))
    };
    let marks = (1..symbols.first_global)
        .filter(|&index| symbols.name(&symbols.get(index)).starts_with(mapping_symbol.as_bytes()));
    let starts: HashSet<_> = marks.filter_map(get_location).collect();
    if starts.is_empty() {
        return None;
    }
    (1..symbols.len()).find(|&index| {
        let kind = symbols.get(index).kind;
        let is_entry_point =
            kind == elf::STT_FUNC || (kind == elf::STT_NOTYPE && index >= symbols.first_global);
        is_entry_point && get_location(index).is_some_and(|location| starts.contains(&location))
    })
}
