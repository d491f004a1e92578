//! Division: by shifts or by a reciprocal where the divisor is a constant, and by `div` otherwise.
//!
//! The reciprocals are Granlund and Montgomery's ("Division by invariant integers using
//! multiplication"). With `l = ceil(log2 d)` and `m = floor(2^(n + l) / d) + 1`, the quotient of any
//! `x < 2^n` by `d` is `x * m >> (n + l)`.

use super::Selector;
use crate::machine::{
    BinaryOp, Kind, Op, Operand, Role, Rounding, ShiftOp, Source, UnaryOp, Width,
};
use crate::register::{RAX, RDX};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Quotient,
    Remainder,
}

impl Selector<'_> {
    pub(super) fn divide(
        &mut self,
        rounding: Rounding,
        part: Part,
        width: Width,
        mut dividend: Source,
        mut divisor: Source,
    ) -> Source {
        let signed = rounding != Rounding::Unsigned;
        if width < Width::W32 {
            dividend = self.extend(width, signed, dividend);
        }
        if width < Width::W32 || matches!(divisor, Source::Constant(_)) {
            divisor = self.extend(width, signed, divisor);
        }
        let width = width.at_least_32();
        let constant = match divisor {
            Source::Constant(d) if d > 0 || d < 0 && rounding != Rounding::Down => d,
            _ => return self.divide_in_hardware(rounding, part, width, dividend, divisor),
        };

        let magnitude = if signed { constant.unsigned_abs() } else { constant as u64 };
        let quotient = match (rounding, part, magnitude.is_power_of_two()) {
            (Rounding::Down | Rounding::Unsigned, Part::Remainder, true) => {
                return self.binary(
                    BinaryOp::And,
                    width,
                    dividend,
                    Source::Constant((magnitude - 1) as i64),
                );
            }
            (Rounding::Down, _, true) => {
                self.shift_by(ShiftOp::RightSigned, width, dividend, magnitude.ilog2())
            }
            (Rounding::Unsigned, _, true) => {
                self.shift_by(ShiftOp::Right, width, dividend, magnitude.ilog2())
            }
            (Rounding::Down, ..) => self.floor_quotient(width, dividend, magnitude),
            (Rounding::Unsigned, ..) => self.unsigned_quotient(width, dividend, magnitude),
            (Rounding::TowardZero, ..) => {
                let quotient = self.truncated_quotient(width, dividend, magnitude);
                if constant < 0 { self.unary(UnaryOp::Negate, width, quotient) } else { quotient }
            }
        };
        if part == Part::Quotient {
            return quotient;
        }
        let product = self.binary(BinaryOp::Multiply, width, quotient, divisor);
        self.binary(BinaryOp::Subtract, width, dividend, product)
    }

    /// For a negative `x`, `x div d` is `not (not x div d)`, so the reciprocal sees no sign.
    fn floor_quotient(&mut self, width: Width, dividend: Source, divisor: u64) -> Source {
        let sign = self.sign(width, dividend);
        let natural = self.binary(BinaryOp::Xor, width, dividend, sign);
        let (reciprocal, shift) = reciprocal(width.bits() - 1, divisor);
        let quotient = if width == Width::W64 {
            let high = self.multiply_high(false, natural, reciprocal as i64);
            self.shift_by(ShiftOp::Right, Width::W64, high, shift - 64)
        } else {
            let product = self.binary(
                BinaryOp::Multiply,
                Width::W64,
                natural,
                Source::Constant(reciprocal as i64),
            );
            self.shift_by(ShiftOp::Right, Width::W64, product, shift)
        };
        self.binary(BinaryOp::Xor, width, quotient, sign)
    }

    fn truncated_quotient(&mut self, width: Width, dividend: Source, divisor: u64) -> Source {
        if divisor == 1 {
            return dividend;
        }
        let sign = self.sign(width, dividend);
        if divisor.is_power_of_two() {
            let bias = self.shift_by(ShiftOp::Right, width, sign, width.bits() - divisor.ilog2());
            let biased = self.binary(BinaryOp::Add, width, bias, dividend);
            return self.shift_by(ShiftOp::RightSigned, width, biased, divisor.ilog2());
        }
        let (reciprocal, shift) = reciprocal(width.bits() - 1, divisor);
        let floor = if width == Width::W64 {
            // The reciprocal has its top bit set, so as a signed factor it is 2^64 too small.
            let high = self.multiply_high(true, dividend, reciprocal as i64);
            let high = self.binary(BinaryOp::Add, width, high, dividend);
            self.shift_by(ShiftOp::RightSigned, width, high, shift - 64)
        } else {
            let wide = self.extend(width, true, dividend);
            let product = self.binary(
                BinaryOp::Multiply,
                Width::W64,
                wide,
                Source::Constant(reciprocal as i64),
            );
            self.shift_by(ShiftOp::RightSigned, Width::W64, product, shift)
        };
        self.binary(BinaryOp::Subtract, width, floor, sign)
    }

    fn unsigned_quotient(&mut self, width: Width, dividend: Source, divisor: u64) -> Source {
        if width == Width::W32 {
            let wide = self.extend(width, false, dividend);
            return self.multiply_high(false, wide, (u64::MAX / divisor + 1) as i64);
        }
        // The reciprocal for 63 bits serves for 64 if it was rounded up by little enough.
        let (short, shift) = reciprocal(63, divisor);
        if u128::from(short) * u128::from(divisor) - (1 << shift) <= 1 << (shift - 64) {
            let high = self.multiply_high(false, dividend, short as i64);
            return self.shift_by(ShiftOp::Right, width, high, shift - 64);
        }
        // Otherwise it needs 65 bits. Its top bit adds the dividend, in a way that cannot carry.
        let excess = (1_u128 << (shift - 63)) - u128::from(divisor);
        let high =
            self.multiply_high(false, dividend, ((excess << 64) / u128::from(divisor) + 1) as i64);
        let difference = self.binary(BinaryOp::Subtract, width, dividend, high);
        let half = self.shift_by(ShiftOp::Right, width, difference, 1);
        let sum = self.binary(BinaryOp::Add, width, half, high);
        self.shift_by(ShiftOp::Right, width, sum, shift - 64)
    }

    fn divide_in_hardware(
        &mut self,
        rounding: Rounding,
        part: Part,
        width: Width,
        dividend: Source,
        divisor: Source,
    ) -> Source {
        let [quotient, remainder] =
            self.in_rax_and_rdx(Op::Divide { width, rounding }, dividend, divisor);
        self.known_unsigned(if part == Part::Quotient { quotient } else { remainder }, width)
    }

    fn multiply_high(&mut self, signed: bool, operand: Source, factor: i64) -> Source {
        self.in_rax_and_rdx(Op::MultiplyWide { signed }, Source::Constant(factor), operand)[1]
    }

    fn in_rax_and_rdx(&mut self, op: Op, left: Source, right: Source) -> [Source; 2] {
        let [low, high] = [(); 2].map(|()| self.function.new_value(Kind::Integer));
        let operands = [
            Operand::new(left, Role::ReadFrom(RAX)),
            Operand::new(right, Role::ReadAnywhereLate),
            Operand::new(low, Role::WriteTo(RAX)),
            Operand::new(high, Role::WriteTo(RDX)),
        ];
        self.function.push(op, operands);
        [low.into(), high.into()]
    }

    /// All ones if `operand` is negative, and zero if not.
    fn sign(&mut self, width: Width, operand: Source) -> Source {
        self.shift_by(ShiftOp::RightSigned, width, operand, width.bits() - 1)
    }
}

/// The factor and the shift that divide any number of `bits` bits by `divisor`, which is no power
/// of two.
fn reciprocal(bits: u32, divisor: u64) -> (u64, u32) {
    let shift = bits + divisor.ilog2() + 1;
    (((1_u128 << shift) / u128::from(divisor) + 1) as u64, shift)
}
