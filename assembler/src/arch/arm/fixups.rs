//! Stores values in instructions and data, or leaves them to the linker. Addends stay in the fields.

use object::elf;
use rcc_common::ids::IdVec;

use super::codecs::{Fit, Target, rotated, thumb_half};
use super::cpu::Features;
use super::data::has_thumb_bit;
use super::instruction::{Context, Instruction, stored};
use super::operands::Operator;
use super::{Arm, InstructionSet};
use crate::arch::{FieldKind, PackingId};
use crate::emit::{Reference, Relocation};
use crate::error::{Result, bail, ensure, error};
use crate::expr::Expr;
use crate::unit::{Binding, Definition, Field, SymbolId, SymbolKind, Unit};

pub enum Packing {
    Distance(Target),
    /// A branch to a number, which this symbol stands for.
    Absolute(Target, SymbolId),
    TlsCall(Target),
    Part(Insertion),
    Deferred(Box<Deferred>),
    /// A relocation that only tells the linker about the place.
    Marker(elf::RelocationType),
}

/// An instruction to assemble again when its operand number `index` is known.
pub struct Deferred {
    pub instruction: Instruction,
    pub context: Context,
    pub index: u8,
}

/// A part of an address, and where it goes.
#[derive(Clone, Copy)]
pub enum Insertion {
    Half { is_high: bool, is_thumb: bool },
    Byte(u8),
    Group(GroupUser, u8),
}

/// The kinds of instruction that have group relocations.
#[derive(Clone, Copy)]
pub enum GroupUser {
    Sum,
    Word,
    Half,
    Coprocessor { is_thumb: bool },
}

/// `R_ARM_THM_ALU_ABS_G0_NC`, which the other three bytes' types follow.
const FIRST_BYTE_RELOCATION: u32 = 132;

impl Insertion {
    pub fn group(user: GroupUser, operator: Operator) -> Fit<Insertion> {
        const NOT_ALLOWED: &str = "this group relocation is not allowed on this instruction";
        let Operator::Group { is_from_pc, number, is_checked } = operator else { return Err(NOT_ALLOWED) };
        let number = u32::from(number);
        let kind = match (user, is_from_pc) {
            (GroupUser::Sum, _) => {
                let first = if is_from_pc { elf::R_ARM_ALU_PC_G0_NC } else { elf::R_ARM_ALU_SB_G0_NC };
                first.0 + 2 * number + u32::from(is_checked && number < 2)
            }
            _ if !is_checked => return Err(NOT_ALLOWED),
            // R_ARM_LDR_PC_G0 is older than the others.
            (GroupUser::Word, true) if number == 0 => elf::R_ARM_PC13.0,
            (GroupUser::Word, true) => elf::R_ARM_LDR_PC_G1.0 + number - 1,
            (GroupUser::Word, false) => elf::R_ARM_LDR_SB_G0.0 + number,
            (GroupUser::Half, true) => elf::R_ARM_LDRS_PC_G0.0 + number,
            (GroupUser::Half, false) => elf::R_ARM_LDRS_SB_G0.0 + number,
            (GroupUser::Coprocessor { .. }, true) => elf::R_ARM_LDC_PC_G0.0 + number,
            (GroupUser::Coprocessor { .. }, false) => elf::R_ARM_LDC_SB_G0.0 + number,
        };
        Ok(Insertion::Group(user, kind as u8))
    }

