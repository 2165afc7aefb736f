//! Goes through the command line, and through the scripts that name more files.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use ::object::elf;
use bstr::{BStr, ByteSlice};
use hashbrown::{HashMap, HashSet, hash_map};
use rcc_elf::ElfFile;

use super::search::Found;
use super::{
    Archive, Entry, FileName, Files, Finder, Inputs, Library, Source, archive, as_path, object_list, raw,
};
use crate::diagnostic::{Result, error};
use crate::ids::ArchiveId;
use crate::options::{Input, InputState, Options, OutputKind};
use crate::script::glob::Glob;
use crate::script::version::SymbolPattern;
use crate::script::{FileCommand, FilePattern, Parser, Statement, builtin};
use crate::target::Emulation;
use crate::workers::Workers;

const MAX_STUB_DEPTH: usize = 32;

/// Opening this many files is worth more threads.
const MANY_FILES: usize = 64;

pub fn load<'a>(options: &'a Options, finder: &mut Finder<'a>, workers: &Workers) -> Result<Inputs<'a>> {
    read_ahead(options, finder.files, workers);
    let mut loader = Loader {
        options,
        finder,
        inputs: Inputs::default(),
        depth: 0,
        archives: HashMap::new(),
        whole_archives: HashSet::new(),
        raw: Vec::new(),
        main_end: None,
        listed_objects: None,
    };
    loader.inputs.script.inserts_linker_version = options.sections.linker_version == Some(true);
    options.inputs.iter().try_for_each(|input| loader.add(input))?;
    loader.finish()
}

fn read_ahead(options: &Options, files: &Files, workers: &Workers) {
    let named = options.inputs.iter().filter_map(|input| match input {
        Input::File(path, state) => Some((path.as_path(), state.whole_archive)),
        _ => None,
    });
    let named = Vec::from_iter(named);
    if named.len() >= MANY_FILES {
        workers.start();
        files.read_ahead(named, workers, |bytes, is_whole| {
            if is_whole {
                archive::touch_members(bytes)
            }
        });
    }
}

struct Loader<'a, 'f> {
    options: &'a Options,
    finder: &'f mut Finder<'a>,
    inputs: Inputs<'a>,
    depth: usize,
    archives: HashMap<&'a Path, ArchiveId>,
    whole_archives: HashSet<&'a Path>,
    /// The entries given under `-b binary`, which are wrapped once the target is known.
    raw: Vec<usize>,
    /// Where the built-in script goes among the statements: before those of scripts named as inputs.
    main_end: Option<usize>,
    /// The objects since `--start-lib`.
    listed_objects: Option<Vec<&'a Path>>,
}

