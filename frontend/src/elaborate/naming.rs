//! What messages share: their printer for types, their labels, and other languages' spellings.

use flint_ir::{Diagnostic, Name, Span};

use super::Elaborator;
use super::environment::Namespace;
use super::vocabulary::Candidate;
use crate::types::{Definition, Printer, Time, TypeId, TypeName};

impl Elaborator {
    /// A printer for `types` that calls each type name what the user would call it here.
    pub(super) fn printer(&mut self, types: &[TypeId]) -> Printer<'_> {
        self.printer_among(types, &mut self.is_quiet().then(Vec::new))
    }

    /// The same, for a caller that prints much in one scope, and keeps the `candidates` found there.
    pub(super) fn printer_among(
        &mut self,
        types: &[TypeId],
        candidates: &mut Option<Vec<Candidate>>,
    ) -> Printer<'_> {
        let vocabulary = self.vocabulary(types, candidates);
        let explicit = self.types.parameters_in(types, Time::default());
        Printer::new(&self.types, vocabulary, &explicit)
    }

    /// Reports what `describe` says about `types`, unless an earlier error has left a hole in them.
    /// Then this one may be only its echo, and could not be shown in full.
    pub(super) fn report_about(
        &mut self,
        types: &[TypeId],
        describe: impl FnOnce(&mut Self) -> Diagnostic,
    ) {
        if self.error_count == 0 || !self.types.have_error(types) {
            let diagnostic = describe(self);
            self.report(diagnostic);
        }
    }

    /// Marks `span`, unless it is nowhere or in the Basis Library.
    pub(super) fn with_user_label(
        &self,
        diagnostic: Diagnostic,
        span: Span,
        caption: impl Into<String>,
    ) -> Diagnostic {
        match self.is_built_in(span) {
            true => diagnostic,
            false => diagnostic.with_label(span, caption),
        }
    }

    pub(super) fn is_built_in(&self, declaration: Span) -> bool {
        declaration == Span::NONE || self.sources.is_library(declaration)
    }

    /// The text that precedes `span` on its line.
    pub(super) fn line_before(&self, span: Span) -> &[u8] {
        self.sources.file(span).map_or(&[], |file| file.line_up_to(file.range(span).start).1)
    }

    /// The type names in `types`, apart from the primitive ones.
    pub(super) fn declared_names(&mut self, types: &[TypeId]) -> Vec<TypeName> {
        let mut names = Vec::new();
        self.types.for_each_name(types, |name| names.push(name));
        names.retain(|&name| !matches!(self.types.name(name).definition, Definition::Primitive(_)));
        names.sort_unstable();
        names.dedup();
        names
    }
}

/// Offers to write `near` for `name`, which ends the path at `span`.
pub(super) fn with_replacement(
    error: Diagnostic,
    span: Span,
    name: Name,
    near: &str,
) -> Diagnostic {
    let edit = (last_of_path(span, name), near.into());
    error.with_fix(format!("Change to `{near}`"), vec![edit])
}

pub(super) fn with_suggestion(error: Diagnostic, span: Span, name: Name, near: Name) -> Diagnostic {
    with_replacement(error, span, name, near.as_str()).with_help(format!("did you mean `{near}`?"))
}

/// Where `name` is, which ends the path at `span`.
pub(super) fn last_of_path(span: Span, name: Name) -> Span {
    Span::new(span.end.saturating_sub(name.as_str().len() as u32).max(span.start), span.end)
}

/// What SML has in the place of a name from another language.
pub(super) fn native_spelling(namespace: Namespace, name: Name) -> Option<&'static str> {
    Some(match (namespace, name.as_str()) {
        (Namespace::Value, "==") => "=",
        (Namespace::Value, "!=" | "/=") => "<>",
        (Namespace::Value, "&&") => "andalso",
        (Namespace::Value, "||" | "or") => "orelse",
        (Namespace::Value, "%") => "mod",
        (Namespace::Value, "++") => "@",
        (Namespace::Type, "float" | "double") => "real",
        (Namespace::Type, "boolean") => "bool",
        _ => return None,
    })
}
