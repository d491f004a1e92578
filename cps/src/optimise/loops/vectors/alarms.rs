//! The tests on data that a trip makes before it stores. If one goes off in any lane, the old loop
//! takes over. An alarm may go off needlessly, which costs only speed.

use std::mem::{replace, take};

use flint_ir::IntWidth::{self, W32, W64};
use flint_ir::Primitive::{self, *};
use flint_ir::RealWidth;
use hashbrown::{HashMap, HashSet};

use super::super::Attempt;
use super::super::affine::SMALL;
use super::super::body::{Cause, Exit};
use super::super::terms::{Interval, Node, Term, Terms};
use super::lanes::Writer;
use crate::{
    Arithmetic, Comparison, Operation, Representation, Test, Transfer, Value,
    VectorOperation as Vector,
};

/// A little under 2^31, by more than three roundings of 32-bit reals can make up.
const SAFE_MAGNITUDE: f32 = 2.147e9;

/// With so many checked sums, it is cheaper to test that their operands are far from the limits.
const MANY_SUMS: usize = 3;

#[derive(Default)]
pub(super) struct Alarms {
    /// The truths that are yet to be computed.
    pub waiting: Vec<Node>,
    /// The integers that are yet to be tested for having no more than so many bits, as unsigned.
    waiting_lengths: Vec<(Node, u32)>,
    seen: HashSet<Node>,
    /// For each width, a vector that has a negative lane if a truth holds.
    signs: Vec<(IntWidth, Value)>,
    /// For each width and number of bits, the union of the integers that must have no more.
    lengths: Vec<((IntWidth, u32), Value)>,
    /// The intervals that some terms lie in if none goes off.
    assumed: HashMap<Node, Interval>,
    /// How many checked sums and differences the loop has.
    sums: usize,
    /// Whether any has been tested.
    pub may_go_off: bool,
}

impl Alarms {
    pub fn new(exits: &[Exit]) -> Self {
        let is_sum = |exit: &&Exit| matches!(exit.cause, Cause::Overflows { arithmetic, .. } if arithmetic != Arithmetic::Multiply);
        Self { sums: exits.iter().filter(is_sum).count(), ..Self::default() }
    }

    /// The interval of an integer, if none goes off.
    fn interval(&self, terms: &Terms, node: Node) -> Interval {
        let assumed = |node| self.assumed.get(&node).copied().unwrap_or(terms[node].range);
        match terms[node].term {
            _ if self.assumed.contains_key(&node) => assumed(node),
            Term::Choose(_, one, other) | Term::Extreme(_, one, other) => {
                assumed(one).join(assumed(other))
            }
            _ => terms[node].range,
        }
    }
}

impl Writer<'_, '_> {
    /// Makes sure that the old loop takes over if any lane leaves by this exit.
    pub fn watch(&mut self, exit: &Exit) -> Attempt<()> {
        let cause = match exit.cause {
            Cause::Holds(truth) => truth,
            Cause::Overflows { arithmetic, left, right, result } => {
                self.overflows(arithmetic, [left, right], result, exit.is_reached)
            }
        };
        self.alarm(exit.is_reached, cause);
        self.raise_alarms()
    }

    fn alarm(&mut self, is_reached: Node, cause: Node) {
        let truth = self.terms().both(is_reached, cause);
        self.alarms.waiting.push(truth);
    }

    /// A truth that holds at least if checked arithmetic overflows.
    fn overflows(
        &mut self,
        arithmetic: Arithmetic,
        operands: [Node; 2],
        result: Node,
        is_reached: Node,
    ) -> Node {
        let (terms, [left, right]) = (self.terms(), operands);
        let (width, all) = (terms.width(result), Interval::of(terms[result].held));
        let (varying, constant) = match (terms.as_constant(left), terms.as_constant(right)) {
            (Some(constant), _) if arithmetic != Arithmetic::Subtract => (right, Some(constant)),
            (_, constant) => (left, constant),
        };
        if all.contains(terms.exact(arithmetic, left, right))
            || self.stays_moderate(arithmetic, operands, result, is_reached)
        {
            return self.terms().truth(false);
        }
        let terms = self.terms();
        match (arithmetic, constant) {
            (Arithmetic::Add, Some(it)) => {
                outside(terms, varying, Interval::new(all.low - it, all.high - it))
            }
            (Arithmetic::Subtract, Some(it)) => {
                outside(terms, varying, Interval::new(all.low + it, all.high + it))
            }
            (Arithmetic::Multiply, Some(it @ 1..)) => {
                outside(terms, varying, Interval::new(all.low / it, all.high / it))
            }
            (Arithmetic::Add | Arithmetic::Subtract, _) => {
                let other = if arithmetic == Arithmetic::Add { result } else { left };
                let (one, two) = (terms.binary(Xor, left, result), terms.binary(Xor, other, right));
                let signs = terms.binary(And, one, two);
                is_negative(terms, signs)
            }
            (Arithmetic::Multiply, _) if width == W64 => {
                operands
                    .into_iter()
                    .for_each(|factor| _ = self.assume_where(is_reached, factor, SMALL));
                // The same product may also be taken where it wraps.
                if self.plan.body.reached.get(&result).is_none_or(|&it| it == is_reached) {
                    self.small_products.insert(result);
                }
                self.terms().truth(false)
            }
            (Arithmetic::Multiply, _) => {
                let [left, right] = operands.map(|it| terms.resize(it, W64));
                if width != W32 {
                    let product = terms.binary(Multiply, left, right);
                    return outside(terms, product, all);
                }
                let real = Representation::Real(RealWidth::W32);
                let [left, right] =
                    [left, right].map(|it| terms.node(Term::Unary(RealFromInt, it), real));
                let product = terms.binary(RealMultiply, left, right);
                let [magnitude, limit] = magnitude_and_limit(terms, product);
                terms.compare(Comparison::LessOrEqual, limit, magnitude)
            }
        }
    }

