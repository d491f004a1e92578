//! Turns moves that must happen at once into a sequence.

use smallvec::SmallVec;

use super::{Location, Step};
use crate::machine::{Kind, Value};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Move {
    pub(crate) to: Location,
    pub(crate) from: Location,
    pub(crate) kind: Kind,
}

/// Appends steps with the effect of all of `moves` at once, and empties it. No two may have the same
/// destination.
///
/// A move is ready once nothing is left to read its destination. When none is, the rest are cycles,
/// and the scratch register of its class opens one. A move from slot to slot goes through that of the
/// other class.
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
            steps.push(Step::Move(moves[ready]));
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
        let scratch = Location::Register(moves[first].kind.class().scratch());
        steps.push(Step::Move(Move { to: scratch, ..moves[first] }));
        for index in rest() {
            readers[index] = DONE;
            steps.push(Step::Move(moves[index]));
        }
        steps.push(Step::Move(Move { from: scratch, ..moves[first] }));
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
