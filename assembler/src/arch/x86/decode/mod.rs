//! Decodes the x86 instructions that iced-x86 lacks, from the rows that the assembler encodes them with.

mod address;
mod fields;

use address::{decode_address, get_address_class};
use fields::Fields;

use super::instruction::{ADDRESS_SIZE, OPERAND_SIZE, REP, REPNE, REX};
use super::table::form::{
    Addressing, Class, Constant, DecoderEntry, Form, Mode, Oddity, Place, Register, Scheme, Slot, Traits,
    Width,
};

pub struct DecodedInstruction {
    /// The count of bytes after the legacy prefixes.
    pub length: usize,
    /// Such as `{nf} `, with its blank, or empty.
    pub pseudo_prefix: &'static str,
    pub mnemonic: &'static str,
    /// The letter that gives the operand size in AT&T syntax, if no operand does.
    pub suffix: Option<u8>,
    /// The flags of `{dfv=...}`: OF, SF, ZF and CF, from bit 3 down.
    pub default_flags: Option<u8>,
    /// The destination comes first.
    pub operands: Vec<DecodedOperand>,
    /// The number of the mask register, or 0.
    pub mask: u8,
    pub is_zeroing: bool,
    /// Such as `{rn-sae}`.
    pub rounding: Option<&'static str>,
    /// The legacy prefixes that the mnemonic or the operand size accounts for.
    pub used_prefixes: Vec<u8>,
}

pub enum DecodedOperand {
    /// Its name, without `%`.
    Register(&'static str),
    Immediate(u64),
    /// The count of a shift by one, which has no immediate byte.
    One,
    Memory(DecodedAddress),
}

/// A memory operand as it is encoded, which can be more than it means: `0x0(%esi,%eiz,1)`.
#[derive(Clone, Copy, Default)]
pub struct DecodedAddress {
    pub base: Option<&'static str>,
    pub index: Option<&'static str>,
    pub scale: u8,
    pub displacement: Option<i64>,
    pub is_rip_relative: bool,
    /// In bytes, as is `data_size`.
    pub address_size: u8,
    /// That of one element if it is broadcast; 0 if it has no fixed size.
    pub data_size: u16,
    pub broadcast_count: Option<u16>,
    /// No register operand tells the broadcast count.
    pub is_count_ambiguous: bool,
}

/// The name, without `%`, of general register `number` (0 to 31) with `size` bytes.
pub fn get_general_register_name(number: u8, size: usize) -> &'static str {
    get_register_name(
        [Class::R8, Class::R16, Class::R32, Class::R64][size.ilog2().min(3) as usize],
        number,
        true,
    )
}

fn get_register_name(class: Class, number: u8, has_uniform_byte_registers: bool) -> &'static str {
    let oddity = match (class, number) {
        (Class::R8, 4..8) if has_uniform_byte_registers => Oddity::NeedsRex,
        (Class::R8, 4..8) => Oddity::HighByte,
        _ => Oddity::Plain,
    };
    Register { class, number, oddity }.name()
}

fn read_signed(rest: &mut &[u8], width: Width) -> Option<i64> {
    let bytes = rest.split_off(..width as usize)?;
    let spare_bit_count = 64 - 8 * width as u32;
    Some(
        bytes.iter().rev().fold(0, |value, &byte| value << 8 | i64::from(byte)) << spare_bit_count
            >> spare_bit_count,
    )
}

/// Decodes `code`, which follows the legacy and REX `prefixes`, in a mode of 16, 32 or 64 `bits`.
///
/// Returns `None` for any instruction that is not in the assembler's own rows.
pub fn decode_extension(bits: u32, prefixes: &[u8], code: &[u8]) -> Option<DecodedInstruction> {
    let mode = match bits {
        16 => Mode::Bits16,
        32 => Mode::Bits32,
        _ => Mode::Bits64,
    };
    let rex = prefixes.last().copied().filter(|byte| byte & 0xf0 == REX).unwrap_or(0);
    let fields = &Fields::read(code, rex, mode == Mode::Bits64)?;
    let opcode = *code.get(fields.opcode_index)?;
    // The REX2 forms have a register in the opcode, except `jmpabs`.
    let base_opcode = if fields.scheme == Scheme::Rex2 && opcode < 0x60 { opcode & !7 } else { opcode };
    let entries = DecoderEntry::find_all(DecoderEntry::compute_key(fields.scheme, fields.map, base_opcode));
    let decoder = Decoder { mode, prefixes, rex, fields, code };
    entries.filter(|entry| entry.modes.has(mode)).find_map(|entry| decoder.decode_as(entry))
}

struct Decoder<'d> {
    mode: Mode,
    prefixes: &'d [u8],
    rex: u8,
    fields: &'d Fields,
    code: &'d [u8],
}

