//! The spellings that the printer and the parser share.

use std::fmt::{self, Display, Formatter};

use flint_ir::{IntWidth, RealWidth};

use crate::{Arithmetic, Comparison, Key, Lane, Representation, Routine, Shape, VectorOperation};

/// The names of a variable and of a static that have none in the source.
pub(super) const TEMPORARY: &str = "t";
pub(super) const DATA: &str = "data";

/// A type with a few values, each spelled as one token.
pub(super) trait Spelled: Copy + PartialEq + 'static {
    /// What one is called in a message.
    const WHAT: &'static str;
    const SPELLINGS: &'static [(Self, &'static str)];

    fn spelling(self) -> &'static str {
        let row = Self::SPELLINGS.iter().find(|(value, _)| *value == self);
        row.expect("every value has a spelling").1
    }

    fn from_spelling(text: &[u8]) -> Option<Self> {
        Self::SPELLINGS.iter().find(|(_, spelling)| spelling.as_bytes() == text).map(|row| row.0)
    }
}

impl Spelled for Representation {
    const WHAT: &'static str = "a representation";
    const SPELLINGS: &'static [(Self, &'static str)] = &[
        (Self::Traced, "word"),
        (Self::Int(IntWidth::W64), "i64"),
        (Self::Int(IntWidth::W32), "i32"),
        (Self::Int(IntWidth::W16), "i16"),
        (Self::Int(IntWidth::W8), "i8"),
        (Self::Real(RealWidth::W64), "f64"),
        (Self::Real(RealWidth::W32), "f32"),
        (Self::Vector(Shape::whole(Lane::Int(IntWidth::W64))), "i64x4"),
        (Self::Vector(Shape::whole(Lane::Int(IntWidth::W32))), "i32x8"),
        (Self::Vector(Shape::whole(Lane::Int(IntWidth::W16))), "i16x16"),
        (Self::Vector(Shape::whole(Lane::Int(IntWidth::W8))), "i8x32"),
        (Self::Vector(Shape::whole(Lane::Real(RealWidth::W64))), "f64x4"),
        (Self::Vector(Shape::whole(Lane::Real(RealWidth::W32))), "f32x8"),
        (Self::Vector(Shape::half(Lane::Int(IntWidth::W64))), "i64x2"),
        (Self::Vector(Shape::half(Lane::Int(IntWidth::W32))), "i32x4"),
        (Self::Vector(Shape::half(Lane::Int(IntWidth::W16))), "i16x8"),
        (Self::Vector(Shape::half(Lane::Int(IntWidth::W8))), "i8x16"),
        (Self::Vector(Shape::half(Lane::Real(RealWidth::W64))), "f64x2"),
        (Self::Vector(Shape::half(Lane::Real(RealWidth::W32))), "f32x4"),
    ];
}

impl Spelled for Comparison {
    const WHAT: &'static str = "a comparison";
    const SPELLINGS: &'static [(Self, &'static str)] = &[
        (Self::Equal, "=="),
        (Self::Less, "<"),
        (Self::LessOrEqual, "<="),
        (Self::Below, "<u"),
        (Self::BelowOrEqual, "<=u"),
    ];
}

impl Spelled for Arithmetic {
    const WHAT: &'static str = "`+`, `-` or `*`";
    const SPELLINGS: &'static [(Self, &'static str)] =
        &[(Self::Add, "+"), (Self::Subtract, "-"), (Self::Multiply, "*")];
}

impl Spelled for Key {
    const WHAT: &'static str = "`bits`, `pointer_tag` or `header_tag`";
    const SPELLINGS: &'static [(Self, &'static str)] =
        &[(Self::Bits, "bits"), (Self::PointerTag, "pointer_tag"), (Self::HeaderTag, "header_tag")];
}

impl Spelled for Routine {
    const WHAT: &'static str = "a routine";
    const SPELLINGS: &'static [(Self, &'static str)] = &[
        (Self::SequenceFill, "sequence.fill"),
        (Self::Share, "share"),
        (Self::BigCompare, "intinf.compare"),
        (Self::BigFitsInt, "intinf.fits_int"),
    ];
}

impl Spelled for VectorOperation {
    const WHAT: &'static str = "an operation on vectors";
    const SPELLINGS: &'static [(Self, &'static str)] = Self::ALL;
}

impl Display for Representation {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(self.spelling())
    }
}
