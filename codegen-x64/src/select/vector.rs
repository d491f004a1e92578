//! Vectors, as AVX2. What it lacks, such as shifts of bytes and products of 64-bit lanes, is made
//! of what it has.
//!
//! Some processors run the old encoding of SSE2 very slowly while the upper halves of the registers
//! are in use. So `vzeroupper` ends every stretch of vector code.

use flint_cps::{
    self as cps, ContinuationId, Lane, Liveness, Predecessors, Representation, Shape, Table,
    VectorOperation, VectorWidth,
};
use flint_ir::IntWidth::{self, W8, W16, W32, W64};
use flint_ir::RealWidth;

use super::memory::Place;
use super::{Selector, anywhere};
use crate::machine::{
    Condition, Form, Kind, Map, Op, Operand, Prefix, Role, ShiftOp, Source, Vex, Width,
};

const AND: Vex = Vex::packed(0xdb);
const OR: Vex = Vex::packed(0xeb);
const XOR: Vex = Vex::packed(0xef);
/// `vpmuludq`.
const MULTIPLY_HALVES: Vex = Vex::packed(0xf4);
/// `vpmullw`.
const MULTIPLY_WORDS: Vex = Vex::packed(0xd5);
/// `vmovq`, from a general register.
const MOVE_IN: Vex = Vex::packed(0x6e).wide(true);
/// What makes `vround` round down, whatever the mode, and raise no flag.
pub(super) const ROUND_DOWN: u8 = 0b1001;
/// The bytes at even places.
const EVEN: i64 = 0x00ff_00ff_00ff_00ff;

/// For each continuation in which a stretch of vector code ends, how many statements come first.
/// There is no table if the function has no vectors.
pub(super) fn ends(function: &cps::Function) -> Option<Table<ContinuationId, Option<usize>>> {
    if !function.has_vectors() {
        return None;
    }
    let predecessors = Predecessors::new(function);
    let liveness = Liveness::of_vectors(function, &predecessors)?;
    let has_vector = |statement: &cps::Statement| {
        let mut found = statement.result.is_some_and(|it| function.is_vector(it.into()));
        statement.operation.for_each_operand(|it| found |= function.is_vector(it));
        found
    };
    // Whether vector code follows at once, perhaps after a loop's closing jump.
    let is_busy = |label: ContinuationId| {
        let starts = |label| {
            let continuation: &cps::Continuation = &function[label];
            !liveness.on_entry(label).is_empty()
                || continuation.parameters.iter().any(|&it| function.is_vector(it.into()))
                || continuation.statements.iter().any(has_vector)
        };
        starts(label)
            || matches!(function[label].transfer, cps::Transfer::Jump { target, .. } if target <= label && starts(target))
    };
    let mut is_open = Table::new(&function.continuations, false);
    let end = |(label, continuation): (_, &cps::Continuation)| {
        let last = continuation.statements.iter().rposition(has_vector);
        // Only where every way here has used vectors is the processor known to have them.
        let mut earlier = predecessors.of(label).filter(|&it| it < label).peekable();
        let is_in_use = last.is_some() || earlier.peek().is_some() && earlier.all(|it| is_open[it]);
        continuation
            .transfer
            .for_each_successor(|target| is_open[label] |= is_in_use && is_busy(target));
        (is_in_use && !is_open[label]).then(|| last.map_or(0, |last| last + 1))
    };
    Some(function.continuations.iter().map(end).collect())
}

