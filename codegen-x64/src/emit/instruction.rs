//! Turns one machine IR instruction, whose operands have locations, into x86-64 instructions.
//!
//! This is where three addresses become two, and where a constant becomes an immediate, a memory
//! operand or a load of the scratch register, as the instruction allows.

use dynasmrt::dynasm;

use super::Emitter;
use crate::allocate::{Location, Roots};
use crate::assembler::{Arithmetic, Memory, Place, Reference};
use crate::machine::{BinaryOp, Block, Condition, Kind, Op, Rounding, Value, Width};
use crate::register::{ALLOCATION_POINTER, Class, RAX, RDX, REAL_SCRATCH, RSP, Register, SCRATCH};

impl<'a> Emitter<'a> {
    pub(super) fn instruction(&mut self, block: Block, index: u32, roots: Option<&'a Roots>) {
        let op = self.function.instructions[index as usize].op;
        let operands = self.locations(index);
        self.assembler.uses_vex =
            super::vector::uses_vex_after(self.function, op, self.assembler.uses_vex);
        let result = || operands[operands.len() - 1].register();

        let successors = self.function.successors(block);
        let stack_map = || roots.expect("the allocator gives every safepoint its roots");
        match op {
            _ if self.function.processor == crate::Processor::V3
                && self.three_addresses(op, operands) => {}
            Op::Receive | Op::Touch | Op::Jump | Op::Halt => {}
            Op::Copy => self.load(Width::W64, result(), operands[0]),
            Op::Binary { op, width, checked } => self.binary(op, width, checked, operands),
            Op::Unary { op, width } => {
                self.load(width, result(), operands[0]);
                self.assembler.unary(op, width, result());
            }
            Op::Shift { op, width } => {
                self.load(width, result(), operands[0]);
                let count = immediate(operands[1]).map(|count| count as u8);
                self.assembler.shift(op, width, result(), count);
            }
            Op::Extend { from, signed } => {
                let source = self.place(operands[0]);
                self.assembler.load_extended(from, signed, result(), source);
            }
            Op::Divide { width, rounding } => self.divide(width, rounding, operands[1]),
            Op::MultiplyWide { signed } => {
                let right = self.place(operands[1]);
                self.assembler.multiply_wide(signed, right);
            }

            Op::LoadAddress(width) => {
                self.assembler.load_address(width, result(), memory(operands[0]))
            }
            Op::Load(width) => self.load(width, result(), operands[0]),
            Op::Store(width) => self.store(width, memory(operands[0]), operands[1]),
            Op::StoreWithBarrier { fresh } => {
                self.write_barrier(memory(operands[0]), operands[1].register(), fresh);
                self.store(Width::W64, memory(operands[0]), operands[1]);
            }

            Op::CompareAndSwap { width, barrier } => {
                let (slot, new) = (memory(operands[0]), operands[2].register());
                if barrier {
                    self.write_barrier(slot, new, false);
                }
                self.assembler.compare_and_swap(width, slot, new);
            }

            Op::Compare(width) => self.compare(width, operands[0], operands[1]),

            Op::Test(width) => self.test(width, operands[0], operands[1]),
            Op::Set(condition) => {
                self.assembler.set_if(condition, result());
                self.assembler.load(Width::W8, result(), result().into());
            }
            Op::SetOrder => {
                self.assembler.set_if(Condition::Above, result());
                self.assembler.load(Width::W8, result(), result().into());
                self.assembler.arithmetic_immediate(
                    Arithmetic::SubtractWithBorrow,
                    Width::W64,
                    result().into(),
                    0,
                );
            }
            Op::Choose(condition) => self.choose(condition, operands[0], operands[1], result()),
            Op::Trap { condition, exception, is_shared } => {
                self.trap(condition, exception, is_shared)
            }
            Op::Mark => self.mark(),

            Op::Real { .. }
            | Op::SquareRoot(_)
            | Op::RealNegate(_)
            | Op::RealAbsolute(_)
            | Op::RealFromInteger { .. }
            | Op::RealTruncate(_)
            | Op::RealConvert { .. }
            | Op::RealCompare(_)
            | Op::RealEqual(_) => self.real(op, operands),

            Op::Vector(vex, form) => self.vector(vex, form, operands),
            Op::VectorConstant => self.vector_constant(operands),
            Op::LeaveVectors => self.assembler.clear_upper_halves(),

            Op::StringEqual => {
                self.string_equal(operands[0].register(), operands[1].register(), result())
            }
            Op::StringCompare => {
                self.string_compare(operands[0].register(), operands[1].register())
            }

            Op::HeapCheck { bytes } => self.heap_check(bytes, stack_map()),
            Op::Advance => {
                self.arithmetic(Arithmetic::Add, Width::W64, ALLOCATION_POINTER, operands[0])
            }
            Op::Call(callee) => {
                self.call(callee);
                roots.into_iter().for_each(|roots| self.safepoint(roots, 0));
            }
            Op::Branch(condition) => self.branch(condition, successors[0], successors[1]),
            Op::Table => {
                let table = *self.table_labels.entry(block.index()).or_insert_with(|| {
                    let table = self.assembler.new_label();
                    self.tables.push((table, block));
                    table
                });
                let index = self.in_register(Width::W64, operands[0], SCRATCH);
                self.assembler.jump_through_table(table, index);
            }
            Op::Invoke(callee) => self.invoke(callee, successors[1], stack_map()),
            Op::TailCall(callee) => self.tail_call(callee),
            Op::Return => dynasm!(self.assembler; .arch x64; ret),
            Op::Raise { is_new: true } => self.raise(),
            Op::Raise { is_new: false } => self.reraise(),
        }
    }

