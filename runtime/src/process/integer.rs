//! Big integers.
//!
//! The limbs live in the collected heap, and the common operations work on them there. Huge
//! products and quotients, conversions to text and the bitwise operations copy their operands to
//! `dashu-int`, which has the asymptotically fast algorithms.

mod division;
mod kernels;
mod limbs;
mod multiplication;

use alloc::format;
use core::cmp::Ordering;
use core::slice;

use dashu_int::ops::{BitTest, DivRem};
use dashu_int::{IBig, Sign};
use flint_abi::Header;

use super::heap;
use super::sequence::{self, Sequence};
use super::workers::outside;

/// From this many limbs in the shorter factor, dashu's transforms beat our Karatsuba.
const HUGE_PRODUCT_LIMBS: usize = 3000;

/// From this many limbs in both divisor and quotient, dashu's recursion beats our long division.
const HUGE_QUOTIENT_LIMBS: usize = 600;

/// An `IntInf.int`: the immediate `2v + 1`, or a pointer to a sign and limbs.
///
/// Its methods, and all the functions here, require that no collection has moved it since.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(super) struct Integer(usize);

/// An integer as a sign and a magnitude, whichever way it is held.
struct Parts {
    negative: bool,
    /// The magnitude of an immediate.
    small: u64,
    big: Option<Sequence>,
}

impl Parts {
    /// Least significant first. The last is not zero.
    fn limbs(&self) -> &[u64] {
        match self.big {
            // SAFETY: the limbs follow the sign.
            Some(big) => unsafe {
                slice::from_raw_parts(big.elements::<u64>().add(1), big.length() - 1)
            },
            None => &slice::from_ref(&self.small)[..usize::from(self.small != 0)],
        }
    }
}

impl Integer {
    const ZERO: Self = Self(1);
    const ONE: Self = Self(3);

    fn immediate(value: i128) -> Option<Self> {
        (-1 << 62..1 << 62).contains(&value).then_some(Self((value as usize) << 1 | 1))
    }

    fn small(self) -> Option<i64> {
        (self.0 & 1 == 1).then_some(self.0 as i64 >> 1)
    }

    /// The value, if its magnitude is below 2^127.
    #[inline(always)]
    fn wide(self) -> Option<i128> {
        if let Some(small) = self.small() {
            return Some(small.into());
        }
        let parts = self.parts();
        let magnitude = match *parts.limbs() {
            [low] => low.into(),
            [low, high] => i128::from(i64::try_from(high).ok()?) << 64 | i128::from(low),
            _ => return None,
        };
        Some(if parts.negative { -magnitude } else { magnitude })
    }

    fn parts(self) -> Parts {
        match self.small() {
            Some(value) => Parts { negative: value < 0, small: value.unsigned_abs(), big: None },
            None => {
                let big = Sequence(self.0 as *mut usize);
                // SAFETY: the first element is the sign.
                Parts { negative: unsafe { *big.elements::<u64>() } != 0, small: 0, big: Some(big) }
            }
        }
    }

    fn length(self) -> usize {
        self.parts().limbs().len()
    }

    fn to_dashu(self) -> IBig {
        let parts = self.parts();
        let sign = if parts.negative { Sign::Negative } else { Sign::Positive };
        IBig::from_sign_words(sign, parts.limbs())
    }
}

/// Allocates `capacity` limbs, has `compute` set them all and return the sign, and normalises the
/// result. `compute` gets the operands anew, since the allocation may move them.
#[inline(always)]
fn build<const N: usize>(
    capacity: usize,
    operands: [Integer; N],
    compute: impl FnOnce(&mut [u64], [Parts; N]) -> bool,
) -> Integer {
    // SAFETY: only entries that are safepoints call this, and the result has `1 + capacity` words.
    unsafe {
        let mut roots = operands.map(|operand| operand.0);
        let result = heap::allocate_sequence(Header::BIG_INTEGER, 1 + capacity, &mut roots);
        let limbs = slice::from_raw_parts_mut(result.elements::<u64>().add(1), capacity);
        let negative = compute(limbs, roots.map(|root| Integer(root).parts()));

        let length = limbs::significant(limbs).len();
        if length <= 1 {
            let magnitude = i128::from(limbs.first().copied().unwrap_or(0));
            if let Some(small) = Integer::immediate(if negative { -magnitude } else { magnitude }) {
                return small;
            }
        }
        *result.elements() = u64::from(negative);
        *result.0 = 1 + length;
        Integer(result.0 as usize)
    }
}

