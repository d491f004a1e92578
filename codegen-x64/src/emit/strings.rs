//! Comparisons of strings, a word at a time and with no call, since most strings are short.
//!
//! A string has its length at offset 0 and its bytes from offset 8. The padding after them is
//! arbitrary.

use dynasmrt::{DynasmApi, dynasm};

use super::Emitter;
use crate::assembler::{Arithmetic, Memory, Place};
use crate::machine::{Condition, Width};
use crate::register::{RAX, RDX, Register, SCRATCH};

impl Emitter<'_> {
    /// Compares from the end. The last word that is read may start inside the length, which is known
    /// to be equal by then, so nothing needs a mask.
    pub(super) fn string_equal(&mut self, left: Register, right: Register, rest: Register) {
        let code = &mut self.assembler;
        let done = code.new_label();
        code.load(Width::W64, rest, length(left));
        code.arithmetic(Arithmetic::Compare, Width::W64, rest, length(right));
        code.jump_if(Condition::NotEqual, done);

        let next = code.here();
        code.load(Width::W64, SCRATCH, indexed(left, rest, 0));
        code.arithmetic(Arithmetic::Compare, Width::W64, SCRATCH, indexed(right, rest, 0));
        code.jump_if(Condition::NotEqual, done);
        code.arithmetic_immediate(Arithmetic::Subtract, Width::W64, rest.into(), 8);
        code.jump_if(Condition::Above, next);
        code.clear(rest);
        code.bind(done);
    }

    /// Finds the first byte that differs. If that is past the shorter string, the lengths decide.
    pub(super) fn string_compare(&mut self, left: Register, right: Register) {
        let (position, shorter) = (RAX, RDX);
        let code = &mut self.assembler;
        let [by_length, done] = [(); 2].map(|()| code.new_label());
        code.load(Width::W64, shorter, length(left));
        code.arithmetic(Arithmetic::Compare, Width::W64, shorter, length(right));
        code.move_if(Condition::Above, shorter, length(right));
        dynasm!(code; .arch x64; mov rax, -8);

        let next = code.here();
        dynasm!(code; .arch x64; add rax, BYTE 8; cmp rax, rdx);
        code.jump_if(Condition::AboveOrEqual, by_length);
        code.load(Width::W64, SCRATCH, indexed(left, position, 8));
        code.arithmetic(Arithmetic::Xor, Width::W64, SCRATCH, indexed(right, position, 8));
        code.jump_if(Condition::Equal, next);
        dynasm!(code; .arch x64; bsf r11, r11; shr r11d, 3; add rax, r11; cmp rax, rdx);
        code.jump_if(Condition::AboveOrEqual, by_length);
        code.load(Width::W8, SCRATCH, indexed(left, position, 8));
        code.arithmetic(Arithmetic::Compare, Width::W8, SCRATCH, indexed(right, position, 8));
        code.jump(done);

        code.bind(by_length);
        code.load(Width::W64, SCRATCH, length(left));
        code.arithmetic(Arithmetic::Compare, Width::W64, SCRATCH, length(right));
        code.bind(done);
    }
}

fn length(string: Register) -> Place {
    Memory::at(string, 0).into()
}

fn indexed(string: Register, index: Register, displacement: i32) -> Place {
    Memory { index: Some((index, 0)), ..Memory::at(string, displacement) }.into()
}
