//! Memory operands: their prefixes, ModRM and SIB bytes, and displacements.

use bstr::ByteSlice;

use super::super::instruction::{ADDRESS_SIZE, Address, Group, Operand, SEGMENTS};
use super::super::relocations::{Specifier, Use, check_tls_usage, select_got_relocation};
use super::super::select::{fits_signed, wrapped};
use super::super::table::features::Feature;
use super::super::table::form::{Addressing, Class, Oddity, Register, Scheme, Slot, Traits, Width};
use super::Encoder;
use crate::error::{Error, Result, ensure, error};

const ES: u8 = 0;
const SS: u8 = 2;
const DS: u8 = 3;

const BX: u8 = 3;
const SP: u8 = 4;
const BP: u8 = 5;
const SI: u8 = 6;
const DI: u8 = 7;

/// In ModRM, this `rm` announces a SIB byte; in SIB, this index is none.
const SIB: u8 = 4;
/// With no displacement bits, this base is none.
const NO_BASE: u8 = 5;

fn fields(high: u8, middle: u8, low: u8) -> u8 {
    high << 6 | (middle & 7) << 3 | low & 7
}

#[cold]
fn bad_address(address: &Address) -> Error {
    let name = |register: Option<Register>| {
        register.map_or(String::new(), |register| format!("%{}", register.name()))
    };
    let comma = if address.index.is_some() { "," } else { "" };
    error!("`({}{comma}{})' is not a valid base/index expression", name(address.base), name(address.index))
}

impl Encoder<'_, '_> {
    /// Adds the segment and address-size prefixes, and returns the address size.
    #[inline(always)]
    pub(super) fn address_prefixes(&mut self) -> Result<Width> {
        let [usual, other] = self.settings.address_sizes;
        let mut size =
            if self.prefixes.has(Group::AddressSize) { Some(other) } else { self.form.address_size };
        for index in self.instruction.operands.addresses {
            let (slot, Operand::Memory(address)) = (&self.form.slots[index], &self.operands[index]) else {
                continue;
            };
            // Bounds instructions have no 16-bit addresses.
            if usual == Width::Word && self.form.features[0] == const { Feature::named("mpx") } {
                size = Some(Width::Dword);
            }
            let width =
                address.width().or_else(|| address.index.map(|_| size.unwrap_or(usual).max(Width::Dword)));
            if let Some(width) = width {
                let agrees = *size.get_or_insert(width) == width && (width == usual || width == other);
                if !agrees {
                    return Err(bad_address(address));
                }
            }
            if address.segment.is_some() || matches!(slot, Slot::Memory(Addressing::Implied(_))) {
                self.segment_prefix(*slot, address)?;
            }
        }
        ensure!(
            self.form
                .address_size
                .is_none_or(|wanted| Some(wanted) == size && (wanted == usual || wanted == other)),
            "invalid register operand size for `{}'",
            self.instruction.name.as_bstr()
        );
        if size == Some(other) {
            self.prefixes.set(Group::AddressSize, ADDRESS_SIZE);
        }
        Ok(size.unwrap_or(usual))
    }

    /// Overrides the segment, unless the address is in that one anyway.
    #[inline(never)]
    fn segment_prefix(&mut self, slot: Slot, address: &Address) -> Result {
        let usual = match slot {
            Slot::Memory(Addressing::Implied(register)) => self.implied_address(register, address)?,
            _ if address
                .base
                .is_some_and(|base| matches!(base.number, SP | BP) && base.oddity == Oddity::Plain) =>
            {
                SS
            }
            _ => DS,
        };
        let Some(segment) = address.segment else { return Ok(()) };
        if self.form.traits.contains(Traits::ADDRESS_ONLY) {
            self.unit
                .warn(error!("segment override on `{}' is ineffectual", self.instruction.name.as_bstr()));
        }
        let prefix = SEGMENTS[usize::from(segment.number) % SEGMENTS.len()];
        if segment.number != usual && self.prefixes.get(Group::Segment) != prefix {
            self.prefixes.add(Group::Segment, prefix)?;
        }
        Ok(())
    }

