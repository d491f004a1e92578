//! A fast loop whose trip does as many iterations as a vector has lanes of its narrowest numbers.
//!
//! A trip loads, computes, tests, and only then stores. Both arms of a branch are computed, and a
//! store under a branch writes back the old contents of the other lanes, unless tasks share memory.

mod alarms;
mod expand;
mod lanes;
mod reduction;

use flint_ir::{IntWidth, Primitive};
use hashbrown::HashSet;

use self::alarms::Alarms;
use self::lanes::Writer;
use self::reduction::Reduction;
use super::affine::{Affine, Linear};
use super::body::{Access, Body, Carried, Cause, Exit, Inner, Role};
use super::fast::Fast;
use super::plan::Plan;
use super::terms::{Node, Term};
use super::{Attempt, Loop, Obstacle};
use crate::{
    Comparison, Lane, Operation, Representation, Shape, Statement, Test, Value, Values,
    VectorOperation,
};

/// The most statements in a trip.
const LARGEST: usize = 400;
/// The old loop does the last few iterations if they take about so many operations or fewer.
const SHORT_REST: usize = 48;

/// Returns the number of lanes.
pub(super) fn write(fast: &mut Fast<'_>, the_loop: Loop<'_>, plan: &mut Plan) -> Attempt<u32> {
    let Work { stores, reductions, exits, narrowest, is_descending } = Work::new(plan)?;
    let skips = plan.body.accesses.iter().any(|it| plan.body.may_skip_store(it));
    if the_loop.is_shared && skips {
        return Err(Obstacle::Shared);
    }
    (fast.width, fast.needs_vectors) = (Shape::whole(Lane::Int(narrowest)).count(), true);
    plan.separate(Some(fast.width.into()))?;
    let (lanes, scalar_size) = (fast.width as usize, the_loop.size(fast.function));
    let steps_back =
        reductions.is_empty() && !the_loop.is_shared && scalar_size * lanes / 2 > SHORT_REST;
    let (columns, stores): (Vec<_>, Vec<_>) =
        stores.into_iter().partition(|it| plan.body.is_column(it));
    for index in columns.iter().filter_map(|it| it.place.index) {
        plan.require_rows_apart(index, fast.width.into()).ok_or(Obstacle::Scattered)?;
    }

    let inner = plan.body.inner.clone();
    let mut writer =
        Writer::new(fast, plan, the_loop, narrowest, is_descending, Alarms::new(&exits));
    if let Some(inner) = &inner {
        writer.inner_loop(inner, &exits, &columns)?;
    }
    let is_outside = |exit: &&Exit| inner.as_ref().is_none_or(|it| !it.times.contains(&exit.time));
    exits.iter().filter(is_outside).try_for_each(|exit| writer.watch(exit))?;
    let stores = writer.stores(&stores)?;
    let sums =
        reductions.iter().map(|it| it.accumulate(&mut writer)).collect::<Attempt<Vec<_>>>()?;
    let accumulators = || sums.iter().flatten();
    writer.test_alarms(&accumulators().map(|&it| it.into()).collect::<Values>())?;
    // The old loop cannot take over from a trip that has stored.
    if !columns.is_empty() && writer.alarms.may_go_off {
        return Err(Obstacle::Scattered);
    } else if writer.size > LARGEST || writer.size > scalar_size * lanes * 3 / 4 {
        return Err(Obstacle::NoGain);
    }

    let label = writer.fast.label;
    writer.fast.function[label].statements.extend(stores);
    let step_back = writer.step(steps_back);
    let after: Values = accumulators().map(|it| writer.next[it]).collect();
    writer.fast.close(label, &writer.next, &after, step_back);
    let totals: Values =
        reductions.iter().zip(&sums).map(|(it, parts)| it.total(&mut writer, parts)).collect();
    fast.leave(plan, totals.into_iter());
    plan.require_at_both_ends()?;
    Ok(fast.width)
}

/// What a trip has to do.
struct Work {
    stores: Vec<Access>,
    reductions: Vec<Reduction>,
    /// The ways out that no reduction answers for.
    exits: Vec<Exit>,
    /// The lanes that decide how many iterations it does.
    narrowest: IntWidth,
    is_descending: bool,
}

