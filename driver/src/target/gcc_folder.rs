//! Finds the folder of an installed gcc that holds libgcc and its relatives.

use std::path::{Path, PathBuf};

use super::{Compiler, Family, Processor, System, Target};
use crate::files::lookup::Lookup;

/// A folder `PREFIX/lib/gcc/TRIPLE/VERSION`.
pub struct GccFolder {
    pub path: PathBuf,
    pub prefix: PathBuf,
    /// The target's name as this gcc spells it.
    pub triple: String,
    pub version: String,
}

impl GccFolder {
    /// Prefers the folder of `compiler` itself, and then the newest.
    pub fn find(target: Target, compiler: Option<&Compiler>) -> Option<GccFolder> {
        let gcc = compiler.filter(|compiler| compiler.family == Family::Gcc);
        // clang too prefers a gcc that is installed beside it.
        let own_prefix = compiler.and_then(|compiler| compiler.real_path.parent()?.parent());
        let own_name = gcc.map(Compiler::real_name).unwrap_or_default();
        let rank = |folder: &GccFolder| {
            let numbers: Vec<u32> = folder.version.split('.').map_while(|part| part.parse().ok()).collect();
            let is_own = numbers.first().is_some_and(|major| own_name.ends_with(&format!("-{major}")));
            (folder.has_c_library_of(target), own_name.starts_with(&folder.triple), is_own, numbers)
        };
        let find_under = |prefix| GccFolder::all_under(prefix, target).into_iter().max_by_key(rank);
        let system_prefix = Path::new("/usr");
        let own = own_prefix.filter(|&prefix| prefix != system_prefix).and_then(find_under);
        let has_multilib =
            |own: &GccFolder| !own.is_multilib_for(target) || own.path.join("32").is_directory();
        own.filter(has_multilib).or_else(|| find_under(system_prefix))
    }

    /// The root that a relocatable toolchain keeps its C library under.
    pub fn find_sysroot(&self) -> Option<PathBuf> {
        if self.prefix == Path::new("/usr") {
            return None;
        }
        let candidates = ["sysroot", "libc"].map(|name| self.prefix.join(&self.triple).join(name));
        candidates.into_iter().find(|root| root.is_directory())
    }

    /// Whether this is a gcc for x86-64 that serves i386, whose libraries it keeps in subfolders.
    pub fn is_multilib_for(&self, target: Target) -> bool {
        target.processor == Processor::I386 && self.triple.starts_with("x86_64")
    }

    pub fn has_c_library_of(&self, target: Target) -> bool {
        self.triple.contains("musl") == (target.system == System::Musl)
    }

    fn all_under(prefix: &Path, target: Target) -> Vec<GccFolder> {
        let mut found = Vec::new();
        for parent in ["lib/gcc", "lib/gcc-cross", "lib64/gcc"].map(|parent| prefix.join(parent)) {
            for triple in entries(&parent).filter(|triple| serves(triple, target)) {
                for version in entries(&parent.join(&triple)) {
                    let path = parent.join(&triple).join(&version);
                    if path.join("libgcc.a").is_present() {
                        found.push(GccFolder {
                            path,
                            prefix: prefix.into(),
                            triple: triple.clone(),
                            version,
                        });
                    }
                }
            }
            if !found.is_empty() {
                break;
            }
        }
        found
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = String> + use<> {
    folder.list_entries().into_iter().filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()))
}

/// A gcc for glibc also serves musl, and one for x86-64 serves i386.
fn serves(triple: &str, target: Target) -> bool {
    triple.parse::<Target>().is_ok_and(|own| {
        let is_multilib = (own.processor, target.processor) == (Processor::X86_64, Processor::I386);
        own.is_linux() == target.is_linux() && (own.processor == target.processor || is_multilib)
    })
}
