//! `-s`: the bytes of each section.

use rcc_elf::SectionFlags;

use super::Dump;
use crate::text::{Text, hex_digits};

const BYTES_A_LINE: usize = 16;

impl Dump<'_> {
    pub(super) fn contents(&self, text: &mut Vec<u8>) {
        for (_, section) in self.chosen_sections() {
            let offsets = self.options.offsets_in(section);
            if offsets.is_empty() {
                continue;
            }
            let address = |offset: usize| section.address.wrapping_add(offset as u64);
            let width = hex_digits(address(offsets.end - 1)).max(4);
            text.put("Contents of section ").name(&section.name).put(":\n");
            if section.has(SectionFlags::COMPRESSED) {
                text.put(" NOTE: This section is compressed, but its contents have NOT been expanded for this dump.\n");
            }
            for (offset, line) in
                offsets.clone().step_by(BYTES_A_LINE).zip(section.bytes[offsets].chunks(BYTES_A_LINE))
            {
                text.put(" ").hex(address(offset), width);
                for at in 0..BYTES_A_LINE {
                    text.blanks(usize::from(at % 4 == 0));
                    match line.get(at) {
                        Some(&byte) => text.hex(byte.into(), 2),
                        None => text.blanks(2),
                    };
                }
                text.blanks(2).ascii(line).blanks(BYTES_A_LINE - line.len()).put("\n");
            }
        }
    }
}
