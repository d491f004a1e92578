//! A loop within the body, such as the sum that gives one element of a matrix product.
//!
//! Its counter must run over the same range on every iteration of the outer loop. Then the lanes can go
//! through it together, each with values of its own and in the old order, so even a sum of reals is exact.
//! The counter counts as invariant, and what must hold for all its values is tested for the
//! first and the last. That is enough where all is linear in it, and nothing wraps.
//!
//! It may also store down a column. No two lanes then meet if the rows are a whole trip apart.

use flint_ir::{IntWidth, Primitive};
use hashbrown::HashMap;

use super::super::affine::{Affine, Linear};
use super::super::plan::Plan;
use super::{
    Access, Attempt, Body, Carried, Cause, Interval, Node, Obstacle, Role, Term, Terms, Time, Walk,
};
use crate::{Arithmetic, Comparison, ContinuationId, Operation, Test};

#[derive(Clone)]
pub(in super::super) struct Inner {
    pub counter: Node,
    /// The counter's first value, and the one at which the loop ends. They differ.
    pub first: Node,
    pub end: Node,
    /// 1 or -1.
    pub step: i128,
    /// Its other parameters, and then the elements that it stores into.
    pub carried: Vec<Carried>,
    pub times: std::ops::Range<Time>,
}

impl Walk<'_> {
    pub(super) fn inner_loop(&mut self, members: &[ContinuationId]) -> Option<()> {
        let (function, header) = (self.function, members[0]);
        let parameters = &function[header].parameters;
        let (Test::Compare(comparison, left, right), then, otherwise) =
            function.as_branch(header)?
        else {
            return None;
        };
        let mut breaks = false;
        for &member in &members[1..] {
            function[member].transfer.for_each_successor(|it| {
                breaks |= self.the_loop.contains(it) && !members.contains(&it)
            });
        }
        let is_reached = self.is_reached(header);
        if breaks
            || !function[header].statements.is_empty()
            || self.body.terms[is_reached].term != Term::Truth(true)
            || self.shielded.contains(&header)
        {
            return None;
        }
        let place = parameters.iter().position(|&it| [left, right].contains(&it.into()))?;
        let (is_left, stays) = (left == parameters[place].into(), members.contains(&then));
        let bound = Some(if is_left { right } else { left })
            .filter(|&it| parameters.iter().all(|&other| it != other.into()))?;
        let (from, bound) = (self.the_loop.dominators.parent(header)?, self.term(bound));
        let starts: Vec<_> =
            (0..parameters.len()).map(|it| self.argument(from, header, it)).collect();
        let (terms, first) = (&mut self.body.terms, starts[place]);
        if terms[first].varies || terms[bound].varies || !terms.is_integer(first) {
            return None;
        }
        let counter = terms.node(Term::Counter, terms[first].held);
        let times = self.time..Time::MAX;
        self.body.inner =
            Some(Inner { counter, first, end: bound, step: 0, carried: Vec::new(), times });
        for (&parameter, start) in parameters.iter().zip(starts) {
            let node = if parameter == parameters[place] {
                counter
            } else {
                self.carry_inside(start, None)?
            };
            self.body.variables.insert(parameter, node);
        }

        let (inside, after) = if stays { (then, otherwise) } else { (otherwise, then) };
        let always = self.body.terms.truth(true);
        self.ways.insert(header, smallvec::smallvec![(always, inside)]);
        members[1..].iter().for_each(|&member| self.continuation(member));
        let mut nexts: Vec<_> =
            (0..parameters.len()).map(|it| self.argument(header, header, it)).collect();
        self.ways.insert(header, smallvec::smallvec![(always, after)]);

        let terms = &mut self.body.terms;
        let step = match terms[nexts.remove(place)].term {
            Term::Binary(Primitive::Add, it, step) if it == counter => terms.as_constant(step)?,
            Term::Binary(Primitive::Subtract, it, step) if it == counter => {
                -terms.as_constant(step)?
            }
            _ => return None,
        };
        let reaches_bound = match comparison {
            _ if step.abs() != 1 || !self.the_loop.contains(after) || members.contains(&after) => {
                return None;
            }
            Comparison::Equal if !stays => false,
            Comparison::Less if (step == 1) == (is_left == stays) => !stays,
            Comparison::LessOrEqual if (step == 1) == (is_left == stays) => stays,
            _ => return None,
        };
        let beyond = terms.constant(terms.width(bound), if reaches_bound { step } else { 0 });
        let end = terms.binary(Primitive::Add, bound, beyond);
        let (low, high) = if step == 1 { (first, end) } else { (end, first) };
        let is_empty = terms.compare(Comparison::LessOrEqual, high, low);
        let wraps = Cause::Overflows {
            arithmetic: Arithmetic::Add,
            left: bound,
            right: beyond,
            result: end,
        };
        self.body.barred.extend([wraps, Cause::Holds(is_empty)]);

        let inner = self.body.inner.as_mut()?;
        (inner.end, inner.step, inner.times.end) = (end, step, self.time + 1);
        let (mut nexts, mut others) =
            (nexts.into_iter(), parameters.iter().filter(|&&it| it != parameters[place]));
        for (number, carried) in inner.carried.iter_mut().enumerate() {
            let last = terms.node(Term::After(number), terms[carried.start].held);
            if let Some(access) = self
                .body
                .accesses
                .iter_mut()
                .find(|it| Some(it.place) == carried.cell && it.is_mutable)
            {
                carried.next = std::mem::replace(&mut access.contents, last);
            } else {
                carried.next = nexts.next()?;
                self.body.variables.insert(*others.next()?, last);
            }
        }
        self.body.variables.insert(parameters[place], end);
        self.time += 1;
        Some(())
    }

    fn carry_inside(&mut self, start: Node, cell: Option<super::Place>) -> Option<Node> {
        let (terms, carried) = (&mut self.body.terms, &mut self.body.inner.as_mut()?.carried);
        let current = terms.node(Term::Inside(carried.len()), terms[start].held);
        carried.push(Carried { start, current, next: current, cell });
        Some(current)
    }

    /// Makes an element that the inner loop stores into one of the values that it carries.
    pub(super) fn note_inner_access(&mut self, number: usize, address: crate::Address) {
        let Some(inner) = self.body.inner.as_ref().filter(|it| it.times.end == Time::MAX) else {
            return;
        };
        let access = self.body.accesses[number];
        let mut statements =
            self.the_loop.inner.iter().flat_map(|&it| &self.function[it].statements);
        let is_stored = statements.any(|it| matches!(it.operation, Operation::Store { address: other, .. } if other == address));
        if !is_stored || inner.carried.iter().any(|it| it.cell == Some(access.place)) {
            return;
        }
        let terms = &self.body.terms;
        let is_plain =
            access.role == Role::Moving && access.is_mutable && !terms[access.place.base].is_inner;
        if is_plain && self.body.is_column(&access) {
            return;
        }
        if is_plain
            && !terms[access.contents].is_inner
            && access.last_load <= Some(inner.times.start)
        {
            self.body.accesses[number].contents =
                self.carry_inside(access.contents, Some(access.place)).expect("it is inside");
        } else {
            self.is_tangled = true;
        }
    }
}

