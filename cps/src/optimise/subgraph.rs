//! Prepares parts of a function for being copied.
//!
//! A copy of a continuation binds new variables, so code after it can no longer name the old ones.
//! *Sealing* a subgraph makes it hand over, as arguments, whatever later code needs:
//!
//! ```text
//! before                               after
//! k1(x): if x < 0 then k2 else k3      k1(x):  if x < 0 then k4 else k5
//! k2:    .. x ..                       k4:     jump k2(x)
//! k3:    ..                            k5:     jump k3
//!                                      k2(x'): .. x' ..
//! ```
//!
//! The *exits* of a subgraph are the continuations outside it whose immediate dominator is inside.
//! Every outside use of one of its variables lies under exactly one exit, and so does the source of
//! every outside edge into an exit. So the exits are the only places that need parameters, and no
//! dominance frontier is called for.

use std::collections::VecDeque;
use std::mem::take;

use hashbrown::HashMap;

use crate::{
    Continuation, ContinuationId, Dominators, Function, Predecessors, Statement, Table, Transfer,
    Value, Variable, Variables,
};

/// The continuations of a subgraph. The first dominates the rest, by way of the subgraph alone.
pub(super) type Subgraph = Vec<ContinuationId>;

/// Afterwards only a subgraph uses its variables, and only jumps leave it, bare exits aside. Subgraphs
/// gain the continuations that this takes. None may start at an exit of another.
pub(super) fn seal(
    function: &mut Function,
    subgraphs: &mut [Subgraph],
    predecessors: &Predecessors,
    dominators: &Dominators,
) {
    let labels = function.labels();
    let mut sealer = Sealer {
        subgraph_of: Table::new(&function.continuations, None),
        homes: Table::new(&function.variables, None),
        exits: vec![Vec::new(); subgraphs.len()],
        versions: HashMap::new(),
        unpassed: VecDeque::new(),
        dominators,
        function,
    };
    for (subgraph, number) in subgraphs.iter().zip(0..) {
        for &member in subgraph {
            sealer.subgraph_of[member] = Some(number);
            sealer.function[member].bound().for_each(|v| sealer.homes[v] = Some(number));
        }
    }
    let stubs = sealer.find_exits(subgraphs);
    for label in labels {
        let mut statements = take(&mut sealer.function[label].statements);
        let mut transfer = take(&mut sealer.function[label].transfer);
        let mut rename = |value: &mut Value| *value = sealer.version(*value, label);
        statements.iter_mut().for_each(|s| s.operation.for_each_operand_mut(&mut rename));
        transfer.for_each_operand_mut(rename);
        sealer.function[label].statements = statements;
        sealer.function[label].transfer = transfer;
    }
    while let Some((exit, variable)) = sealer.unpassed.pop_front() {
        if let Some(&stub) = stubs.get(&exit) {
            sealer.function[stub].arguments_mut().push(variable.into());
            continue;
        }
        for source in predecessors.of(exit) {
            let argument = sealer.version(variable.into(), source);
            sealer.function[source].arguments_mut().push(argument);
        }
    }
}

/// Copies a sealed subgraph into consecutive continuations, and returns the first. Edges back to
/// the first lead to the original.
pub(super) fn copy(function: &mut Function, subgraph: &[ContinuationId]) -> ContinuationId {
    let (mut labels, mut variables) = (HashMap::new(), HashMap::new());
    for &member in subgraph {
        let mut copy = function[member].clone();
        let results = copy.statements.iter_mut().filter_map(|statement| statement.result.as_mut());
        for variable in copy.parameters.iter_mut().chain(results) {
            let new = function.copy(*variable);
            variables.insert(Value::from(std::mem::replace(variable, new)), Value::from(new));
        }
        labels.insert(member, function.continuations.alloc(copy));
    }
    for member in subgraph {
        let copy = &mut function[labels[member]];
        copy.for_each_operand_mut(|value| *value = *variables.get(value).unwrap_or(value));
        copy.transfer.for_each_successor_mut(|target| {
            if *target != subgraph[0] {
                *target = *labels.get(target).unwrap_or(target);
            }
        });
    }
    labels[&subgraph[0]]
}

