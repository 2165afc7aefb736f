//! The entries of `.dynamic`, which tell the loader where everything else is.

use bstr::{BStr, ByteSlice};
use hashbrown::HashMap;
use object::elf;
use rcc_elf::StringTable;

use super::{Synthetic, Tables};
use crate::arch::Slot;
use crate::diagnostic::error;
use crate::ids::{OutputId, SymbolId};
use crate::options::{OutputKind, Symbolic};
use crate::program::Program;
use crate::resolve::bind::Place;
use crate::scan::Needs;
use crate::scan::contents::Contents;

#[derive(Clone, Copy)]
pub enum Value {
    Number(u64),
    Address(Synthetic),
    Size(Synthetic),
    /// The lowest address and the whole size of `Tables::relocation_tables`.
    RelocationsAddress,
    RelocationsSize,
    OutputAddress(OutputId),
    OutputSize(OutputId),
    Symbol(SymbolId),
}

/// `.dynstr`. The names of files and versions are used more than once, and stored once.
#[derive(Default)]
pub struct Strings<'a> {
    pub table: StringTable,
    known: HashMap<&'a BStr, u32>,
}

impl<'a> Strings<'a> {
    pub fn add(&mut self, text: &'a BStr) -> u32 {
        *self.known.entry(text).or_insert_with(|| self.table.add(text))
    }
}

/// The loader reads one entry for each of these tags, which is a list.
const LISTS: [elf::DynamicTag; 2] = [elf::DT_AUDIT, elf::DT_DEPAUDIT];

/// The entries whose value is a string.
pub fn named_entries<'a>(program: &Program<'a>, strings: &mut Strings<'a>) -> Vec<(elf::DynamicTag, Value)> {
    let options = &program.options.dynamic;
    let needed =
        program.resolution.needed.iter().map(|&id| (elf::DT_NEEDED, program.inputs.libraries[id].soname));
    let soname = options.soname.iter().map(|name| (elf::DT_SONAME, name.as_bstr()));
    let mut entries: Vec<_> = needed
        .chain(soname)
        .chain(
            options
                .string_entries
                .iter()
                .filter(|(tag, _)| !LISTS.contains(tag))
                .map(|(tag, text)| (*tag, text.as_bstr())),
        )
        .map(|(tag, text)| (tag, Value::Number(strings.add(text).into())))
        .collect();
    for tag in LISTS {
        let given =
            options.string_entries.iter().filter(|entry| entry.0 == tag).map(|(_, text)| text.as_bstr());
        let inherited =
            program.resolution.needed.iter().flat_map(|&id| &program.inputs.libraries[id].auditors);
        let list = bstr::join(":", given.chain(inherited.copied().filter(|_| tag == elf::DT_DEPAUDIT)));
        entries.extend((!list.is_empty()).then(|| (tag, Value::Number(strings.table.add(&list).into()))));
    }
    if !options.run_paths.is_empty() {
        let tag = if options.old_tags { elf::DT_RPATH } else { elf::DT_RUNPATH };
        entries.push((tag, Value::Number(strings.table.add(&bstr::join(":", &options.run_paths)).into())));
    }
    entries
}

pub fn entries(
    program: &Program,
    contents: &Contents,
    tables: &Tables,
    mut all: Vec<(elf::DynamicTag, Value)>,
) -> Vec<(elf::DynamicTag, Value)> {
    use Synthetic as S;
    use Value::{Address, Number, Size};
    add_start_up(program, contents, &mut all);
    let has_addends = program.inputs.emulation.has_addends();
    let [table, size, entry, count] = match has_addends {
        true => [elf::DT_RELA, elf::DT_RELASZ, elf::DT_RELAENT, elf::DT_RELACOUNT],
        false => [elf::DT_REL, elf::DT_RELSZ, elf::DT_RELENT, elf::DT_RELCOUNT],
    };
    let (class, counts, relative) =
        (program.class, tables.version_counts, tables.relocations.relative.len() as u64);
    let described: [(_, _, &[_]); _] = [
        (S::Hash, elf::DT_HASH, &[]),
        (S::GnuHash, elf::DT_GNU_HASH, &[]),
        (S::Strings, elf::DT_STRTAB, &[(elf::DT_STRSZ, Size(S::Strings))]),
        (S::Symbols, elf::DT_SYMTAB, &[(elf::DT_SYMENT, Number(class.symbol_size()))]),
        (S::GotPlt, elf::DT_PLTGOT, &[]),
        (
            S::PltRelocations,
            elf::DT_JMPREL,
            &[(elf::DT_PLTRELSZ, Size(S::PltRelocations)), (elf::DT_PLTREL, Number(table.0 as u64))],
        ),
        (
            S::PackedRelocations,
            elf::DT_RELR,
            &[(elf::DT_RELRSZ, Size(S::PackedRelocations)), (elf::DT_RELRENT, Number(class.word_size()))],
        ),
        (S::VersionDefinitions, elf::DT_VERDEF, &[(elf::DT_VERDEFNUM, Number(counts.definitions.into()))]),
        (S::VersionNeeds, elf::DT_VERNEED, &[(elf::DT_VERNEEDNUM, Number(counts.needed_files.into()))]),
        (S::SymbolVersions, elf::DT_VERSYM, &[]),
    ];
    for (which, tag, more) in described.into_iter().filter(|row| tables.has(program, row.0)) {
        all.push((tag, Address(which)));
        all.extend(more);
    }
    if tables.relocation_tables(program).next().is_some() {
        let entry_size = Number(class.relocation_size(has_addends));
        all.extend([(table, Value::RelocationsAddress), (size, Value::RelocationsSize), (entry, entry_size)]);
    }
    // The count is of those at the very start.
    all.extend((relative != 0 && tables.relocations.shares.is_empty()).then_some((count, Number(relative))));
    all.extend(program.mode.is_executable().then_some((elf::DT_DEBUG, Number(0))));
    add_flags(program, tables, &mut all);
    if let Some(plt) = program.processor.conventions.plt
        && super::glibc::is_plt_marked(program)
        && tables.has(program, S::Plt)
    {
        let (section, stub) = if plt.is_split { (S::SecondPlt, plt.jump) } else { (S::Plt, plt.entry) };
        all.extend([
            (rcc_elf::DT_X86_64_PLT, Address(section)),
            (rcc_elf::DT_X86_64_PLTSZ, Size(section)),
            (rcc_elf::DT_X86_64_PLTENT, Number(stub.size())),
        ]);
    }
    all.extend(std::iter::repeat_n(
        (elf::DT_NULL, Number(0)),
        usize::from(program.options.dynamic.spare_tag_count).max(1),
    ));
    all
}

