//! What to link and how, as plain data. The defaults are those of `ld` with no options.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use object::elf;

use bstr::{BStr, BString};

use crate::target::Emulation;

const PAGE_SIZE: u64 = 0x1000;

/// One item of the command line whose position matters.
#[derive(Clone, Debug)]
pub enum Input {
    /// An object, archive, shared library or script, told apart by content.
    File(PathBuf, InputState),
    /// `-lNAME` or `-l:FILE`.
    Library(OsString, InputState),
    /// `-T FILE`: a script that replaces the built-in one.
    Script(PathBuf, InputState),
    /// `--just-symbols FILE`.
    SymbolsOf(PathBuf),
    /// `--defsym NAME=EXPRESSION`.
    Definition(BString),
    StartGroup,
    EndGroup,
    /// `--start-lib`: the objects up to `EndLibrary` are the members of an archive.
    StartLibrary,
    EndLibrary,
}

/// The switches in force where an input is named.
#[derive(Clone, Copy, Debug, Default)]
pub struct InputState {
    pub as_needed: bool,
    pub whole_archive: bool,
    pub static_only: bool,
    /// `-b binary`: the file's bytes become a data section.
    pub raw: bool,
    /// Also search the libraries that a shared library needs.
    pub copy_needed: bool,
}

/// What a link makes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OutputKind {
    #[default]
    FixedAddress,
    Pie,
    Shared,
    Relocatable,
}

/// How segments are laid out in the file and in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Paging {
    #[default]
    Paged,
    /// `-n`: segments are not aligned to pages.
    Unpaged,
    /// `-N`: as `-n`, and code is writable.
    WritableCode,
}

/// What `-S` and `-s` leave out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strip {
    #[default]
    Nothing,
    Debug,
    All,
}

/// Which local symbols to leave out of the symbol table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DiscardLocals {
    None,
    /// `.L` labels in merged sections.
    #[default]
    MergedLabels,
    Labels,
    All,
}

/// How `--build-id` gets its bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BuildId {
    Fast,
    /// The same in 16 bytes.
    Xxhash,
    Md5,
    Sha1,
    Random,
    Given(Vec<u8>),
}

/// Which tables the loader gets for looking up symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HashStyle {
    Sysv,
    Gnu,
    Both,
}

/// Which of a shared library's own definitions it binds to at link time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Symbolic {
    #[default]
    None,
    Functions,
    All,
}

/// The method of `--compress-debug-sections`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    Zlib,
    Zstd,
}

/// Which identical code `--icf` folds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folding {
    /// Only code whose address nothing takes.
    Safe,
    All,
}

/// What to do about something that may be a mistake.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reaction {
    #[default]
    Ignore,
    Warn,
    Fail,
}

/// What input sections are sorted by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SortKey {
    Name,
    Alignment,
    InitPriority,
    ReverseName,
    ReverseInitPriority,
}

/// Which causes of an executable stack are reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ExecutableStackReport {
    Never,
    #[default]
    Objects,
    /// `-z execstack` too.
    Always,
}

/// How `--sort-common` orders by alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommonOrder {
    Ascending,
    Descending,
}

/// The loader that a dynamic program names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Interpreter {
    #[default]
    OfTarget,
    Path(BString),
    None,
}

/// The meaning of `R_ARM_TARGET2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target2 {
    Absolute,
    Relative,
    GotRelative,
}

/// One link. Most fields are named after the option of GNU ld that sets them, and `rcc ld --help` describes those.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// In the order of the command line.
    pub inputs: Vec<Input>,
    /// Taken from a script or the first object when absent.
    pub emulation: Option<Emulation>,
    pub kind: OutputKind,
    /// `--oformat`: `binary`, or the ELF format of the target.
    pub format: Option<BString>,
    /// Named in the map and in version definitions; the linker itself never opens it.
    pub output: Option<PathBuf>,
    /// Objects that turn a PIE into a fixed-address program if their live code needs it.
    pub no_pie_if_needed_by: Vec<PathBuf>,
    /// All processors when absent.
    pub threads: Option<usize>,
    /// The caller is about to exit: memory is not freed, and its thread joins the workers for good.
    pub is_last_job: bool,
    /// Takes the general code for every relocation and section. Only the build ID may differ, which the tests check.
    pub no_fast_paths: bool,
    pub search: SearchOptions,
    pub symbols: SymbolOptions,
    pub sections: SectionOptions,
    pub layout: LayoutOptions,
    pub dynamic: DynamicOptions,
    pub x86: X86Options,
    pub arm: ArmOptions,
    pub checks: CheckOptions,
    pub reports: ReportOptions,
}

