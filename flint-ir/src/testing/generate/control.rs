//! Branches, switches, handlers and tails.

use super::choices::Choices;
use super::scope::call;
use super::{Licence, Writer};
use crate::{Arm, Atom, BodyId, IntWidth, Pattern, Span, Term, Type, TypeId, TypeVec, Variable};

impl Writer<'_> {
    /// A body that gives results of these types.
    pub(super) fn block(&mut self, results: &[TypeId]) -> BodyId {
        self.body(|writer| writer.finish(results))
    }

    /// Some statements, and a tail that gives results of these types.
    pub(super) fn finish(&mut self, results: &[TypeId]) -> Term {
        self.statements(2);
        let is_free = self.licence == Licence::Anything;
        let tail = match self.random.below(if is_free { 24 } else { 4 }) {
            0 | 4 | 5 if self.has_room() => Some(self.fork(results)),
            6 if self.has_room() => Some(self.handler(results)),
            7 if self.random.one_in(2) => Some(self.raise()),
            8..15 => self.tail_call(results),
            15..19 => Some(Term::Return(self.new_values(results))),
            _ => None,
        };
        tail.unwrap_or_else(|| Term::Return(self.values(results)))
    }

    fn tail_call(&mut self, results: &[TypeId]) -> Option<Term> {
        let function = self.pick(|writer, ty| {
            let types = &writer.builder.program.types;
            matches!(types[ty], Type::Function { results: own, .. } if types[own] == *results)
        })?;
        // The same ids mean other types at another depth.
        let (parameters, own) = self.signature(function.into());
        (own[..] == *results).then_some(())?;
        Some(call(function, &self.try_values(&parameters, 2)?))
    }

    pub(super) fn choice(&mut self) -> Option<()> {
        let results = self.result_types();
        for variable in self.bind_as(&results, |writer| writer.fork(&results)) {
            self.sometimes_observe(variable);
        }
        Some(())
    }

    pub(super) fn handle(&mut self) -> Option<()> {
        let results = self.result_types();
        self.bind_as(&results, |writer| writer.handler(&results));
        Some(())
    }

    /// Types of which every arm will find a value.
    pub(super) fn result_types(&mut self) -> TypeVec {
        if self.licence == Licence::Anything {
            return self.any_types(&[0, 1, 1, 1, 2]);
        }
        let mut types = TypeVec::new();
        for _ in 0..self.random.choose(&[1, 1, 2]) {
            let variable = self.pick(|writer, ty| writer.is_modest(ty));
            types.push(variable.map_or(TypeId::BOOL, |variable| self.type_of(variable)));
        }
        types
    }

    fn fork(&mut self, results: &[TypeId]) -> Term {
        let scrutinee = match self.random.below(10) {
            8 => self.fresh(TypeId::EXN, 2).and_then(Atom::variable),
            9 => {
                let ty = self.data_type(&mut Self::any_type);
                self.fresh(ty, 2).and_then(Atom::variable)
            }
            0 => self.pick(|writer, ty| matches!(writer.node(ty), Type::Int(_) | Type::Exn)),
            1..5 => self.pick(|writer, ty| matches!(writer.node(ty), Type::Data(..))),
            _ => None,
        };
        let mut arm = |writer: &mut Self, _: &[Variable]| writer.finish(results);
        if let Some(scrutinee) = scrutinee {
            return self.switch(scrutinee.into(), &mut arm);
        }
        let test = self.test();
        if self.random.one_in(2) {
            let truth = self.bind(Term::Primitive(test))[0];
            return self.switch(truth.into(), &mut arm);
        }
        Term::Branch { test, then: self.block(results), otherwise: self.block(results) }
    }

    /// A switch whose arms `write` fills in, given their fields.
    pub(super) fn switch(
        &mut self,
        scrutinee: Atom,
        write: &mut dyn FnMut(&mut Self, &[Variable]) -> Term,
    ) -> Term {
        let cost = self.cost_of_operands(&Term::value(scrutinee));
        let (patterns, is_exhaustive) = self.patterns(scrutinee);
        let mut arms = Vec::new();
        for (pattern, fields) in patterns {
            let fields = self.variables(&fields);
            let body = self.body(|writer| {
                fields.iter().for_each(|&field| writer.introduce(field, cost));
                write(writer, &fields)
            });
            arms.push(Arm { pattern, fields, body });
        }
        let default = (!is_exhaustive).then(|| self.body(|writer| write(writer, &[])));
        Term::Switch { scrutinee, arms, default }
    }

    /// Patterns with the types of their fields, and whether they cover every value.
    fn patterns(&mut self, scrutinee: Atom) -> (Vec<(Pattern, TypeVec)>, bool) {
        let ty = self.type_of(scrutinee);
        match self.node(ty) {
            Type::Data(id, _) => {
                let count = self.types()[id].constructors.len();
                let mut patterns: Vec<_> = (0..count as u32)
                    .map(|constructor| {
                        let fields = self.types().constructor_fields(ty, constructor);
                        (Pattern::Constructor(constructor), self.types().to_vec(fields))
                    })
                    .collect();
                patterns.rotate_left(self.random.below(count));
                if self.random.one_in(4) {
                    patterns.truncate(1 + self.random.below(count));
                }
                let is_exhaustive = patterns.len() == count;
                (patterns, is_exhaustive)
            }
            Type::Int(width) => (self.integer_patterns(width), false),
            _ => {
                let pattern = |_| {
                    let tag = self.some_tag();
                    let ty = self.type_of(tag);
                    (Pattern::Exception(tag), self.types().parts(ty))
                };
                ([(); 2].map(pattern).into(), false)
            }
        }
    }

    fn integer_patterns(&mut self, width: IntWidth) -> Vec<(Pattern, TypeVec)> {
        let mut patterns = Vec::new();
        for _ in 0..self.random.choose(&[1, 2, 3, 12]) {
            let pattern = self.integer(width).constant().map(Pattern::Int);
            let pattern = (pattern.expect("an integer is a constant"), TypeVec::new());
            if !patterns.contains(&pattern) {
                patterns.push(pattern);
            }
        }
        patterns
    }

    pub(super) fn raise(&mut self) -> Term {
        Term::Raise { exception: self.value(TypeId::EXN), span: Span::NONE }
    }

    pub(super) fn raise_if(&mut self) -> Option<()> {
        let (test, then) = (self.test(), self.body(Self::raise));
        let otherwise = self.body(|_| Term::values(&[]));
        self.builder.push([], Term::Branch { test, then, otherwise });
        Some(())
    }

    fn handler(&mut self, results: &[TypeId]) -> Term {
        let body = match self.random.below(6) {
            0 => self.body(|writer| {
                writer.statements(1);
                writer.raise()
            }),
            1 | 2 => self.body(|writer| {
                let test = writer.test();
                Term::Branch {
                    test,
                    then: writer.body(Self::raise),
                    otherwise: writer.block(results),
                }
            }),
            3 => self.body(|writer| {
                writer.call_something();
                writer.finish(results)
            }),
            _ => self.block(results),
        };
        let exception = self.variables(&[TypeId::EXN])[0];
        let handler = self.body(|writer| {
            writer.introduce(exception, 0);
            if writer.random.one_in(2) {
                return writer.finish(results);
            }
            writer.switch(exception.into(), &mut |writer, fields| match fields {
                [] if writer.random.one_in(2) => {
                    Term::Raise { exception: exception.into(), span: Span::NONE }
                }
                _ => writer.finish(results),
            })
        });
        Term::Handle { body, exception, handler }
    }

    /// Runs what `write` appends under a handler that prints the exception. Its last variables are
    /// printed, and one may be kept.
    pub(super) fn guarded(&mut self, write: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let (mut results, before) = (TypeVec::new(), std::mem::take(&mut self.cost));
        let body = self.with_licence(Licence::Anything, |writer| {
            writer.body(|writer| {
                let mark = writer.scope.len();
                write(writer);
                let mut last = writer.since(mark);
                last.retain(|&variable| writer.is_modest(writer.builder.program[variable].ty));
                last.drain(..last.len().saturating_sub(2));
                last.iter().for_each(|&variable| writer.observe(variable.into(), 2));
                last.drain(..last.len().saturating_sub(writer.random.below(2)));
                results.extend(last.iter().map(|&variable| writer.type_of(variable)));
                Term::values(&last)
            })
        });
        let cost = std::mem::replace(&mut self.cost, before);
        if self.builder.program[body].bindings.is_empty() {
            return None;
        }
        let exception = self.variables(&[TypeId::EXN])[0];
        let handler = self.body(|writer| {
            writer.bind(call(writer.prelude.report, &[exception.into()]));
            writer.deadline = 0;
            Term::Return(writer.try_values(&results, 0).unwrap_or_else(|| writer.values(&results)))
        });
        let variables = self.variables(&results);
        self.builder.push(variables.clone(), Term::Handle { body, exception, handler });
        variables.iter().for_each(|&variable| self.introduce(variable, cost));
        Some(())
    }
}
