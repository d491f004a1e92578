//! Reading the text of [rewrite rules](crate::Rules).

use super::{ParseError, Reading, fail, lexer, parser, resolver, syntax};
use crate::check::check_with_spans;
use crate::{BodyId, Program, SourceFile, Sources, Span};

/// Rules that have been checked. They read as a body that binds each declared function to
/// `unreachable`, and each rule to a function that switches between its pattern and its replacement.
pub(crate) struct RuleText {
    file: syntax::File,
    length: usize,
    libraries: Vec<bool>,
}

impl RuleText {
    /// Gives also the program that the rules are on their own.
    pub(crate) fn read(path: &str, text: &str) -> Result<(Self, Program), ParseError> {
        let mut sources = Sources::default();
        let file = sources.receive(path, text.as_bytes().to_vec(), Span::NONE);
        let read = |file: &SourceFile| -> Reading<_> {
            let (file, libraries) = parser::parse_rules(&lexer::tokens(file)?)?;
            let (mut program, spans) = resolver::resolve(&file, text.len())?;
            check_with_spans(&program, &spans)?;
            program.sources = sources.clone();
            Ok((Self { file, length: text.len(), libraries }, program))
        };
        let outcome = file.and_then(|file| {
            crate::on_deep_stack(|| read(&file))
                .unwrap_or_else(|error| fail(Span::NONE, format!("cannot start a thread: {error}")))
        });
        outcome.map_err(|diagnostic| ParseError { diagnostic, sources })
    }

    /// Adds the body to a program, with datatypes of its own. Its sites mean nothing there.
    pub(crate) fn read_into(&self, program: &mut Program) -> BodyId {
        resolver::resolve_into(program, &self.file, self.length).expect("it has been read before").0
    }

    /// For each declared function in turn, whether it is a library's.
    pub(crate) fn libraries(&self) -> impl Iterator<Item = bool> {
        self.libraries.iter().copied()
    }
}
