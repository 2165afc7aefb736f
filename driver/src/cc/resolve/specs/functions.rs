//! The `%:NAME(ARGUMENTS)` functions of the spec language.

use std::cmp::Ordering;
use std::ffi::{OsStr, OsString};
use std::path::Path;

use anyhow::{Context as _, Result, bail};

use super::NeedsCompiler;
use super::expand::{Expander, split_at_closing};
use crate::args::shell::joined;
use crate::cc::parse::debug::DebugInfo;
use crate::files::lookup::Lookup;
use crate::target::Dialect;

/// What a function returns. gcc expands the result again, so text from an argument is spec text once more.
#[derive(Default)]
pub struct FunctionResult {
    /// A path or the value of a variable, which is taken as it is.
    literal: OsString,
    spec_text: OsString,
}

fn return_literal(text: impl Into<OsString>) -> Option<FunctionResult> {
    Some(FunctionResult { literal: text.into(), spec_text: OsString::new() })
}

fn return_spec_text(text: impl Into<OsString>) -> Option<FunctionResult> {
    Some(FunctionResult { literal: OsString::new(), spec_text: text.into() })
}

fn return_condition(is_true: bool) -> Option<FunctionResult> {
    is_true.then(FunctionResult::default)
}

impl Expander<'_> {
    /// Evaluates the call at the start of `text`, and returns the text after it too. As a condition, a
    /// function is true if it has a result.
    pub fn call_function<'t>(
        &mut self,
        text: &'t str,
        star: Option<&OsStr>,
    ) -> Result<(Option<FunctionResult>, &'t str)> {
        let (name, rest) = text.split_once('(').context("'%:' lacks its arguments")?;
        let (argument_text, rest) = split_at_closing(rest, '(', ')').context("'%:' is not closed")?;
        let outer_arguments = std::mem::take(&mut self.expansion.arguments);
        let outer_current = std::mem::take(&mut self.current);
        self.expand_text(argument_text, star)?;
        self.end_argument()?;
        let arguments = std::mem::replace(&mut self.expansion.arguments, outer_arguments);
        self.current = outer_current;
        Ok((self.evaluate_function(name, &arguments)?, rest))
    }

    pub fn push_result(&mut self, result: FunctionResult) -> Result<()> {
        self.current.text.push(result.literal);
        match result.spec_text.to_str() {
            Some(text) => self.expand_text(text, None)?,
            None => self.current.text.push(result.spec_text),
        }
        Ok(())
    }

    fn evaluate_function(&mut self, name: &str, arguments: &[OsString]) -> Result<Option<FunctionResult>> {
        let exists = |path: &OsString| Path::new(path).is_absolute() && Path::new(path).is_present();
        let invocation = self.get_invocation();
        Ok(match (name, arguments) {
            ("getenv", [variable, suffix]) => {
                let value = std::env::var_os(variable);
                let literal = value
                    .with_context(|| format!("environment variable '{}' not defined", variable.display()))?;
                Some(FunctionResult { literal, spec_text: suffix.clone() })
            }
            ("if-exists" | "if-exists-else", [path, ..]) if exists(path) => return_literal(path),
            ("if-exists-then-else", [path, then, ..]) if exists(path) => return_literal(then),
            ("if-exists-else", [_, otherwise]) | ("if-exists-then-else", [_, _, otherwise]) => {
                return_literal(otherwise)
            }
            ("if-exists" | "if-exists-else" | "if-exists-then-else", _) => None,
            ("if-driverlang", [language, then, otherwise @ ..]) => {
                let driver_language = if invocation.dialect == Dialect::Cxx { "c++" } else { "c" };
                if language == driver_language { Some(then) } else { otherwise.first() }
                    .and_then(return_spec_text)
            }
            ("find-file", [file]) => return_literal(self.context.support_file(file)?),
            ("find-plugindir", []) => {
                return_literal(joined("-iplugindir=", self.context.support_file("plugin".as_ref())?))
            }
            ("join", _) => return_literal(arguments.join("".as_ref())),
            ("replace-outfile", [old, new]) => {
                self.context.replace_input(old, Some(new));
                None
            }
            ("remove-outfile", [old]) => {
                self.context.replace_input(old, None);
                None
            }
            ("include", [file]) => {
                self.specs.to_mut().include(file.as_ref(), self.context.toolchain(), 0)?;
                None
            }
            ("gt", [_]) => None,
            ("gt", [.., left, right]) => return_condition(parse_number(left)? > parse_number(right)?),
            ("debug-level-gt", [level]) => return_condition(
                i64::from(DebugInfo::read(&invocation.switches).level) > parse_number(level)?,
            ),
            ("dwarf-version-gt", [version]) => {
                let actual = DebugInfo::read(&invocation.switches).dwarf_version;
                return_condition(i64::from(actual) > parse_number(version)?)
            }
            ("version-compare", [operator, bounds @ .., option, result]) => {
                let start = format!("-{}", option.display());
                let version = self.list_live_switches().rev().find_map(|switch| switch.after(&start));
                if compare_versions(operator, version, bounds)? { return_spec_text(result) } else { None }
            }
            ("sanitize", [_]) if invocation.switches.last_value("-fsanitize=").is_none() => None,
            // Only the LTO plugin reads the result.
            ("pass-through-libs", _) => None,
            _ => bail!(NeedsCompiler(format!("the function '{name}' with {} arguments", arguments.len()))),
        })
    }
}

fn parse_number(text: &OsStr) -> Result<i64> {
    text.to_string_lossy().parse().with_context(|| format!("'{}' is not a number", text.display()))
}

/// An absent option is older than every version.
fn compare_versions(operator: &OsStr, version: Option<&OsStr>, bounds: &[OsString]) -> Result<bool> {
    let parse_version = |text: &OsStr| -> Result<Vec<i64>> {
        text.to_string_lossy().split('.').map(|part| parse_number(part.as_ref())).collect()
    };
    let is_at_least = |bound: &OsString| -> Result<bool> {
        let Some(version) = version else { return Ok(false) };
        Ok(parse_version(version)?.cmp(&parse_version(bound)?) != Ordering::Less)
    };
    Ok(match (operator.to_str(), bounds) {
        (Some(">="), [bound]) => is_at_least(bound)?,
        (Some("<" | "!>"), [bound]) => !is_at_least(bound)?,
        (Some("!<"), [bound]) => is_at_least(bound)? || version.is_none(),
        (Some("><"), [low, high]) => is_at_least(low)? && !is_at_least(high)?,
        (Some("<>"), [low, high]) => !is_at_least(low)? || is_at_least(high)?,
        _ => bail!("unknown operator '{}' in '%:version-compare'", operator.display()),
    })
}
