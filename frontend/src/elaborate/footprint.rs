//! Estimates the memory that environments take, so that a program whose structures double with each
//! line is refused before the machine runs out.
//!
//! Most environments live only while one signature is matched, so a running total would say little.
//! The count is per thread. Sessions may share one, so each elaborator has a [`Share`] of it.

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
}

/// What one elaborator has added to the count, in the stretches in which it has run.
#[derive(Clone, Copy, Default)]
pub(super) struct Share {
    /// As of the latest pause.
    bytes: usize,
    /// The thread's count when the current stretch began.
    start: usize,
}

impl Share {
    pub(super) fn resume(&mut self) {
        self.start = LIVE_BYTES.get();
    }

    pub(super) fn pause(&mut self) {
        *self = Self { bytes: self.bytes(), start: LIVE_BYTES.get() };
    }

    pub(super) fn bytes(self) -> usize {
        (self.bytes + LIVE_BYTES.get()).saturating_sub(self.start)
    }
}

impl Drop for Footprint {
    fn drop(&mut self) {
        LIVE_BYTES.set(LIVE_BYTES.get() - self.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_leaves_out_what_others_hold() {
        let mut share = Share::default();
        share.resume();
        let _own = Footprint::new(10);
        share.pause();
        let _other = Footprint::new(1000);
        share.resume();
        let _more = Footprint::new(5);
        assert_eq!(share.bytes(), 15);
    }
}
