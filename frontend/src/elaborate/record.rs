//! Records what each name in the user's text means, for editors.
//!
//! The elaborator tells this of every definition and use as it meets them. A build has no record,
//! and each call is then one test. A functor's body is recorded where it is checked, and so once.
//!
//! Types are kept as nodes, because later code may settle them, and are put into words only when
//! asked for. Each occurrence has a [`Snapshot`] of its scope, to choose those words by.

use flint_ir::{Name, SourceFile, Span};

use super::Elaborator;
use super::binding::Binding;
use super::environment::{Namespace, Structure, ValueEntry};
use super::mismatch::Demand;
use super::naming::last_of_path;
use super::scope::{Event, Layer, Snapshot};
use crate::journal::Journal;
use crate::service::Role;
use crate::syntax::ast::{Identifier, Label, Listing};
use crate::typed::{ExpressionId, ExpressionKind, PatternId, PatternKind, Value, VariableId};
use crate::types::{TypeId, TypeList};

/// Each list is in the order of elaboration.
#[derive(Default)]
pub(crate) struct Record {
    pub occurrences: Vec<Occurrence>,
    pub ties: Vec<Tie>,
    /// The declarations and specifications, and the bindings that `and` joins.
    pub phrases: Vec<Span>,
    /// Each `sig ... end`. What is specified there may be met anywhere later.
    pub signatures: Vec<Span>,
    /// Offsets at which the scope changes, each with the scope from there on.
    pub(super) scopes: Vec<(u32, Snapshot)>,
    /// Each file, with the scope before it and after it.
    pub(super) files: Vec<(Span, [Snapshot; 2])>,
    /// Selectors, records and record patterns, each with a type whose labels could stand in it.
    pub(super) labelled: Vec<(Span, TypeId)>,
    /// The latest declaration with a syntax error. What follows it may be its missing part.
    damage: Span,
}

/// An identifier in the text, or one part of a path.
#[derive(Clone)]
pub(crate) struct Occurrence {
    pub name: Name,
    pub span: Span,
    pub role: Role,
    /// Where what it means is declared, behind the signatures that are known to cover it.
    pub implementation: Span,
    pub(super) meaning: Meaning,
    /// The type at this very place, of a value or a label.
    pub(super) instance: Option<TypeId>,
    pub(super) scope: Snapshot,
}

#[derive(Clone)]
pub(super) enum Meaning {
    Bound(Binding),
    /// Bound by a pattern that is no part of a `val`, or as the parameter of a functor.
    Parameter(Binding),
    /// An export in a CM file, which the elaborator does not look up.
    Listed(Namespace),
    Label,
    TypeVariable,
    Unbound,
}

/// What all the occurrences of one name for one thing have in common. An ML Basis file can give a
/// thing a second name, and what is built in has no span.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Entity {
    pub name: Name,
    pub declaration: Span,
    namespace: Namespace,
}

/// Two things that are matched by their name, so that neither can be renamed alone.
pub(crate) struct Tie {
    pub entities: [Entity; 2],
    /// Whether the first is a specification that the second meets.
    pub is_implementation: bool,
}

impl Record {
    pub(super) fn journals(&mut self) -> [&mut dyn Journal; 7] {
        let Self { occurrences, ties, phrases, signatures, scopes, files, labelled, damage: _ } =
            self;
        [occurrences, ties, phrases, signatures, scopes, files, labelled]
    }
}

impl Entity {
    pub(crate) fn is_value(self) -> bool {
        self.namespace == Namespace::Value
    }
}

impl Occurrence {
    pub(crate) fn entity(&self) -> Option<Entity> {
        let (namespace, declaration) = match &self.meaning {
            Meaning::Bound(binding) | Meaning::Parameter(binding) => {
                (binding.namespace(), binding.span())
            }
            &Meaning::Listed(namespace) => (namespace, self.implementation),
            Meaning::Label | Meaning::TypeVariable | Meaning::Unbound => return None,
        };
        Some(Entity { name: self.name, declaration, namespace })
    }

    /// The same, behind the signatures that are known to cover it.
    pub(crate) fn implementer(&self) -> Option<Entity> {
        Some(Entity { declaration: self.implementation, ..self.entity()? })
    }

    /// The fixity declaration for this name that is in force here.
    pub(crate) fn fixity_declaration(&self) -> Option<Span> {
        self.scope.since(&Snapshot::default()).find_map(|event| match event {
            Event::Bind(name, Binding::Fixity(_, span)) => (*name == self.name).then_some(*span),
            Event::Open(Layer::Exports(all)) => {
                all.get(Namespace::Fixity, self.name).map(Binding::span)
            }
            _ => None,
        })
    }

    pub(crate) fn is_label(&self) -> bool {
        matches!(self.meaning, Meaning::Label)
    }

    pub(crate) fn is_parameter(&self) -> bool {
        matches!(self.meaning, Meaning::Parameter(_))
    }

