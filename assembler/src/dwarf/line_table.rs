//! Encodes `.debug_line`.

use gimli::constants::*;

use super::file_table::File;
use super::lines::{Lines, Location, RowFlags};
use crate::error::error;
use crate::expr::Expr;
use crate::layout::Layout;
use crate::unit::{Field, Item, ItemKind, Position, SectionId, SectionKey, Unit};

// A special opcode advances the line by LINE_BASE to LINE_BASE + LINE_RANGE - 1, and the address too.
const LINE_BASE: i64 = -5;
const LINE_RANGE: u64 = 14;
const OPERAND_COUNTS: [u8; 12] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
const OPCODE_BASE: u64 = OPERAND_COUNTS.len() as u64 + 1;
/// What `DW_LNS_const_add_pc` adds: the advance of the last special opcode.
const CONSTANT_ADVANCE: u64 = (255 - OPCODE_BASE) / LINE_RANGE;

/// Whether the source wrote anything in the section called `name`.
pub fn is_written(unit: &Unit, name: &str) -> bool {
    unit.sections
        .find(&SectionKey::named(name.as_bytes()))
        .is_some_and(|section| !unit.sections.is_empty(section))
}

/// Emits the table if one is called for, and returns where it starts.
pub fn emit(unit: &mut Unit, layout: &Layout, lines: &Lines) -> Option<Expr> {
    if is_written(unit, ".debug_line") {
        if lines.has_directives && !lines.sections.is_empty() {
            unit.report.error(None, error!("duplicate .debug_line sections"));
        }
        return None;
    }
    // A compilation unit with no code still needs its table of files.
    if lines.sections.is_empty() && !is_written(unit, ".debug_info") {
        return None;
    }
    let section = unit.standard_section(b".debug_line");
    unit.append_to(section, |unit| {
        let start = Expr::symbol(unit.mark());
        unit.with_length(0, |unit| {
            header(unit, lines);
            lines.sections.iter().for_each(|&code| sequence(unit, layout, lines, code));
        });
        Some(start)
    })
}

fn header(unit: &mut Unit, lines: &Lines) {
    let version = lines.version;
    let conventions = unit.conventions;
    unit.emit_integer(version.into(), 2);
    if version >= 5 {
        unit.bytes().extend([conventions.address_size, 0]);
    }
    unit.with_length(0, |unit| {
        unit.bytes().push(conventions.instruction_alignment);
        let (operations_per_instruction, starts_as_statement) = (1, 1);
        unit.bytes().extend((version >= 4).then_some(operations_per_instruction));
        unit.bytes().extend([starts_as_statement, LINE_BASE as u8, LINE_RANGE as u8, OPCODE_BASE as u8]);
        unit.bytes().extend(OPERAND_COUNTS);
        if let Some(missing) = (1..lines.files.files.len()).find(|&number| !lines.files.has(number)) {
            unit.report.error(None, error!("unassigned file number {missing}"));
        }
        if version >= 5 { described_files(unit, lines) } else { plain_files(unit, lines) }
    });
}

/// The lists of folders and files before DWARF 5.
fn plain_files(unit: &mut Unit, lines: &Lines) {
    for folder in &lines.files.folders {
        unit.emit_string(&unit.remapped(folder));
    }
    unit.bytes().push(0);
    for file in lines.files.files.iter().skip(1).flatten() {
        unit.emit_string(&file.name);
        for number in [file.folder as u64, 0, 0] {
            unit.emit_unsigned(number);
        }
    }
    unit.bytes().push(0);
}

/// DWARF 5's lists, which start with their format and keep their strings in `.debug_line_str`.
fn described_files(unit: &mut Unit, lines: &Lines) {
    const STRINGS: &str = ".debug_line_str";
    let table = &lines.files;
    let path_format = [DW_LNCT_path.0 as u8, DW_FORM_line_strp.0 as u8];
    unit.bytes().push(1);
    unit.bytes().extend(path_format);
    unit.emit_unsigned(table.folders.len() as u64 + 1);
    let main_folder = table.main_folder.clone().unwrap_or_else(super::working_folder);
    for folder in [&main_folder].into_iter().chain(&table.folders) {
        unit.emit_string_offset(STRINGS, &unit.remapped(folder));
    }

    let has_sums = table.files.iter().flatten().any(|file| file.md5.is_some());
    unit.bytes().push(2 + u8::from(has_sums));
    unit.bytes().extend(path_format);
    unit.bytes().extend([DW_LNCT_directory_index.0 as u8, DW_FORM_udata.0 as u8]);
    if has_sums {
        unit.bytes().extend([DW_LNCT_MD5.0 as u8, DW_FORM_data16.0 as u8]);
    }
    unit.emit_unsigned(table.files.len() as u64);
    // Without `.file 0`, the first file stands in for the main one and shares its string.
    let nameless = File { folder: 0, name: Vec::new(), md5: None };
    let first = table.files.iter().flatten().next().unwrap_or(&nameless);
    let mut shared_name = None;
    for listed in &table.files {
        let file = listed.as_ref().unwrap_or(first);
        match shared_name.take() {
            Some(name) => unit.emit_field(name, Field::data(4)),
            None => {
                let name = unit.emit_string_offset(STRINGS, &file.name);
                shared_name = listed.is_none().then_some(name);
            }
        }
        unit.emit_unsigned(file.folder as u64);
        if has_sums {
            unit.bytes().extend(file.md5.unwrap_or(0).to_le_bytes());
        }
    }
}

