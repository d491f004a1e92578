//! Liveness, with the distance from each point to each live value's next use.
//!
//! Distances are Braun and Hack's: about one for an instruction, and far more for leaving a loop,
//! entering a cold block or crossing a call. So "furthest next use" prefers to evict what the hot
//! path does not need, and a comparison with [`DETOUR`] or [`CALL`] tells what lies in between.
//!
//! The cost is the total size of the live-in sets, times the depth of the loops at worst. They stay
//! small because [resident](super::resident) values count as dead.

use super::resident::Resident;
use crate::machine::{Block, ControlGraph, Function, Instruction, Op, Value};

/// The distance that leaving a loop or entering a cold block adds.
pub(super) const DETOUR: u32 = 1 << 12;
/// The distance that a call adds.
pub(super) const CALL: u32 = 1 << 22;
/// The distance to the next use of a value that has none.
pub(super) const DEAD: u32 = u32::MAX;

pub(super) struct Liveness {
    /// For each block, what is live on entry apart from its parameters, and how far away its use is.
    pub(super) live_in: Vec<Vec<(Value, u32)>>,
    /// For each value that is a parameter, the distance from the start of its block to its use.
    pub(super) parameter_use: Vec<u32>,
    /// For each operand, the distance from the end of its instruction to its value's next use.
    pub(super) next_use: Vec<u32>,
    /// For each block, the most values of each class that are live at once.
    pub(super) pressure: Vec<[u32; 2]>,
}

/// The distance across an instruction.
pub(super) fn length(instruction: &Instruction) -> u64 {
    if instruction.op.is_call() { CALL.into() } else { 1 }
}

impl Liveness {
    pub(super) fn new(function: &Function, graph: &ControlGraph, resident: &Resident) -> Self {
        let mut liveness = Self {
            live_in: vec![Vec::new(); function.block_count()],
            parameter_use: vec![DEAD; function.value_count()],
            next_use: vec![DEAD; function.operands.len()],
            pressure: vec![[0; 2]; function.block_count()],
        };
        let mut walk = Walk {
            function,
            resident,
            used_at: vec![None; function.value_count()],
            seen: Vec::new(),
            clock: 0,
            count: [0; 2],
        };
        let mut stale = vec![true; function.block_count()];
        let mut urgency = vec![0; function.block_count()];
        let mut again = true;
        while std::mem::take(&mut again) {
            for &block in graph.order.iter().rev() {
                if !std::mem::take(&mut stale[block.index()]) {
                    continue;
                }
                liveness.visit(block, graph, &mut walk);
                let new = liveness.urgency(function, block);
                if std::mem::replace(&mut urgency[block.index()], new) != new {
                    graph.predecessors(block).iter().for_each(|from| stale[from.index()] = true);
                    again |= graph.loops.is_header(block);
                }
            }
        }
        liveness
    }

    /// A number that grows whenever a block gains a live value, or one of its distances falls below
    /// a threshold. Smaller changes are not worth another round.
    fn urgency(&self, function: &Function, block: Block) -> usize {
        let parameters = function.parameters(block).map(|value| self.parameter_use[value.index()]);
        let distances = self.live_in[block.index()].iter().map(|&(_, distance)| distance);
        let thresholds_below = |d| [DETOUR, CALL, DEAD].iter().filter(|&&limit| d < limit).count();
        parameters.chain(distances).map(thresholds_below).sum()
    }

    fn visit(&mut self, block: Block, graph: &ControlGraph, walk: &mut Walk) {
        let function = walk.function;
        for &successor in function.successors(block) {
            let leaves_loop = graph.loops.depth(successor) < graph.loops.depth(block);
            let turns_cold = graph.is_cold(successor) && !graph.is_cold(block);
            let is_detour = function.successors(block).len() > 1 && (leaves_loop || turns_cold);
            for &(value, distance) in &self.live_in[successor.index()] {
                walk.used_in(value, distance.saturating_add(if is_detour { DETOUR } else { 0 }));
            }
        }

        let mut pressure = walk.count;
        for instruction in function.instructions[function.body(block)].iter().rev() {
            let operands = function.operands_of(instruction);
            for (operand, next_use) in
                operands.iter().zip(&mut self.next_use[instruction.operands()])
            {
                if let Some(value) = operand.written() {
                    *next_use = walk.define(value);
                } else if let Some(value) = operand.read() {
                    *next_use = walk.distance(value);
                }
            }
            walk.clock += length(instruction) as i64;
            if instruction.op == Op::Jump {
                // An argument is only as urgent as the parameter that it becomes.
                let parameters = function.parameters(function.successors(block)[0]);
                for (argument, parameter) in operands.iter().zip(parameters) {
                    if let Some(value) = argument.read() {
                        walk.used_in(value, self.parameter_use[parameter.index()]);
                    }
                }
            } else {
                operands.iter().filter_map(|o| o.read()).for_each(|value| walk.used_in(value, 0));
            }
            pressure = [0, 1].map(|class| pressure[class].max(walk.count[class]));
        }
        self.pressure[block.index()] = pressure;

        for parameter in function.parameters(block) {
            self.parameter_use[parameter.index()] = walk.define(parameter);
        }
        let live_in = &mut self.live_in[block.index()];
        live_in.clear();
        live_in.reserve_exact(walk.count.iter().sum::<u32>() as usize);
        while let Some(value) = walk.seen.pop() {
            let distance = walk.define(value);
            if distance != DEAD {
                live_in.push((value, distance));
            }
        }
    }
}

/// The live values during a backward walk over one block.
struct Walk<'a> {
    function: &'a Function,
    resident: &'a Resident,
    /// The clock's reading at each live value's next use.
    used_at: Vec<Option<i64>>,
    /// The live values, and some that were.
    seen: Vec<Value>,
    /// Advances as the walk goes backward.
    clock: i64,
    count: [u32; 2],
}

impl Walk<'_> {
    fn distance(&self, value: Value) -> u32 {
        self.used_at[value.index()]
            .map_or(DEAD, |at| (self.clock - at).min(i64::from(DEAD - 1)) as u32)
    }

    fn used_in(&mut self, value: Value, distance: u32) {
        if self.resident.contains(value) {
            return;
        }
        let at = self.clock - i64::from(distance);
        let entry = &mut self.used_at[value.index()];
        if entry.is_none() {
            self.seen.push(value);
            self.count[self.function.class(value) as usize] += 1;
        }
        *entry = (*entry).max(Some(at));
    }

    /// Ends a value's life, and returns the distance to its first use.
    fn define(&mut self, value: Value) -> u32 {
        let distance = self.distance(value);
        if self.used_at[value.index()].take().is_some() {
            self.count[self.function.class(value) as usize] -= 1;
        }
        distance
    }
}
