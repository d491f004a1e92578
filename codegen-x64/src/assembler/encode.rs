//! The shortest encodings of the instructions whose registers are chosen at run time.

use dynasmrt::DynasmApi;
use flint_abi::PER_WORKER;

use super::{Assembler, Label, Reference};
use crate::machine::{Condition, RealOp, ShiftOp, UnaryOp, Vex, Width};
use crate::register::{Class, RBP, RSP, Register};

/// `[base + (index << shift) + displacement]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Memory {
    pub(crate) base: Option<Register>,
    pub(crate) index: Option<(Register, u8)>,
    pub(crate) displacement: i32,
}

impl Memory {
    pub(crate) fn at(base: Register, displacement: i32) -> Self {
        Self { base: Some(base), index: None, displacement }
    }
}

/// The operand that an instruction's ModRM byte describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Register(Register),
    Memory(Memory),
    /// The memory at a label.
    Label(Label),
}

impl Place {
    /// The fourth bits of the numbers of `field`, the index and the base, as a prefix holds them.
    pub(super) fn high_bits(self, field: u8) -> u8 {
        let (base, index) = match self {
            Self::Register(register) => (Some(register), None),
            Self::Memory(memory) => (memory.base, memory.index.map(|(index, _)| index)),
            Self::Label(_) => (None, None),
        };
        let high = |register: Option<Register>| register.map_or(0, |r| r.number() >> 3);
        field >> 3 << 2 | high(index) << 1 | high(base)
    }
}

impl From<Register> for Place {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

impl From<Memory> for Place {
    fn from(memory: Memory) -> Self {
        Self::Memory(memory)
    }
}

/// The operations that share one family of encodings, numbered as it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add = 0,
    Or = 1,
    SubtractWithBorrow = 3,
    And = 4,
    Subtract = 5,
    Xor = 6,
    Compare = 7,
}

/// The middle field of a ModRM byte.
#[derive(Clone, Copy)]
enum Field {
    Register(Register),
    /// More bits of the opcode.
    Extension(u8),
}

const GS: u8 = 0x65;
const LOCK: u8 = 0xf0;
const REX: u8 = 0x40;
const REX_WIDE: u8 = REX | 8;

impl Assembler {
    /// `op left, right`.
    pub(crate) fn arithmetic(
        &mut self,
        op: Arithmetic,
        width: Width,
        left: Register,
        right: Place,
    ) {
        self.sized(width, (op as u8) << 3 | 3, Field::Register(left), right);
    }

    /// `op left, right`, where it is the left that may be memory.
    pub(crate) fn arithmetic_on(
        &mut self,
        op: Arithmetic,
        width: Width,
        left: Place,
        right: Register,
    ) {
        self.sized(width, (op as u8) << 3 | 1, Field::Register(right), left);
    }

    pub(crate) fn arithmetic_immediate(
        &mut self,
        op: Arithmetic,
        width: Width,
        left: Place,
        right: i32,
    ) {
        let short = width != Width::W8 && i8::try_from(right).is_ok();
        self.sized(width, if short { 0x83 } else { 0x81 }, Field::Extension(op as u8), left);
        self.immediate(if short { Width::W8 } else { width }, right);
    }

    pub(crate) fn test(&mut self, width: Width, left: Place, right: Register) {
        self.sized(width, 0x85, Field::Register(right), left);
    }

    pub(crate) fn test_immediate(&mut self, width: Width, left: Place, mask: i32) {
        self.sized(width, 0xf7, Field::Extension(0), left);
        self.immediate(width, mask);
    }

    pub(crate) fn multiply(&mut self, width: Width, left: Register, right: Place) {
        self.integer(width, &[0x0f, 0xaf], Field::Register(left), right);
    }

    pub(crate) fn multiply_immediate(
        &mut self,
        width: Width,
        result: Register,
        left: Place,
        right: i32,
    ) {
        let short = i8::try_from(right).is_ok();
        self.integer(width, &[if short { 0x6b } else { 0x69 }], Field::Register(result), left);
        self.immediate(if short { Width::W8 } else { width }, right);
    }

    /// Multiplies `rax` into `rdx:rax`.
    pub(crate) fn multiply_wide(&mut self, signed: bool, right: Place) {
        self.sized(Width::W64, 0xf7, Field::Extension(4 + u8::from(signed)), right);
    }

