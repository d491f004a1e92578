//! Frees what the compiler has proved dead, without a collection. [The contract](flint_abi#regions)
//! has the code that comes here.
//!
//! What is in a region is an ordinary young object or large sequence, which a collection treats as
//! it does any other. So a region holds no roots and cannot delay freeing. This file only keeps the
//! lists by which the end of a region finds its objects sooner.
//!
//! - The *stack* has the large sequences that were put in a region by name. Code pops it by lowering
//!   a number, and their memory is taken back when some is next wanted.
//! - The *clock* counts the bytes of all other allocations, and the *births* say which of those were
//!   large. The end of a total region turns it back.
//!
//! A program that has several workers leaves everything to the collector.

use alloc::vec::Vec;
use core::sync::atomic::Ordering::Relaxed;

use flint_abi::Header;

use super::{Heap, LARGE_BYTES, allocate_large, allocate_sequence, get, large, local, remembered};
use crate::options::Options;
use crate::process::sequence::{Sequence, element_of};
use crate::process::{state, system};

/// Less than this is left to the nursery, which is in the cache and costs no call.
const THRESHOLD: usize = 32 << 10;

/// So many bytes that regions are likely to free, beside a few single sequences, do not hasten a
/// collection. Some may be dead already, so this bounds the delay.
const EXCUSED_BYTES: usize = 32 << 20;

/// No more than one part in this many of the heap's budget is excused.
const BUDGET_SHARE: usize = 8;

#[derive(Default)]
pub(super) struct Regions {
    /// Each with its height, which [`State::region_top`](flint_abi::State::region_top) exceeds until
    /// it is popped.
    stack: Vec<(usize, Member)>,
    stack_bytes: usize,
    births: Vec<Member>,
    /// The latest birth of a sequence that was popped, and left to the collector.
    spared: Option<usize>,
    /// The most that a region has lately freed of sequences that were allocated as ordinary ones. The
    /// next so many bytes are likely to go the same way.
    expected: usize,
    /// The bytes that have been taken back.
    freed: usize,
}

#[derive(Clone, Copy)]
struct Member {
    sequence: Sequence,
    bytes: usize,
    /// The time of its allocation.
    born: usize,
}

pub(in crate::process) unsafe extern "C" fn sequence(header: Header, length: usize) -> Sequence {
    // SAFETY: this is a safepoint.
    unsafe {
        let (element_bytes, traced) = element_of(header);
        let bytes = Sequence::total_bytes(element_bytes, length);
        // Stores into a young sequence need not be remembered, so one of pointers stays young if it can.
        let is_young =
            traced > 0 && !local().nursery.is_stressed() && bytes < LARGE_BYTES.load(Relaxed);
        if is_young || bytes < (*state()).region_threshold || length > i32::MAX as usize {
            return allocate_sequence(header, length, &mut []);
        }
        let heap = get();
        heap.pop_regions();
        // The allocation decides whether to collect before the sequence is on the stack, so until then
        // it is excused as expected. A major collection meanwhile halves that figure, and taking the
        // lesser afterwards withdraws the excuse without raising the figure again.
        let expected = heap.regions.expected;
        heap.regions.expected = expected.max(bytes);
        let sequence = allocate_large(header, length, &mut []);
        let heap = get();
        heap.regions.expected = heap.regions.expected.min(expected);
        heap.regions.push_newest();
        sequence
    }
}

pub(in crate::process) unsafe extern "C" fn adopt() {
    // SAFETY: nothing else in the runtime is running.
    let heap = unsafe { get() };
    heap.pop_regions();
    let bytes = heap.regions.push_newest();
    heap.regions.expected = heap.regions.expected.max(bytes);
}

pub(in crate::process) unsafe extern "C" fn end_total(begun: usize) {
    // SAFETY: the trampoline has stored the allocation pointer, and all that is newer is dead.
    unsafe {
        let heap = get();
        heap.pop_regions();
        let first = heap.regions.births.partition_point(|birth| birth.born < begun);
        let born = &heap.regions.births[first..];
        if !heap.can_forget(born) || heap.regions.has_stray_slots(begun) {
            return;
        }
        let large: usize = born.iter().map(|birth| birth.bytes).sum();
        let largest = born.iter().map(|birth| birth.bytes).max().unwrap_or(0);
        // If there has been a collection meanwhile, this is all of the nursery.
        let young = (now() - begun - large).min(local().nursery.used());
        if young == local().nursery.used() {
            remembered().reset(heap.policy.remembered_bytes());
        }
        while let Some(birth) = heap.regions.births.pop_if(|birth| birth.born >= begun) {
            heap.free(birth);
        }
        local().nursery.give_back(young);
        heap.statistics.allocated += young;
        heap.regions.freed += young;
        heap.regions.expected = heap.regions.expected.max(large.min(largest + EXCUSED_BYTES));
        (*state()).region_clock = begun.wrapping_sub((*state()).allocation_pointer);
        (*state()).newest_large = 0;
    }
}

