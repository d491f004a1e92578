//! Anonymous memory from the kernel.

use core::ffi::{c_int, c_void};
use core::sync::atomic::{AtomicUsize, Ordering};

use flint_abi::{NURSERY_BASE, NURSERY_SPAN};

pub(super) const PAGE: usize = 4 << 10;
pub(super) const HUGE_PAGE: usize = 2 << 20;

/// The collector tells static data and young objects by their addresses, which are below this.
const LOWEST: usize = NURSERY_BASE as usize + NURSERY_SPAN as usize;

/// Readable and writable pages, zero at first, that take memory only once they are touched.
#[derive(Debug)]
pub(super) struct Mapping {
    start: usize,
    bytes: usize,
}

impl Mapping {
    /// Maps at least `bytes`, anywhere above the nursery. Linux hands out addresses from the top,
    /// but Valgrind, for one, starts low and has to be given hints.
    pub fn new(bytes: usize) -> Option<Self> {
        const ATTEMPTS: usize = 256;
        let mut hint = 0;
        for _ in 0..ATTEMPTS {
            let mapping = Self::map(hint, bytes.next_multiple_of(PAGE), 0)?;
            if mapping.start >= LOWEST {
                return Some(mapping);
            }
            hint = next_hint();
        }
        None
    }

    /// Maps whole pages at `start`, unless something is there.
    pub fn at(start: usize, bytes: usize) -> Option<Self> {
        // Kernels that predate the flag take the address as a hint.
        Self::map(start, bytes, libc::MAP_FIXED_NOREPLACE).filter(|mapping| mapping.start == start)
    }

    fn map(address: usize, bytes: usize, flags: c_int) -> Option<Self> {
        let flags = flags | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        let protection = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: without `MAP_FIXED`, this disturbs no other mapping.
        let start = unsafe { libc::mmap(address as *mut c_void, bytes, protection, flags, -1, 0) };
        (start != libc::MAP_FAILED).then(|| Self { start: start as usize, bytes })
    }

    pub fn start(&self) -> usize {
        self.start
    }

    pub fn end(&self) -> usize {
        self.start + self.bytes
    }

    pub fn contains(&self, address: usize) -> bool {
        (self.start..self.end()).contains(&address)
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Grows in place to whole pages, and says whether that was possible.
    pub fn extend(&mut self, bytes: usize) -> bool {
        let Some(more) = Self::at(self.end(), bytes - self.bytes) else { return false };
        core::mem::forget(more);
        self.bytes = bytes;
        true
    }

    /// Grows to whole pages if that is possible. It may move, and it loses its contents.
    pub fn regrow(mut self, bytes: usize) -> Option<Self> {
        let old = self.start as *mut c_void;
        // SAFETY: this value owns the pages, and Rust holds no references to them.
        let start = unsafe { libc::mremap(old, self.bytes, bytes, libc::MREMAP_MAYMOVE) };
        if start != libc::MAP_FAILED {
            (self.start, self.bytes) = (start as usize, bytes);
        }
        if self.start >= LOWEST {
            return Some(self);
        }
        drop(self);
        Self::new(bytes)
    }

    /// Unmaps the pages after the first `bytes`.
    pub fn truncate(&mut self, bytes: usize) {
        let bytes = bytes.next_multiple_of(PAGE);
        if bytes < self.bytes {
            drop(Self { start: self.start + bytes, bytes: self.bytes - bytes });
            self.bytes = bytes;
        }
    }

    /// Asks for huge pages between two addresses. They are several times cheaper to fault in, but
    /// would inflate a small program.
    pub fn prefer_huge_pages(&self, from: usize, to: usize) {
        self.advise(from, to, libc::MADV_HUGEPAGE);
    }

    /// Returns the memory between two addresses to the kernel. It reads as zero afterwards.
    pub fn release(&self, from: usize, to: usize) {
        self.advise(from, to, libc::MADV_DONTNEED);
    }

    fn advise(&self, from: usize, to: usize, advice: c_int) {
        let from = from.max(self.start).next_multiple_of(PAGE);
        let to = to.min(self.end()) / PAGE * PAGE;
        if from < to {
            // SAFETY: the range lies inside this mapping, to which Rust holds no references.
            unsafe { libc::madvise(from as *mut c_void, to - from, advice) };
        }
    }

    /// Makes the pages from `from` to the end executable, or else writable again.
    pub fn set_executable(&self, from: usize, is_executable: bool) -> bool {
        let access =
            libc::PROT_READ | if is_executable { libc::PROT_EXEC } else { libc::PROT_WRITE };
        let from = from / PAGE * PAGE;
        // SAFETY: the range lies inside this mapping, to which Rust holds no references.
        unsafe { libc::mprotect(from as *mut c_void, self.end() - from, access) == 0 }
    }

    /// Makes any access to the pages between two addresses fault, and says whether that was possible.
    pub fn guard(&self, from: usize, to: usize) -> bool {
        assert!(self.start <= from && to <= self.end(), "a guard lies outside its mapping");
        // SAFETY: the range lies inside this mapping, to which Rust holds no references.
        unsafe { libc::mprotect(from as *mut c_void, to - from, libc::PROT_NONE) == 0 }
    }
}

/// Addresses from 4 to 36 GB, spread evenly by the golden ratio.
fn next_hint() -> usize {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let fraction = COUNT.fetch_add(1, Ordering::Relaxed).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (4 << 30) + (fraction >> 29) / HUGE_PAGE * HUGE_PAGE
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this value owns the pages.
        unsafe { libc::munmap(self.start as *mut c_void, self.bytes) };
    }
}
