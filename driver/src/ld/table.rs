//! GNU ld's options.

use anyhow::Context;
use object::elf::{DF_1_GROUP, DT_AUDIT, DT_AUXILIARY, DT_DEPAUDIT, DT_FILTER};
use rcc_linker::options::*;

use super::job::{Action, IGNORE, Question, REFUSE, act, add, set};
use super::keywords;
use crate::args::{Grammar, Table, row};
use crate::target::Target;

const HASH_STYLES: [(&str, HashStyle); 3] =
    [("sysv", HashStyle::Sysv), ("gnu", HashStyle::Gnu), ("both", HashStyle::Both)];
const FOLDINGS: [(&str, Option<Folding>); 3] =
    [("none", None), ("safe", Some(Folding::Safe)), ("all", Some(Folding::All))];
const SORT_KEYS: [(&str, SortKey); 2] = [("name", SortKey::Name), ("alignment", SortKey::Alignment)];
const COMMON_ORDERS: [(&str, CommonOrder); 3] = [
    ("", CommonOrder::Descending),
    ("descending", CommonOrder::Descending),
    ("ascending", CommonOrder::Ascending),
];
const COMPRESSIONS: [(&str, Option<Compression>); 4] = [
    ("none", None),
    ("zlib", Some(Compression::Zlib)),
    ("zlib-gabi", Some(Compression::Zlib)),
    ("zstd", Some(Compression::Zstd)),
];
const TARGET2: [(&str, Target2); 3] =
    [("abs", Target2::Absolute), ("rel", Target2::Relative), ("got-rel", Target2::GotRelative)];
const ORPHANS: [(&str, (Reaction, bool)); 4] = [
    ("place", (Reaction::Ignore, false)),
    ("warn", (Reaction::Warn, false)),
    ("error", (Reaction::Fail, false)),
    ("discard", (Reaction::Ignore, true)),
];

macro_rules! state {
    ($field:ident = $value:expr) => {
        act!(|job, _| job.state.$field = $value)
    };
}

macro_rules! input {
    (|$state:pat_param, $value:pat_param| $input:expr) => {
        act!(|job, $value| {
            let $state = job.state;
            job.options.inputs.push($input)
        })
    };
}

macro_rules! entry {
    ($tag:ident) => {
        act!(|job, value| job.options.dynamic.string_entries.push(($tag, value.bytes())))
    };
}

