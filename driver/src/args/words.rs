//! The words of a response file.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

use anyhow::{Result, ensure};

/// Splits at blanks. Unlike in a shell, a backslash escapes inside both kinds of quote and `#` is plain.
pub fn split(text: &[u8]) -> Result<Vec<OsString>> {
    ensure!(!text.contains(&0), "the file holds zero bytes; if it is UTF-16, save it as UTF-8");
    let mut bytes = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).iter().copied();
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    let mut quote = None;
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (b'\\', _) => word.get_or_insert_default().extend(bytes.next()),
            (_, Some(open)) if byte == open => quote = None,
            (b'"' | b'\'', None) => {
                quote = Some(byte);
                word.get_or_insert_default();
            }
            (_, None) if byte.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    Ok(words.into_iter().chain(word).map(OsString::from_vec).collect())
}

#[test]
fn quotes_and_backslashes_group_words() {
    let words = split(b"\xef\xbb\xbf-DA='b c'\r\n\"\" d\\ e #f '\\''").unwrap();
    assert_eq!(words, ["-DA=b c", "", "d e", "#f", "'"]);
}
