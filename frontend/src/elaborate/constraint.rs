//! `where type` (Definition, rule 64), and SML/NJ's `where` for structures.

use flint_ir::{Diagnostic, Span};
use hashbrown::HashSet;

use super::binding::Binding;
use super::environment::{Address, Namespace, Signature, Structure, TypeEntry};
use super::matching::Realization;
use super::{Elaborator, count};
use crate::syntax::ast::{Constraint, WhereType};
use crate::types::{Equality, TypeFunction, TypeName};

/// What the constraints so far have made of a signature's flexible names.
struct Definitions {
    open: HashSet<TypeName>,
    realization: Realization,
}

impl Elaborator {
    /// Applies each constraint in turn.
    pub(super) fn constrain(
        &mut self,
        signature: Signature,
        constraints: &[Constraint],
    ) -> Signature {
        let open = signature.flexible.iter().copied().collect();
        let mut definitions = Definitions { open, realization: Realization::new() };
        let whole = &signature.structure;
        for constraint in constraints {
            match constraint {
                Constraint::Type(constraint) => {
                    self.where_type(whole, constraint, &mut definitions)
                }
                Constraint::Structure { path, definition } => {
                    let actual = self.look_up_structure(definition.into());
                    let part = path.as_ref().map(|path| {
                        self.look_up_inside(whole, &[], Namespace::Structure, path.into())
                    });
                    let specified = match &part {
                        None => whole,
                        Some(Some(Binding::Structure(entry))) => &entry.structure,
                        Some(_) => continue,
                    };
                    self.where_structure(
                        [specified.clone(), actual],
                        definition.span,
                        &mut definitions,
                    );
                }
            }
        }
        let Definitions { open, realization } = definitions;
        let structure = signature.realize(&mut self.types, |name| realization.get(&name).copied());
        let flexible = signature.flexible.into_iter().filter(|name| open.contains(name)).collect();
        Signature { flexible, structure }
    }

    fn where_type(
        &mut self,
        specified: &Structure,
        constraint: &WhereType,
        definitions: &mut Definitions,
    ) {
        let WhereType { parameters, path, ty } = constraint;
        let function = self.type_function(parameters, path.name, ty);
        let Some(Binding::Type(entry)) =
            self.look_up_inside(specified, &[], Namespace::Type, path.into())
        else {
            return;
        };
        match entry.function {
            TypeFunction::Name(name) if definitions.open.remove(&name) => {
                let function =
                    self.checked_definition(name, &entry, function, (path, path.span.to(ty.span)));
                definitions.realization.insert(name, function);
            }
            TypeFunction::Error => {}
            _ => {
                let message =
                    format!("`where type` cannot define `{path}`, which already has a definition");
                let error = Diagnostic::error(path.span, message);
                self.report(self.with_user_label(error, entry.span, "specified here"));
            }
        }
    }

    /// Defines each open type of the first structure, at any depth, as the second's of the same name.
    fn where_structure(&mut self, pair: [Structure; 2], span: Span, definitions: &mut Definitions) {
        let (mut pending, mut visited) = (vec![pair], HashSet::<[Address; 2]>::new());
        while let Some([specified, actual]) = pending.pop() {
            self.work.structures += 1;
            if !visited.insert([specified.address(), actual.address()])
                || !self.is_within_limits(span)
            {
                continue;
            }
            for (position, (spelling, entry)) in specified.table().types.iter().enumerate() {
                let Some(found) = actual.table().position(Namespace::Type, *spelling) else {
                    continue;
                };
                self.record_namesakes(Namespace::Type, *spelling, [&specified, &actual]);
                let TypeFunction::Name(name) = specified.type_function(position, &mut self.types)
                else {
                    continue;
                };
                let function = actual.type_function(found, &mut self.types);
                if definitions.open.remove(&name) {
                    let function = self.checked_definition(name, entry, function, (spelling, span));
                    definitions.realization.insert(name, function);
                } else if let Some(&earlier) = definitions.realization.get(&name)
                    && !self.types.are_equal_functions(earlier, function)
                {
                    self.error(
                        span,
                        format!("the type `{spelling}` already has a different definition"),
                    );
                }
            }
            pending.extend(specified.substructures().filter_map(|(name, inner)| {
                self.record_namesakes(Namespace::Structure, name, [&specified, &actual]);
                Some([inner.clone(), actual.find_substructure(name)?.clone()])
            }));
        }
    }

    /// `function`, if it can be the definition of `name`, which the user writes as `path` at `span`.
    fn checked_definition(
        &mut self,
        name: TypeName,
        entry: &TypeEntry,
        function: TypeFunction,
        (path, span): (impl std::fmt::Display, Span),
    ) -> TypeFunction {
        let info = self.types.name(name);
        let arity = self.types.arity(function).unwrap_or(info.arity);
        let fault = if info.arity != arity {
            format!("takes {}, but is given {arity} here", count(info.arity, "parameter"))
        } else if info.equality != Equality::Never && !self.types.function_admits_equality(function)
        {
            "must admit equality, and this definition does not".into()
        } else if entry.constructors.is_some() && matches!(function, TypeFunction::Lambda(_)) {
            "is a datatype, so it can only be defined as another type name".into()
        } else {
            return function;
        };
        let error = Diagnostic::error(span, format!("the type `{path}` {fault}"));
        self.report(self.with_user_label(error, entry.span, "specified here"));
        TypeFunction::Error
    }
}
