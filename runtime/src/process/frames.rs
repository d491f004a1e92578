//! Moves frames between the stack and the heap, for continuations and threads.
//!
//! The rest of the computation is the frames on the stack, followed by the list of [`Frame`]s in
//! `State::callers`. Capturing moves all of the former to the front of the list. When the oldest frame
//! on the stack returns or raises, one more is copied back. A frame in the heap never changes, so it
//! can be resumed many times, and shared: capturing again under a deep recursion moves only the
//! frames that have run since. This is the incremental stack/heap strategy of Clinger, Hartheimer
//! and Ost. A program that captures nothing has an empty list, and pays nothing.
//!
//! The list ends with its [`Home`], the segment of the stack that the oldest frame returns from.

use core::arch::naked_asm;
use core::iter;
use core::mem::{self, offset_of};

use flint_abi::mention_of;

use super::segments::{self, BASE_HANDLER, Boundary, Home};
use super::trampolines::field;
use super::{heap, output, state};

/// The start of a record that holds one frame. There follow its roots, and then all its words.
///
/// The collector needs to know nothing about it. These fields count as traced, and all but the first
/// look like static addresses or immediates.
#[repr(C)]
struct Frame {
    /// The next frame, or the home if there is none.
    caller: usize,
    home: Home,
    /// The [`mention_of`] the return address, which keeps the statics that the frame will read.
    code: usize,
    /// The address, plus 1, of the list that says where in the frame each root belongs.
    slots: usize,
    /// The frame's size, plus 1, plus [`HAS_HANDLER`] and [`IS_ODD`] if they apply.
    bytes: u32,
    roots: u32,
}

/// The frame starts with a handler's record.
const HAS_HANDLER: u32 = 2;
/// The return address is one more than [`Frame::code`].
const IS_ODD: u32 = 4;
const FIXED_WORDS: usize = size_of::<Frame>() / 8;

/// The return addresses of a list of frames. The list must stay where it is meanwhile.
#[derive(Clone)]
pub(super) struct Saved(pub usize);

impl Saved {
    pub const NONE: Self = Self(Home::OUTERMOST.0);

    /// Ends with the first frame that has a handler.
    pub fn up_to_handler(mut self) -> impl Iterator<Item = u32> {
        iter::from_fn(move || {
            let is_last = self.first()?.bytes & HAS_HANDLER != 0;
            self.next().inspect(|_| {
                if is_last {
                    self = Self::NONE;
                }
            })
        })
    }

    fn first(&self) -> Option<&'static Frame> {
        // SAFETY: a word that is no immediate points to a frame.
        (self.0 & 1 == 0).then(|| unsafe { &*(self.0 as *const Frame) })
    }
}

impl Iterator for Saved {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        let frame = self.first()?;
        self.0 = frame.caller;
        Some(frame.code as u32 + u32::from(frame.bytes & IS_ODD != 0))
    }
}

/// The body of an entry that calls `$save` and carries on with the frames that it returns.
macro_rules! switch_to {
    ($save:path) => {
        naked_asm!(
            ".cfi_startproc",
            "mov [{allocation_pointer}], r15",
            "mov [{stack_pointer}], rsp",
            "mov rbx, rsp",
            ".cfi_def_cfa_register rbx",
            "and rsp, -16",
            "call {save}",
            ".cfi_undefined rip",
            "mov qword ptr [{stack_pointer}], 0",
            "mov r15, [{allocation_pointer}]",
            "mov [{callers}], rax",
            "mov rsp, [{stack_base}]",
            "add rsp, {base_handler}",
            "mov qword ptr [{handler}], {base_handler}",
            "jmp {underflow}",
            ".cfi_endproc",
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
pub(super) unsafe extern "C" fn suspend() {
    switch_to!(save_thread)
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

unsafe extern "C" fn save_thread() -> *mut Frame {
    // SAFETY: this is a safepoint.
    unsafe {
        segments::wait(home_of((*state()).callers));
        save(usize::MAX)
    }
}

unsafe extern "C" fn save_newest() -> *mut Frame {
    // SAFETY: this is a safepoint, and the stack is not needed once the frame has been saved.
    unsafe {
        let home = home_of(mem::replace(&mut (*state()).callers, Home::OUTERMOST.0));
        let frame = save(1);
        segments::switch(home, Home::OUTERMOST);
        frame
    }
}

unsafe extern "C" fn discard(frames: *mut Frame) -> *mut Frame {
    // SAFETY: nothing else in the runtime is running, and the frames on the stack are given up.
    unsafe {
        segments::switch(home_of((*state()).callers), (*frames).home);
    }
    frames
}

/// # Safety
///
/// The word must be a list of frames, or the end of one.
#[inline(always)]
pub(super) unsafe fn home_of(callers: usize) -> Home {
    // SAFETY: a word that is no immediate points to a frame.
    if callers & 1 == 1 { Home(callers) } else { unsafe { (*(callers as *const Frame)).home } }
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
        let home = home_of((*state()).callers);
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
                caller: 0,
                home,
                code: mention_of(return_address as u32) as usize,
                slots: map.slots.as_ptr() as usize + 1,
                bytes: 8 * map.frame_words
                    + 1
                    + HAS_HANDLER * u32::from(has_handler)
                    + IS_ODD * (return_address as u32 & 1),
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
        ends[0] as *mut Frame
    }
}

/// With an empty segment and results in the registers, returns to each of the callers in turn, and
/// then from the segment.
#[unsafe(naked)]
pub(super) unsafe extern "C" fn underflow() {
    naked_asm!(
        // A debugger cannot follow the callers into the heap, and goes on to the segment's own.
        ".cfi_startproc",
        ".cfi_adjust_cfa_offset {height}",
        "2: mov r11, [{callers}]",
        "test r11b, 1",
        "jnz {finish}",
        "mov rbp, [r11 + {code}]",
        "bt dword ptr [r11 + {bytes}], {odd_bit}",
        "adc rbp, 0",
        "mov [{target}], rbp",
        // The frame returns from this call, so the processor predicts it.
        "call {refill}",
        "jmp 2b",
        ".cfi_endproc",
        callers = const field!(callers),
        target = const field!(barrier_target),
        code = const offset_of!(Frame, code),
        bytes = const offset_of!(Frame, bytes),
        odd_bit = const IS_ODD.ilog2(),
        refill = sym refill,
        finish = sym segments::finish,
        height = const segments::EMPTY_HEIGHT,
    )
}

/// For an exception that has left its segment: raises it again in the first caller that has a handler.
#[unsafe(naked)]
pub(super) unsafe extern "C" fn unwind() {
    naked_asm!(
        ".cfi_startproc",
        ".cfi_undefined rip",
        "mov rsp, r11",
        "mov r11, [{callers}]",
        "jmp 3f",
        "2: mov r11, [r11]",
        "3: test r11b, 1",
        "jnz 5f",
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
        ".cfi_endproc",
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
        ".cfi_startproc",
        ".cfi_undefined rip",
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
        ".cfi_endproc",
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
