//! What one invocation has to work with: the compilers, the libraries and the start files. Each is looked
//! for on first use, so that assembling a file looks for nothing.

mod compiler_options;
mod lasting;
pub mod probe;
pub mod specs;

use std::cell::OnceCell;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use rcc_runtime::Library;

use crate::args::shell::joined;
use crate::cc::parse::Invocation;
use crate::files::lookup::Lookup;
use crate::target::{Compiler, Dialect, FloatAbi, Libraries, Processor, System, Whereabouts};
use lasting::LastingFolder;

pub struct Toolchain<'a> {
    pub invocation: &'a Invocation,
    compilers: [OnceCell<Result<Compiler>>; 2],
    libraries: OnceCell<Libraries>,
    c_library: OnceCell<Option<Library>>,
    lasting: OnceCell<Result<LastingFolder>>,
}

/// A file that the link line names.
pub enum Located {
    OnDisk(PathBuf),
    /// One of rcc's start files, and the path that stands for it.
    BuiltIn(PathBuf, &'static [u8]),
}

/// How long a path must be good for.
#[derive(Clone, Copy)]
pub enum Need {
    /// rcc's own files stay in memory.
    ThisRun,
    /// The path is printed, so rcc's own files are written to disk.
    Lasting,
}

impl<'a> Toolchain<'a> {
    pub fn new(invocation: &'a Invocation) -> Self {
        let (libraries, c_library, lasting) = (OnceCell::new(), OnceCell::new(), OnceCell::new());
        Toolchain { invocation, compilers: Default::default(), libraries, c_library, lasting }
    }

    pub fn compiler(&self, dialect: Dialect) -> Result<&Compiler> {
        let find = || Compiler::find(self.invocation.target, self.invocation.get_vendor_triple(), dialect);
        borrowed(self.compilers[dialect as usize].get_or_init(find))
    }

    pub fn lasting_folder(&self) -> Result<&LastingFolder> {
        borrowed(self.lasting.get_or_init(LastingFolder::open))
    }

    pub fn get_multilib_directory(&self) -> Option<&str> {
        self.libraries().multilib.as_deref()
    }

    pub fn get_sysroot(&self) -> Option<&Path> {
        self.libraries().sysroot.as_deref()
    }

    /// What rcc finds by looking in directories, without asking the compiler.
    pub fn libraries(&self) -> &Libraries {
        self.libraries.get_or_init(|| {
            let Invocation { target, arm, sysroot, prefixes, dialect, switches, .. } = self.invocation;
            let whereabouts = Whereabouts {
                target: *target,
                sysroot: sysroot.as_deref(),
                prefixes,
                multilib: if target.is_linux() { None } else { arm.multilib(*target) },
                optimizes_size: switches.last_value("-O").is_some_and(|level| level == "s" || level == "z"),
            };
            Libraries::find(whereabouts, self.compiler(*dialect).ok())
        })
    }

    /// The library that `-lNAME` would find, in a `-L` folder or a usual one.
    pub fn find_library(&self, name: &str) -> Option<PathBuf> {
        find_library_in(&self.list_search_directories(), name)
    }

    fn list_search_directories(&self) -> Vec<PathBuf> {
        let named = self.invocation.switches.named(&["-L"]).map(|switch| PathBuf::from(&switch.value));
        named.chain(self.libraries().directories.iter().cloned()).collect()
    }

    /// The target's C library, if it is installed.
    pub fn c_library(&self) -> Option<Library> {
        *self.c_library.get_or_init(|| {
            let libc = self.find_c_library(&self.list_search_directories())?;
            Some(identify_c_library(self.invocation.target.system, &libc))
        })
    }

    /// The C library that the command line names, or else the first one in `directories`.
    pub fn find_c_library(&self, directories: &[PathBuf]) -> Option<PathBuf> {
        let is_libc = |name: &OsStr| name == "libc.a" || name.to_string_lossy().starts_with("libc.so");
        let named = self.invocation.files().find(|path| path.file_name().is_some_and(is_libc));
        named.map(PathBuf::from).or_else(|| find_library_in(directories, "c"))
    }

