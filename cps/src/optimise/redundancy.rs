//! Removes what has been computed, tested or stored on every path to here.
//!
//! ```text
//! before                                     after
//!     n = select [a]                             n = select [a]
//!     if i <u n then k1 else k9                  if i <u n then k1 else k9
//! k1: store [a + i * 8 + 8], x               k1: store [a + i * 8 + 8], x
//!     m = select [a]                             return (x)
//!     if i <u m then k2 else k9
//! k2: y = load [a + i * 8 + 8]
//!     return (y)
//! ```
//!
//! One walk down the dominator tree numbers values. A table holds each fact with the continuation
//! from which it holds, and a fact counts only where that one dominates, so nothing is ever undone.
//! [`memory`](super::memory) says which loads see the same contents.
//!
//! Equal allocations are not merged, since the first would then live until the second, and neither
//! are the objects that primitives make, such as big integers. Nor is a static slot's value kept across
//! a call: loading it again is cheaper than saving it.

use std::hash::Hash;

use flint_ir::{Diagnostic, Pass, Report};
use hashbrown::HashMap;

use super::fold::select_case;
use super::memory::{self, Versions};
use super::simplify::shrink;
use super::substitution::Substitution;
use super::{Surroundings, each_function};
use crate::{
    Arithmetic, Comparison, ContinuationId, Dominators, Function, Key, Mutability, Operation,
    Predecessors, Program, Representation, Statement, Table, Test, Transfer, Value,
};

/// Reuses earlier results, loads and tests.
#[derive(Clone, Copy, Debug)]
pub struct Redundancy;

impl Pass<Program> for Redundancy {
    fn name(&self) -> &'static str {
        "redundancy"
    }

    fn description(&self) -> &'static str {
        "reuse the results of earlier operations, loads, stores and tests"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        each_function(self.name(), program, report, remove)
    }
}

pub(super) fn remove(function: &mut Function, surroundings: Surroundings<'_>, report: &mut Report) {
    let predecessors = Predecessors::new(function);
    let dominators = Dominators::new(&predecessors);
    let mut walk = Walk {
        versions: Versions::new(function, &predecessors, &dominators),
        substitution: Substitution::new(function),
        cases: Table::new(&function.continuations, None),
        operations: Facts::new(&dominators),
        arithmetic: Facts::new(&dominators),
        tests: Facts::new(&dominators),
        keys: Facts::new(&dominators),
        rounding_varies: surroundings.rounding_varies,
        function,
        report,
    };
    let mut is_cut = false;
    for label in dominators.preorder() {
        walk.versions.enter(label);
        if let Some(source) = predecessors.only(label) {
            walk.learn_from_edge(source, label);
        }
        (0..walk.function[label].statements.len()).for_each(|index| walk.statement(label, index));
        is_cut |= walk.transfer(label);
        walk.versions.leave(label, walk.function[label].transfer.call().is_some());
    }
    if is_cut || !walk.substitution.is_empty() {
        shrink(function, surroundings);
    }
}

/// Answers to questions, each of which holds under one continuation.
struct Facts<'a, Question, Answer> {
    table: HashMap<Question, (Answer, ContinuationId)>,
    dominators: &'a Dominators,
}

impl<'a, Question: Hash + Eq, Answer: Copy> Facts<'a, Question, Answer> {
    fn new(dominators: &'a Dominators) -> Self {
        Self { table: HashMap::new(), dominators }
    }

    fn get(&self, question: &Question, here: ContinuationId) -> Option<Answer> {
        let &(answer, origin) = self.table.get(question)?;
        self.dominators.dominates(origin, here).then_some(answer)
    }

    /// Keeps an answer that holds here already, and returns that one.
    fn learn(&mut self, question: Question, answer: Answer, here: ContinuationId) -> Answer {
        let entry = self.table.entry(question).or_insert((answer, here));
        if !self.dominators.dominates(entry.1, here) {
            *entry = (answer, here);
        }
        entry.0
    }
}

struct Walk<'a> {
    function: &'a mut Function,
    report: &'a mut Report,
    rounding_varies: bool,
    versions: Versions<'a>,
    substitution: Substitution,
    /// The number for which a switch goes to each continuation.
    cases: Table<ContinuationId, Option<i64>>,
    /// By the operation, its result's representation, and the version of the memory that it reads.
    operations: Facts<'a, (Operation, Representation, u32), Value>,
    arithmetic: Facts<'a, (Arithmetic, Value, Value), Value>,
    tests: Facts<'a, Test, bool>,
    keys: Facts<'a, (Value, Key), i64>,
}

