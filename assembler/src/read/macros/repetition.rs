//! `.rept`, `.irp` and `.irpc`.

use std::ops::Range;

use bstr::ByteSlice;
use smallvec::SmallVec;

use super::PADDING;
use super::arguments::{Arguments, Values};
use super::recording::Purpose;
use super::template::Template;
use crate::error::{Result, ensure, error};
use crate::limits;
use crate::read::Reader;
use crate::syntax::Cursor;
use crate::unit::Site;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Each {
    /// `.irp name, a, b`
    Value,
    /// `.irpc name, ab`
    Character,
}

/// The operands of an `.irp`, as ranges of one text.
pub struct List {
    text: Vec<u8>,
    parameter: Range<usize>,
    values: Values,
}

impl Reader<'_, '_> {
    /// `.rept count`
    pub fn begin_repeat(&mut self, cursor: &mut Cursor) -> Result {
        let count = self.unit.constant(cursor);
        let count = count
            .and_then(|count| u64::try_from(count).map_err(|_| error!("negative count for REPT - ignored")));
        let count = count.and_then(|count| cursor.expect_end().map(|()| count));
        cursor.skip_statement();
        self.record(count.map(|count| Purpose::Repeat { count }), Purpose::Repeat { count: 0 })
    }

    pub(super) fn repeat(&mut self, count: u64, mut body: Vec<u8>, site: Site) -> Result {
        let lines = 0..body.len();
        self.spend(count, lines.len())?;
        let has_counter = body.contains_str("\\+");
        body.extend_from_slice(&PADDING);
        let result = self.expanding(|reader| {
            let before = reader.macros.expanded_bytes;
            for done in 1..=count {
                let may_continue = if has_counter {
                    let text = body.replace("\\+", itoa::Buffer::new().format(done - 1));
                    reader.read_body(site, &text, 0..text.len() - PADDING.len())
                } else {
                    reader.read_body(site, &body, lines.clone())
                };
                if !may_continue {
                    break;
                }
                // Nested expansions that are well under way and bound for far past the limit end now.
                let nested = reader.macros.expanded_bytes - before;
                if nested > limits::EXPANSION / 32 && nested / done > 4 * limits::EXPANSION / count {
                    reader.spend(count - done, (nested / done) as usize)?;
                }
            }
            Ok(())
        });
        self.macros.recycle(body);
        result
    }

    pub fn begin_for_each(&mut self, cursor: &mut Cursor, each: Each) -> Result {
        let arguments = self.macros.arguments(cursor);
        let list = self.list(arguments, each);
        self.record(list.map(Purpose::ForEach), Purpose::Repeat { count: 0 })
    }

    fn list(&mut self, mut arguments: Arguments, each: Each) -> Result<List> {
        let parameter = 0..arguments.name().len();
        ensure!(!parameter.is_empty(), "missing model parameter");
        arguments.eat(b',');
        let mut values = std::mem::take(&mut self.macros.spare_values);
        values.clear();
        // With no operand the body is read once, but `""` has no character to read it for.
        if arguments.is_empty() {
            values.push(0..0);
        }
        if each == Each::Character {
            let mut in_string = false;
            for index in arguments.remainder() {
                let byte = arguments.text[index];
                in_string ^= byte == b'"';
                values.extend((byte != b'"' && (in_string || byte != b' ')).then_some(index..index + 1));
            }
        }
        while !arguments.is_empty() {
            values.push(arguments.value(self.unit)?);
            arguments.eat(b',');
        }
        Ok(List { text: arguments.text, parameter, values })
    }

    pub(super) fn repeat_for_each(&mut self, mut list: List, body: Vec<u8>, site: Site) -> Result {
        list.text.extend_from_slice(&PADDING);
        let mut text = self.macros.buffer();
        let template =
            Template::new(&body, [&list.text[list.parameter]].into_iter(), self.macros.is_alternate);
        // All copies are made first, so that `\@` is the same in each.
        let mut ends: SmallVec<_, 16> = SmallVec::from([0]);
        for (value, iteration) in list.values.chunks(1).zip(0..) {
            self.macros.counters.iteration = iteration;
            self.spend(1, template.size(value))?;
            template.expand(&list.text, value, &mut self.macros.counters, &mut text);
            ends.push(text.len());
        }
        text.extend_from_slice(&PADDING);
        self.macros.spare_values = list.values;
        let result = self.expanding(|reader| {
            ends.windows(2).take_while(|ends| reader.read_body(site, &text, ends[0]..ends[1])).for_each(drop);
            Ok(())
        });
        [body, list.text, text].into_iter().for_each(|buffer| self.macros.recycle(buffer));
        result
    }
}
