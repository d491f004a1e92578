//! What the interpreters of both IRs share: the meaning of the primitives on numbers and bytes, the
//! outside world, and the limits of a run. Only an implementation of [`Form`](crate::Form) needs it.

use std::cell::{Ref, RefMut};
use std::rc::Rc;

use smallvec::SmallVec;

use super::state::{Halt, Limits, State};
use super::{Ending, Host};
use crate::evaluate::Trap;
use crate::evaluate::value::{Elements, Sequence, Value};
use crate::{BuiltinException, IBig, IntWidth, Primitive, RealWidth, Span, TypeId};

/// All that a run depends on and changes, apart from the program's own objects and frames.
pub struct World<'a>(pub(super) State<'a>);

/// An operand or a result that looks the same in every IR.
#[derive(Clone)]
pub enum Datum {
    /// No result.
    Nothing,
    /// The result of a test.
    Bool(bool),
    /// An integer's bits, sign-extended.
    Int(IntWidth, i64),
    /// A real's IEEE encoding, zero-extended.
    Real(RealWidth, u64),
    /// An integer of any size.
    Big(Rc<IBig>),
    /// A string or an array of bytes.
    Bytes(Bytes),
}

/// A string or an array of bytes. A clone is the same object.
#[derive(Clone)]
pub struct Bytes(Rc<Sequence>);

/// Why a primitive gives no result.
#[derive(Clone, Copy, Debug)]
pub struct Stop(Halt, Primitive);

impl<'a> World<'a> {
    /// The world at the start of a run that has so much fuel.
    pub fn new(host: &'a mut dyn Host, fuel: u64) -> Self {
        Self(State::new(host, Limits { fuel, has_weak_pointers: true, has_backtraces: false }))
    }

    /// Applies a primitive whose operands and result are all [data](Datum). `target` is its last
    /// type argument, or the type of a C function's result.
    ///
    /// # Errors
    ///
    /// If it raises or exits, is undefined on these operands, or needs native code.
    ///
    /// # Panics
    ///
    /// If the operands do not suit the primitive's [signature](Primitive::signature).
    #[inline]
    pub fn apply(
        &mut self,
        primitive: Primitive,
        target: TypeId,
        operands: impl IntoIterator<Item = Datum>,
    ) -> Result<Datum, Stop> {
        let values: SmallVec<[Value; 4]> = operands.into_iter().map(Datum::into_value).collect();
        let values: SmallVec<[&Value; 4]> = values.iter().collect();
        let result = self.0.apply(primitive, target, &values);
        result.map(Datum::from_value).map_err(|halt| Stop(halt, primitive))
    }

    /// Pays for a call, or for a turn of a loop. It is false once the fuel has run out.
    #[inline]
    pub fn spend_fuel(&mut self) -> bool {
        self.0.spend_fuel()
    }

    /// Asks leave to make a weak pointer.
    ///
    /// # Errors
    ///
    /// If the run is [without them](crate::Interpreter::without_weak_pointers).
    pub fn permit_weak_pointer(&self) -> Result<(), Stop> {
        let refusal = Stop::unsupported(Primitive::WeakNew);
        if self.0.limits.has_weak_pointers { Ok(()) } else { Err(refusal) }
    }

    /// Hears that a collection has kept so many bytes, and whether it has emptied a weak pointer.
    pub fn collected(&mut self, bytes: u64, has_emptied: bool) {
        self.0.collected(bytes, has_emptied);
    }
}

impl Datum {
    #[inline]
    fn into_value(self) -> Value {
        match self {
            Self::Nothing => Value::Unit,
            Self::Bool(truth) => truth.into(),
            Self::Int(width, bits) => Value::Int(width, bits),
            Self::Real(width, bits) => Value::Real(width, bits),
            Self::Big(number) => Value::Big(number),
            Self::Bytes(Bytes(bytes)) => Value::Array(bytes),
        }
    }

    #[inline]
    fn from_value(value: Value) -> Self {
        match value {
            Value::Enumerated(index, _) => Self::Bool(index == 1),
            Value::Int(width, bits) => Self::Int(width, bits),
            Value::Real(width, bits) => Self::Real(width, bits),
            Value::Big(number) => Self::Big(number),
            Value::Array(bytes) | Value::Vector(bytes) => Self::Bytes(Bytes(bytes)),
            _ => Self::Nothing,
        }
    }
}

impl Bytes {
    /// An array with these contents.
    pub fn new(contents: Vec<u8>) -> Self {
        Self(Sequence::new(Elements::Bytes(contents)))
    }

    /// The contents.
    pub fn read(&self) -> Ref<'_, [u8]> {
        self.0.bytes()
    }

    /// The contents, unless they are [frozen](Self::freeze).
    pub fn write(&self) -> Option<RefMut<'_, [u8]>> {
        self.0.bytes_mut().ok()
    }

    /// Makes it a string, which is never written again.
    pub fn freeze(&self) {
        self.0.freeze();
    }
}

impl Stop {
    /// The primitive needs something that only native code has.
    pub fn unsupported(primitive: Primitive) -> Self {
        Self(Trap::Unsupported.into(), primitive)
    }

    /// The exception, if the primitive raises one.
    pub fn exception(self) -> Option<BuiltinException> {
        self.0.exception()
    }

    /// How the run ends, if nothing may be raised at `site`.
    pub fn ending(self, site: Span) -> Ending {
        self.0.ending(self.1, site)
    }
}
