//! Finds what identifiers and paths mean, and reports those that mean nothing.

use flint_ir::{Diagnostic, Name, Span};

use super::Elaborator;
use super::binding::Binding;
use super::environment::{Namespace, Status, Structure, TypeEntry, ValueEntry};
use super::naming::{last_of_path, native_spelling, with_replacement, with_suggestion};
use super::scope::{Event, Layer, Mark};
use crate::syntax::ast::{Fixity, Identifier, Path};
use crate::syntax::higher_order;
use crate::syntax::shelves::Shelves;

/// A possibly qualified identifier.
#[derive(Clone, Copy)]
pub(super) struct Reference<'a> {
    pub qualifiers: &'a [Name],
    pub name: Name,
    pub span: Span,
}

impl Reference<'_> {
    /// The qualifier at `depth`, or the name if that is past them.
    fn part(self, depth: usize) -> Identifier {
        let mut parts = self.qualifiers[depth..].iter().copied().chain([self.name]);
        let name = parts.next().expect("a path has a name");
        let after: usize = parts.map(|part| part.as_str().len() + 1).sum();
        let end = self.span.end.saturating_sub(after as u32);
        Identifier { name, span: last_of_path(Span::new(self.span.start, end), name) }
    }
}

impl<'a> From<&'a Path> for Reference<'a> {
    fn from(path: &'a Path) -> Self {
        Self { qualifiers: &path.qualifiers, name: path.name, span: path.span }
    }
}

impl From<Identifier> for Reference<'_> {
    fn from(Identifier { name, span }: Identifier) -> Self {
        Self { qualifiers: &[], name, span }
    }
}

impl std::fmt::Display for Reference<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.qualifiers.iter().try_for_each(|qualifier| write!(formatter, "{qualifier}."))?;
        write!(formatter, "{}", self.name)
    }
}

