//! The keywords of `-z`.

use std::ffi::OsStr;

use anyhow::{Result, ensure};
use object::elf::*;
use rcc_elf::{X86_FEATURE_1_LAM_U48, X86_FEATURE_1_LAM_U57};
use rcc_linker::options::Reaction;

use super::job::{Action, IGNORE, Job, REFUSE, Value, act, set};
use crate::args::help_line;
use crate::manual::Entry;
use crate::report;

macro_rules! flag {
    ($($($field:ident).+ |= $bits:expr),+) => { act!(|job, _| { $(job.options.$($field).+ |= $bits;)+ }) };
}

const VISIBILITIES: [(&str, SymbolVisibility); 4] = [
    ("default", STV_DEFAULT),
    ("internal", STV_INTERNAL),
    ("hidden", STV_HIDDEN),
    ("protected", STV_PROTECTED),
];
const REPORTS: [(&str, Reaction); 3] =
    [("none", Reaction::Ignore), ("warning", Reaction::Warn), ("error", Reaction::Fail)];

const ISA_REPORTS: [(&str, (bool, bool)); 4] =
    [("none", (false, false)), ("needed", (true, false)), ("used", (false, true)), ("all", (true, true))];

fn page_size(value: &Value) -> Result<Option<u64>> {
    let size = value.number()?;
    ensure!(
        size.is_power_of_two(),
        "invalid page size `{}': it must be a power of two",
        value.value.display()
    );
    Ok(Some(size))
}

