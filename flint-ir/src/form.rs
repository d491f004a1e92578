//! What the two IRs have in common, so that one runner and one set of laws serve both.

use std::fmt::Display;

use crate::world::World;
use crate::{Diagnostic, Ending, ParseError, PrintOptions, Program, Sources, interpreter};

/// A whole program in some IR: a [`Program`], or one in CPS. It displays as IR text.
pub trait Form: Clone + Display + Send + Sync + 'static {
    /// The extension of a file of its text.
    const EXTENSION: &'static str;

    /// Reads IR text.
    ///
    /// # Errors
    ///
    /// If it is not a well-formed program.
    fn from_text(text: &str) -> Result<Self, ParseError>;

    /// The whole program, as a file would hold it.
    fn to_text(&self, has_sites: bool) -> String;

    /// Runs the IR's checker.
    ///
    /// # Errors
    ///
    /// The first rule that is broken.
    fn check(&self) -> Result<(), Diagnostic>;

    /// The files that its spans point into.
    fn sources(&self) -> &Sources;

    /// The number of terms, or of statements and transfers.
    fn size(&self) -> usize;

    /// Runs a program that has been checked, on behalf of an [`Interpreter`](crate::Interpreter).
    fn execute(&self, world: &mut World<'_>) -> Ending;

    /// A small, well-formed program for which `is_interesting` holds, as it does for this one.
    #[must_use]
    fn reduce(self, is_interesting: &mut dyn FnMut(&Self) -> bool) -> Self;
}

impl Form for Program {
    const EXTENSION: &'static str = "flint";

    fn from_text(text: &str) -> Result<Self, ParseError> {
        crate::parse_and_check("<text>", text.as_bytes().to_vec())
    }

    fn to_text(&self, has_sites: bool) -> String {
        self.display(&PrintOptions::default().with_version(true).with_sites(has_sites)).to_string()
    }

    fn check(&self) -> Result<(), Diagnostic> {
        crate::check(self)
    }

    fn sources(&self) -> &Sources {
        &self.sources
    }

    fn size(&self) -> usize {
        self.size()
    }

    fn execute(&self, world: &mut World<'_>) -> Ending {
        interpreter::execute(self, world)
    }

    fn reduce(self, is_interesting: &mut dyn FnMut(&Self) -> bool) -> Self {
        crate::reduce(self, is_interesting)
    }
}
