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
use dashu_int::{IBig, Sign, UBig};
use flint_abi::Header;

use self::division::Division;
use super::heap;
use super::sequence::{self, Sequence};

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
        let heap = heap::get();
        let mut roots = operands.map(|operand| operand.0);
        let result = heap.allocate_sequence(Header::BIG_INTEGER, 1 + capacity, &mut roots);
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

fn from_dashu(value: IBig) -> Integer {
    let (sign, limbs) = value.as_sign_words();
    from_limbs(sign == Sign::Negative, limbs)
}

fn from_wide(value: i128) -> Integer {
    let magnitude = value.unsigned_abs();
    Integer::immediate(value)
        .unwrap_or_else(|| from_limbs(value < 0, &[magnitude as u64, (magnitude >> 64) as u64]))
}

fn both_small(a: Integer, b: Integer) -> Option<(i128, i128)> {
    Some((a.small()?.into(), b.small()?.into()))
}

pub(super) unsafe extern "C" fn add(a: Integer, b: Integer) -> Integer {
    both_small(a, b).map_or_else(|| signed_sum(a, b, false), |(a, b)| from_wide(a + b))
}

pub(super) unsafe extern "C" fn subtract(a: Integer, b: Integer) -> Integer {
    both_small(a, b).map_or_else(|| signed_sum(a, b, true), |(a, b)| from_wide(a - b))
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
    if let Some((a, b)) = both_small(a, b) {
        return from_wide(a * b);
    }
    let (long, short) = if a.length() >= b.length() { (a, b) } else { (b, a) };
    if short == Integer::ZERO {
        return short;
    } else if short == Integer::ONE {
        return long;
    } else if short.length() >= HUGE_PRODUCT_LIMBS {
        return from_dashu(a.to_dashu() * b.to_dashu());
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
    if let (Some(a), Some(b)) = (a.small(), b.small()) {
        let steps_down = rounding == Rounding::Down && (a ^ b) < 0 && a % b != 0;
        return from_wide((a / b - i64::from(steps_down)).into());
    }
    let (a, b) = (a.parts(), b.parts());
    let negative = a.negative != b.negative;
    let result = division::estimate(a.limbs(), b.limbs())
        .unwrap_or_else(|| divide_magnitudes(a.limbs(), b.limbs()));
    let truncated = from_limbs(negative, result.quotient());
    let steps_down = rounding == Rounding::Down && negative && !result.remainder().is_empty();
    if steps_down { signed_sum(truncated, Integer::ONE, true) } else { truncated }
}

#[inline(always)]
fn remainder_rounded(a: Integer, b: Integer, rounding: Rounding) -> Integer {
    if let (Some(a), Some(b)) = (a.small(), b.small()) {
        let steps_down = rounding == Rounding::Down && (a ^ b) < 0 && a % b != 0;
        return from_wide((a % b + if steps_down { b } else { 0 }).into());
    }
    let (dividend, divisor) = (a.parts(), b.parts());
    let result = divide_magnitudes(dividend.limbs(), divisor.limbs());
    let rest = result.remainder();
    if rounding == Rounding::TowardsZero || dividend.negative == divisor.negative || rest.is_empty()
    {
        return from_limbs(dividend.negative, rest);
    }
    build(b.length() + 1, [b], |complement, [divisor]| {
        limbs::subtract(complement, divisor.limbs(), rest);
        divisor.negative
    })
}

fn divide_magnitudes(a: &[u64], b: &[u64]) -> Division {
    if b.len().min(a.len().saturating_sub(b.len())) < HUGE_QUOTIENT_LIMBS {
        return division::divide(a, b);
    }
    let (quotient, remainder) = UBig::from_words(a).div_rem(UBig::from_words(b));
    Division::new(quotient.as_words(), remainder.as_words())
}

pub(super) unsafe extern "C" fn and(a: Integer, b: Integer) -> Integer {
    // SAFETY: the operands are this call's own.
    let masked = |big, mask: i64| from_wide((unsafe { low_bits(big) } as i64 & mask).into());
    match (a.small(), b.small()) {
        (Some(a), Some(b)) => from_wide((a & b).into()),
        (None, Some(mask @ 0..)) => masked(a, mask),
        (Some(mask @ 0..), None) => masked(b, mask),
        _ => from_dashu(a.to_dashu() & b.to_dashu()),
    }
}

pub(super) unsafe extern "C" fn or(a: Integer, b: Integer) -> Integer {
    both_small(a, b)
        .map_or_else(|| from_dashu(a.to_dashu() | b.to_dashu()), |(a, b)| from_wide(a | b))
}

pub(super) unsafe extern "C" fn xor(a: Integer, b: Integer) -> Integer {
    both_small(a, b)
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
    match a.small() {
        Some(small) => from_wide((small >> count.min(63)).into()),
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
    let mut text = format!("{sign}{}", magnitude.in_radix(radix as u8));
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
