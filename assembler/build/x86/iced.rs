//! Turns iced-x86's description of each opcode into a row.

use iced_x86::{
    Code, EncodingKind, MandatoryPrefix, MemorySize, OpCodeInfo, OpCodeOperandKind, OpCodeTableKind,
};

use super::features::{FEATURES, Feature};
use super::form::{
    Addressing, Class, Constant, Form, Modes, OpcodePrefix, Scheme, Slot, Span, Traits, Width,
};
use super::{ALL_SYNTAXES, MODES, Mode, Omission, Row};

/// The opcodes of the features that GNU as has.
pub fn rows() -> Vec<Row> {
    Code::values().map(Code::op_code).filter(|info| info.is_instruction()).filter_map(row).collect()
}

/// Whether this is an undocumented twin, which decoders accept and assemblers never write.
fn is_twin(info: &OpCodeInfo) -> bool {
    let code = format!("{:?}", info.code());
    let last = code.rsplit_once('_').map_or("", |(_, last)| last);
    let is_opcode_tag = matches!(last, "82" | "F6r1" | "F7r1")
        || (last.len() == 2 || last.len() == 4)
            && last.starts_with(['D', 'E', 'F'])
            && u16::from_str_radix(last, 16).is_ok();
    let is_reserved = ["Reservednop", "Prefetchreserved", "Sal_", "Fstpnce"];
    is_opcode_tag || is_reserved.iter().any(|start| code.starts_with(start))
}

fn row(info: &OpCodeInfo) -> Option<Row> {
    if is_twin(info) {
        return None;
    }
    let features = features(info)?;
    let is_3dnow = info.encoding() == EncodingKind::D3NOW;
    let scheme = match info.encoding() {
        EncodingKind::VEX => Scheme::Vex,
        EncodingKind::XOP => Scheme::Xop,
        EncodingKind::EVEX => Scheme::Evex,
        _ => Scheme::Legacy,
    };
    let is_in = |mode| match mode {
        Mode::Bits16 | Mode::Bits16Gcc => info.mode16(),
        Mode::Bits32 => info.mode32(),
        Mode::Bits64 => info.mode64(),
    };
    let form = Form {
        scheme,
        prefix: match info.mandatory_prefix() {
            MandatoryPrefix::P66 => OpcodePrefix::OperandSize,
            MandatoryPrefix::PF3 => OpcodePrefix::Rep,
            MandatoryPrefix::PF2 => OpcodePrefix::Repne,
            _ => OpcodePrefix::Absent,
        },
        map: map(info.table()),
        opcode: if is_3dnow { 0x0f } else { info.op_code() as u16 },
        digit: info.group_index().max(0) as u8,
        trailer: is_3dnow.then_some(info.op_code() as u8),
        size: width(info.operand_size()),
        address_size: width(info.address_size()),
        length: info.l() as u8,
        memory_size: info.memory_size().size() as u16,
        element_size: if info.can_broadcast() { info.broadcast_memory_size().size() as u8 } else { 0 },
        scale: scale(info),
        traits: traits(info),
        features,
        ..Form::EMPTY
    };
    let name = format!("{:?}", info.mnemonic()).to_lowercase();
    let mut row = Row {
        operation: name.clone(),
        name,
        is_decodable: false,
        form,
        modes: Modes(MODES.iter().filter(|&&mode| is_in(mode)).map(|&mode| 1 << mode as u8).sum()),
        syntaxes: ALL_SYNTAXES,
        suffix: "",
        omission: if info.is_stack_instruction() { Omission::StackSize } else { Omission::UsualSize },
    };
    let slots = info.op_kinds().iter().filter(|&&kind| kind != OpCodeOperandKind::seg_rDI);
    row.set_slots(&slots.map(|&kind| slot(kind, info)).collect::<Option<Vec<_>>>()?);
    if scheme == Scheme::Legacy && form.map == 0 && (0xd8..=0xdf).contains(&form.opcode) {
        (row.suffix, row.omission) = (x87_suffix(info.memory_size()), Omission::Suffix("s"));
    }
    Some(row)
}

/// `None` if GNU as lacks one of them.
fn features(info: &OpCodeInfo) -> Option<[Feature; 2]> {
    let find = |wanted: &iced_x86::CpuidFeature| {
        let wanted = format!("{wanted:?}");
        FEATURES
            .iter()
            .position(|row| row.2.split(' ').any(|name| name == wanted))
            .map(|index| Feature(index as u8))
    };
    let mut found = info.code().cpuid_features().iter().map(find).collect::<Option<Vec<_>>>()?;
    // Where there are three, the two that say most are enough.
    found.retain(|&feature| is_telling(info, feature));
    Some(std::array::from_fn(|index| found.get(index).copied().unwrap_or(Feature::BASE)))
}

fn is_telling(info: &OpCodeInfo, feature: Feature) -> bool {
    info.code().cpuid_features().len() < 3 || feature != Feature::named("avx512f")
}

