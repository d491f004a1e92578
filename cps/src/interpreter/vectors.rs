//! Runs operations on vectors, one lane at a time.
//!
//! No vector is live across a call, so the lanes are kept beside the registers and never saved.

use flint_ir::{IntWidth, Primitive};
use smallvec::SmallVec;

use super::word::Word;
use super::{Machine, Step, stuck};
use crate::{
    Address, ContinuationId, Lane, Mutability, Representation, Shape, Value, Variable,
    VectorOperation,
};

/// The bytes of a vector, first lane first.
pub(super) type Bits = SmallVec<[u8; 32]>;

impl Machine<'_, '_> {
    /// Gives the vectors among a jump's arguments to their parameters, all at once.
    pub(super) fn pass_vectors(&mut self, target: ContinuationId, arguments: &[Value]) {
        let pairs = self.function[target].parameters.iter().zip(arguments);
        let vectors = pairs.filter(|it| self.function.is_vector(*it.1));
        let passed: Vec<_> =
            vectors.map(|(&parameter, &it)| (parameter, self.bits(it).clone())).collect();
        self.vectors.extend(passed);
    }

    /// Memory that was never written reads as zero, since a lane may be loaded only to be ignored.
    pub(super) fn load_vector(
        &mut self,
        result: Variable,
        address: Address,
        shape: Shape,
    ) -> Step<Word> {
        let ((base, start), held) = (self.address(address), shape.lane.scalar());
        let lanes = (0..shape.count()).map(|lane| {
            let offset = start.wrapping_add((lane * held.bytes()).into());
            match self.heap.load(base, offset, held, Mutability::Mutable)? {
                Word::Unwritten => Ok(Word::zero(held)),
                word if word.representation() == Some(held) => Ok(word),
                word => stuck(format!(
                    "{word} is taken for a lane of an {}",
                    Representation::Vector(shape)
                )),
            }
        });
        let lanes = lanes.collect::<Step<Vec<_>>>()?;
        Ok(self.gather(result, shape, &lanes))
    }

    pub(super) fn store_vector(&mut self, address: Address, vector: Value, shape: Shape) -> Step {
        let (base, start) = self.address(address);
        let offsets =
            (0..).step_by(shape.lane.scalar().bytes() as usize).map(|it| start.wrapping_add(it));
        offsets
            .zip(self.lanes(vector))
            .try_for_each(|(offset, word)| self.heap.store(base, offset, word))
    }

    pub(super) fn vector(
        &mut self,
        result: Variable,
        operation: VectorOperation,
        operands: &[Value],
    ) -> Step<Word> {
        use VectorOperation::*;
        let mut inputs: Vec<_> = operands.iter().map(|&operand| self.lanes(operand)).collect();
        let Representation::Vector(shape) = self.function[result].representation else {
            return Ok(match operation {
                Any => Word::int(inputs[0].iter().any(|lane| lane.integer() < 0).into()),
                First => inputs[0][0],
                _ => Word::int(1),
            });
        };
        let count = shape.count() as usize;
        match operation {
            Reinterpret => {
                self.vectors.insert(result, self.bits(operands[0]).clone());
                return Ok(Word::Vector(shape));
            }
            Indices => inputs.push(
                (0..count as u64).map(|it| Word::from_bits(shape.lane.scalar(), it)).collect(),
            ),
            High => _ = inputs[0].drain(..count),
            Reverse => inputs[0].reverse(),
            Narrow => inputs = vec![inputs.concat()],
            _ => {}
        }
        // A scalar operand is the same for all lanes.
        let lanes = (0..count).map(|lane| {
            let operands: SmallVec<[_; 3]> =
                inputs.iter().map(|input| input[lane % input.len()]).collect();
            self.lane(operation, &operands, shape.lane)
        });
        let lanes = lanes.collect::<Step<Vec<_>>>()?;
        Ok(self.gather(result, shape, &lanes))
    }