    /// Divides `rdx:rax`.
    pub(crate) fn divide(&mut self, width: Width, signed: bool, divisor: Place) {
        self.sized(width, 0xf7, Field::Extension(6 + u8::from(signed)), divisor);
    }

    pub(crate) fn unary(&mut self, op: UnaryOp, width: Width, operand: Register) {
        self.sized(width, 0xf7, Field::Extension(op as u8), operand.into());
    }

    /// Shifts by `count`, or by `cl` if there is none.
    pub(crate) fn shift(
        &mut self,
        op: ShiftOp,
        width: Width,
        operand: Register,
        count: Option<u8>,
    ) {
        let opcode = match count {
            None => 0xd3,
            Some(1) => 0xd1,
            Some(_) => 0xc1,
        };
        self.sized(width, opcode, Field::Extension(op as u8), operand.into());
        self.extend(count.filter(|&count| count != 1));
    }

    pub(crate) fn load_address(&mut self, width: Width, result: Register, address: Memory) {
        self.integer(width, &[0x8d], Field::Register(result), address.into());
    }

    /// Reads so many bits into a general register, and extends them to 64.
    pub(crate) fn load_extended(
        &mut self,
        from: Width,
        signed: bool,
        result: Register,
        source: Place,
    ) {
        let opcode: &[u8] = match (from, signed) {
            (Width::W8, false) => &[0x0f, 0xb6],
            (Width::W16, false) => &[0x0f, 0xb7],
            (Width::W8, true) => &[0x0f, 0xbe],
            (Width::W16, true) => &[0x0f, 0xbf],
            (Width::W32, true) => &[0x63],
            (Width::W32, false) | (Width::W64, _) => &[0x8b],
        };
        let wide = if signed || from == Width::W64 { REX_WIDE } else { 0 };
        let rex = wide | if from == Width::W8 { byte_prefix(source) } else { 0 };
        self.encode(None, rex, opcode, Field::Register(result), source);
    }

    /// Copies so many bits into a register of either class, from one of either class or from memory.
    pub(crate) fn load(&mut self, width: Width, result: Register, source: Place) {
        match (result.class(), source) {
            (Class::General, Place::Register(real)) if real.class() == Class::Real => {
                self.sse(Vex::packed(0x7e).wide(true), real, None, result.into());
            }
            (Class::General, _) => self.load_extended(width, false, result, source),
            // `movaps`, because `movsd` would wait for the old upper half.
            (Class::Real, Place::Register(real)) if real.class() == Class::Real => {
                self.sse(Vex::single(0x28), result, None, source);
            }
            (Class::Real, Place::Register(_)) => {
                self.sse(Vex::packed(0x6e).wide(true), result, None, source);
            }
            (Class::Real, _) => self.sse(Vex::scalar(width, 0x10), result, None, source),
        }
    }

    /// Loads a general register. It keeps the flags.
    pub(crate) fn load_immediate(&mut self, result: Register, value: i64) {
        if let Ok(value) = u32::try_from(value) {
            self.load_opcode(0, result);
            self.push_u32(value);
        } else if let Ok(value) = i32::try_from(value) {
            self.sized(Width::W64, 0xc7, Field::Extension(0), result.into());
            self.push_i32(value);
        } else {
            self.load_opcode(REX_WIDE, result);
            self.push_i64(value);
        }
    }

    pub(crate) fn load_reference(&mut self, result: Register, reference: Reference) {
        self.load_opcode(0, result);
        self.reference(reference);
    }

    /// Clears a register of either class. For a general one, it changes the flags.
    pub(crate) fn clear(&mut self, register: Register) {
        match register.class() {
            Class::General => {
                self.arithmetic(Arithmetic::Xor, Width::W32, register, register.into())
            }
            Class::Real => self.real_xor(register, register),
        }
    }

    pub(crate) fn store(&mut self, width: Width, target: Memory, value: Register) {
        match value.class() {
            Class::General => self.sized(width, 0x89, Field::Register(value), target.into()),
            Class::Real => self.sse(Vex::scalar(width, 0x11), value, None, target.into()),
        }
    }

    pub(crate) fn store_immediate(&mut self, width: Width, target: Memory, value: i32) {
        self.sized(width, 0xc7, Field::Extension(0), target.into());
        self.immediate(width, value);
    }

    pub(crate) fn store_reference(&mut self, target: Memory, reference: Reference) {
        self.sized(Width::W64, 0xc7, Field::Extension(0), target.into());
        self.reference(reference);
    }