fn width(bits: u32) -> Option<Width> {
    [Width::Word, Width::Dword, Width::Qword].into_iter().find(|&width| 8 * width as u32 == bits)
}

fn map(table: OpCodeTableKind) -> u8 {
    use OpCodeTableKind::*;
    let numbers = [(T0F, 1), (T0F38, 2), (T0F3A, 3), (MAP5, 5), (MAP6, 6), (MAP8, 8), (MAP9, 9), (MAP10, 10)];
    numbers.iter().find(|row| row.0 == table).map_or(0, |row| row.1)
}

/// Tuple types have names such as `N16b4`: 16 bytes, or 4 when broadcast.
fn scale(info: &OpCodeInfo) -> u8 {
    let name = format!("{:?}", info.tuple_type());
    name[1..].split('b').next().and_then(|digits| digits.parse().ok()).expect("a tuple type")
}

fn traits(info: &OpCodeInfo) -> Traits {
    let is_wide = match info.encoding() {
        EncodingKind::Legacy => info.operand_size() == 64 && !info.default_op_size64(),
        _ => info.w() == 1,
    };
    let has_quad_group =
        [OpCodeOperandKind::xmmp3_vvvv, OpCodeOperandKind::zmmp3_vvvv].contains(&info.op1_kind());
    let facts = [
        (is_wide, Traits::W),
        (info.is_wig(), Traits::IGNORES_W),
        (info.is_wig32(), Traits::IGNORES_W_OUTSIDE_64),
        (info.is_lig(), Traits::IGNORES_LENGTH),
        (info.fwait(), Traits::WAITS),
        (info.can_use_lock_prefix(), Traits::LOCK),
        (info.can_use_bnd_prefix(), Traits::BND),
        (info.can_use_notrack_prefix(), Traits::NOTRACK),
        (info.can_use_xacquire_prefix(), Traits::ACQUIRE),
        (info.can_use_xrelease_prefix(), Traits::RELEASE),
        (info.can_use_op_mask_register(), Traits::MASK),
        (info.require_op_mask_register(), Traits::NEEDS_MASK),
        (info.can_use_zeroing_masking(), Traits::ZEROING),
        (info.can_use_rounding_control(), Traits::ROUNDING),
        (info.can_suppress_all_exceptions(), Traits::NO_EXCEPTIONS),
        (info.requires_unique_reg_nums(), Traits::DISTINCT),
        (info.requires_unique_dest_reg_num(), Traits::DISTINCT_DESTINATION),
        (has_quad_group, Traits::QUAD_GROUP),
    ];
    facts.into_iter().filter(|fact| fact.0).map(|fact| fact.1).collect()
}

fn x87_suffix(memory: MemorySize) -> &'static str {
    match memory {
        MemorySize::Float32 | MemorySize::Int16 => "s",
        MemorySize::Float64 | MemorySize::Int32 => "l",
        MemorySize::Float80 => "t",
        MemorySize::Int64 => "q",
        MemorySize::UInt16 => "w",
        _ => "",
    }
}

/// `None` for the operands of instructions that only the overlay describes.
fn slot(kind: OpCodeOperandKind, info: &OpCodeInfo) -> Option<Slot> {
    use OpCodeOperandKind as K;
    let has_byte_operand =
        matches!(info.op0_kind(), K::al | K::r8_or_mem | K::r8_opcode) && info.op_code() != 0xe4;
    Some(match kind {
        K::mem | K::mem_mpx | K::mem_mib => Slot::Memory(Addressing::ModRm),
        K::sibmem => Slot::Memory(Addressing::Sib),
        K::mem_offs => Slot::Memory(Addressing::Offset),
        K::mem_vsib32x | K::mem_vsib64x => Slot::Memory(Addressing::Vector(Class::Xmm)),
        K::mem_vsib32y | K::mem_vsib64y => Slot::Memory(Addressing::Vector(Class::Ymm)),
        K::mem_vsib32z | K::mem_vsib64z => Slot::Memory(Addressing::Vector(Class::Zmm)),
        K::imm8 if has_byte_operand => Slot::Immediate(Constant::Full),
        K::imm8 => Slot::Immediate(Constant::Sized(Width::Byte)),
        K::imm16 if info.is_stack_instruction() && info.op_code() != 0x68 => {
            Slot::Immediate(Constant::Sized(Width::Word))
        }
        K::imm32 if info.operand_size() == 0 => Slot::Immediate(Constant::Sized(Width::Dword)),
        K::imm16 | K::imm32 | K::imm32sex64 => Slot::Immediate(Constant::Full),
        K::imm64 => Slot::Immediate(Constant::Sized(Width::Qword)),
        K::imm8sex16 | K::imm8sex32 | K::imm8sex64 => Slot::Immediate(Constant::Extended),
        K::imm8_const_1 => Slot::Immediate(Constant::Exactly(1)),
        K::imm4_m2z => Slot::Immediate(Constant::Nibble),
        K::br32_1 => Slot::Target(Span::Either),
        _ => return super::overlay::register_slot(&format!("{kind:?}")),
    })
}
