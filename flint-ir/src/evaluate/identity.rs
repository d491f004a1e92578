//! The algebraic identities of integer arithmetic, for the folders of both IRs.

use crate::Primitive;

impl Primitive {
    /// The operand that this gives back whatever the other is, as `x + 0` does `x` and `x * 0` does
    /// `0`. The operation then raises nothing.
    ///
    /// `constant` gives the sign-extended bits of an operand that is a constant integer.
    pub fn identity<T: Copy>(
        self,
        operands: &[T],
        constant: impl Fn(T) -> Option<i64>,
    ) -> Option<T> {
        use Primitive::*;
        let &[left, right] = operands else { return None };
        let (neutral, absorbing, commutes) = match self {
            Add | AddChecked | Or | Xor => (0, None, true),
            Subtract | SubtractChecked | ShiftLeft | ShiftRight | ShiftRightSigned => {
                (0, None, false)
            }
            Multiply | MultiplyChecked => (1, Some(0), true),
            Divide | Quotient | DivideUnsigned => (1, None, false),
            And => (-1, Some(0), true),
            _ => return None,
        };
        let decide = |other, known| match constant(known)? {
            bits if bits == neutral => Some(other),
            bits => (Some(bits) == absorbing).then_some(known),
        };
        decide(left, right).or_else(|| decide(right, left).filter(|_| commutes))
    }
}
