//! What some code may do, and when the order of two pieces of code can be seen.

use std::fmt;

use crate::{BuiltinException, Effects, OperandType, Primitive};

/// What running some code may do, in all that it calls. The default is nothing at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Its effects on the rest of the program. Reading and writing what it has itself allocated is
    /// none. `READS` includes whatever [rounds](Effects::ROUNDS) if the program sets the mode, and
    /// whatever [generates](Effects::GENERATES) if a continuation could run it again.
    pub effects: Effects,
    /// What it may raise.
    pub raises: Exceptions,
    /// Whether it may build a record, a constructor, a closure or any other object.
    pub allocates: bool,
    /// Whether it may call one of the functions that it is written in.
    pub reenters: bool,
}

impl Summary {
    /// That of code about which nothing is known.
    pub const UNKNOWN: Self = Self {
        effects: Effects::all().difference(Effects::GUARDED),
        raises: Exceptions::ALL,
        allocates: true,
        reenters: true,
    };

    /// That of code that only raises.
    pub fn raising(raises: Exceptions) -> Self {
        let effects = if raises == Exceptions::NONE { Effects::empty() } else { Effects::RAISES };
        Self { effects, raises, ..Self::default() }
    }

    /// That of code that does both.
    #[must_use]
    pub fn join(self, other: Self) -> Self {
        Self {
            effects: self.effects | other.effects,
            raises: self.raises.union(other.raises),
            allocates: self.allocates || other.allocates,
            reenters: self.reenters || other.reenters,
        }
    }

    /// That of the same code under a handler that catches everything.
    #[must_use]
    pub fn caught(self) -> Self {
        Self { effects: self.effects - Effects::RAISES, raises: Exceptions::NONE, ..self }
    }

    /// Whether it neither raises nor runs for ever.
    pub fn surely_returns(self) -> bool {
        !self.effects.intersects(Effects::RAISES | Effects::DIVERGES)
    }

    /// Checks that nobody can tell which of the two ran first. They may both raise, if that is always
    /// the same exception with no payload: whichever does, the other has left no trace.
    ///
    /// # Errors
    ///
    /// With what would tell.
    pub fn commutes_with(self, other: Self) -> Result<(), Conflict> {
        let either = |one, another| {
            (self.effects.intersects(one) && other.effects.intersects(another))
                || (other.effects.intersects(one) && self.effects.intersects(another))
        };
        if either(Effects::WRITES, Effects::READS | Effects::WRITES) {
            Err(Conflict::State)
        } else if either(Effects::WRITES, Effects::RAISES | Effects::DIVERGES) {
            Err(Conflict::LostWrite)
        } else if either(Effects::RAISES, Effects::DIVERGES) {
            Err(Conflict::Divergence)
        } else if either(Effects::RAISES, Effects::RAISES)
            && !self.raises.union(other.raises).is_one()
        {
            Err(Conflict::Exceptions(self.raises, other.raises))
        } else {
            Ok(())
        }
    }

    /// Checks that this code can be put off until `later` has run, in whole or in part. They must
    /// [commute](Self::commutes_with), and what this code needs, and what `later` makes, then live while
    /// the other runs. That adds one's space to the other's, and no more, unless it comes back here.
    ///
    /// # Errors
    ///
    /// With what would tell.
    pub fn can_wait_for(self, later: Self) -> Result<(), Conflict> {
        self.commutes_with(later)?;
        if later.reenters || (self.reenters && later.allocates) {
            Err(Conflict::Space)
        } else {
            Ok(())
        }
    }

