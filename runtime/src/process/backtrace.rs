//! Backtraces: how an exception comes to have one, and how a failure shows it.
//!
//! A raise only [marks](flint_abi#backtraces) where it is. The frames that it leaves are still there,
//! below the stack pointer, for as long as handlers only test the exception and pass it on. A handler
//! that keeps the exception gets a [`Traced`] copy instead, which lists those frames. So an exception
//! that is caught and dropped costs nothing more, and each frame is read at most once. A few frames are
//! copied as they are, and told apart only if the backtrace is ever shown.
//!
//! The list belongs to the value, so no other raise can spoil it, in this thread or any other, and a
//! new exception of the same constructor has none. Raising the copy again adds a list to it.

mod folded;
mod report;

use alloc::string::ToString;
use core::arch::naked_asm;
use core::mem::{self, offset_of};
use core::{iter, slice};

use flint_abi::{EXCEPTION_ORIGINAL, Format, Header, POINTER_TAG_BITS, TRACED_EXCEPTION};

use self::folded::{Folded, Item};
pub(super) use self::report::Backtrace;
use self::report::Start;
use super::calls::Calls;
use super::frames::Saved;
use super::segments::Boundary;
use super::sequence::{self, Sequence};
use super::trampolines::field;
use super::{heap, program, stack, state, workers};

/// In `State::raised_at`: the start of the exception's way is in the worker's [`Notes`], and it goes on with the
/// return address that `State::raised_from` points to.
const NOTED: usize = 1;

/// An exception that is raised again and again keeps this many lists: the earliest, and the latest.
const MOST_LISTS: u32 = 32;

/// Most lists are shorter than this, and are not worth searching for cycles.
const SHORT_LIST: usize = 32;

/// The most words of frames that are copied as they are.
const MOST_COPIED: usize = 48;

/// The frames that the exception in flight has left, once they are off the stack.
pub(super) struct Notes {
    start: Start,
    points: Folded<u32, SHORT_LIST>,
}

impl Notes {
    pub const fn new() -> Self {
        Self { start: Start::Call, points: Folded::new() }
    }
}

/// An exception with a list of points, which follow it in the same record.
#[repr(C)]
pub(super) struct Traced {
    tag: usize,
    payload: usize,
    original: usize,
    /// The same exception with its earlier lists, if any. It is the last traced word.
    earlier: usize,
    /// How many lists it has had, with those that were dropped.
    lists: u32,
    start: Start,
    /// Whether the list is the point of the raise and then the words of the stack, instead of [`Item`]s.
    is_verbatim: bool,
}

const FIXED_WORDS: usize = size_of::<Traced>() / 8;
const TRACED_WORDS: usize = offset_of!(Traced, lists) / 8;
const _: () = assert!(offset_of!(Traced, original) == EXCEPTION_ORIGINAL as usize);
const _: () = assert!(size_of::<Item<u32>>() == 8, "an item is a word of a record");

impl Traced {
    /// # Safety
    ///
    /// The word must be an exception, and no collection may follow.
    unsafe fn of(exception: usize) -> Option<(&'static Self, &'static [usize])> {
        let traced = exception as *const Self;
        // SAFETY: an exception is a record, and only a copy is so long.
        unsafe {
            let Format::Record { words, .. } = (*traced.cast::<Header>().sub(1)).format() else {
                return None;
            };
            let items = words.checked_sub(FIXED_WORDS)?;
            Some((&*traced, slice::from_raw_parts(traced.add(1).cast(), items)))
        }
    }

    /// The header of a copy whose list has so many words.
    #[inline(always)]
    fn header(list: usize) -> Header {
        Header::record(FIXED_WORDS + list, TRACED_WORDS, TRACED_EXCEPTION.into())
            .expect("a list is bounded")
    }