    fn lane(&mut self, operation: VectorOperation, operands: &[Word], lane: Lane) -> Step<Word> {
        use VectorOperation::*;
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        let is_real = matches!(first, Word::Real(..));
        let integer = |value: i64| Ok(Word::from_bits(lane.scalar(), value as u64));
        let unsigned = |word: &Word| lane.bits().unsigned(word.integer());
        let signed = |word: &Word| word.integer();
        let low_half = |word: Word| IntWidth::W32.signed(word.integer());
        let primitive = match operation {
            Splat | Indices | Low | High | Reverse => return Ok(first),
            Select => match first.integer() {
                mask @ (0 | -1) => return Ok(if mask == 0 { last } else { operands[1] }),
                _ => return stuck(format!("{first} is taken for a lane of a mask")),
            },
            Equal | Less | LessOrEqual => {
                let order = if is_real {
                    real(first).partial_cmp(&real(last))
                } else {
                    Some(signed(&first).cmp(&signed(&last)))
                };
                let holds = order.is_some_and(|it| {
                    it.is_eq() && operation != Less || it.is_lt() && operation != Equal
                });
                return integer(-i64::from(holds));
            }
            Least => return Ok(std::cmp::min_by_key(first, last, signed)),
            Greatest => return Ok(std::cmp::max_by_key(first, last, signed)),
            LeastUnsigned => return Ok(std::cmp::min_by_key(first, last, unsigned)),
            GreatestUnsigned => return Ok(std::cmp::max_by_key(first, last, unsigned)),
            MultiplyHalves => return integer(low_half(first) * low_half(last)),
            MultiplyHalvesUnsigned => {
                return integer(
                    (u64::from(low_half(first) as u32) * u64::from(low_half(last) as u32)) as i64,
                );
            }
            MultiplyHigh => {
                return integer(
                    ((unsigned(&first) * unsigned(&last)) >> lane.bits().bits()) as i64,
                );
            }
            ShiftLeftEach | ShiftRightEach | ShiftRightSignedEach => {
                let shift = match operation {
                    ShiftLeftEach => ShiftLeft,
                    ShiftRightEach => ShiftRight,
                    _ => ShiftRightSigned,
                };
                return self.lane(shift, &[first, Word::int(unsigned(&last) as i64)], lane);
            }
            SumBytes => {
                return integer(first.integer().to_le_bytes().into_iter().map(i64::from).sum());
            }
            Truncate => {
                let whole = real(first).trunc();
                return integer(if whole.abs() <= i32::MAX.into() {
                    whole as i64
                } else {
                    i32::MIN.into()
                });
            }
            FromInt => {
                return self.lane_of(Primitive::RealFromInt, &[Word::int(first.integer())], lane);
            }
            Widen | Narrow if is_real => Primitive::RealConvert,
            Widen | Narrow => Primitive::SignExtend,
            WidenUnsigned => Primitive::ZeroExtend,
            Add if is_real => Primitive::RealAdd,
            Subtract if is_real => Primitive::RealSubtract,
            Multiply if is_real => Primitive::RealMultiply,
            Divide => Primitive::RealDivide,
            SquareRoot => Primitive::RealSquareRoot,
            Floor => Primitive::RealFloor,
            Add => Primitive::Add,
            Subtract => Primitive::Subtract,
            Multiply => Primitive::Multiply,
            And => Primitive::And,
            Or => Primitive::Or,
            Xor => Primitive::Xor,
            ShiftLeft => Primitive::ShiftLeft,
            ShiftRight => Primitive::ShiftRight,
            ShiftRightSigned => Primitive::ShiftRightSigned,
            Available | Reinterpret | Any | First => unreachable!("it does not work lane by lane"),
        };
        self.lane_of(primitive, operands, lane)
    }

    fn lane_of(&mut self, primitive: Primitive, operands: &[Word], lane: Lane) -> Step<Word> {
        Ok(self.apply(primitive, operands, Some(lane.scalar()))?.expect("arithmetic has a result"))
    }

    fn bits(&self, vector: Value) -> &Bits {
        &self.vectors[&vector.variable().expect("no constant is a vector")]
    }

    /// The numbers in a vector, or one scalar.
    fn lanes(&self, value: Value) -> Vec<Word> {
        let Word::Vector(shape) = self.word(value) else { return vec![self.word(value)] };
        let held = shape.lane.scalar();
        let number =
            |bytes: &[u8]| bytes.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
        self.bits(value)
            .chunks(held.bytes() as usize)
            .map(|it| Word::from_bits(held, number(it)))
            .collect()
    }

    fn gather(&mut self, result: Variable, shape: Shape, lanes: &[Word]) -> Word {
        let bytes = |lane: &Word| lane.bits().expect("a lane is a number").to_le_bytes();
        let size = shape.lane.scalar().bytes() as usize;
        self.vectors
            .insert(result, lanes.iter().flat_map(|it| bytes(it).into_iter().take(size)).collect());
        Word::Vector(shape)
    }
}

fn real(word: Word) -> f64 {
    match word {
        Word::Real(flint_ir::RealWidth::W32, bits) => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(word.bits().expect("a lane is a number")),
    }
}
