//! The segments of the stack. The program runs in the outermost, and each call from C starts another.
//!
//! C's frames lie between two segments and cannot move, so nothing is captured across a
//! [`Boundary`]. A list of frames names its [`Home`] instead: the segment that its oldest frame returns
//! from. Any list can run on top of the newest segment, but it can return to C only from its own.
//!
//! A thread that is suspended in a callback will come back, so its segment waits. A throw that leaves
//! a callback abandons the segment and C's frames with it, as `longjmp` would.
//!
//! A program that forks has neither callbacks nor continuations. Each of its workers has one segment,
//! which only the first ever leaves. So only the code that starts a segment needs the prefix `gs`.

use core::arch::naked_asm;
use core::iter;
use core::mem::offset_of;

use super::frames::{home_of, underflow};
use super::output::{self, fail};
use super::trampolines::field;
use super::{backtrace, state};

/// The number of a segment, which no other ever has. It is odd, and so passes for an immediate.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(super) struct Home(pub usize);

impl Home {
    pub const OUTERMOST: Self = Self(1);
}

/// What lies at the base of a segment. Below it are a handler's record and a return address.
#[repr(C)]
pub(super) struct Boundary {
    /// With the next three, the state of the segment before.
    pub older: *mut Boundary,
    handler: isize,
    pub callers: usize,
    /// Where the previous segment's newest return address lies, or null if there is none.
    pub foreign_call: *mut usize,
    home: Home,
    status: Status,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(usize)]
enum Status {
    Running,
    /// A suspended thread is to return from it.
    Waiting,
    /// Nothing will return from it. It goes once it is the newest.
    Abandoned,
}

/// The link to the handler at the base of a segment.
pub(super) const BASE_HANDLER: isize = -16;

/// How far `rsp` is below the return address of [`segment`], when the segment has no frames.
pub(super) const EMPTY_HEIGHT: isize = size_of::<Boundary>() as isize - BASE_HANDLER;

impl Boundary {
    /// The offset of the segment's [`Home`].
    pub const HOME: usize = offset_of!(Self, home);

    /// The boundary above the return address of a segment's oldest frame.
    pub fn above(slot: *mut usize) -> *mut Self {
        slot.wrapping_add(3).cast()
    }

    /// The slot that a boundary is [above](Self::above).
    pub fn last_slot(boundary: *mut Self) -> *mut usize {
        boundary.cast::<usize>().wrapping_sub(3)
    }

    /// # Safety
    ///
    /// The program must have started, and no other reference to the boundary may be in use.
    #[inline(always)]
    unsafe fn newest() -> &'static mut Self {
        // SAFETY: the base of the stack is that of the newest segment.
        unsafe { &mut *((*state()).stack_base as *mut Self) }
    }

    /// The boundaries of the calls from C, newest first.
    ///
    /// # Safety
    ///
    /// As for [`Self::newest`].
    #[inline(always)]
    unsafe fn callbacks() -> impl Iterator<Item = &'static mut Self> {
        // SAFETY: the base of the stack is that of the newest segment.
        let mut next = unsafe { (*state()).stack_base as *mut Self };
        iter::from_fn(move || {
            // SAFETY: each boundary but the outermost leads to an older one.
            let boundary = unsafe { &mut *next };
            next = boundary.older;
            (boundary.home != Home::OUTERMOST).then_some(boundary)
        })
    }

    /// Those of [`Self::callbacks`] that are no older than a segment, or none for the outermost.
    ///
    /// # Safety
    ///
    /// As for [`Self::newest`].
    #[inline(always)]
    unsafe fn down_to(home: Home) -> impl Iterator<Item = &'static mut Self> {
        // SAFETY: the condition is the caller's.
        unsafe { Self::callbacks() }
            .take_while(move |it| home != Home::OUTERMOST && it.home.0 >= home.0)
    }
}

/// Notes that the running thread, which has this home, is being suspended.
///
/// # Safety
///
/// Nothing else in the runtime may be running.
#[inline(always)]
pub(super) unsafe fn wait(home: Home) {
    // SAFETY: the condition is the caller's.
    if let Some(boundary) = unsafe { Boundary::down_to(home) }.find(|it| it.home == home) {
        boundary.status = Status::Waiting;
    }
}

