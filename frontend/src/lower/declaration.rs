//! Declarations, and the type abstractions of those that are polymorphic.
//!
//! The body of an abstraction may not raise or read a `ref`, and a pattern may do both. So a
//! polymorphic `val` with a pattern is tested outside any abstraction, at `unit`, which also gives
//! its monomorphic variables. Each of the others is an abstraction that takes the test on trust:
//!
//! ```text
//! val SOME f = SOME (fn x => x)       tfn value[a] = SOME(fn(x: a) => x)
//!                                     switch value[{}] of SOME(_) => () | _ => raise Bind
//!                                     tfn f[a] = switch value[a] of SOME(f) => f | _ => unreachable
//! ```

use flint_ir::{
    Arm, Atom, BuiltinException, Name, Primitive, Span, Term, TypeId, TypeList, TypeVec, Variable,
    Variables,
};
use hashbrown::HashMap;

use super::Lowerer;
use super::known::{Access, Kind, Known, Meaning, Polymorphic};
use super::matching::{Failure, Success};
use super::places::{Fetched, Subject, int_pattern};
use crate::matches::{Decision, Node, NodeId, Step};
use crate::syntax::ast::Literal;
use crate::typed::{
    self, Declaration, ExpressionId, ExpressionKind, MatchId, PatternId, PatternKind, Value,
    VariableId,
};
use crate::types::{self as source, View};

/// Each use of a polymorphic function names all the results of its abstraction. To keep that linear,
/// a larger group than this yields one record.
const WIDEST_GROUP: usize = 64;

impl<'a> Lowerer<'a> {
    pub(super) fn declaration(&mut self, declaration: &Declaration) {
        match *declaration {
            Declaration::Val { parameters, pattern, expression, span, .. } => {
                self.builder.span = span;
                self.value(parameters, pattern, expression);
            }
            Declaration::Functions { parameters, ref functions, .. } => {
                self.function_group(parameters, functions);
            }
            Declaration::Exception(exception, _) => {
                let typed::Exception { name, span, argument, .. } = self.tree.exceptions[exception];
                self.builder.span = span;
                let payload = argument.map_or(TypeId::UNIT, |argument| self.ty(argument));
                let text = self.builder.program.constants.string(name.as_str());
                let operation = match argument.and_then(|it| self.description(name, it)) {
                    Some(it) => {
                        self.builder.operation(Primitive::TagDescribed, &[payload], &[text, it])
                    }
                    None => self.builder.operation(Primitive::TagNew, &[payload], &[text]),
                };
                let tag = self.builder.bind(name, Term::Primitive(operation));
                self.tags.insert(exception, tag.into());
            }
        }
    }

    fn function_group(
        &mut self,
        parameters: source::TypeList,
        functions: &[(VariableId, MatchId)],
    ) {
        if self.types.list(parameters).is_empty() {
            self.functions(functions);
            return;
        }
        let typed::Variable { name, span, .. } = self.tree.variables[functions[0].0];
        self.builder.span = span;
        let is_wide = functions.len() > WIDEST_GROUP;
        let delay = Some(parameters).filter(|&it| self.takes_viewers(it));
        let abstraction = self.abstraction(name, parameters, delay.is_some(), |lowerer| {
            let members = lowerer.functions(functions).into_iter().map(Atom::from);
            if is_wide {
                vec![lowerer.bind(Term::Record(members.collect()))]
            } else {
                members.collect()
            }
        });
        for (position, &(function, _)) in functions.iter().enumerate() {
            let access =
                if is_wide { Access::Field(position as u32) } else { Access::Result(position) };
            let value = Polymorphic { abstraction, access, delay };
            self.define_polymorphic(function, parameters, value);
        }
    }

