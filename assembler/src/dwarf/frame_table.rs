//! Encodes `.eh_frame` and `.debug_frame`.
//!
//! The rules that a procedure starts with go in a common entry (CIE), which all procedures that start
//! alike share; the rest go in its own entry (FDE).

#![allow(non_upper_case_globals)] // DWARF's own names, used as patterns.

use gimli::constants::*;
use hashbrown::HashMap;
use object::elf;
use rcc_elf::SectionFlags;

use super::frames::{EscapeFormat, Pointer, Procedure, Rule, Tables};
use crate::arch::FieldKind;
use crate::error::error;
use crate::expr::Expr;
use crate::layout::Layout;
use crate::unit::{Attributes, Check, Definition, Field, Position, SectionId, SectionKey, Unit};

/// How `.eh_frame` gives the address of code.
const CODE_ENCODING: u8 = DW_EH_PE_pcrel.0 | DW_EH_PE_sdata4.0;

const COMMON_VERSION: u8 = 1;

/// How many of the latest common entries a procedure tries before it gets a new one.
const SEARCHED_COMMONS: usize = 1000;

/// What a common entry says besides its rules.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Common {
    personality: Option<Pointer>,
    language_data_encoding: Option<u8>,
    return_column: u32,
    is_signal_frame: bool,
}

pub fn emit(unit: &mut Unit, layout: &Layout) {
    let frames = std::mem::take(&mut unit.frames);
    if frames.procedures.is_empty() {
        return;
    }
    if unit.options.sframe.unwrap_or(frames.tables.contains(Tables::SFRAME)) {
        super::sframe::emit_section(unit, layout, &frames.procedures);
    }
    if frames.tables.contains(Tables::EH_FRAME) {
        let attributes = Attributes::new(elf::SHT_PROGBITS, SectionFlags::ALLOC);
        let section = unit.section(SectionKey::named(b".eh_frame"), attributes);
        unit.append_to(section, |unit| {
            Table { unit, layout, section, is_for_exceptions: true }.write(&frames.procedures)
        });
    }
    if frames.tables.contains(Tables::DEBUG_FRAME) {
        let section = unit.standard_section(b".debug_frame");
        unit.append_to(section, |unit| {
            Table { unit, layout, section, is_for_exceptions: false }.write(&frames.procedures)
        });
    }
}

/// The size of a pointer in a `DW_EH_PE_*` encoding, if it has a fixed one.
pub fn pointer_size(unit: &Unit, encoding: u8) -> Option<u8> {
    const SIGNED: u8 = DW_EH_PE_sdata4.0 ^ DW_EH_PE_udata4.0;
    match DwEhPe(DwEhPe(encoding).format().0 & !SIGNED) {
        DW_EH_PE_absptr => Some(unit.conventions.address_size),
        DW_EH_PE_udata2 => Some(2),
        DW_EH_PE_udata4 => Some(4),
        DW_EH_PE_udata8 => Some(8),
        _ => None,
    }
}

struct Table<'a, 'o> {
    unit: &'a mut Unit<'o>,
    layout: &'a Layout,
    section: SectionId,
    /// `.eh_frame` rather than `.debug_frame`.
    is_for_exceptions: bool,
}

impl Table<'_, '_> {
    fn write(&mut self, procedures: &[Procedure]) {
        let address_size = self.unit.conventions.address_size;
        self.unit.sections[self.section].align_to(address_size.ilog2() as u8);
        let alignment = if self.is_for_exceptions { 4 } else { address_size };
        let mut commons = HashMap::<Common, Vec<(&[Rule], Position)>>::new();
        for (index, procedure) in procedures.iter().enumerate() {
            let is_shareable = |rule: &&Rule| {
                !matches!(
                    rule,
                    Rule::Advance(..)
                        | Rule::RememberState
                        | Rule::Escape { .. }
                        | Rule::EncodedAddress(..)
                        | Rule::Label(_)
                )
            };
            let leading = &procedure.rules[..procedure.rules.iter().take_while(is_shareable).count()];
            let language_data = procedure.language_data.filter(|_| self.is_for_exceptions);
            let common = Common {
                personality: procedure.personality.filter(|_| self.is_for_exceptions),
                language_data_encoding: language_data.map(|pointer| pointer.encoding),
                return_column: procedure.return_column,
                is_signal_frame: procedure.is_signal_frame,
            };
            let known = commons.entry(common).or_default();
            let fitting = known
                .iter()
                .rev()
                .take(SEARCHED_COMMONS)
                .find(|(rules, _)| leading.starts_with(rules))
                .copied();
            let (shared, common) = fitting.unwrap_or_else(|| {
                let new = (leading, self.entry(alignment, |table| table.common(&common, leading)));
                known.push(new);
                new
            });
            let own = &procedure.rules[shared.len()..];
            let alignment = if index + 1 == procedures.len() { address_size } else { alignment };
            self.unit.site = procedure.site;
            self.entry(alignment, |table| table.own(procedure, common, language_data, own));
        }
    }