impl Work {
    fn new(plan: &mut Plan) -> Attempt<Self> {
        if plan.body.allocates {
            return Err(Obstacle::Allocates);
        }
        let mut stores = plan.body.accesses.clone();
        stores.retain(|access| matches!(access.role, Role::Moving | Role::Shielded));
        let direction: i128 = stores.iter().map(|it| direction(plan, it)).sum::<Attempt<_>>()?;
        stores.retain(|access| access.first_store.is_some());
        let others: Vec<_> = (0..plan.steps.len()).filter(|&it| plan.steps[it].is_none()).collect();
        let reductions =
            others.into_iter().map(|it| Reduction::find(plan, it)).collect::<Attempt<Vec<_>>>()?;

        let Body { terms, carried, inner, .. } = &plan.body;
        let mut exits = plan.body.exits.clone();
        exits.retain(|exit| !reductions.iter().any(|it| it.answers_for(exit.cause)));
        let mut roots: Vec<_> = stores.iter().map(|it| it.contents).collect();
        for exit in &exits {
            let (Cause::Holds(node) | Cause::Overflows { result: node, .. }) = exit.cause;
            roots.extend([exit.is_reached, node]);
        }
        let reduced = reductions.iter().fold(0, |all, it| all | 1 << it.number);
        let deltas = reductions.iter().map(|it| it.delta);
        if roots.iter().copied().chain(deltas).any(|it| terms[it].carried & reduced != 0)
            || inner.is_some() && !reductions.is_empty()
        {
            return Err(Obstacle::Recurrence);
        }
        roots.extend(reductions.iter().map(|it| carried[it.number].next));
        roots.extend(inner.iter().flat_map(|it| &it.carried).flat_map(|it| [it.start, it.next]));
        // Each round of an inner loop waits for the last, so two vectors cost no more time than one.
        let narrowest =
            narrowest(plan, roots, if inner.is_some() { IntWidth::W32 } else { IntWidth::W64 })?;
        Ok(Self { stores, reductions, exits, narrowest, is_descending: direction < 0 })
    }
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
        place.element().filter(|_| plan.is_plain(access)).and_then(|index| plan.index(index));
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
    use Primitive::*;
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
            // What these assume is tested only where they run.
            if let Term::Unary(RealFromInt | RealTruncate, _)
            | Term::Binary(
                Divide | Modulo | Quotient | Remainder | DivideUnsigned | RemainderUnsigned,
                ..,
            ) = term
            {
                pending.extend(plan.body.reached.get(&node));
            }
        }
    }
    Ok(narrowest)
}

impl Writer<'_, '_> {
    /// The statements that store what an iteration leaves at these places.
    fn stores(&mut self, accesses: &[Access]) -> Attempt<Vec<Statement>> {
        let mut statements = Vec::new();
        for access in accesses {
            for part in self.parts(self.plan.body.terms.width(access.contents)) {
                let value = self.own(access.contents, part)?;
                let (address, is_reversed) = self.address(access.place, part)?;
                let value =
                    if is_reversed { self.same(VectorOperation::Reverse, &[value]) } else { value };
                statements.push(Statement::effect(Operation::Store {
                    address,
                    value,
                    barrier: false,
                }));
            }
        }
        self.size += statements.len();
        Ok(statements)
    }

    /// Writes the inner loop, with its test at the bottom, since it goes round at least once.
    fn inner_loop(&mut self, inner: &Inner, exits: &[Exit], columns: &[Access]) -> Attempt<()> {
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
        let stores = self.stores(columns)?;
        self.test_alarms(&[])?;
        let (function, label) = (&mut *self.fast.function, self.fast.label);
        function[label].statements.extend(stores);
        nexts.insert(0, function.apply(label, Primitive::Add, &[counter, step]));
        let [finished, again] =
            function.branch(label, Test::Compare(Comparison::Equal, nexts[0], end));
        function.jump(again, head, nexts);
        self.fast.label = finished;
        Ok(())
    }
}
