//! Predecessors, loops, coldness and block order, for any IR whose code is a graph of blocks.

use super::{Id, Lists, Table};
use crate::ContinuationId;

/// Blocks and the edges between them. Block 0 is the entry.
pub trait Graph {
    /// The name of a block.
    type Node: Id;

    /// The number of blocks.
    fn node_count(&self) -> usize;

    /// Visits the target of each edge out of a block.
    fn for_each_target(&self, node: Self::Node, visit: impl FnMut(Self::Node));
}

impl<N: Id> Graph for Lists<N> {
    type Node = N;

    fn node_count(&self) -> usize {
        self.count()
    }

    fn for_each_target(&self, node: N, visit: impl FnMut(N)) {
        self.of(node).iter().copied().for_each(visit);
    }
}

/// The source of each edge into each block.
#[derive(Debug)]
pub struct Predecessors<N = ContinuationId>(pub(crate) Lists<N>);

impl<N: Id> Predecessors<N> {
    /// Takes the edges out of `sources`. Each block's predecessors keep that order.
    pub fn among(graph: &impl Graph<Node = N>, sources: impl Iterator<Item = N>) -> Self {
        let mut edges = Vec::with_capacity(2 * graph.node_count());
        for source in sources {
            graph.for_each_target(source, |target| edges.push((target, source)));
        }
        Self(Lists::group(graph.node_count(), &edges))
    }

    /// One for each edge.
    pub fn of(&self, node: N) -> impl DoubleEndedIterator<Item = N> + ExactSizeIterator + Clone {
        self.slice(node).iter().copied()
    }

    /// The same as [`of`](Self::of).
    pub fn slice(&self, node: N) -> &[N] {
        self.0.of(node)
    }

    /// The predecessor, if there is just one edge.
    pub fn only(&self, node: N) -> Option<N> {
        match self.slice(node) {
            &[source] => Some(source),
            _ => None,
        }
    }
}

/// The loops, and how they nest. A loop is named by its header.
#[derive(Debug)]
pub struct Loops<N = ContinuationId> {
    /// The header of the loop around each block. For a header, that is the next loop out.
    enclosing: Table<N, Option<N>>,
    is_header: Table<N, bool>,
    depths: Table<N, u32>,
}

impl<N: Id> Loops<N> {
    /// `is_above` is ancestry in a tree of the blocks, and `order` has each after its ancestors. An
    /// edge to an ancestor closes a loop, which holds only blocks under that ancestor. The dominator
    /// tree gives the loops with one entry, and the tree of a depth-first search gives them all.
    ///
    /// This is Tarjan's method. It walks back from each loop's closing edges, inner loops first. A
    /// finished loop is passed over in one step, so each edge is followed once.
    pub fn find(
        predecessors: &Predecessors<N>,
        order: impl DoubleEndedIterator<Item = N> + Clone,
        is_above: impl Fn(N, N) -> bool,
    ) -> Self {
        let count = predecessors.0.count();
        let mut enclosing = Table::filled(count, None);
        let mut is_header = Table::filled(count, false);
        let mut outermost: Table<N, N> = predecessors.0.keys().collect();
        let mut pending = Vec::new();
        for header in order.clone().rev() {
            pending.extend(predecessors.of(header).filter(|&latch| is_above(header, latch)));
            is_header[header] = !pending.is_empty();
            while let Some(mut member) = pending.pop() {
                while outermost[member] != member {
                    let next = outermost[member];
                    outermost[member] = outermost[next];
                    member = next;
                }
                if member != header && is_above(header, member) {
                    outermost[member] = header;
                    enclosing[member] = Some(header);
                    pending.extend(predecessors.of(member));
                }
            }
        }
        let mut depths = Table::filled(count, 0);
        for node in order {
            let outside = enclosing[node].map_or(0, |header| depths[header]);
            depths[node] = outside + u32::from(is_header[node]);
        }
        Self { enclosing, is_header, depths }
    }