    fn fix(self, reference: &Reference, bytes: &mut [u8]) -> Result<Option<Relocation>> {
        let (addend, is_known) =
            (reference.addend, reference.symbol.is_none() && !reference.field.is_relative);
        let (kind, is_thumb, bits) = match self {
            Insertion::Half { is_high, is_thumb } => {
                ensure!(is_known || i16::try_from(addend).is_ok(), "offset out of range");
                let half = (if is_known && is_high { addend >> 16 } else { addend }) as u32 & 0xffff;
                let first = if is_thumb { elf::R_ARM_THM_MOVW_ABS_NC } else { elf::R_ARM_MOVW_ABS_NC };
                let kind = first.0 + 2 * u32::from(reference.field.is_relative) + u32::from(is_high);
                (kind, is_thumb, if is_thumb { thumb_half(half) } else { half >> 12 << 16 | half & 0xfff })
            }
            _ if reference.field.is_relative => {
                bail!("a difference of labels cannot have this relocation operator")
            }
            Insertion::Byte(number) => {
                ensure!(is_known || (0..256).contains(&addend), "offset out of range");
                let byte = (if is_known { addend >> (8 * number) } else { addend }) as u32 & 0xff;
                (FIRST_BYTE_RELOCATION + u32::from(number), true, byte)
            }
            Insertion::Group(user, kind) => {
                ensure!(!is_known, "a group relocation needs a symbol");
                let (is_thumb, target) = match user {
                    GroupUser::Sum => (false, Target::ArmAddress),
                    GroupUser::Word => (false, Target::ArmWord),
                    GroupUser::Half => (false, Target::ArmHalf),
                    GroupUser::Coprocessor { is_thumb } => (is_thumb, Target::Words),
                };
                let fits = target != Target::ArmAddress || rotated(addend.unsigned_abs() as u32).is_some();
                ensure!(fits, "the offset {addend:#010x} is not representable");
                let upward = if addend == 0 && target != Target::ArmAddress { 1 << 23 } else { 0 };
                let bits = target.pack(load(bytes, is_thumb) & !(1 << 23) | upward, addend);
                store(
                    bytes,
                    is_thumb,
                    bits.map_err(|_| error!("bad offset {addend:#010x} for a group relocation"))?,
                );
                return Ok(Some(reference.against_symbol(elf::RelocationType(kind.into()))));
            }
        };
        store(bytes, is_thumb, load(bytes, is_thumb) | bits);
        Ok((!is_known).then(|| reference.against_symbol(elf::RelocationType(kind))))
    }
}

impl Packing {
    pub fn absolute(unit: &mut Unit, target: Target, address: i64) -> Packing {
        let symbol = unit.symbols.named(format!("*ABS*{address:#x}").as_bytes());
        unit.symbols[symbol].definition = Definition::Constant(address);
        Packing::Absolute(target, symbol)
    }
}

#[derive(Default)]
pub struct Packings {
    all: IdVec<PackingId, Packing>,
    /// By target: all the instructions with such a distance share one.
    distances: [Option<Field>; Target::COUNT],
}

impl Packings {
    pub fn field(&mut self, packing: Packing, size: u8) -> Field {
        let is_relative =
            matches!(packing, Packing::Distance(_) | Packing::Absolute(..) | Packing::TlsCall(_));
        Field { size, is_relative, kind: FieldKind::Packed(self.all.push(packing)) }
    }

    #[inline]
    pub fn distance(&mut self, target: Target) -> Field {
        self.distances[target as usize].unwrap_or_else(|| {
            let field = self.field(Packing::Distance(target), target.size());
            *self.distances[target as usize].insert(field)
        })
    }
}

#[inline]
fn load(bytes: &[u8], is_thumb: bool) -> u32 {
    match *bytes {
        [a, b, c, d, ..] => stored(u32::from_le_bytes([a, b, c, d]), 4, is_thumb),
        [a, b, ..] => u16::from_le_bytes([a, b]).into(),
        _ => 0,
    }
}

#[inline]
pub fn store(bytes: &mut [u8], is_thumb: bool, bits: u32) {
    match bytes.first_chunk_mut() {
        Some(word) => *word = stored(bits, 4, is_thumb).to_le_bytes(),
        None => bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]),
    }
}

/// The linker needs a function's own symbol to tell which instruction set it is in.
#[inline]
fn relocation(reference: &Reference, kind: elf::RelocationType) -> Relocation {
    match reference.target() {
        Some(symbol) if symbol.kind == SymbolKind::Function => reference.against_symbol(kind),
        _ => reference.against_section(kind),
    }
}

impl Arm {
    /// Adds a relocation here that changes no bytes.
    pub(super) fn mark(&mut self, unit: &mut Unit, kind: elf::RelocationType, value: Expr) {
        unit.add_fixup(unit.position(), value, self.packings.field(Packing::Marker(kind), 0));
    }

