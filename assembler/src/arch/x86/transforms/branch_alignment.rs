//! `-malign-branch-boundary`: prefixes or no-ops keep branches from crossing or ending at a boundary, for Intel's JCC erratum.
//!
//! An instruction that the processor may fuse with a conditional jump gets a gap of its own, whose end label is
//! defined only if that jump follows at once.

use super::super::instruction::{Instruction, Operand};
use super::super::padding::select_style;
use super::super::relocations::Specifier;
use super::super::settings::Settings;
use super::super::table::form::{Form, Oddity, Scheme, Slot, Span};
use super::options::BranchKinds;
use super::prefix_padding::{AlignedBranch, PrefixPadding, has_symbolic_immediate};
use crate::unit::{Definition, Extent, Fill, Position, Unit};

#[derive(Default)]
pub struct BranchAligner {
    pub prefix_padding: PrefixPadding,
    /// The last instruction, if it may be fused, and the position after it.
    fusion_candidate: Option<(PendingInstruction, Position)>,
    /// The last instruction starts a TLS sequence, which the linker replaces as a whole.
    is_in_tls_sequence: bool,
}

/// What was emitted before an instruction, to be completed once it is encoded.
#[derive(Clone, Copy, Default)]
pub struct PendingInstruction {
    /// Present if a gap precedes the instruction.
    branch: Option<AlignedBranch>,
    /// A bit for each condition code that the instruction fuses with, or zero if it is a branch.
    fusible_conditions: u16,
    /// The offset of the instruction's bytes, if it has a fragment for prefixes.
    prefixed_offset: Option<u32>,
}

impl BranchAligner {
    pub fn begin_instruction(
        &mut self,
        settings: &Settings,
        unit: &mut Unit,
        form: &Form,
        instruction: &Instruction,
        follows_non_instruction: bool,
    ) -> PendingInstruction {
        let options = &settings.transforms.branch_alignment;
        let kinds = options.kinds.unwrap_or(BranchKinds::DEFAULT);
        let starts_tls_sequence = instruction.addresses().any(|address| {
            matches!(
                address.displacement.specifier,
                Some(Specifier::TlsGd | Specifier::TlsLd | Specifier::TlsLdm)
            )
        });
        let is_in_tls_sequence = std::mem::replace(&mut self.is_in_tls_sequence, starts_tls_sequence);
        let candidate = self.fusion_candidate.take();
        let section = unit.current_section();
        let mut pending = PendingInstruction::default();
        if options.boundary_log2 == 0
            || follows_non_instruction
            || is_in_tls_sequence
            || settings.is_16()
            || !unit.sections[section].is_code()
        {
            return pending;
        }
        self.prefix_padding.check_continuity(unit.position());
        let kind = classify_branch(form);
        if let Some((first, position)) = candidate
            && kind == Some(BranchKinds::JCC)
            && position == unit.position()
            && first.fusible_conditions >> (form.opcode & 15) & 1 != 0
        {
            if first.prefixed_offset.is_some() {
                self.prefix_padding.exclude_last_instruction();
            }
            return PendingInstruction { branch: first.branch, ..pending };
        }
        if kinds.contains(BranchKinds::FUSED) {
            pending.fusible_conditions = get_fusible_conditions(form, instruction);
        }
        if pending.fusible_conditions != 0 || kind.is_some_and(|kind| kinds.contains(kind)) {
            let boundary_log2 = options.boundary_log2;
            let end_label = unit.symbols.anonymous(Definition::Undefined);
            unit.emit_gap(
                Extent::Branch { end: end_label, power: boundary_log2 },
                Fill::Code(select_style(settings, None, false)),
            );
            self.prefix_padding.skip_gap(unit.position());
            pending.branch = Some(AlignedBranch {
                start_label: unit.mark(),
                end_label,
                start_offset: unit.position().offset,
                boundary_log2,
            });
        }
        let has_fragment = self.prefix_padding.begin_instruction(settings, unit, form, instruction);
        pending.prefixed_offset = has_fragment.then(|| unit.position().offset);
        pending
    }

    pub fn finish_instruction(
        &mut self,
        settings: &Settings,
        unit: &mut Unit,
        form: &Form,
        pending: PendingInstruction,
    ) {
        if let Some(offset) = pending.prefixed_offset {
            self.prefix_padding.finish_instruction(settings, form, &unit.bytes()[offset as usize..]);
        }
        if pending.fusible_conditions != 0 {
            self.fusion_candidate = Some((pending, unit.position()));
        } else if let Some(branch) = pending.branch {
            unit.symbols[branch.end_label].definition = unit.here();
            let section = unit.current_section();
            unit.sections[section].align_to(branch.boundary_log2);
            self.prefix_padding.end_run(branch);
        }
    }
}

fn classify_branch(form: &Form) -> Option<BranchKinds> {
    Some(match (form.get_operation(), form.slots[0]) {
        ("jmp", Slot::Target(_)) => BranchKinds::JMP,
        (_, Slot::Target(Span::Either)) => BranchKinds::JCC,
        ("call", Slot::Target(_)) => BranchKinds::CALL,
        ("call" | "jmp", Slot::RegisterOrMemory(_)) => BranchKinds::INDIRECT,
        ("ret", _) => BranchKinds::RET,
        _ => return None,
    })
}

/// The macro-fusion rules of Intel's optimization manual.
fn get_fusible_conditions(form: &Form, instruction: &Instruction) -> u16 {
    const ZERO_AND_SIGNED: u16 = 0xf030;
    const UNSIGNED: u16 = 0x00cc;
    let has_immediate = instruction.operands.iter().any(|operand| matches!(operand, Operand::Immediate(_)));
    let is_excluded = instruction.addresses().any(|address| {
        has_immediate || address.base.is_some_and(|base| base.oddity == Oddity::InstructionPointer)
    });
    let has_memory_destination = matches!(instruction.operands.first(), Some(Operand::Memory(_)));
    match form.get_operation() {
        _ if is_excluded || has_symbolic_immediate(instruction) || form.scheme != Scheme::Legacy => 0,
        "test" => u16::MAX,
        "cmp" => ZERO_AND_SIGNED | UNSIGNED,
        _ if has_memory_destination => 0,
        "and" => u16::MAX,
        "add" | "sub" => ZERO_AND_SIGNED | UNSIGNED,
        "inc" | "dec" => ZERO_AND_SIGNED,
        _ => 0,
    }
}
