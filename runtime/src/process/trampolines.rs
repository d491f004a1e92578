//! The machine code between the program and the runtime's Rust, and the state block that lists it.
//!
//! The runtime runs on the program's stack, below its newest frame, so entering it costs only the
//! alignment of `rsp`. The `.cfi` directives let a debugger unwind through all of this.

use core::arch::{global_asm, naked_asm};
use core::mem::offset_of;

use flint_abi::{BARRIER_STRIPE, NURSERY_BASE, NURSERY_SPAN, State, for_each_entry};

use super::{
    backtrace, frames, heap, integer, output, real, segments, sequence, session, signals, system,
    workers,
};

/// The address of a field of the state block.
macro_rules! field {
    ($name:ident) => {
        flint_abi::STATE as usize + core::mem::offset_of!(flint_abi::State, $name)
    };
}
pub(super) use field;

/// Calls `$target` with every register saved in the state block, and restores all but `r15`. `$move`
/// suits the part of each real register that is saved, and `$then` follows the saving.
macro_rules! call_preserving_registers {
    ($target:path) => {
        call_preserving_registers!($target, "movsd", "xmm", "")
    };
    ($target:path, $move:literal, $part:literal, $then:literal) => {
        naked_asm!(
            ".cfi_startproc",
            ".set position, 0",
            ".irp name, rax,rcx,rdx,rbx,rsp,rbp,rsi,rdi,r8,r9,r10,r11,r12,r13,r14",
            "mov gs:[{registers} + position], \\name",
            ".set position, position + 8",
            ".endr",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15",
            concat!($move, " gs:[{reals} + 32 * \\n], ", $part, "\\n"),
            ".endr",
            $then,
            "mov gs:[{allocation_pointer}], r15",
            "mov gs:[{stack_pointer}], rsp",
            "mov rbx, rsp",
            ".cfi_def_cfa_register rbx",
            "and rsp, -16",
            "call {target}",
            "mov rsp, rbx",
            ".cfi_def_cfa_register rsp",
            "mov qword ptr gs:[{stack_pointer}], 0",
            "mov r15, gs:[{allocation_pointer}]",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15",
            concat!($move, " ", $part, "\\n, gs:[{reals} + 32 * \\n]"),
            ".endr",
            ".set position, 0",
            ".irp name, rax,rcx,rdx,rbx,rsp,rbp,rsi,rdi,r8,r9,r10,r11,r12,r13,r14",
            "mov \\name, gs:[{registers} + position]",
            ".set position, position + 8",
            ".endr",
            "ret",
            ".cfi_endproc",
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
    (VectorCheck, $target:path) => {
        call_preserving_registers!($target, "vmovdqu", "ymm", "vzeroupper")
    };
    (Barrier, $overflow:path) => {{
        #[unsafe(naked)]
        unsafe extern "C" fn overflow() {
            call_preserving_registers!($overflow)
        }
        naked_asm!(
            ".cfi_startproc",
            // A young object is scanned anyway if it survives.
            "sub r11, {nursery}",
            "cmp r11, {span}",
            "jb 3f",
            "push rax",
            ".cfi_def_cfa_offset 16",
            // A slot that holds a young pointer has been remembered already.
            "mov rax, [r11 + {nursery}]",
            "and rax, 1 - {span}",
            "cmp rax, {nursery}",
            "je 2f",
            "add r11, {nursery}",
            "mov rax, gs:[{next}]",
            "mov [rax], r11",
            "add rax, 8",
            "mov gs:[{next}], rax",
            "cmp rax, gs:[{end}]",
            "je 4f",
            "2: pop rax",
            ".cfi_def_cfa_offset 8",
            "3: ret",
            ".cfi_def_cfa_offset 16",
            "4: pop rax",
            ".cfi_def_cfa_offset 8",
            "jmp {overflow}",
            ".cfi_endproc",
            nursery = const NURSERY_BASE,
            span = const NURSERY_SPAN,
            next = const field!(remembered_next),
            end = const field!(remembered_end),
            overflow = sym overflow,
        )
    }};
    (Control, $target:path) => {
        naked_asm!(".cfi_startproc", "jmp {target}", ".cfi_endproc", target = sym $target)
    };
    (Leaf, $target:path) => {
        trampoline!(Allocating, $target)
    };
    (Blocking, $target:path) => {
        trampoline!(Allocating, $target)
    };
    (Allocating, $target:path) => {
        naked_asm!(
            ".cfi_startproc",
            "mov gs:[{allocation_pointer}], r15",
            "mov gs:[{stack_pointer}], rsp",
            "push rbp",
            ".cfi_def_cfa_offset 16",
            ".cfi_offset rbp, -16",
            "mov rbp, rsp",
            ".cfi_def_cfa_register rbp",
            "and rsp, -16",
            "call {target}",
            "leave",
            ".cfi_def_cfa rsp, 8",
            "mov qword ptr gs:[{stack_pointer}], 0",
            "mov r15, gs:[{allocation_pointer}]",
            "ret",
            ".cfi_endproc",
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
            ".quad {state}",
            $(concat!(".quad {", stringify!($name), "}"),)*
            ".popsection",
            variables = const offset_of!(State, address),
            state = const flint_abi::STATE,
            $($name = sym $name,)*
        );
    };
}
for_each_entry!(define_trampolines);

/// An unwinder looks up the byte before a return address, so the barrier starts one byte early.
pub(super) fn barrier_address() -> usize {
    return_barrier as *const () as usize + 1
}

/// What a frame returns to when the collector has replaced its return address. It resumes the caller.
///
/// # Safety
///
/// Only a `ret` may come here, through a slot whose contents [`Stack`](super::Stack) has replaced.
#[unsafe(naked)]
unsafe extern "C" fn return_barrier() {
    naked_asm!(
        ".cfi_startproc",
        // The return address is at `[table] + 8 * ((CFA - 8) >> stripe_bits)`.
        ".cfi_def_cfa_offset 0",
        ".cfi_escape 0x10, 16, 13, 0x38, 0x1c, 0x30 + {stripe_bits}, 0x25, 0x33, 0x24, 0x0d, \
         {table} & 255, ({table} >> 8) & 255, ({table} >> 16) & 255, {table} >> 24, 0x06, 0x22",
        "nop",
        // gdb steps through code of this name without stopping.
        ".type __x86_return_thunk, @function",
        "__x86_return_thunk:",
        // Now `rsp` is the address of the slot again.
        "push rax",
        ".cfi_def_cfa_offset 8",
        "mov rax, rsp",
        "shr rax, {stripe_bits}",
        "shl rax, 3",
        "add rax, [{table}]",
        "mov rax, [rax]",
        "mov gs:[{target}], rax",
        "pop rax",
        ".cfi_def_cfa_offset 0",
        // If an exception is being returned, its backtrace will look here.
        "push qword ptr gs:[{target}]",
        ".cfi_def_cfa_offset 8",
        "add rsp, 8",
        ".cfi_def_cfa_offset 0",
        // A `ret` would put the processor's stack of predictions out of step.
        "jmp qword ptr gs:[{target}]",
        ".size __x86_return_thunk, . - __x86_return_thunk",
        ".cfi_endproc",
        stripe_bits = const BARRIER_STRIPE.ilog2(),
        table = const field!(replaced_returns),
        target = const field!(barrier_target),
    )
}
