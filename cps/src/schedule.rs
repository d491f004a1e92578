//! Marks the continuations that seldom run, and puts each function into a good order.
//!
//! A continuation is cold if every path from it raises, if it handles an overflow or an exception
//! from a call, or if only cold ones lead to it. In the new order, which is still a reverse
//! postorder, a loop's warm continuations are consecutive, and each is followed by its likeliest
//! successor where that is possible.

use std::cmp::Reverse;

use flint_ir::{Diagnostic, Pass, Report};
use smallvec::SmallVec;

use crate::flow::{Dominators, Loops, Predecessors};
use crate::graph::{self, Lists};
use crate::{ContinuationId, Function, Program, Transfer, Value, Variable, id, parallel, position};

/// Marks cold continuations, orders the rest, and numbers variables densely.
#[derive(Clone, Copy, Debug)]
pub struct Schedule;

impl Pass<Program> for Schedule {
    fn name(&self) -> &'static str {
        "schedule"
    }

    fn description(&self) -> &'static str {
        "mark cold continuations, and keep each loop together"
    }

    fn run(&self, program: &mut Program, _: &mut Report) -> Result<(), Diagnostic> {
        program.require_closed(self.name())?;
        parallel::for_each(&mut program.functions, |_, function| {
            let predecessors = Predecessors::new(function);
            mark_cold(function, &predecessors);
            order(function, &predecessors);
            function.compact_variables();
        });
        Ok(())
    }
}

fn mark_cold(function: &mut Function, predecessors: &Predecessors) {
    let doomed = function.doomed();
    function[Function::ENTRY].cold = false;
    for label in function.labels().skip(1) {
        let is_cold_edge = |source: ContinuationId| {
            let is_failure = doomed[position(label)] && !doomed[position(source)];
            function[source].cold
                || match function[source].transfer {
                    Transfer::Checked { overflow, .. } => overflow == label,
                    Transfer::Call { handler, .. } => handler == Some(label),
                    Transfer::Jump { .. } => false,
                    _ => is_failure,
                }
        };
        let cold = predecessors.of(label).filter(|&source| source < label).all(is_cold_edge);
        function[label].cold |= cold;
    }
}

fn order(function: &mut Function, predecessors: &Predecessors) {
    let loops = Loops::new(predecessors, &Dominators::new(predecessors));
    let mut edges = Vec::new();
    for (source, continuation) in function.continuations.iter() {
        let mut targets = SmallVec::<[ContinuationId; 4]>::new();
        continuation.transfer.for_each_successor(|target| targets.push(target));
        let depth = loops.depth(source);
        targets.sort_by_key(|&target| {
            (Reverse(loops.depth(target).min(depth)), function[target].cold)
        });
        edges.extend(
            targets.iter().map(|&target| (position(source) as u32, position(target) as u32)),
        );
    }
    let order = graph::reverse_postorder(&Lists::group(function.continuations.len(), &edges));
    function.renumber(&order);
}

impl Function {
    /// For each continuation, whether every path from it ends in a failure.
    pub(crate) fn doomed(&self) -> Vec<bool> {
        let mut doomed = vec![false; self.continuations.len()];
        for (label, continuation) in self.continuations.iter().rev() {
            let mut is_doomed = true;
            continuation
                .transfer
                .for_each_successor(|target| is_doomed &= doomed[position(target)]);
            doomed[position(label)] = match continuation.transfer {
                Transfer::Return(_) => false,
                // After `exit`, or a call that leads to it, this is the program's ordinary end.
                Transfer::Unreachable => continuation.is_bare_exit(),
                Transfer::Call { next, handler: None, .. }
                    if matches!(self[next].transfer, Transfer::Unreachable) =>
                {
                    continuation.cold
                }
                Transfer::TailCall(_) => continuation.cold,
                _ => is_doomed,
            };
        }
        doomed
    }

    /// Drops the variables that nothing binds, and numbers the rest in the order of their bindings.
    pub(crate) fn compact_variables(&mut self) {
        let old = std::mem::take(&mut self.variables);
        let mut renamed = vec![id(0); old.len()];
        let mut declare = |variable: &mut Variable| {
            let new = self.variables.alloc(old[*variable]);
            renamed[position(*variable)] = new;
            *variable = new;
        };
        self.closure.iter_mut().for_each(&mut declare);
        for continuation in self.continuations.values_mut() {
            continuation.parameters.iter_mut().for_each(&mut declare);
            continuation.statements.iter_mut().flat_map(|s| &mut s.result).for_each(&mut declare);
        }
        self.for_each_operand_mut(|value| {
            if let Value::Variable(variable) = value {
                *variable = renamed[position(*variable)];
            }
        });
    }
}
