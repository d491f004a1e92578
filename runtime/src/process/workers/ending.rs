//! What becomes of the other workers when one ends the program, or duplicates the process.

use core::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicUsize};

use super::team::Team;
use super::threads::spin_until;
use super::{HAVE_STARTED, TEAM, all, current, is_shared, team};
use crate::process::sequence::Sequence;
use crate::process::{heap, limits, output, state, system};

/// How long a program that is ending waits for a task that is in the middle of using a stream, and is
/// not writing. One that waits for input never finishes.
const GRACE_NANOSECONDS: u64 = 250_000_000;

/// One more than the number of the worker that is ending the program, or zero.
static ENDER: AtomicUsize = AtomicUsize::new(0);

/// Whether this process is a copy that was made while tasks were running. It has none of the others.
static IS_ORPHANED: AtomicBool = AtomicBool::new(false);

static IS_WATCHING: AtomicBool = AtomicBool::new(false);

/// A worker's latest `sys.write`, which a program that is ending waits for however long it takes.
#[derive(Default)]
pub(in crate::process) struct Writing {
    is_under_way: AtomicBool,
    /// Until the worker is inside again and can note them, the bytes that it has written, and whose.
    bytes: AtomicUsize,
    array: AtomicUsize,
}

impl Writing {
    #[inline(always)]
    pub fn during(&self, array: Sequence, write: impl FnOnce() -> i64) -> i64 {
        self.is_under_way.store(true, Relaxed);
        let written = write();
        self.bytes.store(written.max(0) as usize, Relaxed);
        self.array.store(array.0 as usize, Relaxed);
        self.is_under_way.store(false, Release);
        written
    }

    pub fn forget(&self) {
        self.array.store(0, Relaxed);
    }
}

/// How much of a buffer a worker has written that is now stopped for good, as it is when the heap is full.
pub(in crate::process) fn already_written(buffer: Sequence) -> usize {
    let mut writings = all().iter().map(|worker| &worker.writing);
    writings
        .find(|it| it.array.load(SeqCst) == buffer.0 as usize)
        .map_or(0, |it| it.bytes.load(Relaxed))
}

pub(super) fn is_orphaned() -> bool {
    IS_ORPHANED.load(Relaxed)
}

pub(in crate::process) extern "C" fn hold(change: i64) {
    let me = current();
    if me.holds.fetch_add(change as u32, SeqCst) == 0 && ENDER.load(SeqCst) != 0 {
        me.holds.store(0, SeqCst);
        wait_for_the_end();
    }
    // It may have refused a fork meanwhile.
    if me.holds.load(Relaxed) == 0 {
        me.forks_wanted().store(1, Relaxed);
    }
}

/// Sees to it that no other worker is using an output buffer or will again, and that none ends the
/// program too. It may be called anywhere, and more than once.
pub(in crate::process) fn claim() {
    if !is_shared() {
        return;
    }
    let me = current();
    match ENDER.compare_exchange(0, me.number + 1, SeqCst, SeqCst) {
        Ok(_) => retire(),
        Err(ender) if ender == me.number + 1 => return,
        Err(_) => wait_for_the_end(),
    }
    let mut deadline = system::now() + GRACE_NANOSECONDS;
    for other in all().iter().filter(|other| other.number != me.number) {
        while other.holds.load(SeqCst) != 0 && system::now() < deadline {
            // SAFETY: it has no preconditions.
            unsafe { libc::usleep(100) };
            if other.writing.is_under_way.load(SeqCst) {
                deadline = system::now() + GRACE_NANOSECONDS;
            }
        }
    }
    spin_until(|| output::BUFFERS.try_acquire() || system::now() > deadline + GRACE_NANOSECONDS);
}

/// Leaves the heap for good. The worker may be at no safepoint, so it gives up its frames.
fn retire() {
    let me = current().number;
    if team().is_inside(me) {
        // SAFETY: no collection looks at a worker that is inside.
        unsafe { (*state()).stack_pointer = 0 };
        team().leave(me);
    }
}

fn wait_for_the_end() -> ! {
    retire();
    loop {
        // SAFETY: it has no preconditions.
        unsafe { libc::pause() };
    }
}

/// Has C's `fork` leave a heap that is in order, for the one thread that the child has.
pub(super) fn watch_for_fork() {
    unsafe extern "C" fn before() {
        heap::HEAP.acquire();
        output::BUFFERS.acquire();
    }
    unsafe extern "C" fn after() {
        // SAFETY: `before` took both locks, and has done nothing with them.
        unsafe {
            output::BUFFERS.release();
            heap::HEAP.release();
        }
    }
    unsafe extern "C" fn in_child() {
        // SAFETY: there is one thread.
        unsafe {
            after();
            system::preserving_errno(|| forget_others());
        }
    }
    if !IS_WATCHING.swap(true, Relaxed) {
        // SAFETY: the functions are static.
        unsafe { libc::pthread_atfork(Some(before), Some(after), Some(in_child)) };
    }
}

/// If no task was running, the next offer starts the other workers again.
///
/// # Safety
///
/// The process must have one thread, which is calling C.
unsafe fn forget_others() {
    let me = current();
    // SAFETY: the others' threads are gone, wherever they were.
    unsafe {
        for other in all().iter().filter(|other| other.number != me.number) {
            other.local.get().abandon();
            other.holds.store(0, Relaxed);
            other.writing.forget();
        }
        TEAM.get().write(Team::new(all().len(), limits::cores()));
        IS_ORPHANED.fetch_or(is_shared(), Relaxed);
        (*state()).is_shared = 0;
    }
    HAVE_STARTED.store(false, Relaxed);
    ENDER.store(0, Relaxed);
    super::enter();
}
