//! Signature matching (Definition, section 5.6, and rules 52 and 53).
//!
//! First the structure's types give a realisation of the signature's flexible names. Then the
//! structure must enrich the realised signature. The result has the signature's components and
//! types, and the structure's values: no code is generated.

use std::rc::Rc;

use flint_ir::{Diagnostic, Name, Span};
use hashbrown::{HashMap, HashSet};

use super::environment::{
    Identity, Instance, Namespace, Signature, Status, Structure, TypeEntry, ValueEntry,
};
use super::lookup::Reference;
use super::{Elaborator, count};
use crate::syntax::ast::{Identifier, Opacity};
use crate::typed::Value;
use crate::types::{
    Conflict, Definition, Equality, Scheme, TypeFunction, TypeId, TypeList, TypeName,
};

/// How the message about a missing component ends.
pub(super) const NOT_DEFINED: &str = "is specified, but not defined";

/// What the flexible names of a signature stand for.
pub(super) type Realization = HashMap<TypeName, TypeFunction>;

/// Why a structure must match a signature.
#[derive(Clone, Copy)]
pub(super) enum Site {
    /// With the span of the signature.
    Ascription(Span),
    /// The argument of this functor.
    Argument(Identifier),
}

/// A place within the structure being matched.
struct Location {
    site: Site,
    /// The whole structure.
    actual: Structure,
    path: Vec<Name>,
}

/// A component that does not match, with the spans of its specification and its definition.
#[derive(Clone, Copy)]
struct Component {
    namespace: Namespace,
    name: Name,
    specified: Span,
    defined: Span,
}

impl Elaborator {
    /// Rules 52 and 53.
    pub(super) fn ascribe(
        &mut self,
        actual: &Structure,
        signature: &Signature,
        opacity: Opacity,
        site: Site,
    ) -> Structure {
        let (matched, realization) = self.match_signature(actual, signature, site);
        if opacity == Opacity::Transparent || self.has_given_up {
            return matched;
        }
        let hide =
            |name: &TypeName| self.types.copy_name(*name, Definition::Opaque(realization[name]));
        let names: Vec<_> = signature.flexible.iter().map(hide).collect();
        // No signature can say that `Array2.array`, like `array`, admits equality at any element.
        for &name in &names {
            let info = self.types.name(name);
            if self.context.is_library && info.arity == 1 && info.name.as_str() == "array" {
                self.types.set_equality(name, Equality::Always);
            }
        }
        let sealed = self.rename(signature, &names);
        if self.is_emitting() {
            self.specify_datatypes(&sealed, &names);
        }
        self.context.generated.extend(names);
        with_values_of(&sealed, &matched)
    }

    /// Notes how `sealed` specifies the constructors of those `names` that have any, so that
    /// showing a value gives away no more than the signature.
    fn specify_datatypes(&mut self, sealed: &Structure, names: &[TypeName]) {
        let datatypes = names.iter().copied().filter(|&it| self.types.name(it).has_constructors);
        let mut wanted: hashbrown::HashSet<_> = datatypes.collect();
        let (mut pending, mut seen) = (vec![sealed], hashbrown::HashSet::new());
        while let Some(structure) = pending.pop().filter(|_| !wanted.is_empty()) {
            for (position, (_, entry)) in structure.table().types.iter().enumerate() {
                if entry.constructors.is_some()
                    && let TypeFunction::Name(name) =
                        structure.type_function(position, &mut self.types)
                    && wanted.remove(&name)
                {
                    let constructors = structure.ty(position, &mut self.types).constructors;
                    let constructors = constructors.iter().flat_map(|all| all.iter());
                    self.types.specify(name, constructors.map(|it| (it.name, it.scheme)).collect());
                }
            }
            let inner = structure.substructures().map(|(_, inner)| inner);
            pending.extend(inner.filter(|inner| seen.insert(inner.address())));
        }
    }

    /// Cuts `actual` down to `signature`.
    pub(super) fn match_signature(
        &mut self,
        actual: &Structure,
        signature: &Signature,
        site: Site,
    ) -> (Structure, Realization) {
        let mut location = Location { site, actual: actual.clone(), path: Vec::new() };
        let mut realization =
            signature.flexible.iter().map(|&name| (name, TypeFunction::Error)).collect();
        self.find_realization(actual, &signature.structure, &mut realization, &mut location);
        let specified = signature.realize(&mut self.types, |name| realization.get(&name).copied());
        (self.enrich(actual, &specified, &mut location), realization)
    }

