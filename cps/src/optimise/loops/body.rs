//! Runs one iteration symbolically, as if it never left the loop.
//!
//! A load from an invariant place becomes a read before the loop, and an invariant place that is
//! stored into becomes a *cell*, which is carried round like a parameter. Both are right only if
//! nothing else touches the place, which the [plan](super::separation) has to show.
//!
//! # Running a load early
//!
//! An element is safe to load once its index has been tested against the length, and that test is
//! made afresh. But the base must be an object of the expected kind, and only the tests above the
//! load say so. Those that are invariant and leave the loop are made first. Under any other test
//! that could tell one kind of value from another, a place is *shielded*, and stays where it is.

mod accesses;
mod inner;
mod tags;

use flint_abi::SEQUENCE_LENGTH;
use flint_ir::{MAXIMUM_LENGTH, Primitive};
use hashbrown::HashMap;
use smallvec::SmallVec;

pub(super) use self::accesses::{Access, Role};
pub(super) use self::inner::Inner;
pub(super) use self::tags::numbers;
use super::terms::{Interval, Node, Place, Term, Terms};
use super::{Attempt, Loop, Obstacle};
use crate::{
    Address, Arithmetic, Comparison, ContinuationId, Function, Key, Mutability, Operation,
    Representation, Statement, Test, Transfer, Value, Variable,
};

/// The most values that are carried round, so that a word has a bit for each.
const CARRIED: usize = 64;

/// Whether mutable memory may be read before the loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Caution {
    Bold,
    Timid,
}

#[derive(Clone)]
pub(super) struct Body {
    pub terms: Terms,
    /// The header's parameters, and then the cells.
    pub carried: Vec<Carried>,
    /// What must not happen before the loop, in the order in which it is safe to ask.
    pub barred: Vec<Cause>,
    /// The ways out that vary.
    pub exits: Vec<Exit>,
    pub accesses: Vec<Access>,
    /// The term of each variable, and the access of each statement that has one.
    pub variables: HashMap<Variable, Node>,
    pub access_at: HashMap<(ContinuationId, usize), usize>,
    /// For each term that the body computes, a truth that holds wherever it does.
    pub reached: HashMap<Node, Node>,
    /// The continuations whose way out is among the `barred`.
    pub settled: Vec<ContinuationId>,
    pub allocates: bool,
    pub inner: Option<Inner>,
}

#[derive(Clone, Copy)]
pub(super) struct Carried {
    pub start: Node,
    pub current: Node,
    pub next: Node,
    pub cell: Option<Place>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    Holds(Node),
    Overflows { arithmetic: Arithmetic, left: Node, right: Node, result: Node },
}

#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub label: ContinuationId,
    /// Whether the iteration gets as far as the test.
    pub is_reached: Node,
    pub cause: Cause,
    pub time: Time,
}

/// A place in the order of the body's statements and transfers.
pub(super) type Time = u32;

impl Body {
    /// `starts` are the first values of the header's parameters.
    pub fn new(
        function: &Function,
        the_loop: Loop<'_>,
        starts: &[Value],
        caution: Caution,
    ) -> Attempt<Self> {
        let statements = the_loop.members.iter().flat_map(|&it| &function[it].statements);
        let stored = statements.filter_map(|statement| match statement.operation {
            Operation::Store { address, .. } => Some(address),
            _ => None,
        });
        let mut walk = Walk {
            function,
            the_loop,
            caution,
            stored: stored.collect(),
            body: Self {
                terms: Terms::default(),
                carried: Vec::new(),
                barred: Vec::new(),
                exits: Vec::new(),
                accesses: Vec::new(),
                variables: HashMap::new(),
                access_at: HashMap::new(),
                reached: HashMap::new(),
                settled: Vec::new(),
                allocates: false,
                inner: None,
            },
            ways: HashMap::new(),
            shielded: Vec::new(),
            is_rest_shielded: false,
            is_tangled: false,
            time: 0,
            last_store: None,
        };
        if starts.len() + walk.stored.len() > CARRIED {
            return Err(Obstacle::Recurrence);
        }
        walk.run(starts).filter(|()| !walk.is_tangled).ok_or(Obstacle::Tangled)?;
        Ok(walk.body)
    }
}

/// The successors of a continuation within the loop. It takes the first whose truth holds, and
/// that of the last means nothing.
type Ways = SmallVec<[(Node, ContinuationId); 2]>;

