//! ELF's two classes, and the sizes of their records.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Class {
    Elf32,
    #[default]
    Elf64,
}

impl Class {
    #[inline]
    pub(crate) fn pick(self, narrow: u64, wide: u64) -> u64 {
        if self == Self::Elf32 { narrow } else { wide }
    }

    #[inline]
    pub fn word_size(self) -> u64 {
        self.pick(4, 8)
    }

    pub fn max_address(self) -> u64 {
        self.pick(u32::MAX.into(), u64::MAX)
    }

    pub fn file_header_size(self) -> u64 {
        self.pick(52, 64)
    }

    pub fn program_header_size(self) -> u64 {
        self.pick(32, 56)
    }

    pub fn section_header_size(self) -> u64 {
        self.pick(40, 64)
    }

    pub fn symbol_size(self) -> u64 {
        self.pick(16, 24)
    }

    pub fn relocation_size(self, has_addend: bool) -> u64 {
        self.word_size() * (2 + u64::from(has_addend))
    }
}
