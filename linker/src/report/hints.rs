//! Works out what to do about a missing or repeated symbol. None of this runs in a link that succeeds.

use bstr::{BStr, ByteSlice};
use hashbrown::HashMap;
use object::elf;
use rcc_elf::{ElfFile, Home, gnu_hash};

use super::{demangle, display_name};
use crate::diagnostic::Error;
use crate::ids::SymbolId;
use crate::input::{Archive, FileName, Finder, Library, Object};
use crate::program::Program;
use crate::resolve::{Definition, split_version};

/// The libraries that people forget to name, as `-l` spells them.
const USUAL_LIBRARIES: [&str; 15] = [
    "c", "m", "stdc++", "pthread", "dl", "rt", "atomic", "gomp", "util", "resolv", "crypt", "z", "quadmath",
    "gcov", "gcc",
];

/// Only the first few symbols get a search, since later ones mostly have the same cause.
const MAX_SEARCHES: usize = 20;

pub struct Hints<'p, 'a, 'f> {
    program: &'p Program<'a>,
    finder: &'p Finder<'f>,
    searches: usize,
    /// The names of definitions by their plain function name, built when it is first needed.
    by_plain_name: Option<HashMap<String, SymbolId>>,
    given: Vec<String>,
}

/// A function's name without its parameters.
fn plain_name(name: &BStr) -> String {
    demangle(name)
        .map_or_else(|| name.to_string(), |text| text.split('(').next().unwrap_or_default().to_owned())
}

/// The object that defines `name` as a local symbol.
fn local_definer<'a>(program: &Program<'a>, name: &BStr) -> Option<FileName<'a>> {
    let defines = |file: &Object| {
        let mut locals = (1..file.symbols.first_global).map(|index| file.symbols.get(index));
        locals.any(|symbol| {
            matches!(symbol.home, Home::Section(_))
                && symbol.kind != elf::STT_SECTION
                && file.symbols.name(&symbol) == name
        })
    };
    program.resolution.objects.iter().find(|object| defines(&object.file)).map(|object| object.file.name)
}

fn not_global(name: &BStr, file: FileName) -> String {
    format!("{file} defines `{name}', but not globally: add `.global {name}' there, or in C remove `static'")
}

impl<'p, 'a, 'f> Hints<'p, 'a, 'f> {
    pub fn new(program: &'p Program<'a>, finder: &'p Finder<'f>) -> Self {
        Self { program, finder, searches: 0, by_plain_name: None, given: Vec::new() }
    }

    pub fn for_undefined(&mut self, id: SymbolId, user: FileName) -> Option<String> {
        self.searches += 1;
        let name = (self.searches <= MAX_SEARCHES).then_some(self.program.resolution.symbols[id].name)?;
        // A C library means its reserved names: `_exit` is the layer under `exit`, and no slip for it.
        let is_deliberate = user.member.is_some() && name.starts_with(b"_");
        let hint = local_definer(self.program, name)
            .map(|file| not_global(name, file))
            .or_else(|| self.missing_main(name))
            .or_else(|| self.other_language(name))
            .or_else(|| self.in_library(name))
            .or_else(|| if is_deliberate { None } else { self.misspelt(name) })?;
        (!self.given.contains(&hint)).then(|| {
            self.given.push(hint.clone());
            hint
        })
    }

    fn missing_main(&self, name: &BStr) -> Option<String> {
        (name == "main").then(|| "a program starts in `main': define it, or build with -c for an object or -shared for a library".into())
    }

    fn other_language(&mut self, name: &BStr) -> Option<String> {
        let (program, symbols) = (self.program, &self.program.resolution.symbols);
        let known = self.by_plain_name.get_or_insert_with(|| {
            symbols
                .all
                .entries()
                .filter(|(_, symbol)| symbol.is_in_object())
                .map(|(id, symbol)| (plain_name(symbol.name), id))
                .collect()
        });
        let other = &symbols[*known.get(&plain_name(name))?];
        let Definition::Object(object, ..) = other.definition else { return None };
        let (file, shown) = (program.object(object).file.name, display_name(other.name, program.options));
        Some(match (demangle(name).is_some(), demangle(other.name).is_some()) {
            (true, true) => format!("{file} defines `{shown}', whose parameters differ"),
            (true, false) => {
                format!("{file} defines `{shown}' in C: declare it extern \"C\" where C++ uses it")
            }
            (false, _) => format!("{file} defines `{shown}' in C++: declare it extern \"C\" there"),
        })
    }

    fn in_library(&self, spelling: &BStr) -> Option<String> {
        let (name, resolution) = (split_version(spelling).0, self.program.resolution);
        if let Some(library) =
            resolution.indirect.iter().find(|library| library.find(name, gnu_hash(name), None).is_some())
        {
            return Some(format!(
                "{} defines it, but is only needed by another library (DSO missing from command line)",
                library.path.display()
            ));
        }
        let library = USUAL_LIBRARIES.iter().find(|library| {
            let shared = ["so.6", "so.1", "so.2", "so.0", "so", "a"]
                .iter()
                .map(|ending| format!("lib{library}.{ending}"));
            shared
                .filter_map(|file| self.finder.search(&[file.as_bytes()]).ok()?)
                .any(|found| self.defines(found.path, found.data, name))
        })?;
        Some(match *library {
            "stdc++" => "the C++ library defines it: link with `rcc c++', or add -lstdc++".into(),
            library => format!("lib{library} defines it: add -l{library}"),
        })
    }

    fn defines(&self, path: &'f std::path::Path, data: &'f [u8], name: &[u8]) -> bool {
        if ElfFile::identify(data).is_some() {
            return Library::parse(path, data, b"", self.program.inputs.emulation)
                .is_ok_and(|library| library.find(name, gnu_hash(name), None).is_some());
        }
        let mut is_found = false;
        _ = Archive::parse(path, data, self.finder.files)
            .and_then(|archive| archive.read_names(self.finder, |own, _| is_found |= own == name));
        is_found
    }

    fn misspelt(&self, name: &BStr) -> Option<String> {
        let defined = self
            .program
            .resolution
            .symbols
            .all
            .iter()
            .filter(|symbol| symbol.is_in_object() && symbol.name.len().abs_diff(name.len()) <= 1);
        let text = name.to_str().ok().filter(|text| text.len() > 3)?;
        let is_close =
            |other: &str| other.eq_ignore_ascii_case(text) || strsim::osa_distance(other, text) == 1;
        let other = defined.map(|symbol| symbol.name).find(|other| other.to_str().is_ok_and(is_close))?;
        Some(format!("did you mean `{}'?", display_name(other, self.program.options)))
    }
}

pub fn explain_duplicate(name: &str, files: [&Object; 2], fault: Error) -> Error {
    let is_start_file = |file: &&Object| {
        file.name.own_name().rsplit_str("/").next().is_some_and(|name| name.contains_str("crt"))
    };
    match name {
        "_start" if files.iter().any(is_start_file) => {
            fault.with_hint("the start files define `_start' and call `main': rename yours to `main', or link with -nostartfiles")
        }
        _ if files[0].elf.data == files[1].elf.data => fault.with_hint("the same object is named twice"),
        _ => fault,
    }
}

pub fn explain_missing_entry(program: &Program, name: &BStr, fault: Error) -> Error {
    match local_definer(program, name) {
        Some(file) => fault.with_hint(not_global(name, file)),
        None if program.find(b"main").is_some() => {
            fault.with_hint("`main' needs the start files, which `rcc' adds and `rcc ld' does not")
        }
        None => fault,
    }
}
