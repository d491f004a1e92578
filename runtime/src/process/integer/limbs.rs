//! Arithmetic on magnitudes: slices of limbs, least significant first, whose last is not zero.
//! Each function sets every limb of its `result`.

use core::arch::x86_64::{_addcarry_u64, _subborrow_u64};
use core::cmp::Ordering;

pub(super) fn compare(a: &[u64], b: &[u64]) -> Ordering {
    a.len().cmp(&b.len()).then_with(|| a.iter().rev().cmp(b.iter().rev()))
}

/// `result` has one limb more than `long`.
pub(super) fn add(result: &mut [u64], long: &[u64], short: &[u64]) {
    with_carry(result, long, short, _addcarry_u64);
}

/// `result` has one limb more than `larger`.
pub(super) fn subtract(result: &mut [u64], larger: &[u64], smaller: &[u64]) {
    with_carry(result, larger, smaller, _subborrow_u64);
}

#[inline(always)]
fn with_carry(
    result: &mut [u64],
    long: &[u64],
    short: &[u64],
    step: impl Fn(u8, u64, u64, &mut u64) -> u8,
) {
    // Within a group the carry stays in the flag, which a loop's own test would overwrite.
    const GROUP: usize = 8;
    let mut carry = 0;
    let groups = long.as_chunks::<GROUP>().0.iter().zip(short.as_chunks::<GROUP>().0);
    for (out, (a, b)) in result.as_chunks_mut::<GROUP>().0.iter_mut().zip(groups) {
        for index in 0..GROUP {
            carry = step(carry, a[index], b[index], &mut out[index]);
        }
    }
    for index in short.len() / GROUP * GROUP..long.len() {
        carry = step(carry, long[index], short.get(index).map_or(0, |&b| b), &mut result[index]);
    }
    result[long.len()] = carry.into();
}

/// `result` has as many limbs as both operands together.
pub(super) fn multiply(result: &mut [u64], long: &[u64], short: &[u64]) {
    let Some((&first, rest)) = short.split_first() else { return result.fill(0) };
    let mut carry = 0;
    for (out, &limb) in result.iter_mut().zip(long) {
        (*out, carry) = limb.carrying_mul(first, carry);
    }
    result[long.len()] = carry;

    for (index, &factor) in rest.iter().enumerate() {
        let row = &mut result[index + 1..];
        let mut carry = 0;
        for (out, &limb) in row.iter_mut().zip(long) {
            (*out, carry) = limb.carrying_mul_add(factor, *out, carry);
        }
        row[long.len()] = carry;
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

#[cfg(test)]
mod tests {
    use alloc::vec;
    use alloc::vec::Vec;

    use dashu_int::UBig;

    use super::*;

    /// Runs of ones and of zeros make carries travel, and the powers of three look random.
    fn samples() -> Vec<UBig> {
        let bits = [0, 1, 63, 64, 65, 511, 512, 513, 1024, 1100];
        let shapes = |n: usize| [UBig::ones(n), UBig::ONE << n, UBig::from(3_u8).pow(n)];
        bits.into_iter().flat_map(shapes).collect()
    }

    fn computed(length: usize, compute: impl FnOnce(&mut [u64])) -> UBig {
        let mut result = vec![0xdead; length];
        compute(&mut result);
        UBig::from_words(&result)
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
                assert_eq!(computed(x.len() + y.len(), |out| multiply(out, x, y)), a * b);
            }
            for n in [0, 1, 63, 64, 130] {
                assert_eq!(computed(x.len() + n / 64 + 1, |out| shift_left(out, x, n)), a << n);
            }
        }
    }
}
