//! Samples the objects that a program allocates, for a profile of its heap.
//!
//! Each object has a heap check of its own, so lowering the limit makes just the one that covers a
//! chosen byte call the runtime. A sample stands for the bytes up to the next, a random distance on,
//! so the expected weight of any line is what it truly allocates. The distance starts at one word,
//! which is exact, and grows with the total, which bounds the cost. A large sequence is always counted.
//!
//! To find what is alive at the peak, the samples are followed like weak pointers. A major collection
//! tells which live, and one comes whenever the heap may have passed its peak by an eighth.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::sync::atomic::Ordering::Relaxed;

use flint_abi::profile::{Measure, Node};

use super::statistics::Generation;
use super::weak::survivor;
use super::{Heap, local, state};
use crate::process::profile::chain::{Chain, Start};
use crate::process::profile::recording::Recording;
use crate::process::program::Maps;

/// How many of the newest frames a sample has.
const DEPTH: usize = 96;

/// The mean distance between samples is one part in this many of all that has been allocated, or for
/// live data of the peak. A line with a hundredth of that is then right to within a tenth.
const SAMPLES: usize = 16 << 10;

/// A program that keeps little alive is sampled no more densely than this, once it has allocated much.
const LIVE_DISTANCE: usize = 2 << 10;

/// The peak is found to within one part in this many, or else within [`PEAK_BYTES`].
const PEAK_PRECISION: usize = 8;
const PEAK_BYTES: usize = 128 << 10;

pub(in crate::process) struct Census {
    recording: Recording,
    chain: Chain,
    /// The number of the next byte to sample, among all that have been allocated in the nursery.
    next: usize,
    /// The size of all the large sequences.
    large: usize,
    random: u64,
    live: Option<Live>,
}

#[derive(Default)]
struct Live {
    /// Those that are not known to be dead, oldest first.
    samples: Vec<Sample>,
    /// How many of them are in the old generation.
    old: usize,
    peak: usize,
    /// The nodes that have the weights of the peak.
    published: Vec<&'static Node>,
    is_silent: bool,
}

struct Sample {
    object: usize,
    weight: usize,
    /// Most objects die before any peak, so a chain gets its node only then.
    chain: Box<[u32]>,
}

impl Census {
    pub fn new(measure: Measure, recording: Recording, maps: Maps) -> Self {
        let live = (measure == Measure::Live).then(Live::default);
        Self { recording, chain: Chain::new(DEPTH, maps), next: 0, large: 0, random: 1, live }
    }

    /// Drops the samples that have died, and follows the others.
    ///
    /// # Safety
    ///
    /// The copy must be finished, with the originals and the marks still in place.
    pub(super) unsafe fn mend<const MAJOR: bool>(&mut self) {
        let Some(Live { samples, old, .. }) = &mut self.live else { return };
        let dead = samples.extract_if(if MAJOR { 0 } else { *old }.., |sample| {
            // SAFETY: the object is an original.
            unsafe { survivor::<MAJOR>(sample.object) }.map(|copy| sample.object = copy).is_none()
        });
        dead.for_each(drop);
        *old = samples.len();
    }

    /// The bytes that the samples within an object stand for, given the number of its end.
    fn weigh(&mut self, end: usize) -> usize {
        let first = self.next;
        while self.next < end {
            let most =
                self.live.as_ref().map_or(usize::MAX, |it| LIVE_DISTANCE.max(it.peak / SAMPLES));
            let mean_words = ((self.next / SAMPLES).min(most) / 8).max(1);
            // Knuth's multiplier, with a fixed seed so that a profile can be repeated.
            self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            self.next += 8 * (1 + (self.random >> 32) as usize % (2 * mean_words - 1));
        }
        self.next - first
    }

