//! Decimal digits for the reals that programs mostly print, by integer arithmetic alone.
//!
//! A real is `m / 2^s`, so rounding it to `k` places is rounding `m * 10^k / 2^s`. For `k` up to 22 the
//! product fits 128 bits, and a shift does the division exactly. Rust's formatter has any other case. It
//! would take big integers for as plain a number as 0.5.

/// `10^22` is below `2^75`, and a significand is below `2^53`.
const MOST_PLACES: u32 = 22;

/// With one more before the point and one to spare, so many digits fit 64 bits.
const MOST_SCIENTIFIC_PLACES: u32 = 17;

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;

/// Text that is written from its end.
pub(super) struct Numeral {
    bytes: [u8; 32],
    start: usize,
}

/// As `{value:.places$}` formats a value that is not negative.
pub(super) fn fixed(value: f64, places: u32) -> Option<Numeral> {
    let (whole, carry) = scaled(value, places)?;
    Some(Numeral::new().prepend_number(whole.checked_add(carry)?, places))
}

/// As `{value:.places$e}` does.
pub(super) fn scientific(value: f64, places: u32) -> Option<Numeral> {
    let limit = (places <= MOST_SCIENTIFIC_PLACES).then(|| 10_u64.pow(places + 1))?;
    let at = |exponent: i32| scaled(value, places.checked_add_signed(-exponent)?);
    // The factor is the logarithm of two. This gives the decimal exponent, or one less.
    let mut exponent = (binary_exponent(value) * 78_913) >> 18;
    let (mut whole, mut carry) = at(exponent)?;
    if whole >= limit {
        exponent += 1;
        (whole, carry) = at(exponent)?;
    }
    let (digits, exponent) = match whole + carry {
        digits if digits == limit => (limit / 10, exponent + 1),
        digits => (digits, exponent),
    };
    let mut text = Numeral::new().prepend_number(exponent.unsigned_abs().into(), 0);
    if exponent < 0 {
        text.prepend(b'-');
    }
    text.prepend(b'e');
    Some(text.prepend_number(digits, places))
}

fn binary_exponent(value: f64) -> i32 {
    (value.to_bits() >> FRACTION_BITS) as i32 - (f64::MAX_EXP - 1)
}

/// The whole part of `value * 10^places`, and the one that rounding to the nearest adds, or zero. A tie
/// goes to the even side.
fn scaled(value: f64, places: u32) -> Option<(u64, u64)> {
    let shift = FRACTION_BITS as i32 - binary_exponent(value);
    if !(1..128).contains(&shift) || places > MOST_PLACES {
        return None;
    }
    let significand = value.to_bits() & ((1 << FRACTION_BITS) - 1) | 1 << FRACTION_BITS;
    let product = u128::from(significand) * 10_u128.pow(places);
    let (whole, rest) = (product >> shift, product & ((1 << shift) - 1));
    Some((whole.try_into().ok()?, u64::from(rest + (whole & 1) > 1 << (shift - 1))))
}

impl Numeral {
    fn new() -> Self {
        Self { bytes: [0; _], start: 32 }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[self.start..]
    }

    fn prepend(&mut self, byte: u8) {
        self.start -= 1;
        self.bytes[self.start] = byte;
    }

    /// Puts a point before the last `places` digits, and at least one digit before that.
    fn prepend_number(mut self, mut number: u64, places: u32) -> Self {
        let mut written = 0;
        while number > 0 || written <= places {
            if written == places && places > 0 {
                self.prepend(b'.');
            }
            self.prepend(b'0' + (number % 10) as u8);
            (number, written) = (number / 10, written + 1);
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use alloc::format;

    use super::*;

    #[test]
    fn the_digits_are_those_of_the_general_method() {
        let scattered = (1..4000_u64).map(|n| n.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let any = scattered.map(|bits| f64::from_bits((bits >> 12) | (940 + bits % 140) << 52));
        let ties = (0..2000).map(|n| f64::from(n) / 64.0);
        let powers = (-25..20).map(|n| format!("1e{n}").parse::<f64>().unwrap());
        let edges = powers.flat_map(|it| [it.next_down(), it, it.next_up(), it * 9.5, it * 9.995]);
        let mut answered = 0;
        for value in any.chain(ties).chain(edges) {
            for places in 0..25 {
                let expected = [format!("{value:.places$}"), format!("{value:.places$e}")];
                let found = [fixed, scientific].map(|method| method(value, places as u32));
                for (found, expected) in found.iter().zip(expected) {
                    let Some(found) = found else { continue };
                    assert_eq!(found.bytes(), expected.as_bytes(), "{value:e} to {places} places");
                    answered += 1;
                }
            }
        }
        assert!(answered > 150_000, "{answered}");
    }
}
