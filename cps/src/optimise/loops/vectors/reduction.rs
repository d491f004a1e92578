//! Carried integers that each iteration only combines with something else, by an operation whose order
//! does not matter. Each lane gathers its own share, and the shares are combined at the end.
//!
//! A checked sum must not overflow at any step of the old order. If the addends are small, the count
//! is limited so that it cannot. Otherwise each lane is allowed an equal share of the room between
//! the first value and the nearer limit, and an alarm goes off when one uses more.

use flint_ir::IntWidth::{W8, W32, W64};
use flint_ir::Primitive;
use hashbrown::HashMap;

use super::super::affine::{Affine, Linear, SMALL};
use super::super::body::Cause;
use super::super::plan::Plan;
use super::super::terms::{Interval, Node, Term, Terms};
use super::super::{Attempt, Obstacle};
use super::lanes::{Writer, fits};
use crate::{
    Comparison, Lane, Operation, Representation, Shape, Value, Variable, VectorOperation as Vector,
};

/// The greatest addend of a 32-bit sum that limits the count, which then still exceeds a million.
const SMALL_ADDEND: i128 = 1 << 10;

pub(super) struct Reduction {
    /// Which carried value it is.
    pub number: usize,
    operation: Vector,
    /// What one iteration combines it with.
    pub delta: Node,
    /// Each term that it passes through, with what it has been combined with by then.
    chain: Vec<(Node, Node)>,
    is_checked: bool,
}

impl Reduction {
    pub fn find(plan: &mut Plan, number: usize) -> Attempt<Self> {
        let (carried, terms) = (plan.body.carried[number], &mut plan.body.terms);
        let bit = 1 << number;
        match terms[carried.next].held {
            Representation::Real(_) if terms[carried.next].carried & bit != 0 => {
                return Err(Obstacle::RealOrder);
            }
            Representation::Real(_) => return Err(Obstacle::Recurrence),
            Representation::Int(_) => {}
            _ => return Err(Obstacle::Pointers),
        }
        let operation =
            operation_of(terms, carried.next, carried.current).ok_or(Obstacle::Recurrence)?;
        let width = terms.width(carried.next);
        let all = Interval::of(Representation::Int(width));
        let identity = match operation {
            Vector::Multiply => 1,
            Vector::And | Vector::LeastUnsigned => -1,
            Vector::Least => all.high,
            Vector::Greatest => all.low,
            _ => 0,
        };
        let identity = terms.constant(width, identity);
        let mut deltas = HashMap::from([(carried.current, identity)]);
        let delta =
            Search { terms, operation, bit, identity, deltas: &mut deltas }.delta(carried.next);
        let mut chain: Vec<_> = deltas.into_iter().collect();
        chain.sort_unstable();
        let mut reduction = Self {
            number,
            operation,
            delta: delta.ok_or(Obstacle::Recurrence)?,
            chain,
            is_checked: false,
        };
        reduction.is_checked = plan.body.exits.iter().any(|exit| reduction.answers_for(exit.cause));
        Ok(reduction)
    }

    pub fn answers_for(&self, cause: Cause) -> bool {
        self.operation == Vector::Add
            && matches!(cause, Cause::Overflows { result, .. } if self.chain.iter().any(|it| it.0 == result))
    }

    /// Returns the head's parameters that gather it.
    pub fn accumulate(&self, writer: &mut Writer<'_, '_>) -> Attempt<Vec<Variable>> {
        if self.is_checked && !self.limit_count(writer.plan) {
            return self.accumulate_watched(writer);
        }
        let terms = &writer.plan.body.terms;
        let (start, width) = (writer.plan.body.carried[self.number].start, terms.width(self.delta));
        let is_bytes =
            writer.narrowest == W8 && width != W8 && fits(terms[self.delta].range, W8, false);
        let (first, gathered) = if self.operation == Vector::Add && is_bytes {
            let bytes = writer.get(self.delta, W8, 0)?;
            let bytes = writer.reinterpret(bytes, Lane::Int(W64));
            (writer.constant(W64, 0), writer.same(Vector::SumBytes, &[bytes]))
        } else {
            let mut gathered = writer.own(self.delta, 0)?;
            for part in writer.parts(width).skip(1) {
                let part = writer.own(self.delta, part)?;
                gathered = writer.same(self.operation, &[gathered, part]);
            }
            let first = match self.primitive() {
                Some(primitive) => {
                    writer.constant(width, (primitive == Primitive::Multiply).into())
                }
                None => writer.splat(start),
            };
            (first, gathered)
        };
        let accumulator = writer.fast.carry(first);
        let next = writer.same(self.operation, &[accumulator.into(), gathered]);
        writer.next.insert(accumulator, next);
        Ok(vec![accumulator])
    }

