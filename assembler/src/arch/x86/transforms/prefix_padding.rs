//! Redundant segment prefixes that move an aligned branch without adding an instruction.
//!
//! The instructions since the last branch or other fragment of variable size form a run, each with a fragment for its
//! prefixes. In each layout pass, the run's first fragment works out how many bytes the branch at its end must move.

use rcc_common::ids::Id;

use super::super::instruction::{Group, Instruction, Operand, SEGMENTS};
use super::super::relocations::Specifier;
use super::super::settings::Settings;
use super::super::table::form::{Addressing, Form, Scheme, Slot, Traits};
use super::options::MAX_PREFIX_COUNT;
use crate::arch::StretchyId;
use crate::expr::Expr;
use crate::layout::Reach;
use crate::unit::{ItemKind, Position, SymbolId, Unit};

/// The ids of prefix fragments start here; those below are jumps.
const FIRST_ID: usize = 1 << 31;
const MAX_INSTRUCTION_LENGTH: usize = 15;

// Indexes into `SEGMENTS`.
const CS: usize = 1;
const SS: usize = 2;
const DS: usize = 3;

#[derive(Default)]
pub struct PrefixPadding {
    fragments: Vec<Fragment>,
    runs: Vec<Run>,
    /// The end of the last instruction of the last run, while that may grow.
    open_end: Option<Position>,
}

struct Fragment {
    run_index: usize,
    prefix: u8,
    capacity: u8,
    /// The sum of the capacities of the run's earlier fragments.
    earlier_capacity: u32,
}

struct Run {
    first_fragment_index: usize,
    /// The count of fixed bytes before the run in its subsection.
    start_offset: u32,
    capacity: u32,
    branch: Option<AlignedBranch>,
    /// The bytes to add in the current pass.
    padding_size: u64,
}

/// A branch, or a fused pair, that ends a run.
#[derive(Clone, Copy)]
pub struct AlignedBranch {
    pub start_label: SymbolId,
    pub end_label: SymbolId,
    pub start_offset: u32,
    pub boundary_log2: u8,
}

impl PrefixPadding {
    #[inline(always)]
    pub fn owns(id: StretchyId) -> bool {
        id.index() >= FIRST_ID
    }

    /// Ends the run if a fragment of variable size or a change of subsection has come since its last instruction.
    pub fn check_continuity(&mut self, position: Position) {
        self.open_end.take_if(|end| (end.subsection, end.items) != (position.subsection, position.items));
    }

    /// Adds the fragment for the instruction that is about to be encoded, and returns whether it may have prefixes.
    pub fn begin_instruction(
        &mut self,
        settings: &Settings,
        unit: &mut Unit,
        form: &Form,
        instruction: &Instruction,
    ) -> bool {
        let Some(prefix) = select_prefix(settings, form, instruction) else { return false };
        if self.open_end.is_none() {
            let (first_fragment_index, start_offset) = (self.fragments.len(), unit.position().offset);
            self.runs.push(Run {
                first_fragment_index,
                start_offset,
                capacity: 0,
                branch: None,
                padding_size: 0,
            });
        }
        let run_index = self.runs.len() - 1;
        unit.emit_item(ItemKind::Stretchy(StretchyId::new(FIRST_ID + self.fragments.len())));
        self.fragments.push(Fragment {
            run_index,
            prefix,
            capacity: 0,
            earlier_capacity: self.runs[run_index].capacity,
        });
        self.open_end = Some(unit.position());
        true
    }

    /// Continues the run past a gap that is empty unless the run ends there.
    pub fn skip_gap(&mut self, position: Position) {
        self.open_end = self.open_end.map(|_| position);
    }

    /// Sets the capacity of the last fragment from its instruction's bytes.
    pub fn finish_instruction(&mut self, settings: &Settings, form: &Form, bytes: &[u8]) {
        let (Some(fragment), Some(run)) = (self.fragments.last_mut(), self.runs.last_mut()) else { return };
        let limit = settings.transforms.branch_alignment.max_prefix_count.unwrap_or(MAX_PREFIX_COUNT);
        let capacity = usize::from(limit).saturating_sub(count_prefix_bytes(settings, form, bytes));
        // If the instruction overrides a segment in a way that was not foreseen, another prefix would change it.
        let has_other_segment = bytes
            .iter()
            .take_while(|&&byte| is_prefix(settings, byte))
            .any(|byte| SEGMENTS.contains(byte) && *byte != fragment.prefix);
        if !has_other_segment {
            fragment.capacity = capacity.min(MAX_INSTRUCTION_LENGTH.saturating_sub(bytes.len())) as u8;
            run.capacity += u32::from(fragment.capacity);
        }
    }

