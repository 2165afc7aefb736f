//! Chooses the segments and their sections, by `PHDRS` or by the sections' addresses.

use object::elf;
use rcc_elf::{SectionFlags as Flags, align_up};

use super::{Builder, Draft, permissions};
use crate::diagnostic::error;
use crate::ids::OutputId;
use crate::layout::Extent;
use crate::layout::plan::Output;
use crate::resolve::Marker;
use crate::script::SegmentSpec;
use crate::synthetic::{Synthetic, Tables};
use crate::target::Emulation;

const PT_GNU_MBIND_LO: u32 = 0x6474_e555;

impl Builder<'_> {
    pub(super) fn scripted(&mut self, specs: &[SegmentSpec]) -> Vec<Draft> {
        let drafts =
            specs.iter().zip(&self.layout.addresses.segments).map(|(spec, &(kind, load_address, flags))| {
                let SegmentSpec { has_file_header, has_program_headers, .. } = *spec;
                Draft {
                    kind: elf::ProgramType(kind),
                    sections: Vec::new(),
                    has_file_header,
                    has_program_headers,
                    load_address,
                    flags: flags.map(elf::ProgramFlags),
                }
            });
        let (mut drafts, plan): (Vec<_>, _) = (drafts.collect(), &self.layout.plan);
        let named = |id: OutputId| {
            plan.outputs[id].spec.map(|spec| &spec.trailer.segments).filter(|names| !names.is_empty())
        };
        // A section that names no segment is in those of the one before it.
        let mut current = plan.order().find_map(named);
        for id in plan.order() {
            current = named(id).or(current);
            let (output, extent) = (&plan.outputs[id], self.layout.addresses.outputs[id]);
            if !extent.is_emitted || (named(id).is_none() && !extent.is_allocated) {
                continue;
            }
            for name in current.into_iter().flatten().filter(|name| **name != "NONE") {
                match specs.iter().position(|spec| spec.name == *name) {
                    Some(at) if named(id).is_none() && drafts[at].kind == elf::PT_INTERP => {}
                    Some(at) => drafts[at].sections.push(id),
                    None => self
                        .result
                        .faults
                        .push(error!("section `{}' assigned to non-existent phdr `{name}'", output.name)),
                }
            }
        }
        // The unwinder finds its index only through a segment, so that one is there even if the script has none.
        let index = self.unwind_index().filter(|index| drafts.iter().all(|draft| draft.kind != index.kind));
        index.into_iter().chain(drafts).collect()
    }

    fn unwind_index(&self) -> Option<Draft> {
        let index = self.program.processor.conventions.unwind_index.as_ref()?;
        // Bare-metal unwinders use symbols, so there the segment is only made for the usual name, as in GNU ld.
        let needs_usual_name = self.program.inputs.emulation == crate::Emulation::ArmBareMetal;
        let holders = self.allocated.iter().copied().filter(|&id| {
            let output = self.section(id).0;
            output.kind == index.section_type && (!needs_usual_name || output.name == index.section_name)
        });
        Some(Draft { kind: index.segment_type, sections: holders.collect(), ..Draft::default() })
            .filter(|draft| !draft.sections.is_empty())
    }

    fn starts_segment(&self, last: OutputId, flags: elf::ProgramFlags, next: OutputId) -> bool {
        let ((before, last), (output, next)) = (self.section(last), self.section(next));
        let end = last.load_address.wrapping_add(if before.is_tls_only() { 0 } else { last.size });
        let page = if self.page > 1 { self.page } else { self.program.get_max_page_size() };
        if last.load_address.wrapping_sub(last.address) != next.load_address.wrapping_sub(next.address)
            || next.load_address < end
// A flash programmer writes whole segments, and so would overwrite what lies between two regions.
|| before.region != output.region
        {
            return true;
        }
        // Two parts of the file cannot be mapped to one page.
        if self.page > 1 && end.wrapping_sub(1) / page == next.load_address / page {
            return false;
        }
        align_up(end, page) < align_up(next.load_address, page)
            || (!before.is_loaded() && !before.is_tls_only() && output.is_loaded())
            || (self.page > 1 && self.needs_other_permissions(flags, permissions(output)))
    }

    /// Without an operating system, read-only data may share the segment before it.
    fn needs_other_permissions(&self, segment: elf::ProgramFlags, section: elf::ProgramFlags) -> bool {
        let separates_code = self.program.options.layout.separate_code == Some(true)
            || self.program.inputs.emulation != Emulation::ArmBareMetal;
        let differs_in = |flag| segment.contains(flag) != section.contains(flag);
        differs_in(elf::PF_R)
            || (separates_code && differs_in(elf::PF_X))
            || (differs_in(elf::PF_W) && section.contains(elf::PF_W))
    }

    fn loads(&self) -> Vec<Draft> {
        let mut sorted = self.allocated.clone();
        sorted.sort_by_key(|&id| (self.section(id).1.load_address, self.section(id).1.address));
        let (mut loads, mut flags) = (Vec::<Draft>::new(), elf::ProgramFlags(0));
        for id in sorted {
            if loads
                .last()
                .and_then(|load| load.sections.last())
                .is_none_or(|&last| self.starts_segment(last, flags, id))
            {
                loads.push(Draft { kind: elf::PT_LOAD, ..Draft::default() });
                flags = elf::ProgramFlags(0);
            }
            flags |= permissions(self.section(id).0);
            loads.last_mut().into_iter().for_each(|load| load.sections.push(id));
        }
        loads.retain(|load| load.sections.iter().any(|&id| self.section(id).1.size != 0));
        loads
    }

    /// Linux's start-up code reads the headers. Firmware must not find them in its flash.
    fn loads_headers(&self, first: Extent) -> bool {
        let (program, size) = (self.program, self.layout.header_size);
        let is_asked =
            program.inputs.script.uses_header_size || program.bindings.markers.contains(&Marker::FileHeader);
        let has_room = first.load_address % self.page >= size % self.page
            && program.inputs.emulation != Emulation::ArmBareMetal;
        self.page > 1 && first.address.min(first.load_address) >= size && (is_asked || has_room)
    }

    pub(super) fn automatic(&self, tables: &Tables) -> Vec<Draft> {
        let (program, mut drafts) = (self.program, Vec::new());
        let draft = |kind, sections: &[OutputId]| {
            (!sections.is_empty()).then(|| Draft { kind, sections: sections.to_vec(), ..Draft::default() })
        };
        let matching = |test: &dyn Fn(&Output, Extent) -> bool| -> Vec<_> {
            self.allocated
                .iter()
                .copied()
                .filter(|&id| test(self.section(id).0, self.section(id).1))
                .collect()
        };
        let holding =
            |which: Synthetic| program.rules.output_of(which.id()).filter(|_| tables.size(which) != 0);

        let mut loads = self.loads();
        if let Some(first) =
            loads.first_mut().filter(|first| self.loads_headers(self.section(first.sections[0]).1))
        {
            (first.has_file_header, first.has_program_headers) = (true, true);
        }
        let interpreter = matching(&|output, _| output.name == ".interp" && output.is_loaded());
        if !interpreter.is_empty() && loads.first().is_some_and(|first| first.has_program_headers) {
            drafts.push(Draft { kind: elf::PT_PHDR, has_program_headers: true, ..Draft::default() });
        }
        drafts.extend(draft(elf::PT_INTERP, &interpreter));
        let relro = self.layout.addresses.data_segment.relro_end.and_then(|end| {
            let before = |load: &Draft| {
                load.sections
                    .iter()
                    .copied()
                    .filter(|&id| self.section(id).1.address < end && self.section(id).0.has(Flags::WRITE))
                    .collect::<Vec<_>>()
            };
            let load = loads.iter().rfind(|load| self.section(load.sections[0]).1.address < end)?;
            draft(elf::PT_GNU_RELRO, &before(load))
        });
        drafts.append(&mut loads);
        drafts.extend(draft(elf::PT_DYNAMIC, holding(Synthetic::Dynamic).as_slice()));
        let are_adjacent = |&a: &OutputId, &b: &OutputId| {
            let (a, b) = (self.section(a).1, self.section(b).1);
            a.align == b.align && align_up(a.end(), b.align) == b.address
        };
        drafts.extend(
            matching(&|output, _| {
                output.kind == elf::SHT_NOTE && (output.first.is_some() || output.name.starts_with(b".note"))
            })
            .chunk_by(are_adjacent)
            .filter_map(|notes| draft(elf::PT_NOTE, notes)),
        );
        drafts.extend(draft(elf::PT_TLS, &matching(&|output, _| output.has(Flags::TLS))));
        drafts
            .extend(draft(elf::PT_GNU_PROPERTY, &matching(&|output, _| output.name == ".note.gnu.property")));
        drafts.extend(draft(elf::PT_GNU_EH_FRAME, holding(Synthetic::FrameHeader).as_slice()));
        drafts.extend(draft(elf::PT_GNU_SFRAME, holding(Synthetic::Sframe).as_slice()));
        drafts.extend(self.unwind_index());
        drafts.extend(self.allocated.iter().filter_map(|&id| {
            let memory = program.section(self.section(id).0.first?).memory_kind(program.resolution)?;
            draft(elf::ProgramType(PT_GNU_MBIND_LO.checked_add(memory)?), &[id])
        }));
        let options = &program.options.layout;
        let is_said = program.sections.has_stack_note
            || options.executable_stack.is_some()
            || options.stack_size.is_some();
        if is_said || program.inputs.emulation != Emulation::ArmBareMetal {
            let execute = if options.executable_stack.unwrap_or(program.sections.has_executable_stack) {
                elf::PF_X
            } else {
                elf::ProgramFlags(0)
            };
            drafts.push(Draft {
                kind: elf::PT_GNU_STACK,
                flags: Some(elf::PF_R | elf::PF_W | execute),
                ..Draft::default()
            });
        }
        drafts.extend(relro);
        drafts
    }
}
