//! What rcc's assembler, linker and tools share.

mod cause;
pub mod ids;
pub mod pasted;
pub mod prefetch;
pub mod threads;

pub use cause::{cause, is_absent};
