//! Parses what gcc and clang print for `-###`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;

use super::OUTPUT_PLACEHOLDER;

#[derive(Default)]
pub struct Answer {
    /// Each with its program first.
    pub commands: Vec<Vec<OsString>>,
    /// The compiler's target, in its own spelling.
    pub triple: String,
    /// Where gcc looks for start files. clang does not say.
    pub library_path: Option<Vec<PathBuf>>,
    pub spec_files: Vec<PathBuf>,
    /// The arguments of gcc's `configure`.
    pub configuration: Vec<u8>,
    pub diagnostics: Vec<String>,
}

impl Answer {
    pub fn parse(mut text: &[u8]) -> Answer {
        let mut answer = Answer::default();
        while !text.is_empty() {
            if text.starts_with(b" ") {
                answer.commands.push(parse_command(&mut text));
                continue;
            }
            let (line, rest) = text.split_once_str("\n").unwrap_or((text, b""));
            answer.parse_line(line);
            text = rest;
        }
        answer
    }

    fn parse_line(&mut self, line: &[u8]) {
        if let Some(triple) = line.strip_prefix(b"Target: ") {
            self.triple = triple.to_str_lossy().into_owned();
        } else if let Some(list) = line.strip_prefix(b"LIBRARY_PATH=") {
            self.library_path = Some(std::env::split_paths(OsStr::from_bytes(list)).collect());
        } else if let Some(path) = line.strip_prefix(b"Reading specs from ") {
            self.spec_files.push(OsStr::from_bytes(path).into());
        } else if let Some(configuration) = line.strip_prefix(b"Configured with: ") {
            self.configuration = configuration.into();
        } else if [" error: ", ": warning: ", ": note: "].iter().any(|marker| line.contains_str(marker))
            && !line.starts_with(b"COLLECT_")
        {
            self.diagnostics.push(line.to_str_lossy().into_owned());
        }
    }

    /// Old versions of clang exit with status 0 after an error.
    pub fn has_error(&self) -> bool {
        self.diagnostics.iter().any(|line| line.contains(" error: "))
    }

    /// The arguments of the command that writes the output, which must be the last one.
    pub fn get_final_arguments(&self) -> Result<&[OsString]> {
        let writes_output = |command: &Vec<OsString>| {
            command.array_windows().any(|[option, value]| option == "-o" && value == OUTPUT_PLACEHOLDER)
        };
        let index = self.commands.iter().position(writes_output);
        let index = index.context("the compiler's '-###' shows no command that writes the output")?;
        if let Some([program, ..]) = self.commands.get(index + 1).map(Vec::as_slice) {
            bail!("the compiler's specs also run '{}', which rcc does not do", program.display());
        }
        Ok(&self.commands[index][1..])
    }
}

/// Both compilers put an argument in double quotes, where a backslash escapes the next byte.
fn parse_command(text: &mut &[u8]) -> Vec<OsString> {
    let mut arguments = Vec::new();
    let mut current: Option<Vec<u8>> = None;
    let mut is_quoted = false;
    while let Some(&byte) = text.split_off_first() {
        match byte {
            b'"' => {
                is_quoted = !is_quoted;
                current.get_or_insert_default();
            }
            b'\\' if is_quoted => current.get_or_insert_default().extend(text.split_off_first()),
            b'\n' if !is_quoted => break,
            b' ' | b'|' if !is_quoted => arguments.extend(current.take()),
            _ => current.get_or_insert_default().push(byte),
        }
    }
    arguments.into_iter().chain(current).map(OsString::from_vec).collect()
}

#[test]
fn quoted_arguments_are_restored() -> Result<()> {
    let answer = Answer::parse(
        b"Target: x86_64-redhat-linux\ngcc: warning: old\n cc1 -o - |\n \
          \"/a b/ld\" \"\" \"x\\\"\\\\\\$\ny\" -o rcc-probe-output\nCOLLECT_GCC_OPTIONS='-Dx: error: y'\n",
    );
    assert_eq!(answer.triple, "x86_64-redhat-linux");
    assert_eq!(answer.diagnostics, ["gcc: warning: old"]);
    assert_eq!(answer.commands[0], ["cc1", "-o", "-"]);
    assert_eq!(answer.get_final_arguments()?, ["", "x\"\\$\ny", "-o", OUTPUT_PLACEHOLDER]);
    Ok(())
}
