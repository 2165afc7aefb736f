//! A hash table for keys that live elsewhere and whose hashes are known early. Unlike a library's table, it tells
//! where a hash leads, so that the lookups of a batch can wait for memory together.

use rcc_common::prefetch;

pub struct HashIndex<V> {
    /// A power of two of them, at most two thirds full. A value is in the first free one from its hash on.
    slots: Vec<Option<(u32, V)>>,
    len: usize,
}

impl<V: Copy> Default for HashIndex<V> {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl<V: Copy> HashIndex<V> {
    pub fn with_capacity(count: usize) -> Self {
        Self { slots: vec![None; (count + count / 2 + 1).next_power_of_two()], len: 0 }
    }

    #[inline]
    pub fn reserve(&mut self, additional: usize) {
        let count = self.len + additional;
        if count + count / 2 >= self.slots.len() {
            self.grow(count);
        }
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        let mut old = std::mem::replace(self, Self::with_capacity(count));
        // A run that wraps around the end must keep its order, or the first match would depend on the table's size.
        let free = old.slots.iter().position(Option::is_none).unwrap_or(0);
        old.slots.rotate_left(free);
        old.slots
            .into_iter()
            .flatten()
            .for_each(|(hash, value)| _ = self.find_or_insert(hash, |_| false, value));
    }

    #[inline(always)]
    fn position(&self, hash: usize) -> usize {
        hash & (self.slots.len() - 1)
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u32) {
        prefetch::first(&self.slots[self.position(hash as usize)]);
    }

    /// The values that have this hash, in the order in which they came.
    #[inline(always)]
    pub fn candidates(&self, hash: u32) -> impl Iterator<Item = V> {
        let slots = (hash as usize..).map_while(|at| self.slots[self.position(at)]);
        slots.filter(move |&(own, _)| own == hash).map(|(_, value)| value)
    }

    /// The first value with this hash that `is_it` takes. If there is none, adds `new`.
    #[inline(always)]
    pub fn find_or_insert(&mut self, hash: u32, is_it: impl Fn(V) -> bool, new: V) -> Option<V> {
        self.reserve(1);
        let mut at = self.position(hash as usize);
        while let Some((own, value)) = self.slots[at] {
            if own == hash && is_it(value) {
                return Some(value);
            }
            at = self.position(at + 1);
        }
        self.slots[at] = Some((hash, new));
        self.len += 1;
        None
    }
}

#[cfg(test)]
mod tests {
    use super::HashIndex;

    #[test]
    fn values_that_share_a_hash_keep_their_order_across_the_end() {
        let mut index = HashIndex::default();
        for value in 0..100 {
            index.find_or_insert(u32::MAX, |_| false, value);
            assert!(index.candidates(u32::MAX).eq(0..=value));
        }
    }

    #[test]
    fn values_survive_growth_and_shared_hashes() {
        let hash = |value: u32| (value / 3).wrapping_mul(0x9e37_79b9);
        let mut index = HashIndex::default();
        for round in 0..2 {
            for value in 0..3000 {
                let found = index.find_or_insert(hash(value), |other| other == value, value);
                assert_eq!(found, (round == 1).then_some(value));
            }
        }
        assert!((0..3000).all(|value| index.candidates(hash(value)).count() == 3));
        assert_eq!(index.candidates(hash(3000)).next(), None);
    }
}
