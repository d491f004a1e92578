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
//! Each worker has a [`Local`] part, with a nursery, and allocates there with no lock. The [`Heap`] is
//! what they share. A [`collection`] stops them all, and empties every nursery at once, so a young
//! object may be shared like any other.
//!
//! This file allocates. [`copy`] moves objects, or a [`gang`] does. [`statics`] finds the static words
//! that are roots, and [`policy`] decides every size.

mod census;
mod collection;
mod copy;
mod gang;
mod large;
mod loans;
mod local;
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
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use flint_abi::{ALLOCATION_SLACK, Header, NURSERY_BASE, NURSERY_SPAN, RootRange};

use super::limits::Limits;
use super::output::{self, Size, fail};
use super::sequence::{Sequence, element_of};
use super::workers::threads::Lock;
use super::{backtrace, state, system, workers};
use crate::options::Options;
pub(super) use census::Census;
pub(super) use gang::help;
use large::LargeSpace;
use loans::Shadows;
pub(super) use local::{Local, local};
use policy::Policy;
use regions::Regions;
use remembered::RememberedSet;
pub(super) use share::share;
pub(super) use size::reachable_bytes;
use space::Space;
use statics::Statics;
pub(super) use statics::Tables as StaticTables;
use statistics::{Generation, Statistics};
use weak::WeakPointers;

/// What freed memory holds under stress. It looks like a pointer, and using it faults.
const POISON: usize = 0xdead_dead_dead_dea8;

/// Its holder never waits for another worker, so a leader finds it free once all have stopped.
pub(super) static HEAP: Lock<MaybeUninit<Heap>> = Lock::new(MaybeUninit::uninit());

/// [`Policy::large_bytes`], for those who hold no lock.
static LARGE_BYTES: AtomicUsize = AtomicUsize::new(0);

pub(super) struct Heap {
    promoted: Space,
    survivors: Space,
    spare: Space,
    shadows: Shadows,
    large: LargeSpace,
    regions: Regions,
    weak: WeakPointers,
    statics: Statics,
    policy: Policy,
    statistics: Statistics,
    census: Option<Box<Census>>,
    /// Whether the major collection that is ending has left too little room to go on.
    is_full: bool,
    /// Until so many bytes have been allocated, the heap does not count as full.
    grace: usize,
    stress: bool,
}

pub(super) fn install(heap: Heap) {
    LARGE_BYTES.store(heap.policy.large_bytes(), Relaxed);
    HEAP.with(|place| _ = place.write(heap));
}

/// Runs `work`, which must not call this again, while no other worker has the heap.
#[inline]
pub(super) fn with<T>(work: impl FnOnce(&mut Heap) -> T) -> T {
    // SAFETY: the heap is installed before anything else runs.
    HEAP.with(|heap| work(unsafe { heap.assume_init_mut() }))
}

/// The heap, without its lock.
///
/// # Safety
///
/// No other worker may be running, and no earlier reference to the heap may be used again.
#[inline(always)]
unsafe fn get() -> &'static mut Heap {
    // SAFETY: the heap is installed before the program starts.
    unsafe { HEAP.unguarded().assume_init_mut() }
}

/// Whether a traced word is a pointer into a nursery.
#[inline(always)]
pub(super) fn is_young(word: usize) -> bool {
    word & (!(NURSERY_SPAN as usize - 1) | 1) == NURSERY_BASE as usize
}

pub(super) unsafe extern "C" fn collect() {
    // SAFETY: this is a safepoint.
    unsafe {
        let request = mem::take(&mut (*state()).allocation_request);
        let excess = if with(|heap| heap.census.is_some()) { ALLOCATION_SLACK as usize } else { 0 };
        make_room(request.saturating_sub(excess), &mut []);
    }
}

/// A poll also fails when the nursery is nearly full, and would then fail again each time round.
pub(super) unsafe extern "C" fn poll() {
    // SAFETY: this is a safepoint.
    unsafe {
        if workers::team().is_stopping() {
            workers::park();
        } else if !local().nursery.is_stressed() && with(|heap| heap.census.is_none()) {
            collection::try_to_lead(Generation::Minor, 0, &mut []);
        }
    }
}

pub(super) unsafe extern "C" fn collect_everything() {
    // SAFETY: this is a safepoint.
    while !unsafe { collection::try_to_lead(Generation::Major, 0, &mut []) } {}
}

