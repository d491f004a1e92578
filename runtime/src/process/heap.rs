//! The heap: a precise, moving collector with two generations.
//!
//! Generated code allocates in the *nursery*. A **minor** collection copies what is reachable there
//! to the end of the *old space*. Its roots are the frames that have run since the last collection,
//! and the old slots that the write barrier has remembered. It leaves the nursery empty, so
//! afterwards nothing at all points to a young object.
//!
//! A **major** collection copies what is reachable in both into a fresh old space, and returns the
//! former one to the kernel. *Large* sequences have mappings of their own: they are old from birth,
//! and are marked and swept instead of copied.
//!
//! [`copy`] moves objects, and [`policy`] decides every size.

mod copy;
mod large;
mod nursery;
mod policy;
mod remembered;
mod size;
mod statistics;

use alloc::vec::Vec;
use core::mem::{self, MaybeUninit};
use core::slice;

use super::limits::Limits;
use super::mapping::{HUGE_PAGE, Mapping};
use super::options::Options;
use super::output::{Size, fail};
use super::sequence::{Sequence, element_of};
use super::stack::{Frames, Stack};
use super::{Global, state, system};
use crate::layout::{ALLOCATION_SLACK, Header, NURSERY_BASE, NURSERY_SPAN, RootRange};
use copy::Copier;
use large::LargeSpace;
use nursery::Nursery;
use policy::{Live, Policy};
use remembered::RememberedSet;
pub(super) use size::reachable_bytes;
use statistics::{Collection, Generation, Statistics};

/// An old space up to this size is kept for the next major collection, to save the system calls.
const SPARE_BYTES: usize = 2 * HUGE_PAGE;

/// What freed memory holds under stress. It looks like a pointer, and using it faults.
const POISON: usize = 0xdead_dead_dead_dea8;

static HEAP: Global<MaybeUninit<Heap>> = Global::new(MaybeUninit::uninit());

pub(super) struct Heap {
    nursery: Nursery,
    old: OldSpace,
    spare: Option<Mapping>,
    large: LargeSpace,
    /// The large sequences that the runtime itself keeps alive.
    pinned: Vec<Sequence>,
    remembered: RememberedSet,
    stack: Stack,
    static_roots: &'static [RootRange],
    policy: Policy,
    statistics: Statistics,
    stress: bool,
}

/// Objects lie end to end from the start of the mapping up to `top`.
struct OldSpace {
    memory: Mapping,
    top: usize,
}

impl OldSpace {
    fn used(&self) -> usize {
        self.top - self.memory.start()
    }

    fn has_room_for(&self, bytes: usize) -> bool {
        self.top + bytes + copy::OVERRUN_BYTES <= self.memory.end()
    }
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
        let request = mem::take(&mut (*state()).allocation_request);
        get().collect(Generation::Minor, request, &mut []);
    }
}

