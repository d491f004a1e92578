//! What flintc knows about a program's text: its files, places in them, its identifiers, and
//! messages that point at them.
//!
//! The crate knows no language, so SML, ML Basis files and the texts of both IRs share it.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod diagnostic;
mod files;
mod name;

pub use diagnostic::{Diagnostic, Severity};
pub use files::{Location, Origin, SourceFile, Sources, Span};
pub use name::Name;
