//! Writes the merged `.sframe`, with its index in address order.

use rcc_elf::Encoder;
use rcc_elf::sframe::{HEADER_SIZE, Header, INDEX_ENTRY_SIZE};

use super::Writer;
use crate::synthetic::Synthetic;

impl Writer<'_> {
    pub(super) fn write_sframe(&self, out: &mut Encoder<&mut [u8]>) {
        let placed = &self.placed;
        let merged = &placed.tables.sframe;
        let Some(abi) = placed.program.inputs.emulation.get_sframe_abi() else { return };
        let header = Header {
            abi,
            is_sorted: true,
            function_count: merged.index.len() as u32,
            row_count: merged.row_count,
            records_size: merged.records.len() as u32,
        };
        out.bytes(&header.encode());
        let mut functions = Vec::from_iter(
            merged
                .index
                .iter()
                .map(|entry| (placed.address(entry.section).wrapping_add(entry.offset), entry)),
        );
        functions.sort_by_key(|&(address, _)| address);
        for (index, (address, entry)) in functions.into_iter().enumerate() {
            let entry_address =
                placed.table(Synthetic::Sframe).wrapping_add((HEADER_SIZE + index * INDEX_ENTRY_SIZE) as u64);
            out.bytes(&address.wrapping_sub(entry_address).to_le_bytes());
            out.u32(entry.size);
            out.u32(entry.record_offset);
        }
        out.bytes(&merged.records);
    }
}
