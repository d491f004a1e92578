//! The old slots that may hold young pointers.
//!
//! The write barrier appends slot addresses to a small buffer. It cannot collect when that is full,
//! not being a safepoint, so the addresses move to a list of runs. A loop that fills a huge array
//! then costs one run, and one that keeps storing to the same slots costs no more than they number.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::mem::{self, MaybeUninit};
use core::ops::Range;
use core::slice;

use crate::process::state;

const BUFFER_SLOTS: usize = 4096;

pub(super) struct RememberedSet {
    buffer: Box<[MaybeUninit<usize>]>,
    runs: Runs,
}

impl RememberedSet {
    pub fn new() -> Self {
        let mut buffer = Box::new_uninit_slice(BUFFER_SLOTS);
        let Range { start, end } = buffer.as_mut_ptr_range();
        // SAFETY: the program has not started.
        unsafe {
            (*state()).remembered_next = start as usize;
            (*state()).remembered_end = end as usize;
        }
        Self { buffer, runs: Runs::default() }
    }

    #[inline]
    pub fn insert(&mut self, slot: usize) {
        self.runs.insert(slot);
    }

    /// Makes room in the barrier's buffer.
    pub fn drain_buffer(&mut self) {
        take_buffered(&mut self.buffer).iter().for_each(|&slot| self.runs.insert(slot));
    }

    /// Empties the set, calling `visit` on each slot at least once.
    #[inline(always)]
    pub fn drain(&mut self, mut visit: impl FnMut(*mut usize)) {
        for &slot in take_buffered(&mut self.buffer) {
            visit(slot as *mut usize);
        }
        for run in mem::take(&mut self.runs).runs {
            run.step_by(8).for_each(|slot| visit(slot as *mut usize));
        }
    }
}

fn take_buffered(buffer: &mut [MaybeUninit<usize>]) -> &[usize] {
    let start = buffer.as_mut_ptr().cast::<usize>();
    // SAFETY: the barrier has filled the buffer up to its pointer.
    unsafe {
        let end = mem::replace(&mut (*state()).remembered_next, start as usize);
        slice::from_raw_parts(start, (end - start as usize) / 8)
    }
}

/// Ranges of addresses of words.
#[derive(Default)]
struct Runs {
    runs: Vec<Range<usize>>,
    /// How many words the last merge left.
    covered: usize,
    /// How many have been inserted since.
    inserted: usize,
}

impl Runs {
    /// Merging sorts, which is worth it only for this many words, and again after as many more.
    const MERGE_WORDS: usize = 1 << 20;

    #[inline]
    fn insert(&mut self, slot: usize) {
        match self.runs.last_mut() {
            Some(last) if last.end == slot => last.end += 8,
            Some(last) if last.start == slot + 8 => last.start = slot,
            _ => self.runs.push(slot..slot + 8),
        }
        self.inserted += 1;
        if self.inserted > Self::MERGE_WORDS.max(self.covered) {
            self.merge();
        }
    }

    #[cold]
    fn merge(&mut self) {
        self.runs.sort_unstable_by_key(|run| run.start);
        self.runs.dedup_by(|next, run| {
            let touches = next.start <= run.end;
            if touches {
                run.end = run.end.max(next.end);
            }
            touches
        });
        self.covered = self.runs.iter().map(|run| run.len() / 8).sum();
        self.inserted = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filling_an_array_in_either_direction_is_one_run() {
        let mut runs = Runs::default();
        (1000..2000).chain((0..1000).rev()).for_each(|word| runs.insert(8 * word));
        assert_eq!((runs.runs.len(), &runs.runs[0]), (1, &(0..16_000)));
    }

    #[test]
    fn repeated_stores_take_bounded_space_and_lose_no_slot() {
        let mut runs = Runs::default();
        (0..3 * Runs::MERGE_WORDS).for_each(|store| runs.insert(800 * (store % 3)));
        assert!(runs.runs.len() <= Runs::MERGE_WORDS + 3);
        runs.merge();
        assert_eq!(runs.runs, [0..8, 800..808, 1600..1608]);
    }
}