    #[inline]
    pub(super) fn fix_field(&self, reference: &Reference, bytes: &mut [u8]) -> Result<Option<Relocation>> {
        let packing = match reference.field.kind {
            FieldKind::Data if let Some(pointer) = relative_thumb_pointer(reference)? => {
                store(bytes, false, pointer.addend as u32);
                return Ok(Some(pointer));
            }
            FieldKind::Data => return fix_data(reference, None, bytes),
            FieldKind::Relocation(kind) => {
                return fix_data(reference, Some(elf::RelocationType(kind.into())), bytes);
            }
            FieldKind::Packed(id) => &self.packings.all[id],
        };
        match *packing {
            Packing::Distance(target) if target.relocation().is_some() => {
                self.fix_branch(reference, target, bytes)
            }
            Packing::Distance(target) => fix_nearby(reference, target, bytes).map(|()| None),
            Packing::Absolute(target, symbol) => {
                let kind = target.relocation().unwrap_or_default();
                leave_branch(target, Relocation { kind, symbol: Some(symbol), addend: 0 }, bytes)
            }
            Packing::TlsCall(target) => {
                let (call, kind) = match target.is_thumb() {
                    true => (Target::ThumbCall, elf::R_ARM_THM_TLS_CALL),
                    false => (Target::ArmCall, elf::R_ARM_TLS_CALL),
                };
                let bits =
                    call.pack(load(bytes, target.is_thumb()), 0).map_err(|message| error!("{message}"))?;
                store(bytes, target.is_thumb(), bits);
                Ok(Some(reference.against_symbol(kind)))
            }
            Packing::Part(insertion) => insertion.fix(reference, bytes),
            Packing::Deferred(ref deferred) => {
                // A label of the same section stands for its offset there.
                let offset =
                    reference.distance().filter(|_| deferred.takes_label() && !reference.is_preemptible());
                let offset = offset.map(|distance| distance.wrapping_add_unsigned(reference.place));
                // No relocation fits here, so even an external symbol gives its own number.
                let number = || reference.unit.simplify(reference.written).ok()?.as_constant();
                let Some(value) = reference.value().or(offset).or_else(number) else {
                    let name =
                        reference.symbol.map(|id| reference.unit.symbols.display(id)).unwrap_or_default();
                    let is_defined = reference.target().is_none_or(|symbol| symbol.is_defined());
                    bail!(
                        "{} {name} used as an immediate value",
                        if is_defined { "label" } else { "undefined symbol" }
                    );
                };
                let bits = deferred.encode(value, reference.field.size)?;
                store(bytes, false, bits);
                Ok(None)
            }
            Packing::Marker(kind) => Ok(Some(reference.against_symbol(kind))),
        }
    }

    #[inline]
    fn fix_branch(
        &self,
        reference: &Reference,
        mut target: Target,
        bytes: &mut [u8],
    ) -> Result<Option<Relocation>> {
        let mut bits = load(bytes, target.is_thumb());
        if target == Target::ArmCall && bits >> 28 != super::codecs::ALWAYS.into() {
            target = Target::ArmJump;
        }
        let callee = reference.target().and_then(InstructionSet::of_function);
        let changes_set = callee.map(|callee| (callee == InstructionSet::Thumb) != target.is_thumb());
        let is_weak = reference.target().is_some_and(|symbol| symbol.binding == Binding::Weak);
        let is_settled = match target {
            // Too short for a linker to redirect.
            Target::NarrowJump => !is_weak,
            _ if reference.is_preemptible() => false,
            Target::ArmCall | Target::ThumbCall if changes_set == Some(true) => self.has_exchanging_call,
            Target::ArmJump | Target::WideIf | Target::WideJump => changes_set != Some(true),
            _ => true,
        };
        let Some(distance) = reference.distance().filter(|_| is_settled) else {
            return leave_branch(
                target,
                relocation(reference, target.relocation().unwrap_or_default()),
                bytes,
            );
        };
        // A call to a function here is `bl` or `blx` as the function needs, whichever was written.
        (target, bits) = match (target, changes_set) {
            (Target::ArmCall, Some(true)) => (Target::ArmExchange, 0xfa00_0000),
            (Target::ArmExchange, Some(false)) => (Target::ArmCall, 0xeb00_0000),
            (Target::ThumbCall, Some(true)) => (Target::ThumbExchange, bits & !(1 << 12)),
            (Target::ThumbExchange, Some(false)) => (Target::ThumbCall, bits | 1 << 12),
            _ => (target, bits),
        };
        let mut distance = distance - (target.origin(reference.place) - reference.place) as i64;
        if target == Target::ThumbExchange {
            distance = distance.saturating_add(3) & !3;
        }
        if matches!(target, Target::ThumbCall | Target::ThumbExchange)
            && !(-1 << 22..1 << 22).contains(&distance)
        {
            let is_far_allowed = self.cpu.features.intersects(Features::THUMB2 | Features::M_PROFILE);
            ensure!(is_far_allowed, "branch out of range");
        }
        store(bytes, target.is_thumb(), target.pack(bits, distance).map_err(|message| error!("{message}"))?);
        Ok(None)
    }
}

fn leave_branch(target: Target, relocation: Relocation, bytes: &mut [u8]) -> Result<Option<Relocation>> {
    let mut addend = relocation.addend.wrapping_sub(target.origin(0) as i64);
    if target == Target::ThumbExchange {
        addend = addend.saturating_add(3) & !3;
    }
    let bits = target.pack(load(bytes, target.is_thumb()), addend).map_err(|message| error!("{message}"))?;
    store(bytes, target.is_thumb(), bits);
    Ok(Some(relocation))
}

