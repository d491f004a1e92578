//! `use "file"` at the top level of a build, which stands for the file's declarations.

use super::Elaborator;
use super::environment::Namespace;
use crate::syntax::ast::{Included, ModuleDeclaration, ResolveScope};

impl Elaborator {
    /// Includes a file in the place of `declaration`, and says whether that was what it asked for.
    pub(super) fn includes_file(&mut self, declaration: &ModuleDeclaration) -> bool {
        let inclusions = &self.context.inclusions;
        let Ok(position) = inclusions.binary_search_by_key(&declaration.span.start, |it| it.0)
        else {
            return false;
        };
        let inclusion = inclusions[position].1.clone();
        if self.peek(Namespace::Value, "use".into()).is_some() {
            return false;
        }
        match inclusion {
            Ok(included) => self.include(included),
            Err(error) => {
                self.report(error);
                self.open_error_structure();
            }
        }
        true
    }

    fn include(&mut self, Included { program, inclusions }: Included) {
        self.end_phrase(ResolveScope::Topdec);
        self.work.repeated_tokens += program.size;
        program.errors.iter().for_each(|error| self.report(error.clone()));
        self.begin_file();
        let outer = std::mem::replace(&mut self.context.inclusions, inclusions);
        self.recording_file(program.span, |it| it.program(&program, 0..program.groups.len()));
        self.context.inclusions = outer;
    }
}
