//! Vectors: values that hold several numbers of one kind side by side, and the operations on them.

use flint_ir::{IntWidth, RealWidth};

use super::Representation;

/// What each lane of a vector holds. It is never a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    /// An integer.
    Int(IntWidth),
    /// A real.
    Real(RealWidth),
}

/// The size of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VectorWidth {
    /// 128 bits.
    W128 = 128,
    /// 256 bits.
    W256 = 256,
}

/// The type of a vector. In memory its first lane has the lowest address, with any alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// What each lane holds.
    pub lane: Lane,
    /// The size of them all.
    pub width: VectorWidth,
}

impl Lane {
    /// The lane that holds a number of this representation.
    pub fn of(representation: Representation) -> Option<Self> {
        match representation {
            Representation::Int(width) => Some(Self::Int(width)),
            Representation::Real(width) => Some(Self::Real(width)),
            Representation::Traced | Representation::Vector(_) => None,
        }
    }

    /// How its number is held outside a vector.
    pub fn scalar(self) -> Representation {
        match self {
            Self::Int(width) => Representation::Int(width),
            Self::Real(width) => Representation::Real(width),
        }
    }

    /// The integers of the same size.
    pub fn bits(self) -> IntWidth {
        match self {
            Self::Int(width) => width,
            Self::Real(RealWidth::W32) => IntWidth::W32,
            Self::Real(RealWidth::W64) => IntWidth::W64,
        }
    }

    /// The lane of the same kind that is twice as large.
    pub fn doubled(self) -> Option<Self> {
        Some(match self {
            Self::Int(IntWidth::W8) => Self::Int(IntWidth::W16),
            Self::Int(IntWidth::W16) => Self::Int(IntWidth::W32),
            Self::Int(IntWidth::W32) => Self::Int(IntWidth::W64),
            Self::Real(RealWidth::W32) => Self::Real(RealWidth::W64),
            Self::Int(IntWidth::W64) | Self::Real(RealWidth::W64) => return None,
        })
    }
}

impl Shape {
    /// 256 bits of these lanes.
    pub const fn whole(lane: Lane) -> Self {
        Self { lane, width: VectorWidth::W256 }
    }

    /// 128 bits of these lanes.
    pub const fn half(lane: Lane) -> Self {
        Self { lane, width: VectorWidth::W128 }
    }

    /// The number of lanes.
    pub fn count(self) -> u32 {
        self.width as u32 / self.lane.bits().bits()
    }

    /// The shape of the *mask* that a comparison gives: -1 where it holds, and 0 elsewhere.
    pub fn mask(self) -> Self {
        Self { lane: Lane::Int(self.lane.bits()), ..self }
    }
}

