//! Numbers on command lines.

/// Reads an integer as C writes it, with an optional sign. Values up to 2^64 wrap.
pub fn parse(text: &str) -> Option<i64> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text).to_ascii_lowercase();
    let magnitude = match digits.split_at_checked(2) {
        Some(("0x", rest)) => u64::from_str_radix(rest, 16),
        Some(("0b", rest)) => u64::from_str_radix(rest, 2),
        _ => u64::from_str_radix(&digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    let value = magnitude.ok()?.cast_signed();
    Some(if text.starts_with('-') { value.wrapping_neg() } else { value })
}
