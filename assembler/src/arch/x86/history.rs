//! What each subsection of code ends with. Bytes that follow data or a lone prefix may be read as part of one instruction.

use rcc_common::ids::Id;

use crate::unit::Unit;

#[derive(Default)]
pub struct SectionHistory {
    /// By subsection index. It stays empty for most sources, which makes recording an instruction one test.
    ends_with_non_instruction: Vec<bool>,
}

impl SectionHistory {
    #[inline(always)]
    pub fn record_instruction(&mut self, unit: &Unit) {
        if !self.ends_with_non_instruction.is_empty()
            && let Some(flag) = self.ends_with_non_instruction.get_mut(unit.current.index())
        {
            *flag = false;
        }
    }

    /// Records data, a fill, a lone prefix or `.insn`.
    #[inline(always)]
    pub fn record_non_instruction(&mut self, unit: &Unit) {
        if unit.sections[unit.current_section()].is_code() {
            self.set_flag(unit.current.index());
        }
    }

    #[inline(never)]
    fn set_flag(&mut self, subsection_index: usize) {
        if self.ends_with_non_instruction.len() <= subsection_index {
            self.ends_with_non_instruction.resize(subsection_index + 1, false);
        }
        self.ends_with_non_instruction[subsection_index] = true;
    }

    pub fn follows_non_instruction(&self, unit: &Unit) -> bool {
        self.ends_with_non_instruction.get(unit.current.index()) == Some(&true)
    }
}
