//! The text form of programs, which `docs/cps.md` specifies.
//!
//! Each line is one definition, label, statement or transfer. Printing a well-formed program as a
//! [file](Listing::as_file) and reading it gives the same program, up to ids, and with
//! its sites if they are [asked for](Listing::with_sites).

mod graphviz;
mod lexer;
mod listing;
mod parser;
mod print;
mod vocabulary;

use std::borrow::Cow;

use flint_ir::{Diagnostic, ParseError, Sources, Span};
use flint_source::SiteNotes;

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
    let file = sources.receive(&path.into(), text.into().into_owned(), Span::NONE);
    let outcome = file.and_then(|file| {
        let mut program = parser::parse(&lexer::lines(&file)?, file.span(0..0))?;
        program.sources = sources.clone();
        let notes = SiteNotes::read(&file, &mut program.sources)?;
        assign_sites(&mut program, notes);
        Ok(program)
    });
    outcome.map_err(|diagnostic| ParseError::new(*diagnostic, sources))
}

/// Gives the code the sites that the text has noted, or else its places in the text.
fn assign_sites(program: &mut Program, notes: Option<SiteNotes>) {
    for function in program.functions.values_mut() {
        if let Some(notes) = &notes {
            function.span = notes.site(function.span);
            function.map_sites(|place| notes.site(place));
        } else if !function.top_level {
            let scope = program.sources.function_scope(function.name);
            function.map_sites(|place| place.within(scope));
        }
    }
    for (object, notes) in program.statics.values_mut().zip(notes.iter().cycle()) {
        object.span = notes.site(object.span);
    }
}

type Reading<T> = Result<T, Box<Diagnostic>>;

fn fail<T>(span: Span, message: impl Into<String>) -> Reading<T> {
    Err(Box::new(Diagnostic::error(span, message)))
}
