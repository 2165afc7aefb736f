//! Case-blind lookup of mnemonics and directives, in hash tables built at compile time.

use wide::u8x16;

/// A word folded to lower case and packed into integers, so that comparing two takes no loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Keyword {
    head: [u8; 16],
    /// The bytes after the first 16, mixed with the length. Exact for words of up to 23 bytes.
    tail: u64,
}

const LONGEST: usize = 32;
const FREE: u16 = u16::MAX;

/// Setting this bit lowers a letter's case, and makes no two name characters alike otherwise.
const LOWER_CASE: u8 = 0x20;

/// The 16 bytes from `16 - n` on keep the first `n` bytes of a vector.
static MASKS: [u8; 32] = {
    let mut masks = [0; 32];
    masks.split_at_mut(16).0.copy_from_slice(&[u8::MAX; 16]);
    masks
};

impl Keyword {
    pub const fn new(word: &[u8]) -> Self {
        let (mut head, mut tail) = ([0; 16], word.len() as u64);
        let mut index = 0;
        while index < word.len() {
            let byte = word[index] | LOWER_CASE;
            if index < 16 {
                head[index] = byte;
            } else {
                tail = tail.rotate_left(8) ^ byte as u64;
            }
            index += 1;
        }
        Keyword { head, tail }
    }

    /// The keyword for the first `length` bytes of `text`. The bytes after them let it load a whole vector.
    #[inline(always)]
    pub fn at(text: &[u8], length: usize) -> Self {
        match text.first_chunk() {
            Some(chunk) if length < 16 => Keyword::in_chunk(chunk, length),
            _ => Keyword::new(&text[..length]),
        }
    }

    /// The keyword for the first `length` bytes, which are fewer than 16.
    #[inline(always)]
    fn in_chunk(chunk: &[u8; 16], length: usize) -> Self {
        let mask = MASKS[16 - length % 16..].first_chunk().copied().unwrap_or_default();
        let head = (u8x16::from_array(*chunk) | u8x16::splat(LOWER_CASE)) & u8x16::from_array(mask);
        Keyword { head: head.to_array(), tail: length as u64 }
    }

    /// A bit for each character that occurs.
    fn letters(self) -> u128 {
        self.head.iter().fold(1, |set, &byte| set | 1 << (byte % 128))
    }

    #[inline(always)]
    const fn hash(self, slots: usize) -> usize {
        let head = u128::from_le_bytes(self.head);
        spread((head as u64).wrapping_add(((head >> 64) as u64).rotate_left(3)), slots)
    }
}

/// A key's first slot among `slots`, a power of two.
#[inline(always)]
pub(super) const fn spread(key: u64, slots: usize) -> usize {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    // Only the top bits of a product depend on every byte.
    (key.wrapping_mul(GOLDEN_RATIO) >> (u64::BITS - slots.ilog2())) as usize
}

/// An open-addressed table of `ROWS` words. `SLOTS` is a larger power of two; [`keywords`] works both out.
pub struct Keywords<T, const ROWS: usize, const SLOTS: usize> {
    /// A row's index, or [`FREE`].
    slots: [u16; SLOTS],
    keys: [Keyword; ROWS],
    values: [T; ROWS],
}

impl<T: Copy, const ROWS: usize, const SLOTS: usize> Keywords<T, ROWS, SLOTS> {
    pub const fn new(rows: &[(&str, T)]) -> Self {
        let mut table =
            Keywords { slots: [FREE; SLOTS], keys: [Keyword::new(b""); ROWS], values: [rows[0].1; ROWS] };
        let mut row = 0;
        while row < ROWS {
            assert!(rows[row].0.len() <= LONGEST);
            table.keys[row] = Keyword::new(rows[row].0.as_bytes());
            table.values[row] = rows[row].1;
            let mut slot = table.keys[row].hash(SLOTS);
            while table.slots[slot % SLOTS] != FREE {
                slot += 1;
            }
            table.slots[slot % SLOTS] = row as u16;
            row += 1;
        }
        table
    }

