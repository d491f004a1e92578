//! One collection, from stopping the workers to giving each an empty nursery.

use core::mem;
use core::sync::atomic::Ordering::Relaxed;

use flint_abi::ALLOCATION_SLACK;

use super::copy::{Copied, Copier};
use super::local::{self, Local, local, locals, visit_roots};
use super::policy::Live;
use super::statistics::{Collection, Generation};
use super::{Heap, LARGE_BYTES, gang, large, with, young_bytes};
use crate::process::profile::timer;
use crate::process::stack::Frames;
use crate::process::{output, session, signals, system, workers};

/// Collects at least this generation, unless another worker is ahead with a collection of its own.
/// Says which it was. Either updates the `roots`, and leaves room in the nursery for `request` bytes.
///
/// # Safety
///
/// The program must be at a safepoint, and the roots must be traced words.
#[inline(never)]
pub(super) unsafe fn try_to_lead(
    at_least: Generation,
    request: usize,
    roots: &mut [usize],
) -> bool {
    // SAFETY: the conditions are the caller's.
    unsafe {
        let collect = |has_company| with(|heap| heap.collect(at_least, has_company));
        local::waiting(request, roots, || workers::stopping(collect)).is_some()
    }
}

impl Heap {
    /// As [`try_to_lead`], for a program that has one worker.
    pub(super) unsafe fn collect_alone(
        &mut self,
        at_least: Generation,
        request: usize,
        roots: &mut [usize],
    ) {
        // SAFETY: the conditions are the caller's.
        unsafe { local::waiting(request, roots, || self.collect(at_least, false)) }
    }

    /// `has_company` if some workers have just stopped, and so are at hand to help.
    ///
    /// # Safety
    ///
    /// All the workers must be stopped, each at a safepoint.
    #[inline(never)]
    unsafe fn collect(&mut self, at_least: Generation, has_company: bool) {
        // SAFETY: the condition is the caller's.
        let unmet = system::preserving_errno(|| unsafe {
            let _collecting = timer::Collecting::begin();
            let (started, young) = (system::now(), young_bytes());
            let old_bytes = self.bytes_for_collector(0);
            let is_major = at_least == Generation::Major
                || self.policy.prefers_major(old_bytes)
                || !locals().all(|local| local.remembered.is_complete())
                || !self.make_room_to_promote(young);
            let (generation, examined, copied) = if is_major {
                (
                    Generation::Major,
                    young + self.old_bytes(),
                    self.collect_major(young, has_company),
                )
            } else {
                (Generation::Minor, young, self.collect_minor(young, has_company))
            };

            let lent = self.shadows.extents();
            LARGE_BYTES.store(self.policy.large_bytes(), Relaxed);
            let mut unmet = (mem::take(&mut self.is_full) && !self.has_grace_for(0)).then_some(0);
            for Local { nursery, remembered, request, .. } in locals() {
                remembered.reset(self.policy.remembered_bytes());
                let request = (*request).max(ALLOCATION_SLACK as usize);
                if !nursery.reset(self.policy.nursery_bytes(), request, &lent) {
                    unmet = unmet.or(Some(request));
                }
            }
            if self.census.is_some() {
                local().nursery.interrupt_after(0);
            }
            signals::note_event(signals::COLLECTED);
            self.statistics.record(Collection {
                generation,
                young,
                examined,
                copied,
                old: self.old_bytes(),
                nursery: self.policy.nursery_bytes(),
                nanoseconds: system::now() - started,
            });
            unmet
        });
        // Only here is the heap in order, as a session that goes on needs it.
        if let Some(request) = unmet {
            self.exhausted(request);
        }
        // SAFETY: the collection is over.
        unsafe { session::heed_interruption() };
    }

    /// The promoted space may move, and so grow, only while it is empty.
    fn make_room_to_promote(&mut self, bytes: usize) -> bool {
        if self.promoted.used() == 0 {
            self.promoted.reserve(self.policy.promoted_capacity(), self.policy.headroom());
        }
        self.promoted.has_room_for(gang::room_for(bytes, workers::all().len()))
    }

