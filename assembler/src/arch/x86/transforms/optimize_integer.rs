//! `-O` for instructions on general registers: shorter or faster ones with the same effect.

use Operand::{Immediate, Memory, Register as Direct};

use super::super::instruction::{Address, Direction, Group, Operand, RexRequest, WishedScheme};
use super::super::settings::Settings;
use super::super::table::form::{Class, Oddity, Place, Register, Scheme, Slot, Traits, Width};
use super::options::Optimization;
use super::{Selection, create_immediate, is_listed};

/// The condition codes in pairs of opposites.
const CONDITIONS: [&str; 16] =
    ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"];

/// The same register number in another size.
fn resize(register: Register, class: Class) -> Operand {
    let oddity = if class == Class::R8 && (4..8).contains(&register.number) {
        Oddity::NeedsRex
    } else {
        Oddity::Plain
    };
    Direct(Register { class, number: register.number, oddity })
}

pub(super) fn optimize<'t>(settings: &Settings, selection: &Selection<'t>) -> Option<Selection<'t>> {
    let Selection { form, instruction } = selection;
    let has_size_prefix =
        instruction.prefixes.has(Group::OperandSize) || instruction.prefixes.has(Group::Rex);
    let is_test = form.get_operation() == "test" || form.get_operation().starts_with("ctest");
    if (instruction.wishes.scheme == Some(WishedScheme::Evex) && !is_test) || has_size_prefix {
        return None;
    }
    let level = settings.transforms.optimization;
    let operation = form.get_operation();
    let rewrite = |name: &str, operands: &[Operand]| selection.rewrite(settings, name, operands);
    let constant = match instruction.operands.last() {
        Some(Immediate(value)) => value.as_constant(),
        _ => None,
    };
    let is_below = |limit: i64| constant.is_some_and(|number| (0..limit).contains(&number));
    let shifts_by_one = operation == "shl" && (constant == Some(1) || instruction.operands.len() == 1);
    match (operation, &instruction.operands[..]) {
        ("xor" | "sub", &[Direct(destination), Direct(first), Direct(second)]) if first == second => {
            rewrite(operation, &[resize(destination, Class::R32); 2])
        }
        (_, &[Direct(source)] | &[Direct(source), Immediate(_)])
            if shifts_by_one && level != Optimization::Size =>
        {
            rewrite("add", &[Direct(source); 2])
        }
        (_, &[destination, Direct(source), _]) if shifts_by_one && level != Optimization::Size => {
            rewrite("add", &[destination, Direct(source), Direct(source)])
        }
        _ if form.traits.contains(Traits::ND) && matches!(form.slots[0], Slot::Register(_, Place::Vvvv)) => {
            remove_new_destination(settings, selection)
        }
        (_, &[Direct(register), immediate])
            if is_test && level == Optimization::Size && is_below(1 << 7) && register.class != Class::R8 =>
        {
            let has_byte_register = settings.is_64() || register.number < 4;
            has_byte_register.then(|| rewrite(operation, &[resize(register, Class::R8), immediate]))?
        }
        (_, &[Direct(register @ Register { class: Class::R64, .. }), immediate @ Immediate(_)]) => {
            let saves_rex = register.number < 8 && form.scheme == Scheme::Legacy;
            let is_equivalent = match operation {
                "mov" | "movabs" => is_below(1 << 32),
                "and" | "test" => saves_rex && is_below(1 << 31),
                "bt" => saves_rex && is_below(32),
                _ => false,
            };
            is_equivalent.then(|| {
                rewrite(operation.trim_end_matches("abs"), &[resize(register, Class::R32), immediate])
            })?
        }
        ("bt" | "btc" | "btr" | "bts", &[Direct(register), immediate])
            if is_below(16) && (operation == "bt" || !settings.is_64()) =>
        {
            let default_class = if settings.is_16() { Class::R16 } else { Class::R32 };
            (register.class != default_class)
                .then(|| rewrite(operation, &[resize(register, default_class), immediate]))?
        }
        ("clr", &[Direct(register)]) if register.class == Class::R64 && form.scheme == Scheme::Legacy => {
            rewrite("clr", &[resize(register, Class::R32)])
        }
        (_, &[Direct(first), Direct(second)]) if first == second => {
            optimize_repeated_register(settings, selection, first)
        }
        ("movsx" | "movsxd" | "movsl", &[Direct(destination), Direct(source)])
            if (destination.number, source.number, source.oddity) == (0, 0, Oddity::Plain) =>
        {
            match (source.class, destination.class) {
                (Class::R8, Class::R16) => rewrite("cbw", &[]),
                (Class::R16, Class::R32) => rewrite("cwde", &[]),
                (Class::R32, Class::R64) => rewrite("cdqe", &[]),
                _ => None,
            }
        }
        ("movzx", &[Direct(destination), Direct(source)]) if level == Optimization::Size => {
            let is_own_low_byte = (destination.class, source.class, source.oddity)
                == (Class::R16, Class::R8, Oddity::Plain)
                && destination.number == source.number
                && source.number < 4;
            let high_byte =
                Register { class: Class::R8, number: source.number + 4, oddity: Oddity::HighByte };
            is_own_low_byte.then(|| rewrite("mov", &[Direct(high_byte), create_immediate(0)]))?
        }
        // An exchange with memory is atomic without the prefix.
        ("xchg", _) if instruction.prefixes.has(Group::Lock) => {
            let mut instruction = instruction.clone();
            instruction.prefixes.set(Group::Lock, 0);
            Some(Selection { form, instruction })
        }
        ("lea", &[Direct(destination), Memory(address)]) => {
            optimize_lea(settings, selection, destination, address)
        }
        _ => None,
    }
}

