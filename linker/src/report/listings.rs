//! The short listings: memory usage, cross references, and the files and symbols that the user traces.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use rcc_elf::Home;

use crate::ids::{ObjectId, SymbolId};
use crate::layout::Layout;
use crate::program::Program;
use crate::resolve::Definition;

const FILE_COLUMN: usize = 50;

pub fn memory_usage(out: &mut String, program: &Program, layout: &Layout) -> fmt::Result {
    let scaled = |size: u64| {
        let (shift, unit) = [(30, "GB"), (20, "MB"), (10, "KB")]
            .into_iter()
            .find(|(shift, _)| size.trailing_zeros() >= *shift)
            .unwrap_or((0, "B"));
        format!("{:>13}", format!("{} {unit}", size >> shift))
    };
    writeln!(out, "Memory region         Used Size  Region Size  %age Used")?;
    for (region, usage) in program.inputs.script.regions.iter().zip(layout.addresses.regions.iter()) {
        let used = usage.next.wrapping_sub(usage.origin);
        write!(out, "{:>16}: {}{}", region.name.to_string(), scaled(used), scaled(usage.length))?;
        if usage.length != 0 {
            write!(out, "    {:6.2}%", used as f64 * 100.0 / usage.length as f64)?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// Each use of a global name by an object, with whether it is a definition.
fn mentions<'a>(program: &'a Program) -> impl Iterator<Item = (SymbolId, ObjectId, bool)> + 'a {
    program.resolution.objects.entries().flat_map(|(id, object)| {
        let symbols = &object.file.symbols;
        object
            .globals
            .iter()
            .zip(symbols.globals())
            .map(move |(&global, index)| (global, id, symbols.get(index).home != Home::Undefined))
    })
}

fn defining_library(program: &Program, id: SymbolId) -> Option<String> {
    let Definition::Library(library, _) = program.resolution.symbols[id].definition else { return None };
    Some(program.inputs.libraries[library].path.display().to_string())
}

pub fn cross_references(out: &mut String, program: &Program) -> fmt::Result {
    let mut table = BTreeMap::<_, Vec<_>>::new();
    for (id, object, is_definition) in mentions(program) {
        table.entry((program.display_name(id), id)).or_default().push((!is_definition, object));
    }
    writeln!(out, "\nCross Reference Table\n\n{:FILE_COLUMN$}File", "Symbol")?;
    for ((mut name, id), mut objects) in table {
        objects.sort_by_key(|&(is_use, object)| (is_use, std::cmp::Reverse(object)));
        for file in defining_library(program, id)
            .into_iter()
            .chain(objects.iter().map(|&(_, object)| program.object(object).file.name.to_string()))
        {
            writeln!(out, "{:width$} {file}", std::mem::take(&mut name), width = FILE_COLUMN - 1)?;
        }
    }
    Ok(())
}

/// `-y`.
pub fn trace_symbols(program: &Program) {
    for id in
        program.options.reports.trace_symbols.iter().filter_map(|name| program.resolution.symbols.find(name))
    {
        let say = |what, file: &dyn fmt::Display| {
            program
                .log
                .add(crate::diagnostic::note!("{what} {}", program.resolution.symbols[id].name).at(file))
        };
        for (_, object, is_definition) in mentions(program).filter(|&(other, ..)| other == id) {
            say(
                if is_definition { "definition of" } else { "reference to" },
                &program.object(object).file.name,
            );
        }
        defining_library(program, id).into_iter().for_each(|file| say("definition of", &file));
    }
}

/// `-t`: the files in the order of the command line, and with a second `-t` the members taken from archives.
pub fn trace_files(out: &mut String, program: &Program) -> fmt::Result {
    let (inputs, shows_members) = (program.inputs, program.options.reports.trace_files > 1);
    let mut paths: Vec<_> = inputs.entries.iter().filter_map(|entry| inputs.path_of(entry)).collect();
    paths.dedup();
    let mut members: Vec<_> = program
        .resolution
        .objects
        .iter()
        .map(|object| object.file.name)
        .filter(|name| shows_members && name.member.is_some())
        .collect();
    for path in paths {
        writeln!(out, "{}", path.display())?;
        for name in members.extract_if(.., |name| name.path == path) {
            writeln!(out, "({}){}", path.display(), name.member.unwrap_or_default())?;
        }
    }
    Ok(())
}
