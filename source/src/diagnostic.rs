//! The user's mistakes, as values. SML and IR text report theirs in the same form.

mod render;

use crate::Span;

/// Whether a diagnostic stops the build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// The program is compiled all the same.
    Warning,
    /// The program is refused.
    Error,
}

/// A message about the user's program.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it stops the build.
    pub severity: Severity,
    /// The headline.
    pub message: String,
    /// The place that it is about, or [`Span::NONE`].
    pub span: Span,
    /// Words to show under marked places. A label at `span` itself captions the main mark.
    pub labels: Vec<(Span, String)>,
    /// Further facts, shown below the source.
    pub notes: Vec<String>,
    /// What the user might do about it.
    pub help: Option<String>,
    /// A change to the text that would answer it, for an editor to offer.
    pub fix: Option<Box<Fix>>,
}

/// A change to the program's text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fix {
    /// What it does, in the imperative.
    pub title: String,
    /// Each place, and the text to put there. They are in order, and none overlaps another.
    pub edits: Vec<(Span, String)>,
}

impl Diagnostic {
    /// An error at `span`.
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        let (labels, notes, help, fix) = Default::default();
        Self { severity: Severity::Error, message: message.into(), span, labels, notes, help, fix }
    }

    /// A warning at `span`.
    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    /// Marks `span` and captions it.
    #[must_use]
    pub fn with_label(mut self, span: Span, caption: impl Into<String>) -> Self {
        self.labels.push((span, caption.into()));
        self
    }

    /// Adds a note.
    #[must_use]
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Says what the user might do.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Offers a change to the text.
    #[must_use]
    pub fn with_fix(mut self, title: impl Into<String>, edits: Vec<(Span, String)>) -> Self {
        self.fix = Some(Box::new(Fix { title: title.into(), edits }));
        self
    }

    /// Whether this stops the build.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
