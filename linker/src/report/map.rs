//! The link map, in GNU ld's format, which people and tools know how to read.

use std::fmt::{self, Write};

use rcc_elf::SectionFlags as Flags;

use crate::ids::{ItemId, OutputId, SectionId};
use crate::input::Entry as Input;
use crate::layout::plan::{Entry, Item};
use crate::layout::values::Placed;
use crate::program::Reference;
use crate::resolve::bind::Place;
use crate::scan::contents::Edit;
use crate::script::{DISCARD, Destination, RegionAttributes};
use crate::workers::batches;

const NAME_WIDTH: usize = 16;
const MEMBER_WIDTH: usize = 30;

struct Map<'a> {
    placed: Placed<'a>,
    /// How many digits an address has.
    digits: usize,
    /// The symbols to list, by section and address.
    symbols: Vec<(SectionId, u64, Reference)>,
}

/// Writes `text` and pads it to `width`, on a new line if it is too long.
fn column(out: &mut String, text: fmt::Arguments, width: usize) -> fmt::Result {
    let start = out.len();
    out.write_fmt(text)?;
    let mut used = out.len() - start;
    if used + 1 >= width {
        out.push('\n');
        used = 0;
    }
    out.extend(std::iter::repeat_n(' ', width - used));
    Ok(())
}

pub fn write(out: &mut String, placed: Placed) -> fmt::Result {
    let program = placed.program;
    let globals = program.bindings.globals.ids().map(Reference::Global);
    let locals =
        program.resolution.objects.entries().filter(|_| program.options.reports.map_has_locals).flat_map(
            |(id, object)| {
                let symbols = &object.file.symbols;
                let is_listed = |&index: &u32| {
                    !matches!(&**symbols.name(&symbols.get(index)), [] | [b'$', ..] | [b'.', b'L', ..])
                };
                (1..symbols.first_global).filter(is_listed).map(move |index| Reference::Local(id, index))
            },
        );
    let defined = globals.chain(locals).filter_map(|reference| {
        let binding = program.binding(reference);
        let Place::Section(section) = binding.place else { return None };
        Some((section, placed.definition(&binding, 0)?, reference))
    });
    let mut map = Map { placed, digits: program.class.word_size() as usize * 2, symbols: defined.collect() };
    map.symbols.sort_unstable();
    map.members(out)?;
    if !program.options.reports.map_omits_discarded {
        map.discarded(out)?;
    }
    map.regions(out)?;
    writeln!(out, "\nLinker script and memory map\n")?;
    let (before, after) = program.inputs.entries.split_at(program.inputs.script_position);
    map.files(out, before)?;
    for entry in &placed.layout.plan.entries {
        match *entry {
            Entry::Assign(item) => map.item(out, item, false)?,
            Entry::Output(id) => map.output(out, id)?,
        }
    }
    let discards = program.rules.outputs.entries().filter(|(_, output)| output.name == DISCARD);
    discards.into_iter().try_for_each(|(id, _)| map.output(out, id))?;
    map.files(out, after)?;
    writeln!(
        out,
        "OUTPUT({} {})",
        program.options.output_name(),
        if program.inputs.is_flat { "binary" } else { program.inputs.emulation.format() }
    )
}

