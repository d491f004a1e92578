//! What one iteration computes, as a graph of terms with no control flow. Equal terms are one node.
//!
//! Each node knows whether it varies from one iteration to the next, and an interval for its value,
//! read as signed. A term has a value on every iteration, even one that takes another branch.

use flint_abi::{SEQUENCE_ELEMENTS, SEQUENCE_LENGTH};
use flint_ir::{IntWidth, MAXIMUM_LENGTH, Primitive};
use hashbrown::HashMap;
use la_arena::{Arena, Idx};
use smallvec::{SmallVec, smallvec};

pub(super) use crate::optimise::ranges::Interval;
use crate::{
    Address, Arithmetic, Comparison, Mutability, Operation, Representation, Value, VectorOperation,
};

pub(super) type Node = Idx<Facts>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Term {
    /// A constant, or a variable from before the loop.
    Outer(Value),
    /// The length of an invariant sequence.
    Length(Node),
    /// What an invariant place holds before the loop.
    Read(Place, Mutability),
    /// The carried value with this number, at the start of the iteration.
    Carried(usize),
    /// The counter of the [inner loop](super::body::Inner).
    Counter,
    /// The value with this number that the inner loop carries, at the start of a round.
    Inside(usize),
    /// The same, once that loop has ended.
    After(usize),
    /// What a place holds before the iteration stores into it.
    Element(Place),
    Unary(Primitive, Node),
    Binary(Primitive, Node, Node),
    /// The least or the greatest of two integers.
    Extreme(VectorOperation, Node, Node),
    /// `(truth, chosen, otherwise)`.
    Choose(Node, Node, Node),
    /// An integer that lies in an interval wherever it matters. It counts as varying.
    Within(Node, Interval),
    /// What a place held, loaded again after the store at this time. It is the same only if the plan
    /// keeps all accesses apart, so nothing is concluded from that.
    Again(Node, u32),
    /// Something else that varies, with a number of its own.
    Opaque(usize),

    Truth(bool),
    /// Integers are never compared by `<=`.
    Compare(Comparison, Node, Node),
    IsImmediate(Node),
    Not(Node),
    Both(Node, Node),
    Either(Node, Node),
}

/// An address, and what is loaded or stored there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub base: Node,
    pub index: Option<Node>,
    pub scale: u8,
    pub offset: i32,
    pub held: Representation,
}

