//! The no-ops that fill gaps in code, and which instruction set they are in.

use hashbrown::HashMap;

use super::Arm;
use super::cpu::Features;
use crate::arch::{Content, PaddingStyle, Processor};
use crate::emit::Contents;
use crate::unit::{Fill, SubsectionId, Unit};

/// Instructions with no gap or item of variable size between them.
#[derive(Clone, Copy)]
struct Run {
    subsection: SubsectionId,
    /// How many items come before it.
    items: u32,
    /// Of its last instruction.
    is_thumb: bool,
}

/// The last run of each subsection.
#[derive(Default)]
pub struct CodeRuns {
    latest: Option<Run>,
    earlier: HashMap<SubsectionId, Run>,
}

impl CodeRuns {
    #[inline(always)]
    pub fn note_instruction(&mut self, unit: &Unit, is_thumb: bool) {
        let run = Run { subsection: unit.current, items: unit.position().items, is_thumb };
        if let Some(left) = self.latest.replace(run).filter(|last| last.subsection != run.subsection) {
            self.set_aside(left);
        }
    }

    #[cold]
    fn set_aside(&mut self, run: Run) {
        self.earlier.insert(run.subsection, run);
    }

    /// Ends the current subsection's.
    pub fn end(&mut self, unit: &Unit) {
        self.latest.take_if(|run| run.subsection == unit.current);
        self.earlier.remove(&unit.current);
    }

    /// The one that reaches the current position.
    fn open(&self, unit: &Unit) -> Option<Run> {
        let latest = self.latest.filter(|run| run.subsection == unit.current);
        latest
            .or_else(|| self.earlier.get(&unit.current).copied())
            .filter(|run| run.items == unit.position().items)
    }
}

impl Arm {
    /// Padding continues the instruction set of the code before it.
    pub(super) fn pads_with_thumb(&self, unit: &Unit) -> bool {
        self.code_runs.open(unit).map_or(self.is_thumb, |run| run.is_thumb)
    }

    /// Code sections end on a boundary of their alignment, up to a word.
    pub(super) fn pad_code_sections(&mut self, unit: &mut Unit) {
        for section in unit.sections.all.ids().filter(|&id| unit.sections[id].is_code()).collect::<Vec<_>>() {
            let power = unit.sections[section].alignment_power.min(2);
            unit.append_to(section, |unit| {
                unit.sections[section].final_padding = Some(unit.position());
                self.before_content(unit, Content::CodeAlignment);
                unit.align(power, None, Fill::Code(self.padding_style(unit, None)));
            });
        }
    }

    pub(super) fn write_no_ops(&self, style: PaddingStyle, length: u64, contents: &mut Contents) {
        let is_thumb = style.family != 0;
        let has_hint = self.cpu.is_known_to_have(if is_thumb { Features::THUMB2 } else { Features::V6K });
        let (half, word): (u16, u32) = match (is_thumb, has_hint) {
            (true, true) => (0xbf00, 0x8000_f3af),  // nop, nop.w
            (true, false) => (0x46c0, 0x46c0_46c0), // mov r8, r8
            (false, true) => (0, 0xe320_f000),      // nop
            (false, false) => (0, 0xe1a0_0000),     // mov r0, r0
        };
        contents.repeat(&[0], length % 2);
        contents.repeat(&half.to_le_bytes(), length / 2 % 2);
        contents.repeat(&word.to_le_bytes(), length / 4);
    }
}
