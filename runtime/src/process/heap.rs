//! The heap: a precise, moving collector with two generations.
//!
//! Generated code allocates in the *nursery*. A **minor** collection copies what is reachable there
//! to the end of the *promoted* space. Its roots are the frames that have run since the last
//! collection, and the old slots that the write barrier has remembered. It leaves the nursery empty,
//! so afterwards nothing at all points to a young object.
//!
//! A **major** collection copies all that is reachable into the *spare* space, which then changes
//! places with that of the last *survivors*. The three old spaces keep their pages, so a program in
//! a steady state takes no page faults, and since a major collection needs all three at once, that
//! costs nothing at the peak. *Large* sequences have mappings of their own: they are old from birth,
//! and are marked and swept instead of copied.
//!
//! [`copy`] moves objects, [`statics`] finds the static words that are roots, and
//! [`policy`] decides every size.

mod census;
mod copy;
mod large;
mod nursery;
mod policy;
pub(super) mod regions;
mod remembered;
mod share;
mod size;
mod space;
mod statics;
mod statistics;
mod weak;

use alloc::boxed::Box;
use core::mem::{self, MaybeUninit};
use core::slice;

use flint_abi::{ALLOCATION_SLACK, Header, NURSERY_BASE, NURSERY_SPAN};

use super::limits::Limits;
use super::output::{self, Size, fail};
use super::profile::timer;
use super::sequence::{Sequence, element_of};
use super::stack::{Frames, Stack};
use super::{Global, backtrace, state, system};
use crate::options::Options;
pub(super) use census::Census;
use copy::Copier;
use large::LargeSpace;
use nursery::Nursery;
use policy::{Live, Policy};
use regions::Regions;
use remembered::RememberedSet;
pub(super) use share::share;
pub(super) use size::reachable_bytes;
use space::Space;
use statics::Statics;
pub(super) use statics::Tables as StaticTables;
use statistics::{Collection, Generation, Statistics};
use weak::WeakPointers;

/// What freed memory holds under stress. It looks like a pointer, and using it faults.
const POISON: usize = 0xdead_dead_dead_dea8;

static HEAP: Global<MaybeUninit<Heap>> = Global::new(MaybeUninit::uninit());

pub(super) struct Heap {
    nursery: Nursery,
    promoted: Space,
    survivors: Space,
    spare: Space,
    large: LargeSpace,
    regions: Regions,
    remembered: RememberedSet,
    weak: WeakPointers,
    stack: Stack,
    statics: Statics,
    policy: Policy,
    statistics: Statistics,
    census: Option<Box<Census>>,
    stress: bool,
}

pub(super) fn install(heap: Heap) {
    // SAFETY: the program has not started.
    unsafe { HEAP.get().write(heap) };
}

/// # Safety
///
/// The program must have started, and no earlier reference to the heap may be used again.
#[inline(always)]
pub(super) unsafe fn get() -> &'static mut Heap {
    // SAFETY: the heap is installed before the program starts.
    unsafe { HEAP.get().assume_init_mut() }
}

/// Whether a traced word is a pointer into the nursery.
#[inline(always)]
pub(super) fn is_young(word: usize) -> bool {
    word & (!(NURSERY_SPAN as usize - 1) | 1) == NURSERY_BASE as usize
}

pub(super) unsafe extern "C" fn collect() {
    // SAFETY: this is a safepoint.
    unsafe {
        let (heap, request) = (get(), mem::take(&mut (*state()).allocation_request));
        let excess = if heap.census.is_some() { ALLOCATION_SLACK as usize } else { 0 };
        heap.make_room(request - excess, &mut []);
    }
}

pub(super) unsafe extern "C" fn collect_everything() {
    // SAFETY: this is a safepoint.
    unsafe { get().collect(Generation::Major, 0, &mut []) }
}

pub(super) unsafe extern "C" fn new_weak(target: usize) -> *mut usize {
    // SAFETY: this is a safepoint, and the record has one word.
    unsafe {
        let (heap, mut roots) = (get(), [super::backtrace::original(target)]);
        let pointer = heap.allocate_record(1, 0, &mut roots);
        pointer.write(roots[0]);
        heap.weak.insert(pointer);
        pointer
    }
}

