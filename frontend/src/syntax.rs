//! From files to syntax trees.
//!
//! [`load`] follows ML Basis files to the sources that they name, and parses those in parallel.
//! Parsing needs no environment: whatever depends on fixity is left to [`fixity`]. A declaration
//! with a syntax error becomes an [`ast::Damage`], and the rest of its file is parsed as usual.

pub(crate) mod ast;
pub(crate) mod embedded;
mod expectation;
mod extensions;
pub(crate) mod fixity;
mod lexer;
mod loader;
mod outline;
mod parser;
pub(crate) mod shelves;
mod token;

pub(crate) use expectation::Expectation;
pub(crate) use extensions::Extensions;
pub(crate) use lexer::{is_alphanumeric, is_identifier, is_symbolic};
pub(crate) use loader::{Store, list_files, load, path_variables};
pub use loader::{check_annotation, used_file};
pub use outline::SyntaxNode;
pub(crate) use outline::outline;
pub(crate) use parser::{higher_order, parse_program};

use flint_ir::{Diagnostic, Span};

/// The greatest height of a syntax tree. Later stages recurse on nesting, and this bounds their
/// stack.
pub(crate) const NESTING_LIMIT: u32 = 10_000;

/// A link in a chain such as `a + b + c` takes little stack, and makes no nesting in the IR. So it
/// takes this many to count as a level.
const LINKS_PER_LEVEL: u32 = 8;

type Parsed<T> = Result<T, Diagnostic>;

fn too_deep(span: Span) -> Diagnostic {
    let message = format!("this is nested more than {NESTING_LIMIT} levels deep, the limit");
    Diagnostic::error(span, message).with_note(format!(
        "{LINKS_PER_LEVEL} operands, operators or arguments in a row count as a level"
    ))
}
