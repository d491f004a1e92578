//! Runs statements.

use flint_abi::{SEQUENCE_ELEMENTS, pointer_tag_offset};
use flint_ir::world::{Bytes, Datum, Stop};
use flint_ir::{OperandType, Primitive};
use smallvec::SmallVec;

use super::frames::Rest;
use super::heap::Object;
use super::word::{Word, type_of};
use super::{Machine, Step, stuck};
use crate::{Address, Mutability, Operation, Representation, Routine, Statement, Value, position};

impl<'a> Machine<'a, '_> {
    #[inline(always)]
    pub(super) fn statement(&mut self, statement: &'a Statement) -> Step {
        let held = statement.result.map(|result| self.function[result].representation);
        let result = match statement.operation {
            Operation::Primitive { primitive: Primitive::ControlResume, ref operands } => {
                return self.resume(self.word(operands[0]));
            }
            Operation::Primitive { primitive: Primitive::SystemCollect, .. } => {
                self.point.index += 1;
                return self.collect();
            }
            Operation::Closure(_) => return self.closures(),
            Operation::Vector { operation, ref operands } => Some(self.vector(
                statement.result.expect("it has a result"),
                operation,
                operands,
            )?),
            Operation::Load { address, .. }
                if let Some((result, Representation::Vector(shape))) =
                    statement.result.zip(held) =>
            {
                Some(self.load_vector(result, address, shape)?)
            }
            ref operation => self.operation(operation, held)?,
        };
        if let Some((variable, word)) = statement.result.zip(result) {
            self.bind(variable, word)?;
        }
        self.point.index += 1;
        Ok(())
    }

    #[inline(always)]
    fn operation(
        &mut self,
        operation: &'a Operation,
        result: Option<Representation>,
    ) -> Step<Option<Word>> {
        Ok(Some(match *operation {
            Operation::Primitive { primitive, ref operands } => {
                return self.primitive(primitive, &self.words(operands), result);
            }
            Operation::Routine { routine, ref operands } => {
                return self.routine(routine, &self.words(operands));
            }
            Operation::Foreign { symbol, pure, ref arguments } => {
                let primitive = Primitive::Foreign { symbol, pure };
                let words: Vec<_> = arguments.iter().map(|it| self.word(it.value)).collect();
                if words.iter().any(|word| word.bits().is_none()) {
                    return Err(Stop::unsupported(primitive).into());
                }
                let numbers = words.into_iter().map(Word::number);
                let result = self.world.apply(primitive, type_of(result), numbers)?;
                return Ok(self.heap.word(result));
            }
            Operation::Cast(value) => match self.word(value) {
                Word::Immediate(bits) => Word::int(bits),
                Word::Int(_, bits) if bits & 1 == 1 => Word::Immediate(bits),
                other => return self.heap.mistaken(other, "an immediate"),
            },
            Operation::Allocate { record: ref layout, pointer_tag } => {
                let fields = layout.fields.iter().map(|field| self.word(field.value)).collect();
                let object = self.heap.allocate(Object::record(layout, fields));
                Word::Pointer(object, pointer_tag_offset(pointer_tag))
            }
            Operation::AllocateSequence { element, length } => {
                self.heap.sequence(element, self.word(length))?
            }
            Operation::Region(operation) => return self.region(operation),
            Operation::Sibling { closure, offset } => {
                self.heap.sibling(self.word(closure), offset)?
            }
            Operation::Load { address, mutability } => match self.address(address) {
                (Word::Int(_, base), offset) => {
                    let address = Word::int(base.wrapping_add(offset));
                    return self.primitive(Primitive::PointerLoad, &[address], result);
                }
                (base, offset) => self.heap.load(
                    base,
                    offset,
                    result.expect("a load has a result"),
                    mutability,
                )?,
            },
            Operation::Store { address, value, barrier } => {
                return match self.word(value) {
                    Word::Vector(shape) => self.store_vector(address, value, shape),
                    word => self.store(address, word, barrier),
                }
                .map(|()| None);
            }
            Operation::Closure(_) | Operation::Vector { .. } => unreachable!("`statement` runs it"),
        }))
    }

    #[inline(always)]
    fn words(&self, values: &[Value]) -> SmallVec<[Word; 2]> {
        values.iter().map(|&value| self.word(value)).collect()
    }

    /// The base, and the distance from it, which wraps as the machine's does.
    #[inline(always)]
    pub(super) fn address(&self, Address { base, index, scale, offset }: Address) -> (Word, i64) {
        let index = index.map_or(0, |index| self.word(index).integer());
        (self.word(base), index.wrapping_mul(scale.into()).wrapping_add(offset.into()))
    }

    fn store(&mut self, address: Address, value: Word, has_barrier: bool) -> Step {
        match self.address(address) {
            (Word::Int(..), _) if value.bits().is_none() => stuck("C is given a traced word"),
            (Word::Int(_, base), offset) => {
                let operands = [Word::int(base.wrapping_add(offset)), value];
                self.primitive(Primitive::PointerStore, &operands, None).map(drop)
            }
            _ if !has_barrier && value.object().is_some_and(|it| !self.heap.is_static(it)) => {
                stuck("a pointer into the heap is stored with no barrier")
            }
            (base, offset) => self.heap.store(base, offset, value),
        }
    }

    fn compare_and_swap(
        &mut self,
        base: Word,
        offset: i64,
        old: Word,
        new: Word,
        held: Option<Representation>,
    ) -> Step<Word> {
        let held = held.expect("it has a result");
        let contents = self.heap.load(base, offset, held, Mutability::Mutable)?;
        if contents == old {
            self.heap.store(base, offset, new)?;
        }
        Ok(contents)
    }

    /// Runs consecutive definitions of functions, which may capture each other.
    fn closures(&mut self) -> Step {
        let rest = &self.function[self.point.label].statements[self.point.index as usize..];
        let run = rest.iter().map_while(|statement| match statement.operation {
            Operation::Closure(function) => Some((position(statement.result?), function)),
            _ => None,
        });
        for (register, function) in run.clone() {
            self.registers[register] = self.heap.pointer(Object::Closure(function, Box::new([])));
        }
        for (register, function) in run {
            let free = self.program[function].free.iter();
            let captured = free.map(|free| self.word(free.variable.into())).collect();
            let closure = self.registers[register].object().expect("it has just been made");
            self.heap[closure] = Object::Closure(function, captured);
            self.point.index += 1;
        }
        Ok(())
    }

    fn routine(&mut self, routine: Routine, operands: &[Word]) -> Step<Option<Word>> {
        let big = |index: usize| self.heap.big(operands[index]);
        Ok(match routine {
            Routine::BigCompare => Some(Word::int(big(0)?.cmp(&big(1)?) as i64)),
            Routine::BigFitsInt => Some(Word::int(i64::try_from(&*big(0)?).is_ok().into())),
            Routine::SequenceFill => self.heap.fill(operands[0]).map(|()| None)?,
            Routine::Share => None,
        })
    }

    /// Runs here the primitives that need objects or frames, and leaves the rest to the world.
    fn primitive(
        &mut self,
        primitive: Primitive,
        operands: &[Word],
        result: Option<Representation>,
    ) -> Step<Option<Word>> {
        use Primitive::*;
        Ok(match (primitive, operands) {
            (ShiftLeft | ShiftRight | ShiftRightSigned, &[Word::Int(width, _), count])
                if count.integer() as u64 >= width.bits().into() =>
            {
                let name = primitive.name();
                return stuck(format!("`{name}` is undefined: the count is {}", count.integer()));
            }
            (Divide | Modulo | Quotient | Remainder, [_, Word::Int(_, -1)]) => {
                return stuck(format!("`{}` is undefined: the divisor is -1", primitive.name()));
            }
            (ArrayCopy, &[target, at, source, from, count]) => {
                self.heap.copy([target, at, source, from, count]).map(|()| None)?
            }
            (RefCompareAndSwap, &[cell, old, new]) => {
                Some(self.compare_and_swap(cell, 0, old, new, result)?)
            }
            (ArrayCompareAndSwap, &[array, index, old, new]) => {
                let bytes = result.map_or(0, Representation::bytes);
                let offset = index.integer().wrapping_mul(bytes.into());
                let offset = offset.wrapping_add(SEQUENCE_ELEMENTS.into());
                Some(self.compare_and_swap(array, offset, old, new, result)?)
            }
            (ControlCapture | ControlSuspend, _) => Some(Word::Pointer(self.freeze(), 0)),
            (ControlAbandon, _) => {
                self.rest = Rest::Abandoned;
                None
            }
            (WeakNew, &[target]) => {
                self.world.permit_weak_pointer()?;
                let target = if target.object().is_some() { target } else { Word::NULL };
                Some(self.heap.pointer(Object::Weak(target)))
            }
            (WeakGet, &[pointer]) => Some(self.heap.weak(pointer)?),
            (WeakHolds, &[pointer]) => {
                Some(Word::int((self.heap.weak(pointer)? != Word::NULL).into()))
            }
            (WeakTouch | SystemShare | ExceptionMark, _) => None,
            (ExceptionTrace, &[exception]) => Some(exception),
            (ExceptionBacktrace, _) => self.heap.word(Datum::Bytes(Bytes::new(Vec::new()))),
            (SystemSize, _) => Some(Word::int(0)),
            _ => self.apply(primitive, operands, result)?,
        })
    }

    #[inline(always)]
    pub(super) fn apply(
        &mut self,
        primitive: Primitive,
        operands: &[Word],
        result: Option<Representation>,
    ) -> Step<Option<Word>> {
        let signature = primitive.signature();
        let mut data = SmallVec::<[Datum; 4]>::new();
        for (&word, ty) in operands.iter().zip(signature.operands) {
            data.push(match ty {
                _ if word.bits().is_some() => word.number(),
                OperandType::IntInf => Datum::Big(self.heap.big(word)?),
                OperandType::Text | OperandType::Bytes => Datum::Bytes(self.heap.bytes(word)?),
                _ => return Err(Stop::unsupported(primitive).into()),
            });
        }
        let target = match signature.result {
            Some(OperandType::A | OperandType::B) => result,
            _ => operands.first().and_then(|word| word.representation()),
        };
        let result = self.world.apply(primitive, type_of(target), data)?;
        Ok(self.heap.word(result))
    }
}
