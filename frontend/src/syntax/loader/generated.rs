//! A lexer or a grammar stands for the SML that is generated from it, which is never written out.

use std::path::Path;
use std::sync::Arc;

use flint_ir::{SourceFile, Span};
use flint_lex_yacc::Generator;

use super::Loader;
use crate::syntax::ast::{Annotation, BasisDeclaration};
use crate::syntax::{Extensions, Parsed};

/// An action need not use all that it is given.
pub(super) const ANNOTATIONS: [Annotation; 1] = [Annotation::WarnUnused(false)];

impl Loader<'_> {
    pub(super) fn generated(
        &mut self,
        generator: Generator,
        path: &Path,
        extensions: Extensions,
        span: Span,
    ) -> Parsed<BasisDeclaration> {
        let files = self.generate(generator, path, span)?;
        let programs =
            files.into_iter().map(|it| BasisDeclaration::Program(self.queue(it, extensions)));
        Ok(BasisDeclaration::Annotated(ANNOTATIONS.into(), programs.collect()))
    }

    /// The SML files for the specification at `path`. There are none if it has errors, or if only
    /// a listing is wanted.
    pub(super) fn generate(
        &mut self,
        generator: Generator,
        path: &Path,
        span: Span,
    ) -> Parsed<Vec<Arc<SourceFile>>> {
        if let Some(listing) = &mut self.listing {
            listing.push(path.to_owned());
            return Ok(Vec::new());
        }
        let specification = self.read(path, span)?;
        let generated = self.store.generated(&specification, generator, self.sources, span)?;
        if self.generated.insert(specification.span(0..0)) {
            self.diagnostics.extend_from_slice(&generated.diagnostics);
        }
        Ok(generated.files.clone())
    }
}
