//! Raises, traps, and the marks that say where an exception starts.
//!
//! A trap is one conditional jump. The checks of a function share the code that raises, and each
//! gets there by a call of its own, whose return address is the point of its mark.

use dynasmrt::{DynasmApi, dynasm};
use flint_abi::{HANDLER, RAISED_AT, RAISED_FROM, STACK_BASE};

use super::Emitter;
use crate::assembler::{Label, Memory, Reference};
use crate::machine::Condition;
use crate::register::RAX;

/// What is yet to be emitted for a function's traps.
#[derive(Default)]
pub(super) struct Traps {
    own: Vec<Trap>,
    /// The shared code for each static exception.
    shared: Vec<(u32, Label)>,
}

struct Trap {
    start: Label,
    site: Option<u32>,
    height: u32,
    exception: u32,
    is_shared: bool,
}

impl Emitter<'_> {
    pub(super) fn raise(&mut self) {
        if self.marks_raises {
            self.mark();
        }
        self.reraise();
    }

    pub(super) fn reraise(&mut self) {
        own!(self.assembler; mov r11, [HANDLER as i32]);
        own!(self.assembler; add r11, [STACK_BASE as i32]);
        dynasm!(self.assembler; .arch x64; jmp QWORD [r11 + 8]);
    }

    pub(super) fn mark(&mut self) {
        own!(self.assembler; mov [RAISED_FROM as i32], rsp);
        let point = self.point();
        let variable = Memory { base: None, index: None, displacement: RAISED_AT as i32 };
        self.assembler.store_reference(variable, Reference::Label(point));
    }

    pub(super) fn trap(&mut self, condition: Condition, exception: u32, is_shared: bool) {
        let start = if self.marks_raises {
            let (start, site, height) = (self.assembler.new_label(), self.site(), self.height);
            self.traps.own.push(Trap { start, site, height, exception, is_shared });
            start
        } else {
            self.shared_trap(exception)
        };
        self.assembler.jump_if(condition, start);
    }

    /// Comes after all the function's other code.
    pub(super) fn trap_code(&mut self) {
        for Trap { start, site, height, exception, is_shared } in
            std::mem::take(&mut self.traps.own)
        {
            site.into_iter().for_each(|site| self.note_site(site));
            self.set_height(height);
            self.assembler.bind(start);
            if is_shared {
                let shared = self.shared_trap(exception);
                self.assembler.call_label(shared);
                self.point();
            } else {
                self.assembler.load_immediate(RAX, exception.into());
                self.raise();
            }
        }

        let Some((&last, others)) = self.traps.shared.split_last() else { return };
        self.return_slots.note(&mut self.assembler, None);
        let raise = self.assembler.new_label();
        for &(exception, label) in others.iter().chain([&last]) {
            self.assembler.bind(label);
            self.assembler.load_immediate(RAX, exception.into());
            if label != last.1 {
                self.assembler.jump(raise);
            }
        }
        self.assembler.bind(raise);
        if self.marks_raises {
            own!(self.assembler; pop QWORD [RAISED_AT as i32]);
            own!(self.assembler; mov [RAISED_FROM as i32], rsp);
        }
        self.reraise();
    }

    fn shared_trap(&mut self, exception: u32) -> Label {
        // Most functions have two or three. Looking back no further keeps the search constant.
        let known = self.traps.shared.iter().rev().take(8).find(|&&(other, _)| other == exception);
        known.map(|&(_, label)| label).unwrap_or_else(|| {
            let label = self.assembler.new_label();
            self.traps.shared.push((exception, label));
            label
        })
    }

    /// Makes this address the point of a mark.
    fn point(&mut self) -> Label {
        let point = self.assembler.here();
        self.marks.push((point, self.height / 8));
        point
    }
}
