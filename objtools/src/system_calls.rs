//! Recognises x86-64 objects that were assembled from source for i386.

use iced_x86::{Code, Decoder, DecoderOptions};
use object::elf;
use rcc_elf::{ElfFile, SectionFlags};

/// `int $0x80`, which enters Linux with i386's call numbers and 32-bit pointers.
const I386_SYSTEM_CALL: [u8; 2] = [0xcd, 0x80];

pub fn has_i386_system_call(object: &[u8]) -> bool {
    let Ok(file) = ElfFile::parse(object) else { return false };
    let code_sections = file.sections().filter(|(_, header)| header.flags.contains(SectionFlags::CODE));
    let mut contents = code_sections.filter_map(|(_, header)| file.contents(&header).ok());
    file.machine == elf::EM_X86_64 && contents.any(decodes_to_system_call)
}

/// The same two bytes can be part of an immediate or a displacement.
fn decodes_to_system_call(code: &[u8]) -> bool {
    if !code.array_windows().any(|pair| *pair == I386_SYSTEM_CALL) {
        return false;
    }
    let mut instructions = Decoder::new(64, code, DecoderOptions::NONE).into_iter();
    instructions.any(|instruction| instruction.code() == Code::Int_imm8 && instruction.immediate8() == 0x80)
}
