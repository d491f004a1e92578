//! Moves frames between the stack and the heap, for continuations and threads, and starts a new
//! segment of the stack when C calls back.
//!
//! The rest of the computation is the frames on the stack, followed by the list of [`Frame`]s in
//! `State::callers`. Capturing moves all of the former to the front of the list. When the oldest frame
//! on the stack returns or raises, one more is copied back. A frame in the heap never changes, so it
//! can be resumed many times, and shared: capturing again under a deep recursion moves only the
//! frames that have run since. This is the incremental stack/heap strategy of Clinger, Hartheimer
//! and Ost. A program that captures nothing has an empty list, and pays nothing.
//!
//! A segment starts with a [`Boundary`], which saves the state of the one before. Nothing is captured
//! across it, since the frames of C lie between.

use core::arch::naked_asm;
use core::mem::offset_of;

use super::output::{self, fail};
use super::trampolines::field;
use super::{heap, state};

/// What lies at the base of a segment. Below it are a handler's record and a return address.
#[repr(C)]
pub(super) struct Boundary {
    stack_base: usize,
    handler: isize,
    pub callers: usize,
    /// Where the previous segment's newest return address lies, or null if there is none.
    pub foreign_call: *mut usize,
}

impl Boundary {
    /// The boundary above the return address of a segment's oldest frame.
    pub fn above(slot: *mut usize) -> *mut Self {
        slot.wrapping_add(3).cast()
    }
}

/// The link to the handler at the base of a segment.
const BASE_HANDLER: isize = -16;

/// The start of a record that holds one frame. There follow its roots, and then all its words.
///
/// The collector needs to know nothing about it. These fields count as traced, and all but the first
/// look like static addresses or immediates.
#[repr(C)]
struct Frame {
    caller: *mut Frame,
    return_address: usize,
    /// The address, plus 1, of the list that says where in the frame each root belongs.
    slots: usize,
    /// The frame's size, plus 1, plus [`HAS_HANDLER`] if it starts with a handler's record.
    bytes: u32,
    roots: u32,
}

const HAS_HANDLER: u32 = 2;
const FIXED_WORDS: usize = size_of::<Frame>() / 8;

/// The body of an entry that calls `$save` and carries on with the frames that it returns.
macro_rules! switch_to {
    ($save:path) => {
        naked_asm!(
            "mov [{allocation_pointer}], r15",
            "mov [{stack_pointer}], rsp",
            "and rsp, -16",
            "call {save}",
            "mov r15, [{allocation_pointer}]",
            "mov [{callers}], rax",
            "mov rsp, [{stack_base}]",
            "add rsp, {base_handler}",
            "mov qword ptr [{handler}], {base_handler}",
            "jmp {underflow}",
            allocation_pointer = const field!(allocation_pointer),
            stack_pointer = const field!(stack_pointer),
            callers = const field!(callers),
            stack_base = const field!(stack_base),
            handler = const field!(handler),
            base_handler = const BASE_HANDLER,
            save = sym $save,
            underflow = sym underflow,
        )
    };
}

#[unsafe(naked)]
pub(super) unsafe extern "C" fn capture() {
    switch_to!(save_all)
}

#[unsafe(naked)]
pub(super) unsafe extern "C" fn resume() {
    switch_to!(discard)
}

#[unsafe(naked)]
pub(super) unsafe extern "C" fn abandon() {
    switch_to!(save_newest)
}

unsafe extern "C" fn save_all() -> *mut Frame {
    // SAFETY: this is a safepoint.
    unsafe { save(usize::MAX) }
}

unsafe extern "C" fn save_newest() -> *mut Frame {
    // SAFETY: this is a safepoint.
    unsafe {
        (*state()).callers = 0;
        save(1)
    }
}

unsafe extern "C" fn discard(frames: *mut Frame) -> *mut Frame {
    // SAFETY: nothing else in the runtime is running.
    unsafe { heap::get().stack().forget_segment() };
    frames
}

