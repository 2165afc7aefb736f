//! Finds the form for an instruction: the first of its name's that takes its operands.

mod explain;

use bstr::ByteSlice;

use super::instruction::{
    Address, Broadcast, Direction, Group, Instruction, Operand, Purpose, REX_W, RexRequest, Rounding, Value,
    WishedScheme,
};
use super::relocations::Specifier;
use super::settings::Settings;
use super::table::form::{
    Addressing, Candidate, Class, Constant, Form, Mnemonic, Mode, Modes, NOP, Oddity, OperandSet, Place,
    Reading, Scheme, Shape, Slot, Traits, Width,
};
use crate::error::{Result, error};
use crate::unit::Unit;

/// The opcode map of the instructions whose immediate is the unsigned number of an MSR.
const MSR_MAP: u8 = 7;

/// An instruction, with what is worked out once for all its candidates.
struct Search<'a> {
    settings: &'a Settings,
    instruction: &'a Instruction<'a>,
    /// All of its shape but the mode and the syntax.
    shape: Shape,
}

#[inline(always)]
pub fn form(
    settings: &Settings,
    unit: &mut Unit,
    mnemonic: Mnemonic,
    instruction: &mut Instruction,
) -> Result<&'static Form> {
    if mnemonic.reading == Reading::Port {
        instruction.operands.edit(read_ports_as_registers)?;
    }
    let shape = compute_shape(instruction);
    let search = Search { settings, instruction, shape };
    let Some(candidate) = search.first_match(mnemonic.likely_candidates(search.shape.has_values()), |_| true)
    else {
        return Err(search.explain(mnemonic));
    };
    let mut form = candidate.form();
    if candidate.guessed_in != Modes(0) && !search.gives_size(form) {
        search.check_guess(unit, candidate)?;
    }
    if instruction.wishes.direction.is_some() || form.scheme == Scheme::Vex {
        form = search.twin(mnemonic, form).unwrap_or(form);
    }
    if !settings.has_default_features && form.scheme == Scheme::Evex {
        let is_preferred = |form: &Form| settings.architecture.preferred_vex_extensions.has(form.features[0]);
        form = search.first_match(mnemonic.candidates(), is_preferred).map_or(form, Candidate::form);
    }
    Ok(form)
}

/// `(%dx)` is how AT&T syntax may write a port.
#[inline(never)]
fn read_ports_as_registers(operands: &mut [Operand]) {
    for operand in operands {
        if let Operand::Memory(Address { segment: None, base: Some(base), index: None, displacement, .. }) =
            *operand
            && (base.class, base.number, displacement.as_constant()) == (Class::R16, 2, Some(0))
        {
            *operand = Operand::Register(base);
        }
    }
}

/// The form that `mnemonic` has for the operands, if any. It reports nothing, for instructions that an option derives.
pub fn find_form(
    settings: &Settings,
    mnemonic: Mnemonic,
    instruction: &mut Instruction,
) -> Option<&'static Form> {
    let shape = compute_shape(instruction);
    let search = Search { settings, instruction, shape };
    let form = search.first_match(mnemonic.candidates(), |_| true)?.form();
    if instruction.wishes.direction.is_some() || form.scheme == Scheme::Vex {
        return Some(search.twin(mnemonic, form).unwrap_or(form));
    }
    Some(form)
}

/// All of the instruction's shape but the mode and the syntax.
#[inline(always)]
pub fn compute_shape(instruction: &mut Instruction) -> Shape {
    let shape = instruction.operands.shape();
    if instruction.decorations.is_present
        | instruction.wishes.is_present
        | instruction.operands.has_high_register()
    {
        std::hint::cold_path();
        return shape.with(compute_encoding_constraints(instruction));
    }
    shape
}

