//! The copy, as several workers do it together.
//!
//! Each copies into a *chunk* of its own and scans it as [`copy`](super::copy) does. It claims an
//! object by swapping the header for the address of the copy that it is about to make, so whoever loses
//! that race learns the address, and needs nothing else.
//!
//! Each starts with its own roots, which lead mostly to its own nursery and so to its own cache. What is
//! left to scan in a full chunk goes to a pool. While that is empty and someone is hungry, the others
//! give up half of what they are scanning.

use alloc::vec::Vec;
use core::ops::Range;
use core::ptr;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};

use flint_abi::{Format, Header, NURSERY_BASE, POINTER_TAG_BITS};

use super::copy::{Copied, OVERRUN_BYTES, SCAN_LOOKAHEAD, copy_fields, prefetch, total_bytes};
use super::local::visit_roots;
use super::remembered::{self, Run};
use super::statics::Statics;
use super::{is_young, large};
use crate::process::sequence::Sequence;
use crate::process::stack::Frames;
use crate::process::workers::team::Alone;
use crate::process::workers::threads::{Lock, spin_until};
use crate::process::workers::times::Wait;
use crate::process::workers::{self, Worker};

/// Large enough that workers seldom meet in the pool, and small enough to stay in the nearest cache.
const CHUNK_BYTES: usize = 32 << 10;

/// A larger object gets memory of its own, so that at most an eighth of a chunk is left unused.
const LARGEST_IN_CHUNK: usize = CHUNK_BYTES / 8;

/// So many words are forwarded between two looks at whether anyone is hungry.
const BATCH_WORDS: usize = 64;

/// Objects of fewer bytes than this in all are not worth a trip to another core.
const LEAST_GIVEN: usize = 256;

/// How many addresses of static data each worker remembers having met.
const MET: usize = 2048;

static JOB: AtomicPtr<Job<'static>> = AtomicPtr::new(ptr::null_mut());

/// The room that so many workers may need to copy so many bytes.
pub(super) fn room_for(bytes: usize, workers: usize) -> usize {
    if workers == 1 { bytes } else { bytes + bytes / 6 + workers * CHUNK_BYTES }
}

/// One collection's copy.
struct Job<'a> {
    is_major: bool,
    spacing: usize,
    /// Whether somebody has taken each worker's roots.
    is_claimed: Vec<AtomicBool>,
    pool: Alone<Lock<Pool>>,
    /// What those who do not hold the pool's lock know of it.
    hints: Alone<Hints>,
    statics: Alone<Lock<&'a mut Statics>>,
}

struct Pool {
    work: Vec<Work>,
    /// How many workers may yet add some.
    busy: usize,
    hungry: usize,
    totals: Copied,
}

#[derive(Default)]
struct Hints {
    has_work: AtomicBool,
    wants_work: AtomicBool,
    is_done: AtomicBool,
}

enum Work {
    /// Copies that are yet to be scanned.
    Objects(Range<usize>),
    /// Traced words that are yet to be forwarded.
    Slots(Range<usize>),
    Remembered(*const [Run]),
}

/// Copies all that the workers' roots reach, to `top` and on, with whoever helps.
///
/// # Safety
///
/// The running worker must be the leader, and there must be [room](room_for). Before a major
/// collection, the chunks must be emptied.
pub(super) unsafe fn copy(
    is_major: bool,
    top: usize,
    statics: &mut Statics,
    spacing: usize,
    is_long: bool,
) -> Copied {
    if is_major {
        statics.begin_collection();
    }
    let totals = Copied { top, bytes: 0, walked: 0 };
    let job = Job {
        is_major,
        spacing,
        is_claimed: workers::all().iter().map(|_| AtomicBool::new(false)).collect(),
        pool: Alone(Lock::new(Pool { work: Vec::new(), busy: 0, hungry: 0, totals })),
        hints: Alone::default(),
        statics: Alone(Lock::new(statics)),
    };
    JOB.store(ptr::from_ref(&job).cast_mut().cast(), Release);
    // SAFETY: the job lasts until the gang is over.
    workers::team().lead_gang(workers::current().number, is_long, || unsafe { help() });
    job.pool.0.with(|pool| pool.totals)
}

/// Works until the copy is finished.
///
/// # Safety
///
/// The worker must be in the gang.
pub(in crate::process) unsafe fn help() {
    // SAFETY: the leader keeps the job until every member has left.
    unsafe {
        let job = &*JOB.load(Acquire);
        if job.is_major { Helper::<true>::run(job) } else { Helper::<false>::run(job) }
    }
}

