//! String and symbol tables under construction.

use super::Encoder;
use crate::{Class, ElfSymbol};

pub struct StringTable(pub Vec<u8>);

impl Default for StringTable {
    fn default() -> Self {
        Self(vec![0])
    }
}

impl StringTable {
    #[inline]
    pub fn add(&mut self, text: &[u8]) -> u32 {
        if text.is_empty() {
            return 0;
        }
        let offset = self.0.len() as u32;
        self.0.extend_from_slice(text);
        self.0.push(0);
        offset
    }
}

/// It starts with the null symbol. Local symbols must be added before the others.
pub struct SymbolTableBuilder {
    class: Class,
    count: u32,
    /// `.symtab` and `.strtab`.
    pub records: Vec<u8>,
    pub names: StringTable,
    /// The sections whose indexes are too large for their symbols' records, by symbol.
    extended: Vec<(u32, u32)>,
}

impl SymbolTableBuilder {
    pub fn new(class: Class) -> Self {
        let records = vec![0; class.symbol_size() as usize];
        Self { class, count: 1, records, names: StringTable::default(), extended: Vec::new() }
    }

    /// The index of the next symbol.
    pub fn count(&self) -> u32 {
        self.count
    }

    /// Returns the symbol's index.
    #[inline]
    pub fn add(&mut self, name: &[u8], symbol: ElfSymbol) -> u32 {
        let index = self.count;
        self.count += 1;
        Encoder::new(self.class, &mut self.records)
            .symbol(&ElfSymbol { name: self.names.add(name), ..symbol });
        self.extended.extend(symbol.home.extended_index().map(|section| (index, section)));
        index
    }

    /// `.symtab_shndx`, if any symbol needs it.
    pub fn extended_indexes(&self) -> Option<Vec<u8>> {
        (!self.extended.is_empty()).then(|| {
            let mut words = vec![[0; 4]; self.count as usize];
            for &(symbol, section) in &self.extended {
                words[symbol as usize] = section.to_le_bytes();
            }
            words.into_flattened()
        })
    }
}
