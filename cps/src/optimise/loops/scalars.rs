//! A fast loop without vectors: copies of the body that have no settled tests and no invariant work,
//! keep cells in variables, and step their indices by addition.

use hashbrown::HashMap;

use super::body::{Access, Role};
use super::fast::Fast;
use super::plan::Plan;
use super::{Attempt, Loop, Obstacle};
use crate::{
    Address, Continuation, ContinuationId, Operation, Statement, Transfer, Value, Values, Variable,
};

/// The most statements and transfers in a loop that is copied.
const LARGEST: usize = 120;
/// At least so many operations must go, and at least one in `SPARSEST`.
const LEAST_SAVED: usize = 3;
const SPARSEST: usize = 5;
/// A body is copied as often as keeps it within so many operations, up to four times.
const UNROLLED: usize = 24;

/// Returns how many operations an iteration saves.
pub(super) fn write(fast: &mut Fast<'_>, the_loop: Loop<'_>, plan: &mut Plan) -> Attempt<usize> {
    let (size, saved) = measure(fast, the_loop, plan);
    if size > LARGEST || saved < LEAST_SAVED || saved * SPARSEST < size {
        return Err(Obstacle::NoGain);
    }
    let is_cell = |access: &&Access| matches!(access.role, Role::Cell(_));
    if the_loop.is_shared
        && plan.body.accesses.iter().filter(is_cell).any(|it| plan.body.may_skip_store(it))
    {
        return Err(Obstacle::Shared);
    }
    plan.separate(None)?;
    fast.width = 1 << (UNROLLED / (size - saved).max(1)).clamp(1, 4).ilog2();

    let starts: Values =
        plan.body.carried.iter().map(|it| fast.invariant(&plan.body.terms, it.start)).collect();
    let carried: Vec<_> = starts.iter().map(|&start| fast.carry(start)).collect();
    let (mut label, mut state) = (fast.head, carried.iter().map(|&it| it.into()).collect());
    for later in 0..fast.width {
        let copier = Copier {
            fast,
            the_loop,
            plan,
            later,
            state,
            values: HashMap::new(),
            has_stored: false,
        };
        (label, state) = copier.copy(label)?;
    }
    let last = handed_over(plan, &state);
    fast.close(label, &carried.into_iter().zip(state).collect(), &last, None);
    let function = &mut *fast.function;
    let received: Values = last
        .iter()
        .map(|&it| function.parameter(fast.hand_over, function.representation(it)).into())
        .collect();
    fast.leave(plan, received.into_iter());
    Ok(saved)
}

/// How many operations there are, apart from jumps, and how many would go.
fn measure(fast: &Fast<'_>, the_loop: Loop<'_>, plan: &Plan) -> (usize, usize) {
    let (body, mut size, mut saved) = (&plan.body, 0, 0);
    for &label in the_loop.members {
        let Continuation { statements, transfer, .. } = &fast.function[label];
        size += statements.len() + usize::from(!matches!(transfer, Transfer::Jump { .. }));
        saved += usize::from(body.settled.contains(&label));
        for (index, statement) in statements.iter().enumerate() {
            let is_invariant =
                statement.result.is_some_and(|it| !body.terms[body.variables[&it]].varies);
            let is_cell = |&it: &usize| matches!(body.accesses[it].role, Role::Cell(_));
            saved += usize::from(
                is_invariant || body.access_at.get(&(label, index)).is_some_and(is_cell),
            );
        }
    }
    // The fast loop has a test of its own.
    (size, saved - 1)
}

/// The carried values that cannot be worked out from the number of iterations.
fn handed_over(plan: &Plan, state: &[Value]) -> Values {
    state
        .iter()
        .zip(&plan.steps)
        .filter(|(_, step)| step.is_none())
        .map(|(&value, _)| value)
        .collect()
}

/// Makes one copy of the body.
struct Copier<'a, 'f> {
    fast: &'a mut Fast<'f>,
    the_loop: Loop<'a>,
    plan: &'a mut Plan,
    /// How many copies come before it.
    later: u32,
    /// The carried values at its start.
    state: Values,
    values: HashMap<Variable, Value>,
    has_stored: bool,
}

