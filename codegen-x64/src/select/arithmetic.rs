//! Arithmetic on integers and reals.
//!
//! A narrow integer may have anything above its width, so most operations just work on 32 bits.
//! Those that would see the high bits extend first, unless the value is known to be extended.

use flint_cps::{self as cps, Arithmetic, Representation};
use flint_ir::Primitive;

use super::divide::Part;
use super::memory::Place;
use super::vector::ROUND_DOWN;
use super::{Selector, anywhere, width};
use crate::Processor;
use crate::machine::{
    BinaryOp, Condition, Form, Kind, Op, Operand, RealOp, Role, Rounding, ShiftOp, Source, UnaryOp,
    Vex, Width,
};
use crate::register::RCX;

impl Selector<'_> {
    /// Selects a primitive on numbers or strings.
    pub(super) fn arithmetic(
        &mut self,
        primitive: Primitive,
        operands: &[cps::Value],
        result: Representation,
    ) -> Source {
        let (from, to) = (self.width_of(operands[0]), width(result));
        let (first, last) = (self.operand(operands[0]), self.operand(operands[operands.len() - 1]));
        match primitive {
            Primitive::Add => self.regrouped(BinaryOp::Add, to, operands),
            Primitive::Subtract => self.binary(BinaryOp::Subtract, to, first, last),
            Primitive::Multiply => self.binary(BinaryOp::Multiply, to, first, last),
            Primitive::And => self.binary(BinaryOp::And, to, first, last),
            Primitive::Or => self.binary(BinaryOp::Or, to, first, last),
            Primitive::Xor => self.regrouped(BinaryOp::Xor, to, operands),
            Primitive::Negate => self.unary(UnaryOp::Negate, to, first),
            Primitive::Not => self.unary(UnaryOp::Not, to, first),
            Primitive::ShiftLeft => self.shift(ShiftOp::Left, to, first, last),
            Primitive::ShiftRight => self.shift(ShiftOp::Right, to, first, last),
            Primitive::ShiftRightSigned => self.shift(ShiftOp::RightSigned, to, first, last),
            Primitive::SignExtend | Primitive::ZeroExtend if to <= from => match first {
                Source::Constant(bits) => Source::Constant(to.signed(bits)),
                _ => first,
            },
            Primitive::SignExtend => self.extend(from, true, first),
            Primitive::ZeroExtend => self.extend(from, false, first),
            Primitive::Divide => self.divide(Rounding::Down, Part::Quotient, to, first, last),
            Primitive::Modulo => self.divide(Rounding::Down, Part::Remainder, to, first, last),
            Primitive::Quotient => {
                self.divide(Rounding::TowardZero, Part::Quotient, to, first, last)
            }
            Primitive::Remainder => {
                self.divide(Rounding::TowardZero, Part::Remainder, to, first, last)
            }
            Primitive::DivideUnsigned => {
                self.divide(Rounding::Unsigned, Part::Quotient, to, first, last)
            }
            Primitive::RemainderUnsigned => {
                self.divide(Rounding::Unsigned, Part::Remainder, to, first, last)
            }

            Primitive::RealAdd => self.real(RealOp::Add, to, first, last),
            Primitive::RealSubtract => self.real(RealOp::Subtract, to, first, last),
            Primitive::RealMultiply => self.real(RealOp::Multiply, to, first, last),
            Primitive::RealDivide => self.real(RealOp::Divide, to, first, last),
            Primitive::RealSquareRoot => {
                self.define(Op::SquareRoot(to), Kind::Real, [anywhere(first)])
            }
            Primitive::RealNegate => self.define(Op::RealNegate(to), Kind::Real, [anywhere(first)]),
            Primitive::RealAbsolute => {
                self.define(Op::RealAbsolute(to), Kind::Real, [anywhere(first)])
            }
            Primitive::RealFloor => self.floor(to, first),
            Primitive::RealFromInt => {
                let (from, integer) =
                    self.as_extension(first).map_or((from, first), |narrow| (Width::W32, narrow));
                self.define(Op::RealFromInteger { from, to }, Kind::Real, [anywhere(integer)])
            }
            Primitive::RealTruncate => {
                self.define(Op::RealTruncate(from), Kind::Integer, [anywhere(first)])
            }
            Primitive::RealConvert if from == to => first,
            Primitive::RealConvert => {
                self.define(Op::RealConvert { to }, Kind::Real, [anywhere(first)])
            }
            Primitive::RealFromBits => self.copy(Kind::Real, first),
            Primitive::RealToBits => {
                let bits = self.copy(Kind::Integer, first);
                self.extend(from, false, bits)
            }
            Primitive::StringEqual => self.string_equal(first, last),
            Primitive::StringCompare => self.string_compare(first, last),
            _ => unreachable!("conversion to CPS leaves no `{}`", primitive.name()),
        }
    }

    /// Returns the result, and the condition that holds if it overflowed.
    pub(super) fn checked(
        &mut self,
        arithmetic: Arithmetic,
        left: cps::Value,
        right: cps::Value,
    ) -> (Source, Condition) {
        let width = self.width_of(left);
        let (left, right) = (self.operand(left), self.operand(right));
        let (op, left, right) = match (arithmetic, left, right) {
            (Arithmetic::Add, ..) => (BinaryOp::Add, left, right),
            (Arithmetic::Subtract, ..) => (BinaryOp::Subtract, left, right),
            (_, Source::Constant(2), other) | (_, other, Source::Constant(2)) => {
                (BinaryOp::Add, other, other)
            }
            // There is no two-operand multiplication of bytes.
            _ if width < Width::W32 => {
                let (left, right) =
                    (self.extend(width, true, left), self.extend(width, true, right));
                let product = self.binary(BinaryOp::Multiply, Width::W32, left, right);
                let result = self.extend(width, true, product);
                self.function.push(Op::Compare(Width::W32), [anywhere(result), anywhere(product)]);
                return (result, Condition::NotEqual);
            }
            _ => (BinaryOp::Multiply, left, right),
        };
        (self.binary_instruction(op, width, true, left, right), Condition::Overflow)
    }

    /// A wrapping operation.
    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        width: Width,
        left: Source,
        right: Source,
    ) -> Source {
        let width = width.at_least_32();
        let (left, right) = constant_last(op, left, right);
        let Source::Constant(constant) = right else {
            let folded = match op {
                BinaryOp::Add => self
                    .scaled_sum(width, left, right)
                    .or_else(|| self.scaled_sum(width, right, left)),
                BinaryOp::Or | BinaryOp::Xor => {
                    self.rotation(width, left, right).or_else(|| self.rotation(width, right, left))
                }
                _ => None,
            };
            return folded
                .unwrap_or_else(|| self.binary_instruction(op, width, false, left, right));
        };
        let unsigned = width.unsigned(constant);
        match op {
            BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Or | BinaryOp::Xor if unsigned == 0 => {
                left
            }
            // As a sum it can be an `lea`, or part of an address.
            BinaryOp::Subtract => {
                self.binary(BinaryOp::Add, width, left, Source::Constant(constant.wrapping_neg()))
            }
            BinaryOp::Multiply if unsigned.is_power_of_two() => {
                self.shift_by(ShiftOp::Left, width, left, unsigned.trailing_zeros())
            }
            BinaryOp::Multiply if matches!((unsigned, left), (3 | 5 | 9, Source::Value(_))) => {
                self.sum_with_shifted(width, left, left, (unsigned - 1).trailing_zeros() as u8)
            }
            BinaryOp::And => {
                let narrow = [Width::W8, Width::W16, Width::W32].into_iter();
                let Some(fits) = narrow.into_iter().find(|w| unsigned <= w.unsigned(-1)) else {
                    return self.binary_instruction(op, width, false, left, right);
                };
                if unsigned == fits.unsigned(-1) {
                    return self.extend(fits, false, left);
                }
                let result = self.binary_instruction(op, Width::W32, false, left, right);
                self.known_unsigned(result, fits)
            }
            _ => self.binary_instruction(op, width, false, left, right),
        }
    }

    fn binary_instruction(
        &mut self,
        op: BinaryOp,
        width: Width,
        checked: bool,
        left: Source,
        right: Source,
    ) -> Source {
        let (left, right) = constant_last(op, left, right);
        let role =
            if op == BinaryOp::Subtract { Role::ReadAnywhereLate } else { Role::ReadAnywhere };
        let operands = [anywhere(left), Operand::new(at_width(width, right), role)];
        let result = self.define(Op::Binary { op, width, checked }, Kind::Integer, operands);
        self.known_unsigned(result, if width == Width::W32 { width } else { Width::W64 })
    }

    /// `base + (index << n)` as one `lea`, if `scaled` is such a shift.
    fn scaled_sum(&mut self, width: Width, base: Source, scaled: Source) -> Option<Source> {
        let (index, count) = self.as_shift(ShiftOp::Left, width, scaled)?;
        let are_values = matches!((base, index), (Source::Value(_), Source::Value(_)));
        (count <= 3 && are_values).then(|| self.sum_with_shifted(width, base, index, count as u8))
    }

    fn sum_with_shifted(&mut self, width: Width, base: Source, index: Source, shift: u8) -> Source {
        let operands = Place::sum(base, index, shift).operands(None);
        let sum = self.define(Op::LoadAddress(width), Kind::Integer, operands);
        self.known_unsigned(sum, width)
    }

    /// `(x << n) | (x >> (width - n))` as one rotation.
    fn rotation(&mut self, width: Width, high: Source, low: Source) -> Option<Source> {
        let (value, left) = self.as_shift(ShiftOp::Left, width, high)?;
        let is_rotation =
            self.as_shift(ShiftOp::Right, width, low)? == (value, width.bits() - left);
        is_rotation.then(|| self.shift_by(ShiftOp::RotateLeft, width, value, left))
    }

    /// The operand and the count, if `source` is this shift by a constant.
    pub(super) fn as_shift(
        &self,
        op: ShiftOp,
        width: Width,
        source: Source,
    ) -> Option<(Source, u32)> {
        let (_, operands) =
            self.definition(source).filter(|&(found, _)| found == Op::Shift { op, width })?;
        match operands[1].source {
            Source::Constant(count) => Some((operands[0].source, count as u32)),
            _ => None,
        }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, width: Width, operand: Source) -> Source {
        let width = width.at_least_32();
        let result = self.define(Op::Unary { op, width }, Kind::Integer, [anywhere(operand)]);
        self.known_unsigned(result, width)
    }

    fn shift(&mut self, op: ShiftOp, width: Width, mut operand: Source, count: Source) -> Source {
        if width < Width::W32 && op != ShiftOp::Left {
            operand = self.extend(width, op == ShiftOp::RightSigned, operand);
        }
        let width = width.at_least_32();
        if let Source::Constant(count) = count {
            return self.shift_by(op, width, operand, count as u32 % width.bits());
        }
        let role =
            if self.function.processor == Processor::V3 { Role::Read } else { Role::ReadFrom(RCX) };
        let operands = [anywhere(operand), Operand::new(count, role)];
        let result = self.define(Op::Shift { op, width }, Kind::Integer, operands);
        self.known_unsigned(result, width)
    }

    /// A shift by a constant, at 32 or 64 bits.
    pub(super) fn shift_by(
        &mut self,
        op: ShiftOp,
        width: Width,
        operand: Source,
        count: u32,
    ) -> Source {
        if count == 0 {
            return operand;
        }
        let operands = [anywhere(operand), anywhere(Source::Constant(count.into()))];
        let result = self.define(Op::Shift { op, width }, Kind::Integer, operands);
        self.known_unsigned(result, width)
    }

    /// Extends the low bits of `operand` to 64.
    pub(super) fn extend(&mut self, from: Width, signed: bool, operand: Source) -> Source {
        let facts = self.facts(operand);
        match operand {
            Source::Constant(bits) if signed => return Source::Constant(from.signed(bits)),
            Source::Constant(bits) => return Source::Constant(from.unsigned(bits) as i64),
            _ if signed && (facts.signed_in <= from || facts.unsigned_in < from) => return operand,
            _ if !signed && facts.unsigned_in <= from => return operand,
            _ => {}
        }
        let result = self.define(Op::Extend { from, signed }, Kind::Integer, [anywhere(operand)]);
        match result {
            Source::Value(value) if signed => self.facts_mut(value).signed_in = from,
            _ => _ = self.known_unsigned(result, from),
        }
        result
    }

    /// The 32-bit value whose sign `source` extends, if it does.
    pub(super) fn as_extension(&self, source: Source) -> Option<Source> {
        let (op, operands) = self.definition(source)?;
        (op == Op::Extend { from: Width::W32, signed: true }).then(|| operands[0].source)
    }

    /// The same bits as a new value, in a register of its own class.
    pub(super) fn copy(&mut self, kind: Kind, operand: Source) -> Source {
        self.define(Op::Copy, kind, [anywhere(operand)])
    }

    /// SSE2 has no `roundsd`, so there a small real goes through an integer. A large one is whole.
    fn floor(&mut self, width: Width, real: Source) -> Source {
        if self.function.processor == Processor::V3 {
            let round = Vex::controlled(0x0a + u8::from(width == Width::W64), ROUND_DOWN);
            let real = Operand::new(self.copy(Kind::Real, real), Role::Read);
            return self.define(Op::Vector(round, Form::Binary), Kind::Real, [real, real]);
        }
        let to_real = |this: &mut Self, integer| {
            this.define(
                Op::RealFromInteger { from: Width::W64, to: width },
                Kind::Real,
                [anywhere(integer)],
            )
        };
        let whole = self.define(Op::RealTruncate(width), Kind::Integer, [anywhere(real)]);
        let truncated = to_real(self, whole);
        self.function.push(Op::RealCompare(width), [anywhere(truncated), anywhere(real)]);
        let excess = self.define(Op::Set(Condition::Above), Kind::Integer, []);
        let whole = self.binary(BinaryOp::Subtract, Width::W64, whole, excess);
        let rounded = to_real(self, whole);

        let (sign, large) = match width {
            Width::W64 => (i64::MIN, 2_f64.powi(52).to_bits() as i64),
            _ => (i32::MIN.into(), 2_f32.powi(23).to_bits().into()),
        };
        let [bits, rounded] = [real, rounded].map(|it| self.copy(Kind::Integer, it));
        let sign = self.binary(BinaryOp::And, width, bits, Source::Constant(sign));
        let rounded = self.binary(BinaryOp::Or, width, rounded, sign);
        let magnitude = self.binary(BinaryOp::Xor, width, bits, sign);
        self.function
            .push(Op::Compare(width), [anywhere(magnitude), anywhere(Source::Constant(large))]);
        let chosen = self.define(
            Op::Choose(Condition::Below),
            Kind::Integer,
            [anywhere(bits), anywhere(rounded)],
        );
        self.copy(Kind::Real, chosen)
    }

    pub(super) fn real(&mut self, op: RealOp, width: Width, left: Source, right: Source) -> Source {
        let operands = match (op, left) {
            _ if !op.commutes() => [anywhere(left), Operand::new(right, Role::ReadAnywhereLate)],
            (_, Source::Constant(_)) => [anywhere(right), anywhere(left)],
            _ => [anywhere(left), anywhere(right)],
        };
        self.define(Op::Real { op, width }, Kind::Real, operands)
    }
}

fn constant_last(op: BinaryOp, left: Source, right: Source) -> (Source, Source) {
    match left {
        Source::Constant(_) if op != BinaryOp::Subtract => (right, left),
        _ => (left, right),
    }
}

/// A constant in the form that makes the shortest immediate at `width`.
pub(super) fn at_width(width: Width, source: Source) -> Source {
    match source {
        Source::Constant(bits) => Source::Constant(width.signed(bits)),
        _ => source,
    }
}
