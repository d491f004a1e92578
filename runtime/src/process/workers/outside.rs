//! Calls that may take long. The worker is outside meanwhile, so that others can collect without it.
//! [`Loans`](crate::process::heap::Local) keeps the objects that the call points into usable.

use core::arch::naked_asm;
use core::slice;

use flint_abi::{ARGUMENTS, STATE};

use super::{current, is_shared, team};
use crate::process::trampolines::field;
use crate::process::{heap, state};

/// Runs a system call that is given addresses within the objects that are `lent`.
///
/// # Safety
///
/// They must be traced words, and if other workers may be running, the program at a safepoint.
#[inline(always)]
pub(in crate::process) unsafe fn during<T>(lent: &[usize], call: impl FnOnce() -> T) -> T {
    // SAFETY: the conditions are the caller's.
    unsafe {
        let has_left = leave(lent);
        let result = call();
        come_back(has_left);
        result
    }
}

#[inline(always)]
unsafe fn leave(lent: &[usize]) -> bool {
    let has_company = is_shared();
    if has_company {
        // SAFETY: the worker is still inside.
        unsafe { heap::local().lend(lent) };
        team().leave(current().number);
    }
    has_company
}

unsafe extern "C" fn come_back(has_left: bool) {
    if has_left {
        super::enter();
        // SAFETY: the worker is inside again, and the call is over.
        unsafe { heap::local().end_loans() };
    }
}

unsafe extern "C" fn leave_for_c(counts: u32) -> bool {
    let (stack_words, lent) = (counts as u16 as usize, counts as usize >> 16);
    let arguments = state().wrapping_byte_sub((STATE - ARGUMENTS) as usize).cast::<usize>();
    // SAFETY: generated code has put the objects there, and the call is a safepoint.
    unsafe { leave(slice::from_raw_parts(arguments.add(stack_words), lent)) }
}

/// [`Entry::CallOutside`](flint_abi::Entry::CallOutside)
#[unsafe(naked)]
pub(in crate::process) unsafe extern "C" fn call() {
    naked_asm!(
        ".cfi_startproc",
        "mov gs:[{allocation_pointer}], r15",
        "mov gs:[{stack_pointer}], rsp",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "and rsp, -16",
        ".irp name, rdi,rsi,rdx,rcx,r8,r9,r10,rax",
        "push \\name",
        ".endr",
        "sub rsp, 64",
        ".irp n, 0,1,2,3,4,5,6,7",
        "movsd qword ptr [rsp + 8 * \\n], xmm\\n",
        ".endr",
        "movzx ebx, r11w",
        "mov edi, r11d",
        "call {leave}",
        "movzx r12d, al",
        ".irp n, 0,1,2,3,4,5,6,7",
        "movsd xmm\\n, qword ptr [rsp + 8 * \\n]",
        ".endr",
        "add rsp, 64",
        ".irp name, rax,r10,r9,r8,rcx,rdx,rsi,rdi",
        "pop \\name",
        ".endr",
        // An odd number of arguments on the stack needs a word more, to keep it aligned.
        "inc ebx",
        "and ebx, -2",
        "jz 3f",
        "2: push qword ptr gs:[8 * rbx + {arguments} - 8]",
        "dec ebx",
        "jnz 2b",
        "3: call r10",
        "mov rbx, rax",
        "movq r13, xmm0",
        "mov edi, r12d",
        "call {come_back}",
        "mov rax, rbx",
        "movq xmm0, r13",
        "mov rsp, rbp",
        ".cfi_def_cfa_register rsp",
        "mov qword ptr gs:[{stack_pointer}], 0",
        "mov r15, gs:[{allocation_pointer}]",
        "ret",
        ".cfi_endproc",
        allocation_pointer = const field!(allocation_pointer),
        stack_pointer = const field!(stack_pointer),
        arguments = const ARGUMENTS,
        leave = sym leave_for_c,
        come_back = sym come_back,
    )
}