    /// In a loop of many sums, assumes that the operands are of moderate size, if that shows that the
    /// result fits.
    fn stays_moderate(
        &mut self,
        arithmetic: Arithmetic,
        operands: [Node; 2],
        result: Node,
        is_reached: Node,
    ) -> bool {
        let (terms, alarms) = (&self.plan.body.terms, &self.alarms);
        let (bits, all) = (terms.width(result).bits(), Interval::of(terms[result].held));
        if alarms.sums < MANY_SUMS || bits < 32 {
            return false;
        }
        let limit = 1 << (bits - 3 - alarms.sums.ilog2());
        let moderate = Interval::new(-limit, limit - 1);
        let known = operands.map(|it| alarms.interval(terms, it));
        let is_new = [0, 1]
            .map(|it| known[it] == terms[operands[it]].range && !moderate.contains(known[it]));
        let ranges = [0, 1].map(|it| if is_new[it] { known[it].meet(moderate) } else { known[it] });
        let range = ranges[0].combine(arithmetic, ranges[1]);
        // An operand that is far from small, or that is not always used, may well fail the test.
        let is_doubtful =
            terms[is_reached].term != Term::Truth(true) || ranges.iter().any(|it| it.low > it.high);
        if !all.contains(range) || is_doubtful && is_new.contains(&true) {
            return false;
        }
        for place in (0..2).filter(|&it| is_new[it]) {
            if self.alarms.assumed.insert(operands[place], ranges[place]) != Some(ranges[place]) {
                self.limit_length(operands[place], moderate);
            }
        }
        self.alarms.assumed.insert(result, range);
        true
    }

    /// Assumes that an operand lies in an interval wherever the `user` matters, and returns a term
    /// that says so. The interval's size is a power of two.
    pub fn assume(&mut self, user: Node, operand: Node, range: Interval) -> Node {
        let is_reached = self.where_reached(user);
        self.assume_where(is_reached, operand, range)
    }

    /// A truth that holds wherever a term matters, and can be computed wherever that can.
    fn where_reached(&mut self, node: Node) -> Node {
        let (always, body) = (self.terms().truth(true), &self.plan.body);
        let is_at_hand = |&truth: &Node| body.terms[node].is_inner || !body.terms[truth].is_inner;
        body.reached.get(&node).copied().filter(is_at_hand).unwrap_or(always)
    }

    /// An affine operand that always matters needs only a requirement.
    fn assume_where(&mut self, is_reached: Node, node: Node, range: Interval) -> Node {
        let known = self.known(node);
        if !range.contains(known) {
            let always = self.terms()[is_reached].term == Term::Truth(true);
            // That the other lanes are small too is likely, and is tested for less.
            let is_likely = always || range == SMALL && self.plan.form(node).is_some();
            let is_required = is_likely && self.plan.confine(node, range).is_some();
            if !is_required && always && known.low < range.low && known.high > range.high {
                self.limit_length(node, range);
            } else if !is_required {
                let cause = outside(self.terms(), node, range);
                self.alarm(is_reached, cause);
            }
        }
        let facts = self.terms()[node];
        match known.clamp(range) {
            within if within == facts.range => node,
            within => self.terms().node(Term::Within(node, within), facts.held),
        }
    }

    /// The interval of an integer, given all that has been assumed and required.
    fn known(&mut self, node: Node) -> Interval {
        let terms = &self.plan.body.terms;
        let (range, narrow) = match terms[node].term {
            Term::Unary(SignExtend, it) if terms.width(it).bits() < terms.width(node).bits() => {
                (terms[node].range, it)
            }
            _ => (terms[node].range, node),
        };
        let range = range.meet(self.alarms.interval(terms, narrow));
        if self.plan.is_exactly_natural(narrow) {
            range.meet(Interval::new(0, range.high))
        } else {
            range
        }
    }

