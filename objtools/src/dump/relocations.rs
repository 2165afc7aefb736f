//! `-r` and `-R`: relocation records.

use rcc_elf::Relocation;

use super::Dump;
use crate::elf::Symbol;
use crate::names::{self, PlainVersions};
use crate::text::Text;

impl Dump<'_> {
    pub(super) fn relocations(&self, text: &mut Vec<u8>) {
        for (index, section) in self.chosen_sections() {
            let Some(table) = self.relocation_tables[index] else { continue };
            let base = if self.file.is_linked() { section.address } else { 0 };
            let records = table.relocations(self.file.machine);
            let records =
                records.map(|record| Relocation { offset: record.offset.wrapping_sub(base), ..record });
            text.put("RELOCATION RECORDS FOR [").name(&section.name).put("]:");
            self.records(text, records, &self.file.symbols);
        }
    }

    pub(super) fn dynamic_relocations(&self, text: &mut Vec<u8>) {
        if !self.dynamic.symbols.is_empty() {
            self.records(
                text.put("DYNAMIC RELOCATION RECORDS"),
                self.file.dynamic_relocations(),
                &self.dynamic.symbols,
            );
        }
    }

    fn records(&self, text: &mut Vec<u8>, records: impl Iterator<Item = Relocation>, symbols: &[Symbol]) {
        let mut records = records.peekable();
        let digits = self.file.machine.address_digits();
        match records.peek() {
            None => text.put(" (none)\n"),
            Some(_) => text.put("\n").column("OFFSET", digits).put(" TYPE              VALUE\n"),
        };
        let wanted = self.options.start_address.unwrap_or(0)..=self.options.stop_address.unwrap_or(u64::MAX);
        for record in records.filter(|record| wanted.contains(&record.offset)) {
            self.put_address(text, record.offset).put(" ").column(self.kind_name(&record), 16).blanks(2);
            self.put_referent(text, &record, symbols, digits).put("\n");
        }
        text.put("\n\n");
    }

    pub(super) fn kind_name(&self, record: &Relocation) -> &str {
        self.relocation_names.get(&record.kind.0).map_or("UNKNOWN", String::as_str)
    }

    /// The symbol, and the addend in at least `digits` digits.
    pub(super) fn put_referent<'t>(
        &self,
        text: &'t mut Vec<u8>,
        record: &Relocation,
        symbols: &[Symbol],
        digits: usize,
    ) -> &'t mut Vec<u8> {
        match symbols.get(record.symbol as usize).filter(|_| record.symbol != 0) {
            Some(symbol) => self.put_symbol(text, symbol),
            None => text.put("*ABS*"),
        };
        match record.addend.unwrap_or(0) {
            0 => text,
            addend => text.put(if addend < 0 { "-0x" } else { "+0x" }).hex(addend.unsigned_abs(), digits),
        }
    }

    pub(super) fn put_symbol<'t>(&self, text: &'t mut Vec<u8>, symbol: &Symbol) -> &'t mut Vec<u8> {
        text.name(&names::demangled(self.file.name_of(symbol), self.options.demangle));
        names::put_version(text, symbol, PlainVersions::Shown);
        text
    }
}
