//! The tests before a fast loop, and the number of iterations that it may do.

use flint_ir::Primitive;

use super::affine::{Affine, Linear, SMALL};
use super::body::Cause;
use super::plan::Plan;
use super::separation::Separation;
use super::terms::{Node, Term};
use crate::{
    Arithmetic, Comparison, ContinuationId, Function, Operation, Representation, Test, Transfer,
    Value, Values, VectorOperation,
};

/// A bound on the count, under which no form with a constant stride can overflow.
const LONGEST: i128 = 1 << 34;

pub(super) struct Guard<'a> {
    function: &'a mut Function,
    plan: &'a mut Plan,
    /// The continuation that is being written.
    label: ContinuationId,
    /// Where a failed test goes.
    refusal: ContinuationId,
}

impl<'a> Guard<'a> {
    pub fn new(
        function: &'a mut Function,
        plan: &'a mut Plan,
        label: ContinuationId,
        refusal: ContinuationId,
    ) -> Self {
        Self { function, plan, label, refusal }
    }

    /// Makes every test, and gives a count of at least `width`.
    pub fn count(&mut self, width: u32, needs_vectors: bool) -> Value {
        let (bounds, width) = (self.plan.bounds.clone(), Value::int(width.into()));
        let falls = |bound: &&Affine| bound.stride.as_constant().is_some_and(|stride| stride < 0);
        let (limits, others): (Vec<_>, Vec<_>) = bounds.iter().partition(falls);

        // A short loop is turned away at once, if that needs no load.
        let terms = &self.plan.body.terms;
        let is_at_hand = |&(atom, _): &(Node, _)| {
            matches!(terms[atom].term, Term::Outer(_)) || terms.ready.contains_key(&atom)
        };
        let early = limits.iter().find(|limit| limit.start.atoms.iter().all(is_at_hand));
        let early = early.map(|limit| self.limit(limit));
        if let Some(limit) = early {
            self.require_length(width, limit);
        }
        if needs_vectors {
            let available = Operation::Vector {
                operation: VectorOperation::Available,
                operands: Values::new(),
            };
            let available = self.function.bind(self.label, Representation::INT, available);
            self.require(Comparison::Less, Value::int(0), available);
        }
        let barred = self.plan.body.barred.clone();
        for (_, &cause) in
            barred.iter().enumerate().filter(|&(place, it)| !barred[..place].contains(it))
        {
            self.bar(cause);
        }
        self.require_small_atoms();

        let mut counts: Vec<_> = limits.iter().map(|limit| self.limit(limit)).collect();
        if limits.iter().all(|limit| limit.start.range(&self.plan.body.terms).high >= LONGEST) {
            counts.push(Value::int(LONGEST as i64));
        }
        let count = counts
            .into_iter()
            .reduce(|one, other| {
                self.choose(Test::Compare(Comparison::Less, one, other), one, other)
            })
            .expect("the loop is counted");
        if early != Some(count) {
            self.require_length(width, count);
        }
        others.into_iter().for_each(|bound| self.require_natural(bound, count));
        self.separate(count);
        count
    }

    /// Unlike the other tests, this one often fails.
    fn require_length(&mut self, width: Value, count: Value) {
        let refusal = self.require(Comparison::LessOrEqual, width, count);
        self.function[refusal].cold = false;
    }

    pub fn enter(mut self, setup: ContinuationId, count: Value, invariants: &[Node]) {
        let arguments =
            [count].into_iter().chain(invariants.iter().map(|&it| self.value(it))).collect();
        self.function.jump(self.label, setup, arguments);
    }

    /// For how many iterations a bound that falls is not negative.
    fn limit(&mut self, bound: &Affine) -> Value {
        let (terms, fall) = (&mut self.plan.body.terms, -bound.stride.constant);
        let room = bound.start.plus(&Linear::constant(fall), 1).node(terms);
        let limit = if fall == 1 { room } else { terms.with(Primitive::Divide, room, fall) };
        self.value(limit)
    }

    /// `one` if the test holds, and otherwise `other`.
    fn choose(&mut self, test: Test, one: Value, other: Value) -> Value {
        let [then, otherwise] = self.function.branch(self.label, test);
        let join = self.function.continuation(&[]);
        self.function.jump(then, join, smallvec::smallvec![one]);
        self.function.jump(otherwise, join, smallvec::smallvec![other]);
        self.label = join;
        self.function.parameter(join, self.function.representation(one)).into()
    }

    /// The same for an invariant truth.
    fn choose_by(&mut self, truth: Node, one: Value, other: Value) -> Value {
        match self.plan.body.terms[truth].term {
            Term::Truth(holds) => [other, one][usize::from(holds)],
            Term::Not(opposite) => self.choose_by(opposite, other, one),
            Term::Both(..) | Term::Either(..) => {
                let flag = self.value(truth);
                self.choose(Test::Compare(Comparison::Equal, flag, Value::int(0)), other, one)
            }
            _ => {
                let test = self.plain_test(truth);
                self.choose(test, one, other)
            }
        }
    }

    fn plain_test(&mut self, truth: Node) -> Test {
        match self.plan.body.terms[truth].term {
            Term::Compare(comparison, left, right) => {
                Test::Compare(comparison, self.value(left), self.value(right))
            }
            Term::IsImmediate(value) => Test::IsImmediate(self.value(value)),
            _ => unreachable!("the test is plain"),
        }
    }

    fn require_small_atoms(&mut self) {
        let Plan { atoms, body, .. } = &mut *self.plan;
        let raised: Vec<_> =
            atoms.iter().map(|&it| body.terms.with(Primitive::Subtract, it, SMALL.low)).collect();
        if let Some(all) =
            raised.into_iter().reduce(|one, other| body.terms.binary(Primitive::Or, one, other))
        {
            let high = body.terms.with(Primitive::ShiftRight, all, 32);
            let high = self.value(high);
            self.require(Comparison::LessOrEqual, high, Value::int(0));
        }
    }

