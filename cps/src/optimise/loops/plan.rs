//! What must hold for the fast loop to run: the tests of the body that can be made once, and what
//! keeps its accesses [apart](super::separation).

use flint_ir::{IntWidth, Primitive};
use hashbrown::{HashMap, HashSet};

use super::affine::{Affine, LARGE, Linear, SMALL};
use super::body::{Body, Carried, Cause};
use super::separation::Separation;
use super::terms::{Interval, Node, Term};
use super::{Attempt, Obstacle};
use crate::VectorOperation::{Greatest, Least};
use crate::{Arithmetic, Comparison};

#[derive(Clone)]
pub(super) struct Plan {
    /// Its exits are those that are not settled.
    pub body: Body,
    /// For each carried value that is an induction variable, what each iteration adds.
    pub steps: Vec<Option<Node>>,
    /// The atoms that must be small.
    pub atoms: Vec<Node>,
    /// What must not be negative on any iteration. None follows from another.
    pub bounds: Vec<Affine>,
    pub separations: Vec<Separation>,
    forms: HashMap<Node, Option<Affine>>,
    trusted: HashSet<Node>,
    /// The integers that are required to equal their forms.
    exact_nodes: HashSet<Node>,
}

impl Plan {
    pub fn new(mut body: Body) -> Attempt<Self> {
        let carried = body.carried.clone();
        let steps = carried.iter().map(|it| step(&mut body, it, it.next)).collect();
        let mut plan = Self {
            body,
            steps,
            atoms: Vec::new(),
            bounds: Vec::new(),
            separations: Vec::new(),
            forms: HashMap::new(),
            trusted: HashSet::new(),
            exact_nodes: HashSet::new(),
        };
        if plan.settle() { Ok(plan) } else { Err(Obstacle::Uncounted) }
    }

    /// Makes requirements of the exits that are affine. Returns whether one limits the count.
    fn settle(&mut self) -> bool {
        let mut is_counted = false;
        for exit in std::mem::take(&mut self.body.exits) {
            let is_settled = match exit.cause {
                Cause::Holds(truth) => {
                    self.rule_out(truth).map(|ends| is_counted |= ends).is_some()
                }
                Cause::Overflows { arithmetic, left, right, result } => {
                    self.rule_out_overflow(arithmetic, [left, right], result).is_some()
                }
            };
            if is_settled { self.body.settled.push(exit.label) } else { self.body.exits.push(exit) }
        }
        is_counted
    }

    /// Requires that a comparison never holds. Returns whether that limits the count.
    fn rule_out(&mut self, truth: Node) -> Option<bool> {
        let terms = &self.body.terms;
        let (test, stays_if) = terms.literal(truth);
        let Term::Compare(comparison, left, right) = terms[test].term else { return None };
        let (first, second) = (self.form(left)?, self.form(right)?);
        let is_ascending = match comparison {
            Comparison::Equal if stays_if => return None,
            // They stay in the order in which they start. If that is not known, they approach.
            Comparison::Equal => match second.plus(&first, -1) {
                gap if gap.offset(-1).is_natural(&self.body.terms) => true,
                gap if gap.scaled(-1).offset(-1).is_natural(&self.body.terms) => false,
                gap => gap.stride.as_constant()? < 0,
            },
            _ => stays_if,
        };
        let (low, high) = if is_ascending { (first, second) } else { (second, first) };
        let is_strict = stays_if || comparison == Comparison::Equal;
        let gap = high.plus(&low, -1).offset(-i128::from(is_strict));
        let ends = gap.stride.as_constant().is_some_and(|stride| stride < 0);
        self.require(gap);
        if comparison.is_unsigned() {
            self.require(low);
        }
        self.exact(left).and(self.exact(right)).map(|_| ends)
    }

