//! The calls that have not returned, for backtraces and profiles.
//!
//! This walk changes nothing, allocates nothing and trusts no word of the stack, so it can run in a
//! signal handler. It ends at the first word that is no return address.

use super::frames::Saved;
use super::program::Maps;
use super::segments::Boundary;
use super::{stack, state};

/// Return addresses into generated code, newest first: those on the stack, those of the frames
/// that a continuation has moved to the heap, and then the same for each call from C.
#[derive(Clone)]
pub(super) struct Calls {
    maps: Maps,
    /// Where the next return address lies.
    slot: *mut usize,
    /// That of the segment which has `slot`.
    boundary: *mut Boundary,
    /// The frames that follow the segment's.
    saved: Saved,
    /// The latest return address on the stack, and the words of its frame.
    latest: (u32, u32),
}

impl Calls {
    /// Starts with the return address in `slot`.
    ///
    /// # Safety
    ///
    /// The slot must be in the newest segment, and the program must not run during the walk.
    pub unsafe fn from(slot: *mut usize, maps: Maps) -> Self {
        // SAFETY: the state block describes the newest segment.
        let (base, callers) = unsafe { ((*state()).stack_base, (*state()).callers) };
        Self {
            maps,
            slot,
            boundary: base as *mut Boundary,
            saved: Saved(callers),
            latest: (u32::MAX, 0),
        }
    }

    /// Skips the frames that the newest segment has in the heap.
    pub fn without_saved(self) -> Self {
        Self { saved: Saved::NONE, ..self }
    }

    /// Where the next return address on the stack lies.
    pub fn slot(&self) -> *mut usize {
        self.slot
    }

    /// Starts as if the newest segment had no frames on the stack.
    ///
    /// # Safety
    ///
    /// The program must not run during the walk.
    pub unsafe fn from_heap(maps: Maps) -> Self {
        // SAFETY: this is the last slot of the newest segment.
        unsafe { Self::from(Boundary::last_slot((*state()).stack_base as *mut Boundary), maps) }
    }

    /// Passes over all but the oldest `words` of this segment, and says whether there were more.
    ///
    /// Nothing points to a frame there, so this tries each word until it finds one from which the
    /// frames lead exactly to the boundary.
    pub fn skip_to_oldest(&mut self, words: usize) -> bool {
        let last = Boundary::last_slot(self.boundary);
        let leads_to_last = |&first: &*mut usize| {
            let mut trial = Self { slot: first, ..self.clone() };
            while trial.slot < last && trial.next().is_some() {}
            trial.slot == last
        };
        let is_deeper = self.slot < last.wrapping_sub(words);
        if is_deeper {
            let mut candidates = (1..=words).rev().map(|height| last.wrapping_sub(height));
            self.slot = candidates.find(leads_to_last).unwrap_or(last);
        }
        is_deeper
    }
}

impl Iterator for Calls {
    type Item = u32;

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        // SAFETY: the slot lies below its boundary, and each boundary describes the segment before.
        unsafe {
            while Boundary::above(self.slot) == self.boundary {
                if let Some(address) = self.saved.next() {
                    return Some(address);
                }
                let Boundary { older, callers, foreign_call, .. } = *self.boundary;
                if foreign_call.is_null() {
                    return None;
                }
                (self.slot, self.boundary, self.saved) = (foreign_call, older, Saved(callers));
            }
            if Boundary::above(self.slot) > self.boundary {
                return None;
            }
            let address = i32::try_from(stack::return_address(self.slot)).ok()? as u32;
            // A deep stack is mostly one function calling itself.
            if self.latest.0 != address {
                self.latest = (address, self.maps.frame_words(address)?);
            }
            self.slot = self.slot.wrapping_add(1 + self.latest.1 as usize);
            Some(address)
        }
    }
}
