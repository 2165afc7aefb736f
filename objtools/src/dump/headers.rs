//! `-f` and `-h`: the file's header and its sections.

use std::collections::HashSet;

use object::elf;
use rcc_elf::SectionFlags;

use super::Dump;
use crate::elf::Section;
use crate::text::Text;

impl Dump<'_> {
    pub(super) fn file_header(&self, text: &mut Vec<u8>) {
        let file = self.file;
        let has = |kind| file.sections.iter().any(|section| section.kind == kind);
        let flags = [
            (0x01, "HAS_RELOC", self.has_relocations),
            (0x02, "EXEC_P", file.kind == elf::ET_EXEC),
            (0x10, "HAS_SYMS", has(elf::SHT_SYMTAB) || has(elf::SHT_DYNSYM)),
            (0x40, "DYNAMIC", file.kind == elf::ET_DYN),
            (0x100, "D_PAGED", !file.segments.is_empty()),
        ];
        let (bits, names): (Vec<u32>, Vec<_>) =
            flags.iter().filter(|flag| flag.2).map(|flag| (flag.0, flag.1)).unzip();
        let (architecture, bits) = (self.architecture(), bits.iter().sum::<u32>());
        text.format(format_args!(
            "architecture: {architecture}, flags {bits:#010x}:\n{}\n",
            names.join(", ")
        ));
        self.put_address(text.put("start address 0x"), file.entry).put("\n");
    }

    fn architecture(&self) -> &'static str {
        /// By the value of `Tag_CPU_arch`.
        const ARM: [&str; 14] = [
            "armv3m", "armv4", "armv4t", "armv5t", "armv5te", "armv5tej", "armv6", "armv6kz", "armv6t2",
            "armv6k", "armv7", "armv6-m", "armv6s-m", "armv7e-m",
        ];
        let machine = self.file.machine;
        let version = machine.is_arm().then(|| self.arm_architecture().unwrap_or(0) as usize);
        version
            .and_then(|version| ARM.get(version).copied())
            .or(machine.architecture_name())
            .unwrap_or("UNKNOWN!")
    }

    fn arm_architecture(&self) -> Option<u64> {
        /// `Tag_CPU_raw_name` and `Tag_CPU_name` are all that comes before `Tag_CPU_arch`.
        const NAMES: [u64; 2] = [4, 5];
        const ARCHITECTURE: u64 = 6;
        let section = self.file.sections.iter().find(|section| section.kind == elf::SHT_ARM_ATTRIBUTES)?;
        type Attributes<'a> =
            object::read::elf::AttributesSection<'a, elf::FileHeader32<object::LittleEndian>>;
        let vendor =
            Attributes::new(object::LittleEndian, &section.bytes).ok()?.subsections().ok()?.next().ok()??;
        let mut attributes = vendor.subsubsections().next().ok()??.attributes();
        loop {
            match attributes.read_tag().ok()?? {
                ARCHITECTURE => return attributes.read_integer().ok(),
                tag if NAMES.contains(&tag) => attributes.read_string().ok()?,
                _ => return None,
            };
        }
    }

    pub(super) fn section_headers(&self, text: &mut Vec<u8>) {
        let is_wide = self.options.wide;
        let longest = self.chosen_sections().filter(|_| is_wide).map(|(_, section)| section.name.len());
        let (names, addresses) = (longest.fold(13, usize::max), self.file.machine.address_digits());
        text.put("Sections:\nIdx ").column("Name", names).put(" Size      ").column("VMA", addresses + 2);
        text.column("LMA", addresses + 2).put("File off  Algn").put(if is_wide { "  Flags\n" } else { "\n" });
        let groups = self.file.sections.iter().filter(|section| section.kind == elf::SHT_GROUP);
        let grouped: HashSet<_> = groups.flat_map(Section::members).collect();
        for (number, (index, section)) in self.file.listed_sections().enumerate() {
            if !self.options.wants(section) {
                continue;
            }
            // A compressed section is described as it would be read, unless `-s` shows it as it is.
            let compression = section.compression(self.file.machine).filter(|_| !self.options.contents);
            let (size, align) =
                compression.map_or((section.size, section.align), |before| (before.size, before.align));
            text.format(format_args!("{number:3} "))
                .name(&section.name)
                .blanks(names.saturating_sub(section.name.len()));
            self.put_address(text.put(" ").hex(size, 8).blanks(2), section.address);
            self.put_address(text.blanks(2), section.load_address).blanks(2).hex(section.offset, 8);
            text.format(format_args!("  2**{}", align.max(1).trailing_zeros()));
            text.put(if is_wide { "  " } else { "\n                  " });
            text.put(self.section_flags(index, section, grouped.contains(&index)).join(", ")).put("\n");
        }
    }

    fn section_flags(&self, index: usize, section: &Section, is_in_group: bool) -> Vec<&'static str> {
        let is_loaded = section.is_allocated() && section.has_contents();
        let is_group = section.kind == elf::SHT_GROUP;
        let is_comdat = is_group
            && rcc_elf::read_u32(&section.bytes, 0)
                .is_some_and(|flags| elf::GroupFlags(flags).contains(elf::GRP_COMDAT));
        let is_dwarf = section.is_debugging()
            && !section.name.starts_with(b".stab")
            && !section.name.starts_with(b".line");
        let is_build_note =
            [&b".note.gnu"[..], b".gnu.build.attributes"].iter().any(|start| section.name.starts_with(start));
        let is_pure = self.file.machine.is_arm() && section.has(SectionFlags::PURE_CODE);
        let flags = [
            ("CONTENTS", section.has_contents()),
            ("ALLOC", section.is_allocated()),
            ("LOAD", is_loaded),
            ("RELOC", self.relocation_tables[index].is_some()),
            ("READONLY", !section.has(SectionFlags::WRITE)),
            ("CODE", section.is_code()),
            ("DATA", is_loaded && !section.is_code() && self.file.records.is_none()),
            ("DEBUGGING", section.is_debugging()),
            ("EXCLUDE", section.has(SectionFlags::EXCLUDE)),
            ("OCTETS", is_dwarf || is_build_note && !section.is_allocated()),
            ("PURECODE", is_pure),
            ("THREAD_LOCAL", section.has(SectionFlags::TLS)),
            ("GROUP", is_group),
            ("LINK_ONCE_DISCARD", is_comdat || !is_in_group && section.name.starts_with(b".gnu.linkonce")),
            ("COMPRESSED", section.has(SectionFlags::COMPRESSED)),
        ];
        flags.iter().filter(|flag| flag.1).map(|flag| flag.0).collect()
    }
}
