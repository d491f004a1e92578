//! The allocator of the `flintc` process itself. No compiled program contains it: it is in this crate
//! only because it needs `unsafe`.

use core::alloc::{GlobalAlloc, Layout};
use std::alloc::System;
use std::sync::LazyLock;

/// An allocator that ends the process in its own way when memory runs out. Rust's way is to abort.
pub struct CompilerAllocator<A> {
    quick: A,
    exhausted: extern "C" fn() -> !,
    is_limited: LazyLock<bool>,
}

impl<A> CompilerAllocator<A> {
    /// `quick` does the work, and may reserve far more addresses than it needs. Under `ulimit -v` that
    /// would leave none for stacks, so the C library does it instead. `exhausted` must neither allocate
    /// nor unwind.
    pub const fn new(quick: A, exhausted: extern "C" fn() -> !) -> Self {
        Self { quick, exhausted, is_limited: LazyLock::new(addresses_are_limited) }
    }

    #[inline]
    fn checked(&self, block: *mut u8) -> *mut u8 {
        if block.is_null() { (self.exhausted)() } else { block }
    }
}

fn addresses_are_limited() -> bool {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: `limit` is valid for writing.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &raw mut limit) };
    limit.rlim_cur != libc::RLIM_INFINITY
}

/// Passes a request on to the allocator that does the work.
macro_rules! pass_on {
    ($self:ident.$method:ident $arguments:tt) => {
        // SAFETY: the caller's promise is passed on, and always to the same allocator.
        unsafe {
            if *$self.is_limited { System.$method $arguments } else { $self.quick.$method $arguments }
        }
    };
}

// SAFETY: every request goes to one inner allocator as it is, and an `extern "C"` function cannot unwind.
unsafe impl<A: GlobalAlloc> GlobalAlloc for CompilerAllocator<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.checked(pass_on!(self.alloc(layout)))
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        self.checked(pass_on!(self.alloc_zeroed(layout)))
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        self.checked(pass_on!(self.realloc(block, layout, size)))
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        pass_on!(self.dealloc(block, layout))
    }
}
