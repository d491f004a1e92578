//! What the [top level](crate::top_level) asks of an elaborator that lives on between phrases.

use std::ops::Range;
use std::rc::Rc;

use flint_ir::{Diagnostic, Name, Sources, Span};
use hashbrown::HashSet;

use super::Elaborator;
use super::binding::Binding;
use super::description::{Style, Writer};
use super::environment::{Namespace, Status, Structure, ValueEntry};
use super::inquiry::{NAMESPACES, in_force};
use super::plan::plan_addition;
use super::scope::{Layer, Mark};
use crate::Options;
use crate::syntax::ast::{self, Identifier, Literal};
use crate::syntax::shelves::Shelves;
use crate::top_level::{Answer, Shown};
use crate::typed::{
    Declaration, ExceptionId, ExpressionId, ExpressionKind, Tree, Value, Variable, VariableId,
};
use crate::types::{Primitive, TypeId, Types};

/// What a top-level declaration binds that exists at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Held {
    Variable(VariableId),
    Exception(ExceptionId),
}

impl Held {
    pub(crate) fn of(value: Value) -> Option<Self> {
        match value {
            Value::Variable(variable) => Some(Self::Variable(variable)),
            Value::Exception(exception) => Some(Self::Exception(exception)),
            _ => None,
        }
    }

    /// Each once.
    pub(crate) fn bound_by(tree: &Tree, declaration: &Declaration) -> Vec<Self> {
        if let Declaration::Exception(exception, _) = *declaration {
            return vec![Self::Exception(exception)];
        }
        let mut bound = Vec::new();
        tree.for_each_bound(declaration, |variable| bound.push(Self::Variable(variable)));
        bound.sort_unstable();
        bound.dedup();
        bound
    }
}

/// What a phrase has added to the scope.
pub(crate) struct Declared {
    start: Mark,
    bindings: Vec<(Name, Binding)>,
    pub warnings: Vec<Diagnostic>,
}

impl Elaborator {
    /// Opens the library, and gives `TopLevel.uncaught`.
    pub(crate) fn begin_session(&mut self) -> ExpressionId {
        self.context.scope.open(Layer::Library(Shelves::at_prompt()), &mut self.types);
        let function =
            self.library_component("TopLevel".into(), Namespace::Value, "use".into(), Span::NONE);
        self.context.scope.bind("use".into(), function.expect("the Basis has `TopLevel.use`"));
        self.fetch(Shelves::all(), Namespace::Structure, "ExceptionArgument".into());
        self.library_value("TopLevel", "uncaught", Span::NONE)
    }

    /// The declarations so far: the library's, and the user's.
    pub(crate) fn declarations_so_far(&self) -> [&[Declaration]; 2] {
        [&self.library.declarations, &self.context.output]
    }