    /// # Safety
    ///
    /// The program must be at a safepoint.
    unsafe fn sample(&mut self, object: usize, weight: usize) {
        // SAFETY: the trampoline has stored the stack pointer.
        let chain = unsafe {
            self.chain.walk(Start { running: None, slot: Some((*state()).stack_pointer) })
        };
        match &mut self.live {
            Some(live) => live.samples.push(Sample { object, weight, chain: chain.into() }),
            None => {
                self.recording.node_for(chain).weight.fetch_add(weight as u64, Relaxed);
                self.recording.count_sample();
            }
        }
    }

    /// Makes the samples the profile, if so many live bytes are the most so far.
    fn publish(&mut self, bytes: usize) {
        let Some(live) = self.live.as_mut().filter(|live| bytes > live.peak) else { return };
        live.peak = bytes;
        if live.is_silent {
            return;
        }
        live.published.drain(..).for_each(|node| node.weight.store(0, Relaxed));
        for Sample { chain, weight, .. } in &live.samples {
            let node = self.recording.node_for(chain);
            node.weight.fetch_add(*weight as u64, Relaxed);
            live.published.push(node);
        }
        self.recording.set_samples(live.samples.len());
    }
}

impl Heap {
    pub fn start_census(&mut self, census: Census) {
        self.census = Some(Box::new(census));
        self.regions.turn_off();
        // SAFETY: the program has not started.
        unsafe { local() }.nursery.interrupt_after(0);
    }

    pub fn stop_publishing_census(&mut self) {
        self.census().live.iter_mut().for_each(|live| live.is_silent = true);
    }

    fn census(&mut self) -> &mut Census {
        self.census.as_mut().expect("a census should have been started")
    }

    /// Makes room in the nursery for an object that has failed its check, and samples it if it is due.
    ///
    /// # Safety
    ///
    /// The program must be at a safepoint, and the roots must be traced words.
    pub(super) unsafe fn allocate_in_census(&mut self, bytes: usize, roots: &mut [usize]) {
        // SAFETY: the conditions are the caller's, and the object will lie at the allocation pointer.
        unsafe {
            let is_measured = self.measure_for_peak(bytes, roots);
            if !local().nursery.could_hold(bytes) {
                self.collect_alone(Generation::Minor, bytes, roots);
            }
            let start = self.allocated_bytes() - self.census().large;
            let live_bytes = self.old_bytes() + bytes;
            let census = self.census();
            if let weight @ 1.. = census.weigh(start + bytes) {
                census.sample((*state()).allocation_pointer + 8, weight);
            }
            if is_measured {
                census.publish(live_bytes);
            }
            let distance = census.next - start;
            local().nursery.interrupt_after(distance);
        }
    }

    /// Counts a large sequence that has just been allocated.
    ///
    /// # Safety
    ///
    /// As for [`Self::allocate_in_census`].
    pub(super) unsafe fn count_large(&mut self, object: usize, bytes: usize, is_measured: bool) {
        let live_bytes = self.old_bytes();
        let census = self.census();
        census.large += bytes;
        // SAFETY: the condition is the caller's.
        unsafe { census.sample(object, bytes) };
        if is_measured {
            census.publish(live_bytes);
        }
    }

    /// Collects everything if, with so many more bytes, the live data may be well past its peak. Says
    /// whether it did.
    ///
    /// # Safety
    ///
    /// As for [`Self::allocate_in_census`].
    pub(super) unsafe fn measure_for_peak(&mut self, bytes: usize, roots: &mut [usize]) -> bool {
        let Some(Census { live: Some(Live { peak, .. }), next, .. }) = self.census.as_deref()
        else {
            return false;
        };
        let step = (peak / PEAK_PRECISION).max(PEAK_BYTES.min(next / PEAK_PRECISION));
        let threshold = peak + step;
        // SAFETY: the conditions are the caller's.
        unsafe {
            if local().nursery.used() > step
                && self.old_bytes() + local().nursery.used() > threshold
            {
                self.collect_alone(Generation::Minor, 0, roots);
            }
            let is_due = self.old_bytes() + bytes > threshold;
            if is_due {
                self.collect_alone(Generation::Major, 0, roots);
            }
            is_due
        }
    }
}