impl Map<'_> {
    fn address(&self, address: u64) -> impl fmt::Display {
        let (address, digits) = (address & self.placed.program.class.max_address(), self.digits);
        fmt::from_fn(move |f| write!(f, "0x{address:0digits$x}"))
    }

    fn files(&self, out: &mut String, entries: &[Input]) -> fmt::Result {
        let mut last = None;
        for entry in entries {
            match self.placed.program.inputs.path_of(entry) {
                Some(path) if last.replace(path) == Some(path) => {}
                Some(path) => writeln!(out, "LOAD {}", path.display())?,
                None => writeln!(
                    out,
                    "{} GROUP",
                    if matches!(entry, Input::StartGroup) { "START" } else { "END" }
                )?,
            }
        }
        Ok(())
    }

    fn members(&self, out: &mut String) -> fmt::Result {
        let program = self.placed.program;
        let mut members =
            program.resolution.objects.iter().filter(|object| object.file.name.member.is_some()).peekable();
        if members.peek().is_some() {
            writeln!(out, "Archive member included to satisfy reference by file (symbol)\n")?;
        }
        for object in members {
            column(out, format_args!("{}", object.file.name), MEMBER_WIDTH)?;
            if let Some(referrer) = object.loaded_for.and_then(|id| program.resolution.symbols[id].referrer) {
                write!(out, "{} ", program.object(referrer).file.name)?;
            }
            writeln!(
                out,
                "({})",
                object.loaded_for.map_or("--whole-archive".into(), |id| program.display_name(id))
            )?;
        }
        Ok(())
    }

    fn discarded(&self, out: &mut String) -> fmt::Result {
        let (program, edits) = (self.placed.program, &self.placed.layout.contents.edits);
        let mut discarded =
            edits.ids().filter(|&id| edits[id] == Edit::Dead && !program.is_synthetic(id)).peekable();
        if discarded.peek().is_some() {
            writeln!(out, "\nDiscarded input sections\n")?;
        }
        discarded.try_for_each(|id| {
            self.line(
                out,
                program.section(id).name,
                0,
                program.section(id).size,
                format_args!(" {}", program.file_of(id).name),
            )
        })
    }

    fn regions(&self, out: &mut String) -> fmt::Result {
        let (program, width) = (self.placed.program, self.digits.max(16) + 2);
        writeln!(
            out,
            "\nMemory Configuration\n\n{:16} {:width$} {:width$} Attributes",
            "Name", "Origin", "Length"
        )?;
        let letters = |attributes: RegionAttributes| {
            use RegionAttributes as A;
            let all = [
                (A::ALLOCATED, 'a'),
                (A::EXECUTABLE, 'x'),
                (A::READ_ONLY, 'r'),
                (A::WRITABLE, 'w'),
                (A::INITIALIZED, 'l'),
            ];
            all.into_iter()
                .filter(|(attribute, _)| attributes.contains(*attribute))
                .map(|(_, letter)| letter)
                .collect::<String>()
        };
        let mut row = |name: String, origin, length, attributes: String| {
            let [origin, length] = [origin, length].map(|number| self.address(number).to_string());
            writeln!(out, "{}", format!("{name:16} {origin:width$} {length:width$} {attributes}").trim_end())
        };
        for (region, usage) in
            program.inputs.script.regions.iter().zip(self.placed.layout.addresses.regions.iter())
        {
            let refused = if region.refuses.is_empty() {
                String::new()
            } else {
                format!("!{}", letters(region.refuses))
            };
            row(region.name.to_string(), usage.origin, usage.length, letters(region.accepts) + &refused)?;
        }
        row("*default*".into(), 0, u64::MAX, String::new())
    }

    fn line(
        &self,
        out: &mut String,
        name: impl fmt::Display,
        address: u64,
        size: u64,
        rest: fmt::Arguments,
    ) -> fmt::Result {
        column(out, format_args!(" {name}"), NAME_WIDTH)?;
        writeln!(out, "{} {size:#10x}{rest}", self.address(address))
    }

    fn output(&self, out: &mut String, id: OutputId) -> fmt::Result {
        let (output, extent) =
            (&self.placed.layout.plan.outputs[id], self.placed.layout.addresses.outputs[id]);
        writeln!(out)?;
        if extent.is_emitted {
            column(out, format_args!("{}", output.name), NAME_WIDTH)?;
            write!(out, "{} {:#10x}", self.address(extent.address), extent.size)?;
            if extent.load_address != extent.address && output.has(Flags::ALLOC) {
                write!(out, " load address {}", self.address(extent.load_address))?;
            }
        } else {
            write!(out, "{}", output.name)?;
        }
        writeln!(out)?;
        output.items.iter().try_for_each(|&item| self.item(out, item, true))
    }

    fn item(&self, out: &mut String, id: ItemId, is_in_section: bool) -> fmt::Result {
        let (program, layout) = (self.placed.program, self.placed.layout);
        let spot = layout.addresses.items[id];
        match layout.plan.items[id] {
            Item::Assign(assignment) => {
                let is_unused = matches!(assignment.destination, Destination::Symbol(_))
                    && program.resolution.assigned_by(assignment).is_none();
                let value =
                    if is_unused { "[!provide]".into() } else { self.address(spot.value).to_string() };
                writeln!(
                    out,
                    "{:NAME_WIDTH$}{value:width$}{:NAME_WIDTH$}{}",
                    "",
                    "",
                    assignment,
                    width = self.digits + 2
                )?;

                if is_in_section { self.gap(out, spot.start, spot.end) } else { Ok(()) }
            }
            Item::Data(width, _) => {
                let keyword = ["BYTE", "SHORT", "LONG", "QUAD"][width.trailing_zeros() as usize];
                self.line(out, "", spot.start, width.into(), format_args!(" {keyword} {:#x}", spot.value))
            }
            Item::Fill(_) => writeln!(out, " FILL"),
            Item::Run(rule) => {
                program.rules.all[rule].spec.iter().try_for_each(|spec| writeln!(out, " {spec}"))?;
                let members = &layout.contents.members[rule];
                let texts = program.workers.try_map(batches(members.len(), 1024), |range| {
                    let mut text = String::new();
                    for position in range {
                        let before = position
                            .checked_sub(1)
                            .map_or(spot.start, |before| self.placed.end_of(members[before]));
                        self.member(&mut text, members[position], before)?;
                    }
                    Ok(text)
                })?;
                texts.iter().try_for_each(|text| out.write_str(text))
            }
        }
    }

    fn gap(&self, out: &mut String, start: u64, end: u64) -> fmt::Result {
        if start < end { self.line(out, "*fill*", start, end - start, format_args!(" ")) } else { Ok(()) }
    }

    fn member(&self, out: &mut String, id: SectionId, before: u64) -> fmt::Result {
        let (placed, program) = (&self.placed, self.placed.program);
        let (address, size) = (placed.address(id), placed.size(id));
        if size == 0 && program.is_synthetic(id) {
            return Ok(());
        }
        self.gap(out, before, address)?;
        self.line(
            out,
            program.section(id).name,
            address,
            size,
            format_args!(" {}", program.file_of(id).name),
        )?;
        let own = self.symbols[self.symbols.partition_point(|symbol| symbol.0 < id)..]
            .iter()
            .take_while(|symbol| symbol.0 == id);
        for &(_, address, symbol) in own {
            let is_function = program.binding(symbol).kind == object::elf::STT_FUNC;
            let address = address & !if is_function { program.processor.conventions.mode_bits } else { 0 };
            writeln!(
                out,
                "{:NAME_WIDTH$}{}{:>NAME_WIDTH$}{}",
                "",
                self.address(address),
                if matches!(symbol, Reference::Local(..)) { "(local) " } else { "" },
                super::display_name(program.name(symbol), program.options)
            )?;
        }
        let Some(island) = placed.layout.veneers.island_after(id) else { return Ok(()) };
        self.gap(out, address + size, placed.island_address(id))?;
        self.line(
            out,
            format_args!("{}.__stub", program.section(id).name),
            placed.island_address(id),
            island.size,
            format_args!(" linker stubs"),
        )
    }
}
