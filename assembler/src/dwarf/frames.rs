//! Call frame information, as it is collected: the rules for unwinding each procedure.

use hashbrown::HashMap;

use crate::error::error;
use crate::expr::Expr;
use crate::unit::{Position, Site, SubsectionId, SymbolId, Unit};

/// What a processor's ABI says about frames.
pub struct FrameConventions {
    pub return_column: u32,
    /// Saved registers' offsets are multiples of this.
    pub data_alignment: i8,
    /// The rules that hold on entry to any function.
    pub initial_rules: &'static [Rule],
    /// Absent if SFrame is not defined for it.
    pub sframe_abi: Option<rcc_elf::sframe::Abi>,
}

/// One instruction of a frame description. Registers have their DWARF numbers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Rule {
    /// The rules that follow hold from this position on, given as its offset and item count.
    Advance(u32, u32),
    Frame(u32, i64),
    FrameRegister(u32),
    FrameOffset(i64),
    SavedAt(u32, i64),
    ValueIs(u32, i64),
    SavedIn(u32, u32),
    Restore(u32),
    Undefined(u32),
    SameValue(u32),
    RememberState,
    RestoreState,
    WindowSave,
    /// One operand of `.cfi_escape`.
    Escape {
        value: Expr,
        format: EscapeFormat,
        is_first: bool,
    },
    /// With the two parts of a [`Pointer`], which pack tighter apart.
    EncodedAddress(u32, u8, Expr),
    Label(SymbolId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum EscapeFormat {
    /// An integer of this many bytes.
    Fixed(u8),
    Leb128 {
        is_signed: bool,
    },
}

/// An address, and the `DW_EH_PE_*` encoding to store it in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pointer {
    pub encoding: u8,
    pub value: Expr,
}

bitflags::bitflags! {
    /// The tables that procedures go in.
    #[derive(Clone, Copy, Default)]
    pub struct Tables: u8 {
        const EH_FRAME = 1;
        const DEBUG_FRAME = 1 << 1;
        const SFRAME = 1 << 2;
    }
}

pub struct Procedure {
    pub start: Position,
    pub end: Position,
    pub rules: Vec<Rule>,
    pub personality: Option<Pointer>,
    pub language_data: Option<Pointer>,
    pub return_column: u32,
    pub is_signal_frame: bool,
    pub site: Site,
    /// The offset of the frame address from its register, and those that `.cfi_remember_state` saved.
    pub frame_offset: i64,
    pub saved_offsets: Vec<i64>,
}

#[derive(Default)]
pub struct Frames {
    pub procedures: Vec<Procedure>,
    /// Each subsection may have a procedure open.
    pub open: HashMap<SubsectionId, usize>,
    /// As chosen by `.cfi_sections`.
    pub chosen_tables: Option<Tables>,
    /// All that were chosen at the start of any procedure.
    pub tables: Tables,
}

pub fn check_frames_closed(unit: &mut Unit) {
    let mut open: Vec<_> = unit.frames.open.values().copied().collect();
    open.sort();
    for index in open {
        unit.report.error(
            unit.frames.procedures[index].site,
            error!("open CFI at the end of file; missing .cfi_endproc directive"),
        );
    }
}
