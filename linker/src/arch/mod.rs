//! The boundary to the processors. Each one describes its relocations, PLT and veneers as data in the
//! terms of `howto.rs`, so that scanning and applying relocations are written once.

mod arm;
mod howto;
mod x86;

pub use howto::{Base, Destination, Field, Fixup, Howto, Integer, Misfit, Operand, Quantity, Slot, Stub};
use object::elf;

use rcc_elf::SectionFlags;

use crate::diagnostic::Log;
use crate::input::Object;
use crate::options::Options;
use crate::synthetic::properties::{Merging, Properties};
use crate::target::Emulation;

/// Every processor's types of relocation are below this.
const RELOCATION_TYPES: usize = 256;

pub trait Arch: Sync {
    /// The name and meaning of a relocation type.
    fn relocation(&self, kind: elf::RelocationType) -> Option<(&'static str, Howto)>;

    fn conventions(&self) -> Conventions;

    /// Changes the code around a GOT or TLS relocation to take `shortcut`, if it is a known sequence.
    fn rewrite(&self, site: &Site, shortcut: Shortcut) -> Option<Rewrite>;

    /// The stub through which a branch can reach what it cannot reach directly.
    fn veneer(&self, _branch: &Branch) -> Option<Veneer> {
        None
    }

    /// Whether the bytes at `offset`, two before the end of a page, are a branch that the processor's erratum could affect.
    /// `find_code_start` gives the offset at which the instructions around them start, unless they are not such code.
    fn is_erratum_candidate(
        &self,
        _code: &[u8],
        _offset: usize,
        _find_code_start: &dyn Fn() -> Option<usize>,
    ) -> bool {
        false
    }

    /// Sends such a branch, which is relocated and at `address`, through a stub.
    fn encode_erratum_patch(
        &self,
        _branch: [u8; 4],
        _address: u64,
        _stub_address: u64,
    ) -> Option<ErratumPatch> {
        None
    }

    /// The merged contents of the processor's attributes section.
    fn attributes(&self) -> &[u8] {
        &[]
    }

    /// Decides which entries of the unwind index stay, given all code in address order with its tables.
    fn edit_unwind_index(&self, _code: &[Option<&[u8]>]) -> Vec<IndexEdit> {
        Vec::new()
    }
}

pub struct ErratumPatch {
    /// Where the original branch leads.
    pub target: u64,
    pub branch: [u8; 4],
    pub stub: Vec<u8>,
    /// The mapping symbol for the stub.
    pub mark: &'static str,
}

/// What unwind tables need to know of a PLT whose lazy entries push words on the stack.
#[derive(Clone, Copy)]
pub struct PltUnwind {
    /// DWARF's numbers for the stack pointer and the program counter.
    pub stack_pointer: u8,
    pub program_counter: u8,
    /// The offsets after the `push` in the header and in each entry.
    pub header_push_end: u8,
    pub entry_push_end: u8,
}

/// The facts of a processor's ABI that need no code.
pub struct Conventions {
    pub dynamic: DynamicTypes,
    /// The size of the thread control block, if the TLS block follows it. Otherwise the block ends at
    /// the thread pointer.
    pub control_block_size: Option<u64>,
    /// Which word of a TLS descriptor holds the addend, in the REL format.
    pub descriptor_argument: u64,
    /// Absent if the processor cannot run one.
    pub plt: Option<Plt>,
    /// Whether the loader takes `IRELATIVE` relocations among the lazy ones.
    pub lazy_irelative: bool,
    /// Whether a plain PC-relative call can go through the PLT of position-independent output.
    pub plt_is_self_contained: bool,
    /// The no-ops of each length from 1, for the gaps between pieces of code. Without any, those hold zeros.
    pub no_ops: &'static [&'static [u8]],
    /// The bits of a function's address that select an instruction set.
    pub mode_bits: u64,
    /// The most code between two places for veneers, if the processor has them.
    pub veneer_spacing: Option<u64>,
    pub glue: &'static [Glue],
    pub unwind_index: Option<UnwindIndex>,
    pub header_flags: u32,
    /// GOT-relative relocations count from the output section that holds `.got`.
    pub counts_from_got_section: bool,
    /// The mapping symbol of the instruction set in which branches that cross a page must be checked for an erratum.
    pub erratum_code_mark: Option<&'static str>,
    /// The mapping symbol of an instruction set that this processor lacks.
    pub foreign_code_mark: Option<&'static str>,
}

