//! A function's control graph: its loops, its cold blocks and an order for its blocks.
//!
//! The algorithms are those of [`flint_cps::graph`]. Here a depth-first search says which edges go
//! back, so a loop with several entries counts too. An edge into its middle is ignored, which costs
//! it some quality and no correctness.

use std::ops::Range;

use flint_cps::graph::{self, Graph, Id, Loops, Predecessors, Table, Traffic};

use super::{Block, Function, Op};

#[derive(Debug)]
pub(crate) struct ControlGraph {
    /// The reachable blocks. Only back edges go backward, and each loop's blocks are adjacent.
    pub(crate) order: Vec<Block>,
    pub(crate) loops: Loops<Block>,
    predecessors: Predecessors<Block>,
    search: Search,
    cold: Table<Block, bool>,
}

impl ControlGraph {
    pub(crate) fn new(function: &Function) -> Self {
        let (search, preorder) = Search::new(function);
        let is_ancestor = |ancestor, block| search.is_ancestor(ancestor, block);
        let is_back_edge = |from, to| is_ancestor(to, from);
        let predecessors = Predecessors::among(function, preorder.iter().copied());
        let loops = Loops::find(&predecessors, preorder.iter().copied(), is_ancestor);
        let order = graph::block_order(function, &predecessors, &loops, is_back_edge);

        // A block is cold if selection said so, if it can only end by raising or halting, or if only
        // cold blocks lead to it. A loop is hot wherever it is: a handler may do the program's work.
        let mut cold = graph::doomed(function, order.iter().copied(), |block| {
            let fails = || matches!(function.terminator(block).op, Op::Raise { .. } | Op::Halt);
            let is_marked = function.blocks[block.index()].cold;
            is_marked.then_some(true).or_else(|| function.successors(block).is_empty().then(fails))
        });
        graph::spread_cold(&mut cold, &predecessors, order.iter().copied(), |from, to| {
            if is_back_edge(from, to) { Traffic::Heavy } else { Traffic::Ordinary }
        });
        Self { order, loops, predecessors, search, cold }
    }

    pub(crate) fn predecessors(&self, block: Block) -> &[Block] {
        self.predecessors.slice(block)
    }

    pub(crate) fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.search.is_ancestor(to, from)
    }

    pub(crate) fn is_cold(&self, block: Block) -> bool {
        self.cold[block]
    }
}

/// For each block, the numbers that a depth-first search gives it and its descendants, from 1.
#[derive(Debug)]
struct Search(Table<Block, Range<u32>>);

impl Search {
    /// Also gives the blocks in the order of their numbers.
    fn new(function: &Function) -> (Self, Vec<Block>) {
        let mut numbers = Table::filled(function.block_count(), 0..0);
        let mut preorder = vec![Block::ENTRY];
        let mut stack = vec![(Block::ENTRY, function.successors(Block::ENTRY).iter())];
        numbers[Block::ENTRY].start = 1;
        while let Some((block, successors)) = stack.last_mut() {
            if let Some(&next) = successors.find(|&&next| numbers[next].start == 0) {
                preorder.push(next);
                numbers[next].start = preorder.len() as u32;
                stack.push((next, function.successors(next).iter()));
            } else {
                numbers[*block].end = preorder.len() as u32 + 1;
                stack.pop();
            }
        }
        (Self(numbers), preorder)
    }

    fn is_ancestor(&self, ancestor: Block, block: Block) -> bool {
        self.0[ancestor].contains(&self.0[block].start)
    }
}

impl Id for Block {
    fn number(self) -> usize {
        self.index()
    }

    fn numbered(number: usize) -> Self {
        Self(number as u32)
    }
}

impl Graph for Function {
    type Node = Block;

    fn node_count(&self) -> usize {
        self.block_count()
    }

    fn for_each_target(&self, block: Block, visit: impl FnMut(Block)) {
        self.successors(block).iter().copied().for_each(visit);
    }
}
