//! Finds the branches that cross a page in a way that a processor's erratum affects, and sends them through stubs. The
//! stubs join the veneers after the code.

use rcc_elf::Home;

use super::values::Placed;
use crate::arch::ErratumPatch;
use crate::ids::SectionId;

const PAGE_SIZE: u64 = 0x1000;
/// The size of the longest stub.
pub const STUB_SIZE: u64 = 16;

#[derive(Clone, Copy)]
pub struct Patch {
    pub section: SectionId,
    pub branch_offset: usize,
    /// The member that the stub's island follows, and the stub's offset in that island.
    pub island: SectionId,
    pub stub_offset: u64,
}

impl Placed<'_> {
    pub fn encode_patch(&self, patch: &Patch) -> Option<ErratumPatch> {
        let address = self.address(patch.section).wrapping_add(patch.branch_offset as u64);
        let section = self.program.section(patch.section);
        let mut branch = *section.data.get(patch.branch_offset..)?.first_chunk()?;
        let mut relocations = self.program.relocations(section).iter();
        if let Some(index) =
            relocations.position(|relocation| relocation.offset == patch.branch_offset as u64)
        {
            // A relocation that does not fit is reported when the section is written.
            self.program.with_step(section, index, |step, _| {
                _ = self.store(patch.section, step, address, &mut branch)
            });
        }
        let stub_address = self.island_address(patch.island).wrapping_add(patch.stub_offset);
        self.program.processor.arch.encode_erratum_patch(branch, address, stub_address)
    }

    /// The offset of the last mapping symbol at or before `offset`, if that symbol is `mark`.
    fn find_code_start(&self, id: SectionId, offset: usize, mark: &str) -> Option<usize> {
        let symbols = &self.program.file_of(id).symbols;
        let home = Home::Section(self.program.section(id).index);
        let locals = (1..symbols.first_global).map(|index| symbols.get(index));
        let marks = locals.filter(|symbol| {
            symbol.home == home && symbol.value <= offset as u64 && symbols.name(symbol).starts_with(b"$")
        });
        let last = marks.max_by_key(|symbol| symbol.value)?;
        symbols.name(&last).starts_with(mark.as_bytes()).then_some(last.value as usize)
    }

    /// The patches that a section still lacks. Their stubs are to follow `island`.
    pub(super) fn find_missing_patches(&self, id: SectionId, island: SectionId) -> Vec<Patch> {
        let processor = &self.program.processor;
        let Some(mark) = processor.conventions.erratum_code_mark else { return Vec::new() };
        let code = self.program.section(id).data;
        let first_offset = (PAGE_SIZE - 2).wrapping_sub(self.address(id)) % PAGE_SIZE;
        let mut patches = Vec::new();
        for branch_offset in (first_offset as usize..code.len()).step_by(PAGE_SIZE as usize) {
            let is_patched =
                self.layout.veneers.get_patches(id).iter().any(|patch| patch.branch_offset == branch_offset);
            if is_patched
                || !processor.arch.is_erratum_candidate(code, branch_offset, &|| {
                    self.find_code_start(id, branch_offset, mark)
                })
            {
                continue;
            }
            let patch = Patch { section: id, branch_offset, island, stub_offset: 0 };
            let page = self.address(id).wrapping_add(branch_offset as u64) / PAGE_SIZE;
            if self.encode_patch(&patch).is_some_and(|code| code.target / PAGE_SIZE == page) {
                patches.push(patch);
            }
        }
        patches
    }
}
