//! 32-bit ARM: A32 and Thumb from ARMv4T to ARMv7, with VFP and Advanced SIMD.
//!
//! An instruction's `operands` are read once, matched against the rows of `forms`, and encoded by `codecs`.

mod codecs;
mod cpu;
mod data;
mod directives;
mod disassemble;
mod fixups;
mod forms;
mod instruction;
mod mapping;
mod operands;
mod options;
mod padding;
mod pools;
mod relocation_names;
#[cfg(test)]
mod round_trip;
mod stretch;
mod unwind;

use cpu::Features;
pub use disassemble::{ArmDisassembler, InstructionSet};
use mapping::Region;
use object::elf;
use operands::Bank;
use rcc_elf::SectionFlags;
pub use relocation_names::relocation_types;

use super::{Content, Conventions, PaddingStyle, Processor, Stamp, StretchyId, Twin, Usage};
use crate::dwarf::{FrameConventions, Rule};
use crate::emit::{Contents, Reference, Relocation};
use crate::error::Result;
use crate::expr::Expr;
use crate::layout::{Layout, Reach};
use crate::pages::IdPages;
use crate::syntax::{Alphabet, Cursor, Keyword, Word};
use crate::unit::{Attributes, Field, FirstSection, Symbol, SymbolFlags, SymbolId, SymbolKind, Unit};

static CONVENTIONS: Conventions = Conventions {
    alphabet: Alphabet { comment: b'@', statement_comments: b"#", argument_characters: b"[]{}" },
    machine: elf::EM_ARM,
    address_size: 4,
    has_explicit_addends: false,
    word_size: 4,
    extended_float_room: 12,
    default_align_power: Some(2),
    one_byte_no_op: None,
    keeps_section_symbols: true,
    instruction_alignment: 2,
    has_fixed_jump_opcodes: false,
    frames: FrameConventions {
        sframe_abi: None,
        return_column: operands::LR as u32,
        data_alignment: -4,
        initial_rules: &[Rule::Frame(operands::SP as u32, 0)],
    },
    sections: &[
        (
            ".ARM.exidx*",
            Attributes::new(elf::SHT_ARM_EXIDX, SectionFlags::ALLOC.union(SectionFlags::LINK_ORDER)),
        ),
        (".ARM.attributes", Attributes::new(elf::SHT_ARM_ATTRIBUTES, SectionFlags::empty())),
    ],
    section_types: &[("exidx", elf::SHT_ARM_EXIDX)],
    section_flags: &[(b'y', SectionFlags::PURE_CODE)],
    attributes_section: (".ARM.attributes", elf::SHT_ARM_ATTRIBUTES),
    relocations: relocation_names::relocation_named,
};

/// The symbol was defined among Thumb code.
const THUMB_LABEL: SymbolFlags = SymbolFlags::PROCESSOR_1;
/// The symbol is a function by `.thumb_func` alone, without a `.type`.
const ONLY_MARKED: SymbolFlags = SymbolFlags::PROCESSOR_2;

impl InstructionSet {
    /// Other symbols say nothing about what is at them.
    #[inline]
    fn of_function(symbol: &Symbol) -> Option<InstructionSet> {
        let is_function = matches!(symbol.kind, SymbolKind::Function | SymbolKind::IndirectFunction);
        is_function.then(|| {
            if symbol.flags.contains(THUMB_LABEL) { InstructionSet::Thumb } else { InstructionSet::Arm }
        })
    }
}

#[derive(Default)]
pub struct Arm {
    cpu: cpu::Cpu,
    attributes: cpu::Attributes,
    eabi_version: u8,
    is_thumb: bool,
    /// The source starts in Thumb because the processor has nothing else.
    is_thumb_by_need: bool,
    is_unified: bool,
    is_interworking: bool,
    /// `--fix-v4bx`
    allows_v4_exchange: bool,
    /// `bl` may become `blx`. Known once the source is read.
    has_exchanging_call: bool,
    /// `.thumb_func`
    next_label_is_function: bool,
    marked_functions: hashbrown::HashSet<SymbolId>,
    code_runs: padding::CodeRuns,
    aliases: operands::Aliases,
    /// How many directives have changed the processor or the aliases.
    change_count: u64,
    it_blocks: instruction::ItBlocks,
    mapping: mapping::Mapping,
    pools: pools::Pools,
    unwinding: unwind::Unwinding,
    packings: fixups::Packings,
    stretchies: IdPages<StretchyId, stretch::Stretchy>,
}

impl Arm {
    #[inline(always)]
    fn begin_instruction(&mut self, unit: &mut Unit) {
        self.mapping.enter(unit, Region::code(self.is_thumb));
        self.code_runs.note_instruction(unit, self.is_thumb);
        unit.before_instruction();
    }

    /// Compilers restate the instruction set and the syntax for each function, so those count by their values.
    fn settings(&self) -> Stamp {
        Stamp(self.change_count << 2 | u64::from(self.is_thumb) << 1 | u64::from(self.is_unified))
    }

    fn is_thumb_function(&self, unit: &Unit, id: SymbolId) -> bool {
        InstructionSet::of_function(&unit.symbols[id]) == Some(InstructionSet::Thumb)
            || self.marked_functions.contains(&id)
    }
}