/// Copies up to `limit` frames to the heap, newest first, and links the last to the older callers.
/// The stack stays as it is until the end, so a collection on the way finds it in order.
#[inline(always)]
unsafe fn save(limit: usize) -> *mut Frame {
    // SAFETY: each stack map describes the frame above its return address. A collection updates
    // `ends`, and comes before the frame is read.
    unsafe {
        let heap = heap::get();
        let base = (*state()).stack_base as *mut usize;
        let (mut slot, mut handler) = ((*state()).stack_pointer as *mut usize, (*state()).handler);
        // The first and the last of the new records.
        let mut ends = [0; 2];
        for _ in 0..limit {
            let (return_address, map) = heap.stack().frame_at(slot);
            let words = slot.add(1);
            let traced = FIXED_WORDS + map.slots.len();
            let frame = heap
                .allocate_record(traced + map.frame_words as usize, traced, &mut ends)
                .cast::<Frame>();
            let has_handler = words == base.byte_offset(handler);
            if has_handler {
                handler = *words as isize;
            }
            frame.write(Frame {
                caller: core::ptr::null_mut(),
                return_address,
                slots: map.slots.as_ptr() as usize + 1,
                bytes: 8 * map.frame_words + 1 + if has_handler { HAS_HANDLER } else { 0 },
                roots: map.slots.len() as u32,
            });
            // Volatile writes keep these short loops from becoming calls of `memcpy`.
            let (roots, copy) = (frame.add(1).cast::<usize>(), frame.cast::<usize>().add(traced));
            for (root, &index) in map.slots.iter().enumerate() {
                roots.add(root).write_volatile(*words.add(index as usize));
            }
            for index in 0..map.frame_words as usize {
                copy.add(index).write_volatile(*words.add(index));
            }

            match ends[1] {
                0 => ends[0] = frame as usize,
                last => heap.store(last as *mut usize, frame as usize),
            }
            ends[1] = frame as usize;
            slot = words.add(map.frame_words as usize);
            if Boundary::above(slot) == base.cast() {
                break;
            }
        }
        // The last record is young, so this needs no barrier.
        *(ends[1] as *mut usize) = (*state()).callers;
        heap.stack().forget_segment();
        ends[0] as *mut Frame
    }
}

/// Moves to the program's stack and runs the code at `entry`.
///
/// # Safety
///
/// The state block must describe a stack and a nursery.
#[unsafe(naked)]
pub(super) unsafe extern "C" fn enter(entry: usize) -> ! {
    naked_asm!(
        "mov rsp, [{stack_base}]",
        "mov r15, [{allocation_pointer}]",
        "mov r11, rdi",
        "call {segment}",
        "mov [{allocation_pointer}], r15",
        "xor edi, edi",
        "call {exit}",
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
        "mov r11, [r11]",
        "test r11, r11",
        "jz {undefined}",
        "cmp qword ptr [{foreign_call}], 0",
        "je {unexpected}",
        "lea rax, [rsp + 8]",
        ".irp name, rbx,rbp,r12,r13,r14,r15,rax",
        "push \\name",
        ".endr",
        "sub rsp, 64",
        ".irp n, 0,1,2,3,4,5,6,7",
        "movsd qword ptr [rsp + 8 * \\n], xmm\\n",
        ".endr",
        ".irp name, r9,r8,rcx,rdx,rsi,rdi",
        "push \\name",
        ".endr",
        "mov r15, [{allocation_pointer}]",
        "mov rax, rsp",
        "mov rbp, r11",
        "mov r11, [rbp]",
        "call {segment}",
        "mov [{allocation_pointer}], r15",
        "cmp rax, rsp",
        "jne 2f",
        "mov rax, [rsp]",
        "movq xmm0, rax",
        "add rsp, 8 * 15",
        ".irp name, r15,r14,r13,r12,rbp,rbx",
        "pop \\name",
        ".endr",
        "ret",
        "2: and rsp, -16",
        "call {misplaced}",
        foreign_call = const field!(foreign_call),
        allocation_pointer = const field!(allocation_pointer),
        segment = sym segment,
        undefined = sym undefined_export,
        unexpected = sym unexpected_callback,
        misplaced = sym misplaced_return,
    )
}

extern "C" fn undefined_export() -> ! {
    fail(format_args!("C called a function of `_export` before the program had defined it"))
}

extern "C" fn unexpected_callback() -> ! {
    fail(format_args!("C called a function of `_export` outside any impure `_import`"))
}

extern "C" fn misplaced_return() -> ! {
    fail(format_args!(
        "a function of `_export` returned out of turn: a throw or a switch of threads has left \
         a later call from C unfinished, or has re-entered one that was over"
    ))
}

/// Calls the code in `r11` in a new segment of the stack.
#[unsafe(naked)]
unsafe extern "C" fn segment() {
    naked_asm!(
        "push qword ptr [{foreign_call}]",
        "push qword ptr [{callers}]",
        "push qword ptr [{handler}]",
        "push qword ptr [{stack_base}]",
        "mov [{stack_base}], rsp",
        "mov qword ptr [{handler}], {base_handler}",
        "mov qword ptr [{callers}], 0",
        "mov qword ptr [{foreign_call}], 0",
        "lea rbx, [rip + {unwind}]",
        "push rbx",
        "push 0",
        "call r11",
        "jmp {underflow}",
        foreign_call = const field!(foreign_call),
        callers = const field!(callers),
        handler = const field!(handler),
        stack_base = const field!(stack_base),
        base_handler = const BASE_HANDLER,
        unwind = sym unwind,
        underflow = sym underflow,
    )
}

