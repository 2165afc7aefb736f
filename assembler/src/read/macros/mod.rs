//! Macros and repetitions: their bodies are recorded, and read again with arguments put in.

mod arguments;
mod call;
mod definition;
mod recording;
mod repetition;
mod template;

use std::ops::Range;

pub use arguments::squeeze;
use arguments::{Arguments, Values};
use definition::Definitions;
pub use recording::Recording;
pub use repetition::Each;
use template::Counters;

use super::{Mode, Reader};
use crate::error::{Result, ensure_within_limit, error};
use crate::limits;
use crate::syntax::Cursor;
use crate::unit::Site;

/// After a text, this lets all of it be measured and copied a whole vector at a time.
const PADDING: [u8; 16] = [b'\n'; 16];

#[derive(Default)]
pub struct Macros {
    pub defined: Definitions,
    is_alternate: bool,
    counters: Counters,
    expanded_bytes: u64,
    /// `Unit::record_count` before the outermost expansion.
    earlier_records: usize,
    /// How many expansions are being read.
    pub depth: usize,
    spare_buffers: Vec<Vec<u8>>,
    spare_values: Values,
}

impl Macros {
    pub fn new(is_alternate: bool) -> Self {
        Macros { is_alternate, ..Default::default() }
    }

    #[inline(always)]
    fn buffer(&mut self) -> Vec<u8> {
        self.spare_buffers.pop().unwrap_or_default()
    }

    #[inline(always)]
    fn recycle(&mut self, mut buffer: Vec<u8>) {
        buffer.clear();
        self.spare_buffers.push(buffer);
    }

    /// Takes the rest of the statement.
    #[inline(always)]
    fn arguments(&mut self, cursor: &mut Cursor) -> Arguments {
        Arguments::new(cursor, self.buffer(), self.is_alternate)
    }
}

impl Reader<'_, '_> {
    pub fn set_alternate_syntax(&mut self, is_alternate: bool) -> Result {
        self.macros.is_alternate = is_alternate;
        Ok(())
    }

    /// Counts `count` expansions of `size` bytes against the limit.
    #[inline]
    fn spend(&mut self, count: u64, size: usize) -> Result {
        let cost = count.saturating_mul(size as u64 + limits::EXPANSION_OVERHEAD);
        self.macros.expanded_bytes = self.macros.expanded_bytes.saturating_add(cost);
        ensure_within_limit!(
            self.macros.expanded_bytes <= limits::EXPANSION,
            "macros and repetitions expand past the limit of {} MiB",
            limits::EXPANSION >> 20
        );
        Ok(())
    }

    /// Runs `read` as one expansion, which `.exitm` may leave.
    fn expanding(&mut self, read: impl FnOnce(&mut Self) -> Result) -> Result {
        let open_conditions = self.conditions.depth();
        if self.macros.depth == 0 {
            self.macros.earlier_records = self.unit.record_count();
        }
        self.macros.depth += 1;
        let result = self.nested(read);
        self.macros.depth -= 1;
        match self.mode {
            Mode::Stop => {}
            Mode::LeaveMacro => {
                self.conditions.abandon_from(open_conditions);
                self.mode = Mode::Run;
            }
            _ => {
                self.check_recording_closed();
                self.check_conditions_closed(open_conditions, "macro");
            }
        }
        result
    }

    /// Returns whether another copy may follow.
    #[inline]
    fn read_body(&mut self, site: Site, text: &[u8], lines: Range<usize>) -> bool {
        self.unit.site = site;
        let cursor = &mut Cursor::new(&text[lines.start..], &self.unit.conventions.alphabet);
        // A body opens with the end of its directive's line, which only a listing needs to see.
        if cursor.peek() == b'\n' && self.unit.listing.is_none() {
            cursor.advance(1);
            self.unit.site.line = site.line.wrapping_add(1);
        }
        self.read_lines(cursor, lines.len());
        if self.unit.record_count() > self.macros.earlier_records + limits::RECORDS {
            self.refuse_records(site);
        }
        !matches!(self.mode, Mode::LeaveMacro | Mode::Stop)
    }

    #[cold]
    fn refuse_records(&mut self, site: Site) {
        let limit = limits::RECORDS;
        let fault = error!(
            "one expansion makes more than the limit of {limit} symbols, relocations and other records"
        );
        self.unit.report.error(site, fault.ending_run());
        self.mode = Mode::Stop;
    }

    /// `.exitm`
    pub fn leave_macro(&mut self, _: &mut Cursor) -> Result {
        match self.macros.depth {
            0 => self.unit.warn(error!("ignoring macro exit outside a macro definition.")),
            _ => self.mode = Mode::LeaveMacro,
        }
        Ok(())
    }
}