    /// Checks the spelt-out operand of a string instruction, and returns its usual segment.
    fn implied_address(&mut self, register: u8, address: &Address) -> Result<u8> {
        let is_expected = address.base.is_some_and(|base| base.number == register) && address.index.is_none();
        let is_exact = is_expected && address.displacement.as_constant() == Some(0);
        // Intel syntax may name a variable just to give its size.
        if !(is_exact || (self.settings.is_intel && address.is_absolute())) {
            let name = Register { class: Class::R16, number: register, oddity: Oddity::Plain }.name();
            self.unit.warn(error!(
                "this operand is not valid here: `{}' uses `{name}'",
                self.instruction.name.as_bstr()
            ));
        }
        if register != DI {
            return Ok(DS);
        }
        ensure!(
            address.segment.is_none_or(|segment| segment.number == ES),
            "`{}' operand must use `%es' segment",
            self.instruction.name.as_bstr()
        );
        Ok(ES)
    }

    /// Writes a bare address.
    #[inline(never)]
    fn offset(&mut self, address: &Address, size: Width) -> Result {
        if let Some(number) = address.displacement.as_constant() {
            self.warn_if_shortened(number, size);
        }
        if let Some(specifier) = address.displacement.specifier {
            self.check_specifier(Some(address), specifier)?;
        }
        self.value(&address.displacement, size, Use::Displacement)
    }

    /// Writes a memory operand: ModRM and all that follows it, or a bare address.
    #[inline(always)]
    pub(super) fn address(&mut self, reg: u8, address: &Address, size: Width) -> Result {
        let addressing = match self.form.slots.get(usize::from(self.form.digest.rm)) {
            Some(Slot::Memory(Addressing::Offset)) => return self.offset(address, size),
            Some(&Slot::Memory(addressing)) => addressing,
            _ => Addressing::ModRm,
        };
        if size == Width::Word {
            return self.address_16(reg, addressing, address);
        }
        let Address { base, index, scale_power, .. } = *address;
        let is_relative = base.is_some_and(|base| base.oddity == Oddity::InstructionPointer);
        let is_good_index = |index: Register| match index.class.width() {
            Some(width) => {
                width == size
                    && (index.number != SP || index.oddity == Oddity::NoIndex)
                    && index.oddity != Oddity::InstructionPointer
            }
            None => true,
        };
        let is_good_base = |base: Register| base.class.width().is_some() && base.oddity != Oddity::NoIndex;
        let has_sib = index.is_some() || addressing != Addressing::ModRm;
        if !index.is_none_or(is_good_index) || !base.is_none_or(is_good_base) || (is_relative && has_sib) {
            return Err(bad_address(address));
        }
        ensure!(self.instruction.wishes.displacement != Some(Width::Word), "invalid `{{disp16}}' prefix");
        let base = base.filter(|_| !is_relative).map(|base| base.number & 7);
        let (mode, short) = match base {
            Some(base) => self.displacement_mode(address, size, base == NO_BASE),
            None => (0, None),
        };
        // In 64-bit mode, the short way to write no base means relative to the instruction pointer.
        if has_sib || base == Some(SIB) || (base.is_none() && !is_relative && self.settings.is_64()) {
            self.code.push(fields(mode, reg, SIB));
            self.code.push(fields(
                scale_power,
                index.map_or(SIB, |index| index.number),
                base.unwrap_or(NO_BASE),
            ));
        } else {
            self.code.push(fields(mode, reg, base.unwrap_or(NO_BASE)));
        }
        match (mode, short) {
            (_, Some(short)) => self.code.push(short as u8),
            (0, _) if base.is_some() => self.call_marker(address)?,
            _ => self.long_displacement(address, size, is_relative)?,
        }
        Ok(())
    }

    /// ModRM's `mod` field for an address with a base, and the displacement if it fits in a byte.
    #[inline(always)]
    fn displacement_mode(&self, address: &Address, size: Width, must_have_one: bool) -> (u8, Option<i8>) {
        let wish = self.instruction.wishes.displacement;
        let number = match address.displacement.as_constant() {
            _ if address.displacement.specifier == Some(Specifier::TlsCall) => return (0, None),
            // One that had to be cut to size stays long.
            Some(number) if self.settings.is_64() && number < i32::MIN.into() => return (2, None),
            Some(number) if wish.is_none_or(|wish| wish == Width::Byte) => self.normalized(number, size),
            _ => return (2, None),
        };
        if number == 0 && !must_have_one && wish.is_none() {
            return (0, None);
        }
        let scaled = match self.form.scheme {
            Scheme::Evex => {
                let is_broadcast = self.instruction.decorations.broadcast.is_some();
                let scale = i64::from(if is_broadcast { self.form.element_size } else { self.form.scale });
                (number % scale == 0).then(|| number / scale)
            }
            _ => Some(number),
        };
        let short = scaled.and_then(|scaled| i8::try_from(scaled).ok());
        (if short.is_some() { 1 } else { 2 }, short)
    }

