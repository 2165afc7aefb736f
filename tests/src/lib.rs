//! What the test runner and the benchmark share.

pub mod compare;
pub mod images;
pub mod scripts;
