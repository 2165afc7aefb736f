//! The path of an instruction when an option rewrites it or adds code around it. Other sources never enter here.

mod branch_alignment;
mod lfence;
mod optimize_integer;
mod optimize_vector;
pub mod options;
pub mod prefix_padding;
mod sse_to_avx;
pub mod usage_note;

use branch_alignment::BranchAligner;
use bstr::ByteSlice;
use options::Optimization;
use usage_note::UsedFeatures;

use super::instruction::{Instruction, Operand, Value};
use super::operands::Operands;
use super::settings::Settings;
use super::table::MNEMONICS;
use super::table::form::{Form, Mnemonic};
use super::{X86, check, encode, select};
use crate::error::{Result, ensure};
use crate::expr::Expr;
use crate::syntax::Keyword;
use crate::unit::Unit;

#[derive(Default)]
pub struct TransformState {
    pub branch_aligner: BranchAligner,
    pub used_features: UsedFeatures,
}

/// An instruction with its form.
struct Selection<'t> {
    form: &'static Form,
    instruction: Instruction<'t>,
}

#[inline(never)]
pub fn assemble_transformed(
    x86: &mut X86,
    unit: &mut Unit,
    mnemonic: Mnemonic,
    instruction: &Instruction,
) -> Result {
    let settings = &x86.settings;
    let options = &settings.transforms;
    let Selection { form, instruction } = &select_and_rewrite(settings, unit, mnemonic, instruction.clone())?;
    if options.emits_usage_note {
        x86.transform_state.used_features.record_instruction(settings, form, instruction);
    }
    let follows_non_instruction = x86.history.follows_non_instruction(unit);
    x86.history.record_instruction(unit);
    unit.before_instruction();
    if options.encodes_fence_as_lock_add && matches!(form.get_operation(), "lfence" | "mfence" | "sfence") {
        return emit_lock_add(settings, unit, instruction);
    }
    lfence::emit_before(settings, unit, form, instruction, follows_non_instruction);
    let aligner = &mut x86.transform_state.branch_aligner;
    let pending = aligner.begin_instruction(settings, unit, form, instruction, follows_non_instruction);
    encode::instruction(settings, unit, form, instruction, &mut x86.jumps)?;
    aligner.finish_instruction(settings, unit, form, pending);
    lfence::emit_after(settings, unit, form, instruction);
    Ok(())
}

fn select_and_rewrite<'t>(
    settings: &Settings,
    unit: &mut Unit,
    mnemonic: Mnemonic,
    mut instruction: Instruction<'t>,
) -> Result<Selection<'t>> {
    let options = &settings.transforms;
    let converted =
        options.encodes_sse_as_avx.then(|| sse_to_avx::convert(settings, mnemonic, &instruction)).flatten();
    let mut selection = match converted {
        Some(selection) => optimize_vector::swap_sources(settings, &selection).unwrap_or(selection),
        None => Selection { form: select::form(settings, unit, mnemonic, &mut instruction)?, instruction },
    };
    check::instruction(settings, unit, selection.form, &selection.instruction)?;
    if options.optimization != Optimization::None && !selection.instruction.wishes.disables_optimization {
        // No rule undoes another, and few enable another.
        const MAX_REWRITES: usize = 3;
        for _ in 0..MAX_REWRITES {
            let optimized = optimize_integer::optimize(settings, &selection);
            let Some(optimized) = optimized.or_else(|| optimize_vector::optimize(settings, &selection))
            else {
                break;
            };
            // GNU as keeps the vector length of a comparison that it has turned into an exclusive OR.
            let is_final = selection.form.get_operation().contains("pcmpgt");
            selection = optimized;
            if is_final {
                break;
            }
        }
    }
    let operation = selection.form.get_operation();
    if options.uses_unaligned_moves && (operation.contains("movap") || operation.contains("movdqa")) {
        let unaligned =
            selection.rewrite(settings, &operation.replace('a', "u"), &selection.instruction.operands);
        selection = unaligned.unwrap_or(selection);
    }
    Ok(selection)
}

fn emit_lock_add(settings: &Settings, unit: &mut Unit, instruction: &Instruction) -> Result {
    /// `lock addl $0, (%esp)`, or `(%rsp)`.
    const LOCK_ADD: [u8; 5] = [0xf0, 0x83, 0x04, 0x24, 0];
    let name = instruction.name.as_bstr();
    ensure!(!settings.is_16(), "Cannot convert `{name}' in 16-bit mode");
    ensure!(!settings.omits_lock, "Cannot convert `{name}' with `-momit-lock-prefix=yes' in effect");
    unit.bytes().extend(LOCK_ADD);
    Ok(())
}

impl<'t> Selection<'t> {
    /// The instruction `name` with these operands and this one's prefixes and decorations, if it has a form.
    fn rewrite(&self, settings: &Settings, name: &str, operands: &[Operand]) -> Option<Selection<'t>> {
        select_by_name(settings, name, operands, self.instruction.clone())
    }
}

/// `instruction` as the operation `name` on `operands`, if that has a form.
fn select_by_name<'t>(
    settings: &Settings,
    name: &str,
    operands: &[Operand],
    mut instruction: Instruction<'t>,
) -> Option<Selection<'t>> {
    instruction.operands = Operands::from_slice(operands).ok()?;
    let form = select::find_form(settings, MNEMONICS.get(Keyword::new(name.as_bytes()))?, &mut instruction)?;
    Some(Selection { form, instruction })
}

fn create_immediate(number: i64) -> Operand {
    Operand::Immediate(Value { expr: Expr::constant(number), specifier: None })
}

/// Whether `operation` is among the blank-separated `names`.
fn is_listed(names: &str, operation: &str) -> bool {
    names.split(' ').any(|name| name == operation)
}
