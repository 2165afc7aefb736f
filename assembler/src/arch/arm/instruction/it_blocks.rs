//! IT blocks: checks those that the source opens, and opens them where `-mimplicit-it` asks for that.

use hashbrown::HashMap;

use super::{Context, Instruction, Plan};
use crate::arch::arm::codecs::{ALWAYS, Fit};
use crate::arch::arm::cpu::Features;
use crate::arch::arm::forms::Flags;
use crate::error::error;
use crate::unit::{Position, SubsectionId, Unit};

const IT: u16 = 0xbf00;

pub const OUTSIDE_BLOCK: &str = "thumb conditional instruction should be in IT block";

/// The processor's `ITSTATE`: the next condition above the rest of the mask.
#[derive(Clone, Copy, Default)]
pub struct ItState(pub u8);

impl ItState {
    /// The next instruction's condition, if it is in a block.
    #[inline]
    pub fn condition(self) -> Option<u8> {
        (self.0 != 0).then_some(self.0 >> 4)
    }

    pub fn advanced(self) -> ItState {
        ItState(if self.0 & 7 == 0 { 0 } else { self.0 & 0xe0 | self.0 << 1 & 0x1f })
    }
}

#[derive(Default)]
pub struct ItBlocks {
    /// Conditional Thumb instructions get a block if they lack one.
    pub is_implicit_in_thumb: bool,
    /// Conditional A32 instructions in unified syntax are expected to have one.
    pub is_wanted_in_arm: bool,
    state: ItState,
    /// The subsection that `state` and `implicit` are about.
    home: Option<SubsectionId>,
    /// The blocks that were open when their subsections were left.
    suspended: HashMap<SubsectionId, (ItState, Option<Implicit>)>,
    implicit: Option<Implicit>,
}

/// A block that the assembler opened, and may still lengthen.
#[derive(Clone, Copy)]
struct Implicit {
    start: Position,
    end: Position,
    condition: u8,
    length: u8,
}

impl ItBlocks {
    /// Takes up the current subsection's block.
    #[inline]
    pub fn follow(&mut self, unit: &Unit) {
        if self.home != Some(unit.current) {
            self.move_to(unit.current);
        }
    }

    #[cold]
    fn move_to(&mut self, subsection: SubsectionId) {
        self.suspend();
        (self.state, self.implicit) = self.suspended.remove(&subsection).unwrap_or_default();
        self.home = Some(subsection);
    }

    fn suspend(&mut self) {
        let is_open = self.state.condition().is_some() || self.implicit.is_some();
        self.suspended.extend(self.home.filter(|_| is_open).map(|home| (home, (self.state, self.implicit))));
    }

    /// Whether a Thumb instruction here will be inside a block.
    #[inline]
    pub fn will_hold(&self, unit: &Unit, instruction: &Instruction) -> bool {
        let wants_one =
            || !instruction.mnemonic.is_branch || self.joinable(unit, instruction.condition).is_some();
        self.state.condition().is_some() || (instruction.condition != ALWAYS && wants_one())
    }

