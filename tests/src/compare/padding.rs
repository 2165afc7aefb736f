//! Recognises x86 no-op padding whose bytes differ only because GNU as changed its no-ops between releases.
//!
//! Both sides must be exactly what some release writes for the same extent and the same kind of no-op.

use std::sync::LazyLock;

/// How one release of GNU as pads.
struct Release {
    /// For each family (16-bit, 32-bit `lea`, long `nop`), one no-op of each size from 1 up.
    families: [&'static [&'static [u8]]; 3],
    /// After data, the first byte is a `nop`.
    has_leading_nop: bool,
    /// The one shorter no-op precedes the longest ones.
    has_remainder_first: bool,
}

#[rustfmt::skip]
const LONG: &[&[u8]] = &[
    b"\x90", b"\x66\x90", b"\x0f\x1f\0", b"\x0f\x1f\x40\0", b"\x0f\x1f\x44\0\0", b"\x66\x0f\x1f\x44\0\0",
    b"\x0f\x1f\x80\0\0\0\0", b"\x0f\x1f\x84\0\0\0\0\0", b"\x66\x0f\x1f\x84\0\0\0\0\0",
    b"\x66\x2e\x0f\x1f\x84\0\0\0\0\0", b"\x66\x66\x2e\x0f\x1f\x84\0\0\0\0\0",
];

#[rustfmt::skip]
const FAMILIES_OF_2_40: [&[&[u8]]; 3] = [
    &[b"\x90", b"\x66\x90", b"\x8d\x74\0", b"\x8d\xb4\0\0"],
    &[b"\x90", b"\x66\x90", b"\x8d\x76\0", b"\x8d\x74\x26\0", b"\x8d\x74\x26\0\x90", b"\x8d\xb6\0\0\0\0", b"\x8d\xb4\x26\0\0\0\0"],
    LONG,
];

#[rustfmt::skip]
const LATER_FAMILIES: [&[&[u8]]; 3] = [
    &[b"\x90", b"\x89\xf6", b"\x8d\x74\0", b"\x8d\xb4\0\0", b"\x2e\x8d\xb4\0\0"],
    &[
        b"\x90", b"\x66\x90", b"\x8d\x76\0", b"\x8d\x74\x26\0", b"\x2e\x8d\x74\x26\0", b"\x8d\xb6\0\0\0\0",
        b"\x8d\xb4\x26\0\0\0\0", b"\x2e\x8d\xb4\x26\0\0\0\0",
    ],
    LONG,
];

/// 2.40; then 2.44 and 2.47, each after an instruction and after data.
const RELEASES: [Release; 5] = [
    Release { families: FAMILIES_OF_2_40, has_leading_nop: false, has_remainder_first: false },
    Release { families: LATER_FAMILIES, has_leading_nop: false, has_remainder_first: false },
    Release { families: LATER_FAMILIES, has_leading_nop: true, has_remainder_first: false },
    Release { families: LATER_FAMILIES, has_leading_nop: false, has_remainder_first: true },
    Release { families: LATER_FAMILIES, has_leading_nop: true, has_remainder_first: true },
];

/// For each family, the count of longest no-ops above which the padding starts with a jump.
const MAX_COUNTS: [usize; 3] = [2, 2, 7];
/// Longer padding starts with a near jump, which gives its length.
const MAX_SHORT_LENGTH: usize = 131;
/// Two releases' bytes for the same padding differ within this distance of its start.
const MAX_COMMON_PREFIX: usize = 24;

type Variants = [Vec<u8>; RELEASES.len()];

/// The variants of each family and short length, the longest first.
static SHORT_PADDINGS: LazyLock<Vec<Variants>> =
    LazyLock::new(|| (2..=MAX_SHORT_LENGTH).rev().flat_map(generate_all_variants).collect());

fn generate_all_variants(length: usize) -> [Variants; 3] {
    [0, 1, 2].map(|family| RELEASES.each_ref().map(|release| generate_padding(release, family, length)))
}

fn generate_padding(release: &Release, family: usize, length: usize) -> Vec<u8> {
    let no_ops = release.families[family];
    let mut bytes = if release.has_leading_nop { vec![0x90] } else { Vec::new() };
    let remaining = length - bytes.len();
    if remaining / no_ops.len() > MAX_COUNTS[family] {
        if let Ok(offset) = i8::try_from(remaining - 2) {
            bytes.extend([0xeb, offset as u8]);
        } else {
            bytes.extend_from_slice(if family == 0 { b"\x66\xe9" } else { b"\xe9" });
            bytes.extend(((length - bytes.len() - 4) as u32).to_le_bytes());
        }
    }
    let remaining = length - bytes.len();
    let longest = no_ops[no_ops.len() - 1].repeat(remaining / no_ops.len());
    let remainder = (remaining % no_ops.len()).checked_sub(1).map_or(&[][..], |index| no_ops[index]);
    let tail = if release.has_remainder_first { [remainder, &longest] } else { [&longest, remainder] };
    [&bytes, tail[0], tail[1]].concat()
}

/// The length of the padding at the start of `bytes`, if it has a near jump that stays inside `bytes`.
fn read_jump_extent(bytes: &[u8]) -> Option<usize> {
    let opcode_index = bytes.iter().take(3).position(|&byte| byte == 0xe9)?;
    let offset = u32::from_le_bytes(*bytes[opcode_index + 1..].first_chunk()?);
    Some(opcode_index + 5 + offset as usize).filter(|&length| length <= bytes.len())
}

/// The end of the padding that explains why `a` and `b` differ at `offset`, if there is one.
pub fn find_padding_end(a: &[u8], b: &[u8], offset: usize) -> Option<usize> {
    let find_end_from = |start: usize| {
        let sides = [&a[start..], &b[start..]];
        let long_paddings = read_jump_extent(sides[0]).map(generate_all_variants);
        let matches_both = |variants: &&Variants| {
            sides.iter().all(|side| variants.iter().any(|bytes| side.starts_with(bytes)))
        };
        let variants = long_paddings.iter().flatten().chain(&*SHORT_PADDINGS).find(matches_both)?;
        Some(start + variants[0].len()).filter(|&end| end > offset)
    };
    (offset.saturating_sub(MAX_COMMON_PREFIX)..=offset).rev().find_map(find_end_from)
}
