//! The memory in which one worker allocates. Its pointer and limit live in the state block.

use core::ops::Range;

use flint_abi::{ALLOCATION_SLACK, State};

use super::{copy, poison};
use crate::process::mapping::{HUGE_PAGE, Mapping, PAGE};
use crate::process::state;

pub(super) struct Nursery {
    state: *mut State,
    memory: Mapping,
    /// The end of the addresses that it may use.
    ceiling: usize,
    /// Where allocation resumed after the last collection.
    start: usize,
    /// Where it must stop.
    end: usize,
    stress: bool,
}

/// Allocates in the running worker's nursery, unless the limit forbids it.
#[inline(always)]
pub(super) fn try_to_take(bytes: usize) -> Option<*mut usize> {
    // SAFETY: the trampoline has stored the allocation pointer, and other workers only lower the limit.
    let fits = unsafe {
        (*state()).allocation_pointer + bytes
            <= (&raw const (*state()).allocation_limit).read_volatile()
    };
    fits.then(|| take(bytes))
}

/// Allocates bytes for which there is room.
#[inline(always)]
pub(super) fn take(bytes: usize) -> *mut usize {
    // SAFETY: the trampoline will load the allocation pointer.
    unsafe {
        let start = (*state()).allocation_pointer;
        (*state()).allocation_pointer = start + bytes;
        start as *mut usize
    }
}

impl Nursery {
    /// It has the addresses in `part`, and maps them as they are needed.
    pub fn new(state: *mut State, part: Range<usize>, bytes: usize, stress: bool) -> Option<Self> {
        let memory = Mapping::at(part.start, mapped_bytes(bytes))?;
        let mut nursery = Self { state, memory, ceiling: part.end, start: 0, end: 0, stress };
        nursery.open(part.start..part.start + bytes);
        Some(nursery)
    }

    pub fn is_stressed(&self) -> bool {
        self.stress
    }

    pub fn used(&self) -> usize {
        self.top() - self.start
    }

    fn top(&self) -> usize {
        // SAFETY: the trampoline has stored the allocation pointer.
        unsafe { (*self.state).allocation_pointer }
    }

    /// The allocation limit, unless it has been lowered.
    fn limit(&self) -> usize {
        if self.stress { 0 } else { self.end - ALLOCATION_SLACK as usize }
    }

    /// Whether there would be room, had the limit not been lowered.
    pub fn could_hold(&self, bytes: usize) -> bool {
        self.top() + bytes <= self.limit()
    }

    /// Lowers the limit, so that it has room for at most so many more bytes.
    pub fn interrupt_after(&mut self, bytes: usize) {
        // SAFETY: the program is not running.
        unsafe { (*self.state).allocation_limit = self.limit().min(self.top() + bytes) };
    }

    /// Counts all its memory as used.
    pub fn fill(&mut self) {
        // SAFETY: the worker is not running.
        unsafe { (*self.state).allocation_pointer = self.end };
    }

    /// Frees the newest bytes.
    ///
    /// # Safety
    ///
    /// They must be in use, and dead.
    pub unsafe fn give_back(&mut self, bytes: usize) {
        let top = self.top();
        // SAFETY: the trampoline will load the allocation pointer.
        unsafe {
            (*self.state).allocation_pointer = top - bytes;
            if self.stress {
                poison(top - bytes, top);
            }
        }
    }

    /// Empties the nursery and gives it a size of `bytes`, or of `request` if that is more. It keeps
    /// clear of the memory that is `lent`, which is in order. Says whether there is room for the request.
    pub fn reset(&mut self, bytes: usize, request: usize, lent: &[Range<usize>]) -> bool {
        let (base, top) = (self.memory.start(), self.top());
        let lent = &lent[lent.partition_point(|it| it.start < base)..];
        let lent = &lent[..lent.partition_point(|it| it.start < self.ceiling)];
        let mut room = self.widest_gap(bytes.max(request), lent);

        let (mapped, wanted) = (self.memory.bytes(), mapped_bytes(room.end - base));
        if wanted > mapped {
            if !self.memory.extend(wanted) {
                room.end = room.start.max(self.memory.end() - PAGE);
            } else if room.len() >= HUGE_PAGE {
                self.memory.prefer_huge_pages(base, self.memory.end());
            }
        } else if mapped > 4 * wanted + 4 * HUGE_PAGE && lent.is_empty() {
            self.memory.truncate(wanted);
        }

        if self.stress && lent.is_empty() {
            // Moving on keeps a stale pointer from finding a new object where its own was.
            // SAFETY: nothing live is left in the nursery.
            unsafe { poison(self.start, top.min(self.memory.end()).max(self.start)) };
            if top + request <= room.end {
                room.start = top;
            }
        }
        self.open(room.clone());
        request <= room.len()
    }

    /// The first stretch of so many bytes in which nothing is lent, or else the longest.
    fn widest_gap(&self, bytes: usize, lent: &[Range<usize>]) -> Range<usize> {
        let starts = [self.memory.start()].into_iter().chain(lent.iter().map(|it| it.end));
        let ends = lent.iter().map(|it| it.start - 8).chain([self.ceiling - PAGE]);
        let gaps = starts.zip(ends).map(|(start, end)| start..end.clamp(start, start + bytes));
        gaps.min_by_key(|gap| bytes - gap.len()).expect("there is a gap after the last loan")
    }

    fn open(&mut self, room: Range<usize>) {
        (self.start, self.end) = (room.start, room.end);
        // SAFETY: the worker is not running.
        unsafe {
            let moved = self.top().wrapping_sub(room.start);
            (*self.state).region_clock = (*self.state).region_clock.wrapping_add(moved);
            (*self.state).allocation_pointer = room.start;
            (*self.state).allocation_limit = self.limit();
        }
    }
}

/// The mapping for a nursery of this size. It has a page to spare for the copy's overrun.
fn mapped_bytes(bytes: usize) -> usize {
    const { assert!(copy::OVERRUN_BYTES <= PAGE) };
    bytes.next_multiple_of(PAGE) + PAGE
}