/// A load, `adr` or `cbz`, whose label must be in its own section.
fn fix_nearby(reference: &Reference, target: Target, bytes: &mut [u8]) -> Result {
    let name = || {
        reference
            .symbol
            .map_or_else(|| reference.addend.to_string().into(), |id| reference.unit.symbols.display(id))
    };
    let Some(distance) = reference.distance() else {
        let is_defined = reference.target().is_none_or(|symbol| symbol.is_defined());
        let problem = if is_defined { "is in a different section" } else { "is not defined in this file" };
        let hint = format!("load its address with `ldr Rd, ={}'", name());
        return Err(error!("symbol {} {problem}, so this instruction cannot reach it", name())
            .with_hint((target != Target::IfZero).then_some(hint)));
    };
    let is_weak = reference.target().is_some_and(|symbol| symbol.binding == Binding::Weak);
    ensure!(!is_weak, "symbol {} is weak and may be overridden later", name());
    let distance = distance.saturating_sub((target.origin(reference.place) - reference.place) as i64);
    let bits = load(bytes, target.is_thumb());
    let describe = |message| error!("{message} ({distance} bytes)");
    if target == Target::ArmLongAddress {
        let pair = Target::pack_pair(bits, distance).map_err(describe)?;
        bytes.copy_from_slice(pair.map(u32::to_le_bytes).as_flattened());
    } else {
        store(bytes, target.is_thumb(), target.pack(bits, distance).map_err(describe)?);
    }
    Ok(())
}

/// The relocation for `.word function - label`, if the function is Thumb code in the label's section.
#[inline]
fn relative_thumb_pointer(reference: &Reference) -> Result<Option<Relocation>> {
    let symbols = &reference.unit.symbols;
    let Expr { plus: Some(function), minus: Some(label), addend } = reference.written else {
        return Ok(None);
    };
    if reference.field.size != 4 || reference.symbol.is_some() || !has_thumb_bit(&symbols[function]) {
        return Ok(None);
    }
    match symbols[label].definition {
        Definition::Address(section, address) if section == reference.section => {
            let addend = addend.wrapping_add(reference.place.wrapping_sub(address) as i64);
            Ok(Some(Relocation { kind: elf::R_ARM_REL32, symbol: Some(function), addend }))
        }
        _ => bail!("can't resolve {} - {}", symbols.display(function), symbols.display(label)),
    }
}

#[inline]
fn fix_data(
    reference: &Reference,
    kind: Option<elf::RelocationType>,
    bytes: &mut [u8],
) -> Result<Option<Relocation>> {
    let Field { size, is_relative, .. } = reference.field;
    let (mut value, relocation) = match (reference.value().filter(|_| kind.is_none()), kind) {
        (Some(value), _) => (value, None),
        (None, kind) => {
            let names_got = || {
                reference
                    .symbol
                    .is_some_and(|id| *reference.unit.symbols.name(id) == *b"_GLOBAL_OFFSET_TABLE_")
            };
            let relocation = match (kind, size, is_relative) {
                (Some(kind @ (elf::R_ARM_PREL31 | elf::R_ARM_TARGET1 | elf::R_ARM_SBREL32)), ..) => {
                    self::relocation(reference, kind)
                }
                (Some(kind), ..) => reference.against_symbol(kind),
                (None, 4, _) if reference.location().is_none() && names_got() => {
                    reference.against_symbol(elf::R_ARM_GOTPC)
                }
                (None, 4, true) => self::relocation(reference, elf::R_ARM_REL32),
                (None, 4, false) => self::relocation(reference, elf::R_ARM_ABS32),
                (None, 2, false) => self::relocation(reference, elf::R_ARM_ABS16),
                (None, 1, false) => self::relocation(reference, elf::R_ARM_ABS8),
                _ => bail!(
                    "cannot represent a relocation of {size} bytes{}",
                    if is_relative { " that is relative" } else { "" }
                ),
            };
            (relocation.addend, Some(relocation))
        }
    };
    let size = usize::from(size);
    ensure!(
        size >= 4 || value.unsigned_abs() >> (8 * size) == 0,
        "value of {value:#x} too large for field of {size} bytes at {:#x}",
        reference.place
    );
    if kind == Some(elf::R_ARM_PREL31) {
        ensure!((-1 << 30..1 << 30).contains(&value), "rel31 relocation overflow");
        value = value & 0x7fff_ffff | i64::from(load(bytes, false) & 1 << 31);
    }
    bytes.copy_from_slice(&value.to_le_bytes()[..size]);
    Ok(relocation)
}
