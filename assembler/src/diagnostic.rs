//! Errors and warnings, as data for the caller to print.

use std::fmt;
use std::path::PathBuf;

/// After an error there is no object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Warning,
    Error,
}

/// A line of a source file, as the user knows it: after `# N "file"` markers are applied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: PathBuf,
    pub line: u32,
}

/// How the assembler came to be reading a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Macro(Place),
    Include(Place),
}

/// One message. It displays in GNU as's form.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    /// Absent when the fault is in the options or in the file as a whole.
    pub place: Option<Place>,
    pub message: String,
    /// The macro calls and includes that led to `place`, innermost first.
    pub origins: Vec<Origin>,
    /// What to do about it, where the assembler can tell.
    pub hint: Option<String>,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)
    }
}

/// Prints GNU as's form, `file:line: Error: message`, and then a line for each origin.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{place}: ")?;
        }
        write!(f, "{:?}: {}", self.severity, self.message)?;
        self.origins.iter().try_for_each(|origin| match origin {
            Origin::Macro(place) => write!(f, "\n{place}:  Info: macro invoked from here"),
            Origin::Include(place) => write!(f, "\n{place}:  Info: included from here"),
        })
    }
}