impl Job<'_> {
    fn with_pool<T>(&self, change: impl FnOnce(&mut Pool) -> T) -> T {
        self.pool.0.with(|pool| {
            let result = change(pool);
            self.hints.0.has_work.store(!pool.work.is_empty(), Relaxed);
            self.hints.0.wants_work.store(pool.hungry > pool.work.len(), Relaxed);
            result
        })
    }

    #[inline(always)]
    fn wants_work(&self) -> bool {
        self.hints.0.wants_work.load(Relaxed)
    }

    #[inline(never)]
    fn give(&self, work: Work) {
        self.with_pool(|pool| pool.work.push(work));
    }

    /// Waits for more work, or until there can be none.
    fn take(&self, me: &Worker) -> Option<Work> {
        let Hints { has_work, is_done, .. } = &self.hints.0;
        let mut work = self.with_pool(|pool| {
            pool.work.pop().or_else(|| {
                (pool.busy, pool.hungry) = (pool.busy - 1, pool.hungry + 1);
                is_done.fetch_or(pool.busy == 0, Relaxed);
                None
            })
        });
        if work.is_none() && !is_done.load(Relaxed) {
            let try_again = |pool: &mut Pool| {
                let work = pool.work.pop()?;
                (pool.busy, pool.hungry) = (pool.busy + 1, pool.hungry - 1);
                Some(work)
            };
            me.times.during(Wait::Collection, || {
                spin_until(|| {
                    work = has_work.load(Relaxed).then(|| self.with_pool(try_again)).flatten();
                    work.is_some() || is_done.load(Relaxed)
                });
            });
        }
        work
    }
}

/// One worker's part in a job.
struct Helper<'a, const MAJOR: bool> {
    job: &'a Job<'a>,
    /// The copies from here to `free` are yet to be scanned.
    scan: usize,
    free: usize,
    /// The end of the chunk.
    end: usize,
    /// With `free` added, the bytes that it has copied.
    copied: usize,
    met: Vec<u32>,
    /// Static words that have turned out to be roots.
    static_roots: Vec<*mut usize>,
}

impl<'a, const MAJOR: bool> Helper<'a, MAJOR> {
    unsafe fn run(job: &'a Job<'a>) {
        let (me, workers) = (workers::current(), workers::all());
        // SAFETY: a worker's chunk is its own, and its roots are for whoever claims them.
        unsafe {
            let chunk = me.chunk.get();
            let Range { start: free, end } = *chunk;
            let (met, static_roots) = (alloc::vec![0; if MAJOR { MET } else { 0 }], Vec::new());
            let copied = free.wrapping_neg();
            let mut helper = Self { job, scan: free, free, end, copied, met, static_roots };
            job.with_pool(|pool| pool.busy += 1);
            if MAJOR {
                helper.look_up(0);
            }
            let mut walked = 0;
            for worker in workers[me.number..].iter().chain(&workers[..me.number]) {
                if !job.is_claimed[worker.number].swap(true, Relaxed) {
                    walked += helper.roots(worker);
                    helper.drain();
                }
            }
            while let Some(work) = (helper.drain(), job.take(me)).1 {
                match work {
                    Work::Objects(objects) => helper.objects(objects),
                    Work::Slots(slots) => helper.slots(slots),
                    Work::Remembered(runs) => helper.remembered(&*runs),
                }
            }
            *chunk = helper.free..helper.end;
            job.pool.0.with(|Pool { totals, .. }| {
                totals.bytes += helper.copied.wrapping_add(helper.free);
                totals.walked += walked;
            });
        }
    }

    /// Gives the bytes of stack that it walked.
    unsafe fn roots(&mut self, worker: &Worker) -> usize {
        let frames = if MAJOR { Frames::All } else { Frames::Recent };
        // SAFETY: this helper has claimed the worker.
        unsafe {
            let walked = visit_roots(worker, frames, self.job.spacing, |slot| self.root(slot));
            if !MAJOR {
                let (buffered, runs) = worker.local.get().remembered.take();
                buffered.iter().for_each(|&slot| self.root(slot as *mut usize));
                self.remembered(runs);
            }
            walked
        }
    }

    #[inline(never)]
    unsafe fn root(&mut self, slot: *mut usize) {
        // SAFETY: the slot holds a traced word.
        unsafe { self.forward(slot) };
    }