    /// Writes a length, an entry and its padding, and returns where that starts.
    fn entry(&mut self, alignment: u8, write: impl FnOnce(&mut Table)) -> Position {
        let start = self.unit.position();
        let Table { layout, section, is_for_exceptions, .. } = *self;
        // A section that the source wrote to may have items before the table; a new one has no layout yet.
        let shift =
            if start.items > 0 { layout.address(Position { offset: 0, ..start }) as usize } else { 0 };
        self.unit.with_length(0, |unit| {
            write(&mut Table { unit, layout, section, is_for_exceptions });
            let end = (shift + unit.bytes().len()).next_multiple_of(alignment.into()) - shift;
            unit.bytes().resize(end, DW_CFA_nop.0);
        });
        start
    }

    fn common(&mut self, common: &Common, rules: &[Rule]) {
        let unit = &mut *self.unit;
        // The id that tells it from the entry of a procedure.
        unit.emit_integer(if self.is_for_exceptions { 0 } else { -1 }, 4);
        unit.bytes().push(COMMON_VERSION);
        let augmentation = [
            (b'z', self.is_for_exceptions),
            (b'P', common.personality.is_some()),
            (b'L', common.language_data_encoding.is_some()),
            (b'R', self.is_for_exceptions),
            (b'S', common.is_signal_frame),
        ];
        unit.bytes()
            .extend(augmentation.into_iter().filter_map(|(letter, applies)| applies.then_some(letter)));
        unit.bytes().push(0);
        unit.emit_unsigned(unit.conventions.instruction_alignment.into());
        unit.emit_signed(unit.conventions.frames.data_alignment.into());
        if common.return_column > 0xff {
            unit.report.error(
                None,
                error!("return column number {} overflows in CIE version 1", common.return_column),
            );
        }
        unit.bytes().push(common.return_column as u8);
        if self.is_for_exceptions {
            let personality_size = common.personality.map_or(0, |pointer| 1 + self.size_of(pointer));
            self.unit.bytes().push(personality_size + u8::from(common.language_data_encoding.is_some()) + 1);
            if let Some(personality) = common.personality {
                self.unit.bytes().push(personality.encoding);
                self.pointer(personality);
            }
            self.unit.bytes().extend(common.language_data_encoding.into_iter().chain([CODE_ENCODING]));
        }
        rules.iter().for_each(|&rule| self.rule(rule));
    }

    fn own(
        &mut self,
        procedure: &Procedure,
        common: Position,
        language_data: Option<Pointer>,
        rules: &[Rule],
    ) {
        let mut address = self.layout.address(procedure.start);
        let size = self.layout.address(procedure.end).wrapping_sub(address) as i64;
        let unit = &mut *self.unit;
        if self.is_for_exceptions {
            unit.emit_integer((unit.position().offset - common.offset).into(), 4);
            let start = unit.symbols.anonymous(Definition::Label(procedure.start));
            self.pointer(Pointer { encoding: CODE_ENCODING, value: Expr::symbol(start) });
            self.unit.emit_integer(size, 4);
            self.unit.emit_integer(language_data.map_or(0, |pointer| self.size_of(pointer)).into(), 1);
            language_data.into_iter().for_each(|pointer| self.pointer(pointer));
        } else {
            let common = unit.symbols.anonymous(Definition::Label(common));
            unit.emit_field(Expr::symbol(common), Field::data(4));
            unit.emit_address(procedure.start);
            unit.emit_integer(size, unit.conventions.address_size.into());
        }
        for &rule in rules {
            if let Rule::Advance(offset, items) = rule {
                let next = self.layout.address(Position { offset, items, ..procedure.start });
                self.advance(next.wrapping_sub(std::mem::replace(&mut address, next)));
            }
            self.rule(rule);
        }
    }

    fn size_of(&self, pointer: Pointer) -> u8 {
        pointer_size(self.unit, pointer.encoding).unwrap_or_default()
    }

    fn pointer(&mut self, pointer: Pointer) {
        let is_relative = pointer.encoding & DW_EH_PE_pcrel.0 != 0;
        self.unit.emit_field(
            pointer.value,
            Field { size: self.size_of(pointer), is_relative, kind: FieldKind::Data },
        );
    }

    /// A value that depends on later `.cfi_label`s, as an expression's length does, must fit one byte.
    fn emit_leb128(&mut self, value: Expr, is_signed: bool) {
        let is_defined =
            [value.plus, value.minus].into_iter().flatten().all(|id| self.unit.symbols[id].is_defined());
        let constant = value
            .as_constant()
            .or_else(|| if is_defined { self.layout.constant(self.unit, value) } else { None });
        match constant {
            Some(number) if is_signed => self.unit.emit_signed(number),
            Some(number) => self.unit.emit_unsigned(number.cast_unsigned()),
            None => {
                let limit = if is_signed { 0x40 } else { 0x80 };
                self.unit.defer_check(value, Check::OneByteLeb128 { limit });
                self.unit.emit_field(value, Field::data(1));
            }
        }
    }

