//! The fixed sequences of the runtime's contract: calls, handlers, heap checks and the barrier.

use dynasmrt::{DynasmApi, dynasm};
use flint_abi::{
    ALLOCATION_LIMIT, ALLOCATION_POINTER, ALLOCATION_REQUEST, ALLOCATION_SLACK, ARGUMENTS, Entry,
    FOREIGN_CALL, HANDLER, NURSERY_BASE, NURSERY_SPAN, STACK_BASE, Safepoint,
};

use super::Emitter;
use crate::allocate::Roots;
use crate::assembler::{Assembler, Label, Memory, Reference};
use crate::elf::FrameBase;
use crate::machine::{Block, Callee, Condition, Width};
use crate::register::{Register, SCRATCH};

/// The size of the handler record that lies below the frame during a call with a handler.
const HANDLER_WORDS: u32 = 2;

/// How far ahead of allocation the nursery is fetched, in case it is larger than the cache.
const PREFETCH_DISTANCE: i32 = 2048;

/// A call of the runtime that goes after the function's blocks, and jumps back.
pub(super) struct SlowPath<'a> {
    start: Label,
    back: Label,
    site: Option<u32>,
    height: u32,
    work: Work<'a>,
}

enum Work<'a> {
    Check {
        entry: Entry,
        bytes: u32,
        roots: &'a Roots,
    },
    Remember(Memory),
    /// The collector starts a frame at a return address, so a call of C that may call back needs one of
    /// its own. This path is a subroutine.
    CallC(Callee),
}

impl<'a> Emitter<'a> {
    pub(super) fn call(&mut self, callee: Callee) {
        let code = &mut self.assembler;
        match callee {
            Callee::Function(function) => code.call_function(function),
            Callee::Closure => dynasm!(code; .arch x64; call QWORD [rbp]),
            Callee::Runtime(entry @ Entry::TraceException) => {
                dynasm!(code; .arch x64; mov r11, [rsp - 8]; call QWORD [entry.address() as i32]);
            }
            Callee::Runtime(entry) | Callee::Blocking(entry) => {
                dynasm!(code; .arch x64; call QWORD [entry.address() as i32]);
            }
            Callee::Outside { word, stack_words, reals, lent } => {
                if let Some(word) = word {
                    dynasm!(code; .arch x64; mov r10, [word.get() as i32]);
                }
                code.load_immediate(SCRATCH, i64::from(stack_words) | i64::from(lent) << 16);
                dynasm!(code; .arch x64; mov eax, reals.into());
                self.call(Callee::Runtime(Entry::CallOutside));
            }
            Callee::Foreign { calls_back: true, .. } => {
                let start = code.new_label();
                code.call_label(start);
                // To a debugger the subroutine is a part of this frame.
                let (site, height, back) = (self.site(), self.height + 8, start);
                self.slow_paths.push(SlowPath {
                    start,
                    back,
                    site,
                    height,
                    work: Work::CallC(callee),
                });
            }
            Callee::Foreign { .. } => self.call_c(callee),
        }
    }

    fn call_c(&mut self, callee: Callee) {
        let Callee::Foreign { word, stack_words, reals, .. } = callee else {
            unreachable!("{callee:?} is no C function")
        };
        dynasm!(self.assembler; .arch x64; mov rbx, rsp);
        self.note_frame_base(FrameBase::SavedStackPointer);
        let code = &mut self.assembler;
        dynasm!(code; .arch x64; and rsp, BYTE -16);
        if stack_words % 2 == 1 {
            dynasm!(code; .arch x64; push rax);
        }
        for argument in (0..u32::from(stack_words)).rev() {
            own!(code; push QWORD [(ARGUMENTS + 8 * argument) as i32]);
        }
        dynasm!(code; .arch x64; mov eax, reals.into());
        match word {
            Some(word) => dynasm!(code; .arch x64; call QWORD [word.get() as i32]),
            None => dynasm!(code; .arch x64; call r10),
        }
        dynasm!(code; .arch x64; mov rsp, rbx);
        self.note_frame_base(FrameBase::StackPointer);
    }

    pub(super) fn tail_call(&mut self, callee: Callee) {
        match callee {
            Callee::Function(function) => self.assembler.jump_to_function(function),
            Callee::Closure => dynasm!(self.assembler; .arch x64; jmp QWORD [rbp]),
            _ => unreachable!("only SML functions are tail-called"),
        }
    }

    /// A handler is installed for one call only. Every other raise under it is a jump, so no other
    /// code has to know which handler is current.
    pub(super) fn invoke(&mut self, callee: Callee, handler: Block, roots: &Roots) {
        self.assembler.push_reference(Reference::Label(self.labels[handler.index()]));
        self.set_height(self.height + 8);
        own!(self.assembler; push QWORD [HANDLER as i32]);
        self.set_height(self.height + 8);
        dynasm!(self.assembler; .arch x64; mov r11, rsp);
        own!(self.assembler; sub r11, [STACK_BASE as i32]);
        own!(self.assembler; mov [HANDLER as i32], r11);
        self.call(callee);
        self.safepoint(roots, HANDLER_WORDS);
        self.pop_handler();
    }

