//! Conditional assembly: `.if` and its kin.

use super::macros::squeeze;
use super::{Mode, Reader};
use crate::error::{Result, bail, ensure, error};
use crate::expr::{Expr, Formula, Operator};
use crate::syntax::{Cursor, keywords};
use crate::unit::{Definition, Site};

keywords!(static BRANCHES: () = &[(".else", ()), (".elsec", ()), (".elseif", ()), (".endif", ()), (".endc", ())]);

#[derive(Default)]
pub struct Conditions(Vec<Condition>);

struct Condition {
    site: Site,
    /// No later branch may run: one has, or the whole conditional is being skipped.
    is_settled: bool,
    is_inside_skipped: bool,
    has_else: bool,
}

impl Conditions {
    pub fn depth(&self) -> usize {
        self.0.len()
    }

    pub fn abandon_from(&mut self, depth: usize) {
        self.0.truncate(depth);
    }
}

impl Reader<'_, '_> {
    /// Passes a statement in a false branch, where only conditionals count.
    #[inline(never)]
    pub(super) fn skip_statement(&mut self, cursor: &mut Cursor) -> Result {
        if cursor.at_comment_line() {
            self.line_marker(cursor);
            return Ok(());
        }
        if cursor.peek() != b'.' {
            cursor.skip_statement();
            return Ok(());
        }
        let (word, keyword) = cursor.keyword_here();
        let is_conditional =
            matches!(word, [_, b'i' | b'I', b'f' | b'F', ..]) || BRANCHES.get(keyword).is_some();
        if is_conditional && let Some(directive) = crate::directives::DIRECTIVES.get(keyword) {
            directive(self, cursor)?;
        }
        cursor.skip_statement();
        Ok(())
    }

    /// Opens a conditional. `test` runs only if the directive itself is not being skipped.
    fn open_condition(&mut self, test: impl FnOnce(&mut Self) -> Result<bool>) -> Result {
        let is_inside_skipped = matches!(self.mode, Mode::Skip);
        let site = self.unit.site;
        self.conditions.0.push(Condition {
            site,
            is_settled: is_inside_skipped,
            is_inside_skipped,
            has_else: false,
        });
        self.enter_branch(test)
    }

    fn enter_branch(&mut self, test: impl FnOnce(&mut Self) -> Result<bool>) -> Result {
        self.mode = Mode::Skip;
        if self.conditions.0.last().is_some_and(|condition| !condition.is_settled)
            && test(self)?
            && let Some(condition) = self.conditions.0.last_mut()
        {
            condition.is_settled = true;
            self.mode = Mode::Run;
        }
        Ok(())
    }

    fn condition_value(&mut self, cursor: &mut Cursor) -> Result<i64> {
        let value = self.processor.expression(self.unit, cursor)?;
        let value = value.as_constant().or_else(|| self.comparison_of_names(value));
        value.ok_or_else(|| error!("non-constant expression in \".if\" statement"))
    }

    /// What is not known to be equal by now is unequal, which lets a macro compare its arguments as names.
    fn comparison_of_names(&self, value: Expr) -> Option<i64> {
        let Definition::Formula(formula) = self.unit.symbols[value.sole_symbol()?].definition else {
            return None;
        };
        match self.unit.symbols.formula(formula).formula {
            Formula::Binary(Operator::Equal, ..) => Some(value.addend),
            Formula::Binary(Operator::NotEqual, ..) => Some(value.addend.wrapping_sub(1)),
            _ => None,
        }
    }

    /// `.if`, `.ifeq`, `.ifgt` and the others that compare a value with zero.
    pub fn if_value(&mut self, cursor: &mut Cursor, holds: fn(i64) -> bool) -> Result {
        self.open_condition(|reader| reader.condition_value(cursor).map(holds))
    }

    pub fn if_defined(&mut self, cursor: &mut Cursor, wanted: bool) -> Result {
        self.open_condition(|reader| {
            let symbols = &reader.unit.symbols;
            let definition = symbols.find(&cursor.symbol_name()?).map(|id| symbols[id].definition);
            let is_missing =
                matches!(definition, None | Some(Definition::Undefined | Definition::Register(_)));
            Ok(is_missing != wanted)
        })
    }

    pub fn if_blank(&mut self, cursor: &mut Cursor, wanted: bool) -> Result {
        self.open_condition(|_| Ok(cursor.statement_text().is_empty() == wanted))
    }

    /// `.ifc a,b` compares bare text.
    pub fn if_same_text(&mut self, cursor: &mut Cursor, wanted: bool) -> Result {
        self.open_condition(|_| {
            let mut text = Vec::new();
            squeeze(cursor, &mut text);
            let Some(comma) = memchr::memchr(b',', &text) else { bail!("bad format for ifc or ifnc") };
            Ok((text[..comma].trim_ascii() == text[comma + 1..].trim_ascii()) == wanted)
        })
    }

    /// `.ifeqs "a", "b"` compares strings.
    pub fn if_same_string(&mut self, cursor: &mut Cursor, wanted: bool) -> Result {
        self.open_condition(|_| {
            let first = cursor.string()?;
            cursor.expect(b',')?;
            Ok((first == cursor.string()?) == wanted)
        })
    }

    fn next_branch(&mut self, directive: &str) -> Result<&mut Condition> {
        let Some(condition) = self.conditions.0.last_mut() else {
            bail!("\"{directive}\" without matching \".if\"")
        };
        ensure!(!condition.has_else, "\"{directive}\" after \".else\"");
        Ok(condition)
    }

    pub fn else_if(&mut self, cursor: &mut Cursor) -> Result {
        self.next_branch(".elseif")?;
        self.enter_branch(|reader| Ok(reader.condition_value(cursor)? != 0))?;
        cursor.skip_statement();
        Ok(())
    }

    pub fn otherwise(&mut self, _: &mut Cursor) -> Result {
        self.next_branch(".else")?.has_else = true;
        self.enter_branch(|_| Ok(true))
    }

    pub fn end_if(&mut self, _: &mut Cursor) -> Result {
        let Some(condition) = self.conditions.0.pop() else { bail!("\".endif\" without \".if\"") };
        self.mode = if condition.is_inside_skipped { Mode::Skip } else { Mode::Run };
        Ok(())
    }

    /// Reports and drops the conditionals still open above `depth` at the end of a file or macro.
    pub(super) fn check_conditions_closed(&mut self, depth: usize, what: &str) {
        if let Some(open) = self.conditions.0.get(depth) {
            self.unit.report.error(open.site, error!("end of {what} inside conditional, which starts here"));
            self.conditions.abandon_from(depth);
            if matches!(self.mode, Mode::Skip) {
                self.mode = Mode::Run;
            }
        }
    }
}
