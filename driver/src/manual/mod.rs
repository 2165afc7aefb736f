//! What each tool's option definitions say about it, for man pages and shell completion.
//!
//! clap's generators cannot spell `-shared` or `-Wl,`, so its commands and the option tables meet in one plain form.

pub mod completion;
pub mod page;

use clap::{Arg, CommandFactory};

use crate::tool::Tool;
use crate::tools::{completions, links, man_pages, nm, objcopy, objdump, size};
use crate::{assembler, cc, ld};

pub struct Manual {
    /// What follows the tool's name on a command line.
    pub usage: String,
    pub description: String,
    pub options: Vec<Entry>,
}

/// One documented option.
pub struct Entry {
    /// In the notation of [`crate::args`], such as `-o FILE` and `--entry=SYMBOL`.
    pub spellings: Vec<String>,
    pub help: String,
}

impl Manual {
    pub fn of(tool: Tool) -> Manual {
        match tool {
            Tool::Cc | Tool::Cxx => cc::manual(),
            Tool::As => assembler::manual(),
            Tool::Ld => ld::manual(),
            Tool::Nm => Manual::of_command::<nm::Arguments>(),
            Tool::Size => Manual::of_command::<size::Arguments>(),
            Tool::Objdump => Manual::of_command::<objdump::Arguments>(),
            Tool::Objcopy => Manual::of_command::<objcopy::Arguments>(),
            Tool::Links => Manual::of_command::<links::Arguments>(),
            Tool::Completions => Manual::of_command::<completions::Arguments>(),
            Tool::ManPages => Manual::of_command::<man_pages::Arguments>(),
        }
    }

    fn of_command<Arguments: CommandFactory>() -> Manual {
        let mut command = Arguments::command();
        command.build();
        let (operands, options): (Vec<_>, Vec<_>) =
            command.get_arguments().filter(|arg| !arg.is_hide_set()).partition(|arg| arg.is_positional());
        Manual {
            usage: operands.iter().fold("[OPTION...]".into(), |usage, operand| format!("{usage} {operand}")),
            description: command.get_about().map(|about| format!("{about}.")).unwrap_or_default(),
            options: options.into_iter().map(Entry::of_arg).collect(),
        }
    }
}

impl Entry {
    fn of_arg(arg: &Arg) -> Entry {
        let count = arg.get_num_args().filter(|count| count.takes_values());
        let (after_short, after_long) = match (count, arg.get_value_names()) {
            (Some(count), Some([name, ..])) if count.min_values() == 0 => {
                (String::new(), format!("[={name}]"))
            }
            (Some(_), Some([name, ..])) => (format!(" {name}"), format!("={name}")),
            _ => Default::default(),
        };
        let short = arg.get_short().map(|letter| format!("-{letter}{after_short}"));
        let long = arg.get_long().map(|name| format!("--{name}{after_long}"));
        Entry {
            spellings: short.into_iter().chain(long).collect(),
            help: arg.get_help().map(ToString::to_string).unwrap_or_default(),
        }
    }
}
