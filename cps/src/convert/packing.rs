//! Arrays and vectors of small options hold their elements as integers.
//!
//! An `int32 option` is an immediate or a pointer to four bytes. A table of them would cost a box for
//! each entry, a barrier for each store, and a cache miss for each load. So where a datatype has one
//! constructor with fields, and those take at most seven bytes, an element is the immediate itself, or
//! else the fields above a zero byte. A load builds the box again, and jump threading removes that
//! when a `case` follows.
//!
//! Only the box's address is lost, so nothing is packed where a program could tell.

use flint_ir::{self as lambda, IntWidth, Primitive, Span, Term, Type, TypeId};
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::Converter;
use crate::layout::{Layouts, RecordLayout, Variant};
use crate::{Comparison, Operation, Representation, Test, Value};

/// How the elements of one type are stored.
#[derive(Clone)]
pub(super) struct Packing {
    pub width: IntWidth,
    /// Those of the constructor that has any.
    fields: SmallVec<[Representation; 4]>,
}

/// The packing of each type that has one. No code may be shared between types.
pub(super) fn packings(
    source: &lambda::Program,
    layouts: &Layouts<'_>,
) -> HashMap<TypeId, Packing> {
    let types = &source.types;
    let packed = types.iter().filter_map(|(_, ty)| match ty {
        Type::Array(element) | Type::Vector(element) => {
            Some((element, Packing::of(types, layouts, element)?))
        }
        _ => None,
    });
    let mut packings: HashMap<_, _> = packed.collect();
    // Another phrase of the top level could tell.
    if packings.is_empty() || source.is_open {
        return HashMap::new();
    }
    source.walk(source.main, &mut |_, term| match term {
        Term::Primitive(operation) | Term::Branch { test: operation, .. } => {
            match operation.primitive {
                Primitive::Same
                | Primitive::WeakNew
                | Primitive::RefCompareAndSwap
                | Primitive::ArrayCompareAndSwap => {
                    packings.remove(&types[operation.types][0]);
                }
                Primitive::SystemSize | Primitive::SystemShare => packings.clear(),
                _ => {}
            }
        }
        Term::Functions(group) if group.iter().any(|&it| source[it].forbids_allocation) => {
            packings.clear();
        }
        _ => {}
    });
    packings
}

impl Packing {
    fn of(types: &lambda::Types, layouts: &Layouts<'_>, ty: TypeId) -> Option<Self> {
        let Type::Data(datatype, _) = types[ty] else { return None };
        let layout = layouts.datatype(datatype);
        // Each immediate must fit the low byte.
        if layout.blocks != 1 || !(2..=i8::MAX as usize).contains(&layout.variants.len()) {
            return None;
        }
        let block = layout.variants.iter().position(|it| matches!(it, Variant::Block(_)))?;
        let fields: SmallVec<_> =
            layouts.representations(types[datatype].constructors[block].fields).collect();
        let bytes =
            |field: &Representation| matches!(field, Representation::Int(_)).then(|| field.bytes());
        let width = match fields.iter().map(bytes).sum::<Option<u32>>()? {
            1 => IntWidth::W16,
            2..=3 => IntWidth::W32,
            4..=7 => IntWidth::W64,
            _ => return None,
        };
        Some(Self { width, fields })
    }

    /// For each field, how it is held, its offset in the box and its lowest bit in an element.
    fn places(&self) -> impl Iterator<Item = (Representation, i32, Value)> {
        let offsets = RecordLayout::new(self.fields.iter().copied()).offsets;
        let place =
            |(&held, offset): (_, u32)| (held, offset as i32, Value::int((8 + 8 * offset).into()));
        self.fields.iter().zip(offsets).map(place)
    }
}

impl Converter<'_> {
    pub(super) fn pack(&mut self, packing: &Packing, value: Value) -> Value {
        let bits = self.choose(
            Test::IsImmediate(value),
            Representation::INT,
            |this| this.emitter.emit(Operation::Cast(value), Representation::INT),
            |this| {
                packing.places().fold(Value::int(0), |bits, (held, offset, shift)| {
                    let field = this.emitter.emit(Operation::select(value, offset), held);
                    let field = this.resize(field, Representation::INT);
                    let field = this.emitter.apply(Primitive::ShiftLeft, &[field, shift]);
                    this.emitter.apply(Primitive::Or, &[bits, field])
                })
            },
        );
        self.resize(bits, Representation::Int(packing.width))
    }

    pub(super) fn unpack(&mut self, packing: &Packing, element: Value, span: Span) -> Value {
        let bits = self.resize(element, Representation::INT);
        let low_bit = self.emitter.apply(Primitive::And, &[bits, Value::int(1)]);
        self.choose(
            Test::Compare(Comparison::Equal, low_bit, Value::int(0)),
            Representation::Traced,
            |this| {
                let fields = packing.places().map(|(held, _, shift)| {
                    let field = this.emitter.apply(Primitive::ShiftRight, &[bits, shift]);
                    this.resize(field, held)
                });
                let fields: SmallVec<[_; 4]> = fields.collect();
                this.allocate(&fields, span)
            },
            |this| this.emitter.emit(Operation::Cast(bits), Representation::Traced),
        )
    }

    fn resize(&mut self, integer: Value, result: Representation) -> Value {
        self.emitter.emit(Operation::primitive(Primitive::ZeroExtend, &[integer]), result)
    }
}