    /// A value's own type arguments, given those of the scheme that a signature gave it.
    pub(super) fn apply_instance(&mut self, instance: Instance, arguments: TypeList) -> TypeList {
        let (arguments, mut own) =
            (self.types.list(arguments).to_vec(), self.types.list(instance.arguments).to_vec());
        for ty in &mut own {
            *ty = self.types.substitute(*ty, instance.parameters, &arguments);
        }
        self.types.parallel_list(instance.arguments, &own)
    }

    /// Fills in `realization`, in which `Error` marks the names that are still to be found.
    fn find_realization(
        &mut self,
        actual: &Structure,
        specified: &Structure,
        realization: &mut Realization,
        location: &mut Location,
    ) {
        if !self.visit(location) {
            return;
        }
        for (position, (name, entry)) in specified.table().types.iter().enumerate() {
            if entry.is_origin
                && let TypeFunction::Name(flexible) =
                    specified.type_function(position, &mut self.types)
                && let Some(image @ TypeFunction::Error) = realization.get_mut(&flexible)
                && let Some(found) = actual.table().position(Namespace::Type, *name)
            {
                let function = actual.type_function(found, &mut self.types);
                let (specified, defined) = (entry.span, actual.table().types[found].1.span);
                let component =
                    Component { namespace: Namespace::Type, name: *name, specified, defined };
                if self.can_realize(flexible, function, component, location) {
                    *image = function;
                }
            }
        }
        for (name, inner) in specified.substructures() {
            if let Some(actual) = actual.find_substructure(name) {
                location.path.push(name);
                self.find_realization(actual, inner, realization, location);
                location.path.pop();
            }
        }
    }

    fn can_realize(
        &mut self,
        flexible: TypeName,
        function: TypeFunction,
        component: Component,
        location: &Location,
    ) -> bool {
        let info = self.types.name(flexible);
        let arity = self.types.arity(function).unwrap_or(info.arity);
        if arity != info.arity {
            let fault = format!(
                "takes {}, but is specified with {}",
                count(arity, "parameter"),
                info.arity
            );
            self.report(self.fault(component, &fault, location));
            return false;
        }
        if info.equality != Equality::Never && !self.types.function_admits_equality(function) {
            self.report(self.fault(
                component,
                "does not admit equality, as its specification requires",
                location,
            ));
        }
        true
    }

    /// Section 5.5. Returns `specified` with the values of `actual`.
    fn enrich(
        &mut self,
        actual: &Structure,
        specified: &Structure,
        location: &mut Location,
    ) -> Structure {
        if !self.visit(location) {
            return Structure::error();
        }
        let identities = match specified.has_same_components(actual, &mut self.types) {
            true => actual.identities(),
            false => Some(self.enrich_components(actual, specified, location)),
        };
        let mut substructures = Vec::new();
        for (position, (name, inner)) in specified.substructures().enumerate() {
            let span = specified.table().structures[position].1.span;
            substructures.push(
                match self.find_component(actual, Namespace::Structure, name, span, location) {
                    Some(found) => {
                        let found = actual.substructure(found);
                        self.usage.note_use(Namespace::Structure, found.span);
                        location.path.push(name);
                        let matched = self.enrich(&found.structure, inner, location);
                        location.path.pop();
                        matched
                    }
                    None => inner.clone(),
                },
            );
        }
        let implementation = self.record.is_some().then(|| actual.clone());
        specified.inhabited(identities, substructures.into(), implementation)
    }

