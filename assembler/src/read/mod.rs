//! The one pass over the source: splits it into statements and hands each to whoever runs it.

mod ahead;
mod conditions;
mod habits;
pub mod macros;
mod stream;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use conditions::Conditions;
use macros::{Macros, Recording};

use crate::arch::Processor;
use crate::directives::{self, DIRECTIVES};
use crate::error::{Error, Result, ensure_within_limit, error};
use crate::syntax::{Cursor, Word, describe_pasted, is_name_start};
use crate::unit::{Definition, Entry, SymbolFlags, SymbolId, SymbolKind, Unit};
use crate::{Assembled, Source, limits};

/// The value of the symbol `GAS(version)` in GNU as 2.47.
const GAS_VERSION: i64 = 247_000_000;

pub struct Reader<'r, 'o> {
    pub unit: &'r mut Unit<'o>,
    pub processor: &'r mut dyn Processor,
    /// Takes the side results: files read and text printed.
    pub assembled: &'r mut Assembled,
    pub state: directives::State,
    pub mode: Mode,
    macros: Macros,
    conditions: Conditions,
    /// How many texts are being read, one inside another.
    depth: usize,
    /// How often the source has named a file to read.
    inclusion_count: usize,
    included_paths: BTreeSet<PathBuf>,
}

/// What becomes of the next statement.
pub enum Mode {
    Run,
    /// It is in the false branch of a conditional.
    Skip,
    /// It is in the body of a macro or a repetition.
    Record(Box<Recording>),
    /// `.exitm` was met.
    LeaveMacro,
    /// `.end` was met, or an error ended the run.
    Stop,
}

impl<'r, 'o> Reader<'r, 'o> {
    pub fn new(
        unit: &'r mut Unit<'o>,
        processor: &'r mut dyn Processor,
        assembled: &'r mut Assembled,
    ) -> Self {
        let macros = Macros::new(unit.options.alternate_macros);
        let (state, conditions) = Default::default();
        Reader {
            unit,
            processor,
            assembled,
            state,
            mode: Mode::Run,
            macros,
            conditions,
            depth: 0,
            inclusion_count: 0,
            included_paths: BTreeSet::new(),
        }
    }

    pub fn read_all(mut self, sources: Vec<Source>) {
        let version = self.unit.symbols.named(b"GAS(version)");
        self.unit.symbols[version].definition = Definition::Constant(GAS_VERSION);
        self.unit.symbols[version].flags |= SymbolFlags::TEMPORARY | SymbolFlags::WITHDRAWN;
        for (name, value) in &self.unit.options.symbols {
            let id = self.unit.symbols.named(name);
            self.unit.symbols[id].definition = Definition::Constant(*value);
            self.unit.symbols[id].flags |= SymbolFlags::VARIABLE;
        }
        for mut source in sources {
            let result = self.read_stream(&source.name, &mut source.reader, Entry::Top);
            self.unit.report.check(None, result);
        }
        if self.unit.report.has_ended {
            return;
        }
        self.check_conditions_closed(0, "file");
        for (number, instance, site) in self.unit.symbols.missing_numeric_labels() {
            let message = error!(
                "local label `\"{number}\" (instance number {instance} of a fb label)' is not defined"
            );
            self.unit.report.error(site, message);
        }
        for (number, site) in self.unit.symbols.list_missing_dollar_labels() {
            self.unit
                .report
                .error(site, error!("local label `{number}$' is not defined between the surrounding labels"));
        }
        self.unit.close_listed_line();
        directives::end_of_source(&mut self);
        self.processor.end_of_source(self.unit);
        crate::dwarf::check_frames_closed(self.unit);
    }

    /// Reads whole lines.
    fn read_text(&mut self, text: &[u8]) {
        self.read_lines(&mut Cursor::new(text, &self.unit.conventions.alphabet), text.len());
    }

