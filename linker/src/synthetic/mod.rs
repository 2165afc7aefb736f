//! Phase 5: the sections that the linker makes. They are input sections of its own object, so scripts
//! place them like any other. Here they get their sizes, and the contents that need no addresses.

mod copies;
pub mod dynamic;
mod glibc;
mod hash;
mod plt_frames;
pub mod properties;
pub mod relocations;
mod sframe;
pub mod shares;
pub mod slots;
pub mod symbols;
mod versions;

use bstr::BStr;
use object::elf;
use rcc_elf::{SectionFlags as Flags, SectionHeader, note};
use relocations::LoaderRelocations;
use slots::SlotTable;
use symbols::DynamicSymbols;

use crate::ids::{Id, IdVec, ObjectId, SectionId};
use crate::options::{BuildId, HashStyle, Interpreter};
use crate::program::Program;
use crate::resolve::Marker;
use crate::scan::Scan;
use crate::scan::contents::Contents;
use crate::scan::sections::{Role, Section};
use crate::target::Emulation;

const NT_FDO_PACKAGING_METADATA: elf::NoteType = elf::NoteType(0xcafe_1a7e);

/// The size of `.eh_frame_hdr` before its table, and of each row.
pub const FRAME_HEADER_SIZE: u64 = 12;
pub const FRAME_ROW_SIZE: u64 = 8;

macro_rules! synthetic {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Synthetic { $($(#[$doc])* $name,)* }

        impl Synthetic {
            pub const ALL: [Self; [$(Self::$name),*].len()] = [$(Self::$name),*];
        }
    };
}

synthetic! {
    Interpreter,
    Properties,
    BuildId,
    Package,
    Hash,
    GnuHash,
    Symbols,
    Strings,
    SymbolVersions,
    VersionDefinitions,
    VersionNeeds,
    Relocations,
    PltRelocations,
    /// In a static program, whose start-up code runs the resolvers of indirect functions itself.
    IndirectRelocations,
    PackedRelocations,
    Plt,
    IndirectPlt,
    /// The entries that calls go to, where the PLT is split for indirect branch tracking.
    SecondPlt,
    FrameHeader,
    /// The part of `.eh_frame` that describes the PLT.
    PltFrames,
    Sframe,
    Dynamic,
    GotPlt,
    Got,
    /// Variables that the program takes over from shared libraries.
    Copies,
    ReadOnlyCopies,
    Attributes,
}

impl Synthetic {
    pub fn id(self) -> SectionId {
        SectionId::new(self as usize)
    }

    /// The table at whose start a symbol of the linker's is.
    pub fn marked_by(marker: Marker) -> Option<Self> {
        match marker {
            Marker::GlobalOffsetTable => Some(Self::GotPlt),
            Marker::Dynamic => Some(Self::Dynamic),
            Marker::FrameHeader => Some(Self::FrameHeader),
            _ => None,
        }
    }

    /// The name and header. Alignments that depend on the contents come from `Tables::align`.
    pub fn header(self, emulation: Emulation) -> (&'static str, SectionHeader) {
        let (class, has_addends) = (emulation.class(), emulation.has_addends());
        let word = class.word_size();
        let (read, write, code) = (Flags::ALLOC, Flags::ALLOC | Flags::WRITE, Flags::ALLOC | Flags::CODE);
        let code_align = emulation.plt_align();
        let relocations = |rela, rel| match has_addends {
            true => (rela, elf::SHT_RELA, read, word, class.relocation_size(true)),
            false => (rel, elf::SHT_REL, read, word, class.relocation_size(false)),
        };
        let (name, kind, flags, align, entry_size) = match self {
            Self::Interpreter => (".interp", elf::SHT_PROGBITS, read, 1, 0),
            Self::Properties => (".note.gnu.property", elf::SHT_NOTE, read, word, 0),
            Self::BuildId => (".note.gnu.build-id", elf::SHT_NOTE, read, 4, 0),
            Self::Package => (".note.package", elf::SHT_NOTE, read, 4, 0),
            Self::Hash => (".hash", elf::SHT_HASH, read, word, 4),
            Self::GnuHash => (".gnu.hash", elf::SHT_GNU_HASH, read, word, word % 8),
            Self::Symbols => (".dynsym", elf::SHT_DYNSYM, read, word, class.symbol_size()),
            Self::Strings => (".dynstr", elf::SHT_STRTAB, read, 1, 0),
            Self::SymbolVersions => (".gnu.version", elf::SHT_GNU_VERSYM, read, 2, 2),
            Self::VersionDefinitions => (".gnu.version_d", elf::SHT_GNU_VERDEF, read, word, 0),
            Self::VersionNeeds => (".gnu.version_r", elf::SHT_GNU_VERNEED, read, word, 0),
            Self::Relocations => relocations(".rela.dyn", ".rel.dyn"),
            Self::PltRelocations => relocations(".rela.plt", ".rel.plt"),
            Self::IndirectRelocations => relocations(".rela.iplt", ".rel.iplt"),
            Self::PackedRelocations => (".relr.dyn", elf::SHT_RELR, read, word, word),
            Self::Plt => (".plt", elf::SHT_PROGBITS, code, code_align, code_align),
            Self::IndirectPlt => (".iplt", elf::SHT_PROGBITS, code, code_align, code_align),
            Self::SecondPlt => (".plt.sec", elf::SHT_PROGBITS, code, code_align, code_align),
            Self::FrameHeader => (".eh_frame_hdr", elf::SHT_PROGBITS, read, 4, 0),
            Self::PltFrames => (".eh_frame", elf::SHT_PROGBITS, read, 4, 0),
            Self::Sframe => (".sframe", elf::SHT_GNU_SFRAME, read, 8, 0),
            Self::Dynamic => (".dynamic", elf::SHT_DYNAMIC, write, word, 2 * word),
            Self::GotPlt => (".got.plt", elf::SHT_PROGBITS, write, word, word),
            Self::Got => (".got", elf::SHT_PROGBITS, write, word, word),
            Self::Copies => (".dynbss", elf::SHT_NOBITS, write, 1, 0),
            Self::ReadOnlyCopies => (".data.rel.ro", elf::SHT_PROGBITS, write, 1, 0),
            Self::Attributes => {
                let (name, kind) =
                    crate::arch::attributes_section(emulation).unwrap_or((".gnu.attributes", elf::SHT_NULL));
                (name, kind, Flags::empty(), 1, 0)
            }
        };
        (name, SectionHeader { kind, flags, align, entry_size, ..Default::default() })
    }

    pub fn section(self, emulation: Emulation) -> Section<'static> {
        let (name, header) = self.header(emulation);
        Section::new(BStr::new(name), &header, ObjectId::new(0), Role::Synthetic(self))
    }
}

#[derive(Default)]
pub struct Tables<'a> {
    pub slots: SlotTable,
    pub relocations: LoaderRelocations,
    pub symbols: DynamicSymbols<'a>,
    pub dynamic: Vec<(elf::DynamicTag, dynamic::Value)>,
    pub version_counts: versions::Counts,
    pub plt_frames: plt_frames::PltFrames,
    pub sframe: sframe::MergedSframe,
    /// The contents that are known already, by `Synthetic`.
    ready: [Vec<u8>; Synthetic::ALL.len()],
    /// For each of the linker's own sections.
    sizes: IdVec<SectionId, u64>,
}

