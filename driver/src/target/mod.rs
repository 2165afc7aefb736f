//! The systems that rcc builds for, and where their libraries and compilers are.
//!
//! Everything is found by looking in folders. Nothing here starts a process.

mod arm;
mod compiler;
mod gcc_folder;
mod host;
mod libraries;
mod triple;

pub use arm::{ArmChoice, FloatAbi};
pub use compiler::{Compiler, Dialect, Family};
pub use libraries::{Libraries, Whereabouts};
pub use triple::{Package, Processor, System, Target};