    /// The same, apart from what lowering changes.
    pub(crate) fn parts_for_lowering(&mut self) -> Parts<'_> {
        let declarations = [&self.library.declarations[..], &self.context.output];
        let Self { tree, types, options, sources, .. } = self;
        Parts { declarations, tree, types, options, sources }
    }

    /// Whether the latest phrase has `_import` or the like, which only lowering can check.
    pub(crate) fn has_extensions(&self) -> bool {
        self.has_extensions
    }

    /// Elaborates a phrase. If it has errors, nothing has changed.
    pub(crate) fn add_phrase(
        &mut self,
        project: &ast::Project,
        groups: Option<Range<usize>>,
    ) -> Result<Declared, Vec<Diagnostic>> {
        let (depth, start) = (self.depth(), self.context.scope.mark());
        (self.work, self.has_extensions) = Default::default();
        self.checkpoint(start);
        for step in plan_addition(project, groups, (self.marks.len(), self.bases.len())) {
            self.step(&step);
        }
        self.examine_matches();

        let diagnostics = std::mem::take(&mut self.diagnostics);
        self.whereabouts.forget_errors();
        if self.error_count > 0 || self.has_given_up || diagnostics.iter().any(Diagnostic::is_error)
        {
            self.roll_back(depth);
            return Err(diagnostics);
        }
        let events: Vec<_> = self.context.scope.events(start).cloned().collect();
        Ok(Declared { start, bindings: in_force(events.iter().rev(), self), warnings: diagnostics })
    }

    /// Takes the bindings of the latest phrase out of scope. Its types and declarations stay, since
    /// some of it may have run.
    pub(crate) fn discard(&mut self, declared: &Declared) {
        self.context.scope.undo(declared.start);
    }

    pub(crate) fn has_unknowns(&mut self, variables: &[VariableId]) -> bool {
        let types: Vec<_> = variables.iter().map(|&it| self.tree.variables[it].ty).collect();
        !self.types.unknowns_in(&types).is_empty()
    }

    /// Makes a new type of each unknown in the types of `variables`, and gives warnings of that.
    /// Their names go on from the `count` of those that were made before.
    pub(crate) fn freeze_unknowns(
        &mut self,
        variables: &[VariableId],
        count: &mut usize,
    ) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        let left_open: HashSet<_> = self.left_open.iter().copied().collect();
        for &variable in variables {
            let Variable { name, span, ty, .. } = self.tree.variables[variable];
            let unknowns = self.types.unknowns_in(&[ty]);
            for &unknown in &unknowns {
                let spelling = match u8::try_from(*count) {
                    Ok(count @ ..26) => format!("_{}", char::from(b'a' + count)),
                    _ => format!("_a{count}"),
                };
                self.types.freeze(unknown, Name::new(&spelling));
                *count += 1;
            }
            if left_open.contains(&variable) && !unknowns.is_empty() {
                let ty = self.printer(&[ty]).show(ty);
                let warning = Diagnostic::warning(span, format!("nothing has determined the type of `{name}`"))
                    .with_label(span, format!("this has type `{ty}`"))
                    .with_note("by the value restriction it is not polymorphic, and once it has been used no later phrase can settle it")
                    .with_help("give its type in an annotation, or make it a function with `fun`");
                warnings.push(warning);
            }
        }
        warnings
    }

    /// Each name that has been declared, by its class, with all the values that code can reach through it.
    pub(crate) fn holdings(&self, declared: &Declared) -> Vec<((u8, Name), Vec<Held>)> {
        let holding =
            |(name, it): &(Name, Binding)| ((it.namespace() as u8, *name), self.held_by(it));
        declared.bindings.iter().map(holding).collect()
    }

    fn held_by(&self, binding: &Binding) -> Vec<Held> {
        let (mut bindings, mut values) = (vec![binding.clone()], Vec::new());
        let (mut structures, mut functors) = (Vec::<Structure>::new(), HashSet::new());
        while let Some(binding) = bindings.pop() {
            match binding {
                Binding::Value(entry) => values.push(entry.identity.value),
                Binding::Structure(entry) => structures.push(entry.structure),
                Binding::Functor(functor) if functors.insert(Rc::as_ptr(&functor)) => {
                    bindings.extend(functor.findings.closure.borrow().values().cloned());
                }
                _ => {}
            }
        }
        let mut seen = HashSet::new();
        while let Some(structure) = structures.pop() {
            if seen.insert(structure.address()) {
                values.extend(structure.values().map(|(_, value)| value));
                structures.extend(structure.substructures().map(|(_, inner)| inner.clone()));
            }
        }
        let mut held = Vec::new();
        while let Some(value) = values.pop() {
            if let Value::Variants(overload) = value {
                values.extend(
                    self.overloads[overload as usize].variants.iter().map(|it| it.identity.value),
                );
            }
            held.extend(Held::of(value));
        }
        held
    }

    /// The code that shows the values which the [answers](Self::answers) await, in lines of `width`.
    pub(crate) fn showings(&mut self, declared: &Declared, width: usize) -> Vec<ExpressionId> {
        let mut code = Vec::new();
        for entry in declared.bindings.iter().filter_map(|(_, binding)| variable(binding)) {
            if self.shown(entry) == Shown::Awaited {
                let value = self.value_expression(entry, Span::NONE);
                code.push(self.showing(value, width));
            }
        }
        code
    }

    fn shown(&mut self, entry: ValueEntry) -> Shown {
        let is_overloaded = matches!(entry.identity.value, Value::Variants(_));
        let is_function = self.types.as_function(entry.scheme.body).is_some();
        if is_function || is_overloaded { Shown::Function } else { Shown::Awaited }
    }

    /// Describes what has been declared.
    pub(crate) fn answers(&mut self, declared: &Declared) -> Vec<Answer> {
        let (mut answers, mut candidates) = (Vec::new(), None);
        let is_variable = |binding: &Binding| variable(binding).is_some();
        for run in
            declared.bindings.chunk_by(|one, next| is_variable(&one.1) == is_variable(&next.1))
        {
            if !is_variable(&run[0].1) {
                let mut writer = Writer::new(self, Style::Brief);
                let described = run.iter().filter(|(_, binding)| match binding {
                    Binding::Value(entry) => entry.status == Status::Exception,
                    other => !matches!(other, Binding::Basis(..)),
                });
                answers
                    .extend(described.map(|(name, it)| Answer::Other(writer.describe(*name, it))));
                continue;
            }
            for (name, binding) in run {
                let &Binding::Value(entry) = binding else { continue };
                let (ty, value) = (entry.scheme.body, self.shown(entry));
                let ty = self
                    .printer_among(&[ty], &mut candidates)
                    .in_full()
                    .marking_unknowns()
                    .show(ty);
                answers.push(Answer::Value { name: name.to_string(), value, ty });
            }
        }
        answers
    }

    /// `TopLevel.show (width, value)`
    pub(crate) fn showing(&mut self, value: ExpressionId, width: usize) -> ExpressionId {
        let int = self.types.primitive(Primitive::Int(64), &[]);
        let width = self.add_expression(
            ExpressionKind::Literal(Literal::Int(width.into())),
            int,
            Span::NONE,
        );
        let ty = self.types.tuple(&[int, self.type_of(value)]);
        let argument =
            self.add_expression(ExpressionKind::Tuple([width, value].into()), ty, Span::NONE);
        self.library_call("TopLevel", "show", argument)
    }

    pub(crate) fn unit(&mut self) -> ExpressionId {
        self.add_expression(ExpressionKind::Tuple([].into()), TypeId::UNIT, Span::NONE)
    }

    /// A call of a function of the Basis that gives `()`.
    pub(crate) fn library_call(
        &mut self,
        structure: &str,
        name: &str,
        argument: ExpressionId,
    ) -> ExpressionId {
        let function = self.library_value(structure, name, Span::NONE);
        let wanted = self.types.function(self.type_of(argument), TypeId::UNIT);
        assert!(
            self.types.unify(self.type_of(function), wanted).is_ok(),
            "`{name}` takes this argument"
        );
        self.add_expression(ExpressionKind::Apply(function, argument), TypeId::UNIT, Span::NONE)
    }

    /// A use of `it`, if a phrase has declared that and nothing else.
    pub(crate) fn result(&mut self, declared: &Declared) -> Option<ExpressionId> {
        only_it(declared).map(|entry| self.value_expression(entry, Span::NONE))
    }

    pub(crate) fn type_of_result(&mut self, declared: &Declared) -> Option<String> {
        let ty = only_it(declared)?.scheme.body;
        Some(self.printer(&[ty]).in_full().marking_unknowns().show(ty))
    }

    /// Asks a question, and then undoes whatever that has elaborated.
    pub(crate) fn supposing<T>(&mut self, ask: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.suppose();
        let answer = ask(self);
        self.roll_back(depth);
        answer
    }

    /// Gives the depth to roll back to, so as to undo all that follows.
    pub(crate) fn suppose(&mut self) -> usize {
        let depth = self.depth();
        self.checkpoint(self.context.scope.mark());
        depth
    }

    /// The specification of each thing that has this name, of whichever class.
    pub(crate) fn specify(&mut self, qualifiers: &[Name], name: Name) -> Vec<String> {
        let found: Vec<_> = match qualifiers {
            [] => {
                let namespaces = NAMESPACES.into_iter().chain([Namespace::Fixity]);
                namespaces
                    .filter_map(|it| self.find(it, Identifier { name, span: Span::NONE }))
                    .collect()
            }
            [first, rest @ ..] => {
                let members = self.members(*first, rest).into_iter().flatten();
                members.filter(|member| member.0 == name).filter_map(|member| member.2).collect()
            }
        };
        let mut writer = Writer::new(self, Style::Full);
        found.iter().flat_map(|binding| writer.describe(name, binding)).collect()
    }

    /// The names that can follow `qualifiers`, and whether each is a structure's.
    pub(crate) fn names_after(&mut self, qualifiers: &[Name]) -> Vec<(Name, bool)> {
        let classify = |name, namespace| (name, namespace == Namespace::Structure);
        let [first, rest @ ..] = qualifiers else {
            let names =
                |it| self.names_in_scope(it).into_iter().map(move |name| classify(name, it));
            return NAMESPACES.into_iter().flat_map(names).collect();
        };
        let members = self.members(*first, rest).into_iter().flatten();
        members.map(|(name, namespace, _)| classify(name, namespace)).collect()
    }
}

pub(crate) struct Parts<'a> {
    pub declarations: [&'a [Declaration]; 2],
    pub tree: &'a Tree,
    pub types: &'a mut Types,
    pub options: &'a Options,
    pub sources: &'a Sources,
}

fn variable(binding: &Binding) -> Option<ValueEntry> {
    match *binding {
        Binding::Value(entry) if entry.status == Status::Variable => Some(entry),
        _ => None,
    }
}

fn only_it(declared: &Declared) -> Option<ValueEntry> {
    match declared.bindings[..] {
        [(name, Binding::Value(entry))] if name.as_str() == "it" => Some(entry),
        _ => None,
    }
}