    fn enrich_components(
        &mut self,
        actual: &Structure,
        specified: &Structure,
        location: &Location,
    ) -> Rc<[Identity]> {
        self.work.components += specified.table().size();
        // The constructors of a datatype that did not match need no messages of their own.
        let mut excused = HashSet::new();
        for (position, (name, entry)) in specified.table().types.iter().enumerate() {
            let found = self.find_component(actual, Namespace::Type, *name, entry.span, location);
            let matches = found.is_some_and(|found| {
                let view = |structure: &Structure, position: usize, types: &mut _| TypeEntry {
                    function: structure.type_function(position, types),
                    ..structure.table().types[position].1.clone()
                };
                let (defined, specified) = (
                    view(actual, found, &mut self.types),
                    view(specified, position, &mut self.types),
                );
                self.enrich_type(*name, &defined, &specified, location)
            });
            if !matches {
                excused.extend(
                    entry
                        .constructors
                        .as_deref()
                        .unwrap_or_default()
                        .iter()
                        .map(|entry| entry.name),
                );
            }
        }
        let enrich = |(position, &(name, entry)): (usize, &(Name, ValueEntry))| {
            let found = match excused.contains(&name) {
                true => None,
                false => self.find_component(actual, Namespace::Value, name, entry.span, location),
            };
            let identity = found.and_then(|found| {
                let (defined, specified) = (
                    actual.value(found, &mut self.types),
                    specified.value(position, &mut self.types),
                );
                self.enrich_value(name, defined, specified, location)
            });
            identity.unwrap_or(entry.identity)
        };
        specified.table().values.iter().enumerate().map(enrich).collect()
    }

    /// The constructors' types are compared later, among the values.
    fn enrich_type(
        &mut self,
        name: Name,
        defined: &TypeEntry,
        specified: &TypeEntry,
        location: &Location,
    ) -> bool {
        self.usage.note_use(Namespace::Type, defined.span);
        let component = Component {
            namespace: Namespace::Type,
            name,
            specified: specified.span,
            defined: defined.span,
        };
        if !self.types.are_equal_functions(defined.function, specified.function) {
            self.report_different_types(component, defined.function, specified.function, location);
            return false;
        }
        let Some(wanted) = &specified.constructors else { return true };
        let Some(actual) = &defined.constructors else {
            if defined.function != TypeFunction::Error {
                self.report(self.fault(
                    component,
                    "is specified as a datatype, but has no constructors",
                    location,
                ));
            }
            return false;
        };
        if wanted.iter().map(|entry| entry.name).eq(actual.iter().map(|entry| entry.name)) {
            return true;
        }
        let mut error =
            self.fault(component, "has other constructors than its specification", location);
        for (own, others, place) in
            [(wanted, actual, "specification"), (actual, wanted, "definition")]
        {
            let others: HashSet<_> = others.iter().map(|entry| entry.name).collect();
            let only = own.iter().filter(|entry| !others.contains(&entry.name));
            let only: Vec<_> = only.map(|entry| format!("`{}`", entry.name)).collect();
            if !only.is_empty() {
                error = error.with_note(format!("only in the {place}: {}", only.join(", ")));
            }
        }
        let matches = error.notes.is_empty();
        if !matches {
            self.report(error);
        }
        matches
    }

    fn enrich_value(
        &mut self,
        name: Name,
        defined: ValueEntry,
        specified: ValueEntry,
        location: &Location,
    ) -> Option<Identity> {
        self.usage.note_use(Namespace::Value, defined.span);
        let component = Component {
            namespace: Namespace::Value,
            name,
            specified: specified.span,
            defined: defined.span,
        };
        if specified.status != Status::Variable && specified.status != defined.status {
            let wanted = if specified.status == Status::Exception {
                "an exception"
            } else {
                "a datatype's constructor"
            };
            self.report(self.fault(
                component,
                &format!("is specified as {wanted}, but is not one"),
                location,
            ));
            return None;
        }
        if let Value::Variants(_) = defined.identity.value {
            let error =
                self.fault(component, "is overloaded, so no signature can specify it", location);
            self.report(
                error.with_help(format!("choose a variant with `val {name} = {name}` and a type")),
            );
            return None;
        }
        let Scheme { parameters, body: wanted } = self.types.with_new_parameters(specified.scheme);
        let (found, mut arguments) = self.types.instantiate(defined.scheme);
        if let Err(conflict) = self.types.unify(wanted, found) {
            self.report_inside(location, &[wanted, found], |elaborator| {
                let mut error =
                    elaborator.fault(component, "does not have the specified type", location);
                // The contrast below shows only an instance of a polymorphic definition.
                if !elaborator.types.list(defined.scheme.parameters).is_empty() {
                    let general =
                        elaborator.printer(&[defined.scheme.body]).show(defined.scheme.body);
                    error = error.with_note(format!("the definition has type `{general}`"));
                }
                elaborator.explain(error, conflict, ("specified", wanted), ("defined", found))
            });
            return None;
        }
        if let Some(instance) = defined.identity.instance {
            arguments = self.apply_instance(instance, arguments);
        }
        let own = self.types.list(arguments).iter().map(|&argument| self.types.canonical(argument));
        let is_as_general = own.eq(self.types.list(parameters).iter().copied());
        let instance = (!is_as_general).then_some(Instance { parameters, arguments });
        Some(Identity { value: defined.identity.value, instance })
    }

