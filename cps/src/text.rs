//! The text form of programs, which `docs/cps.md` specifies.
//!
//! Each line is one definition, label, statement or transfer. Printing a well-formed program as a
//! [file](Listing::as_file) and reading it gives the same program, up to ids and spans.

mod graphviz;
mod lexer;
mod listing;
mod parser;
mod print;
mod vocabulary;

use std::borrow::Cow;

use flint_ir::{Diagnostic, ParseError, Sources, Span};

pub use self::listing::Listing;
pub(crate) use self::print::Printer;
use crate::Program;

/// The version of the text form, which a file may state in its first line.
const VERSION: u32 = 1;

/// Reads and [checks](crate::check) CPS text.
///
/// ```
/// let text = "chunk main()\n    sys.exit(3)\n    unreachable\n";
/// assert_eq!(flint_cps::parse(text)?.to_string(), text);
/// # Ok::<(), flint_ir::ParseError>(())
/// ```
///
/// # Errors
///
/// At the first mistake of syntax, unknown name, or fault that the checker finds.
pub fn parse(text: &str) -> Result<Program, ParseError> {
    parse_file("<text>", text.as_bytes().to_vec())
}

/// As [`parse`], for the contents of a file that messages call `path`.
///
/// # Errors
///
/// As for [`parse`].
pub fn parse_file(
    path: impl Into<String>,
    text: impl Into<Cow<'static, [u8]>>,
) -> Result<Program, ParseError> {
    let mut sources = Sources::default();
    let outcome = sources
        .receive(&path.into(), text.into().into_owned(), Span::NONE)
        .and_then(|file| parser::parse(&lexer::lines(&file)?, file.span(0..0)));
    match outcome {
        Ok(program) => Ok(Program { sources, ..program }),
        Err(diagnostic) => Err(ParseError::new(*diagnostic, sources)),
    }
}

type Reading<T> = Result<T, Box<Diagnostic>>;

fn fail<T>(span: Span, message: impl Into<String>) -> Reading<T> {
    Err(Box::new(Diagnostic::error(span, message)))
}