/// Notes that the running frames are replaced by others, and drops the segments that this abandons.
///
/// # Safety
///
/// The frames of the newest segment must be finished with.
#[inline(always)]
pub(super) unsafe fn switch(mut leaving: Home, target: Home) {
    // SAFETY: the condition is the caller's, and each boundary has a list of callers.
    unsafe {
        if let Some(boundary) = Boundary::down_to(target).find(|it| it.home == target)
            && boundary.status == Status::Waiting
        {
            boundary.status = Status::Running;
        }
        // Each follows a chain of callbacks outwards, until the two meet.
        let mut entering = target;
        for boundary in Boundary::callbacks() {
            let (home, outer) = (boundary.home, home_of(boundary.callers));
            let is_waiting = home == leaving && boundary.status == Status::Waiting;
            if leaving == entering || leaving == Home::OUTERMOST || is_waiting {
                break;
            } else if home == entering {
                entering = outer;
            } else if home == leaving {
                (boundary.status, leaving) = (Status::Abandoned, outer);
            }
        }
        drop_abandoned();
    }
}

#[inline(always)]
unsafe fn drop_abandoned() {
    // SAFETY: the outermost segment is never abandoned, and the caller is finished with the newest.
    unsafe {
        while Boundary::newest().status == Status::Abandoned {
            (*state()).stack_base = Boundary::newest().older as usize;
        }
    }
}

/// Moves to the worker's stack and runs the code at `entry`, which may belong to a `closure`.
///
/// # Safety
///
/// The state block must describe a stack and a nursery.
#[unsafe(naked)]
pub(super) unsafe extern "C" fn enter(entry: usize, closure: usize) -> ! {
    naked_asm!(
        ".cfi_startproc",
        ".cfi_undefined rip",
        "mov rsp, gs:[{stack_base}]",
        "mov r15, gs:[{allocation_pointer}]",
        "mov r11, rdi",
        "mov rbp, rsi",
        "call {segment}",
        "mov gs:[{allocation_pointer}], r15",
        "xor edi, edi",
        "call {exit}",
        ".cfi_endproc",
        stack_base = const field!(stack_base),
        allocation_pointer = const field!(allocation_pointer),
        segment = sym segment,
        exit = sym output::exit,
    )
}

/// Answers a call from C with the closure at the address in `r11`, as `c.export` describes.
#[unsafe(naked)]
pub(super) unsafe extern "C" fn callback() {
    naked_asm!(
        ".cfi_startproc",
        "mov r11, [r11]",
        "test r11, r11",
        "jz {undefined}",
        "cmp qword ptr [{foreign_call}], 0",
        "je {unexpected}",
        "lea rax, [rsp + 8]",
        ".irp name, rbx,rbp,r12,r13,r14,r15,rax",
        "push \\name",
        ".cfi_adjust_cfa_offset 8",
        ".cfi_rel_offset \\name, 0",
        ".endr",
        "sub rsp, 64",
        ".cfi_adjust_cfa_offset 64",
        ".irp n, 0,1,2,3,4,5,6,7",
        "movsd qword ptr [rsp + 8 * \\n], xmm\\n",
        ".endr",
        ".irp name, r9,r8,rcx,rdx,rsi,rdi",
        "push \\name",
        ".cfi_adjust_cfa_offset 8",
        ".endr",
        "mov r15, [{allocation_pointer}]",
        "mov rax, rsp",
        "mov rbp, r11",
        "mov r11, [rbp]",
        "call {segment}",
        "mov [{allocation_pointer}], r15",
        "mov rax, [rsp]",
        "movq xmm0, rax",
        "add rsp, 8 * 15",
        ".cfi_adjust_cfa_offset -8 * 15",
        ".irp name, r15,r14,r13,r12,rbp,rbx",
        "pop \\name",
        ".cfi_adjust_cfa_offset -8",
        ".endr",
        "ret",
        ".cfi_endproc",
        foreign_call = const field!(foreign_call),
        allocation_pointer = const field!(allocation_pointer),
        segment = sym segment,
        undefined = sym undefined_export,
        unexpected = sym unexpected_callback,
    )
}

extern "C" fn undefined_export() -> ! {
    fail(format_args!("C called a function of `_export` before the program had defined it"))
}

extern "C" fn unexpected_callback() -> ! {
    fail(format_args!("C called a function of `_export` outside any impure `_import`"))
}