impl Processor for Arm {
    fn conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    fn instruction<'t>(&mut self, unit: &mut Unit, word: &Word<'t>, cursor: &mut Cursor<'t>) -> Result {
        self.assemble(unit, word, cursor)
    }

    fn directive(&mut self, unit: &mut Unit, name: Keyword, cursor: &mut Cursor) -> Option<Result> {
        directives::DIRECTIVES.get(name).map(|directive| directive(self, unit, cursor))
    }

    fn expression(&mut self, unit: &mut Unit, cursor: &mut Cursor) -> Result<Expr> {
        unit.expression(cursor)
    }

    fn data(&mut self, unit: &mut Unit, cursor: &mut Cursor, size: u8) -> Result {
        self.mapping.enter(unit, Region::Data);
        data::integers(unit, cursor, size)
    }

    fn dwarf_register(&mut self, _: &mut Unit, cursor: &mut Cursor) -> Result<Option<u32>> {
        Ok(cursor.attempt(|cursor| {
            let register = self.aliases.register(cursor)?;
            // As "DWARF for the Arm Architecture" numbers them.
            let first = match register.bank {
                Bank::Core => 0,
                Bank::Single => 64,
                Bank::Double => 256,
                _ => return None,
            };
            Some(first + u32::from(register.number))
        }))
    }

    fn label_defined(&mut self, unit: &mut Unit, label: SymbolId) -> Result {
        self.it_blocks.end_implicit(unit);
        unit.symbols[label].flags.set(THUMB_LABEL, self.is_thumb);
        if self.next_label_is_function
            && !unit.symbols[label].flags.contains(SymbolFlags::TEMPORARY)
            && unit.sections[unit.current_section()].is_code()
        {
            self.next_label_is_function = false;
            unit.symbols[label].flags |= THUMB_LABEL;
            self.marked_functions.insert(label);
        }
        Ok(())
    }

    fn before_content(&mut self, unit: &mut Unit, content: Content) {
        match content {
            Content::Data => self.mapping.enter(unit, Region::Data),
            Content::Gap | Content::DataAlignment => {
                self.code_runs.end(unit);
                self.mapping.enter_gap(unit, Region::Data);
            }
            Content::CodeAlignment => self.mapping.enter_gap(unit, Region::code(self.pads_with_thumb(unit))),
            Content::NoOps => {
                self.cpu.note_use(self.is_thumb, if self.is_thumb { Features::V4T } else { Features::ARM });
                self.begin_instruction(unit);
            }
        }
    }

    fn padding_style(&self, unit: &Unit, longest: Option<u8>) -> PaddingStyle {
        PaddingStyle { family: self.pads_with_thumb(unit).into(), longest }
    }

    fn shortest_no_op(&self) -> u8 {
        Region::code(self.is_thumb).unit_size() as u8
    }

    fn end_of_source(&mut self, unit: &mut Unit) {
        self.it_blocks.end_of_source(unit);
        self.pools.emit_all(unit, &mut self.mapping);
        for label in std::mem::take(&mut self.marked_functions) {
            let symbol = &mut unit.symbols[label];
            if !matches!(symbol.kind, SymbolKind::Function | SymbolKind::IndirectFunction) {
                symbol.kind = SymbolKind::Function;
                symbol.flags |= ONLY_MARKED;
            }
        }
        if self.is_thumb_by_need {
            unit.sections[FirstSection::Text.id()].align_to(1);
        }
        self.pad_code_sections(unit);
    }

    fn twin(&self) -> Twin {
        let mut twin = Arm {
            cpu: self.cpu.clone(),
            aliases: self.aliases.clone(),
            it_blocks: self.it_blocks.with_none_open(),
            is_thumb: self.is_thumb,
            is_unified: self.is_unified,
            allows_v4_exchange: self.allows_v4_exchange,
            ..Arm::default()
        };
        twin.take_usage();
        Twin { processor: Box::new(twin), stamp: self.settings() }
    }

    fn stamp(&self) -> Option<Stamp> {
        self.it_blocks.is_idle().then(|| self.settings())
    }

    fn take_usage(&mut self) -> Usage {
        Usage(std::mem::take(&mut self.cpu.used).bits())
    }

    fn adopt_instructions(&mut self, unit: &mut Unit, usage: Usage) {
        self.cpu.used |= Features::from_bits_retain(usage.0);
        self.begin_instruction(unit);
    }

    fn stretch(&mut self, id: StretchyId, reach: &Reach) -> u64 {
        self.size_of(id, reach)
    }

    fn laid_out(&mut self, unit: &mut Unit, layout: &Layout) {
        self.has_exchanging_call = self.cpu.can_rely_on(Features::V5);
        std::mem::take(&mut self.mapping).emit(unit, layout);
        std::mem::take(&mut self.attributes).emit(unit, &self.cpu);
    }

    fn write_stretchy(
        &self,
        id: StretchyId,
        unit: &Unit,
        bytes: &mut [u8],
    ) -> Result<Option<(usize, Expr, Field)>> {
        Ok(Some(self.stretchies[id].write(unit, bytes)))
    }

    fn write_padding(&self, style: PaddingStyle, length: u64, contents: &mut Contents) -> Result {
        self.write_no_ops(style, length, contents);
        Ok(())
    }

    fn fix(&self, reference: &Reference, bytes: &mut [u8]) -> Result<Option<Relocation>> {
        self.fix_field(reference, bytes)
    }

    fn symbol_value(&self, symbol: &Symbol, address: u64) -> u64 {
        address | u64::from(InstructionSet::of_function(symbol) == Some(InstructionSet::Thumb))
    }

    fn header_flags(&self) -> u32 {
        u32::from(self.eabi_version) << elf::EF_ARM_EABIMASK.trailing_zeros()
    }
}
