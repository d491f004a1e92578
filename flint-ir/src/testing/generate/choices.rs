//! The kinds of choice that the generator makes.

use fastrand::Rng;

pub(super) trait Choices {
    /// A number less than `bound`, or zero if there is none.
    fn below(&mut self, bound: usize) -> usize;

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    fn choose<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// One of the items, and more often than not one of the last few.
    fn recent<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        let window = self.choose(&[1, 3, usize::MAX]).min(items.len());
        items.iter().rev().nth(self.below(window)).copied()
    }

    /// An index, with odds in proportion to the weights.
    fn weighted(&mut self, weights: &[usize]) -> usize {
        let mut rest = self.below(weights.iter().sum());
        let falls_in = |&weight: &usize| rest.checked_sub(weight).map(|less| rest = less).is_none();
        weights.iter().position(falls_in).unwrap_or(0)
    }
}

impl Choices for Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.usize(..bound.max(1))
    }
}