/// The bits that decorations, pseudo-prefixes and registers from 16 add. Records the use of an extended register.
#[inline(never)]
fn compute_encoding_constraints(instruction: &mut Instruction) -> Shape {
    let has_high_register = instruction.operands.has_high_register();
    let is_rex2 = instruction.wishes.rex == RexRequest::Rex2;
    if has_high_register && instruction.has_extended_gpr() {
        instruction.wishes.rex = RexRequest::ExtendedGpr;
    }
    let wishes = &instruction.wishes;
    let needs_evex =
        instruction.decorations.is_present || (has_high_register && instruction.has_high_vector_register());
    let constraints = [
        (needs_evex || wishes.scheme == Some(WishedScheme::Evex), Shape::EVEX),
        (matches!(wishes.scheme, Some(WishedScheme::Vex | WishedScheme::LongVex)), Shape::VEX),
        (wishes.rex == RexRequest::ExtendedGpr, Shape::EXTENDED_GPR),
        (is_rex2, Shape::REX2),
        (wishes.suppresses_flags, Shape::NO_FLAGS),
        (wishes.excludes_short_immediate, Shape::NO_SHORT_IMMEDIATE),
    ];
    constraints.into_iter().filter(|&(applies, _)| applies).fold(Shape(0), |shape, (_, bit)| shape.with(bit))
}

