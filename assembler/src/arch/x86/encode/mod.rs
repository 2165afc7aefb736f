//! Writes an instruction in its form.

mod address;
mod code;
mod rex2;
#[cfg(test)]
mod round_trip;
#[cfg(test)]
mod syntax_equivalence;
mod vector;

use bstr::ByteSlice;
use code::Code;

use super::instruction::{
    Address, Group, Instruction, LOCK, NOT_TAKEN, OPERAND_SIZE, Operand, Prefixes, REP, REPNE, REX, REX_B,
    REX_R, REX_W, REX_X, RexRequest, TAKEN, Value, WAIT,
};
use super::jumps::Jump;
use super::relocations::Use;
use super::select::{fits_signed, wrapped};
use super::settings::Settings;
use super::table::features::Feature;
use super::table::form::{
    Class, Constant, Digest, Form, NOP, Oddity, OpcodePrefix, Register, Scheme, Slot, Span, Traits, Width,
};
use crate::arch::StretchyId;
use crate::error::{Result, ensure, error};
use crate::pages::IdPages;
use crate::unit::{ItemKind, Unit};

/// What goes into ModRM, or the opcode's low bits.
#[derive(Clone, Copy)]
struct Fields<'a> {
    /// Register numbers, of up to five bits.
    reg: u8,
    rm: u8,
    memory: Option<&'a Address>,
    /// Some byte register has a say in whether there is a REX prefix.
    has_odd_register: bool,
}

struct Encoder<'a, 'o> {
    settings: &'a Settings,
    unit: &'a mut Unit<'o>,
    form: &'a Form,
    instruction: &'a Instruction<'a>,
    operands: &'a [Operand],
    prefixes: Prefixes,
    code: Code,
}

pub fn lone_prefixes(settings: &Settings, unit: &mut Unit, mut prefixes: Prefixes) {
    if settings.omits_lock {
        prefixes.set(Group::Lock, 0);
    }
    unit.before_instruction();
    unit.bytes().extend(prefixes.bytes.to_le_bytes().into_iter().filter(|&byte| byte != 0));
}

#[inline(always)]
pub fn instruction(
    settings: &Settings,
    unit: &mut Unit,
    form: &Form,
    instruction: &Instruction,
    jumps: &mut IdPages<StretchyId, Jump>,
) -> Result {
    let (operands, prefixes) = (&*instruction.operands, instruction.prefixes);
    let mut encoder = Encoder { settings, unit, form, instruction, operands, prefixes, code: Code::new() };
    let has_address = instruction.operands.addresses.0 != 0 || form.address_size.is_some();
    let address_size = if has_address { encoder.address_prefixes()? } else { Width::Dword };
    encoder.operand_prefixes()?;
    if let Slot::Target(span) = form.slots[0]
        && let [Operand::Target(target)] = operands
    {
        encoder.drop_idle_prefixes(span);
        if span == Span::Either {
            return encoder.jump(target, jumps);
        }
    }
    let fields = encoder.fields();
    encoder.opcode(fields)?;
    match fields.memory {
        Some(address) => encoder.address(fields.reg, address, address_size)?,
        None if form.digest.has_modrm => encoder.code.push(0xc0 | (fields.reg & 7) << 3 | fields.rm & 7),
        None => {}
    }
    for index in form.digest.values {
        encoder.trailing_value(index)?;
    }
    if form.digest.is4 != Digest::NO_OPERAND || form.trailer.is_some() {
        encoder.trailing_bytes();
    }
    encoder.code.emit(encoder.unit);
    Ok(())
}

