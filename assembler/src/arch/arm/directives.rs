//! ARM's own directives.

use object::elf;

use super::cpu::{Cpu, Features};
use super::instruction::stored;
use super::mapping::Region;
use super::{Arm, THUMB_LABEL, data};
use crate::directives::{Assignment, FloatFormat, assign, emit_floats, for_each_operand};
use crate::error::{Result, bail, ensure, error};
use crate::syntax::{Cursor, keywords};
use crate::unit::{Fill, SymbolKind, Unit};

pub type Directive = fn(&mut Arm, &mut Unit, &mut Cursor) -> Result;

keywords!(pub static DIRECTIVES: Directive = ROWS);

#[rustfmt::skip]
const ROWS: &[(&str, Directive)] = &[
    // Instruction sets and syntax.
    (".arm", |a, u, _| a.use_arm(u)), (".thumb", |a, u, _| a.use_thumb(u)), (".code", Arm::code),
    (".force_thumb", |a, u, _| a.force_thumb(u)), (".thumb_func", Arm::thumb_function), (".thumb_set", Arm::thumb_set),
    (".syntax", Arm::syntax), (".unreq", Arm::remove_alias),
    (".req", |_, _, _| bail!("invalid syntax for .req directive")),

    // The processor.
    (".arch", |a, _, c| a.change_cpu(c, Cpu::choose_architecture)), (".cpu", |a, _, c| a.change_cpu(c, Cpu::choose_processor)),
    (".fpu", |a, _, c| a.change_cpu(c, Cpu::replace_fpu)), (".arch_extension", |a, _, c| a.change_cpu(c, Cpu::extend)),
    (".object_arch", |a, _, c| a.change_cpu(c, Cpu::record_architecture)),
    (".eabi_attribute", |a, u, c| a.attributes.state(u, c)),

    // Contents.
    (".ltorg", Arm::literal_pool), (".pool", Arm::literal_pool), (".even", Arm::even),
    (".inst", |a, u, c| a.raw_instructions(u, c, None)),
    (".inst.n", |a, u, c| a.raw_instructions(u, c, Some(2))), (".inst.w", |a, u, c| a.raw_instructions(u, c, Some(4))),
    (".float16", |a, u, c| a.floats(u, c, FloatFormat::Half)), (".bfloat16", |a, u, c| a.floats(u, c, FloatFormat::Brain)),
    (".float16_format", |a, _, c| a.choose_half_format(&name(c)?)),
    (".rel31", Arm::relative_31), (".tlsdescseq", Arm::tls_descriptor_sequence),

    // Unwinding.
    (".fnstart", Arm::start_function), (".fnend", Arm::end_function), (".cantunwind", Arm::cannot_unwind),
    (".personality", Arm::personality), (".personalityindex", Arm::personality_index), (".handlerdata", Arm::handler_data),
    (".save", Arm::save), (".vsave", Arm::save_vectors), (".pad", Arm::pad), (".movsp", Arm::move_stack),
    (".setfp", Arm::set_frame), (".unwind_raw", Arm::raw_unwinding),
];

fn name<'t>(cursor: &mut Cursor<'t>) -> Result<std::borrow::Cow<'t, str>> {
    let text = cursor.statement_text();
    ensure!(!text.is_empty(), "missing name");
    Ok(String::from_utf8_lossy(text))
}

impl Arm {
    fn use_arm(&mut self, unit: &mut Unit) -> Result {
        if self.is_thumb {
            ensure!(
                self.cpu.features.contains(Features::ARM),
                "selected processor does not support ARM opcodes"
            );
            self.is_thumb = false;
            let section = unit.current_section();
            let declared = unit.sections[section].alignment_power;
            self.mapping.enter_gap(unit, Region::Data);
            unit.align(2, None, Fill::ZERO);
            unit.sections[section].alignment_power = declared.max(1);
        }
        Ok(())
    }

    fn use_thumb(&mut self, unit: &mut Unit) -> Result {
        ensure!(
            self.is_thumb || self.cpu.features.contains(Features::V4T),
            "selected processor does not support THUMB opcodes"
        );
        self.force_thumb(unit)
    }

    fn force_thumb(&mut self, unit: &mut Unit) -> Result {
        if !std::mem::replace(&mut self.is_thumb, true) {
            let section = unit.current_section();
            unit.sections[section].align_to(1);
        }
        Ok(())
    }

    fn code(&mut self, unit: &mut Unit, cursor: &mut Cursor) -> Result {
        match unit.constant(cursor)? {
            16 => self.use_thumb(unit),
            32 => self.use_arm(unit),
            other => bail!("invalid operand to .code directive ({other}) (expecting 16 or 32)"),
        }
    }

