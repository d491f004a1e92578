//! Turns refs that never leave their function into variables.
//!
//! ```text
//! before                                   after
//!     r = allocate mutable {0: 0}              jump k1(0)
//!     jump k1                              k1(r): if r < n then k2 else k3
//! k1: i = load [r]                         k2: j = add(r, 1)
//!     if i < n then k2 else k3                 jump k1(j)
//! k2: j = add(i, 1)
//!     store [r], j
//!     jump k1
//! ```
//!
//! A ref qualifies if it is only loaded from and stored to. By now loops and local helpers are
//! continuations, so that covers a `while` loop's counters. A handler is a continuation like any
//! other, and sees the value that the ref had at the call that raised.
//!
//! This is the construction of SSA by Cytron and others: a ref becomes a parameter of each join in
//! the iterated dominance frontier of its stores. Many refs and many edges into one join could make
//! that quadratic, so a function has a budget of new arguments.

use std::mem::take;

use flint_ir::{Diagnostic, Pass, Primitive, Report};

use super::each_function;
use super::simplify::shrink;
use super::substitution::Substitution;
use crate::analysis::frontiers;
use crate::graph::Lists;
use crate::{
    Address, ContinuationId, Declaration, Dominators, Function, Mutability, Operation,
    Predecessors, Program, Representation, Statement, Table, Transfer, Value, Variable,
};

/// Keeps the contents of refs that never escape in variables.
#[derive(Clone, Copy, Debug)]
pub struct Cells;

impl Pass<Program> for Cells {
    fn name(&self) -> &'static str {
        "cells"
    }

    fn description(&self) -> &'static str {
        "keep the contents of refs that never escape in variables"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        let reenters = program.reenters();
        each_function(self.name(), program, report, |function, surroundings, report| {
            // A call that returns twice would bring back what a variable held the first time.
            let calls = || {
                function
                    .continuations
                    .values()
                    .any(|block| matches!(block.transfer, Transfer::Call { .. }))
            };
            let returns_twice = [Primitive::ControlCapture, Primitive::ControlSuspend];
            if reenters && calls() || returns_twice.into_iter().any(|it| function.applies(it)) {
                return;
            }
            // A ref that only another ref holds is free once that one is.
            for round in 0..ROUNDS {
                let mut cells = Locals::new(function);
                if cells.kept().next().is_some() {
                    promote(function, &mut cells, report);
                }
                let is_changed = cells.kept().next().is_some();
                cells.explain(function, !is_changed || round + 1 == ROUNDS, report);
                if !is_changed {
                    break;
                }
                shrink(function, surroundings);
            }
        })
    }
}

const ROUNDS: usize = 3;
/// How many arguments a round may add for each statement or transfer.
const BUDGET: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    NoRef,
    Escapes,
    OverBudget,
    OutOfFuel,
    Local(Representation),
}

/// The verdict on each variable. It is empty if the function allocates no ref.
struct Locals(Table<Variable, Verdict>);

impl Locals {
    fn new(function: &Function) -> Self {
        let mut verdicts = Table::default();
        for continuation in function.continuations.values() {
            for Statement { result, operation, .. } in &continuation.statements {
                if let (Some(cell), Some(contents)) = (result, initial_contents(operation)) {
                    if verdicts.is_empty() {
                        verdicts = Table::new(&function.variables, Verdict::NoRef);
                    }
                    verdicts[*cell] = Verdict::Local(function.representation(contents));
                }
            }
        }
        let mut locals = Self(verdicts);
        if !locals.0.is_empty() {
            for continuation in function.continuations.values() {
                continuation.statements.iter().for_each(|it| locals.statement(function, it));
                continuation.transfer.for_each_operand(|value| locals.escape(value));
            }
        }
        locals
    }

    fn statement(&mut self, function: &Function, Statement { result, operation, .. }: &Statement) {
        let (address, contents) = match (operation, result) {
            (&Operation::Load { address, .. }, &Some(result)) => (address, result.into()),
            (&Operation::Store { address, value, .. }, _) => {
                self.escape(value);
                (address, value)
            }
            _ => return operation.for_each_operand(|value| self.escape(value)),
        };
        let fits = Verdict::Local(function.representation(contents));
        if let Some(cell) = self.cell(address.base)
            && (address != Address::field(address.base, 0) || self.0[cell] != fits)
        {
            self.escape(address.base);
        }
    }

    fn escape(&mut self, value: Value) {
        if let Some(cell) = self.cell(value) {
            self.0[cell] = Verdict::Escapes;
        }
    }

    fn cell(&self, value: Value) -> Option<Variable> {
        value.variable().filter(|&cell| matches!(self.0[cell], Verdict::Local(_)))
    }

    fn kept(&self) -> impl Iterator<Item = (Variable, Representation)> {
        self.0.iter().filter_map(|(cell, verdict)| match verdict {
            &Verdict::Local(contents) => Some((cell, contents)),
            _ => None,
        })
    }

