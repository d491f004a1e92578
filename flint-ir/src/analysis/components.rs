//! Strongly connected components, by Tarjan's algorithm with an explicit stack.

/// The strongly connected components of the graph whose node `n` has edges to `successors[n]`.
/// A component comes after those that it has edges to, and lists its nodes in ascending order.
pub fn strongly_connected_components(successors: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut components = Vec::new();
    let edges = |node: usize| successors[node].iter().copied();
    for_each_component(successors.len(), edges, |members| components.push(members.to_vec()));
    components
}

/// Visits the [`strongly_connected_components`] of a graph of `count` nodes, in the same order.
pub fn for_each_component<Edges: Iterator<Item = usize>>(
    count: usize,
    successors: impl Fn(usize) -> Edges,
    mut visit: impl FnMut(&[usize]),
) {
    const UNSEEN: usize = 0;
    const FINISHED: usize = usize::MAX;

    // For a node on `unassigned`, the least position there, from one, that it is known to reach.
    let mut low = vec![UNSEEN; count];
    let mut unassigned = Vec::new();
    let mut path = Vec::new();
    for root in 0..count {
        let mut next = (low[root] == UNSEEN).then_some(root);
        loop {
            if let Some(node) = next.take() {
                unassigned.push(node);
                low[node] = unassigned.len();
                path.push((node, unassigned.len(), successors(node)));
            }
            let Some((node, position, edges)) = path.last_mut() else { break };
            let (node, position) = (*node, *position);
            match edges.next() {
                Some(target) if low[target] == UNSEEN => next = Some(target),
                Some(target) => low[node] = low[node].min(low[target]),
                None => {
                    path.pop();
                    if low[node] == position {
                        let component = &mut unassigned[position - 1..];
                        component.sort_unstable();
                        component.iter().for_each(|&member| low[member] = FINISHED);
                        visit(component);
                        unassigned.truncate(position - 1);
                    } else if let Some(&(parent, ..)) = path.last() {
                        low[parent] = low[parent].min(low[node]);
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn components_come_after_those_that_they_mention() {
        let graph = [vec![1], vec![2, 3], vec![1], vec![3], vec![0, 3]];
        assert_eq!(strongly_connected_components(&graph), [vec![3], vec![1, 2], vec![0], vec![4]]);
    }

    #[test]
    fn a_long_cycle_needs_no_deep_stack() {
        let graph: Vec<_> = (0..200_000).map(|node| vec![(node + 1) % 200_000]).collect();
        assert_eq!(strongly_connected_components(&graph).len(), 1);
    }
}