    /// # Safety
    ///
    /// The word must be an exception.
    #[inline(always)]
    unsafe fn new(exception: usize, start: Start, is_verbatim: bool) -> Self {
        // SAFETY: an exception starts with these two words.
        let ([tag, payload], last) =
            unsafe { (*(exception as *const [usize; 2]), Self::of(exception)) };
        let (original, earlier, lists) = match last {
            None => (exception, exception, 1),
            Some((last, _)) => {
                let earlier = if last.lists < MOST_LISTS { exception } else { last.earlier };
                (last.original, earlier, last.lists.saturating_add(1))
            }
        };
        Self { tag, payload, original, earlier, lists, start, is_verbatim }
    }
}

/// The value itself, or the exception that it is a [`Traced`] copy of.
///
/// # Safety
///
/// The word must be traced.
pub(super) unsafe fn original(word: usize) -> usize {
    if word == 0 || word & POINTER_TAG_BITS != 0 || word & 1 == 1 {
        return word;
    }
    // SAFETY: the word points just past a header, and only a copy has that tag.
    unsafe {
        let is_record = matches!((*(word as *const Header).sub(1)).format(), Format::Record { .. });
        let tag = (word as *const u16).byte_offset(Header::TAG_OFFSET as isize).read();
        if is_record && tag == TRACED_EXCEPTION {
            (*(word as *const Traced)).original
        } else {
            word
        }
    }
}

/// Moves `rsp` below the frames that the exception has left, and aligns it.
macro_rules! step_below {
    () => {
        "cmp rsp, gs:[{raised_from}]; cmova rsp, gs:[{raised_from}]; and rsp, -16"
    };
}

/// `exn.trace`
#[unsafe(naked)]
pub(super) unsafe extern "C" fn trace() {
    naked_asm!(
        ".cfi_startproc",
        "mov gs:[{allocation_pointer}], r15",
        "mov gs:[{stack_pointer}], rsp",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "mov rbx, rdi",
        step_below!(),
        "mov rsi, r11",
        "call {note}",
        "test rax, rax",
        "jnz 2f",
        // A collection may give back the stack's memory down there.
        "mov rsp, rbp",
        "and rsp, -16",
        "mov rdi, rbx",
        "call {attach}",
        "2:",
        "mov rsp, rbp",
        "mov qword ptr gs:[{stack_pointer}], 0",
        "mov r15, gs:[{allocation_pointer}]",
        "ret",
        ".cfi_endproc",
        allocation_pointer = const field!(allocation_pointer),
        stack_pointer = const field!(stack_pointer),
        raised_from = const field!(raised_from),
        note = sym copy_or_note,
        attach = sym attach,
    )
}

/// The handler at the base of a segment. The frame that has the next handler is in the heap, and
/// will come back in the place of those that the exception has left.
#[unsafe(naked)]
pub(super) unsafe extern "C" fn leave_segment() {
    naked_asm!(
        "cmp qword ptr gs:[{raised_at}], 0",
        "je {unwind}",
        "mov rbx, rax",
        "mov rbp, r11",
        step_below!(),
        "lea rdi, [r11 - 8]",
        "call {note}",
        "mov rax, rbx",
        "mov r11, rbp",
        "jmp {unwind}",
        raised_at = const field!(raised_at),
        raised_from = const field!(raised_from),
        note = sym note_to_saved_handler,
        unwind = sym super::frames::unwind,
    )
}

/// Gives the copy of the exception if it is quick to make. Otherwise takes notes, and gives zero.
///
/// `overwritten` is the word that the call of [`trace`] has put its return address over. If the
/// exception came as a result, that was the return address of the call which gave it.
unsafe extern "C" fn copy_or_note(exception: usize, overwritten: usize) -> usize {
    // SAFETY: the trampoline has stored the stack pointer, and the call is a safepoint.
    unsafe {
        let top = (*state()).stack_pointer as *mut usize;
        let own = top.replace(overwritten);
        let words =
            program::stack_maps().frame_words(own as u32).expect("the call has a stack map");
        let end = top.add(1 + words as usize);
        let copy = copy_up_to(end, exception).unwrap_or_else(|| {
            note_up_to(end);
            0
        });
        top.write(own);
        copy
    }
}

