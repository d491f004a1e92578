//! Memory that a collection copies objects into.

use core::ops::Range;

use super::{copy, poison};
use crate::process::mapping::{HUGE_PAGE, Mapping};

/// A space that is expected to hold this much asks for huge pages. In a smaller one, the rounding
/// would be too large a share.
const HUGE_PAGES_FROM: usize = 2 * HUGE_PAGE;

/// An excess of up to this much is not worth the system calls to return.
const TOLERATED_EXCESS: usize = 4 * HUGE_PAGE;

/// Objects that lie end to end. A program that never collects never maps one.
#[derive(Default)]
pub(super) struct Space {
    memory: Option<Mapping>,
    used: usize,
}

impl Space {
    pub fn used(&self) -> usize {
        self.used
    }

    /// The address at which the next object goes.
    pub fn top(&self) -> usize {
        self.memory.as_ref().map_or(0, Mapping::start) + self.used
    }

    pub fn has_room_for(&self, bytes: usize) -> bool {
        self.used + bytes + copy::OVERRUN_BYTES <= self.memory.as_ref().map_or(0, Mapping::bytes)
    }

    /// Notes that objects now lie up to `top`.
    pub fn fill_to(&mut self, top: usize) {
        self.used += top - self.top();
    }

    /// Gives an empty space room for `bytes`, of which about `expected` will be used. It may move,
    /// with the pages that it has. Says whether there was memory.
    pub fn reserve(&mut self, bytes: usize, expected: usize) -> bool {
        debug_assert_eq!(self.used, 0);
        if self.has_room_for(bytes) {
            return true;
        }
        let size = whole_huge_pages(bytes);
        self.memory = self.memory.take().map_or_else(|| Mapping::new(size), |it| it.regrow(size));
        if let Some(memory) = self.memory.as_ref().filter(|_| expected >= HUGE_PAGES_FROM) {
            memory.prefer_huge_pages(memory.start(), memory.end());
        }
        self.has_room_for(bytes)
    }

    /// Returns memory, if the space has far more than `bytes`.
    pub fn shrink_towards(&mut self, bytes: usize) {
        let keep = bytes + bytes / 8;
        if self.has_room_for(keep + TOLERATED_EXCESS) {
            self.release_beyond(keep);
        }
    }

    /// Returns the memory after the first `bytes`, in which all the objects must lie.
    pub fn release_beyond(&mut self, bytes: usize) {
        if let Some(memory) = &mut self.memory {
            memory.truncate(whole_huge_pages(bytes));
        }
    }

    /// Forgets the objects. If any of the memory is `lent`, the space gives up its mapping.
    ///
    /// # Safety
    ///
    /// None may be live.
    pub unsafe fn clear(&mut self, stress: bool, lent: &[Range<usize>]) -> Option<Mapping> {
        let given_up =
            self.memory.take_if(|memory| lent.iter().any(|it| memory.contains(it.start)));
        if let Some(memory) = &given_up {
            let starts = [memory.start()].into_iter().chain(lent.iter().map(|it| it.end));
            let ends = lent.iter().map(|it| it.start).chain([memory.end()]);
            starts.zip(ends).for_each(|(start, end)| memory.release(start, end));
        } else if stress && self.used > 0 {
            // SAFETY: the objects are dead.
            unsafe { poison(self.top() - self.used, self.top()) };
        }
        self.used = 0;
        given_up
    }
}

/// The kernel aligns a mapping of such a size, so that moving it splits no huge page.
fn whole_huge_pages(bytes: usize) -> usize {
    (bytes + copy::OVERRUN_BYTES).next_multiple_of(HUGE_PAGE)
}
