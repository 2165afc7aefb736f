//! The symbol versions by which glibc says that its loader has a feature. An output that requires one is refused by an
//! older loader, which would otherwise run it wrongly.

use super::{Synthetic, Tables};
use crate::arch::Slot;
use crate::diagnostic::warning;
use crate::ids::LibraryId;
use crate::program::Program;
use crate::resolve::bind::Place;
use crate::scan::Needs;
use crate::target::Emulation;

const DT_RELR: &str = "GLIBC_ABI_DT_RELR";
const DT_X86_64_PLT: &str = "GLIBC_ABI_DT_X86_64_PLT";
/// The first release that ignores the addends which `-z mark-plt` gives to PLT relocations.
const IGNORES_PLT_ADDENDS: &str = "GLIBC_2.36";
/// These say that `___tls_get_addr` and TLS descriptors preserve the registers that they must.
const GNU_TLS: &str = "GLIBC_ABI_GNU_TLS";
const GNU2_TLS: &str = "GLIBC_ABI_GNU2_TLS";

fn find_glibc(program: &Program) -> Option<LibraryId> {
    program.resolution.needed.iter().copied().find(|&id| {
        let library = &program.inputs.libraries[id];
        library.soname.starts_with(b"libc.so.")
            && library.defines_version(|name| name.starts_with(b"GLIBC_2."))
    })
}

/// Whether `-z pack-relative-relocs` is given, and the C library is not known to lack `DT_RELR`.
pub fn may_pack_relocations(program: &Program) -> bool {
    if !program.options.dynamic.pack_relative {
        return false;
    }
    let Some(library) = find_glibc(program).map(|id| &program.inputs.libraries[id]) else { return true };
    let is_supported = library.defines_version(|name| name == DT_RELR);
    if !is_supported {
        program.log.add(warning!(
            "-z pack-relative-relocs has no effect: {} lacks {DT_RELR}",
            library.path.display()
        ));
    }
    is_supported
}

pub fn is_plt_marked(program: &Program) -> bool {
    program.options.x86.marks_plt && program.inputs.emulation == Emulation::X86_64
}

pub fn list_required_versions(program: &Program, tables: &Tables) -> Vec<(LibraryId, &'static str)> {
    let Some(glibc) = find_glibc(program) else { return Vec::new() };
    let is_defined = |version: &str| program.inputs.libraries[glibc].defines_version(|name| name == version);
    let options = &program.options.x86;
    let mut versions = Vec::new();
    if !tables.relocations.packed.is_empty() {
        versions.push(DT_RELR);
    }
    if is_plt_marked(program) && tables.has(program, Synthetic::Plt) {
        versions.push(if is_defined(DT_X86_64_PLT) { DT_X86_64_PLT } else { IGNORES_PLT_ADDENDS });
    }
    if program.inputs.emulation == Emulation::I386 {
        let calls_tls_get_addr = program
            .find(b"___tls_get_addr")
            .is_some_and(|binding| matches!(binding.place, Place::Library(_) | Place::Undefined));
        if calls_tls_get_addr && options.gnu_tls_tag.unwrap_or_else(|| is_defined(GNU_TLS)) {
            versions.push(GNU_TLS);
        }
    }
    if matches!(program.inputs.emulation, Emulation::I386 | Emulation::X86_64) {
        let has_descriptors =
            tables.slots.all.iter().any(|slots| slots.needs.contains(Needs::slot(Slot::TlsDescriptor)));
        if has_descriptors && options.gnu2_tls_tag.unwrap_or_else(|| is_defined(GNU2_TLS)) {
            versions.push(GNU2_TLS);
        }
    }
    versions.into_iter().map(|version| (glibc, version)).collect()
}
