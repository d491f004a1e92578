//! The control graph of one function: its order, predecessors, dominators and loops.

use std::mem::take;

use crate::graph::{self, Graph, Lists};
use crate::{ContinuationId, Function, Loops, Predecessors, Table, Transfer, id};

impl Graph for Function {
    type Node = ContinuationId;

    fn node_count(&self) -> usize {
        self.continuations.len()
    }

    fn for_each_target(&self, label: ContinuationId, visit: impl FnMut(ContinuationId)) {
        self[label].transfer.for_each_successor(visit);
    }
}

impl Function {
    /// Drops the continuations that the entry does not reach, and numbers the rest in reverse
    /// postorder. A pass that changes edges ends with this.
    pub fn reorder(&mut self) {
        self.renumber(&graph::reverse_postorder(&self.successors()));
    }

    /// Keeps these continuations, in this order.
    pub(crate) fn renumber(&mut self, order: &[ContinuationId]) {
        if order.iter().copied().eq(self.labels()) {
            return;
        }
        let mut renamed = Table::new(&self.continuations, Self::ENTRY);
        for (new, &old) in self.labels().zip(order) {
            renamed[old] = new;
        }
        let moved = order.iter().map(|&old| {
            let mut continuation = take(&mut self.continuations[old]);
            continuation.transfer.for_each_successor_mut(|target| *target = renamed[*target]);
            continuation
        });
        self.continuations = moved.collect();
    }

    pub(crate) fn successors(&self) -> Lists<ContinuationId> {
        let mut edges = Vec::with_capacity(2 * self.continuations.len());
        for source in self.labels() {
            self.for_each_target(source, |target| edges.push((source, target)));
        }
        Lists::group(self.continuations.len(), &edges)
    }

    /// The ids of the continuations, without borrowing the function.
    pub fn labels(&self) -> impl DoubleEndedIterator<Item = ContinuationId> + use<> {
        (0..self.continuations.len()).map(id)
    }

    /// For each continuation, whether every path from it ends in a failure.
    pub(crate) fn doomed(&self) -> Table<ContinuationId, bool> {
        graph::doomed(self, self.labels(), |label| match self[label].transfer {
            Transfer::Return(_) => Some(false),
            // After `exit`, or a call that leads to it, this is the program's ordinary end.
            Transfer::Unreachable => Some(self[label].is_bare_exit()),
            Transfer::Call { next, handler: None, .. }
                if matches!(self[next].transfer, Transfer::Unreachable) =>
            {
                Some(self[label].cold)
            }
            Transfer::TailCall(_) => Some(self[label].cold),
            _ => None,
        })
    }
}

impl Predecessors {
    /// Each continuation's are in increasing order.
    pub fn new(function: &Function) -> Self {
        Self::among(function, function.labels())
    }

    /// Whether an edge comes back to this continuation.
    pub fn is_loop_header(&self, label: ContinuationId) -> bool {
        self.of(label).next_back().is_some_and(|last| last >= label)
    }

    /// Whether only jumps lead here, so that the parameters can be changed at will.
    pub(crate) fn are_jumps(&self, function: &Function, label: ContinuationId) -> bool {
        let is_jump =
            |source: ContinuationId| matches!(function[source].transfer, Transfer::Jump { .. });
        label != Function::ENTRY && self.of(label).all(is_jump)
    }
}

impl Loops {
    /// The loops that have one entry.
    pub fn new(predecessors: &Predecessors, dominators: &Dominators) -> Self {
        let dominates = |outer, inner| dominators.dominates(outer, inner);
        Self::find(predecessors, predecessors.0.keys(), dominates)
    }
}

/// The dominator tree.
pub struct Dominators {
    parents: Table<ContinuationId, ContinuationId>,
    /// Each node's number in a preorder of the tree, and the size of its subtree.
    extents: Table<ContinuationId, (u32, u32)>,
}

impl Dominators {
    /// The function must be [in order](Function::reorder).
    pub fn new(predecessors: &Predecessors) -> Self {
        let parents = graph::immediate_dominators(&predecessors.0);
        let mut extents = Table::filled(parents.len(), (0, 1));
        for node in parents.keys().rev().filter(|&node| node != Function::ENTRY) {
            extents[parents[node]].1 += extents[node].1;
        }
        let mut next_child = Table::filled(parents.len(), 1);
        for node in parents.keys().skip(1) {
            let start = next_child[parents[node]];
            next_child[parents[node]] += extents[node].1;
            (extents[node].0, next_child[node]) = (start, start + 1);
        }
        Self { parents, extents }
    }

    /// The immediate dominator. The entry has none.
    pub fn parent(&self, label: ContinuationId) -> Option<ContinuationId> {
        (label != Function::ENTRY).then(|| self.parents[label])
    }

    /// Whether every path to `inner` passes `outer`, which may be `inner` itself.
    pub fn dominates(&self, outer: ContinuationId, inner: ContinuationId) -> bool {
        let (start, size) = self.extents[outer];
        self.rank(inner).wrapping_sub(start) < size
    }

    /// The continuation's place in [`preorder`](Self::preorder).
    pub(crate) fn rank(&self, label: ContinuationId) -> u32 {
        self.extents[label].0
    }

    /// The ranks of the continuations that this one dominates.
    pub(crate) fn ranks_under(&self, label: ContinuationId) -> std::ops::Range<u32> {
        let (start, size) = self.extents[label];
        start..start + size
    }

    /// Each continuation just before those that it dominates. It also comes after all its
    /// predecessors, apart from those that close a loop.
    pub fn preorder(&self) -> Vec<ContinuationId> {
        let mut order = vec![Function::ENTRY; self.parents.len()];
        for (label, &(rank, _)) in self.extents.iter() {
            order[rank as usize] = label;
        }
        order
    }
}

/// For each continuation, the joins at which its dominance ends.
pub(crate) fn frontiers(
    predecessors: &Predecessors,
    dominators: &Dominators,
) -> Lists<ContinuationId> {
    let count = predecessors.0.count();
    let (mut pairs, mut last_join) = (Vec::new(), Table::filled(count, None));
    for join in predecessors.0.keys().filter(|&join| predecessors.of(join).len() > 1) {
        for source in predecessors.of(join) {
            let upward = std::iter::successors(Some(source), |&label| dominators.parent(label));
            let is_new = |&label: &ContinuationId| {
                Some(label) != dominators.parent(join)
                    && last_join[label].replace(join) != Some(join)
            };
            pairs.extend(upward.take_while(is_new).map(|label| (label, join)));
        }
    }
    Lists::group(count, &pairs)
}
