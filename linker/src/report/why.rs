//! `--why`: the chain of references that brought a symbol or an archive member into the link.

use std::collections::VecDeque;
use std::fmt::{self, Write};

use bstr::{BStr, ByteSlice};
use hashbrown::HashMap;
use object::elf;
use rcc_elf::{Home, SectionFlags as Flags};

use super::display_name;
use crate::ids::{ObjectId, SectionId};
use crate::program::{Program, Reference};
use crate::resolve::bind::{Place, Traits};
use crate::resolve::{Definition, Seen};
use crate::scan::Scan;
use crate::scan::sections::Role;

/// How the search first came to a section.
#[derive(Clone, Copy)]
enum Arrival {
    Root(&'static str),
    /// From this offset in another section, by this symbol.
    From(SectionId, u64, Reference),
}

pub fn explain(out: &mut String, program: &Program, scan: &Scan, wanted: &BStr) -> fmt::Result {
    let (symbols, objects) = (&program.resolution.symbols, &program.resolution.objects);
    let is_meant = |name: &BStr| {
        super::demangle(name).is_some_and(|text| {
            text.as_bytes() == wanted || text.split('(').next().is_some_and(|text| text.as_bytes() == wanted)
        })
    };
    let global = symbols.find(wanted).or_else(|| symbols.all.ids().find(|&id| is_meant(symbols[id].name)));
    let local = || {
        objects.entries().find_map(|(id, object)| {
            (1..object.file.symbols.first_global)
                .find(|&index| object.file.symbol_name(index) == wanted)
                .map(|index| Reference::Local(id, index))
        })
    };
    let Some(reference) = global.map(Reference::Global).or_else(local) else {
        let is_named = |name: crate::input::FileName| {
            name.own_name() == wanted.as_bytes() || name.to_string().as_bytes().ends_with_str(wanted)
        };
        return match objects.ids().find(|&id| is_named(objects[id].file.name)) {
            Some(object) => loading(out, program, object),
            None => writeln!(out, "{wanted} is not in the link: no symbol or object has that name"),
        };
    };
    let name = display_name(program.name(reference), program.options);
    let (object, referrer) = match reference {
        Reference::Local(object, _) => (Some(object), None),
        Reference::Global(id) => match symbols[id].definition {
            Definition::Object(object, ..) => (Some(object), None),
            _ => (None, symbols[id].referrer),
        },
    };
    match (program.binding(reference).place, object) {
        (Place::Library(id), _) => {
            writeln!(out, "{name} comes from {}", program.inputs.libraries[id].path.display())?
        }
        (Place::Variable(_), _) => writeln!(out, "{name} is defined by the linker script")?,
        (Place::Marker(_), _) => writeln!(out, "{name} is defined by the linker")?,
        (_, Some(object)) => writeln!(out, "{name} is defined in {}", objects[object].file.name)?,
        _ => writeln!(out, "{name} is not defined")?,
    }
    if let Some(referrer) = referrer {
        writeln!(out, "  {} refers to it", objects[referrer].file.name)?;
    }
    object.or(referrer).map_or(Ok(()), |object| loading(out, program, object))?;
    match program.binding(reference).place {
        Place::Section(section) if !scan.is_live(section) => {
            writeln!(out, "  its section {} is discarded", program.section(section).name)
        }
        Place::Section(section) if program.options.sections.gc => liveness(out, program, scan, section),
        _ => Ok(()),
    }
}

/// Follows archive members back to an object of the command line.
fn loading(out: &mut String, program: &Program, mut id: ObjectId) -> fmt::Result {
    loop {
        let object = program.object(id);
        let Some(symbol) = object.loaded_for else {
            let how = if object.file.name.member.is_some() {
                "linked by --whole-archive"
            } else {
                "on the command line"
            };
            return writeln!(out, "  {} is {how}", object.file.name);
        };
        write!(out, "  {} was taken for {}, ", object.file.name, program.display_name(symbol))?;
        match program.resolution.symbols[symbol].referrer.filter(|&referrer| referrer < id) {
            Some(referrer) => id = referrer,
            None => return writeln!(out, "which an option, the script or a shared library asks for"),
        }
        writeln!(out, "which {} refers to", program.object(id).file.name)?;
    }
}

/// Searches breadth first from the roots of garbage collection, so the chain is a shortest one.
fn liveness(out: &mut String, program: &Program, scan: &Scan, goal: SectionId) -> fmt::Result {
    let by_symbol = program.bindings.globals.entries().filter_map(|(id, binding)| match binding.place {
        Place::Section(section) if program.resolution.symbols[id].seen.contains(Seen::ROOT) => {
            Some((section, "holds the entry point, or a symbol that an option or the script names"))
        }
        Place::Section(section) if binding.is(Traits::EXPORTED) => {
            Some((section, "holds an exported symbol"))
        }
        _ => None,
    });
    let kept = program
        .sections
        .all
        .ids()
        .filter(|&id| program.rules.is_kept(id) || program.section(id).has(Flags::RETAIN));
    let others = program
        .sections
        .all
        .ids()
        .map(|id| (id, "is kept with its group, by an unwind table or by its name"));
    let mut arrivals = HashMap::new();
    let rounds: [Vec<_>; 2] = [
        by_symbol.chain(kept.map(|id| (id, "is kept by the script or by its flags"))).collect(),
        others.filter(|&(id, _)| id == goal).collect(),
    ];
    for roots in rounds {
        let roots =
            roots.into_iter().filter(|&(id, _)| scan.is_live(id) && program.section(id).role != Role::Frames);
        let mut queue: VecDeque<_> = roots
            .filter(|&(id, why)| arrivals.try_insert(id, Arrival::Root(why)).is_ok())
            .map(|(id, _)| id)
            .collect();
        while let Some(id) = queue.pop_front().filter(|_| !arrivals.contains_key(&goal)) {
            program.for_each_step(program.section(id), 0..usize::MAX, |step, _| {
                if let Place::Section(target) = step.binding.place
                    && arrivals
                        .try_insert(target, Arrival::From(id, step.offset as u64, step.reference))
                        .is_ok()
                {
                    queue.push_back(target);
                }
            });
        }
    }
    let mut id = goal;
    let mut owners = Owners { program, by_object: HashMap::new() };
    while let Some(&arrival) = arrivals.get(&id) {
        match arrival {
            Arrival::Root(why) => {
                return writeln!(
                    out,
                    "  section {} of {} {why}",
                    program.section(id).name,
                    program.file_of(id).name
                );
            }
            Arrival::From(from, offset, reference) => {
                let target = match program.binding(reference) {
                    binding if binding.kind == elf::STT_SECTION => owners.find_name(id, binding.value),
                    _ => display_name(program.name(reference), program.options),
                };
                writeln!(
                    out,
                    "  {target} is used by {} in {}",
                    owners.find_name(from, offset),
                    program.file_of(from).name
                )?;
                id = from;
            }
        }
    }
    Ok(())
}

struct Owners<'a> {
    program: &'a Program<'a>,
    /// The indexes of each object's symbols that have a size, by the index of their section.
    by_object: HashMap<ObjectId, HashMap<u32, Vec<u32>>>,
}

impl Owners<'_> {
    /// The function or variable at an offset in a section, or else the section.
    fn find_name(&mut self, id: SectionId, offset: u64) -> String {
        let section = self.program.section(id);
        let symbols = &self.program.file_of(id).symbols;
        let by_section = self.by_object.entry(section.object).or_insert_with(|| {
            let mut by_section = HashMap::<u32, Vec<u32>>::new();
            for index in 1..symbols.len() {
                let symbol = symbols.get(index);
                if let Home::Section(section_index) = symbol.home
                    && symbol.size != 0
                {
                    by_section.entry(section_index).or_default().push(index);
                }
            }
            by_section
        });
        let mut candidates =
            by_section.get(&section.index).into_iter().flatten().map(|&index| symbols.get(index));
        let found = candidates.find(|symbol| offset.wrapping_sub(symbol.value & !1) < symbol.size);
        display_name(found.map_or(section.name, |symbol| symbols.name(&symbol)), self.program.options)
    }
}
