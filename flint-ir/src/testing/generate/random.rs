//! Steele, Lea and Flood's SplitMix64. A seed must give the same program whatever versions of
//! other crates are in use.

pub(super) struct Random(u64);

impl Random {
    pub(super) fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub(super) fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A number less than `bound`, or zero if there is none.
    pub(super) fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.bits()) * bound as u128) >> 64) as usize
    }

    pub(super) fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub(super) fn choose<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// One of the items, and more often than not one of the last few.
    pub(super) fn recent<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        let window = self.choose(&[1, 3, usize::MAX]).min(items.len());
        items.iter().rev().nth(self.below(window)).copied()
    }

    /// An index, with odds in proportion to the weights.
    pub(super) fn weighted(&mut self, weights: &[usize]) -> usize {
        let mut rest = self.below(weights.iter().sum());
        let falls_in = |&weight: &usize| rest.checked_sub(weight).map(|less| rest = less).is_none();
        weights.iter().position(falls_in).unwrap_or(0)
    }
}