    /// Whether it is one of the names in `infix`, `infixr` or `nonfix`.
    pub(crate) fn is_fixity(&self) -> bool {
        matches!(self.meaning, Meaning::Bound(Binding::Fixity(..)))
    }

    pub(super) fn binding(&self) -> Option<&Binding> {
        match &self.meaning {
            Meaning::Bound(binding) | Meaning::Parameter(binding) => Some(binding),
            _ => None,
        }
    }
}

impl Elaborator {
    /// Starts to keep a record. This must come before any checkpoint.
    pub(crate) fn with_record(self) -> Self {
        Self { record: Some(Box::default()), ..self }
    }

    pub(crate) fn record(&self) -> &Record {
        self.record.as_ref().expect("only an elaborator with a record is asked for it")
    }

    pub(super) fn is_recording(&self) -> bool {
        self.record.is_some() && self.wants_warnings()
    }

    /// Elaborates the file at `span`. An editor is given all its diagnostics at once.
    pub(super) fn recording_file(&mut self, span: Span, elaborate: impl FnOnce(&mut Self)) {
        if !self.is_recording() {
            return elaborate(self);
        }
        self.record_damage(Span::NONE);
        self.record_scope(span.start);
        let before = self.context.scope.snapshot();
        elaborate(self);
        self.examine_matches();
        self.reported_errors = 0;
        let scopes = [before, self.context.scope.snapshot()];
        self.write(|record| record.files.push((span, scopes)));
    }

    pub(super) fn record_definition(&mut self, name: Identifier, binding: &Binding) {
        if self.is_recording() {
            self.add(name, Role::Definition, Meaning::Bound(binding.clone()), binding.span());
        }
    }

    pub(super) fn record_parameter(&mut self, name: Name, binding: &Binding) {
        if self.is_recording() {
            let (span, meaning) = (binding.span(), Meaning::Parameter(binding.clone()));
            self.add(Identifier { name, span }, Role::Definition, meaning, span);
        }
    }

    /// Records the name of a later clause, or a variable in a later alternative of an or-pattern.
    pub(super) fn record_repetition(&mut self, span: Span, variable: VariableId) {
        if self.is_recording() {
            let (name, entry) = self.variable_entry(variable, TypeList::EMPTY);
            let meaning = Meaning::Bound(Binding::Value(entry));
            self.add(Identifier { name, span }, Role::Repetition, meaning, entry.span);
        }
    }

    /// `owner` is the structure in which `binding` was found, if any.
    pub(super) fn record_use(
        &mut self,
        name: Identifier,
        binding: &Binding,
        owner: Option<&Structure>,
    ) {
        // The imports of a CM file's member have the span of the declaration itself.
        if !self.is_recording() || name.span == binding.span() {
            return;
        }
        let by_identity = match binding {
            &Binding::Value(entry) => self.declaration_of_value(name.name, entry),
            _ => None,
        };
        let by_owner = || owner?.implementation_of(binding.namespace(), name.name);
        let implementation = by_identity.or_else(by_owner).unwrap_or(binding.span());
        self.add(name, Role::Use, Meaning::Bound(binding.clone()), implementation);
    }

    pub(super) fn record_unbound(&mut self, name: Identifier) {
        if self.is_recording() {
            self.add(name, Role::Use, Meaning::Unbound, Span::NONE);
        }
    }

    /// Gives a type to the use that has just been recorded, which ends the path at `span`.
    pub(super) fn record_instance(&mut self, span: Span, ty: TypeId) {
        self.write(|record| {
            if let Some(last) = record.occurrences.last_mut().filter(|it| it.span.end == span.end) {
                last.instance = Some(ty);
            }
        });
    }

    /// Records the label that ends at the end of `span`, with the type of its field.
    pub(super) fn record_label(&mut self, label: Label, span: Span, field: TypeId) {
        if let Label::Name(name) = label
            && self.is_recording()
        {
            let identifier = Identifier { name, span: last_of_path(span, name) };
            self.add(identifier, Role::Use, Meaning::Label, Span::NONE);
            self.record_instance(span, field);
        }
    }

    pub(super) fn record_selector(
        &mut self,
        label: Label,
        span: Span,
        field: TypeId,
        whole: TypeId,
    ) {
        self.record_label(label, span, field);
        self.write(|record| record.labelled.push((span, whole)));
    }

    pub(super) fn record_type_variables(&mut self, variables: &[Identifier]) {
        if self.is_recording() {
            for &variable in variables {
                self.add(variable, Role::Use, Meaning::TypeVariable, Span::NONE);
            }
        }
    }

    pub(super) fn record_listings(&mut self, listings: &[Listing]) {
        if self.is_recording() {
            for &Listing { kind, name, declaration } in listings {
                self.add(name, Role::Use, Meaning::Listed(kind.into()), declaration);
            }
        }
    }

