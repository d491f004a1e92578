//! The control flow of one function: its order, predecessors, dominators and loops.

use std::mem::take;

use crate::graph::{self, Lists};
use crate::{ContinuationId, Function, Transfer, id, position};

impl Function {
    /// Drops the continuations that the entry does not reach, and numbers the rest in reverse
    /// postorder. A pass that changes edges ends with this.
    pub fn reorder(&mut self) {
        let order =
            graph::reverse_postorder(&Lists::group(self.continuations.len(), &self.edges()));
        self.renumber(&order);
    }

    /// Keeps the continuations at these positions, in this order.
    pub(crate) fn renumber(&mut self, order: &[u32]) {
        if order.iter().copied().eq(0..self.continuations.len() as u32) {
            return;
        }
        let mut renamed = vec![Self::ENTRY; self.continuations.len()];
        for (new, &old) in order.iter().enumerate() {
            renamed[old as usize] = id(new);
        }
        let moved = order.iter().map(|&old| {
            let mut continuation = take(&mut self.continuations[id(old as usize)]);
            let transfer = &mut continuation.transfer;
            transfer.for_each_successor_mut(|target| *target = renamed[position(*target)]);
            continuation
        });
        self.continuations = moved.collect();
    }

    /// Every edge as the positions of its source and its target, in the order of the sources.
    pub(crate) fn edges(&self) -> Vec<(u32, u32)> {
        let mut edges = Vec::with_capacity(2 * self.continuations.len());
        for (source, continuation) in self.continuations.values().enumerate() {
            let add = |target| edges.push((source as u32, position(target) as u32));
            continuation.transfer.for_each_successor(add);
        }
        edges
    }

    /// The ids of the continuations, without borrowing the function.
    pub fn labels(&self) -> impl DoubleEndedIterator<Item = ContinuationId> + use<> {
        (0..self.continuations.len()).map(id)
    }
}

/// The source of each edge into each continuation.
pub struct Predecessors(Lists);

impl Predecessors {
    /// Like the other analyses, it holds until an edge changes.
    pub fn new(function: &Function) -> Self {
        let mut edges = function.edges();
        edges.iter_mut().for_each(|edge| *edge = (edge.1, edge.0));
        Self(Lists::group(function.continuations.len(), &edges))
    }

    /// In increasing order.
    pub fn of(
        &self,
        label: ContinuationId,
    ) -> impl DoubleEndedIterator<Item = ContinuationId> + ExactSizeIterator + Clone {
        self.0.of(position(label)).iter().map(|&source| id(source as usize))
    }

