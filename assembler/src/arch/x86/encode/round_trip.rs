//! Encodes every form of the table with seeded random operands, and decodes the result with iced-x86 or,
//! where that lacks the form, with the decoder of `extensions.txt`.

use fastrand::Rng;
use iced_x86::{Decoder, DecoderOptions, EncodingKind, OpKind};

use super::super::Abi;
use super::super::decode::{DecodedInstruction, DecodedOperand, decode_extension};
use super::super::instruction::{Address, Broadcast, Instruction, Operand, Rounding, Value};
use super::super::settings::Settings;
use super::super::table::NAMES;
use super::super::table::form::{
    Addressing, Class, Constant, Form, Mode, Oddity, Place, Register, Scheme, Shape, Slot, Traits, Width,
};
use crate::expr::Expr;
use crate::options::Options;
use crate::pages::IdPages;
use crate::unit::Unit;

pub(super) struct Generator<'a> {
    random: &'a mut Rng,
    settings: &'a Settings,
    form: &'a Form,
    /// Vector and tile numbers so far: some forms need them all different.
    taken: Vec<u8>,
}

fn number(value: i64) -> Value {
    Value { expr: Expr::constant(value), specifier: None }
}

fn plain(class: Class, number: u8) -> Register {
    let oddity =
        if class == Class::R8 && (4..8).contains(&number) { Oddity::NeedsRex } else { Oddity::Plain };
    Register { class, number, oddity }
}

impl<'a> Generator<'a> {
    pub(super) fn new(random: &'a mut Rng, settings: &'a Settings, form: &'a Form) -> Self {
        Generator { random, settings, form, taken: Vec::new() }
    }

    fn register(&mut self, class: Class) -> Register {
        let is_64 = self.settings.is_64();
        let numbers = match class {
            Class::R8 if !is_64 => 1..4,
            Class::Segment => 2..6,
            Class::Control => 2..5,
            Class::Bound => 0..4,
            Class::Xmm | Class::Ymm | Class::Zmm if is_64 && self.form.scheme == Scheme::Evex => 0..32,
            // Register 0 would turn `xchg` into `nop`.
            Class::R8 | Class::R16 | Class::R32 | Class::R64 | Class::Xmm | Class::Ymm if is_64 => 1..16,
            _ => 1..8,
        };
        let number = std::iter::repeat_with(|| self.random.u8(numbers.clone()))
            .find(|number| !self.taken.contains(number));
        self.taken.extend(number);
        plain(class, number.unwrap_or_default())
    }

    fn address(&mut self, addressing: Addressing) -> Address {
        let class = match self
            .form
            .address_size
            .unwrap_or(self.settings.address_sizes[usize::from(self.settings.is_16())])
        {
            Width::Qword => Class::R64,
            Width::Word => return Address { base: Some(plain(Class::R16, 3)), ..Address::default() },
            _ => Class::R32,
        };
        let scale = 1 << self.random.u8(0..8);
        let displacement = number(
            [0, scale * self.random.i64(-130..130), self.random.i32(..).into()][self.random.usize(..3)],
        );
        let count = if self.settings.is_64() { 16 } else { 8 };
        let base = self.random.bool().then(|| plain(class, self.random.u8(..count)));
        let index = match addressing {
            Addressing::Offset => {
                return Address { displacement: number(self.random.i64(0..0x8000)), ..Address::default() };
            }
            Addressing::Implied(register) => {
                return Address { base: Some(plain(class, register)), ..Address::default() };
            }
            Addressing::Vector(class) => Some(self.register(class)),
            _ => Some(plain(class, self.random.u8(..count)))
                .filter(|index| index.number != 4 || base.is_none()),
        };
        let index = index
            .map(|index| if (index.class, index.number) == (class, 4) { plain(class, 1) } else { index });
        Address {
            base,
            index,
            scale_power: if index.is_some() { self.random.u8(..4) } else { 0 },
            displacement,
            ..Address::default()
        }
    }

    fn operand(&mut self, slot: Slot) -> Option<Operand> {
        Some(match slot {
            Slot::Unused => return None,
            Slot::Fixed(class, number) => Operand::Register(plain(class, number)),
            Slot::RegisterOrMemory(_) if self.random.bool() => {
                Operand::Memory(self.address(Addressing::ModRm))
            }
            Slot::Register(class, _) | Slot::RegisterOrMemory(class) => {
                Operand::Register(self.register(class))
            }
            Slot::Memory(addressing) => Operand::Memory(self.address(addressing)),
            Slot::Immediate(Constant::Exactly(value)) => Operand::Immediate(number(value.into())),
            Slot::Immediate(Constant::Nibble) => Operand::Immediate(number(self.random.i64(0..16))),
            Slot::Immediate(_) => Operand::Immediate(number(self.random.i64(0..128))),
            Slot::Target(_) => Operand::Target(number(0)),
        })
    }

