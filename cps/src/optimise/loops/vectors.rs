//! A fast loop whose trip does as many iterations as a vector has lanes of its narrowest numbers.
//!
//! A trip loads, computes, tests, and only then stores. Both arms of a branch are computed, and a
//! store under a branch writes back the old contents of the other lanes.

mod expand;
mod lanes;
mod reduction;

use flint_ir::{IntWidth, Primitive};
use hashbrown::HashSet;

use self::lanes::Writer;
use self::reduction::Reduction;
use super::affine::{Affine, Linear};
use super::body::{Access, Carried, Cause, Exit, Inner, Role};
use super::fast::Fast;
use super::plan::Plan;
use super::terms::{Node, Term};
use super::{Attempt, Loop, Obstacle};
use crate::{
    Comparison, Lane, Operation, Representation, Shape, Statement, Test, Transfer, Value, Values,
    VectorOperation,
};

/// The most statements in a trip.
const LARGEST: usize = 400;

/// Returns the number of lanes.
pub(super) fn write(fast: &mut Fast<'_>, the_loop: Loop<'_>, plan: &mut Plan) -> Attempt<usize> {
    if plan.body.allocates {
        return Err(Obstacle::Allocates);
    }
    let is_moving = |access: &&Access| matches!(access.role, Role::Moving | Role::Shielded);
    let moving: Vec<_> = plan.body.accesses.iter().filter(is_moving).copied().collect();
    let directions = moving.iter().map(|it| direction(plan, it)).collect::<Attempt<Vec<_>>>()?;
    let others: Vec<_> = (0..plan.steps.len()).filter(|&it| plan.steps[it].is_none()).collect();
    let reductions =
        others.into_iter().map(|it| Reduction::find(plan, it)).collect::<Attempt<Vec<_>>>()?;

    let stores: Vec<_> = moving.iter().filter(|it| it.first_store.is_some()).collect();
    let mut exits = plan.body.exits.clone();
    exits.retain(|exit| !reductions.iter().any(|it| it.answers_for(exit.cause)));
    let mut roots: Vec<_> = stores.iter().map(|it| it.contents).collect();
    for exit in &exits {
        let (Cause::Holds(node) | Cause::Overflows { result: node, .. }) = exit.cause;
        roots.extend([exit.is_reached, node]);
    }
    let reduced = reductions.iter().fold(0, |all, it| all | 1 << it.number);
    let deltas = reductions.iter().map(|it| it.delta);
    if roots.iter().copied().chain(deltas).any(|it| plan.body.terms[it].carried & reduced != 0) {
        return Err(Obstacle::Recurrence);
    }
    roots.extend(reductions.iter().map(|it| plan.body.carried[it.number].next));
    let inner = plan.body.inner.clone();
    roots.extend(inner.iter().flat_map(|it| &it.carried).flat_map(|it| [it.start, it.next]));
    if inner.is_some() && !reductions.is_empty() {
        return Err(Obstacle::Recurrence);
    }
    // Each round of an inner loop waits for the last, so two vectors cost no more time than one.
    let narrowest =
        narrowest(plan, roots, if inner.is_some() { IntWidth::W32 } else { IntWidth::W64 })?;
    (fast.width, fast.needs_vectors) = (Shape::whole(Lane::Int(narrowest)).count(), true);
    plan.separate(Some(fast.width.into()))?;

    let is_descending = directions.iter().sum::<i128>() < 0;
    let mut writer =
        Writer::new(fast, plan, narrowest, is_descending, the_loop.surroundings.rounding_varies);

    if let Some(inner) = inner {
        writer.inner_loop(&inner, &exits)?;
        exits.retain(|exit| !inner.times.contains(&exit.time));
    }
    exits.iter().try_for_each(|exit| writer.watch(exit))?;
    let mut effects = Vec::new();
    for store in stores {
        for part in writer.parts(writer.plan.body.terms.width(store.contents)) {
            let value = writer.own(store.contents, part)?;
            let (address, is_reversed) = writer.address(store.place, part)?;
            let value =
                if is_reversed { writer.same(VectorOperation::Reverse, &[value]) } else { value };
            effects.push(Statement::effect(Operation::Store { address, value, barrier: false }));
        }
    }
    let sums =
        reductions.iter().map(|it| it.accumulate(&mut writer)).collect::<Attempt<Vec<_>>>()?;
    writer.raise_alarms()?;

    let size = writer.size + effects.len();
    if size > LARGEST
        || size > the_loop.size(writer.fast.function) * writer.fast.width as usize * 3 / 4
    {
        return Err(Obstacle::NoGain);
    }
    let accumulators = || sums.iter().flatten();
    let before: Values = accumulators().map(|&it| it.into()).collect();
    let after: Values = accumulators().map(|it| writer.next[it]).collect();
    writer.test_alarms(&before);
    let label = writer.fast.label;
    writer.fast.function[label].statements.extend(effects);
    writer.fast.close(label, &writer.next, &after);
    let totals: Values =
        reductions.iter().zip(&sums).map(|(it, parts)| it.total(&mut writer, parts)).collect();
    fast.leave(plan, totals.into_iter());
    plan.require_at_both_ends()?;
    Ok(fast.width as usize)
}

