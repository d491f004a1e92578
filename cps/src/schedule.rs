//! Marks the continuations that seldom run, and puts each function into a good order.
//!
//! A continuation is cold if every path from it raises, if it handles an overflow or an exception
//! from a call, if it is an outcome of a test and calls a function that is marked `cold`, or if only
//! cold ones lead to it. In the new order a loop's continuations are consecutive, and each is
//! followed by its likeliest successor where that is possible.

use std::cmp::Reverse;

use flint_ir::{Diagnostic, Pass, Report};
use smallvec::SmallVec;

use crate::graph::{self, Lists, Traffic};
use crate::{
    Callee, ContinuationId, Dominators, Function, FunctionId, Loops, Predecessors, Program, Table,
    Transfer, Value, Variable, id, parallel,
};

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
        let is_cold = program.functions.values().map(|it| it.attributes.has("cold")).collect();
        parallel::for_each(&mut program.functions, |_, function| {
            let predecessors = Predecessors::new(function);
            mark_cold(function, &predecessors, &is_cold);
            order(function, &predecessors);
            function.compact_variables();
        });
        Ok(())
    }
}

fn mark_cold(
    function: &mut Function,
    predecessors: &Predecessors,
    is_cold: &Table<FunctionId, bool>,
) {
    let doomed = function.doomed();
    let calls_cold = |label: ContinuationId| {
        let callee = function[label].transfer.call().map(|call| call.callee);
        matches!(callee, Some(Callee::Known(callee)) if is_cold[callee])
    };
    let mut cold = function.continuations.values().map(|it| it.cold).collect();
    graph::spread_cold(&mut cold, predecessors, function.labels(), |source, target| {
        let is_rare = match function[source].transfer {
            // A loop is as warm as the way into it.
            _ if source >= target => true,
            Transfer::Checked { overflow, .. } => overflow == target,
            Transfer::Call { handler, .. } => handler == Some(target),
            Transfer::Jump { .. } => false,
            _ => doomed[target] && !doomed[source] || calls_cold(target),
        };
        if is_rare { Traffic::Rare } else { Traffic::Ordinary }
    });
    function.labels().for_each(|label| function[label].cold = cold[label]);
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
        edges.extend(targets.iter().rev().map(|&target| (source, target)));
    }
    let preferences = Lists::group(function.continuations.len(), &edges);
    function
        .renumber(&graph::block_order(&preferences, predecessors, &loops, |from, to| to <= from));
}

impl Function {
    /// Drops the variables that nothing binds, and numbers the rest in the order of their bindings.
    pub(crate) fn compact_variables(&mut self) {
        let old = std::mem::take(&mut self.variables);
        let mut renamed = Table::new(&old, id(0));
        let mut declare = |variable: &mut Variable| {
            let new = self.variables.alloc(old[*variable]);
            renamed[*variable] = new;
            *variable = new;
        };
        self.closure.iter_mut().for_each(&mut declare);
        for continuation in self.continuations.values_mut() {
            continuation.parameters.iter_mut().for_each(&mut declare);
            continuation.statements.iter_mut().flat_map(|s| &mut s.result).for_each(&mut declare);
        }
        self.for_each_operand_mut(|value| {
            if let Value::Variable(variable) = value {
                *variable = renamed[*variable];
            }
        });
    }
}