    pub(super) fn instruction(&mut self) -> Instruction<'static> {
        let form = self.form;
        let mut instruction = Instruction::default();
        for operand in form.slots.iter().filter_map(|&slot| self.operand(slot)) {
            instruction.operands.append(operand).unwrap();
        }
        let has_memory = instruction.addresses().next().is_some();
        let mut maybe = |wanted| form.traits.contains(wanted) && self.random.bool();
        let (is_masked, is_rounded) = (maybe(Traits::MASK), maybe(Traits::ROUNDING));
        let decorations = &mut instruction.decorations;
        decorations.mask =
            (is_masked || form.traits.contains(Traits::NEEDS_MASK)).then(|| self.random.u8(1..8));
        decorations.rounding = (is_rounded && !has_memory).then(|| Rounding::Mode(self.random.u8(..4)));
        decorations.broadcast =
            (has_memory && form.element_size > 0 && self.random.bool()).then_some(Broadcast::Implied);
        instruction
    }
}

/// The number that the encoding gives a register.
fn encoded_number(register: iced_x86::Register) -> Option<u8> {
    (register != iced_x86::Register::None).then(|| register.full_register().number() as u8)
}

/// Says what the decoder saw differently, if anything.
fn compare(form: &Form, written: &Instruction, decoded: &iced_x86::Instruction) -> Option<&'static str> {
    let info = decoded.op_code();
    let kinds = || (0..decoded.op_count()).map(|index| (index, decoded.op_kind(index)));
    let registers = kinds()
        .filter(|&(_, kind)| kind == OpKind::Register)
        .map(|(index, _)| encoded_number(decoded.op_register(index)));
    let mut registers: Vec<_> = registers.collect();
    // GNU as also takes the operands of `test` and `xchg` the other way round.
    if matches!(form.opcode, 0x84..=0x87 | 0x90)
        && form.map == 0
        && matches!(form.slots[0], Slot::Register(_, Place::Reg))
    {
        registers.reverse();
    }
    let mut registers = registers.into_iter();
    let mut immediates = kinds().filter_map(|(index, _)| decoded.try_immediate(index).ok());
    for (slot, operand) in form.slots.iter().zip(written.operands.iter()) {
        match (slot, operand) {
            (
                Slot::Fixed(..)
                | Slot::Memory(Addressing::Implied(_))
                | Slot::Immediate(Constant::Exactly(_)),
                _,
            ) => {}
            (_, Operand::Register(register)) if !registers.any(|number| number == Some(register.number)) => {
                return Some("register");
            }
            (_, Operand::Immediate(value))
                if !kinds().any(|(_, kind)| matches!(kind, OpKind::FarBranch16 | OpKind::FarBranch32))
                    && !immediates.any(|number| number == value.expr.addend as u64) =>
            {
                return Some("immediate");
            }
            (_, Operand::Memory(address)) => {
                let parts =
                    [address.base, address.index].map(|register| register.map(|register| register.number));
                let is_same = parts == [decoded.memory_base(), decoded.memory_index()].map(encoded_number)
                    && decoded.memory_displacement32() == address.displacement.expr.addend as u32
                    && (decoded.memory_index_scale() == 1 << address.scale_power);
                if !is_same {
                    return Some("address");
                }
            }
            _ => {}
        }
    }
    let scheme = match form.scheme {
        Scheme::Legacy | Scheme::Rex2 => EncodingKind::Legacy,
        Scheme::Vex => EncodingKind::VEX,
        Scheme::Xop => EncodingKind::XOP,
        Scheme::Evex => EncodingKind::EVEX,
    };
    let decorations = &written.decorations;
    let checks = [
        (info.encoding() == scheme || info.encoding() == EncodingKind::D3NOW, "scheme"),
        (
            form.scheme == Scheme::Legacy
                || (info.op_code(), info.l()) == (form.opcode.into(), form.length.into()),
            "opcode",
        ),
        (encoded_number(decoded.op_mask()) == decorations.mask, "mask"),
        (decoded.is_broadcast() == decorations.broadcast.is_some(), "broadcast"),
        (
            decorations
                .rounding
                .is_none_or(|rounding| rounding == Rounding::Mode(decoded.rounding_control() as u8 - 1)),
            "rounding",
        ),
    ];
    checks.into_iter().find(|check| !check.0).map(|check| check.1)
}

