//! The vector form of a term.
//!
//! A term whose lanes are wider than the narrowest takes several vectors, its *parts*. So each is
//! computed in the narrowest lanes that will do: its user asks for so many of its low bits, and an
//! operation that reads the high ones asks for as many as the intervals of its operands need. That
//! keeps `chr (ord c - 32)` in bytes.

mod masks;
mod progressions;
mod widths;

use std::ops::Range;

use flint_ir::IntWidth::{self, W8, W16, W32, W64};
use flint_ir::Primitive;
use hashbrown::hash_map::Entry;
use hashbrown::{HashMap, HashSet};

use self::progressions::{PROGRESSION_DEPTH, progression};
use super::super::affine::SMALL;
use super::super::fast::Fast;
use super::super::plan::Plan;
use super::super::terms::{Interval, Node, Place, Term, Terms};
use super::super::{Attempt, Loop, Obstacle};
use super::alarms::Alarms;
use crate::{
    Address, Lane, Mutability, Operation, Representation, Shape, Value, Variable,
    VectorOperation as Vector,
};

const WIDTHS: [IntWidth; 4] = [W8, W16, W32, W64];

pub(super) struct Writer<'a, 'f> {
    pub fast: &'a mut Fast<'f>,
    pub plan: &'a mut Plan,
    pub the_loop: Loop<'a>,
    pub narrowest: IntWidth,
    /// Whether the first lane is the last iteration of a trip, as it is in memory for a loop that goes down.
    is_descending: bool,
    /// How many operations a trip has so far.
    pub size: usize,
    pub alarms: Alarms,
    /// The next value of each vector that the head receives.
    pub next: HashMap<Variable, Value>,
    /// Those of them that are progressions, with what an iteration and a trip add.
    progressions: Vec<(Variable, [Value; 2])>,
    pub computed: HashMap<(Node, IntWidth, u32), Value>,
    /// The 64-bit products whose factors are assumed to fit 32 bits.
    pub small_products: HashSet<Node>,
    applied: HashMap<(Operation, Shape), Value>,
    natural: HashMap<Node, [IntWidth; 2]>,
    /// The vectors that are computed once, in the setup.
    steady: HashSet<Value>,
}

impl<'a, 'f> Writer<'a, 'f> {
    pub fn new(
        fast: &'a mut Fast<'f>,
        plan: &'a mut Plan,
        the_loop: Loop<'a>,
        narrowest: IntWidth,
        is_descending: bool,
        alarms: Alarms,
    ) -> Self {
        Self {
            fast,
            plan,
            narrowest,
            is_descending,
            the_loop,
            size: 0,
            alarms,
            progressions: Vec::new(),
            next: HashMap::new(),
            computed: HashMap::new(),
            small_products: HashSet::new(),
            applied: HashMap::new(),
            natural: HashMap::new(),
            steady: HashSet::new(),
        }
    }

    pub fn terms(&mut self) -> &mut Terms {
        &mut self.plan.body.terms
    }

    pub fn parts(&self, width: IntWidth) -> Range<u32> {
        0..width.bits() / self.narrowest.bits()
    }

    /// A part of a number, in lanes of its own width.
    pub fn own(&mut self, node: Node, part: u32) -> Attempt<Value> {
        self.get(node, self.plan.body.terms.width(node), part)
    }

    /// A part of a real, of the low bits of an integer, or of the mask of a truth.
    pub fn get(&mut self, node: Node, width: IntWidth, part: u32) -> Attempt<Value> {
        if let Some(&value) = self.computed.get(&(node, width, part)) {
            return Ok(value);
        }
        let value = self.compute(node, width, part)?;
        self.computed.insert((node, width, part), value);
        Ok(value)
    }