impl<'a> Tables<'a> {
    pub fn new(program: &Program<'a>, scan: &mut Scan, contents: &Contents) -> Self {
        let sizes = IdVec::filled(0, program.sections.range(ObjectId::new(0)).len());
        let mut tables = Self { sizes, ..Self::default() };
        tables.add_notes(program);
        if program.mode.is_relocatable() {
            return tables;
        }
        tables.slots = SlotTable::new(program, scan);
        tables.relocations = LoaderRelocations::new(program, scan, contents, &tables.slots);
        tables.size_slots(program);
        tables.plt_frames = plt_frames::PltFrames::new(program, &tables);
        tables.reserve(Synthetic::PltFrames, tables.plt_frames.bytes.len() as u64);
        tables.sframe = sframe::MergedSframe::new(program, contents, &tables);
        tables.reserve(Synthetic::Sframe, tables.sframe.get_size());
        let rows = contents.frames.iter().map(|(_, kept)| kept.descriptions.len()).sum::<usize>()
            + tables.plt_frames.descriptions.len();
        if program.options.sections.eh_frame_header && rows != 0 {
            tables.reserve(Synthetic::FrameHeader, FRAME_HEADER_SIZE + rows as u64 * FRAME_ROW_SIZE);
        }
        if program.mode.is_dynamic {
            tables.add_dynamic_tables(program, scan, contents);
        }
        for which in
            [Synthetic::Got, Synthetic::GotPlt, Synthetic::Plt, Synthetic::IndirectPlt, Synthetic::Copies]
        {
            if tables.size(which) != 0 && !tables.has(program, which) {
                program.log.add(crate::diagnostic::error!(
                    "discarded output section: `{}'",
                    program.section(which.id()).name
                ));
            }
        }
        tables
    }

    fn fill(&mut self, which: Synthetic, bytes: Vec<u8>) {
        self.reserve(which, bytes.len() as u64);
        self.ready[which as usize] = bytes;
    }

    fn reserve(&mut self, which: Synthetic, size: u64) {
        self.sizes[which.id()] = size;
    }

    pub fn ready(&self, which: Synthetic) -> &[u8] {
        &self.ready[which as usize]
    }

    pub fn size(&self, which: Synthetic) -> u64 {
        self.sizes[which.id()]
    }