fn optimize_repeated_register<'t>(
    settings: &Settings,
    selection: &Selection<'t>,
    register: Register,
) -> Option<Selection<'t>> {
    let rewrite = |name: &str, operands: &[Operand]| selection.rewrite(settings, name, operands);
    // In 64-bit mode, writing a 32-bit register clears its upper half.
    let has_side_effect =
        (register.class == Class::R32 && settings.is_64()) || selection.form.scheme != Scheme::Legacy;
    match selection.form.get_operation() {
        operation @ ("xor" | "sub")
            if register.class == Class::R64 && selection.form.scheme == Scheme::Legacy =>
        {
            rewrite(operation, &[resize(register, Class::R32); 2])
        }
        "and" | "or" if settings.transforms.optimization == Optimization::Level2 && !has_side_effect => {
            rewrite("test", &[Direct(register); 2])
        }
        "xadd" => rewrite("add", &[Direct(register); 2]),
        "movbe" => rewrite("bswap", &[Direct(register)]),
        _ => None,
    }
}

/// An APX instruction whose new destination is also a source needs no EVEX prefix.
fn remove_new_destination<'t>(settings: &Settings, selection: &Selection<'t>) -> Option<Selection<'t>> {
    let Selection { form, instruction } = selection;
    // A new destination of 8 or 16 bits has its upper bits cleared, which the legacy form does not do.
    if form.size < Some(Width::Dword) || instruction.wishes.suppresses_flags {
        return None;
    }
    let [Direct(destination), sources @ ..] = &instruction.operands[..] else { return None };
    let is_destination = |operand: &Operand| matches!(operand, Direct(register) if register == destination);
    let is_level_2 = settings.transforms.optimization >= Optimization::Level2;
    let mut operation = form.get_operation();
    if operation.starts_with("cfcmov") {
        // Between registers, no fault is to be suppressed.
        if !is_level_2 || instruction.addresses().next().is_some() {
            return None;
        }
        operation = &operation["cf".len()..];
    } else if matches!(operation, "adcx" | "adox") {
        // With a REX prefix, the legacy form is no shorter.
        let needs_rex = form.size == Some(Width::Qword)
            || instruction.list_all_registers().any(|register| register.number >= 8);
        if needs_rex {
            return None;
        }
    }
    match sources {
        [first, ..] if is_destination(first) => selection.rewrite(settings, operation, sources),
        &[first, second] if is_level_2 && is_destination(&second) => {
            if operation.starts_with("cmov") {
                let opposite = CONDITIONS[usize::from(form.opcode & 15 ^ 1)];
                return selection.rewrite(settings, &format!("cmov{opposite}"), &[second, first]);
            }
            is_listed("add adc and or xor imul adcx adox", operation)
                .then(|| selection.rewrite(settings, operation, &[second, first]))?
        }
        _ => None,
    }
}

