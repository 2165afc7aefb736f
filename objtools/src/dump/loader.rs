//! `-p`: what the loader reads. That is the segments, the dynamic section and the versions.

use object::elf;
use rcc_elf::{ProgramHeader, Version};

use super::Dump;
use crate::names;
use crate::text::Text;

/// Tags from 0, from `DT_GNU_HASH` and from `DT_VERSYM`.
const TAGS: [(elf::DynamicTag, &str); 3] = [
    (
        elf::DT_NULL,
        "NULL NEEDED PLTRELSZ PLTGOT HASH STRTAB SYMTAB RELA RELASZ RELAENT STRSZ SYMENT INIT FINI SONAME RPATH \
         SYMBOLIC REL RELSZ RELENT PLTREL DEBUG TEXTREL JMPREL BIND_NOW INIT_ARRAY FINI_ARRAY INIT_ARRAYSZ \
         FINI_ARRAYSZ RUNPATH FLAGS - PREINIT_ARRAY PREINIT_ARRAYSZ - RELRSZ RELR RELRENT",
    ),
    (elf::DT_GNU_HASH, "GNU_HASH - - - - CONFIG DEPAUDIT AUDIT PLTPAD MOVETAB SYMINFO"),
    (elf::DT_VERSYM, "VERSYM - - - - - - - - RELACOUNT RELCOUNT FLAGS_1 VERDEF VERDEFNUM VERNEED VERNEEDNUM"),
];

fn tag_name(tag: elf::DynamicTag) -> Option<&'static str> {
    let in_run = |&(first, names): &(elf::DynamicTag, &'static str)| {
        names.split(' ').nth(usize::try_from(tag.0.checked_sub(first.0)?).ok()?)
    };
    match tag {
        elf::DT_AUXILIARY => Some("AUXILIARY"),
        elf::DT_FILTER => Some("FILTER"),
        _ => TAGS.iter().find_map(in_run).filter(|&name| name != "-"),
    }
}

fn segment_name(kind: elf::ProgramType) -> String {
    let name = match kind {
        elf::PT_NULL => "NULL",
        elf::PT_LOAD => "LOAD",
        elf::PT_DYNAMIC => "DYNAMIC",
        elf::PT_INTERP => "INTERP",
        elf::PT_NOTE => "NOTE",
        elf::PT_SHLIB => "SHLIB",
        elf::PT_PHDR => "PHDR",
        elf::PT_TLS => "TLS",
        elf::PT_GNU_EH_FRAME => "EH_FRAME",
        elf::PT_GNU_STACK => "STACK",
        elf::PT_GNU_RELRO => "RELRO",
        other => return format!("{other:#x}"),
    };
    name.into()
}

impl Dump<'_> {
    pub(super) fn private_headers(&self, text: &mut Vec<u8>) {
        part(text, "Program Header", &self.file.segments, |text, segment| self.segment(text, segment));
        part(text, "Dynamic Section", &self.dynamic.entries, |text, entry| {
            let name = tag_name(entry.tag).map_or_else(|| format!("{:#x}", entry.tag), String::from);
            text.blanks(2).column(name, 20).put(" ");
            match entry.text {
                Some(string) => text.name(string),
                None => self.put_address(text.put("0x"), entry.value),
            };
        });
        part(text, "Version definitions", &self.dynamic.definitions, |text, (version, parents)| {
            let Version { number, flags, hash, name } = version;
            text.format(format_args!("{number} {flags:#04x} {hash:#010x} ")).name(name);
            text.put(if parents.is_empty() { "" } else { "\n\t" });
            parents.iter().fold(text, |text, parent| text.name(parent).put(" "));
        });
        part(text, "Version References", &self.dynamic.needs, |text, (library, versions)| {
            text.put("  required from ").name(library).put(":");
            for Version { number, flags, hash, name } in versions {
                text.format(format_args!("\n    {hash:#010x} {flags:#04x} {number:02} ")).name(name);
            }
        });
        if self.file.machine.is_arm() {
            arm_flags(text, self.file.machine.flags);
        }
    }

    fn segment(&self, text: &mut Vec<u8>, segment: &ProgramHeader) {
        text.format(format_args!("{:>8}", segment_name(segment.kind)));
        self.put_address(text.put(" off    0x"), segment.offset);
        self.put_address(text.put(" vaddr 0x"), segment.address);
        self.put_address(text.put(" paddr 0x"), segment.load_address);
        text.format(format_args!(" align 2**{}\n", segment.align.max(1).trailing_zeros()));
        self.put_address(text.put("         filesz 0x"), segment.file_size);
        self.put_address(text.put(" memsz 0x"), segment.memory_size)
            .put(" flags ")
            .put(names::permissions(segment));
    }
}

/// A title and a line for each item, if there are any.
fn part<T>(text: &mut Vec<u8>, title: &str, items: &[T], line: impl Fn(&mut Vec<u8>, &T)) {
    if !items.is_empty() {
        text.put("\n").put(title).put(":\n");
    }
    for item in items {
        line(text, item);
        text.put("\n");
    }
}

fn arm_flags(text: &mut Vec<u8>, flags: u32) {
    text.format(format_args!("private flags = {flags:#x}:"));
    let version = (flags & elf::EF_ARM_EABIMASK) >> 24;
    if version != 0 {
        text.format(format_args!(" [Version{version} EABI]"));
    }
    for (flag, name) in
        [(elf::EF_ARM_ABI_FLOAT_SOFT, " [soft-float ABI]"), (elf::EF_ARM_ABI_FLOAT_HARD, " [hard-float ABI]")]
    {
        text.put(if flags & flag != 0 { name } else { "" });
    }
    text.put("\n");
}