fn from_limbs(negative: bool, limbs: &[u64]) -> Integer {
    build(limbs.len(), [], |result, []| {
        result.copy_from_slice(limbs);
        negative
    })
}

/// Does work that may take seconds, and uses nothing in the heap, while other workers may collect.
fn at_length<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: only entries that are safepoints call this.
    unsafe { outside::during(&[], work) }
}

fn from_dashu(value: IBig) -> Integer {
    let (sign, limbs) = value.as_sign_words();
    from_limbs(sign == Sign::Negative, limbs)
}

#[inline(always)]
fn from_wide(value: i128) -> Integer {
    Integer::immediate(value).unwrap_or_else(|| {
        let magnitude = value.unsigned_abs();
        build(2, [], |result, []| {
            (result[0], result[1]) = (magnitude as u64, (magnitude >> 64) as u64);
            value < 0
        })
    })
}

/// Most numbers that leave the inline paths have only just done so.
#[inline(always)]
fn both_wide(a: Integer, b: Integer) -> Option<(i128, i128)> {
    Some((a.wide()?, b.wide()?))
}

pub(super) unsafe extern "C" fn add(a: Integer, b: Integer) -> Integer {
    let sum = both_wide(a, b).and_then(|(a, b)| a.checked_add(b));
    sum.map_or_else(|| signed_sum(a, b, false), from_wide)
}

pub(super) unsafe extern "C" fn subtract(a: Integer, b: Integer) -> Integer {
    let difference = both_wide(a, b).and_then(|(a, b)| a.checked_sub(b));
    difference.map_or_else(|| signed_sum(a, b, true), from_wide)
}

fn signed_sum(a: Integer, b: Integer, negate_b: bool) -> Integer {
    if b == Integer::ZERO {
        return a;
    } else if a == Integer::ZERO && !negate_b {
        return b;
    }
    build(a.length().max(b.length()) + 1, [a, b], |result, [a, mut b]| {
        b.negative ^= negate_b;
        let ordered = limbs::compare(a.limbs(), b.limbs()).is_ge();
        let (larger, smaller) = if ordered { (a, b) } else { (b, a) };
        if larger.negative == smaller.negative {
            limbs::add(result, larger.limbs(), smaller.limbs());
        } else {
            limbs::subtract(result, larger.limbs(), smaller.limbs());
        }
        larger.negative
    })
}

pub(super) unsafe extern "C" fn multiply(a: Integer, b: Integer) -> Integer {
    if let Some(product) = both_wide(a, b).and_then(|(a, b)| a.checked_mul(b)) {
        return from_wide(product);
    }
    let (long, short) = if a.length() >= b.length() { (a, b) } else { (b, a) };
    if short == Integer::ZERO {
        return short;
    } else if short == Integer::ONE {
        return long;
    } else if short.length() >= HUGE_PRODUCT_LIMBS {
        let (a, b) = (a.to_dashu(), b.to_dashu());
        return from_dashu(at_length(|| a * b));
    }
    build(long.length() + short.length(), [long, short], |result, [long, short]| {
        multiplication::multiply(result, long.limbs(), short.limbs());
        long.negative != short.negative
    })
}

pub(super) unsafe extern "C" fn absolute(a: Integer) -> Integer {
    if a.parts().negative { signed_sum(Integer::ZERO, a, true) } else { a }
}

pub(super) unsafe extern "C" fn quotient(a: Integer, b: Integer) -> Integer {
    quotient_rounded(a, b, Rounding::TowardsZero)
}

pub(super) unsafe extern "C" fn remainder(a: Integer, b: Integer) -> Integer {
    remainder_rounded(a, b, Rounding::TowardsZero)
}

pub(super) unsafe extern "C" fn divide(a: Integer, b: Integer) -> Integer {
    quotient_rounded(a, b, Rounding::Down)
}