    #[inline]
    fn is_narrow_lea(&self) -> bool {
        self.form.traits.contains(Traits::ADDRESS_ONLY) && self.form.size != Some(Width::Qword)
    }

    /// Addresses wrap at their size, and so does `lea` at the size of its result.
    #[inline]
    fn normalized(&self, number: i64, size: Width) -> i64 {
        match size {
            Width::Qword if !self.is_narrow_lea() => number,
            Width::Word => wrapped(wrapped(number, Width::Dword), Width::Word),
            _ => number as i32 as i64,
        }
    }

    #[inline(never)]
    fn long_displacement(&mut self, address: &Address, size: Width, is_relative: bool) -> Result {
        let value = &address.displacement;
        if let Some(number) = value.as_constant() {
            match size {
                Width::Qword => ensure!(
                    fits_signed(self.normalized(number, size), Width::Dword),
                    "{number:#x} out of range of signed 32bit displacement"
                ),
                _ => self.warn_if_shortened(number, Width::Dword),
            }
        }
        let got_relocation = match value.specifier {
            Some(specifier) => {
                self.check_specifier(Some(address), specifier)?;
                select_got_relocation(self.settings, self.form, self.instruction, &self.prefixes, address)
            }
            None => None,
        };
        let usage = match is_relative {
            _ if let Some(relocation) = got_relocation => Use::GotLoad(relocation),
            true => Use::RelativeDisplacement,
            false if size == Width::Qword && !self.is_narrow_lea() => Use::SignExtendedDisplacement,
            false => Use::Displacement,
        };
        self.value(value, Width::Dword, usage)
    }

    #[inline(never)]
    pub(super) fn check_specifier(&self, address: Option<&Address>, specifier: Specifier) -> Result {
        let is_insn_directive = self.form.operation.length == 0;
        if self.settings.checks_tls && specifier.is_thread_local() && !is_insn_directive {
            return check_tls_usage(self.settings.abi, self.form, self.instruction, address, specifier);
        }
        Ok(())
    }

    /// `@tlscall` adds no displacement, only a relocation on the call.
    #[inline]
    fn call_marker(&mut self, address: &Address) -> Result {
        if let Some(specifier) = address.displacement.specifier {
            self.check_specifier(Some(address), specifier)?;
            self.code.mark(address.displacement.expr, specifier.field(self.settings.abi, 0, false)?);
        }
        Ok(())
    }

    #[inline(never)]
    fn address_16(&mut self, reg: u8, addressing: Addressing, address: &Address) -> Result {
        let number = |register: Option<Register>| {
            register.map(|register| (register.class.width() == Some(Width::Word)).then_some(register.number))
        };
        let rm = match (number(address.base), number(address.index)) {
            _ if address.scale_power != 0 || addressing != Addressing::ModRm => {
                return Err(bad_address(address));
            }
            (Some(Some(BX)), Some(Some(index @ (SI | DI)))) => index - SI,
            (Some(Some(BP)), Some(Some(index @ (SI | DI)))) => index - SI + 2,
            (Some(Some(base @ (SI | DI))), None) => base - SI + 4,
            (Some(Some(BP)) | None, None) => 6,
            (Some(Some(BX)), None) => 7,
            _ => return Err(bad_address(address)),
        };
        ensure!(self.instruction.wishes.displacement != Some(Width::Dword), "invalid `{{disp32}}' prefix");
        let (mode, short) = if address.is_absolute() {
            (0, None)
        } else {
            self.displacement_mode(address, Width::Word, rm == 6)
        };
        self.code.push(fields(mode, reg, rm));
        match short {
            Some(short) => self.code.push(short as u8),
            None if mode == 2 || address.is_absolute() => self.offset(address, Width::Word)?,
            None => {}
        }
        Ok(())
    }
}