/// An empty section that GNU ld adds to a link. It reaches no output, but if the script leaves it an orphan, it
/// has a say in where later orphans go.
pub struct Glue {
    pub name: &'static str,
    /// Otherwise it is for relocations.
    pub is_code: bool,
    /// Its type when GNU ld places the orphans: `SHT_NULL` if it gets one only later.
    pub kind: object::elf::SectionType,
    pub objects_before: usize,
}

/// The types of dynamic relocation.
pub struct DynamicTypes {
    pub absolute: elf::RelocationType,
    /// If the loader can patch a PC-relative word.
    pub pc_relative: Option<elf::RelocationType>,
    pub size: Option<elf::RelocationType>,
    pub relative: elf::RelocationType,
    pub irelative: elf::RelocationType,
    pub got: elf::RelocationType,
    pub plt: elf::RelocationType,
    pub copy: elf::RelocationType,
    pub tls_module: elf::RelocationType,
    pub tls_offset: elf::RelocationType,
    pub thread_offset: elf::RelocationType,
    pub tls_descriptor: elf::RelocationType,
}

#[derive(Clone, Copy)]
pub struct Plt {
    pub header: &'static Stub,
    pub entry: &'static Stub,
    /// Where in `entry` a GOT slot leads until its symbol is bound; to the header if absent.
    pub lazy_offset: Option<u64>,
    /// Only jumps through a slot. Indirect functions use it.
    pub jump: &'static Stub,
    /// Calls go to a second table of `jump` stubs, and `entry` serves only for lazy binding.
    pub is_split: bool,
    /// What a call for a TLS descriptor goes through, if it is not made inline.
    pub descriptor_call: Option<&'static Stub>,
    pub unwind: Option<PltUnwind>,
}

/// A table sorted by code address, such as `.ARM.exidx`.
#[derive(Clone, Copy)]
pub struct UnwindIndex {
    pub section_name: &'static str,
    pub section_type: elf::SectionType,
    pub segment_type: elf::ProgramType,
    pub entry_size: u64,
    /// The entry that says that code from its target on cannot be unwound.
    pub stop: &'static Stub,
}

/// The changes to one input section of the unwind index.
#[derive(Clone, Default, PartialEq)]
pub struct IndexEdit {
    pub kept_entries: Vec<u32>,
    pub ends_with_stop: bool,
}

/// A relocation that `Arch::rewrite` may change.
pub struct Site<'a> {
    pub kind: elf::RelocationType,
    /// The whole section.
    pub code: &'a [u8],
    pub offset: usize,
    pub addend: i64,
    pub is_code: bool,
}

/// A cheaper way to a value, known to be valid for the symbol.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shortcut {
    None,
    /// Use the address itself and not its GOT slot.
    Direct,
    InitialExec,
    LocalExec,
}

/// New code, and the relocation that takes the old one's place.
#[derive(Clone, Copy)]
pub struct Rewrite {
    pub start: usize,
    bytes: [u8; 24],
    len: u8,
    pub howto: Howto,
    pub offset: usize,
    pub addend: i64,
    /// The next relocation is for a call that the new code no longer makes.
    pub consumes_next: bool,
}

impl Rewrite {
    /// Replaces the code from `start` with `parts`. The new relocation applies `field_at` bytes into it.
    fn new(start: usize, parts: &[&[u8]], field_at: usize, howto: Howto, addend: i64) -> Self {
        let (mut bytes, mut len) = ([0; 24], 0);
        for part in parts {
            bytes[len..len + part.len()].copy_from_slice(part);
            len += part.len();
        }
        Self { start, bytes, len: len as u8, howto, offset: start + field_at, addend, consumes_next: false }
    }

    fn without_call(self) -> Self {
        Self { consumes_next: true, ..self }
    }

