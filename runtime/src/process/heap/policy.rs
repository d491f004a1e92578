//! Decides how large the nursery is and when a major collection is due. It touches no memory.
//!
//! The nursery starts small enough for the second-level cache. While more than a few percent of it
//! survives it doubles, giving objects longer to die, up to a small multiple of the live data. Only
//! a major collection can tell how much that is.
//!
//! After a major collection the old generation may grow by a *headroom* proportional to the work
//! that the collection took, which bounds the cost of each promoted byte. Both sizes shrink to fit
//! the budget, in which the old space counts twice because a major collection copies it.
//!
//! A collection is major if a minor one is expected to use up the headroom. That spares the
//! survivors a second copy. It is also major if that is expected to be much cheaper, as in a program
//! that consumes a lazy stream or a queue: one dead old cell makes all later ones look alive to a
//! minor collection.
//!
//! Each worker has a nursery of that size, and all are collected once one is full. Stopping the workers
//! has a cost of its own, so with several, a nursery starts larger.

use core::ops::Range;

use flint_abi::{NURSERY_BASE, NURSERY_SPAN};

use super::gang;
use crate::options::Options;
use crate::process::limits::{self, Limits};

const KB: usize = 1 << 10;
const MB: usize = 1 << 20;

const MINIMUM_NURSERY: usize = 256 * KB;
/// With several workers, and with more of them than cores, when each stop takes a switch of threads.
const MINIMUM_SHARED_NURSERY: usize = 512 * KB;
const MINIMUM_CROWDED_NURSERY: usize = 4 * MB;
const MAXIMUM_NURSERY: usize = 64 * MB;

/// The nursery may grow to this, and beyond it to so many times what survives.
const MODEST_NURSERY: usize = 2 * MB;
const NURSERY_PER_SURVIVING_BYTE: usize = 8;

/// Survivors of a minor collection may be dead, so it also stays within so many times the live data.
const NURSERY_PER_LIVE_BYTE: usize = 32;

/// The nursery and the remembered set each take at most one part in this many of the budget.
const BUDGET_SHARE: usize = 32;

/// The least budget, whatever is asked for. The standard streams' buffers must fit.
const MINIMUM_BUDGET: usize = MB;

/// What a major collection costs with no live data, in bytes copied.
const MAJOR_OVERHEAD: usize = 4 * KB;

/// The nursery grows if more than one part in this many survives.
const GROWTH_SURVIVAL: usize = 32;

/// It shrinks after a run of collections in each of which less than one part in this many does.
const SHRINK_SURVIVAL: usize = 128;
const SHRINK_RUN: usize = 16;

const MINIMUM_HEADROOM: usize = MB;

/// A sequence of this size is not copied. Only a major collection frees it, so the size grows with
/// the cost of one, as far as a quarter of the nursery.
const LARGE_BYTES: usize = 128 * KB;

/// A copy of so many bytes takes long enough to be worth waking a worker for.
const LONG_COPY: usize = 256 * KB;

/// The distance between return barriers, which is also the most stack that is scanned in vain.
const BARRIER_SPACING: usize = 4 * KB;

/// Under stress, one collection is major for every few, and for every so many bytes of work.
const STRESS_MINORS: usize = 3;
const STRESS_BYTES_PER_MINOR: usize = 256;

pub(super) struct Policy {
    limits: Limits,
    /// The most that the heap may take.
    budget: usize,
    /// The size of each worker's.
    nursery: usize,
    least_nursery: usize,
    nursery_is_fixed: bool,
    /// How many minor collections in a row have found almost nothing alive.
    quiet_minors: usize,
    /// What the last minor collection promoted. It fades while only major ones run.
    promoted: usize,
    /// What the last major collection found.
    live: Live,
    headroom: usize,
    /// Under stress, the number of minor collections before the next major one.
    stress_countdown: Option<usize>,
}

/// What survived a major collection, in bytes.
#[derive(Clone, Copy, Default)]
pub(super) struct Live {
    pub small: usize,
    pub large: usize,
    /// The stack, the static roots, and the large sequences that hold pointers.
    pub scanned_in_place: usize,
}

impl Live {
    /// The cost of a major collection, in bytes copied. Scanning is several times cheaper.
    fn work(self) -> usize {
        self.small + self.scanned_in_place / 2
    }
}