    /// Whether no subsection has a block open.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.state.condition().is_none() && self.implicit.is_none() && self.suspended.is_empty()
    }

    pub fn with_none_open(&self) -> ItBlocks {
        let ItBlocks { is_implicit_in_thumb, is_wanted_in_arm, .. } = *self;
        ItBlocks { is_implicit_in_thumb, is_wanted_in_arm, ..ItBlocks::default() }
    }

    /// Whether [`ItBlocks::admit`] has anything to do.
    #[inline]
    pub fn concerns(&self, plan: &Plan, is_thumb: bool) -> bool {
        let is_watched = plan.is_in_it_block | (!is_thumb & self.is_wanted_in_arm);
        self.state.condition().is_some()
            | is_watched
            | self.implicit.is_some()
            | plan.flags.contains(Flags::OPENS_IT)
    }

    fn joinable(&self, unit: &Unit, condition: u8) -> Option<Implicit> {
        self.implicit.filter(|block| {
            block.end == unit.position() && block.length < 4 && block.condition / 2 == condition / 2
        })
    }

    /// Code may jump to a label, so an implicit block ends before it.
    #[inline]
    pub fn end_implicit(&mut self, unit: &Unit) {
        if !self.is_idle() {
            self.follow(unit);
            self.implicit = None;
        }
    }

    /// Passes over an instruction that could not be assembled.
    pub fn skip(&mut self) {
        self.state = self.state.advanced();
    }

    /// Accounts for an instruction that is about to be emitted.
    pub fn admit(&mut self, unit: &mut Unit, plan: &Plan, context: &Context) -> Fit<()> {
        let Plan { flags, condition, .. } = *plan;
        let jumps = flags.contains(Flags::JUMPS);
        if let Some(expected) = self.state.condition() {
            self.skip();
            return match () {
                () if flags.contains(Flags::OPENS_IT) => {
                    Err("IT falling in the range of a previous IT block")
                }
                () if flags.contains(Flags::NEVER_IN_IT) && context.is_thumb => {
                    Err("instruction not allowed in IT block")
                }
                () if flags.intersects(Flags::UNCONDITIONAL | Flags::NEUTRAL) => Ok(()),
                () if condition == ALWAYS && expected != ALWAYS => Err("instruction not allowed in IT block"),
                () if condition != expected => Err("incorrect condition in IT block"),
                () if self.state.condition().is_some() && jumps => {
                    Err("branch must be last instruction in IT block")
                }
                () => Ok(()),
            };
        }
        if flags.contains(Flags::OPENS_IT) {
            self.state = ItState(plan.bits as u8);
        }
        if condition == ALWAYS {
            self.implicit = None;
        } else if !context.is_thumb {
            if self.is_wanted_in_arm && context.is_unified {
                unit.warn(error!("conditional outside an IT block for Thumb"));
            }
        } else if flags.intersects(Flags::NEVER_IN_IT | Flags::OPENS_IT | Flags::UNCONDITIONAL) {
            return Err("instruction is always unconditional");
        } else if plan.is_in_it_block {
            if !(self.is_implicit_in_thumb
                && context.is_unified
                && context.features.contains(Features::THUMB2))
            {
                return if flags.contains(Flags::NEUTRAL) { Ok(()) } else { Err(OUTSIDE_BLOCK) };
            }
            self.add_implicit(unit, condition, plan.size);
            self.implicit.take_if(|_| jumps);
        }
        Ok(())
    }

    fn add_implicit(&mut self, unit: &mut Unit, condition: u8, size: u8) {
        let mut block = self.joinable(unit, condition).unwrap_or_else(|| {
            let start = unit.position();
            unit.emit_integer((IT | u16::from(condition) << 4).into(), 2);
            Implicit { start, end: start, condition, length: 0 }
        });
        // The mask has a bit for each instruction after the first, and then a one.
        let mask = &mut unit.sections[block.start.subsection].bytes[block.start.offset as usize];
        if block.length > 0 && condition & 1 == 0 {
            *mask &= !(16 >> block.length);
        }
        block.length += 1;
        *mask |= 16 >> block.length;
        block.end = unit.position();
        block.end.offset += u32::from(size);
        self.implicit = Some(block);
    }

    /// Follows an instruction of a block that turned out to have no fixed size.
    pub fn stretched(&mut self, unit: &Unit) {
        self.implicit.iter_mut().for_each(|block| block.end = unit.position());
    }

    pub fn end_of_source(&mut self, unit: &mut Unit) {
        self.suspend();
        let mut open: Vec<_> = self
            .suspended
            .iter()
            .filter(|(_, (state, _))| state.condition().is_some())
            .map(|(&id, _)| id)
            .collect();
        open.sort();
        for subsection in open {
            let name = unit.sections[unit.sections[subsection].section].name();
            unit.warn(error!("section '{name}' finished with an open IT block."));
        }
    }
}