pub(super) unsafe extern "C" fn configure(report: u64, on: u64) {
    // SAFETY: nothing else in the runtime is running.
    let statistics = unsafe { &mut get().statistics };
    *(if report == 0 { &mut statistics.messages } else { &mut statistics.summary }) = on != 0;
}

pub(super) unsafe extern "C" fn remember_overflow() {
    // SAFETY: nothing else in the runtime is running.
    unsafe { get() }.remembered.drain_buffer();
}

impl Heap {
    pub fn new(options: &Options, limits: Limits, stack: Stack, statics: StaticTables) -> Self {
        let policy = Policy::new(options, limits);
        let Some(nursery) = Nursery::new(policy.nursery_bytes(), options.stress) else {
            fail(format_args!("out of memory: cannot map the initial heap"));
        };
        Self {
            nursery,
            promoted: Space::default(),
            survivors: Space::default(),
            spare: Space::default(),
            large: LargeSpace::default(),
            regions: Regions::new(options),
            remembered: RememberedSet::new(policy.remembered_bytes()),
            weak: WeakPointers::default(),
            stack,
            statics: Statics::new(statics),
            policy,
            statistics: Statistics::new(options),
            census: None,
            stress: options.stress,
        }
    }

    /// Allocates a sequence whose traced words are null. A collection updates the `roots`.
    ///
    /// # Safety
    ///
    /// The program must be at a safepoint, and the roots must be traced words.
    #[inline(always)]
    pub unsafe fn allocate_sequence(
        &mut self,
        header: Header,
        length: usize,
        roots: &mut [usize],
    ) -> Sequence {
        let (element_bytes, traced) = element_of(header);
        if length > i32::MAX as usize {
            fail(format_args!("out of memory: cannot allocate {length} elements in one object"));
        }
        let bytes = Sequence::total_bytes(element_bytes, length);
        // SAFETY: the caller allows a collection, after which the nursery has room.
        unsafe {
            if bytes >= self.policy.large_bytes() {
                return self.allocate_large(header, length, roots);
            }
            if !self.nursery.has_room_for(bytes) {
                self.make_room(bytes, roots);
            }
            let start = self.nursery.take(bytes);
            start.cast::<Header>().write(header);
            start.add(1).write(length);
            if traced > 0 {
                start.add(2).cast::<u8>().write_bytes(0, bytes - 16);
            }
            Sequence(start.add(1))
        }
    }

    /// Allocates a young record, which the caller must fill. A collection updates the `roots`.
    ///
    /// # Safety
    ///
    /// The program must be at a safepoint, and the roots must be traced words.
    #[inline(always)]
    pub unsafe fn allocate_record(
        &mut self,
        words: usize,
        traced: usize,
        roots: &mut [usize],
    ) -> *mut usize {
        let header = Header::record(words, traced, 0).unwrap_or_else(|| {
            fail(format_args!("out of memory: cannot allocate a record of {words} words"))
        });
        // SAFETY: the caller allows a collection, after which the nursery has room.
        unsafe {
            if !self.nursery.has_room_for(8 + 8 * words) {
                self.make_room(8 + 8 * words, roots);
            }
            let start = self.nursery.take(8 + 8 * words);
            start.cast::<Header>().write(header);
            start.add(1)
        }
    }

    /// Allocates a young record of so many words, which the caller must fill, unless that takes a collection.
    #[inline(always)]
    pub fn allocate_at_once(&mut self, header: Header, words: usize) -> Option<*mut usize> {
        self.nursery.has_room_for(8 + 8 * words).then(|| {
            let start = self.nursery.take(8 + 8 * words);
            // SAFETY: the nursery has given these bytes.
            unsafe {
                start.cast::<Header>().write(header);
                start.add(1)
            }
        })
    }

    /// Stores a young pointer, with the write barrier.
    ///
    /// # Safety
    ///
    /// The slot must be a traced word of an object.
    #[inline(always)]
    pub unsafe fn store(&mut self, slot: *mut usize, young: usize) {
        if !is_young(slot as usize) {
            self.remember(slot);
        }
        // SAFETY: the slot is writable.
        unsafe { slot.write(young) };
    }

    pub fn stack(&mut self) -> &mut Stack {
        &mut self.stack
    }

