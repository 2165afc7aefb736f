//! Errors and warnings, as data for the caller to print.

use std::fmt::{self, Display};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::options::Reaction;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// Something the user asked to be told, such as a removed section.
    Note,
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// The object and function around `place`, as in ``main.o: in function `main'``.
    pub context: Option<String>,
    /// A file, `file:line` or `file:(section+offset)`.
    pub place: Option<String>,
    pub message: String,
    /// What to do about it, where the linker can tell.
    pub hint: Option<String>,
}

/// A fault after which the link cannot go on. It is boxed to keep results small.
pub type Error = Box<Diagnostic>;
pub type Result<T> = std::result::Result<T, Error>;

impl Diagnostic {
    pub fn new(severity: Severity, message: impl Display) -> Error {
        Box::new(Self { severity, context: None, place: None, message: message.to_string(), hint: None })
    }

    /// Names the place, unless a more exact one is named already.
    pub fn at(mut self: Box<Self>, place: impl Display) -> Error {
        self.place.get_or_insert_with(|| place.to_string());
        self
    }

    pub fn with_hint(mut self: Box<Self>, hint: impl Display) -> Error {
        self.hint = Some(hint.to_string());
        self
    }
}

impl From<rcc_elf::Error> for Error {
    #[cold]
    fn from(fault: rcc_elf::Error) -> Self {
        Diagnostic::new(Severity::Error, fault)
    }
}

/// Prints GNU ld's form, without the program's name.
impl Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(context) = &self.context {
            writeln!(f, "{context}:")?;
        }
        if let Some(place) = &self.place {
            write!(f, "{place}: ")?;
        }
        if self.severity == Severity::Warning {
            f.write_str("warning: ")?;
        }
        f.write_str(&self.message)
    }
}

macro_rules! error {
    ($($text:tt)*) => {
        $crate::diagnostic::Diagnostic::new($crate::diagnostic::Severity::Error, format_args!($($text)*))
    };
}

macro_rules! warning {
    ($($text:tt)*) => {
        $crate::diagnostic::Diagnostic::new($crate::diagnostic::Severity::Warning, format_args!($($text)*))
    };
}

macro_rules! note {
    ($($text:tt)*) => {
        $crate::diagnostic::Diagnostic::new($crate::diagnostic::Severity::Note, format_args!($($text)*))
    };
}

pub(crate) use error;
pub(crate) use note;
pub(crate) use warning;

/// Collects the diagnostics after which the link goes on. Parallel work returns its faults instead of
/// adding them here, so that their order does not depend on timing.
#[derive(Default)]
pub(crate) struct Log(Mutex<Vec<Diagnostic>>);

impl Log {
    fn entries(&self) -> MutexGuard<'_, Vec<Diagnostic>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[expect(clippy::boxed_local, reason = "diagnostics are built boxed")]
    pub fn add(&self, diagnostic: Error) {
        self.entries().push(*diagnostic);
    }

    pub fn react(&self, reaction: Reaction, mut diagnostic: Error) {
        diagnostic.severity = match reaction {
            Reaction::Ignore => return,
            Reaction::Warn => Severity::Warning,
            Reaction::Fail => Severity::Error,
        };
        self.add(diagnostic);
    }

    pub fn has(&self, severity: Severity) -> bool {
        self.entries().iter().any(|diagnostic| diagnostic.severity == severity)
    }

    pub fn len(&self) -> usize {
        self.entries().len()
    }

    /// Forgets what was said since the log had this length.
    pub fn truncate(&self, len: usize) {
        self.entries().truncate(len);
    }

    pub fn take(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.entries())
    }
}