impl Selector<'_> {
    pub(super) fn load_vector(&mut self, place: Place, shape: Shape) -> Source {
        let op = Op::Vector(Vex::LOAD.long(is_long(shape)), Form::Unary);
        self.define(op, Kind::Vector, place.operands(None))
    }

    pub(super) fn store_vector(&mut self, place: Place, value: Source, shape: Shape) {
        let op = Op::Vector(Vex::STORE.long(is_long(shape)), Form::Store);
        self.function.push(op, place.operands(Some(in_register(value))));
    }

    pub(super) fn vector(
        &mut self,
        operation: VectorOperation,
        operands: &[cps::Value],
        result: Representation,
    ) -> Source {
        let held = operands.iter().map(|&operand| self.source.representation(operand));
        let Some(shape) = held.chain([result]).find_map(Representation::shape) else {
            return self.load(Place::absolute(flint_abi::HAS_VECTORS), result);
        };
        let operands: super::Sources = operands.iter().map(|&it| self.operand(it)).collect();
        Lanes { selector: self, long: is_long(shape) }.select(operation, shape, &operands)
    }
}

/// Selects instructions on vectors of one width.
struct Lanes<'s, 'a> {
    selector: &'s mut Selector<'a>,
    long: bool,
}

impl Lanes<'_, '_> {
    /// `shape` is that of the first vector among the operands and the result.
    fn select(&mut self, operation: VectorOperation, shape: Shape, operands: &[Source]) -> Source {
        use VectorOperation::*;
        let width = shape.lane.bits();
        let real = if width == W64 { Vex::packed } else { Vex::single };
        match (operation, shape.lane, operands) {
            (Splat, _, &[Source::Constant(bits)]) => self.constant(width, bits),
            (Splat, lane, &[number]) => {
                let number = if let Lane::Int(_) = lane { self.move_in(number) } else { number };
                self.unary(Vex::extended(by_width(width, [0x78, 0x79, 0x58, 0x59])), number)
            }
            (Indices, _, []) => {
                let bytes = width.bits() as u8 / 8;
                self.table(|place| if place % bytes == 0 { place / bytes } else { 0 })
            }
            (Reinterpret | Low, _, &[vector]) => vector,
            (High, _, &[vector]) => {
                self.define(Vex::controlled(0x39, 1), Form::Extract, [in_register(vector)])
            }
            (First, _, &[vector]) => {
                let op = Op::Vector(Vex::packed(0x7e).wide(true), Form::Extract);
                self.selector.define(op, Kind::Integer, [in_register(vector)])
            }
            (Any, _, &[vector]) => self.any(width, vector),
            (Reverse, _, &[vector]) => self.reverse(width, vector),
            (Select, _, &[mask, chosen, otherwise]) => self.blend(mask, chosen, otherwise),

            (Widen | WidenUnsigned, lane, &[half]) => {
                self.long = true;
                let unsigned = if operation == Widen { 0 } else { 0x10 };
                match lane {
                    Lane::Real(_) => self.unary(real(0x5a), half),
                    Lane::Int(_) => {
                        let opcode = by_width(width, [0x20, 0x23, 0x25, 0x25]) + unsigned;
                        self.unary(Vex::extended(opcode), half)
                    }
                }
            }
            (Narrow, lane, &[low, high]) => self.narrow(lane, low, high),
            (FromInt, _, &[vector]) => self.unary(real(0x5b), vector),
            (Truncate, Lane::Real(RealWidth::W64), &[vector]) => self.unary(real(0xe6), vector),
            (Truncate, _, &[vector]) => self.unary(Vex::new(Prefix::Pf3, Map::M0f, 0x5b), vector),
            (SquareRoot, _, &[vector]) => self.unary(real(0x51), vector),
            (Floor, _, &[vector]) => {
                self.unary(Vex::controlled(0x08 + u8::from(width == W64), ROUND_DOWN), vector)
            }
            (SumBytes, _, &[vector]) => {
                let zero = self.constant(W64, 0);
                self.binary(Vex::packed(0xf6), vector, zero)
            }

            (ShiftLeft, _, &[vector, count]) => self.shift(ShiftOp::Left, width, vector, count),
            (ShiftRight, _, &[vector, count]) => self.shift(ShiftOp::Right, width, vector, count),
            (ShiftRightSigned, _, &[vector, count]) => {
                self.shift(ShiftOp::RightSigned, width, vector, count)
            }
            (_, Lane::Real(_), &[left, right]) => {
                let vex = match operation {
                    Add => real(0x58),
                    Multiply => real(0x59),
                    Subtract => real(0x5c),
                    Divide => real(0x5e),
                    Equal => real(0xc2).with(0),
                    Less => real(0xc2).with(1),
                    LessOrEqual => real(0xc2).with(2),
                    _ => unreachable!("`{}` takes no two vectors of reals", operation.name()),
                };
                self.binary(vex, left, right)
            }
            (_, Lane::Int(_), &[left, right]) => self.integers(operation, width, left, right),
            _ => unreachable!("the operands suit `{}`", operation.name()),
        }
    }