pub(super) unsafe extern "C" fn modulo(a: Integer, b: Integer) -> Integer {
    remainder_rounded(a, b, Rounding::Down)
}

/// The two differ only when the signs do and the division is inexact.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rounding {
    TowardsZero,
    Down,
}

#[inline(always)]
fn quotient_rounded(a: Integer, b: Integer, rounding: Rounding) -> Integer {
    if let Some((a, b)) = both_wide(a, b) {
        let quotient = (a.unsigned_abs() / b.unsigned_abs()) as i128;
        let quotient = if (a ^ b) < 0 { -quotient } else { quotient };
        let steps_down = rounding == Rounding::Down && (a ^ b) < 0 && quotient * b != a;
        return from_wide(quotient - i128::from(steps_down));
    }
    let negative = a.parts().negative != b.parts().negative;
    let (truncated, is_exact) = truncated_quotient(a, b, negative);
    let steps_down = rounding == Rounding::Down && negative && !is_exact;
    if steps_down { signed_sum(truncated, Integer::ONE, true) } else { truncated }
}

/// Also says whether the division is exact.
fn truncated_quotient(a: Integer, b: Integer, negative: bool) -> (Integer, bool) {
    let (long, short) = (a.length(), b.length());
    let mut is_exact = false;
    let quotient = if long < short {
        return (Integer::ZERO, a == Integer::ZERO);
    } else if b == Integer::ONE {
        return (a, true);
    } else if is_huge_division(long, short) {
        let (a, b) = (a.to_dashu(), b.to_dashu());
        let (quotient, remainder) = at_length(|| a.div_rem(b));
        return (from_dashu(quotient), remainder.is_zero());
    } else if short == 1 {
        build(long, [a, b], |result, [a, b]| {
            let store = |index, digit| result[index] = digit;
            is_exact = division::divide_by_limb(a.limbs(), b.limbs()[0], store) == 0;
            negative
        })
    } else {
        build(long - short + 1, [a, b], |result, [a, b]| {
            is_exact = division::quotient(result, a.limbs(), b.limbs());
            negative
        })
    };
    (quotient, is_exact)
}

#[inline(always)]
fn remainder_rounded(a: Integer, b: Integer, rounding: Rounding) -> Integer {
    if let Some((a, b)) = both_wide(a, b) {
        let rest = (a.unsigned_abs() % b.unsigned_abs()) as i128 * a.signum();
        let steps_down = rounding == Rounding::Down && (a ^ b) < 0 && rest != 0;
        return from_wide(if steps_down { rest + b } else { rest });
    }
    let (dividend, divisor) = (a.parts(), b.parts());
    let steps_down = rounding == Rounding::Down && dividend.negative != divisor.negative;
    let (long, short) = (dividend.limbs().len(), divisor.limbs().len());
    if long < short {
        return if steps_down && a != Integer::ZERO { signed_sum(a, b, false) } else { a };
    } else if let [limb] = *divisor.limbs() {
        let rest = division::remainder_by_limb(dividend.limbs(), limb);
        let rest =
            if steps_down && rest != 0 { i128::from(rest) - i128::from(limb) } else { rest.into() };
        return from_wide(if dividend.negative { -rest } else { rest });
    } else if is_huge_division(long, short) {
        let (dividend, divisor) = (a.to_dashu(), b.to_dashu());
        let rest = at_length(|| dividend % &divisor);
        return from_dashu(if steps_down && !rest.is_zero() { rest + divisor } else { rest });
    }
    build(short, [a, b], |result, [a, b]| {
        division::divide(a.limbs(), b.limbs(), |_, rest| {
            if steps_down && !limbs::significant(rest).is_empty() {
                limbs::subtract(result, b.limbs(), rest);
            } else {
                result.copy_from_slice(rest);
            }
        });
        a.negative != steps_down
    })
}

fn is_huge_division(dividend_limbs: usize, divisor_limbs: usize) -> bool {
    divisor_limbs.min(dividend_limbs - divisor_limbs) >= HUGE_QUOTIENT_LIMBS
}