    /// Reads the statements that start before `end`.
    fn read_lines(&mut self, cursor: &mut Cursor, end: usize) {
        let mut terminator = b'\n';
        while cursor.position() < end {
            if self.unit.listing.is_some() && terminator == b'\n' {
                self.unit.list_line(cursor.rest(), self.macros.depth, matches!(self.mode, Mode::Skip));
            }
            let start = cursor.position();
            let result = if let Mode::Run = self.mode {
                self.statement(cursor)
            } else if let Mode::Skip = self.mode {
                self.skip_statement(cursor)
            } else if let Mode::Record(_) = self.mode {
                self.record_statement(cursor)
            } else {
                return;
            };
            terminator = match result {
                Ok(()) if cursor.peek() == b'\n' => b'\n',
                _ => self.end_unusual_statement(result, start, cursor),
            };
            self.unit.site.line = self.unit.site.line.wrapping_add(u32::from(terminator == b'\n'));
            cursor.advance(1);
            if let Mode::Record(recording) = &mut self.mode {
                recording.body.push(terminator);
            }
        }
    }

    /// Goes to the `;` after a statement, or past any blanks and comment to the newline, and returns which it is.
    #[inline(never)]
    fn end_unusual_statement(&mut self, result: Result, start: usize, cursor: &mut Cursor) -> u8 {
        if let Err(error) = result.and_then(|()| cursor.expect_end()) {
            self.recover(error, cursor.at(start), cursor);
        }
        if cursor.next() != b';' {
            cursor.skip_line();
        }
        cursor.peek()
    }

    #[cold]
    fn recover(&mut self, mut error: Error, mut start: Cursor, cursor: &mut Cursor) {
        // Macros often hold several statements on a line; prose after a semicolon is written by hand.
        let is_prose = self.macros.depth == 0 && error.is_about_first_word();
        let habit = habits::hint(start, is_prose);
        if let Some(hint) = describe_pasted(start.statement_text()).or(habit) {
            error = error.with_hint(hint);
        }
        self.unit.report.error(self.unit.site, error);
        cursor.statement_text();
        if self.unit.report.has_ended {
            self.mode = Mode::Stop;
        }
    }

    /// Runs any labels and then one statement.
    #[inline(always)]
    fn statement(&mut self, cursor: &mut Cursor) -> Result {
        loop {
            let first = cursor.next();
            if first == b'\n' {
                return Ok(());
            }
            if !is_name_start(first) {
                if self.unusual_start(cursor)? { continue } else { return Ok(()) }
            }
            let word = Word::take(cursor);
            match cursor.next() {
                b':' => {
                    cursor.advance(1);
                    let label = self.unit.symbols.named(word.text);
                    if cursor.next() == b'.' && cursor.peek_at(1) | 0x20 == b'm' && cursor.eat_word(".macro")
                    {
                        self.unit.symbols[label].definition = Definition::Constant(0);
                        return self.begin_named_macro(word.text, cursor);
                    }
                    self.unit.symbols.dollar_scope += u32::from(!word.text.starts_with(b".L"));
                    self.define_label(label)?;
                }
                b'=' => return directives::assignment(self, word.text, cursor),
                _ => return self.operation(&word, cursor),
            }
        }
    }