/// `lea` needs no segment, seldom an address-size prefix, and is `mov` if it adds nothing.
fn optimize_lea<'t>(
    settings: &Settings,
    selection: &Selection<'t>,
    destination: Register,
    address: Address,
) -> Option<Selection<'t>> {
    let original = &selection.instruction;
    if address.displacement.specifier.is_some()
        || original.wishes.displacement.is_some()
        || original.wishes.rex == RexRequest::Rex
    {
        return None;
    }
    let [default_width, other_width] = settings.address_sizes;
    let has_prefix = original.prefixes.has(Group::AddressSize);
    let address_width = address.width().unwrap_or(if has_prefix { other_width } else { default_width });
    let destination_width = destination.class.width()?;
    let mut plain = Selection { form: selection.form, instruction: original.clone() };
    plain.instruction.prefixes.set(Group::Segment, 0);
    plain.instruction.prefixes.set(Group::AddressSize, 0);
    // A 32-bit result is zero-extended, as a 32-bit address is.
    let is_narrowed = destination_width == Width::Qword && address_width == Width::Dword;
    let result_class = if is_narrowed { Class::R32 } else { destination.class };
    let result = resize(destination, result_class);
    let zero_extends_word = address_width == Width::Word && destination_width == Width::Dword;
    // In 16-bit code, the instruction that would replace it is longer.
    let keeps_lea = zero_extends_word && settings.is_16();
    let displacement = address.displacement.as_constant();
    let replacement = match (address.base, address.index, address.scale_power) {
        _ if keeps_lea => None,
        (None, None, _) => {
            let immediate = match (displacement, address_width.min(destination_width)) {
                (Some(number), Width::Qword) => {
                    i32::try_from(number).is_ok().then(|| create_immediate(number))
                }
                (Some(number), width) => Some(create_immediate(number & ((1 << (8 * width as u8)) - 1))),
                // The field must keep the size that its relocation would have had.
                (None, _) => (address_width.min(Width::Dword) == destination_width.min(Width::Dword))
                    .then_some(Immediate(address.displacement)),
            };
            immediate.and_then(|immediate| plain.rewrite(settings, "mov", &[result, immediate]))
        }
        (Some(source), None, _) | (None, Some(source), 0)
            if displacement == Some(0) && source.oddity == Oddity::Plain =>
        {
            let mut load = Selection { form: plain.form, instruction: plain.instruction.clone() };
            load.instruction.wishes.direction = Some(Direction::Load);
            if zero_extends_word {
                plain.rewrite(settings, "movzx", &[result, Direct(source)])
            } else {
                load.rewrite(settings, "mov", &[result, resize(source, result_class)])
            }
        }
        _ if settings.is_64() && address_width == Width::Dword && displacement.is_some() => {
            let widen = |register: Option<Register>| {
                register.map(|register| Register { class: Class::R64, ..register })
            };
            let widened =
                Address { segment: None, base: widen(address.base), index: widen(address.index), ..address };
            plain.rewrite(settings, "lea", &[result, Memory(widened)])
        }
        _ => None,
    };
    if replacement.is_some() || (address.segment.is_none() && !original.prefixes.has(Group::Segment)) {
        return replacement;
    }
    plain.instruction.prefixes.set(Group::AddressSize, original.prefixes.get(Group::AddressSize));
    plain.rewrite(settings, "lea", &[Direct(destination), Memory(Address { segment: None, ..address })])
}