    /// The predecessor, if there is just one edge.
    pub fn only(&self, label: ContinuationId) -> Option<ContinuationId> {
        match self.0.of(position(label)) {
            &[source] => Some(id(source as usize)),
            _ => None,
        }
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

/// The dominator tree.
pub struct Dominators {
    parents: Vec<u32>,
    /// Each node's number in a preorder of the tree, and the size of its subtree.
    extents: Vec<(u32, u32)>,
}

impl Dominators {
    /// The function must be [in order](Function::reorder).
    pub fn new(predecessors: &Predecessors) -> Self {
        let parents = graph::immediate_dominators(&predecessors.0);
        let mut extents = vec![(0, 1); parents.len()];
        for node in (1..parents.len()).rev() {
            extents[parents[node] as usize].1 += extents[node].1;
        }
        let mut next_child = vec![1; parents.len()];
        for node in 1..parents.len() {
            let start = next_child[parents[node] as usize];
            next_child[parents[node] as usize] += extents[node].1;
            (extents[node].0, next_child[node]) = (start, start + 1);
        }
        Self { parents, extents }
    }

    /// The immediate dominator. The entry has none.
    pub fn parent(&self, label: ContinuationId) -> Option<ContinuationId> {
        (label != Function::ENTRY).then(|| id(self.parents[position(label)] as usize))
    }

    /// Whether every path to `inner` passes `outer`, which may be `inner` itself.
    pub fn dominates(&self, outer: ContinuationId, inner: ContinuationId) -> bool {
        let (start, size) = self.extents[position(outer)];
        self.rank(inner).wrapping_sub(start) < size
    }

    /// The continuation's place in [`preorder`](Self::preorder).
    pub(crate) fn rank(&self, label: ContinuationId) -> u32 {
        self.extents[position(label)].0
    }

    /// The ranks of the continuations that this one dominates.
    pub(crate) fn ranks_under(&self, label: ContinuationId) -> std::ops::Range<u32> {
        let (start, size) = self.extents[position(label)];
        start..start + size
    }

    /// Each continuation just before those that it dominates. It also comes after all its
    /// predecessors, apart from those that close a loop.
    pub fn preorder(&self) -> Vec<ContinuationId> {
        let mut order = vec![Function::ENTRY; self.parents.len()];
        for (node, &(rank, _)) in self.extents.iter().enumerate() {
            order[rank as usize] = id(node);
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
    let (mut pairs, mut last_join) = (Vec::new(), vec![None; count]);
    for join in (0..count).map(id).filter(|&join| predecessors.of(join).len() > 1) {
        for source in predecessors.of(join) {
            let upward = std::iter::successors(Some(source), |&label| dominators.parent(label));
            let is_new = |&label: &ContinuationId| {
                Some(label) != dominators.parent(join)
                    && last_join[position(label)].replace(join) != Some(join)
            };
            pairs.extend(upward.take_while(is_new).map(|label| (position(label) as u32, join)));
        }
    }
    Lists::group(count, &pairs)
}

/// The loops that have one entry, and how they nest. A loop is named by its header.
pub struct Loops {
    /// The header of the loop around each continuation. For a header, that is the next loop out.
    enclosing: Vec<Option<ContinuationId>>,
    is_header: Vec<bool>,
    depths: Vec<u32>,
}

impl Loops {
    /// Walks back from each loop's closing edges, inner loops first. A finished loop is passed
    /// over in one step, so each edge is followed once.
    pub fn new(predecessors: &Predecessors, dominators: &Dominators) -> Self {
        let count = predecessors.0.count();
        let mut enclosing: Vec<Option<ContinuationId>> = vec![None; count];
        let mut outermost: Vec<ContinuationId> = (0..count).map(id).collect();
        let mut is_header = vec![false; count];
        for header in (0..count).rev().map(id) {
            let closes = |&source: &ContinuationId| dominators.dominates(header, source);
            let mut pending: Vec<_> = predecessors.of(header).filter(closes).collect();
            is_header[position(header)] = !pending.is_empty();
            while let Some(mut member) = pending.pop() {
                while outermost[position(member)] != member {
                    let next = outermost[position(member)];
                    outermost[position(member)] = outermost[position(next)];
                    member = next;
                }
                if member != header {
                    outermost[position(member)] = header;
                    enclosing[position(member)] = Some(header);
                    pending.extend(predecessors.of(member));
                }
            }
        }
        let mut depths = vec![0; count];
        for node in 0..count {
            let outside = enclosing[node].map_or(0, |header| depths[position(header)]);
            depths[node] = outside + u32::from(is_header[node]);
        }
        Self { enclosing, is_header, depths }
    }

    /// The header of the innermost loop around a continuation. A header is in its own loop.
    pub fn innermost(&self, label: ContinuationId) -> Option<ContinuationId> {
        if self.is_header[position(label)] { Some(label) } else { self.outer(label) }
    }

    /// The header of the loop around the one that has this header.
    pub fn outer(&self, header: ContinuationId) -> Option<ContinuationId> {
        self.enclosing[position(header)]
    }

    /// Whether a continuation is in the loop that has this header, or in one nested in it.
    pub fn contains(&self, header: ContinuationId, label: ContinuationId) -> bool {
        let outward = std::iter::successors(self.innermost(label), |&inner| self.outer(inner));
        outward.take_while(|&around| around >= header).any(|around| around == header)
    }

    /// How many loops are around a continuation.
    pub fn depth(&self, label: ContinuationId) -> u32 {
        self.depths[position(label)]
    }
}
