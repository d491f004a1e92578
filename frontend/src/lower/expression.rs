//! Expressions. Each appends the bindings that it needs, and gives the term that finishes it, for
//! the caller to bind or to make a tail.

use flint_ir::{
    Atom, Atoms, BuiltinException, Constant, FunctionId, Primitive, Term, TypeId, Variable,
};

use super::condition::Exit;
use super::known::Argument;
use super::matching::Failure;
use super::places::Subject;
use super::{Lowerer, call};
use crate::syntax::ast::Literal;
use crate::typed::{Expression, ExpressionId, ExpressionKind, MatchId, Value};
use crate::types::View;

impl Lowerer<'_> {
    /// Evaluates an expression.
    pub(super) fn atom(&mut self, expression: ExpressionId) -> Atom {
        let outer = self.builder.span;
        let atom = match self.term(expression) {
            Term::Return(atoms) => atoms[0],
            term => {
                let ty = self.ty(self.tree.expressions[expression].ty);
                self.bind_as(term, ty)
            }
        };
        self.builder.span = outer;
        atom
    }

    pub(super) fn term(&mut self, expression: ExpressionId) -> Term {
        let Expression { ref kind, ty, span } = self.tree.expressions[expression];
        self.builder.span = span;
        if let Some(known) = self.known(expression) {
            return self.reify(known, ty);
        }
        match *kind {
            ExpressionKind::Literal(ref literal) => {
                let ty = self.ty(ty);
                Term::value(self.literal(literal, ty))
            }
            ExpressionKind::Value(Value::Exception(exception), _) => {
                let operands = [self.tag(exception), Atom::UNIT];
                Term::value(self.perform(Primitive::ExceptionMake, &[TypeId::UNIT], &operands))
            }
            ExpressionKind::Value(Value::Variable(variable), arguments) => {
                let value = self.receiver(variable).expect("any other variable is known");
                let types = self.type_list(arguments);
                Term::value(self.instantiate(value, types, self.types.list(arguments)))
            }
            ExpressionKind::Primitive(_) => Term::value(self.viewer(self.signature(ty).0)),
            ExpressionKind::Record(_) | ExpressionKind::Tuple(_) => {
                record(self.written_fields(expression).expect("this is a record"))
            }
            ExpressionKind::List(ref elements) => {
                let ty = self.ty(ty);
                Term::value(self.list(elements, ty))
            }
            ExpressionKind::Vector(ref elements) => {
                let ty = self.ty(ty);
                Term::value(self.vector_expression(elements, ty))
            }
            ExpressionKind::Sequence(ref parts)
                if let Some(&probe) = self.probes.get(&expression) =>
            {
                self.counted(parts[0], probe)
            }
            ExpressionKind::Sequence(ref parts) => {
                let (&last, earlier) = parts.split_last().expect("a sequence has parts");
                earlier.iter().for_each(|&part| _ = self.atom(part));
                self.term(last)
            }
            ExpressionKind::Let(ref declarations, body) => {
                declarations.iter().for_each(|declaration| self.declaration(declaration));
                self.term(body)
            }
            ExpressionKind::Apply(function, argument) => match self.known(function) {
                Some(known) => self.apply(known, Argument::Expression(argument)),
                None => {
                    let [function, argument] = [function, argument].map(|part| self.atom(part));
                    call(function, [argument], span)
                }
            },
            ExpressionKind::Fn(rules) => {
                let ty = self.ty(ty);
                let variable = self.builder.variable(self.names.function, ty);
                let function = self.function(variable, rules, &mut Vec::new());
                self.builder.push([variable], Term::Functions([function].into_iter().collect()));
                self.latest_function = Some((variable, function));
                Term::value(variable)
            }
            ExpressionKind::Case(subject, rules) => {
                let (subject, ty) = (self.subject(subject), self.ty(ty));
                self.rules(rules, vec![subject], ty, Failure::Raise(BuiltinException::Match, span))
            }
            ExpressionKind::Handle(body, rules) => {
                let body = self.body(|this| this.term(body));
                let ty = self.ty(ty);
                let exception = self.builder.variable(self.names.value, TypeId::EXN);
                let handler = self.body(|this| this.handler(exception, rules, ty));
                Term::Handle { body, exception, handler }
            }
            ExpressionKind::Raise(exception) => {
                let exception = self.atom(exception);
                Term::Raise { exception, span }
            }
            ExpressionKind::If(condition, then, otherwise) => {
                let ty = self.ty(ty);
                self.branch(condition, [then, otherwise].map(Exit::Expression), ty)
            }
            ExpressionKind::AndAlso(left, right) => {
                let exits = [Exit::Expression(right), Exit::Constant(Constant::FALSE)];
                self.branch(left, exits, TypeId::BOOL)
            }
            ExpressionKind::OrElse(left, right) => {
                let exits = [Exit::Constant(Constant::TRUE), Exit::Expression(right)];
                self.branch(left, exits, TypeId::BOOL)
            }
            ExpressionKind::While(condition, body) => self.while_loop(condition, body),
            ExpressionKind::Foreign(foreign) => self.foreign(foreign, ty),
            ExpressionKind::Value(..)
            | ExpressionKind::Selector(_)
            | ExpressionKind::Import { .. } => unreachable!("these are known"),
        }
    }

    /// The code of `variable`, which takes the next curried argument of `rules` after `earlier`.
    pub(super) fn function(
        &mut self,
        variable: Variable,
        rules: MatchId,
        earlier: &mut Vec<Subject>,
    ) -> FunctionId {
        self.naming.note_source_function(variable);
        let declaration = self.builder.program[variable];
        let [parameter, result] = self.ir_types().parts(declaration.ty)[..] else {
            panic!("a function of SML has one parameter and one result");
        };
        let parameter = self.builder.variable(self.names.argument, parameter);
        earlier.push(Subject::Whole(parameter.into()));
        let clauses = &self.tree.matches[rules];
        let body = self.body(|lowerer| {
            if earlier.len() == clauses.rules[0].patterns.len() {
                let failure = Failure::Raise(BuiltinException::Match, clauses.span);
                let subjects = std::mem::take(earlier);
                return lowerer.rules(rules, subjects, result, failure);
            }
            let inner = lowerer.builder.variable_like(variable, result);
            let function = lowerer.function(inner, rules, earlier);
            lowerer.builder.push([inner], Term::Functions([function].into_iter().collect()));
            Term::value(inner)
        });
        self.builder.function([parameter], body)
    }

    /// Evaluates an expression that is about to be matched.
    pub(super) fn subject(&mut self, expression: ExpressionId) -> Subject {
        match self.written_fields(expression) {
            Some(fields) => Subject::Fields(fields),
            None => Subject::Whole(self.atom(expression)),
        }
    }

    /// If `expression` writes out a record, evaluates its fields and puts them in the labels' order.
    pub(super) fn written_fields(&mut self, expression: ExpressionId) -> Option<Atoms> {
        match &self.tree.expressions[expression].kind {
            ExpressionKind::Tuple(components) => Some(self.atoms(components)),
            ExpressionKind::Record(fields) => {
                let mut fields: Vec<_> =
                    fields.iter().map(|&(label, field)| (label, self.atom(field))).collect();
                fields.sort_unstable_by_key(|&(label, _)| label);
                Some(fields.into_iter().map(|(_, atom)| atom).collect())
            }
            _ => None,
        }
    }

    /// Whether writing `expression` again is no more code than jumping to it.
    pub(super) fn is_trivial(&self, expression: ExpressionId) -> bool {
        let Expression { kind, ty, .. } = &self.tree.expressions[expression];
        match kind {
            ExpressionKind::Literal(literal) => !matches!(literal, Literal::String(_)),
            ExpressionKind::Value(..) => !matches!(self.types.view(*ty), View::Function(..)),
            ExpressionKind::Tuple(parts) | ExpressionKind::List(parts) => parts.is_empty(),
            ExpressionKind::Record(fields) => fields.is_empty(),
            _ => false,
        }
    }

    pub(super) fn atoms(&mut self, expressions: &[ExpressionId]) -> Atoms {
        expressions.iter().map(|&expression| self.atom(expression)).collect()
    }
}

pub(super) fn record(fields: Atoms) -> Term {
    if fields.is_empty() { Term::value(Atom::UNIT) } else { Term::Record(fields) }
}
