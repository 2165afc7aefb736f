//! Relocatable objects, and the names that messages and scripts know them by.

use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bstr::{BStr, ByteSlice};
use object::elf;
use rcc_elf::{ElfFile, Home, SectionHeader, SymbolTable, words};

use crate::diagnostic::{Result, error};
use crate::script::FilePattern;
use crate::target::Emulation;

#[derive(Clone, Copy)]
pub struct FileName<'a> {
    /// The file, or the archive around it.
    pub path: &'a Path,
    pub member: Option<&'a BStr>,
}

impl fmt::Display for FileName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.path.display().fmt(f)?;
        self.member.map_or(Ok(()), |member| write!(f, "({member})"))
    }
}

impl<'a> FileName<'a> {
    pub fn path_bytes(&self) -> &'a [u8] {
        self.path.as_os_str().as_bytes()
    }

    /// The member's name, or else the path.
    pub fn own_name(&self) -> &'a [u8] {
        self.member.map_or(self.path_bytes(), |member| member.as_bytes())
    }

    #[inline]
    pub fn matches(&self, pattern: &FilePattern) -> bool {
        match pattern {
            FilePattern::Name(name) => name.matches(self.own_name()),
            FilePattern::Loose(name) => self.member.is_none() && name.matches(self.path_bytes()),
            FilePattern::Member(archive, name) => {
                self.member.is_some_and(|member| name.matches(member) && archive.matches(self.path_bytes()))
            }
        }
    }

    /// In `EXCLUDE_FILE`, a plain name also stands for all members of an archive.
    #[inline]
    pub fn is_excluded(&self, patterns: &[FilePattern]) -> bool {
        let names_archive =
            |pattern| matches!(pattern, &FilePattern::Name(name) if name.matches(self.path_bytes()));
        patterns.iter().any(|pattern| self.matches(pattern) || names_archive(pattern))
    }
}

/// An object that is yet to be parsed.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub name: FileName<'a>,
    pub data: &'a [u8],
    /// `--just-symbols`: its symbols are absolute, and its sections are not linked.
    pub symbols_only: bool,
}

#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub name: FileName<'a>,
    pub elf: ElfFile<'a>,
    pub symbols: SymbolTable<'a>,
    pub symbols_only: bool,
}

/// An `SHT_GROUP` section.
#[derive(Clone, Copy)]
pub struct Group<'a> {
    pub is_comdat: bool,
    /// The index of the symbol that names it.
    pub signature: u32,
    members: &'a [u8],
}

impl<'a> Group<'a> {
    pub fn members(&self) -> impl Iterator<Item = u32> + Clone + use<'a> {
        words(self.members)
    }
}

pub fn check_processor(file: &ElfFile, wanted: Emulation) -> Result<()> {
    let own = Emulation::of_header(file.class, file.machine);
    if own.is_some_and(|own| own.machine() == wanted.machine()) {
        return Ok(());
    }
    let architecture = own.map_or("unknown", Emulation::architecture);
    let fault = error!(
        "{architecture} architecture of input file is incompatible with {} output",
        wanted.architecture()
    );
    Err(match (own, wanted) {
        (Some(Emulation::I386), Emulation::X86_64) => fault
            .with_hint("link 32-bit objects with -m32 (for ld, -m elf_i386), or rebuild this one without it"),
        (Some(Emulation::X86_64), Emulation::I386) => fault.with_hint("rebuild it with -m32 (for as, --32)"),
        _ => fault.with_hint("all objects of a program must be built for the same --target"),
    })
}

impl<'a> Object<'a> {
    /// The object that owns the sections that the linker makes.
    pub fn internal() -> Self {
        let name = FileName { path: "linker stubs".as_ref(), member: None };
        Self { name, elf: ElfFile::default(), symbols: SymbolTable::default(), symbols_only: false }
    }

    pub fn parse(source: Source<'a>, emulation: Emulation) -> Result<Self> {
        let Source { name, data, symbols_only } = source;
        let parse = || {
            if data.starts_with(b"BC\xc0\xde") {
                return Err(error!("LLVM bitcode cannot be linked").with_hint("compile without -flto"));
            }
            let elf = ElfFile::parse(data)?;
            check_processor(&elf, emulation)?;
            if elf.kind == elf::ET_DYN && symbols_only {
                return Err(error!("--just-symbols may not be used on DSO"));
            }
            if elf.kind != elf::ET_REL && !symbols_only {
                return Err(error!("cannot use an executable file as input to a link"));
            }
            Ok(Self { name, elf, symbols: elf.symbols(elf::SHT_SYMTAB)?, symbols_only })
        };
        parse().map_err(|fault| fault.at(name))
    }

    #[inline]
    pub fn group(&self, header: &SectionHeader) -> Option<Group<'a>> {
        if header.kind != elf::SHT_GROUP {
            return None;
        }
        let (flags, members) = self.elf.contents(header).ok()?.split_first_chunk()?;
        Some(Group {
            is_comdat: elf::GroupFlags(u32::from_le_bytes(*flags)).contains(elf::GRP_COMDAT),
            signature: header.info,
            members,
        })
    }

    /// A symbol's name; a section symbol goes by its section's.
    pub fn symbol_name(&self, index: u32) -> &'a BStr {
        let symbol = self.symbols.get(index);
        match symbol.home {
            Home::Section(section) if symbol.kind == elf::STT_SECTION => {
                self.elf.section_name(&self.elf.section(section))
            }
            _ => self.symbols.name(&symbol),
        }
    }
}
