//! Puts off the copy that gives an exception its backtrace, so that most paths make none.
//!
//! ```text
//! before                                   after
//! k1(t): e = exn.trace(t)                  k1(t): if n < 0 then k2 else k4
//!     if n < 0 then k2 else k4             k2: e = exn.trace(t)
//! k2: call log() to k3                         call log() to k3
//! k3: raise e                              k3: raise e
//! k4: raise e                              k4: reraise t
//! ```
//!
//! The frames that an exception has left lie below the stack pointer until something writes there.
//! So `exn.trace` can move down past code that is [quiet](is_quiet), into the arms that need it. An
//! arm needs none if it only reads the tag and the payload, which the original has too, or if it gets
//! to raising the exception again: that goes on as if the handler had not matched.
//!
//! The trace is a call, and what is live across it is saved in the frame, which may be set up only
//! then, over the dead ones. So nothing that the trace has moved past may be live after it.

use flint_abi::{EXCEPTION_PAYLOAD, EXCEPTION_TAG};
use flint_ir::{Diagnostic, Pass, Primitive, Report};

use super::{Surroundings, each_function, shrink};
use crate::{
    Continuation, ContinuationId, Dominators, Function, Operation, Predecessors, Program,
    Statement, Table, Transfer, Value, Variable,
};

/// How many transfers a trace moves past at most.
const DESCENT: u32 = 16;
/// How many definitions. So few stay in registers.
const DEFINITIONS: usize = 10;
/// The most copies that are made of one trace.
const COPIES: usize = 4;

/// Moves each `exn.trace` to the paths that keep the exception.
#[derive(Clone, Copy, Debug)]
pub struct Traces;

impl Pass<Program> for Traces {
    fn name(&self) -> &'static str {
        "traces"
    }

    fn description(&self) -> &'static str {
        "record a backtrace only on the paths of a handler that keep the exception"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        each_function(self.name(), program, report, postpone)
    }
}

fn postpone(function: &mut Function, surroundings: Surroundings<'_>, report: &mut Report) {
    let mut traces = Vec::new();
    for label in function.labels() {
        let found = function[label].statements.iter().filter(|it| traced(it).is_some());
        traces.extend(found.filter_map(|it| Some((label, it.result?))));
    }
    if traces.is_empty() {
        return;
    }
    let predecessors = Predecessors::new(function);
    let dominators = Dominators::new(&predecessors);
    // A rewrite adds uses only of what is defined before it, which has had its turn.
    let mut users = Table::new(&function.variables, Vec::new());
    for label in function.labels() {
        function[label].for_each_operand(|value| {
            if let Some(it) = value.variable().filter(|&it| users[it].last() != Some(&label)) {
                users[it].push(label);
            }
        });
    }
    let mut is_changed = false;
    for (origin, copy) in traces {
        let statements = &function[origin].statements;
        let at = statements.iter().position(|it| it.result == Some(copy));
        let at = at.expect("only its own rewrite moves a trace");
        let mut descent = Descent {
            function,
            predecessors: &predecessors,
            dominators: &dominators,
            users: &users,
            origin,
            copy,
            defined: Vec::new(),
            plan: Plan::default(),
        };
        if descent.passes(origin, at + 1, &users[copy], None, DESCENT)
            && report.permits("traces put off", statements[at].span)
        {
            let plan = descent.plan;
            plan.apply(function, &dominators, (origin, at), &users[copy]);
            is_changed = true;
        }
    }
    if is_changed {
        shrink(function, surroundings);
    }
}

/// Whether each continuation starts on the way to a trace or a `reraise`, where code must be quiet.
/// One that starts with the trace does not: code can go after that.
pub(crate) fn in_flight(function: &Function) -> Table<ContinuationId, bool> {
    let [mut is_awaited, mut is_in_flight] =
        [(); 2].map(|()| Table::new(&function.continuations, false));
    for label in function.labels().rev() {
        let Continuation { statements, transfer, .. } = &function[label];
        let event = statements.iter().position(|it| is_mark(it) || traced(it).is_some());
        let mut awaits = matches!(transfer, Transfer::Reraise(_));
        if transfer.call().is_none() {
            transfer.for_each_successor(|next| awaits |= is_awaited[next]);
        }
        is_awaited[label] = event.map_or(awaits, |at| !is_mark(&statements[at]));
        is_in_flight[label] = is_awaited[label] && event != Some(0);
    }
    is_in_flight
}

/// The operand, if this is an `exn.trace`.
pub(super) fn traced(statement: &Statement) -> Option<Value> {
    match &statement.operation {
        Operation::Primitive { primitive: Primitive::ExceptionTrace, operands } => {
            Some(operands[0])
        }
        _ => None,
    }
}

pub(crate) fn is_mark(statement: &Statement) -> bool {
    matches!(statement.operation, Operation::Primitive { primitive: Primitive::ExceptionMark, .. })
}

/// Whether its machine code is sure to write nothing below the stack pointer.
pub(super) fn is_quiet(operation: &Operation) -> bool {
    use Primitive::*;
    matches!(
        operation,
        Operation::Load { .. }
            | Operation::Cast(_)
            | Operation::Store { barrier: false, .. }
            | Operation::Primitive {
                primitive: Add | Subtract | Multiply | And | Or | Xor | SignExtend | ZeroExtend,
                ..
            }
    )
}

/// A continuation, and the index of one of its statements.
type Position = (ContinuationId, usize);