impl Body {
    /// Whether each round of the inner loop uses another element.
    pub fn is_column(&self, access: &Access) -> bool {
        access.place.index.is_some_and(|index| self.terms[index].is_inner)
    }
}

impl Plan {
    /// Requires that an index moves by at least so many `lanes` in each round of the inner loop.
    pub fn require_rows_apart(&mut self, index: Node, lanes: i128) -> Option<()> {
        let (start, inner) = (self.form(index)?.start, self.body.inner.clone()?);
        let Body { terms, barred, .. } = &mut self.body;
        let second = terms.with(Primitive::Add, inner.first, inner.step);
        let [first, second] = [inner.first, second].map(|value| {
            End { terms, barred, known: HashMap::from([(inner.counter, value)]) }.linear(&start)
        });
        let raised = second?.plus(&first?, -1).plus(&Linear::constant(lanes - 1), 1).node(terms);
        let span = terms.constant(IntWidth::W64, 2 * lanes - 1);
        barred.push(Cause::Holds(terms.compare(Comparison::Below, raised, span)));
        Some(())
    }

    /// Replaces each requirement that mentions the inner counter by two, for its first and last values.
    pub fn require_at_both_ends(&mut self) -> Attempt<()> {
        let Some(inner) = self.body.inner.clone() else { return Ok(()) };
        let last = self.body.terms.with(Primitive::Subtract, inner.end, inner.step);
        let (barred, atoms) =
            (std::mem::take(&mut self.body.barred), std::mem::take(&mut self.atoms));
        let bounds = std::mem::take(&mut self.bounds);
        for value in [inner.first, last] {
            let known = HashMap::from([(inner.counter, value)]);
            let mut end = End { terms: &mut self.body.terms, barred: &mut self.body.barred, known };
            let mut instantiate = || {
                barred.iter().try_for_each(|&cause| end.bar(cause))?;
                let atoms = atoms.iter().map(|&atom| end.term(atom)).collect::<Option<Vec<_>>>()?;
                let bound = |it: &Affine| {
                    Some(Affine { start: end.linear(&it.start)?, stride: end.linear(&it.stride)? })
                };
                Some((atoms, bounds.iter().map(bound).collect::<Option<Vec<_>>>()?))
            };
            let (atoms, bounds) = instantiate().ok_or(Obstacle::Scattered)?;
            atoms.into_iter().for_each(|atom| self.note_atom(atom));
            bounds.into_iter().for_each(|bound| self.require(bound));
        }
        Ok(())
    }
}

