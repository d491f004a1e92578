//! Long division of magnitudes, which is Knuth's algorithm D.
//!
//! That algorithm first shifts both operands until the divisor's top bit is set. Only its guesses
//! depend on the shift, so here only the few limbs that a guess reads are shifted.

use alloc::vec::Vec;

use super::{kernels, limbs};

/// A quotient and a remainder, outside the collected heap.
pub(super) struct Division {
    /// The remainder, and then the quotient.
    limbs: Vec<u64>,
    remainder_length: usize,
}

impl Division {
    pub fn new(quotient: &[u64], remainder: &[u64]) -> Self {
        Self { limbs: [remainder, quotient].concat(), remainder_length: remainder.len() }
    }

    pub fn quotient(&self) -> &[u64] {
        limbs::significant(&self.limbs[self.remainder_length..])
    }

    pub fn remainder(&self) -> &[u64] {
        limbs::significant(&self.limbs[..self.remainder_length])
    }
}

/// The divisor's last limb must not be zero.
pub(super) fn divide(dividend: &[u64], divisor: &[u64]) -> Division {
    if dividend.len() < divisor.len() {
        return Division::new(&[], dividend);
    }
    // Each step clears the top limb of its window, which then holds that limb of the quotient.
    let mut work = [dividend, &[0]].concat();
    let length = divisor.len();
    for start in (0..work.len() - length).rev() {
        let window = &mut work[start..=start + length];
        if let [divisor] = *divisor {
            (window[1], window[0]) = kernels::divide(window[1], window[0], divisor);
            continue;
        }
        let mut digit = guess(window, divisor);
        if kernels::subtract_multiple(window, divisor, digit) > window[length] {
            digit -= 1;
            kernels::add(window, None, divisor);
        }
        window[length] = digit;
    }
    Division { limbs: work, remainder_length: length }
}

/// Finds a short quotient of long operands from their top limbs alone, if those settle it. The
/// remainder is then not the true one, but neither is zero.
///
/// Cutting off the low limbs never makes the quotient smaller. It is not larger either if the
/// remainder of what is left is at least that quotient, since the divisor lost less than one unit.
pub(super) fn estimate(dividend: &[u64], divisor: &[u64]) -> Option<Division> {
    const LONGEST_QUOTIENT: usize = 64;
    let excess = dividend.len().checked_sub(divisor.len()).filter(|&n| n < LONGEST_QUOTIENT)?;
    let cut = divisor.len().checked_sub(excess + 3)?;
    let rough = divide(&dividend[cut..], &divisor[cut..]);
    limbs::compare(rough.remainder(), rough.quotient()).is_gt().then_some(rough)
}

/// The next limb of the quotient, or one more than that.
#[inline]
fn guess(window: &[u64], divisor: &[u64]) -> u64 {
    let shift = divisor[divisor.len() - 1].leading_zeros();
    let shifted = |limbs: &[u64], from_top: usize| {
        let at = |from_top| limbs.iter().rev().nth(from_top).map_or(0, |&limb| u128::from(limb));
        ((at(from_top) << 64 | at(from_top + 1)) << shift >> 64) as u64
    };
    let [first, second, third] = [0, 1, 2].map(|index| shifted(window, index));
    let [leading, next] = [0, 1].map(|index| shifted(divisor, index));

    let (mut digit, mut rest) = if first < leading {
        let (digit, rest) = kernels::divide(first, second, leading);
        (digit, Some(rest))
    } else {
        (u64::MAX, second.checked_add(leading))
    };
    while let Some(high) = rest
        && u128::from(digit) * u128::from(next) > u128::from(high) << 64 | u128::from(third)
    {
        digit -= 1;
        rest = high.checked_add(leading);
    }
    digit
}