/// Whether an access goes up or down. If it may run where the old loop would not run it, it is also
/// required to stay within its sequence.
fn direction(plan: &mut Plan, access: &Access) -> Attempt<i128> {
    let place = access.place;
    if access.role == Role::Shielded
        || plan.body.terms[place.base].varies
        || Lane::of(place.held).is_none()
    {
        return Err(Obstacle::Pointers);
    }
    let index =
        place.element().filter(|_| plan.is_plain(access)).and_then(|index| plan.exact(index));
    let index = index.ok_or(Obstacle::Scattered)?;
    let direction =
        index.stride.as_constant().filter(|it| it.abs() == 1).ok_or(Obstacle::Scattered)?;
    if access.certain.is_none_or(|time| plan.body.exits.iter().any(|exit| exit.time < time)) {
        let length = Affine::invariant(Linear::of(
            &plan.body.terms,
            access.length.ok_or(Obstacle::Pointers)?,
        ));
        plan.require(length.plus(&index, -1).offset(-1));
        plan.require(index);
    }
    Ok(direction)
}

/// The width of the narrowest number that the roots need in vectors, if that is less.
fn narrowest(plan: &Plan, mut pending: Vec<Node>, mut narrowest: IntWidth) -> Attempt<IntWidth> {
    let (terms, mut seen) = (&plan.body.terms, HashSet::new());
    while let Some(node) = pending.pop() {
        let term = terms[node].term;
        if terms[node].held == Representation::Traced || matches!(term, Term::Opaque(_)) {
            return Err(Obstacle::Pointers);
        } else if terms.width(node).bits() < narrowest.bits() {
            narrowest = terms.width(node);
        }
        if (terms[node].varies || term.is_truth())
            && !matches!(term, Term::Element(_))
            && seen.insert(node)
        {
            pending.extend(term.operands());
        }
    }
    Ok(narrowest)
}

impl Writer<'_, '_> {
    /// Makes sure that the old loop takes over if any lane leaves by this exit.
    fn watch(&mut self, exit: &Exit) -> Attempt<()> {
        let cause = match exit.cause {
            Cause::Holds(truth) => truth,
            Cause::Overflows { arithmetic, left, right, result } => {
                self.overflows(arithmetic, left, right, result)
            }
        };
        let leaves = self.plan.body.terms.both(exit.is_reached, cause);
        self.alarms.push(leaves);
        self.raise_alarms()
    }

    /// Writes the inner loop, with its test at the bottom, since it goes round at least once.
    fn inner_loop(&mut self, inner: &Inner, exits: &[Exit]) -> Attempt<()> {
        let terms = &self.plan.body.terms;
        let [first, end] = [inner.first, inner.end].map(|it| self.fast.invariant(terms, it));
        let step = Value::Int(terms.width(inner.counter), inner.step as i64);
        let parts = |it: &Carried| self.parts(terms.width(it.start));
        let numbered = inner.carried.iter().enumerate();
        let carried: Vec<_> = numbered
            .flat_map(|(number, it)| parts(it).map(move |part| (number, it, part)))
            .collect();

        let head = self.fast.function.continuation(&[]);
        let counter = self.fast.function.parameter(head, terms[inner.counter].held).into();
        let mut starts: Values = smallvec::smallvec![first];
        for &(_, it, part) in &carried {
            let start = self.own(it.start, part)?;
            let parameter =
                self.fast.function.parameter(head, self.fast.function.representation(start));
            self.computed.insert(
                (it.current, self.plan.body.terms.width(it.current), part),
                parameter.into(),
            );
            starts.push(start);
        }
        self.fast.function.jump(self.fast.label, head, starts);
        self.fast.label = head;
        self.fast.received.insert(inner.counter, counter);

        exits
            .iter()
            .filter(|it| inner.times.contains(&it.time))
            .try_for_each(|exit| self.watch(exit))?;
        let mut nexts = Values::new();
        for &(number, it, part) in &carried {
            let (next, terms) = (self.own(it.next, part)?, &mut self.plan.body.terms);
            let last = terms.node(Term::After(number), terms[it.start].held);
            self.computed.insert((last, terms.width(last), part), next);
            nexts.push(next);
        }
        self.raise_alarms()?;
        self.test_alarms(&[]);
        let (function, label) = (&mut *self.fast.function, self.fast.label);
        nexts.insert(0, function.apply(label, Primitive::Add, &[counter, step]));
        let (again, finished) = (function.continuation(&[]), function.continuation(&[]));
        let test = Test::Compare(Comparison::Equal, nexts[0], end);
        function[label].transfer = Transfer::Branch { test, then: finished, otherwise: again };
        function.jump(again, head, nexts);
        self.fast.label = finished;
        Ok(())
    }

    /// Gives up with this state if an alarm has gone off.
    fn test_alarms(&mut self, state: &[Value]) {
        for alarm in std::mem::take(&mut self.raised).into_iter().flatten() {
            let (then, otherwise) =
                (self.fast.function.continuation(&[]), self.fast.give_up(0, state));
            let (function, label) =
                (&mut *self.fast.function, std::mem::replace(&mut self.fast.label, then));
            let any = Operation::Vector {
                operation: VectorOperation::Any,
                operands: smallvec::smallvec![alarm],
            };
            let test = Test::Compare(
                Comparison::Equal,
                function.bind(label, Representation::INT, any),
                Value::int(0),
            );
            function[label].transfer = Transfer::Branch { test, then, otherwise };
        }
    }

    /// Computes the alarms that are waiting.
    fn raise_alarms(&mut self) -> Attempt<()> {
        while let Some(alarm) = self.alarms.pop() {
            let terms = &self.plan.body.terms;
            let (node, width) = match terms[alarm].term {
                Term::Truth(false) => continue,
                _ if !self.seen_alarms.insert(alarm) => continue,
                Term::Either(one, other) => {
                    self.alarms.extend([one, other]);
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
                let rank = width.bits().ilog2() as usize - 3;
                let all =
                    self.raised[rank].map(|all| self.same(VectorOperation::Or, &[all, signs]));
                self.raised[rank] = all.or(Some(signs));
            }
        }
        Ok(())
    }
}
