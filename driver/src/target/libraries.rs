//! The directories that a target's libraries are in.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::gcc_folder::GccFolder;
use super::{Compiler, Processor, System, Target};
use crate::files::lookup::Lookup;

/// What the command line says about where to look.
pub struct Whereabouts<'a> {
    pub target: Target,
    pub sysroot: Option<&'a Path>,
    /// From `-B`.
    pub prefixes: &'a [PathBuf],
    /// The bare-metal libraries' subfolder.
    pub multilib: Option<String>,
    /// `-Os` and `-Oz` select a multilib of their own, where there is one.
    pub optimizes_size: bool,
}

pub struct Libraries {
    pub gcc: Option<GccFolder>,
    /// Those that exist, in the order of search.
    pub directories: Vec<PathBuf>,
    /// The one that is named, or else the toolchain's own.
    pub sysroot: Option<PathBuf>,
    pub multilib: Option<String>,
}

impl Libraries {
    pub fn find(whereabouts: Whereabouts, compiler: Option<&Compiler>) -> Libraries {
        let Whereabouts { target, sysroot, prefixes, mut multilib, optimizes_size } = whereabouts;
        let gcc = GccFolder::find(target, compiler);
        let own_sysroot =
            gcc.as_ref().filter(|gcc| gcc.has_c_library_of(target)).and_then(GccFolder::find_sysroot);
        let effective_sysroot = sysroot.map(PathBuf::from).or(own_sysroot);
        if optimizes_size && !target.is_linux() {
            let for_size = multilib.as_ref().map_or("space".into(), |multilib| format!("{multilib}/space"));
            if gcc.as_ref().is_some_and(|gcc| gcc.path.join(&for_size).is_directory()) {
                multilib = Some(for_size);
            }
        }
        let mut directories = prefixes.to_vec();
        // As in gcc, LIBRARY_PATH is for the machine's own libraries and not for a cross build's.
        if target.is_native() {
            let list = env::var_os("LIBRARY_PATH").filter(|list| !list.is_empty());
            let listed = Vec::from_iter(list.iter().flat_map(env::split_paths));
            directories.extend(listed.iter().map(|directory| directory.join(target.multiarch())));
            directories.extend(listed);
        }
        if let Some(gcc) = &gcc {
            directories.push(if gcc.is_multilib_for(target) {
                gcc.path.join("32")
            } else {
                gcc.path.clone()
            });
        }
        if sysroot.is_none() {
            directories.extend(toolchain_folders(target, gcc.as_ref()));
        }
        directories.extend(system_folders(target, effective_sysroot.as_deref()));
        if let Some(multilib) = &multilib {
            directories = directories
                .iter()
                .map(|directory| directory.join(multilib))
                .chain(directories.clone())
                .collect();
        }
        directories.retain(|directory| directory.is_directory());
        Libraries { gcc, directories, sysroot: effective_sysroot, multilib }
    }

    /// The first file or directory of that name.
    pub fn locate(&self, name: impl AsRef<OsStr>) -> Option<PathBuf> {
        self.directories.iter().map(|directory| directory.join(name.as_ref())).find(|path| path.is_present())
    }
}

/// Where a toolchain keeps the libraries that came with it.
fn toolchain_folders(target: Target, gcc: Option<&GccFolder>) -> Vec<PathBuf> {
    let usr = Path::new("/usr");
    let mut directories = Vec::new();
    if let Some(gcc) = gcc.filter(|gcc| gcc.has_c_library_of(target)) {
        let own = gcc.prefix.join(&gcc.triple);
        directories.push(own.join(if gcc.is_multilib_for(target) { "lib32" } else { "lib" }));
        if gcc.prefix != usr {
            directories.extend(word_size_folder(target).map(|name| gcc.prefix.join(name)));
        }
    }
    // Debian's cross libraries can be installed without their compiler.
    let cross =
        if target.is_linux() { usr.to_owned() } else { usr.join("lib") }.join(target.to_string()).join("lib");
    if !directories.contains(&cross) && (target.is_linux() || gcc.is_none_or(|gcc| gcc.prefix == usr)) {
        directories.push(cross);
    }
    directories
}

fn system_folders(target: Target, sysroot: Option<&Path>) -> Vec<PathBuf> {
    let mut names = Vec::new();
    if target.is_linux() {
        names.push(format!("lib/{}", target.multiarch()));
    }
    let is_host_library = || Target::detect_host().is_ok_and(|host| host.system == target.system);
    if sysroot.is_some() || target.is_native() && is_host_library() {
        names.extend(word_size_folder(target).map(String::from));
        names.push("lib".into());
    } else if target.system == System::Musl && Processor::HOST == Some(target.processor) {
        names.extend(["lib/musl/lib".into(), "local/musl/lib".into()]);
    }
    let root = sysroot.unwrap_or(Path::new("/"));
    names.iter().flat_map(|name| [root.join(name), root.join("usr").join(name)]).collect()
}

fn word_size_folder(target: Target) -> Option<&'static str> {
    match target.processor {
        Processor::I386 => Some("lib32"),
        Processor::X86_64 => Some("lib64"),
        Processor::Arm => None,
    }
}
