//! Refs, arrays, vectors and exception tags.

use super::Writer;
use super::choices::Choices;
use super::scope::call;
use super::types::{INTEGERS, REALS};
use crate::{Atom, Primitive, Term, Type, TypeId};

impl Writer<'_> {
    pub(super) fn new_cell(&mut self) -> Option<()> {
        let wrap =
            self.random.choose(&[Type::Ref, Type::Ref, Type::Array, Type::Array, Type::Vector]);
        let content = self.any_type();
        let ty = self.types().intern(wrap(content));
        self.fresh(ty, 3).map(drop)
    }

    /// The payload mentions no exception, or a function in it could be applied to itself.
    pub(super) fn new_tag(&mut self) -> Option<()> {
        let payload = match self.type_variable() {
            Some(variable) if self.admits_equality(variable) => variable,
            _ if self.random.one_in(2) => self.ground(),
            _ => self.compound(&mut Self::ground),
        };
        let ty = self.types().intern(Type::Tag(payload));
        self.fresh(ty, 0).map(drop)
    }

    pub(super) fn use_ref(&mut self) -> Option<()> {
        let cell = self.pick(|writer, ty| matches!(writer.node(ty), Type::Ref(_)))?;
        let ty = self.type_of(cell);
        let content = self.types().parts(ty)[0];
        for _ in 0..=self.random.below(3) {
            if self.random.one_in(2) {
                let value = self.try_value(content, 2)?;
                self.primitive(Primitive::RefSet, &[content], &[cell.into(), value]);
            } else {
                let old = self.read(Primitive::RefGet, content, &[cell.into()]);
                self.swap(Primitive::RefCompareAndSwap, content, &[cell.into()], old);
            }
        }
        Some(())
    }

    /// Reads from a cell. A function that is read might read itself again, so it is rationed.
    pub(super) fn read(
        &mut self,
        primitive: Primitive,
        content: TypeId,
        operands: &[Atom],
    ) -> Atom {
        if self.may_hold_code(content) {
            self.bind(call(self.prelude.spend, &[]));
        }
        self.apply(primitive, &[content], operands)
    }

    /// Sometimes tries to replace an integer that has just been read. The identity of other values is
    /// for passes to choose.
    fn swap(&mut self, primitive: Primitive, content: TypeId, place: &[Atom], read: Atom) {
        if matches!(self.node(content), Type::Int(_)) && self.random.one_in(2) {
            let old = if self.random.one_in(3) { self.value(content) } else { read };
            let operands = [place, &[old, self.value(content)]].concat();
            self.apply(primitive, &[content], &operands);
        }
    }

    /// A new array or vector. The array behind a vector stays out of scope.
    pub(super) fn sequence(&mut self, element: TypeId, is_frozen: bool, levels: usize) -> Atom {
        let filler = self.try_value(element, levels).filter(|_| !self.random.one_in(12));
        let length = if filler.is_some() { self.random.choose(&[1, 2, 3, 4, 4, 9]) } else { 0 };
        let count = self.small_int(length..length + 1);
        let operation = match filler {
            Some(filler) => {
                self.builder.operation(Primitive::ArrayNew, &[element], &[count, filler])
            }
            None => self.builder.operation(Primitive::ArrayAllocate, &[element], &[count]),
        };
        let cost = self.cost_of_operands(&Term::Primitive(operation.clone()));
        let array = self.bind_hidden(Term::Primitive(operation))[0];
        self.costs[array] = cost;
        for _ in 0..self.random.below(length.min(3)) {
            if let Some(value) = self.try_value(element, 0) {
                let operands = [array.into(), self.small_int(0..length), value];
                self.primitive(Primitive::ArraySetUnchecked, &[element], &operands);
            }
        }
        if is_frozen {
            return self.apply(Primitive::ArrayFreeze, &[element], &[array.into()]);
        }
        self.introduce(array, cost);
        array.into()
    }

    pub(super) fn use_sequence(&mut self) -> Option<()> {
        let sequence =
            self.pick(|writer, ty| matches!(writer.node(ty), Type::Array(_) | Type::Vector(_)))?;
        let ty = self.type_of(sequence);
        let (sequence, element) = (Atom::from(sequence), self.types().parts(ty)[0]);
        let is_array = matches!(self.node(ty), Type::Array(_));
        let index =
            if self.random.one_in(5) { self.value(TypeId::INT) } else { self.small_int(0..2) };
        match self.random.below(6) {
            0 => self.copy_into(sequence, element)?,
            1 => self.duplicate(sequence, element),
            2 | 3 if is_array => {
                let value = self.try_value(element, 2)?;
                self.primitive(Primitive::ArraySet, &[element], &[sequence, index, value]);
            }
            4 => {
                // Taking the remainder raises `Div` if there is no element.
                let length = self.length(sequence);
                let index =
                    self.apply(Primitive::RemainderUnsigned, &[TypeId::INT], &[index, length]);
                let get = if is_array {
                    Primitive::ArrayGetUnchecked
                } else {
                    Primitive::VectorGetUnchecked
                };
                let old = self.read(get, element, &[sequence, index]);
                if is_array {
                    self.swap(Primitive::ArrayCompareAndSwap, element, &[sequence, index], old);
                }
            }
            _ => {
                let get = if is_array { Primitive::ArrayGet } else { Primitive::VectorGet };
                self.read(get, element, &[sequence, index]);
            }
        }
        Some(())
    }

    pub(super) fn length(&mut self, sequence: Atom) -> Atom {
        let ty = self.type_of(sequence);
        let is_array = matches!(self.node(ty), Type::Array(_));
        let primitive = if is_array { Primitive::ArrayLength } else { Primitive::VectorLength };
        let element = self.types().parts(ty);
        self.apply(primitive, &element, &[sequence])
    }

    fn copier(&mut self, source: Atom) -> Primitive {
        let ty = self.type_of(source);
        if matches!(self.node(ty), Type::Array(_)) {
            Primitive::ArrayCopy
        } else {
            Primitive::ArrayCopyVector
        }
    }

    /// Fills an array that starts out unwritten. Freezing it is a read of the source.
    fn duplicate(&mut self, source: Atom, element: TypeId) {
        let (length, zero) = (self.length(source), self.small_int(0..1));
        let allocate = self.builder.operation(Primitive::ArrayAllocate, &[element], &[length]);
        let target = self.bind_hidden(Term::Primitive(allocate))[0];
        let copier = self.copier(source);
        self.primitive(copier, &[element], &[target.into(), zero, source, zero, length]);
        if self.random.one_in(2) {
            self.read(Primitive::ArrayFreeze, element, &[target.into()]);
        } else {
            self.introduce(target, self.cost_of_operands(&Term::value(source)));
        }
    }

    /// Copies a range into an array, which may be the source itself.
    fn copy_into(&mut self, source: Atom, element: TypeId) -> Option<()> {
        let ty = self.types().intern(Type::Array(element));
        let target = self.try_value(ty, 2)?;
        let (at, from, count) = (self.small_int(0..2), self.small_int(0..2), self.small_int(0..4));
        let copier = self.copier(source);
        self.if_within(target, at, count, |writer| {
            writer.if_within(source, from, count, |writer| {
                writer.primitive(copier, &[element], &[target, at, source, from, count]);
                writer.observe(target, 1);
            });
        });
        Some(())
    }

    /// Stores a number in bytes and loads an integer from them. A real is never stored, because
    /// the bits of a NaN are not defined.
    pub(super) fn use_bytes(&mut self) -> Option<()> {
        let (stored, is_real) = (self.random.choose(&INTEGERS), self.random.one_in(3));
        let loaded = self.random.choose(if is_real { &REALS[..] } else { &INTEGERS[..] });
        let (bytes, value, word) =
            (self.value(TypeId::BYTES), self.value(stored), self.small_int(8..9));
        let (text, at) = (self.value(TypeId::STRING), self.small_int(0..2));
        self.if_within(bytes, at, word, |writer| {
            writer.primitive(Primitive::BytesStore, &[stored], &[bytes, at, value]);
            let at = writer.small_int(0..1);
            let number = writer.apply(Primitive::BytesLoad, &[loaded], &[bytes, at]);
            writer.observe(number, 0);
        });
        self.if_within(text, at, word, |writer| {
            let number = writer.apply(Primitive::StringLoad, &[loaded], &[text, at]);
            writer.observe(number, 0);
        });
        Some(())
    }

    /// Runs what `write` appends if a range, given by small constants, lies within a sequence.
    fn if_within(
        &mut self,
        sequence: Atom,
        start: Atom,
        count: Atom,
        write: impl FnOnce(&mut Self),
    ) {
        let operands =
            [self.apply(Primitive::Add, &[TypeId::INT], &[start, count]), self.length(sequence)];
        let test = self.builder.operation(Primitive::LessOrEqual, &[TypeId::INT], &operands);
        let then = self.body(|writer| {
            write(writer);
            Term::values(&[])
        });
        let otherwise = self.body(|_| Term::values(&[]));
        self.builder.push([], Term::Branch { test, then, otherwise });
    }
}