    fn integers(
        &mut self,
        operation: VectorOperation,
        width: IntWidth,
        left: Source,
        right: Source,
    ) -> Source {
        use VectorOperation::*;
        let (packed, extended) = (Vex::packed, Vex::extended);
        let vex = match (operation, width) {
            (And, _) => AND,
            (Or, _) => OR,
            (Xor, _) => XOR,
            (Add, _) => packed(by_width(width, [0xfc, 0xfd, 0xfe, 0xd4])),
            (Subtract, _) => packed(by_width(width, [0xf8, 0xf9, 0xfa, 0xfb])),
            (Equal, _) => {
                by_width(width, [packed(0x74), packed(0x75), packed(0x76), extended(0x29)])
            }
            (Less, _) => {
                let greater = [packed(0x64), packed(0x65), packed(0x66), extended(0x37)];
                return self.binary(by_width(width, greater), right, left);
            }
            (MultiplyHalves, _) => extended(0x28),
            (MultiplyHalvesUnsigned, _) => MULTIPLY_HALVES,
            (MultiplyHigh, W16) => packed(0xe4),
            (MultiplyHigh, _) => {
                let even = self.binary(MULTIPLY_HALVES, left, right);
                let even = self.shift_by(ShiftOp::Right, W64, even, 32);
                let [left, right] =
                    [left, right].map(|it| self.shift_by(ShiftOp::Right, W64, it, 32));
                let odd = self.binary(MULTIPLY_HALVES, left, right);
                // `vpblendd`.
                return self.binary(Vex::controlled(0x02, 0b1010_1010), even, odd);
            }
            (ShiftLeftEach, _) => extended(0x47).wide(width == W64),
            (ShiftRightEach, _) => extended(0x45).wide(width == W64),
            (ShiftRightSignedEach, W64) => {
                return self
                    .keeping_sign(left, |this, it| this.integers(ShiftRightEach, W64, it, right));
            }
            (ShiftRightSignedEach, _) => extended(0x46),
            (Multiply, W8) => {
                let even = self.binary(MULTIPLY_WORDS, left, right);
                let even = self.masked(even, EVEN);
                let left = self.shift_by(ShiftOp::Right, W16, left, 8);
                let right = self.masked(right, !EVEN);
                let odd = self.binary(MULTIPLY_WORDS, left, right);
                return self.binary(OR, even, odd);
            }
            (Multiply, W16) => MULTIPLY_WORDS,
            (Multiply, W32) => extended(0x40),
            (Multiply, W64) => {
                let [one, other] = [(left, right), (right, left)].map(|(high, low)| {
                    let high = self.shift_by(ShiftOp::Right, W64, high, 32);
                    self.binary(MULTIPLY_HALVES, high, low)
                });
                let middle = self.integers(Add, W64, one, other);
                let middle = self.shift_by(ShiftOp::Left, W64, middle, 32);
                let low = self.binary(MULTIPLY_HALVES, left, right);
                return self.integers(Add, W64, low, middle);
            }
            (Least | Greatest | LeastUnsigned | GreatestUnsigned, W64) => {
                let mut keys = [left, right];
                if matches!(operation, LeastUnsigned | GreatestUnsigned) {
                    let sign = self.constant(W64, i64::MIN);
                    keys = keys.map(|key| self.binary(XOR, key, sign));
                }
                let is_less = self.integers(Less, W64, keys[0], keys[1]);
                return match operation {
                    Least | LeastUnsigned => self.blend(is_less, left, right),
                    _ => self.blend(is_less, right, left),
                };
            }
            (Least, W16) => packed(0xea),
            (Greatest, W16) => packed(0xee),
            (LeastUnsigned, W8) => packed(0xda),
            (GreatestUnsigned, W8) => packed(0xde),
            (Least, _) => extended(0x38 + u8::from(width == W32)),
            (LeastUnsigned, _) => extended(0x3a + u8::from(width == W32)),
            (Greatest, _) => extended(0x3c + u8::from(width == W32)),
            (GreatestUnsigned, _) => extended(0x3e + u8::from(width == W32)),
            _ => unreachable!("`{}` takes no two vectors of integers", operation.name()),
        };
        self.binary(vex, left, right)
    }

