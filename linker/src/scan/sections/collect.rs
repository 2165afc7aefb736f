//! Numbers the input sections that may reach the output, and takes in those that only instruct the linker.

use std::num::NonZeroU32;

use bstr::{BStr, ByteSlice};
use object::elf;
use rcc_elf::{
    OLD_COMPRESSED_PREFIX, SHT_LLVM_ADDRSIG, SHT_LLVM_CALL_GRAPH_PROFILE, SectionFlags as Flags,
    SectionHeader, string_at,
};

use super::{Numbering, Role, Section, Sections, is_debug};
use crate::diagnostic::{Log, Result, error, warning};
use crate::ids::{Id, ObjectId, SectionId};
use crate::input::{Files, Inputs};
use crate::options::{ExecutableStackReport, Options, OutputKind, Strip};
use crate::resolve::{LinkedObject, Resolution};
use crate::scan::commons::{self, CommonBlock};
use crate::synthetic::{Synthetic, shares};
use crate::workers::Workers;

/// The largest alignment, and the largest size of a section that is cut into pieces.
const MAX_SIZE: u64 = 1 << 32;

/// What one walk over an object's section headers finds.
#[derive(Default)]
struct Survey<'a> {
    /// The index of each section to link, and of its relocations.
    kept: Vec<(u32, Option<NonZeroU32>)>,
    positions: Vec<Option<SectionId>>,
    inflated: Vec<(u32, Vec<u8>, u64)>,
    warnings: Vec<(&'a [u8], &'a BStr)>,
    properties: &'a [u8],
    executable_stack: Option<bool>,
}

pub struct Collector<'a> {
    pub options: &'a Options,
    pub inputs: &'a Inputs<'a>,
    pub resolution: &'a Resolution<'a>,
}

/// Where a section's record comes from.
enum Origin<'s, 'a> {
    Header(ObjectId, u32, Option<NonZeroU32>),
    Ready(&'s Section<'a>),
}