    /// Notes what a record, or the argument of a selector, is expected to be. A half-written label
    /// keeps the two types from being unified, and is just where completion is wanted.
    pub(super) fn record_expectation(
        &mut self,
        id: ExpressionId,
        expected: TypeId,
        demand: Demand,
    ) {
        if !self.is_recording() {
            return;
        }
        let expression = &self.tree.expressions[id];
        let labelled = match (demand, &expression.kind) {
            (Demand::Argument { function, .. }, _)
                if let ExpressionKind::Selector(_) = self.tree.expressions[function].kind =>
            {
                (self.tree.expressions[function].span, expression.ty)
            }
            (_, ExpressionKind::Record(_)) => (expression.span, expected),
            _ => return,
        };
        self.write(|record| record.labelled.push(labelled));
    }

    pub(super) fn record_pattern_expectation(&mut self, pattern: PatternId, expected: TypeId) {
        if self.is_recording()
            && let PatternKind::Record(fields) = &self.tree.patterns[pattern].kind
            && fields.iter().all(|field| matches!(field.0, Label::Name(_)))
        {
            let span = self.tree.patterns[pattern].span;
            self.write(|record| record.labelled.push((span, expected)));
        }
    }

    /// Notes that the component `name` of `actual` meets the specification at `specified`.
    pub(super) fn record_implementation(
        &mut self,
        namespace: Namespace,
        name: Name,
        specified: Span,
        actual: &Structure,
    ) {
        if self.is_recording() {
            let defined = actual.table().declaration(namespace, name);
            self.tie(namespace, name, Some(specified).zip(defined), true);
        }
    }

    /// Notes that `sharing` or `where` pairs the components `name` of two structures.
    pub(super) fn record_namesakes(
        &mut self,
        namespace: Namespace,
        name: Name,
        owners: [&Structure; 2],
    ) {
        if self.is_recording() {
            let [one, other] = owners.map(|owner| owner.table().declaration(namespace, name));
            self.tie(namespace, name, one.zip(other), false);
        }
    }

    /// Notes the start of a declaration or a specification.
    pub(super) fn record_phrase(&mut self, span: Span) {
        self.record_scope(span.start);
        self.write(|record| record.phrases.push(span));
    }

    /// Notes one of the `count` bindings of a declaration. A lone one has the whole declaration.
    pub(super) fn record_extent(&mut self, span: Span, count: usize) {
        self.write(|record| record.phrases.extend((count > 1).then_some(span)));
    }

    pub(super) fn record_signature(&mut self, span: Span) {
        self.write(|record| record.signatures.push(span));
    }

    pub(super) fn record_damage(&mut self, span: Span) {
        self.write(|record| record.damage = span);
    }

    /// Notes that the current scope is the one after the phrase at `span`.
    pub(super) fn record_scope_after(&mut self, span: Span) {
        // The offset after the end of a file is the start of another.
        let is_inside = |file: &SourceFile| file.range(span).end < file.text().len();
        if self.is_recording() && self.sources.file(span).is_some_and(is_inside) {
            self.record_scope(span.end + 1);
        }
    }

    /// Notes that the current scope is the one from `offset` on.
    pub(super) fn record_scope(&mut self, offset: u32) {
        if self.is_recording() && offset != self.record().damage.end + 1 {
            let scope = self.context.scope.snapshot();
            self.write(|record| record.scopes.push((offset, scope)));
        }
    }

    fn write(&mut self, write: impl FnOnce(&mut Record)) {
        if self.is_recording()
            && let Some(record) = &mut self.record
        {
            write(record);
        }
    }

    /// Adds an occurrence, unless the user did not write it, as with the `it` of `e;`.
    fn add(
        &mut self,
        Identifier { name, span }: Identifier,
        role: Role,
        meaning: Meaning,
        implementation: Span,
    ) {
        let text = self.sources.file(span).map(|file| &file.text()[file.range(span)]);
        if text == Some(name.as_str().as_bytes()) {
            let scope = self.context.scope.snapshot();
            let occurrence =
                Occurrence { name, span, role, implementation, meaning, instance: None, scope };
            self.write(|record| record.occurrences.push(occurrence));
        }
    }

    fn tie(
        &mut self,
        namespace: Namespace,
        name: Name,
        spans: Option<(Span, Span)>,
        is_implementation: bool,
    ) {
        if let Some((one, other)) = spans.filter(|(one, other)| one != other) {
            let entities = [one, other].map(|declaration| Entity { name, declaration, namespace });
            self.write(|record| record.ties.push(Tie { entities, is_implementation }));
        }
    }

    /// Where the variable that `entry` is at run time is declared, under this `name`.
    fn declaration_of_value(&self, name: Name, entry: ValueEntry) -> Option<Span> {
        let Value::Variable(id) = entry.identity.value else { return None };
        let variable = &self.tree.variables[id];
        (variable.name == name).then_some(variable.span)
    }
}