    /// The same for any of the linker's own sections, which may be a share of the relocations.
    pub fn size_of(&self, id: SectionId) -> u64 {
        self.sizes[id]
    }

    /// The sections that hold the relocations of `DT_RELA`.
    pub fn relocation_tables(&self, program: &Program) -> impl Iterator<Item = SectionId> {
        let main = self.has(program, Synthetic::Relocations).then_some(Synthetic::Relocations.id());
        main.into_iter().chain(self.relocations.shares.keys().copied())
    }

    /// Whether a section has contents, and the script keeps it.
    pub fn has(&self, program: &Program, which: Synthetic) -> bool {
        self.size(which) != 0 && program.rules.of_section[which.id()].is_some()
    }

    /// The alignment that a section's contents add to that of its header.
    pub fn align(&self, which: Synthetic) -> u64 {
        self.slots.copies.space(which).map_or(1, |space| space.align)
    }

    fn add_notes(&mut self, program: &Program) {
        let options = &program.options.sections;
        self.fill(Synthetic::Properties, program.processor.properties.encode(program.class));
        self.fill(Synthetic::Attributes, program.processor.arch.attributes().to_vec());
        if let Some(style) = options.build_id.as_ref().filter(|_| !program.inputs.is_flat) {
            let id = match style {
                BuildId::Given(bytes) => bytes,
                BuildId::Fast | BuildId::Sha1 => &[0; 20][..],
                BuildId::Md5 | BuildId::Xxhash | BuildId::Random => &[0; 16],
            };
            self.fill(Synthetic::BuildId, note(b"GNU\0", elf::NT_GNU_BUILD_ID, id));
        }
        if let Some(text) = &options.package_metadata {
            self.fill(
                Synthetic::Package,
                note(b"FDO\0", NT_FDO_PACKAGING_METADATA, &[text, &b"\0"[..]].concat()),
            );
        }
    }

    fn size_slots(&mut self, program: &Program) {
        let (word, record) = (
            program.class.word_size(),
            program.class.relocation_size(program.inputs.emulation.has_addends()),
        );
        for (which, size) in self.slots.sizes(program, !self.relocations.late.is_empty()) {
            self.reserve(which, size);
        }
        let LoaderRelocations { relative, other, late, packed, .. } = &self.relocations;
        let [relative, other, late, packed] = [relative, other, late, packed].map(|list| list.len() as u64);
        self.reserve(Synthetic::Relocations, (relative + other) * record);
        for (&id, sites) in &self.relocations.shares {
            self.sizes[id] = sites.len() as u64 * record;
        }
        self.reserve(LoaderRelocations::late_table(program), late * record);
        // Its true size follows from the addresses.
        self.reserve(Synthetic::PackedRelocations, packed.min(1) * word);
    }

    fn add_dynamic_tables(&mut self, program: &Program<'a>, scan: &Scan, contents: &Contents) {
        let options = &program.options.dynamic;
        let interpreter = match &options.interpreter {
            Interpreter::OfTarget => Some(program.inputs.emulation.interpreter().as_bytes()),
            Interpreter::Path(path) => Some(&path[..]),
            Interpreter::None => None,
        };
        if let Some(path) = interpreter.filter(|_| program.mode.is_executable()) {
            self.fill(Synthetic::Interpreter, [path, b"\0"].concat());
        }
        let mut strings = dynamic::Strings::default();
        let named = dynamic::named_entries(program, &mut strings);
        self.symbols = DynamicSymbols::new(program, scan, contents, &self.slots, &mut strings.table);
        self.reserve(Synthetic::Symbols, (self.symbols.all.len() as u64 + 1) * program.class.symbol_size());
        let default_style = if program.inputs.emulation == Emulation::ArmBareMetal {
            HashStyle::Sysv
        } else {
            HashStyle::Both
        };
        let hash_style = options.hash_style.unwrap_or(default_style);
        if hash_style != HashStyle::Sysv {
            self.fill(Synthetic::GnuHash, hash::gnu_table(&self.symbols, program.class));
        }
        if hash_style != HashStyle::Gnu {
            self.fill(Synthetic::Hash, hash::sysv_table(&self.symbols));
        }
        let versions = versions::build(
            program,
            &self.symbols,
            &glibc::list_required_versions(program, self),
            &mut strings,
        );
        self.version_counts = versions.counts;
        self.fill(Synthetic::SymbolVersions, versions.of_symbols);
        self.fill(Synthetic::VersionDefinitions, versions.definitions);
        self.fill(Synthetic::VersionNeeds, versions.needs);
        self.fill(Synthetic::Strings, strings.table.0);
        self.dynamic = dynamic::entries(program, contents, self, named);
        self.reserve(Synthetic::Dynamic, self.dynamic.len() as u64 * 2 * program.class.word_size());
    }
}
