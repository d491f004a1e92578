//! The variables that a statement can draw on, and the ways to bind more.

use super::choices::Choices;
use super::{Licence, Writer};
use crate::{
    Atom, BodyId, Name, Placed, Primitive, Span, Term, Type, TypeId, Types, Variable, Variables,
};

#[derive(Clone, Copy)]
pub(super) struct Entry {
    variable: Variable,
    ty: Placed,
}

/// Values that cost more than this to run are left alone, or costs would compound.
const COST_LIMIT: u32 = 150;

/// How many top-level variables are remembered. It makes generation linear.
const REMEMBERED: usize = 48;

/// How many of those are never forgotten, so that some uses are far from their definitions.
const PERMANENT: usize = 8;

impl Writer<'_> {
    pub(super) fn types(&mut self) -> &mut Types {
        &mut self.builder.program.types
    }

    pub(super) fn node(&self, ty: TypeId) -> Type {
        self.builder.program.types[ty]
    }

    pub(super) fn type_of(&mut self, atom: impl Into<Atom>) -> TypeId {
        self.builder.type_of(atom)
    }

    /// A variable whose type, as it is written where the variable is bound, is suitable.
    pub(super) fn pick(&mut self, suits: impl Fn(&Self, TypeId) -> bool) -> Option<Variable> {
        let variables = self.scope.iter().map(|entry| entry.variable);
        let suitable: Vec<_> = variables
            .filter(|&variable| self.costs[variable] <= COST_LIMIT)
            .filter(|&variable| suits(self, self.builder.program[variable].ty))
            .collect();
        self.random.recent(&suitable)
    }

    /// A variable of this type, and a cheap one unless any will do.
    pub(super) fn find(&mut self, ty: TypeId, any_cost: bool) -> Option<Atom> {
        let depth = self.builder.depth();
        let ty = self.types().place(ty, depth);
        let found: Vec<_> = (self.scope.iter())
            .filter(|entry| {
                entry.ty == ty && (any_cost || self.costs[entry.variable] <= COST_LIMIT)
            })
            .map(|entry| entry.variable.into())
            .collect();
        self.random.recent(&found)
    }

    /// The variables that have come into scope since it had `mark` entries.
    pub(super) fn since(&self, mark: usize) -> Vec<Variable> {
        self.scope[mark..].iter().map(|entry| entry.variable).collect()
    }

    pub(super) fn introduce(&mut self, variable: Variable, cost: u32) {
        let (ty, depth) = (self.type_of(variable), self.builder.depth());
        self.costs[variable] = if self.may_hold_code(ty) { cost } else { 0 };
        let ty = self.types().place(ty, depth);
        self.scope.push(Entry { variable, ty });
    }

    pub(super) fn forget(&mut self) {
        while self.scope.len() > REMEMBERED {
            self.scope.remove(PERMANENT + self.random.below(REMEMBERED / 2));
        }
    }

    /// New variables, named after their types.
    pub(super) fn variables(&mut self, types: &[TypeId]) -> Variables {
        let mut variable = |ty| {
            let name = match self.node(ty) {
                Type::Int(_) | Type::IntInf => "n",
                Type::Real(_) => "x",
                Type::Exn | Type::Tag(_) => "e",
                Type::Ref(_) | Type::Object { .. } | Type::Array(_) | Type::Vector(_) => "cell",
                Type::Record(_) => "r",
                Type::Function { .. } => "f",
                Type::Data(..) => "d",
                Type::Variable(_) | Type::Apply(..) | Type::Lambda { .. } => "v",
                Type::Exists { .. } => "package",
                Type::Forall { .. } => "poly",
            };
            self.builder.variable(Name::new(name), ty)
        };
        types.iter().map(|&ty| variable(ty)).collect()
    }

    /// Binds a term whose operands settle its types, and keeps the results out of scope.
    pub(super) fn bind_hidden(&mut self, term: Term) -> Variables {
        let depth = self.builder.depth();
        let types = self.builder.program.result_types(&term, depth);
        let variables = self.variables(&types.expect("the term holds no body"));
        self.charge(&term);
        self.builder.push(variables.clone(), term);
        variables
    }

    /// Binds a term whose operands settle its types.
    pub(super) fn bind(&mut self, term: Term) -> Variables {
        let cost = self.cost_of_operands(&term);
        let variables = self.bind_hidden(term);
        for &variable in &variables {
            self.introduce(variable, cost);
        }
        variables
    }

    /// Binds the term that `write` gives, whose results have these types.
    pub(super) fn bind_as(
        &mut self,
        types: &[TypeId],
        write: impl FnOnce(&mut Self) -> Term,
    ) -> Variables {
        let before = self.cost;
        let term = write(self);
        let variables = self.variables(types);
        self.builder.push(variables.clone(), term);
        for &variable in &variables {
            self.introduce(variable, self.cost.saturating_sub(before));
        }
        variables
    }

    pub(super) fn primitive(
        &mut self,
        primitive: Primitive,
        types: &[TypeId],
        operands: &[Atom],
    ) -> Option<Atom> {
        let operation = self.builder.operation(primitive, types, operands);
        self.bind(Term::Primitive(operation)).first().map(|&result| result.into())
    }

    /// Applies a primitive that has a result.
    pub(super) fn apply(
        &mut self,
        primitive: Primitive,
        types: &[TypeId],
        operands: &[Atom],
    ) -> Atom {
        self.primitive(primitive, types, operands).expect("the primitive has a result")
    }

    /// Writes a nested body with a scope of its own.
    pub(super) fn body(&mut self, write: impl FnOnce(&mut Self) -> Term) -> BodyId {
        let mark = self.scope.len();
        self.nesting += 1;
        self.builder.begin_body();
        let tail = write(self);
        self.charge(&tail);
        self.nesting -= 1;
        self.scope.truncate(mark);
        self.builder.end_body(tail)
    }

    pub(super) fn with_licence<T>(
        &mut self,
        licence: Licence,
        write: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.licence, licence);
        let result = write(self);
        self.licence = outer;
        result
    }

    pub(super) fn cost_of_operands(&self, term: &Term) -> u32 {
        let mut cost = 0u32;
        term.for_each_operand(|atom| {
            cost = cost.saturating_add(atom.variable().map_or(0, |variable| self.costs[variable]));
        });
        cost
    }

    fn charge(&mut self, term: &Term) {
        if let Term::Call { .. } | Term::Return(_) = term {
            self.cost = self.cost.saturating_add(self.cost_of_operands(term));
        }
    }
}

pub(super) fn call(function: impl Into<Atom>, arguments: &[Atom]) -> Term {
    Term::Call { function: function.into(), arguments: arguments.into(), span: Span::NONE }
}
