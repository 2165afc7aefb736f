//! Words the faults of relocations, in GNU ld's terms, and decides which of them fail the link.

use hashbrown::{HashMap, HashSet};
use object::elf;
use rcc_elf::{Home, Relocation};

use super::hints::Hints;
use super::{Locator, display_name};
use crate::arch::Misfit;
use crate::diagnostic::{Error, error, warning};
use crate::ids::SymbolId;
use crate::input::Finder;
use crate::layout::values::Placed;
use crate::options::{OutputKind, Reaction};
use crate::program::{Program, Reference};
use crate::resolve::bind::{Binding, Place, Traits};
use crate::resolve::{Definition, Seen};
use crate::scan::decide::Fault;
use crate::scan::{Problem, Scan, Uses};

/// How often one symbol is reported, and how many other faults are, before the rest are left out.
const MAX_REPEATS: usize = 5;
const MAX_FAULTS: usize = 200;

/// A faulty relocation, looked up again.
struct Subject {
    relocation: Relocation,
    reference: Reference,
    binding: Binding,
}

impl Subject {
    fn new(program: &Program, problem: &Problem) -> Self {
        let section = program.section(problem.section);
        let relocation = program.relocations(section).get(problem.index as usize).unwrap_or_default();
        let (reference, binding) =
            program.refer(section.object, program.object(section.object), relocation.symbol);
        Self { relocation, reference, binding }
    }
}

fn reaction_to_undefined(program: &Program, id: SymbolId) -> Reaction {
    let (checks, symbol) = (&program.options.checks, &program.resolution.symbols[id]);
    let is_allowed = checks.allow_undefined.unwrap_or(program.mode.kind == OutputKind::Shared);
    match symbol.visibility == elf::STV_DEFAULT && !symbol.name.contains(&b'@') {
        true if is_allowed || checks.ignored_undefined.iter().any(|name| name == symbol.name) => {
            Reaction::Ignore
        }
        true if checks.undefined_only_warns => Reaction::Warn,
        _ => Reaction::Fail,
    }
}

/// The symbols whose lack of a definition fails the link.
pub fn undefined_symbols(program: &Program, problems: &[Problem]) -> Vec<SymbolId> {
    let undefined = problems.iter().filter(|problem| problem.fault == Fault::Undefined);
    let mut seen = HashSet::new();
    let ids = undefined.filter_map(|problem| {
        if let Reference::Global(id) = Subject::new(program, problem).reference { Some(id) } else { None }
    });
    ids.filter(|&id| seen.insert(id) && reaction_to_undefined(program, id) == Reaction::Fail).collect()
}

/// Why the program cannot be a PIE, if the cause is in an object that may take that decision.
pub fn reason_for_fixed_addresses(program: &Program, problems: &[Problem]) -> Option<String> {
    let objects = &program.options.no_pie_if_needed_by;
    let problem = problems.iter().find(|problem| {
        matches!(problem.fault, Fault::NotPositionIndependent | Fault::TextRelocation)
            && objects.iter().any(|path| path == program.file_of(problem.section).name.path)
    })?;
    let subject = Subject::new(program, problem);
    let (kind, name) =
        (program.processor.relocation_name(subject.relocation.kind), program.name(subject.reference));
    Some(format!(
        "{} has a relocation {kind} against `{name}' in `{}'",
        program.file_of(problem.section).name,
        program.section(problem.section).name
    ))
}