    fn compute(&mut self, node: Node, width: IntWidth, part: u32) -> Attempt<Value> {
        let (facts, own) = (self.terms()[node], self.terms().width(node));
        match facts.term {
            _ if facts.term.is_truth() => self.mask(node, width, part),
            _ if !facts.varies => {
                let node = self.terms().resize(node, width);
                Ok(self.splat(node))
            }
            Term::Carried(_) | Term::Binary(Primitive::Multiply, ..)
                if let Some([start, step]) = progression(self.plan, node, PROGRESSION_DEPTH) =>
            {
                self.induction(node, start, step, width, part)
            }
            Term::Carried(_) => Err(Obstacle::Recurrence),
            Term::Element(_) | Term::Inside(_) | Term::After(_) if width != own => {
                self.resized(node, own, width, part, false)
            }
            Term::Element(place) => {
                let (address, is_reversed) = self.address(place, part)?;
                let held = Representation::Vector(whole(place.held));
                let load = Operation::Load { address, mutability: Mutability::Mutable };
                self.size += 1;
                let loaded = self.fast.function.bind(self.fast.label, held, load);
                Ok(if is_reversed { self.same(Vector::Reverse, &[loaded]) } else { loaded })
            }
            Term::Within(operand, _) | Term::Again(operand, _) => self.get(operand, width, part),
            Term::Choose(truth, chosen, otherwise) => {
                let terms = self.terms();
                let [is_zero, is_other_zero] =
                    [chosen, otherwise].map(|it| terms.as_constant(it) == Some(0));
                let truth = if is_zero { terms.not(truth) } else { truth };
                let mask = self.get(truth, width, part)?;
                let (chosen, otherwise) =
                    (self.get(chosen, width, part)?, self.get(otherwise, width, part)?);
                Ok(match (is_zero, is_other_zero) {
                    (true, _) => self.same(Vector::And, &[mask, otherwise]),
                    (_, true) => self.same(Vector::And, &[mask, chosen]),
                    _ => self.apply(Vector::Select, &[mask, chosen, otherwise], self.shape(chosen)),
                })
            }
            Term::Extreme(operation, left, right) => {
                let is_signed = facts.range.low < 0;
                let needed = self.holding(facts.range, is_signed, own);
                let operation = match operation {
                    _ if needed != width => {
                        return self.resized(node, needed, width, part, is_signed);
                    }
                    _ if is_signed || width == own => operation,
                    Vector::Least => Vector::LeastUnsigned,
                    Vector::Greatest => Vector::GreatestUnsigned,
                    _ => operation,
                };
                self.pairwise(operation, left, right, width, part)
            }
            Term::Unary(primitive, operand) => self.unary(node, primitive, operand, width, part),
            Term::Binary(primitive, left, right) => {
                self.binary(node, primitive, [left, right], width, part)
            }
            _ => Err(Obstacle::Pointers),
        }
    }

    fn unary(
        &mut self,
        node: Node,
        primitive: Primitive,
        operand: Node,
        width: IntWidth,
        part: u32,
    ) -> Attempt<Value> {
        use Primitive::*;
        let terms = &mut self.plan.body.terms;
        let (from, own, held) = (terms.width(operand), terms.width(node), terms[node].held);
        let same = match primitive {
            SignExtend | ZeroExtend if width.bits() <= from.bits() => operand,
            SignExtend | ZeroExtend | RealConvert => {
                return self.resized(operand, from, width, part, primitive != ZeroExtend);
            }
            Not => terms.with(Xor, operand, -1),
            Negate => {
                let zero = terms.constant(own, 0);
                terms.binary(Subtract, zero, operand)
            }
            RealSquareRoot | RealFloor => {
                let operation =
                    if primitive == RealFloor { Vector::Floor } else { Vector::SquareRoot };
                return self.own(operand, part).map(|it| self.same(operation, &[it]));
            }
            RealNegate | RealAbsolute => {
                let (real, sign) = (self.own(operand, part)?, 1 << (own.bits() - 1));
                let (operation, mask) = if primitive == RealNegate {
                    (Vector::Xor, sign)
                } else {
                    (Vector::And, !sign)
                };
                let operands = [self.reinterpret(real, Lane::Int(own)), self.constant(own, mask)];
                let bits = self.same(operation, &operands);
                return Ok(self.reinterpret(bits, whole(held).lane));
            }
            RealToBits | RealTruncate if width != own => {
                return self.resized(node, own, width, part, true);
            }
            RealToBits | RealFromBits if from == own => {
                return self.own(operand, part).map(|it| self.reinterpret(it, whole(held).lane));
            }
            RealFromInt if own == W32 => {
                let small = self.assume(node, operand, SMALL);
                let small = self.get(small, W32, part)?;
                return Ok(self.apply(Vector::FromInt, &[small], whole(held)));
            }
            RealFromInt => self.real_from_integer(node, operand)?,
            RealTruncate => {
                self.assume_truncates(node, operand);
                let real = self.own(operand, if from == W64 { part } else { part / 2 })?;
                let lane = Lane::Int(W32);
                return Ok(if from == W64 {
                    let half = self.apply(Vector::Truncate, &[real], Shape::half(lane));
                    self.apply(Vector::Widen, &[half], whole(held))
                } else {
                    let both = self.apply(Vector::Truncate, &[real], Shape::whole(lane));
                    self.widen(both, part, true)
                });
            }
            _ => return Err(Obstacle::Unsupported(primitive)),
        };
        self.get(same, width, part)
    }

