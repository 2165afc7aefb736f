//! The object that GNU's tools make of a file in no format, with `ld -b binary` or `objcopy -I binary`.

use object::elf;

use crate::{ElfSymbol, Home};

/// `_binary_NAME_start`, `_end` and `_size`, for a file of `size` bytes that fills `section`.
pub fn embedding_symbols(path: &[u8], section: u32, size: u64) -> [(Vec<u8>, ElfSymbol); 3] {
    let stem =
        Vec::from_iter(path.iter().map(|&byte| if byte.is_ascii_alphanumeric() { byte } else { b'_' }));
    let symbol = |suffix: &str, home, value| {
        let name = [b"_binary_", &stem[..], suffix.as_bytes()].concat();
        (name, ElfSymbol { binding: elf::STB_GLOBAL, home, value, ..Default::default() })
    };
    [
        symbol("_start", Home::Section(section), 0),
        symbol("_end", Home::Section(section), size),
        symbol("_size", Home::Absolute, size),
    ]
}
