//! The values that live in their slots alone, so that a huge function costs linear time and space.
//!
//! The allocator's work at a block, and the size of a stack map, grow with the number of live values.
//! So where more than a crowd of them last long, those that last longest are *resident*: each is
//! stored as soon as it is made, and loaded for each use. The allocator treats it as dead in between.
//! Hardly any of them could have kept a register anyway.
//!
//! The collector must still know exactly which are live. That is the usual backward analysis, on
//! [`Sets`] that cost only what they differ by, in the compiler and in the stack maps alike.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use flint_abi::SlotSet;
use hashbrown::HashMap;

use super::sets::{Set, Sets};
use crate::machine::{Block, ControlGraph, Function, Kind, Value};

/// How many long-lived values may compete for registers at one time. A value is long-lived if it
/// lasts for more instructions than this, so the others are about as few.
pub(super) const CROWD: usize = 128;

#[derive(Default)]
pub(super) struct Resident {
    /// Counts the resident values in the order of their definitions. Empty if there are none.
    numbers: Vec<Option<u32>>,
    count: u32,
    /// For each safepoint, by the index of its instruction, the numbers of the live traced values.
    roots: HashMap<usize, Arc<SlotSet>>,
}

impl Resident {
    pub(super) fn new(function: &Function, graph: &ControlGraph, crowd: usize) -> Self {
        let mut values = choose(function, graph, crowd);
        values.retain(|&value| function.kind(value).words() == 1);
        if values.is_empty() {
            return Self::default();
        }
        let mut numbers = vec![None; function.value_count()];
        (0..).zip(&values).for_each(|(number, value)| numbers[value.index()] = Some(number));
        let mut resident = Self { numbers, count: values.len() as u32, roots: HashMap::new() };
        resident.find_roots(function, graph);
        resident
    }

    pub(super) fn contains(&self, value: Value) -> bool {
        self.number(value).is_some()
    }

    /// How far below the top of the frame the value's slot is, if it is resident.
    pub(super) fn number(&self, value: Value) -> Option<u32> {
        self.numbers.get(value.index()).copied().flatten()
    }

    pub(super) fn count(&self) -> u32 {
        self.count
    }

    /// The resident roots during the safepoint with this index, if there are any.
    pub(super) fn roots(&self, instruction: usize) -> Option<Arc<SlotSet>> {
        self.roots.get(&instruction).cloned()
    }

    fn find_roots(&mut self, function: &Function, graph: &ControlGraph) {
        let mut sets = Sets::new(self.count);
        let mut live_in = vec![Set::EMPTY; function.block_count()];
        let mut during = vec![Set::EMPTY; function.instructions.len()];
        let mut stale = vec![true; function.block_count()];
        let record = |block: Block, live, live_in: &mut [Set], stale: &mut [bool]| {
            let is_new = std::mem::replace(&mut live_in[block.index()], live) != live;
            graph.predecessors(block).iter().for_each(|from| stale[from.index()] |= is_new);
            is_new
        };
        let mut again = true;
        while std::mem::take(&mut again) {
            for &block in graph.order.iter().rev() {
                if !std::mem::take(&mut stale[block.index()]) {
                    continue;
                }
                let successors = function.successors(block).iter();
                let out =
                    successors.fold(Set::EMPTY, |set, to| sets.union(set, live_in[to.index()]));
                let live = self.walk_back(function, block, out, &mut sets, &mut during);
                let live = sets.union(live, live_in[block.index()]);
                again |=
                    record(block, live, &mut live_in, &mut stale) && graph.loops.is_header(block);
            }
            // What is live at a header is live throughout its loop. Saying so at once for the
            // headers inside saves a round for each level of nesting.
            for &header in graph.order.iter().filter(|&&block| graph.loops.is_header(block)) {
                let Some(outer) = graph.loops.outer(header) else { continue };
                let live = sets.union(live_in[header.index()], live_in[outer.index()]);
                again |= record(header, live, &mut live_in, &mut stale);
            }
        }
        let safepoints = during.into_iter().enumerate().filter(|&(_, set)| set != Set::EMPTY);
        self.roots = safepoints.map(|(index, set)| (index, sets.export(set))).collect();
    }