impl Copier<'_, '_> {
    /// Goes on from `start`. Returns where the next iteration begins, with its carried values.
    fn copy(mut self, start: ContinuationId) -> Attempt<(ContinuationId, Values)> {
        let (the_loop, header) = (self.the_loop, self.the_loop.header());
        let first_cell = self.fast.function[header].parameters.len();
        // The copy of the header stands for the next one. Each join also receives the cells.
        let mut labels = HashMap::new();
        let mut cells_at = HashMap::<_, Values>::new();
        for &member in the_loop.members {
            let function = &mut *self.fast.function;
            let label = function.continuation(&[]);
            function[label].cold = function[member].cold;
            for original in function[member].parameters.clone() {
                let parameter = function.copy(original);
                function[label].parameters.push(parameter);
                self.values.insert(original, parameter.into());
            }
            if the_loop.predecessors.are_jumps(function, member) {
                let cells = self.state[first_cell..].iter();
                cells_at.insert(
                    member,
                    cells
                        .map(|&it| function.parameter(label, function.representation(it)).into())
                        .collect(),
                );
            }
            labels.insert(member, label);
        }
        let parameters = self.fast.function[header].parameters.iter().copied();
        self.values.extend(parameters.zip(self.state.iter().copied()));
        cells_at.insert(header, self.state[first_cell..].into());

        for &member in the_loop.members {
            let label = if member == header { start } else { labels[&member] };
            let (original, mut cells) =
                (self.fast.function[member].clone(), cells_at[&member].clone());
            for (index, statement) in original.statements.into_iter().enumerate() {
                let access = self
                    .plan
                    .body
                    .access_at
                    .get(&(member, index))
                    .map(|&it| self.plan.body.accesses[it]);
                match (access.map(|it| it.role), &statement.operation) {
                    (Some(Role::Cell(number)), &Operation::Store { value, .. }) => {
                        cells[number - first_cell] = self.value(value)
                    }
                    (Some(Role::Cell(number)), _) => {
                        self.values.extend(statement.result.zip(Some(cells[number - first_cell])))
                    }
                    _ => self.statement(label, statement, access),
                }
            }
            original.transfer.for_each_successor(|target| {
                _ = cells_at.entry(target).or_insert_with(|| cells.clone())
            });
            let transfer = self.transfer(member, label, original.transfer, &labels, &cells)?;
            (self.fast.function[label].transfer, self.fast.function[label].span) =
                (transfer, original.span);
        }
        let next = labels[&header];
        Ok((next, self.fast.function[next].parameters.iter().map(|&it| it.into()).collect()))
    }

    fn value(&mut self, value: Value) -> Value {
        let body = &self.plan.body;
        match value.variable().and_then(|it| Some((it, *body.variables.get(&it)?))) {
            Some((_, node)) if !body.terms[node].varies => self.fast.invariant(&body.terms, node),
            Some((variable, _)) => self.values[&variable],
            None => value,
        }
    }

    fn statement(
        &mut self,
        label: ContinuationId,
        mut statement: Statement,
        access: Option<Access>,
    ) {
        let body = &self.plan.body;
        if statement.result.is_some_and(|it| !body.terms[body.variables[&it]].varies) {
            return;
        }
        statement.operation.for_each_operand_mut(|value| *value = self.value(*value));
        self.has_stored |= matches!(statement.operation, Operation::Store { .. });
        if let Operation::Load { address, .. } | Operation::Store { address, .. } =
            &mut statement.operation
        {
            *address =
                access.and_then(|access| self.stepped(address.base, access)).unwrap_or(*address);
        }
        if let Some(result) = &mut statement.result {
            let copy = self.fast.function.copy(*result);
            self.values.insert(std::mem::replace(result, copy), copy.into());
        }
        self.fast.function[label].statements.push(statement);
    }

    fn stepped(&mut self, base: Value, Access { place, .. }: Access) -> Option<Address> {
        let index = self.plan.exact(place.index.filter(|&it| self.plan.body.terms[it].varies)?)?;
        self.fast.address(&mut self.plan.body.terms, base, place, &index, self.later.into())
    }

    fn transfer(
        &mut self,
        member: ContinuationId,
        label: ContinuationId,
        mut transfer: Transfer,
        labels: &HashMap<ContinuationId, ContinuationId>,
        cells: &[Value],
    ) -> Attempt<Transfer> {
        transfer.for_each_operand_mut(|value| *value = self.value(*value));
        let is_settled = self.plan.body.settled.contains(&member);
        match &mut transfer {
            Transfer::Jump { arguments, .. } => arguments.extend_from_slice(cells),
            Transfer::Branch { then, otherwise, .. } if is_settled => {
                return Ok(Transfer::goto(*labels.get(then).unwrap_or_else(|| &labels[otherwise])));
            }
            &mut Transfer::Checked { arithmetic, left, right, next, .. } if is_settled => {
                let result = self.fast.function.apply(label, arithmetic.wrapping(), &[left, right]);
                return Ok(Transfer::Jump {
                    target: labels[&next],
                    arguments: smallvec::smallvec![result],
                });
            }
            _ => {}
        }
        let mut outcome = Ok(());
        transfer.for_each_successor_mut(|target| match labels.get(target) {
            Some(&copy) => *target = copy,
            None if cells.is_empty() && self.fast.function[*target].is_bare_exit() => {}
            // The old loop would do the iteration's stores again.
            None if self.has_stored => outcome = Err(Obstacle::NoGain),
            None => *target = self.fast.give_up(self.later, &handed_over(self.plan, &self.state)),
        });
        outcome.map(|()| transfer)
    }
}
