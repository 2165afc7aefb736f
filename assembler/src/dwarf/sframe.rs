//! Translates call frame information into `.sframe`, which tracks only the CFA, the frame pointer and the return
//! address. A function that the format cannot describe is left out, with a warning.

#![allow(non_upper_case_globals)] // DWARF's own names, used as patterns.

use gimli::constants::*;
use object::elf;
use rcc_elf::SectionFlags;
use rcc_elf::sframe::{Abi, Function, Header, Recovery, Row};

use super::frames::{EscapeFormat, Procedure, Rule};
use crate::arch::FieldKind;
use crate::emit::{leb128_size, write_leb128};
use crate::error::{Result, bail, ensure, error};
use crate::expr::Expr;
use crate::layout::Layout;
use crate::unit::{Attributes, Definition, Field, Position, SectionKey, Unit};

pub fn emit_section(unit: &mut Unit, layout: &Layout, procedures: &[Procedure]) {
    let Some(abi) = unit.conventions.frames.sframe_abi else {
        return unit.report.error(None, error!(".sframe not supported for target"));
    };
    let mut index = Vec::new();
    let mut records = Vec::new();
    let mut row_count = 0;
    for procedure in procedures {
        let size = layout.address(procedure.end).wrapping_sub(layout.address(procedure.start)) as u32;
        let rows = match translate_rules(unit, layout, abi, procedure) {
            Ok(rows) => rows,
            Err(cause) => {
                let warning = cause.reworded(|cause| format!("no SFrame FDE emitted; {cause}"));
                unit.report.warning(procedure.site, warning);
                // A stack tracer needs no rows to unwind through a signal trampoline.
                if !procedure.is_signal_frame {
                    continue;
                }
                Vec::new()
            }
        };
        row_count += rows.len() as u32;
        index.push((procedure.start, size, records.len()));
        Function { size, rows, is_signal_frame: procedure.is_signal_frame, repeat_size: 0 }
            .encode(abi, &mut records);
    }
    let header = Header {
        abi,
        is_sorted: false,
        function_count: index.len() as u32,
        row_count,
        records_size: records.len() as u32,
    };
    let section = unit
        .section(SectionKey::named(b".sframe"), Attributes::new(elf::SHT_GNU_SFRAME, SectionFlags::ALLOC));
    unit.sections[section].align_to(3);
    unit.append_to(section, |unit| {
        unit.bytes().extend(header.encode());
        for (start, size, record_offset) in index {
            let start = unit.symbols.anonymous(Definition::Label(start));
            unit.emit_field(Expr::symbol(start), Field { size: 8, is_relative: true, kind: FieldKind::Data });
            unit.emit_integer(size.into(), 4);
            unit.emit_integer(record_offset as i64, 4);
        }
        unit.bytes().extend(records);
    });
}

struct Translator {
    abi: Abi,
    return_column: u32,
    rows: Vec<Row>,
    current: Row,
    /// A rule has set a tracked value since the last row.
    is_changed: bool,
    remembered: Vec<Row>,
}

fn translate_rules(unit: &Unit, layout: &Layout, abi: Abi, procedure: &Procedure) -> Result<Vec<Row>> {
    let return_column = unit.conventions.frames.return_column;
    ensure!(procedure.return_column == return_column, "non-default RA register {}", procedure.return_column);
    let cfa = Recovery { base_register: None, offset: 0, is_dereferenced: false };
    let current = Row { start: 0, cfa, return_address: None, frame_pointer: None, is_outermost: false };
    let mut translator = Translator {
        abi,
        return_column,
        rows: Vec::new(),
        current,
        is_changed: false,
        remembered: Vec::new(),
    };
    let is_same_directive = |_: &Rule, next: &Rule| matches!(next, Rule::Escape { is_first: false, .. });
    for directive in procedure.rules.chunk_by(is_same_directive) {
        match directive[0] {
            Rule::Advance(offset, items) => {
                if translator.is_changed {
                    translator.finish_row()?;
                }
                let address = layout.address(Position { offset, items, ..procedure.start });
                translator.current.start = address.wrapping_sub(layout.address(procedure.start)) as u32;
            }
            Rule::Escape { .. } => translator.apply_escape(&collect_escape_bytes(directive)?)?,
            rule => translator.apply_rule(rule)?,
        }
    }
    translator.finish_row()?;
    ensure!(translator.rows.len() <= u16::MAX.into(), "more than {} rows", u16::MAX);
    Ok(translator.rows)
}

fn collect_escape_bytes(operands: &[Rule]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for operand in operands {
        let Rule::Escape { value, format, .. } = *operand else { continue };
        let Some(value) = value.as_constant() else { bail!(".cfi_escape with a non-constant operand") };
        match format {
            EscapeFormat::Fixed(size) => bytes.extend_from_slice(&value.to_le_bytes()[..size.into()]),
            EscapeFormat::Leb128 { is_signed } => {
                write_leb128(&mut bytes, value.into(), leb128_size(value.into(), is_signed))
            }
        }
    }
    Ok(bytes)
}

fn narrow_offset(offset: i64) -> Result<i32> {
    i32::try_from(offset).map_err(|_| error!("unsupported offset value {offset}"))
}