    fn binary(
        &mut self,
        node: Node,
        primitive: Primitive,
        [left, right]: [Node; 2],
        width: IntWidth,
        part: u32,
    ) -> Attempt<Value> {
        use Primitive::*;
        let terms = &self.plan.body.terms;
        let both = terms[left].range.join(terms[right].range);
        let (other, constant) = match terms.as_constant(left) {
            Some(constant) => (right, Some(constant)),
            None => (left, terms.as_constant(right)),
        };
        let operation = match primitive {
            Multiply
                if let Some(factor @ 2..) = constant
                    && factor.count_ones() == 1 =>
            {
                let shifted = match factor {
                    2 => self.terms().binary(Add, other, other),
                    _ => self.terms().with(ShiftLeft, other, factor.ilog2().into()),
                };
                return self.get(shifted, width, part);
            }
            Multiply if width == W64 && fits(both, W32, false) => Vector::MultiplyHalvesUnsigned,
            Multiply if width == W64 && fits(both, W32, true) => Vector::MultiplyHalves,
            Multiply if width == W64 && self.small_products.contains(&node) => {
                Vector::MultiplyHalves
            }
            Multiply
                if width == W64
                    && let Some(factor @ 0..=0xffff_ffff) = constant =>
            {
                let (factor, low) = (self.constant(W64, factor), self.get(other, W64, part)?);
                let high = self.same(Vector::ShiftRight, &[low, Value::int(32)]);
                let [low, high] =
                    [low, high].map(|it| self.same(Vector::MultiplyHalvesUnsigned, &[it, factor]));
                let high = self.same(Vector::ShiftLeft, &[high, Value::int(32)]);
                return Ok(self.same(Vector::Add, &[low, high]));
            }
            Add | RealAdd => Vector::Add,
            Subtract | RealSubtract => Vector::Subtract,
            Multiply | RealMultiply => Vector::Multiply,
            RealDivide => Vector::Divide,
            And => Vector::And,
            Or => Vector::Or,
            Xor => Vector::Xor,
            ShiftLeft | ShiftRight | ShiftRightSigned => {
                return self.shift(node, primitive, [left, right], width, part);
            }
            Divide | Modulo | Quotient | Remainder | DivideUnsigned | RemainderUnsigned => {
                let same = self
                    .division(node, primitive, left, right)
                    .ok_or(Obstacle::Unsupported(primitive))?;
                return self.get(same, width, part);
            }
            _ => return Err(Obstacle::Unsupported(primitive)),
        };
        // An instruction can load its second operand.
        let commutes = !matches!(operation, Vector::Subtract | Vector::Divide);
        match terms[left].term {
            Term::Element(_) if commutes => self.pairwise(operation, right, left, width, part),
            _ => self.pairwise(operation, left, right, width, part),
        }
    }

    fn shift(
        &mut self,
        node: Node,
        primitive: Primitive,
        [left, right]: [Node; 2],
        width: IntWidth,
        part: u32,
    ) -> Attempt<Value> {
        use Primitive::*;
        let terms = &self.plan.body.terms;
        let (own, range, varies) = (terms.width(node), terms[left].range, terms[right].varies);
        let (operations, needed) = match primitive {
            ShiftLeft => ([Vector::ShiftLeft, Vector::ShiftLeftEach], width),
            ShiftRightSigned if range.low < 0 => (
                [Vector::ShiftRightSigned, Vector::ShiftRightSignedEach],
                self.holding(range, true, own),
            ),
            _ => ([Vector::ShiftRight, Vector::ShiftRightEach], self.holding(range, false, own)),
        };
        if varies && own.bits() < 32 {
            let extension = if primitive == ShiftRightSigned { SignExtend } else { ZeroExtend };
            let wide = self.terms().node(Term::Unary(extension, left), Representation::Int(W32));
            let wide = self.terms().binary(primitive, wide, right);
            return self.get(wide, width, part);
        }
        let needed = if varies && needed.bits() < 32 { W32 } else { needed };
        if needed.bits() > width.bits() {
            return match self
                .high_product(left, right, width)
                .filter(|_| operations[0] == Vector::ShiftRight)
            {
                Some((lanes, ..)) if lanes != width => {
                    self.resized(node, lanes, width, part, false)
                }
                Some((_, [left, right], rest)) => {
                    let high = self.pairwise(Vector::MultiplyHigh, left, right, width, part)?;
                    Ok(if rest == 0 {
                        high
                    } else {
                        self.same(Vector::ShiftRight, &[high, Value::int(rest)])
                    })
                }
                None => self.resized(node, needed, width, part, false),
            };
        } else if varies {
            return self.pairwise(operations[1], left, right, width, part);
        }
        let count = self.fast.invariant(terms, right);
        self.steady.extend((!terms[right].is_inner).then_some(count));
        let shifted = self.get(left, width, part)?;
        Ok(self.same(operations[0], &[shifted, count]))
    }