pub(super) unsafe extern "C" fn and(a: Integer, b: Integer) -> Integer {
    // SAFETY: the operands are this call's own.
    let masked = |big, mask: i64| from_wide((unsafe { low_bits(big) } as i64 & mask).into());
    match (both_wide(a, b), a.small(), b.small()) {
        (Some((a, b)), ..) => from_wide(a & b),
        (_, _, Some(mask @ 0..)) => masked(a, mask),
        (_, Some(mask @ 0..), _) => masked(b, mask),
        _ => from_dashu(a.to_dashu() & b.to_dashu()),
    }
}

pub(super) unsafe extern "C" fn or(a: Integer, b: Integer) -> Integer {
    both_wide(a, b)
        .map_or_else(|| from_dashu(a.to_dashu() | b.to_dashu()), |(a, b)| from_wide(a | b))
}

pub(super) unsafe extern "C" fn xor(a: Integer, b: Integer) -> Integer {
    both_wide(a, b)
        .map_or_else(|| from_dashu(a.to_dashu() ^ b.to_dashu()), |(a, b)| from_wide(a ^ b))
}

pub(super) unsafe extern "C" fn shift_left(a: Integer, count: usize) -> Integer {
    match a.small() {
        Some(0) => a,
        Some(small) if count < 64 => from_wide(i128::from(small) << count),
        _ => build(a.length() + count / 64 + 1, [a], |result, [a]| {
            limbs::shift_left(result, a.limbs(), count);
            a.negative
        }),
    }
}

pub(super) unsafe extern "C" fn shift_right(a: Integer, count: usize) -> Integer {
    match a.wide() {
        Some(wide) => from_wide(wide >> count.min(127)),
        None if a.parts().negative => from_dashu(a.to_dashu() >> count.min(64 * a.length())),
        None => build(a.length().saturating_sub(count / 64), [a], |result, [a]| {
            limbs::shift_right(result, a.limbs(), count);
            false
        }),
    }
}

pub(super) unsafe extern "C" fn bit_length(a: Integer) -> usize {
    let parts = a.parts();
    let limbs = parts.limbs();
    limbs.last().map_or(0, |last| 64 * (limbs.len() - 1) + last.bit_len())
}

pub(super) unsafe extern "C" fn from_int(value: i64) -> Integer {
    from_wide(value.into())
}

pub(super) unsafe extern "C" fn from_word(value: u64) -> Integer {
    from_wide(value.into())
}

pub(super) unsafe extern "C" fn fits_int(a: Integer) -> u64 {
    let parts = a.parts();
    match *parts.limbs() {
        [] => 1,
        [limb] => (limb <= i64::MAX as u64 + u64::from(parts.negative)).into(),
        _ => 0,
    }
}

pub(super) unsafe extern "C" fn low_bits(a: Integer) -> u64 {
    let parts = a.parts();
    let low = parts.limbs().first().copied().unwrap_or(0);
    if parts.negative { low.wrapping_neg() } else { low }
}

pub(super) unsafe extern "C" fn compare(a: Integer, b: Integer) -> i64 {
    let (a, b) = (a.parts(), b.parts());
    let ordering = match (a.negative, b.negative) {
        (false, false) => limbs::compare(a.limbs(), b.limbs()),
        (true, true) => limbs::compare(b.limbs(), a.limbs()),
        (true, false) => Ordering::Less,
        (false, true) => Ordering::Greater,
    };
    ordering as i64
}

pub(super) unsafe extern "C" fn to_string(a: Integer, radix: u64) -> Sequence {
    let (sign, magnitude) = a.to_dashu().into_parts();
    let sign = if sign == Sign::Negative { "~" } else { "" };
    let mut text = at_length(|| format!("{sign}{}", magnitude.in_radix(radix as u8)));
    text.make_ascii_uppercase();
    // SAFETY: this is a safepoint.
    unsafe { sequence::string(text.as_bytes()) }
}

pub(super) unsafe extern "C" fn from_string(digits: Sequence, radix: u64) -> Integer {
    // SAFETY: the operand is a string.
    let digits = str::from_utf8(unsafe { digits.bytes() }).ok();
    let value = digits.and_then(|digits| IBig::from_str_radix(digits, radix as u32).ok());
    from_dashu(value.expect("intinf.from_string should be given digits"))
}
