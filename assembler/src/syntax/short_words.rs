//! Case-blind lookup of words that fit in an integer, such as registers. Most operands are one of these.

use super::keywords::spread;
use super::{Cursor, is_name_part};

const SHORTEST: usize = 2;
/// No folded word has this character.
const FREE: u64 = b'@' as u64;
/// What keeps a word of each length.
static MASKS: [u64; 8] =
    [0, 0xff, 0xffff, 0xff_ffff, 0xffff_ffff, 0xff_ffff_ffff, 0xffff_ffff_ffff, u64::MAX >> 8];

/// An open-addressed table of words of two to seven bytes. [`short_words`] works out `SLOTS`.
pub struct ShortWords<T, const SLOTS: usize>([(u64, T); SLOTS]);

/// Lowers the case of eight characters, and makes no other two name characters alike.
#[inline(always)]
const fn folded(bytes: u64) -> u64 {
    bytes | (bytes & 0x4040_4040_4040_4040) >> 1
}

impl<T: Copy, const SLOTS: usize> ShortWords<T, SLOTS> {
    pub const fn new(mut rows: &[(&str, T)]) -> Self {
        let mut slots = [(FREE, rows[0].1); SLOTS];
        while let [(word, value), rest @ ..] = rows {
            let mut bytes = [0; 8];
            assert!(SHORTEST <= word.len() && word.len() < bytes.len());
            bytes.split_at_mut(word.len()).0.copy_from_slice(word.as_bytes());
            let key = folded(u64::from_le_bytes(bytes));
            let mut slot = spread(key, SLOTS);
            while slots[slot % SLOTS].0 != FREE {
                slot += 1;
            }
            slots[slot % SLOTS] = (key, *value);
            rows = rest;
        }
        ShortWords(slots)
    }

    /// Reads the word under the cursor, if it is one of these.
    #[inline(always)]
    pub fn take(&self, cursor: &mut Cursor) -> Option<&T> {
        self.take_made_of(is_name_part, cursor)
    }

    /// The same, for a word that ends at the first byte that is not `is_part`.
    #[inline(always)]
    pub fn take_made_of(&self, is_part: impl Fn(u8) -> bool, cursor: &mut Cursor) -> Option<&T> {
        let bytes: [u8; 8] = cursor.chunk();
        // If the word is shorter than any, its key takes in other characters and so matches nothing.
        let length = (SHORTEST..bytes.len()).find(|&at| !is_part(bytes[at]))?;
        let key = folded(u64::from_le_bytes(bytes)) & MASKS[length];
        let mut slot = spread(key, SLOTS);
        while self.0[slot].0 != key {
            if self.0[slot].0 == FREE {
                return None;
            }
            slot = (slot + 1) % SLOTS;
        }
        cursor.advance(length);
        Some(&self.0[slot].1)
    }
}

/// Declares a static [`ShortWords`] table from a slice of `(word, value)` rows.
macro_rules! short_words {
    ($visibility:vis static $name:ident: $value:ty = $rows:expr) => {
        $visibility static $name: $crate::syntax::ShortWords<
            $value,
            { (3 * <[(&str, $value)]>::len($rows) / 2 + 1).next_power_of_two() },
        > = $crate::syntax::ShortWords::new($rows);
    };
}

pub(crate) use short_words;
