//! Conversions between reals and decimal text, and the rounding mode.

mod everyday;

use alloc::format;
use alloc::string::String;
use core::arch::asm;
use core::fmt::{Display, LowerExp};
use core::hint::black_box;
use core::str::FromStr;

use super::sequence::{self, Sequence};

/// No real has a non-zero digit further than this after the point, in either notation.
const EXACT_DIGITS: usize = 1100;

/// Where the two bits of the rounding mode lie in `MXCSR` and in the x87 control word. Both number
/// the modes as the primitive does.
pub(super) const SSE_ROUNDING_SHIFT: u32 = 13;
const X87_ROUNDING_SHIFT: u32 = 10;

pub(super) unsafe extern "C" fn digits64(bits: u64, mode: i64, count: usize) -> Sequence {
    // SAFETY: this is a safepoint.
    unsafe { string(f64::from_bits(bits).abs(), mode, count) }
}

pub(super) unsafe extern "C" fn digits32(bits: u64, mode: i64, count: usize) -> Sequence {
    // SAFETY: this is a safepoint.
    unsafe { string(f32::from_bits(bits as u32).abs(), mode, count) }
}

/// # Safety
///
/// The program must be at a safepoint.
unsafe fn string(
    value: impl Copy + Display + LowerExp + Into<f64>,
    mode: i64,
    count: usize,
) -> Sequence {
    let numeral = u32::try_from(count).ok().and_then(|places| match mode {
        0 => None,
        1 => everyday::scientific(value.into(), places),
        _ => everyday::fixed(value.into(), places),
    });
    // SAFETY: the condition is the caller's.
    unsafe {
        match numeral {
            Some(numeral) => sequence::string(numeral.bytes()),
            None => sequence::string(digits(value, mode, count).as_bytes()),
        }
    }
}

fn digits(value: impl Display + LowerExp, mode: i64, count: usize) -> String {
    // Rust's formatter bounds the precision, so the zeros beyond the last exact digit are ours.
    let precision = count.min(EXACT_DIGITS);
    let mut text = match mode {
        0 => return format!("{value:e}"),
        1 => format!("{value:.precision$e}"),
        _ => format!("{value:.precision$}"),
    };
    text.insert_str(text.find('e').unwrap_or(text.len()), &"0".repeat(count - precision));
    text
}

pub(super) unsafe extern "C" fn parse64(text: Sequence) -> u64 {
    // SAFETY: the operand is a string.
    parse::<f64>(unsafe { text.bytes() }).to_bits()
}

pub(super) unsafe extern "C" fn parse32(text: Sequence) -> u64 {
    // SAFETY: the operand is a string.
    parse::<f32>(unsafe { text.bytes() }).to_bits().into()
}

fn parse<T: FromStr>(text: &[u8]) -> T {
    // The parser's fast path multiplies reals, and is right only when that rounds to nearest.
    // Changing the mode costs more than parsing.
    let mode = Some(rounding_mode()).filter(|&mode| mode != 0);
    if mode.is_some() {
        set_rounding_mode(0);
    }
    let value = black_box(str::from_utf8(black_box(text)).ok().and_then(|text| text.parse().ok()));
    if let Some(mode) = mode {
        set_rounding_mode(mode);
    }
    value.expect("real.parse should be given a decimal")
}

pub(super) extern "C" fn rounding_mode() -> u64 {
    (sse_control() >> SSE_ROUNDING_SHIFT & 3).into()
}

/// Sets the mode of the x87 unit too, because that is the one that C's `fegetround` reads.
pub(super) extern "C" fn set_rounding_mode(mode: u64) {
    let mode = mode as u32 & 3;
    let sse = sse_control() & !(3 << SSE_ROUNDING_SHIFT) | mode << SSE_ROUNDING_SHIFT;
    let mut x87 = 0_u16;
    // SAFETY: only the rounding bits change, and `parse` is the runtime's only inexact arithmetic
    // once the program has started.
    unsafe {
        asm!("fnstcw [{}]", in(reg) &raw mut x87, options(nostack));
        x87 = x87 & !(3 << X87_ROUNDING_SHIFT) | (mode as u16) << X87_ROUNDING_SHIFT;
        asm!("fldcw [{}]", "ldmxcsr [{}]", in(reg) &x87, in(reg) &sse, options(nostack));
    }
}

fn sse_control() -> u32 {
    let mut control = 0;
    // SAFETY: this stores four bytes in the variable.
    unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut control, options(nostack)) };
    control
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_round_ties_to_even() {
        assert_eq!(digits(0.00125, 0, 0), "1.25e-3");
        assert_eq!(digits(0.1_f32, 0, 0), "1e-1");
        assert_eq!([digits(2.5, 1, 0), digits(3.5, 1, 0)], ["2e0", "4e0"]);
        assert_eq!([digits(0.5, 2, 0), digits(0.125, 2, 2)], ["0", "0.12"]);
    }

    #[test]
    fn any_number_of_digits_can_be_asked_for() {
        assert_eq!(digits(15.0, 1, 70_000), format!("1.5{}e1", "0".repeat(69_999)));
        assert_eq!(digits(15.0, 2, 70_000), format!("15.{}", "0".repeat(70_000)));
    }

    #[test]
    fn parsing_ignores_the_rounding_mode_and_keeps_it() {
        set_rounding_mode(1);
        let (value, mode) = (parse::<f64>(b"0.1"), rounding_mode());
        set_rounding_mode(0);
        assert_eq!((value, mode), (0.1, 1));
    }
}