/// With an empty segment and results in the registers, returns to each of the callers in turn, and
/// then from the segment.
#[unsafe(naked)]
unsafe extern "C" fn underflow() {
    naked_asm!(
        "2: mov r11, [{callers}]",
        "test r11, r11",
        "jz 3f",
        "mov rbp, [r11 + {return_address}]",
        "mov [{target}], rbp",
        // The frame returns from this call, so the processor predicts it.
        "call {refill}",
        "jmp 2b",
        "3: add rsp, 16",
        "pop qword ptr [{stack_base}]",
        "pop qword ptr [{handler}]",
        "pop qword ptr [{callers}]",
        "pop qword ptr [{foreign_call}]",
        "ret",
        callers = const field!(callers),
        target = const field!(barrier_target),
        stack_base = const field!(stack_base),
        handler = const field!(handler),
        foreign_call = const field!(foreign_call),
        return_address = const offset_of!(Frame, return_address),
        refill = sym refill,
    )
}

/// The handler at the base of a segment. It raises again in the first caller that has a handler.
#[unsafe(naked)]
unsafe extern "C" fn unwind() {
    naked_asm!(
        "mov rsp, r11",
        "mov r11, [{callers}]",
        "jmp 3f",
        "2: mov r11, [r11]",
        "3: test r11, r11",
        "jz 5f",
        "test byte ptr [r11 + {bytes}], {has_handler}",
        "jz 2b",
        "lea rbp, [rip + 4f]",
        "mov [{target}], rbp",
        "call {refill}",
        "jmp {underflow}",
        "4: mov r11, rsp",
        "jmp qword ptr [r11 + 8]",
        "5: mov [{allocation_pointer}], r15",
        "mov rdi, rax",
        "and rsp, -16",
        "call {unhandled}",
        callers = const field!(callers),
        target = const field!(barrier_target),
        allocation_pointer = const field!(allocation_pointer),
        bytes = const offset_of!(Frame, bytes),
        has_handler = const HAS_HANDLER,
        refill = sym refill,
        underflow = sym underflow,
        unhandled = sym output::unhandled_exception,
    )
}

/// Copies the frame in `r11` to the stack, and jumps to the target. It keeps any results.
#[unsafe(naked)]
unsafe extern "C" fn refill() {
    naked_asm!(
        "mov [{spare}], rax",
        "mov [{spare} + 8], rcx",
        "mov rax, [r11]",
        "mov [{callers}], rax",
        "mov ecx, [r11 + {roots}]",
        "mov ebp, [r11 + {bytes}]",
        "and ebp, -8",
        "jz 5f",
        "sub rsp, rbp",
        "lea rax, [r11 + 8 * rcx + {fixed}]",
        "2: movq xmm15, qword ptr [rax + rbp - 8]",
        "movq qword ptr [rsp + rbp - 8], xmm15",
        "sub ebp, 8",
        "jnz 2b",
        "mov rbp, [r11 + {slots}]",
        "jmp 4f",
        "3: mov eax, [rbp + 4 * rcx - 1]",
        "movq xmm15, qword ptr [r11 + 8 * rcx + {fixed}]",
        "movq qword ptr [rsp + 8 * rax], xmm15",
        "4: sub ecx, 1",
        "jae 3b",
        "test byte ptr [r11 + {bytes}], {has_handler}",
        "jz 5f",
        "mov qword ptr [rsp], {base_handler}",
        "mov rax, rsp",
        "sub rax, [{stack_base}]",
        "mov [{handler}], rax",
        "5: mov rax, [{spare}]",
        "mov rcx, [{spare} + 8]",
        "jmp qword ptr [{target}]",
        spare = const field!(registers),
        callers = const field!(callers),
        stack_base = const field!(stack_base),
        handler = const field!(handler),
        target = const field!(barrier_target),
        base_handler = const BASE_HANDLER,
        has_handler = const HAS_HANDLER,
        fixed = const size_of::<Frame>(),
        slots = const offset_of!(Frame, slots),
        bytes = const offset_of!(Frame, bytes),
        roots = const offset_of!(Frame, roots),
    )
}