    /// Sets the low byte of `result`.
    pub(crate) fn set_if(&mut self, condition: Condition, result: Register) {
        let opcode = [0x0f, 0x90 + condition as u8];
        self.encode(None, byte_prefix(result.into()), &opcode, Field::Extension(0), result.into());
    }

    pub(crate) fn move_if(&mut self, condition: Condition, result: Register, source: Place) {
        self.integer(Width::W64, &[0x0f, 0x40 + condition as u8], Field::Register(result), source);
    }

    pub(crate) fn call_function(&mut self, function: u32) {
        self.push(0xe8);
        self.reference(Reference::RelativeFunction(function));
    }

    pub(crate) fn call_label(&mut self, label: Label) {
        self.push(0xe8);
        self.reference(Reference::RelativeLabel { label, trailing: 0 });
    }

    pub(crate) fn jump_to_function(&mut self, function: u32) {
        self.push(0xe9);
        self.reference(Reference::RelativeFunction(function));
    }

    /// `jmp [table + 8 * index]`.
    pub(crate) fn jump_through_table(&mut self, table: Label, index: Register) {
        let entry = Memory { base: None, index: Some((index, 3)), displacement: 0 };
        self.integer(Width::W32, &[0xff], Field::Extension(4), entry.into());
        self.bytes.truncate(self.bytes.len() - 4);
        self.reference(Reference::Label(table));
    }

    pub(crate) fn push_reference(&mut self, reference: Reference) {
        self.push(0x68);
        self.reference(reference);
    }

    pub(crate) fn real(&mut self, op: RealOp, width: Width, left: Register, right: Place) {
        self.update(Vex::scalar(width, op as u8), left, right);
    }

    pub(crate) fn square_root(&mut self, width: Width, operand: Register) {
        self.update(Vex::scalar(width, 0x51), operand, operand.into());
    }

    /// Converts in place to the other width.
    pub(crate) fn real_convert(&mut self, from: Width, operand: Register) {
        self.update(Vex::scalar(from, 0x5a), operand, operand.into());
    }

    pub(crate) fn real_from_integer(
        &mut self,
        from: Width,
        to: Width,
        result: Register,
        source: Place,
    ) {
        self.update(Vex::scalar(to, 0x2a).wide(from == Width::W64), result, source);
    }

    pub(crate) fn real_truncate(&mut self, width: Width, result: Register, source: Place) {
        self.sse(Vex::scalar(width, 0x2c).wide(true), result, None, source);
    }

    pub(crate) fn real_compare(&mut self, width: Width, left: Register, right: Place) {
        let vex = if width == Width::W64 { Vex::packed(0x2e) } else { Vex::single(0x2e) };
        self.sse(vex, left, None, right);
    }

    /// Sets all bits of `left` if it equals `right`, and clears them if not.
    pub(crate) fn real_equal_mask(&mut self, width: Width, left: Register, right: Place) {
        self.update(Vex::scalar(width, 0xc2), left, right);
        self.immediate(Width::W8, 0);
    }

    pub(crate) fn real_and(&mut self, left: Register, right: Register) {
        self.update(Vex::single(0x54), left, right.into());
    }

    pub(crate) fn real_xor(&mut self, left: Register, right: Register) {
        self.update(Vex::single(0x57), left, right.into());
    }

    /// An instruction of SSE2 that reads its result's register.
    fn update(&mut self, vex: Vex, register: Register, place: Place) {
        self.sse(vex, register, Some(register), place);
    }

    /// An instruction of SSE2, in either encoding. `kept` is the operand that only VEX spells out.
    fn sse(&mut self, vex: Vex, register: Register, kept: Option<Register>, place: Place) {
        if self.uses_vex {
            return self.vex(vex, register.number(), kept, place);
        }
        let prefix = [None, Some(0x66), Some(0xf3), Some(0xf2)][vex.prefix as usize];
        let rex = if vex.wide { REX_WIDE } else { 0 };
        self.encode(prefix, rex, &[0x0f, vex.opcode], Field::Register(register), place);
    }

    /// An instruction whose byte form has the opcode before `opcode`.
    fn sized(&mut self, width: Width, opcode: u8, field: Field, place: Place) {
        if width != Width::W8 {
            return self.integer(width, &[opcode], field, place);
        }
        let rex = match field {
            Field::Register(register) => byte_prefix(register.into()) | byte_prefix(place),
            Field::Extension(_) => byte_prefix(place),
        };
        self.encode(None, rex, &[opcode - 1], field, place);
    }