impl Options {
    /// The name of the version that stands for the output itself.
    pub(crate) fn base_version(&self) -> &BStr {
        let file = self.output.as_deref().and_then(|path| path.file_name()).map(OsStrExt::as_bytes);
        BStr::new(self.dynamic.soname.as_ref().map(|name| &name[..]).or(file).unwrap_or(b"a.out"))
    }

    /// Drops a phase's result, unless that is left to the end of the process.
    pub(crate) fn release<T>(&self, value: T) {
        if self.is_last_job {
            std::mem::forget(value);
        }
    }

    pub(crate) fn output_name(&self) -> std::path::Display<'_> {
        self.output.as_deref().unwrap_or("a.out".as_ref()).display()
    }

    /// The names of the functions for `DT_INIT` and `DT_FINI`.
    pub(crate) fn start_up_functions(&self) -> [&[u8]; 2] {
        [(&self.dynamic.init, "_init"), (&self.dynamic.fini, "_fini")]
            .map(|(given, usual)| given.as_ref().map_or(usual.as_bytes(), |name| name))
    }

    pub(crate) fn common_page_size(&self) -> u64 {
        self.layout.common_page_size.unwrap_or(PAGE_SIZE).min(self.layout.max_page_size.unwrap_or(u64::MAX))
    }
}

/// Where libraries and scripts are looked for.
#[derive(Clone, Debug, Default)]
pub struct SearchOptions {
    pub directories: Vec<PathBuf>,
    /// `-Y`: searched after those.
    pub later_directories: Vec<PathBuf>,
    pub sysroot: Option<PathBuf>,
    /// `-nostdlib`: search only `directories`.
    pub only_given: bool,
    /// Where to look for the libraries that shared libraries need.
    pub dependency_directories: Vec<PathBuf>,
    /// `-dT`: replaces the built-in script unless `-T` is given too.
    pub default_script: Option<PathBuf>,
    /// `--section-ordering-file`: input section descriptions that go before the script's own.
    pub section_ordering_file: Option<PathBuf>,
    /// `--remap-inputs`: patterns of input files, each with the file to read instead. The first match wins.
    pub remappings: Vec<(BString, PathBuf)>,
    /// `--no-link-mapless`.
    pub requires_archive_index: bool,
}

/// How names are resolved, and which of them the output lists.
#[derive(Clone, Debug, Default)]
pub struct SymbolOptions {
    pub entry: Option<BString>,
    /// `-u`: looked for in archives, and kept.
    pub undefined: Vec<BString>,
    /// The same, and it is an error if one is missing.
    pub required: Vec<BString>,
    /// `--wrap`.
    pub wrapped: Vec<BString>,
    pub allow_multiple_definitions: bool,
    /// `-d`: give common symbols space in relocatable output too.
    pub define_common: bool,
    pub sort_common: Option<CommonOrder>,
    pub strip: Strip,
    pub discard: DiscardLocals,
    /// Lists the only symbols that the output is to name.
    pub retain_file: Option<PathBuf>,
    /// The `STV_` value of `__start_` and `__stop_` symbols; protected when absent.
    pub start_stop_visibility: Option<elf::SymbolVisibility>,
}