impl<'a> Loader<'a, '_> {
    fn parser(&mut self, path: &'a Path, text: &'a [u8]) -> Parser<'a, '_> {
        Parser::new(path, text, &mut self.inputs.script, self.finder)
    }

    fn add(&mut self, input: &'a Input) -> Result<()> {
        match input {
            Input::File(path, state) => {
                if let Some(path) = self.remap(&self.finder.expand(path)) {
                    self.add_path(self.finder.require(&path)?, *state)?
                }
            }
            Input::Library(name, state) => self.add_library(name.as_bytes(), *state)?,
            Input::Script(path, state) => self.add_main_script(path, *state)?,
            Input::SymbolsOf(path) => self.add_object(self.finder.require(path)?, true),
            Input::Definition(text) => self.parser("--defsym".as_ref(), text).definition()?,
            Input::StartGroup => self.inputs.entries.push(Entry::StartGroup),
            Input::EndGroup => self.inputs.entries.push(Entry::EndGroup),
            Input::StartLibrary => self.start_object_list()?,
            Input::EndLibrary => self.end_object_list()?,
        }
        Ok(())
    }

    /// The file to read for `path`, unless `--remap-inputs` drops it.
    fn remap(&self, path: &Path) -> Option<PathBuf> {
        let mut remappings = self.options.search.remappings.iter();
        match remappings.find(|(pattern, _)| Glob::new(pattern).matches(path.as_os_str().as_bytes())) {
            Some((_, file)) if file == "/dev/null" || file == "NUL" => None,
            Some((_, file)) => Some(file.clone()),
            None => Some(path.into()),
        }
    }

    fn start_object_list(&mut self) -> Result<()> {
        match self.listed_objects.replace(Vec::new()) {
            Some(_) => Err(error!("may not nest --start-lib")),
            None => Ok(()),
        }
    }

    fn end_object_list(&mut self) -> Result<()> {
        let members = self.listed_objects.take().ok_or_else(|| error!("--end-lib without --start-lib"))?;
        let data = self.finder.files.keep(object_list::build_thin_archive(&members));
        let id = self.inputs.archives.push(Archive::parse("--start-lib".as_ref(), data, self.finder.files)?);
        self.inputs.entries.push(Entry::Archive(id));
        Ok(())
    }

    /// Puts the input section descriptions of `--section-ordering-file` before those of the output sections' own.
    fn apply_section_ordering(&mut self, path: &Path) -> Result<()> {
        let Found { path, data } = self.finder.script(path)?;
        for ordering in self.parser(path, data).parse_section_ordering()? {
            let mut outputs = self.inputs.script.statements.iter_mut();
            let output = outputs.find_map(|statement| match statement {
                Statement::Section(output) if output.name == ordering.name => Some(output),
                _ => None,
            });
            let output = output.ok_or_else(|| {
                error!("output section `{}' must already exist", ordering.name).at(ordering.location)
            })?;
            output.commands.splice(..0, ordering.commands);
        }
        self.inputs.has_custom_rules = true;
        Ok(())
    }

    fn add_main_script(&mut self, path: &Path, state: InputState) -> Result<()> {
        self.inputs.is_scripted = true;
        self.add_script(self.finder.script(path)?, state)?;
        self.inputs.script_position = self.inputs.entries.len();
        Ok(())
    }

    fn add_library(&mut self, name: &[u8], state: InputState) -> Result<()> {
        let found =
            self.finder.library(name, state.static_only || self.options.kind == OutputKind::Relocatable)?;
        let Some(path) = self.remap(found.path) else { return Ok(()) };
        let found = if path == found.path { found } else { self.finder.require(&path)? };
        self.add_file(found, found.path.file_name().unwrap_or_default().as_bytes(), state)
    }

    fn add_path(&mut self, found: Found<'a>, state: InputState) -> Result<()> {
        self.add_file(found, found.path.as_os_str().as_bytes(), state)
    }

    fn add_object(&mut self, Found { path, data }: Found<'a>, symbols_only: bool) {
        self.inputs.entries.push(Entry::Object(Source {
            name: FileName { path, member: None },
            data,
            symbols_only,
        }));
    }

    fn add_file(&mut self, found: Found<'a>, default_soname: &'a [u8], state: InputState) -> Result<()> {
        let Found { path, data } = found;
        if state.raw {
            self.raw.push(self.inputs.entries.len());
            self.add_object(found, false);
            return Ok(());
        }
        if self.finder.emulation.is_none() {
            let header = ElfFile::identify(archive::representative(found.path, data, self.finder));
            self.finder.emulation =
                header.and_then(|(class, _, machine)| Emulation::of_header(class, machine));
        }
        match ElfFile::identify(data) {
            Some((_, elf::ET_DYN, _)) => self.add_shared(found, default_soname, state)?,
            None if rcc_elf::archive::is_archive(data) => self.add_archive(found, state)?,
            None if !data[..data.len().min(256)].contains(&0) => {
                let start = self.inputs.script.statements.len();
                self.add_script(found, state).map_err(|mut fault| {
                    if fault.message.starts_with("syntax error") {
                        fault.context = Some(format!(
                            "{}: file format not recognized; treating as linker script",
                            path.display()
                        ));
                    }
                    fault
                })?;
                self.main_end =
                    self.main_end.or((self.inputs.script.statements.len() > start).then_some(start));
            }
            _ if !state.whole_archive
                && let Some(members) = &mut self.listed_objects =>
            {
                members.push(path)
            }
            _ => self.add_object(found, false),
        }
        Ok(())
    }

    fn add_archive(&mut self, Found { path, data }: Found<'a>, state: InputState) -> Result<()> {
        let Inputs { archives, entries, .. } = &mut self.inputs;
        if state.whole_archive {
            if self.whole_archives.insert(path) {
                entries.extend(
                    Archive::parse(path, data, self.finder.files)?
                        .objects(self.finder)?
                        .into_iter()
                        .map(Entry::Object),
                );
            }
            return Ok(());
        }
        let id = match self.archives.entry(path) {
            hash_map::Entry::Occupied(known) => *known.get(),
            hash_map::Entry::Vacant(new) => {
                *new.insert(archives.push(Archive::parse(path, data, self.finder.files)?))
            }
        };
        let file = &archives[id].file;
        if self.options.search.requires_archive_index && !file.has_index() && file.members().next().is_some()
        {
            return Err(error!("error adding symbols: archive has no index; run ranlib to add one")
                .at(path.display()));
        }
        entries.push(Entry::Archive(id));
        Ok(())
    }

    fn add_shared(
        &mut self,
        Found { path, data }: Found<'a>,
        default_soname: &'a [u8],
        state: InputState,
    ) -> Result<()> {
        if state.static_only || self.options.kind == OutputKind::Relocatable {
            return Err(error!("attempted static link of dynamic object `{}'", path.display()));
        }
        let libraries = &mut self.inputs.libraries;
        let count = libraries.len();
        let library = match libraries.ids().find(|&id| std::ptr::eq(libraries[id].path, path)) {
            Some(known) => known,
            None => {
                let new =
                    Library::parse(path, data, default_soname, self.finder.emulation.unwrap_or_default())?;
                libraries
                    .ids()
                    .find(|&id| libraries[id].soname == new.soname)
                    .unwrap_or_else(|| libraries.push(new))
            }
        };
        self.inputs.entries.push(Entry::Library { library, as_needed: state.as_needed });
        if state.copy_needed && libraries.len() > count {
            for name in libraries[library].needed.clone() {
                if let Some(found) = self.finder.dependency(name, &self.inputs.libraries[library])? {
                    self.add_shared(found, name, InputState { as_needed: true, ..state })?;
                }
            }
        }
        Ok(())
    }

    fn add_script(&mut self, script: Found<'a>, mut state: InputState) -> Result<()> {
        if self.depth == MAX_STUB_DEPTH {
            return Err(
                error!("scripts name each other more than {MAX_STUB_DEPTH} deep").at(script.path.display())
            );
        }
        self.depth += 1;
        let commands = self.parser(script.path, script.data).script()?;
        let format = self.inputs.script.format.and_then(|format| Emulation::of_format(format));
        self.finder.emulation = self.finder.emulation.or(format);
        for command in commands {
            match command {
                FileCommand::Input { name, as_needed } => {
                    let state = InputState { as_needed: as_needed || state.as_needed, ..state };
                    self.add_named(name, script.path, state)?;
                }
                FileCommand::Startup(name) => {
                    let count = self.inputs.entries.len();
                    self.add_named(name, script.path, state)?;
                    let added = self.inputs.entries.len() - count;
                    self.inputs.entries.rotate_right(added);
                    self.raw
                        .iter_mut()
                        .for_each(|position| *position = (*position + added) % (count + added));
                }
                FileCommand::Format(format) => state.raw = format == "binary",
                FileCommand::StartLibrary => self.start_object_list()?,
                FileCommand::EndLibrary => self.end_object_list()?,
                FileCommand::StartGroup => self.inputs.entries.push(Entry::StartGroup),
                FileCommand::EndGroup => self.inputs.entries.push(Entry::EndGroup),
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// Adds a file that a script names.
    fn add_named(&mut self, name: &'a BStr, script: &Path, state: InputState) -> Result<()> {
        if let Some(library) = name.strip_prefix(b"-l") {
            return self.add_library(library, state);
        }
        let finder = &*self.finder;
        let Some(path) = self.remap(&finder.expand(as_path(name))) else { return Ok(()) };
        if path.is_absolute() {
            let is_inside = name.starts_with(b"/") && finder.is_in_sysroot(script);
            return self.add_path(
                finder.require(&if is_inside { finder.under_sysroot(&path) } else { path })?,
                state,
            );
        }
        let names: [&[u8]; 1] = [name];
        let candidates =
            [script.with_file_name(&path), path.clone()].into_iter().chain(finder.list_candidates(&names));
        let found = finder.probe_each(candidates)?.map_or_else(|| finder.require(&path), Ok)?;
        self.add_file(found, name, state)
    }

    /// A plain file name in `SECTIONS` adds that file to the link, where the script stands among the inputs.
    fn add_files_of_rules(&mut self) -> Result<()> {
        let specs = self.inputs.script.outputs().flat_map(|output| output.inputs());
        let names = specs.filter_map(|spec| {
            if let FilePattern::Name(Glob::Exact(name)) = spec.file { Some(name) } else { None }
        });
        let mut ranks = HashMap::new();
        names.enumerate().for_each(|(rank, name)| _ = ranks.entry(name).or_insert(rank));
        if ranks.is_empty() {
            return Ok(());
        }
        let own_name = |entry: &Entry<'a>| {
            if let Entry::Object(source) = entry { Some(source.name.own_name()) } else { None }
        };
        let known: HashSet<_> = self.inputs.entries.iter().filter_map(own_name).collect();
        let mut missing: Vec<_> = ranks.keys().copied().filter(|name| !known.contains(name)).collect();
        missing.sort_by_key(|name| ranks[name]);
        for name in missing {
            // The name may instead be that of an archive member, so it need not exist.
            let names: [&[u8]; 1] = [name];
            let candidates = [as_path(name).into()].into_iter().chain(self.finder.list_candidates(&names));
            if let Some(found) = self.finder.probe_each(candidates)? {
                self.add_path(Found { path: as_path(name), ..found }, InputState::default())?;
            } else if self.inputs.archives.is_empty() {
                self.finder.require(as_path(name))?;
            }
        }
        let later = self.inputs.entries.get_mut(self.inputs.script_position..).unwrap_or_default();
        later.sort_by_key(|entry| {
            own_name(entry).and_then(|name| ranks.get(name).copied()).unwrap_or(usize::MAX)
        });
        Ok(())
    }

    fn finish(mut self) -> Result<Inputs<'a>> {
        if self.listed_objects.is_some() {
            return Err(error!("--start-lib without --end-lib"));
        }
        let options = self.options;
        if let Some(path) = options.search.default_script.as_ref().filter(|_| !self.inputs.is_scripted) {
            self.add_main_script(path, InputState::default())?;
        }
        let emulation = self.finder.emulation.unwrap_or_default();
        for &position in &self.raw {
            if let Entry::Object(source) = &mut self.inputs.entries[position] {
                source.data =
                    self.finder.files.keep(raw::wrap(source.name.path_bytes(), source.data, emulation));
            }
        }
        self.add_files_of_rules()?;
        if self.inputs.entries.is_empty() {
            return Err(error!("no input files"));
        }
        self.inputs.emulation = *self.finder.emulation.get_or_insert_default();
        self.check_format()?;
        self.inputs.has_custom_rules = self.inputs.script.outputs().next().is_some();
        self.inputs.is_scripted &= self.inputs.script.insertions.is_empty();
        if !self.inputs.is_scripted {
            self.add_built_in_script()?;
        }
        if let Some(path) = &options.search.section_ordering_file {
            self.apply_section_ordering(path)?;
        }
        self.read_symbol_lists()?;
        Ok(self.inputs)
    }

    fn add_built_in_script(&mut self) -> Result<()> {
        self.inputs.script_position = self.inputs.entries.len();
        let script = &mut self.inputs.script;
        let inserted = script.insertions.last().map_or(0, |insertion| insertion.statements.end);
        let later =
            script.statements.split_off(self.main_end.unwrap_or(script.statements.len()).max(inserted));
        let entry = script.entry;
        let text = self.finder.files.keep(builtin::text(self.options, self.inputs.emulation).into_bytes());
        self.parser("built-in script".as_ref(), text).script()?;
        let script = &mut self.inputs.script;
        script.statements.extend(later);
        script.entry = entry.or(script.entry);
        Ok(())
    }

    fn check_format(&mut self) -> Result<()> {
        let Inputs { emulation, script, is_flat, .. } = &mut self.inputs;
        let own = emulation.format();
        match self.options.format.as_ref().map(|format| format.as_bstr()).or(script.format) {
            Some(format) if format == "binary" => *is_flat = true,
            Some(format) if format != own => {
                return Err(error!(
                    "cannot write output format {format}: the choices for these inputs are {own} and binary"
                ));
            }
            _ => {}
        }
        match script.architecture {
            Some(name) if !emulation.has_architecture_name(name) => {
                Err(error!("cannot represent machine `{name}' in {own}"))
            }
            _ => Ok(()),
        }
    }

    fn read_symbol_lists(&mut self) -> Result<()> {
        let dynamic = &self.options.dynamic;
        for path in &dynamic.version_scripts {
            let Found { path, data } = self.finder.script(path)?;
            self.parser(path, data).version_script()?;
        }
        let mut patterns_in = |paths: &[std::path::PathBuf], texts: &[&'static str]| -> Result<Vec<_>> {
            let mut lists = paths.iter().map(|path| self.finder.script(path)).collect::<Result<Vec<_>>>()?;
            lists.extend(
                texts.iter().map(|text| Found { path: "built-in list".as_ref(), data: text.as_bytes() }),
            );
            let lists = lists.into_iter().map(|list| self.parser(list.path, list.data).dynamic_list());
            Ok(lists.collect::<Result<Vec<_>>>()?.concat())
        };
        let dynamic_list = patterns_in(&dynamic.dynamic_lists, &dynamic.listed)?;
        self.inputs.export_list = patterns_in(&dynamic.export_lists, &[])?;
        let pattern =
            |text: &'a bstr::BString| SymbolPattern { glob: Glob::new(text), demangled: false, local: false };
        self.inputs.export_list.extend(dynamic.export_patterns.iter().map(pattern));
        let is_listed = dynamic.list_data || !dynamic.dynamic_lists.is_empty() || !dynamic.listed.is_empty();
        self.inputs.dynamic_list = is_listed.then_some(dynamic_list);
        if let Some(path) = &self.options.symbols.retain_file {
            self.inputs.retained =
                Some(self.finder.require(path)?.data.split(u8::is_ascii_whitespace).collect());
        }
        Ok(())
    }
}