    /// The operation that adds the first value at the end, unless every lane can start from it.
    fn primitive(&self) -> Option<Primitive> {
        match self.operation {
            Vector::Add => Some(Primitive::Add),
            Vector::Multiply => Some(Primitive::Multiply),
            Vector::Xor => Some(Primitive::Xor),
            _ => None,
        }
    }

    /// Requires that the sum cannot overflow, if its addends are small enough for that to be likely.
    fn limit_count(&self, plan: &mut Plan) -> bool {
        let (terms, start) = (&mut plan.body.terms, plan.body.carried[self.number].start);
        let addends =
            self.chain.iter().fold(Interval::new(0, 0), |all, it| all.join(terms[it.1].range));
        let falling =
            |start, fall: i128| Affine { start, stride: Linear::constant(-fall) }.offset(-fall);
        match terms.width(start) {
            W32 if Interval::new(-SMALL_ADDEND, SMALL_ADDEND).contains(addends) => {
                let start = Linear::of(terms, start);
                plan.require(falling(Linear::constant(SMALL.high).plus(&start, -1), addends.high));
                plan.require(falling(Linear::constant(-SMALL.low).plus(&start, 1), -addends.low));
            }
            W64 if SMALL.contains(addends) => {
                let (raised, limit) =
                    (terms.with(Primitive::Add, start, 1 << 61), terms.constant(W64, 1 << 62));
                plan.body.barred.push(Cause::Holds(terms.compare(
                    Comparison::Below,
                    limit,
                    raised,
                )));
                plan.require(falling(Linear::constant(SMALL.high), 1));
            }
            _ => return false,
        }
        true
    }

    fn accumulate_watched(&self, writer: &mut Writer<'_, '_>) -> Attempt<Vec<Variable>> {
        use Primitive::*;
        let (carried, terms) = (writer.plan.body.carried[self.number], &mut writer.plan.body.terms);
        let (width, all) = (terms.width(carried.start), Interval::of(terms[carried.start].held));
        // A share of a narrower sum would be too small to be of use.
        if width.bits() < 32 {
            return Err(Obstacle::NoGain);
        }
        let sign = terms.with(ShiftRightSigned, carried.start, (width.bits() - 1).into());
        let magnitude = terms.binary(Xor, carried.start, sign);
        let room = terms.with(Xor, magnitude, all.high);
        let share = terms.with(ShiftRight, room, writer.fast.width.ilog2().into());
        let bias = terms.with(Add, share, all.low);
        let ceiling = terms.binary(Add, bias, share);
        for &(node, _) in &self.chain {
            if let Term::Binary(..) = terms[node].term {
                let biased = terms.binary(Add, node, bias);
                writer.alarms.waiting.push(terms.compare(Comparison::Less, ceiling, biased));
            }
        }
        let parts = writer.parts(width);
        let gather = |part| {
            let zero = writer.constant(width, 0);
            let accumulator = writer.fast.carry(zero);
            writer.computed.insert((carried.current, width, part), accumulator.into());
            let next = writer.own(carried.next, part)?;
            writer.next.insert(accumulator, next);
            Ok(accumulator)
        };
        parts.map(gather).collect()
    }

