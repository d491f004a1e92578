//! Integers to which each iteration adds the same amount. One addition steps a vector of them.

use flint_ir::{IntWidth, Primitive};

use super::Writer;
use crate::optimise::loops::Attempt;
use crate::optimise::loops::fast::StepBack;
use crate::optimise::loops::plan::Plan;
use crate::optimise::loops::terms::{Node, Term};
use crate::{Lane, Shape, Value, VectorOperation as Vector};

/// How deep a product's operands are searched to see that it only steps.
pub(super) const PROGRESSION_DEPTH: u32 = 6;

impl Writer<'_, '_> {
    /// The values of a [`progression`], which the head receives as a vector of their own.
    pub(super) fn induction(
        &mut self,
        node: Node,
        start: Node,
        step: Node,
        width: IntWidth,
        part: u32,
    ) -> Attempt<Value> {
        use Primitive::{Add, Multiply};
        let (shape, trip) = (Shape::whole(Lane::Int(width)), i128::from(self.fast.width));
        let terms = &mut self.plan.body.terms;
        let (start, step) = (terms.resize(start, width), terms.resize(step, width));
        let (first_lane, direction) = if self.is_descending { (trip - 1, -1) } else { (0, 1) };
        let lanes_before = i128::from(part * shape.count());
        let [lead, across, along, to_part] =
            [first_lane, direction, trip, direction * lanes_before]
                .map(|it| terms.with(Multiply, step, it));
        if part > 0 {
            let operands = [self.get(node, width, 0)?, self.splat(to_part)];
            return Ok(self.same(Vector::Add, &operands));
        }
        let first = terms.binary(Add, start, lead);
        let [first, across, step, along] = [first, across, step, along].map(|it| self.splat(it));
        let indices = self.apply(Vector::Indices, &[], shape);
        let distances = self.same(Vector::Multiply, &[indices, across]);
        let starts = self.same(Vector::Add, &[first, distances]);
        let current = self.fast.carry(starts);
        self.progressions.push((current, [step, along]));
        self.size += 1;
        Ok(current.into())
    }

    /// Steps the progressions, at the end of a trip. Says how to step back, if that is wanted and right.
    pub fn step(&mut self, wants_back: bool) -> Option<StepBack> {
        let mut progressions = Vec::new();
        for (current, [step, along]) in std::mem::take(&mut self.progressions) {
            let next = self.same(Vector::Add, &[current.into(), along]);
            self.next.insert(current, next);
            progressions.push((current, step));
        }
        let apart = self.plan.repeatable_if_apart().filter(|_| wants_back)?;
        let mut value = |node| self.fast.invariant(&self.plan.body.terms, node);
        let apart = apart.into_iter().map(|(one, other)| (value(one), value(other))).collect();
        Some(StepBack { apart, progressions })
    }
}

/// The first value of an integer, and what each iteration adds to it, wrapping.
pub(super) fn progression(plan: &mut Plan, node: Node, depth: u32) -> Option<[Node; 2]> {
    use Primitive::*;
    let (terms, depth) = (&mut plan.body.terms, depth.checked_sub(1)?);
    let (facts, width) = (terms[node], terms.width(node));
    match facts.term {
        _ if facts.is_inner => None,
        _ if !facts.varies => Some([node, terms.constant(width, 0)]),
        Term::Carried(number) => Some([plan.body.carried[number].start, plan.steps[number]?]),
        Term::Unary(SignExtend | ZeroExtend, wider)
            if terms.width(wider).bits() >= width.bits() =>
        {
            Some(progression(plan, wider, depth)?.map(|it| plan.body.terms.resize(it, width)))
        }
        Term::Binary(primitive @ (Add | Subtract), left, right) => {
            let (left, right) = (progression(plan, left, depth)?, progression(plan, right, depth)?);
            Some([0, 1].map(|it| plan.body.terms.binary(primitive, left[it], right[it])))
        }
        Term::Binary(Multiply, left, right) if terms[left].varies != terms[right].varies => {
            let (moving, factor) = if terms[left].varies { (left, right) } else { (right, left) };
            Some(
                progression(plan, moving, depth)?
                    .map(|it| plan.body.terms.binary(Multiply, it, factor)),
            )
        }
        _ => None,
    }
}
