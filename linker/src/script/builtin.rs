//! The built-in script. It is ordinary script text, parsed and run by the same code as `-T`.

use crate::options::{Options, OutputKind, Paging};
use crate::target::Emulation;

/// A line that starts with `[WORD ...]` is kept only if each word holds; `!` negates a word.
const TEMPLATE: &str = include_str!("builtin.ld");
/// The part that `--rosegment` moves before the code.
const READ_ONLY_TEMPLATE: &str = include_str!("builtin_read_only.ld");

/// The name under which `SEGMENT_START` tells whether all loaded contents fit in one page. Unlike a new function,
/// that leaves the script valid for other linkers.
pub const SINGLE_PAGE_QUERY: &str = "single-page";

/// The script that a link with these options follows when it is given none, after its default search path.
pub fn format_with_search_directories(options: &Options, emulation: Emulation) -> String {
    let directories = emulation.library_directories().into_iter();
    let commands = Vec::from_iter(directories.map(|directory| format!("SEARCH_DIR(\"={directory}\");")));
    format!("{}\n{}", commands.join(" "), text(options, emulation))
}

pub fn text(options: &Options, emulation: Emulation) -> String {
    if options.kind == OutputKind::Relocatable {
        // Every section is an orphan, and so keeps its name.
        return "SECTIONS { }\n".into();
    }
    let mut text = String::with_capacity(TEMPLATE.len() + READ_ONLY_TEMPLATE.len());
    expand_template(TEMPLATE, options, emulation, &mut text);
    text
}

fn evaluate_condition(word: &str, options: &Options, emulation: Emulation) -> bool {
    let layout = &options.layout;
    let is_bare = emulation == Emulation::ArmBareMetal;
    let is_paged = layout.paging == Paging::Paged;
    match word {
        "arm" => emulation.machine() == object::elf::EM_ARM,
        "x86-64" => emulation == Emulation::X86_64,
        "bare" => is_bare,
        "program" => options.kind != OutputKind::Shared,
        "export-all" => options.kind != OutputKind::Shared && options.dynamic.export_all,
        "writable-code" => layout.paging == Paging::WritableCode,
        "segmented" => is_paged && (!is_bare || layout.separate_code == Some(true)),
        "rosegment" => layout.single_read_only_segment,
        "relro" => is_paged && !is_bare && !layout.no_relro,
        "now" => options.dynamic.bind_now,
        _ => unreachable!("the template has no other words"),
    }
}

fn expand_template(template: &str, options: &Options, emulation: Emulation, text: &mut String) {
    // A segment that starts at the same offset in the next page needs no padding in the file.
    const NEXT_PAGE: &str = "ALIGN(CONSTANT(MAXPAGESIZE)) + (. & (CONSTANT(MAXPAGESIZE) - 1))";
    const PAGE_START: &str = "ALIGN(CONSTANT(MAXPAGESIZE))";
    let base = if options.kind == OutputKind::FixedAddress { emulation.base_address() } else { 0 };
    let base = format!("SEGMENT_START(\"text-segment\", {base:#x})");
    // If nothing lies between the headers and the code, they can share a segment.
    let unpadded_start = format!(". == {base} + SIZEOF_HEADERS ? . : {NEXT_PAGE}");
    let [code_start, code_end] =
        [&unpadded_start[..], NEXT_PAGE].map(|unpadded| match options.layout.separate_code {
            Some(true) => PAGE_START.into(),
            None if emulation.separates_code() => {
                format!("SEGMENT_START(\"{SINGLE_PAGE_QUERY}\", 0) ? ({unpadded}) : {PAGE_START}")
            }
            _ => unpadded.to_owned(),
        });
    for line in template.split_inclusive('\n') {
        let (words, line) =
            line.strip_prefix('[').and_then(|rest| rest.split_once(']')).unwrap_or(("", line));
        let holds = |word: &str| {
            evaluate_condition(word.trim_start_matches('!'), options, emulation) != word.starts_with('!')
        };
        if !words.split_ascii_whitespace().all(holds) {
            continue;
        }
        if line == "%read-only%\n" {
            expand_template(READ_ONLY_TEMPLATE, options, emulation, text);
            continue;
        }
        // Odd parts stand between a pair of `%` signs.
        text.extend(line.split('%').map(|part| match part {
            "base" => &base,
            "rel" if emulation.has_addends() => "rela",
            "word" if emulation.class().word_size() == 8 => "8",
            "word" => "4",
            "next-page" => NEXT_PAGE,
            "code-start" => &code_start,
            "code-end" => &code_end,
            other => other,
        }));
    }
}
