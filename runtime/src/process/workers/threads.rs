//! What [`team`](super::team) and [`queue`](super::queue) need of the machine. The crate's
//! `tests/models.rs` gives them a model checker's stand-ins for these.

use core::cell::UnsafeCell;
use core::hint::spin_loop;
use core::ptr;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
pub use core::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, fence};

use crate::process::system;

/// A word that a thread can sleep on.
#[derive(Default)]
pub struct Futex {
    pub word: AtomicU32,
}

impl Futex {
    /// Sleeps if the word has this value. It may wake for no reason.
    pub fn wait(&self, value: u32) {
        self.call(libc::FUTEX_WAIT, value);
    }

    pub fn wake(&self) {
        self.call(libc::FUTEX_WAKE, 1);
    }

    fn call(&self, operation: i32, value: u32) {
        let (operation, forever) = (operation | libc::FUTEX_PRIVATE_FLAG, ptr::null::<u8>());
        // SAFETY: the kernel only reads the word.
        system::preserving_errno(|| unsafe {
            libc::syscall(libc::SYS_futex, self.word.as_ptr(), operation, value, forever)
        });
    }
}

/// The processor's count of cycles, at two to four to the nanosecond. Those of two cores may differ.
#[inline(always)]
pub fn cycles() -> u64 {
    // SAFETY: every x86-64 processor has the instruction.
    unsafe { core::arch::x86_64::_rdtsc() }
}

/// How long a thread may spin before it sleeps.
pub struct Patience {
    deadline: u64,
    pauses: u32,
}

impl Patience {
    /// About what it costs to sleep and be woken.
    const CYCLES: u64 = 300_000;

    /// With more threads than cores, the one that is awaited may need this core.
    const CROWDED_CYCLES: u64 = 5_000;

    /// Each look at a word that another core writes takes its cache line away, so looks become rare.
    const MOST_PAUSES: u32 = 16;

    pub fn new(is_crowded: bool) -> Self {
        let cycles_left = if is_crowded { Self::CROWDED_CYCLES } else { Self::CYCLES };
        Self { deadline: cycles().wrapping_add(cycles_left), pauses: 1 }
    }

    /// Waits a moment, and says whether there is patience left.
    pub fn pause(&mut self) -> bool {
        (0..self.pauses).for_each(|_| spin_loop());
        self.pauses = Self::MOST_PAUSES.min(self.pauses + 1);
        self.deadline.wrapping_sub(cycles()) <= Self::CYCLES
    }
}

/// Waits for something that a running thread is about to do.
pub fn spin_until(mut is_over: impl FnMut() -> bool) {
    let mut patience = Patience::new(true);
    while !is_over() {
        if !patience.pause() {
            // SAFETY: it has no preconditions, and on Linux never fails.
            unsafe { libc::sched_yield() };
        }
    }
}

/// A lock that is held for a short time, and never while its holder waits for the heap.
pub struct Lock<T> {
    is_held: AtomicBool,
    value: UnsafeCell<T>,
}

// SAFETY: one thread at a time has the value, and nothing in the runtime belongs to one thread.
unsafe impl<T> Sync for Lock<T> {}

impl<T> Lock<T> {
    pub const fn new(value: T) -> Self {
        Self { is_held: AtomicBool::new(false), value: UnsafeCell::new(value) }
    }

    #[inline]
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        self.acquire();
        // SAFETY: this thread holds the lock.
        unsafe {
            let result = work(self.unguarded());
            self.release();
            result
        }
    }

    #[inline]
    pub fn acquire(&self) {
        if !self.try_acquire() {
            spin_until(|| !self.is_held.load(Relaxed) && self.try_acquire());
        }
    }

    #[inline]
    pub fn try_acquire(&self) -> bool {
        !self.is_held.swap(true, Acquire)
    }

    /// # Safety
    ///
    /// The holder must be finished with the value.
    #[inline]
    pub unsafe fn release(&self) {
        self.is_held.store(false, Release);
    }

    /// # Safety
    ///
    /// No other thread may change the value, and no earlier reference to it may be used again.
    #[allow(clippy::mut_from_ref)]
    pub unsafe fn unguarded(&self) -> &mut T {
        // SAFETY: the caller rules out aliases.
        unsafe { &mut *self.value.get() }
    }
}
