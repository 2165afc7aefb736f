//! Options that make `clang -S -o -` give the code and the side files that `clang -c` would.

use std::ffi::OsString;
use std::path::{self, Path};

use anyhow::Result;

use super::names::Names;
use crate::args::shell::{joined, words};
use crate::cc::parse::switches::Switches;

/// clang names side files after its output, which here is `-`. An argument after `-Xclang` overrides that name.
pub fn list_side_file_options(switches: &Switches, names: &Names) -> Result<Vec<OsString>> {
    let mut arguments = Vec::new();
    if let Some(path) = names.get_split_dwarf_file() {
        // rcc writes the file. clang would truncate one that is named after the source.
        arguments.extend(words!["-split-dwarf-file", path, "-split-dwarf-output", ""]);
    }
    let has_coverage = switches.has_any(&["--coverage", "-coverage"]);
    if has_coverage || switches.feature("test-coverage") {
        arguments.push(joined("-coverage-notes-file=", path::absolute(names.side_file("gcno"))?));
    }
    if has_coverage || switches.feature("profile-arcs") {
        let mut data_file = path::absolute(names.side_file("gcda"))?;
        if let Some(directory) = switches.last_value("-fprofile-dir=") {
            data_file = Path::new(directory).join(data_file.strip_prefix("/")?);
        }
        arguments.push(joined("-coverage-data-file=", data_file));
    }
    if switches.feature("stack-usage") {
        arguments.extend(words!["-stack-usage-file", names.side_file("su")]);
    }
    let trace_path = switches.last_value("-ftime-trace=").map(Path::new);
    if trace_path.map_or(switches.has("-ftime-trace"), Path::is_dir) {
        let mut trace_file = names.side_file("json");
        if let Some(directory) = trace_path {
            trace_file = directory.join(trace_file.file_name().unwrap_or_default());
        }
        arguments.push(joined("-ftime-trace=", trace_file));
    }
    let record_format = switches.last_value("-fsave-optimization-record=");
    let has_record = record_format.is_some()
        || switches.feature("save-optimization-record")
        || switches.last_value("-foptimization-record-passes=").is_some();
    if has_record && switches.last_value("-foptimization-record-file=").is_none() {
        let suffix = format!("opt.{}", record_format.unwrap_or("yaml".as_ref()).display());
        arguments.extend(words!["-opt-record-file", names.side_file(&suffix)]);
    }
    Ok(arguments.into_iter().flat_map(|argument| ["-Xclang".into(), argument]).collect())
}

/// clang does not normally read its own assembly back, and some of it is ambiguous. These options avoid that text.
pub fn list_unambiguous_output_options(switches: &Switches) -> Vec<OsString> {
    let mut options = Vec::new();
    // In Intel syntax, a symbol such as `si` reads as a register. Inline assembly keeps its syntax.
    if switches.last_value("-masm=").is_some_and(|syntax| syntax == "intel") {
        options.extend(words!["-mllvm", "-x86-asm-syntax=att"]);
    }
    // APX's shift of `%cl` by one into a new destination is printed as `shrb %cl, %al`, a shift by `%cl`.
    if may_enable_apx(switches) {
        options.extend(words!["-Xclang", "-target-feature", "-Xclang", "-ndd"]);
    }
    options
}

fn may_enable_apx(switches: &Switches) -> bool {
    let has_apx_processor = match switches.last_value("-march=").and_then(|name| name.to_str()) {
        Some("diamondrapids" | "novalake") => true,
        #[cfg(target_arch = "x86_64")]
        Some("native") => host_has_apx(),
        _ => false,
    };
    has_apx_processor || switches.last_value("-mapx").is_some()
}

/// `is_x86_feature_detected!` has no stable name for APX_F, which is bit 21 of EDX in CPUID leaf 7, subleaf 1.
#[cfg(target_arch = "x86_64")]
fn host_has_apx() -> bool {
    use std::arch::x86_64::__cpuid_count;
    __cpuid_count(0, 0).eax >= 7 && __cpuid_count(7, 1).edx & (1 << 21) != 0
}
