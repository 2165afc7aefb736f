//! The logic of rcc's tools for finished objects and programs. It prints nothing and opens no files.

pub mod compare;
pub mod copy;
pub mod dump;
pub mod elf;
pub mod image;
mod lines;
mod names;
pub mod nm;
pub mod size;
pub mod system_calls;
mod text;
