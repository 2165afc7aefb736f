//! What can be wrong with a finished layout: overflowing regions, overlapping sections, banned references.

use object::elf;
use rcc_elf::SectionFlags as Flags;

use super::Layout;
use super::plan::Item;
use crate::diagnostic::{error, warning};
use crate::ids::{Id, IdVec, OutputId, RegionId};
use crate::options::{ExecutableStackReport, Paging, Reaction};
use crate::program::Program;
use crate::report;
use crate::resolve::bind::Place;
use crate::target::Emulation;

/// More in one section of the file comes from a mistake in an address, and could fill the disk.
const MAX_PADDING: u64 = 4 << 30;

pub fn all(program: &Program, layout: &Layout) {
    orphans(program, layout);
    cross_references(program, layout);
    layout.plan.order().for_each(|id| padding(program, layout, id));
    if program.mode.is_relocatable() {
        return;
    }
    let takes_room = |&id: &OutputId| {
        let output = &layout.plan.outputs[id];
        output.has(Flags::ALLOC) && !output.is_tls_only() && layout.addresses.outputs[id].size != 0
    };
    let sections: Vec<_> = layout.plan.order().filter(takes_room).collect();
    for &id in &sections {
        let extent = layout.addresses.outputs[id];
        let fits = |start: u64| {
            start
                .checked_add(extent.size - 1)
                .is_some_and(|last| last <= program.class.max_address() || start >> 31 == u64::MAX >> 31)
        };
        if !fits(extent.address) || !fits(extent.load_address) {
            program
                .log
                .add(error!("section {} VMA wraps around address space", layout.plan.outputs[id].name));
        }
    }
    if !program.options.checks.allow_overlap {
        regions(program, layout, &sections);
        overlaps(program, layout, &sections);
    }
    check_permissions(program, layout);
    if program.options.checks.warn_section_align {
        for &id in &sections {
            let padding = layout.addresses.outputs[id].alignment_padding;
            if padding != 0 {
                program
                    .log
                    .add(warning!("start of section {} changed by {padding}", layout.plan.outputs[id].name));
            }
        }
    }
}

fn check_permissions(program: &Program, layout: &Layout) {
    let checks = &program.options.checks;
    let is_unexpected =
        program.options.layout.paging == Paging::Paged && program.inputs.emulation != Emulation::ArmBareMetal;
    let is_reported = checks.rwx_segments.unwrap_or(is_unexpected || checks.rwx_segments_are_errors)
        && !program.inputs.is_flat;
    let mut loads = layout.segments.all.iter().filter(|segment| segment.kind == elf::PT_LOAD);
    if is_reported && loads.any(|segment| segment.flags.contains(elf::PF_W | elf::PF_X)) {
        let message = format!("{} has a LOAD segment with RWX permissions", program.options.output_name());
        program.log.add(if checks.rwx_segments_are_errors {
            error!("error: {message}")
        } else {
            warning!("{message}")
        });
    }
    if checks.executable_stack == ExecutableStackReport::Always
        && program.options.layout.executable_stack == Some(true)
    {
        let cause = "an executable stack because of -z execstack command line option";
        program.log.add(if checks.executable_stack_is_error {
            error!("error: creating {cause}")
        } else {
            warning!("enabling {cause}")
        });
    }
}

fn padding(program: &Program, layout: &Layout, id: OutputId) {
    let (output, size) = (&layout.plan.outputs[id], layout.addresses.outputs[id].size);
    if size <= MAX_PADDING || output.kind == elf::SHT_NOBITS {
        return;
    }
    let (mut contents, mut widest) = (0, (0, None));
    for &item in &output.items {
        let spot = layout.addresses.items[item];
        match layout.plan.items[item] {
            Item::Run(rule) => {
                let members = layout.contents.members[rule].iter();
                contents += members.map(|&member| program.section(member).data.len() as u64).sum::<u64>()
            }
            Item::Assign(assignment) if spot.end.wrapping_sub(spot.start) > widest.0 => {
                widest = (spot.end.wrapping_sub(spot.start), Some(assignment.location))
            }
            _ => {}
        }
    }
    let padding = size.saturating_sub(contents);
    if padding > MAX_PADDING {
        let limit = MAX_PADDING >> 30;
        let mut fault = error!(
            "section `{}' would hold {padding:#x} bytes of padding, and the limit is {limit} GiB",
            output.name
        );
        fault.place = widest.1.filter(|_| widest.0 > padding / 2).map(|location| location.to_string());
        program.log.add(fault);
    }
}