#[rustfmt::skip]
pub const TABLE: Table<Action> = Table { grammar: Grammar::Binutils, rows: &[
    // What to make
    row(&["-o FILE", "--output=FILE"], set!(it => output = Some(it.path())), "Write to FILE (default a.out)"),
    row(&["-m EMULATION"], act!(|job, it| job.set_emulation(it.text()?)?), "Link for this target; by default, that of the first object"),
    row(&["--target=TRIPLE"], act!(|job, it| job.set_emulation(it.text()?.parse::<Target>()?.emulation())?), "The same, by its triple"),
    row(&["--pie", "--pic-executable"], act!(|job, _| job.set_kind(OutputKind::Pie)?), "Make a position-independent program"),
    row(&["--no-pie"], act!(|job, _| job.set_kind(OutputKind::FixedAddress)?), "Make a program with fixed addresses (default)"),
    row(&["--no-pie-if-needed-by=OBJECT"], add!(no_pie_if_needed_by, path), "Give up -pie if OBJECT's code needs fixed addresses"),
    row(&["--shared", "-Bshareable"], act!(|job, _| job.set_kind(OutputKind::Shared)?), "Make a shared library"),
    row(&["-r", "-i", "-Ur", "--relocatable"], act!(|job, _| job.set_kind(OutputKind::Relocatable)?), "Make an object for a later link"),
    row(&["-q", "--emit-relocs"], set!(sections.emit_relocations = true), "Keep the relocations in the output"),
    row(&["--oformat=FORMAT"], set!(it => format = Some(it.bytes())), "With `binary', write a flat memory image"),
    row(&["-e SYMBOL", "--entry=SYMBOL"], set!(it => symbols.entry = Some(it.bytes())), "Start at this symbol or address"),
    row(&["--threads[=COUNT]", "--thread-count=COUNT"], set!(it => threads = if it.value.is_empty() { None } else { Some(it.number()?.clamp(1, 256) as usize) }), "Use this many threads"),
    row(&["--no-threads"], set!(threads = Some(1)), ""),

    // Inputs
    row(&["-l NAME", "--library=NAME"], input!(|state, it| Input::Library(it.value.into(), state)), "Link libNAME.so or libNAME.a; -l:FILE names the file"),
    row(&["-L DIR", "--library-path=DIR"], add!(search.directories, path), "Search DIR for libraries and scripts"),
    row(&["-Y DIRS"], act!(|job, it| job.add_later_directories(it)), ""),
    row(&["--sysroot=DIR"], set!(it => search.sysroot = (!it.value.is_empty()).then_some(it.path())), "Take the usual folders from under DIR"),
    row(&["--nostdlib"], set!(search.only_given = true), "Search only the folders of -L"),
    row(&["-Bstatic", "--static", "-dn", "--non_shared"], state!(static_only = true), "Use no shared libraries from here on"),
    row(&["-Bdynamic", "-dy", "--call_shared"], state!(static_only = false), "Use them again"),
    row(&["--as-needed"], state!(as_needed = true), "Depend only on the shared libraries that are used"),
    row(&["--no-as-needed"], state!(as_needed = false), "Depend on all that are named (default)"),
    row(&["--whole-archive"], state!(whole_archive = true), "Take every member of the archives that follow"),
    row(&["--no-whole-archive"], state!(whole_archive = false), "Take only those that are needed (default)"),
    row(&["--copy-dt-needed-entries", "--add-needed"], state!(copy_needed = true), "Also search the libraries that libraries need"),
    row(&["--no-copy-dt-needed-entries", "--no-add-needed"], state!(copy_needed = false), ""),
    row(&["-b FORMAT", "--format=FORMAT"], act!(|job, it| job.set_input_format(it)?), "With `binary', the files that follow become data"),
    row(&["--push-state"], act!(|job, _| job.saved_states.push(job.state)), "Save the switches above"),
    row(&["--pop-state"], act!(|job, _| job.state = job.saved_states.pop().context("no state pushed before popping")?), "Restore them"),
    row(&["-(", "--start-group"], input!(|_, _| Input::StartGroup), "Search the archives up to -) until nothing is new"),
    row(&["-)", "--end-group"], input!(|_, _| Input::EndGroup), "End such a group"),
    row(&["--start-lib"], input!(|_, _| Input::StartLibrary), "Treat the objects up to --end-lib as members of an archive"),
    row(&["--end-lib"], input!(|_, _| Input::EndLibrary), "End such a list"),
    row(&["--link-mapless"], set!(search.requires_archive_index = false), ""),
    row(&["--no-link-mapless"], set!(search.requires_archive_index = true), "Refuse an archive that has no index"),
    row(&["--remap-inputs=PATTERN=FILE"], act!(|job, it| job.add_remapping(it)?), "Read FILE in place of the inputs that match; /dev/null drops them"),
    row(&["--remap-inputs-file=FILE"], act!(|job, it| job.read_remappings(it)?), "The same for each line of FILE"),
    row(&["-a KIND"], act!(|job, it| job.state.static_only = it.choose(&[("archive", true), ("shared", false), ("default", false)])?), ""),
    row(&["--rpath-link=DIRS"], act!(|job, it| job.options.search.dependency_directories.extend(std::env::split_paths(it.value))), "Search DIRS for what shared libraries need"),
    row(&["-R FILE", "--just-symbols=FILE"], act!(|job, it| if it.path().is_file() { job.options.inputs.push(Input::SymbolsOf(it.path())) } else { job.add_run_path(it) }), "Take only addresses from FILE; for a folder, as -rpath"),

    // Symbols
    row(&["-u SYMBOL", "--undefined=SYMBOL"], add!(symbols.undefined, bytes), "Look for SYMBOL in archives, and keep it"),
    row(&["--require-defined=SYMBOL"], add!(symbols.required, bytes), "The same, and fail without it"),
    row(&["--defsym=SYMBOL=VALUE"], input!(|_, it| Input::Definition(it.bytes())), "Define SYMBOL by a script expression"),
    row(&["--wrap=SYMBOL"], add!(symbols.wrapped, bytes), "Send uses to __wrap_SYMBOL, and __real_SYMBOL to it"),
    row(&["--allow-multiple-definition"], set!(symbols.allow_multiple_definitions = true), "Let the first definition win"),
    row(&["--no-allow-multiple-definition"], set!(symbols.allow_multiple_definitions = false), ""),
    row(&["-d", "-dc", "-dp"], set!(symbols.define_common = true), "Give common symbols space even with -r"),
    row(&["--sort-common[=ORDER]"], set!(it => symbols.sort_common = Some(it.choose(&COMMON_ORDERS)?)), "Sort common symbols by alignment"),
    row(&["-s", "--strip-all"], set!(symbols.strip = Strip::All), "Leave out symbols and debug information"),
    row(&["-S", "--strip-debug"], act!(|job, _| job.options.symbols.strip = job.options.symbols.strip.max(Strip::Debug)), "Leave out debug information"),
    row(&["-x", "--discard-all"], set!(symbols.discard = DiscardLocals::All), "Leave out local symbols"),
    row(&["-X", "--discard-locals"], set!(symbols.discard = DiscardLocals::Labels), "Leave out .L labels"),
    row(&["--discard-none"], set!(symbols.discard = DiscardLocals::None), ""),
    row(&["--retain-symbols-file=FILE"], set!(it => symbols.retain_file = Some(it.path())), "Keep only the symbols that FILE lists"),

    // Sections
    row(&["--gc-sections"], set!(sections.gc = true), "Remove sections that nothing uses"),
    row(&["--no-gc-sections"], set!(sections.gc = false), ""),
    row(&["--gc-keep-exported"], set!(sections.gc_keep_exported = true), "Keep those with visible symbols"),
    row(&["--icf=MODE"], set!(it => sections.folding = it.choose(&FOLDINGS)?), "Fold identical code: none, safe or all"),
    row(&["-O LEVEL"], act!(|job, it| job.set_optimization_level(it.number()?)), "At 0, keep equal strings apart; from 2, let strings share their tails"),
    row(&["--section-ordering-file=FILE"], set!(it => search.section_ordering_file = Some(it.path())), "Put the input sections that FILE names first in their output sections"),
    row(&["--relax"], set!(sections.no_relax = false), ""),
    row(&["--no-relax"], set!(sections.no_relax = true), "Keep loads through the GOT as they are"),
    row(&["--sort-section=KEY"], set!(it => sections.sort = Some(it.choose(&SORT_KEYS)?)), "Sort input sections by name or alignment"),
    row(&["--unique[=PATTERN]"], act!(|job, it| if it.value.is_empty() { job.options.sections.unique_orphans = true } else { job.options.sections.unique.push(it.bytes()) }), "Give each orphan, or each section that matches, an output section"),
    row(&["--force-group-allocation"], set!(sections.dissolve_groups = true), "Dissolve section groups even with -r"),
    row(&["--orphan-handling=MODE"], act!(|job, it| (job.options.checks.orphans, job.options.sections.discard_orphans) = it.choose(&ORPHANS)?), "place, warn, error or discard"),
    row(&["--compress-debug-sections=HOW"], set!(it => sections.compress_debug = it.choose(&COMPRESSIONS)?), "none, zlib or zstd"),
    row(&["--eh-frame-hdr"], set!(sections.eh_frame_header = true), "Add an index of the unwind tables"),
    row(&["--no-eh-frame-hdr"], set!(sections.eh_frame_header = false), ""),
    row(&["--ld-generated-unwind-info"], set!(sections.no_plt_unwind_info = false), ""),
    row(&["--no-ld-generated-unwind-info"], set!(sections.no_plt_unwind_info = true), "Leave the PLT out of the unwind tables"),
    row(&["--discard-sframe"], set!(sections.discard_sframe = true), "Leave out .sframe"),
    row(&["--build-id[=STYLE]"], set!(it => sections.build_id = it.build_id()?), "Add an id: fast (default), sha1, md5, xx, uuid, 0xHEX or none"),
    row(&["--package-metadata[=JSON]"], set!(it => sections.package_metadata = it.decode_package_metadata()), "Add a note about the package; %XX and %[comma] are escapes"),
    row(&["--enable-linker-version"], set!(sections.linker_version = Some(true)), "Have LINKER_VERSION in a script insert the version"),
    row(&["--disable-linker-version"], set!(sections.linker_version = Some(false)), "Do not name the linker in .comment"),

    // Addresses
    row(&["-T FILE", "--script=FILE"], input!(|state, it| Input::Script(it.path(), state)), "Follow this linker script"),
    row(&["--default-script=FILE", "--dT=FILE"], set!(it => search.default_script = Some(it.path())), "The same, unless -T is given"),
    row(&["--Ttext=ADDRESS"], act!(|job, it| job.set_start("text", it)?), "Put .text at ADDRESS"),
    row(&["--Tdata=ADDRESS"], act!(|job, it| job.set_start("data", it)?), "Put .data at ADDRESS"),
    row(&["--Tbss=ADDRESS"], act!(|job, it| job.set_start("bss", it)?), "Put .bss at ADDRESS"),
    row(&["--section-start=NAME=ADDRESS"], act!(|job, it| job.set_section_start(it)?), "Put any section at ADDRESS"),
    row(&["--Ttext-segment=ADDRESS", "--image-base=ADDRESS"], act!(|job, it| job.set_start("text-segment", it)?), "Start the image at ADDRESS"),
    row(&["--Trodata-segment=ADDRESS"], act!(|job, it| job.set_start("rodata-segment", it)?), ""),
    row(&["--Tldata-segment=ADDRESS"], act!(|job, it| job.set_start("ldata-segment", it)?), ""),
    row(&["-n", "--nmagic"], act!(|job, _| job.set_paging(Paging::Unpaged)), "Do not align segments to pages"),
    row(&["-N", "--omagic"], act!(|job, _| job.set_paging(Paging::WritableCode)), "The same, and make code writable"),
    row(&["--no-omagic"], act!(|job, _| job.set_paging(Paging::Paged)), ""),
    row(&["--rosegment"], set!(layout.single_read_only_segment = true), "Make one read-only segment, before the code"),
    row(&["--no-rosegment"], set!(layout.single_read_only_segment = false), ""),
    row(&["-z KEYWORD"], Action(keywords::apply), "See the list below"),

    // Dynamic linking
    row(&["--dynamic-linker=FILE", "-I FILE"], set!(it => dynamic.interpreter = Interpreter::Path(it.bytes())), "Name the program's loader"),
    row(&["--no-dynamic-linker"], set!(dynamic.interpreter = Interpreter::None), "Name none"),
    row(&["-h NAME", "--soname=NAME"], set!(it => dynamic.soname = Some(it.bytes()).filter(|name| !name.is_empty())), "Set the library's name"),
    row(&["--rpath=DIR"], act!(|job, it| job.add_run_path(it)), "Have the loader search DIR"),
    row(&["--enable-new-dtags"], set!(dynamic.old_tags = false), "Record that as DT_RUNPATH (default)"),
    row(&["--disable-new-dtags"], set!(dynamic.old_tags = true), "Record it as DT_RPATH"),
    row(&["--hash-style=STYLE"], set!(it => dynamic.hash_style = Some(it.choose(&HASH_STYLES)?)), "sysv (default on bare metal), gnu or both (default on Linux)"),
    row(&["--spare-dynamic-tags=COUNT"], set!(it => dynamic.spare_tag_count = it.number()?.try_into().map_err(|_| it.invalid())?), ""),
    row(&["--gnu-tls-tag"], set!(x86.gnu_tls_tag = Some(true)), ""),
    row(&["--no-gnu-tls-tag"], set!(x86.gnu_tls_tag = Some(false)), "Do not require the version GLIBC_ABI_GNU_TLS"),
    row(&["--gnu2-tls-tag"], set!(x86.gnu2_tls_tag = Some(true)), ""),
    row(&["--no-gnu2-tls-tag"], set!(x86.gnu2_tls_tag = Some(false)), "Do not require the version GLIBC_ABI_GNU2_TLS"),
    row(&["-E", "--export-dynamic"], set!(dynamic.export_all = true), "Export all of a program's symbols"),
    row(&["--no-export-dynamic"], set!(dynamic.export_all = false), ""),
    row(&["--export-dynamic-symbol=GLOB"], add!(dynamic.export_patterns, bytes), "Export these"),
    row(&["--export-dynamic-symbol-list=FILE"], add!(dynamic.export_lists, path), "Export those that FILE lists"),
    row(&["--dynamic-list=FILE"], add!(dynamic.dynamic_lists, path), "Export those; in a library, bind all others within it"),
    row(&["--dynamic-list-data"], set!(dynamic.list_data = true), ""),
    row(&["--dynamic-list-cpp-new"], act!(|job, _| job.options.dynamic.listed.push("{ _Zn[wa]*; _Zd[la]*; };")), ""),
    row(&["--dynamic-list-cpp-typeinfo"], act!(|job, _| job.options.dynamic.listed.push("{ _ZT[IS]*; };")), ""),
    row(&["--version-script=FILE"], add!(dynamic.version_scripts, path), "Give symbols versions, or hide them"),
    row(&["--default-symver"], set!(dynamic.default_version = true), "Give the rest a version named after the library"),
    row(&["--exclude-libs=ARCHIVES"], act!(|job, it| job.options.dynamic.excluded_archives.extend(it.bytes().split(|byte| b",:".contains(byte)).map(Into::into))), "Export nothing from these archives, or from ALL"),
    row(&["--Bsymbolic"], set!(dynamic.symbolic = Symbolic::All), "Bind a library's references within it"),
    row(&["--Bsymbolic-functions"], set!(dynamic.symbolic = Symbolic::Functions), "The same, for functions only"),
    row(&["--Bno-symbolic"], set!(dynamic.symbolic = Symbolic::None), ""),
    row(&["-Bgroup"], act!(|job, _| { job.options.dynamic.flags_1 |= DF_1_GROUP; job.options.checks.allow_undefined = Some(false) }), ""),
    row(&["--init=SYMBOL"], set!(it => dynamic.init = Some(it.bytes())), "Call SYMBOL at load time, in place of _init"),
    row(&["--fini=SYMBOL"], set!(it => dynamic.fini = Some(it.bytes())), "Call it at unload time, in place of _fini"),
    row(&["-F NAME", "--filter=NAME"], entry!(DT_FILTER), "Make the library a filter for NAME"),
    row(&["-f NAME", "--auxiliary=NAME"], entry!(DT_AUXILIARY), "Make it an auxiliary filter"),
    row(&["--audit=NAME"], entry!(DT_AUDIT), ""),
    row(&["-P NAME", "--depaudit=NAME"], entry!(DT_DEPAUDIT), ""),

    // ARM
    row(&["--target1-abs"], set!(arm.target1_relative = false), ""),
    row(&["--target1-rel"], set!(arm.target1_relative = true), "R_ARM_TARGET1 is relative"),
    row(&["--target2=KIND"], set!(it => arm.target2 = Some(it.choose(&TARGET2)?)), "R_ARM_TARGET2 is abs, rel or got-rel"),
    row(&["--use-blx"], set!(arm.use_blx = true), "Use blx whatever the objects' architecture"),
    row(&["--fix-v4bx"], set!(arm.fix_v4bx = true), "Replace bx for ARMv4"),
    row(&["--fix-cortex-a8"], set!(arm.fix_cortex_a8 = Some(true)), "Work around Cortex-A8 erratum 657417 (default for ARMv7-A)"),
    row(&["--no-fix-cortex-a8"], set!(arm.fix_cortex_a8 = Some(false)), ""),
    row(&["--fix-arm1176"], set!(arm.no_fix_arm1176 = false), "Do not turn bl into blx for ARMv5 and ARMv6 (default)"),
    row(&["--no-fix-arm1176"], set!(arm.no_fix_arm1176 = true), ""),
    row(&["--stub-group-size=SIZE"], set!(it => arm.veneer_spacing = Some(it.number()?.cast_signed().unsigned_abs()).filter(|&size| size > 1)), ""),
    row(&["--vfp11-denorm-fix=HOW", "--fix-stm32l4xx-629360[=HOW]"], Action(|job, it| if it.value == "none" { Ok(()) } else { REFUSE.0(job, it) }), ""),
    row(&["--pic-veneer"], set!(arm.pic_veneers = true), "Make all veneers position-independent"),
    row(&["--no-merge-exidx-entries"], set!(arm.keep_duplicate_unwind_entries = true), ""),
    row(&["--no-enum-size-warning"], set!(arm.no_enum_size_warning = true), ""),
    row(&["--no-wchar-size-warning"], set!(arm.no_wchar_size_warning = true), ""),

    // Checks
    row(&["--no-undefined"], set!(checks.allow_undefined = Some(false)), "Refuse undefined symbols in a shared library"),
    row(&["--allow-shlib-undefined"], set!(checks.allow_library_undefined = Some(true)), "Let the libraries that are used lack symbols"),
    row(&["--no-allow-shlib-undefined"], set!(checks.allow_library_undefined = Some(false)), "Do not"),
    row(&["--unresolved-symbols=HOW"], act!(|job, it| job.set_unresolved(it)?), "Set both, as ignore-all or report-all"),
    row(&["--warn-unresolved-symbols"], set!(checks.undefined_only_warns = true), "Only warn of undefined symbols"),
    row(&["--error-unresolved-symbols"], set!(checks.undefined_only_warns = false), ""),
    row(&["--no-undefined-version"], set!(checks.no_undefined_version = true), "Refuse undefined names in version scripts"),
    row(&["--undefined-version"], set!(checks.no_undefined_version = false), ""),
    row(&["--warn-common"], set!(checks.warn_common = true), "Warn when common symbols are combined"),
    row(&["--warn-textrel", "--warn-shared-textrel"], set!(checks.text_relocations = Some(Reaction::Warn)), ""),
    row(&["--warn-execstack"], set!(checks.executable_stack = ExecutableStackReport::Always), "Warn of an executable stack, even under -z execstack"),
    row(&["--warn-execstack-objects"], set!(checks.executable_stack = ExecutableStackReport::Objects), "Only if an object asks for it (default)"),
    row(&["--no-warn-execstack"], set!(checks.executable_stack = ExecutableStackReport::Never), "Do not warn of it"),
    row(&["--error-execstack"], set!(checks.executable_stack_is_error = true), "Make that warning an error"),
    row(&["--no-error-execstack"], set!(checks.executable_stack_is_error = false), ""),
    row(&["--warn-rwx-segments"], set!(checks.rwx_segments = Some(true)), "Warn of writable code, even on bare metal"),
    row(&["--no-warn-rwx-segments"], set!(checks.rwx_segments = Some(false)), "Do not warn of it"),
    row(&["--error-rwx-segments"], set!(checks.rwx_segments_are_errors = true), "Make that warning an error"),
    row(&["--no-error-rwx-segments"], set!(checks.rwx_segments_are_errors = false), ""),
    row(&["--warn-once"], set!(checks.warn_once = true), "Report each undefined symbol once"),
    row(&["--warn-section-align"], set!(checks.warn_section_align = true), "Warn when alignment moves the start of a section"),
    row(&["--ignore-unresolved-symbol=SYMBOL"], add!(checks.ignored_undefined, bytes), "Let SYMBOL stay undefined"),
    row(&["--no-warn-mismatch"], set!(checks.allow_mismatch = true), "Link objects whose attributes conflict"),
    row(&["--check-sections"], set!(checks.allow_overlap = false), ""),
    row(&["--no-check-sections"], set!(checks.allow_overlap = true), "Let sections overlap"),
    row(&["--fatal-warnings"], set!(checks.fatal_warnings = true), "Fail on any warning"),
    row(&["--no-fatal-warnings"], set!(checks.fatal_warnings = false), ""),
    row(&["-w", "--no-warnings"], act!(|job, _| (job.is_quiet, job.options.checks.fatal_warnings) = (true, false)), "Print no warnings"),
    row(&["--noinhibit-exec"], set!(checks.keep_going = true), "Write the output despite errors"),

    // Reports
    row(&["-M", "--print-map"], act!(|job, _| (job.options.reports.map, job.map_file) = (true, None)), "Print the link map"),
    row(&["--Map=FILE"], act!(|job, it| (job.options.reports.map, job.map_file) = (true, Some(it.path()))), "Write it to FILE"),
    row(&["--print-map-locals"], set!(reports.map_has_locals = true), "List local symbols in the map too"),
    row(&["--no-print-map-locals"], set!(reports.map_has_locals = false), ""),
    row(&["--print-map-discarded"], set!(reports.map_omits_discarded = false), ""),
    row(&["--no-print-map-discarded"], set!(reports.map_omits_discarded = true), "Leave discarded sections out of the map"),
    row(&["--cref"], set!(reports.cross_references = true), "Add a table of who uses each symbol"),
    row(&["--print-memory-usage"], set!(reports.memory_usage = true), "Show how full each memory region is"),
    row(&["--time[=FILE.json]", "--stats[=FILE.json]"], act!(|job, it| job.timing_request = Some(it.value.into())), "Show where the time went, or write it as a trace"),
    row(&["--no-stats"], act!(|job, _| job.timing_request = None), ""),
    row(&["--no-fast-paths"], set!(no_fast_paths = true), ""),
    row(&["--why=SYMBOL"], add!(reports.why, bytes), "Show what brought in a symbol or archive member"),
    row(&["-t", "--trace"], act!(|job, _| job.options.reports.trace_files = job.options.reports.trace_files.saturating_add(1)), "List the input files; twice, members too"),
    row(&["-y SYMBOL", "--trace-symbol=SYMBOL"], add!(reports.trace_symbols, bytes), "List the files that mention SYMBOL"),
    row(&["--print-gc-sections"], set!(reports.removed_sections = true), "List the sections that are removed"),
    row(&["--no-print-gc-sections"], set!(reports.removed_sections = false), ""),
    row(&["--print-icf-sections"], set!(reports.folded_sections = true), "List those that are folded"),
    row(&["--dependency-file=FILE"], act!(|job, it| job.dependency_file = Some(it.path())), "Write a rule for make to FILE"),
    row(&["--demangle[=STYLE]"], set!(reports.no_demangle = false), ""),
    row(&["--no-demangle"], set!(reports.no_demangle = true), "Show C++ and Rust names as they are stored"),
    row(&["-v"], act!(|job, _| job.ask(Question::Banner)), "Print the version, and link"),
    row(&["-V"], act!(|job, _| job.ask(Question::Emulations)), "Also list the emulations"),
    row(&["--verbose[=LEVEL]"], act!(|job, _| job.ask(Question::Script)), "Also print the built-in script"),
    row(&["--print-output-format"], act!(|job, _| job.ask(Question::Format)), ""),
    row(&["--print-sysroot"], act!(|job, _| job.ask(Question::Sysroot)), ""),
    row(&["--version"], act!(|job, _| job.ask(Question::Version)), "Print the version"),
    row(&["--help", "--target-help"], act!(|job, _| job.ask(Question::Help)), "Print this text"),

    // gcc always names its plugin. An object that needs it is refused when it is read.
    row(&["--plugin=FILE", "--plugin-opt=OPTION", "--flto[=HOW]", "--flto-partition=HOW", "--fuse-ld=NAME"], IGNORE, ""),
    // Only other processors have small data. Without a number it would be an old name for -shared.
    row(&["-G SIZE", "--gpsize=SIZE"], act!(|_, it| _ = it.number()?), ""),
    // These tune GNU ld's own workings or messages, or ask for what rcc does anyway.
    row(&[
        "-g", "-EL", "-Qy", "-A ARCH", "--architecture=ARCH", "--assert=KEYWORD", "--qmagic", "--hash-size=N", "--no-keep-memory",
        "--reduce-memory-overheads", "--max-cache-size=SIZE", "--map-whole-files", "--no-map-whole-files", "--warn-constructors",
        "--warn-multiple-gp", "--warn-alternate-em", "--no-warn-search-mismatch", "--strip-discarded", "--long-plt",
        "--no-apply-dynamic-relocs", "--no-accept-unknown-input-arch", "--ctf-variables", "--no-ctf-variables",
        "--ctf-share-types=METHOD", "--enable-non-contiguous-regions-warnings", "--plugin-save-temps",
    ], IGNORE, ""),
    row(&[
        "-EB", "--be8", "--fix-v4bx-interworking", "--accept-unknown-input-arch", "--disable-multiple-abs-defs", "--embedded-relocs",
        "--error-handling-script=FILE", "--force-exe-suffix", "--no-strip-discarded", "--task-link=SYMBOL", "--version-exports-section=NAME",
        "--cmse-implib", "--in-implib=FILE", "--out-implib=FILE", "--thumb-entry=SYMBOL", "--no-define-common", "--traditional-format",
        "--enable-non-contiguous-regions", "--split-by-file[=SIZE]", "--split-by-reloc[=COUNT]", "--default-imported-symver",
        "-c FILE", "--mri-script=FILE",
    ], REFUSE, ""),
]};
