//! Cortex-A8 erratum 657417. A 32-bit Thumb branch may go astray if it spans two 4 KiB pages, follows a 32-bit
//! instruction that is no branch, and targets the first page. The workaround sends it through a stub in a later page.

use super::encoding::{Encoding, Exchange};
use crate::arch::{Destination, ErratumPatch};

const BRANCH: Encoding = Encoding::ThumbBranch { exchange: Exchange::Blx, is_long: true };
const CONDITIONAL_BRANCH: Encoding = Encoding::ThumbConditional(Exchange::Blx);
/// `b.w`, and ARM's `b`.
const THUMB_JUMP: u32 = 0x9000_f000;
const ARM_JUMP: u32 = 0xea00_0000;

fn is_32_bit_instruction(code: &[u8]) -> bool {
    code.get(1).is_some_and(|&high_byte| high_byte >= 0xe8)
}

fn decode_branch(code: &[u8]) -> Option<Encoding> {
    let word = u32::from_le_bytes(*code.first_chunk()?);
    match word & 0xd000_f800 {
        0x9000_f000 | 0xc000_f000 | 0xd000_f000 => Some(BRANCH),
        0x8000_f000 if word & 0x380 != 0x380 => Some(CONDITIONAL_BRANCH),
        _ => None,
    }
}

pub fn find_branch(
    code: &[u8],
    offset: usize,
    find_code_start: &dyn Fn() -> Option<usize>,
) -> Option<Encoding> {
    let encoding = decode_branch(code.get(offset..)?)?;
    let previous_offset = offset.checked_sub(4)?;
    if !is_32_bit_instruction(&code[previous_offset..]) || decode_branch(&code[previous_offset..]).is_some() {
        return None;
    }
    // Only decoding from a known start tells where instructions begin.
    let mut cursor = find_code_start()?;
    while cursor < previous_offset {
        cursor += if is_32_bit_instruction(&code[cursor..]) { 4 } else { 2 };
    }
    (cursor == previous_offset).then_some(encoding)
}

/// `word`, a branch at `address`, made to lead to `target`.
fn encode_branch(encoding: Encoding, word: u32, address: u64, target: u64) -> Option<[u8; 4]> {
    let pc_lead = if matches!(encoding, Encoding::Branch(_)) { 8 } else { 4 };
    let distance = target.wrapping_sub(address).wrapping_sub(pc_lead) as i32;
    let mut bytes = word.to_le_bytes();
    encoding.store(&mut bytes, distance, Destination { from: address, ..Default::default() }).ok()?;
    Some(bytes)
}

pub fn encode_patch(branch: [u8; 4], address: u64, stub_address: u64) -> Option<ErratumPatch> {
    let encoding = decode_branch(&branch)?;
    let word = u32::from_le_bytes(branch);
    let is_to_thumb = encoding.goes_to_thumb(word);
    let pc = if is_to_thumb { address + 4 } else { (address + 4) & !3 };
    let target = pc.wrapping_add_signed(encoding.addend(&branch)?.into());
    let (new_word, stub) = if encoding == CONDITIONAL_BRANCH {
        // An unconditional branch reaches farther. The stub is `b<cond> 1f; b.w next; 1: b.w target`.
        let condition = (word >> 6 & 0xf) as u8;
        let not_taken = encode_branch(BRANCH, THUMB_JUMP, stub_address + 2, address + 4)?;
        let taken = encode_branch(BRANCH, THUMB_JUMP, stub_address + 6, target)?;
        (THUMB_JUMP, [&[0x01, 0xd0 | condition][..], &not_taken, &taken].concat())
    } else if is_to_thumb {
        (word, encode_branch(BRANCH, THUMB_JUMP, stub_address, target)?.into())
    } else {
        (word, encode_branch(Encoding::Branch(Exchange::Blx), ARM_JUMP, stub_address, target)?.into())
    };
    let branch = encode_branch(BRANCH, new_word, address, stub_address)?;
    Some(ErratumPatch { target, branch, stub, mark: if is_to_thumb { "$t" } else { "$a" } })
}