/// The time on the clock.
fn now() -> usize {
    // SAFETY: the trampoline has stored the allocation pointer.
    unsafe { (*state()).allocation_pointer.wrapping_add((*state()).region_clock) }
}

impl Regions {
    pub fn new(options: &Options) -> Self {
        let default = if options.stress { 1 } else { THRESHOLD };
        // SAFETY: the program has not started.
        unsafe { (*state()).region_threshold = options.region_threshold.unwrap_or(default) };
        Self::default()
    }

    /// All the bytes of the regions that have ended.
    pub fn freed(&self) -> usize {
        // SAFETY: the program is not running.
        let top = unsafe { (*state()).region_top };
        let popped = self.stack.iter().rev().take_while(|(height, _)| *height >= top);
        self.freed + popped.map(|(_, member)| member.bytes).sum::<usize>()
    }

    /// Leaves everything to the collector, through which a census learns what has died.
    pub fn turn_off(&mut self) {
        // SAFETY: the program is not running.
        unsafe { (*state()).region_threshold = usize::MAX };
    }

    /// Notes a large sequence that has just been allocated.
    pub fn note_birth(&mut self, sequence: Sequence, bytes: usize) {
        // SAFETY: the program is not running.
        unsafe {
            if (*state()).region_threshold != usize::MAX {
                self.births.push(Member { sequence, bytes, born: now() });
                (*state()).region_clock = (*state()).region_clock.wrapping_add(bytes);
                (*state()).newest_large = sequence.0 as usize;
            }
        }
    }

    /// Moves the newest birth to the stack, and gives its size.
    fn push_newest(&mut self) -> usize {
        let birth = self.births.pop().expect("a large sequence has just been allocated");
        // SAFETY: the program is not running.
        unsafe {
            self.stack.push(((*state()).region_top, birth));
            (*state()).region_top += 1;
            (*state()).region_clock = (*state()).region_clock.wrapping_sub(birth.bytes);
            (*state()).newest_large = 0;
        }
        self.stack_bytes += birth.bytes;
        birth.bytes
    }

    /// Whether a sequence that is not among the births may have been given pointers since a time, which
    /// a minor collection would follow though it is dead.
    fn has_stray_slots(&self, since: usize) -> bool {
        let mut newer = self.stack.iter().rev().take_while(|(_, member)| member.born >= since);
        self.spared >= Some(since) || newer.any(|(_, member)| member.holds_pointers())
    }

    /// Drops the sequences that a major collection is about to free.
    ///
    /// # Safety
    ///
    /// The copy must be finished, with the marks still in place.
    pub unsafe fn mend(&mut self) {
        // SAFETY: every member is a large sequence.
        unsafe {
            let newest = Sequence((*state()).newest_large as *mut usize);
            if !newest.0.is_null() && !large::is_marked(newest) {
                (*state()).newest_large = 0;
            }
            self.births.retain(|member| large::is_marked(member.sequence));
            self.stack.retain(|(_, member)| large::is_marked(member.sequence));
        }
        self.stack_bytes = self.stack.iter().map(|(_, member)| member.bytes).sum();
        (self.expected, self.spared) = (self.expected / 2, None);
    }
}

impl Heap {
    /// The size of the old generation with so many more bytes, less what regions are likely to free.
    pub(super) fn bytes_for_collector(&mut self, more: usize) -> usize {
        self.pop_regions();
        let Regions { stack, stack_bytes, expected, .. } = &self.regions;
        let newest: usize = stack.iter().rev().take(2).map(|(_, member)| member.bytes).sum();
        let excused = (newest + EXCUSED_BYTES).min(*stack_bytes) + expected;
        let excused = excused.min(self.policy.budget() / BUDGET_SHARE);
        self.old_bytes() + more - excused.min(self.large.bytes() + more)
    }

    /// Frees the sequences of the regions that have ended.
    fn pop_regions(&mut self) {
        // SAFETY: the program is not running.
        let top = unsafe { (*state()).region_top };
        while let Some((_, member)) = self.regions.stack.pop_if(|(height, _)| *height >= top) {
            self.regions.stack_bytes -= member.bytes;
            if self.can_forget(&[member]) {
                self.free(member);
            } else {
                self.regions.spared = self.regions.spared.max(Some(member.born));
            }
        }
    }

    /// Whether taking their slots out of the remembered set costs less than they took to fill.
    fn can_forget(&self, members: &[Member]) -> bool {
        // SAFETY: the program is not running.
        let size = unsafe { remembered() }.size();
        members.iter().all(|it| !it.holds_pointers() || size <= it.bytes)
    }

    fn free(&mut self, member: Member) {
        let start = member.sequence.0 as usize;
        if member.holds_pointers() {
            // SAFETY: the program is not running.
            unsafe { remembered() }.forget(start..start + member.bytes);
        }
        system::preserving_errno(|| self.large.free(member.sequence, self.stress));
        self.regions.freed += member.bytes;
    }
}

impl Member {
    fn holds_pointers(self) -> bool {
        // SAFETY: the sequence has not been freed.
        unsafe { self.sequence.element().1 > 0 }
    }
}
