//! Erases abstractions and packages.
//!
//! Every type that they leave unknown is one traced word, so one piece of code serves for all. Each
//! is of kind `box` itself: it is its one value if that is traced, and otherwise a record.

use flint_ir::{self as lambda, Atom, BodyId, Diagnostic, Span, Term, Type};

use super::scope::Meaning;
use super::{Context, Converter, split};
use crate::{Representation, Value};

/// Whether any abstraction or package remains. Each must be one that can be erased.
pub(super) fn is_shared(source: &lambda::Program) -> Result<bool, Diagnostic> {
    let mut verdict = Ok(false);
    source.walk(source.main, &mut |variables, term| {
        let (Term::Abstraction { .. } | Term::Pack { .. }, Ok(_)) = (term, &verdict) else {
            return;
        };
        let unboxed = term.type_parameters().iter().find(|it| !it.constraint.kind.is_boxed());
        verdict = unboxed.map_or(Ok(true), |parameter| {
            let lambda::Declaration { name, span, .. } = source[variables[0]];
            let message = format!("`{name}` is still polymorphic in `{}`", parameter.name);
            Err(Diagnostic::error(span, message)
                .with_note("native code can be shared only between types of kind `box`")
                .with_help(
                    "the passes `derive,clone,equality` remove an abstraction unless it escapes; \
                     `flintc interpret` runs one that does",
                ))
        });
    });
    verdict
}

impl Converter<'_> {
    /// Erases an abstraction. Its body has no effects, so it simply runs here, once.
    pub(super) fn abstraction(&mut self, variable: lambda::Variable, body: BodyId) {
        let source = self.source;
        let (bindings, tail) = split(&source[body]);
        for binding in bindings {
            self.binding(binding, None);
        }
        let values = if let Term::Return(atoms) = tail {
            atoms.iter().map(|&atom| self.meaning(atom)).collect()
        } else {
            let Type::Forall { results, .. } = source.types[source[variable].ty] else {
                unreachable!("an abstraction has a quantified type");
            };
            let (join, values) = self.emitter.join(self.layouts.representations(results));
            self.control(tail, Context { returns: Some(join), handler: None });
            self.emitter.resume(join);
            values.into_iter().map(|value| Meaning::Value(self.owner, value)).collect()
        };
        self.meanings[variable] = Meaning::Several(values);
    }

    /// The one traced word that holds the results of an abstraction, or the contents of a package.
    pub(super) fn seal(&mut self, values: &[Value]) -> Value {
        match *values {
            [value] if self.emitter.function.representation(value) == Representation::Traced => {
                value
            }
            _ => self.allocate(values, Span::NONE),
        }
    }

    /// Binds `variables` to what an abstraction or a package holds.
    pub(super) fn unseal(&mut self, variables: &[lambda::Variable], sealed: Atom) {
        let representation = |it: lambda::Variable| self.layouts.representation(self.source[it].ty);
        let is_itself =
            matches!(*variables, [only] if representation(only) == Representation::Traced);
        match (self.meaning(sealed), variables) {
            (Meaning::Several(values), _) => {
                for (&variable, value) in variables.iter().zip(values) {
                    self.meanings[variable] = value;
                }
            }
            (value, &[variable]) if is_itself => self.meanings[variable] = value,
            (record, _) => {
                let record = self.realise(record);
                self.bind_fields(variables, record, 0);
            }
        }
    }
}
