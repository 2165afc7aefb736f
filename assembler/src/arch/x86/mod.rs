//! i386 and x86-64.
//!
//! A statement is parsed into an [`instruction::Instruction`], whichever its syntax; `select` finds its
//! form in the generated table, `check` refuses what the form cannot carry, and `encode` writes it.
//! `transforms` runs the same steps for the options that rewrite instructions, and `decode` reverses them.

mod abi;
mod check;
pub mod decode;
mod directives;
mod encode;
mod history;
mod insn;
mod instruction;
mod jumps;
mod operands;
mod padding;
mod parse;
mod processors;
mod registers;
mod relocations;
mod select;
mod settings;
mod strangers;
mod table;
mod transforms;

pub use abi::Abi;
use history::SectionHistory;
use instruction::Instruction;
use jumps::Jump;
pub use relocations::all_names as relocation_names;
use settings::Settings;
use transforms::TransformState;
use transforms::prefix_padding::PrefixPadding;

use super::{Content, Conventions, PaddingStyle, Processor, Stamp, StretchyId, Twin, Usage};
use crate::emit::{Contents, Reference, Relocation};
use crate::error::Result;
use crate::expr::Expr;
use crate::layout::Reach;
use crate::options::X86Options;
use crate::pages::IdPages;
use crate::syntax::{Cursor, Keyword, Word};
use crate::unit::{Field, Unit};

pub struct X86 {
    settings: Settings,
    jumps: IdPages<StretchyId, Jump>,
    history: SectionHistory,
    transform_state: TransformState,
}

impl X86 {
    pub fn new(abi: Abi, options: &X86Options) -> Result<X86> {
        Settings::new(abi, &options.flags).map(X86::with_settings)
    }

    fn with_settings(settings: Settings) -> X86 {
        X86 {
            settings,
            jumps: IdPages::default(),
            history: SectionHistory::default(),
            transform_state: TransformState::default(),
        }
    }

    #[inline(always)]
    fn assemble<'t>(&mut self, unit: &mut Unit, word: &Word<'t>, cursor: &mut Cursor<'t>) -> Result {
        let settings = &self.settings;
        let mut instruction = Instruction::default();
        let Some(mnemonic) = parse::statement(settings, unit, word, cursor, &mut instruction)? else {
            encode::lone_prefixes(settings, unit, instruction.prefixes);
            self.history.record_non_instruction(unit);
            // The read-ahead thread must not take this line for a complete instruction.
            unit.reference_count += 1;
            return Ok(());
        };
        if settings.has_transforms {
            return transforms::assemble_transformed(self, unit, mnemonic, &instruction);
        }
        let form = select::form(settings, unit, mnemonic, &mut instruction)?;
        check::instruction(settings, unit, form, &instruction)?;
        self.history.record_instruction(unit);
        unit.before_instruction();
        encode::instruction(settings, unit, form, &instruction, &mut self.jumps)
    }
}

impl Processor for X86 {
    fn conventions(&self) -> &'static Conventions {
        self.settings.abi.conventions()
    }

    fn instruction<'t>(&mut self, unit: &mut Unit, word: &Word<'t>, cursor: &mut Cursor<'t>) -> Result {
        self.assemble(unit, word, cursor)
            .map_err(|error| strangers::explain(error, &self.settings, cursor.at(word.start)))
    }

    fn directive(&mut self, unit: &mut Unit, name: Keyword, cursor: &mut Cursor) -> Option<Result> {
        directives::run(self, unit, name, cursor)
    }

    fn expression(&mut self, unit: &mut Unit, cursor: &mut Cursor) -> Result<Expr> {
        parse::expression(&self.settings, unit, cursor)
    }

    fn data(&mut self, unit: &mut Unit, cursor: &mut Cursor, size: u8) -> Result {
        self.history.record_non_instruction(unit);
        directives::data(&self.settings, unit, cursor, size)
    }

    fn dwarf_register(&mut self, unit: &mut Unit, cursor: &mut Cursor) -> Result<Option<u32>> {
        self.settings.dwarf_register(unit, cursor)
    }

    fn end_of_source(&mut self, unit: &mut Unit) {
        if self.settings.transforms.emits_usage_note {
            self.transform_state.used_features.emit_note(unit);
        }
    }

    fn twin(&self) -> Twin {
        let processor = Box::new(X86::with_settings(self.settings.clone()));
        Twin { processor, stamp: Stamp(self.settings.change_count) }
    }

    fn stamp(&self) -> Option<Stamp> {
        (!self.settings.has_stateful_transforms).then_some(Stamp(self.settings.change_count))
    }

    fn adopt_instructions(&mut self, unit: &mut Unit, _: Usage) {
        self.history.record_instruction(unit);
        unit.before_instruction();
    }

    fn before_content(&mut self, unit: &mut Unit, content: Content) {
        match content {
            Content::Data | Content::Gap => self.history.record_non_instruction(unit),
            Content::NoOps => self.history.record_instruction(unit),
            Content::DataAlignment | Content::CodeAlignment => {}
        }
    }

    fn padding_style(&self, unit: &Unit, longest: Option<u8>) -> PaddingStyle {
        match longest {
            Some(_) => padding::ONE_BYTE_STYLE,
            None => padding::select_style(&self.settings, None, self.history.follows_non_instruction(unit)),
        }
    }

    fn optimizes_no_op_fill(&self) -> bool {
        !self.settings.pads_with_plain_nops
    }

    fn stretch(&mut self, id: StretchyId, reach: &Reach) -> u64 {
        if PrefixPadding::owns(id) {
            return self.transform_state.branch_aligner.prefix_padding.compute_size(id, reach);
        }
        self.jumps[id].size(reach, self.settings.is_shared)
    }

    fn get_max_size(&self, id: StretchyId) -> Option<u64> {
        (!PrefixPadding::owns(id)).then(|| self.jumps[id].get_long_size())
    }

    fn write_stretchy(
        &self,
        id: StretchyId,
        _: &Unit,
        bytes: &mut [u8],
    ) -> Result<Option<(usize, Expr, Field)>> {
        if PrefixPadding::owns(id) {
            self.transform_state.branch_aligner.prefix_padding.write_prefixes(id, bytes);
            return Ok(None);
        }
        self.jumps[id].write(bytes).map(Some)
    }

    fn write_padding(&self, style: PaddingStyle, length: u64, contents: &mut Contents) -> Result {
        padding::write_padding(style, length, contents)
    }

    fn fix(&self, reference: &Reference, bytes: &mut [u8]) -> Result<Option<Relocation>> {
        relocations::fix(self.settings.abi, reference, bytes)
    }
}
