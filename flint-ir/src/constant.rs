//! Constants, interned so that an operand stays one small value.

use std::ops::Index;

use dashu_int::IBig;

use crate::interner::Interner;
use crate::{Atom, IntWidth, RealWidth, TypeId};

/// A literal in a program's [`Constants`]. Equal literals have equal ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Constant(u32);

/// The value of a constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    /// The empty record.
    Unit,
    /// A constructor of `bool`.
    Bool(bool),
    /// An integer's bits, sign-extended.
    Int(IntWidth, i64),
    /// A real's IEEE encoding, zero-extended.
    Real(RealWidth, u64),
    /// A big integer.
    IntInf(IBig),
    /// A vector of bytes.
    String(Box<[u8]>),
    /// The tag of an exception that the language itself raises.
    Tag(BuiltinException),
}

impl Literal {
    /// The literal's type.
    pub fn ty(&self) -> TypeId {
        match *self {
            Self::Unit => TypeId::UNIT,
            Self::Bool(_) => TypeId::BOOL,
            Self::Int(width, _) => TypeId::int(width),
            Self::Real(width, _) => TypeId::real(width),
            Self::IntInf(_) => TypeId::INTINF,
            Self::String(_) => TypeId::STRING,
            Self::Tag(_) => TypeId::UNIT_TAG,
        }
    }
}

/// An exception that primitives or pattern matching raise. Its payload is the empty record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum BuiltinException {
    /// A signed result does not fit.
    Overflow,
    /// Division by zero.
    Div,
    /// An index is out of range.
    Subscript,
    /// A length is negative or too great.
    Size,
    /// The pattern of a `val` does not match.
    Bind,
    /// No rule of a match applies.
    Match,
}

impl BuiltinException {
    /// All of them.
    pub const ALL: &[Self] =
        &[Self::Overflow, Self::Div, Self::Subscript, Self::Size, Self::Bind, Self::Match];

    /// The name in SML and in IR text.
    pub fn name(self) -> &'static str {
        match self {
            Self::Overflow => "Overflow",
            Self::Div => "Div",
            Self::Subscript => "Subscript",
            Self::Size => "Size",
            Self::Bind => "Bind",
            Self::Match => "Match",
        }
    }
}

/// The constants that every table starts with, in the order in which `Constants::default` interns
/// them.
impl Constant {
    /// The empty record.
    pub const UNIT: Self = Self(0);
    /// `false`.
    pub const FALSE: Self = Self(1);
    /// `true`.
    pub const TRUE: Self = Self(2);

    /// `false` or `true`.
    pub fn boolean(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }

    /// A dense number for side tables.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The constants of one program. Index it with a [`Constant`].
#[derive(Clone, Debug)]
pub struct Constants(Interner<Literal>);

impl Default for Constants {
    fn default() -> Self {
        let mut constants = Self(Interner::default());
        for (id, literal) in [
            (Constant::UNIT, Literal::Unit),
            (Constant::FALSE, Literal::Bool(false)),
            (Constant::TRUE, Literal::Bool(true)),
        ] {
            assert_eq!(constants.intern(literal), id, "the built-in constants have fixed ids");
        }
        constants
    }
}

impl Constants {
    /// The id of a literal. Bits of an integer beyond its width are ignored.
    pub fn intern(&mut self, mut literal: Literal) -> Constant {
        if let Literal::Int(width, value) = &mut literal {
            *value = width.signed(*value);
        }
        Constant(self.0.intern(&literal, || literal.clone()))
    }

    /// An operand of type `int`.
    pub fn int(&mut self, value: i64) -> Atom {
        self.intern(Literal::Int(IntWidth::W64, value)).into()
    }

    /// An operand of type `string`.
    pub fn string(&mut self, bytes: impl AsRef<[u8]>) -> Atom {
        self.intern(Literal::String(bytes.as_ref().into())).into()
    }
}

impl Index<Constant> for Constants {
    type Output = Literal;

    fn index(&self, id: Constant) -> &Literal {
        self.0.get(id.0)
    }
}
