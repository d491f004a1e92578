//! The allocator of the `flintc` process itself. No compiled program contains it: it is in this crate
//! only because it needs `unsafe`.

use core::alloc::{GlobalAlloc, Layout};

/// An allocator that ends the process in its own way when memory runs out. Rust's way is to abort.
pub struct CompilerAllocator<A> {
    /// What does the work.
    pub allocator: A,
    /// It must neither allocate nor unwind.
    pub exhausted: extern "C" fn() -> !,
}

impl<A> CompilerAllocator<A> {
    #[inline]
    fn checked(&self, block: *mut u8) -> *mut u8 {
        if block.is_null() { (self.exhausted)() } else { block }
    }
}

// SAFETY: every request goes to the inner allocator as it is, and an `extern "C"` function cannot unwind.
unsafe impl<A: GlobalAlloc> GlobalAlloc for CompilerAllocator<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise is passed on.
        self.checked(unsafe { self.allocator.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise is passed on.
        self.checked(unsafe { self.allocator.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise is passed on.
        self.checked(unsafe { self.allocator.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise is passed on.
        unsafe { self.allocator.dealloc(block, layout) }
    }
}