impl Policy {
    pub fn new(options: &Options, limits: Limits) -> Self {
        let workers = limits.workers;
        let most = part_bytes(workers) / 2;
        let fixed = options.nursery.map(|bytes| bytes.clamp(16 * KB, most));
        let affordable = (limits.heap_bytes(0).max(MINIMUM_BUDGET) / 16 / workers).max(16 * KB);
        let least_nursery = match workers {
            1 => MINIMUM_NURSERY,
            _ if workers <= limits::cores() || options.stress => MINIMUM_SHARED_NURSERY,
            _ => MINIMUM_CROWDED_NURSERY,
        };
        let least_nursery = least_nursery.min(most).min(affordable).next_multiple_of(8);
        let mut policy = Self {
            budget: 0,
            limits,
            nursery: fixed.unwrap_or(least_nursery).next_multiple_of(8),
            least_nursery,
            nursery_is_fixed: fixed.is_some() || options.stress,
            quiet_minors: 0,
            promoted: 0,
            live: Live::default(),
            headroom: 0,
            stress_countdown: options.stress.then_some(0),
        };
        policy.after_major(Live::default(), 0);
        policy
    }

    pub fn budget(&self) -> usize {
        self.budget
    }

    pub fn nursery_bytes(&self) -> usize {
        self.nursery
    }

    /// The addresses that a worker's nursery may use.
    pub fn part(&self, worker: usize) -> Range<usize> {
        let bytes = part_bytes(self.limits.workers);
        let start = NURSERY_BASE as usize + worker * bytes;
        start..start + bytes
    }

    /// The size of all the nurseries.
    fn young(&self) -> usize {
        self.limits.workers * self.nursery
    }

    /// Whether a collection that has so many new bytes to look at is likely to copy many.
    pub fn expects_long_copy(&self, is_major: bool, new: usize) -> bool {
        let expected = if is_major { self.live.work() + new } else { self.promoted.max(new / 16) };
        expected >= LONG_COPY
    }

    pub fn headroom(&self) -> usize {
        self.headroom
    }

    #[inline(always)]
    pub fn large_bytes(&self) -> usize {
        LARGE_BYTES.max((self.live.small / 8).min(self.nursery / 4))
    }

    pub fn barrier_spacing(&self) -> usize {
        if self.stress_countdown.is_some() { 64 } else { BARRIER_SPACING }
    }

    /// Whether an old generation of this size, large sequences included, should be collected.
    pub fn is_major_due(&self, old_bytes: usize) -> bool {
        old_bytes > self.live.small + self.live.large + self.headroom
            || self.stress_countdown == Some(0)
    }

    /// Whether the next collection should be major, given the size of the old generation.
    pub fn prefers_major(&self, old_bytes: usize) -> bool {
        self.is_major_due(old_bytes + self.promoted)
            || self.promoted > 3 * (self.live.work() + MAJOR_OVERHEAD)
    }

    /// The most memory for a worker's remembered set. It has room for a slot for each young object, and
    /// for enough stores to pay for the major collection that follows if it overflows.
    pub fn remembered_bytes(&self) -> usize {
        self.nursery.max(self.live.work() / 4).min(self.share())
    }

    /// The most that one worker's nursery may take, or its remembered set.
    fn share(&self) -> usize {
        self.budget / BUDGET_SHARE / self.limits.workers
    }

    /// Whether the budget allows so many bytes of small and of large objects.
    pub fn admits(&self, small: usize, large: usize) -> bool {
        2 * small + large + self.young() + self.limits.workers * self.remembered_bytes()
            <= self.budget
    }

    /// The address space for promoted objects. The last minor collection overshoots the headroom,
    /// and the nursery may have grown by then.
    pub fn promoted_capacity(&self) -> usize {
        let young = self.limits.workers * self.largest_nursery(self.headroom, 0).max(self.nursery);
        self.headroom + gang::room_for(young, self.limits.workers)
    }

    /// Resizes the nursery, given how much of it was in use, how much survived, and how much of
    /// the stack was walked.
    pub fn after_minor(&mut self, young: usize, copied: usize, walked: usize) {
        if let Some(countdown) = &mut self.stress_countdown {
            *countdown -= 1;
        }
        self.promoted = copied;
        if self.nursery_is_fixed {
            return;
        }
        let work = copied + walked / 2;
        self.quiet_minors = if work < young / SHRINK_SURVIVAL { self.quiet_minors + 1 } else { 0 };
        if work > young / GROWTH_SURVIVAL
            && 2 * self.nursery <= self.largest_nursery(copied, walked)
        {
            self.nursery *= 2;
        } else if self.quiet_minors == SHRINK_RUN {
            self.nursery = self.least_nursery.max(self.nursery / 2).min(self.nursery);
            self.quiet_minors = 0;
        }
    }