/// A copy of the exception with the words of its frames, if they are few and it needs no collection.
///
/// # Safety
///
/// As for [`note_up_to`], and the word must be an exception.
#[inline(always)]
unsafe fn copy_up_to(end: *mut usize, exception: usize) -> Option<usize> {
    // SAFETY: an exception that has not been noted is still in the segment of its raise.
    unsafe {
        let (point, first) = ((*state()).raised_at, (*state()).raised_from);
        let words = (end as usize).wrapping_sub(first) / 8;
        if point <= NOTED || words > MOST_COPIED {
            return None;
        }
        let record = heap::allocate_at_once(Traced::header(1 + words), FIXED_WORDS + 1 + words)?;
        record.cast::<Traced>().write(Traced::new(exception, Start::Raise, true));
        let list = record.add(FIXED_WORDS);
        list.write(point);
        for at in 0..words {
            list.add(1 + at).write(stack::return_address((first as *mut usize).add(at)));
        }
        ((*state()).raised_at, (*state()).raised_from) = (NOTED, end as usize);
        workers::current().notes.get().start = Start::Call;
        workers::current().notes.get().points.clear();
        Some(record as usize)
    }
}

unsafe extern "C" fn note_to_saved_handler(oldest: *mut usize) {
    // SAFETY: that is the segment's oldest return address, and nothing allocates meanwhile.
    unsafe {
        note_up_to(oldest);
        Saved((*state()).callers)
            .up_to_handler()
            .for_each(|it| workers::current().notes.get().points.push(it));
    }
}

/// Notes the exception's way up to the frame whose own return address is in `end`.
///
/// # Safety
///
/// The slot must be in the newest segment, and the caller's frame below those that were left.
#[inline(never)]
unsafe fn note_up_to(end: *mut usize) {
    // SAFETY: nothing else in the runtime is running, and the walk trusts no word.
    unsafe {
        let (notes, maps) = (workers::current().notes.get(), program::stack_maps());
        let point = mem::replace(&mut (*state()).raised_at, NOTED);
        let mut slot = mem::replace(&mut (*state()).raised_from, end as usize) as *mut usize;
        if point > NOTED {
            notes.start = Start::Raise;
            notes.points.clear();
            notes.points.push(point as u32);
            slot = slot.add(maps.frame_words(point as u32).unwrap_or(0) as usize);
        }
        let mut calls = Calls::from(slot, maps);
        while calls.slot() < end
            && let Some(point) = calls.next()
        {
            notes.points.push(point);
        }
    }
}

/// Empties the notes into a copy of the exception.
unsafe extern "C" fn attach(exception: usize) -> usize {
    // SAFETY: this is a safepoint, and the record is filled before the next.
    unsafe {
        let notes = workers::current().notes.get();
        let (items, mut roots) = (notes.points.finish(), [exception]);
        let words = FIXED_WORDS + items.len();
        let record = heap::allocate_record(words, TRACED_WORDS, &mut roots);
        record.cast::<Header>().sub(1).write(Traced::header(items.len()));
        let start = mem::replace(&mut notes.start, Start::Call);
        record.cast::<Traced>().write(Traced::new(roots[0], start, false));
        record.add(FIXED_WORDS).cast::<Item<u32>>().copy_from(items.as_ptr(), items.len());
        notes.points.clear();
        record as usize
    }
}

/// `exn.backtrace`
pub(super) unsafe extern "C" fn describe(exception: usize, as_places: u64) -> Sequence {
    // SAFETY: this is a safepoint, and the exception is not needed once the text is made.
    unsafe {
        let mut backtrace = lists_of(exception);
        let text = if as_places != 0 {
            backtrace.places().to_string()
        } else {
            if Traced::of(exception).is_some() {
                backtrace.add_calls(Start::Call, calls_from_c());
            }
            backtrace.lines().to_string()
        };
        sequence::string(text.as_bytes())
    }
}