pub(super) unsafe extern "C" fn new_weak(target: usize) -> *mut usize {
    // SAFETY: this is a safepoint, and the record has one word.
    unsafe {
        let mut roots = [backtrace::original(target)];
        let pointer = allocate_record(1, 0, &mut roots);
        pointer.write(roots[0]);
        with(|heap| heap.weak.insert(pointer));
        pointer
    }
}

pub(super) extern "C" fn configure(report: u64, on: u64) {
    with(|Heap { statistics, .. }| {
        *(if report == 0 { &mut statistics.messages } else { &mut statistics.summary }) = on != 0;
    });
}

pub(super) unsafe extern "C" fn remember_overflow() {
    // SAFETY: the worker has come from generated code.
    unsafe { remembered() }.drain_buffer();
}

/// Those of `sys.measure`'s figures that are about the heap.
pub(super) fn measure(which: i64) -> u64 {
    with(|heap| match which {
        5 => heap.allocated_bytes() as u64,
        15 => (heap.old_bytes() + young_bytes()) as u64,
        _ => heap.statistics.measure(which),
    })
}

/// # Safety
///
/// The program must be ending.
pub(super) unsafe fn report_summary() {
    // SAFETY: the lock may be held for good, and this only reads counts.
    let heap = unsafe { get() };
    heap.statistics.report_summary(heap.allocated_bytes(), heap.regions.freed());
}

/// Allocates a sequence whose traced words are null. A collection updates the `roots`.
///
/// # Safety
///
/// The program must be at a safepoint, and the roots must be traced words.
#[inline(always)]
pub(super) unsafe fn allocate_sequence(
    header: Header,
    length: usize,
    roots: &mut [usize],
) -> Sequence {
    let (element_bytes, traced) = element_of(header);
    if length > i32::MAX as usize {
        fail(format_args!("out of memory: cannot allocate {length} elements in one object"));
    }
    let bytes = Sequence::total_bytes(element_bytes, length);
    // SAFETY: the caller allows a collection.
    unsafe {
        if bytes >= LARGE_BYTES.load(Relaxed) {
            return allocate_large(header, length, roots);
        }
        let start = allocate_young(header, bytes, roots);
        start.write(length);
        if traced > 0 {
            start.add(1).cast::<u8>().write_bytes(0, bytes - 16);
        }
        Sequence(start)
    }
}

/// Allocates a young record, which the caller must fill. A collection updates the `roots`.
///
/// # Safety
///
/// The program must be at a safepoint, and the roots must be traced words.
#[inline(always)]
pub(super) unsafe fn allocate_record(
    words: usize,
    traced: usize,
    roots: &mut [usize],
) -> *mut usize {
    let header = Header::record(words, traced, 0).unwrap_or_else(|| {
        fail(format_args!("out of memory: cannot allocate a record of {words} words"))
    });
    // SAFETY: the conditions are the caller's.
    unsafe { allocate_young(header, 8 + 8 * words, roots) }
}

#[inline(always)]
unsafe fn allocate_young(header: Header, bytes: usize, roots: &mut [usize]) -> *mut usize {
    // SAFETY: the caller allows a collection, after which the nursery has room.
    unsafe {
        let start = nursery::try_to_take(bytes).unwrap_or_else(|| {
            make_room(bytes, roots);
            nursery::take(bytes)
        });
        start.cast::<Header>().write(header);
        start.add(1)
    }
}

/// Allocates a young record of so many words, which the caller must fill, unless that takes a collection.
#[inline(always)]
pub(super) fn allocate_at_once(header: Header, words: usize) -> Option<*mut usize> {
    // SAFETY: the nursery has given these bytes.
    nursery::try_to_take(8 + 8 * words).map(|start| unsafe {
        start.cast::<Header>().write(header);
        start.add(1)
    })
}

/// Allocates bytes that never move.
///
/// # Safety
///
/// The program must be at a safepoint.
pub(super) unsafe fn allocate_unmoving(length: usize) -> Sequence {
    // SAFETY: the caller allows a collection.
    unsafe { allocate_large(Header::BYTES, length, &mut []) }
}

/// Stores a traced word, with the write barrier.
///
/// # Safety
///
/// The slot must be a traced word of an object, and the worker inside.
#[inline(always)]
pub(super) unsafe fn store(slot: *mut usize, word: usize) {
    // SAFETY: the conditions are the caller's.
    unsafe {
        if !is_young(slot as usize) && is_young(word) {
            remembered().insert(slot as usize);
        }
        slot.write(word);
    }
}

/// The running worker's set of old slots that hold young pointers.
///
/// # Safety
///
/// As for [`local`].
#[inline(always)]
pub(super) unsafe fn remembered() -> &'static mut RememberedSet {
    // SAFETY: the conditions are the caller's.
    unsafe { &mut local().remembered }
}

