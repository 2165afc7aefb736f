//! The boundary between the common assembler and a processor.
//!
//! A processor is one folder here that implements [`Processor`]. Nothing outside it knows an instruction,
//! a register or a relocation type.

mod arm;
mod conventions;
mod x86;

pub use arm::{ArmDisassembler, InstructionSet};
pub use conventions::Conventions;
use object::elf;
pub use x86::decode as x86_decoder;

use crate::emit::{Contents, Reference, Relocation};
use crate::error::Result;
use crate::expr::Expr;
use crate::layout::{Layout, Reach};
use crate::options::Target;
use crate::syntax::{Cursor, Keyword, Word};
use crate::unit::{Field, Symbol, SymbolId, Unit};

pub fn processor_for(target: &Target) -> Result<Box<dyn Processor>> {
    Ok(match target {
        Target::I386(options) => Box::new(x86::X86::new(x86::Abi::I386, options)?),
        Target::X86_64(options) => Box::new(x86::X86::new(x86::Abi::X86_64, options)?),
        Target::Arm(options) => Box::new(arm::Arm::new(options)?),
    })
}

rcc_common::ids! {
    /// The processor's record of an instruction that has forms of several sizes.
    StretchyId,
    /// The processor's record of how a value is packed into an instruction. Its low alignment keeps fixups small.
    #[repr(Rust, packed(2))]
    PackingId,
}

/// The most bytes that an instruction with forms of several sizes takes.
pub const LONGEST_STRETCHY: usize = 8;

/// Which no-ops pad a gap in code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PaddingStyle {
    /// The processor's own number for the mode and tuning at that line.
    pub family: u8,
    /// The size of the longest no-op, or 0 for any, if the source asked for no-ops rather than for an alignment.
    pub longest: Option<u8>,
}

/// How a value goes into a [`Field`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldKind {
    /// As an integer, with the usual relocation for its size.
    Data,
    /// As an integer, with this type of relocation.
    Relocation(u16),
    Packed(PackingId),
}

/// What a directive is about to emit, for processors that mark where code and data start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Data,
    /// A fill, other than with no-ops.
    Gap,
    /// An alignment with a fill value.
    DataAlignment,
    /// An alignment with no-ops.
    CodeAlignment,
    /// `.nop`'s, which count as instructions.
    NoOps,
}

/// Stands for all the settings that an instruction's bytes depend on. Two are equal only if those are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stamp(pub u64);

/// The features that instructions used, as bits of the processor's own, for an object that records them.
#[derive(Clone, Copy, Default)]
pub struct Usage(pub u64);

/// A processor that reads lines on another thread.
pub struct Twin {
    pub processor: Box<dyn Processor + Send>,
    pub stamp: Stamp,
}

pub trait Processor {
    fn conventions(&self) -> &'static Conventions;

    // Reading the source.

    /// Assembles a statement that is no label, directive or macro call. The cursor is past its first word and any blanks.
    fn instruction<'t>(&mut self, unit: &mut Unit, word: &Word<'t>, cursor: &mut Cursor<'t>) -> Result;

    /// Runs a directive that the common table lacks. Returns `None` if the processor lacks it too.
    fn directive(&mut self, unit: &mut Unit, name: Keyword, cursor: &mut Cursor) -> Option<Result>;

    /// Reads an expression in the processor's dialect, in which registers may be operands.
    fn expression(&mut self, unit: &mut Unit, cursor: &mut Cursor) -> Result<Expr>;

    /// Reads the operands of a directive such as `.long`, with any relocation suffixes, and emits them.
    fn data(&mut self, unit: &mut Unit, cursor: &mut Cursor, size: u8) -> Result;

    /// Reads a register's name, if one is next, and returns its DWARF number.
    fn dwarf_register(&mut self, unit: &mut Unit, cursor: &mut Cursor) -> Result<Option<u32>>;

    fn label_defined(&mut self, _unit: &mut Unit, _label: SymbolId) -> Result {
        Ok(())
    }

    /// Called before any directive other than [`Processor::data`]'s emits bytes.
    fn before_content(&mut self, _unit: &mut Unit, _content: Content) {}

    /// The no-ops that suit this line, of at most `longest` bytes each if that is given.
    fn padding_style(&self, unit: &Unit, longest: Option<u8>) -> PaddingStyle;

    /// Whether an alignment whose fill value is the one-byte no-op may use longer no-ops.
    fn optimizes_no_op_fill(&self) -> bool {
        true
    }

    /// The size of the shortest no-op at this line.
    fn shortest_no_op(&self) -> u8 {
        1
    }

    /// Called after the last line, to emit what was put off and check what was left open.
    fn end_of_source(&mut self, _unit: &mut Unit) {}

    // Reading ahead.

    /// A copy with the same settings.
    fn twin(&self) -> Twin;

    /// There is none while the next instruction depends on those before it.
    fn stamp(&self) -> Option<Stamp>;

    /// What the instructions since the last call used.
    fn take_usage(&mut self) -> Usage {
        Usage::default()
    }

    /// Does all that instructions here would do but add their bytes, which a twin has made.
    fn adopt_instructions(&mut self, unit: &mut Unit, _usage: Usage) {
        unit.before_instruction();
    }

    // Layout.

    /// The size of an instruction in this pass. Only a processor that emits such items is asked.
    fn stretch(&mut self, id: StretchyId, reach: &Reach) -> u64;

    /// The size of an instruction's longest form, if a bundle must reserve that size.
    fn get_max_size(&self, _id: StretchyId) -> Option<u64> {
        None
    }

    /// Called when addresses are final and labels still have their positions.
    fn laid_out(&mut self, _unit: &mut Unit, _layout: &Layout) {}

    // Emission.

    /// Writes an instruction in the bytes that layout gave it, and returns its fixup with its offset.
    fn write_stretchy(
        &self,
        id: StretchyId,
        unit: &Unit,
        bytes: &mut [u8],
    ) -> Result<Option<(usize, Expr, Field)>>;

    /// Writes `length` bytes of no-ops.
    fn write_padding(&self, style: PaddingStyle, length: u64, contents: &mut Contents) -> Result;

    /// Stores a value in its field, or says which relocation leaves that to the linker.
    fn fix(&self, reference: &Reference, bytes: &mut [u8]) -> Result<Option<Relocation>>;

    /// `st_value` for a symbol at `address`.
    fn symbol_value(&self, _symbol: &Symbol, address: u64) -> u64 {
        address
    }

    /// `e_flags`.
    fn header_flags(&self) -> u32 {
        0
    }
}

/// The number and the name of each relocation type of the processor that `e_machine` names.
pub fn relocation_names(machine: elf::Machine) -> Box<dyn Iterator<Item = (u32, String)>> {
    match machine {
        elf::EM_386 => Box::new(x86::relocation_names(x86::Abi::I386)),
        elf::EM_X86_64 => Box::new(x86::relocation_names(x86::Abi::X86_64)),
        elf::EM_ARM => Box::new(arm::relocation_types().map(|(kind, name)| (kind, format!("R_ARM_{name}")))),
        _ => Box::new(std::iter::empty()),
    }
}