    fn binary(&mut self, op: BinaryOp, width: Width, checked: bool, operands: &[Location]) {
        let result = operands[operands.len() - 1].register();
        let [left, right] = two_address_order(op != BinaryOp::Subtract, operands);
        let op = match op {
            BinaryOp::Add => Arithmetic::Add,
            BinaryOp::Subtract => Arithmetic::Subtract,
            BinaryOp::And => Arithmetic::And,
            BinaryOp::Or => Arithmetic::Or,
            BinaryOp::Xor => Arithmetic::Xor,
            BinaryOp::Multiply => return self.multiply(width, result, left, right),
        };
        if let (Arithmetic::Add, false, Location::Register(base)) = (op, checked, left)
            && base != result
        {
            let sum = match right {
                Location::Register(index) => {
                    Some(Memory { index: Some((index, 0)), ..Memory::at(base, 0) })
                }
                _ => immediate(right).map(|displacement| Memory::at(base, displacement)),
            };
            if let Some(sum) = sum {
                return self.assembler.load_address(width, result, sum);
            }
        }
        let is_memory = matches!(left, Location::Memory(_));
        self.load(if is_memory { width } else { width.at_least_32() }, result, left);
        self.arithmetic(op, width, result, right);
    }

    fn multiply(&mut self, width: Width, result: Register, left: Location, right: Location) {
        if let Some(right) = immediate(right) {
            let left = self.in_register_or_memory(left);
            self.assembler.multiply_immediate(width, result, left, right);
        } else {
            self.load(width, result, left);
            let right = self.place(right);
            self.assembler.multiply(width, result, right);
        }
    }

    fn divide(&mut self, width: Width, rounding: Rounding, divisor: Location) {
        let (divisor, code) = (self.place(divisor), &mut self.assembler);
        match (rounding, width) {
            (Rounding::Unsigned, _) => code.clear(RDX),
            (_, Width::W64) => dynasm!(code; .arch x64; cqo),
            _ => dynasm!(code; .arch x64; cdq),
        }
        code.divide(width, rounding != Rounding::Unsigned, divisor);
        if rounding == Rounding::Down {
            // The hardware has rounded up if there is a remainder whose sign is not the divisor's.
            // That is seldom, and with a branch what follows need not wait to know.
            let done = code.new_label();
            code.load(width, SCRATCH, divisor);
            code.arithmetic(Arithmetic::Xor, width, SCRATCH, RDX.into());
            code.jump_if(Condition::GreaterOrEqual, done);
            code.test(width, RDX.into(), RDX);
            code.jump_if(Condition::Equal, done);
            code.arithmetic_immediate(Arithmetic::Subtract, width, RAX.into(), 1);
            code.arithmetic(Arithmetic::Add, width, RDX, divisor);
            code.bind(done);
        }
    }