    /// The start of a handler.
    pub(super) fn land(&mut self) {
        self.height += 8 * HANDLER_WORDS;
        self.note_frame_base(FrameBase::HandlerRecord);
        dynasm!(self.assembler; .arch x64; mov rsp, r11);
        self.pop_handler();
    }

    fn pop_handler(&mut self) {
        dynasm!(self.assembler; .arch x64; pop r11);
        self.set_height(self.height - 8);
        own!(self.assembler; mov [HANDLER as i32], r11);
        dynasm!(self.assembler; .arch x64; pop r11);
        self.set_height(self.height - 8);
    }

    /// Records the stack map of the call that was just emitted, made with `pushed` words below the
    /// frame.
    pub(super) fn safepoint(&mut self, roots: &Roots, pushed: u32) {
        let mut slots: Vec<_> =
            self.allocation.root_words(roots).map(|word| word + pushed).collect();
        slots.sort_unstable();
        let frame_words = pushed + if roots.framed { self.allocation.frame_words } else { 0 };
        let registers = roots.registers.general_bits();
        let resident = roots.resident.clone();
        let safepoint = Safepoint { return_address: 0, frame_words, slots, resident, registers };
        self.safepoints.push((self.assembler.here(), roots.instruction, safepoint));
    }

    pub(super) fn heap_check(&mut self, bytes: u32, roots: &'a Roots) {
        let (site, height) = (self.site(), self.height);
        let code = &mut self.assembler;
        if bytes > ALLOCATION_SLACK {
            let excess = (bytes - ALLOCATION_SLACK) as i32;
            dynasm!(code; .arch x64; lea r11, [r15 + excess]);
            own!(code; cmp r11, [ALLOCATION_LIMIT as i32]);
        } else {
            own!(code; cmp r15, [ALLOCATION_LIMIT as i32]);
        }
        let slow = code.new_label();
        code.jump_if(Condition::Above, slow);
        let entry = match bytes {
            0 if code.uses_vex => Entry::PollWithVectors,
            0 => Entry::Poll,
            _ => Entry::Collect,
        };
        let work = Work::Check { entry, bytes, roots };
        self.slow_paths.push(SlowPath { start: slow, back: code.here(), site, height, work });
        if entry == Entry::Collect {
            dynasm!(code; .arch x64; prefetcht0 [r15 + PREFETCH_DISTANCE]);
        }
    }

    /// Calls the runtime only for a young value that goes into an older object. A static slot is
    /// always older, but it has been remembered already if what it holds now is young.
    pub(super) fn write_barrier(&mut self, slot: Memory, value: Register, fresh: bool) {
        let code = &mut self.assembler;
        let [slow, back] = [(); 2].map(|()| code.new_label());
        let is_old = |code: &mut Assembler, pointer| {
            code.load_address(Width::W64, SCRATCH, Memory::at(pointer, -(NURSERY_BASE as i32)));
            dynasm!(code; .arch x64; cmp r11, NURSERY_SPAN as i32);
            Condition::AboveOrEqual
        };
        if !fresh {
            let is_old = is_old(code, value);
            code.jump_if(is_old, back);
        }
        let is_unknown = match slot.base {
            Some(object) => is_old(code, object),
            None => {
                code.load(Width::W64, SCRATCH, slot.into());
                dynasm!(code; .arch x64; and r11, 1 - NURSERY_SPAN as i32; cmp r11, NURSERY_BASE as i32);
                Condition::NotEqual
            }
        };
        code.jump_if(is_unknown, slow);
        code.bind(back);
        self.slow_paths.push(SlowPath {
            start: slow,
            back,
            site: self.site(),
            height: self.height,
            work: Work::Remember(slot),
        });
    }

    pub(super) fn slow_paths(&mut self) {
        for SlowPath { start, back, site, height, work } in std::mem::take(&mut self.slow_paths) {
            site.into_iter().for_each(|site| self.note_site(site));
            self.set_height(height);
            self.assembler.bind(start);
            match work {
                Work::Check { entry, bytes, roots } => {
                    if bytes > ALLOCATION_SLACK {
                        own!(self.assembler; mov QWORD [ALLOCATION_REQUEST as i32], bytes as i32);
                    }
                    self.call(Callee::Runtime(entry));
                    self.safepoint(roots, 0);
                }
                Work::Remember(slot) => {
                    self.assembler.load_address(Width::W64, SCRATCH, slot);
                    self.call(Callee::Runtime(Entry::Remember));
                }
                Work::CallC(callee) => {
                    dynasm!(self.assembler; .arch x64; mov [FOREIGN_CALL as i32], rsp; mov [ALLOCATION_POINTER as i32], r15);
                    self.call_c(callee);
                    dynasm!(self.assembler; .arch x64; mov QWORD [FOREIGN_CALL as i32], 0; mov r15, [ALLOCATION_POINTER as i32]; ret);
                    continue;
                }
            }
            self.assembler.jump(back);
        }
    }
}

/// The code of a function that C can call, which the closure at this address answers.
pub(crate) fn exported_function(closure: u32) -> Vec<u8> {
    let mut code = Assembler::default();
    code.load_immediate(SCRATCH, closure.into());
    dynasm!(code; .arch x64; jmp QWORD [Entry::Callback.address() as i32]);
    code.finish().bytes
}
