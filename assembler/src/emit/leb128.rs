//! LEB128, DWARF's numbers of seven bits to the byte.

/// The fewest bytes that hold `value`.
#[inline]
pub fn leb128_size(value: i128, is_signed: bool) -> usize {
    let magnitude = if value < 0 { !value } else { value };
    let bits = i128::BITS - magnitude.leading_zeros() + u32::from(is_signed);
    bits.div_ceil(7).max(1) as usize
}

/// Appends `value` in exactly `size` bytes, which may be more than it needs.
#[inline]
pub fn write_leb128(bytes: &mut Vec<u8>, mut value: i128, size: usize) {
    for _ in 1..size {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8 & 0x7f);
}
