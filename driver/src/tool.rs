//! The tools inside rcc, and the names that select them.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, bail};

use crate::args::{closest, help_line};
use crate::target::Target;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Cc,
    Cxx,
    As,
    Ld,
    Nm,
    Size,
    Objdump,
    Objcopy,
    Links,
    Completions,
    ManPages,
}

struct Entry {
    tool: Tool,
    /// The first argument of `rcc` that selects it.
    subcommand: Option<&'static str>,
    /// The program names that select it, alone or after `TRIPLE-`.
    names: &'static [&'static str],
    summary: &'static str,
}

#[rustfmt::skip]
const TOOLS: &[Entry] = &[
    Entry { tool: Tool::Cc, subcommand: None, names: &["rcc", "cc", "gcc"], summary: "Build programs from assembly, C and C++, as gcc" },
    Entry { tool: Tool::Cxx, subcommand: Some("c++"), names: &["rcc++", "c++", "g++"], summary: "Build C++ programs, as g++" },
    Entry { tool: Tool::As, subcommand: Some("as"), names: &["as"], summary: "The assembler" },
    Entry { tool: Tool::Ld, subcommand: Some("ld"), names: &["ld", "ld.rcc"], summary: "The linker" },
    Entry { tool: Tool::Nm, subcommand: Some("nm"), names: &["nm"], summary: "List symbols" },
    Entry { tool: Tool::Size, subcommand: Some("size"), names: &["size"], summary: "Show sizes, or why two files differ in size" },
    Entry { tool: Tool::Objdump, subcommand: Some("objdump"), names: &["objdump"], summary: "Disassemble; show headers and relocations" },
    Entry { tool: Tool::Objcopy, subcommand: Some("objcopy"), names: &["objcopy"], summary: "Make firmware images; strip or split ELF files" },
    Entry { tool: Tool::Links, subcommand: Some("links"), names: &[], summary: "Give rcc the names cc, gcc, as, ld, ... in a folder" },
    Entry { tool: Tool::Completions, subcommand: Some("completions"), names: &[], summary: "Print the completion script for bash, fish or zsh" },
    Entry { tool: Tool::ManPages, subcommand: Some("man-pages"), names: &[], summary: "Write the man pages into a folder" },
];

impl Tool {
    pub fn program_names() -> impl Iterator<Item = &'static str> {
        TOOLS.iter().flat_map(|entry| entry.names).copied()
    }

    /// Reads a name such as `arm-none-eabi-as` into a tool and a triple. Any other name is the compiler driver's.
    pub fn from_program_name(name: &str) -> (Tool, Option<&str>) {
        let (prefix, last) =
            name.rsplit_once('-').map_or((None, name), |(prefix, last)| (Some(prefix), last));
        let tool =
            TOOLS.iter().find(|entry| entry.names.contains(&last)).map_or(Tool::Cc, |entry| entry.tool);
        (tool, prefix.filter(|prefix| prefix.parse::<Target>().is_ok()))
    }

    pub fn from_subcommand(word: &str) -> Option<Tool> {
        TOOLS.iter().find(|entry| entry.subcommand == Some(word)).map(|entry| entry.tool)
    }

    /// Fails if `word`, the driver's first argument, can only have been meant as a tool.
    pub fn refuse_unknown(word: Option<&OsString>) -> Result<()> {
        let is_name = |word: &&str| word.starts_with(char::is_alphabetic) && !word.contains(['.', '/']);
        let Some(word) = word.and_then(|word| word.to_str()).filter(is_name) else { return Ok(()) };
        if Path::new(word).exists() {
            return Ok(());
        }
        let advice = match closest(word, TOOLS.iter().filter_map(|entry| entry.subcommand)) {
            Some(name) => format!("did you mean '{name}'?"),
            None => "rcc --help lists the tools".into(),
        };
        bail!("{word}: No such file or directory, nor such a tool; {advice}")
    }

    pub fn all() -> impl Iterator<Item = Tool> {
        TOOLS.iter().map(|entry| entry.tool)
    }

    pub fn subcommand(self) -> Option<&'static str> {
        TOOLS[self as usize].subcommand
    }

    pub fn summary(self) -> &'static str {
        TOOLS[self as usize].summary
    }

    /// The words that run the tool.
    pub fn command(self) -> String {
        self.subcommand().map_or("rcc".into(), |subcommand| format!("rcc {subcommand}"))
    }

    /// How the tool signs its messages.
    pub fn label(self) -> String {
        if self == Tool::Cxx { Tool::Cc } else { self }.command()
    }

    /// A line for each subcommand.
    pub fn help() -> String {
        TOOLS.iter().filter_map(|entry| Some(help_line(entry.subcommand?, entry.summary))).collect()
    }
}

#[test]
fn the_table_is_in_the_order_of_the_tools() {
    assert!(Tool::all().enumerate().all(|(place, tool)| tool as usize == place));
}