pub fn report(program: &Program, finder: &Finder, problems: &[Problem]) {
    let (mut repeats, mut locators, mut count) = (HashMap::new(), HashMap::new(), 0);
    let mut hints = Hints::new(program, finder);
    let text_reaction = program
        .options
        .checks
        .text_relocations
        .unwrap_or(if program.mode.is_position_independent() { Reaction::Warn } else { Reaction::Ignore });
    let mut has_text_relocations = false;
    for problem in problems {
        let subject = Subject::new(program, problem);
        let reaction = match (problem.fault, subject.reference) {
            (Fault::Undefined, Reference::Global(id)) => reaction_to_undefined(program, id),
            (Fault::TextRelocation, _) if std::mem::replace(&mut has_text_relocations, true) => continue,
            (Fault::TextRelocation, _) if text_reaction == Reaction::Ignore => continue,
            (Fault::TextRelocation, _) => Reaction::Warn,
            (Fault::Warned, _) => Reaction::Warn,
            _ => Reaction::Fail,
        };
        // A warning about a symbol is given once for each object, and so is a lack of -fPIC.
        let section = program.section(problem.section);
        let (key, limit) = match problem.fault {
            Fault::NotPositionIndependent => ((None, Some(section.object)), 1),
            Fault::Warned => ((Some(subject.reference), Some(section.object)), 1),
            Fault::Undefined if program.options.checks.warn_once => ((Some(subject.reference), None), 1),
            _ => ((Some(subject.reference), None), MAX_REPEATS),
        };
        let seen: &mut usize = repeats.entry((std::mem::discriminant(&problem.fault), key)).or_default();
        *seen += 1;
        let is_last =
            *seen == limit + 1 && problem.fault == Fault::Undefined && !program.options.checks.warn_once;
        if reaction == Reaction::Ignore || (*seen > limit && !is_last) {
            continue;
        }
        count += 1;
        if count > MAX_FAULTS && program.log.has(crate::Severity::Error) {
            return program.log.add(error!("too many errors; the rest are left out"));
        }
        let name = display_name(program.name(subject.reference), program.options);
        let mut fault = if is_last {
            error!("more undefined references to `{name}' follow")
        } else {
            describe(program, problem, &subject, &name)
        };
        if let (Fault::Undefined, Reference::Global(id), 1) = (problem.fault, subject.reference, *seen) {
            fault.hint = hints.for_undefined(id, program.file_of(problem.section).name);
        }
        let locator = locators
            .entry(section.object)
            .or_insert_with(|| Locator::new(program.file_of(problem.section), program.options));
        program.log.react(reaction, locator.place(fault, section.index, subject.relocation.offset));
    }
    if has_text_relocations {
        program.log.react(
            text_reaction,
            match text_reaction {
                Reaction::Fail => error!("read-only segment has dynamic relocations"),
                _ => warning!("creating DT_TEXTREL in a {}", output_noun(program).0),
            },
        );
    }
}

/// What is being made, and the compiler option that suits it.
fn output_noun(program: &Program) -> (&'static str, &'static str) {
    match program.mode.kind {
        OutputKind::Shared => ("shared object", "-fPIC"),
        OutputKind::Pie => ("PIE", "-fPIE"),
        _ => ("PDE", "-fPIE"),
    }
}