struct Sealer<'a> {
    function: &'a mut Function,
    dominators: &'a Dominators,
    subgraph_of: Table<ContinuationId, Option<u32>>,
    /// The subgraph that binds each variable.
    homes: Table<Variable, Option<u32>>,
    /// For each subgraph, in the order of their ranks.
    exits: Vec<Vec<ContinuationId>>,
    versions: HashMap<(ContinuationId, Variable), Variable>,
    /// The new parameters that have no arguments yet, oldest first.
    unpassed: VecDeque<(ContinuationId, Variable)>,
}

impl Sealer<'_> {
    /// Returns the continuation that now stands before each exit that no jump led to.
    fn find_exits(
        &mut self,
        subgraphs: &mut [Subgraph],
    ) -> HashMap<ContinuationId, ContinuationId> {
        for label in self.dominators.preorder() {
            let parent = self.dominators.parent(label);
            if let Some(subgraph) = parent.and_then(|parent| self.subgraph_of[parent])
                && self.subgraph_of[label].is_none()
            {
                self.exits[subgraph as usize].push(label);
            }
        }
        let mut stubs = HashMap::new();
        for subgraph in subgraphs {
            for member in subgraph.clone() {
                let mut transfer = take(&mut self.function[member].transfer);
                if !matches!(transfer, Transfer::Jump { .. }) {
                    transfer.for_each_successor_mut(|target| {
                        let is_outside = self.subgraph_of[*target].is_none();
                        if is_outside && !self.function[*target].is_bare_exit() {
                            let stub = self.function.stub_before(*target);
                            stubs.insert(*target, stub);
                            subgraph.push(stub);
                            *target = stub;
                        }
                    });
                }
                self.function[member].transfer = transfer;
            }
        }
        stubs
    }

    /// What `value` is called in the continuation `user`.
    fn version(&mut self, value: Value, user: ContinuationId) -> Value {
        let Value::Variable(variable) = value else { return value };
        let home = self.homes[variable];
        let Some(subgraph) = home.filter(|_| home != self.subgraph_of[user]) else {
            return value;
        };
        let (exits, rank) = (&self.exits[subgraph as usize], self.dominators.rank(user));
        let exit = exits[exits.partition_point(|&exit| self.dominators.rank(exit) <= rank) - 1];
        Value::Variable(*self.versions.entry((exit, variable)).or_insert_with(|| {
            let parameter = self.function.copy(variable);
            self.function[exit].parameters.push(parameter);
            self.unpassed.push_back((exit, variable));
            parameter
        }))
    }
}

impl Function {
    /// A new continuation that passes whatever it receives on to `target`.
    pub(super) fn stub_before(&mut self, target: ContinuationId) -> ContinuationId {
        let originals = self[target].parameters.clone();
        let parameters: Variables = originals.iter().map(|&original| self.copy(original)).collect();
        let stub = self.continuation(&parameters);
        let arguments = parameters.iter().map(|&parameter| parameter.into()).collect();
        self[stub].transfer = Transfer::Jump { target, arguments };
        self[stub].cold = self[target].cold;
        stub
    }

    /// Prepares the chosen raises to become other transfers: each is then a reraise, after a mark if
    /// those are wanted, and no longer a bare exit that checks share.
    pub(super) fn open_raises(&mut self, is_chosen: impl Fn(&Continuation) -> bool, marks: bool) {
        let opens = |it: &Continuation| matches!(it.transfer, Transfer::Raise(_)) && is_chosen(it);
        for label in self.labels() {
            let mut transfer = take(&mut self[label].transfer);
            transfer.for_each_successor_mut(|target| {
                let exit = &self[*target];
                if exit.is_bare_exit() && opens(exit) {
                    let copy =
                        Continuation { span: exit.span.or(self[label].span), ..exit.clone() };
                    *target = self.continuations.alloc(copy);
                }
            });
            self[label].transfer = transfer;
        }
        for continuation in self.continuations.values_mut().filter(|it| opens(it)) {
            let exception = continuation.transfer.raised().expect("it is a raise");
            continuation.statements.extend(marks.then(|| Statement::mark(continuation.span)));
            continuation.transfer = Transfer::Reraise(exception);
        }
    }
}
