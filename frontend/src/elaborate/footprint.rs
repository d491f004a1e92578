//! Estimates the memory that environments take, so that a program whose structures double with each
//! line is refused before the machine runs out.
//!
//! Most environments live only while one signature is matched, so a running total would say little.
//! The count is per thread, and an elaboration has its thread to itself.

use std::cell::Cell;

thread_local! {
    static LIVE_BYTES: Cell<usize> = const { Cell::new(0) };
}

/// Counts some bytes for as long as it lives.
#[derive(Debug, Default)]
pub(super) struct Footprint(usize);

impl Footprint {
    pub(super) fn new(bytes: usize) -> Self {
        LIVE_BYTES.set(LIVE_BYTES.get() + bytes);
        Self(bytes)
    }

    pub(super) fn total() -> usize {
        LIVE_BYTES.get()
    }
}

impl Drop for Footprint {
    fn drop(&mut self) {
        LIVE_BYTES.set(LIVE_BYTES.get() - self.0);
    }
}