fn regions(program: &Program, layout: &Layout, sections: &[OutputId]) {
    let (regions, file) = (&program.inputs.script.regions, program.options.output_name());
    let mut excess = IdVec::<RegionId, u64>::filled(0, regions.len());
    for &id in sections {
        let (output, extent) = (&layout.plan.outputs[id], layout.addresses.outputs[id]);
        let has_address = output.start.is_some() || output.spec.is_some_and(|spec| spec.address.is_some());
        if output.region.is_none() && !regions.is_empty() && !has_address {
            let fault = error!("error: no memory region specified for loadable section `{}'", output.name);
            program
                .log
                .add(fault.with_hint("add `> REGION' to its description in the script, or discard it"));
        }
        let load_region =
            output.load_region.filter(|&other| output.is_loaded() && Some(other) != output.region);
        for (id, start) in output
            .region
            .map(|id| (id, extent.address))
            .into_iter()
            .chain(load_region.map(|id| (id, extent.load_address)))
        {
            let (region, name) = (layout.addresses.regions[id], regions[id.index()].name);
            let over =
                start.wrapping_sub(region.origin).saturating_add(extent.size).saturating_sub(region.length);
            if start < region.origin || (over != 0 && has_address && Some(id) == output.region) {
                let end = start.wrapping_add(extent.size);
                program.log.add(error!(
                    "address {end:#x} of {file} section `{}' is not within region `{name}'",
                    output.name
                ));
            } else if over != 0 && excess[id] == 0 {
                program.log.add(error!("{file} section `{}' will not fit in region `{name}'", output.name));
            }
            excess[id] = excess[id].max(if start < region.origin { 0 } else { over });
        }
    }
    for (region, &bytes) in regions.iter().zip(excess.iter()).filter(|(_, bytes)| **bytes != 0) {
        program.log.add(error!(
            "region `{}' overflowed by {bytes} byte{}",
            region.name,
            if bytes == 1 { "" } else { "s" }
        ));
    }
}

fn overlaps(program: &Program, layout: &Layout, sections: &[OutputId]) {
    let (outputs, extents) = (&layout.plan.outputs, &layout.addresses.outputs);
    let find = |what: &str, mut spans: Vec<(u64, OutputId)>| {
        spans.sort();
        let last = |(start, id): (u64, OutputId)| start.saturating_add(extents[id].size - 1);
        let show = |span: (u64, OutputId)| {
            format!("section {} {what} [{:016x},{:016x}]", outputs[span.1].name, span.0, last(span))
        };
        let clashes = spans.windows(2).filter(|pair| pair[1].0 <= last(pair[0]));
        clashes.map(|pair| program.log.add(error!("{} overlaps {}", show(pair[1]), show(pair[0])))).count()
    };
    let loaded = sections.iter().filter(|&&id| outputs[id].is_loaded());
    let mut running: Vec<_> = sections.iter().map(|&id| (extents[id].address, id)).collect();
    running.sort();
    // Sections that start at one address are overlays, whether or not the script calls them so.
    let has_overlays = running.windows(2).any(|pair| pair[0].0 == pair[1].0);
    if find("LMA", loaded.map(|&id| (extents[id].load_address, id)).collect()) == 0 && !has_overlays {
        find("VMA", running);
    }
}

fn orphans(program: &Program, layout: &Layout) {
    if program.options.checks.orphans == Reaction::Ignore {
        return;
    }
    for (rule, members) in
        program.rules.all.iter().zip(layout.contents.members.iter()).filter(|(rule, _)| rule.spec.is_none())
    {
        for &id in members.iter().filter(|&&id| !program.is_synthetic(id)) {
            let (name, file, output) =
                (program.section(id).name, program.file_of(id).name, layout.plan.outputs[rule.output].name);
            program.log.add(match program.options.checks.orphans {
                Reaction::Fail => error!("unplaced orphan section `{name}' from `{file}'"),
                _ => warning!("orphan section `{name}' from `{file}' being placed in section `{output}'"),
            });
        }
    }
}

fn cross_references(program: &Program, layout: &Layout) {
    for ban in &program.inputs.script.cross_reference_bans {
        let outputs: Vec<_> = ban.sections.iter().map(|name| layout.plan.find(name)).collect();
        let banned = if ban.only_to_first { &outputs[..outputs.len().min(1)] } else { &outputs[..] };
        for &from in outputs.iter().flatten() {
            for &id in
                program.rules.outputs[from].rules.iter().flat_map(|&rule| &layout.contents.members[rule])
            {
                program.for_each_step(program.section(id), 0..usize::MAX, |step, _| {
                    if let Place::Section(target) = step.binding.place
                        && let Some(to) = program
                            .rules
                            .output_of(target)
                            .filter(|&to| to != from && banned.contains(&Some(to)))
                    {
                        let [from, to] = [from, to].map(|id| layout.plan.outputs[id].name);
                        let name = report::display_name(program.name(step.reference), program.options);
                        let fault = error!("prohibited cross reference from {from} to `{name}' in {to}");
                        program.log.add(report::Locator::new(program.file_of(id), program.options).place(
                            fault,
                            program.section(id).index,
                            step.offset as u64,
                        ));
                    }
                });
            }
        }
    }
}
