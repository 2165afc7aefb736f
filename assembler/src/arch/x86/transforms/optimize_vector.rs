//! `-O` for vector and mask instructions: a shorter prefix, a shorter vector or a simpler operation.

use Operand::{Immediate, Memory, Register as Direct};

use super::super::instruction::{Decorations, Direction, Operand, WishedScheme};
use super::super::settings::Settings;
use super::super::table::form::{Class, Register, Scheme};
use super::options::Optimization;
use super::{Selection, is_listed, select_by_name};

/// With two equal sources, their result is zero.
const ZEROING_OPERATIONS: &str = "vandnps vandnpd vxorps vxorpd vpandn vpandnd vpandnq vpxor vpxord vpxorq \
    vpsubb vpsubw vpsubd vpsubq vpsubsb vpsubsw vpsubusb vpsubusw";

/// Those of opcode map 1. Floating-point arithmetic is not among them, since the first source's NaN wins.
const COMMUTATIVE_OPERATIONS: &str = "vandps vandpd vorps vorpd vxorps vxorpd vpand vpor vpxor vpaddb vpaddw vpaddd vpaddq \
    vpaddsb vpaddsw vpaddusb vpaddusw vpavgb vpavgw vpcmpeqb vpcmpeqw vpcmpeqd vpmaddwd vpmaxsw vpmaxub vpminsw vpminub \
    vpmulhuw vpmulhw vpmullw vpmuludq vpsadbw";

pub(super) fn optimize<'t>(settings: &Settings, selection: &Selection<'t>) -> Option<Selection<'t>> {
    let Selection { form, instruction } = selection;
    let operation = form.get_operation();
    if let &[Direct(destination), Direct(first), Direct(second)] = &instruction.operands[..]
        && first == second
        && is_listed(ZEROING_OPERATIONS, operation)
    {
        return shorten_zeroing(settings, selection, destination, first);
    }
    let is_level_2 = settings.transforms.optimization >= Optimization::Level2;
    if instruction.wishes.scheme.is_some_and(|scheme| scheme != WishedScheme::Vex) {
        return None;
    }
    match &instruction.operands[..] {
        _ if is_level_2 && let Some(swapped) = swap_sources(settings, selection) => Some(swapped),
        [.., Immediate(value)] => simplify_by_immediate(settings, selection, value.as_constant()?),
        _ if form.scheme == Scheme::Evex && operation != "vpbroadcastq" => {
            convert_to_vex(settings, selection)
        }
        _ => simplify_repeated_source(settings, selection),
    }
}

/// The two-byte VEX prefix can extend `vvvv` but not `rm`.
pub(super) fn swap_sources<'t>(settings: &Settings, selection: &Selection<'t>) -> Option<Selection<'t>> {
    let Selection { form, instruction } = selection;
    let &[destination, Direct(first), Direct(second)] = &instruction.operands[..] else { return None };
    let is_shorter = form.scheme == Scheme::Vex
        && first.number < 8
        && second.number >= 8
        && instruction.wishes.scheme != Some(WishedScheme::LongVex);
    (is_shorter && is_commutative(selection)).then(|| {
        selection.rewrite(settings, form.get_operation(), &[destination, Direct(second), Direct(first)])
    })?
}

fn is_commutative(selection: &Selection) -> bool {
    let operation = selection.form.get_operation();
    // The equality, order and constant predicates. A scalar comparison takes its upper elements from the first source,
    // so swapping its sources, as GNU as does, would change the result.
    let is_packed_comparison =
        operation.starts_with("vcmp") && (operation.ends_with("ps") || operation.ends_with("pd"));
    let is_symmetric = is_packed_comparison
        && selection.form.trailer.is_some_and(|predicate| matches!(predicate & 3, 0 | 3));
    is_symmetric || is_listed(COMMUTATIVE_OPERATIONS, operation)
}

/// Clearing the low 128 bits clears the whole register.
fn shorten_zeroing<'t>(
    settings: &Settings,
    selection: &Selection<'t>,
    destination: Register,
    source: Register,
) -> Option<Selection<'t>> {
    let Selection { form, instruction } = selection;
    if instruction.decorations.mask.is_some() && !instruction.decorations.is_zeroing {
        return None;
    }
    let operands =
        [destination, source, source].map(|register| Direct(Register { class: Class::Xmm, ..register }));
    let mut unmasked = instruction.clone();
    unmasked.decorations = Decorations::default();
    let needs_evex =
        instruction.has_high_vector_register() || instruction.wishes.scheme == Some(WishedScheme::Evex);
    let operation = form.get_operation();
    if needs_evex {
        // GNU as assumes AVX512VL only if the instruction needs it already, or if it was named.
        let has_vl = form.length == 1 || (settings.names_avx512vl && form.length == 2);
        let applies = has_vl && settings.transforms.optimization >= Optimization::Level2;
        return applies.then(|| select_by_name(settings, operation, &operands, unmasked))?;
    }
    let applies = form.length > 0 || form.scheme == Scheme::Evex;
    applies.then(|| {
        select_by_name(settings, get_vex_name(operation).unwrap_or(operation), &operands, unmasked)
    })?
}