    fn advance(&mut self, distance: u64) {
        let steps = distance / u64::from(self.unit.conventions.instruction_alignment);
        let (opcode, size) = match steps {
            0 => return,
            1..0x40 => (DW_CFA_advance_loc.0 | steps as u8, 0),
            0x40..0x100 => (DW_CFA_advance_loc1.0, 1),
            0x100..0x1_0000 => (DW_CFA_advance_loc2.0, 2),
            _ => (DW_CFA_advance_loc4.0, 4),
        };
        self.unit.bytes().push(opcode);
        self.unit.emit_integer(steps as i64, size);
    }

    /// Writes an opcode with its unsigned operands, and then any signed one.
    fn operation(&mut self, opcode: DwCfa, unsigned: &[u64], signed: Option<i64>) {
        self.unit.bytes().push(opcode.0);
        unsigned.iter().for_each(|&operand| self.unit.emit_unsigned(operand));
        signed.into_iter().for_each(|operand| self.unit.emit_signed(operand));
    }

    fn rule(&mut self, rule: Rule) {
        let alignment = i64::from(self.unit.conventions.frames.data_alignment);
        let slots = |offset: i64| offset.wrapping_div(alignment);
        match rule {
            Rule::Advance(..) => {}
            Rule::Frame(register, offset @ 0..) => {
                self.operation(DW_CFA_def_cfa, &[register.into(), offset as u64], None)
            }
            Rule::Frame(register, offset) => {
                self.operation(DW_CFA_def_cfa_sf, &[register.into()], Some(slots(offset)))
            }
            Rule::FrameRegister(register) => {
                self.operation(DW_CFA_def_cfa_register, &[register.into()], None)
            }
            Rule::FrameOffset(offset @ 0..) => self.operation(DW_CFA_def_cfa_offset, &[offset as u64], None),
            Rule::FrameOffset(offset) => self.operation(DW_CFA_def_cfa_offset_sf, &[], Some(slots(offset))),
            Rule::SavedAt(register, offset) => match (register, slots(offset)) {
                (_, slots @ ..0) => {
                    self.operation(DW_CFA_offset_extended_sf, &[register.into()], Some(slots))
                }
                (0..0x40, slots) => {
                    self.operation(DwCfa(DW_CFA_offset.0 | register as u8), &[slots as u64], None)
                }
                (_, slots) => self.operation(DW_CFA_offset_extended, &[register.into(), slots as u64], None),
            },
            Rule::ValueIs(register, offset) => match slots(offset) {
                slots @ ..0 => self.operation(DW_CFA_val_offset_sf, &[register.into()], Some(slots)),
                slots => self.operation(DW_CFA_val_offset, &[register.into(), slots as u64], None),
            },
            Rule::SavedIn(saved, holder) => {
                self.operation(DW_CFA_register, &[saved.into(), holder.into()], None)
            }
            Rule::Restore(register @ 0..0x40) => {
                self.operation(DwCfa(DW_CFA_restore.0 | register as u8), &[], None)
            }
            Rule::Restore(register) => self.operation(DW_CFA_restore_extended, &[register.into()], None),
            Rule::Undefined(register) => self.operation(DW_CFA_undefined, &[register.into()], None),
            Rule::SameValue(register) => self.operation(DW_CFA_same_value, &[register.into()], None),
            Rule::RememberState => self.operation(DW_CFA_remember_state, &[], None),
            Rule::RestoreState => self.operation(DW_CFA_restore_state, &[], None),
            Rule::WindowSave => self.operation(DW_CFA_GNU_window_save, &[], None),
            Rule::Escape { value, format: EscapeFormat::Fixed(size), .. } => {
                self.unit.emit_field(value, Field::data(size))
            }
            Rule::Escape { value, format: EscapeFormat::Leb128 { is_signed }, .. } => {
                self.emit_leb128(value, is_signed)
            }
            Rule::EncodedAddress(register, encoding, value) => {
                let pointer = Pointer { encoding, value };
                let is_plain = pointer.encoding == DW_EH_PE_absptr.0;
                // GNU's extension, which gimli does not name.
                const DW_OP_GNU_ENCODED_ADDR: u8 = 0xf1;
                let operation: &[u8] =
                    if is_plain { &[DW_OP_addr.0] } else { &[DW_OP_GNU_ENCODED_ADDR, pointer.encoding] };
                let length = operation.len() as u64 + u64::from(self.size_of(pointer));
                self.operation(DW_CFA_val_expression, &[register.into(), length], None);
                self.unit.bytes().extend_from_slice(operation);
                self.pointer(pointer);
            }
            Rule::Label(label) => {
                // With both tables, it is in the first.
                if self.is_for_exceptions || !self.unit.symbols[label].is_defined() {
                    let label = self.unit.symbols.for_definition(label);
                    if let Some(label) = self.unit.report.check(self.unit.site, label) {
                        self.unit.symbols[label].definition = self.unit.here();
                    }
                }
            }
        }
    }
}
