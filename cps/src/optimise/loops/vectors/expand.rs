//! The operations that vectors lack, as terms that they have.
//!
//! Some hold only for operands of moderate size. These are *assumed*: by a requirement if the operand
//! is affine, and otherwise by an [alarm](super::alarms).

use flint_ir::IntWidth::{W32, W64};
use flint_ir::Primitive::{self, *};
use flint_ir::RealWidth;

use super::super::affine::SMALL;
use super::super::terms::{Interval, Node, Term, Terms};
use super::super::{Attempt, Obstacle};
use super::lanes::{Writer, fits};
use crate::{Representation, Value};

impl Writer<'_, '_> {
    /// Adds the integer to the encoding of 1.5 * 2^52, whose unit is 1, and subtracts that real.
    pub fn real_from_integer(&mut self, user: Node, integer: Node) -> Attempt<Node> {
        const ORIGIN: f64 = (3_u64 << 51) as f64;
        // Rounding down, the difference for 0 would be -0.
        if self.the_loop.surroundings.rounding_varies {
            return Err(Obstacle::Unsupported(RealFromInt));
        }
        let range = self.terms()[integer].range;
        let integer =
            if fits(range, W32, false) { integer } else { self.assume(user, integer, SMALL) };
        let (terms, real) = (self.terms(), Representation::Real(RealWidth::W64));
        let bits = terms.with(Add, integer, ORIGIN.to_bits().into());
        let sum = terms.node(Term::Unary(RealFromBits, bits), real);
        let origin = terms.node(Term::Outer(Value::Real(RealWidth::W64, ORIGIN.to_bits())), real);
        Ok(terms.binary(RealSubtract, sum, origin))
    }

    /// A quotient or a remainder by a positive constant.
    pub fn division(
        &mut self,
        user: Node,
        primitive: Primitive,
        dividend: Node,
        divisor: Node,
    ) -> Option<Node> {
        let terms = self.terms();
        let divisor = terms.as_constant(divisor).filter(|it| (1..=SMALL.high).contains(it))?;
        let width = terms.width(dividend);
        let shift = (divisor.count_ones() == 1).then_some(divisor.ilog2().into());
        let quotient = match (primitive, shift) {
            (Modulo | RemainderUnsigned, Some(_)) => {
                return Some(terms.with(And, dividend, divisor - 1));
            }
            (Divide, Some(shift)) => terms.with(ShiftRightSigned, dividend, shift),
            (DivideUnsigned, Some(shift)) => terms.with(ShiftRight, dividend, shift),
            (DivideUnsigned | RemainderUnsigned, _) => {
                let wide = terms.node(Term::Unary(ZeroExtend, dividend), Representation::INT);
                let wide = self.assume(
                    user,
                    if width == W64 { dividend } else { wide },
                    Interval::new(0, u32::MAX.into()),
                );
                natural_quotient(self.terms(), wide, divisor)
            }
            _ => {
                let wide = terms.resize(dividend, W64);
                let wide = self.assume(user, wide, SMALL);
                let terms = self.terms();
                let rounds_down = matches!(primitive, Divide | Modulo);
                match terms[wide].range {
                    Interval { low: 0.., .. } => natural_quotient(terms, wide, divisor),
                    // A multiple of the divisor makes it natural.
                    Interval { low, high }
                        if rounds_down && high - low + divisor <= u32::MAX.into() =>
                    {
                        let lift = -low.div_euclid(divisor);
                        let lifted = terms.with(Add, wide, lift * divisor);
                        let quotient = natural_quotient(terms, lifted, divisor);
                        terms.with(Subtract, quotient, lift)
                    }
                    range => signed_quotient(terms, wide, range, divisor, rounds_down),
                }
            }
        };
        let terms = self.terms();
        let quotient = terms.resize(quotient, width);
        if matches!(primitive, Divide | Quotient | DivideUnsigned) {
            return Some(quotient);
        }
        let multiple = terms.with(Multiply, quotient, divisor);
        Some(terms.binary(Subtract, dividend, multiple))
    }
}

/// Divides the complement of a negative number to round down, and its negation to round toward zero.
fn signed_quotient(
    terms: &mut Terms,
    dividend: Node,
    range: Interval,
    divisor: i128,
    rounds_down: bool,
) -> Node {
    let sign = terms.with(ShiftRightSigned, dividend, 31);
    let flip = |terms: &mut Terms, node, range| {
        let complement = terms.binary(Xor, node, sign);
        let flipped =
            if rounds_down { complement } else { terms.binary(Subtract, complement, sign) };
        terms.node(Term::Within(flipped, range), Representation::INT)
    };
    let magnitude = flip(terms, dividend, Interval::new(0, range.high.max(-range.low)));
    let quotient = natural_quotient(terms, magnitude, divisor);
    flip(terms, quotient, Interval::new(range.low.min(0), range.high.max(0)))
}

/// Divides a 64-bit integer below 2^32, by the least multiplier that is exact over its interval.
fn natural_quotient(terms: &mut Terms, dividend: Node, divisor: i128) -> Node {
    let most = terms[dividend].range.high;
    let multiplier = |shift: i128| ((1 << shift) + divisor - 1) / divisor;
    let is_exact = |&shift: &i128| (multiplier(shift) * divisor - (1 << shift)) * most < 1 << shift;
    let shift =
        (0..64).find(is_exact).expect("the dividend and the divisor have 63 bits between them");
    let product = terms.with(Multiply, dividend, multiplier(shift) & i128::from(u32::MAX));
    let quotient = if multiplier(shift) >> 32 == 0 {
        terms.with(ShiftRight, product, shift)
    } else {
        let high = terms.with(ShiftRight, product, 32);
        let sum = terms.binary(Add, high, dividend);
        terms.with(ShiftRight, sum, shift - 32)
    };
    terms.node(Term::Within(quotient, Interval::new(0, most / divisor)), Representation::INT)
}
