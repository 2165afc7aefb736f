//! Expands text in gcc's spec language into the arguments of a command line.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::path::Path;

use anyhow::{Context as _, Result, bail, ensure};

use super::conditions::Pattern;
use super::{Context, MAX_DEPTH, NeedsCompiler, Piece, Specs};
use crate::cc::parse::Invocation;
use crate::report;

/// Far above what real files need; it stops parts that multiply each other.
const MAX_STEPS: usize = 100_000;

/// The parts that have a one-letter name too.
const LETTERS: &[(char, &str)] = &[
    ('a', "asm"),
    ('A', "asm_final"),
    ('C', "cpp"),
    ('1', "cc1"),
    ('2', "cc1plus"),
    ('l', "link"),
    ('L', "lib"),
    ('G', "libgcc"),
    ('S', "startfile"),
    ('E', "endfile"),
];

/// What a part expands to.
#[derive(Default)]
pub struct Expansion {
    pub arguments: Vec<OsString>,
    /// The options that `%<` deleted.
    pub deleted: Vec<Pattern>,
}

pub fn expand_part(specs: &Specs, name: &str, context: &mut dyn Context) -> Result<Expansion> {
    if !specs.redefined.contains_key(name) {
        return Ok(Expansion { arguments: context.built_in(name)?, deleted: Vec::new() });
    }
    let mut expander = Expander {
        specs: Cow::Borrowed(specs),
        context,
        expansion: Expansion::default(),
        current: Argument::default(),
        saved_linker_options: Vec::new(),
        depth: 0,
        steps: 0,
    };
    expander.expand_part(name).with_context(|| format!("in the spec '{name}'"))?;
    expander.end_argument()?;
    Ok(expander.expansion)
}

#[derive(Default)]
pub(super) struct Argument {
    pub text: OsString,
    /// Marked by `%s`, to be looked for among the support files.
    is_file: bool,
    /// Marked by `%T`, to be looked for in the library directories.
    is_script: bool,
}

pub(super) struct Expander<'a> {
    /// `%:include` changes them for the rest of the expansion.
    pub specs: Cow<'a, Specs>,
    pub context: &'a mut dyn Context,
    pub expansion: Expansion,
    pub current: Argument,
    /// From `%x{...}`, for `%X`.
    saved_linker_options: Vec<OsString>,
    depth: usize,
    steps: usize,
}