macro_rules! vector_operations {
    ($($(#[$documentation:meta])* $variant:ident $name:literal;)*) => {
        /// An operation on vectors. It works lane by lane unless it says otherwise, and integers wrap.
        ///
        /// Only where [`Available`](Self::Available) has given 1 may another run, or a vector be
        /// loaded or stored.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum VectorOperation {
            $($(#[$documentation])* $variant,)*
        }

        impl VectorOperation {
            /// Each operation with its name.
            pub const ALL: &[(Self, &str)] = &[$((Self::$variant, concat!("vector.", $name))),*];

            /// The name in text and in JSON.
            pub fn name(self) -> &'static str {
                Self::ALL[self as usize].1
            }
        }
    };
}

vector_operations! {
    /// `()`: the 64-bit integer 1 if this run of the program can use vectors, and 0 if not.
    Available "available";
    /// `(number)`: that number in every lane.
    Splat "splat";
    /// `()`: the integers from 0 up.
    Indices "indices";
    /// The same bits as other lanes.
    Reinterpret "reinterpret";
    /// The sums.
    Add "add";
    /// The differences.
    Subtract "sub";
    /// The products.
    Multiply "mul";
    /// The quotients of reals.
    Divide "div";
    /// The square roots of reals.
    SquareRoot "sqrt";
    /// Reals, rounded down.
    Floor "floor";
    /// Bitwise and.
    And "and";
    /// Bitwise or.
    Or "or";
    /// Bitwise exclusive or.
    Xor "xor";
    /// `(vector, count)`: as the primitive `shl`, with one count of any size for all lanes.
    ShiftLeft "shl";
    /// The same for `shr`.
    ShiftRight "shr";
    /// The same for `sar`.
    ShiftRightSigned "sar";
    /// `(vector, counts)`: as `shl`, with an unsigned count in each lane, of 32 or 64 bits.
    ShiftLeftEach "shl_each";
    /// The same for `shr`.
    ShiftRightEach "shr_each";
    /// The same for `sar`.
    ShiftRightSignedEach "sar_each";
    /// The lesser of signed integers.
    Least "min";
    /// The greater of signed integers.
    Greatest "max";
    /// The lesser of unsigned integers.
    LeastUnsigned "umin";
    /// The greater of unsigned integers.
    GreatestUnsigned "umax";
    /// The mask of `==`.
    Equal "eq";
    /// The mask of `<`, on signed integers or reals.
    Less "lt";
    /// The mask of `<=` on reals.
    LessOrEqual "le";
    /// `(mask, chosen, otherwise)`.
    Select "select";
    /// The 64-bit integer 1 if some integer is negative, and 0 if none is.
    Any "any";
    /// The integer in the first lane.
    First "first";
    /// The first half of the lanes.
    Low "low";
    /// The second half.
    High "high";
    /// The lanes in the opposite order.
    Reverse "reverse";
    /// The signed integers or reals of a half, in lanes twice as large.
    Widen "widen";
    /// The same for unsigned integers.
    WidenUnsigned "uwiden";
    /// `(low, high)`: the lanes of both, cut or rounded to half their size.
    Narrow "narrow";
    /// Signed 32-bit integers as 32-bit reals.
    FromInt "from_int";
    /// Reals as 32-bit integers, rounded toward zero. One that does not fit gives the least.
    Truncate "truncate";
    /// The products of 64-bit lanes, of which it reads the low 32 bits as signed.
    MultiplyHalves "mul32";
    /// The same, reading them as unsigned.
    MultiplyHalvesUnsigned "umul32";
    /// The high halves of the products of unsigned integers of 16 or 32 bits.
    MultiplyHigh "umul_high";
    /// The sum of the eight unsigned bytes of each 64-bit lane.
    SumBytes "sum_bytes";
}

impl VectorOperation {
    /// Whether it can take and give values that are held in these ways.
    pub fn accepts(self, operands: &[Representation], result: Representation) -> bool {
        use Representation::Vector;
        const INT: Representation = Representation::INT;
        const I32: Lane = Lane::Int(IntWidth::W32);
        let is_int = |shape: Shape| matches!(shape.lane, Lane::Int(_));
        let widens = |from: Shape, to: Shape| from.lane.doubled().map(Shape::whole) == Some(to);
        match (self, operands, result) {
            (Self::Available, [], INT) => true,
            (Self::Splat, &[number], Vector(to)) => number == to.lane.scalar(),
            (Self::Indices, [], Vector(to)) => is_int(to),
            (Self::Any, &[Vector(from)], INT) => is_int(from),
            (Self::First, &[Vector(from)], _) => is_int(from) && result == from.lane.scalar(),
            (
                Self::ShiftLeft | Self::ShiftRight | Self::ShiftRightSigned,
                &[Vector(from), INT],
                Vector(to),
            ) => is_int(from) && from == to,
            (Self::Select, &[Vector(mask), chosen, otherwise], Vector(to)) => {
                mask == to.mask() && chosen == result && otherwise == result
            }
            (_, &[Vector(from)], Vector(to)) => match self {
                Self::Reinterpret => from.width == to.width,
                Self::SquareRoot | Self::Floor => !is_int(from) && from == to,
                Self::Reverse => from == to,
                Self::Low | Self::High => {
                    from == Shape::whole(to.lane) && to == Shape::half(to.lane)
                }
                Self::Widen => widens(from, to) && from.count() == to.count(),
                Self::WidenUnsigned => is_int(from) && Self::Widen.accepts(operands, result),
                Self::FromInt => !is_int(to) && from.lane == I32 && from == to.mask(),
                Self::Truncate => !is_int(from) && to.lane == I32 && from.count() == to.count(),
                Self::SumBytes => from.lane == Lane::Int(IntWidth::W64) && from == to,
                _ => false,
            },
            (_, &[Vector(from), Vector(other)], Vector(to)) if from == other => match self {
                Self::Add | Self::Subtract | Self::Multiply => from == to,
                Self::Divide => !is_int(from) && from == to,
                Self::And
                | Self::Or
                | Self::Xor
                | Self::Least
                | Self::Greatest
                | Self::LeastUnsigned
                | Self::GreatestUnsigned => is_int(from) && from == to,
                Self::ShiftLeftEach | Self::ShiftRightEach | Self::ShiftRightSignedEach => {
                    matches!(from.lane, I32 | Lane::Int(IntWidth::W64)) && from == to
                }
                Self::MultiplyHigh => {
                    matches!(from.lane, Lane::Int(IntWidth::W16) | I32) && from == to
                }
                Self::Equal | Self::Less => from.mask() == to,
                Self::LessOrEqual => !is_int(from) && from.mask() == to,
                Self::Narrow => widens(to, from) && from.width == to.width,
                Self::MultiplyHalves | Self::MultiplyHalvesUnsigned => {
                    from.lane == Lane::Int(IntWidth::W64) && from == to
                }
                _ => false,
            },
            _ => false,
        }
    }
}