    /// It is enough to test the first iteration and the last.
    fn require_natural(&mut self, bound: &Affine, count: Value) {
        let start = self.linear(&bound.start);
        if bound.start.range(&self.plan.body.terms).low < 0 {
            self.require(Comparison::LessOrEqual, Value::int(0), start);
        }
        if bound.stride.range(&self.plan.body.terms).low < 0 {
            let stride = self.linear(&bound.stride);
            let steps =
                self.function.apply(self.label, Primitive::Subtract, &[count, Value::int(1)]);
            let distance = self.checked(Arithmetic::Multiply, steps, stride);
            let end = self.checked(Arithmetic::Add, start, distance);
            self.require(Comparison::LessOrEqual, Value::int(0), end);
        }
    }

    fn separate(&mut self, count: Value) {
        let mut separations = std::mem::take(&mut self.plan.separations);
        separations.sort_by_key(|it| it.bases);
        for group in separations.chunk_by(|one, other| one.bases == other.bases) {
            let bases = group[0].bases.map(|(one, other)| {
                Test::Compare(Comparison::Equal, self.value(one), self.value(other))
            });
            self.first_of(1 + usize::from(bases.is_some()), |guard, choice| match bases {
                Some(test) if choice == 0 => _ = guard.test(test, false),
                _ => group.iter().for_each(|Separation { gaps, .. }| {
                    guard.first_of(gaps.len(), |guard, gap| {
                        guard.require_natural(&gaps[gap], count)
                    });
                }),
            });
        }
    }

    /// Goes on as soon as the tests of one choice pass.
    fn first_of(&mut self, choices: usize, mut write: impl FnMut(&mut Self, usize)) {
        let (refusal, join) = (self.refusal, self.function.continuation(&[]));
        for choice in 0..choices {
            let ready = self.plan.body.terms.ready.clone();
            self.refusal = self.function.continuation(&[]);
            write(self, choice);
            self.function.jump(self.label, join, Values::new());
            (self.label, self.plan.body.terms.ready) = (self.refusal, ready);
        }
        self.function.jump(self.label, refusal, Values::new());
        (self.label, self.refusal) = (join, refusal);
    }

    fn bar(&mut self, cause: Cause) {
        match cause {
            Cause::Overflows { arithmetic, left, right, result } => {
                let (left, right) = (self.value(left), self.value(right));
                let value = self.checked(arithmetic, left, right);
                self.plan.body.terms.ready.insert(result, value);
            }
            Cause::Holds(truth) => {
                let (test, wanted) = self.plan.body.terms.literal(truth);
                let test = self.plain_test(test);
                self.test(test, wanted);
            }
        }
    }

    fn require(&mut self, comparison: Comparison, left: Value, right: Value) -> ContinuationId {
        self.test(Test::Compare(comparison, left, right), true)
    }

    /// Returns the continuation that is taken if the test does not come out as `wanted`.
    fn test(&mut self, test: Test, wanted: bool) -> ContinuationId {
        let (next, failed) = (self.function.continuation(&[]), self.refuse());
        let (then, otherwise) = if wanted { (next, failed) } else { (failed, next) };
        self.function[self.label].transfer = Transfer::Branch { test, then, otherwise };
        self.label = next;
        failed
    }

    fn checked(&mut self, arithmetic: Arithmetic, left: Value, right: Value) -> Value {
        let (next, overflow) = (self.function.continuation(&[]), self.refuse());
        self.function[self.label].transfer =
            Transfer::Checked { arithmetic, left, right, next, overflow };
        self.label = next;
        self.function.parameter(next, self.function.representation(left)).into()
    }

    fn refuse(&mut self) -> ContinuationId {
        let label = self.function.continuation(&[]);
        self.function.jump(label, self.refusal, Values::new());
        self.function[label].cold = true;
        label
    }

    fn linear(&mut self, linear: &Linear) -> Value {
        let node = linear.node(&mut self.plan.body.terms);
        self.value(node)
    }

    /// Computes an invariant term, and a truth as one or zero. The tests that make it safe have been made.
    fn value(&mut self, node: Node) -> Value {
        use VectorOperation::{Greatest, Least, LeastUnsigned};
        let terms = &self.plan.body.terms;
        if let Some(&value) = terms.ready.get(&node) {
            return value;
        }
        let value = match terms[node].term {
            Term::Outer(value) => return value,
            Term::Choose(truth, chosen, otherwise) => {
                let (chosen, otherwise) = (self.value(chosen), self.value(otherwise));
                self.choose_by(truth, chosen, otherwise)
            }
            Term::Extreme(operation, left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                let is_signed = matches!(operation, Least | Greatest);
                let order = if is_signed { Comparison::Less } else { Comparison::Below };
                let is_least = matches!(operation, Least | LeastUnsigned);
                let (one, other) = if is_least { (left, right) } else { (right, left) };
                self.choose(Test::Compare(order, left, right), one, other)
            }
            term @ (Term::Both(left, right) | Term::Either(left, right)) => {
                let flags = [self.value(left), self.value(right)];
                let join = if let Term::Both(..) = term { Primitive::And } else { Primitive::Or };
                self.function.apply(self.label, join, &flags)
            }
            term if term.is_truth() => self.choose_by(node, Value::int(1), Value::int(0)),
            term => {
                let operands: Values =
                    term.operands().into_iter().map(|it| self.value(it)).collect();
                let terms = &self.plan.body.terms;
                self.function.bind(self.label, terms[node].held, terms.operation(node, &operands))
            }
        };
        self.plan.body.terms.ready.insert(node, value);
        value
    }
}