impl<'a> Collector<'a> {
    pub fn collect(&self, files: &'a Files, workers: &Workers, log: &Log) -> Result<Sections<'a>> {
        let objects = &self.resolution.objects;
        let surveys = workers.try_map(objects.iter(), |object| {
            self.survey(object).map_err(|fault| fault.at(object.file.name))
        })?;
        let shares = shares::tables(&self.inputs.script).map(|_| Synthetic::Relocations);
        let synthetic = Vec::from_iter(
            Synthetic::ALL.into_iter().chain(shares).map(|which| which.section(self.inputs.emulation)),
        );
        let blocks = commons::allocate(self.options, self.inputs, self.resolution);
        let mut later_blocks = blocks.iter().peekable();

        let (mut result, mut inflated) = (Sections::default(), Vec::new());
        let mut origins = Vec::with_capacity(
            surveys.iter().map(|survey| survey.kept.len()).sum::<usize>() + synthetic.len(),
        );
        for (id, survey) in objects.ids().zip(surveys) {
            let start = origins.len();
            if id.index() == 0 {
                origins.extend(synthetic.iter().map(Origin::Ready));
            }
            origins.extend(
                survey.kept.iter().map(|&(index, relocations)| Origin::Header(id, index, relocations)),
            );
            while let Some(CommonBlock { section, symbols }) =
                later_blocks.next_if(|block| block.section.object == id)
            {
                result.commons.extend(
                    symbols.iter().map(|&(symbol, offset)| (symbol, (SectionId::new(origins.len()), offset))),
                );
                origins.push(Origin::Ready(section));
            }
            self.take_notes(&mut result, &objects[id], &survey, log);
            result.of_object.push(Numbering { range: start..origins.len(), positions: survey.positions });
            inflated.extend(
                survey
                    .inflated
                    .into_iter()
                    .map(|(index, bytes, align)| (id, index, files.keep(bytes), align)),
            );
        }
        let section = |position: usize| match origins[position] {
            Origin::Header(object, index, relocations) => {
                if let Some(&Origin::Header(object, index, _)) = origins.get(position + 6) {
                    let file = &objects[object].file.elf;
                    file.prefetch_name(&file.section(index));
                }
                if let Some(&Origin::Header(object, index, relocations)) = origins.get(position + 16) {
                    let file = &objects[object].file.elf;
                    file.prefetch_header(index);
                    file.prefetch_header(relocations.map_or(index, NonZeroU32::get));
                }
                self.section(object, index, relocations)
            }
            Origin::Ready(section) => *section,
        };
        result.all = workers.tabulate(origins.len(), section).into();
        for (object, index, data, align) in inflated {
            if let Some(id) = result.id(object, index) {
                let section = &mut result.all[id];
                (section.data, section.size) = (data, data.len() as u64);
                section.align_shift = align.clamp(1, MAX_SIZE).trailing_zeros() as u8;
                section.flags -= Flags::COMPRESSED;
                if let Some(rest) = section.name.strip_prefix(OLD_COMPRESSED_PREFIX) {
                    section.name = files.keep([b".debug", rest].concat()).as_bstr();
                }
            }
        }
        self.take_library_warnings(&mut result);
        Ok(result)
    }

    fn keeps_groups(&self) -> bool {
        self.options.kind == OutputKind::Relocatable
            && !self.options.sections.dissolve_groups
            && !self.inputs.script.dissolve_groups
    }

    fn survey(&self, object: &LinkedObject<'a>) -> Result<Survey<'a>> {
        let (file, mut survey) = (&object.file.elf, Survey::default());
        if object.file.symbols_only {
            return Ok(survey);
        }
        survey.positions = vec![None; file.section_count() as usize];
        survey.kept.reserve(file.section_count() as usize / 2 + 4);
        let mut early_tables = Vec::new();
        for (index, header) in file.sections().filter(|&(index, _)| object.replacement(index).is_none()) {
            if matches!(header.kind, elf::SHT_REL | elf::SHT_RELA) && header.info != 0 {
                file.contents(&header)?;
                match survey.positions.get(header.info as usize) {
                    Some(Some(position)) => survey.kept[position.index()].1 = NonZeroU32::new(index),
                    _ if header.info > index => early_tables.push((index, header.info)),
                    _ => {}
                }
            } else if self.is_linked(object, &header, &mut survey)? {
                let name = || file.section_name(&header);
                file.contents(&header)?;
                if !header.align.max(1).is_power_of_two() || header.align > MAX_SIZE {
                    return Err(error!("section `{}' has invalid alignment {:#x}", name(), header.align));
                }
                if file.is_compressed(&header) {
                    let (bytes, align) = file
                        .decompress(&header)
                        .ok_or_else(|| error!("unable to decompress section `{}'", name()))?;
                    survey.inflated.push((index, bytes, align));
                }
                survey.positions[index as usize] = Some(SectionId::new(survey.kept.len()));
                survey.kept.push((index, None));
            }
        }
        for (index, target) in early_tables {
            if let Some(Some(position)) = survey.positions.get(target as usize) {
                survey.kept[position.index()].1 = NonZeroU32::new(index);
            }
        }
        Ok(survey)
    }

    /// Whether a section's contents are for the output. What the others say goes into `survey`.
    #[inline]
    fn is_linked(
        &self,
        object: &LinkedObject<'a>,
        header: &SectionHeader,
        survey: &mut Survey<'a>,
    ) -> Result<bool> {
        let (file, kind) = (&object.file.elf, self.options.kind);
        let is_relocatable = kind == OutputKind::Relocatable;
        match header.kind {
            elf::SHT_NULL | elf::SHT_SYMTAB | elf::SHT_SYMTAB_SHNDX => return Ok(false),
            SHT_LLVM_ADDRSIG | SHT_LLVM_CALL_GRAPH_PROFILE => return Ok(false),
            elf::SHT_STRTAB => {
                return Ok(header.flags.contains(Flags::ALLOC) || file.is_named(header, b".stab"));
            }
            elf::SHT_GROUP => return Ok(self.keeps_groups()),
            elf::SHT_CREL => return Err(error!("compact relocations (CREL) are not supported")),
            elf::SectionType(elf::SHT_LOOS..=elf::SHT_HIOS)
                if header.flags.contains(Flags::OS_NONCONFORMING) =>
            {
                let (name, kind) = (file.section_name(header), header.kind);
                return Err(error!(
                    "unknown type [{kind:#x}] section `{name}' needs rules of its own to be linked"
                ));
            }
            elf::SHT_NOTE if file.is_named(header, b".note.gnu.property\0") => {
                survey.properties = file.contents(header)?;
                return Ok(false);
            }
            elf::SHT_NOTE if file.is_named(header, b".note.gnu.build-id\0") => {
                return Ok(self.options.sections.build_id.is_none());
            }
            _ if header.flags.contains(Flags::EXCLUDE) => return Ok(is_relocatable),
            _ if self.options.sections.discard_sframe && file.is_named(header, b".sframe\0") => {
                return Ok(false);
            }
            _ if header.flags == Flags::ALLOC && file.is_named(header, b".gnu.warning.") => {}
            _ if header.flags.contains(Flags::ALLOC) => return Ok(true),
            _ => {}
        }
        let name = file.section_name(header);
        if name == ".note.GNU-stack" {
            survey.executable_stack = Some(header.flags.contains(Flags::CODE));
            return Ok(is_relocatable);
        }
        if let Some(symbol) = name.strip_prefix(b".gnu.warning") {
            survey.warnings.push((symbol.get(1..).unwrap_or_default(), string_at(file.contents(header)?, 0)));
            return Ok(is_relocatable
                || header.flags.contains(Flags::ALLOC)
                || (kind == OutputKind::Shared && !symbol.is_empty()));
        }
        if is_debug(name) && self.options.symbols.strip >= Strip::Debug {
            return Ok(false);
        }
        let is_attributes = crate::arch::attributes_section(self.inputs.emulation)
            .is_some_and(|(_, kind)| kind == header.kind);
        Ok(!is_attributes && (is_relocatable || !name.starts_with(b".note.GNU-")))
    }

    #[inline]
    fn section(&self, object: ObjectId, index: u32, relocations: Option<NonZeroU32>) -> Section<'a> {
        let file = &self.resolution.objects[object].file.elf;
        let mut header = file.section(index);
        let name = file.section_name(&header);
        if !self.keeps_groups() {
            header.flags -= Flags::GROUP;
        }
        if let Some(is_executable) = self.options.layout.executable_stack
            && name == ".note.GNU-stack"
        {
            header.flags.set(Flags::CODE, is_executable);
        }
        if header.flags.contains(Flags::MEMORY_BINDING) && self.options.kind != OutputKind::Relocatable {
            header.align = header.align.max(self.options.common_page_size());
        }
        let is_mergeable = header.flags & (Flags::MERGE | Flags::WRITE) == Flags::MERGE
            && header.kind == elf::SHT_PROGBITS
            && header.size < MAX_SIZE
            && (header.size.checked_rem(header.entry_size) == Some(0)
                || header.flags.contains(Flags::COMPRESSED))
            && relocations.is_none()
            && !self.options.sections.no_merge
            && self.options.kind != OutputKind::Relocatable;
        let role = match header.kind {
            elf::SHT_GROUP => Role::Group,
            _ if is_mergeable => Role::Mergeable,
            _ if name == ".sframe" => Role::Sframe,
            _ if name == ".eh_frame" && header.kind != elf::SHT_NOBITS && header.size < MAX_SIZE => {
                header.kind = elf::SHT_PROGBITS;
                Role::Frames
            }
            _ => Role::Plain,
        };
        let table = relocations.map(|index| file.section(index.get())).unwrap_or_default();
        Section {
            data: file.contents(&header).unwrap_or_default(),
            index,
            relocations: file.contents(&table).unwrap_or_default(),
            has_addends: table.kind == elf::SHT_RELA,
            ..Section::new(name, &header, object, role)
        }
    }

    fn take_notes(&self, result: &mut Sections<'a>, object: &LinkedObject, survey: &Survey<'a>, log: &Log) {
        result.property_notes.push(survey.properties);
        result.has_stack_note |= survey.executable_stack.is_some();
        let is_final = self.options.kind != OutputKind::Relocatable;
        if survey.executable_stack == Some(true) && !std::mem::replace(&mut result.has_executable_stack, true)
        {
            let is_unasked = self.options.layout.executable_stack.is_none()
                && self.options.checks.executable_stack != ExecutableStackReport::Never;
            if is_unasked && is_final {
                let name = object.file.name;
                log.add(if self.options.checks.executable_stack_is_error {
error!("error: {name}: is triggering the generation of an executable stack (because it has an executable .note.GNU-stack section)")
} else { warning!("{name}: requires executable stack (because the .note.GNU-stack section is executable)") });
            }
        }
        for &(symbol, text) in survey.warnings.iter().filter(|_| is_final) {
            match self.resolution.symbols.find(symbol) {
                _ if symbol.is_empty() => log.add(warning!("{text}").at(object.file.name)),
                id => result.warnings.extend(id.map(|id| (id, text))),
            }
        }
    }

    fn take_library_warnings(&self, result: &mut Sections<'a>) {
        const PREFIX: &[u8] = b".gnu.warning.";
        for file in self.resolution.needed.iter().map(|&id| &self.inputs.libraries[id].elf) {
            for (_, header) in file.sections().filter(|(_, header)| file.is_named(header, PREFIX)) {
                let symbols = &self.resolution.symbols;
                let id = symbols
                    .find(&file.section_name(&header)[PREFIX.len()..])
                    .filter(|&id| !symbols[id].is_in_object());
                result
                    .warnings
                    .extend(id.map(|id| (id, string_at(file.contents(&header).unwrap_or_default(), 0))));
            }
        }
    }
}