    /// Whether a loop starts here.
    pub fn is_header(&self, node: N) -> bool {
        self.is_header[node]
    }

    /// The header of the innermost loop around a block. A header is in its own loop.
    pub fn innermost(&self, node: N) -> Option<N> {
        if self.is_header(node) { Some(node) } else { self.outer(node) }
    }

    /// The header of the loop around the one that has this header.
    pub fn outer(&self, header: N) -> Option<N> {
        self.enclosing[header]
    }

    /// Whether a block is in the loop that has this header, or in one nested in it.
    pub fn contains(&self, header: N, node: N) -> bool {
        let outward = std::iter::successors(self.innermost(node), |&inner| self.outer(inner));
        let mut deep_enough = outward.take_while(|&it| self.depth(it) >= self.depth(header));
        deep_enough.any(|around| around == header)
    }

    /// How many loops are around a block.
    pub fn depth(&self, node: N) -> u32 {
        self.depths[node]
    }
}

/// Orders the reachable blocks so that only back edges go backward, and each loop's are adjacent.
///
/// It always takes a ready block of the deepest loop, and of those the one that became ready last,
/// so that it can be fallen into. Of a block's targets, the last is therefore preferred.
pub fn block_order<N: Id>(
    graph: &impl Graph<Node = N>,
    predecessors: &Predecessors<N>,
    loops: &Loops<N>,
    is_back_edge: impl Fn(N, N) -> bool,
) -> Vec<N> {
    let forward = |node| predecessors.of(node).filter(|&from| !is_back_edge(from, node)).count();
    let mut waiting: Table<N, usize> = predecessors.0.keys().map(forward).collect();
    let mut order = Vec::with_capacity(waiting.len());
    let mut ready = vec![vec![N::numbered(0)]];
    while let Some(deepest) = ready.last_mut() {
        let Some(node) = deepest.pop() else {
            ready.pop();
            continue;
        };
        order.push(node);
        graph.for_each_target(node, |target| {
            if is_back_edge(node, target) {
                return;
            }
            waiting[target] -= 1;
            if waiting[target] == 0 {
                let level = (loops.depth(target) - u32::from(loops.is_header(target))) as usize;
                ready.resize_with(ready.len().max(level + 1), Vec::new);
                ready[level].push(target);
            }
        });
    }
    order
}

/// For each block, whether every path from it ends in a failure. A loop is never doomed.
///
/// `own_fate` answers for the blocks that decide this themselves. Only back edges may go backward in
/// `order`.
pub fn doomed<N: Id>(
    graph: &impl Graph<Node = N>,
    order: impl DoubleEndedIterator<Item = N>,
    own_fate: impl Fn(N) -> Option<bool>,
) -> Table<N, bool> {
    let mut doomed = Table::filled(graph.node_count(), false);
    for node in order.rev() {
        doomed[node] = own_fate(node).unwrap_or_else(|| {
            let mut is_doomed = true;
            graph.for_each_target(node, |target| is_doomed &= doomed[target]);
            is_doomed
        });
    }
    doomed
}

/// What an edge says about how often its target runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Traffic {
    /// It does not keep its target warm.
    Rare,
    /// It is as warm as its source.
    Ordinary,
    /// It keeps its target warm.
    Heavy,
}

/// Marks each block to which only cold edges lead. The entry is never cold.
///
/// `order` starts with the entry, and only back edges may go backward in it.
pub fn spread_cold<N: Id>(
    cold: &mut Table<N, bool>,
    predecessors: &Predecessors<N>,
    order: impl Iterator<Item = N>,
    traffic: impl Fn(N, N) -> Traffic,
) {
    cold[N::numbered(0)] = false;
    for node in order.skip(1) {
        let is_cut_off = predecessors.of(node).all(|source| match traffic(source, node) {
            Traffic::Rare => true,
            Traffic::Ordinary => cold[source],
            Traffic::Heavy => false,
        });
        cold[node] |= is_cut_off;
    }
}