#[rustfmt::skip]
const KEYWORDS: &[(&str, Action, &str)] = &[
    ("now", set!(dynamic.bind_now = true), "Bind functions when the program starts"),
    ("lazy", set!(dynamic.bind_now = false), "Bind functions at their first call (default)"),
    ("relro", set!(layout.no_relro = false), "Protect data after relocation (default)"),
    ("norelro", set!(layout.no_relro = true), "Leave it writable"),
    ("execstack", set!(layout.executable_stack = Some(true)), "Make the stack executable"),
    ("noexecstack", set!(layout.executable_stack = Some(false)), "Do not, whatever the objects ask"),
    ("stack-size=SIZE", set!(it => layout.stack_size = Some(it.number()?)), "Set the size of the stack segment"),
    ("separate-code", set!(layout.separate_code = Some(true)), "Give code pages of its own in the file (default on x86, above one page)"),
    ("noseparate-code", set!(layout.separate_code = Some(false)), "Leave the file unpadded"),
    ("memory-seal", set!(layout.is_memory_sealed = true), "Have the loader seal the output's mappings"),
    ("nomemory-seal", set!(layout.is_memory_sealed = false), ""),
    ("sectionheader", set!(sections.no_section_headers = false), ""),
    ("nosectionheader", set!(sections.no_section_headers = true), "Leave out section headers, and all that is not loaded"),
    ("max-page-size=SIZE", set!(it => layout.max_page_size = page_size(it)?), "Align segments for pages of this size"),
    ("common-page-size=SIZE", set!(it => layout.common_page_size = page_size(it)?), "Set the usual page size"),
    ("defs", set!(checks.allow_undefined = Some(false)), "Refuse undefined symbols in a shared library"),
    ("undefs", set!(checks.allow_undefined = Some(true)), "Allow undefined symbols"),
    ("muldefs", set!(symbols.allow_multiple_definitions = true), "Allow multiple definitions"),
    ("text", set!(checks.text_relocations = Some(Reaction::Fail)), "Refuse relocations of read-only segments"),
    ("notext", set!(checks.text_relocations = Some(Reaction::Ignore)), "Allow them"),
    ("textoff", set!(checks.text_relocations = Some(Reaction::Ignore)), ""),
    ("pack-relative-relocs", set!(dynamic.pack_relative = true), "Use the compact DT_RELR format"),
    ("nopack-relative-relocs", set!(dynamic.pack_relative = false), ""),
    ("nocopyreloc", set!(dynamic.no_copy_relocations = true), "Make no copy relocations"),
    ("indirect-extern-access", act!(|job, _| (job.options.dynamic.indirect_access, job.options.dynamic.no_copy_relocations) = (true, true)), "The same, and have the loader hold others to it"),
    ("dynamic-undefined-weak", set!(dynamic.no_dynamic_undefined_weak = false), ""),
    ("nodynamic-undefined-weak", set!(dynamic.no_dynamic_undefined_weak = true), "Make undefined weak symbols 0 at link time"),
    ("start-stop-gc", set!(sections.start_stop_gc = true), "__start_ and __stop_ symbols keep no sections"),
    ("nostart-stop-gc", set!(sections.start_stop_gc = false), ""),
    ("start-stop-visibility=KIND", set!(it => symbols.start_stop_visibility = Some(it.choose(&VISIBILITIES)?)), "Set their visibility"),
    ("origin", flag!(dynamic.flags |= DF_ORIGIN, dynamic.flags_1 |= DF_1_ORIGIN), "Mark the output as using $ORIGIN"),
    ("nodelete", flag!(dynamic.flags_1 |= DF_1_NODELETE), "Never unload the library"),
    ("nodlopen", flag!(dynamic.flags_1 |= DF_1_NOOPEN), "Keep dlopen from loading it"),
    ("initfirst", flag!(dynamic.flags_1 |= DF_1_INITFIRST), "Run its constructors before all others"),
    ("interpose", flag!(dynamic.flags_1 |= DF_1_INTERPOSE), "Put its symbols before those of other libraries"),
    ("nodefaultlib", flag!(dynamic.flags_1 |= DF_1_NODEFLIB), "Leave out the loader's default search path"),
    ("global", flag!(dynamic.flags_1 |= DF_1_GLOBAL), ""),
    ("globalaudit", flag!(dynamic.flags_1 |= DF_1_GLOBAUDIT), ""),
    ("loadfltr", flag!(dynamic.flags_1 |= DF_1_LOADFLTR), ""),
    ("nodump", flag!(dynamic.flags_1 |= DF_1_NODUMP), ""),
    ("ibt", flag!(x86.features |= GNU_PROPERTY_X86_FEATURE_1_IBT), "Mark the output for indirect branch tracking"),
    ("shstk", flag!(x86.features |= GNU_PROPERTY_X86_FEATURE_1_SHSTK), "Mark it for shadow stacks"),
    ("ibtplt", set!(x86.ibt_plt = true), "Make a PLT that suits indirect branch tracking"),
    ("cet-report=LEVEL", set!(it => x86.missing_cet = it.choose(&REPORTS)?), "Name the objects that lack those marks"),
    ("lam-u48", flag!(x86.features |= X86_FEATURE_1_LAM_U48 | X86_FEATURE_1_LAM_U57), "Mark it for linear address masking; also lam-u57"),
    ("lam-u57", flag!(x86.features |= X86_FEATURE_1_LAM_U57), ""),
    ("lam-u48-report=LEVEL", set!(it => x86.missing_lam_u48 = it.choose(&REPORTS)?), ""),
    ("lam-u57-report=LEVEL", set!(it => x86.missing_lam_u57 = it.choose(&REPORTS)?), ""),
    ("lam-report=LEVEL", act!(|job, it| [job.options.x86.missing_lam_u48, job.options.x86.missing_lam_u57] = [it.choose(&REPORTS)?; 2]), "Name the objects that lack those marks"),
    ("isa-level-report=KIND", act!(|job, it| (job.options.x86.reports_needed_isa, job.options.x86.reports_used_isa) = it.choose(&ISA_REPORTS)?), "List each object's x86-64 levels: none, needed, used or all"),
    ("mark-plt", set!(x86.marks_plt = true), "Describe the PLT with DT_X86_64_PLT tags"),
    ("nomark-plt", set!(x86.marks_plt = false), ""),
    ("report-relative-reloc", set!(reports.relative_relocations = true), "List the relative dynamic relocations"),
    ("x86-64-baseline", flag!(x86.isa_needed |= GNU_PROPERTY_X86_ISA_1_BASELINE), ""),
    ("x86-64-v2", flag!(x86.isa_needed |= GNU_PROPERTY_X86_ISA_1_V2), "Mark it as needing this level; also v3 and v4"),
    ("x86-64-v3", flag!(x86.isa_needed |= GNU_PROPERTY_X86_ISA_1_V3), ""),
    ("x86-64-v4", flag!(x86.isa_needed |= GNU_PROPERTY_X86_ISA_1_V4), ""),
    // The loader reads one table of relocations either way.
    ("nocombreloc", IGNORE, ""),
    // These ask for what rcc does anyway.
    ("combreloc", IGNORE, ""), ("nocommon", IGNORE, ""), ("nounique", IGNORE, ""),
    ("nounique-symbol", IGNORE, ""), ("noextern-protected-data", IGNORE, ""), ("noindirect-extern-access", set!(dynamic.indirect_access = false), ""),
    ("call-nop=KIND", act!(|_, value| value.choose(&[("prefix-addr", ())])?), ""),
    ("common", REFUSE, ""), ("unique", REFUSE, ""), ("unique-symbol", REFUSE, ""), ("bndplt", REFUSE, ""),
    ("noreloc-overflow", REFUSE, ""), 
];

pub fn apply(job: &mut Job, given: &Value) -> Result<()> {
    let word = given.text()?;
    let (name, value) = word.split_at(word.find('=').map_or(word.len(), |at| at + 1));
    let is_it =
        |spelling: &str| if name.ends_with('=') { spelling.starts_with(name) } else { spelling == name };
    match KEYWORDS.iter().find(|(spelling, ..)| is_it(spelling)) {
        Some((spelling, action, _)) => {
            action.0(job, &given.with(&spelling[..name.trim_end_matches('=').len()], OsStr::new(value)))
        }
        None => {
            // Build systems probe for keywords, and rely on this being only a warning.
            job.unknown_keywords += 1;
            report::eprint(format!("{}: warning: -z {word} ignored\n", super::name()));
            Ok(())
        }
    }
}

pub fn manual_entries() -> impl Iterator<Item = Entry> {
    let documented = KEYWORDS.iter().filter(|(.., help)| !help.is_empty());
    documented.map(|&(name, _, help)| Entry { spellings: vec![format!("-z {name}")], help: help.into() })
}

pub fn help() -> String {
    manual_entries().map(|entry| help_line(&entry.spellings[0], &entry.help)).collect()
}
