//! The parts of the unwind tables that no relocation covers: links between records, and the sorted index.

use gimli::constants::{DW_EH_PE_datarel, DW_EH_PE_pcrel, DW_EH_PE_sdata4, DW_EH_PE_udata4};
use rcc_elf::{Class, Encoder};

use super::Writer;
use crate::arch::{Field, Quantity};
use crate::diagnostic::error;
use crate::ids::SectionId;
use crate::scan::frames::{CODE_POINTER, COMMON_POINTER, KeptFrames};
use crate::synthetic::Synthetic;

const HEADER_VERSION: u8 = 1;

impl Writer<'_> {
    /// Points each description at the copy of its common entry that stays.
    pub(super) fn link_frames(&self, kept: &KeptFrames, out: &mut [u8]) {
        let placed = &self.placed;
        let address = |&(section, offset): &(SectionId, u32)| {
            placed
                .address(section)
                .wrapping_add(placed.layout.contents.field_offset(section, offset.into()).unwrap_or(0))
        };
        let commons: Vec<_> = kept.commons.iter().map(address).collect();
        for description in &kept.descriptions {
            let at = description.offset + COMMON_POINTER;
            let distance = placed
                .address(kept.section)
                .wrapping_add(at.into())
                .wrapping_sub(commons[description.common as usize]);
            out[at as usize..][..4].copy_from_slice(&(distance as u32).to_le_bytes());
        }
    }

    pub(super) fn write_plt_frames(&self, out: &mut [u8]) {
        let placed = &self.placed;
        out.copy_from_slice(&placed.tables.plt_frames.bytes);
        for &(offset, section) in &placed.tables.plt_frames.descriptions {
            let field_offset = offset + CODE_POINTER;
            let distance = placed
                .table(section)
                .wrapping_sub(placed.table(Synthetic::PltFrames) + u64::from(field_offset));
            let field = if placed.program.class == Class::Elf32 { Field::Word } else { Field::Signed32 };
            if field
                .store(&mut out[field_offset as usize..], distance.cast_signed(), Default::default())
                .is_err()
            {
                placed.program.log.add(
                    error!("the PLT is too far from .eh_frame")
                        .with_hint("link with --no-ld-generated-unwind-info"),
                );
            }
        }
    }

    pub(super) fn frame_header(&self, out: &mut [u8]) {
        let (placed, program) = (&self.placed, self.placed.program);
        let (base, frames) = (placed.table(Synthetic::FrameHeader), &placed.layout.contents.frames);
        let (mut rows, mut fits) = (Vec::with_capacity(out.len() / 8), true);
        let mut add_row = |code: u64, description: u64| {
            let row = [code, description].map(|address| address.wrapping_sub(base));
            fits &= program.class == Class::Elf32
                || row.iter().all(|&distance| i32::try_from(distance as i64).is_ok());
            rows.push(row.map(|distance| distance as i32));
        };
        for &(offset, section) in &placed.tables.plt_frames.descriptions {
            add_row(placed.table(section), placed.table(Synthetic::PltFrames) + u64::from(offset));
        }
        for (_, kept) in frames {
            let section = program.section(kept.section);
            let (object, relocations) = (program.object(section.object), program.relocations(section));
            for description in &kept.descriptions {
                let relocation = relocations.get(description.relocation as usize).unwrap_or_default();
                let field = program.processor.howto(relocation.kind).map_or(Field::None, |howto| howto.field);
                let (reference, binding) = program.refer(section.object, object, relocation.symbol);
                let code = placed.quantity(
                    Quantity::Resolver,
                    reference,
                    &binding,
                    section.addend(&relocation, field),
                );
                add_row(code.unwrap_or(0), placed.address(kept.section) + u64::from(description.offset));
            }
        }
        if !fits {
            program.log.add(error!(".eh_frame_hdr entry overflow"));
        }
        // Most rows are in order already, which this sort makes use of.
        rows.sort_by_key(|row| row[0]);
        let first = program
            .rules
            .output_of(frames.first().map_or(Synthetic::PltFrames.id(), |(_, kept)| kept.section));
        let table = first.map_or(0, |id| placed.layout.addresses.outputs[id].address);
        let mut out = Encoder::new(program.class, out);
        out.bytes(&[
            HEADER_VERSION,
            DW_EH_PE_pcrel.0 | DW_EH_PE_sdata4.0,
            DW_EH_PE_udata4.0,
            DW_EH_PE_datarel.0 | DW_EH_PE_sdata4.0,
        ]);
        out.u32(table.wrapping_sub(base + 4) as u32);
        out.u32(rows.len() as u32);
        rows.as_flattened().iter().for_each(|&distance| out.u32(distance as u32));
    }

    /// Ends a section of the unwind index with an entry for the end of its code, if it needs one.
    pub(super) fn add_unwind_stop(&self, id: SectionId, out: &mut [u8]) {
        let placed = &self.placed;
        if let Some((&code, index)) =
            placed.layout.stops.get(&id).zip(placed.program.processor.conventions.unwind_index)
        {
            let (at, end) = (out.len() - index.entry_size as usize, placed.address(code) + placed.size(code));
            if index.stop.write(&mut out[at..], placed.address(id) + at as u64, |_| end).is_err() {
                placed.program.log.add(error!(
                    "section `{}' is too far from its unwind index",
                    placed.program.section(code).name
                ));
            }
        }
    }
}