pub(super) unsafe extern "C" fn collect_everything() {
    // SAFETY: this is a safepoint.
    unsafe { get().collect(Generation::Major, 0, &mut []) }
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
    pub fn new(
        options: &Options,
        limits: Limits,
        stack: Stack,
        static_roots: &'static [RootRange],
    ) -> Self {
        let policy = Policy::new(options, limits);
        let nursery = Nursery::new(policy.nursery_bytes(), options.stress);
        let memory = Mapping::new(policy.old_capacity(0));
        let (Some(nursery), Some(memory)) = (nursery, memory) else {
            fail(format_args!("out of memory: cannot map the initial heap"));
        };
        Self {
            nursery,
            old: OldSpace { top: memory.start(), memory },
            spare: None,
            large: LargeSpace::default(),
            pinned: Vec::new(),
            remembered: RememberedSet::new(),
            stack,
            static_roots,
            policy,
            statistics: Statistics::new(options),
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
                self.collect(Generation::Minor, bytes, roots);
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

    #[inline(never)]
    unsafe fn allocate_large(
        &mut self,
        header: Header,
        length: usize,
        roots: &mut [usize],
    ) -> Sequence {
        let bytes = Sequence::total_bytes(element_of(header).0, length);
        // SAFETY: the caller allows a collection.
        unsafe {
            if self.policy.is_major_due(self.old_bytes() + bytes) {
                self.collect(Generation::Major, 0, roots);
            } else if self.stress {
                self.collect(Generation::Minor, 0, roots);
            }
        }
        self.statistics.allocated += bytes;
        let fits = self.policy.admits(self.old.used(), self.large.bytes() + bytes);
        let allocate = || system::preserving_errno(|| self.large.allocate(header, length));
        fits.then(allocate).flatten().unwrap_or_else(|| self.exhausted(bytes))
    }

    /// Allocates bytes that never move, and that live at least until they are unpinned.
    ///
    /// # Safety
    ///
    /// The program must be at a safepoint.
    pub unsafe fn allocate_pinned(&mut self, length: usize) -> Sequence {
        // SAFETY: the caller allows a collection.
        let sequence = unsafe { self.allocate_large(Header::BYTES, length, &mut []) };
        self.pinned.push(sequence);
        sequence
    }

    pub fn unpin(&mut self, sequence: Sequence) {
        if let Some(index) = self.pinned.iter().rposition(|&pinned| pinned == sequence) {
            self.pinned.swap_remove(index);
        }
    }

    /// Notes that an old `slot` holds a young pointer.
    #[inline]
    pub fn remember(&mut self, slot: *mut usize) {
        self.remembered.insert(slot as usize);
    }

    fn old_bytes(&self) -> usize {
        self.old.used() + self.large.bytes()
    }

    /// Collects at least this generation, and leaves room in the nursery for `request` bytes.
    #[inline(never)]
    unsafe fn collect(&mut self, at_least: Generation, request: usize, roots: &mut [usize]) {
        system::preserving_errno(|| {
            let started = system::now();
            let young = self.nursery.used();
            let major = at_least == Generation::Major
                || self.policy.is_major_due(self.old_bytes())
                || !self.old.has_room_for(young);
            // SAFETY: the caller is at a safepoint.
            let (generation, copied) = unsafe {
                if major {
                    (Generation::Major, self.collect_major(roots))
                } else {
                    (Generation::Minor, self.collect_minor(roots))
                }
            };

            let request = request.max(ALLOCATION_SLACK as usize);
            if !self.nursery.reset(self.policy.nursery_bytes(), request) {
                self.exhausted(request);
            }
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

    /// Returns how many bytes it copied.
    unsafe fn collect_minor(&mut self, roots: &mut [usize]) -> usize {
        let mut copier = Copier::<false>::new(self.old.top);
        let spacing = self.policy.barrier_spacing();
        // SAFETY: the old space has room for the whole nursery, and these are all the words
        // outside it that can point into it.
        let (walked, top) = unsafe {
            let walked = self.stack.walk(Frames::Recent, spacing, |slot| copier.forward(slot));
            roots.iter_mut().for_each(|root| copier.forward(root));
            self.remembered.drain(|slot| copier.forward(slot));
            (walked, copier.finish())
        };
        let copied = top - mem::replace(&mut self.old.top, top);
        self.policy.after_minor(self.nursery.used(), copied, walked);
        copied
    }

    /// Returns how many bytes it copied.
    unsafe fn collect_major(&mut self, roots: &mut [usize]) -> usize {
        let memory = self.new_old_space(self.old.used() + self.nursery.used());
        let mut copier = Copier::<true>::new(memory.start());
        let spacing = self.policy.barrier_spacing();
        self.remembered.drain(|_| {});
        let mut root_bytes = 0;
        // SAFETY: the new space has room for both generations, and each root is visited once.
        let top = unsafe {
            root_bytes += self.stack.walk(Frames::All, spacing, |slot| copier.forward(slot));
            roots.iter_mut().for_each(|root| copier.forward(root));
            self.pinned.iter_mut().for_each(|pinned| copier.forward((&raw mut pinned.0).cast()));
            for range in self.static_roots {
                let first = range.address as usize as *mut usize;
                (0..range.words as usize).for_each(|index| copier.forward(first.add(index)));
                root_bytes += 8 * range.words as usize;
            }
            copier.finish()
        };

        let former = mem::replace(&mut self.old, OldSpace { memory, top });
        if self.stress {
            // SAFETY: nothing live is left there.
            unsafe { poison(former.memory.start(), former.top) };
        }
        self.spare = (former.used() <= SPARE_BYTES).then_some(former.memory);
        let traced_large = self.large.sweep(self.stress);
        self.stack.shrink();

        let small = self.old.used();
        let live =
            Live { small, large: self.large.bytes(), scanned_in_place: traced_large + root_bytes };
        if !self.policy.after_major(live, self.stack.depth()) {
            self.exhausted(0);
        }
        self.large.trim_cache(self.policy.headroom());
        let capacity = self.policy.old_capacity(small);
        if self.old.memory.bytes() > capacity + 8 * HUGE_PAGE {
            self.old.memory.truncate(capacity);
        }
        small
    }

    /// Memory for an old space into which up to `bytes` may be copied.
    fn new_old_space(&mut self, bytes: usize) -> Mapping {
        let least = bytes + copy::OVERRUN_BYTES;
        let wanted = self.policy.old_capacity(bytes).max(least);
        if let Some(spare) = self.spare.take().filter(|spare| spare.bytes() >= wanted) {
            return spare;
        }
        // With some excess, a small space is still big enough when its turn comes again.
        let memory = Mapping::new(wanted + wanted.min(HUGE_PAGE)).or_else(|| {
            self.large.trim_cache(0);
            Mapping::new(least)
        });
        let memory = memory.unwrap_or_else(|| self.exhausted(0));
        let small_pages = if bytes > SPARE_BYTES { 0 } else { SPARE_BYTES };
        memory.prefer_huge_pages(memory.start() + small_pages, memory.end());
        memory
    }

    #[cold]
    fn exhausted(&self, request: usize) -> ! {
        fail(format_args!(
            "out of memory: the heap cannot hold {} of data within its limit of {} \
             (the run-time option max-heap sets the limit)",
            Size(self.old_bytes() + request),
            Size(self.policy.budget()),
        ))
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
        self.statistics.report_summary(self.allocated_bytes());
    }
}

/// Overwrites the words between two addresses, so that a stale pointer to them shows itself.
unsafe fn poison(from: usize, to: usize) {
    // SAFETY: the caller owns the range.
    unsafe { slice::from_raw_parts_mut(from as *mut usize, (to - from) / 8) }.fill(POISON);
}