    fn find_component(
        &mut self,
        actual: &Structure,
        namespace: Namespace,
        name: Name,
        specified: Span,
        location: &Location,
    ) -> Option<usize> {
        let position = actual.table().position(namespace, name);
        self.record_implementation(namespace, name, specified, actual);
        if position.is_none() && !actual.table().is_incomplete && !self.excused.contains_key(&name)
        {
            let component = Component { namespace, name, specified, defined: Span::NONE };
            let mut error = self.fault(component, NOT_DEFINED, location);
            if let Some(near) = name.nearest(actual.table().names(namespace)) {
                error = error.with_help(format!("the structure has `{near}`"));
            }
            self.report(error);
        }
        position
    }

    fn report_different_types(
        &mut self,
        component: Component,
        defined: TypeFunction,
        specified: TypeFunction,
        location: &Location,
    ) {
        let [own, wanted] =
            [defined, specified].map(|function| self.types.arity(function).unwrap_or(0));
        if own != wanted {
            let fault =
                format!("takes {}, but is specified with {wanted}", count(own, "parameter"));
            return self.report(self.fault(component, &fault, location));
        }
        let arguments: Vec<TypeId> = (0..own).map(|_| self.types.unknown()).collect();
        let [defined, specified] =
            [defined, specified].map(|function| self.types.apply_function(function, &arguments));
        let error =
            self.fault(component, "is not the type that its specification requires", location);
        self.report_inside(location, &[specified, defined], |elaborator| {
            elaborator.explain(
                error,
                Conflict::Mismatch,
                ("specified", specified),
                ("defined", defined),
            )
        });
    }

    /// As [`Self::report_about`], naming types as the structure at `location` would.
    fn report_inside(
        &mut self,
        location: &Location,
        types: &[TypeId],
        describe: impl FnOnce(&mut Self) -> Diagnostic,
    ) {
        let (start, mut structure) = (self.context.scope.mark(), &location.actual);
        self.open(structure.clone());
        for &name in &location.path {
            structure = structure.find_substructure(name).expect("matching has come this way");
            self.open(structure.clone());
        }
        self.report_about(types, describe);
        self.context.scope.undo(start);
    }

    fn fault(&self, component: Component, fault: &str, location: &Location) -> Diagnostic {
        let Component { namespace, name, specified, defined } = component;
        let (span, caption) = match location.site {
            Site::Ascription(span) => (span, "the structure must match this signature".into()),
            Site::Argument(functor) => (
                functor.span,
                format!("the argument must match the parameter of `{}`", functor.name),
            ),
        };
        let path = Reference { qualifiers: &location.path, name, span };
        let message = format!("the {} `{path}` {fault}", namespace.noun());
        let is_within = span.start <= specified.start && specified.end <= span.end;
        let error = match is_within {
            true => Diagnostic::error(specified, message),
            false => Diagnostic::error(span, message).with_label(span, caption),
        };
        let error = self.with_user_label(error, specified, "specified here");
        self.with_user_label(error, defined, "defined here")
    }

    fn visit(&mut self, location: &Location) -> bool {
        self.work.structures += 1;
        let (Site::Ascription(span) | Site::Argument(Identifier { span, .. })) = location.site;
        self.is_within_limits(span)
    }
}

/// `types`, with the values of a structure of the same signature.
fn with_values_of(types: &Structure, values: &Structure) -> Structure {
    let pairs = types.substructures().zip(values.substructures());
    let substructures = pairs.map(|((_, types), (_, values))| with_values_of(types, values));
    types.inhabited(values.identities(), substructures.collect(), values.implementation())
}