    /// Makes the hand-over receive the accumulators, and combine their lanes.
    pub fn total(&self, writer: &mut Writer<'_, '_>, accumulators: &[Variable]) -> Value {
        let (fast, terms) = (&mut *writer.fast, &writer.plan.body.terms);
        let start = fast.invariant(terms, writer.plan.body.carried[self.number].start);
        let (function, label) = (&mut *fast.function, fast.hand_over);
        let held = function[accumulators[0]].representation;
        let parts: Vec<Value> =
            accumulators.iter().map(|_| function.parameter(label, held).into()).collect();
        let lane = held.shape().expect("an accumulator is a vector").lane;
        let [half, words] =
            [lane, Lane::Int(W64)].map(|it| Representation::Vector(Shape::half(it)));
        let mut apply = |operation, operands: &[Value], held| {
            function.bind(label, held, Operation::Vector { operation, operands: operands.into() })
        };
        let all = parts[1..]
            .iter()
            .fold(parts[0], |all, &part| apply(self.operation, &[all, part], held));
        let halves = [Vector::Low, Vector::High].map(|it| apply(it, &[all], half));
        let mut rest = apply(self.operation, &halves, half);
        for bits in [64, 32, 16, 8].into_iter().filter(|&bits| bits >= lane.bits().bits()) {
            let whole = apply(Vector::Reinterpret, &[rest], words);
            let upper = match bits {
                64 => apply(Vector::Reverse, &[whole], words),
                _ => apply(Vector::ShiftRight, &[whole, Value::int(bits.into())], words),
            };
            let upper = apply(Vector::Reinterpret, &[upper], half);
            rest = apply(self.operation, &[rest, upper], half);
        }
        let total = apply(Vector::First, &[rest], lane.scalar());
        let total = function.bind(
            label,
            function.representation(start),
            Operation::primitive(Primitive::SignExtend, &[total]),
        );
        self.primitive()
            .map_or(total, |primitive| function.apply(label, primitive, &[start, total]))
    }
}

fn associative(term: Term) -> Option<(Vector, Node, Node)> {
    let (primitive, left, right) = match term {
        Term::Extreme(operation, left, right) => return Some((operation, left, right)),
        Term::Binary(primitive, left, right) => (primitive, left, right),
        _ => return None,
    };
    let operation = match primitive {
        Primitive::Add | Primitive::Subtract => Vector::Add,
        Primitive::Multiply => Vector::Multiply,
        Primitive::And => Vector::And,
        Primitive::Or => Vector::Or,
        Primitive::Xor => Vector::Xor,
        _ => return None,
    };
    Some((operation, left, right))
}

/// The last operation on some way from `current` to `node`.
fn operation_of(terms: &Terms, mut node: Node, current: Node) -> Option<Vector> {
    while let Term::Choose(_, chosen, otherwise) = terms[node].term {
        node = if chosen == current { otherwise } else { chosen };
    }
    Some(associative(terms[node].term)?.0)
}

struct Search<'a> {
    terms: &'a mut Terms,
    operation: Vector,
    /// That of the carried value.
    bit: u64,
    identity: Node,
    deltas: &'a mut HashMap<Node, Node>,
}

impl Search<'_> {
    /// What the carried value has been combined with, if that is all that `node` does to it.
    fn delta(&mut self, node: Node) -> Option<Node> {
        if let Some(&known) = self.deltas.get(&node) {
            return Some(known);
        }
        let (term, held) = (self.terms[node].term, self.terms[node].held);
        let depends = |it: Node| self.terms[it].carried & self.bit != 0;
        let delta = if let Term::Choose(truth, chosen, otherwise) = term {
            if depends(truth) {
                return None;
            }
            let (chosen, otherwise) = (self.delta(chosen)?, self.delta(otherwise)?);
            self.terms.choose(truth, chosen, otherwise)
        } else {
            let (_, left, right) = associative(term).filter(|it| it.0 == self.operation)?;
            let subtracts = matches!(term, Term::Binary(Primitive::Subtract, ..));
            let (earlier, other) = match (depends(left), depends(right)) {
                (true, false) => (self.delta(left)?, right),
                (false, true) if !subtracts => (self.delta(right)?, left),
                _ => return None,
            };
            match term {
                _ if earlier == self.identity && !subtracts => other,
                Term::Binary(primitive, ..) => self.terms.binary(primitive, earlier, other),
                _ => self.terms.node(Term::Extreme(self.operation, earlier, other), held),
            }
        };
        self.deltas.insert(node, delta);
        Some(delta)
    }
}
