//! Linear-time arithmetic on magnitudes: slices of limbs, least significant first. Each function
//! sets every limb of its `result`.

use core::cmp::Ordering;

use super::kernels;

/// Without the zeros at the most significant end.
pub(super) fn significant(limbs: &[u64]) -> &[u64] {
    &limbs[..limbs.iter().rposition(|&limb| limb != 0).map_or(0, |last| last + 1)]
}

/// Compares magnitudes whose limbs are all [`significant`].
pub(super) fn compare(a: &[u64], b: &[u64]) -> Ordering {
    a.len().cmp(&b.len()).then_with(|| a.iter().rev().cmp(b.iter().rev()))
}

/// `result` has more limbs than `long`.
#[inline]
pub(super) fn add(result: &mut [u64], long: &[u64], short: &[u64]) {
    let (low, high) = result.split_at_mut(short.len());
    let carry = kernels::add(low, Some(long), short);
    extend(high, &long[short.len()..]);
    propagate(high, carry, u64::overflowing_add);
}

/// `result` has at least as many limbs as `larger`, and that as many as `smaller`.
#[inline]
pub(super) fn subtract(result: &mut [u64], larger: &[u64], smaller: &[u64]) {
    let (low, high) = result.split_at_mut(smaller.len());
    let borrow = kernels::subtract(low, Some(larger), smaller);
    extend(high, &larger[smaller.len()..]);
    propagate(high, borrow, u64::overflowing_sub);
}

/// Adds in place. A carry out of `total` is lost.
pub(super) fn increase(total: &mut [u64], amount: &[u64]) {
    let (low, high) = total.split_at_mut(amount.len());
    propagate(high, kernels::add(low, None, amount), u64::overflowing_add);
}

/// Subtracts in place an amount that is no larger.
pub(super) fn decrease(total: &mut [u64], amount: &[u64]) {
    let (low, high) = total.split_at_mut(amount.len());
    propagate(high, kernels::subtract(low, None, amount), u64::overflowing_sub);
}

/// Copies a magnitude into at least as many limbs.
#[inline(always)]
fn extend(result: &mut [u64], limbs: &[u64]) {
    // Operands tend to be of one length, and then calls of `memcpy` and `memset` would dominate.
    match (result, limbs) {
        ([top], []) => *top = 0,
        ([next, top], [limb]) => (*next, *top) = (*limb, 0),
        (result, _) => {
            result[..limbs.len()].copy_from_slice(limbs);
            result[limbs.len()..].fill(0);
        }
    }
}

#[inline(always)]
fn propagate(limbs: &mut [u64], mut carry: bool, step: impl Fn(u64, u64) -> (u64, bool)) {
    for limb in limbs {
        (*limb, carry) = step(*limb, carry.into());
        if !carry {
            break;
        }
    }
}

/// `result` has `count / 64 + 1` limbs more than `a`.
pub(super) fn shift_left(result: &mut [u64], a: &[u64], count: usize) {
    let (zeros, shifted) = result.split_at_mut(count / 64);
    zeros.fill(0);
    let mut carry = 0;
    for (out, &limb) in shifted.iter_mut().zip(a) {
        let wide = u128::from(limb) << (count % 64);
        (*out, carry) = (wide as u64 | carry, (wide >> 64) as u64);
    }
    shifted[a.len()] = carry;
}

/// `result` has `count / 64` limbs fewer than `a`, or none.
pub(super) fn shift_right(result: &mut [u64], a: &[u64], count: usize) {
    let mut above = 0;
    for (out, &limb) in result.iter_mut().rev().zip(a.iter().rev()) {
        *out = ((u128::from(above) << 64 | u128::from(limb)) >> (count % 64)) as u64;
        above = limb;
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec;
    use alloc::vec::Vec;

    use dashu_int::UBig;

    use super::super::{division, multiplication};
    use super::*;

    /// Runs of ones and of zeros make carries travel, and the powers of three look random.
    fn samples() -> Vec<UBig> {
        let bits = [
            0, 1, 38, 62, 63, 64, 65, 511, 512, 513, 1024, 1100, 1800, 3583, 3585, 4000, 9000,
            20_000,
        ];
        let shapes = |n: usize| [UBig::ones(n), UBig::ONE << n, UBig::from(3_u8).pow(n)];
        bits.into_iter().flat_map(shapes).collect()
    }

    fn computed(length: usize, compute: impl FnOnce(&mut [u64])) -> UBig {
        let mut result = vec![0xdead; length];
        compute(&mut result);
        UBig::from_words(&result)
    }

    fn assert_divides(a: &UBig, b: &UBig) {
        let (quotient, remainder) = (a / b, a % b);
        let (x, y) = (a.as_words(), b.as_words());
        if let [limb] = *y {
            let mut digits = vec![0xdead; x.len()];
            let rest = division::divide_by_limb(x, limb, |index, digit| digits[index] = digit);
            assert_eq!(division::remainder_by_limb(x, limb), rest);
            return assert_eq!((UBig::from_words(&digits), rest.into()), (quotient, remainder));
        }
        let both = |digits: &[u64], rest: &[u64]| [digits, rest].map(UBig::from_words);
        assert_eq!(division::divide(x, y, both), [quotient.clone(), remainder.clone()]);
        let short =
            |out: &mut [u64]| assert_eq!(division::quotient(out, x, y), remainder.is_zero());
        assert_eq!(computed(x.len() - y.len() + 1, short), quotient);
    }

    /// The corrections of a reciprocal and of a guess need limbs near the ends of their range.
    #[test]
    fn divides_with_extreme_limbs() {
        let limbs = [
            0,
            1,
            10,
            0x9e37_79b9_7f4a_7c15,
            (1 << 63) - 1,
            1 << 63,
            (1 << 63) + 1,
            u64::MAX - 1,
            u64::MAX,
        ];
        let numbers = |length| {
            (1..limbs.len().pow(length)).map(move |code| {
                let limb = |place| limbs[code / limbs.len().pow(place) % limbs.len()];
                UBig::from_words(&(0..length).map(limb).collect::<Vec<_>>())
            })
        };
        for b in numbers(3) {
            for quotient in numbers(1) {
                for rest in [UBig::ZERO, &b >> 1, &b - 1_u8] {
                    assert_divides(&(&b * &quotient + &rest), &b);
                    assert_divides(&((&b * &quotient + &rest) << 192), &b);
                }
            }
        }
    }

    #[test]
    fn agrees_with_dashu() {
        for a in &samples() {
            let x = a.as_words();
            for b in samples().iter().filter(|&b| b <= a) {
                let y = b.as_words();
                assert_eq!(compare(y, x), b.cmp(a));
                assert_eq!(computed(x.len() + 1, |out| add(out, x, y)), a + b);
                assert_eq!(computed(x.len() + 1, |out| subtract(out, x, y)), a - b);
                assert_eq!(
                    computed(x.len() + y.len(), |out| multiplication::multiply(out, x, y)),
                    a * b
                );
                if !b.is_zero() {
                    [a.clone(), a * b, a * b + b - 1_u8].iter().for_each(|a| assert_divides(a, b));
                }
            }
            for n in [0, 1, 63, 64, 130] {
                assert_eq!(computed(x.len() + n / 64 + 1, |out| shift_left(out, x, n)), a << n);
                let length = x.len().saturating_sub(n / 64);
                assert_eq!(computed(length, |out| shift_right(out, x, n)), a >> n);
            }
        }
    }
}
