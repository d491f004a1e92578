//! Primitives: tests become branches, memory becomes loads and stores, and checks become explicit.

use flint_abi::{
    EXCEPTION_ORIGINAL, EXCEPTION_TAG, EXTENDED, SEQUENCE_ELEMENTS, SEQUENCE_LENGTH,
    TAG_DESCRIPTION, TAG_NAME, TRACED_EXCEPTION,
};
use flint_ir::{
    self as lambda, BuiltinException, Diagnostic, MAXIMUM_LENGTH, Primitive, Span, Type, TypeId,
};

use super::{Converter, sharing};
use crate::layout::Variant;
use crate::{
    Address, Comparison, Contents, ContinuationId, ForeignArgument, Mutability, Operation,
    Representation, Routine, Shared, Static, StaticId, Test, Transfer, Value,
};

/// Where an exception goes: to a continuation of the function, or else out of it.
pub(super) type Handler = Option<ContinuationId>;

impl Converter<'_> {
    /// Applies a primitive, and gives its result if it has a `result` type.
    pub(super) fn primitive(
        &mut self,
        operation: &lambda::Operation,
        result: Option<TypeId>,
        handler: Handler,
        span: Span,
    ) -> Option<Value> {
        let primitive = operation.primitive;
        if primitive.is_test() {
            return Some(self.test_as_value(operation, span));
        }
        let result = result.map(|ty| self.layouts.representation(ty));
        let mut operands = self.values(&operation.operands);
        let mut first_type = self.source.types[operation.types].first().copied();
        if let Some(packing) = first_type.and_then(|ty| self.packings.get(&ty)).cloned() {
            use Primitive::*;
            match (primitive, &mut operands[..]) {
                (ArrayGet | ArrayGetUnchecked | VectorGet | VectorGetUnchecked, _) => {
                    let held = Representation::Int(packing.width);
                    let element = self.load(primitive, &operands, held, handler)?;
                    return Some(self.unpack(&packing, element, span));
                }
                (ArrayNew | ArraySet | ArraySetUnchecked, [.., value]) => {
                    *value = self.pack(&packing, *value);
                    first_type = Some(TypeId::int(packing.width));
                }
                (ArrayAllocate, _) => first_type = Some(TypeId::int(packing.width)),
                _ => {}
            }
        }
        let operation = match (primitive, result) {
            (Primitive::Foreign { symbol, pure }, _) => {
                let arguments = operation.operands.iter().zip(operands).map(|(&atom, value)| {
                    let ty = self.source.types[self.source.declared_type(atom)];
                    let is_sequence = matches!(ty, Type::Array(_) | Type::Vector(_));
                    ForeignArgument {
                        value,
                        offset: if is_sequence { SEQUENCE_ELEMENTS as _ } else { 0 },
                    }
                });
                Operation::Foreign { symbol, pure, arguments: arguments.collect() }
            }
            (
                Primitive::SystemSize
                | Primitive::WeakNew
                | Primitive::WeakGet
                | Primitive::WeakTouch,
                _,
            ) if self.layouts.representation(first_type?) != Representation::Traced => {
                if primitive != Primitive::WeakNew {
                    return result.map(zero);
                }
                Operation::primitive(primitive, &[zero(Representation::Traced)])
            }
            (Primitive::RefNew | Primitive::ObjectNew | Primitive::TagNew, _) => {
                return Some(self.allocate_mutable(&operands, span));
            }
            _ if primitive.names_field() => self.field_access(operation, &operands),
            (Primitive::TopImport, Some(held)) if held != Representation::Traced => {
                let import = Operation::Primitive { primitive, operands };
                let boxed = self.emitter.emit(import, Representation::Traced);
                Operation::select(boxed, 0)
            }
            (Primitive::TopExport, _) => {
                Operation::primitive(primitive, &[operands[0], self.seal(&operands[1..])])
            }
            (Primitive::ExceptionReraise, _) => {
                self.emitter.reraise(operands[0], handler);
                self.emitter.resume_nowhere();
                return None;
            }
            (Primitive::ControlOnInterrupt, _) => {
                let address = Address::field(Value::address_of(self.interrupt_slot()), 0);
                Operation::Store { address, value: operands[0], barrier: true }
            }
            (Primitive::SystemShare, _) => {
                let ty = first_type.filter(|&ty| self.layouts.may_be_pointer(ty))?;
                let description = sharing::describe(&self.source.types, self.layouts, ty);
                let description = Static::anonymous(Contents::String(description.into()));
                let description = Value::address_of(self.statics.alloc(description));
                let operands = smallvec::smallvec![operands[0], description];
                Operation::Routine { routine: Routine::Share, operands }
            }
            (Primitive::StructureHash, _) => {
                self.refuse(unexpanded(primitive, span));
                return result.map(zero);
            }
            (Primitive::ArrayCopyVector, _) => {
                Operation::primitive(Primitive::ArrayCopy, &operands)
            }
            (_, Some(result)) => {
                let expanded = (self.integer(primitive, &operands, result, handler))
                    .or_else(|| self.big_integer(primitive, &operands, handler))
                    .or_else(|| self.object(primitive, &operands, first_type, handler))
                    .or_else(|| self.load(primitive, &operands, result, handler));
                if expanded.is_some() {
                    return expanded;
                }
                Operation::Primitive { primitive, operands }
            }
            (_, None) => (self.store(primitive, &operands, first_type, handler))
                .unwrap_or(Operation::Primitive { primitive, operands }),
        };
        if let Some(result) = result {
            return Some(self.emitter.emit(operation, result));
        }
        self.emitter.effect(operation);
        self.rounding_varies |= primitive == Primitive::SetRoundingMode;
        if matches!(primitive, Primitive::SystemExit | Primitive::ControlResume) {
            self.emitter.end(Transfer::Unreachable);
            self.emitter.resume_nowhere();
        }
        None
    }

    /// The slot of the function that takes interrupts. A program that has one polls for them.
    pub(super) fn interrupt_slot(&mut self) -> StaticId {
        *self.interrupt_handler.get_or_insert_with(|| {
            let slot = Static::anonymous(Contents::Slot(Representation::Traced));
            self.statics.alloc(Static { shared: Some(Shared::InterruptHandler), ..slot })
        })
    }

    /// Ends the current continuation with a test. Nothing else leads to `then` or `otherwise`.
    pub(super) fn test(
        &mut self,
        operation: &lambda::Operation,
        then: ContinuationId,
        otherwise: ContinuationId,
        span: Span,
    ) {
        let [mut left, mut right] = self.values(&operation.operands)[..] else {
            unreachable!("every test has two operands");
        };
        let types = &self.source.types;
        if operation.primitive == Primitive::Same
            && matches!(types[types[operation.types][0]], Type::Real(_))
        {
            [left, right] = [left, right].map(|real| {
                let bits = Operation::primitive(Primitive::RealToBits, &[real]);
                self.emitter.emit(bits, Representation::INT)
            });
        }
        if operation.primitive == Primitive::Same
            && self.traces_exceptions
            && types[operation.types][0] == TypeId::EXN
        {
            [left, right] = [left, right]
                .map(|it| self.extension(it, TRACED_EXCEPTION, EXCEPTION_ORIGINAL, it));
        }
        let comparison = match operation.primitive {
            Primitive::Same | Primitive::IntEqual | Primitive::RealEqual => Comparison::Equal,
            Primitive::Less | Primitive::RealLess => Comparison::Less,
            Primitive::LessOrEqual | Primitive::RealLessOrEqual => Comparison::LessOrEqual,
            Primitive::LessUnsigned => Comparison::Below,
            Primitive::LessOrEqualUnsigned => Comparison::BelowOrEqual,
            Primitive::StringEqual => return self.string_equal([left, right], then, otherwise),
            Primitive::TopHasElement => {
                return self.has_element(types[operation.types][0], [left, right], then, otherwise);
            }
            primitive @ (Primitive::BigEqual | Primitive::BigLess | Primitive::BigLessOrEqual) => {
                return self.big_test(primitive, left, right, then, otherwise);
            }
            primitive => return self.refuse(unexpanded(primitive, span)),
        };
        let test = Test::Compare(comparison, left, right);
        self.emitter.end(Transfer::Branch { test, then, otherwise });
    }

    /// An unwritten element is null if it is traced, and otherwise has any bits.
    fn has_element(
        &mut self,
        ty: TypeId,
        [array, index]: [Value; 2],
        then: ContinuationId,
        otherwise: ContinuationId,
    ) {
        let held = self.layouts.representation(ty);
        let element = self.load(Primitive::ArrayGetUnchecked, &[array, index], held, None);
        let element = element.expect("that primitive is a load");
        // The comparison holds if there is no element.
        let (comparison, left, right) = match (held, self.source.types[ty]) {
            (Representation::Traced, _) => (Comparison::Equal, element, zero(held)),
            (_, Type::Data(datatype, _))
                if let Some(&Variant::Constant(last)) =
                    self.layouts.datatype(datatype).variants.last() =>
            {
                (Comparison::Below, last, element)
            }
            // Never, since all bits make a number.
            _ => (Comparison::Below, index, Value::int(0)),
        };
        let test = Test::Compare(comparison, left, right);
        self.emitter.end(Transfer::Branch { test, then: otherwise, otherwise: then });
    }

    /// A branch to two constants, which jump threading removes if the result is only tested.
    fn test_as_value(&mut self, operation: &lambda::Operation, span: Span) -> Value {
        let (target, result) = self.emitter.join([self.layouts.representation(TypeId::BOOL)]);
        let [then, otherwise] = [true, false].map(|truth| {
            let arguments = smallvec::smallvec![self.boolean(truth)];
            self.emitter.stub(Transfer::Jump { target, arguments })
        });
        self.test(operation, then, otherwise, span);
        self.emitter.resume(target);
        result[0]
    }

    fn field_access(&mut self, operation: &lambda::Operation, operands: &[Value]) -> Operation {
        let position = self.source.field_position(operation.operands[1]);
        let address =
            self.field_address(operation.operands[0], position.expect("it is a constant"));
        match operation.primitive {
            Primitive::ObjectSelect => {
                Operation::Load { address, mutability: Mutability::Immutable }
            }
            Primitive::ObjectGet => Operation::Load { address, mutability: Mutability::Mutable },
            _ => {
                let (value, ty) = (operands[2], self.source.types[operation.types][1]);
                Operation::Store { address, value, barrier: self.needs_barrier(value, ty) }
            }
        }
    }

    /// The primitives that make or inspect sequences and exceptions as wholes.
    fn object(
        &mut self,
        primitive: Primitive,
        operands: &[Value],
        element: Option<TypeId>,
        handler: Handler,
    ) -> Option<Value> {
        let traced = Representation::Traced;
        Some(match (primitive, operands) {
            (Primitive::ArrayAllocate, &[length]) => self.sequence(element?, length, handler),
            (Primitive::ArrayNew, &[length, value]) => {
                let array = self.sequence(element?, length, handler);
                let filled = self.emitter.label();
                let empty = self.emitter.stub(Transfer::goto(filled));
                self.emitter.leave_if_equal(length, Value::int(0), empty);
                let address =
                    element_of(array, Value::int(0), self.layouts.representation(element?));
                let barrier = self.needs_barrier(value, element?);
                self.emitter.effect(Operation::Store { address, value, barrier });
                let operands = smallvec::smallvec![array];
                self.emitter
                    .effect(Operation::Routine { routine: Routine::SequenceFill, operands });
                self.emitter.end(Transfer::goto(filled));
                self.emitter.resume(filled);
                array
            }
            (Primitive::ArrayFreeze, &[array]) => array,
            (Primitive::ArrayLength | Primitive::VectorLength, &[sequence]) => {
                self.length(sequence)
            }
            (Primitive::ExceptionMake, &[tag, payload]) => self.make_exception(tag, payload),
            (Primitive::TagDescribed, &[name, description]) => {
                self.described_tag(name, description)
            }
            (Primitive::ExceptionPayload, &[exception]) => {
                self.payload(exception, self.layouts.representation(element?))
            }
            (Primitive::ExceptionDescription, &[exception]) => {
                let tag = self.emitter.emit(Operation::select(exception, EXCEPTION_TAG), traced);
                self.extension(tag, EXTENDED, TAG_DESCRIPTION, exception)
            }
            (Primitive::ExceptionName, &[exception]) => {
                let tag = self.emitter.emit(Operation::select(exception, EXCEPTION_TAG), traced);
                self.emitter.emit(Operation::select(tag, TAG_NAME), traced)
            }
            _ => return None,
        })
    }

    fn load(
        &mut self,
        primitive: Primitive,
        operands: &[Value],
        result: Representation,
        handler: Handler,
    ) -> Option<Value> {
        use Primitive::*;
        let address = match (primitive, operands) {
            (RefGet | PointerLoad, &[base]) => Address::field(base, 0),
            (ArrayGet | VectorGet, &[sequence, index]) => {
                self.check_index(sequence, index, handler);
                element_of(sequence, index, result)
            }
            (ArrayGetUnchecked | VectorGetUnchecked, &[sequence, index]) => {
                element_of(sequence, index, result)
            }
            (StringLoad | BytesLoad, &[bytes, offset]) => Address::element(bytes, offset, 1),
            _ => return None,
        };
        let mutability = match primitive {
            VectorGet | VectorGetUnchecked | StringLoad => Mutability::Immutable,
            _ => Mutability::Mutable,
        };
        Some(self.emitter.emit(Operation::Load { address, mutability }, result))
    }

    fn store(
        &mut self,
        primitive: Primitive,
        operands: &[Value],
        ty: Option<TypeId>,
        handler: Handler,
    ) -> Option<Operation> {
        let (&value, place) = operands.split_last()?;
        let representation = self.emitter.function.representation(value);
        let address = match (primitive, place) {
            (Primitive::RefSet | Primitive::PointerStore, &[base]) => Address::field(base, 0),
            (Primitive::ArraySet, &[array, index]) => {
                self.check_index(array, index, handler);
                element_of(array, index, representation)
            }
            (Primitive::ArraySetUnchecked, &[array, index]) => {
                element_of(array, index, representation)
            }
            (Primitive::BytesStore, &[bytes, offset]) => Address::element(bytes, offset, 1),
            _ => return None,
        };
        Some(Operation::Store { address, value, barrier: self.needs_barrier(value, ty?) })
    }

    fn needs_barrier(&self, value: Value, ty: TypeId) -> bool {
        !value.is_constant() && self.layouts.may_be_pointer(ty)
    }

    fn sequence(&mut self, element: TypeId, length: Value, handler: Handler) -> Value {
        let fits =
            Test::Compare(Comparison::BelowOrEqual, length, Value::int(MAXIMUM_LENGTH as i64));
        let failure = self.failure(BuiltinException::Size, handler);
        self.emitter.require(fits, failure);
        let element = self.layouts.representation(element);
        self.emitter.emit(Operation::AllocateSequence { element, length }, Representation::Traced)
    }

    pub(super) fn length(&mut self, sequence: Value) -> Value {
        let length =
            self.emitter.emit(Operation::select(sequence, SEQUENCE_LENGTH), Representation::INT);
        if let Value::Variable(variable) = length {
            self.emitter.function[variable].is_length = true;
        }
        length
    }

    /// One unsigned comparison, to which a negative index looks huge.
    fn check_index(&mut self, sequence: Value, index: Value, handler: Handler) {
        let in_range = Test::Compare(Comparison::Below, index, self.length(sequence));
        let failure = self.failure(BuiltinException::Subscript, handler);
        self.emitter.require(in_range, failure);
    }

    pub(super) fn failure(
        &mut self,
        exception: BuiltinException,
        handler: Handler,
    ) -> ContinuationId {
        let (_, exception) = self.builtin(exception);
        self.emitter.failure(exception, handler)
    }
}

fn zero(representation: Representation) -> Value {
    match representation {
        Representation::Traced => Value::Immediate(0),
        Representation::Int(width) => Value::Int(width, 0),
        Representation::Real(width) => Value::Real(width, 0),
        Representation::Vector(_) => unreachable!("no type is held as a vector"),
    }
}

fn element_of(sequence: Value, index: Value, element: Representation) -> Address {
    Address::element(sequence, index, element.bytes() as u8)
}

/// The error for a structural primitive that is still there.
fn unexpanded(primitive: Primitive, span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("`{}` has no machine code", primitive.name())).with_help(
        "the `equality` pass replaces it, unless it can reach a hidden type or a parameter of an \
         abstraction that escapes; `flintc interpret` runs that",
    )
}
