//! A list of frames in bounded space, made in one pass: cycles are counted, and the middle of what
//! is still too long is left out.

use core::mem::MaybeUninit;
use core::slice;

/// The longest cycle that is found.
pub(super) const LONGEST_CYCLE: usize = 32;

/// A cycle must have gone on for this many frames. A shorter one may be a part of the real one.
const LEAST_FRAMES: usize = 8;

const CAPACITY: usize = 12 * LONGEST_CYCLE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Item<T> {
    One(T),
    /// The `period` items before this, which are all `One`, come so many more times.
    Cycle {
        period: u8,
        times: u32,
    },
    /// At least this many frames are left out.
    Gap(u32),
}

/// It looks for cycles once `PATIENCE` frames have come.
pub(super) struct Folded<T, const PATIENCE: usize> {
    items: [MaybeUninit<Item<T>>; CAPACITY],
    length: usize,
    patience: usize,
    /// If the last item is a cycle, how many frames of its next round have come.
    phase: usize,
}

impl<T: Copy + Eq, const PATIENCE: usize> Folded<T, PATIENCE> {
    pub const fn new() -> Self {
        Self { items: [MaybeUninit::uninit(); CAPACITY], length: 0, patience: PATIENCE, phase: 0 }
    }

    pub fn clear(&mut self) {
        (self.length, self.patience, self.phase) = (0, PATIENCE, 0);
    }

    #[inline(always)]
    pub fn push(&mut self, frame: T) {
        if self.patience > 0 {
            self.patience -= 1;
            self.append(Item::One(frame));
        } else {
            self.fold(frame);
        }
    }

    fn fold(&mut self, frame: T) {
        let phase = self.phase;
        if let [earlier @ .., Item::Cycle { period, times }] = self.items()
            && earlier[earlier.len() - usize::from(*period) + phase] == Item::One(frame)
        {
            let is_round_over = phase + 1 == usize::from(*period);
            *times = times.saturating_add(is_round_over.into());
            self.phase = if is_round_over { 0 } else { phase + 1 };
            return;
        }
        self.finish();
        self.append(Item::One(frame));
        self.find_cycle();
    }

    pub fn skip(&mut self, frames: u32) {
        self.finish();
        self.append(Item::Gap(frames));
    }

    /// Adds so many frames that repeat the latest ones, in rounds of `round`.
    pub fn repeat(&mut self, round: u32, rounds: u32) {
        match self.items() {
            _ if round == 0 || rounds == 0 => {}
            [.., Item::Cycle { period, times }] if round.is_multiple_of((*period).into()) => {
                *times = times.saturating_add(rounds.saturating_mul(round / u32::from(*period)));
            }
            _ => self.skip(round.saturating_mul(rounds)),
        }
    }

    /// Spells out an unfinished round of a cycle, and gives all the items.
    #[inline(always)]
    pub fn finish(&mut self) -> &[Item<T>] {
        if let (phase @ 1.., &mut [.., Item::Cycle { period, .. }]) = (self.phase, self.items()) {
            let first = self.length - 1 - usize::from(period);
            self.phase = 0;
            // `append` has left room for a round.
            self.items.copy_within(first..first + phase, self.length);
            self.length += phase;
        }
        self.items()
    }

    /// Leaves out all but about so many items at each end. No cycle is cut in two.
    #[cold]
    pub fn shorten(&mut self, ends: usize) {
        let items = self.items();
        // The cycle, with its frames, that a cut just before this item would divide.
        let divided = |cut: usize| {
            let mut later = items.iter().enumerate().skip(cut).take(LONGEST_CYCLE);
            let cycle = later.find_map(|(at, item)| match *item {
                Item::Cycle { period, .. } => Some(at - usize::from(period)..at + 1),
                _ => None,
            });
            cycle.filter(|cycle| cycle.start < cut).unwrap_or(cut..cut)
        };
        let (from, to) = (divided(ends).end, divided(items.len().saturating_sub(ends)).start);
        if from + 1 < to {
            let frames = items[from..to].iter().map(|item| match *item {
                Item::One(_) => 1,
                Item::Cycle { period, times } => times.saturating_mul(period.into()),
                Item::Gap(frames) => frames,
            });
            items[from] = Item::Gap(frames.fold(0, u32::saturating_add));
            items.copy_within(to.., from + 1);
            self.length -= to - from - 1;
        }
    }

    #[inline(always)]
    fn append(&mut self, item: Item<T>) {
        if self.length >= CAPACITY - LONGEST_CYCLE - 1 {
            self.shorten(3 * LONGEST_CYCLE);
        }
        self.items[self.length].write(item);
        self.length += 1;
    }

    fn find_cycle(&mut self) {
        let items = &*self.items();
        let goes_on = |period: usize| {
            let repeats =
                |&(one, other): &(&Item<T>, _)| matches!(one, Item::One(_)) && one == other;
            let repeated = items.iter().rev().zip(items.iter().rev().skip(period));
            let repeated = repeated.take_while(repeats).count();
            (repeated >= period && repeated + period >= LEAST_FRAMES).then_some((period, repeated))
        };
        if let Some((period, repeated)) = (1..=LONGEST_CYCLE.min(items.len() / 2)).find_map(goes_on)
        {
            self.length -= repeated;
            let times = (repeated / period) as u32;
            self.items[self.length].write(Item::Cycle { period: period as u8, times });
            (self.length, self.phase) = (self.length + 1, repeated % period);
        }
    }

    fn items(&mut self) -> &mut [Item<T>] {
        // SAFETY: so many items have been written.
        unsafe { slice::from_raw_parts_mut(self.items.as_mut_ptr().cast(), self.length) }
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::Item::{Cycle, Gap, One};
    use super::*;

    fn fold<const PATIENCE: usize>(frames: impl IntoIterator<Item = u32>) -> Vec<Item<u32>> {
        let mut folded = Folded::<u32, PATIENCE>::new();
        frames.into_iter().for_each(|frame| folded.push(frame));
        folded.finish().to_vec()
    }

    #[test]
    fn a_cycle_may_have_repeats_inside_it_and_may_end_anywhere() {
        let frames = [1, 1, 2].into_iter().cycle().take(3001).chain([9]);
        let cycle = Cycle { period: 3, times: 999 };
        assert_eq!(fold::<0>(frames), [One(1), One(1), One(2), cycle, One(1), One(9)]);
    }

    #[test]
    fn what_is_kept_is_right_and_the_rest_is_counted() {
        let mut seed = 1_u32;
        let mut below = |limit: u32| {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (seed >> 16) % limit
        };
        for _ in 0..300 {
            let mut frames = Vec::new();
            for _ in 0..below(60) {
                let round: Vec<_> = (0..=below(40)).map(|_| below(3)).collect();
                frames.extend(round.iter().cycle().take(below(150) as usize));
            }
            for items in [fold::<0>(frames.clone()), fold::<32>(frames.clone())] {
                let mut spelled: Vec<Option<u32>> = Vec::new();
                for item in items {
                    match item {
                        One(frame) => spelled.push(Some(frame)),
                        Gap(count) => spelled.extend((0..count).map(|_| None)),
                        Cycle { period, times } => (0..times).for_each(|_| {
                            spelled.extend_from_within(spelled.len() - usize::from(period)..);
                        }),
                    }
                }
                assert_eq!(spelled.len(), frames.len());
                assert!(
                    spelled
                        .iter()
                        .zip(&frames)
                        .all(|(kept, &frame)| kept.is_none_or(|it| it == frame))
                );
            }
        }
    }
}