    fn largest_nursery(&self, copied: usize, walked: usize) -> usize {
        let live = self.live.work().max(walked / 2);
        (NURSERY_PER_SURVIVING_BYTE * live.max(copied + walked / 2))
            .clamp(MODEST_NURSERY, MAXIMUM_NURSERY)
            .min(NURSERY_PER_LIVE_BYTE * live)
            .min(self.share())
            .min(part_bytes(self.limits.workers) / 2)
    }

    /// Sets the headroom. Returns false if so little is left that the program would do nothing but
    /// collect.
    pub fn after_major(&mut self, live: Live, stack_depth: usize) -> bool {
        self.live = live;
        self.budget = self.limits.heap_bytes(stack_depth).max(MINIMUM_BUDGET);
        if let Some(countdown) = &mut self.stress_countdown {
            *countdown = STRESS_MINORS + live.work() / STRESS_BYTES_PER_MINOR;
        }
        self.promoted -= self.promoted / 16;
        let warranted = self.largest_nursery(0, 0).max(self.least_nursery);
        if !self.nursery_is_fixed && self.nursery > 4 * warranted {
            self.nursery /= 2;
        }
        // The last minor collection may overshoot the headroom by a nursery, and that is copied too.
        let remembered = self.limits.workers * self.remembered_bytes();
        let committed = 2 * live.small + live.large + 3 * self.young() + remembered;
        let affordable = self.budget.saturating_sub(committed) / 2;
        self.headroom = headroom_for(live).min(affordable);
        affordable > live.small / 32
    }
}

/// How much of the nursery's range each worker has. It is a power of two, so that huge pages fit.
fn part_bytes(workers: usize) -> usize {
    NURSERY_SPAN as usize / workers.next_power_of_two()
}

/// Generous while the heap is small, and tending to the size of the live data as that grows.
fn headroom_for(live: Live) -> usize {
    let work = live.work();
    let for_large = live.large.min(live.large / 2 + 2 * MB);
    ((3 * work).min(work + 128 * MB) + for_large).max(MINIMUM_HEADROOM)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn policy(max_heap: usize) -> Policy {
        let mut options = Options::default();
        options.max_heap = Some(max_heap);
        Policy::new(&options, Limits::of_this_process(&options, 1))
    }

    fn small(bytes: usize) -> Live {
        Live { small: bytes, ..Live::default() }
    }

    #[test]
    fn the_nursery_follows_the_survival_rate() {
        let mut policy = policy(1024 * MB);
        policy.after_major(small(2 * MB), 0);
        for _ in 0..20 {
            policy.after_minor(policy.nursery, policy.nursery.min(2 * MB), 0);
        }
        assert_eq!(policy.nursery, 16 * MB);
        for _ in 0..200 {
            policy.after_minor(policy.nursery, 100, 0);
        }
        assert_eq!(policy.nursery, MINIMUM_NURSERY);
    }

    #[test]
    fn the_old_generation_grows_and_shrinks_with_the_live_data() {
        let mut policy = policy(1024 * MB);
        assert!(policy.after_major(small(10 * MB), 0));
        assert!(!policy.is_major_due(39 * MB) && policy.is_major_due(41 * MB));
        assert!(policy.after_major(small(KB), 0));
        assert!(policy.is_major_due(2 * MB));
    }

    #[test]
    fn promotion_that_proves_dead_keeps_collections_major_and_the_nursery_small() {
        let mut policy = policy(4096 * MB);
        for _ in 0..20 {
            policy.after_minor(policy.nursery, policy.nursery / 2, 0);
            let majors = (0..1000)
                .take_while(|_| policy.after_major(small(KB), 0) && policy.prefers_major(KB));
            assert!((10..100).contains(&majors.count()));
        }
        assert_eq!(policy.nursery, MINIMUM_NURSERY);
    }

    #[test]
    fn the_budget_leaves_room_for_the_copy() {
        let mut policy = policy(100 * MB);
        assert!(policy.after_major(small(40 * MB), 0));
        assert!(policy.is_major_due(50 * MB));
        assert!(!policy.after_major(small(49 * MB), 0));
        assert!(policy.admits(MB, 90 * MB) && !policy.admits(6 * MB, 90 * MB));
    }
}