    /// Scans its own copies until there are no more.
    unsafe fn drain(&mut self) {
        // SAFETY: these are roots, and copies that nobody else has been given.
        unsafe {
            loop {
                if self.scan < self.free {
                    let unscanned = self.scan..self.free;
                    self.scan = self.free;
                    self.objects(unscanned);
                } else if let Some(root) = self.static_roots.pop() {
                    self.root(root);
                } else {
                    return;
                }
            }
        }
    }

    #[inline(never)]
    unsafe fn objects(&mut self, Range { start: mut at, mut end }: Range<usize>) {
        // SAFETY: copies lie end to end, and each header tells which words are traced.
        unsafe {
            let mut next_look = at;
            while at < end {
                if at >= next_look {
                    next_look = at + 8 * BATCH_WORDS;
                    if self.job.wants_work() && end - at >= LEAST_GIVEN {
                        end = self.give_half(at..end);
                    }
                }
                let (header, object) = (*(at as *const Header), (at + 8) as *mut usize);
                if header.is_short_record()
                    && let Format::Record { words, traced } = header.format()
                {
                    at += 8 + 8 * words;
                    (0..traced).for_each(|index| self.forward(object.add(index)));
                } else {
                    at += total_bytes(header, object);
                    self.uncommon(header, object);
                }
            }
        }
    }

    /// Gives where the first half ends.
    #[inline(never)]
    unsafe fn give_half(&self, objects: Range<usize>) -> usize {
        let mut middle = objects.start;
        while middle < objects.start + objects.len() / 2 {
            // SAFETY: an object starts there.
            middle +=
                unsafe { total_bytes(*(middle as *const Header), (middle + 8) as *mut usize) };
        }
        if middle < objects.end {
            self.job.give(Work::Objects(middle..objects.end));
        }
        middle
    }

    /// Scans a sequence or a wide record.
    #[inline(never)]
    unsafe fn uncommon(&mut self, header: Header, object: *mut usize) {
        // SAFETY: the header tells which words are traced.
        unsafe {
            let (start, sequence) = (object as usize, Sequence(object));
            match header.format() {
                Format::Record { traced, .. } => self.slots(start..start + 8 * traced),
                Format::Sequence { element_bytes, traced } if 8 * traced == element_bytes => {
                    self.slots(start + 8..start + 8 + element_bytes * sequence.length());
                }
                _ => sequence.for_each_traced(0, sequence.length(), |slot| self.root(slot)),
            }
        }
    }

    #[inline(never)]
    unsafe fn slots(&mut self, Range { start: mut at, mut end }: Range<usize>) {
        while at < end {
            if end - at > 16 * BATCH_WORDS && self.job.wants_work() {
                let middle = at + (end - at) / 16 * 8;
                self.job.give(Work::Slots(middle..end));
                end = middle;
            }
            let stop = end.min(at + 8 * BATCH_WORDS);
            // SAFETY: the words are traced.
            (at..stop).step_by(8).for_each(|slot| unsafe {
                if MAJOR && slot + 8 * SCAN_LOOKAHEAD < end {
                    prefetch((*(slot as *const usize).add(SCAN_LOOKAHEAD)).wrapping_sub(8));
                }
                self.forward(slot as *mut usize);
            });
            at = stop;
        }
    }

    unsafe fn remembered(&mut self, mut runs: &[Run]) {
        while let Some((run, mut rest)) = runs.split_first() {
            if rest.len() > BATCH_WORDS && self.job.wants_work() {
                let given;
                (rest, given) = rest.split_at(rest.len() / 2);
                self.job.give(Work::Remembered(given));
            }
            rest.get(remembered::LOOKAHEAD).inspect(|later| prefetch(later.start()));
            // SAFETY: a run is of traced words.
            unsafe { self.slots(run.start()..run.end()) };
            runs = rest;
        }
    }

    /// Two workers may have remembered one slot. Both then store the same word in it.
    #[inline(always)]
    unsafe fn forward(&mut self, slot: *mut usize) {
        // SAFETY: a word that passes the test points just past a header.
        unsafe {
            let slot = AtomicUsize::from_ptr(slot);
            let word = slot.load(Relaxed);
            if if MAJOR { word & 1 == 1 } else { !is_young(word) } {
                return;
            }
            if MAJOR && word < NURSERY_BASE as usize {
                return self.meet(word as u32);
            }
            let copy = self.copy_of((word & !POINTER_TAG_BITS) as *mut usize);
            slot.store(copy | word & POINTER_TAG_BITS, Relaxed);
        }
    }

