//! What flintc knows about a program's text: its files, places in them, its identifiers, and
//! messages that point at them.
//!
//! It parses nothing. Files of every kind share its reader and its idea of a line.

#![forbid(unsafe_code)]
#![warn(missing_docs, unnameable_types)]

mod attribute;
mod diagnostic;
mod directive;
mod files;
mod kind;
mod name;
mod notes;
mod quoting;
mod reading;
mod site;
mod span;

pub use attribute::Attributes;
pub use diagnostic::{Diagnostic, Fix, Severity};
pub use directive::LineDirective;
pub use files::{Location, Origin, SourceFile, Sources, is_script, without_mark};
pub use kind::FileKind;
pub use name::Name;
pub use notes::SiteNotes;
pub use quoting::{quoted, unquote};
pub use site::{Frame, Relocation, Scope};
pub use span::Span;