/// Gives the inner counter one value.
struct End<'a> {
    terms: &'a mut Terms,
    barred: &'a mut Vec<Cause>,
    known: HashMap<Node, Node>,
}

impl End<'_> {
    fn bar(&mut self, cause: Cause) -> Option<()> {
        let cause = match cause {
            Cause::Overflows { result, .. } if self.terms[result].is_inner => {
                return self.term(result).map(drop);
            }
            Cause::Holds(truth) if self.terms[truth].is_inner => {
                let (test, stays) = self.terms.literal(truth);
                let Term::Compare(comparison, left, right) = self.terms[test].term else {
                    return None;
                };
                if comparison == Comparison::Equal || !self.terms.is_integer(left) {
                    return None;
                }
                let (left, right) = (self.term(left)?, self.term(right)?);
                // Under a natural ceiling, the unsigned order is the signed one from zero.
                let ceiling = if stays { right } else { left };
                if comparison == Comparison::Below && self.terms[ceiling].range.low < 0 {
                    let zero = self.terms.constant(self.terms.width(ceiling), 0);
                    self.barred.push(Cause::Holds(self.terms.compare(
                        Comparison::Less,
                        ceiling,
                        zero,
                    )));
                }
                let test = self.terms.compare(comparison, left, right);
                Cause::Holds(if stays { self.terms.not(test) } else { test })
            }
            _ => cause,
        };
        self.barred.push(cause);
        Some(())
    }

    fn linear(&mut self, linear: &Linear) -> Option<Linear> {
        linear.atoms.iter().try_fold(
            Linear::constant(linear.constant),
            |sum, &(atom, coefficient)| {
                let atom = self.term(atom)?;
                Some(sum.plus(&Linear::of(self.terms, atom), coefficient))
            },
        )
    }

    /// Fails unless the term is linear in the counter.
    fn term(&mut self, node: Node) -> Option<Node> {
        let facts = self.terms[node];
        if let Some(&known) = self.known.get(&node).or((!facts.is_inner).then_some(&node)) {
            return Some(known);
        }
        let result = match facts.term {
            Term::Unary(Primitive::SignExtend, operand) => {
                let (operand, all) = (self.term(operand)?, Interval::of(facts.held));
                if !all.contains(self.terms[operand].range) {
                    self.barred.extend(self.terms.outside(operand, all).map(Cause::Holds));
                }
                self.terms.resize(operand, self.terms.width(node))
            }
            Term::Binary(primitive, left, right) => {
                let is_square = self.terms[left].is_inner && self.terms[right].is_inner;
                let arithmetic = match primitive {
                    Primitive::Add => Arithmetic::Add,
                    Primitive::Subtract => Arithmetic::Subtract,
                    Primitive::Multiply if !is_square => Arithmetic::Multiply,
                    _ => return None,
                };
                let (left, right) = (self.term(left)?, self.term(right)?);
                let result = self.terms.binary(primitive, left, right);
                self.barred.push(Cause::Overflows { arithmetic, left, right, result });
                result
            }
            _ => return None,
        };
        self.known.insert(node, result);
        Some(result)
    }
}