    /// What follows a heap check that fails.
    #[inline(never)]
    unsafe fn make_room(&mut self, bytes: usize, roots: &mut [usize]) {
        // SAFETY: the caller allows a collection.
        unsafe {
            match self.census {
                Some(_) => self.allocate_in_census(bytes, roots),
                None => self.collect(Generation::Minor, bytes, roots),
            }
        }
    }

    #[inline(never)]
    unsafe fn allocate_large(
        &mut self,
        header: Header,
        length: usize,
        roots: &mut [usize],
    ) -> Sequence {
        let bytes = Sequence::total_bytes(element_of(header).0, length);
        // SAFETY: the caller allows a collection.
        let is_measured = unsafe {
            let old_bytes = self.bytes_for_collector(bytes);
            if self.policy.is_major_due(old_bytes) || !self.admits_large(bytes) {
                self.large.expect(bytes);
                self.collect(Generation::Major, 0, roots);
            } else if self.stress {
                self.collect(Generation::Minor, 0, roots);
            }
            self.measure_for_peak(bytes, roots)
        };
        self.statistics.allocated += bytes;
        let fits = self.admits_large(bytes);
        let allocate = || system::preserving_errno(|| self.large.allocate(header, length));
        let sequence = fits.then(allocate).flatten().unwrap_or_else(|| self.exhausted(bytes));
        self.regions.note_birth(sequence, bytes);
        if self.census.is_some() {
            // SAFETY: the caller is at a safepoint.
            unsafe { self.count_large(sequence.0 as usize, bytes, is_measured) };
        }
        sequence
    }

    fn admits_large(&self, bytes: usize) -> bool {
        self.policy.admits(self.small_bytes(), self.large.bytes() + bytes)
    }

    /// Allocates bytes that never move.
    ///
    /// # Safety
    ///
    /// The program must be at a safepoint.
    pub unsafe fn allocate_unmoving(&mut self, length: usize) -> Sequence {
        // SAFETY: the caller allows a collection.
        unsafe { self.allocate_large(Header::BYTES, length, &mut []) }
    }

    /// Notes that an old `slot` holds a young pointer.
    #[inline]
    pub fn remember(&mut self, slot: *mut usize) {
        self.remembered.insert(slot as usize);
    }

    /// The size of the old objects that a major collection may copy.
    fn small_bytes(&self) -> usize {
        self.survivors.used() + self.promoted.used()
    }

    fn old_bytes(&self) -> usize {
        self.small_bytes() + self.large.bytes()
    }

    /// Collects at least this generation, and leaves room in the nursery for `request` bytes.
    #[inline(never)]
    unsafe fn collect(&mut self, at_least: Generation, request: usize, roots: &mut [usize]) {
        system::preserving_errno(|| {
            let _collecting = timer::Collecting::begin();
            let started = system::now();
            let young = self.nursery.used();
            let old_bytes = self.bytes_for_collector(0);
            let major = at_least == Generation::Major
                || self.policy.prefers_major(old_bytes)
                || !self.remembered.is_complete()
                || !self.make_room_to_promote(young);
            // SAFETY: the caller is at a safepoint.
            let (generation, copied) = unsafe {
                if major {
                    (Generation::Major, self.collect_major(roots))
                } else {
                    (Generation::Minor, self.collect_minor(roots))
                }
            };

            self.remembered.reset(self.policy.remembered_bytes());
            let request = request.max(ALLOCATION_SLACK as usize);
            if !self.nursery.reset(self.policy.nursery_bytes(), request) {
                self.exhausted(request);
            }
            if self.census.is_some() {
                self.nursery.interrupt_after(0);
            }
            super::signals::note_event(super::signals::COLLECTED);
            self.statistics.record(Collection {
                generation,
                young,
                copied,
                old: self.old_bytes(),
                nursery: self.policy.nursery_bytes(),
                nanoseconds: system::now() - started,
            });
        });
    }

    /// The promoted space may move, and so grow, only while it is empty.
    fn make_room_to_promote(&mut self, bytes: usize) -> bool {
        if self.promoted.used() == 0 {
            self.promoted.reserve(self.policy.promoted_capacity(), self.policy.headroom());
        }
        self.promoted.has_room_for(bytes)
    }

