//! Splits the start of an instruction into the fields of its REX, REX2, VEX or EVEX prefix and its opcode.

use super::super::instruction::{REX_B, REX_R, REX_W, REX_X, REX2};
use super::super::table::form::Scheme;

/// All bits are in their positive sense, whichever way the prefix stores them.
pub struct Fields {
    pub scheme: Scheme,
    pub map: u8,
    /// The opcode prefix, numbered as in VEX.
    pub pp: u8,
    pub has_w: bool,
    /// Some prefix selects `%spl` and the like in place of `%ah` and the like.
    pub has_uniform_byte_registers: bool,
    /// Bits 3 and 4 of the register numbers in `reg`, the index, and `rm` or the base.
    pub reg_extension: u8,
    pub index_extension: u8,
    pub base_extension: u8,
    /// With its fifth bit.
    pub vvvv: u8,
    pub length: u8,
    /// The last byte of an EVEX prefix.
    pub evex_payload: u8,
    /// The index of the opcode in the bytes that were read.
    pub opcode_index: usize,
}

impl Fields {
    /// `code` starts after the legacy prefixes, of which `rex` is the last or zero.
    pub fn read(code: &[u8], rex: u8, is_64: bool) -> Option<Fields> {
        let mut fields = Fields {
            scheme: Scheme::Legacy,
            map: 0,
            pp: 0,
            has_w: rex & REX_W != 0,
            has_uniform_byte_registers: true,
            reg_extension: 0,
            index_extension: 0,
            base_extension: 0,
            vvvv: 0,
            length: 0,
            evex_payload: 0,
            opcode_index: 0,
        };
        // Outside 64-bit mode these bytes are `les` and `bound`, unless ModRM would name a register.
        let is_vector_prefix = |second_byte: u8| rex == 0 && (is_64 || second_byte >= 0xc0);
        let (low_bits, high_bits) = match *code {
            [0x62, p0, p1, p2, ..] if is_vector_prefix(p0) => {
                fields.read_vector_payload(Scheme::Evex, p0 & 7, p1);
                fields.vvvv |= (!p2 & 8) << 1;
                fields.length = p2 >> 5 & 3;
                fields.evex_payload = p2;
                fields.opcode_index = 4;
                (!p0 >> 5, (!p0 & 0x10) >> 2 | (!p1 & 4) >> 1 | (p0 & 8) >> 3)
            }
            [0xc4, p0, p1, ..] if is_vector_prefix(p0) => {
                fields.read_vector_payload(Scheme::Vex, p0 & 31, p1);
                fields.length = p1 >> 2 & 1;
                fields.opcode_index = 3;
                (!p0 >> 5, 0)
            }
            [REX2, payload, ..] if is_64 => {
                fields.scheme = Scheme::Rex2;
                fields.map = payload >> 7;
                fields.has_w = payload & REX_W != 0;
                fields.opcode_index = 2;
                (payload, payload >> 4)
            }
            _ => {
                (fields.map, fields.opcode_index) = match code {
                    [0x0f, 0x38, ..] => (2, 2),
                    [0x0f, ..] => (1, 1),
                    [0xd6, ..] => (0, 0),
                    _ => return None,
                };
                fields.has_uniform_byte_registers = rex != 0;
                (rex, 0)
            }
        };
        if is_64 {
            let get_extension =
                |bit: u8| u8::from(low_bits & bit != 0) << 3 | u8::from(high_bits & bit != 0) << 4;
            [fields.reg_extension, fields.index_extension, fields.base_extension] =
                [REX_R, REX_X, REX_B].map(get_extension);
        } else {
            fields.vvvv &= 7;
        }
        Some(fields)
    }

    fn read_vector_payload(&mut self, scheme: Scheme, map: u8, payload: u8) {
        self.scheme = scheme;
        self.map = map;
        self.has_w = payload & 0x80 != 0;
        self.vvvv = !payload >> 3 & 15;
        self.pp = payload & 3;
    }

    /// EVEX.b: a broadcast, embedded rounding, or ND.
    pub fn has_b(&self) -> bool {
        self.evex_payload & 0x10 != 0
    }

    pub fn has_nf(&self) -> bool {
        self.evex_payload & 4 != 0
    }

    pub fn is_zeroing(&self) -> bool {
        self.evex_payload & 0x80 != 0
    }

    pub fn get_mask(&self) -> u8 {
        self.evex_payload & 7
    }
}
