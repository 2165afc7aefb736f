//! Shell completion. A shell's script asks rcc for the words, so it never goes out of date.

use clap::ValueEnum;

use super::Manual;
use crate::target::Target;
use crate::tool::Tool;

#[derive(Clone, Copy, ValueEnum)]
pub enum Shell {
    Bash,
    Fish,
    Zsh,
}

impl Shell {
    pub fn script(self) -> &'static str {
        match self {
            Shell::Bash => include_str!("rcc.bash"),
            Shell::Fish => include_str!("rcc.fish"),
            Shell::Zsh => include_str!("rcc.zsh"),
        }
    }
}

/// Lines of a word, a tab and its meaning, for the last of the arguments in `words`. Files are left to the shell.
pub fn candidates(words: &[String]) -> String {
    let Some((typed, earlier)) = words.split_last() else { return String::new() };
    let mut offers = Vec::new();
    if typed.starts_with('-') {
        let tool = earlier.first().and_then(|word| Tool::from_subcommand(word)).unwrap_or(Tool::Cc);
        offer_options(tool, typed, &mut offers);
    } else if earlier.is_empty() {
        offers
            .extend(Tool::all().filter_map(|tool| Some((tool.subcommand()?.into(), tool.summary().into()))));
    }
    offers.retain(|(word, _)| word.starts_with(typed));
    offers.iter().map(|(word, meaning)| format!("{word}\t{meaning}\n")).collect()
}

fn offer_options(tool: Tool, typed: &str, offers: &mut Vec<(String, String)>) {
    for option in Manual::of(tool).options {
        for spelling in &option.spellings {
            let end = spelling.find([' ', '[', '<']).or(spelling.find('=').map(|equals| equals + 1));
            let word = &spelling[..end.unwrap_or(spelling.len())];
            if spelling.ends_with("=TRIPLE") && typed.starts_with(word) {
                offers
                    .extend(Target::triples().map(|target| (format!("{word}{target}"), option.help.clone())));
            } else if !offers.iter().any(|(offered, _)| offered == word) {
                offers.push((word.into(), option.help.clone()));
            }
        }
    }
}
