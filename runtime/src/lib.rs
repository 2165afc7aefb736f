//! The start files: the code that runs before `main` and after it, as ELF objects.
//!
//! Their sources are in one folder for each processor, and `build.rs` says which source becomes which file.

mod platform;

pub use platform::{Library, Processor};

/// The object called `name`, such as `crt1.o`, if the platform has one.
pub fn start_file(processor: Processor, library: Library, name: &str) -> Option<&'static [u8]> {
    start_files(processor, library).iter().find(|(known, _)| *known == name).map(|&(_, bytes)| bytes)
}

/// Each of a platform's objects, with its name.
pub fn start_files(processor: Processor, library: Library) -> &'static [(&'static str, &'static [u8])] {
    include!(concat!(env!("OUT_DIR"), "/start_files.rs"))
}
