//! Guesses which integers may be the tags of constructors, for which CPS has no type.

use super::Walk;
use crate::optimise::loops::terms::{Place, Term};
use crate::{Comparison, Function, Operation, Statement, Table, Test, Transfer, Value, Variable};

impl Walk<'_> {
    /// Whether a test against a constant might be one of a constructor, whose fields travel beside it.
    /// Those of an element vary with it, and so are never read early.
    pub(super) fn may_be_tag(&mut self, value: Value) -> bool {
        let node = self.term(value);
        let is_element = matches!(self.body.terms[node].term, Term::Element(Place { index: Some(index), .. }) if self.body.terms[index].varies);
        value
            .variable()
            .is_some_and(|it| !is_element && self.the_loop.is_number.get(it) != Some(&true))
    }
}

/// Marks the variables that take part in arithmetic, which no constructor's tag does.
pub(in crate::optimise::loops) fn numbers(function: &Function) -> Table<Variable, bool> {
    let mut is_number = Table::new(&function.variables, false);
    let mut mark = |value: Value| value.variable().into_iter().for_each(|it| is_number[it] = true);
    for continuation in function.continuations.values() {
        for Statement { result, operation, .. } in &continuation.statements {
            if matches!(*operation, Operation::Primitive { primitive, .. } if Operation::is_arithmetic(primitive))
            {
                operation.for_each_operand(&mut mark);
                result.iter().for_each(|&it| mark(it.into()));
            }
        }
        match continuation.transfer {
            Transfer::Checked { left, right, next, .. } => {
                [left, right, function[next].parameters[0].into()].into_iter().for_each(&mut mark)
            }
            Transfer::Branch { test: Test::Compare(comparison, left, right), .. }
                if comparison != Comparison::Equal =>
            {
                [left, right].into_iter().for_each(&mut mark);
            }
            _ => {}
        }
    }
    is_number
}