    /// Takes the prefixes away from the last instruction, which has turned out to be the first of a fused pair.
    pub fn exclude_last_instruction(&mut self) {
        if let (Some(fragment), Some(run)) = (self.fragments.last_mut(), self.runs.last_mut()) {
            run.capacity -= u32::from(std::mem::take(&mut fragment.capacity));
        }
    }

    pub fn end_run(&mut self, branch: AlignedBranch) {
        if let (Some(_), Some(run)) = (self.open_end.take(), self.runs.last_mut()) {
            run.branch = Some(branch);
        }
    }

    #[inline(never)]
    pub fn compute_size(&mut self, id: StretchyId, reach: &Reach) -> u64 {
        let fragment_index = id.index() - FIRST_ID;
        let fragment = &self.fragments[fragment_index];
        let run = &mut self.runs[fragment.run_index];
        let Some(branch) = run.branch else { return reach.settle(0) };
        if fragment_index == run.first_fragment_index {
            let address = reach.address + u64::from(branch.start_offset - run.start_offset);
            let boundary_distance = address.wrapping_neg() & ((1 << branch.boundary_log2) - 1);
            let length =
                reach.get_previous_distance(Expr::symbol(branch.start_label), Expr::symbol(branch.end_label));
            // If the prefixes are too few, the gap before the branch does it all with no-ops.
            run.padding_size = if length >= boundary_distance && boundary_distance <= run.capacity.into() {
                boundary_distance
            } else {
                0
            };
        }
        run.padding_size.saturating_sub(fragment.earlier_capacity.into()).min(fragment.capacity.into())
    }

    pub fn write_prefixes(&self, id: StretchyId, bytes: &mut [u8]) {
        bytes.fill(self.fragments[id.index() - FIRST_ID].prefix);
    }
}

/// A segment prefix that does not change the instruction.
fn select_prefix(settings: &Settings, form: &Form, instruction: &Instruction) -> Option<u8> {
    let is_branch = matches!(form.slots[0], Slot::Target(_))
        || matches!(form.get_operation(), "call" | "jmp" | "ret" | "lcall" | "ljmp" | "lret");
    // A linker may rewrite an instruction that loads from the GOT or uses TLS, from its first byte.
    let has_specifier = instruction.addresses().any(|address| {
        address.displacement.specifier.is_some_and(|specifier| specifier != Specifier::GotOff)
    });
    // The segments of a string instruction's operands are not all subject to a prefix.
    let has_implied_address =
        form.slots.iter().any(|slot| matches!(slot, Slot::Memory(Addressing::Implied(_))));
    if is_branch
        || instruction.operands.is_empty()
        || has_specifier
        || has_implied_address
        || form.traits.contains(Traits::WAITS)
        || has_symbolic_immediate(instruction)
        || instruction.prefixes.has(Group::Wait)
    {
        return None;
    }
    if instruction.prefixes.has(Group::Segment) {
        return Some(instruction.prefixes.get(Group::Segment));
    }
    let explicit_segment = instruction.addresses().find_map(|address| address.segment);
    let uses_stack_segment =
        instruction.addresses().filter_map(|address| address.base).any(|base| matches!(base.number, 4 | 5));
    Some(match explicit_segment {
        Some(segment) => *SEGMENTS.get(usize::from(segment.number))?,
        None if settings.is_64() => SEGMENTS[CS],
        None => SEGMENTS[if uses_stack_segment { SS } else { DS }],
    })
}

/// Such an immediate may depend on the instruction's own address, as `$_GLOBAL_OFFSET_TABLE_` does.
pub fn has_symbolic_immediate(instruction: &Instruction) -> bool {
    instruction
        .operands
        .iter()
        .any(|operand| matches!(operand, Operand::Immediate(value) if value.as_constant().is_none()))
}

fn is_prefix(settings: &Settings, byte: u8) -> bool {
    matches!(byte, 0x66 | 0x67 | 0xf0 | 0xf2 | 0xf3)
        || SEGMENTS.contains(&byte)
        || (settings.is_64() && byte & 0xf0 == 0x40)
}

/// The legacy prefixes, and the escape bytes or the prefix that replaces them.
fn count_prefix_bytes(settings: &Settings, form: &Form, bytes: &[u8]) -> usize {
    let legacy_count = bytes.iter().take_while(|&&byte| is_prefix(settings, byte)).count();
    legacy_count
        + match (form.scheme, bytes.get(legacy_count)) {
            (Scheme::Evex, _) => 4,
            (Scheme::Vex, Some(0xc5)) => 2,
            (Scheme::Vex | Scheme::Xop, _) => 3,
            (_, Some(0xd5)) if settings.is_64() => 2,
            _ => usize::from(form.map.min(2)),
        }
}
