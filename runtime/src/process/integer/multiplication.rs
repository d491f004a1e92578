//! Products of magnitudes: long multiplication, and Karatsuba's method above it.

use alloc::vec;

use super::{kernels, limbs};

/// From this many limbs in the shorter factor, three half-sized products beat four.
const KARATSUBA_LIMBS: usize = 28;

/// `result` has as many limbs as both factors together.
#[inline]
pub(super) fn multiply(result: &mut [u64], long: &[u64], short: &[u64]) {
    if short.len() < KARATSUBA_LIMBS {
        return by_rows(result, long, short);
    }
    // A level of recursion keeps four halves, each rounded up, and needs two more at its end.
    let mut scratch = vec![0; 4 * long.len() + 4 * usize::BITS as usize];
    recursively(result, long, short, &mut scratch);
}

#[inline]
fn by_rows(result: &mut [u64], long: &[u64], short: &[u64]) {
    let Some((&first, rest)) = short.split_first() else { return result.fill(0) };
    result[long.len()] = kernels::multiply(result, long, first);
    for (index, &factor) in rest.iter().enumerate() {
        let row = &mut result[index + 1..];
        row[long.len()] = kernels::add_multiple(row, long, factor);
    }
}

fn recursively(result: &mut [u64], a: &[u64], b: &[u64], scratch: &mut [u64]) {
    let (long, short) = if a.len() >= b.len() { (a, b) } else { (b, a) };
    let half = long.len().div_ceil(2);
    if short.len() < KARATSUBA_LIMBS {
        by_rows(result, long, short);
    } else if short.len() <= half {
        let (low, high) = long.split_at(half);
        let (upper, scratch) = scratch.split_at_mut(high.len() + short.len());
        recursively(upper, high, short, scratch);
        let (lower, rest) = result.split_at_mut(half + short.len());
        recursively(lower, low, short, scratch);
        rest.fill(0);
        limbs::increase(&mut result[half..], upper);
    } else {
        karatsuba(result, long.split_at(half), short.split_at(half), scratch);
    }
}

/// The middle term `a0 b1 + a1 b0` is `a0 b0 + a1 b1 - (a0 - a1)(b0 - b1)`.
fn karatsuba(
    result: &mut [u64],
    (a0, a1): (&[u64], &[u64]),
    (b0, b1): (&[u64], &[u64]),
    scratch: &mut [u64],
) {
    let half = a0.len();
    let (low, high) = result.split_at_mut(2 * half);
    recursively(low, a0, b0, scratch);
    recursively(high, a1, b1, scratch);

    let (cross, scratch) = scratch.split_at_mut(2 * half);
    let (differences, deeper) = scratch.split_at_mut(2 * half);
    let (of_a, of_b) = differences.split_at_mut(half);
    let is_negative = distance(of_a, a0, a1) != distance(of_b, b0, b1);
    recursively(cross, of_a, of_b, deeper);

    let middle = &mut scratch[..=2 * half];
    limbs::add(middle, low, high);
    if is_negative {
        limbs::increase(middle, cross);
    } else {
        limbs::decrease(middle, cross);
    }
    limbs::increase(&mut result[half..], limbs::significant(middle));
}

/// Sets `result` to `|a - b|`, and says whether `a < b`.
fn distance(result: &mut [u64], a: &[u64], b: &[u64]) -> bool {
    let (a, b) = (limbs::significant(a), limbs::significant(b));
    let is_less = limbs::compare(a, b).is_lt();
    let (larger, smaller) = if is_less { (b, a) } else { (a, b) };
    limbs::subtract(result, larger, smaller);
    is_less
}