/// The same for a form of `extensions.txt`. An alias decodes as the form that it stands for.
fn compare_extension(
    form: &Form,
    written: &Instruction,
    decoded: &DecodedInstruction,
) -> Option<&'static str> {
    let is_alias =
        decoded.mnemonic != form.get_operation() || decoded.operands.len() != written.operands.len();
    let is_decoded = |operand: &Operand| {
        decoded.operands.iter().any(|decoded| match (operand, decoded) {
            (Operand::Register(register), DecodedOperand::Register(name)) => register.name() == *name,
            (Operand::Immediate(value), DecodedOperand::Immediate(number)) => {
                value.expr.addend as u64 == *number
            }
            (Operand::Immediate(value), DecodedOperand::One) => value.expr.addend == 1,
            (Operand::Memory(address), DecodedOperand::Memory(decoded)) => {
                address.base.map(Register::name) == decoded.base
                    && address.index.is_none_or(|index| Some(index.name()) == decoded.index)
                    && address.displacement.expr.addend == decoded.displacement.unwrap_or(0)
            }
            _ => false,
        })
    };
    if !is_alias && !written.operands.iter().all(is_decoded) {
        return Some("operand");
    }
    (decoded.mask != written.decorations.mask.unwrap_or(0)).then_some("mask")
}

#[test]
fn every_form_decodes_to_its_operands() {
    let (options, random) = (Options::default(), &mut Rng::with_seed(86));
    let mut faults = Vec::new();
    let mut count = 0;
    for (mode, bits) in [(Mode::Bits16, 16), (Mode::Bits32, 32), (Mode::Bits64, 64)] {
        let settings = &mut Settings { mode, ..Settings::new(Abi::X86_64, &[]).unwrap() };
        settings.derive();
        let unit = &mut Unit::new(&options, Abi::X86_64.conventions());
        for (name, candidate) in NAMES
            .iter()
            .flat_map(|(name, mnemonic)| mnemonic.candidates().iter().map(move |candidate| (name, candidate)))
        {
            let form = candidate.form();
            // Layout writes the jumps, and GNU as has a few forms that no processor does.
            let is_foreign = (name.ends_with("sbase") && bits < 64)
                || (*name == "montmul" && bits != 32)
                || (name.starts_with("ud")
                    && form.map == 1
                    && form.opcode != 0x0b
                    && form.slots[0] == Slot::Unused);
            if !candidate.accepts(Shape::mode(mode)) || matches!(form.slots[0], Slot::Target(_)) || is_foreign
            {
                continue;
            }
            for _ in 0..4 {
                let instruction = Generator::new(random, settings, form).instruction();
                unit.bytes().clear();
                super::instruction(settings, unit, form, &instruction, &mut IdPages::default()).unwrap();
                let bytes = &unit.bytes()[usize::from(form.traits.contains(Traits::WAITS))..];
                let old = DecoderOptions::MPX | DecoderOptions::MOV_TR | DecoderOptions::OLD_FPU;
                let decoded = Decoder::new(bits, bytes, old).decode();
                let is_whole = !decoded.is_invalid() && decoded.len() == bytes.len();
                let prefix_count = bytes
                    .iter()
                    .take_while(|&&byte| {
                        matches!(byte, 0x66 | 0x67 | 0xf2 | 0xf3) || (bits == 64 && byte >> 4 == 4)
                    })
                    .count();
                let (prefixes, code) = bytes.split_at(prefix_count);
                let fault = match decode_extension(bits, prefixes, code) {
                    Some(extension) if extension.length != code.len() => Some("length"),
                    Some(extension) => compare_extension(form, &instruction, &extension),
                    None if is_whole => compare(form, &instruction, &decoded),
                    None => Some("length"),
                };
                if let Some(fault) = fault {
                    faults.push(format!("{name} in {bits}-bit mode: wrong {fault} in {bytes:02x?}"));
                }
                count += 1;
            }
        }
    }
    assert!(count > 40_000, "only {count} instructions were tried");
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults[..faults.len().min(40)].join("\n"));
}
