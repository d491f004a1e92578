//! What every fast loop has, whatever its body.
//!
//! ```text
//! entry(parameters):        the guard, which goes on to `setup` or else to the old header
//! setup(count, invariants): what the body needs once
//! head(t, state):           the body, for `width` iterations
//!                           if t + 2 * width <= count then head(t + width, ..) else hand_over(..)
//! hand_over(t, state):      stores the cells, and jumps to the old header
//! ```
//!
//! If iterations can run twice, a last trip [steps back](StepBack) to end exactly at the count.

use flint_ir::Primitive;
use hashbrown::HashMap;

use super::affine::{Affine, Linear};
use super::guard::Guard;
use super::plan::Plan;
use super::terms::{Node, Place, Term, Terms};
use crate::{
    Address, Comparison, ContinuationId, Function, Operation, Representation, Statement, Test,
    Value, Values, Variable, VectorOperation,
};

pub(super) struct Fast<'a> {
    pub function: &'a mut Function,
    old_header: ContinuationId,
    pub setup: ContinuationId,
    pub head: ContinuationId,
    pub hand_over: ContinuationId,
    /// The continuation of the body that is being written.
    pub label: ContinuationId,
    /// How many iterations one trip does.
    pub width: u32,
    pub needs_vectors: bool,
    /// The terms that `setup` receives after the count, and the parameter of each.
    invariants: Vec<Node>,
    pub received: HashMap<Node, Value>,
    /// The first value of each of the head's parameters.
    starts: Values,
    /// The indices that are stepped by addition. Each is a parameter of the head.
    indices: Vec<Index>,
}

struct Index {
    form: Affine,
    variable: Variable,
    /// What an iteration adds, and what a trip does.
    stride: Value,
    step: Value,
}

/// How to make a last trip that overlaps the one before.
pub(super) struct StepBack {
    /// The bases that must differ.
    pub apart: Vec<(Value, Value)>,
    /// Each vector that the head receives, with what an iteration adds to it.
    pub progressions: Vec<(Variable, Value)>,
}

impl<'a> Fast<'a> {
    pub fn new(function: &'a mut Function, old_header: ContinuationId) -> Self {
        let [setup, head, hand_over] = [(); 3].map(|()| {
            let number = function.temporary(Representation::INT);
            function.continuation(&[number])
        });
        Self {
            function,
            old_header,
            setup,
            head,
            hand_over,
            label: head,
            width: 1,
            needs_vectors: false,
            invariants: Vec::new(),
            received: HashMap::new(),
            starts: smallvec::smallvec![Value::int(0)],
            indices: Vec::new(),
        }
    }

    /// How many iterations are done, as `setup`'s count, or in `head` or `hand_over`.
    fn number(&self, label: ContinuationId) -> Value {
        self.function[label].parameters[0].into()
    }

    /// It is computed before the loop, unless it changes with the inner counter.
    pub fn invariant(&mut self, terms: &Terms, node: Node) -> Value {
        if let Term::Outer(value) = terms[node].term {
            return value;
        } else if terms[node].is_inner && !self.received.contains_key(&node) {
            let operands: Values = terms[node]
                .term
                .operands()
                .into_iter()
                .map(|it| self.invariant(terms, it))
                .collect();
            let value =
                self.function.bind(self.label, terms[node].held, terms.operation(node, &operands));
            self.received.insert(node, value);
        }
        *self.received.entry(node).or_insert_with(|| {
            self.invariants.push(node);
            self.function.parameter(self.setup, terms[node].held).into()
        })
    }

    /// A new parameter of the head.
    pub fn carry(&mut self, start: Value) -> Variable {
        self.starts.push(start);
        self.function.parameter(self.head, self.function.representation(start))
    }

    /// The address of an element, `later` iterations after the first of a trip. Indices that differ by
    /// a constant share a variable.
    pub fn address(
        &mut self,
        terms: &mut Terms,
        base: Value,
        place: Place,
        index: &Affine,
        later: i128,
    ) -> Option<Address> {
        let mut start = index.start.plus(&index.stride, later);
        let inner = Linear {
            constant: 0,
            atoms: start.atoms.iter().copied().filter(|it| terms[it.0].is_inner).collect(),
        };
        start = start.plus(&inner, -1);
        let stride = &index.stride;
        let offset_from = |origin: &Linear| {
            let distance = start.plus(origin, -1).as_constant()?;
            i32::try_from(distance * i128::from(place.scale) + i128::from(place.offset)).ok()
        };
        let counter = Affine { start: Linear::default(), stride: Linear::constant(1) };
        let known = self.indices.iter().map(|it| (&it.form, Value::from(it.variable)));
        let found = known
            .chain([(&counter, self.number(self.head))])
            .filter(|it| it.0.stride == *stride)
            .find_map(|(form, variable)| Some((variable, offset_from(&form.start)?)));
        let (mut variable, offset) = match found {
            Some(found) => found,
            None => {
                let step = Linear::default().plus(stride, self.width.into());
                let form = Affine { start: start.clone(), stride: stride.clone() };
                let [first, stride, step] = [&start, stride, &step].map(|it| {
                    let node = it.node(terms);
                    self.invariant(terms, node)
                });
                let variable = self.carry(first);
                self.indices.push(Index { form, variable, stride, step });
                (variable.into(), offset_from(&start)?)
            }
        };
        if !inner.atoms.is_empty() {
            let inner = inner.node(terms);
            let inner = self.invariant(terms, inner);
            variable = self.function.apply(self.label, Primitive::Add, &[variable, inner]);
        }
        Some(Address { base, index: Some(variable), scale: place.scale, offset })
    }

