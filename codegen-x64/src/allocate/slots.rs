//! Packs the slots of spilled values into a small frame.
//!
//! A slot matters from the first store into it until its value was last live, counted in the order
//! in which the allocator visits instructions. No earlier point can rely on the slot, not even by
//! way of a back edge: a loop header's state is chosen before its loop is visited, and the back edge
//! conforms to it. Values whose intervals are disjoint share a slot, if they are of one size. Resident values have words of their
//! own, at the top of the frame.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::resident::Resident;
use crate::machine::{Function, Kind, Value};

pub(super) struct Slots {
    intervals: Vec<Interval>,
    stored: Vec<Value>,
}

#[derive(Clone, Copy)]
struct Interval {
    start: u32,
    end: u32,
}

const NEVER: u32 = u32::MAX;

impl Slots {
    pub(super) fn new(values: usize) -> Self {
        Self { intervals: vec![Interval { start: NEVER, end: 0 }; values], stored: Vec::new() }
    }

    pub(super) fn stored_at(&mut self, value: Value, position: u32) {
        let interval = &mut self.intervals[value.index()];
        if interval.start == NEVER {
            self.stored.push(value);
        }
        interval.start = interval.start.min(position);
        self.live_at(value, position);
    }

    pub(super) fn live_at(&mut self, value: Value, position: u32) {
        let interval = &mut self.intervals[value.index()];
        interval.end = interval.end.max(position);
    }

    /// Returns the word of the frame for each value that has a slot, and the size of the frame.
    pub(super) fn pack(mut self, function: &Function, resident: &Resident) -> (Vec<u32>, u32) {
        self.stored.sort_by_key(|value| self.intervals[value.index()].start);
        let mut words = vec![NEVER; self.intervals.len()];
        let mut frame_words = 0;
        let mut pools: [(BinaryHeap<_>, BinaryHeap<_>); 2] = Default::default();
        for &value in self.stored.iter().filter(|&&value| !resident.contains(value)) {
            let (Interval { start, end }, kind) =
                (self.intervals[value.index()], function.kind(value));
            let (busy, free) = &mut pools[usize::from(kind == Kind::Vector)];
            while let Some(&Reverse((until, word))) = busy.peek()
                && until < start
            {
                busy.pop();
                free.push(Reverse(word));
            }
            let Reverse(word) = free.pop().unwrap_or(Reverse(frame_words));
            frame_words = frame_words.max(word + kind.words());
            words[value.index()] = word;
            busy.push(Reverse((end, word)));
        }
        frame_words += resident.count();
        for value in self.stored {
            if let Some(number) = resident.number(value) {
                words[value.index()] = frame_words - 1 - number;
            }
        }
        (words, frame_words)
    }
}