    fn arithmetic(&mut self, op: Arithmetic, width: Width, left: Register, right: Location) {
        if let Some(right) = immediate(right) {
            self.assembler.arithmetic_immediate(op, width, left.into(), right);
        } else {
            let right = self.place(right);
            self.assembler.arithmetic(op, width, left, right);
        }
    }

    fn compare(&mut self, width: Width, left: Location, right: Location) {
        match (left, right) {
            (Location::Register(left), Location::Constant(0)) => {
                self.assembler.test(width, left.into(), left)
            }
            (
                Location::Slot(_) | Location::Memory(_),
                Location::Register(_) | Location::Constant(_),
            ) => {
                let left = self.place(left);
                self.compare_place(width, left, right);
            }
            _ => {
                let left = self.in_register(width, left, SCRATCH);
                self.arithmetic(Arithmetic::Compare, width, left, right);
            }
        }
    }

    fn compare_place(&mut self, width: Width, left: Place, right: Location) {
        if let Some(right) = immediate(right) {
            self.assembler.arithmetic_immediate(Arithmetic::Compare, width, left, right);
        } else {
            let right = self.in_register(width, right, SCRATCH);
            self.assembler.arithmetic_on(Arithmetic::Compare, width, left, right);
        }
    }

    /// Only the zero flag is meaningful afterwards, so a small mask can test fewer bits.
    fn test(&mut self, width: Width, operand: Location, mask: Location) {
        if let Some(mask) = immediate(mask) {
            let width = if u8::try_from(mask).is_ok() { Width::W8 } else { width };
            let operand = self.in_register_or_memory(operand);
            self.assembler.test_immediate(width, operand, mask);
        } else {
            let (operand, mask) = (self.in_register(width, operand, SCRATCH), self.place(mask));
            self.assembler.test(width, mask, operand);
        }
    }

    fn choose(
        &mut self,
        condition: Condition,
        otherwise: Location,
        chosen: Location,
        result: Register,
    ) {
        if chosen == Location::Register(result) && otherwise != chosen {
            return self.choose(condition.negated(), chosen, otherwise, result);
        }
        self.load_keeping_flags(Width::W64, result, otherwise);
        let chosen = self.in_register_or_memory(chosen);
        self.assembler.move_if(condition, result, chosen);
    }

    fn real(&mut self, op: Op, operands: &[Location]) {
        let result = || operands[operands.len() - 1].register();
        match op {
            Op::Real { op, width } => {
                let [left, right] = two_address_order(op.commutes(), operands);
                self.load(width, result(), left);
                let right = self.place(right);
                self.assembler.real(op, width, result(), right);
            }
            // These two work in place, or they would wait for the old contents of their result.
            Op::SquareRoot(width) => {
                self.load(Width::W64, result(), operands[0]);
                self.assembler.square_root(width, result());
            }
            Op::RealConvert { to } => {
                self.load(Width::W64, result(), operands[0]);
                let from = if to == Width::W64 { Width::W32 } else { Width::W64 };
                self.assembler.real_convert(from, result());
            }
            Op::RealNegate(width) => {
                self.load(Width::W64, result(), operands[0]);
                self.load(Width::W64, REAL_SCRATCH, Location::Constant(1 << (width.bits() - 1)));
                self.assembler.real_xor(result(), REAL_SCRATCH);
            }
            Op::RealAbsolute(width) => {
                self.load(Width::W64, result(), operands[0]);
                self.load(Width::W64, REAL_SCRATCH, Location::Constant(!(1 << (width.bits() - 1))));
                self.assembler.real_and(result(), REAL_SCRATCH);
            }
            Op::RealFromInteger { from, to } => {
                let source = self.place(operands[0]);
                self.assembler.clear(result());
                self.assembler.real_from_integer(from, to, result(), source);
            }
            Op::RealTruncate(width) => {
                let source = self.place(operands[0]);
                self.assembler.real_truncate(width, result(), source);
            }
            Op::RealCompare(width) => {
                let (left, right) =
                    (self.in_register(width, operands[0], REAL_SCRATCH), self.place(operands[1]));
                self.assembler.real_compare(width, left, right);
            }
            // The flags of `ucomisd` would need two jumps, to tell equality from a NaN.
            Op::RealEqual(width) => {
                self.load(Width::W64, REAL_SCRATCH, operands[0]);
                let right = self.place(operands[1]);
                self.assembler.real_equal_mask(width, REAL_SCRATCH, right);
                dynasm!(self.assembler; .arch x64; movd r11d, xmm15; test r11d, r11d);
            }
            _ => unreachable!("{op:?} is no operation on reals"),
        }
    }

