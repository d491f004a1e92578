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

mod shape;

use core::arch::naked_asm;
use core::iter;
use core::mem::{self, offset_of};

use self::shape::Shape;
use super::segments::{self, BASE_HANDLER, Boundary, Home};
use super::trampolines::field;
use super::{heap, output, state};

/// The start of a record that holds one frame. There follow its words, in the order of its [`Shape`].
///
/// The collector needs to know nothing about it. These fields count as traced, and all but the first
/// look like static addresses or immediates.
#[repr(C)]
struct Frame {
    /// The next frame, or the home if there is none.
    caller: usize,
    home: Home,
    /// [`Shape::mention`], which keeps the statics that the frame will read.
    code: usize,
    /// The address of the shape, plus 1.
    shape: usize,
}

const FIXED_WORDS: usize = size_of::<Frame>() / 8;

impl Frame {
    fn shape(&self) -> &'static Shape {
        // SAFETY: shapes are never freed.
        unsafe { &*((self.shape - 1) as *const Shape) }
    }
}

/// The return addresses of a list of frames. The list must stay where it is meanwhile.
#[derive(Clone)]
pub(super) struct Saved(pub usize);

impl Saved {
    pub const NONE: Self = Self(Home::OUTERMOST.0);

    /// Ends with the first frame that has a handler.
    pub fn up_to_handler(mut self) -> impl Iterator<Item = u32> {
        iter::from_fn(move || {
            let is_last = self.first()?.shape().has_handler != 0;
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
        Some(frame.shape().return_address)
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
            "jmp {replace_stack}",
            ".cfi_endproc",
            allocation_pointer = const field!(allocation_pointer),
            stack_pointer = const field!(stack_pointer),
            save = sym $save,
            replace_stack = sym replace_stack,
        )
    };
}

/// The body of an entry that does what [`save`] does, while that is easy: C has not called back, the
/// shapes are at hand, and the nursery has room. If not, it leaves all as it was and goes to `$slowly`.
/// `$then` finds the first new record in `rax` and the last in `rbp`.
macro_rules! save_quickly {
    ($slowly:path, [$($then:literal),*] $(, $name:ident)?) => {
        naked_asm!(
            ".cfi_startproc",
            "mov r8, [{stack_base}]",
            "cmp qword ptr [r8 + {segment_home}], {outermost}",
            "jne {slowly}",
            "add r8, {base_handler} - 8",
            "mov r9, [{callers}]",
            "mov r10, r9",
            "test r9b, 1",
            "jnz 1f",
            "mov r10, [r9 + {home}]",
            "1: lea r12, [rip + {recent}]",
            // `rsi` goes from one return address to the next, and `rdi` from one header to the next.
            "mov rsi, rsp",
            "mov rdi, r15",
            "2: mov rdx, [rsi]",
            "mov eax, edx",
            "and eax, {recent_count} - 1",
            "mov rbx, [r12 + 8 * rax]",
            "test rbx, rbx",
            "jz {slowly}",
            "mov eax, [rbx + {return_address}]",
            "cmp rax, rdx",
            "jne {slowly}",
            "cmp rdi, [{allocation_limit}]",
            "ja {slowly}",
            "mov eax, [rbx + {header}]",
            "mov [rdi], rax",
            "lea rbp, [rdi + 8]",
            "mov [rbp + {home}], r10",
            "mov eax, [rbx + {mention}]",
            "mov [rbp + {code}], rax",
            "lea rax, [rbx + 1]",
            "mov [rbp + {shape}], rax",
            "mov ecx, [rbx + {words}]",
            "lea rdi, [rbp + 8 * rcx + {fixed}]",
            "lea rdx, [rsi + 8]",
            "lea rsi, [rdx + 8 * rcx]",
            "jrcxz 4f",
            "3: mov eax, [rbx + 4 * rcx + {order} - 4]",
            "mov rax, [rdx + 8 * rax]",
            "mov [rbp + 8 * rcx + {fixed} - 8], rax",
            "dec ecx",
            "jnz 3b",
            "4: lea rax, [rdi + 8]",
            "mov [rbp], rax",
            "cmp rsi, r8",
            "jne 2b",
            "mov [rbp], r9",
            "lea rax, [r15 + 8]",
            "mov r15, rdi",
            $($then,)*
            ".cfi_endproc",
            stack_base = const field!(stack_base),
            callers = const field!(callers),
            allocation_limit = const field!(allocation_limit),
            segment_home = const Boundary::HOME,
            outermost = const Home::OUTERMOST.0,
            base_handler = const BASE_HANDLER,
            home = const offset_of!(Frame, home),
            code = const offset_of!(Frame, code),
            shape = const offset_of!(Frame, shape),
            fixed = const size_of::<Frame>(),
            return_address = const offset_of!(Shape, return_address),
            header = const offset_of!(Shape, header),
            mention = const offset_of!(Shape, mention),
            words = const offset_of!(Shape, words),
            order = const size_of::<Shape>(),
            recent = sym shape::RECENT,
            recent_count = const shape::RECENT_COUNT,
            slowly = sym $slowly,
            $($name = sym $name,)?
        )
    };
}

/// If the stack has just one frame, that is where it would be copied back to.
#[unsafe(naked)]
pub(super) unsafe extern "C" fn capture() {
    save_quickly!(capture_slowly, ["cmp rax, rbp", "jne {replace_stack}", "ret"], replace_stack)
}

/// The frames can stay on the stack too, since another thread's are about to replace them.
#[unsafe(naked)]
pub(super) unsafe extern "C" fn suspend() {
    save_quickly!(suspend_slowly, ["ret"])
}

#[unsafe(naked)]
pub(super) unsafe extern "C" fn resume() {
    naked_asm!(
        ".cfi_startproc",
        "mov rax, [{stack_base}]",
        "cmp qword ptr [rax + {segment_home}], {outermost}",
        "jne {slowly}",
        "mov rax, rdi",
        "jmp {replace_stack}",
        ".cfi_endproc",
        stack_base = const field!(stack_base),
        segment_home = const Boundary::HOME,
        outermost = const Home::OUTERMOST.0,
        slowly = sym resume_slowly,
        replace_stack = sym replace_stack,
    )
}

#[unsafe(naked)]
pub(super) unsafe extern "C" fn abandon() {
    switch_to!(save_newest)
}

#[unsafe(naked)]
unsafe extern "C" fn capture_slowly() {
    switch_to!(save_all)
}

#[unsafe(naked)]
unsafe extern "C" fn suspend_slowly() {
    switch_to!(save_thread)
}

#[unsafe(naked)]
unsafe extern "C" fn resume_slowly() {
    switch_to!(discard)
}

/// Empties the newest segment, and returns the frames in `rax` to the first of themselves.
#[unsafe(naked)]
unsafe extern "C" fn replace_stack() {
    naked_asm!(
        ".cfi_startproc",
        ".cfi_undefined rip",
        "mov [{callers}], rax",
        "mov rbp, [{stack_base}]",
        "lea rsp, [rbp + {base_handler}]",
        "mov qword ptr [{handler}], {base_handler}",
        "jmp {underflow}",
        ".cfi_endproc",
        callers = const field!(callers),
        stack_base = const field!(stack_base),
        handler = const field!(handler),
        base_handler = const BASE_HANDLER,
        underflow = sym underflow,
    )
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
        let base = (*state()).stack_base as *mut usize;
        let (mut slot, mut handler) = ((*state()).stack_pointer as *mut usize, (*state()).handler);
        let home = home_of((*state()).callers);
        // The first and the last of the new records.
        let mut ends = [0; 2];
        for _ in 0..limit {
            let words = slot.add(1);
            let has_handler = words == base.byte_offset(handler);
            if has_handler {
                handler = *words as isize;
            }
            let shape = Shape::of(&mut heap::local().stack, slot, has_handler);
            let (size, traced) = (shape.words as usize, shape.roots as usize);
            let frame = heap::allocate_record(FIXED_WORDS + size, FIXED_WORDS + traced, &mut ends)
                .cast::<Frame>();
            let (code, address) = (shape.mention as usize, &raw const *shape as usize);
            frame.write(Frame { caller: 0, home, code, shape: address + 1 });
            for (place, &index) in shape.order().iter().enumerate() {
                frame.add(1).cast::<usize>().add(place).write(*words.add(index as usize));
            }

            match ends[1] {
                0 => ends[0] = frame as usize,
                last => heap::store(last as *mut usize, frame as usize),
            }
            ends[1] = frame as usize;
            slot = words.add(size);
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
        "mov rbp, [r11 + {shape}]",
        "mov ebp, [rbp + {return_address} - 1]",
        "mov [{target}], rbp",
        // The frame returns from this call, so the processor predicts it.
        "call {refill}",
        "jmp 2b",
        ".cfi_endproc",
        callers = const field!(callers),
        target = const field!(barrier_target),
        shape = const offset_of!(Frame, shape),
        return_address = const offset_of!(Shape, return_address),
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
        "mov rbp, [r11 + {shape}]",
        "cmp dword ptr [rbp + {has_handler} - 1], 0",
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
        shape = const offset_of!(Frame, shape),
        has_handler = const offset_of!(Shape, has_handler),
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
        "mov rbp, [r11 + {shape}]",
        "mov ecx, [rbp + {words} - 1]",
        "lea rax, [8 * rcx]",
        "sub rsp, rax",
        "jrcxz 5f",
        "2: mov eax, [rbp + 4 * rcx + {order} - 5]",
        "movq xmm15, qword ptr [r11 + 8 * rcx + {fixed} - 8]",
        "movq qword ptr [rsp + 8 * rax], xmm15",
        "dec ecx",
        "jnz 2b",
        "cmp dword ptr [rbp + {has_handler} - 1], 0",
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
        fixed = const size_of::<Frame>(),
        shape = const offset_of!(Frame, shape),
        words = const offset_of!(Shape, words),
        has_handler = const offset_of!(Shape, has_handler),
        order = const size_of::<Shape>(),
    )
}