/// What follows a heap check that fails. Another worker's collection does as well as its own.
#[inline(never)]
unsafe fn make_room(bytes: usize, roots: &mut [usize]) {
    // SAFETY: the caller allows a collection, and a census has one worker.
    unsafe {
        if with(|heap| heap.census.is_some()) {
            get().allocate_in_census(bytes, roots);
        } else {
            collection::try_to_lead(Generation::Minor, bytes, roots);
        }
    }
}

#[inline(never)]
unsafe fn allocate_large(header: Header, length: usize, roots: &mut [usize]) -> Sequence {
    let bytes = Sequence::total_bytes(element_of(header).0, length);
    // SAFETY: the caller allows a collection.
    unsafe {
        while let Some(generation) = with(|heap| heap.collection_before_large(bytes))
            && !collection::try_to_lead(generation, 0, roots)
        {}
        let (sequence, is_dirty) = with(|heap| {
            let is_measured = heap.measure_for_peak(bytes, roots);
            heap.statistics.allocated += bytes;
            let fits = heap.admits_large(bytes);
            let allocate = || system::preserving_errno(|| heap.large.allocate(header, length));
            let new = fits.then(allocate).flatten().unwrap_or_else(|| heap.exhausted(bytes));
            heap.regions.note_birth(new.0, bytes);
            if heap.census.is_some() {
                heap.count_large(new.0.0 as usize, bytes, is_measured);
            }
            new
        });
        if is_dirty && element_of(header).1 > 0 {
            sequence.elements::<u8>().write_bytes(0, bytes - 16);
        }
        sequence
    }
}

/// The bytes in the nurseries. Of a worker that is running, it has those at its last call of the runtime.
fn young_bytes() -> usize {
    // SAFETY: only a collection, which has the lock, changes what this reads of a worker's part.
    workers::all().iter().map(|worker| unsafe { worker.local.shared() }.nursery.used()).sum()
}

impl Heap {
    pub fn new(options: &Options, limits: Limits, statics: StaticTables) -> Self {
        let mut regions = Regions::new(options);
        if limits.workers > 1 {
            regions.turn_off();
        }
        Self {
            promoted: Space::default(),
            survivors: Space::default(),
            spare: Space::default(),
            shadows: Shadows::default(),
            large: LargeSpace::default(),
            regions,
            weak: WeakPointers::default(),
            statics: Statics::new(statics),
            policy: Policy::new(options, limits),
            statistics: Statistics::new(options),
            census: None,
            is_full: false,
            grace: 0,
            stress: options.stress,
        }
    }

    /// Takes in the static data of a phrase. A small one runs even if earlier ones have filled the heap,
    /// since only a phrase can let go of what they have bound.
    pub fn add_phrase(&mut self, tables: StaticTables, code: u32, data: u32, slots: RootRange) {
        const SMALL_PHRASE_BYTES: usize = 512 << 10;
        self.statics.add_phrase(tables, code, data, slots);
        self.grace = self.allocated_bytes() + SMALL_PHRASE_BYTES;
    }

    fn has_grace_for(&self, bytes: usize) -> bool {
        self.allocated_bytes() + bytes < self.grace
    }

    /// The collection that should come before a large sequence of this size, if any should.
    fn collection_before_large(&mut self, bytes: usize) -> Option<Generation> {
        let old_bytes = self.bytes_for_collector(bytes);
        if self.policy.is_major_due(old_bytes) || !self.admits_large(bytes) {
            self.large.expect(bytes);
            return Some(Generation::Major);
        }
        self.stress.then_some(Generation::Minor)
    }

    fn admits_large(&self, bytes: usize) -> bool {
        self.policy.admits(self.small_bytes(), self.large.bytes() + bytes)
            || self.has_grace_for(bytes)
    }

    /// The size of the old objects that a major collection may copy.
    fn small_bytes(&self) -> usize {
        self.survivors.used() + self.promoted.used()
    }

    fn old_bytes(&self) -> usize {
        self.small_bytes() + self.large.bytes()
    }

    fn allocated_bytes(&self) -> usize {
        self.statistics.allocated + young_bytes()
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
}

/// Overwrites the words between two addresses, so that a stale pointer to them shows itself.
unsafe fn poison(from: usize, to: usize) {
    // SAFETY: the caller owns the range.
    unsafe { slice::from_raw_parts_mut(from as *mut usize, (to - from) / 8) }.fill(POISON);
}
