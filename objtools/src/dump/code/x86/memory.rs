//! A memory operand in AT&T and Intel syntax.

use rcc_assembler::x86_decoder::DecodedAddress;

use super::{Syntax, X86};
use crate::text::Text;

/// The word before `PTR` for a memory operand of `size` bytes.
pub fn get_size_keyword(size: u16) -> Option<&'static str> {
    Some(match size {
        1 => "BYTE",
        2 => "WORD",
        4 => "DWORD",
        6 => "FWORD",
        8 => "QWORD",
        10 => "TBYTE",
        16 => "XMMWORD",
        32 => "YMMWORD",
        64 => "ZMMWORD",
        _ => return None,
    })
}

impl X86 {
    pub(super) fn put_register_name<'t>(&self, text: &'t mut Vec<u8>, name: &str) -> &'t mut Vec<u8> {
        text.put(if self.syntax == Syntax::Att { "%" } else { "" }).put(name)
    }

    pub(super) fn put_memory(
        &self,
        address: &DecodedAddress,
        segment: Option<&str>,
        size_keyword: Option<&str>,
        text: &mut Vec<u8>,
    ) {
        let is_att = self.syntax == Syntax::Att;
        let is_absolute = address.base.is_none() && address.index.is_none();
        if !is_att && let Some(keyword) = size_keyword {
            text.put(keyword).put(if address.broadcast_count.is_some() { " BCST " } else { " PTR " });
        }
        if let Some(segment) = segment.or((!is_att && is_absolute).then_some("ds")) {
            self.put_register_name(text, segment).put(":");
        }
        if is_absolute {
            text.number(
                address.displacement.unwrap_or(0) as u64 & u64::MAX >> (64 - 8 * address.address_size),
            );
        } else if is_att {
            if let Some(value) = address.displacement {
                text.put(if value < 0 { "-" } else { "" }).number(value.unsigned_abs());
            }
            self.put_base_and_index(address, text.put("(")).put(")");
        } else {
            self.put_base_and_index(address, text.put("["));
            match address.displacement {
                Some(value @ ..0) if !address.is_rip_relative => text.put("-").number(value.unsigned_abs()),
                Some(value) => text.put("+").number(value as u64),
                None => text,
            }
            .put("]");
        }
        if let Some(count) = address.broadcast_count
            && (is_att || address.is_count_ambiguous)
        {
            text.format(format_args!("{{1to{count}}}"));
        }
    }

    fn put_base_and_index<'t>(&self, address: &DecodedAddress, text: &'t mut Vec<u8>) -> &'t mut Vec<u8> {
        let is_att = self.syntax == Syntax::Att;
        if let Some(base) = address.base {
            self.put_register_name(text, base);
        }
        let Some(index) = address.index else { return text };
        if is_att || address.base.is_some() {
            text.put(if is_att { "," } else { "+" });
        }
        self.put_register_name(text, index);
        if address.address_size != 2 {
            text.put([if is_att { b',' } else { b'*' }, b'0' + address.scale]);
        }
        text
    }
}
