//! Dependency files for make.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// The rule `target: prerequisites`.
pub fn rule(target: &Path, prerequisites: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<u8> {
    let mut text = quote(target, b'%');
    text.push(b':');
    for path in prerequisites {
        text.push(b' ');
        text.extend(quote(path.as_ref(), b'|'));
    }
    text.push(b'\n');
    text
}

/// Writes a path so that make reads it as one name. `special` has a meaning only on this side of the colon.
fn quote(path: &Path, special: u8) -> Vec<u8> {
    let mut text = Vec::new();
    for &byte in path.as_os_str().as_bytes() {
        match byte {
            b'$' => text.extend(b"$$"),
            // These would start a recipe or an assignment, which make looks for before it expands a line.
            b';' => text.extend(br"$(strip \;)"),
            b'=' => text.extend(b"$(strip =)"),
            _ if byte == special || b" \t\n#:*?[".contains(&byte) => {
                // Backslashes are special only before such a character.
                let backslashes = text.iter().rev().take_while(|&&byte| byte == b'\\').count();
                text.extend(std::iter::repeat_n(b'\\', backslashes + 1).chain([byte]));
            }
            _ => text.push(byte),
        }
    }
    text
}