    /// Runs a directive, macro or instruction. The cursor is past its first word.
    #[inline(always)]
    fn operation<'t>(&mut self, word: &Word<'t>, cursor: &mut Cursor<'t>) -> Result {
        let is_dotted = word.text.starts_with(b".");
        if is_dotted {
            if let Some(directive) = DIRECTIVES.get(word.key) {
                return directive(self, cursor);
            }
            if let Some(result) = self.processor.directive(self.unit, word.key, cursor) {
                return result;
            }
        }
        if let Some(definition) = self.macros.defined.find(word.text) {
            return self.call_macro(&definition, cursor);
        }
        if is_dotted {
            return Err(unknown_directive(word.text));
        }
        self.instruction(word, cursor)
    }

    #[inline(always)]
    fn instruction<'t>(&mut self, word: &Word<'t>, cursor: &mut Cursor<'t>) -> Result {
        if self.state.bundles.is_active() {
            return directives::bundled_instruction(self, word, cursor);
        }
        self.processor.instruction(self.unit, word, cursor)
    }

    /// Handles a statement that starts with no plain name. Returns whether it read a label.
    #[inline(never)]
    fn unusual_start(&mut self, cursor: &mut Cursor) -> Result<bool> {
        let first = cursor.peek();
        if cursor.at_comment_line() {
            self.line_marker(cursor);
        } else if first.is_ascii_digit() {
            let start = *cursor;
            let number = cursor.take_while(|byte| byte.is_ascii_digit()).to_str_lossy().parse();
            let is_dollar_label = cursor.eat(b'$');
            if !cursor.eat(b':') {
                *cursor = start;
                return Ok(false);
            }
            let number = number.map_err(|_| error!("local label too large"))?;
            let symbols = &mut self.unit.symbols;
            let label = if is_dollar_label {
                symbols.get_dollar_label(number, self.unit.site)
            } else {
                symbols.pass_numeric(number, self.unit.site)
            };
            return self.define_label(label).map(|()| true);
        } else if first == b'"' {
            let name = cursor.symbol_name()?;
            if cursor.eat(b':') {
                let label = self.unit.symbols.named(&name);
                return self.define_label(label).map(|()| true);
            }
            if cursor.next() != b'=' {
                return Err(error!("no such instruction: `\"{}\"'", name.as_bstr()).about_first_word());
            }
            directives::assignment(self, &name, cursor)?;
        } else if first == b'{' {
            self.instruction(&Word::take(cursor), cursor)?;
        }
        Ok(false)
    }

    #[inline]
    fn define_label(&mut self, label: SymbolId) -> Result {
        let here = self.unit.here();
        // Repeating a label where it stands is harmless.
        if self.unit.symbols[label].definition == here && self.unit.symbols[label].kind != SymbolKind::Section
        {
            return Ok(());
        }
        let label = self.unit.symbols.for_definition(label)?;
        self.unit.symbols[label].definition = here;
        self.unit.label_defined();
        self.unit.list_definition(label);
        self.processor.label_defined(self.unit, label)
    }

    /// Passes a comment line, and obeys it if it is the preprocessor's `# 12 "file"`.
    fn line_marker(&mut self, cursor: &mut Cursor) {
        if cursor.peek() == b'#' {
            cursor.advance(1);
            self.set_logical_line(cursor);
        }
        cursor.skip_line();
    }

    /// Reads `12 "file"`, which gives the place of the next line.
    pub fn set_logical_line(&mut self, cursor: &mut Cursor) -> Option<()> {
        let line: u32 = cursor.word().to_str().ok()?.parse().ok()?;
        let name = cursor.string().ok()?;
        self.set_logical_file(&name.to_path_lossy());
        self.unit.site.line = line.wrapping_sub(1);
        Some(())
    }

    pub fn set_logical_file(&mut self, path: &Path) {
        let entry = self.unit.report.contexts[self.unit.site.context].entry;
        self.unit.site.context = self.unit.report.enter_file(path, entry).context;
    }

    /// Runs `read` on a text inside the current one, and comes back to this line.
    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Result) -> Result {
        ensure_within_limit!(
            self.depth < limits::NESTING,
            "macros or includes nested too deeply: the limit is {}",
            limits::NESTING
        );
        let outer = self.unit.site;
        self.depth += 1;
        let result = read(self).and_then(|()| self.unit.check_size());
        self.depth -= 1;
        self.unit.site = outer;
        result
    }
}

#[cold]
fn unknown_directive(name: &[u8]) -> Error {
    let hint = DIRECTIVES.closest(name).map(|directive| format!("did you mean `{directive}'?"));
    error!("unknown pseudo-op: `{}'", name.as_bstr()).with_hint(hint)
}