impl Place {
    /// The index, if this is a whole element of a sequence.
    pub fn element(self) -> Option<Node> {
        let is_whole =
            u32::from(self.scale) == self.held.bytes() && self.offset == SEQUENCE_ELEMENTS;
        self.index.filter(|_| is_whole)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Facts {
    pub term: Term,
    /// That of a truth means nothing.
    pub held: Representation,
    pub varies: bool,
    /// Whether it changes as the inner loop goes round.
    pub is_inner: bool,
    pub range: Interval,
    /// A bit for each carried value that it depends on.
    pub carried: u64,
}

#[derive(Clone, Default)]
pub(super) struct Terms {
    nodes: Arena<Facts>,
    known: HashMap<(Term, Representation), Node>,
    /// The variables from before the loop that hold the values of invariant terms.
    pub ready: HashMap<Node, Value>,
}

const TRUTH: Representation = Representation::INT;

impl std::ops::Index<Node> for Terms {
    type Output = Facts;

    fn index(&self, node: Node) -> &Facts {
        &self.nodes[node]
    }
}

impl Term {
    pub fn operands(self) -> SmallVec<[Node; 3]> {
        match self {
            Self::Outer(_) | Self::Carried(_) | Self::Opaque(_) | Self::Truth(_) => smallvec![],
            Self::Counter | Self::Inside(_) | Self::After(_) => smallvec![],
            Self::Read(place, _) | Self::Element(place) => {
                [place.base].into_iter().chain(place.index).collect()
            }
            Self::Length(it)
            | Self::Unary(_, it)
            | Self::Within(it, _)
            | Self::Again(it, _)
            | Self::IsImmediate(it)
            | Self::Not(it) => smallvec![it],
            Self::Binary(_, left, right)
            | Self::Extreme(_, left, right)
            | Self::Compare(_, left, right)
            | Self::Both(left, right)
            | Self::Either(left, right) => smallvec![left, right],
            Self::Choose(truth, chosen, otherwise) => smallvec![truth, chosen, otherwise],
        }
    }

    pub fn is_truth(self) -> bool {
        use Term::*;
        matches!(self, Truth(_) | Compare(..) | IsImmediate(_) | Not(_) | Both(..) | Either(..))
    }
}

impl Terms {
    pub fn node(&mut self, term: Term, held: Representation) -> Node {
        if let Some(&node) = self.known.get(&(term, held)) {
            return node;
        }
        let all = Interval::of(held);
        let range = self.range(term, all).filter(|&range| all.contains(range)).unwrap_or(all);
        let mut facts = Facts { term, held, varies: false, is_inner: false, range, carried: 0 };
        match term {
            Term::Carried(number) => (facts.varies, facts.carried) = (true, 1 << number),
            Term::Element(_) | Term::Opaque(_) | Term::Within(..) | Term::Again(..) => {
                facts.varies = true
            }
            Term::Counter => facts.is_inner = true,
            Term::Inside(_) => (facts.varies, facts.is_inner) = (true, true),
            Term::After(_) => facts.varies = true,
            _ => {}
        }
        for operand in term.operands() {
            facts.varies |= self[operand].varies;
            facts.is_inner |= self[operand].is_inner;
            facts.carried |= self[operand].carried;
        }
        // Only the guard can branch to choose, and what is known of an object holds only in its own arm.
        if matches!(term, Term::Choose(..) | Term::Extreme(..)) {
            facts.varies |= facts.is_inner || held == Representation::Traced;
        }
        let node = self.nodes.alloc(facts);
        self.known.insert((term, held), node);
        node
    }

    /// A value from before the loop, of which this much is known.
    pub fn outer(&mut self, value: Value, held: Representation, range: Interval) -> Node {
        let node = self.node(Term::Outer(value), held);
        self.nodes[node].range = self[node].range.meet(range);
        node
    }

    pub fn opaque(&mut self, held: Representation) -> Node {
        self.node(Term::Opaque(self.nodes.len()), held)
    }

    pub fn opaque_truth(&mut self) -> Node {
        let unknown = self.opaque(Representation::Traced);
        self.node(Term::IsImmediate(unknown), TRUTH)
    }

    /// The integer with the low bits of `value`.
    pub fn constant(&mut self, width: IntWidth, value: i128) -> Node {
        let value = Value::Int(width, width.signed(value as i64));
        self.node(Term::Outer(value), Representation::Int(width))
    }

    pub fn as_constant(&self, node: Node) -> Option<i128> {
        match self[node].term {
            Term::Outer(Value::Int(_, value)) => Some(value.into()),
            _ => None,
        }
    }

    pub fn is_integer(&self, node: Node) -> bool {
        matches!(self[node].held, Representation::Int(_))
    }

    /// The number of bits in a number.
    pub fn width(&self, node: Node) -> IntWidth {
        crate::Lane::of(self[node].held).map_or(IntWidth::W64, crate::Lane::bits)
    }

    pub fn binary(&mut self, primitive: Primitive, left: Node, right: Node) -> Node {
        self.node(Term::Binary(primitive, left, right), self[left].held)
    }

    /// An operation whose second operand is a constant.
    pub fn with(&mut self, primitive: Primitive, left: Node, right: i128) -> Node {
        use Primitive::*;
        let is_shift = matches!(primitive, ShiftLeft | ShiftRight | ShiftRightSigned);
        let right = self.constant(if is_shift { IntWidth::W64 } else { self.width(left) }, right);
        self.binary(primitive, left, right)
    }

    /// An integer at another width, with its sign.
    pub fn resize(&mut self, node: Node, width: IntWidth) -> Node {
        match self.as_constant(node) {
            _ if self.width(node) == width => node,
            Some(value) => self.constant(width, value),
            None => self.node(Term::Unary(Primitive::SignExtend, node), Representation::Int(width)),
        }
    }

    /// The operation that computes an invariant term that is no choice, given the values of its operands.
    pub fn operation(&self, node: Node, operands: &[Value]) -> Operation {
        match self[node].term {
            Term::Length(_) => Operation::select(operands[0], SEQUENCE_LENGTH),
            Term::Read(Place { scale, offset, .. }, mutability) => {
                let address =
                    Address { base: operands[0], index: operands.get(1).copied(), scale, offset };
                Operation::Load { address, mutability }
            }
            Term::Unary(primitive, _) | Term::Binary(primitive, ..) => {
                Operation::primitive(primitive, operands)
            }
            _ => unreachable!("the term is invariant"),
        }
    }

    pub fn truth(&mut self, holds: bool) -> Node {
        self.node(Term::Truth(holds), TRUTH)
    }

    pub fn compare(&mut self, comparison: Comparison, left: Node, right: Node) -> Node {
        let opposite = match comparison {
            Comparison::LessOrEqual if self.is_integer(left) => Comparison::Less,
            Comparison::BelowOrEqual => Comparison::Below,
            _ => return self.node(Term::Compare(comparison, left, right), TRUTH),
        };
        let opposite = self.compare(opposite, right, left);
        self.not(opposite)
    }

    /// That an integer is below an interval, and that it is above it.
    pub fn outside(&mut self, node: Node, allowed: Interval) -> [Node; 2] {
        let [low, high] = [allowed.low, allowed.high].map(|it| self.constant(self.width(node), it));
        [(node, low), (high, node)].map(|(left, right)| self.compare(Comparison::Less, left, right))
    }

    pub fn not(&mut self, truth: Node) -> Node {
        match self[truth].term {
            Term::Truth(holds) => self.truth(!holds),
            Term::Not(opposite) => opposite,
            _ => self.node(Term::Not(truth), TRUTH),
        }
    }

    /// A truth without its negation, and whether it had one.
    pub fn literal(&self, truth: Node) -> (Node, bool) {
        if let Term::Not(opposite) = self[truth].term { (opposite, true) } else { (truth, false) }
    }

    pub fn both(&mut self, left: Node, right: Node) -> Node {
        match (self[left].term, self[right].term) {
            (Term::Truth(true), _) | (_, Term::Truth(false)) => right,
            (Term::Truth(false), _) | (_, Term::Truth(true)) => left,
            (Term::Not(left), Term::Not(right)) => {
                let either = self.either(left, right);
                self.not(either)
            }
            _ => self.node(Term::Both(left, right), TRUTH),
        }
    }

    pub fn either(&mut self, left: Node, right: Node) -> Node {
        match (self[left].term, self[right].term) {
            (Term::Truth(false), _) | (_, Term::Truth(true)) => right,
            (Term::Truth(true), _) | (_, Term::Truth(false)) => left,
            _ if left == right => left,
            _ => self.node(Term::Either(left, right), TRUTH),
        }
    }

    pub fn choose(&mut self, truth: Node, chosen: Node, otherwise: Node) -> Node {
        let terms = (self[chosen].term, self[otherwise].term);
        match (self[truth].term, terms) {
            _ if chosen == otherwise => chosen,
            (Term::Truth(holds), _) => [otherwise, chosen][usize::from(holds)],
            (Term::Not(opposite), _) => self.choose(opposite, otherwise, chosen),
            (_, (Term::Truth(true), _)) => self.either(truth, otherwise),
            (_, (_, Term::Truth(false))) => self.both(truth, chosen),
            (_, (term, _)) if term.is_truth() => {
                let opposite = self.not(truth);
                let (first, second) = (self.both(truth, chosen), self.both(opposite, otherwise));
                self.either(first, second)
            }
            (_, (Term::Choose(same, inner, _), _)) if same == truth => {
                self.choose(truth, inner, otherwise)
            }
            (_, (_, Term::Choose(same, _, inner))) if same == truth => {
                self.choose(truth, chosen, inner)
            }
            (_, (Term::Choose(further, inner, rest), _)) if rest == otherwise => {
                let both = self.both(truth, further);
                self.choose(both, inner, otherwise)
            }
            (_, (_, Term::Choose(further, inner, rest))) if inner == chosen => {
                let either = self.either(truth, further);
                self.choose(either, chosen, rest)
            }
            (Term::Compare(comparison, low, high), _)
                if let Some(extreme) =
                    self.extreme(comparison, [low, high], [chosen, otherwise]) =>
            {
                self.node(extreme, self[chosen].held)
            }
            _ => self.node(Term::Choose(truth, chosen, otherwise), self[chosen].held),
        }
    }

    /// The choice between two `arms`, if they are the integers that are `compared`, or extend them.
    fn extreme(
        &mut self,
        comparison: Comparison,
        compared: [Node; 2],
        arms: [Node; 2],
    ) -> Option<Term> {
        use VectorOperation::*;
        let [least, greatest] = match comparison {
            _ if !(self.is_integer(arms[0]) && self.is_integer(compared[0])) => return None,
            Comparison::Less => [Least, Greatest],
            Comparison::Below => [LeastUnsigned, GreatestUnsigned],
            _ => return None,
        };
        // To extend the sign keeps both orders.
        let width = Some(self.width(arms[0])).filter(|&it| it >= self.width(compared[0]))?;
        let [low, high] = compared.map(|it| self.resize(it, width));
        let operation =
            (arms == [low, high]).then_some(least).or((arms == [high, low]).then_some(greatest));
        Some(Term::Extreme(operation?, low, high))
    }

    /// The interval of a result, if it were not cut to any width.
    pub fn exact(&self, arithmetic: Arithmetic, left: Node, right: Node) -> Interval {
        self[left].range.combine(arithmetic, self[right].range)
    }

    /// The interval of an integer that is read as unsigned.
    pub fn unsigned(&self, node: Node) -> Interval {
        let all = Interval::new(0, (1 << self.width(node).bits()) - 1);
        Some(self[node].range).filter(|range| range.low >= 0).unwrap_or(all)
    }

    fn range(&self, term: Term, all: Interval) -> Option<Interval> {
        use Primitive::*;
        let (primitive, left, right) = match term {
            Term::Outer(Value::Int(_, value)) => {
                return Some(Interval::new(value.into(), value.into()));
            }
            Term::Length(_) => return Some(Interval::new(0, MAXIMUM_LENGTH.into())),
            Term::Within(_, range) => return Some(range),
            Term::Unary(SignExtend, it) => return Some(self[it].range),
            Term::Unary(ZeroExtend, it) => return Some(self.unsigned(it)),
            Term::Choose(_, one, other) | Term::Extreme(_, one, other) => {
                return Some(self[one].range.join(self[other].range));
            }
            Term::Binary(primitive, left, right) => (primitive, left, right),
            _ => return None,
        };
        let (first, second) = (self[left].range, self[right].range);
        let count = self.as_constant(right).filter(|count| (0..64).contains(count));
        Some(match primitive {
            Add => self.exact(Arithmetic::Add, left, right),
            Subtract => self.exact(Arithmetic::Subtract, left, right),
            Multiply => self.exact(Arithmetic::Multiply, left, right),
            And if first.low >= 0 || second.low >= 0 => {
                Interval::new(0, self.unsigned(left).high.min(self.unsigned(right).high))
            }
            Or | Xor if first.low >= 0 && second.low >= 0 => Interval::new(
                0,
                (first.high.max(second.high) as u128 + 1).next_power_of_two() as i128 - 1,
            ),
            ShiftLeft => Interval::new(first.low << count?, first.high << count?),
            ShiftRight => Interval::new(0, self.unsigned(left).high >> count?),
            ShiftRightSigned => Interval::new(first.low >> count?, first.high >> count?),
            DivideUnsigned if second.low > 0 => {
                Interval::new(0, self.unsigned(left).high / second.low)
            }
            Divide | Quotient if second.low > 0 => Interval::new(
                first.low.min(0).div_euclid(second.low),
                first.high.max(0) / second.low,
            ),
            Modulo | RemainderUnsigned if second.low > 0 => Interval::new(0, second.high - 1),
            Remainder if second.low > 0 => Interval::new(1 - second.high, second.high - 1),
            _ => all,
        })
    }
}