    fn thumb_function(&mut self, unit: &mut Unit, cursor: &mut Cursor) -> Result {
        // Some compilers name the label that follows.
        cursor.word();
        self.next_label_is_function = true;
        self.use_thumb(unit)
    }

    fn thumb_set(&mut self, unit: &mut Unit, cursor: &mut Cursor) -> Result {
        let name = cursor.symbol_name()?;
        cursor.expect(b',')?;
        let value = unit.expression(cursor)?;
        let id = assign(unit, &name, value, Assignment::Variable)?;
        unit.symbols[id].flags |= THUMB_LABEL;
        if unit.symbols[id].kind != SymbolKind::IndirectFunction {
            unit.symbols[id].kind = SymbolKind::Function;
        }
        Ok(())
    }

    fn syntax(&mut self, _: &mut Unit, cursor: &mut Cursor) -> Result {
        self.is_unified = match &*name(cursor)?.to_lowercase() {
            "unified" => true,
            "divided" => false,
            other => bail!("unrecognized syntax mode \"{other}\""),
        };
        Ok(())
    }

    fn change_cpu(&mut self, cursor: &mut Cursor, change: fn(&mut Cpu, &str) -> Result) -> Result {
        let abilities = |cpu: &Cpu| (cpu.features, cpu.is_chosen(), cpu.may_lack_exchange());
        let old = abilities(&self.cpu);
        let changed = change(&mut self.cpu, &name(cursor)?);
        self.change_count += u64::from(abilities(&self.cpu) != old);
        changed
    }

    fn remove_alias(&mut self, unit: &mut Unit, cursor: &mut Cursor) -> Result {
        self.change_count += 1;
        self.aliases.remove(unit, cursor)
    }

    fn literal_pool(&mut self, unit: &mut Unit, _: &mut Cursor) -> Result {
        self.pools.emit_current(unit, &mut self.mapping);
        Ok(())
    }

    fn even(&mut self, unit: &mut Unit, _: &mut Cursor) -> Result {
        self.mapping.enter_gap(unit, Region::Data);
        unit.align(1, None, Fill::ZERO);
        Ok(())
    }

    fn raw_instructions(&mut self, unit: &mut Unit, cursor: &mut Cursor, size: Option<u8>) -> Result {
        ensure!(self.is_thumb || size.is_none(), "width suffixes are invalid in ARM mode");
        for_each_operand(cursor, |cursor| {
            let Some(value) = unit.expression(cursor)?.as_constant() else {
                bail!("constant expression required")
            };
            let bits = value as u32;
            let size = match (size, bits) {
                _ if !self.is_thumb => 4,
                (Some(2), 0x1_0000..) => bail!(".inst.n operand too big. Use .inst.w instead"),
                (Some(size), _) => size,
                (None, ..0xe800) => 2,
                (None, 0xe800_0000..) => 4,
                (None, _) => bail!("cannot determine Thumb instruction size. Use .inst.n/.inst.w instead"),
            };
            unit.warn_if_truncated(value, 4);
            self.it_blocks.follow(unit);
            self.it_blocks.skip();
            self.begin_instruction(unit);
            unit.emit_integer(stored(bits, size, self.is_thumb).into(), size.into());
            Ok(())
        })
    }

    fn floats(&mut self, unit: &mut Unit, cursor: &mut Cursor, format: FloatFormat) -> Result {
        self.mapping.enter(unit, Region::Data);
        emit_floats(unit, cursor, format)
    }

    pub(super) fn choose_half_format(&mut self, name: &str) -> Result {
        ensure!(name == "ieee", "the float16 format \"{name}\" is not supported: use \"ieee\"");
        self.attributes.use_ieee_half_format();
        Ok(())
    }

    /// `.rel31 top_bit, label`
    fn relative_31(&mut self, unit: &mut Unit, cursor: &mut Cursor) -> Result {
        let top = unit.constant(cursor)?;
        ensure!(matches!(top, 0 | 1), "expected 0 or 1");
        cursor.expect(b',')?;
        let value = unit.expression(cursor)?;
        self.mapping.enter(unit, Region::Data);
        unit.add_fixup(unit.position(), value, super::unwind::RELATIVE_31);
        unit.emit_integer(top << 31, 4);
        Ok(())
    }

    fn tls_descriptor_sequence(&mut self, unit: &mut Unit, cursor: &mut Cursor) -> Result {
        let value = unit.expression(cursor)?;
        value.sole_symbol().ok_or_else(|| error!("expected symbol name"))?;
        data::mark_thread_local(unit, value);
        self.mapping.enter(unit, Region::Data);
        self.mark(
            unit,
            if self.is_thumb { elf::R_ARM_THM_TLS_DESCSEQ16 } else { elf::R_ARM_TLS_DESCSEQ },
            value,
        );
        Ok(())
    }
}
