//! Generates Standard ML lexers and parsers from ML-Lex and ML-Yacc specifications.
//!
//! The output has the interfaces that the two manuals describe, and asks nothing of its compiler
//! but the Basis Library and, for a parser, any `mlyacc-lib`. Each piece of the user's code in it
//! follows a `(*#line*)` directive, so the compiler's messages point into the specification.
//!
//! The crate reads and writes no files, and does not parse the SML that it copies.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod lex;
mod scanner;
mod writer;
mod yacc;

use flint_source::{Diagnostic, SourceFile};

/// One of the two tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generator {
    /// Makes `X.lex.sml` from `X.lex`.
    Lex(FirstPosition),
    /// Makes `X.grm.sig` and `X.grm.sml` from `X.grm`.
    Yacc,
}

/// The `yypos` of the first character of a lexer's input. Programs work out columns from it, so it
/// must be what their authors saw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FirstPosition {
    /// As in MLton's `mllex`.
    #[default]
    Zero,
    /// As in the manual, and in SML/NJ's `ml-lex`.
    Two,
}

impl Generator {
    /// Translates the specification in `file`.
    pub fn run(self, file: &SourceFile) -> Generated {
        let mut generated = Generated::default();
        let outcome = match self {
            Self::Lex(first_position) => lex::generate(file, first_position, &mut generated),
            Self::Yacc => yacc::generate(file, &mut generated),
        };
        generated.diagnostics.extend(outcome.err().map(|error| *error));
        generated
    }
}

/// What a generator made of a specification. After an error there are diagnostics and no files.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Generated {
    /// The SML files, in the order in which they are compiled.
    pub code: Vec<Output>,
    /// The listing of a parser's states that `%verbose` asks for.
    pub description: Option<Output>,
    /// Errors and warnings.
    pub diagnostics: Vec<Diagnostic>,
}

/// A generated file, which belongs beside its specification.
#[derive(Debug)]
#[non_exhaustive]
pub struct Output {
    /// What its name adds to the specification's, such as `.sml`.
    pub suffix: &'static str,
    /// The contents. They are UTF-8 if the specification is.
    pub text: Vec<u8>,
}

/// The outcome of a step that cannot go on after an error.
type Fallible<T> = Result<T, Box<Diagnostic>>;

fn fail<T>(span: flint_source::Span, message: impl Into<String>) -> Fallible<T> {
    Err(Diagnostic::error(span, message).into())
}
