//! The system's errors in the words of GNU's tools.

use std::fmt::Display;
use std::io::{self, ErrorKind};

/// An error's text, without the number that Rust adds to the system's.
pub fn cause(error: &(impl Display + ?Sized)) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_owned()
}

/// Whether a search may go on to its next candidate after this error. Any other one could hide the right file.
pub fn is_absent(error: &io::Error) -> bool {
    use ErrorKind::{InvalidFilename, InvalidInput, IsADirectory, NotADirectory, NotFound, PermissionDenied};
    matches!(
        error.kind(),
        NotFound | NotADirectory | IsADirectory | PermissionDenied | InvalidFilename | InvalidInput
    )
}