/// Which sections stay, how they are changed, and which the linker adds.
#[derive(Clone, Debug, Default)]
pub struct SectionOptions {
    /// `--gc-sections`.
    pub gc: bool,
    pub gc_keep_exported: bool,
    /// `__start_` and `__stop_` symbols do not keep their sections.
    pub start_stop_gc: bool,
    pub folding: Option<Folding>,
    pub sort: Option<SortKey>,
    /// Keep loads through the GOT as they are.
    pub no_relax: bool,
    /// Share the tails of strings even under the built-in script.
    pub merge_tails: bool,
    /// `-O0`: keep equal strings and constants apart.
    pub no_merge: bool,
    pub emit_relocations: bool,
    /// Even in relocatable output.
    pub dissolve_groups: bool,
    /// Patterns of sections that each get an output section of their own.
    pub unique: Vec<BString>,
    /// The same for every orphan.
    pub unique_orphans: bool,
    pub discard_orphans: bool,
    pub compress_debug: Option<Compression>,
    pub eh_frame_header: bool,
    /// `--no-ld-generated-unwind-info`: leave the PLT out of `.eh_frame`.
    pub no_plt_unwind_info: bool,
    pub discard_sframe: bool,
    /// `--enable-linker-version` makes `LINKER_VERSION` insert a string, and `--disable-linker-version` also leaves
    /// that string out of `.comment`.
    pub linker_version: Option<bool>,
    /// `-z nosectionheader`.
    pub no_section_headers: bool,
    pub build_id: Option<BuildId>,
    pub package_metadata: Option<BString>,
}

/// Addresses and segments.
#[derive(Clone, Debug, Default)]
pub struct LayoutOptions {
    pub paging: Paging,
    /// The addresses of output sections, by name.
    pub section_starts: Vec<(BString, u64)>,
    /// Values for `SEGMENT_START`, such as `text-segment`.
    pub segment_starts: Vec<(BString, u64)>,
    pub max_page_size: Option<u64>,
    pub common_page_size: Option<u64>,
    /// If absent, x86 code has its own pages in the file unless all loaded contents fit in one page.
    pub separate_code: Option<bool>,
    /// `--rosegment`: read-only data precedes the code, in the segment of the headers.
    pub single_read_only_segment: bool,
    /// `-z memory-seal`.
    pub is_memory_sealed: bool,
    pub no_relro: bool,
    /// Decided by the objects when absent.
    pub executable_stack: Option<bool>,
    pub stack_size: Option<u64>,
}

/// What the dynamic loader is told, and what is left for it to bind.
#[derive(Clone, Debug, Default)]
pub struct DynamicOptions {
    pub interpreter: Interpreter,
    pub soname: Option<BString>,
    pub run_paths: Vec<BString>,
    /// `DT_RPATH` in place of `DT_RUNPATH`.
    pub old_tags: bool,
    pub init: Option<BString>,
    pub fini: Option<BString>,
    /// Further entries whose value is a string, such as `DT_FILTER`.
    pub string_entries: Vec<(elf::DynamicTag, BString)>,
    /// Bits for `DT_FLAGS` and `DT_FLAGS_1`.
    pub flags: elf::DynamicFlags,
    pub flags_1: elf::DynamicFlags1,
    pub bind_now: bool,
    /// If absent, `Sysv` on bare metal and `Both` elsewhere.
    pub hash_style: Option<HashStyle>,
    /// Further `DT_NULL` entries, for tools that edit the output.
    pub spare_tag_count: u16,
    pub symbolic: Symbolic,
    /// `--export-dynamic`.
    pub export_all: bool,
    /// `--export-dynamic-symbol`, and files of such patterns.
    pub export_patterns: Vec<BString>,
    pub export_lists: Vec<PathBuf>,
    pub dynamic_lists: Vec<PathBuf>,
    /// Patterns that count as one more dynamic list, in its syntax.
    pub listed: Vec<&'static str>,
    /// Count every variable as listed.
    pub list_data: bool,
    pub version_scripts: Vec<PathBuf>,
    /// Give unversioned exports a version named after the library.
    pub default_version: bool,
    /// Archives whose symbols are not exported, or `ALL`.
    pub excluded_archives: Vec<BString>,
    /// Use `DT_RELR`.
    pub pack_relative: bool,
    pub no_copy_relocations: bool,
    /// Marks the output as reaching outside symbols only through the GOT.
    pub indirect_access: bool,
    pub no_dynamic_undefined_weak: bool,
}