    /// Finds a start file or other support file: the user's, else rcc's own, else a library's.
    pub fn locate(&self, name: &OsStr, need: Need) -> Result<Option<Located>> {
        let multilib = self.get_multilib_directory().unwrap_or_default();
        let supplied = self.invocation.prefixes.iter().flat_map(|prefix| {
            [prefix.join(multilib).join(name), prefix.join(name), joined(prefix, name).into()]
        });
        if let Some(path) = supplied.into_iter().find(|path| path.is_present()) {
            return Ok(Some(Located::OnDisk(path)));
        }
        let in_library = || self.libraries().locate(name).map(Located::OnDisk);
        // A library's crt0.o also starts that library; rcc's is for when there is none.
        if name == "crt0.o"
            && let Some(located) = in_library()
        {
            return Ok(Some(located));
        }
        let is_linux = self.invocation.target.is_linux();
        let library = if is_linux { self.c_library().unwrap_or(Library::Absent) } else { Library::BareMetal };
        let own = self.get_own_start_file(&name.to_string_lossy(), library, need)?;
        Ok(own.map(|(path, bytes)| Located::BuiltIn(path, bytes)).or_else(in_library))
    }

    /// One of rcc's start files for `library`, with the path that stands for it.
    pub fn get_own_start_file(
        &self,
        name: &str,
        library: Library,
        need: Need,
    ) -> Result<Option<(PathBuf, &'static [u8])>> {
        let processor = self.get_start_file_variant();
        let Some(bytes) = rcc_runtime::start_file(processor, library, name) else { return Ok(None) };
        let path = match need {
            Need::Lasting => self
                .lasting_folder()?
                .start_file(name.as_ref(), rcc_runtime::start_files(processor, library))?,
            Need::ThisRun => PathBuf::from("/rcc").join(name),
        };
        Ok(Some((path, bytes)))
    }

    pub fn get_path_lifetime(&self) -> Need {
        if self.invocation.is_traced() { Need::Lasting } else { Need::ThisRun }
    }

    fn get_start_file_variant(&self) -> rcc_runtime::Processor {
        let Invocation { target, arm, .. } = self.invocation;
        match target.processor {
            Processor::I386 => rcc_runtime::Processor::I386,
            Processor::X86_64 => rcc_runtime::Processor::X86_64,
            Processor::Arm if !target.is_linux() && arm.is_thumb_only(*target) => {
                rcc_runtime::Processor::CortexM
            }
            Processor::Arm if target.is_linux() && arm.float_abi(*target) == FloatAbi::Hard => {
                rcc_runtime::Processor::ArmHardFloat
            }
            Processor::Arm => rcc_runtime::Processor::Arm,
        }
    }
}

fn find_library_in(directories: &[PathBuf], name: &str) -> Option<PathBuf> {
    let files = |directory: &PathBuf| ["a", "so"].map(|suffix| directory.join(format!("lib{name}.{suffix}")));
    directories.iter().flat_map(files).find(|path| path.is_present())
}

/// Which start files suit the C library at `libc`.
pub fn identify_c_library(system: System, libc: &Path) -> Library {
    match system {
        System::BareMetal => Library::BareMetal,
        System::Musl => Library::Musl,
        System::Glibc => {
            // The function is in this small archive for just as long as `_start` has to pass it.
            let archive = libc.with_file_name("libc_nonshared.a").read_if_present().unwrap_or_default();
            let is_old = memchr::memmem::find(&archive, b"__libc_csu_init").is_some();
            if is_old { Library::OldGlibc } else { Library::Glibc }
        }
    }
}

impl Located {
    pub fn into_path(self) -> PathBuf {
        let (Located::OnDisk(path) | Located::BuiltIn(path, _)) = self;
        path
    }
}

fn borrowed<T>(result: &Result<T>) -> Result<&T> {
    result.as_ref().map_err(|error| anyhow!("{error:#}"))
}
