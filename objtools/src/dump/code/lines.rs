//! Prints a block: its label, and for each instruction the address, bytes, text and relocations.

use rcc_elf::{Home, Relocation};

use super::labels::Label;
use super::source::Sources;
use super::{Block, Code, Disassembler, Request, Shape, little_endian};
use crate::text::{Text, hex_digits};

/// A run of this many zeros is left out, and so is a run at the end of a block that is too short to be data.
const LONG_RUN: usize = 8;
const SHORT_RUN: usize = 3;

const DATA_A_LINE: usize = 16;

impl Block<'_> {
    pub(super) fn print(
        &self,
        disassembler: &mut dyn Disassembler,
        mut sources: Option<&mut Sources>,
        text: &mut Vec<u8>,
    ) {
        let Block { code, label, .. } = *self;
        self.put_heading(text);
        let is_data = !code.options.all
            && label
                .is_some_and(|label| label.is_data() && label.address <= code.address(self.offsets.start));
        let mut relocations = &code.relocations
            [code.relocations.partition_point(|record| record.offset < self.offsets.start as u64)..];
        let (mut offset, mut instruction) = (self.offsets.start, Vec::new());
        while offset < self.offsets.end {
            let (bytes, address) = (&code.section.bytes[offset..self.offsets.end], code.address(offset));
            let zeros = code.zeros_to_skip(bytes);
            let size = if let Some(size) = zeros {
                text.put("\t...");
                size
            } else {
                sources.iter_mut().for_each(|sources| sources.show(code, label, offset, text));
                instruction.clear();
                let shape = if is_data {
                    instruction.blanks(4).ascii(&bytes[..bytes.len().min(DATA_A_LINE)]);
                    Shape { size: bytes.len().min(DATA_A_LINE), bytes_a_group: 1, bytes_a_line: DATA_A_LINE }
                } else {
                    let relocation =
                        relocations.first().filter(|record| code.takes_target_from(record, offset));
                    let put_address = &|text: &mut Vec<u8>, target| code.put_target(text, target, relocation);
                    let request = Request {
                        section: code.index,
                        code: bytes,
                        address,
                        is_relocated: relocation.is_some(),
                        put_address,
                    };
                    instruction.put(if code.options.without_bytes { "" } else { "\t" });
                    disassembler.instruction(&request, &mut instruction)
                };
                code.put_line(text, address, &bytes[..shape.size], &shape, &instruction);
                shape.size
            };
            offset += size;
            let passed = relocations.iter().take_while(|record| record.offset < offset as u64).count();
            let shown = if code.dump.options.relocations { passed } else { 0 };
            relocations[..shown].iter().for_each(|record| code.put_relocation(text, record, zeros.is_some()));
            relocations = &relocations[passed..];
            text.put("\n");
        }
    }

    fn put_heading(&self, text: &mut Vec<u8>) {
        let (code, address) = (self.code, self.code.address(self.offsets.start));
        if self.offsets.is_empty() {
            text.put("\nDisassembly of section ").name(&code.section.name).put(":\n");
            return;
        }
        text.put("\n");
        if !code.options.without_addresses {
            code.dump.put_address(text, address).put(" ");
        }
        code.put_relative(text, address, self.label);
        text.put(":\n");
    }
}

impl Code<'_> {
    fn zeros_to_skip(&self, bytes: &[u8]) -> Option<usize> {
        match bytes.iter().position(|&byte| byte != 0 || self.options.zeros) {
            None => (!(SHORT_RUN..LONG_RUN).contains(&bytes.len())).then_some(bytes.len()),
            // The next instruction may start with a zero.
            Some(run) => (run >= LONG_RUN).then_some(run & !3),
        }
    }

    /// Whether the instruction at `offset` is shown with the symbol of this relocation, and not its own field.
    fn takes_target_from(&self, record: &Relocation, offset: usize) -> bool {
        let file = self.dump.file;
        file.machine.is_arm() && !file.is_linked() && record.offset == offset as u64
    }

    /// An address that an instruction refers to.
    fn put_target(&self, text: &mut Vec<u8>, address: u64, relocation: Option<&Relocation>) {
        let (dump, file) = (self.dump, self.dump.file);
        let symbol = relocation.and_then(|record| file.symbols.get(record.symbol as usize));
        let address = address.wrapping_add(symbol.map_or(0, |symbol| file.value_of(symbol)))
            & file.machine.class.max_address();
        if self.labels.is_empty() {
            text.number(address);
            return;
        }
        if !self.options.without_addresses {
            text.hex(address, 1).put(" ");
        }
        let is_own = dump.has_relocations && self.section.contains(address);
        let label = if is_own {
            self.labels.in_section(self.index, address)
        } else {
            self.labels.anywhere(self.index, address)
        };
        // GNU stays with an entry of the PLT, which in a stripped program is the nearest label to every slot.
        let is_elsewhere =
            !is_own && label.is_some_and(|label| label.section != Some(self.index) && label.symbol.is_some());
        let named = symbol
            .filter(|symbol| symbol.home == Home::Undefined)
            .or_else(|| self.labels.slot(address).filter(|_| is_elsewhere));
        let Some(symbol) = named else { return self.put_relative(text, address, label) };
        let mut name = Vec::new();
        dump.put_symbol(&mut name, symbol);
        let base =
            if file.is_linked() && symbol.home == Home::Undefined { address } else { file.value_of(symbol) };
        self.put_relative(text, address, Some(&Label { address: base, name, section: None, symbol: None }));
    }

    /// All but the last newline. Bytes that do not fit their column go on lines of their own.
    fn put_line(&self, text: &mut Vec<u8>, address: u64, bytes: &[u8], shape: &Shape, instruction: &[u8]) {
        let Shape { bytes_a_group, bytes_a_line, .. } = *shape;
        let is_whole = self.dump.options.wide || self.options.without_bytes;
        for (number, line) in bytes.chunks(if is_whole { bytes.len() } else { bytes_a_line }).enumerate() {
            text.put(if number == 0 { "" } else { "\n" });
            if !self.options.without_addresses {
                let address = address.wrapping_add((number * bytes_a_line) as u64);
                text.blanks(self.address_width().saturating_sub(hex_digits(address)))
                    .hex(address, 1)
                    .put(":");
            }
            text.put("\t");
            if !self.options.without_bytes {
                line.chunks(bytes_a_group)
                    .fold(&mut *text, |text, group| text.hex(little_endian(group), 2 * group.len()).put(" "));
                let missing = bytes_a_line.saturating_sub(line.len()) / bytes_a_group;
                text.blanks(if number == 0 { missing * (2 * bytes_a_group + 1) } else { 0 });
            }
            text.put(if number == 0 { instruction } else { &[] });
        }
    }

    /// Leading zeros go in fours, and one always stays.
    fn address_width(&self) -> usize {
        let end = self.section.address.wrapping_add(self.section.size);
        (hex_digits(end) + 1).next_multiple_of(4).min(self.dump.file.machine.address_digits())
    }

    fn put_relocation(&self, text: &mut Vec<u8>, record: &Relocation, is_in_zeros: bool) {
        let is_wide = self.dump.options.wide;
        text.put(if is_wide && !is_in_zeros { "" } else { "\n" }).put(if is_wide { "\t" } else { "\t\t\t" });
        if !self.options.without_addresses {
            text.hex(self.section.address.wrapping_add(record.offset), 1).put(": ");
        }
        self.dump.put_referent(
            text.put(self.dump.kind_name(record)).put("\t"),
            record,
            &self.dump.file.symbols,
            1,
        );
    }
}