/// Where a binding is. Finding that out is cheap, and elaborates no Basis file.
enum Place<'a> {
    Scope(&'a Binding),
    Component(&'a Structure, usize),
    Library(Shelves),
}

impl Elaborator {
    pub(super) fn look_up_value(&mut self, reference: Reference<'_>) -> Option<ValueEntry> {
        match self.look_up(Namespace::Value, reference)? {
            Binding::Value(entry) => Some(entry),
            _ => unreachable!("a value identifier is bound to a value"),
        }
    }

    pub(super) fn look_up_type(&mut self, reference: Reference<'_>) -> Option<TypeEntry> {
        match self.look_up(Namespace::Type, reference)? {
            Binding::Type(entry) => Some(entry),
            _ => unreachable!("a type constructor is bound to a type"),
        }
    }

    pub(super) fn look_up_structure(&mut self, reference: Reference<'_>) -> Structure {
        match self.look_up(Namespace::Structure, reference) {
            Some(Binding::Structure(entry)) => entry.structure,
            _ => Structure::error(),
        }
    }

    /// The meaning of `reference`. If it has none, that has been reported.
    pub(super) fn look_up(
        &mut self,
        namespace: Namespace,
        reference: Reference<'_>,
    ) -> Option<Binding> {
        let Reference { qualifiers, name, span } = reference;
        let Some((&first, rest)) = qualifiers.split_first() else {
            // The first structure of a path comes here with the span of the whole.
            let own = Span::new(span.start, span.end.min(span.start + name.as_str().len() as u32));
            let binding = self.find(namespace, Identifier { name, span: own });
            if binding.is_none() {
                self.record_unbound(Identifier { name, span: own });
                self.report_unbound(namespace, name, span, own);
            }
            return binding;
        };
        if self.locate(Namespace::Structure, first).is_none()
            && self.locate(Namespace::Value, first).is_some()
            && !self.may_be_lost(first)
        {
            let label = rest.first().unwrap_or(&name);
            let help = format!("to take a field of the value `{first}`, write `#{label} {first}`");
            let error = Diagnostic::error(span, format!("unbound structure `{first}`"));
            self.report_with_whereabouts(error.with_help(help), (Namespace::Structure, first));
            return None;
        }
        let root = self.look_up_structure(Identifier { name: first, span }.into());
        self.look_up_inside(&root, &[first], namespace, Reference { qualifiers: rest, name, span })
    }

    /// The meaning of `reference` within `structure`, which the user calls `prefix`.
    pub(super) fn look_up_inside(
        &mut self,
        structure: &Structure,
        prefix: &[Name],
        namespace: Namespace,
        reference: Reference<'_>,
    ) -> Option<Binding> {
        let steps = reference.qualifiers.iter().map(|&name| (Namespace::Structure, name));
        let mut found = None;
        for (depth, (namespace, name)) in steps.chain([(namespace, reference.name)]).enumerate() {
            let structure = match &found {
                Some(Binding::Structure(entry)) => &entry.structure,
                _ => structure,
            };
            let Some(position) = structure.table().position(namespace, name) else {
                let owner = [prefix, &reference.qualifiers[..depth]].concat();
                let part = reference.part(depth);
                self.record_unbound(part);
                self.report_missing_component(structure, &owner, namespace, part, reference.span);
                return None;
            };
            let binding = self.component(structure, namespace, position);
            if self.is_recording() {
                self.record_use(reference.part(depth), &binding, Some(structure));
            }
            self.usage.note_use(namespace, binding.span());
            found = Some(binding);
        }
        found
    }

    /// The constructor or exception called `name`, if that is what it means here.
    pub(super) fn find_constructor(&mut self, name: Name) -> Option<ValueEntry> {
        if !self.is_constructor(name) {
            return None;
        }
        self.look_up_value(Identifier { name, span: Span::NONE }.into())
    }

    /// Whether `name` is a constructor or an exception here. Asking does not count as a use.
    pub(super) fn is_constructor(&self, name: Name) -> bool {
        let binding = self.locate(Namespace::Value, name).and_then(|(_, place)| match place {
            Place::Scope(binding) => Some(binding.clone()),
            Place::Component(structure, position) => {
                Some(Binding::Value(structure.table().values[position].1))
            }
            Place::Library(_) => self.library.top_level(Namespace::Value, name).cloned(),
        });
        matches!(binding, Some(Binding::Value(entry)) if entry.status != Status::Variable)
    }

    pub(super) fn fixity(&self, name: Name) -> Fixity {
        let Some((mark, place)) = self.locate(Namespace::Fixity, name) else {
            return Fixity::Nonfix;
        };
        let binding = match place {
            Place::Scope(binding) => Some(binding),
            Place::Library(_) => self.library.top_level(Namespace::Fixity, name),
            Place::Component(..) => None,
        };
        let Some(binding @ &Binding::Fixity(fixity, _)) = binding else {
            unreachable!("only the scope and the top level give fixities")
        };
        self.context.mode.capture(mark, name, binding);
        fixity
    }

    /// Whether `name` may be unbound only because of an earlier error.
    pub(super) fn may_be_lost(&self, name: Name) -> bool {
        self.error_count > 0 && (self.excused.contains_key(&name) || self.is_scope_incomplete())
    }

    /// Whether damaged text has `name`, and may have bound it in something opened after `mark`.
    fn may_be_shadowed(&self, namespace: Namespace, name: Name, mark: Mark) -> bool {
        self.error_count > 0
            && matches!(namespace, Namespace::Value | Namespace::Type)
            && self.excused.contains_key(&name)
            && self
                .context
                .scope
                .layers()
                .any(|(later, layer)| later > mark && layer.is_incomplete())
            && !self.is_constructor(name)
    }

    /// Whether an earlier error may have hidden any name at all.
    pub(super) fn is_scope_incomplete(&self) -> bool {
        self.context.scope.layers().any(|(_, layer)| layer.is_incomplete())
    }

    /// Binds a name that the user has declared.
    pub(super) fn declare(&mut self, name: Name, binding: Binding) {
        self.note_declared(name, &binding);
        self.record_definition(Identifier { name, span: binding.span() }, &binding);
        self.bind_watched(name, binding);
    }

    /// Binds a name of the user's that no earlier use can have meant.
    pub(super) fn bind_parameter(&mut self, name: Name, binding: Binding) {
        self.record_parameter(name, &binding);
        self.bind_watched(name, binding);
    }

    /// Binds a name of the user's that no message concerns.
    pub(super) fn define(&mut self, name: Identifier, binding: Binding) {
        self.record_definition(name, &binding);
        self.context.scope.bind(name.name, binding);
    }

    fn bind_watched(&mut self, name: Name, binding: Binding) {
        if self.context.annotations.warn_unused && self.wants_warnings() {
            self.usage.note_declaration(name, &binding);
        }
        self.context.scope.bind(name, binding);
    }

    pub(super) fn component(
        &mut self,
        structure: &Structure,
        namespace: Namespace,
        position: usize,
    ) -> Binding {
        match namespace {
            Namespace::Value => Binding::Value(structure.value(position, &mut self.types)),
            Namespace::Type => Binding::Type(structure.ty(position, &mut self.types)),
            _ => Binding::Structure(structure.substructure(position)),
        }
    }

    pub(super) fn find(&mut self, namespace: Namespace, identifier: Identifier) -> Option<Binding> {
        let name = identifier.name;
        let (mark, place) = self.locate(namespace, name)?;
        let (binding, owner) = match place {
            Place::Scope(_) | Place::Component(..)
                if self.may_be_shadowed(namespace, name, mark) =>
            {
                return None;
            }
            Place::Scope(binding) => (binding.clone(), None),
            Place::Component(structure, position) => {
                let structure = structure.clone();
                (self.component(&structure, namespace, position), Some(structure))
            }
            Place::Library(shelves) => (self.fetch(shelves, namespace, name)?, None),
        };
        self.record_use(identifier, &binding, owner.as_ref());
        self.context.mode.capture(mark, name, &binding);
        self.usage.note_use(namespace, binding.span());
        Some(binding)
    }

    fn locate(&self, namespace: Namespace, name: Name) -> Option<(Mark, Place<'_>)> {
        let scope = &self.context.scope;
        let latest = scope.latest(namespace, name);
        let is_later = |&(mark, _): &(Mark, &Layer)| latest.is_none_or(|(latest, _)| mark > latest);
        for (mark, layer) in scope.layers().rev().take_while(is_later) {
            match layer {
                Layer::Structure(_) if namespace == Namespace::Fixity => {}
                Layer::Structure(structure) => {
                    if let Some(position) = structure.table().position(namespace, name) {
                        return Some((mark, Place::Component(structure, position)));
                    }
                }
                Layer::Exports(exports) => {
                    if let Some(binding) = exports.get(namespace, name) {
                        return Some((mark, Place::Scope(binding)));
                    }
                }
                &Layer::Library(shelves) => {
                    if self.library.has(shelves, namespace, name) {
                        return Some((mark, Place::Library(shelves)));
                    }
                }
            }
        }
        latest.map(|(mark, binding)| (mark, Place::Scope(binding)))
    }

    /// `own` is the name's part of the path at `span`.
    fn report_unbound(&mut self, namespace: Namespace, name: Name, span: Span, own: Span) {
        let could_be_hidden =
            matches!(namespace, Namespace::Value | Namespace::Type | Namespace::Structure);
        if self.has_given_up
            || self.excused.contains_key(&name)
            || (could_be_hidden && self.is_scope_incomplete())
        {
            return;
        } else if self.is_quiet() {
            return self.note_error(span);
        }
        let mut error = Diagnostic::error(span, format!("unbound {} `{name}`", namespace.noun()));
        if let Some(file) = self.library.basis_file_for(namespace, name) {
            let help = format!("add `$(SML_LIB)/{file}` to the ML Basis file, before this file");
            error = error.with_help(help);
        } else if let Some(native) = native_spelling(namespace, name) {
            let help = format!("Standard ML writes this as `{native}`");
            error = with_replacement(error, own, name, native).with_help(help);
        } else if let Some(operator) = name.as_str().strip_suffix(['~', '!', '#'])
            && self.locate(namespace, Name::new(operator)).is_some()
        {
            let prefix = &name.as_str()[operator.len()..];
            let help =
                format!("symbols in a row are one name; put a space in it: `{operator} {prefix}`");
            error = error.with_help(help);
        } else if (namespace, name.as_str()) == (Namespace::Value, "use") {
            error = error
                .with_help("a build takes `use` only at the top level, as in `use \"file.sml\";`");
        } else if (namespace, name.as_str()) == (Namespace::Value, "funsig") {
            // What follows it has parsed as an expression, and its names mean nothing either.
            self.open_error_structure();
            error = higher_order(span, "Standard ML has no `funsig`");
        } else if let Some(near) = name.nearest(self.names_in_scope(namespace)) {
            error = with_suggestion(error, own, name, near);
        }
        self.report_with_whereabouts(error, (namespace, name));
    }

    fn report_missing_component(
        &mut self,
        structure: &Structure,
        owner: &[Name],
        namespace: Namespace,
        Identifier { name, span: own }: Identifier,
        span: Span,
    ) {
        if structure.table().is_incomplete || self.excused.contains_key(&name) {
            return;
        }
        let owner = match owner.split_last() {
            Some((&name, qualifiers)) => {
                format!("structure `{}`", Reference { qualifiers, name, span })
            }
            None => "signature".into(),
        };
        let message = format!("the {owner} has no {} `{name}`", namespace.noun());
        let mut error = Diagnostic::error(span, message);
        if let Some(near) = name.nearest(structure.table().names(namespace)) {
            error = with_suggestion(error, own, name, near);
        }
        self.report(error);
    }

    pub(super) fn names_in_scope(&self, namespace: Namespace) -> Vec<Name> {
        let mut names = Vec::new();
        for event in self.context.scope.events(Mark::default()) {
            match event {
                Event::Bind(name, binding) if binding.namespace() == namespace => names.push(*name),
                Event::Bind(..) | Event::Open(_) => {}
            }
        }
        for (_, layer) in self.context.scope.layers() {
            match layer {
                Layer::Structure(structure) => names.extend(structure.table().names(namespace)),
                Layer::Exports(exports) => names.extend(exports.names(namespace)),
                &Layer::Library(shelves) => names.extend(self.library.names(shelves, namespace)),
            }
        }
        names
    }

    /// The meaning of `name`, if finding it needs no Basis file that has not been elaborated.
    pub(super) fn peek(&mut self, namespace: Namespace, name: Name) -> Option<Binding> {
        match self.locate(namespace, name)?.1 {
            Place::Scope(binding) => Some(binding.clone()),
            Place::Component(structure, position) => {
                Some(self.component(&structure.clone(), namespace, position))
            }
            Place::Library(shelves) if self.library.is_ready_alias(namespace, name) => {
                self.fetch(shelves, namespace, name)
            }
            Place::Library(shelves) => self.library.ready(shelves, namespace, name).cloned(),
        }
    }
}
