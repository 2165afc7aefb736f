//! The tables through which the loader finds a dynamic symbol by its name.

use rcc_elf::{Class, word_bytes};

use super::symbols::DynamicSymbols;

/// The Bloom filter has this many bits for each symbol, and takes its second one from this far up the hash.
const FILTER_BITS: usize = 12;
const FILTER_SHIFT: u32 = 26;

pub fn gnu_table(symbols: &DynamicSymbols, class: Class) -> Vec<u8> {
    let (defined, first) = (&symbols.all[symbols.import_count..], symbols.import_count as u32 + 1);
    let bits = class.word_size() as usize * 8;
    let filter_words = (defined.len() * FILTER_BITS / bits).next_power_of_two();
    let mut filter = vec![0_u8; filter_words * bits / 8];
    let mut buckets = vec![0; symbols.bucket_count as usize];
    let mut chains = Vec::with_capacity(defined.len());
    for chain in defined.chunk_by(|a, b| a.hash % symbols.bucket_count == b.hash % symbols.bucket_count) {
        buckets[(chain[0].hash % symbols.bucket_count) as usize] = first + chains.len() as u32;
        for (position, symbol) in chain.iter().enumerate() {
            let word = symbol.hash as usize / bits % filter_words;
            for bit in
                [symbol.hash, symbol.hash >> FILTER_SHIFT].map(|hash| word * bits + hash as usize % bits)
            {
                filter[bit / 8] |= 1 << (bit % 8);
            }
            chains.push(symbol.hash & !1 | u32::from(position + 1 == chain.len()));
        }
    }
    let header = [symbols.bucket_count, first, filter_words as u32, FILTER_SHIFT];
    [word_bytes(header), filter, word_bytes(buckets), word_bytes(chains)].concat()
}

pub fn sysv_table(symbols: &DynamicSymbols) -> Vec<u8> {
    let mut buckets = vec![0; (symbols.all.len() / 2) | 1];
    let mut chains = vec![0];
    for (symbol, index) in symbols.all.iter().zip(1..) {
        let bucket = object::elf::hash(symbol.name) as usize % buckets.len();
        chains.push(std::mem::replace(&mut buckets[bucket], index));
    }
    word_bytes([buckets.len() as u32, chains.len() as u32].into_iter().chain(buckets).chain(chains))
}