    /// Ends a trip at `label`. The head's own parameters get the `next` values, and `hand_over` gets
    /// `state` if this trip was the last.
    pub fn close(
        &mut self,
        label: ContinuationId,
        next: &HashMap<Variable, Value>,
        state: &[Value],
        step_back: Option<StepBack>,
    ) {
        let (count, done, width) =
            (self.number(self.setup), self.number(self.head), Value::int(self.width.into()));
        let last = self.function.apply(self.setup, Primitive::Subtract, &[count, width]);
        let done = self.function.apply(label, Primitive::Add, &[done, width]);
        let mut arguments: Values = smallvec::smallvec![done];
        for parameter in self.function[self.head].parameters.clone().into_iter().skip(1) {
            arguments.push(match self.indices.iter().find(|it| it.variable == parameter) {
                Some(&Index { step, .. }) => {
                    self.function.apply(label, Primitive::Add, &[parameter.into(), step])
                }
                None => next[&parameter],
            });
        }
        let finish: Values = [&[done], state].concat().into();
        let [again, mut rest] =
            self.function.branch(label, Test::Compare(Comparison::LessOrEqual, done, last));
        self.function.jump(again, self.head, arguments.clone());
        let Some(StepBack { apart, progressions }) = step_back else {
            return self.function.jump(rest, self.hand_over, finish);
        };
        for (one, other) in [(done, count)].into_iter().chain(apart) {
            let [same, different] =
                self.function.branch(rest, Test::Compare(Comparison::Equal, one, other));
            self.function.jump(same, self.hand_over, finish.clone());
            rest = different;
        }
        let back = self.function.apply(rest, Primitive::Subtract, &[last, done]);
        arguments[0] = last;
        for (place, parameter) in
            self.function[self.head].parameters.clone().into_iter().enumerate()
        {
            let function = &mut *self.function;
            if let Some(index) = self.indices.iter().find(|it| it.variable == parameter) {
                let change = function.apply(rest, Primitive::Multiply, &[back, index.stride]);
                arguments[place] =
                    function.apply(rest, Primitive::Add, &[arguments[place], change]);
            } else if let Some(&(_, stride)) = progressions.iter().find(|it| it.0 == parameter) {
                let held = function.representation(stride);
                let lane = held.shape().expect("it is a vector").lane.scalar();
                let back =
                    function.bind(rest, lane, Operation::primitive(Primitive::SignExtend, &[back]));
                let mut apply = |operation, operands: &[Value]| {
                    function.bind(
                        rest,
                        held,
                        Operation::Vector { operation, operands: operands.into() },
                    )
                };
                let back = apply(VectorOperation::Splat, &[back]);
                let change = apply(VectorOperation::Multiply, &[back, stride]);
                arguments[place] = apply(VectorOperation::Add, &[arguments[place], change]);
            }
        }
        self.function.jump(rest, self.head, arguments);
    }

    /// A new continuation that gives up, `later` iterations into a trip.
    pub fn give_up(&mut self, later: u32, state: &[Value]) -> ContinuationId {
        let (label, done) = (self.function.continuation(&[]), self.number(self.head));
        let done = self.function.apply(label, Primitive::Add, &[done, Value::int(later.into())]);
        self.function.jump(label, self.hand_over, [&[done], state].concat().into());
        self.function[label].cold = true;
        label
    }

    /// Ends `hand_over`, given the carried values that are no induction variables.
    pub fn leave(&mut self, plan: &Plan, mut others: impl Iterator<Item = Value>) {
        let (terms, label, mut arguments) = (&plan.body.terms, self.hand_over, Values::new());
        for (carried, step) in plan.body.carried.iter().zip(&plan.steps) {
            let value = match *step {
                Some(step) => {
                    let (start, step) =
                        (self.invariant(terms, carried.start), self.invariant(terms, step));
                    let done = Operation::primitive(Primitive::SignExtend, &[self.number(label)]);
                    let done = self.function.bind(label, terms[carried.start].held, done);
                    let distance = self.function.apply(label, Primitive::Multiply, &[done, step]);
                    self.function.apply(label, Primitive::Add, &[start, distance])
                }
                None => others.next().expect("each carried value has a last one"),
            };
            match carried.cell {
                Some(place) => {
                    let address = place.address(|node| self.invariant(terms, node));
                    let store = Operation::Store { address, value, barrier: false };
                    self.function[label].statements.push(Statement::effect(store));
                }
                None => arguments.push(value),
            }
        }
        self.function.jump(label, self.old_header, arguments);
    }

    /// Writes the guard, and returns the entry.
    pub fn finish(self, mut plan: Plan, parameters: &[Variable]) -> ContinuationId {
        self.function.jump(self.setup, self.head, self.starts);
        let entry = self.function.continuation(parameters);
        let refusal = self.function.continuation(&[]);
        let unchanged = parameters.iter().map(|&it| it.into()).collect();
        self.function.jump(refusal, self.old_header, unchanged);
        let mut guard = Guard::new(self.function, &mut plan, entry, refusal);
        let count = guard.count(self.width, self.needs_vectors);
        guard.enter(self.setup, count, &self.invariants);
        entry
    }
}

impl Place {
    pub fn address(self, mut value: impl FnMut(Node) -> Value) -> Address {
        Address {
            base: value(self.base),
            index: self.index.map(value),
            scale: self.scale,
            offset: self.offset,
        }
    }
}
