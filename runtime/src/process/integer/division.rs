//! Long division of magnitudes, which is Knuth's algorithm D, in place.
//!
//! That algorithm first shifts both operands until the divisor's top bit is set. Only its guesses
//! depend on the shift, so here only the few limbs that a guess reads are shifted. A guess multiplies by
//! a reciprocal, as in Möller and Granlund's "Improved division by invariant integers".

use alloc::vec::Vec;
use core::mem::MaybeUninit;

use super::{kernels, limbs};

/// The top two limbs of a divisor that has been shifted, and their reciprocal.
#[derive(Clone, Copy)]
struct Leading {
    shift: u32,
    value: u128,
    /// `(2^192 - 1) / value - 2^64`.
    reciprocal: u64,
}

impl Leading {
    #[inline(always)]
    fn of(divisor: &[u64]) -> Self {
        let shift = divisor[divisor.len() - 1].leading_zeros();
        let [high, low, _] = top(divisor, shift);
        let (mut reciprocal, _) = kernels::divide(!high, u64::MAX, high);
        // That is the reciprocal of the high limb alone, which may be up to four too large.
        let (mut rest, carry) = high.wrapping_mul(reciprocal).overflowing_add(low);
        if carry {
            let steps = 1 + u64::from(rest >= high);
            reciprocal = reciprocal.wrapping_sub(steps);
            rest = rest.wrapping_sub(high.wrapping_mul(steps));
        }
        let (product_low, product_high) = low.carrying_mul(reciprocal, 0);
        let (rest, carry) = rest.overflowing_add(product_high);
        if carry {
            let steps = 1 + u64::from(join(rest, product_low) >= join(high, low));
            reciprocal = reciprocal.wrapping_sub(steps);
        }
        Self { shift, value: join(high, low), reciprocal }
    }

    /// The next limb of the quotient, or one more than that.
    #[inline(always)]
    fn guess(self, window: &[u64]) -> u64 {
        let [first, second, third] = top(window, self.shift);
        if join(first, second) >= self.value {
            return u64::MAX;
        }
        let rough = u128::from(first) * u128::from(self.reciprocal) + join(first, second);
        let digit = ((rough >> 64) as u64).wrapping_add(1);
        let rest = join(second, third)
            .wrapping_sub(self.value.wrapping_mul(rough >> 64))
            .wrapping_sub(self.value);
        let is_over = (rest >> 64) as u64 >= rough as u64;
        let rest = rest.wrapping_add(if is_over { self.value } else { 0 });
        digit.wrapping_sub(is_over.into()).wrapping_add((rest >= self.value).into())
    }
}

/// As [`Leading::guess`], if that is below 2^32. To drop all but 64 bits of the divisor then adds
/// less than one to the quotient.
#[inline(always)]
fn small_guess(window: &[u64], divisor: &[u64]) -> Option<u64> {
    let shift = divisor[divisor.len() - 1].leading_zeros();
    let ([first, second, _], [high, ..]) = (top(window, shift), top(divisor, shift));
    (first < 1 << 31).then(|| kernels::divide(first, second, high).0)
}

fn join(high: u64, low: u64) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

/// The three most significant of some limbs, after a shift that loses no bit.
#[inline(always)]
fn top(limbs: &[u64], shift: u32) -> [u64; 3] {
    let at = |from_top: usize| limbs.len().checked_sub(from_top + 1).map_or(0, |at| limbs[at]);
    let shifted = |high, low| (join(high, low) << (shift % 64) >> 64) as u64;
    [shifted(at(0), at(1)), shifted(at(1), at(2)), shifted(at(2), at(3))]
}

/// Hands `finish` the quotient and the remainder, which has as many limbs as the divisor.
///
/// The divisor has from two limbs to as many as the dividend, and its last is not zero.
#[inline(always)]
pub(super) fn divide<T>(
    dividend: &[u64],
    divisor: &[u64],
    finish: impl FnOnce(&[u64], &[u64]) -> T,
) -> T {
    /// With more limbs than this, `malloc` is a small part of the work.
    const ON_STACK: usize = 256;
    let (mut stack, mut heap) = ([MaybeUninit::uninit(); ON_STACK], Vec::new());
    let work = stack.get_mut(..=dividend.len()).unwrap_or_else(|| {
        heap.reserve_exact(dividend.len() + 1);
        &mut heap.spare_capacity_mut()[..=dividend.len()]
    });
    work[..dividend.len()].write_copy_of_slice(dividend);
    work[dividend.len()].write(0);
    // SAFETY: every limb has just been written.
    let work = unsafe { work.assume_init_mut() };
    divide_in_place(work, divisor);
    let (remainder, quotient) = work.split_at(divisor.len());
    finish(quotient, remainder)
}

