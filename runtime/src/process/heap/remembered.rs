//! The old slots that may hold young pointers.
//!
//! The write barrier appends slot addresses to a small buffer. It cannot collect when that is full,
//! not being a safepoint, so the addresses move to a list of runs. A loop that fills a huge array
//! then costs next to nothing.
//!
//! The list has a limit, which is part of the heap's budget. At half of it, the next heap check
//! fails. If the program stores on without one, the list is given up, and the next collection is a
//! major one, which needs none. The limit grows with the cost of that.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::mem::{self, MaybeUninit};
use core::ops::Range;
use core::slice;

use flint_abi::State;

use super::copy::prefetch;
use crate::process::workers;

const BUFFER_SLOTS: usize = 1024;

/// How many runs ahead a collection fetches the slots. They may lie anywhere.
pub(super) const LOOKAHEAD: usize = 16;

pub(in crate::process) struct RememberedSet {
    state: *mut State,
    buffer: Box<[MaybeUninit<usize>]>,
    runs: Runs,
}

impl RememberedSet {
    pub fn new(state: *mut State, limit_bytes: usize) -> Self {
        let mut buffer = Box::new_uninit_slice(BUFFER_SLOTS);
        let Range { start, end } = buffer.as_mut_ptr_range();
        // SAFETY: the program has not started.
        unsafe {
            (*state).remembered_next = start as usize;
            (*state).remembered_end = end as usize;
        }
        let mut set = Self { state, buffer, runs: Runs::default() };
        set.reset(limit_bytes);
        set
    }

    #[inline]
    pub fn insert(&mut self, slot: usize) {
        self.runs.insert(slot);
        self.collect_soon_if_full();
    }

    /// Makes room in the barrier's buffer.
    pub fn drain_buffer(&mut self) {
        take_buffered(self.state, &mut self.buffer).iter().for_each(|&slot| self.runs.insert(slot));
        self.collect_soon_if_full();
    }

    #[inline]
    fn collect_soon_if_full(&self) {
        if !self.is_complete() || 2 * self.runs.list.len() > self.runs.limit {
            // SAFETY: a lower limit only makes the next heap check fail.
            unsafe { workers::interrupt(self.state) };
        }
    }

    /// Whether it has every slot, so that a minor collection is possible.
    pub fn is_complete(&self) -> bool {
        !self.runs.is_given_up
    }

    /// The slots, some of them one by one, and some in runs.
    pub(super) fn take(&mut self) -> (&[usize], &[Run]) {
        (take_buffered(self.state, &mut self.buffer), &self.runs.list)
    }

    /// Gives up a set that may be half changed, and so cannot even be dropped.
    pub fn abandon(&mut self) {
        mem::forget(mem::replace(&mut self.runs, Runs { is_given_up: true, ..Runs::default() }));
        take_buffered(self.state, &mut self.buffer);
    }

    /// Calls `visit` on each slot at least once.
    #[inline(always)]
    pub fn for_each(&mut self, mut visit: impl FnMut(*mut usize)) {
        take_buffered(self.state, &mut self.buffer)
            .iter()
            .for_each(|&slot| visit(slot as *mut usize));
        for (index, run) in self.runs.list.iter().enumerate() {
            if let Some(later) = self.runs.list.get(index + LOOKAHEAD) {
                prefetch(later.start());
            }
            (run.start()..run.end()).step_by(8).for_each(|slot| visit(slot as *mut usize));
        }
    }

    /// The bytes of its list.
    pub fn size(&self) -> usize {
        size_of_val(&self.runs.list[..])
    }

    /// Drops the slots of an object that is being freed.
    pub fn forget(&mut self, object: Range<usize>) {
        self.drain_buffer();
        self.runs.list.retain(|run| !object.contains(&run.start()));
    }

    /// Empties the set, and says how much memory it may take until the next collection.
    pub fn reset(&mut self, limit_bytes: usize) {
        take_buffered(self.state, &mut self.buffer);
        self.runs.reset(limit_bytes / size_of::<Run>());
    }
}

fn take_buffered(state: *mut State, buffer: &mut [MaybeUninit<usize>]) -> &[usize] {
    let start = buffer.as_mut_ptr().cast::<usize>();
    // SAFETY: the barrier has filled the buffer up to its pointer.
    unsafe {
        let end = mem::replace(&mut (*state).remembered_next, start as usize);
        slice::from_raw_parts(start, (end - start as usize) / 8)
    }
}

/// Consecutive words: the address of the first, and in the high bits how many they are. Linux gives
/// a process no address of more than 47 bits unless it asks for one.
#[derive(Clone, Copy)]
pub(super) struct Run(usize);

impl Run {
    const ONE_WORD: usize = 1 << 48;

    pub fn start(self) -> usize {
        self.0 % Self::ONE_WORD
    }

    pub fn end(self) -> usize {
        self.start() + 8 * (self.0 / Self::ONE_WORD)
    }

    /// The run with one more word, if that adjoins it and there is room.
    #[inline(always)]
    fn with(self, slot: usize) -> Option<Self> {
        let longer = self.0.checked_add(Self::ONE_WORD)?;
        if slot == self.end() {
            return Some(Self(longer));
        }
        (slot + 8 == self.start()).then(|| Self(longer - 8))
    }
}

#[derive(Default)]
struct Runs {
    list: Vec<Run>,
    /// The most runs that the list may have room for.
    limit: usize,
    is_given_up: bool,
}

impl Runs {
    #[inline(always)]
    fn insert(&mut self, slot: usize) {
        if let Some(last) = self.list.last_mut()
            && let Some(longer) = last.with(slot)
        {
            *last = longer;
        } else if self.list.len() < self.list.capacity() || self.grow() {
            self.list.push(Run(slot + Run::ONE_WORD));
        }
    }

    #[cold]
    fn grow(&mut self) -> bool {
        let more = self.list.len().max(BUFFER_SLOTS).min(self.limit - self.list.len());
        self.is_given_up =
            self.is_given_up || more == 0 || self.list.try_reserve_exact(more).is_err();
        !self.is_given_up
    }

    fn reset(&mut self, limit: usize) {
        self.list.clear();
        self.list.shrink_to(limit);
        (self.limit, self.is_given_up) = (limit, false);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs(limit: usize, words: impl IntoIterator<Item = usize>) -> Runs {
        let mut runs = Runs { limit, ..Runs::default() };
        words.into_iter().for_each(|word| runs.insert(8 * word));
        runs
    }

    fn extents(runs: &Runs) -> Vec<Range<usize>> {
        runs.list.iter().map(|run| run.start() / 8..run.end() / 8).collect()
    }

    #[test]
    fn filling_an_array_in_either_direction_takes_few_runs() {
        let filled = runs(10, (1000..2000).chain((0..1000).rev()).chain(5000..105_000));
        assert_eq!(extents(&filled), [0..2000, 5000..70_535, 70_535..105_000]);
        assert!(!filled.is_given_up);
    }

    #[test]
    fn scattered_stores_stay_within_the_limit() {
        assert!(!runs(3000, (0..3000).map(|store| 2 * store)).is_given_up);
        let mut scattered = runs(3000, (0..3001).map(|store| 2 * store));
        assert!(scattered.is_given_up && scattered.list.capacity() == 3000);
        scattered.reset(100);
        assert!(!scattered.is_given_up && scattered.list.capacity() <= 100);
    }
}