    fn functions(&mut self, functions: &[(VariableId, MatchId)]) -> Variables {
        let declare = |&(function, _): &(VariableId, _)| {
            let typed::Variable { name, span, ty, .. } = self.tree.variables[function];
            let ty = self.ty(ty);
            self.builder.span = span;
            let variable = self.builder.variable(name, ty);
            self.meanings.insert(function, Meaning::atom(variable.into()));
            variable
        };
        let variables: Variables = functions.iter().map(declare).collect();
        let define = |(&variable, &(source, rules)): (&Variable, &(_, MatchId))| {
            self.builder.span = self.builder.program[variable].span;
            let function = self.function(variable, rules, &mut Vec::new());
            self.mark(source, variable, Some(function));
            function
        };
        let group = variables.iter().zip(functions).map(define).collect();
        self.builder.push(variables.clone(), Term::Functions(group));
        variables
    }

    fn value(
        &mut self,
        parameters: source::TypeList,
        pattern: PatternId,
        expression: ExpressionId,
    ) {
        let is_generic = !self.types.list(parameters).is_empty();
        if let PatternKind::Variable(variable) = self.tree.patterns[pattern].kind {
            let known = self.under_binder(parameters, |lowerer| lowerer.known(expression));
            if let Some(known) = known.filter(|_| !self.is_marked(variable)) {
                let meaning = Meaning { known, depth: self.builder.depth(), is_generic };
                self.meanings.insert(variable, meaning);
                return;
            }
            if is_generic {
                let name = self.tree.variables[variable].name;
                let value = self.generalize(name, Some(variable), parameters, expression);
                return self.define_polymorphic(variable, parameters, value);
            }
        }
        if self.is_simple(pattern) {
            let subject = self.subject(expression);
            return self.bind_simple(pattern, subject);
        }
        let span = self.tree.patterns[pattern].span;
        let patterns = [pattern];
        let Some(decision) = self.decide([&patterns[..]].into_iter(), span) else {
            return self.define_invalid(pattern);
        };
        if is_generic {
            return self.polymorphic_pattern(parameters, &decision, expression, span);
        }
        let subject = self.subject(expression);
        let variables = decision.variables(0);
        self.test_pattern(&decision, subject, &variables, None, span);
    }

    /// Binds `variables`, or raises `Bind`. If `leaves` are numbered, says which was reached.
    fn test_pattern(
        &mut self,
        decision: &Decision<'a>,
        subject: Subject,
        variables: &[VariableId],
        leaves: Option<&HashMap<NodeId<'a>, i64>>,
        span: Span,
    ) -> Option<Atom> {
        let mut types: TypeVec =
            variables.iter().map(|&variable| self.ty(self.tree.variables[variable].ty)).collect();
        types.extend(leaves.map(|_| TypeId::INT));
        let (success, failure) =
            (Success::Yield { variables, leaves }, Failure::Raise(BuiltinException::Bind, span));
        let values = match self.emit(decision, vec![subject], success, failure, &types) {
            Term::Return(values) => values,
            term => {
                let result = |ty| self.builder.variable(self.names.value, ty);
                let results: Variables = types.into_iter().map(result).collect();
                self.builder.push(results.clone(), term);
                results.into_iter().map(Atom::from).collect()
            }
        };
        variables.iter().zip(&values).for_each(|(&variable, &value)| self.define(variable, value));
        values.get(variables.len()).copied()
    }