    #[inline(always)]
    pub fn get(&self, key: Keyword) -> Option<T> {
        self.find(key).copied()
    }

    #[inline(always)]
    pub fn find(&self, key: Keyword) -> Option<&T> {
        let mut slot = key.hash(SLOTS);
        loop {
            let row = usize::from(self.slots[slot % SLOTS]);
            if *self.keys.get(row)? == key {
                return Some(&self.values[row]);
            }
            std::hint::cold_path();
            slot += 1;
        }
    }

    pub fn closest(&self, word: &[u8]) -> Option<String> {
        closest(word, self.keys.iter().copied())
    }
}

/// Whether `word` is in a list that blanks part. It is slow, but needs no table.
pub fn is_among(list: &str, word: &[u8]) -> bool {
    list.split(' ').any(|known| known.as_bytes().eq_ignore_ascii_case(word))
}

/// The one of `keys` that `word` is most likely a misspelling of.
pub fn closest(word: &[u8], keys: impl Iterator<Item = Keyword>) -> Option<String> {
    let word = String::from_utf8_lossy(word).to_lowercase();
    let (key, most) = (Keyword::new(word.as_bytes()), word.len().div_ceil(5));
    // A file can have thousands of bad words, so most names are ruled out by their length and letters.
    let is_near = |other: &Keyword| {
        other.tail <= 16
            && (other.tail as usize).abs_diff(word.len()) <= most
            && (other.letters() ^ key.letters()).count_ones() as usize <= 2 * most
    };
    let spelt = keys.filter(is_near).map(|key| {
        let bytes = &key.head[..key.tail as usize];
        String::from_utf8_lossy(bytes).replace(char::from(b'_' | LOWER_CASE), "_")
    });
    let scored = spelt.map(|known| (strsim::osa_distance(&word, &known), known));
    let close = scored.filter(|(distance, _)| word.len() > 2 && (1..=most).contains(distance));
    close
        .min_by_key(|(distance, known)| (*distance, known.len().abs_diff(word.len())))
        .map(|(_, known)| known)
}

/// Declares a static [`Keywords`] table from a slice of `(word, value)` rows.
macro_rules! keywords {
    ($(#[$doc:meta])* $visibility:vis static $name:ident: $value:ty = $rows:expr) => {
        $(#[$doc])*
        $visibility static $name: $crate::syntax::Keywords<
            $value,
            { <[(&str, $value)]>::len($rows) },
            { (3 * <[(&str, $value)]>::len($rows)).next_power_of_two() },
        > = $crate::syntax::Keywords::new($rows);
    };
}

pub(crate) use keywords;

impl<'t> super::Cursor<'t> {
    /// The next word, and the key to look it up by.
    #[inline(always)]
    pub fn keyword(&mut self) -> (&'t [u8], Keyword) {
        self.next();
        self.keyword_here()
    }

    #[inline(always)]
    pub fn keyword_here(&mut self) -> (&'t [u8], Keyword) {
        if let Some((word, chunk)) = self.take_short_name() {
            return (word, Keyword::in_chunk(chunk, word.len()));
        }
        std::hint::cold_path();
        let word = self.take_long_name();
        // A word that is too long for any table needs only enough of itself to differ from them all.
        (word, Keyword::new(&word[..word.len().min(LONGEST + 1)]))
    }
}

/// The word that opens a statement.
pub struct Word<'t> {
    pub text: &'t [u8],
    pub key: Keyword,
    /// Its position.
    pub start: usize,
}

impl<'t> Word<'t> {
    #[inline(always)]
    pub fn take(cursor: &mut super::Cursor<'t>) -> Self {
        let start = cursor.position();
        let (text, key) = cursor.keyword_here();
        Word { text, key, start }
    }
}
