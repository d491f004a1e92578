//! The machine code between the program and the runtime's Rust, and the state block that lists it.
//!
//! The runtime runs on the program's stack, below its newest frame, so entering it costs only the
//! alignment of `rsp`.

use core::arch::{global_asm, naked_asm};
use core::mem::offset_of;

use flint_abi::{BARRIER_STRIPE, NURSERY_BASE, NURSERY_SPAN, State, for_each_entry};

use super::{frames, heap, integer, output, real, segments, sequence, signals, system};

/// The address of a field of the state block.
macro_rules! field {
    ($name:ident) => {
        flint_abi::STATE as usize + core::mem::offset_of!(flint_abi::State, $name)
    };
}
pub(super) use field;

/// Calls `$target` with every register saved in the state block, and restores all but `r15`.
macro_rules! call_preserving_registers {
    ($target:path) => {
        naked_asm!(
            ".set position, 0",
            ".irp name, rax,rcx,rdx,rbx,rsp,rbp,rsi,rdi,r8,r9,r10,r11,r12,r13,r14",
            "mov [{registers} + position], \\name",
            ".set position, position + 8",
            ".endr",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15",
            "movsd qword ptr [{reals} + 8 * \\n], xmm\\n",
            ".endr",
            "mov [{allocation_pointer}], r15",
            "mov [{stack_pointer}], rsp",
            "and rsp, -16",
            "call {target}",
            "mov r15, [{allocation_pointer}]",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15",
            "movsd xmm\\n, qword ptr [{reals} + 8 * \\n]",
            ".endr",
            ".set position, 0",
            ".irp name, rax,rcx,rdx,rbx,rsp,rbp,rsi,rdi,r8,r9,r10,r11,r12,r13,r14",
            "mov \\name, [{registers} + position]",
            ".set position, position + 8",
            ".endr",
            "ret",
            registers = const field!(registers),
            reals = const field!(real_registers),
            allocation_pointer = const field!(allocation_pointer),
            stack_pointer = const field!(stack_pointer),
            target = sym $target,
        )
    };
}

/// The body of the trampoline for one convention.
macro_rules! trampoline {
    (HeapCheck, $target:path) => {
        call_preserving_registers!($target)
    };
    (Barrier, $overflow:path) => {{
        #[unsafe(naked)]
        unsafe extern "C" fn overflow() {
            call_preserving_registers!($overflow)
        }
        naked_asm!(
            // A young object is scanned anyway if it survives.
            "sub r11, {nursery}",
            "cmp r11, {span}",
            "jb 3f",
            "push rax",
            // A slot that holds a young pointer has been remembered already.
            "mov rax, [r11 + {nursery}]",
            "and rax, 1 - {span}",
            "cmp rax, {nursery}",
            "je 2f",
            "add r11, {nursery}",
            "mov rax, [{next}]",
            "mov [rax], r11",
            "add rax, 8",
            "mov [{next}], rax",
            "cmp rax, [{end}]",
            "je 4f",
            "2: pop rax",
            "3: ret",
            "4: pop rax",
            "jmp {overflow}",
            nursery = const NURSERY_BASE,
            span = const NURSERY_SPAN,
            next = const field!(remembered_next),
            end = const field!(remembered_end),
            overflow = sym overflow,
        )
    }};
    (Control, $target:path) => {
        naked_asm!("jmp {target}", target = sym $target)
    };
    (Leaf, $target:path) => {
        trampoline!(Allocating, $target)
    };
    (Allocating, $target:path) => {
        naked_asm!(
            "mov [{allocation_pointer}], r15",
            "mov [{stack_pointer}], rsp",
            "and rsp, -16",
            "call {target}",
            "mov rsp, [{stack_pointer}]",
            "mov r15, [{allocation_pointer}]",
            "ret",
            allocation_pointer = const field!(allocation_pointer),
            stack_pointer = const field!(stack_pointer),
            target = sym $target,
        )
    };
}

macro_rules! define_trampolines {
    ($($(#[$documentation:meta])* $name:ident: $convention:ident = $($path:ident)::+;)*) => {
        $(
            #[unsafe(naked)]
            #[allow(non_snake_case)]
            unsafe extern "C" fn $name() {
                trampoline!($convention, $($path)::+)
            }
        )*

        global_asm!(
            ".pushsection .flint.state, \"awR\", @progbits",
            ".zero {variables}",
            $(concat!(".quad {", stringify!($name), "}"),)*
            ".popsection",
            variables = const offset_of!(State, entries),
            $($name = sym $name,)*
        );
    };
}
for_each_entry!(define_trampolines);

/// What a frame returns to when the collector has replaced its return address. It resumes the caller.
///
/// # Safety
///
/// Only a `ret` may come here, through a slot whose contents [`Stack`](super::Stack) has replaced.
#[unsafe(naked)]
pub(super) unsafe extern "C" fn return_barrier() {
    naked_asm!(
        // Now `rsp` is the address of the slot again.
        "push rax",
        "mov rax, rsp",
        "shr rax, {stripe_bits}",
        "shl rax, 3",
        "add rax, [{table}]",
        "mov rax, [rax]",
        "mov [{target}], rax",
        "pop rax",
        // A `ret` would put the processor's stack of predictions out of step.
        "jmp qword ptr [{target}]",
        stripe_bits = const BARRIER_STRIPE.ilog2(),
        table = const field!(replaced_returns),
        target = const field!(barrier_target),
    )
}