    fn rule_out_overflow(
        &mut self,
        arithmetic: Arithmetic,
        operands: [Node; 2],
        result: Node,
    ) -> Option<()> {
        self.form(result)?;
        // An atom that is a product may have wrapped, unless both factors are small.
        let is_product = arithmetic == Arithmetic::Multiply
            && operands.iter().all(|&it| self.body.terms.as_constant(it).is_none());
        for operand in operands {
            if is_product {
                self.confine(operand, SMALL)?
            } else {
                self.exact(operand).map(drop)?
            }
        }
        self.exact(result).map(drop)
    }

    /// A form that agrees with an integer in all its bits, if nothing that it extends has wrapped.
    pub fn form(&mut self, node: Node) -> Option<Affine> {
        if let Some(known) = self.forms.get(&node) {
            return known.clone();
        }
        let form = self.find_form(node).filter(Affine::is_modest);
        self.forms.insert(node, form.clone());
        form
    }

    fn find_form(&mut self, node: Node) -> Option<Affine> {
        use Primitive::*;
        let terms = &self.body.terms;
        // A narrower one would soon wrap, and so end the fast loop.
        if !terms.is_integer(node) || terms.width(node).bits() < 32 {
            return None;
        } else if !terms[node].varies {
            return Some(Affine::invariant(Linear::of(terms, node)));
        }
        Some(match terms[node].term {
            Term::Carried(number) => Affine {
                start: Linear::of(terms, self.body.carried[number].start),
                stride: Linear::of(terms, self.steps[number]?),
            },
            Term::Unary(SignExtend | ZeroExtend, operand) => self.form(operand)?,
            Term::Unary(Negate, operand) => self.form(operand)?.scaled(-1),
            Term::Binary(Add, left, right) => self.form(left)?.plus(&self.form(right)?, 1),
            Term::Binary(Subtract, left, right) => self.form(left)?.plus(&self.form(right)?, -1),
            Term::Binary(Multiply, left, right) => {
                let (moving, factor) =
                    if terms[right].varies { (right, left) } else { (left, right) };
                if terms[factor].varies {
                    return None;
                }
                self.form(moving)?.times(&mut self.body.terms, factor)
            }
            Term::Binary(ShiftLeft, left, count) => {
                let count = terms.as_constant(count).filter(|count| (0..32).contains(count))?;
                self.form(left)?.scaled(1 << count)
            }
            _ => return None,
        })
    }

    /// As [`exact`](Self::exact). An index that is clamped or wrapped at an edge is required to stay
    /// clear of that.
    pub fn index(&mut self, node: Node) -> Option<Affine> {
        if self.form(node).is_none() {
            self.avoid_edges(node, &mut HashSet::new());
            self.forms.retain(|_, form| form.is_some());
            self.settle();
        }
        self.exact(node)
    }

    /// Gives each choice between an invariant and something affine the form of the latter.
    fn avoid_edges(&mut self, node: Node, seen: &mut HashSet<Node>) {
        if !seen.insert(node) || self.form(node).is_some() {
            return;
        }
        self.forms.remove(&node);
        let terms = &mut self.body.terms;
        let (inside, is_at_edge) = match terms[node].term {
            Term::Choose(truth, edge, inside) if !terms[edge].varies => (inside, truth),
            Term::Choose(truth, inside, edge) if !terms[edge].varies => (inside, terms.not(truth)),
            // Of two arms that both move, the one for a single iteration is the edge.
            Term::Choose(truth, _, inside)
                if matches!(terms[truth].term, Term::Compare(Comparison::Equal, ..)) =>
            {
                (inside, truth)
            }
            Term::Extreme(operation @ (Least | Greatest), one, other)
                if terms[one].varies != terms[other].varies =>
            {
                let (inside, edge) = if terms[one].varies { (one, other) } else { (other, one) };
                let (low, high) = if operation == Least { (edge, inside) } else { (inside, edge) };
                (inside, terms.compare(Comparison::Less, low, high))
            }
            term @ (Term::Unary(..) | Term::Binary(..)) => {
                return term.operands().into_iter().for_each(|it| self.avoid_edges(it, seen));
            }
            _ => return,
        };
        self.avoid_edges(inside, seen);
        let form = self.exact(inside).filter(|_| self.rule_out(is_at_edge).is_some());
        self.forms.insert(node, form);
    }