    /// What a statement does to a ref that becomes a variable.
    fn access(
        &self,
        Statement { result, operation, .. }: &Statement,
    ) -> Option<(Variable, Access)> {
        match *operation {
            Operation::Load { address, .. } => {
                Some((self.cell(address.base)?, Access::Read((*result)?)))
            }
            Operation::Store { address, value, .. } => {
                Some((self.cell(address.base)?, Access::Write(value)))
            }
            _ => Some((self.cell((*result)?.into())?, Access::Write(initial_contents(operation)?))),
        }
    }

    fn explain(&self, function: &Function, is_last: bool, report: &mut Report) {
        for (verdict, declaration) in self.0.values().zip(function.variables.values()) {
            let outcome = match verdict {
                Verdict::Local(_) => "becomes a variable: it never leaves its function",
                Verdict::Escapes if is_last => "stays in the heap: it is passed on or stored",
                Verdict::OverBudget if is_last => {
                    "stays in the heap: it would be passed along too many jumps"
                }
                _ => continue,
            };
            if let Some(name) = declaration.name {
                report.remark(declaration.span, || format!("`{name}` {outcome}"));
            }
        }
    }
}

enum Access {
    Read(Variable),
    Write(Value),
}

fn initial_contents(operation: &Operation) -> Option<Value> {
    match operation {
        Operation::Allocate { record, pointer_tag: 0 }
            if record.mutability == Mutability::Mutable && record.fields.len() == 1 =>
        {
            record.operand_at(0)
        }
        _ => None,
    }
}

fn promote(function: &mut Function, cells: &mut Locals, report: &mut Report) {
    let predecessors = Predecessors::new(function);
    let dominators = Dominators::new(&predecessors);
    let parameters = place_parameters(function, cells, &predecessors, &dominators, report);
    let mut substitution = Substitution::new(function);
    // For each ref, the values that it was given on the way here, and some on other ways.
    let mut writes = Table::new(&function.variables, Vec::new());
    let latest = |writes: &mut Vec<(ContinuationId, Value)>, label| {
        while writes.pop_if(|&mut (place, _)| !dominators.dominates(place, label)).is_some() {}
        writes.last().expect("a ref is made before it is read").1
    };
    for label in dominators.preorder() {
        for &(cell, parameter) in parameters.of(label) {
            function[label].parameters.push(parameter);
            writes[cell].push((label, parameter.into()));
        }
        let mut statements = take(&mut function[label].statements);
        statements.retain(|statement| {
            let Some((cell, access)) = cells.access(statement) else { return true };
            let writes = &mut writes[cell];
            match access {
                Access::Read(result) => substitution.insert(result, latest(writes, label)),
                Access::Write(value) => writes.push((label, value)),
            }
            false
        });
        function[label].statements = statements;
        if let Transfer::Jump { target, arguments } = &mut function[label].transfer {
            let passed = parameters.of(*target).iter();
            arguments.extend(passed.map(|&(cell, _)| latest(&mut writes[cell], label)));
        }
    }
    function.for_each_operand_mut(|value| substitution.apply(value));
}

/// For each join, the refs whose contents depend on the way there, each with a new parameter.
fn place_parameters(
    function: &mut Function,
    cells: &mut Locals,
    predecessors: &Predecessors,
    dominators: &Dominators,
    report: &mut Report,
) -> Lists<ContinuationId, (Variable, Variable)> {
    let mut writes = Vec::new();
    for (label, continuation) in function.continuations.iter() {
        let accesses = continuation.statements.iter().filter_map(|it| cells.access(it));
        let written = accesses.filter(|(_, access)| matches!(access, Access::Write(_)));
        writes.extend(written.map(|(cell, _)| (cell, label)));
    }
    let writes = Lists::group(cells.0.len(), &writes);
    let frontiers = frontiers(predecessors, dominators);
    let (mut parameters, mut budget) = (Vec::new(), BUDGET * function.size());
    let mut last_cell = Table::new(&function.continuations, None);
    for (cell, contents) in cells.kept().collect::<Vec<_>>() {
        let mut pending = writes.of(cell).to_vec();
        let (origin, mut joins) = (pending[0], Vec::new());
        while let Some(label) = pending.pop().filter(|_| budget > 0) {
            for &join in frontiers.of(label) {
                let is_in_scope = join != origin && dominators.dominates(origin, join);
                if is_in_scope
                    && !function[join].is_bare_exit()
                    && last_cell[join].replace(cell) != Some(cell)
                {
                    budget = budget.saturating_sub(predecessors.of(join).len());
                    joins.push(join);
                    pending.push(join);
                }
            }
        }
        let Declaration { name, span, .. } = function[cell];
        if budget == 0 || !report.permits("refs made variables", span) {
            cells.0[cell] = if budget == 0 { Verdict::OverBudget } else { Verdict::OutOfFuel };
            continue;
        }
        let declaration = Declaration { name, span, ..Declaration::temporary(contents) };
        let place = |join| (join, (cell, function.variables.alloc(declaration)));
        parameters.extend(joins.into_iter().map(place));
    }
    Lists::group(function.continuations.len(), &parameters)
}