#[derive(Clone, Default)]
struct Plan {
    /// The continuations that are to start with the trace.
    arms: Vec<ContinuationId>,
    /// What is left of the raises of this exception that have become jumps.
    marks: Vec<Position>,
}

/// One trace on its way down.
struct Descent<'a> {
    function: &'a Function,
    predecessors: &'a Predecessors,
    dominators: &'a Dominators,
    users: &'a Table<Variable, Vec<ContinuationId>>,
    origin: ContinuationId,
    /// The result of the trace.
    copy: Variable,
    /// The variables that it has moved past.
    defined: Vec<Variable>,
    plan: Plan,
}

impl Descent<'_> {
    /// Whether the trace can move past the rest of `label`, under which the copy has these `users`.
    ///
    /// It cannot stop beyond a `mark`. That is a raise of this very exception if a `reraise` of it follows.
    fn passes(
        &mut self,
        label: ContinuationId,
        from: usize,
        users: &[ContinuationId],
        mut mark: Option<Position>,
        fuel: u32,
    ) -> bool {
        let (function, copy) = (self.function, Value::from(self.copy));
        if !users.iter().any(|&user| self.needs_copy(&function[user])) {
            return true;
        }
        let Continuation { statements, transfer, .. } = &function[label];
        for (at, statement) in statements.iter().enumerate().skip(from) {
            if is_mark(statement) && mark.is_none() {
                mark = Some((label, at));
            } else if !is_quiet(&statement.operation) || self.keeps(statement) {
                return false;
            }
            self.defined.extend(statement.result);
        }
        match *transfer {
            _ if fuel == 0 || self.defined.len() > DEFINITIONS => return false,
            Transfer::Raise(raised) if raised == copy => return mark.is_none(),
            Transfer::Reraise(raised) if raised == copy => {
                let marks = &mut self.plan.marks;
                marks.extend(mark.filter(|it| !marks.contains(it)));
                return true;
            }
            _ if transfer.call().is_some() || self.is_operand(transfer) => return false,
            _ => {}
        }
        let mut arms = Vec::new();
        transfer.for_each_successor(|next| arms.push(next));
        arms.retain(|&arm| self.predecessors.only(arm) == Some(label));
        arms.sort_unstable();
        arms.dedup();
        let mut left = users.iter().filter(|&&user| user != label).count();
        for arm in arms {
            let mut under = users.to_vec();
            under.retain(|&user| self.dominators.dominates(arm, user));
            left -= under.len();
            let (plan, outer) = (self.plan.clone(), self.defined.len());
            self.defined.extend(&function[arm].parameters);
            let on_entry = self.defined.len();
            if !self.passes(arm, 0, &under, mark, fuel - 1) {
                self.defined.truncate(on_entry);
                if mark.is_some() || plan.arms.len() == COPIES || !self.can_stop_at(arm) {
                    return false;
                }
                self.plan = plan;
                self.plan.arms.push(arm);
            }
            self.defined.truncate(outer);
        }
        left == 0
    }

    /// Whether nothing that the trace has moved past is live at `arm`. Errs towards no.
    fn can_stop_at(&self, arm: ContinuationId) -> bool {
        let is_apart = |&user: &ContinuationId| {
            let way = std::iter::successors(Some(user), |&it| self.predecessors.only(it));
            let mut way = way.take(DESCENT as usize).take_while(|&it| it != arm);
            way.any(|it| it == self.origin)
        };
        self.defined.iter().all(|&variable| self.users[variable].iter().all(is_apart))
    }

    fn needs_copy(&self, continuation: &Continuation) -> bool {
        self.is_operand(&continuation.transfer)
            || continuation.statements.iter().any(|it| self.keeps(it))
    }

    /// Whether it uses more of the copy than the tag or the payload.
    fn keeps(&self, Statement { operation, .. }: &Statement) -> bool {
        let mut is_used = false;
        operation.for_each_operand(|value| is_used |= value.variable() == Some(self.copy));
        is_used
            && !matches!(operation, Operation::Load { address, .. }
                if [EXCEPTION_TAG, EXCEPTION_PAYLOAD].contains(&address.offset))
    }

    fn is_operand(&self, transfer: &Transfer) -> bool {
        let mut is_used = false;
        transfer.for_each_operand(|value| is_used |= value.variable() == Some(self.copy));
        is_used
    }
}

impl Plan {
    fn apply(
        self,
        function: &mut Function,
        dominators: &Dominators,
        (origin, at): Position,
        users: &[ContinuationId],
    ) {
        for (label, at) in self.marks {
            function[label].statements.remove(at);
        }
        let trace = function[origin].statements.remove(at);
        let (original, copy) = traced(&trace).zip(trace.result).expect("this is a trace");
        let copies: Vec<_> = self.arms.iter().map(|&arm| (arm, function.copy(copy))).collect();
        for &user in users {
            let own = copies.iter().find(|&&(arm, _)| dominators.dominates(arm, user));
            let user = &mut function[user];
            if own.is_none() && matches!(user.transfer, Transfer::Raise(it) if it == copy.into()) {
                user.transfer = Transfer::Reraise(original);
            }
            user.for_each_operand_mut(|value| {
                if value.variable() == Some(copy) {
                    *value = own.map_or(original, |&(_, own)| own.into());
                }
            });
        }
        for (arm, own) in copies {
            function[arm].statements.insert(0, Statement { result: Some(own), ..trace.clone() });
        }
    }
}