/// The word at `DW_OP_breg<N> offset`, where the offset is a one-byte SLEB128.
fn decode_register_slot(operation: u8, offset: u8) -> Option<Recovery> {
    let is_supported = (DW_OP_breg0.0..=DW_OP_breg31.0).contains(&operation) && offset < 0x80;
    is_supported.then(|| Recovery {
        base_register: Some((operation - DW_OP_breg0.0).into()),
        offset: ((offset << 1).cast_signed() >> 1).into(),
        is_dereferenced: true,
    })
}

impl Translator {
    fn finish_row(&mut self) -> Result {
        ensure!(self.current.cfa.base_register.is_some(), "no CFA base register in effect");
        self.rows.push(self.current);
        self.is_changed = false;
        Ok(())
    }

    fn set_cfa(&mut self, cfa: Recovery) {
        self.current.cfa = cfa;
        self.is_changed = true;
    }

    fn is_tracked(&self, register: u32) -> bool {
        [self.abi.stack_pointer, self.abi.frame_pointer, self.return_column].contains(&register)
    }

    /// Does nothing for a register other than the frame pointer and the return address.
    fn set_recovery(&mut self, register: u32, recovery: Option<Recovery>) {
        if register == self.abi.frame_pointer {
            self.current.frame_pointer = recovery;
            self.is_changed = true;
        } else if register == self.return_column {
            let fixed = Recovery {
                base_register: None,
                offset: self.abi.return_address_offset.into(),
                is_dereferenced: true,
            };
            self.current.return_address = if recovery == Some(fixed) { None } else { recovery };
            self.current.is_outermost = false;
            self.is_changed = true;
        }
    }

    fn apply_rule(&mut self, rule: Rule) -> Result {
        let cfa = self.current.cfa;
        match rule {
            Rule::Frame(register, offset) => self.set_cfa(Recovery {
                base_register: Some(register),
                offset: narrow_offset(offset)?,
                is_dereferenced: false,
            }),
            Rule::FrameRegister(register) => {
                self.set_cfa(Recovery { base_register: Some(register), is_dereferenced: false, ..cfa })
            }
            Rule::FrameOffset(offset) => self.set_cfa(Recovery { offset: narrow_offset(offset)?, ..cfa }),
            Rule::SavedAt(register, offset) => {
                let slot =
                    Recovery { base_register: None, offset: narrow_offset(offset)?, is_dereferenced: true };
                self.set_recovery(register, Some(slot));
            }
            Rule::ValueIs(register, offset) => {
                let is_implied = register == self.abi.stack_pointer && offset == 0;
                ensure!(is_implied || !self.is_tracked(register), ".cfi_val_offset with register {register}");
            }
            Rule::SavedIn(register, holder) => {
                ensure!(register != self.abi.stack_pointer, "SP register {register} in .cfi_register");
                self.set_recovery(
                    register,
                    Some(Recovery { base_register: Some(holder), offset: 0, is_dereferenced: false }),
                );
            }
            Rule::Restore(register) => {
                let initial = self.rows.first().and_then(|row| {
                    if register == self.return_column { row.return_address } else { row.frame_pointer }
                });
                self.set_recovery(register, initial);
            }
            Rule::SameValue(register) => self.set_recovery(register, None),
            Rule::Undefined(register) if register == self.return_column => {
                self.current.is_outermost = true;
                self.is_changed = true;
            }
            Rule::Undefined(register) => {
                ensure!(!self.is_tracked(register), "register {register} in .cfi_undefined")
            }
            Rule::RememberState => self.remembered.push(self.current),
            Rule::RestoreState => {
                self.current =
                    Row { start: self.current.start, ..self.remembered.pop().unwrap_or(self.current) };
                self.is_changed = true;
            }
            Rule::WindowSave => bail!(".cfi_window_save"),
            Rule::EncodedAddress(..) => bail!(".cfi_val_encoded_addr"),
            Rule::Label(_) => bail!(".cfi_label"),
            Rule::Advance(..) | Rule::Escape { .. } => {}
        }
        Ok(())
    }

    /// Takes the few raw instructions that compilers emit, as for a realigned stack.
    fn apply_escape(&mut self, bytes: &[u8]) -> Result {
        let frame_pointer = Some(self.abi.frame_pointer);
        let Some((&opcode, operands)) = bytes.split_first() else { return Ok(()) };
        match (DwCfa(opcode), operands) {
            (DW_CFA_nop, _) if operands.iter().all(|&byte| byte == DW_CFA_nop.0) => {}
            (DW_CFA_GNU_args_size, &[size])
                if size == 0 || self.current.cfa.base_register == frame_pointer => {}
            (DW_CFA_val_offset, &[register, _]) if !self.is_tracked(register.into()) => {}
            (DW_CFA_expression, &[register, 2, operation, offset])
                if u32::from(register) != self.abi.stack_pointer
                    && let Some(slot) = decode_register_slot(operation, offset) =>
            {
                self.set_recovery(register.into(), Some(slot))
            }
            (DW_CFA_def_cfa_expression, &[3, operation, offset, last])
                if last == DW_OP_deref.0
                    && let Some(slot) = decode_register_slot(operation, offset)
                    && slot.base_register == frame_pointer =>
            {
                self.set_cfa(slot)
            }
            _ => bail!(".cfi_escape with op ({opcode:#x})"),
        }
        Ok(())
    }
}