    /// That of a primitive, whose second operand is `divisor` if that is a known integer.
    pub(super) fn of_primitive(primitive: Primitive, divisor: Option<i64>) -> Self {
        use BuiltinException::{Div, Overflow, Size, Subscript};
        use Primitive as P;
        let unless_known = |bad, exception: BuiltinException| match divisor {
            Some(divisor) if divisor != bad => Exceptions::NONE,
            _ => exception.into(),
        };
        let signature = primitive.signature();
        let raises = match primitive {
            // These run other code, or can tell what is alive.
            P::Foreign { pure: false, .. }
            | P::ControlCapture
            | P::ControlSuspend
            | P::ControlResume
            | P::ControlAbandon
            | P::SystemCollect
            | P::SystemMeasure
            | P::WeakHolds => return Self::UNKNOWN,
            P::AddChecked
            | P::SubtractChecked
            | P::MultiplyChecked
            | P::NegateChecked
            | P::AbsoluteChecked
            | P::ConvertChecked
            | P::BigToInt => Overflow.into(),
            P::Divide | P::Quotient => unless_known(0, Div).union(unless_known(-1, Overflow)),
            P::Modulo
            | P::Remainder
            | P::DivideUnsigned
            | P::RemainderUnsigned
            | P::BigDivide
            | P::BigModulo
            | P::BigQuotient
            | P::BigRemainder => unless_known(0, Div),
            P::ArrayNew | P::ArrayAllocate => Size.into(),
            P::ArrayGet | P::ArraySet | P::VectorGet => Subscript.into(),
            _ if signature.effects.contains(Effects::RAISES) => Exceptions::ALL,
            _ => Exceptions::NONE,
        };
        let allocates = signature.effects.contains(Effects::GENERATES)
            || matches!(
                signature.result,
                Some(OperandType::IntInf | OperandType::Text | OperandType::Exn)
            );
        let effects = signature.effects - Effects::RAISES - Effects::GUARDED;
        Self { effects, allocates, ..Self::default() }.join(Self::raising(raises))
    }
}

impl From<Effects> for Summary {
    fn from(effects: Effects) -> Self {
        let raises =
            if effects.contains(Effects::RAISES) { Exceptions::ALL } else { Exceptions::NONE };
        Self { effects, raises, ..Self::default() }
    }
}

/// As a list such as `reads, raises Overflow`, or `pure`.
impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (has, raises) =
            (|effect| self.effects.contains(effect), format!("raises {}", self.raises));
        let parts = [
            (has(Effects::READS), "reads"),
            (has(Effects::WRITES), "writes"),
            (has(Effects::RAISES), &raises),
            (self.allocates, "allocates"),
            (has(Effects::DIVERGES), "may not return"),
        ];
        let parts: Vec<_> = parts.iter().filter(|part| part.0).map(|part| part.1).collect();
        formatter.write_str(&if parts.is_empty() { "pure".into() } else { parts.join(", ") })
    }
}

/// A set of exceptions. It tells apart those that are built in, and takes all others together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Exceptions(u8);

impl Exceptions {
    /// No exception.
    pub const NONE: Self = Self(0);
    /// Those that programs declare.
    pub const DECLARED: Self = Self(1 << BuiltinException::ALL.len());
    /// Every exception.
    pub const ALL: Self = Self(2 * Self::DECLARED.0 - 1);

    /// Those in either set.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether it has every member of another set.
    pub fn contains(self, other: impl Into<Self>) -> bool {
        self.union(other.into()) == self
    }

    fn is_one(self) -> bool {
        self.0.is_power_of_two() && self != Self::DECLARED
    }
}

impl From<BuiltinException> for Exceptions {
    fn from(exception: BuiltinException) -> Self {
        Self(1 << exception as u8)
    }
}

impl fmt::Display for Exceptions {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let builtin =
            BuiltinException::ALL.iter().filter(|&&it| self.contains(it)).map(|it| it.name());
        let declared = self.contains(Self::DECLARED).then_some("a declared exception");
        match *self {
            Self::NONE => formatter.write_str("nothing"),
            Self::ALL => formatter.write_str("anything"),
            _ => formatter.write_str(&builtin.chain(declared).collect::<Vec<_>>().join(" or ")),
        }
    }
}

/// How a change in the order of two pieces of code could be seen. It displays as a remark's reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Conflict {
    /// One may write what the other reads or writes.
    State,
    /// One may write, and the other may keep it from doing so.
    LostWrite,
    /// One may raise, and the other may never return.
    Divergence,
    /// They may raise different exceptions: the first these, and the second those.
    Exceptions(Exceptions, Exceptions),
    /// One may recurse, while each level holds the other's data.
    Space,
}

impl fmt::Display for Conflict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::State => write!(formatter, "one may write what the other reads or writes"),
            Self::LostWrite => {
                write!(formatter, "one may write, and the other may raise or not return")
            }
            Self::Divergence => write!(formatter, "one may raise, and the other may not return"),
            Self::Exceptions(first, second) => {
                write!(formatter, "one may raise {first}, and the other {second}")
            }
            Self::Space => {
                write!(formatter, "one may recurse while the other's data is kept alive")
            }
        }
    }
}
