//! Looks a name up in a shared library's hash tables, as the dynamic loader does.

use object::elf;

use crate::{Class, read_u32};

/// The hash function of `.gnu.hash`. Taking four bytes a step shortens the chain of multiplications.
#[inline]
pub fn gnu_hash(name: &[u8]) -> u32 {
    let step = |hash: u32, &byte: &u8| hash.wrapping_mul(33).wrapping_add(byte.into());
    let (quads, rest) = name.as_chunks::<4>();
    let quad_step = |hash: u32, quad: &[u8; 4]| {
        hash.wrapping_mul(33 * 33 * 33 * 33).wrapping_add(quad.iter().fold(0, step))
    };
    rest.iter().fold(quads.iter().fold(5381, quad_step), step)
}

/// `.gnu.hash`: a Bloom filter, then buckets of chains that cover the definitions only.
pub struct GnuHash<'a> {
    class: Class,
    first_symbol: u32,
    shift: u32,
    filter: &'a [u8],
    buckets: &'a [u8],
    chains: &'a [u8],
}

impl<'a> GnuHash<'a> {
    pub fn parse(table: &'a [u8], class: Class) -> Option<Self> {
        let [bucket_count, first_symbol, filter_size, shift] = [0, 4, 8, 12].map(|at| read_u32(table, at));
        let (filter, rest) =
            table.get(16..)?.split_at_checked(filter_size? as usize * class.word_size() as usize)?;
        let (buckets, chains) = rest.split_at_checked(bucket_count? as usize * 4)?;
        let table = Self { class, first_symbol: first_symbol?, shift: shift? % 32, filter, buckets, chains };
        (filter.len().is_power_of_two() && !buckets.is_empty()).then_some(table)
    }

    /// The first symbol that the table covers, unless it is empty.
    pub fn first_symbol(&self) -> Option<u32> {
        self.buckets.iter().any(|&byte| byte != 0).then_some(self.first_symbol)
    }

    /// The first symbol with this `gnu_hash` that `accepts` takes.
    #[inline]
    pub fn find(&self, hash: u32, accepts: impl Fn(u32) -> bool) -> Option<u32> {
        let bits = self.class.word_size() as usize * 8;
        let word = hash as usize & !(bits - 1) & (self.filter.len() * 8 - 1);
        let is_set = |hash: u32| {
            let bit = word + (hash as usize & (bits - 1));
            self.filter[bit / 8] >> (bit % 8) & 1 != 0
        };
        if !is_set(hash) || !is_set(hash >> self.shift) {
            return None;
        }
        let mut index =
            read_u32(self.buckets, hash as usize % (self.buckets.len() / 4) * 4).filter(|&at| at != 0)?;
        loop {
            let entry = read_u32(self.chains, index.checked_sub(self.first_symbol)? as usize * 4)?;
            if entry | 1 == hash | 1 && accepts(index) {
                return Some(index);
            }
            index = index.checked_add(1).filter(|_| entry & 1 == 0)?;
        }
    }
}

/// `.hash`, the gABI's table.
pub struct SysvHash<'a> {
    buckets: &'a [u8],
    chains: &'a [u8],
}

impl<'a> SysvHash<'a> {
    pub fn parse(table: &'a [u8]) -> Option<Self> {
        let bucket_count = read_u32(table, 0).filter(|&count| count != 0)?;
        let (buckets, chains) = table.get(8..)?.split_at_checked(bucket_count as usize * 4)?;
        Some(Self { buckets, chains })
    }

    /// The first symbol in the chain of `name` that `accepts` takes.
    pub fn find(&self, name: &[u8], accepts: impl Fn(u32) -> bool) -> Option<u32> {
        let first = read_u32(self.buckets, elf::hash(name) as usize % (self.buckets.len() / 4) * 4);
        let chain = std::iter::successors(first, |&index| read_u32(self.chains, index as usize * 4));
        chain.take(self.chains.len()).take_while(|&index| index != 0).find(|&index| accepts(index))
    }
}