impl Expander<'_> {
    pub fn get_invocation(&self) -> &Invocation {
        self.context.toolchain().invocation
    }

    fn expand_part(&mut self, name: &str) -> Result<()> {
        for piece in self.specs.pieces(name) {
            match piece {
                Piece::Text(text) => self.expand_text(&text, None)?,
                Piece::BuiltIn(name) => self.expand_built_in(&name)?,
            }
        }
        Ok(())
    }

    fn expand_built_in(&mut self, name: &str) -> Result<()> {
        let arguments = self.context.built_in(name)?;
        self.push_arguments(arguments)
    }

    /// `star` is what `%*` stands for: the rest of the option that a condition matched.
    pub fn expand_text(&mut self, text: &str, star: Option<&OsStr>) -> Result<()> {
        self.depth += 1;
        self.steps += 1;
        ensure!(self.depth < MAX_DEPTH && self.steps < MAX_STEPS, "specs refer to each other too many times");
        let mut chars = text.chars();
        while let Some(char) = chars.next() {
            match char {
                '%' => chars = self.expand_escape(chars.as_str(), star)?.chars(),
                '\\' => self.current.text.push(chars.next().map(String::from).unwrap_or_default()),
                _ if char.is_ascii_whitespace() => self.end_argument()?,
                _ => self.current.text.push(char.encode_utf8(&mut [0; 4])),
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// Expands what follows a `%`, and returns the text after it.
    fn expand_escape<'t>(&mut self, text: &'t str, star: Option<&OsStr>) -> Result<&'t str> {
        let mut chars = text.chars();
        let letter = chars.next().context("'%' ends the text")?;
        let rest = chars.as_str();
        let toolchain = self.context.toolchain();
        match letter {
            '%' => self.current.text.push("%"),
            'O' => self.current.text.push(".o"),
            'M' => self.current.text.push(toolchain.get_multilib_directory().unwrap_or(".")),
            'R' => self.current.text.push(toolchain.get_sysroot().unwrap_or(Path::new(""))),
            's' => self.current.is_file = true,
            'T' => self.current.is_script = true,
            // These mark temporary and output files, for gcc to delete.
            'd' | 'w' | 'V' => {}
            '"' => {
                self.end_argument()?;
                self.expansion.arguments.push(OsString::new());
            }
            '*' => {
                self.current.text.push(star.context("'%*' is outside a condition that ends in '*'")?);
                if rest.is_empty() {
                    self.end_argument()?;
                }
            }
            'e' => bail!("{}", split_line(rest).0),
            'n' => {
                let (notice, rest) = split_line(rest);
                report::eprint(format!("rcc: note: {notice}\n"));
                return Ok(rest);
            }
            'D' => self.expand_built_in("%D")?,
            'o' => self.expand_built_in("%o")?,
            'X' => self.push_arguments(self.saved_linker_options.clone())?,
            'Y' => self.push_arguments(self.get_invocation().assembler_words.clone())?,
            'x' => {
                let option = rest.strip_prefix('{').and_then(|rest| rest.split_once('}'));
                let (option, rest) = option.context("'%x' lacks its braces")?;
                if !self.saved_linker_options.iter().any(|saved| saved == option) {
                    self.saved_linker_options.push(option.into());
                }
                return Ok(rest);
            }
            '<' | '>' => {
                let (name, rest) = rest.split_at(rest.find([' ', '\t', '\n']).unwrap_or(rest.len()));
                self.expansion.deleted.push(Pattern::parse(name));
                return Ok(rest);
            }
            '(' => {
                let (name, rest) = rest.split_once(')').context("'%(' is not closed")?;
                return self.expand_part(name).map(|()| rest);
            }
            '{' => {
                let (body, rest) = split_at_closing(rest, '{', '}').context("'%{' is not closed")?;
                return self.expand_braces(body, star).map(|()| rest);
            }
            // `%W{` and `%@{` differ from `%{` in gcc's handling of files only.
            'W' | '@' if rest.starts_with('{') => return self.expand_escape(rest, star),
            ':' => {
                let (result, rest) = self.call_function(rest, star)?;
                self.push_result(result.unwrap_or_default())?;
                return Ok(rest);
            }
            'b' | 'B' | 'g' | 'i' | 'I' | 'j' | 'm' | 'P' | 'u' | 'U' | 'Z' | '|' | '.' => {
                bail!(NeedsCompiler(format!("'%{letter}'")))
            }
            _ => match LETTERS.iter().find(|&&(known, _)| known == letter) {
                Some((_, name)) => self.expand_part(name)?,
                None => bail!("'%{letter}' is not part of the spec language"),
            },
        }
        Ok(rest)
    }

    pub fn push_arguments(&mut self, arguments: Vec<OsString>) -> Result<()> {
        if !arguments.is_empty() {
            self.end_argument()?;
            self.expansion.arguments.extend(arguments);
        }
        Ok(())
    }

    pub fn end_argument(&mut self) -> Result<()> {
        let Argument { mut text, is_file, is_script } = std::mem::take(&mut self.current);
        if text.is_empty() {
            return Ok(());
        }
        if is_file {
            text = self.context.support_file(&text)?;
        }
        if is_script {
            let path = self.context.toolchain().libraries().locate(&text);
            let path =
                path.with_context(|| format!("unable to locate default linker script '{}'", text.display()))?;
            self.expansion.arguments.push("--script".into());
            text = path.into();
        }
        self.expansion.arguments.push(text);
        Ok(())
    }
}

fn split_line(text: &str) -> (&str, &str) {
    text.split_once('\n').unwrap_or((text, ""))
}

/// Splits at the first `closing` bracket that closes no `opening` one. As in gcc, other brackets and
/// backslashes do not count.
pub(super) fn split_at_closing(text: &str, opening: char, closing: char) -> Option<(&str, &str)> {
    let mut depth = 0_usize;
    for (index, char) in text.char_indices() {
        if char == opening {
            depth += 1;
        } else if char == closing && depth == 0 {
            return Some((&text[..index], &text[index + 1..]));
        } else if char == closing {
            depth -= 1;
        }
    }
    None
}