    /// The form of an integer, with the requirements that make it the integer's signed value.
    pub fn exact(&mut self, node: Node) -> Option<Affine> {
        let form = self.form(node)?;
        self.exact_nodes.insert(node);
        self.trust(node);
        self.note_atoms(&form);
        if self.body.terms.width(node) == IntWidth::W32 {
            self.require_within(&form, SMALL);
        } else if form.stride.as_constant().is_none() {
            self.require_within(&form, Interval::new(-LARGE, LARGE));
        }
        Some(form)
    }

    /// Requires that what an affine term extends has not wrapped.
    fn trust(&mut self, node: Node) {
        let terms = &self.body.terms;
        if !(terms[node].varies && self.trusted.insert(node)) {
            return;
        }
        match terms[node].term {
            // What gave it a form has made all its requirements.
            Term::Choose(..) | Term::Extreme(..) => {}
            Term::Unary(extension, operand)
                if terms.width(operand).bits() < terms.width(node).bits() =>
            {
                let form = self.exact(operand).expect("the parts of an affine term are affine");
                if extension == Primitive::ZeroExtend {
                    self.require(form);
                }
            }
            term => term.operands().into_iter().for_each(|operand| self.trust(operand)),
        }
    }

    /// Whether an integer is affine and never negative, by the requirements made so far.
    pub fn is_exactly_natural(&mut self, node: Node) -> bool {
        self.exact_nodes.contains(&node)
            && self.form(node).is_some_and(|it| it.is_natural(&self.body.terms))
    }

    /// Requires that an integer stays in an interval, if it is affine.
    pub fn confine(&mut self, node: Node, range: Interval) -> Option<()> {
        let form = self.exact(node)?;
        self.require_within(&form, range);
        Some(())
    }

    fn require_within(&mut self, form: &Affine, range: Interval) {
        self.require(form.offset(-range.low));
        self.require(form.scaled(-1).offset(range.high));
    }

    pub fn require(&mut self, bound: Affine) {
        self.note_atoms(&bound);
        let terms = &self.body.terms;
        let follows = |weaker: &Affine, from: &Affine| weaker.plus(from, -1).is_natural(terms);
        if !(bound.is_natural(terms) || self.bounds.iter().any(|known| follows(&bound, known))) {
            self.bounds.retain(|known| !follows(known, &bound));
            self.bounds.push(bound);
        }
    }

    fn note_atoms(&mut self, form: &Affine) {
        form.start.atoms.iter().chain(&form.stride.atoms).for_each(|it| self.note_atom(it.0));
    }

    pub fn note_atom(&mut self, atom: Node) {
        if !(SMALL.contains(self.body.terms[atom].range) || self.atoms.contains(&atom)) {
            self.atoms.push(atom);
        }
    }
}

/// What `node` adds to a carried integer, if that is invariant.
fn step(body: &mut Body, carried: &Carried, node: Node) -> Option<Node> {
    let terms = &mut body.terms;
    let (primitive, rest, amount) = match terms[node].term {
        _ if !terms.is_integer(node) => return None,
        _ if node == carried.current => return Some(terms.constant(terms.width(node), 0)),
        Term::Binary(Primitive::Add, left, right) if !terms[left].varies => {
            (Primitive::Add, right, left)
        }
        Term::Binary(primitive @ (Primitive::Add | Primitive::Subtract), left, right)
            if !terms[right].varies =>
        {
            (primitive, left, right)
        }
        _ => return None,
    };
    let earlier = step(body, carried, rest)?;
    let terms = &mut body.terms;
    let sum = terms.binary(primitive, earlier, amount);
    let Interval { low, high } = terms[sum].range;
    Some(if low == high { terms.constant(terms.width(sum), low) } else { sum })
}
