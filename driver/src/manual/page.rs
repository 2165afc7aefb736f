//! Man pages.

use roff::{Inline, Roff, bold, italic, roman};

use super::{Entry, Manual};
use crate::report::VERSION;
use crate::tool::Tool;

/// The name that `man` knows a tool's page by.
pub fn name(tool: Tool) -> String {
    tool.command().replace(' ', "-")
}

pub fn render(tool: Tool) -> String {
    let manual = Manual::of(tool);
    let mut page = Roff::new();
    page.control("TH", [&name(tool).to_uppercase(), "1", "\"\"", &format!("rcc {VERSION}")]);
    page.control("SH", ["NAME"]).text([roman(format!("{} - {}", name(tool), tool.summary()))]);
    page.control("SH", ["SYNOPSIS"]).text([bold(tool.command()), roman(" "), roman(manual.usage)]);
    page.control("SH", ["DESCRIPTION"]).text([roman(manual.description)]);
    page.control("SH", ["OPTIONS"]);
    for option in &manual.options {
        page.control("TP", []).text(heading(option)).text([roman(&option.help)]);
    }
    page.control("SH", ["SEE ALSO"]);
    for other in Tool::all().filter(|&other| other != tool && (tool == Tool::Cc || other == Tool::Cc)) {
        page.control("TP", []).text([bold(name(other)), roman("(1)")]).text([roman(other.summary())]);
    }
    page.render()
}

fn heading(option: &Entry) -> Vec<Inline> {
    let styled = option.spellings.iter().map(|spelling| {
        let (name, value) = spelling.split_at(spelling.find([' ', '=', '[', '<']).unwrap_or(spelling.len()));
        vec![bold(name), italic(value.replace(['<', '>'], ""))]
    });
    styled.collect::<Vec<_>>().join(&roman(", "))
}