/// The VEX operation that differs from this EVEX one only in having no element size for masks.
fn get_vex_name(operation: &'static str) -> Option<&'static str> {
    let stem = operation.trim_end_matches(|character: char| character.is_ascii_digit());
    if matches!(stem, "vmovdqa" | "vmovdqu") {
        return Some(stem);
    }
    operation.strip_suffix(['d', 'q']).filter(|stem| is_listed("vpand vpandn vpor vpxor", stem))
}

fn convert_to_vex<'t>(settings: &Settings, selection: &Selection<'t>) -> Option<Selection<'t>> {
    let Selection { form, instruction } = selection;
    let name = get_vex_name(form.get_operation())?;
    let scale = i64::from(form.scale);
    let mut displacements = instruction.addresses().filter_map(|address| address.displacement.as_constant());
    let needs_compression = displacements.any(|number| {
        i8::try_from(number).is_err() && number % scale == 0 && i8::try_from(number / scale).is_ok()
    });
    (!needs_compression).then(|| selection.rewrite(settings, name, &instruction.operands))?
}

fn simplify_repeated_source<'t>(settings: &Settings, selection: &Selection<'t>) -> Option<Selection<'t>> {
    let operands = &selection.instruction.operands[..];
    let operation = selection.form.get_operation();
    let rewrite = |name: &str, operands: &[Operand]| selection.rewrite(settings, name, operands);
    let is_for_size = settings.transforms.optimization == Optimization::Size;
    let &[.., Direct(first), Direct(second)] = operands else { return None };
    match operation {
        "vpbroadcastq"
            if is_for_size
                && first.class == Class::Xmm
                && second.class == Class::Xmm
                && second.number < 8 =>
        {
            let is_vex = selection.form.scheme == Scheme::Vex;
            is_vex.then(|| rewrite("vpunpcklqdq", &[Direct(first), Direct(second), Direct(second)]))?
        }
        _ if first != second => None,
        "kxord" | "kxorq" => rewrite("kxorw", operands),
        "kandnd" | "kandnq" => rewrite("kandnw", operands),
        "pcmpgtb" | "pcmpgtw" | "pcmpgtd" | "pcmpgtq" => rewrite("pxor", operands),
        "vpcmpgtb" | "vpcmpgtw" | "vpcmpgtd" | "vpcmpgtq" => {
            // Any register gives zero, and a low one allows the two-byte VEX prefix.
            let source =
                Direct(Register { number: if first.number < 8 { first.number } else { 0 }, ..first });
            rewrite("vpxor", &[operands[0], source, source])
        }
        "pcmpeqq" if is_for_size => rewrite("pcmpeqd", operands),
        "vpcmpeqq" if is_for_size && first.number < 8 => rewrite("vpcmpeqd", operands),
        _ => None,
    }
}

/// Extracting element 0 is a move, and shifting by one is an addition.
fn simplify_by_immediate<'t>(
    settings: &Settings,
    selection: &Selection<'t>,
    immediate: i64,
) -> Option<Selection<'t>> {
    let (_, operands) = selection.instruction.operands.split_last()?;
    let full_name = selection.form.get_operation();
    let operation = full_name.strip_prefix('v').unwrap_or(full_name);
    let avx_prefix = &full_name[..full_name.len() - operation.len()];
    let rewrite = |name: &str, operands: &[Operand]| {
        selection.rewrite(settings, &format!("{avx_prefix}{name}"), operands)
    };
    match (operation, immediate, operands) {
        ("pextrd", 0, _) => rewrite("movd", operands),
        ("pextrq", 0, _) => rewrite("movq", operands),
        ("extractps", 0, [Memory(_), _]) => rewrite("movss", operands),
        ("extractps", 0, &[Direct(destination), source]) => {
            rewrite("movd", &[Direct(Register { class: Class::R32, ..destination }), source])
        }
        ("psllw" | "pslld" | "psllq", 1, &[.., Direct(source)])
            if operation != "psllq" || source.class != Class::Mmx =>
        {
            rewrite(&operation.replace("sll", "add"), &[operands, &[Direct(source)]].concat())
        }
        ("insertps", _, &[destination, .., Direct(_)]) if immediate & 15 == 15 => {
            {
                let Direct(register) = destination else { return None };
                // Any register gives zero, and a low one allows the two-byte VEX prefix.
                let source = Direct(Register { number: register.number % 8, ..register });
                if avx_prefix.is_empty() {
                    rewrite("xorps", &[destination; 2])
                } else {
                    rewrite("xorps", &[destination, source, source])
                }
            }
        }
        ("insertps", 0, [.., Direct(_)]) => rewrite("movss", operands),
        // From memory, the source selector is ignored; this clears the three upper elements.
        ("insertps", _, &[destination, .., source @ Memory(_)]) if immediate & 0x3f == 0xe => {
            rewrite("movss", &[destination, source])
        }
        (_, 0, &[destination, Direct(source)])
            if operation.starts_with("extract") && selection.instruction.decorations.mask.is_none() =>
        {
            let class = if selection.form.memory_size == 16 { Class::Xmm } else { Class::Ymm };
            let operands = [destination, Direct(Register { class, ..source })];
            let mut store = Selection { form: selection.form, instruction: selection.instruction.clone() };
            store.instruction.wishes.direction = Some(Direction::Store);
            let rewrite =
                |name: &str, operands: &[Operand]| store.rewrite(settings, &format!("v{name}"), operands);
            let alignment = if matches!(destination, Memory(_)) { 'u' } else { 'a' };
            let element_bits = if operation.contains("64") { 64 } else { 32 };
            if operation.starts_with("extractf") {
                return rewrite(
                    &format!("mov{alignment}p{}", if element_bits == 64 { 'd' } else { 's' }),
                    &operands,
                );
            }
            rewrite(&format!("movdq{alignment}{element_bits}"), &operands)
                .or_else(|| rewrite(&format!("movdq{alignment}"), &operands))
        }
        _ => None,
    }
}
