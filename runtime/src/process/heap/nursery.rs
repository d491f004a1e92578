//! The memory in which generated code allocates. Its pointer and limit live in the state block.

use flint_abi::{ALLOCATION_SLACK, ARGUMENTS, NURSERY_BASE};

use super::{copy, poison};
use crate::process::mapping::{HUGE_PAGE, Mapping, PAGE};
use crate::process::state;

const BASE: usize = NURSERY_BASE as usize;

/// The area for arguments lies just below the nursery, and shares its mapping.
const ARGUMENT_BYTES: usize = (NURSERY_BASE - ARGUMENTS) as usize;

pub(super) struct Nursery {
    memory: Mapping,
    /// Where allocation resumed after the last collection.
    start: usize,
    /// The allocation limit, unless a profile has lowered it.
    limit: usize,
    stress: bool,
}

impl Nursery {
    pub fn new(bytes: usize, stress: bool) -> Option<Self> {
        let memory = Mapping::at(ARGUMENTS as usize, mapped_bytes(bytes))?;
        let mut nursery = Self { memory, start: BASE, limit: 0, stress };
        nursery.open(BASE, bytes);
        Some(nursery)
    }

    pub fn used(&self) -> usize {
        // SAFETY: the trampoline has stored the allocation pointer.
        unsafe { (*state()).allocation_pointer - self.start }
    }

    #[inline(always)]
    pub fn has_room_for(&self, bytes: usize) -> bool {
        // SAFETY: the trampoline has stored the allocation pointer.
        unsafe { (*state()).allocation_pointer + bytes <= (*state()).allocation_limit }
    }

    /// Whether there would be room, had the limit not been lowered.
    pub fn could_hold(&self, bytes: usize) -> bool {
        self.start + self.used() + bytes <= self.limit
    }

    /// Lowers the limit, so that it has room for at most so many more bytes.
    pub fn interrupt_after(&mut self, bytes: usize) {
        // SAFETY: the program is not running.
        unsafe { (*state()).allocation_limit = self.limit.min(self.start + self.used() + bytes) };
    }

    /// Allocates bytes for which there is room.
    #[inline(always)]
    pub fn take(&mut self, bytes: usize) -> *mut usize {
        // SAFETY: the trampoline will load the allocation pointer.
        unsafe {
            let start = (*state()).allocation_pointer;
            (*state()).allocation_pointer = start + bytes;
            start as *mut usize
        }
    }

    /// Frees the newest bytes.
    ///
    /// # Safety
    ///
    /// They must be in use, and dead.
    pub unsafe fn give_back(&mut self, bytes: usize) {
        // SAFETY: the trampoline will load the allocation pointer.
        unsafe {
            let top = (*state()).allocation_pointer;
            (*state()).allocation_pointer = top - bytes;
            if self.stress {
                poison(top - bytes, top);
            }
        }
    }

    /// Empties the nursery and gives it a size of `bytes`, or of `request` if that is more.
    /// Says whether there was memory for the request.
    pub fn reset(&mut self, bytes: usize, request: usize) -> bool {
        let mut bytes = bytes.max(request);
        let mapped = self.memory.bytes();
        if mapped_bytes(bytes) > mapped {
            if !self.memory.extend(mapped_bytes(bytes)) {
                bytes = mapped - ARGUMENT_BYTES - PAGE;
            } else if bytes >= HUGE_PAGE {
                self.memory.prefer_huge_pages(BASE, self.memory.end());
            }
        } else if mapped > 4 * mapped_bytes(bytes) + 4 * HUGE_PAGE {
            self.memory.truncate(mapped_bytes(bytes));
        }

        let mut start = BASE;
        if self.stress {
            // Moving on keeps a stale pointer from finding a new object where its own was.
            let top = self.start + self.used();
            // SAFETY: nothing live is left in the nursery.
            unsafe { poison(self.start, top.min(self.memory.end())) };
            if top + request <= BASE + bytes {
                start = top;
            }
        }
        self.open(start, bytes);
        request <= bytes
    }

    fn open(&mut self, start: usize, bytes: usize) {
        self.start = start;
        self.limit = if self.stress { 0 } else { BASE + bytes - ALLOCATION_SLACK as usize };
        // SAFETY: the program is not running.
        unsafe {
            let moved = (*state()).allocation_pointer.wrapping_sub(start);
            (*state()).region_clock = (*state()).region_clock.wrapping_add(moved);
            (*state()).allocation_pointer = start;
            (*state()).allocation_limit = self.limit;
        }
    }
}

/// The mapping for a nursery of this size. It has a page to spare for the copy's overrun.
fn mapped_bytes(bytes: usize) -> usize {
    const { assert!(copy::OVERRUN_BYTES <= PAGE) };
    ARGUMENT_BYTES + bytes.next_multiple_of(PAGE) + PAGE
}
