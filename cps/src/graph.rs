//! Tables and algorithms for directed graphs, which CPS and a back end's machine IR share. None of
//! them recurses.

mod control;
mod table;

use std::mem::replace;

pub use self::control::{Graph, Loops, Predecessors, Traffic, block_order, doomed, spread_cold};
pub use self::table::{Id, Lists, Table};

/// A partition of nodes into classes, each named by its least member.
pub(crate) struct Partition<N>(Table<N, N>);

impl<N: Id> Partition<N> {
    /// Each of `count` nodes in a class of its own.
    pub fn new(count: usize) -> Self {
        Self((0..count).map(N::numbered).collect())
    }

    pub fn class(&mut self, mut member: N) -> N {
        while self.0[member] != member {
            let parent = self.0[member];
            self.0[member] = self.0[parent];
            member = parent;
        }
        member
    }

    pub fn unite(&mut self, one: N, other: N) {
        let (one, other) = (self.class(one), self.class(other));
        self.0[one.max(other)] = one.min(other);
    }
}

/// The nodes that node 0 reaches, in reverse postorder. Where there is a choice, a node's earlier
/// successors come first.
pub(crate) fn reverse_postorder<N: Id>(successors: &Lists<N>) -> Vec<N> {
    let root = N::numbered(0);
    let mut seen = Table::filled(successors.count(), false);
    let mut order = Vec::with_capacity(successors.count());
    let mut stack = vec![(root, successors.of(root))];
    seen[root] = true;
    while let Some((node, remaining)) = stack.last_mut() {
        if let Some(&next) = remaining.split_off_last() {
            if !replace(&mut seen[next], true) {
                stack.push((next, successors.of(next)));
            }
        } else {
            order.push(*node);
            stack.pop();
        }
    }
    order.reverse();
    order
}

/// Marks every node from which a marked one can be reached.
pub(crate) fn mark_sources<N: Id, Sources: Iterator<Item = N>>(
    marks: &mut Table<N, bool>,
    predecessors: impl Fn(N) -> Sources,
) {
    let mut pending: Vec<_> = marks.keys().filter(|&node| marks[node]).collect();
    while let Some(node) = pending.pop() {
        pending.extend(predecessors(node).filter(|&source| !replace(&mut marks[source], true)));
    }
}

/// The immediate dominator of each node; node 0 is its own. Only back edges may go to a lower
/// number, and each list of predecessors must be in increasing order.
///
/// This is the iteration of Cooper, Harvey and Kennedy. A walk up the tree stops where one for the
/// same node has been, or a handler that a long chain of checks shares would take quadratic time.
pub(crate) fn immediate_dominators<N: Id>(predecessors: &Lists<N>) -> Table<N, N> {
    let (root, nodes) = (N::numbered(0), predecessors.keys());
    // Any other node is its own only until its turn comes.
    let mut dominators: Table<N, N> = nodes.clone().collect();
    let has_loop = nodes.clone().any(|it| predecessors.of(it).last() >= Some(&it));
    loop {
        let mut changed = false;
        let mut walked_for = Table::filled(predecessors.count(), root);
        for node in nodes.clone().skip(1) {
            let known = predecessors.of(node).iter().rev().copied();
            let common = known
                .filter(|&source| source == root || dominators[source] != source)
                .reduce(|common, other| {
                    let is_new = |it| replace(&mut walked_for[it], node) != node;
                    common_ancestor(&dominators, common, other, is_new)
                })
                .expect("a node comes after one of its predecessors");
            changed |= replace(&mut dominators[node], common) != common;
        }
        if !(changed && has_loop) {
            return dominators;
        }
    }
}

/// The nearest common ancestor in a tree whose parents have smaller numbers than their children. A
/// node that is not new is known to lie under `common`.
fn common_ancestor<N: Id>(
    parents: &Table<N, N>,
    mut common: N,
    mut other: N,
    mut is_new: impl FnMut(N) -> bool,
) -> N {
    while common != other {
        if common > other {
            common = parents[common];
        } else if is_new(other) {
            other = parents[other];
        } else {
            break;
        }
    }
    common
}

/// The strongly connected components, each after those that it reaches. The members of each are in
/// increasing order.
pub(crate) fn components<N: Id>(successors: &Lists<N>) -> Vec<Vec<N>> {
    let mut components = Vec::new();
    flint_ir::for_each_component(
        successors.count(),
        |node| successors.of(N::numbered(node)).iter().map(|next| next.number()),
        |members| components.push(members.iter().copied().map(N::numbered).collect()),
    );
    components
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_with_two_entries_is_dominated_from_outside() {
        let edges = [(0_u32, 1), (0, 2), (1, 2), (2, 1), (2, 3)];
        assert_eq!(reverse_postorder(&Lists::group(5, &edges)), [0, 2, 1, 3]);
        let reversed = edges.map(|(source, target)| (target, source));
        let dominators = immediate_dominators(&Lists::group(4, &reversed));
        assert_eq!(dominators, Table::from_iter([0, 0, 0, 2]));
    }

    #[test]
    fn components_come_after_what_they_reach() {
        let edges = [(0_u32, 1), (1, 2), (2, 1), (2, 3), (4, 4), (4, 0)];
        assert_eq!(components(&Lists::group(5, &edges)), [vec![3], vec![1, 2], vec![0], vec![4]]);
    }

    #[test]
    fn a_loop_stays_together_though_its_exit_is_preferred() {
        let graph = Lists::group(5, &[(0_u32, 1), (1, 3), (1, 2), (2, 4), (3, 1)]);
        let predecessors = Predecessors::among(&graph, graph.keys());
        let loops = Loops::find(&predecessors, graph.keys(), |outer, inner| {
            outer == inner || outer <= 1 && outer < inner || (outer, inner) == (2, 4)
        });
        assert_eq!(
            block_order(&graph, &predecessors, &loops, |from, to| to <= from),
            [0, 1, 3, 2, 4]
        );
    }
}