    /// Gives how many bytes it copied.
    unsafe fn collect_minor(&mut self, young: usize, has_company: bool) -> usize {
        // SAFETY: the promoted space has room for all the nurseries.
        unsafe {
            let copied = self.copy::<false>(self.promoted.top(), young, has_company);
            self.weak.mend::<false>(&self.statics);
            self.shadows.update(locals().flat_map(|local| &local.loans));
            self.census.iter_mut().for_each(|census| census.mend::<false>());
            self.promoted.fill_to(copied.top);
            self.policy.after_minor(young, copied.bytes, copied.walked);
            copied.bytes
        }
    }

    /// Likewise.
    unsafe fn collect_major(&mut self, young: usize, has_company: bool) -> usize {
        let most = gang::room_for(self.small_bytes() + young, workers::all().len());
        if !self.spare.reserve(most, self.survivors.used().max(most / 4)) {
            self.large.trim_cache(0);
            self.promoted.release_beyond(self.promoted.used());
            if !self.spare.reserve(most, 0) {
                // Nothing has moved yet.
                timer::Collecting::end();
                self.exhausted(0);
            }
        }
        // SAFETY: the new space has room for both generations, and afterwards nothing live is in the old.
        unsafe {
            workers::all().iter().for_each(|worker| *worker.chunk.get() = 0..0);
            let copied =
                self.copy::<true>(self.spare.top(), self.promoted.used() + young, has_company);
            // A buffer holds no pointers, so marking it is all that it takes to keep it.
            output::sweep_buffers(|buffer, is_needed| {
                if is_needed {
                    large::mark(buffer);
                }
                large::is_marked(buffer)
            });
            let root_bytes = copied.walked + self.statics.end_collection();
            self.weak.mend::<true>(&self.statics);
            self.shadows.update(locals().flat_map(|local| &local.loans));
            self.regions.mend();
            self.census.iter_mut().for_each(|census| census.mend::<true>());

            self.spare.fill_to(copied.top);
            mem::swap(&mut self.spare, &mut self.survivors);
            let lent = self.shadows.extents();
            self.shadows.keep(self.spare.clear(self.stress, &lent));
            self.shadows.keep(self.promoted.clear(self.stress, &lent));
            let traced_large = self.large.sweep(self.stress);
            locals().filter(|local| !local.is_calling).for_each(|local| local.stack.shrink());

            let (small, large) = (self.survivors.used(), self.large.bytes());
            let live = Live { small, large, scanned_in_place: traced_large + root_bytes };
            self.is_full =
                !self.policy.after_major(live, locals().map(|local| local.stack.depth()).sum());
            self.large.anticipate(self.policy.headroom());
            self.survivors.shrink_towards(small);
            self.spare.shrink_towards(gang::room_for(small, workers::all().len()));
            self.promoted.shrink_towards(self.policy.promoted_capacity());
            copied.bytes
        }
    }

    /// Copies all that the roots reach, to `top` and on. There are so many `new` bytes to look at.
    unsafe fn copy<const MAJOR: bool>(
        &mut self,
        top: usize,
        new: usize,
        has_company: bool,
    ) -> Copied {
        let spacing = self.policy.barrier_spacing();
        let is_long = self.policy.expects_long_copy(MAJOR, new);
        // SAFETY: the caller has made room, and each root is visited once. In a minor collection, they
        // and the remembered slots are all the words outside the nurseries that can point into them.
        unsafe {
            if (has_company || is_long) && workers::can_help() {
                return gang::copy(MAJOR, top, &mut self.statics, spacing, is_long);
            }
            let mut copier = Copier::<MAJOR>::new(top, &mut self.statics);
            let (frames, mut walked) = (if MAJOR { Frames::All } else { Frames::Recent }, 0);
            for worker in workers::all() {
                walked += visit_roots(worker, frames, spacing, |slot| copier.forward(slot));
                if !MAJOR {
                    worker.local.get().remembered.for_each(|slot| copier.forward(slot));
                }
            }
            let end = copier.finish();
            Copied { top: end, bytes: end - top, walked }
        }
    }
}