fn divide_in_place(work: &mut [u64], divisor: &[u64]) {
    let (length, mut leading) = (divisor.len(), None);
    // Each step clears the top limb of its window, which then holds that limb of the quotient.
    for start in (0..work.len() - length).rev() {
        let window = &mut work[start..=start + length];
        if window[length] == 0 && window[length - 1] < divisor[length - 1] {
            continue;
        }
        // Most of Euclid's steps have just one digit, which is so small that a rough guess serves.
        let rough = if start == 0 { small_guess(window, divisor) } else { None };
        let mut digit = rough
            .unwrap_or_else(|| leading.get_or_insert_with(|| Leading::of(divisor)).guess(window));
        if kernels::subtract_multiple(window, divisor, digit) > window[length] {
            digit -= 1;
            kernels::add(window, None, divisor);
        }
        window[length] = digit;
    }
}

/// Gives the remainder, and tells `digit` each limb of the quotient with its index.
#[inline(always)]
pub(super) fn divide_by_limb(
    dividend: &[u64],
    divisor: u64,
    mut digit: impl FnMut(usize, u64),
) -> u64 {
    // The reciprocal takes a division itself.
    const FEWEST_FOR_RECIPROCAL: usize = 4;
    let mut rest = 0;
    if dividend.len() < FEWEST_FOR_RECIPROCAL {
        for (index, &limb) in dividend.iter().enumerate().rev() {
            let quotient;
            (quotient, rest) = kernels::divide(rest, limb, divisor);
            digit(index, quotient);
        }
        return rest;
    }
    let shift = divisor.leading_zeros();
    let divisor = divisor << shift;
    let (reciprocal, _) = kernels::divide(!divisor, u64::MAX, divisor);
    // The remainder stays shifted, which leaves room for the bits that leave each limb.
    for (index, &limb) in dividend.iter().enumerate().rev() {
        let (high, low) = (rest | limb >> 1 >> (63 - shift), limb << shift);
        let rough = u128::from(high) * u128::from(reciprocal) + join(high, low);
        let mut quotient = ((rough >> 64) as u64).wrapping_add(1);
        rest = low.wrapping_sub(quotient.wrapping_mul(divisor));
        let is_over = rest > rough as u64;
        quotient = quotient.wrapping_sub(is_over.into());
        rest = core::hint::select_unpredictable(is_over, rest.wrapping_add(divisor), rest);
        if rest >= divisor {
            core::hint::cold_path();
            (quotient, rest) = (quotient + 1, rest - divisor);
        }
        digit(index, quotient);
    }
    rest >> shift
}

/// Only the remainder. With small residues of the powers of 2^64, two limbs at a time are folded into a
/// sum, and no step waits for more than one multiplication.
pub(super) fn remainder_by_limb(dividend: &[u64], divisor: u64) -> u64 {
    const FEWEST_FOR_FOLDING: usize = 12;
    if dividend.len() < FEWEST_FOR_FOLDING || !(2..1 << 62).contains(&divisor) {
        return divide_by_limb(dividend, divisor, |_, _| {});
    }
    let mut power = 1;
    let [first, second, third] = [(); 3].map(|()| {
        power = kernels::divide(power, 0, divisor).1;
        u128::from(power)
    });
    let (pairs, odd) = dividend.as_chunks();
    let start = odd.first().copied().unwrap_or(0).into();
    let sum = pairs.iter().rfold(start, |sum: u128, &[low, high]| {
        let fresh = u128::from(high) * first + u128::from(low);
        fresh + u128::from(sum as u64) * second + (sum >> 64) * third
    });
    (sum % u128::from(divisor)) as u64
}

/// Sets `result`, which has one limb more than the lengths differ by, and says whether the division is
/// exact. The operands are as for [`divide`].
///
/// A short quotient of long operands is nearly always settled by their top limbs. Cutting off the low
/// ones never makes it smaller. It is not larger either if the remainder of what is left exceeds that
/// quotient, since the divisor lost less than one unit.
pub(super) fn quotient(result: &mut [u64], dividend: &[u64], divisor: &[u64]) -> bool {
    const LONGEST_ESTIMATE: usize = 64;
    let mut without = |cut: usize| {
        divide(&dividend[cut..], &divisor[cut..], |digits, rest| {
            result.copy_from_slice(digits);
            let (rest, digits) = (limbs::significant(rest), limbs::significant(digits));
            (cut == 0 || limbs::compare(rest, digits).is_gt()).then_some(rest.is_empty())
        })
    };
    let digits = dividend.len() - divisor.len() + 1;
    let cut = if digits <= LONGEST_ESTIMATE { divisor.len().saturating_sub(digits + 2) } else { 0 };
    without(cut).or_else(|| without(0)).expect("the whole operands settle it")
}
