//! Transfers: the ways in which a continuation ends.

use super::{ContinuationId, FunctionId, Value, Values};

/// Where a continuation goes next. A raise under a handler of the same function is a jump.
#[derive(Clone, Debug, Default)]
pub enum Transfer {
    /// Goes to a continuation, binding all its parameters at once.
    Jump {
        /// The continuation.
        target: ContinuationId,
        /// One for each parameter.
        arguments: Values,
    },
    /// Chooses between two continuations that have no parameters.
    Branch {
        /// The question.
        test: Test,
        /// Where to go if it holds.
        then: ContinuationId,
        /// Where to go if it does not.
        otherwise: ContinuationId,
    },
    /// Chooses among continuations that have no parameters.
    Switch {
        /// The value to inspect.
        scrutinee: Value,
        /// Which number to take from it.
        key: Key,
        /// One or more, in increasing signed order, with no number twice.
        cases: Vec<(i64, ContinuationId)>,
        /// Where to go for any other number. If there is none, there is no other number.
        default: Option<ContinuationId>,
    },
    /// Signed arithmetic on two integers of one width, with a test for overflow.
    Checked {
        /// The operation.
        arithmetic: Arithmetic,
        /// The first operand.
        left: Value,
        /// The second operand.
        right: Value,
        /// Receives the result as its one parameter.
        next: ContinuationId,
        /// Where to go if the result does not fit. It has no parameters, and may use the operands.
        overflow: ContinuationId,
    },
    /// Calls a function and carries on.
    Call {
        /// The function and its arguments.
        call: Box<Call>,
        /// Receives the results as its parameters.
        next: ContinuationId,
        /// Receives an exception as its one parameter. If there is none, the exception goes to the
        /// function's own exception continuation.
        handler: Option<ContinuationId>,
    },
    /// Calls a function with this function's own return and exception continuations.
    TailCall(Box<Call>),
    /// Goes to the function's return continuation.
    Return(Values),
    /// Goes to the function's exception continuation.
    Raise(Value),
    /// The same, for an exception that is already on its way: its backtrace does not start here.
    Reraise(Value),
    /// Promises that control never gets here.
    #[default]
    Unreachable,
}

/// A function and what is passed to it.
#[derive(Clone, Debug)]
pub struct Call {
    /// The code to run.
    pub callee: Callee,
    /// What the callee finds in [`Function::closure`](super::Function::closure). It is present if
    /// the callee is unknown or reads its closure.
    pub closure: Option<Value>,
    /// One for each parameter.
    pub arguments: Values,
}

/// The code that a [`Call`] runs. All functions have one calling convention, which depends only on
/// the representations of their parameters and results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    /// This function.
    Known(FunctionId),
    /// The one whose address is at offset 0 of the closure.
    Unknown,
}

impl Callee {
    /// The function, if it is known.
    pub fn known(self) -> Option<FunctionId> {
        match self {
            Self::Known(function) => Some(function),
            Self::Unknown => None,
        }
    }
}

/// What a [`Transfer::Branch`] asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    /// Compares two values of one representation.
    Compare(Comparison, Value, Value),
    /// Whether the low bit of a traced word is 1.
    IsImmediate(Value),
}

/// A relation between two values. Those on reals are false if either is a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    /// Integers or traced words that have the same bits, or reals that are equal.
    Equal,
    /// `<` on signed integers or on reals.
    Less,
    /// `<=` on signed integers or on reals.
    LessOrEqual,
    /// `<` on unsigned integers.
    Below,
    /// `<=` on unsigned integers.
    BelowOrEqual,
}

/// The number that a [`Transfer::Switch`] takes from its scrutinee.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// An integer, sign-extended, or all the bits of an immediate. The latter are odd.
    Bits,
    /// Bits 1 and 2 of a pointer, as a number from 0 to 3.
    PointerTag,
    /// The tag in the header of a record whose pointer has no tag.
    HeaderTag,
}

/// The operation of a [`Transfer::Checked`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    /// `left + right`.
    Add,
    /// `left - right`.
    Subtract,
    /// `left * right`.
    Multiply,
}