    fn polymorphic_pattern(
        &mut self,
        parameters: source::TypeList,
        decision: &Decision<'a>,
        expression: ExpressionId,
        span: Span,
    ) {
        let is_recalled = std::mem::take(&mut self.is_recalling);
        let whole = self.generalize("value".into(), None, parameters, expression);
        let (polymorphic, monomorphic): (Vec<_>, Vec<_>) = self.under_binder(parameters, |this| {
            let mut variables = decision.variables(0);
            // A `ref` may have changed since the phrase ran, so what it held has been imported.
            variables.retain(|&it| !(is_recalled && this.meanings.contains_idx(it)));
            variables.into_iter().partition(|&variable| {
                let (ty, depth) = (this.ty(this.tree.variables[variable].ty), this.builder.depth());
                is_recalled || this.ir_types().place(ty, depth).depth() == depth
            })
        });
        // Or-patterns give several leaves, and a variable may have a different place in each.
        let leaves = decision.leaves();
        let numbers = leaves.iter().copied().zip(0..).collect();
        let count = self.types.list(parameters).len();
        let units = self.ir_types().list(&vec![TypeId::UNIT; count]);
        let sample =
            Subject::Whole(self.instantiate(whole, units, &vec![source::TypeId::UNIT; count]));
        let numbers = (leaves.len() > 1).then_some(&numbers);
        let reached = match numbers {
            None if is_recalled => None,
            _ => self.test_pattern(decision, sample, &monomorphic, numbers, span),
        };

        for variable in polymorphic {
            let typed::Variable { name, ty, .. } = self.tree.variables[variable];
            let value = self.abstract_value(name, parameters, whole.delay.is_some(), |this| {
                let own = this.own_parameters(parameters);
                let subject = this.instantiate(whole, own, this.types.list(parameters));
                let project =
                    |this: &mut Self, leaf| this.project(decision, leaf, subject, variable);
                let term = match reached {
                    None => project(this, leaves[0]),
                    Some(scrutinee) => {
                        let arm = |(number, &leaf)| Arm {
                            pattern: int_pattern(this.builder.program.constants.int(number)),
                            fields: Variables::new(),
                            body: this.body(|this| project(this, leaf)),
                        };
                        let arms = (0..).zip(&leaves).map(arm).collect();
                        let default = Some(this.body(|_| Term::Unreachable));
                        Term::Switch { scrutinee, arms, default }
                    }
                };
                let ty = this.ty(ty);
                this.bind_as(term, ty)
            });
            self.define_polymorphic(variable, parameters, value);
        }
    }

    /// The value of a polymorphic variable, given that matching `subject` reaches `leaf`.
    fn project(
        &mut self,
        decision: &Decision<'a>,
        leaf: NodeId<'a>,
        subject: Atom,
        variable: VariableId,
    ) -> Term {
        let Node::Leaf { rule, chosen } = &decision[leaf] else { unreachable!("this is a leaf") };
        let (places, bindings) = (decision.places(), decision.bindings(*rule, chosen));
        let found = bindings.binary_search_by_key(&variable, |&(variable, _)| variable);
        let place = bindings[found.expect("each leaf binds every variable")].1;
        // No `ref` is polymorphic, so a pattern that looks for one has raised `Bind`.
        if places.ancestry(place).any(|outer| matches!(places[outer].step, Step::Contents(_))) {
            return Term::Unreachable;
        }
        Term::value(self.fetch(&mut Fetched::new(places, vec![Subject::Whole(subject)]), place))
    }

    fn generalize(
        &mut self,
        name: Name,
        source: Option<VariableId>,
        parameters: source::TypeList,
        expression: ExpressionId,
    ) -> Polymorphic {
        let is_delayed = self.takes_viewers(parameters) || self.needs_delay(expression);
        self.abstract_value(name, parameters, is_delayed, |lowerer| {
            let atom = lowerer.atom(expression);
            let atom = source.map_or(atom, |source| lowerer.mark_value(source, atom));
            if let (ExpressionKind::Fn(_), Atom::Variable(function)) =
                (&lowerer.tree.expressions[expression].kind, atom)
            {
                lowerer.builder.program[function].name = name;
            }
            atom
        })
    }

    /// Whether a non-expansive expression has to fill an array or make a call, which an abstraction cannot do.
    fn needs_delay(&self, expression: ExpressionId) -> bool {
        let node = &self.tree.expressions[expression];
        match &node.kind {
            ExpressionKind::Vector(_) => true,
            ExpressionKind::Literal(Literal::String(_)) => {
                let View::Primitive(_, &[element]) = self.types.view(node.ty) else { return false };
                matches!(self.types.view(element), View::Primitive(source::Primitive::WideChar, _))
            }
            &ExpressionKind::Value(Value::Variable(variable), _) => matches!(
                self.meanings[variable].known.kind,
                Kind::Polymorphic(Polymorphic { delay: Some(_), .. })
            ),
            ExpressionKind::Record(fields) => fields.iter().any(|field| self.needs_delay(field.1)),
            ExpressionKind::Tuple(parts) | ExpressionKind::List(parts) => {
                parts.iter().any(|&part| self.needs_delay(part))
            }
            &ExpressionKind::Apply(_, argument) => self.needs_delay(argument),
            _ => false,
        }
    }

