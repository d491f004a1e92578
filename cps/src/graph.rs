//! Algorithms on directed graphs whose nodes are numbers. None recurses.

/// A list of items for each of a range of numbers, such as the successors of each node.
#[derive(Clone, Debug)]
pub(crate) struct Lists<T = u32> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Lists<T> {
    /// Groups items by their keys, which are below `count`. Each list keeps the given order.
    pub fn group(count: usize, pairs: &[(u32, T)]) -> Self {
        let mut starts = vec![0; count + 2];
        for &(key, _) in pairs {
            starts[key as usize + 2] += 1;
        }
        for key in 2..starts.len() {
            starts[key] += starts[key - 1];
        }
        let mut items: Vec<T> = pairs.iter().map(|&(_, item)| item).collect();
        for &(key, item) in pairs {
            let next = &mut starts[key as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        starts.pop();
        Self { starts, items }
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn of(&self, key: usize) -> &[T] {
        &self.items[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}

/// A partition of numbers into classes, each named by its least member.
pub(crate) struct Partition(Vec<u32>);

impl Partition {
    /// Every number below `count` in a class of its own.
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    pub fn class(&mut self, mut member: usize) -> usize {
        while self.0[member] as usize != member {
            let parent = self.0[member] as usize;
            self.0[member] = self.0[parent];
            member = parent;
        }
        member
    }

    pub fn unite(&mut self, one: usize, other: usize) {
        let (one, other) = (self.class(one), self.class(other));
        self.0[one.max(other)] = one.min(other) as u32;
    }
}

/// The nodes that node 0 reaches, in reverse postorder. Where there is a choice, a node's earlier
/// successors come first.
pub(crate) fn reverse_postorder(successors: &Lists) -> Vec<u32> {
    let mut seen = vec![false; successors.count()];
    let mut order = Vec::with_capacity(successors.count());
    let mut stack = vec![(0, successors.of(0))];
    seen[0] = true;
    while let Some((node, remaining)) = stack.last_mut() {
        if let Some(&next) = remaining.split_off_last() {
            if !std::mem::replace(&mut seen[next as usize], true) {
                stack.push((next, successors.of(next as usize)));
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
pub(crate) fn mark_sources(marks: &mut [bool], edges: &[(u32, u32)]) {
    let reversed: Vec<_> = edges.iter().map(|&(source, target)| (target, source)).collect();
    let predecessors = Lists::group(marks.len(), &reversed);
    let mut pending: Vec<_> = (0..marks.len()).filter(|&node| marks[node]).collect();
    while let Some(node) = pending.pop() {
        let sources = predecessors.of(node).iter().map(|&source| source as usize);
        pending.extend(sources.filter(|&source| !std::mem::replace(&mut marks[source], true)));
    }
}

/// The immediate dominator of each node; node 0 is its own. The nodes must be numbered in reverse
/// postorder, and each list of predecessors must be in increasing order.
///
/// This is the iteration of Cooper, Harvey and Kennedy. A walk up the tree stops where one for the
/// same node has been, or a handler that a long chain of checks shares would take quadratic time.
pub(crate) fn immediate_dominators(predecessors: &Lists) -> Vec<u32> {
    const UNKNOWN: u32 = u32::MAX;
    let mut dominators = vec![UNKNOWN; predecessors.count()];
    dominators[0] = 0;
    let has_loop = (0..predecessors.count())
        .any(|node| predecessors.of(node).last().is_some_and(|&last| last as usize >= node));
    loop {
        let mut changed = false;
        let mut walked_for = vec![0; predecessors.count()];
        for node in 1..predecessors.count() {
            let known = predecessors.of(node).iter().rev().copied();
            let common = known
                .filter(|&predecessor| dominators[predecessor as usize] != UNKNOWN)
                .reduce(|common, other| {
                    let is_new =
                        |it: u32| std::mem::replace(&mut walked_for[it as usize], node) != node;
                    common_ancestor(&dominators, common, other, is_new)
                })
                .expect("a node comes after one of its predecessors");
            changed |= std::mem::replace(&mut dominators[node], common) != common;
        }
        if !(changed && has_loop) {
            return dominators;
        }
    }
}

/// The nearest common ancestor in a tree whose parents have smaller numbers than their children. A
/// node that is not new is known to lie under `common`.
fn common_ancestor(
    parents: &[u32],
    mut common: u32,
    mut other: u32,
    mut is_new: impl FnMut(u32) -> bool,
) -> u32 {
    while common != other {
        if common > other {
            common = parents[common as usize];
        } else if is_new(other) {
            other = parents[other as usize];
        } else {
            break;
        }
    }
    common
}

/// The strongly connected components, each after those that it reaches. The members of each are in
/// increasing order.
pub(crate) fn components(successors: &Lists) -> Vec<Vec<u32>> {
    let mut components = Vec::new();
    flint_ir::for_each_component(
        successors.count(),
        |node| successors.of(node).iter().map(|&next| next as usize),
        |members| components.push(members.iter().map(|&member| member as u32).collect()),
    );
    components
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_with_two_entries_is_dominated_from_outside() {
        let edges = [(0, 1), (0, 2), (1, 2), (2, 1), (2, 3)];
        assert_eq!(reverse_postorder(&Lists::group(5, &edges)), [0, 2, 1, 3]);
        let reversed = edges.map(|(source, target)| (target, source));
        assert_eq!(immediate_dominators(&Lists::group(4, &reversed)), [0, 0, 0, 2]);
    }

    #[test]
    fn components_come_after_what_they_reach() {
        let edges = [(0, 1), (1, 2), (2, 1), (2, 3), (4, 4), (4, 0)];
        assert_eq!(components(&Lists::group(5, &edges)), [vec![3], vec![1, 2], vec![0], vec![4]]);
    }
}
