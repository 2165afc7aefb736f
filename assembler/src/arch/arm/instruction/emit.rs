//! Emits an instruction whose form is chosen, with whatever is left to fill in.

use object::elf;

use super::it_blocks::OUTSIDE_BLOCK;
use super::{Context, Encoding, Instruction, Width, stored};
use crate::arch::arm::Arm;
use crate::arch::arm::codecs::{Pending, Target};
use crate::arch::arm::fixups::{Deferred, Packing};
use crate::arch::arm::forms::{Flags, Set};
use crate::arch::arm::operands::{Operator, Shape};
use crate::error::{Result, error};
use crate::expr::Expr;
use crate::unit::{Field, Unit};

/// An instruction that is about to be emitted.
#[derive(Clone, Copy)]
pub struct Plan {
    pub bits: u32,
    pub size: u8,
    pub condition: u8,
    /// The form's flags, with [`Flags::JUMPS`] if its operands make it jump.
    pub flags: Flags,
    pub is_in_it_block: bool,
}

impl Plan {
    #[inline(always)]
    fn new(instruction: &Instruction, context: &Context, encoding: &Encoding) -> Plan {
        let mut flags = encoding.row.flags;
        if flags.contains(Flags::MAY_JUMP) && instruction.names_pc() {
            flags |= Flags::JUMPS;
        }
        let (condition, is_in_it_block) = (instruction.condition, context.is_in_it_block);
        Plan { bits: encoding.bits, size: encoding.size(), condition, flags, is_in_it_block }
    }
}

impl Arm {
    #[inline(always)]
    pub(super) fn emit(
        &mut self,
        unit: &mut Unit,
        instruction: &Instruction,
        context: &Context,
        encoding: &Encoding,
    ) -> Result {
        if let Some(pending) = &encoding.pending {
            return self.emit_incomplete(unit, (instruction, context), encoding, pending);
        }
        let plan = Plan::new(instruction, context, encoding);
        if plan.flags.intersects(Flags::OPENS_IT | Flags::EXCHANGES) {
            // A32 has no `it`, but unified source is checked as if it had.
            if plan.flags.contains(Flags::OPENS_IT) && !self.is_thumb {
                return self.check_it_block(unit, plan);
            }
            if plan.flags.contains(Flags::EXCHANGES) && self.cpu.may_lack_exchange() {
                self.mark(unit, elf::R_ARM_V4BX, Expr::default());
            }
        }
        self.begin(unit, plan)?;
        unit.emit_integer(stored(plan.bits, plan.size, self.is_thumb).into(), plan.size.into());
        Ok(())
    }

    /// An unknown distance leaves the width open; any other unknown value takes the wide form if there is one.
    #[inline(never)]
    fn emit_incomplete(
        &mut self,
        unit: &mut Unit,
        (instruction, context): (&Instruction, &Context),
        encoding: &Encoding,
        &(index, pending): &(u8, Pending),
    ) -> Result {
        let mut plan = Plan::new(instruction, context, encoding);
        let operand = &instruction.operands[usize::from(index)];
        let may_widen = encoding.row.set == Set::Narrow
            && context.can_widen(instruction)
            && !plan.flags.contains(Flags::KEEPS_WIDTH);
        let wide = if may_widen { context.select(instruction, Some(Width::Wide)) } else { None };
        let mut widen = |wide: Encoding| {
            self.cpu.note_use(true, wide.needs);
            (plan.bits, plan.size) = (wide.bits, wide.size());
        };
        let mut value = operand.value;
        let (mut target, is_literal) = match pending {
            Pending::Distance { target, is_literal } => (target, is_literal),
            Pending::Part(insertion) => return self.emit_packed(unit, plan, value, Packing::Part(insertion)),
            Pending::Number => {
                wide.into_iter().for_each(widen);
                unit.count_record::<Deferred>();
                let deferred = Deferred { instruction: instruction.clone(), context: *context, index };
                return self.emit_packed(unit, plan, value, Packing::Deferred(Box::new(deferred)));
            }
        };
        let mut far_form = None;
        if let Some(wide) = wide
            && let Some((_, Pending::Distance { target: wide_target, .. })) = wide.pending
        {
            if is_literal || (operand.operator.is_none() && value.as_constant().is_none()) {
                far_form = Some((wide.bits, wide_target));
            } else {
                widen(wide);
                target = wide_target;
            }
        }
        if is_literal {
            let size = if instruction.signature.has(0, Shape::Double) { 8 } else { 4 };
            value = self.pools.add(unit, operand, size)?;
        }
        match (value.as_constant(), far_form) {
            _ if operand.operator == Some(Operator::TlsCall) => {
                self.emit_packed(unit, plan, value, Packing::TlsCall(target))
            }
            (Some(address), _) if target.relocation().is_some() => {
                let packing = Packing::absolute(unit, target, address);
                self.emit_packed(unit, plan, Expr::constant(0), packing)
            }
            (_, Some(far_form)) => {
                self.begin(unit, plan)?;
                self.emit_stretchy(unit, value, [(plan.bits, target), far_form]);
                self.it_blocks.stretched(unit);
                Ok(())
            }
            (_, None) => {
                // `adr` gives the low bit to what is known by now to be a Thumb function.
                let is_arm_address = matches!(target, Target::ArmAddress | Target::ArmLongAddress);
                if target == Target::WideAddress || (is_arm_address && self.is_interworking) {
                    let is_thumb = value.sole_symbol().is_some_and(|id| self.is_thumb_function(unit, id));
                    value.addend |= i64::from(is_thumb);
                }
                let field = self.packings.distance(target);
                self.emit_field(unit, plan, value, field)
            }
        }
    }

    fn emit_packed(&mut self, unit: &mut Unit, plan: Plan, value: Expr, packing: Packing) -> Result {
        let field = self.packings.field(packing, plan.size);
        self.emit_field(unit, plan, value, field)
    }

    #[inline(always)]
    fn emit_field(&mut self, unit: &mut Unit, plan: Plan, value: Expr, field: Field) -> Result {
        self.begin(unit, plan)?;
        unit.add_fixup(unit.position(), value, field);
        unit.emit_integer(stored(plan.bits, field.size, self.is_thumb).into(), field.size.into());
        Ok(())
    }

    #[inline(always)]
    fn begin(&mut self, unit: &mut Unit, plan: Plan) -> Result {
        self.begin_instruction(unit);
        if self.it_blocks.concerns(&plan, self.is_thumb) { self.check_it_block(unit, plan) } else { Ok(()) }
    }

    #[inline(never)]
    fn check_it_block(&mut self, unit: &mut Unit, plan: Plan) -> Result {
        let context = self.context(plan.is_in_it_block);
        self.it_blocks.admit(unit, &plan, &context).map_err(|message| {
            let is_unannounced = message == OUTSIDE_BLOCK;
            error!("{message}").with_hint(
                is_unannounced
                    .then(|| "put `it' and the condition before it, or use -mimplicit-it=always".into()),
            )
        })
    }
}
