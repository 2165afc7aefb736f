//! Lets a second thread read ahead in a large source.
//!
//! Most lines that a compiler writes only add bytes: they name no symbol and change no setting, so they mean the
//! same wherever they stand. The helper runs such lines through a reader of its own and hands over their bytes.
//! It works from the end of a block while the first thread is still in the one before, and nobody waits for it:
//! whatever it has not reached is read as usual.

use std::mem::replace;
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock, mpsc};
use std::thread::{self, Scope};

use bstr::ByteSlice;
use rcc_common::threads;

use super::{Mode, Reader};
use crate::arch::{Content, Processor, Stamp, Twin, Usage};
use crate::bytes::AppendStart;
use crate::syntax::{Cursor, Word, is_name_start, keywords};
use crate::unit::Unit;
use crate::{Assembled, Options};

/// A smaller block does not pay for the thread.
const SMALLEST_BLOCK: usize = 100 << 10;
const PIECE: usize = 8 << 10;
/// Expressions recurse as deeply here as on the first thread.
const STACK_SIZE: usize = 8 << 20;

keywords!(static PLAIN_DATA: () = &[
    (".byte", ()), (".value", ()), (".short", ()), (".long", ()), (".quad", ()),
    (".word", ()), (".2byte", ()), (".4byte", ()), (".8byte", ()),
    (".uleb128", ()), (".sleb128", ()), (".string", ()), (".ascii", ()), (".asciz", ()),
]);

struct Block {
    /// Its lines, and then bytes that mean nothing.
    buffer: Vec<u8>,
    length: usize,
    /// The processor's settings when the block was handed over.
    stamp: Stamp,
    pieces: Vec<(Range<usize>, OnceLock<Prepared>)>,
    /// A later block is waiting for the helper.
    is_overtaken: AtomicBool,
}

#[derive(Default)]
struct Prepared {
    runs: Vec<Run>,
    bytes: Vec<u8>,
}

/// Lines in a row that are all instructions or all data.
struct Run {
    text: Range<usize>,
    bytes: Range<usize>,
    line_count: u32,
    is_code: bool,
    usage: Usage,
}

pub struct Ahead<'scope, 'env> {
    scope: &'scope Scope<'scope, 'env>,
    helper: Option<mpsc::Sender<(Arc<Block>, Twin)>>,
    waiting: Option<Arc<Block>>,
    /// The buffer of a block that has been read.
    spare: Vec<u8>,
}

impl<'scope, 'env> Ahead<'scope, 'env> {
    pub fn new(scope: &'scope Scope<'scope, 'env>) -> Self {
        Ahead { scope, helper: None, waiting: None, spare: Vec::new() }
    }

    /// Reads the whole lines that `buffer` has before `rest`, now or at the next call, and moves `rest` to its start.
    pub fn take_lines(&mut self, reader: &mut Reader, buffer: &mut Vec<u8>, rest: Range<usize>) {
        if rest.start >= SMALLEST_BLOCK && reader.takes_runs() && self.start_helper().is_some() {
            let mut next = std::mem::take(&mut self.spare);
            next.resize(buffer.len(), 0);
            next[..rest.len()].copy_from_slice(&buffer[rest.clone()]);
            let block = self.hand_over(reader.processor.twin(), replace(buffer, next), rest.start);
            self.catch_up(reader);
            self.waiting = Some(block);
        } else {
            self.catch_up(reader);
            reader.read_text(&buffer[..rest.start]);
            buffer.copy_within(rest, 0);
        }
    }

    /// Reads what is still waiting.
    pub fn catch_up(&mut self, reader: &mut Reader) {
        if let Some(block) = self.waiting.take() {
            block.is_overtaken.store(true, Relaxed);
            reader.read_block(&block);
            self.spare = Arc::into_inner(block).map(|block| block.buffer).unwrap_or_default();
        }
    }

    fn start_helper(&mut self) -> Option<()> {
        if self.helper.is_none() {
            let (sender, blocks) = mpsc::channel::<(Arc<Block>, Twin)>();
            let help =
                move || blocks.iter().for_each(|(block, mut twin)| block.prepare(&mut *twin.processor));
            threads::spawn_scoped(thread::Builder::new().stack_size(STACK_SIZE), self.scope, help).ok()?;
            self.helper = Some(sender);
        }
        Some(())
    }

    fn hand_over(&self, twin: Twin, buffer: Vec<u8>, length: usize) -> Arc<Block> {
        let text = &buffer[..length];
        let (mut pieces, mut start) = (Vec::new(), 0);
        while start < text.len() {
            let newline = text.get(start + PIECE..).and_then(|rest| rest.find_byte(b'\n'));
            let end = newline.map_or(text.len(), |newline| start + PIECE + newline + 1);
            pieces.push((replace(&mut start, end)..end, OnceLock::new()));
        }
        let block = Arc::new(Block { buffer, length, stamp: twin.stamp, pieces, is_overtaken: false.into() });
        // A block that no helper sees is read as usual.
        _ = self.helper.as_ref().map(|helper| helper.send((block.clone(), twin)));
        block
    }
}

