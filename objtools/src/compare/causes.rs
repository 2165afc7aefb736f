//! What a section or a symbol is in the file for.

use object::elf;
use serde::Serialize;

use crate::elf::{File, Section};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Headers,
    StartUp,
    DynamicLinking,
    Code,
    Data,
    Unwinding,
    Relocations,
    Symbols,
    Debugging,
    Notes,
    Padding,
}

/// What the start files of glibc, musl, newlib, gcc and rcc define.
const START_UP_SYMBOLS: &str = "_start _start_c _mainCRTStartup _stack_init _init _fini _dl_relocate_static_pie \
    __libc_csu_init __libc_csu_fini call_weak_fn deregister_tm_clones register_tm_clones __do_global_dtors_aux \
    __do_global_ctors_aux frame_dummy __frame_dummy_init_array_entry __do_global_dtors_aux_fini_array_entry __dso_handle __dso_finalize \
    __data_start data_start _IO_stdin_used _fp_hw __TMC_END__";

impl Cause {
    pub fn title(self) -> &'static str {
        match self {
            Cause::Headers => "headers",
            Cause::StartUp => "start-up code",
            Cause::DynamicLinking => "dynamic linking",
            Cause::Code => "program code",
            Cause::Data => "program data",
            Cause::Unwinding => "unwind tables",
            Cause::Relocations => "relocations",
            Cause::Symbols => "symbols",
            Cause::Debugging => "debug information",
            Cause::Notes => "notes and comments",
            Cause::Padding => "padding",
        }
    }

    pub fn of_section(file: &File, section: &Section) -> Cause {
        let is_named =
            |starts: &[&str]| starts.iter().any(|start| section.name.starts_with(start.as_bytes()));
        let is_dynamic = || file.segments.iter().any(|segment| segment.kind == elf::PT_DYNAMIC);
        match section.kind {
            _ if section.is_debugging() || is_named(&[".gnu_debug"]) => Cause::Debugging,
            _ if *section.name == *b".shstrtab" => Cause::Headers,
            elf::SHT_GROUP => Cause::Headers,
            elf::SHT_NOTE => Cause::Notes,
            elf::SHT_SYMTAB | elf::SHT_SYMTAB_SHNDX => Cause::Symbols,
            elf::SHT_STRTAB if !section.is_allocated() => Cause::Symbols,
            _ if section.is_static_relocations() => Cause::Relocations,
            _ if !section.is_allocated() => Cause::Notes,
            _ if is_named(&[".eh_frame", ".gcc_except_table", ".ARM.ex", ".sframe"]) => Cause::Unwinding,
            elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY | elf::SHT_PREINIT_ARRAY => Cause::StartUp,
            _ if matches!(
                &*section.name,
                b".init" | b".fini" | b".ctors" | b".dtors" | b".tm_clone_table"
            ) =>
            {
                Cause::StartUp
            }
            elf::SHT_PROGBITS | elf::SHT_NOBITS
                if !(is_named(&[".interp", ".plt", ".iplt", ".got"]) && is_dynamic()) =>
            {
                if section.is_code() { Cause::Code } else { Cause::Data }
            }
            _ if is_dynamic() => Cause::DynamicLinking,
            // A static program applies its own relocations as it starts.
            _ if section.is_relocations() => Cause::StartUp,
            _ => Cause::Data,
        }
    }
}

/// `_start` is the program itself unless there is a `main` for it to call.
pub fn is_start_up(name: &[u8], has_main: bool) -> bool {
    (has_main || name != b"_start") && START_UP_SYMBOLS.split(' ').any(|listed| listed.as_bytes() == name)
}
