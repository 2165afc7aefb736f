//! Unwind information for the PLT, without which a backtrace that interrupts a call to a library ends there.

use gimli::constants::*;
use rcc_elf::sframe::{Abi, Function, Recovery, Row};

use super::{Synthetic, Tables};
use crate::arch::{Plt, PltUnwind};
use crate::program::Program;
use crate::scan::frames::COMMON_POINTER;

const PLT_SECTIONS: [Synthetic; 3] = [Synthetic::Plt, Synthetic::SecondPlt, Synthetic::IndirectPlt];

/// The linker's own part of `.eh_frame`.
#[derive(Default)]
pub struct PltFrames {
    /// Complete but for the addresses of the code.
    pub bytes: Vec<u8>,
    /// The offset of each FDE, and the section that it describes.
    pub descriptions: Vec<(u32, Synthetic)>,
}

fn get_plt_unwinding(program: &Program) -> Option<(Plt, PltUnwind)> {
    let plt = program.processor.conventions.plt?;
    Some((plt, plt.unwind?))
}

impl PltFrames {
    pub fn new(program: &Program, tables: &Tables) -> Self {
        let mut frames = Self::default();
        let sections =
            Vec::from_iter(PLT_SECTIONS.into_iter().filter(|&section| tables.has(program, section)));
        let Some((plt, unwind)) = get_plt_unwinding(program) else { return frames };
        let is_discarded = program.rules.of_section[Synthetic::PltFrames.id()].is_none();
        if sections.is_empty() || is_discarded || program.options.sections.no_plt_unwind_info {
            return frames;
        }
        let word_size = program.class.word_size() as u8;
        let PltUnwind { stack_pointer, program_counter, header_push_end, entry_push_end } = unwind;
        let (version, code_alignment, data_alignment) = (1, 1, word_size.wrapping_neg() & 0x7f);
        frames.add_record(&[
            &[0, 0, 0, 0, version],
            b"zR\0",
            &[code_alignment, data_alignment, program_counter],
            &[1, DW_EH_PE_pcrel.0 | DW_EH_PE_sdata4.0],
            &[DW_CFA_def_cfa.0, stack_pointer, word_size, DW_CFA_offset.0 | program_counter, 1],
        ]);
        // In an entry, the CFA is `sp + word + (pc % entry_size >= entry_push_end) * word`.
        let entry_cfa = [
            &[DW_OP_breg0.0 + stack_pointer, word_size, DW_OP_breg0.0 + program_counter, 0][..],
            &[
                DW_OP_lit0.0 + plt.entry.size() as u8 - 1,
                DW_OP_and.0,
                DW_OP_lit0.0 + entry_push_end,
                DW_OP_ge.0,
            ],
            &[DW_OP_lit0.0 + word_size.ilog2() as u8, DW_OP_shl.0, DW_OP_plus.0],
        ]
        .concat();
        let lazy_rules = [
            &[DW_CFA_def_cfa_offset.0, 2 * word_size][..],
            &[DW_CFA_advance_loc.0 | header_push_end, DW_CFA_def_cfa_offset.0, 3 * word_size],
            &[DW_CFA_advance_loc.0 | (plt.header.size() as u8 - header_push_end)],
            &[DW_CFA_def_cfa_expression.0, entry_cfa.len() as u8],
            &entry_cfa,
        ]
        .concat();
        for section in sections {
            let offset = frames.bytes.len() as u32;
            let fields = rcc_elf::word_bytes([offset + COMMON_POINTER, 0, tables.size(section) as u32]);
            let augmentation_size = [0];
            frames.add_record(&[
                &fields,
                &augmentation_size,
                if section == Synthetic::Plt { &lazy_rules } else { &[] },
            ]);
            frames.descriptions.push((offset, section));
        }
        frames
    }

    fn add_record(&mut self, parts: &[&[u8]]) {
        let mut record = parts.concat();
        record.resize((record.len() + 4).next_multiple_of(8) - 4, DW_CFA_nop.0);
        self.bytes.extend((record.len() as u32).to_le_bytes());
        self.bytes.extend(record);
    }
}

/// The PLT as functions for `.sframe`, each with its section and its offset there.
pub fn describe_for_sframe(program: &Program, tables: &Tables, abi: Abi) -> Vec<(Synthetic, u64, Function)> {
    let Some((plt, unwind)) = get_plt_unwinding(program) else { return Vec::new() };
    // Each row is an offset in the code, and the number of words on the stack from there on.
    let describe = |size: u64, repeat_size: u64, rows: &[(u8, i32)]| {
        let rows = rows.iter().map(|&(start, word_count)| {
            let offset = word_count * program.class.word_size() as i32;
            let cfa = Recovery { base_register: Some(abi.stack_pointer), offset, is_dereferenced: false };
            Row { start: start.into(), cfa, return_address: None, frame_pointer: None, is_outermost: false }
        });
        Function {
            size: size as u32,
            rows: rows.collect(),
            is_signal_frame: false,
            repeat_size: repeat_size as u8,
        }
    };
    let mut functions = Vec::new();
    for section in PLT_SECTIONS.into_iter().filter(|&section| tables.has(program, section)) {
        let size = tables.size(section);
        if section == Synthetic::Plt {
            let header_size = plt.header.size();
            functions.push((section, 0, describe(header_size, 0, &[(0, 2), (unwind.header_push_end, 3)])));
            functions.push((
                section,
                header_size,
                describe(size - header_size, plt.entry.size(), &[(0, 1), (unwind.entry_push_end, 2)]),
            ));
        } else {
            functions.push((section, 0, describe(size, 0, &[(0, 1)])));
        }
    }
    functions
}
