//! The VEX encoding.

use super::{Assembler, Place};
use crate::machine::{Map, Vex, Width};
use crate::register::Register;

impl Assembler {
    /// `field` goes into the middle of the ModRM byte, and `extra` into `VEX.vvvv`.
    pub(crate) fn vex(&mut self, vex: Vex, field: u8, extra: Option<Register>, place: Place) {
        self.choose_segment(place);
        let high_bits = place.high_bits(field);
        let last = (!extra.map_or(0, Register::number) & 15) << 3
            | u8::from(vex.long) << 2
            | vex.prefix as u8;
        if vex.map == Map::M0f && !vex.wide && high_bits & 3 == 0 {
            self.extend([0xc5, !high_bits >> 2 << 7 | last, vex.opcode]);
        } else {
            let first = !high_bits << 5 | vex.map as u8;
            self.extend([0xc4, first, u8::from(vex.wide) << 7 | last, vex.opcode]);
        }
        self.operands(field, place);
        if let Some(immediate) = vex.immediate {
            self.immediate(Width::W8, immediate.into());
        }
    }

    /// `vzeroupper`.
    pub(crate) fn clear_upper_halves(&mut self) {
        self.extend([0xc5, 0xf8, 0x77]);
    }
}
