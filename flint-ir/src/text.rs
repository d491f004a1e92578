//! The text form of programs, which `docs/ir.md` specifies.
//!
//! ```text
//! data list a = nil | cons(a, list a)
//!
//! fn sum(items: list int, total: int) -> int =
//!   switch items {
//!   | nil => return total
//!   | cons(head, rest) =>
//!     let next = add_checked[int](total, head)
//!     sum(rest, next)
//!   }
//! ```
//!
//! A body ends with its tail, so it needs no brackets, and indentation means nothing. Reading has
//! three stages: `lexer`, `parser`, and `resolver`, which binds names and works out the types that
//! the text leaves out. Printing a well-typed program and reading it gives the same program, up to
//! ids, and with its sites if they are [asked for](PrintOptions::sites).

mod labels;
mod lexer;
mod parser;
mod printer;
mod resolver;
mod rules;
mod selection;
mod syntax;
mod type_printer;
mod type_resolver;

use std::borrow::Cow;
use std::fmt;

use flint_source::SiteNotes;

pub use self::printer::PrintOptions;
pub(crate) use self::rules::RuleText;
pub(crate) use self::type_resolver::infer_arguments;
use crate::check::{TermSpans, check_with_spans};
use crate::{Diagnostic, Name, Program, SourceFile, Sources, Span};

/// The version of the text form, which a file may state in its first line.
const VERSION: u32 = 1;

/// How deep bodies, operands and types may nest in IR text. Every pass recurses on nesting.
pub const NESTING_LIMIT: usize = 10_000;

/// Reads IR text. The program may still be ill typed: [`check`](crate::check) decides that.
///
/// ```
/// let program = flint_ir::parse("let two = add(1, 1)  return two")?;
/// assert_eq!(program.to_string(), "let two = add[int](1, 1)\nreturn two\n");
/// # Ok::<(), flint_ir::ParseError>(())
/// ```
///
/// # Errors
///
/// At the first mistake of syntax, unknown name, or type that cannot be worked out.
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
    read(path.into(), text.into(), |_, _| Ok(()))
}

/// As [`parse_file`], and then [checks](crate::check) the program. An error marks the very term
/// that is ill typed, where the checker alone may know only the nearest variable.
///
/// # Errors
///
/// As for [`parse`], and at the first term that is ill typed.
pub fn parse_and_check(
    path: impl Into<String>,
    text: impl Into<Cow<'static, [u8]>>,
) -> Result<Program, ParseError> {
    read(path.into(), text.into(), check_with_spans)
}

type Inspection = fn(&Program, &TermSpans) -> Reading<()>;

fn read(
    path: String,
    text: Cow<'static, [u8]>,
    inspect: Inspection,
) -> Result<Program, ParseError> {
    let mut sources = Sources::default();
    let file = sources.receive(&path, text.into_owned(), Span::NONE);
    let outcome = file.and_then(|file| read_on_deep_stack(&file, &sources, inspect));
    outcome.map_err(|diagnostic| ParseError { diagnostic, sources })
}

/// The error is boxed to keep the frames of the recursive descent small.
type Reading<T> = Result<T, Box<Diagnostic>>;

fn fail<T>(span: Span, message: impl Into<String>) -> Reading<T> {
    Err(Box::new(Diagnostic::error(span, message)))
}

fn unknown<T>(
    name: lexer::Identifier,
    message: String,
    known: impl Iterator<Item = Name>,
) -> Reading<T> {
    let mut error = Diagnostic::error(name.span, message);
    error.help = name.spelling.nearest(known).map(|other| format!("did you mean `{other}`?"));
    Err(Box::new(error))
}

/// The caller's stack may be as small as a test's.
fn read_on_deep_stack(
    file: &SourceFile,
    sources: &Sources,
    inspect: Inspection,
) -> Reading<Program> {
    let read = || {
        let syntax = parser::parse(&lexer::tokens(file)?)?;
        let (mut program, spans) = resolver::resolve(&syntax, file.text().len())?;
        inspect(&program, &spans)?;
        program.sources = sources.clone();
        match SiteNotes::read(file, &mut program.sources)? {
            Some(notes) => program.map_sites(|place| notes.site(place)),
            None => program.assign_scopes(|_| true),
        }
        Ok(program)
    };
    crate::on_deep_stack(read)
        .unwrap_or_else(|error| fail(Span::NONE, format!("cannot start a thread: {error}")))
}

/// A mistake in IR text. It displays as `FILE:LINE:COLUMN: MESSAGE`.
#[derive(Clone)]
#[non_exhaustive]
pub struct ParseError {
    /// What is wrong, and where.
    pub diagnostic: Box<Diagnostic>,
    /// The text that the diagnostic points into.
    pub sources: Sources,
}

impl ParseError {
    /// A mistake in the text of any IR.
    pub fn new(diagnostic: Diagnostic, sources: Sources) -> Self {
        Self { diagnostic: Box::new(diagnostic), sources }
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = self.sources.locate(self.diagnostic.span) {
            write!(formatter, "{location}: ")?;
        }
        formatter.write_str(&self.diagnostic.message)
    }
}

impl fmt::Debug for ParseError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for ParseError {}

/// "1 field", "2 fields".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