    fn integer(&mut self, width: Width, opcode: &[u8], field: Field, place: Place) {
        let prefix = (width == Width::W16).then_some(0x66);
        self.encode(prefix, if width == Width::W64 { REX_WIDE } else { 0 }, opcode, field, place);
    }

    fn load_opcode(&mut self, rex: u8, result: Register) {
        self.rex(rex, result.number() >> 3);
        self.push(0xb8 + (result.number() & 7));
    }

    pub(super) fn immediate(&mut self, width: Width, value: i32) {
        let bytes = width.bytes().min(4);
        // A distance to a label counts from the end of the instruction, which has just moved.
        if let Some((at, Reference::RelativeLabel { trailing, .. })) = self.references.last_mut()
            && at.bytes as usize + 4 == self.bytes.len()
        {
            *trailing = bytes as u8;
        }
        self.extend(&value.to_le_bytes()[..bytes as usize]);
    }

    fn rex(&mut self, rex: u8, high_bits: u8) {
        if rex | high_bits != 0 {
            self.push(REX | rex | high_bits);
        }
    }

    fn encode(&mut self, prefix: Option<u8>, rex: u8, opcode: &[u8], field: Field, place: Place) {
        let field = match field {
            Field::Register(register) => register.number(),
            Field::Extension(bits) => bits,
        };
        self.choose_segment(place);
        self.extend(prefix);
        self.rex(rex, place.high_bits(field));
        self.extend(opcode);
        self.operands(field, place);
    }

    /// Makes the next instruction use this worker's own copy of its address.
    pub(crate) fn per_worker(&mut self) -> &mut Self {
        self.extend(self.has_workers.then_some(GS));
        self
    }

    pub(super) fn choose_segment(&mut self, place: Place) {
        if let Place::Memory(Memory { base: None, index: None, displacement }) = place
            && PER_WORKER.contains(&(displacement as u32))
        {
            self.per_worker();
        }
    }

    /// `lock cmpxchg memory, new`, which compares with `rax` and leaves there what it found.
    pub(crate) fn compare_and_swap(&mut self, width: Width, memory: Memory, new: Register) {
        self.push(LOCK);
        let (field, place) = (Field::Register(new), memory.into());
        match width {
            Width::W8 => self.encode(None, byte_prefix(new.into()), &[0x0f, 0xb0], field, place),
            _ => self.integer(width, &[0x0f, 0xb1], field, place),
        }
    }

    /// The ModRM byte, and what it announces.
    pub(super) fn operands(&mut self, field: u8, place: Place) {
        match place {
            Place::Register(register) => self.push(octal(3, field, register.number())),
            Place::Memory(memory) => self.address(field, memory),
            Place::Label(label) => {
                self.push(octal(0, field, RBP.number()));
                self.reference(Reference::RelativeLabel { label, trailing: 0 });
            }
        }
    }

    /// In a ModRM byte, the number of `rsp` announces a SIB byte, and in that it means no index. The
    /// number of `rbp` with no displacement means no base.
    fn address(&mut self, field: u8, Memory { base, index, displacement }: Memory) {
        let base_bits = base.unwrap_or(RBP).number() & 7;
        let (mode, displacement_bytes) = match base {
            None => (0, 4),
            Some(_) if displacement == 0 && base_bits != RBP.number() => (0, 0),
            Some(_) if i8::try_from(displacement).is_ok() => (1, 1),
            Some(_) => (2, 4),
        };
        if index.is_some() || base.is_none() || base_bits == RSP.number() {
            let (index, shift) = index.unwrap_or((RSP, 0));
            self.extend([
                octal(mode, field, RSP.number()),
                octal(shift, index.number(), base_bits),
            ]);
        } else {
            self.push(octal(mode, field, base_bits));
        }
        self.extend(&displacement.to_le_bytes()[..displacement_bytes]);
    }
}

/// A ModRM or SIB byte.
fn octal(high: u8, middle: u8, low: u8) -> u8 {
    high << 6 | (middle & 7) << 3 | low & 7
}

/// Without a REX prefix, the byte registers 4 to 7 would be `ah` to `bh`.
fn byte_prefix(place: Place) -> u8 {
    match place {
        Place::Register(register) if register.number() >= 4 => REX,
        _ => 0,
    }
}