/// The `-z` keywords for x86's properties.
#[derive(Clone, Debug, Default)]
pub struct X86Options {
    /// `GNU_PROPERTY_X86_FEATURE_1_` bits to set whatever the objects say.
    pub features: u32,
    /// `GNU_PROPERTY_X86_ISA_1_` bits to mark as needed.
    pub isa_needed: u32,
    pub ibt_plt: bool,
    /// To objects that lack the marks for control-flow protection.
    pub missing_cet: Reaction,
    /// To objects that lack the marks for linear address masking of 48 and of 57 bits.
    pub missing_lam_u48: Reaction,
    pub missing_lam_u57: Reaction,
    /// `-z isa-level-report`.
    pub reports_needed_isa: bool,
    pub reports_used_isa: bool,
    /// `-z mark-plt`.
    pub marks_plt: bool,
    /// Whether to require `GLIBC_ABI_GNU_TLS` and `GLIBC_ABI_GNU2_TLS` where the output relies on them. If absent,
    /// each is required if the C library defines it.
    pub gnu_tls_tag: Option<bool>,
    pub gnu2_tls_tag: Option<bool>,
}

impl X86Options {
    /// Whether each object's properties are to be reported on.
    pub(crate) fn reports_properties(&self) -> bool {
        [self.missing_cet, self.missing_lam_u48, self.missing_lam_u57] != [Reaction::Ignore; 3]
            || self.reports_needed_isa
            || self.reports_used_isa
    }
}

/// ARM's own options.
#[derive(Clone, Debug, Default)]
pub struct ArmOptions {
    pub target1_relative: bool,
    pub target2: Option<Target2>,
    pub use_blx: bool,
    pub fix_v4bx: bool,
    /// If absent, the workaround for Cortex-A8 erratum 657417 is applied to ARMv7-A code.
    pub fix_cortex_a8: Option<bool>,
    /// Lets calls use `blx` on the architectures that an ARM1176 can run.
    pub no_fix_arm1176: bool,
    /// `--stub-group-size`: the most code that shares one group of veneers.
    pub veneer_spacing: Option<u64>,
    pub pic_veneers: bool,
    pub keep_duplicate_unwind_entries: bool,
    pub no_enum_size_warning: bool,
    pub no_wchar_size_warning: bool,
}

/// Which faults are errors, which are warnings, and which pass.
#[derive(Clone, Debug, Default)]
pub struct CheckOptions {
    /// Whether references from objects may stay undefined; by default only in a shared library.
    pub allow_undefined: Option<bool>,
    /// The same for references from shared libraries.
    pub allow_library_undefined: Option<bool>,
    pub undefined_only_warns: bool,
    pub no_undefined_version: bool,
    /// A warning when absent.
    pub text_relocations: Option<Reaction>,
    /// To sections that the script does not mention.
    pub orphans: Reaction,
    pub warn_common: bool,
    pub executable_stack: ExecutableStackReport,
    pub executable_stack_is_error: bool,
    /// Whether to report a writable and executable segment. If absent, it is reported in paged output for Linux.
    pub rwx_segments: Option<bool>,
    pub rwx_segments_are_errors: bool,
    /// Report each undefined symbol only once.
    pub warn_once: bool,
    pub warn_section_align: bool,
    /// `--ignore-unresolved-symbol`.
    pub ignored_undefined: Vec<BString>,
    /// Link objects whose attributes conflict.
    pub allow_mismatch: bool,
    pub allow_overlap: bool,
    pub fatal_warnings: bool,
    /// `--noinhibit-exec`: write the output despite faults that leave it usable.
    pub keep_going: bool,
}

/// The listings that the [`Outcome`](crate::Outcome) is to hold.
#[derive(Clone, Debug, Default)]
pub struct ReportOptions {
    pub map: bool,
    pub map_has_locals: bool,
    pub map_omits_discarded: bool,
    /// `-z report-relative-reloc`.
    pub relative_relocations: bool,
    pub cross_references: bool,
    pub memory_usage: bool,
    /// 1 lists the files as they are opened; 2 lists archive members too.
    pub trace_files: u8,
    pub trace_symbols: Vec<BString>,
    /// Symbols and archive members whose presence is to be explained.
    pub why: Vec<BString>,
    pub removed_sections: bool,
    pub folded_sections: bool,
    pub no_demangle: bool,
}
