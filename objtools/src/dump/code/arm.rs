//! ARM code. Mapping symbols say where it is ARM, Thumb or data; the assembler's table does the rest.

use std::sync::{Arc, LazyLock};

use rcc_assembler::{ArmDisassembler, InstructionSet};
use rcc_elf::Home;

use super::super::Dump;
use super::{Disassembler, Disassembly, Request, Shape, little_endian};
use crate::elf::Symbol;
use crate::text::Text;

/// A section and an address in it, and what starts there: code, or else data.
type Mark = ((usize, u64), Option<InstructionSet>);

#[derive(Clone)]
pub struct Arm {
    decoder: ArmDisassembler,
    marks: Arc<[Mark]>,
    forced_set: Option<InstructionSet>,
    shows_data: bool,
    scratch: String,
}

impl Arm {
    pub fn new(dump: &Dump, options: &Disassembly) -> Self {
        /// An archive has thousands of members, and they can share one index.
        static DECODER: LazyLock<ArmDisassembler> = LazyLock::new(ArmDisassembler::new);
        let file = dump.file;
        let is_mapped = file.symbols.iter().any(|symbol| symbol.is_mapping(file.machine));
        let mark = |symbol: &Symbol| {
            let Home::Section(section) = symbol.home else { return None };
            let set = match *symbol.name {
                _ if is_mapped && !symbol.is_mapping(file.machine) => return None,
                [b'$', b'd', ..] => None,
                [b'$', b't', ..] => Some(InstructionSet::Thumb),
                _ if file.is_thumb(symbol) => Some(InstructionSet::Thumb),
                _ => Some(InstructionSet::Arm),
            };
            Some(((section as usize, file.value_of(symbol)), set))
        };
        let mut marks: Vec<Mark> =
            file.symbols.iter().chain(&dump.dynamic.symbols).filter_map(mark).collect();
        marks.sort_by_key(|mark| mark.0);
        let forced_set = options.force_thumb.then_some(InstructionSet::Thumb);
        Arm {
            decoder: DECODER.clone(),
            marks: marks.into(),
            forced_set,
            shows_data: !options.all,
            scratch: String::new(),
        }
    }

    fn code(&mut self, request: &Request, set: InstructionSet, text: &mut Vec<u8>) -> Option<Shape> {
        let (address, mut target) = (request.address as u32, None);
        self.scratch.clear();
        let note_target = &mut |text: &mut String, address| target = Some((text.len(), address));
        let size = self.decoder.instruction(request.code, address, set, &mut self.scratch, note_target)?;
        let (before, after) = self.scratch.split_at(target.map_or(0, |target| target.0));
        text.put(before);
        if let Some((_, target)) = target {
            // The field of a relocated branch holds the distance from its symbol.
            (request.put_address)(
                text,
                target.wrapping_sub(if request.is_relocated { address } else { 0 }).into(),
            );
        }
        text.put(after);
        Some(Shape { size, bytes_a_group: if set == InstructionSet::Thumb { 2 } else { 4 }, bytes_a_line: 4 })
    }
}

impl Disassembler for Arm {
    fn instruction(&mut self, request: &Request, text: &mut Vec<u8>) -> Shape {
        let (before, after) = self
            .marks
            .split_at(self.marks.partition_point(|mark| mark.0 <= (request.section, request.address)));
        let is_here = |mark: &&Mark| mark.0.0 == request.section;
        let set = match before.last().filter(is_here) {
            Some(&(_, set)) if set.is_some() || self.shows_data => set,
            _ => Some(InstructionSet::Arm),
        };
        let to_mark = after.first().filter(is_here).map_or(4, |mark| mark.0.1 - request.address);
        if let Some(shape) = set.and_then(|set| self.code(request, self.forced_set.unwrap_or(set), text)) {
            return shape;
        }
        let (size, directive) = match (4 - request.address % 4).min(to_mark).min(request.code.len() as u64) {
            4 => (4, ".word"),
            2 => (2, ".short"),
            3 if request.address.is_multiple_of(2) => (2, ".short"),
            _ => (1, ".byte"),
        };
        text.put(directive).put("\t0x").hex(little_endian(&request.code[..size]), 2 * size);
        Shape { size, bytes_a_group: size, bytes_a_line: 4 }
    }
}