    fn shift(&mut self, op: ShiftOp, width: IntWidth, vector: Source, count: Source) -> Source {
        match (op, width) {
            // The odd and the even bytes are shifted apart, as words.
            (_, W8) => {
                let (even, odd);
                if op == ShiftOp::Left {
                    let shifted = self.shift(op, W16, vector, count);
                    even = self.masked(shifted, EVEN);
                    let alone = self.masked(vector, !EVEN);
                    odd = self.shift(op, W16, alone, count);
                } else {
                    let raised = self.shift_by(ShiftOp::Left, W16, vector, 8);
                    let shifted = self.shift(op, W16, raised, count);
                    even = self.shift_by(ShiftOp::Right, W16, shifted, 8);
                    let shifted = self.shift(op, W16, vector, count);
                    odd = self.masked(shifted, !EVEN);
                }
                return self.binary(OR, even, odd);
            }
            (ShiftOp::RightSigned, W64) => {
                return self
                    .keeping_sign(vector, |this, it| this.shift(ShiftOp::Right, W64, it, count));
            }
            _ => {}
        }
        let size = by_width(width, [0, 1, 2, 3]);
        let (extension, family) = match op {
            ShiftOp::Right => (2, 0xd0),
            ShiftOp::RightSigned => (4, 0xe0),
            _ => (6, 0xf0),
        };
        if let Source::Constant(count) = count {
            let vex = Vex::packed(0x70 + size).with(u8::try_from(count).unwrap_or(u8::MAX));
            return self.define(vex, Form::Shift(extension), [in_register(vector)]);
        }
        let count = self.move_in(count);
        self.binary(Vex::packed(family + size), vector, count)
    }

    /// Makes a signed shift of 64-bit lanes from one that fills with zeros.
    fn keeping_sign(
        &mut self,
        vector: Source,
        shift: impl FnOnce(&mut Self, Source) -> Source,
    ) -> Source {
        let zero = self.constant(W64, 0);
        let sign = self.integers(VectorOperation::Less, W64, vector, zero);
        let natural = self.binary(XOR, vector, sign);
        let shifted = shift(self, natural);
        self.binary(XOR, shifted, sign)
    }

    fn shift_by(&mut self, op: ShiftOp, width: IntWidth, vector: Source, count: i64) -> Source {
        self.shift(op, width, vector, Source::Constant(count))
    }

    fn narrow(&mut self, lane: Lane, low: Source, high: Source) -> Source {
        let shuffled = match lane {
            Lane::Real(_) => {
                let [low, high] = [low, high].map(|it| self.unary(Vex::packed(0x5a), it));
                return self.binary(Vex::controlled(0x18, 1), low, high);
            }
            Lane::Int(W64) => {
                let even_lanes = Vex::single(0xc6).with(0b10_00_10_00);
                self.binary(even_lanes, low, high)
            }
            // Packing saturates, so the bits that go are cleared first.
            Lane::Int(width) => {
                let kept = self.constant(width, if width == W32 { 0xffff } else { 0xff });
                let [low, high] = [low, high].map(|it| self.binary(AND, it, kept));
                let pack = if width == W32 { Vex::extended(0x2b) } else { Vex::packed(0x67) };
                self.binary(pack, low, high)
            }
        };
        // Each half of the register has been packed by itself.
        self.permute(shuffled, 0b11_01_10_00)
    }