    /// Returns how many bytes it copied.
    unsafe fn collect_minor(&mut self, roots: &mut [usize]) -> usize {
        let mut copier = Copier::<false>::new(self.promoted.top(), &mut self.statics);
        let spacing = self.policy.barrier_spacing();
        // SAFETY: the promoted space has room for the whole nursery, and these are all the words
        // outside it that can point into it.
        let (walked, top) = unsafe {
            let walked = self.stack.walk(Frames::Recent, spacing, |slot| copier.forward(slot));
            roots.iter_mut().for_each(|root| copier.forward(root));
            self.remembered.for_each(|slot| copier.forward(slot));
            let top = copier.finish();
            self.weak.mend::<false>(&self.statics);
            self.census.iter_mut().for_each(|census| census.mend::<false>());
            (walked, top)
        };
        let copied = self.promoted.fill_to(top);
        self.policy.after_minor(self.nursery.used(), copied, walked);
        copied
    }

    /// Returns how many bytes it copied.
    unsafe fn collect_major(&mut self, roots: &mut [usize]) -> usize {
        let most = self.small_bytes() + self.nursery.used();
        if !self.spare.reserve(most, self.survivors.used().max(most / 4)) {
            self.large.trim_cache(0);
            self.promoted.release_beyond(self.promoted.used());
            if !self.spare.reserve(most, 0) {
                self.exhausted(0);
            }
        }
        let mut copier = Copier::<true>::new(self.spare.top(), &mut self.statics);
        let spacing = self.policy.barrier_spacing();
        let mut root_bytes = 0;
        // SAFETY: the new space has room for both generations, and each root is visited once.
        let top = unsafe {
            root_bytes += self.stack.walk(Frames::All, spacing, |slot| copier.forward(slot));
            roots.iter_mut().for_each(|root| copier.forward(root));
            let top = copier.finish();
            // A buffer holds no pointers, so marking it is all that it takes to keep it.
            output::sweep_buffers(|buffer, is_needed| {
                if is_needed {
                    large::mark(buffer);
                }
                large::is_marked(buffer)
            });
            root_bytes += self.statics.end_collection();
            self.weak.mend::<true>(&self.statics);
            self.regions.mend();
            self.census.iter_mut().for_each(|census| census.mend::<true>());
            top
        };

        let small = self.spare.fill_to(top);
        mem::swap(&mut self.spare, &mut self.survivors);
        // SAFETY: nothing live is left in either.
        unsafe {
            self.spare.clear(self.stress);
            self.promoted.clear(self.stress);
        }
        let traced_large = self.large.sweep(self.stress);
        self.stack.shrink();

        let live =
            Live { small, large: self.large.bytes(), scanned_in_place: traced_large + root_bytes };
        if !self.policy.after_major(live, self.stack.depth()) {
            self.exhausted(0);
        }
        self.large.anticipate(self.policy.headroom());
        self.survivors.shrink_towards(small);
        self.spare.shrink_towards(small);
        self.promoted.shrink_towards(self.policy.promoted_capacity());
        small
    }

    #[cold]
    fn exhausted(&self, request: usize) -> ! {
        let (wanted, limit) = (Size(self.old_bytes() + request), Size(self.policy.budget()));
        output::fail_at(
            format_args!(
                "out of memory: the heap cannot hold {wanted} of data within its limit of {limit} \
                 (the run-time option max-heap sets the limit)"
            ),
            // SAFETY: only the program's calls can exhaust the heap.
            unsafe { backtrace::of_caller() },
        )
    }

    pub fn allocated_bytes(&self) -> usize {
        self.statistics.allocated + self.nursery.used()
    }

    pub fn collection_nanoseconds(&self) -> u64 {
        self.statistics.nanoseconds()
    }

    /// The bytes that the last major collection kept, and the most that any has.
    pub fn live_bytes(&self) -> (usize, usize) {
        (self.statistics.last_live, self.statistics.most_live)
    }

    /// How many minor and major collections there have been.
    pub fn collections(&self) -> (u64, u64) {
        self.statistics.collections()
    }

    pub fn report_summary(&self) {
        self.statistics.report_summary(self.allocated_bytes(), self.regions.freed());
    }
}

/// Overwrites the words between two addresses, so that a stale pointer to them shows itself.
unsafe fn poison(from: usize, to: usize) {
    // SAFETY: the caller owns the range.
    unsafe { slice::from_raw_parts_mut(from as *mut usize, (to - from) / 8) }.fill(POISON);
}
