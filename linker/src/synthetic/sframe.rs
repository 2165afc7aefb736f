//! Merges the `.sframe` sections of all objects into one, without the functions that are not linked. A function's
//! record holds no address, so it is copied as it is; the index is sorted once addresses are known.

use hashbrown::HashMap;
use rcc_elf::Home;
use rcc_elf::sframe::{self, Abi, HEADER_SIZE, INDEX_ENTRY_SIZE};

use super::{Tables, plt_frames};
use crate::diagnostic::{error, warning};
use crate::ids::SectionId;
use crate::program::Program;
use crate::scan::contents::Contents;

pub struct IndexEntry {
    /// Where the function starts.
    pub section: SectionId,
    pub offset: u64,
    pub size: u32,
    pub record_offset: u32,
}

#[derive(Default)]
pub struct MergedSframe {
    pub index: Vec<IndexEntry>,
    pub records: Vec<u8>,
    pub row_count: u32,
}

impl MergedSframe {
    pub fn new(program: &Program, contents: &Contents, tables: &Tables) -> Self {
        let mut merged = Self::default();
        let Some(abi) = program.inputs.emulation.get_sframe_abi() else { return merged };
        let mut has_warned = false;
        for &id in contents.sframe_inputs.iter().filter(|&&id| program.section(id).size != 0) {
            let file = program.file_of(id).name;
            match sframe::get_version(program.section(id).data) {
                Some(sframe::VERSION) if merged.add_section(program, contents, id, abi).is_some() => {}
                Some(sframe::VERSION) | None => program.log.add(error!("malformed .sframe section").at(file)),
                Some(_) if has_warned => {}
                Some(version) => {
                    has_warned = true;
                    program.log.add(
                        warning!(
                            "SFrame version {version} is left out; only version {} is linked",
                            sframe::VERSION
                        )
                        .at(file),
                    );
                }
            }
        }
        if !merged.index.is_empty() {
            for (section, offset, function) in plt_frames::describe_for_sframe(program, tables, abi) {
                merged.add_entry(section.id(), offset, function.size, function.rows.len() as u32);
                function.encode(abi, &mut merged.records);
            }
        }
        merged
    }

    pub fn get_size(&self) -> u64 {
        if self.index.is_empty() {
            0
        } else {
            (HEADER_SIZE + self.index.len() * INDEX_ENTRY_SIZE + self.records.len()) as u64
        }
    }

    /// Its record must be appended next.
    fn add_entry(&mut self, section: SectionId, offset: u64, size: u32, row_count: u32) {
        self.index.push(IndexEntry { section, offset, size, record_offset: self.records.len() as u32 });
        self.row_count += row_count;
    }

    fn add_section(&mut self, program: &Program, contents: &Contents, id: SectionId, abi: Abi) -> Option<()> {
        let section = program.section(id);
        let relocations: HashMap<_, _> =
            program.relocations(section).iter().map(|relocation| (relocation.offset, relocation)).collect();
        for function in sframe::parse_functions(section.data, abi)? {
            // A partial link drops the relocations of the functions that it discards.
            let Some(relocation) = relocations.get(&(function.entry_offset as u64)) else { continue };
            let symbol = program.file_of(id).symbols.get(relocation.symbol);
            if let Home::Section(index) = symbol.home
                && let Some(code) = program.sections.id(section.object, index)
                && contents.is_placed(code)
            {
                let offset = symbol.value.wrapping_add_signed(relocation.addend?);
                self.add_entry(code, offset, function.size, function.row_count.into());
                self.records.extend_from_slice(function.record);
            }
        }
        Some(())
    }
}
