//! Decodes a memory operand from its ModRM byte, SIB byte and displacement.

use super::super::table::form::{Class, Width};
use super::fields::Fields;
use super::{DecodedAddress, get_register_name, read_signed};

/// Reads the bytes after `modrm` from `rest`. A one-byte displacement is multiplied by `displacement_scale`.
pub fn decode_address(
    fields: &Fields,
    modrm: u8,
    rest: &mut &[u8],
    width: Width,
    is_64: bool,
    displacement_scale: u8,
) -> Option<DecodedAddress> {
    let (mode, rm) = (modrm >> 6, modrm & 7);
    let mut address = DecodedAddress { address_size: width as u8, scale: 1, ..DecodedAddress::default() };
    let get_name = |number| get_register_name(get_address_class(width), number, true);
    if width == Width::Word {
        const BASES: [u8; 8] = [3, 3, 5, 5, 6, 7, 5, 3];
        address.base = ((mode, rm) != (0, 6)).then(|| get_name(BASES[usize::from(rm)]));
        address.index = (rm < 4).then(|| get_name(6 + rm % 2));
    } else if rm == 4 {
        let sib = *rest.split_off_first()?;
        let index = sib >> 3 & 7 | fields.index_extension;
        address.scale = 1 << (sib >> 6);
        address.base = ((mode, sib & 7) != (0, 5)).then(|| get_name(sib & 7 | fields.base_extension));
        // A SIB byte that the operand could have done without shows as an index that is always zero.
        let is_sib_needed = sib & 7 == 4 || (is_64 && address.base.is_none());
        address.index = match index {
            4 if is_sib_needed && address.scale == 1 => None,
            4 => Some(if width == Width::Qword { "riz" } else { "eiz" }),
            _ => Some(get_name(index)),
        };
    } else if (mode, rm) != (0, 5) {
        address.base = Some(get_name(rm | fields.base_extension));
    } else if is_64 {
        address.base = Some(if width == Width::Qword { "rip" } else { "eip" });
        address.is_rip_relative = true;
    }
    address.displacement = match mode {
        1 => Some(read_signed(rest, Width::Byte)? * i64::from(displacement_scale)),
        0 if address.base.is_some() && !address.is_rip_relative => None,
        _ => Some(read_signed(rest, width.min(Width::Dword))?),
    };
    Some(address)
}

pub fn get_address_class(width: Width) -> Class {
    match width {
        Width::Qword => Class::R64,
        Width::Dword => Class::R32,
        _ => Class::R16,
    }
}
