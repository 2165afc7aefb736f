//! Packs relative relocations for `.relr.dyn`: an even word is an address, and an odd word is a bitmap of
//! the words that follow the last one covered.

use super::values::Placed;

/// An empty bitmap, which pads a table that may not shrink.
pub const NOTHING: u64 = 1;

pub fn pack(placed: &Placed) -> Vec<u64> {
    let sites = placed.tables.relocations.packed.iter();
    let mut addresses: Vec<_> =
        sites.map(|site| placed.address(site.section).wrapping_add(site.offset)).collect();
    addresses.sort_unstable();
    encode(&addresses, placed.program.class.word_size())
}

fn encode(addresses: &[u64], word: u64) -> Vec<u64> {
    let (reach, mut words) = ((word * 8 - 1) * word, Vec::new());
    let mut rest = addresses.iter().peekable();
    while let Some(&first) = rest.next() {
        words.push(first);
        let mut base = first.wrapping_add(word);
        loop {
            let covered = std::iter::from_fn(|| rest.next_if(|address| address.wrapping_sub(base) < reach));
            match covered.fold(NOTHING, |bitmap, address| bitmap | 2 << (address.wrapping_sub(base) / word)) {
                NOTHING => break,
                bitmap => words.push(bitmap),
            }
            base = base.wrapping_add(reach);
        }
    }
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_bitmap_covers_one_word_less_than_its_bits() {
        assert_eq!(super::encode(&[0x100, 0x104, 0x17c, 0x180, 0x400], 4), [0x100, 0x8000_0003, 3, 0x400]);
    }
}