impl Walk<'_> {
    fn learn_from_edge(&mut self, source: ContinuationId, label: ContinuationId) {
        match self.function[source].transfer {
            Transfer::Branch { test, then, .. } => {
                self.tests.learn(test, label == then, label);
                if let Some((scrutinee, bits)) = as_case(test).filter(|_| label == then) {
                    self.keys.learn((scrutinee, Key::Bits), bits, label);
                }
            }
            Transfer::Switch { scrutinee, key, .. } => {
                if let Some(case) = self.cases[label] {
                    self.keys.learn((scrutinee, key), case, label);
                }
            }
            Transfer::Checked { arithmetic, left, right, next, .. } if label == next => {
                let result = self.function[next].parameters[0].into();
                self.arithmetic.learn((arithmetic, left, right), result, label);
                if arithmetic != Arithmetic::Subtract {
                    self.arithmetic.learn((arithmetic, right, left), result, label);
                }
            }
            _ => {}
        }
    }

    fn statement(&mut self, label: ContinuationId, index: usize) {
        let operation = &mut self.function[label].statements[index].operation;
        operation.for_each_operand_mut(|value| self.substitution.apply(value));
        let function = &*self.function;
        let Statement { result, operation, span } = &function[label].statements[index];
        self.versions.change(memory::changed_by(function, operation));
        let load = |address| Operation::Load { address, mutability: Mutability::Mutable };
        let (operation, value) = match (operation, *result) {
            (&Operation::Store { address, value, .. }, _) => (load(address), value),
            (Operation::Allocate { record, pointer_tag: 0 }, Some(cell))
                if record.mutability == Mutability::Mutable =>
            {
                let Some(contents) = record.operand_at(0) else { return };
                (load(crate::Address::field(cell.into(), 0)), contents)
            }
            (Operation::Allocate { .. }, _) | (_, None) => return,
            (Operation::Primitive { .. }, Some(result))
                if function[result].representation == Representation::Traced =>
            {
                return;
            }
            (Operation::Load { .. }, Some(result)) => (operation.clone(), result.into()),
            (_, Some(result)) if operation.effects().is_repeatable(self.rounding_varies) => {
                (operation.clone(), result.into())
            }
            _ => return,
        };
        // To reuse a vector could keep it across an allocation.
        if function.is_vector(value) {
            return;
        }
        let held = function.representation(value);
        let version = match operation {
            Operation::Load { address, mutability: Mutability::Mutable } => {
                self.versions.of(memory::class(function, address, held))
            }
            Operation::Load { address, .. } if address.base.is_constant() => {
                self.versions.of(memory::CALLS)
            }
            _ => 0,
        };
        let earlier = self.operations.learn((operation, held, version), value, label);
        if let Some(result) = result.filter(|&result| value == result.into() && earlier != value)
            && self.report.permits("results reused", *span)
        {
            self.substitution.insert(result, earlier);
        }
    }

    /// Returns whether it has become a jump.
    fn transfer(&mut self, label: ContinuationId) -> bool {
        let transfer = &mut self.function[label].transfer;
        transfer.for_each_operand_mut(|value| self.substitution.apply(value));
        let decided = match *transfer {
            Transfer::Branch { test, then, otherwise } => {
                let by_case = |(scrutinee, bits)| {
                    Some(self.keys.get(&(scrutinee, Key::Bits), label)? == bits)
                };
                let holds = self.tests.get(&test, label).or_else(|| by_case(as_case(test)?));
                holds.map(|holds| Transfer::goto(if holds { then } else { otherwise }))
            }
            Transfer::Switch { scrutinee, key, ref cases, default } => {
                cases.iter().for_each(|&(case, target)| self.cases[target] = Some(case));
                let known = self.keys.get(&(scrutinee, key), label);
                known.map(|number| select_case(cases, default, number))
            }
            Transfer::Checked { arithmetic, left, right, next, .. } => {
                let known = self.arithmetic.get(&(arithmetic, left, right), label);
                known.map(|it| Transfer::Jump { target: next, arguments: smallvec::smallvec![it] })
            }
            _ => None,
        };
        let site = self.function[label].span;
        let Some(decided) = decided.filter(|_| self.report.permits("tests removed", site)) else {
            return false;
        };
        if let Transfer::Jump { target, arguments } = &decided
            && let &[result] = &arguments[..]
        {
            self.substitution.insert(self.function[*target].parameters[0], result);
        }
        self.function[label].transfer = decided;
        true
    }
}

/// The test as a comparison of a value's bits with a number.
fn as_case(test: Test) -> Option<(Value, i64)> {
    match test {
        Test::Compare(Comparison::Equal, value, Value::Int(_, bits) | Value::Immediate(bits))
        | Test::Compare(Comparison::Equal, Value::Int(_, bits) | Value::Immediate(bits), value) => {
            Some((value, bits))
        }
        _ => None,
    }
}