fn describe(program: &Program, problem: &Problem, subject: &Subject, name: &str) -> Error {
    let (kind, section) =
        (program.processor.relocation_name(subject.relocation.kind), program.section(problem.section));
    let file = program.file_of(problem.section);
    let definer = match subject.reference {
        Reference::Global(id) => match program.resolution.symbols[id].definition {
            Definition::Object(object, index, _) => Some((&program.object(object).file, index)),
            _ => None,
        },
        Reference::Local(object, index) => Some((&program.object(object).file, index)),
    };
    let home = definer.and_then(|(file, index)| match file.symbols.get(index).home {
        Home::Section(at) => Some((file.elf.section_name(&file.elf.section(at)), file.name)),
        _ => None,
    });
    let target = match (subject.reference, home) {
        (Reference::Global(_), Some((section, file))) => {
            format!("symbol `{name}' defined in {section} section in {file}")
        }
        (Reference::Global(_), None) if subject.binding.place == Place::Undefined => {
            format!("undefined symbol `{name}'")
        }
        (Reference::Global(_), None) => format!("symbol `{name}'"),
        (Reference::Local(..), _) => format!("`{name}'"),
    };
    match problem.fault {
        Fault::Undefined if subject.binding.visibility == elf::STV_HIDDEN => {
            error!("undefined reference to `{name}' (hidden symbol `{name}' isn't defined)")
        }
        Fault::Undefined => error!("undefined reference to `{name}'"),
        Fault::UnknownType => error!("unsupported relocation type {:#x}", subject.relocation.kind),
        Fault::BadSymbol => error!("bad symbol index {:#x} in relocation", subject.relocation.symbol),
        Fault::Discarded => {
            let (home, owner) = home.unwrap_or((section.name, file.name));
            error!(
                "`{name}' referenced in section `{}' of {}: defined in discarded section `{home}' of {owner}",
                section.name, file.name
            )
        }
        Fault::NotPositionIndependent => {
            let (noun, option) = output_noun(program);
            let (noun, what) = (
                noun.trim_end_matches(" object"),
                match subject.reference {
                    Reference::Global(_)
                        if subject.binding.place == Place::Undefined
                            && subject.binding.visibility != elf::STV_DEFAULT =>
                    {
                        "undefined hidden symbol "
                    }
                    Reference::Global(_) if subject.binding.place == Place::Undefined => "undefined symbol ",
                    Reference::Global(_) if subject.binding.place == Place::Absolute => "absolute symbol ",
                    Reference::Global(_) if subject.binding.is(Traits::LOCAL) => "hidden symbol ",
                    Reference::Global(_) => "symbol ",
                    Reference::Local(..) => "",
                },
            );
            let fault = error!(
                "relocation {kind} against {what}`{name}' can not be used when making a {noun} object; recompile with {option}"
            );
            fault.with_hint(match program.mode.kind {
                OutputKind::Pie => format!(
                    "the code in {} is not position-independent: rebuild it with -fPIE, or link with -no-pie",
                    file.name
                ),
                _ => format!("the code in {} is not position-independent: rebuild it with -fPIC", file.name),
            })
        }
        Fault::ProtectedFunction => {
            error!("non-canonical reference to canonical protected function `{name}'")
                .with_hint("recompile the code that takes its address with -fPIC")
        }
        Fault::TlsMismatch if subject.binding.kind == elf::STT_TLS => {
            error!("{name}: TLS definition mismatches non-TLS reference")
        }
        Fault::TlsMismatch => error!("{name}: TLS reference mismatches non-TLS definition"),
        Fault::TlsSequence => {
            error!("TLS transition from {kind} against `{name}' failed: the code is not the ABI's sequence")
        }
        Fault::Misfit(Misfit::Range) => error!("relocation truncated to fit: {kind} against {target}"),
        Fault::Misfit(Misfit::Alignment) => error!("relocation {kind} against {target} is misaligned"),
        Fault::Misfit(Misfit::Mode) => {
            error!("relocation {kind} against {target} cannot change between ARM and Thumb code")
        }
        Fault::Misfit(Misfit::Outside) => error!("relocation {kind} is outside section `{}'", section.name),
        Fault::TextRelocation => {
            warning!("relocation against `{name}' in read-only section `{}'", section.name)
        }
        Fault::Warned => match subject.reference {
            Reference::Global(id) if let Some(text) = program.sections.warnings.get(&id) => {
                warning!("{text}")
            }
            _ => warning!("use of `{name}'"),
        },
    }
}

/// Whether `__ehdr_start` has anything to stand for is known only from the layout.
pub fn report_unloaded_header(placed: Placed, scan: &Scan) {
    let symbols = &placed.program.resolution.symbols;
    let is_required = |id| symbols[id].seen.contains(Seen::STRONG_REFERENCE);
    if scan.uses.contains(Uses::FILE_HEADER)
        && placed.layout.segments.header_address.is_none()
        && symbols.find(b"__ehdr_start").is_some_and(is_required)
    {
        let fault = error!("undefined reference to `__ehdr_start'");
        placed.program.log.add(fault.with_hint(
            "no segment loads the ELF header, as under -N or -n, or a script that leaves it no room",
        ));
    }
}

/// The references of shared libraries that nothing satisfies, and required symbols that are missing.
pub fn report_symbols(program: &Program) {
    let reaction = if program.options.checks.undefined_only_warns { Reaction::Warn } else { Reaction::Fail };
    for &(id, index) in program.resolution.library_faults.iter().take(MAX_FAULTS) {
        let library = &program.inputs.libraries[id];
        if program.options.checks.ignored_undefined.iter().any(|name| name == library.symbol_name(index)) {
            continue;
        }
        let name = display_name(library.symbol_name(index), program.options);
        let version = library.version(index).map(|version| format!("@{version}")).unwrap_or_default();
        let fault = match program
            .resolution
            .symbols
            .find(library.symbol_name(index))
            .map(|id| program.resolution.symbols[id].definition)
        {
            Some(Definition::Object(object, ..)) => {
                error!("hidden symbol `{name}' in {} is referenced by DSO", program.object(object).file.name)
            }
            _ => error!("undefined reference to `{name}{version}'"),
        };
        program.log.react(reaction, fault.at(library.path.display()));
    }
    for name in &program.options.symbols.required {
        if program.find(name).is_none_or(|binding| binding.place == Place::Undefined) {
            program.log.add(error!("required symbol `{name}' not defined"));
        }
    }
}
