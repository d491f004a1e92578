//! The order in which top-level code runs.
//!
//! The *spine* is the chain of continuations, outside all loops, that dominate the call of the next
//! chunk, followed by that chunk's spine. Each takes two ticks: one for its statements, and one for
//! its transfer and whatever runs before the next. Any other continuation has the time of the
//! latest tick that can lead to it. So time never goes back, and once a spine continuation has run
//! its statements, nothing with that time or an earlier one runs again.

use crate::flow::{Dominators, Predecessors};
use crate::graph::{self, Lists};
use crate::{Callee, Continuation, ContinuationId, Function, FunctionId, Program, id, position};

pub(super) type Time = u32;

/// When a continuation of top-level code runs.
#[derive(Clone, Copy, Default)]
pub(super) struct Moment {
    pub statements: Time,
    pub transfer: Time,
    pub in_loop: bool,
}

pub(super) struct Timeline {
    /// For each chunk, the moment of each continuation. Other functions have none.
    moments: Vec<Vec<Moment>>,
    /// Entry `n` runs its statements at time `2n`.
    spine: Vec<(FunctionId, ContinuationId)>,
}

impl Timeline {
    pub fn new(program: &Program) -> Self {
        let mut timeline =
            Self { moments: vec![Vec::new(); program.functions.len()], spine: Vec::new() };
        if !program[program.main].top_level {
            return timeline;
        }
        let mut next = Some(program.main);
        while let Some(chunk) = next {
            next = timeline.extend_spine(program, chunk);
        }
        let mut pending = vec![(program.main, 0)];
        while let Some((chunk, start)) = pending.pop() {
            timeline.spread(program, chunk, start, &mut pending);
        }
        timeline
    }

    /// Adds one chunk's part of the spine, and gives the chunk in which it goes on.
    fn extend_spine(&mut self, program: &Program, chunk: FunctionId) -> Option<FunctionId> {
        let function = &program[chunk];
        let dominators = Dominators::new(&Predecessors::new(function));
        let mut depths = vec![0; function.continuations.len()];
        for label in function.labels() {
            depths[position(label)] =
                dominators.parent(label).map_or(0, |up| depths[position(up)] + 1);
        }
        // The chunk that is called after the fewest tests is the main one: a handler comes later.
        let goal = function.labels().max_by_key(|&label| {
            let depth = depths[position(label)];
            called_chunk(program, &function[label]).map_or((false, depth), |_| (true, -depth))
        })?;
        let mut chain: Vec<_> =
            std::iter::successors(Some(goal), |&up| dominators.parent(up)).collect();
        chain.reverse();
        let moments = self.moments_of(function, chunk);
        chain.retain(|&label| !moments[position(label)].in_loop);
        for label in chain {
            let statements = 2 * self.spine.len() as Time;
            self.moments[position(chunk)][position(label)] =
                Moment { statements, transfer: statements + 1, in_loop: false };
            self.spine.push((chunk, label));
        }
        called_chunk(program, &function[goal])
    }

    fn moments_of(&mut self, function: &Function, chunk: FunctionId) -> &mut [Moment] {
        let moments = &mut self.moments[position(chunk)];
        if moments.is_empty() {
            moments.resize(function.continuations.len(), Moment::default());
            let successors = Lists::group(moments.len(), &function.edges());
            for members in graph::components(&successors) {
                let in_loop =
                    members.len() > 1 || successors.of(members[0] as usize).contains(&members[0]);
                members.iter().for_each(|&member| moments[member as usize].in_loop = in_loop);
            }
        }
        moments
    }

    /// Gives a time to each continuation off the spine.
    fn spread(
        &mut self,
        program: &Program,
        chunk: FunctionId,
        start: Time,
        pending: &mut Vec<(FunctionId, Time)>,
    ) {
        let function = &program[chunk];
        let end = 2 * self.spine.len() as Time;
        let moments = self.moments_of(function, chunk);
        let successors = Lists::group(moments.len(), &function.edges());
        let mut earliest = vec![start; moments.len()];
        for members in graph::components(&successors).iter().rev() {
            let time = members.iter().fold(0, |time, &member| earliest[member as usize].max(time));
            for member in members.iter().map(|&member| member as usize) {
                let moment = &mut moments[member];
                let on_spine = moment.transfer > moment.statements;
                if !on_spine {
                    (moment.statements, moment.transfer) = (time, time);
                }
                let mut after = moment.transfer;
                if let Some(callee) = called_chunk(program, &function[id::<Continuation>(member)]) {
                    pending.push((callee, after));
                    after = if on_spine { end } else { after };
                }
                for &next in successors.of(member) {
                    earliest[next as usize] = earliest[next as usize].max(after);
                }
            }
        }
    }

    /// The moment of each continuation of a chunk, or nothing for any other function.
    pub fn moments(&self, function: FunctionId) -> &[Moment] {
        &self.moments[position(function)]
    }

    /// The first continuation after whose statements `time` is over, if there is one.
    pub fn site_after(&self, time: Time) -> Option<(FunctionId, ContinuationId)> {
        self.spine.get(time.div_ceil(2) as usize).copied()
    }
}

fn called_chunk(program: &Program, continuation: &Continuation) -> Option<FunctionId> {
    match continuation.transfer.call()?.callee {
        Callee::Known(callee) if program[callee].top_level => Some(callee),
        _ => None,
    }
}
