//! Puts rcc's start files in the place of those that the compiler's link line names.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rcc_runtime::Library;

use crate::cc::parse::{Input, Invocation};
use crate::cc::resolve::Toolchain;
use crate::cc::resolve::probe::Answer;
use crate::target::Processor;

/// Decides which of the start files in the compiler's line give way to rcc's.
pub struct StartFiles<'a> {
    invocation: &'a Invocation,
    answer: &'a Answer,
    /// Absent for a C library that rcc has no start files for.
    library: Option<Library>,
    is_profiled: bool,
    /// gcc's `crtbegin.o` and `crtend.o` also register transactional clones, vtables and `.eh_frame`.
    keeps_gcc_files: bool,
}

impl<'a> StartFiles<'a> {
    pub fn new(
        invocation: &'a Invocation,
        answer: &'a Answer,
        arguments: &[OsString],
        library: Option<Library>,
    ) -> Self {
        let has_file = |name| arguments.iter().any(|argument| Path::new(argument).ends_with(name));
        let is_profiled = has_file("gcrt1.o") || has_file("grcrt1.o");
        let uses_transactional_memory = arguments.iter().any(|argument| argument == "-litm")
            || invocation.files().any(|path| path.file_prefix().is_some_and(|name| name == "libitm"));
        let may_lack_frame_index = has_file("crtbeginT.o") && may_omit_eh_frame_hdr(invocation);
        let keeps_gcc_files = uses_transactional_memory || has_file("vtv_start.o") || may_lack_frame_index;
        // rcc's files are marked for CET even where the C library is not. A build that probes with this report
        // has to learn about the library.
        let is_audited = arguments.iter().any(|argument| is_cet_report(argument));
        let library = if is_audited { None } else { library };
        StartFiles { invocation, answer, library, is_profiled, keeps_gcc_files }
    }

    pub fn find_replacement(
        &self,
        toolchain: &Toolchain,
        path: &Path,
    ) -> Result<Option<(PathBuf, &'static [u8])>> {
        let (Some(library), Some(name)) = (self.library, path.file_name().and_then(OsStr::to_str)) else {
            return Ok(None);
        };
        let is_gcc_file = name.starts_with("crtbegin") || name.starts_with("crtend");
        // A library's crt0.o also starts that library.
        if !name.ends_with(".o")
            || name == "crt0.o"
            || is_gcc_file && self.keeps_gcc_files
            || !self.is_default(path)
        {
            return Ok(None);
        }
        // glibc relocates a static PIE itself. A build of it without `rcrt1.o` cannot, and on ARM that file has a part in it.
        let is_arm = self.invocation.target.processor == Processor::Arm;
        if name == "rcrt1.o" && library != Library::Musl && (is_arm || !path.is_absolute()) {
            return Ok(None);
        }
        let name = if name == "crti.o" && self.is_profiled { "gcrti.o" } else { name };
        toolchain.get_own_start_file(name, library, toolchain.get_path_lifetime())
    }

    /// A file from a `-B` directory, or one whose path is written in a spec file, is the user's choice.
    fn is_default(&self, path: &Path) -> bool {
        let Some(directory) = path.parent().filter(|directory| !directory.as_os_str().is_empty()) else {
            return true;
        };
        let has_prefix =
            |prefix: &PathBuf| path.as_os_str().as_bytes().starts_with(prefix.as_os_str().as_bytes());
        let is_searched = |list: &Vec<PathBuf>| list.iter().any(|searched| searched == directory);
        !self.invocation.prefixes.iter().any(has_prefix)
            && self.answer.library_path.as_ref().is_none_or(is_searched)
    }
}

/// The unwinder of a static program finds its frames through `PT_GNU_EH_FRAME`, unless they are registered.
fn may_omit_eh_frame_hdr(invocation: &Invocation) -> bool {
    let is_cause = |input: &Input| {
        let Input::LinkerWord(argument) = input else { return false };
        let name = argument.to_string_lossy();
        ["no-eh-frame-hdr", "T", "script", "dT", "default-script"]
            .iter()
            .any(|option| name.starts_with('-') && name.trim_start_matches('-').starts_with(option))
    };
    invocation.switches.named(&["-T"]).next().is_some() || invocation.inputs.iter().any(is_cause)
}

pub fn is_cet_report(argument: &OsStr) -> bool {
    ["cet-report=warning", "cet-report=error"]
        .iter()
        .any(|keyword| argument.as_bytes().ends_with(keyword.as_bytes()))
}
