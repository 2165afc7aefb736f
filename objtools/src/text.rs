//! Appends the pieces of a listing to bytes. Names need not be UTF-8, and `write!` is too slow for a
//! number on each of a million lines.

pub trait Text {
    fn put(&mut self, text: impl AsRef<[u8]>) -> &mut Self;

    /// At least `width` hexadecimal digits.
    fn hex(&mut self, value: u64, width: usize) -> &mut Self;

    /// `0x` and the digits.
    fn number(&mut self, value: u64) -> &mut Self {
        self.put("0x").hex(value, 1)
    }

    fn blanks(&mut self, count: usize) -> &mut Self;

    /// `text`, then blanks up to `width`.
    fn column(&mut self, text: impl AsRef<[u8]>, width: usize) -> &mut Self {
        self.put(&text).blanks(width.saturating_sub(text.as_ref().len()))
    }

    /// A name from a file, with `^X` for each control character so that it cannot drive the terminal.
    fn name(&mut self, name: &[u8]) -> &mut Self {
        for piece in name.split_inclusive(u8::is_ascii_control) {
            match piece.split_last() {
                Some((last, rest)) if last.is_ascii_control() => self.put(rest).put([b'^', last ^ 0x40]),
                _ => self.put(piece),
            };
        }
        self
    }

    /// Each byte, or a dot if it cannot be printed.
    fn ascii(&mut self, bytes: &[u8]) -> &mut Self {
        bytes
            .iter()
            .fold(self, |text, &byte| text.put([if matches!(byte, b' '..=b'~') { byte } else { b'.' }]))
    }

    fn format(&mut self, arguments: std::fmt::Arguments) -> &mut Self {
        self.put(arguments.to_string())
    }
}

impl Text for Vec<u8> {
    fn put(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.extend_from_slice(text.as_ref());
        self
    }

    fn hex(&mut self, value: u64, width: usize) -> &mut Self {
        let width = width.clamp(hex_digits(value), 16);
        self.extend((0..width).rev().map(|index| b"0123456789abcdef"[(value >> (4 * index)) as usize & 15]));
        self
    }

    fn blanks(&mut self, count: usize) -> &mut Self {
        self.resize(self.len() + count, b' ');
        self
    }
}

pub fn hex_digits(value: u64) -> usize {
    (value | 1).ilog2() as usize / 4 + 1
}