impl Block {
    fn text(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    fn prepare(&self, processor: &mut dyn Processor) {
        let (options, mut assembled) = (Options::default(), Assembled::default());
        let mut unit = Unit::new(&options, processor.conventions());
        let mut reader = Reader::new(&mut unit, processor, &mut assembled);
        for (lines, slot) in self.pieces.iter().rev().take_while(|_| !self.is_overtaken.load(Relaxed)) {
            slot.get_or_init(|| reader.prepare(self.text(), lines.clone()));
        }
    }
}

impl Reader<'_, '_> {
    /// Whether a line that only adds bytes has no other effect at this point.
    #[inline]
    fn takes_runs(&self) -> bool {
        let follows_lines =
            self.unit.listing.is_some() || self.unit.lines.describes_source || self.state.bundles.is_active();
        matches!(self.mode, Mode::Run)
            && self.macros.defined.is_empty()
            && !follows_lines
            && self.unit.options.may_read_ahead
    }

    fn read_block(&mut self, block: &Block) {
        let cursor = &mut Cursor::new(block.text(), &self.unit.conventions.alphabet);
        for (lines, slot) in &block.pieces {
            let Some(prepared) = slot.get() else {
                self.read_lines(cursor, lines.end);
                continue;
            };
            for run in &prepared.runs {
                self.read_lines(cursor, run.text.start);
                if cursor.position() == run.text.start
                    && self.takes_runs()
                    && self.processor.stamp() == Some(block.stamp)
                    // Data for such a section is checked line by line.
                    && (run.is_code || !self.unit.takes_only_zeros())
                {
                    if run.is_code {
                        self.processor.adopt_instructions(self.unit, run.usage);
                    } else {
                        self.processor.before_content(self.unit, Content::Data);
                    }
                    self.unit.bytes().append_part(&prepared.bytes, run.bytes.clone());
                    self.unit.site.line = self.unit.site.line.wrapping_add(run.line_count);
                    cursor.advance(run.text.len());
                }
            }
            self.read_lines(cursor, lines.end);
        }
    }

    fn prepare(&mut self, text: &[u8], lines: Range<usize>) -> Prepared {
        let (cursor, mut runs) = (&mut Cursor::new(text, &self.unit.conventions.alphabet), Vec::<Run>::new());
        cursor.advance(lines.start);
        // Past their limit, warnings would go unnoticed.
        self.unit.report.diagnostics.clear();
        let (mut effects, mut end_byte) = (self.unit.other_effects(), 0);
        let mut is_detached = self.processor.stamp().is_some();
        while cursor.position() < lines.end {
            let start = *cursor;
            let Some((word, is_code)) = likely_plain_line(cursor) else {
                cursor.skip_line();
                cursor.advance(1);
                continue;
            };
            let is_whole = self.operation(&word, cursor).is_ok() && finish_line(cursor);
            let usage = self.processor.take_usage();
            let first_byte = replace(&mut end_byte, self.unit.bytes().len());
            let was_detached = replace(&mut is_detached, self.processor.stamp().is_some());
            let is_plain = replace(&mut effects, self.unit.other_effects()) == effects;
            if !(is_whole && is_plain && was_detached && is_detached) {
                *cursor = start;
                cursor.skip_line();
                cursor.advance(1);
                continue;
            }
            cursor.advance(1);
            let (text, bytes) = (start.position()..cursor.position(), first_byte..end_byte);
            match runs.last_mut().filter(|run| run.text.end == text.start && run.is_code == is_code) {
                Some(run) => {
                    (run.text.end, run.bytes.end) = (text.end, bytes.end);
                    run.line_count += 1;
                    run.usage.0 |= usage.0;
                }
                None => runs.push(Run { text, bytes, line_count: 1, is_code, usage }),
            }
        }
        Prepared { runs, bytes: std::mem::take(self.unit.bytes()) }
    }
}

/// Goes to the newline, and returns whether there is one with no more than a comment before it.
#[inline(always)]
fn finish_line(cursor: &mut Cursor) -> bool {
    if cursor.next() != b'\n' && cursor.at_comment() {
        cursor.skip_line();
    }
    cursor.rest().starts_with(b"\n")
}

/// Reads the first word of a line that is worth trying, and says whether it is an instruction's.
#[inline(always)]
fn likely_plain_line<'t>(cursor: &mut Cursor<'t>) -> Option<(Word<'t>, bool)> {
    /// A longer word that stands alone is no register.
    const LONGEST_REGISTER: usize = 5;
    if cursor.peek() == b'.' && cursor.peek_at(1) == b'L' {
        return None;
    }
    let first = Some(cursor.next()).filter(|&first| is_name_start(first))?;
    let word = Word::take(cursor);
    let (is_code, operand) = (first != b'.', cursor.next());
    if !is_code {
        let is_plain =
            !is_name_start(operand) && !matches!(operand, b':' | b'=') && PLAIN_DATA.get(word.key).is_some();
        return is_plain.then_some((word, false));
    }
    let first_word = cursor.length_before(*b",[");
    // One branch decides, since several would each be mispredicted.
    let is_long_name =
        is_name_start(operand) & (first_word > LONGEST_REGISTER) & (cursor.peek_at(first_word) != b' ');
    let has_label = cursor.peek_at(cursor.length_until(*b".\n")) == b'.';
    (!(is_long_name | has_label | (operand == b':') | (operand == b'='))).then_some((word, true))
}