    fn reverse(&mut self, width: IntWidth, vector: Source) -> Source {
        match (width, self.long) {
            (W64, true) => return self.permute(vector, 0b00_01_10_11),
            (W64, false) => return self.unary(Vex::packed(0x70).with(0b01_00_11_10), vector),
            _ => {}
        }
        let bytes = width.bits() as u8 / 8;
        let order = self.table(|place| (place % 16) ^ (16 - bytes));
        let halves = self.binary(Vex::extended(0x00), vector, order);
        if self.long { self.permute(halves, 0b01_00_11_10) } else { halves }
    }

    fn any(&mut self, width: IntWidth, vector: Source) -> Source {
        let singles = Vex::single(0x50);
        let vex =
            by_width(width, [Vex::packed(0xd7), Vex::packed(0xd7), singles, Vex::packed(0x50)]);
        let op = Op::Vector(vex.long(self.long), Form::Unary);
        let signs = self.selector.define(op, Kind::Integer, [in_register(vector)]);
        let odd_bytes = Source::Constant(0xaaaa_aaaa_u32 as i32 as i64);
        self.selector.test_bits(Width::W32, signs, if width == W16 { odd_bytes } else { signs });
        self.selector.define(Op::Set(Condition::NotEqual), Kind::Integer, [])
    }

    /// `vpermq`.
    fn permute(&mut self, vector: Source, order: u8) -> Source {
        self.unary(Vex::controlled(0x00, order).wide(true), vector)
    }

    fn blend(&mut self, mask: Source, chosen: Source, otherwise: Source) -> Source {
        let operands = [in_register(otherwise), anywhere(chosen), in_register(mask)];
        self.define(Vex::controlled(0x4c, 0), Form::Blend, operands)
    }

    fn masked(&mut self, vector: Source, bits: i64) -> Source {
        let mask = self.constant(W64, bits);
        self.binary(AND, vector, mask)
    }

    fn constant(&mut self, width: IntWidth, bits: i64) -> Source {
        let word = width.unsigned(bits).wrapping_mul(u64::MAX / width.unsigned(-1));
        self.unary(Vex::extended(0x59), Source::Constant(word as i64))
    }

    /// The vector with these bytes.
    fn table(&mut self, byte_at: impl Fn(u8) -> u8) -> Source {
        let word =
            |start: u8| i64::from_le_bytes(std::array::from_fn(|it| byte_at(start + it as u8)));
        let words = [0, 8, 16, 24].map(|start| anywhere(Source::Constant(word(start))));
        self.selector.define(Op::VectorConstant, Kind::Vector, words)
    }

    fn move_in(&mut self, integer: Source) -> Source {
        self.selector.define(Op::Vector(MOVE_IN, Form::Unary), Kind::Vector, [anywhere(integer)])
    }

    fn unary(&mut self, vex: Vex, operand: Source) -> Source {
        self.define(vex, Form::Unary, [anywhere(operand)])
    }

    fn binary(&mut self, vex: Vex, left: Source, right: Source) -> Source {
        self.define(vex, Form::Binary, [in_register(left), anywhere(right)])
    }

    fn define<const N: usize>(&mut self, vex: Vex, form: Form, operands: [Operand; N]) -> Source {
        self.selector.define(Op::Vector(vex.long(self.long), form), Kind::Vector, operands)
    }
}

fn by_width<T: Copy>(width: IntWidth, choices: [T; 4]) -> T {
    choices[width.bits().ilog2() as usize - 3]
}

fn is_long(shape: Shape) -> bool {
    shape.width == VectorWidth::W256
}

fn in_register(source: Source) -> Operand {
    Operand::new(source, Role::Read)
}