impl Search<'_> {
    /// The mode whose operand size it has if it gives none, which a prefix changes.
    #[inline(always)]
    fn sizing_mode(&self) -> Mode {
        let prefixes = &self.instruction.prefixes;
        match self.settings.mode {
            mode if !prefixes.has(Group::OperandSize) || prefixes.get(Group::Rex) & REX_W != 0 => mode,
            Mode::Bits16 | Mode::Bits16Gcc => Mode::Bits32,
            Mode::Bits32 | Mode::Bits64 => Mode::Bits16,
        }
    }

    #[inline(always)]
    fn first_match(
        &self,
        candidates: &'static [Candidate],
        is_wanted: impl Fn(&Form) -> bool,
    ) -> Option<&'static Candidate> {
        let shape = self.shape.with(self.settings.shape);
        let mut likely = candidates.iter().filter(|candidate| candidate.accepts(shape));
        likely.find(|candidate| is_wanted(candidate.form()) && self.is_match(candidate))
    }

    /// Inline, all that any candidate might ask would be worked out before the first is tried.
    #[inline(never)]
    fn is_match(&self, candidate: &Candidate) -> bool {
        let form = candidate.form();
        let is_passed_over = || candidate.passed_over_in.has(self.sizing_mode()) && !self.gives_size(form);
        (candidate.passed_over_in == Modes(0) || !is_passed_over())
            && self.fits(form)
            && self.is_available(form)
    }

    #[inline(always)]
    fn is_available(&self, form: &Form) -> bool {
        !form.traits.intersects(self.settings.unavailable_traits)
            && (self.settings.has_default_features || self.settings.supports_form(form))
    }

    /// Whether an operand that could have been unsized memory has a size.
    #[inline(always)]
    fn gives_size(&self, form: &Form) -> bool {
        let rm = usize::from(form.digest.rm);
        if let (Some(Slot::RegisterOrMemory(_)), Some(Operand::Register(_))) =
            (form.slots.get(rm), self.instruction.operands.get(rm))
        {
            return true;
        }
        self.instruction.addresses().any(|address| match self.instruction.decorations.broadcast {
            None => address.size.is_some(),
            Some(broadcast) => broadcast != Broadcast::Implied,
        })
    }

    /// Checks what the shape does not tell.
    #[inline(always)]
    fn fits(&self, form: &Form) -> bool {
        let mut doubtful = OperandSet(form.digest.doubtful.0 | self.instruction.operands.addresses.0);
        doubtful.all(|index| self.fits_slot(form, index))
            && (form.scheme != Scheme::Evex || self.fits_rounding(form))
    }

    #[inline(never)]
    fn fits_slot(&self, form: &Form, index: usize) -> bool {
        let (Some(&slot), Some(operand)) = (form.slots.get(index), self.instruction.operands.get(index))
        else {
            return false;
        };
        match (slot, operand) {
            (Slot::Register(Class::R32, Place::InOpcode), Operand::Register(register))
                if form.opcode == NOP =>
            {
                // In 64-bit mode 90 is a no-op, and would leave the upper half of `%rax` alone.
                register.number != 0 || !self.settings.is_64()
            }
            (Slot::Register(class, _) | Slot::RegisterOrMemory(class), Operand::Register(register)) => {
                register.class == class
            }
            (Slot::Fixed(class, number), Operand::Register(register)) => {
                (register.class, register.number) == (class, number)
                    && matches!(register.oddity, Oddity::Plain | Oddity::NeedsRex)
            }
            (Slot::RegisterOrMemory(_), Operand::Memory(address)) => {
                self.fits_address(form, Addressing::ModRm, address)
            }
            (Slot::Memory(addressing), Operand::Memory(address)) => {
                self.fits_address(form, addressing, address)
            }
            (Slot::Immediate(constant), Operand::Immediate(value)) => {
                self.fits_immediate(form, constant, value)
            }
            (Slot::Target(_), Operand::Target(_)) => true,
            _ => false,
        }
    }

    #[inline(always)]
    fn fits_address(&self, form: &Form, addressing: Addressing, address: &Address) -> bool {
        let vector_index = address.index.map(|index| index.class).filter(|class| class.width().is_none());
        let is_right_kind = match addressing {
            Addressing::Vector(class) => vector_index == Some(class),
            Addressing::Offset => {
                address.is_absolute()
                    && self.instruction.prefixes.purpose != Some(Purpose::Release)
                    && self.prefers_offset(&address.displacement)
            }
            _ => vector_index.is_none(),
        };
        let size = match self.instruction.decorations.broadcast {
            None => form.memory_size,
            Some(Broadcast::Times(count))
                if u16::from(count) * u16::from(form.element_size) != form.memory_size =>
            {
                return false;
            }
            Some(_) if form.element_size == 0 => return false,
            Some(_) => form.element_size.into(),
        };
        is_right_kind && (size == 0 || address.size.is_none_or(|given| given == size))
    }

    /// A bare address is shorter than ModRM, except in 64-bit mode, where it takes eight bytes.
    #[inline(never)]
    fn prefers_offset(&self, address: &Value) -> bool {
        if !self.settings.is_64() {
            return !address.specifier.is_some_and(|specifier| specifier.may_relax());
        }
        let is_far = address.as_constant().is_some_and(|address| i32::try_from(address).is_err());
        let is_movabs = self.instruction.name.get(3).is_some_and(|byte| byte.eq_ignore_ascii_case(&b'a'));
        is_movabs
            || is_far
            || self.instruction.prefixes.has(Group::AddressSize)
            || address.specifier.is_some_and(|specifier| specifier.is_only_64(self.settings.abi))
    }

    #[inline(always)]
    fn fits_immediate(&self, form: &Form, constant: Constant, value: &Value) -> bool {
        let Some(number) = value.as_constant() else {
            let is_only_64 = value.specifier.is_some_and(|specifier| specifier.is_only_64(self.settings.abi));
            // A size may pass 32 bits, and `mov` alone has room for that.
            if value.specifier == Some(Specifier::Size)
                && (form.opcode, form.size) == (0xc7, Some(Width::Qword))
            {
                return self.instruction.addresses().next().is_some();
            }
            return matches!(constant, Constant::Sized(_)) || (constant == Constant::Full && !is_only_64);
        };
        let number = if self.settings.is_64() { number } else { number as i32 as i64 };
        match constant {
            Constant::Exactly(wanted) => number == wanted.into(),
            Constant::Sized(Width::Dword) if form.map == MSR_MAP => u32::try_from(number).is_ok(),
            Constant::Nibble => (0..16).contains(&number),
            _ if i8::try_from(number).is_ok() => true,
            Constant::Sized(Width::Qword) => true,
            Constant::Sized(width) => {
                fits_signed(wrapped(wrapped(number, form.size.unwrap_or(Width::Qword)), width), width)
            }
            Constant::Extended => {
                fits_signed(wrapped(number, form.size.unwrap_or(Width::Dword)), Width::Byte)
            }
            Constant::SignedDword => fits_signed(number, Width::Dword),
            Constant::Full => form.size != Some(Width::Qword) || fits_signed(number, Width::Dword),
        }
    }

    #[inline(never)]
    fn fits_rounding(&self, form: &Form) -> bool {
        match self.instruction.decorations.rounding {
            None => true,
            Some(_) if self.instruction.addresses().next().is_some() => false,
            Some(Rounding::Mode(_)) => form.traits.contains(Traits::ROUNDING),
            Some(Rounding::NoExceptions) => form.traits.contains(Traits::NO_EXCEPTIONS),
        }
    }

    /// The form with its registers in each other's fields, if that is asked for or is shorter.
    #[inline(never)]
    fn twin(&self, mnemonic: Mnemonic, form: &Form) -> Option<&'static Form> {
        let is_store = |form: &Form| {
            matches!(
                form.slots[usize::from(form.traits.contains(Traits::ND))],
                Slot::RegisterOrMemory(_) | Slot::Register(_, Place::Rm) | Slot::Register(Class::Stack, _)
            )
        };
        let wants_twin = match (self.instruction.wishes.direction, &self.instruction.operands[..]) {
            (Some(Direction::Load), _) => is_store(form),
            (Some(Direction::Store), _) => !is_store(form),
            (Some(Direction::Other), _) => true,
            // The two-byte VEX prefix can extend the `reg` field but not the `rm` field.
            (None, [Operand::Register(first), .., Operand::Register(last)]) => {
                first.number < 8
                    && last.number >= 8
                    && form.map == 1
                    && !is_store(form)
                    && self.instruction.wishes.scheme != Some(WishedScheme::LongVex)
            }
            _ => false,
        };
        let has_modrm = |form: &Form| {
            form.slots
                .iter()
                .any(|slot| matches!(slot, Slot::Register(_, Place::Reg) | Slot::Fixed(Class::Stack, _)))
        };
        // `{load}` and `{store}` also ask for ModRM in place of a shorter form that has none.
        if let Some(direction @ (Direction::Load | Direction::Store)) = self.instruction.wishes.direction
            && !form.digest.has_modrm
            && (form.get_operation() == "mov"
                || matches!(form.slots, [Slot::Fixed(_, 0), Slot::Immediate(_), ..]))
        {
            let is_requested = |other: &Form| {
                let is_suitable = match form.get_operation() {
                    "mov" => is_store(other) == (direction == Direction::Store),
                    "cmp" | "test" => direction == Direction::Load,
                    _ => true,
                };
                other.digest.has_modrm && is_suitable
            };
            return self
                .fits_modrm_move()
                .then(|| self.first_match(mnemonic.candidates(), is_requested))?
                .map(Candidate::form);
        }
        let is_twin = |other: &Form| {
            other.scheme == form.scheme
                && is_store(other) != is_store(form)
                && has_modrm(other)
                && has_modrm(form)
        };
        wants_twin.then(|| self.first_match(mnemonic.candidates(), is_twin))?.map(Candidate::form)
    }

    fn fits_modrm_move(&self) -> bool {
        let is_near = |address: &Address| {
            address.displacement.as_constant().is_none_or(|number| i32::try_from(number).is_ok())
        };
        !self.settings.is_64() || self.instruction.addresses().all(is_near)
    }

    /// Reports a candidate whose size no operand gives, if the mode or a prefix does not settle it.
    #[inline(never)]
    fn check_guess(&self, unit: &mut Unit, candidate: &Candidate) -> Result {
        let is_guess = candidate.guessed_in.has(self.sizing_mode())
            && !self.instruction.prefixes.has(Group::OperandSize);
        if is_guess { self.report_guess(unit) } else { Ok(()) }
    }

    #[cold]
    fn report_guess(&self, unit: &mut Unit) -> Result {
        let name = self.instruction.name.as_bstr();
        if self.settings.is_intel {
            return Err(error!("ambiguous operand size for `{name}'")
                .with_hint("give the size, as in `dword ptr'".to_owned()));
        }
        let guess = error!(
            "no instruction mnemonic suffix given and no register operands; using default for `{name}'"
        );
        self.settings.operand_check.report(unit, guess)
    }
}

/// `number` as a signed one, if it is an unsigned one of this width.
#[inline]
pub fn wrapped(number: i64, width: Width) -> i64 {
    let spare = 64 - 8 * width as u32;
    if (number << spare) as u64 >> spare == number as u64 { number << spare >> spare } else { number }
}

#[inline]
pub fn fits_signed(number: i64, width: Width) -> bool {
    let spare = 64 - 8 * width as u32;
    number << spare >> spare == number
}