    /// Takes what is `live` after a block to what is before it, and notes what is `during` each safepoint.
    fn walk_back(
        &self,
        function: &Function,
        block: Block,
        mut live: Set,
        sets: &mut Sets,
        during: &mut [Set],
    ) -> Set {
        let member = |value| self.number(value).filter(|_| function.kind(value) == Kind::Traced);
        for index in function.body(block).rev() {
            let instruction = &function.instructions[index];
            let operands = function.operands_of(instruction);
            let written = operands.iter().filter_map(|operand| member(operand.written()?));
            live = written.fold(live, |set, number| sets.without(set, number));
            if instruction.op.is_safepoint() {
                during[index] = live;
            }
            let read = operands.iter().filter_map(|operand| member(operand.read()?));
            live = read.fold(live, |set, number| sets.with(set, number));
        }
        let parameters = function.parameters(block).filter_map(member);
        parameters.fold(live, |set, number| sets.without(set, number))
    }
}

/// The values to make resident, in the order of their definitions. This is the choice of a linear
/// scan. Its intervals only estimate liveness, which is enough, since any value may be resident.
fn choose(function: &Function, graph: &ControlGraph, crowd: usize) -> Vec<Value> {
    if function.value_count() <= crowd {
        return Vec::new();
    }
    let (mut competing, mut chosen) = (BTreeSet::new(), Vec::new());
    for (value, Range { start, end }) in intervals(function, graph) {
        if end <= start + crowd {
            continue;
        }
        while competing.first().is_some_and(|&(end, _, _)| end <= start) {
            competing.pop_first();
        }
        competing.insert((end, start, value));
        if competing.len() > crowd {
            chosen.extend(competing.pop_last().map(|(_, start, value)| (start, value)));
        }
    }
    chosen.sort_unstable();
    chosen.into_iter().map(|(_, value)| value).collect()
}

/// Each value in the order of definition, with the instructions from there to its last use. A use
/// in a loop that the value is defined outside of counts as one at that loop's end.
fn intervals(function: &Function, graph: &ControlGraph) -> Vec<(Value, Range<usize>)> {
    let mut loop_ends = vec![0; function.block_count()];
    let mut position: usize = graph.order.iter().map(|&block| function.body(block).len()).sum();
    for &block in graph.order.iter().rev() {
        let mut headers =
            std::iter::successors(graph.loops.innermost(block), |&it| graph.loops.outer(it));
        while let Some(header) = headers.next().filter(|header| loop_ends[header.index()] == 0) {
            loop_ends[header.index()] = position;
        }
        position -= function.body(block).len();
    }

    let (mut defined, mut intervals) = (Vec::new(), vec![0..0; function.value_count()]);
    // The loops around the block, outermost first.
    let mut loops: Vec<Range<usize>> = Vec::new();
    for &block in &graph.order {
        loops.truncate(
            graph.loops.depth(block) as usize - usize::from(graph.loops.is_header(block)),
        );
        if graph.loops.is_header(block) {
            loops.push(position..loop_ends[block.index()]);
        }
        for parameter in function.parameters(block) {
            defined.push(parameter);
            intervals[parameter.index()].start = position + 1;
        }
        for instruction in &function.instructions[function.body(block)] {
            position += 1;
            for operand in function.operands_of(instruction) {
                if let Some(value) = operand.written() {
                    defined.push(value);
                    intervals[value.index()].start = position;
                } else if let Some(value) = operand.read() {
                    let interval = &mut intervals[value.index()];
                    let entered = loops.partition_point(|around| around.start < interval.start);
                    interval.end = loops.get(entered).map_or(position, |around| around.end);
                }
            }
        }
    }
    defined.into_iter().map(|value| (value, intervals[value.index()].clone())).collect()
}
