//! The names of the registers.

use super::form::{Class, Oddity, Register};

pub fn all() -> Vec<(String, Register)> {
    use Class::*;
    use Oddity::*;
    let listed = [
        (R8, Plain, 0, "al cl dl bl"),
        (R8, HighByte, 4, "ah ch dh bh"),
        (R8, NeedsRex, 0, "axl cxl dxl bxl spl bpl sil dil"),
        (R16, Plain, 0, "ax cx dx bx sp bp si di"),
        (R32, Plain, 0, "eax ecx edx ebx esp ebp esi edi"),
        (R64, Plain, 0, "rax rcx rdx rbx rsp rbp rsi rdi"),
        (R32, InstructionPointer, 5, "eip"),
        (R64, InstructionPointer, 5, "rip"),
        (R32, NoIndex, 4, "eiz"),
        (R64, NoIndex, 4, "riz"),
        (Segment, Plain, 0, "es cs ss ds fs gs"),
        (Segment, Flat, 6, "flat"),
        (Stack, Plain, 0, "st"),
    ];
    let numbered = [
        (R8, "r#b", 8..32),
        (R16, "r#w", 8..32),
        (R32, "r#d", 8..32),
        (R64, "r#", 8..32),
        (Xmm, "xmm#", 0..32),
        (Ymm, "ymm#", 0..32),
        (Zmm, "zmm#", 0..32),
        (Mmx, "mm#", 0..8),
        (Mask, "k#", 0..8),
        (Stack, "st(#)", 1..8),
        (Control, "cr#", 0..16),
        (Debugging, "dr#", 0..16),
        (Debugging, "db#", 0..16),
        (Test, "tr#", 0..8),
        (Bound, "bnd#", 0..4),
        (Tile, "tmm#", 0..8),
    ];
    let listed = listed.into_iter().flat_map(|(class, oddity, first, names)| {
        names
            .split(' ')
            .zip(first..)
            .map(move |(name, number)| (name.into(), Register { class, number, oddity }))
    });
    let numbered = numbered.into_iter().flat_map(|(class, pattern, numbers)| {
        numbers.map(move |number: u8| {
            (pattern.replace('#', &number.to_string()), Register { class, number, oddity: Plain })
        })
    });
    listed.chain(numbered).collect()
}
