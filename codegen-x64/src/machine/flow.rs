//! The shape of a function's control flow: its loops, its cold blocks and an order for its blocks.
//!
//! A depth-first search finds the back edges. Loops are then collected from the inside out, with a
//! union-find that collapses each into its header (Tarjan's method). An edge into the middle of a
//! loop is ignored there, which costs an irreducible loop some quality and no correctness.

use super::{Block, Function, Op};

#[derive(Debug)]
pub(crate) struct Flow {
    /// The reachable blocks. Only back edges go backward, and each loop's blocks are adjacent.
    pub(crate) order: Vec<Block>,
    nodes: Vec<Node>,
    predecessors: Vec<Block>,
}

#[derive(Clone, Debug, Default)]
struct Node {
    /// The search's numbers for the block and, exclusively, for its last descendant.
    entered: u32,
    left: u32,
    predecessors: std::ops::Range<u32>,
    is_header: bool,
    /// The header of the innermost loop around the block, other than its own.
    enclosing: Option<Block>,
    depth: u32,
    cold: bool,
}

impl Flow {
    pub(crate) fn new(function: &Function) -> Self {
        let nodes = vec![Node::default(); function.block_count()];
        let mut flow = Self { order: Vec::new(), nodes, predecessors: Vec::new() };
        let preorder = flow.search(function);
        flow.link_predecessors(function, &preorder);
        flow.find_loops(&preorder);
        flow.schedule(function);
        flow.find_cold_blocks(function);
        flow
    }

    pub(crate) fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[super::widen(&self.node(block).predecessors)]
    }

    pub(crate) fn is_header(&self, block: Block) -> bool {
        self.node(block).is_header
    }

    pub(crate) fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.is_ancestor(to, from)
    }

    /// The header of the innermost loop that holds `block`.
    pub(crate) fn innermost_loop(&self, block: Block) -> Option<Block> {
        if self.is_header(block) { Some(block) } else { self.node(block).enclosing }
    }

    /// The header of the loop around the one that `header` starts.
    pub(crate) fn outer_loop(&self, header: Block) -> Option<Block> {
        self.node(header).enclosing
    }

    /// How many loops hold `block`.
    pub(crate) fn depth(&self, block: Block) -> u32 {
        self.node(block).depth
    }

    pub(crate) fn is_cold(&self, block: Block) -> bool {
        self.node(block).cold
    }

    fn node(&self, block: Block) -> &Node {
        &self.nodes[block.index()]
    }

    fn is_ancestor(&self, ancestor: Block, block: Block) -> bool {
        let ancestor = self.node(ancestor);
        (ancestor.entered..ancestor.left).contains(&self.node(block).entered)
    }

    /// Numbers the blocks from 1 in preorder, and returns them in that order.
    fn search(&mut self, function: &Function) -> Vec<Block> {
        let mut preorder = vec![Block::ENTRY];
        let mut stack = vec![(Block::ENTRY, function.successors(Block::ENTRY).iter())];
        self.nodes[Block::ENTRY.index()].entered = 1;
        while let Some((block, successors)) = stack.last_mut() {
            if let Some(&next) = successors.find(|&&next| self.node(next).entered == 0) {
                preorder.push(next);
                self.nodes[next.index()].entered = preorder.len() as u32;
                stack.push((next, function.successors(next).iter()));
            } else {
                self.nodes[block.index()].left = preorder.len() as u32 + 1;
                stack.pop();
            }
        }
        preorder
    }

    fn link_predecessors(&mut self, function: &Function, blocks: &[Block]) {
        for successor in blocks.iter().flat_map(|&block| function.successors(block)) {
            self.nodes[successor.index()].predecessors.end += 1;
        }
        let mut total = 0;
        for node in &mut self.nodes {
            let count = node.predecessors.end;
            node.predecessors = total..total;
            total += count;
        }
        self.predecessors = vec![Block::ENTRY; total as usize];
        for &block in blocks {
            for successor in function.successors(block) {
                let range = &mut self.nodes[successor.index()].predecessors;
                self.predecessors[range.end as usize] = block;
                range.end += 1;
            }
        }
    }

    fn find_loops(&mut self, preorder: &[Block]) {
        let mut leaders: Vec<_> = (0..self.nodes.len() as u32).map(Block).collect();
        let mut pending = Vec::new();
        for &header in preorder.iter().rev() {
            let predecessors = self.predecessors(header).iter();
            pending.extend(predecessors.filter(|&&latch| self.is_back_edge(latch, header)));
            self.nodes[header.index()].is_header = !pending.is_empty();
            while let Some(mut block) = pending.pop() {
                while leaders[Block::index(block)] != block {
                    leaders[block.index()] = leaders[leaders[block.index()].index()];
                    block = leaders[block.index()];
                }
                if block != header && self.is_ancestor(header, block) {
                    leaders[block.index()] = header;
                    self.nodes[block.index()].enclosing = Some(header);
                    pending.extend(self.predecessors(block));
                }
            }
        }
        for &block in preorder {
            let outside = self.node(block).enclosing.map_or(0, |header| self.depth(header));
            self.nodes[block.index()].depth = outside + u32::from(self.is_header(block));
        }
    }

    /// Sorts the blocks topologically, always taking a ready block of the deepest loop, and of
    /// those the one that became ready last, so that it can be fallen into.
    fn schedule(&mut self, function: &Function) {
        let mut waiting: Vec<_> = (0..self.nodes.len() as u32)
            .map(Block)
            .map(|block| {
                self.predecessors(block).iter().filter(|&&p| !self.is_back_edge(p, block)).count()
            })
            .collect();
        let mut ready = vec![vec![Block::ENTRY]];
        while let Some(deepest) = ready.last_mut() {
            let Some(block) = deepest.pop() else {
                ready.pop();
                continue;
            };
            self.order.push(block);
            for &successor in function.successors(block) {
                if self.is_back_edge(block, successor) {
                    continue;
                }
                waiting[successor.index()] -= 1;
                if waiting[successor.index()] == 0 {
                    let level =
                        (self.depth(successor) - u32::from(self.is_header(successor))) as usize;
                    ready.resize_with(ready.len().max(level + 1), Vec::new);
                    ready[level].push(successor);
                }
            }
        }
    }

    /// A block is cold if selection said so, if it can only end by raising or halting, or if only
    /// cold blocks lead to it. A loop is hot wherever it is: a handler may do the program's work.
    fn find_cold_blocks(&mut self, function: &Function) {
        for &block in self.order.iter().rev() {
            let doomed = match function.successors(block) {
                [] => matches!(function.terminator(block).op, Op::Raise | Op::Halt),
                successors => successors.iter().all(|&next| self.is_cold(next)),
            };
            self.nodes[block.index()].cold = doomed || function.blocks[block.index()].cold;
        }
        self.nodes[Block::ENTRY.index()].cold = false;
        for &block in &self.order[1..] {
            if !self.is_header(block) && self.predecessors(block).iter().all(|&p| self.is_cold(p)) {
                self.nodes[block.index()].cold = true;
            }
        }
    }
}
