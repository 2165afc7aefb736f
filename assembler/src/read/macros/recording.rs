//! Collects the lines of a body, up to the directive that ends it.

use bstr::BString;

use super::definition::Parameter;
use super::repetition::List;
use crate::error::{Result, error};
use crate::read::{Mode, Reader};
use crate::syntax::{Cursor, Word, keywords};
use crate::unit::Site;

/// A body whose end is yet to come.
pub struct Recording {
    purpose: Purpose,
    /// Starts with the end of the opening directive's line, so that its lines count from `site`.
    pub body: Vec<u8>,
    site: Site,
    inner_depth: usize,
}

pub(super) enum Purpose {
    Macro { name: BString, parameters: Vec<Parameter> },
    Repeat { count: u64 },
    ForEach(List),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Bracket {
    Macro,
    EndMacro,
    Repeat,
    EndRepeat,
}

keywords!(static BRACKETS: Bracket = &[
    (".macro", Bracket::Macro), (".endm", Bracket::EndMacro), (".endr", Bracket::EndRepeat),
    (".rept", Bracket::Repeat), (".rep", Bracket::Repeat), (".irp", Bracket::Repeat),
    (".irep", Bracket::Repeat), (".irpc", Bracket::Repeat), (".irepc", Bracket::Repeat),
]);

impl Reader<'_, '_> {
    /// Starts recording. After a faulty opening line the body is still passed, to spare more errors.
    pub(super) fn record(&mut self, purpose: Result<Purpose>, on_error: Purpose) -> Result {
        let purpose = self.unit.report.check(self.unit.site, purpose).unwrap_or(on_error);
        self.mode = Mode::Record(Box::new(Recording {
            purpose,
            body: self.macros.buffer(),
            site: self.unit.site,
            inner_depth: 0,
        }));
        Ok(())
    }

    /// Adds a statement to the open body, or ends the body.
    #[inline(never)]
    pub(in crate::read) fn record_statement(&mut self, cursor: &mut Cursor) -> Result {
        let Mode::Record(recording) = &mut self.mode else { return Ok(()) };
        let is_comment = cursor.at_comment_line();
        let start = *cursor;
        if is_comment {
            self.line_marker(cursor);
            if let Mode::Record(recording) = &mut self.mode {
                recording.body.extend_from_slice(cursor.since(&start));
            }
            return Ok(());
        }
        let mut word = Word::take(cursor);
        let mut labels = &[][..];
        while !word.text.is_empty() && cursor.eat(b':') {
            labels = cursor.since(&start);
            cursor.next();
            word = Word::take(cursor);
        }
        let (opener, closer) = match recording.purpose {
            Purpose::Macro { .. } => (Bracket::Macro, Bracket::EndMacro),
            _ => (Bracket::Repeat, Bracket::EndRepeat),
        };
        let bracket = BRACKETS.get(word.key);
        if bracket == Some(closer) && recording.inner_depth == 0 {
            recording.body.extend_from_slice(labels);
            // Some people repeat the macro's name here.
            cursor.skip_statement();
            let Mode::Record(recording) = std::mem::replace(&mut self.mode, Mode::Run) else { return Ok(()) };
            return self.use_recording(*recording);
        }
        recording.inner_depth += usize::from(bracket == Some(opener));
        recording.inner_depth -= usize::from(bracket == Some(closer));
        cursor.skip_statement();
        recording.body.extend_from_slice(cursor.since(&start));
        Ok(())
    }

    fn use_recording(&mut self, Recording { purpose, body, site, .. }: Recording) -> Result {
        match purpose {
            Purpose::Macro { name, parameters } => self.define_macro(name, parameters, body, site),
            Purpose::Repeat { count } => self.repeat(count, body, site)?,
            Purpose::ForEach(list) => self.repeat_for_each(list, body, site)?,
        }
        Ok(())
    }

    pub(in crate::read) fn check_recording_closed(&mut self) {
        let Mode::Record(recording) = &self.mode else { return };
        let message = match &recording.purpose {
            Purpose::Macro { name, .. } => error!("unexpected end of file in macro `{name}' definition"),
            Purpose::Repeat { .. } => error!("REPT without ENDR"),
            Purpose::ForEach(_) => error!("unexpected end of file in irp or irpc"),
        };
        self.unit.report.error(recording.site, message);
        self.mode = Mode::Run;
    }
}