fn extended(unit: &mut Unit, opcode: DwLne, operand_size: u8) {
    unit.bytes().extend([0, operand_size + 1, opcode.0]);
}

fn set_address(unit: &mut Unit, position: Position) {
    extended(unit, DW_LNE_set_address, unit.conventions.address_size);
    unit.emit_address(position);
}

/// The rows of one section.
fn sequence(unit: &mut Unit, layout: &Layout, lines: &Lines, code: SectionId) {
    let step = u64::from(unit.conventions.instruction_alignment);
    let mut state = Location::at(1, 1);
    let mut last: Option<(Position, u64)> = None;
    let subsections = unit.sections[code].subsections.clone();
    for (position, row) in lines.rows_of(&subsections).filter(|(_, row)| row.line != 0) {
        set_registers(unit, &state, row);
        let address = layout.address(position);
        let last_address = last.map_or(address, |(_, address)| address);
        if last.is_some() && last_address == address && row.flags.contains(RowFlags::EXPECTS_FIRST_VIEW) {
            unit.report.error(None, error!("view number mismatch at line {} of file {}", row.line, row.file));
        }
        // Setting the address anew is what tells a reader that the view starts again.
        let resets = row.flags.contains(RowFlags::RESETS_VIEW);
        let is_set = last.is_none_or(|(last, _)| resets && may_coincide(unit, last, position));
        if is_set {
            set_address(unit, position);
        }
        let advance = if is_set { 0 } else { address.wrapping_sub(last_address) / step };
        add_row(unit, i64::from(row.line) - i64::from(state.line), advance);
        (state, last) = (*row, Some((position, address)));
    }
    let Some((_, last_address)) = last else { return };
    match layout.content_size(unit, code).wrapping_sub(last_address) / step {
        0 => {}
        CONSTANT_ADVANCE => unit.bytes().push(DW_LNS_const_add_pc.0),
        advance => with_operand(unit, DW_LNS_advance_pc, advance),
    }
    extended(unit, DW_LNE_end_sequence, 0);
}

/// Whether GNU as, which decides before its layout, cannot tell that code lies between two rows.
fn may_coincide(unit: &Unit, earlier: Position, later: Position) -> bool {
    let item = |position: Position, index: u32| unit.sections[position.subsection].items.get(index as usize);
    let touches =
        |position: Position, index| item(position, index).filter(|item| item.offset == position.offset);
    let has_opcode =
        |item: &Item| matches!(item.kind, ItemKind::Stretchy(_)) && unit.conventions.has_fixed_jump_opcodes;
    let ends_run = earlier == unit.sections.end_of(earlier.subsection)
        || touches(earlier, earlier.items).is_some_and(|item| !has_opcode(item));
    let starts_run =
        later.items.checked_sub(1).map_or(later.offset == 0, |index| touches(later, index).is_some());
    if (earlier.subsection, earlier.items) == (later.subsection, later.items) {
        earlier == later
    } else {
        ends_run && starts_run
    }
}

fn with_operand(unit: &mut Unit, opcode: DwLns, operand: u64) {
    unit.bytes().push(opcode.0);
    unit.emit_unsigned(operand);
}

#[inline]
fn set_registers(unit: &mut Unit, state: &Location, row: &Location) {
    if row.file != state.file {
        with_operand(unit, DW_LNS_set_file, row.file.into());
    }
    if row.column != state.column {
        with_operand(unit, DW_LNS_set_column, row.column.into());
    }
    if row.discriminator != 0 {
        extended(
            unit,
            DW_LNE_set_discriminator,
            crate::emit::leb128_size(row.discriminator.into(), false) as u8,
        );
        unit.emit_unsigned(row.discriminator.into());
    }
    if row.isa != state.isa {
        with_operand(unit, DW_LNS_set_isa, row.isa.into());
    }
    let events = row.flags ^ (state.flags & RowFlags::STATEMENT);
    for (flag, opcode) in [
        (RowFlags::STATEMENT, DW_LNS_negate_stmt),
        (RowFlags::BASIC_BLOCK, DW_LNS_set_basic_block),
        (RowFlags::PROLOGUE_END, DW_LNS_set_prologue_end),
        (RowFlags::EPILOGUE_BEGIN, DW_LNS_set_epilogue_begin),
    ] {
        if events.contains(flag) {
            unit.bytes().push(opcode.0);
        }
    }
}

/// Advances the line and the address, and adds a row, in the fewest bytes.
#[inline]
fn add_row(unit: &mut Unit, mut lines: i64, advance: u64) {
    let is_far = !(LINE_BASE..LINE_BASE + LINE_RANGE as i64).contains(&lines);
    if is_far {
        unit.bytes().push(DW_LNS_advance_line.0);
        unit.emit_signed(std::mem::take(&mut lines));
    }
    let special = |advance: u64| {
        u8::try_from(advance.checked_mul(LINE_RANGE)?.checked_add((lines - LINE_BASE) as u64 + OPCODE_BASE)?)
            .ok()
    };
    if lines == 0 && advance == 0 {
        unit.bytes().push(DW_LNS_copy.0);
    } else if let Some(opcode) = special(advance) {
        unit.bytes().push(opcode);
    } else if let Some(opcode) = advance.checked_sub(CONSTANT_ADVANCE).and_then(special) {
        unit.bytes().extend([DW_LNS_const_add_pc.0, opcode]);
    } else {
        with_operand(unit, DW_LNS_advance_pc, advance);
        unit.bytes().push(special(0).filter(|_| !is_far).unwrap_or(DW_LNS_copy.0));
    }
}
