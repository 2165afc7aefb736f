//! The error that a statement fails with, before it has a place.

/// Boxed so that a `Result` stays as small as its success case.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    message: String,
    hint: Option<String>,
    is_about_first_word: bool,
    ends_run: bool,
}

pub type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    pub fn new(message: std::fmt::Arguments) -> Self {
        Error(Box::new(Details {
            message: message.to_string(),
            hint: None,
            is_about_first_word: false,
            ends_run: false,
        }))
    }

    /// Adds what to do about it.
    pub fn with_hint(mut self, hint: impl Into<Option<String>>) -> Self {
        self.0.hint = hint.into();
        self
    }

    /// Notes that the statement's first word means nothing.
    pub fn about_first_word(mut self) -> Self {
        self.0.is_about_first_word = true;
        self
    }

    pub fn is_about_first_word(&self) -> bool {
        self.0.is_about_first_word
    }

    /// Notes that a limit was passed, so that going on would only take long or pass it again.
    pub fn ending_run(mut self) -> Self {
        self.0.ends_run = true;
        self
    }

    pub fn ends_run(&self) -> bool {
        self.0.ends_run
    }

    /// The same error in other words.
    pub fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        self.0.message = reword(&self.0.message);
        self
    }

    /// Adds what to do about it, unless that is said already.
    pub fn or_hint(mut self, hint: Option<String>) -> Self {
        self.0.hint = self.0.hint.or(hint);
        self
    }

    pub fn into_message_and_hint(self) -> (String, Option<String>) {
        (self.0.message, self.0.hint)
    }
}

/// Makes an [`Error`] from a format string.
macro_rules! error {
    ($($format:tt)*) => { $crate::error::Error::new(format_args!($($format)*)) };
}

/// Returns an [`Error`] made from a format string.
macro_rules! bail {
    ($($format:tt)*) => { return Err($crate::error::error!($($format)*)) };
}

/// Returns an [`Error`] unless a condition holds.
macro_rules! ensure {
    ($condition:expr, $($format:tt)*) => {
        if !$condition {
            $crate::error::bail!($($format)*);
        }
    };
}

/// Returns an [`Error`] that ends the run, unless a condition holds.
macro_rules! ensure_within_limit {
    ($condition:expr, $($format:tt)*) => {
        if !$condition {
            return Err($crate::error::error!($($format)*).ending_run());
        }
    };
}

pub(crate) use bail;
pub(crate) use ensure;
pub(crate) use ensure_within_limit;
pub(crate) use error;