    pub fn code(&self) -> &[u8] {
        &self.bytes[..self.len.into()]
    }
}

pub struct Branch<'a> {
    pub field: Field,
    /// The section from the instruction on.
    pub code: &'a [u8],
    pub section_flags: SectionFlags,
    pub to_function: bool,
    pub is_position_independent: bool,
}

#[derive(Clone, Copy)]
pub struct Veneer {
    pub stub: &'static Stub,
    /// Added to the branch's symbol and addend to give the address that the stub jumps to.
    pub skew: i64,
    /// The addend of a branch to the stub.
    pub addend: i64,
    /// The mode bits of the stub's own address.
    pub mode: u64,
    /// The mode bits to set in the address that it jumps to.
    pub target_mode: u64,
}

/// A processor as the objects of this link describe it.
pub struct Processor {
    pub arch: Box<dyn Arch>,
    pub conventions: Conventions,
    pub properties: Properties,
    howtos: [Option<Howto>; RELOCATION_TYPES],
}

impl Processor {
    pub fn new<'a>(
        emulation: Emulation,
        objects: impl Iterator<Item = &'a Object<'a>>,
        properties: Properties,
        is_position_independent: bool,
        options: &Options,
        log: &Log,
    ) -> Self {
        let has_ibt = options.x86.ibt_plt || x86::has_ibt(&properties);
        let arch: Box<dyn Arch> = match emulation {
            Emulation::X86_64 => Box::new(x86::X86_64 { has_ibt }),
            Emulation::I386 => Box::new(x86::I386 { has_ibt, is_position_independent }),
            Emulation::ArmLinux | Emulation::ArmBareMetal => {
                Box::new(arm::Arm::new(emulation, objects, options, log))
            }
        };
        let howtos = std::array::from_fn(|kind| {
            arch.relocation(elf::RelocationType(kind as u32)).map(|(_, howto)| howto)
        });
        Self { conventions: arch.conventions(), arch, properties, howtos }
    }

    #[inline]
    pub fn howto(&self, kind: elf::RelocationType) -> Option<Howto> {
        *self.howtos.get(kind.0 as usize)?
    }

    /// The meaning of each type in turn, up to the last one that has any.
    pub fn howtos(&self) -> impl Iterator<Item = Option<Howto>> {
        let count = self.howtos.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        self.howtos[..count].iter().copied()
    }

    /// The first type of relocation with this meaning.
    pub fn kind_of(&self, howto: Howto) -> Option<elf::RelocationType> {
        self.howtos.iter().position(|&own| own == Some(howto)).map(|kind| elf::RelocationType(kind as u32))
    }

    pub fn relocation_name(&self, kind: elf::RelocationType) -> &'static str {
        self.arch.relocation(kind).map_or("unknown", |(name, _)| name)
    }
}

/// The name and type of the section whose contents `Arch::attributes` merges.
pub fn attributes_section(emulation: Emulation) -> Option<(&'static str, elf::SectionType)> {
    (emulation.machine() == elf::EM_ARM).then_some((".ARM.attributes", elf::SHT_ARM_ATTRIBUTES))
}

/// How a processor's own GNU property is merged.
pub fn property_merging(emulation: Emulation, kind: elf::GnuPropertyType) -> Option<Merging> {
    matches!(emulation, Emulation::X86_64 | Emulation::I386).then(|| x86::property_merging(kind)).flatten()
}

pub use x86::report_properties;

/// The bits that options add to GNU properties.
pub fn requested_properties(
    emulation: Emulation,
    options: &Options,
) -> impl Iterator<Item = (elf::GnuPropertyType, u32)> {
    x86::requested_properties(options)
        .into_iter()
        .filter(move |&(kind, _)| property_merging(emulation, kind).is_some())
}

/// Defines `Arch::relocation`'s result from rows of `TYPE => quantity, base, field;`.
macro_rules! relocations {
    ($kind:expr; $($name:ident => $quantity:expr, $base:expr, $field:expr;)*) => {
        match $kind {
            $($name => Some((stringify!($name), Howto::new($quantity, $base, $field))),)*
            _ => None,
        }
    };
}
use relocations;