    /// Assumes that a real's integer part fits 32 bits wherever the `user` matters.
    pub fn assume_truncates(&mut self, user: Node, real: Node) {
        let [magnitude, limit] = magnitude_and_limit(self.terms(), real);
        let is_small = self.terms().compare(Comparison::Less, magnitude, limit);
        let (is_reached, cause) = (self.where_reached(user), self.terms().not(is_small));
        self.alarm(is_reached, cause);
    }

    /// Tests that an integer lies in an interval whose size is a power of two.
    fn limit_length(&mut self, node: Node, range: Interval) {
        let raised = if range.low == 0 { node } else { self.terms().with(Add, node, -range.low) };
        self.alarms.waiting_lengths.push((raised, (range.high - range.low + 1).ilog2()));
    }

    /// Computes the alarms that are waiting, while their operands are at hand.
    fn raise_alarms(&mut self) -> Attempt<()> {
        loop {
            if let Some((node, bits)) = self.alarms.waiting_lengths.pop() {
                let width = self.terms().width(node);
                for part in self.parts(width) {
                    let value = self.own(node, part)?;
                    self.unite(|alarms| &mut alarms.lengths, (width, bits), value);
                }
                continue;
            }
            let Some(alarm) = self.alarms.waiting.pop() else { return Ok(()) };
            let terms = &self.plan.body.terms;
            let (node, width) = match terms[alarm].term {
                Term::Truth(false) => continue,
                _ if !self.alarms.seen.insert(alarm) => continue,
                Term::Either(one, other) => {
                    self.alarms.waiting.extend([one, other]);
                    continue;
                }
                Term::Compare(Comparison::Less, number, zero)
                    if terms.as_constant(zero) == Some(0)
                        && matches!(terms[number].term, Term::Binary(Primitive::And, ..)) =>
                {
                    (number, terms.width(number))
                }
                _ => (alarm, self.natural_widths(alarm)[0]),
            };
            for part in self.parts(width) {
                let signs = self.get(node, width, part)?;
                self.unite(|alarms| &mut alarms.signs, width, signs);
            }
        }
    }

    /// Adds the bits of a vector to those that one of the lists has under `key`.
    fn unite<Key: PartialEq>(
        &mut self,
        list: fn(&mut Alarms) -> &mut Vec<(Key, Value)>,
        key: Key,
        value: Value,
    ) {
        let Some(place) = list(&mut self.alarms).iter().position(|it| it.0 == key) else {
            return list(&mut self.alarms).push((key, value));
        };
        let earlier = list(&mut self.alarms)[place].1;
        list(&mut self.alarms)[place].1 = self.same(Vector::Or, &[earlier, value]);
    }

    /// Gives up with this state if an alarm has gone off.
    pub fn test_alarms(&mut self, state: &[Value]) -> Attempt<()> {
        self.raise_alarms()?;
        for ((width, bits), union) in take(&mut self.alarms.lengths) {
            let operands = [
                self.constant(width, 0),
                self.same(Vector::ShiftRight, &[union, Value::int(bits.into())]),
            ];
            let signs = self.same(Vector::Subtract, &operands);
            self.unite(|alarms| &mut alarms.signs, width, signs);
        }
        for (_, signs) in take(&mut self.alarms.signs) {
            let (then, otherwise) =
                (self.fast.function.continuation(&[]), self.fast.give_up(0, state));
            let (function, label) = (&mut *self.fast.function, replace(&mut self.fast.label, then));
            let any =
                Operation::Vector { operation: Vector::Any, operands: smallvec::smallvec![signs] };
            let any = function.bind(label, Representation::INT, any);
            let test = Test::Compare(Comparison::Equal, any, Value::int(0));
            function[label].transfer = Transfer::Branch { test, then, otherwise };
            self.alarms.may_go_off = true;
        }
        Ok(())
    }
}

fn is_negative(terms: &mut Terms, node: Node) -> Node {
    let zero = terms.constant(terms.width(node), 0);
    terms.compare(Comparison::Less, node, zero)
}

fn outside(terms: &mut Terms, node: Node, allowed: Interval) -> Node {
    let (range, [under, over]) = (terms[node].range, terms.outside(node, allowed));
    match (range.low < allowed.low, range.high > allowed.high) {
        (false, false) => terms.truth(false),
        (true, false) => under,
        (false, true) => over,
        (true, true) => terms.either(under, over),
    }
}

/// A real's magnitude, and [`SAFE_MAGNITUDE`].
fn magnitude_and_limit(terms: &mut Terms, real: Node) -> [Node; 2] {
    let limit = match terms.width(real) {
        W32 => Value::Real(RealWidth::W32, SAFE_MAGNITUDE.to_bits().into()),
        _ => Value::Real(RealWidth::W64, f64::from(SAFE_MAGNITUDE).to_bits()),
    };
    [Term::Unary(RealAbsolute, real), Term::Outer(limit)].map(|it| terms.node(it, terms[real].held))
}