    #[inline(always)]
    unsafe fn copy_of(&mut self, object: *mut usize) -> usize {
        // SAFETY: the object follows its header, and the chunk has room for the copy's overrun.
        unsafe {
            let first = AtomicUsize::from_ptr(object.sub(1)).load(Relaxed);
            let header = Header::from_bits(first as u64);
            match header.format() {
                _ if first & 1 == 0 => first,
                Format::Record { words, .. } if header.is_short_record() => {
                    self.claim(object, header, 8 + 8 * words, |copy| {
                        copy_fields(object, copy, words)
                    })
                }
                _ => self.copy_of_uncommon(object, header),
            }
        }
    }

    /// Has `fill` make a copy of so many bytes in the chunk, unless another worker is quicker.
    #[inline(always)]
    unsafe fn claim(
        &mut self,
        object: *mut usize,
        header: Header,
        bytes: usize,
        fill: impl FnOnce(*mut usize),
    ) -> usize {
        if self.free + bytes + OVERRUN_BYTES > self.end {
            self.next_chunk();
        }
        let copy = self.free + 8;
        // SAFETY: the object follows its header, and the chunk has room.
        unsafe {
            let first = AtomicUsize::from_ptr(object.sub(1));
            if let Err(other) = first.compare_exchange(header.bits() as _, copy, Relaxed, Relaxed) {
                return other;
            }
            *(self.free as *mut Header) = header;
        }
        fill(copy as *mut usize);
        self.free += bytes;
        copy
    }

    #[cold]
    #[inline(never)]
    fn next_chunk(&mut self) {
        let start = self.job.with_pool(|pool| {
            pool.work
                .extend((self.scan < self.free).then_some(Work::Objects(self.scan..self.free)));
            pool.totals.top += CHUNK_BYTES;
            pool.totals.top - CHUNK_BYTES
        });
        self.copied = self.copied.wrapping_add(self.free).wrapping_sub(start);
        (self.scan, self.free, self.end) = (start, start, start + CHUNK_BYTES);
    }

    /// The same for a sequence, a wide record or the inside of a closure block.
    #[inline(never)]
    unsafe fn copy_of_uncommon(&mut self, object: *mut usize, header: Header) -> usize {
        // SAFETY: only a block's own header is ever replaced, and nothing else of an original changes.
        unsafe {
            let is_traced = match header.format() {
                Format::Infix { offset_words } => {
                    return self.copy_of(object.sub(offset_words)) + 8 * offset_words;
                }
                Format::Record { traced, .. } | Format::Sequence { traced, .. } => traced > 0,
            };
            let bytes = total_bytes(header, object);
            let whole = |object: usize| Work::Objects(object - 8..object - 8 + bytes);
            let fill = |copy| ptr::copy_nonoverlapping(object, copy, bytes / 8 - 1);
            if header.is_large() {
                if large::mark(Sequence(object)) && is_traced {
                    self.job.give(whole(object as usize));
                }
                return object as usize;
            }
            if bytes <= LARGEST_IN_CHUNK {
                return self.claim(object, header, bytes, fill);
            }
            // The lock decides the race, so that a loser has taken no memory.
            let first = AtomicUsize::from_ptr(object.sub(1));
            let (copy, is_own) =
                self.job.pool.0.with(|Pool { totals, .. }| match first.load(Relaxed) {
                    other if other & 1 == 0 => (other, false),
                    _ => {
                        first.store(totals.top + 8, Relaxed);
                        (totals.top, totals.bytes) = (totals.top + bytes, totals.bytes + bytes);
                        (totals.top - bytes + 8, true)
                    }
                });
            if is_own {
                *(copy as *mut Header).sub(1) = header;
                fill(copy as *mut usize);
                if is_traced {
                    self.job.give(whole(copy));
                }
            }
            copy
        }
    }

    #[inline(always)]
    fn meet(&mut self, address: u32) {
        let bucket = (address.wrapping_mul(0x9e37_79b9) >> 16) as usize % MET;
        if self.met[bucket] != address {
            self.met[bucket] = address;
            self.look_up(address);
        }
    }

    #[inline(never)]
    fn look_up(&mut self, address: u32) {
        self.job.statics.0.with(|statics| {
            statics.meet(address);
            while let Some(roots) = statics.next_roots() {
                self.static_roots.extend(roots);
            }
        });
    }
}
