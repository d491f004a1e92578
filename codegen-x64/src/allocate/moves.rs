//! Turns moves that must happen at once into a sequence.

use smallvec::SmallVec;

use super::{Location, Step};
use crate::machine::Value;
use crate::register::{Class, REAL_SCRATCH, SCRATCH};

#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub(super) to: Location,
    pub(super) from: Location,
}

/// Appends steps with the effect of all of `moves` at once, and empties it. No two may have the same
/// destination.
///
/// A move is ready once nothing is left to read its destination. When none is, the rest are cycles,
/// and a scratch register opens one. A move from slot to slot goes through the real scratch
/// register, so only a cycle without slots may be opened with that one.
pub(super) fn sequence(moves: &mut Vec<Move>, steps: &mut Vec<Step>) {
    moves.retain(|m| m.to != m.from);
    moves.sort_unstable_by_key(|m| key(m.to));
    let writer = |location| moves.binary_search_by_key(&key(location), |m| key(m.to)).ok();
    // For each move, the one that overwrites its source, and how many must come before it.
    let blocks: SmallVec<[_; 16]> = moves.iter().map(|m| writer(m.from)).collect();
    let mut readers: SmallVec<[_; 16]> = SmallVec::from_elem(0_u32, moves.len());
    blocks.iter().flatten().for_each(|&blocked| readers[blocked] += 1);

    const DONE: u32 = u32::MAX;
    for first in 0..moves.len() {
        let mut next = Some(first);
        while let Some(ready) = next.filter(|&index| readers[index] == 0) {
            readers[ready] = DONE;
            steps.push(Step::Move { to: moves[ready].to, from: moves[ready].from });
            next = blocks[ready];
            next.into_iter().for_each(|blocked| readers[blocked] -= 1);
        }
    }
    for first in 0..moves.len() {
        if readers[first] == DONE {
            continue;
        }
        let rest =
            || std::iter::successors(blocks[first], |&i| blocks[i]).take_while(|&i| i != first);
        let is_real = |index: usize| matches!(moves[index].to, Location::Register(r) if r.class() == Class::Real);
        let all_real = is_real(first) && rest().all(is_real);
        let scratch = Location::Register(if all_real { REAL_SCRATCH } else { SCRATCH });
        steps.push(Step::Move { to: scratch, from: moves[first].from });
        for index in rest() {
            readers[index] = DONE;
            steps.push(Step::Move { to: moves[index].to, from: moves[index].from });
        }
        steps.push(Step::Move { to: moves[first].to, from: scratch });
    }
    moves.clear();
}

/// Orders the locations that can be written. All others are alike.
fn key(location: Location) -> (usize, Value) {
    match location {
        Location::Register(register) => (register.index(), Value::default()),
        Location::Slot(value) => (usize::MAX - 1, value),
        Location::Constant(_) | Location::Code(_) | Location::Memory(_) => {
            (usize::MAX, Value::default())
        }
    }
}