/// Calls the code in `r11` in a new segment of the stack.
#[unsafe(naked)]
unsafe extern "C" fn segment() {
    naked_asm!(
        ".cfi_startproc",
        "mov rbx, gs:[{segments}]",
        "add qword ptr gs:[{segments}], 2",
        "inc rbx",
        "push {running}",
        ".cfi_adjust_cfa_offset 8",
        "push rbx",
        ".cfi_adjust_cfa_offset 8",
        "push qword ptr gs:[{foreign_call}]",
        ".cfi_adjust_cfa_offset 8",
        "push qword ptr gs:[{callers}]",
        ".cfi_adjust_cfa_offset 8",
        "push qword ptr gs:[{handler}]",
        ".cfi_adjust_cfa_offset 8",
        "push qword ptr gs:[{stack_base}]",
        ".cfi_adjust_cfa_offset 8",
        "mov gs:[{stack_base}], rsp",
        "mov qword ptr gs:[{handler}], {base_handler}",
        "mov gs:[{callers}], rbx",
        "mov qword ptr gs:[{foreign_call}], 0",
        "lea rbx, [rip + {unwind}]",
        "push rbx",
        ".cfi_adjust_cfa_offset 8",
        "push 0",
        ".cfi_adjust_cfa_offset 8",
        "call r11",
        "jmp {underflow}",
        ".cfi_endproc",
        foreign_call = const field!(foreign_call),
        callers = const field!(callers),
        handler = const field!(handler),
        stack_base = const field!(stack_base),
        base_handler = const BASE_HANDLER,
        segments = const field!(segments),
        running = const Status::Running as usize,
        unwind = sym backtrace::leave_segment,
        underflow = sym underflow,
    )
}

/// Returns from the segment whose [`Home`] is in `r11`, once all its frames have returned.
#[unsafe(naked)]
pub(super) unsafe extern "C" fn finish() {
    naked_asm!(
        ".cfi_startproc",
        ".cfi_adjust_cfa_offset {height}",
        "cmp r11, [rsp + {home}]",
        "je 2f",
        "mov rbx, rsp",
        ".cfi_def_cfa_register rbx",
        "mov [{allocation_pointer}], r15",
        "mov rdi, r11",
        "and rsp, -16",
        "call {uncover}",
        "mov rsp, rbx",
        ".cfi_def_cfa_register rsp",
        "2: mov rsp, [{stack_base}]",
        ".cfi_adjust_cfa_offset {base_handler}",
        "pop qword ptr [{stack_base}]",
        ".cfi_adjust_cfa_offset -8",
        "pop qword ptr [{handler}]",
        ".cfi_adjust_cfa_offset -8",
        "pop qword ptr [{callers}]",
        ".cfi_adjust_cfa_offset -8",
        "pop qword ptr [{foreign_call}]",
        ".cfi_adjust_cfa_offset -8",
        "add rsp, 16",
        ".cfi_adjust_cfa_offset -16",
        "ret",
        ".cfi_endproc",
        height = const EMPTY_HEIGHT,
        base_handler = const BASE_HANDLER,
        home = const Boundary::HOME as isize - BASE_HANDLER,
        allocation_pointer = const field!(allocation_pointer),
        stack_base = const field!(stack_base),
        handler = const field!(handler),
        callers = const field!(callers),
        foreign_call = const field!(foreign_call),
        uncover = sym uncover,
    )
}

/// Makes a segment the newest, if only abandoned ones lie on top of it.
unsafe extern "C" fn uncover(home: Home) {
    // SAFETY: the newest segment has no frames, and nothing else in the runtime is running.
    let (newest, is_waiting) = unsafe {
        drop_abandoned();
        let is_open = |it: &mut Boundary| it.home == home && it.status != Status::Abandoned;
        (Boundary::newest().home, home == Home::OUTERMOST || Boundary::callbacks().any(is_open))
    };
    match (newest == home, is_waiting) {
        (true, _) => {}
        (false, true) => fail(format_args!(
            "a function of `_export` returned out of turn: a later call from C, in another thread, \
             is unfinished"
        )),
        (false, false) => fail(format_args!(
            "a function of `_export` returned to a call from C that was over: it had returned \
             before, or a throw had left it"
        )),
    }
}