    /// For a product that is shifted right: lanes of at least `width` that hold both factors but not
    /// the product, the factors, and the shift that is left once the high half has been taken.
    fn high_product(
        &mut self,
        product: Node,
        count: Node,
        width: IntWidth,
    ) -> Option<(IntWidth, [Node; 2], i64)> {
        let terms = self.terms();
        let Term::Binary(Primitive::Multiply, left, right) = terms[product].term else {
            return None;
        };
        let count = terms.as_constant(count)? as i64;
        [W16, W32].into_iter().filter(|lanes| lanes.bits() >= width.bits()).find_map(|lanes| {
            // A constant factor can make up for a shorter shift.
            let lack = (i64::from(lanes.bits()) - count).max(0);
            let right = match terms.as_constant(right) {
                Some(factor) => fits(Interval::new(factor << lack, factor << lack), lanes, false)
                    .then(|| terms.constant(terms.width(right), factor << lack))?,
                None => (lack == 0 && fits(terms[right].range, lanes, false)).then_some(right)?,
            };
            let is_whole = 2 * lanes.bits() <= terms.width(product).bits()
                && fits(terms[left].range, lanes, false);
            is_whole.then_some((lanes, [left, right], count + lack - i64::from(lanes.bits())))
        })
    }

    fn pairwise(
        &mut self,
        operation: Vector,
        left: Node,
        right: Node,
        width: IntWidth,
        part: u32,
    ) -> Attempt<Value> {
        let operands = [self.get(left, width, part)?, self.get(right, width, part)?];
        Ok(self.same(operation, &operands))
    }

    /// Where a part lies, and whether its lanes are the other way round there.
    pub fn address(&mut self, place: Place, part: u32) -> Attempt<(Address, bool)> {
        let index =
            place.index.and_then(|index| self.plan.form(index)).ok_or(Obstacle::Scattered)?;
        let is_reversed = (index.stride.constant < 0) != self.is_descending;
        let count = whole(place.held).count();
        let lowest_lane = part * count + if is_reversed { count - 1 } else { 0 };
        let later =
            if self.is_descending { self.fast.width - 1 - lowest_lane } else { lowest_lane };
        let terms = &mut self.plan.body.terms;
        let base = self.fast.invariant(terms, place.base);
        let address = self.fast.address(terms, base, place, &index, later.into());
        Ok((address.ok_or(Obstacle::Scattered)?, is_reversed))
    }

    /// An invariant number in every lane.
    pub fn splat(&mut self, node: Node) -> Value {
        let terms = &self.plan.body.terms;
        let number = self.fast.invariant(terms, node);
        self.steady.extend((!terms[node].is_inner).then_some(number));
        self.apply(Vector::Splat, &[number], whole(terms[node].held))
    }

    pub fn constant(&mut self, width: IntWidth, value: i128) -> Value {
        let node = self.plan.body.terms.constant(width, value);
        self.splat(node)
    }

    pub fn reinterpret(&mut self, vector: Value, lane: Lane) -> Value {
        self.apply(Vector::Reinterpret, &[vector], Shape::whole(lane))
    }

    pub fn shape(&self, vector: Value) -> Shape {
        self.fast.function.representation(vector).shape().expect("it is a vector")
    }

    /// An operation whose result has the shape of its first operand.
    pub fn same(&mut self, operation: Vector, operands: &[Value]) -> Value {
        self.apply(operation, operands, self.shape(operands[0]))
    }

    fn apply(&mut self, operation: Vector, operands: &[Value], shape: Shape) -> Value {
        let is_steady = operands.iter().all(|operand| self.steady.contains(operand));
        let label = if is_steady { self.fast.setup } else { self.fast.label };
        let operation = Operation::Vector { operation, operands: operands.into() };
        let entry = self.applied.entry((operation.clone(), shape));
        self.size += usize::from(!is_steady && matches!(entry, Entry::Vacant(_)));
        let value = *entry.or_insert_with(|| {
            self.fast.function.bind(label, Representation::Vector(shape), operation)
        });
        self.steady.extend(is_steady.then_some(value));
        value
    }
}

fn whole(held: Representation) -> Shape {
    Shape::whole(Lane::of(held).expect("only numbers go into vectors"))
}

pub(super) fn fits(range: Interval, width: IntWidth, is_signed: bool) -> bool {
    let signed = Interval::of(Representation::Int(width));
    if is_signed { signed } else { Interval::new(0, signed.high - signed.low) }.contains(range)
}
