//! The call of an entry point, as SML/NJ's `ml-build` makes it.

use flint_ir::Span;

use super::Loader;
use crate::syntax::ast::{Annotation, BasisDeclaration, Library};
use crate::syntax::{Extensions, Parsed};

/// In SML/NJ a status is an `int`, and many of its programs give one.
const CALL: &str = "\
fun exitWithNumber code = Unix.exit (Word8.fromInt code) : unit
val exitWithStatus : OS.Process.status -> unit = OS.Process.exit
_overload exit : 'a -> unit as exitWithStatus and exitWithNumber
val () = exit (main (CommandLine.name (), CommandLine.arguments ()))
";

impl Loader<'_> {
    /// Calls the function `name` with the command line, and exits with its result.
    pub(super) fn entry_point(&mut self, name: &str) -> Parsed<BasisDeclaration> {
        let mut program = |text: String| -> Parsed<_> {
            let file = self.sources.receive("--main", text.into(), Span::NONE).map_err(|it| *it)?;
            Ok(BasisDeclaration::Program(self.queue(file, Extensions::empty())))
        };
        // The name is looked up before the Basis can hide it.
        let lookup = program(format!("val main = {name}"))?;
        let steps = [lookup, BasisDeclaration::Library(Library::Basis), program(CALL.into())?];
        let annotations = [Annotation::AllowOverload(true), Annotation::WarnUnused(false)];
        Ok(BasisDeclaration::Annotated(annotations.into(), steps.into()))
    }
}
