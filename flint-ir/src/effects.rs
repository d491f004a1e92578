//! What evaluating a term may do besides giving its results.

bitflags::bitflags! {
    /// What evaluating a term may do besides giving its results. The empty set is a pure, total
    /// term, which may be dropped, merged and moved freely.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Effects: u8 {
        /// It may raise an exception.
        const RAISES = 1;
        /// Its results depend on mutable state or on the outside world.
        const READS = 1 << 1;
        /// It changes mutable state or the outside world.
        const WRITES = 1 << 2;
        /// Its result has an identity of its own, as a new `ref` has.
        const GENERATES = 1 << 3;
        /// It may never return.
        const DIVERGES = 1 << 4;
        /// It has a precondition, so it must stay below whatever establishes that.
        const GUARDED = 1 << 5;
        /// Its result is rounded. In a program that sets the rounding mode, this is a read.
        const ROUNDS = 1 << 6;
    }
}

impl Effects {
    /// Whether a term with these effects may be dropped when nothing uses its results.
    pub fn is_droppable(self) -> bool {
        !self.intersects(Self::RAISES | Self::WRITES | Self::DIVERGES)
    }

    /// Whether evaluating the term again on the same operands gives the same results, so that
    /// the second evaluation may be replaced by the first. `rounding_varies` says whether the
    /// program can set the rounding mode.
    pub fn is_repeatable(self, rounding_varies: bool) -> bool {
        let rounds = if rounding_varies { Self::ROUNDS } else { Self::empty() };
        !self.intersects(Self::READS | Self::WRITES | Self::GENERATES | rounds)
    }
}
