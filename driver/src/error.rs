//! Why a compilation stopped.

use std::path::Path;
use std::{fmt, io};

use flint_frontend::Outcome;
use flint_ir::{Diagnostic, ParseError, Sources, Span};

/// Why a compilation stopped. It displays as the command line would show it.
#[non_exhaustive]
pub enum Error {
    /// The program is wrong, cannot be read, or is beyond a stated limit.
    #[non_exhaustive]
    Refused {
        /// At least one error, and the warnings among them.
        diagnostics: Vec<Diagnostic>,
        /// The files that they point into.
        sources: Sources,
    },
    /// A step of the compiler is wrong.
    Bug(Box<Bug>),
    /// The system or an [`Observer`](crate::Observer) failed.
    Io(io::Error),
}

/// A step that panicked, broke the rules of its IR, or changed what the program does.
#[derive(Debug)]
#[non_exhaustive]
pub struct Bug {
    /// The name of the step.
    pub step: &'static str,
    /// What it did, with the step's name in the headline.
    pub diagnostic: Diagnostic,
    /// The files that the diagnostic points into.
    pub sources: Sources,
    /// The step's input as IR text, if it was kept. Verifying and validating keep it.
    pub input: Option<String>,
}

impl Bug {
    /// Which pass did what, without the particulars.
    pub(crate) fn headline(&self) -> &str {
        let message = &self.diagnostic.message;
        message.split_once(": ").map_or(message, |(headline, _)| headline)
    }
}

impl Error {
    pub(crate) fn refused(diagnostic: Diagnostic, sources: &Sources) -> Self {
        Self::Refused { diagnostics: vec![diagnostic], sources: sources.clone() }
    }

    /// A refusal that is about no place in the source.
    pub(crate) fn message(message: impl Into<String>) -> Self {
        Self::refused(Diagnostic::error(Span::NONE, message), &Sources::default())
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<Box<Outcome>> for Error {
    fn from(outcome: Box<Outcome>) -> Self {
        Self::Refused { diagnostics: outcome.diagnostics, sources: outcome.sources }
    }
}

impl From<ParseError> for Error {
    fn from(error: ParseError) -> Self {
        Self::refused(*error.diagnostic, &error.sources)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused { diagnostics, sources } => diagnostics
                .iter()
                .try_for_each(|diagnostic| formatter.write_str(&diagnostic.render(sources, false))),
            Self::Bug(bug) => formatter.write_str(&bug.diagnostic.render(&bug.sources, false)),
            Self::Io(error) => error.fmt(formatter),
        }
    }
}

/// The same as `Display`, so that `?` in `main` and `unwrap` in a test show something readable.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}

pub(crate) fn cannot_write(path: &Path, error: &io::Error) -> io::Error {
    io::Error::other(format!("cannot write `{}`: {}", path.display(), describe(error)))
}

/// The system's words for an error, without its number.
pub(crate) fn describe(error: &io::Error) -> String {
    error.raw_os_error().map_or_else(|| error.to_string(), |code| flint_ir::Errno(code).to_string())
}
