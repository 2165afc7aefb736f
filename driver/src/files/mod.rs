//! Reading inputs and writing outputs, so that no run leaves a wrong or half-written file.

mod attributes;
pub mod depfile;
pub mod input;
pub mod lookup;
pub mod output;
pub mod protected;
pub mod truncation;

pub use protected::Identity;
