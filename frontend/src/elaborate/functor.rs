//! Functors (Definition, rules 54, 85 and 86).
//!
//! A functor's body is *checked* once, where it is declared, against its formal parameter. That
//! finds its errors and warnings, and gives the Definition's functor signature. An application in
//! code that will not be lowered just instantiates that signature, so checking a program takes time
//! in proportion to its text, however deeply its functors nest.
//!
//! An application that will be lowered is *expanded*: the body is elaborated again, with the actual
//! argument, and its declarations join the program. For that the functor keeps a closure, which
//! holds only the bindings that the check looked up.

use std::rc::Rc;
use std::sync::Arc;

use flint_ir::{Name, Span};

use super::Elaborator;
use super::binding::{Binding, Findings, Functor};
use super::environment::{Namespace, Structure, StructureEntry};
use super::matching::{Realization, Site};
use super::scope::{Mark, Scope};
use super::variants::Overload;
use crate::syntax::ast::{self, Identifier};
use crate::types::{Definition, Equality, TypeFunction, Types};

/// How the current code relates to functors. They do not nest, so neither do these.
#[derive(Default)]
pub(super) enum Mode {
    #[default]
    Outside,
    /// Whatever was bound before the mark is outside the body.
    Checking(Mark, Findings),
    Expanding(Rc<Functor>),
}

impl Mode {
    pub(super) fn is_checking(&self) -> bool {
        matches!(self, Self::Checking(..))
    }

    pub(super) fn is_expanding(&self) -> bool {
        matches!(self, Self::Expanding(_))
    }

    /// Notes that a lookup has found `binding` at `mark`.
    pub(super) fn capture(&self, mark: Mark, name: Name, binding: &Binding) {
        if let Self::Checking(start, findings) = self
            && mark < *start
        {
            let key = (binding.namespace(), name);
            findings.closure.borrow_mut().entry(key).or_insert_with(|| binding.clone());
        }
    }

    pub(super) fn note_no_equality(&mut self, datatype: Span) {
        if let Self::Checking(_, findings) = self {
            findings.without_equality.insert(datatype);
        }
    }

    pub(super) fn allows_equality(&self, datatype: Span) -> bool {
        !matches!(self, Self::Expanding(functor) if functor.findings.without_equality.contains(&datatype))
    }
}

impl Elaborator {
    /// Rule 85.
    pub(super) fn functor_declaration(&mut self, bindings: &[Arc<ast::FunctorBinding>]) {
        self.require_distinct("functor", bindings.iter().map(|binding| binding.name));
        let functors: Vec<_> = bindings.iter().map(|binding| self.check_functor(binding)).collect();
        for functor in functors {
            self.declare(functor.syntax.name.name, Binding::Functor(Rc::new(functor)));
        }
    }

    /// Rule 54.
    pub(super) fn apply_functor(
        &mut self,
        name: Identifier,
        argument: &ast::Structure,
    ) -> Structure {
        let functor = self.look_up(Namespace::Functor, name.into());
        let actual = self.structure(argument);
        let Some(Binding::Functor(functor)) = functor else { return Structure::error() };
        let earlier = self.diagnostics.len();
        let (matched, realization) =
            self.match_signature(&actual, &functor.parameter, Site::Argument(name));
        self.offer_missing_parts(earlier, argument, &actual, &functor.parameter);
        self.settle_records();
        match self.is_emitting() {
            true => self.expand(&functor, matched, name.span),
            false => self.instantiate(&functor, realization),
        }
    }

    /// Rule 86.
    fn check_functor(&mut self, syntax: &Arc<ast::FunctorBinding>) -> Functor {
        self.settle_records();
        let start = self.types.tick();
        let parameter = self.signature(&syntax.signature);
        let (mark, output) = (self.context.scope.mark(), self.context.output.len());
        let (generated, nodes, time) =
            (self.context.generated.len(), self.types.len(), self.types.tick());
        let overloads = self.overloads.len();
        self.context.mode = Mode::Checking(mark, Findings::default());
        let result = self.functor_body(syntax, parameter.structure.clone());
        let Mode::Checking(_, findings) = std::mem::take(&mut self.context.mode) else {
            unreachable!("nothing is expanded while a functor is checked")
        };
        self.context.scope.undo(mark);
        self.context.output.truncate(output);
        self.overloads[overloads..].iter_mut().for_each(Overload::forget_variants);
        Functor {
            syntax: syntax.clone(),
            parameter,
            result,
            generative: self.context.generated.drain(generated..).collect(),
            undetermined: self.types.name_unknowns(nodes, time).into_iter().collect(),
            start,
            findings,
            annotations: self.context.annotations,
            is_library: self.context.is_library,
        }
    }

    fn functor_body(&mut self, syntax: &ast::FunctorBinding, structure: Structure) -> Structure {
        match syntax.parameter {
            Some(Identifier { name, span }) => {
                self.bind_parameter(name, Binding::Structure(StructureEntry { structure, span }))
            }
            None => self.open(structure),
        }
        // Whatever `resolveScope` says, each application must see the body as its check did.
        self.settling(|elaborator| elaborator.structure(&syntax.body))
    }

    /// The functor's result for an argument with these types. Only those generative names that the
    /// result mentions are made anew.
    fn instantiate(&mut self, functor: &Functor, mut realization: Realization) -> Structure {
        let mut copies = Vec::new();
        let mut image = |types: &mut Types, name| {
            if functor.undetermined.contains(&name) {
                return Some(*realization.entry(name).or_insert_with(|| types.unknown_for(name)));
            }
            if !functor.generative.contains(&name) {
                return realization.get(&name).copied();
            }
            Some(*realization.entry(name).or_insert_with(|| {
                let new = types.copy_name(name, Definition::Formal);
                copies.push((name, new));
                TypeFunction::Name(new)
            }))
        };
        let result = functor.result.realize(&mut self.types, functor.start, &mut image);
        for (original, copy) in copies {
            self.context.generated.push(copy);
            if self.options.mlton_equality && self.types.name(copy).equality == Equality::Never {
                let is_generative = |name| functor.generative.contains(&name);
                let image = |name| realization.get(&name).copied();
                self.obstacles.reconsider(&mut self.types, (original, copy), is_generative, image);
            }
        }
        result
    }

    fn expand(&mut self, functor: &Rc<Functor>, argument: Structure, span: Span) -> Structure {
        self.work.repeated_tokens += functor.syntax.size;
        if !self.is_within_limits(span) {
            return Structure::error();
        }
        let mut scope = Scope::default();
        // The names are distinct, so their order does not matter.
        for (&(_, name), binding) in functor.findings.closure.borrow().iter() {
            scope.bind(name, binding.clone());
        }
        let context = &mut self.context;
        let outer = (
            std::mem::replace(&mut context.scope, scope),
            std::mem::replace(&mut context.mode, Mode::Expanding(functor.clone())),
            std::mem::replace(&mut context.annotations, functor.annotations),
            std::mem::replace(&mut context.is_library, functor.is_library),
        );
        let result = self.functor_body(&functor.syntax, argument);
        let context = &mut self.context;
        (context.scope, context.mode, context.annotations, context.is_library) = outer;
        result
    }
}