    fn abstract_value(
        &mut self,
        name: Name,
        parameters: source::TypeList,
        is_delayed: bool,
        build: impl FnOnce(&mut Self) -> Atom,
    ) -> Polymorphic {
        let abstraction = self.abstraction(name, parameters, is_delayed, |this| vec![build(this)]);
        Polymorphic {
            abstraction,
            access: Access::Result(0),
            delay: is_delayed.then_some(parameters),
        }
    }

    /// Binds an abstraction over `parameters` that yields what `build` gives, or else a function from
    /// their viewers to that.
    fn abstraction(
        &mut self,
        name: Name,
        parameters: source::TypeList,
        is_delayed: bool,
        build: impl FnOnce(&mut Self) -> Vec<Atom>,
    ) -> Variable {
        let (binder, span) = (self.translation.binder(parameters), self.builder.span);
        self.builder.begin_abstraction(&binder);
        self.translation.enter(self.types.list(parameters));
        let results =
            if is_delayed { vec![self.delayed(name, parameters, build)] } else { build(self) };
        self.translation.leave(self.types.list(parameters));
        self.builder.span = span;
        self.builder.end_abstraction(name, binder, &results)
    }

    fn delayed(
        &mut self,
        name: Name,
        parameters: source::TypeList,
        build: impl FnOnce(&mut Self) -> Vec<Atom>,
    ) -> Atom {
        self.builder.begin_body();
        let (viewers, values) = self.receiving_viewers(parameters, build);
        let taken: TypeVec = viewers.iter().map(|&it| self.builder.type_of(it)).collect();
        let given: TypeVec = values.iter().map(|&it| self.builder.type_of(it)).collect();
        let body = self.builder.end_body(Term::Return(values.into()));
        let ty = self.ir_types().function(&taken, &given);
        let function = self.builder.variable(name, ty);
        self.builder.define(function, viewers, body);
        function.into()
    }

    /// Asks a question about types that mention `parameters`, and makes no code.
    fn under_binder<T>(
        &mut self,
        parameters: source::TypeList,
        ask: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if self.types.list(parameters).is_empty() {
            return ask(self);
        }
        self.builder.enter_binder(&self.translation.binder(parameters));
        self.translation.enter(self.types.list(parameters));
        let answer = ask(self);
        self.translation.leave(self.types.list(parameters));
        self.builder.leave_binder();
        answer
    }

    /// `parameters` as type arguments, just under their own binder.
    fn own_parameters(&mut self, parameters: source::TypeList) -> TypeList {
        let count = self.types.list(parameters).len();
        let own: TypeVec = (0..count).map(|position| self.ir_types().parameter(position)).collect();
        self.ir_types().list(&own)
    }

    fn define_polymorphic(
        &mut self,
        variable: VariableId,
        parameters: source::TypeList,
        value: Polymorphic,
    ) {
        let known =
            Known { kind: Kind::Polymorphic(value), types: self.own_parameters(parameters) };
        let meaning = Meaning { known, depth: self.builder.depth(), is_generic: true };
        self.meanings.insert(variable, meaning);
    }

    /// Lets lowering go on after an error in `pattern`.
    fn define_invalid(&mut self, pattern: PatternId) {
        let known = Known { kind: Kind::Invalid, types: TypeList::EMPTY };
        let meaning = Meaning { known, ..Meaning::atom(Atom::UNIT) };
        self.tree.walk_pattern(pattern, &mut |kind| {
            if let PatternKind::Variable(variable) | PatternKind::Layered(variable, _) = *kind {
                self.meanings.insert(variable, meaning);
            }
        });
    }
}