    /// Between slots it takes the scratch register of the other class, because that of the value's
    /// own may hold part of a cycle.
    pub(super) fn copy(&mut self, kind: Kind, to: Location, from: Location) {
        match (self.place(to), from) {
            (Place::Memory(to), Location::Slot(value)) => {
                let (from, scratch) = (self.slot(value), kind.class().other().scratch());
                for offset in (0..kind.words() as i32).map(|word| 8 * word).filter(|_| from != to) {
                    let word = |slot: Memory| Memory::at(RSP, slot.displacement + offset);
                    self.assembler.load(Width::W64, scratch, word(from).into());
                    self.assembler.store(Width::W64, word(to), scratch);
                }
            }
            _ if kind == Kind::Vector => self.copy_vector(to, from),
            (Place::Register(to), _) => self.load(Width::W64, to, from),
            (Place::Memory(to), _) => self.store(Width::W64, to, from),
            (Place::Label(_), _) => unreachable!("a constant is never written"),
        }
    }

    fn slot(&self, value: Value) -> Memory {
        Memory::at(RSP, 8 * self.allocation.slot_word(value) as i32)
    }

    fn store(&mut self, width: Width, target: Memory, value: Location) {
        match (value, immediate(value)) {
            (Location::Code(function), _) => {
                self.assembler.store_reference(target, Reference::Function(function));
            }
            (Location::Constant(bits), _) if width < Width::W64 => {
                self.assembler.store_immediate(width, target, bits as i32);
            }
            (_, Some(value)) => self.assembler.store_immediate(width, target, value),
            _ => {
                let value = self.in_register(Width::W64, value, SCRATCH);
                self.assembler.store(width, target, value);
            }
        }
    }

    /// Puts at least `width` bits of `source` into `target`.
    fn load(&mut self, width: Width, target: Register, source: Location) {
        match source {
            Location::Constant(0) => self.assembler.clear(target),
            _ => self.load_keeping_flags(width, target, source),
        }
    }

    fn load_keeping_flags(&mut self, width: Width, target: Register, source: Location) {
        match source {
            Location::Register(source) if source == target => {}
            Location::Constant(bits) if target.class() == Class::General => {
                self.assembler.load_immediate(target, bits);
            }
            Location::Code(function) => {
                self.assembler.load_reference(target, Reference::Function(function))
            }
            _ => {
                let source = self.place(source);
                self.assembler.load(width, target, source);
            }
        }
    }

    pub(super) fn in_register(
        &mut self,
        width: Width,
        location: Location,
        scratch: Register,
    ) -> Register {
        if let Location::Register(register) = location {
            return register;
        }
        self.load_keeping_flags(width, scratch, location);
        scratch
    }

    fn in_register_or_memory(&mut self, location: Location) -> Place {
        match location {
            Location::Slot(_) | Location::Memory(_) => self.place(location),
            _ => self.in_register(Width::W64, location, SCRATCH).into(),
        }
    }

    /// A constant is read from the words after the function's code.
    pub(super) fn place(&mut self, location: Location) -> Place {
        match location {
            Location::Register(register) => register.into(),
            Location::Slot(value) => self.slot(value).into(),
            Location::Memory(memory) => memory.into(),
            Location::Constant(bits) => Place::Label(self.constant(bits)),
            Location::Code(_) => unreachable!("a code address is only moved or stored"),
        }
    }
}

/// The operand to put into the result's register, and the one to apply to it there.
fn two_address_order(commutes: bool, operands: &[Location]) -> [Location; 2] {
    let (left, right, result) = (operands[0], operands[1], operands[operands.len() - 1]);
    // Memory is read first, because the result may take the register of its base or its index.
    let right_first = right == result || left != result && matches!(right, Location::Memory(_));
    if commutes && right_first { [right, left] } else { [left, right] }
}

fn immediate(location: Location) -> Option<i32> {
    match location {
        Location::Constant(bits) => i32::try_from(bits).ok(),
        _ => None,
    }
}

fn memory(location: Location) -> Memory {
    match location {
        Location::Memory(memory) => memory,
        _ => unreachable!("the operand should be memory, not {location:?}"),
    }
}