impl Decoder<'_> {
    fn decode_as(&self, entry: &DecoderEntry) -> Option<DecodedInstruction> {
        let (form, fields) = (entry.get_form(), self.fields);
        let mut rest = &self.code[fields.opcode_index..];
        let opcode = *rest.split_off_first()?;
        if form.opcode > 0xff && *rest.split_off_first()? != form.opcode as u8 {
            return None;
        }
        let has_modrm = form.digest.has_modrm
            || form
                .slots
                .iter()
                .any(|slot| matches!(slot, Slot::Memory(Addressing::ModRm | Addressing::Sib)));
        let modrm = if has_modrm { *rest.split_off_first()? } else { 0xc0 | opcode };
        let has_memory = modrm < 0xc0;
        let has_digit = has_modrm && usize::from(form.digest.reg) >= form.slots.len();
        let used_prefixes = self.match_prefixes(form)?;
        if (has_digit && modrm >> 3 & 7 != form.digit) || !self.matches_vector_fields(form, has_memory) {
            return None;
        }
        let address = if has_memory { Some(self.decode_memory(entry, modrm, &mut rest)?) } else { None };
        let slots = form.slots.iter().take_while(|&&slot| slot != Slot::Unused);
        let operands = slots
            .map(|&slot| self.decode_operand(form, slot, modrm, address, &mut rest))
            .collect::<Option<_>>()?;
        let has_rounding = fields.has_b() && !has_memory && !form.traits.contains(Traits::ND);
        let has_register_size = address.is_none_or(|address| address.broadcast_count.is_some());
        Some(DecodedInstruction {
            length: self.code.len() - rest.len(),
            pseudo_prefix: self.select_pseudo_prefix(form, has_memory),
            mnemonic: form.get_operation(),
            suffix: entry.suffix.filter(|_| !has_register_size),
            default_flags: form.condition.map(|_| !fields.vvvv & 15),
            operands,
            mask: if form.traits.contains(Traits::MASK) { fields.get_mask() } else { 0 },
            is_zeroing: fields.is_zeroing(),
            rounding: has_rounding.then(|| match form.traits.contains(Traits::ROUNDING) {
                true => ["{rn-sae}", "{rd-sae}", "{ru-sae}", "{rz-sae}"][usize::from(fields.length)],
                false => "{sae}",
            }),
            used_prefixes,
        })
    }

    /// Checks the opcode prefix, the operand size and the address size. Returns the legacy prefixes that select them.
    fn match_prefixes(&self, form: &Form) -> Option<Vec<u8>> {
        let ignores_w = form.traits.contains(Traits::IGNORES_W)
            || (form.traits.contains(Traits::IGNORES_W_OUTSIDE_64) && self.mode != Mode::Bits64)
            || (form.scheme == Scheme::Legacy && form.size <= Some(Width::Byte));
        let has_other_address_size = form.address_size.is_some_and(|width| width != self.get_address_width());
        if (!ignores_w && self.fields.has_w != form.traits.contains(Traits::W)) || has_other_address_size {
            return None;
        }
        if form.scheme > Scheme::Rex2 {
            return (self.fields.pp == form.prefix as u8).then(Vec::new);
        }
        let repeat_prefix = self.prefixes.iter().copied().rfind(|&byte| matches!(byte, REP | REPNE));
        let expected_repeat_prefix = [None, None, Some(REP), Some(REPNE)][form.prefix as usize];
        let is_word = self.prefixes.contains(&OPERAND_SIZE) && !self.fields.has_w;
        if repeat_prefix != expected_repeat_prefix
            || (form.size > Some(Width::Byte) && is_word != (form.size == Some(Width::Word)))
        {
            return None;
        }
        // The PadLock instructions show their mandatory `rep`.
        let hidden_repeat_prefix = repeat_prefix.filter(|_| !form.traits.contains(Traits::REPEAT));
        let size_prefix = (form.size == Some(Width::Word)).then_some(OPERAND_SIZE);
        let rex = (form.slots[0] != Slot::Unused).then_some(self.rex);
        Some([hidden_repeat_prefix, size_prefix, rex].into_iter().flatten().collect())
    }

    fn matches_vector_fields(&self, form: &Form, has_memory: bool) -> bool {
        let fields = self.fields;
        let has = |traits| form.traits.intersects(traits);
        let has_rounding = fields.has_b() && !has_memory && has(Traits::ROUNDING | Traits::NO_EXCEPTIONS);
        let is_broadcast = has_memory && form.element_size != 0;
        let has_valid_b = has_rounding || is_broadcast || fields.has_b() == has(Traits::ND);
        let has_valid_length = has_rounding || has(Traits::IGNORES_LENGTH) || fields.length == form.length;
        let has_valid_vvvv =
            usize::from(form.digest.vvvv) < form.slots.len() || form.condition.is_some() || fields.vvvv == 0;
        let has_valid_low_bits = match form.condition {
            Some(condition) => fields.evex_payload & 15 == condition,
            None if has(Traits::MASK) => true,
            None if has(Traits::OPTIONAL_NF) => fields.get_mask() & 3 == 0,
            None => fields.get_mask() == u8::from(has(Traits::FIXED_NF)) << 2,
        };
        has_valid_b
            && has_valid_length
            && has_valid_vvvv
            && has_valid_low_bits
            && (!fields.is_zeroing() || has(Traits::ZEROING))
    }

    fn get_address_width(&self) -> Width {
        match (self.mode, self.prefixes.contains(&ADDRESS_SIZE)) {
            (Mode::Bits64, false) => Width::Qword,
            (Mode::Bits16, false) | (Mode::Bits32, true) => Width::Word,
            _ => Width::Dword,
        }
    }

    fn decode_memory(&self, entry: &DecoderEntry, modrm: u8, rest: &mut &[u8]) -> Option<DecodedAddress> {
        let form = entry.get_form();
        let is_broadcast = self.fields.has_b() && form.element_size != 0;
        let scale = if is_broadcast { form.element_size } else { form.scale };
        let address = decode_address(
            self.fields,
            modrm,
            rest,
            self.get_address_width(),
            self.mode == Mode::Bits64,
            scale,
        )?;
        Some(DecodedAddress {
            data_size: if is_broadcast { form.element_size.into() } else { form.memory_size },
            broadcast_count: is_broadcast.then(|| form.memory_size / u16::from(form.element_size)),
            is_count_ambiguous: entry.suffix.is_some(),
            ..address
        })
    }

    fn decode_operand(
        &self,
        form: &Form,
        slot: Slot,
        modrm: u8,
        address: Option<DecodedAddress>,
        rest: &mut &[u8],
    ) -> Option<DecodedOperand> {
        let fields = self.fields;
        let (class, number) = match (slot, address) {
            (Slot::Memory(Addressing::Sib), _) if modrm & 7 != 4 => return None,
            (Slot::Memory(_) | Slot::RegisterOrMemory(_), Some(address)) => {
                return Some(DecodedOperand::Memory(address));
            }
            (Slot::Memory(Addressing::Implied(number)), _) => {
                let width = self.get_address_width();
                let base = Some(get_register_name(get_address_class(width), number, true));
                return Some(DecodedOperand::Memory(DecodedAddress {
                    base,
                    address_size: width as u8,
                    ..DecodedAddress::default()
                }));
            }
            (Slot::Immediate(constant), _) => return decode_immediate(form, constant, rest),
            (Slot::Fixed(class, number), _) => (class, number),
            (Slot::Register(class, Place::Reg), _) => (class, modrm >> 3 & 7 | fields.reg_extension),
            (Slot::Register(class, Place::Vvvv), _) => (class, fields.vvvv),
            (Slot::Register(class, _) | Slot::RegisterOrMemory(class), None) if class.width().is_some() => {
                (class, modrm & 7 | fields.base_extension)
            }
            // A vector register in `rm` has its fifth bit in X3.
            (Slot::Register(class, _) | Slot::RegisterOrMemory(class), None) => {
                (class, modrm & 7 | fields.base_extension & 8 | (fields.index_extension & 8) << 1)
            }
            _ => return None,
        };
        let exists = number < 8 || !matches!(class, Class::Mask | Class::Tile);
        exists.then(|| {
            DecodedOperand::Register(get_register_name(class, number, fields.has_uniform_byte_registers))
        })
    }

    /// `{evex}` marks an instruction that would otherwise be assembled with a shorter prefix.
    fn select_pseudo_prefix(&self, form: &Form, has_memory: bool) -> &'static str {
        let fields = self.fields;
        if form.traits.contains(Traits::OPTIONAL_NF) && fields.has_nf() {
            return "{nf} ";
        }
        let has_high_rm = !has_memory && fields.index_extension != 0;
        let has_high_register =
            (fields.reg_extension | fields.index_extension | fields.base_extension | fields.vvvv) >= 16
                || has_high_rm;
        let needs_evex = has_high_register
            || fields.evex_payload & !0x28 != 0
            || (form.get_operation() == "movbe" && !has_memory);
        if form.traits.contains(Traits::PROMOTED) && !needs_evex { "{evex} " } else { "" }
    }
}

fn decode_immediate(form: &Form, constant: Constant, rest: &mut &[u8]) -> Option<DecodedOperand> {
    let operand_width = form.size.unwrap_or(Width::Dword);
    let (stored_width, shown_width) = match constant {
        Constant::Exactly(_) => return Some(DecodedOperand::One),
        Constant::Sized(width) => (width, width),
        Constant::Extended => (Width::Byte, operand_width),
        _ => (operand_width.min(Width::Dword), operand_width),
    };
    Some(DecodedOperand::Immediate(
        read_signed(rest, stored_width)? as u64 & u64::MAX >> (64 - 8 * shown_width as u32),
    ))
}