/// Calls `$visit` on each operand of `$transfer`, by whichever kind of reference that is.
macro_rules! visit_operands {
    ($transfer:expr, $visit:expr $(, $mutable:tt)?) => {
        match $transfer {
            Transfer::Jump { arguments: values, .. } | Transfer::Return(values) => {
                values.into_iter().for_each($visit);
            }
            Transfer::Branch { test: Test::Compare(_, left, right), .. }
            | Transfer::Checked { left, right, .. } => [left, right].into_iter().for_each($visit),
            Transfer::Branch { test: Test::IsImmediate(value), .. }
            | Transfer::Switch { scrutinee: value, .. }
            | Transfer::Raise(value)
 | Transfer::Reraise(value) => std::iter::once(value).for_each($visit),
            Transfer::Call { call, .. } | Transfer::TailCall(call) => {
                let Call { closure, arguments, .. } = &$($mutable)? **call;
                closure.into_iter().chain(arguments).for_each($visit);
            }
            Transfer::Unreachable => {}
        }
    };
}

/// Calls `$visit` on the target of each edge, by whichever kind of reference `$transfer` is.
macro_rules! visit_successors {
    ($transfer:expr, $visit:expr) => {
        match $transfer {
            Transfer::Jump { target, .. } => std::iter::once(target).for_each($visit),
            Transfer::Branch { then: first, otherwise: second, .. }
            | Transfer::Checked { next: first, overflow: second, .. } => {
                [first, second].into_iter().for_each($visit);
            }
            Transfer::Switch { cases, default, .. } => {
                cases.into_iter().map(|(_, target)| target).chain(default).for_each($visit);
            }
            Transfer::Call { next, handler, .. } => {
                std::iter::once(next).chain(handler).for_each($visit);
            }
            Transfer::TailCall(_)
            | Transfer::Return(_)
            | Transfer::Raise(_)
            | Transfer::Reraise(_)
            | Transfer::Unreachable => {}
        }
    };
}

impl Transfer {
    /// A jump to a continuation that has no parameters.
    pub fn goto(target: ContinuationId) -> Self {
        Self::Jump { target, arguments: Values::new() }
    }

    /// The exception, if this goes to the function's exception continuation.
    pub fn raised(&self) -> Option<Value> {
        match *self {
            Self::Raise(exception) | Self::Reraise(exception) => Some(exception),
            _ => None,
        }
    }

    /// The call, if this is a call or a tail call.
    pub fn call(&self) -> Option<&Call> {
        match self {
            Self::Call { call, .. } | Self::TailCall(call) => Some(call),
            _ => None,
        }
    }

    /// The call, if this is a call or a tail call.
    pub fn call_mut(&mut self) -> Option<&mut Call> {
        match self {
            Self::Call { call, .. } | Self::TailCall(call) => Some(call),
            _ => None,
        }
    }

    /// Visits the operands.
    #[inline(always)]
    pub fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        visit_operands!(self, |value| visit(*value));
    }

    /// Lets `visit` change the operands.
    #[inline(always)]
    pub fn for_each_operand_mut(&mut self, visit: impl FnMut(&mut Value)) {
        visit_operands!(self, visit, mut);
    }

    /// Visits the target of each edge.
    #[inline(always)]
    pub fn for_each_successor(&self, mut visit: impl FnMut(ContinuationId)) {
        visit_successors!(self, |target| visit(*target));
    }

    /// Lets `visit` change the target of each edge.
    #[inline(always)]
    pub fn for_each_successor_mut(&mut self, visit: impl FnMut(&mut ContinuationId)) {
        visit_successors!(self, visit);
    }
}

impl Comparison {
    /// Whether it reads integers as unsigned.
    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::Below | Self::BelowOrEqual)
    }
}

impl super::Function {
    /// The test that a continuation ends with, and where it goes if that holds and if not. A switch
    /// on an integer that goes two ways is a test too.
    pub fn as_branch(
        &self,
        label: ContinuationId,
    ) -> Option<(Test, ContinuationId, ContinuationId)> {
        let (scrutinee, cases, default) = match self[label].transfer {
            Transfer::Branch { test, then, otherwise } => return Some((test, then, otherwise)),
            Transfer::Switch { scrutinee, ref cases, default, .. } => (scrutinee, cases, default),
            _ => return None,
        };
        let super::Representation::Int(width) = self.representation(scrutinee) else { return None };
        let ((&[(case, then)], Some(otherwise)) | (&[(case, then), (_, otherwise)], None)) =
            (&cases[..], default)
        else {
            return None;
        };
        Some((
            Test::Compare(Comparison::Equal, scrutinee, Value::Int(width, case)),
            then,
            otherwise,
        ))
    }
}