/// The functions and arrays that run when the output is loaded and unloaded.
fn add_start_up(program: &Program, contents: &Contents, all: &mut Vec<(elf::DynamicTag, Value)>) {
    for (tag, name) in [elf::DT_INIT, elf::DT_FINI].into_iter().zip(program.options.start_up_functions()) {
        let is_defined = |&id: &SymbolId| match program.bindings.globals[id].place {
            Place::Section(section) => contents.locate(section, 0).is_some(),
            place => matches!(place, Place::Variable(_)),
        };
        all.extend(
            program.resolution.symbols.find(name).filter(is_defined).map(|id| (tag, Value::Symbol(id))),
        );
    }
    for (name, start, size) in [
        (".preinit_array", elf::DT_PREINIT_ARRAY, elf::DT_PREINIT_ARRAYSZ),
        (".init_array", elf::DT_INIT_ARRAY, elf::DT_INIT_ARRAYSZ),
        (".fini_array", elf::DT_FINI_ARRAY, elf::DT_FINI_ARRAYSZ),
    ] {
        let mut outputs = program.rules.outputs.entries().filter(|(_, output)| output.name == name);
        let members = |rules: &[_]| {
            rules
                .iter()
                .flat_map(|&rule| &contents.members[rule])
                .copied()
                .find(|&id| program.section(id).size != 0)
        };
        if let Some((id, member)) = outputs.find_map(|(id, output)| Some((id, members(&output.rules)?))) {
            if start == elf::DT_PREINIT_ARRAY && program.mode.kind == OutputKind::Shared {
                program.log.add(
                    error!(".preinit_array section is not allowed in DSO").at(program.file_of(member).name),
                );
            }
            all.extend([(start, Value::OutputAddress(id)), (size, Value::OutputSize(id))]);
        }
    }
}

fn add_flags(program: &Program, tables: &Tables, all: &mut Vec<(elf::DynamicTag, Value)>) {
    let (options, is_shared) = (&program.options.dynamic, program.mode.kind == OutputKind::Shared);
    let (mut flags, mut flags_1) = (options.flags, options.flags_1);
    if tables.relocations.patches_read_only {
        all.push((elf::DT_TEXTREL, Value::Number(0)));
        flags |= elf::DF_TEXTREL;
    }
    if is_shared
        && options.symbolic == Symbolic::All
        && program.inputs.dynamic_list.is_none()
        && program.inputs.export_list.is_empty()
    {
        all.push((elf::DT_SYMBOLIC, Value::Number(0)));
        flags |= elf::DF_SYMBOLIC;
    }
    if is_shared && tables.slots.all.iter().any(|slots| slots.needs.contains(Needs::slot(Slot::TlsOffset))) {
        flags |= elf::DF_STATIC_TLS;
    }
    if options.bind_now {
        (flags, flags_1) = (flags | elf::DF_BIND_NOW, flags_1 | elf::DF_1_NOW);
    }
    if !is_shared {
        flags_1.remove(elf::DF_1_INITFIRST | elf::DF_1_NODELETE | elf::DF_1_NOOPEN);
    }
    if program.mode.kind == OutputKind::Pie {
        flags_1 |= elf::DF_1_PIE;
    }
    let set =
        [(elf::DT_FLAGS, flags.0), (elf::DT_FLAGS_1, flags_1.0)].into_iter().filter(|&(_, bits)| bits != 0);
    all.extend(set.map(|(tag, bits)| (tag, Value::Number(bits))));
}
