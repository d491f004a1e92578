//! The scalar instructions of x86-64-v3, whose results need not overwrite an operand.

use super::Emitter;
use crate::allocate::Location;
use crate::machine::{Map, Op, Prefix, ShiftOp, Vex, Width};
use crate::register::REAL_SCRATCH;

impl Emitter<'_> {
    /// Emits the operation, if there is such an instruction for it.
    pub(super) fn three_addresses(&mut self, op: Op, operands: &[Location]) -> bool {
        let (vex, extra, source) = match (op, operands) {
            (Op::Real { op, width }, &[left, right, ..]) => {
                let left = self.in_register(width, left, REAL_SCRATCH);
                (Vex::scalar(width, op as u8), Some(left), right)
            }
            // `rorx`.
            (
                Op::Shift { op: ShiftOp::RotateLeft, width },
                &[operand, Location::Constant(count), _],
            ) => {
                let vex = Vex::new(Prefix::Pf2, Map::M0f3a, 0xf0).wide(width == Width::W64);
                (vex.with((width.bits() - count as u32) as u8), None, operand)
            }
            // `shlx`, `shrx` and `sarx`.
            (Op::Shift { op, width }, &[operand, Location::Register(count), _]) => {
                let prefix = match op {
                    ShiftOp::Left => Prefix::P66,
                    ShiftOp::Right => Prefix::Pf2,
                    ShiftOp::RightSigned => Prefix::Pf3,
                    ShiftOp::RotateLeft => unreachable!("a rotation has a constant count"),
                };
                (Vex::new(prefix, Map::M0f38, 0xf7).wide(width == Width::W64), Some(count), operand)
            }
            _ => return false,
        };
        let (result, source) = (operands[operands.len() - 1].register(), self.place(source));
        self.assembler.vex(vex, result.number(), extra, source);
        true
    }
}