struct Walk<'a> {
    function: &'a Function,
    the_loop: Loop<'a>,
    caution: Caution,
    stored: Vec<Address>,
    body: Body,
    ways: HashMap<ContinuationId, Ways>,
    shielded: Vec<ContinuationId>,
    is_rest_shielded: bool,
    /// Whether the inner loop stores in a way that is not followed.
    is_tangled: bool,
    time: Time,
    last_store: Option<Time>,
}

/// The continuation that is being walked.
#[derive(Clone, Copy)]
struct Here {
    label: ContinuationId,
    is_reached: Node,
    always_runs: bool,
    is_shielded: bool,
}

impl Walk<'_> {
    fn run(&mut self, starts: &[Value]) -> Option<()> {
        let (function, the_loop, header) = (self.function, self.the_loop, self.the_loop.header());
        for (&parameter, &start) in function[header].parameters.iter().zip(starts) {
            let start = self.term(start);
            let current = self.carry(start, None);
            self.body.variables.insert(parameter, current);
        }
        for &label in the_loop.members {
            if the_loop.inner.first() == Some(&label) {
                self.inner_loop(the_loop.inner)?;
            } else if !the_loop.inner.contains(&label) {
                self.continuation(label);
            }
        }
        for place in 0..starts.len() {
            self.body.carried[place].next = self.argument(header, header, place);
        }
        for access in &self.body.accesses {
            if let Role::Cell(number) = access.role {
                self.body.carried[number].next = access.contents;
            }
        }
        Some(())
    }

    fn continuation(&mut self, label: ContinuationId) {
        let (function, the_loop) = (self.function, self.the_loop);
        let dominates = the_loop.latches().all(|it| the_loop.dominators.dominates(label, it));
        let is_reached =
            if dominates { self.body.terms.truth(true) } else { self.is_reached(label) };
        let always_runs = self.body.terms[is_reached].term == Term::Truth(true);
        let is_shielded = self.is_rest_shielded || !always_runs && self.shielded.contains(&label);
        let here = Here { label, is_reached, always_runs, is_shielded };
        if label != the_loop.header() && the_loop.predecessors.are_jumps(function, label) {
            let from = the_loop.dominators.parent(label).expect("the header is above it");
            for (place, &parameter) in function[label].parameters.iter().enumerate() {
                let node = self.argument(from, label, place);
                self.body.variables.insert(parameter, node);
            }
        }
        for (index, statement) in function[label].statements.iter().enumerate() {
            self.time += 1;
            let node = self.statement(here, index, statement);
            self.body.variables.extend(statement.result.zip(node));
            node.into_iter().for_each(|node| self.reach(here, node));
        }
        self.time += 1;
        self.transfer(here);
    }

    fn reach(&mut self, here: Here, node: Node) {
        let known = self.body.reached.entry(node).or_insert(here.is_reached);
        *known = self.body.terms.either(*known, here.is_reached);
    }

    fn carry(&mut self, start: Node, cell: Option<Place>) -> Node {
        let Body { terms, carried, .. } = &mut self.body;
        let current = terms.node(Term::Carried(carried.len()), terms[start].held);
        carried.push(Carried { start, current, next: current, cell });
        current
    }

    fn term(&mut self, value: Value) -> Node {
        if let Some(&node) = value.variable().and_then(|it| self.body.variables.get(&it)) {
            return node;
        }
        let held = self.function.representation(value);
        let is_length = value.variable().is_some_and(|it| self.function[it].is_length);
        let range = match self.the_loop.folder(self.function).definition(value) {
            Some(&Operation::Load {
                address: Address { base, index: None, offset: SEQUENCE_LENGTH, .. },
                ..
            }) if is_length => {
                let sequence = self.term(base);
                let length = self.body.terms.node(Term::Length(sequence), held);
                self.body.terms.ready.insert(length, value);
                return length;
            }
            _ if is_length => Interval::new(0, MAXIMUM_LENGTH.into()),
            Some(Operation::Primitive { primitive: Primitive::SignExtend, operands }) => {
                Interval::of(self.function.representation(operands[0]))
            }
            _ => Interval::of(held),
        };
        self.body.terms.outer(value, held, range)
    }

    /// What `target` receives for one parameter, on the ways from `from`, which dominates them all.
    fn argument(&mut self, from: ContinuationId, target: ContinuationId, place: usize) -> Node {
        let passed = |walk: &mut Self, source: ContinuationId| {
            walk.term(walk.function[source].arguments()[place])
        };
        self.merge(from, target, &passed, None, &mut HashMap::new()).expect("some way leads there")
    }

    fn is_reached(&mut self, label: ContinuationId) -> Node {
        let missed = self.body.terms.truth(false);
        let arrives = |walk: &mut Self, _| walk.body.terms.truth(true);
        let header = self.the_loop.header();
        self.merge(header, label, &arrives, Some(missed), &mut HashMap::new()).unwrap_or(missed)
    }

    /// Chooses, by the tests from `from` on, among the terms that the edges into `target` bring.
    fn merge(
        &mut self,
        from: ContinuationId,
        target: ContinuationId,
        arrival: &dyn Fn(&mut Self, ContinuationId) -> Node,
        missed: Option<Node>,
        known: &mut HashMap<ContinuationId, Option<Node>>,
    ) -> Option<Node> {
        if let Some(&node) = known.get(&from) {
            return node;
        }
        let Some(ways) = self.ways.get(&from).cloned() else { return missed };
        let mut rest = None;
        for (truth, next) in ways.into_iter().rev() {
            let node = match next {
                _ if next == target => Some(arrival(self, from)),
                _ if next <= from => missed,
                _ => self.merge(next, target, arrival, missed, known),
            };
            rest = match (node, rest) {
                (Some(node), Some(rest)) => Some(self.body.terms.choose(truth, node, rest)),
                _ => node.or(rest),
            };
        }
        known.insert(from, rest);
        rest
    }

    fn statement(&mut self, here: Here, index: usize, statement: &Statement) -> Option<Node> {
        let held = statement.result.map(|result| self.function[result].representation);
        match statement.operation {
            Operation::Primitive { primitive, ref operands } => {
                Some(self.primitive(primitive, operands, held?))
            }
            Operation::Load { address, mutability } => {
                let place = self.place(address, held?);
                if self.function[statement.result?].is_length
                    && (place.index, place.offset, mutability)
                        == (None, SEQUENCE_LENGTH, Mutability::Immutable)
                    && !(here.is_shielded || self.body.terms[place.base].varies)
                {
                    return Some(self.length(address.base));
                }
                let number = self.access(here, index, address, place, mutability);
                let access = &mut self.body.accesses[number];
                let was_used = access.last_load.replace(self.time).or(access.first_store).is_some();
                Some(match (access.role, self.last_store) {
                    (Role::Moving | Role::Shielded, Some(time)) if was_used => {
                        self.body.terms.node(Term::Again(access.contents, time), place.held)
                    }
                    _ => access.contents,
                })
            }
            Operation::Store { address, value, .. } => {
                let (place, value) =
                    (self.place(address, self.function.representation(value)), self.term(value));
                let number = self.access(here, index, address, place, Mutability::Mutable);
                let access = &mut self.body.accesses[number];
                access.first_store.get_or_insert(self.time);
                access.is_always_stored |= here.always_runs;
                self.last_store = Some(self.time);
                access.contents = self.body.terms.choose(here.is_reached, value, access.contents);
                None
            }
            ref operation => {
                self.body.allocates |= matches!(operation, Operation::Allocate { .. });
                Some(self.body.terms.opaque(held?))
            }
        }
    }

    fn primitive(
        &mut self,
        primitive: Primitive,
        operands: &[Value],
        held: Representation,
    ) -> Node {
        use Primitive::*;
        let (left, right) = (self.term(operands[0]), operands.get(1).map(|&it| self.term(it)));
        let terms = &mut self.body.terms;
        let Some(right) = right else { return terms.node(Term::Unary(primitive, left), held) };
        let node = terms.binary(primitive, left, right);
        // The test that made this operation safe may be one that varies.
        let safe = match primitive {
            _ if terms[node].varies => return node,
            ShiftLeft | ShiftRight | ShiftRightSigned => {
                Interval::new(0, i128::from(8 * held.bytes()) - 1)
            }
            Divide | Modulo | Quotient | Remainder | DivideUnsigned | RemainderUnsigned => {
                Interval::new(1, Interval::of(held).high)
            }
            _ => return node,
        };
        if !safe.contains(terms[right].range) {
            self.body.barred.extend(terms.outside(right, safe).map(Cause::Holds));
        }
        node
    }

    fn place(
        &mut self,
        Address { base, index, scale, offset }: Address,
        held: Representation,
    ) -> Place {
        Place { base: self.term(base), index: index.map(|it| self.term(it)), scale, offset, held }
    }

    fn length(&mut self, sequence: Value) -> Node {
        match self.the_loop.folder(self.function).definition(sequence) {
            Some(&Operation::AllocateSequence { length, .. }) => self.term(length),
            _ => {
                let sequence = self.term(sequence);
                self.body.terms.node(Term::Length(sequence), Representation::INT)
            }
        }
    }

    fn transfer(&mut self, here: Here) {
        let always = self.body.terms.truth(true);
        let (mut ways, mut tells_kinds) = (Ways::new(), false);
        match self.function[here.label].transfer {
            Transfer::Jump { target, .. } => ways.push((always, target)),
            Transfer::Branch { test, then, otherwise } => {
                let truth = match test {
                    Test::Compare(comparison, left, right) => {
                        tells_kinds = comparison == Comparison::Equal
                            && (self.function.representation(left) == Representation::Traced
                                || right.is_constant() && self.may_be_tag(left)
                                || left.is_constant() && self.may_be_tag(right));
                        let (left, right) = (self.term(left), self.term(right));
                        self.body.terms.compare(comparison, left, right)
                    }
                    Test::IsImmediate(value) => {
                        tells_kinds = true;
                        let value = self.term(value);
                        self.body.terms.node(Term::IsImmediate(value), Representation::INT)
                    }
                };
                ways.extend([(truth, then), (self.body.terms.not(truth), otherwise)]);
            }
            Transfer::Switch { scrutinee, key, ref cases, default } => {
                tells_kinds = self.function.representation(scrutinee) == Representation::Traced
                    || self.may_be_tag(scrutinee);
                let scrutinee = self.term(scrutinee);
                let mut some_case = self.body.terms.truth(false);
                for &(case, target) in cases {
                    let terms = &mut self.body.terms;
                    let truth = if key == Key::Bits && terms.is_integer(scrutinee) {
                        let case = terms.constant(terms.width(scrutinee), case.into());
                        terms.compare(Comparison::Equal, scrutinee, case)
                    } else {
                        terms.opaque_truth()
                    };
                    some_case = terms.either(some_case, truth);
                    ways.push((truth, target));
                }
                ways.extend(default.map(|target| (self.body.terms.not(some_case), target)));
            }
            Transfer::Checked { arithmetic, left, right, next, overflow } => {
                let (left, right) = (self.term(left), self.term(right));
                let result = self.body.terms.binary(arithmetic.wrapping(), left, right);
                self.body.variables.insert(self.function[next].parameters[0], result);
                self.reach(here, result);
                if self.the_loop.contains(overflow) {
                    let truth = self.body.terms.opaque_truth();
                    ways.extend([(truth, overflow), (self.body.terms.not(truth), next)]);
                } else {
                    self.exit(here, Cause::Overflows { arithmetic, left, right, result });
                    ways.push((always, next));
                }
            }
            _ => unreachable!("no other transfer is in a loop that makes no call"),
        }
        for &(truth, _) in
            ways.iter().filter(|it| !self.the_loop.contains(it.1)).collect::<Vec<_>>()
        {
            let is_barred = self.exit(here, Cause::Holds(truth));
            self.is_rest_shielded |= tells_kinds && !is_barred;
        }
        ways.retain(|&mut (_, target)| self.the_loop.contains(target));
        if here.is_shielded || tells_kinds && ways.len() > 1 {
            self.shielded.extend(ways.iter().map(|&(_, target)| target));
        }
        self.ways.insert(here.label, ways);
    }

    /// Returns whether it can be ruled out before the loop.
    fn exit(&mut self, here: Here, cause: Cause) -> bool {
        let Body { terms, barred, settled, exits, .. } = &mut self.body;
        let is_barred = match cause {
            Cause::Overflows { result, .. } => !terms[result].varies,
            Cause::Holds(truth) => {
                let (test, _) = terms.literal(truth);
                !terms[test].varies
                    && matches!(terms[test].term, Term::Compare(..) | Term::IsImmediate(_))
            }
        };
        if is_barred {
            barred.push(cause);
            settled.push(here.label);
        } else {
            exits.push(Exit {
                label: here.label,
                is_reached: here.is_reached,
                cause,
                time: self.time,
            });
        }
        is_barred
    }
}