/// The backtrace of an exception that has left its segment, and has no handler in the heap.
///
/// # Safety
///
/// The word must be that exception.
pub(super) unsafe fn of_unhandled(exception: usize) -> Backtrace {
    // SAFETY: the program is ending.
    unsafe {
        let (mut backtrace, notes) = (lists_of(exception), workers::current().notes.get());
        if (*state()).raised_at == NOTED {
            backtrace.add(notes.start, notes.points.finish());
            backtrace.add_calls(Start::Call, calls_from_c());
        }
        backtrace
    }
}

/// Where the program is, when it has called the runtime.
///
/// # Safety
///
/// The program must have started.
pub(super) unsafe fn of_caller() -> Backtrace {
    let mut backtrace = Backtrace::new();
    // SAFETY: the trampoline has stored the stack pointer.
    let calls =
        unsafe { Calls::from((*state()).stack_pointer as *mut usize, program::stack_maps()) };
    backtrace.add_calls(Start::Halt, calls);
    backtrace
}

/// Where the program is, when its stack is full. No table says where the newest frame ends, so
/// this looks for the first word above `lowest` from which the frames fit together.
///
/// # Safety
///
/// The address must be in the stack.
pub(super) unsafe fn of_full_stack(lowest: usize) -> Backtrace {
    const CONVINCING_FRAMES: usize = 8;
    let mut backtrace = Backtrace::new();
    // SAFETY: the walk stays below the base of the stack, and trusts no word.
    let mut walks = unsafe {
        (lowest..(*state()).stack_base)
            .step_by(8)
            .map(|slot| Calls::from(slot as *mut usize, program::stack_maps()))
    };
    if let Some(calls) = walks.find(|calls| calls.clone().nth(CONVINCING_FRAMES).is_some()) {
        backtrace.add_calls(Start::Halt, calls);
    }
    backtrace
}

/// # Safety
///
/// The word must be an exception.
unsafe fn lists_of(exception: usize) -> Backtrace {
    // SAFETY: each list leads to an earlier exception.
    let lists =
        || unsafe { iter::successors(Traced::of(exception), |it| Traced::of(it.0.earlier)) };
    let mut backtrace = Backtrace::new();
    for (traced, list) in (0..lists().count()).rev().filter_map(|age| lists().nth(age)) {
        if traced.lists > MOST_LISTS {
            backtrace.add(Start::Call, &[Item::Gap(traced.lists - MOST_LISTS)]);
        }
        if traced.is_verbatim {
            backtrace.add_calls(traced.start, points_in(list));
        } else {
            // SAFETY: `attach` wrote these words.
            let items = unsafe { slice::from_raw_parts(list.as_ptr().cast(), list.len()) };
            backtrace.add(traced.start, items);
        }
    }
    backtrace
}

/// The points of a list that is verbatim. Each is followed by the words of its frame.
fn points_in(list: &[usize]) -> impl Iterator<Item = u32> {
    let (maps, raise) = (program::stack_maps(), list[0] as u32);
    let mut at = 1 + maps.frame_words(raise).unwrap_or(0) as usize;
    iter::once(raise).chain(iter::from_fn(move || {
        let point = u32::try_from(*list.get(at)?).ok()?;
        at += 1 + maps.frame_words(point)? as usize;
        Some(point)
    }))
}

/// The calls that led to C's call of the running segment. No exception can get to them.
///
/// # Safety
///
/// The program must have started.
unsafe fn calls_from_c() -> Calls {
    // SAFETY: the base of the stack is that of the newest segment.
    unsafe {
        let oldest = Boundary::last_slot((*state()).stack_base as *mut Boundary);
        Calls::from(oldest, program::stack_maps()).without_saved()
    }
}