impl<'a> Encoder<'a, '_> {
    #[inline(always)]
    fn fields(&self) -> Fields<'a> {
        let has_odd_register = self.instruction.operands.has_special_register();
        let mut fields = Fields { reg: self.form.digit, rm: 0, memory: None, has_odd_register };
        if let Some(register) = self.register(self.form.digest.reg) {
            fields.reg = register.number;
        }
        match self.operands.get(usize::from(self.form.digest.rm)) {
            Some(Operand::Register(register)) => fields.rm = register.number,
            Some(Operand::Memory(address)) => fields.memory = Some(address),
            _ => {}
        }
        fields
    }

    #[inline(always)]
    fn register(&self, index: u8) -> Option<&'a Register> {
        match self.operands.get(usize::from(index))? {
            Operand::Register(register) => Some(register),
            _ => None,
        }
    }

    /// The operand-size prefix, and those that the form or the options imply.
    #[inline(always)]
    fn operand_prefixes(&mut self) -> Result {
        let (form, settings) = (self.form, self.settings);
        if form.size == Some(settings.other_operand_size) {
            self.operand_size_prefix()?;
        }
        if form.prefix != OpcodePrefix::Absent
            || form.traits.contains(Traits::WAITS)
            || settings.adds_bnd
            || settings.omits_lock
        {
            self.implied_prefixes()?;
        }
        Ok(())
    }

    #[inline(never)]
    fn operand_size_prefix(&mut self) -> Result {
        // A typed prefix that chose this size is the one that is needed.
        let has_size = |register: Register| {
            register.class.width() == self.form.size && (register.class, register.number) != (Class::R16, 2)
        };
        ensure!(
            !self.prefixes.has(Group::OperandSize) || !self.instruction.registers().any(has_size),
            "same type of prefix used twice"
        );
        self.prefixes.set(Group::OperandSize, OPERAND_SIZE);
        Ok(())
    }

    #[inline(never)]
    fn implied_prefixes(&mut self) -> Result {
        let (form, settings) = (self.form, self.settings);
        match form.prefix {
            _ if form.scheme != Scheme::Legacy => {}
            OpcodePrefix::OperandSize => self.prefixes.add(Group::OperandSize, OPERAND_SIZE)?,
            OpcodePrefix::Rep if form.traits.contains(Traits::REPEAT) => {
                self.prefixes.set(Group::Repeat, REP)
            }
            OpcodePrefix::Rep => self.prefixes.add(Group::Repeat, REP)?,
            OpcodePrefix::Repne => self.prefixes.add(Group::Repeat, REPNE)?,
            OpcodePrefix::Absent => {}
        }
        if form.traits.contains(Traits::WAITS) {
            self.prefixes.add(Group::Wait, WAIT)?;
        }
        if settings.adds_bnd && form.traits.contains(Traits::BND) {
            self.prefixes.set(Group::Repeat, REPNE);
        }
        if settings.omits_lock {
            self.prefixes.set(Group::Lock, 0);
        }
        Ok(())
    }

    /// Writes the prefixes and the opcode.
    #[inline(always)]
    fn opcode(&mut self, fields: Fields) -> Result {
        let extension = fields.extension_bits();
        let Digest { mut opcode_bytes, mut opcode_length, has_register_in_opcode, .. } = self.form.digest;
        if self.form.scheme == Scheme::Legacy && self.instruction.wishes.rex < RexRequest::Rex2 {
            self.rex(fields, extension)?;
            self.code.push_prefixes(&self.prefixes);
        } else if self.form.scheme > Scheme::Rex2 {
            self.vector_prefix(fields, extension);
        } else if self.write_rex2(fields, extension)? && self.form.map == 1 {
            // REX2.M0 replaces the escape byte.
            opcode_bytes >>= 8;
            opcode_length -= 1;
        }
        if has_register_in_opcode {
            opcode_bytes |= u32::from(fields.rm & 7) << (8 * (opcode_length - 1));
        }
        self.code.push_bytes(opcode_bytes.into(), opcode_length.into());
        Ok(())
    }

    #[inline(always)]
    fn rex(&mut self, fields: Fields, mut bits: u8) -> Result {
        // Swapping `%rax` with itself is the plain no-op.
        if self.form.traits.contains(Traits::W)
            && (self.form.digest.opcode_bytes, fields.rm) != (NOP.into(), 0)
        {
            bits |= REX_W;
        }
        if fields.has_odd_register || self.instruction.wishes.rex != RexRequest::None {
            if !self.settle_rex(bits != 0)? {
                return Ok(());
            }
        } else if bits == 0 {
            return Ok(());
        }
        if !self.settings.is_64() {
            // Outside 64-bit mode only `%cr8` comes here, and AMD reaches it with a lock prefix.
            ensure!(
                self.settings.has(const { Feature::named("altmovcr8") }),
                "`%cr8' is not supported on `{}'",
                self.settings.architecture.name
            );
            return self.prefixes.add(Group::Lock, LOCK);
        }
        self.prefixes.add(Group::Rex, REX | bits)
    }

    /// Whether there is a REX prefix, when byte registers or `{rex}` have a say.
    #[inline(never)]
    fn settle_rex(&self, has_bits: bool) -> Result<bool> {
        let having = |oddity| self.instruction.registers().find(|register| register.oddity == oddity);
        let (is_needed, is_64) = (has_bits || having(Oddity::NeedsRex).is_some(), self.settings.is_64());
        match having(Oddity::HighByte) {
            Some(register) if is_needed && is_64 => Err(error!(
                "can't encode register '%{}' in an instruction requiring REX prefix.",
                register.name()
            )),
            high_byte => Ok(is_needed
                || (self.instruction.wishes.rex != RexRequest::None && high_byte.is_none() && is_64)),
        }
    }

    /// Writes an immediate or a branch's offset.
    #[inline(never)]
    fn trailing_value(&mut self, index: usize) -> Result {
        match (self.form.slots[index], &self.operands[index]) {
            (Slot::Immediate(constant), Operand::Immediate(value)) => self.immediate(constant, value),
            (Slot::Target(span), Operand::Target(value)) => {
                let width = if span == Span::Short { Width::Byte } else { self.near_width() };
                self.value(value, width, Use::Branch)
            }
            _ => Ok(()),
        }
    }

    /// Writes a register that has a byte of its own, with any constant below it, and the form's last byte.
    #[inline(never)]
    fn trailing_bytes(&mut self) {
        if let Some(register) = self.register(self.form.digest.is4) {
            let nibble = self.form.slots.iter().zip(self.operands).find_map(|pair| match pair {
                (Slot::Immediate(Constant::Nibble), Operand::Immediate(value)) => {
                    Some(value.expr.addend as u8)
                }
                _ => None,
            });
            self.code.push(register.number << 4 | nibble.unwrap_or(0));
        }
        self.form.trailer.into_iter().for_each(|byte| self.code.push(byte));
    }

    #[inline]
    fn immediate(&mut self, constant: Constant, value: &Value) -> Result {
        let size = self.form.size.unwrap_or(Width::Dword);
        let (width, usage) = match constant {
            Constant::Exactly(_) | Constant::Nibble => return Ok(()),
            Constant::Sized(width) => (width, Use::Immediate),
            Constant::Extended => (Width::Byte, Use::Immediate),
            Constant::SignedDword => (Width::Dword, Use::SignExtendedImmediate),
            Constant::Full if size == Width::Qword => (Width::Dword, Use::SignExtendedImmediate),
            Constant::Full => (size, Use::Immediate),
        };
        if let (Constant::Full, Some(number)) = (constant, value.as_constant()) {
            let is_far_branch = self.form.slots[1] == Slot::Immediate(Constant::Sized(Width::Word));
            ensure!(
                !is_far_branch || width != Width::Word || fits_signed(wrapped(number, width), width),
                "16-bit jump out of range"
            );
            self.warn_if_shortened(number, width);
        }
        self.value(value, width, usage)
    }

    #[inline]
    fn warn_if_shortened(&mut self, number: i64, width: Width) {
        let number = if self.settings.is_64() { number } else { number as i32 as i64 };
        let bits = 8 * width as u32;
        if bits < 64 && number.unsigned_abs() >> bits != 0 {
            self.unit.warn(error!("{number:#x} shortened to {:#x}", number & ((1 << bits) - 1)));
        }
    }

    /// The size of a near branch's offset, which follows the operand size.
    fn near_width(&self) -> Width {
        let is_switched = self.prefixes.has(Group::OperandSize) && self.prefixes.get(Group::Rex) & REX_W == 0;
        let ignores_prefix = self.settings.is_64() && self.settings.excluded == Traits::AMD64;
        if is_switched != self.settings.is_16() && !ignores_prefix { Width::Word } else { Width::Dword }
    }

    /// A direct branch has no use for a segment, except as a hint, nor for an address size unless it counts.
    fn drop_idle_prefixes(&mut self, span: Span) {
        let typed = self.prefixes;
        if span == Span::Near || !matches!(typed.get(Group::Segment), NOT_TAKEN | TAKEN) {
            self.prefixes.set(Group::Segment, 0);
        }
        if span != Span::Short {
            self.prefixes.set(Group::AddressSize, 0);
        }
        if typed != self.prefixes {
            self.unit.warn(error!("skipping prefixes on `{}'", self.instruction.name.as_bstr()));
        }
    }

    /// Leaves a jump's size to the layout.
    #[inline(never)]
    fn jump(&mut self, target: &Value, jumps: &mut IdPages<StretchyId, Jump>) -> Result {
        if !self.prefixes.is_empty() {
            self.code.push_prefixes(&self.prefixes);
            self.code.emit(self.unit);
        }
        let wish = self.instruction.wishes.displacement;
        if let Some(width @ (Width::Word | Width::Dword)) = wish {
            ensure!(width == self.near_width(), "invalid `{{disp{}}}' prefix", 8 * width as u8);
        }
        let jump =
            Jump::new(self.settings, self.unit, self.form.opcode as u8, target, self.near_width(), wish)?;
        self.unit.emit_item(ItemKind::Stretchy(jumps.push(jump)));
        Ok(())
    }
}

impl Fields<'_> {
    /// The fifth bits of the register numbers, placed as in a REX prefix.
    fn get_high_extension_bits(&self) -> u8 {
        let get_bit = |number: u8, flag| if number & 16 != 0 { flag } else { 0 };
        let get_number = |register: Option<Register>| register.map_or(0, |register| register.number);
        let (base, index) =
            self.memory.map_or((self.rm, 0), |address| (get_number(address.base), get_number(address.index)));
        get_bit(self.reg, REX_R) | get_bit(index, REX_X) | get_bit(base, REX_B)
    }

    /// The fourth bits of the register numbers, placed as in a REX prefix.
    #[inline]
    fn extension_bits(&self) -> u8 {
        let bit = |number: u8, flag| if number & 8 != 0 { flag } else { 0 };
        let number = |register: Option<Register>| register.map_or(0, |register| register.number);
        bit(self.reg, REX_R)
            | match self.memory {
                Some(address) => bit(number(address.index), REX_X) | bit(number(address.base), REX_B),
                None => bit(self.rm, REX_B),
            }
    }
}
