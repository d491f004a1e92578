//! The program's stack: its memory, its overflow, and the walk that finds its roots.
//!
//! A minor collection promotes all that survives, so a frame that it has scanned holds no young
//! pointer until it runs again. To learn when that is, the walk replaces a return address every few
//! kilobytes with that of the return barrier, and keeps the original in a table. The next walk
//! stops at the first barrier that it meets, since no frame beyond it has run. This is the
//! generational stack collection of Cheng, Harper and Lee.
//!
//! The table has a word for each *stripe* of the stack, and only the oldest return address of a stripe
//! is ever replaced. It stays the oldest for as long as its frame lasts. So no entry is ever removed, a
//! raise needs no part in this, and a signal handler or a debugger can look one up at any moment.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use core::ffi::{c_int, c_void};
use core::ops::Range;
use core::{mem, ptr};

use flint_abi::{
    BARRIER_STRIPE, CODE_BASE, DESCRIPTOR, FrameMap, MAX_FRAME_BYTES, State, mention_of,
};

use super::backtrace::{self, Backtrace};
use super::mapping::{HUGE_PAGE, Mapping, PAGE};
use super::output::{self, Size, fail};
use super::program::Maps;
use super::segments::Boundary;
use super::{program, session, state, trampolines, workers};

const GUARD_BYTES: usize = MAX_FRAME_BYTES as usize + 16 * PAGE + RESERVE_BYTES;

/// The top of the guard, which a session lends to the runtime so that it can finish what it is doing.
pub(super) const RESERVE_BYTES: usize = 256 << 10;

/// Room for the kernel's signal frame, which grows with the processor's vector registers, and for
/// making a backtrace.
const SIGNAL_STACK_BYTES: usize = 128 << 10;

/// How much shallower the stack must have become for its memory to be worth returning.
const RELEASE_BYTES: usize = 64 << 20;

pub(super) struct Stack {
    /// It has, for each worker and from the lowest address, a guard, a stack, and a stack for signal
    /// handlers. Last comes one table of replaced return addresses, which is all that a debugger can find.
    memory: &'static Mapping,
    state: *mut State,
    /// The lowest address, just above the guard.
    floor: usize,
    /// The address just above the stack. The state block's is that of the newest segment.
    base: usize,
    maps: Maps,
    /// By return address, all the slots of each map with resident ones that has been needed.
    listed: BTreeMap<usize, &'static [u32]>,
    /// The lowest stack pointer that a collection has seen since memory was last returned.
    deepest: usize,
}

/// Which frames a walk visits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Frames {
    /// Those that may have run since the last walk.
    Recent,
    All,
}

impl Stack {
    /// Makes a stack of so many bytes for each of the workers' state blocks.
    ///
    /// # Safety
    ///
    /// The program must not have started.
    pub unsafe fn for_each(states: &[*mut State], bytes: usize) -> impl Iterator<Item = Self> {
        let stride = GUARD_BYTES + bytes + SIGNAL_STACK_BYTES;
        let all_bytes = stride * states.len();
        let table_bytes = (8 * (all_bytes + PAGE) / BARRIER_STRIPE).next_multiple_of(PAGE);
        let no_room = move || -> ! {
            let each = if states.len() > 1 { " for each worker" } else { "" };
            fail(format_args!("cannot reserve a stack of {}{each}", Size(bytes)))
        };
        let memory = Mapping::new(all_bytes + table_bytes).unwrap_or_else(|| no_room());
        let memory = &*Box::leak(Box::new(memory));
        let table = memory.start() + all_bytes - 8 * (memory.start() / BARRIER_STRIPE);
        states.iter().enumerate().map(move |(number, &state)| {
            let floor = memory.start() + number * stride + GUARD_BYTES;
            let base = floor + bytes;
            if !memory.guard(floor - GUARD_BYTES, floor) {
                no_room();
            }
            memory.prefer_huge_pages(floor, base.saturating_sub(HUGE_PAGE));
            // SAFETY: the program has not started.
            unsafe {
                (*state).stack_base = base;
                (*state).return_barrier = trampolines::barrier_address();
                (*state).raised_from = base;
                (*state).replaced_returns = table;
            }
            let (maps, listed) = (program::stack_maps(), BTreeMap::new());
            Self { memory, state, floor, base, maps, listed, deepest: base }
        })
    }

    pub fn extent(&self) -> Range<usize> {
        self.floor..self.base
    }

    /// Where the newest return address lies, when the worker has called the runtime. One that has not
    /// started, or has left for good, has none.
    fn top(&self) -> Option<usize> {
        // SAFETY: the trampoline has stored the stack pointer.
        Some(unsafe { (*self.state).stack_pointer }).filter(|&top| top != 0)
    }

    /// The bytes in use.
    pub fn depth(&self) -> usize {
        self.top().map_or(0, |top| self.base - top)
    }

    /// Forgets the frames of a worker that will not run them.
    pub fn abandon(&mut self) {
        // SAFETY: the worker has no thread.
        unsafe { ((*self.state).stack_pointer, (*self.state).stack_base) = (0, self.base) };
    }

    /// Calls `visit` on each root in the registers and the `frames`, leaves barriers `spacing`
    /// bytes apart, and returns how many bytes it walked. In a walk of all frames, the code that
    /// each will resume counts as a root.
    ///
    /// # Safety
    ///
    /// The program must be at a safepoint, and `visit` must leave no young pointer behind.
    #[inline(always)]
    pub unsafe fn walk(
        &mut self,
        frames: Frames,
        spacing: usize,
        mut visit: impl FnMut(*mut usize),
    ) -> usize {
        let (barrier, state) = (trampolines::barrier_address(), self.state);
        let Some(top) = self.top().map(|top| top as *mut usize) else { return 0 };
        // SAFETY: each stack map describes the frame above its return address, and so leads to
        // the next return address. The last of a segment is the runtime's.
        unsafe {
            visit(&raw mut (*state).callers);
            self.deepest = self.deepest.min(top as usize);
            let (mut mapped_address, mut map) = (*top, self.map_of(*top));
            if frames == Frames::All {
                visit(&mut (mention_of(mapped_address as u32) as usize));
            }
            for register in (0..16).filter(|register| map.registers >> register & 1 == 1) {
                visit(&raw mut (*state).registers[register]);
            }

            let mut slot = top;
            let mut next_barrier = top as usize + spacing;
            'frames: loop {
                for &index in map.slots {
                    visit(slot.add(1 + index as usize));
                }
                slot = slot.add(1 + map.frame_words as usize);

                while !(CODE_BASE as usize..DESCRIPTOR as usize).contains(&*slot) {
                    if *slot == barrier {
                        if frames == Frames::Recent {
                            break 'frames;
                        }
                        *slot = *replaced_return(slot);
                    } else {
                        let boundary = Boundary::above(slot);
                        visit(&raw mut (*boundary).callers);
                        if (*boundary).foreign_call.is_null() {
                            break 'frames;
                        }
                        slot = (*boundary).foreign_call;
                    }
                }
                // A deep stack is mostly one function calling itself.
                if *slot != mapped_address {
                    (mapped_address, map) = (*slot, self.map_of(*slot));
                    if frames == Frames::All {
                        visit(&mut (mention_of(mapped_address as u32) as usize));
                    }
                }
                if slot as usize >= next_barrier
                    && replaced_return(slot)
                        != replaced_return(slot.add(1 + map.frame_words as usize))
                {
                    *replaced_return(slot) = slot.replace(barrier);
                    next_barrier = slot as usize + spacing;
                }
            }
            slot as usize - top as usize
        }
    }

    /// The return address in `slot`, whether or not a barrier has replaced it, and its frame's map.
    ///
    /// # Safety
    ///
    /// The slot must hold the return address into a frame of generated code.
    #[inline(always)]
    pub unsafe fn frame_at(&mut self, slot: *mut usize) -> (usize, FrameMap<'static>) {
        // SAFETY: the slot is on the stack.
        let address = unsafe { return_address(slot) };
        (address, self.map_of(address))
    }

    #[inline(always)]
    fn map_of(&mut self, return_address: usize) -> FrameMap<'static> {
        let map = u32::try_from(return_address).ok().and_then(|address| self.maps.find(address));
        let mut map = map
            .unwrap_or_else(|| panic!("no stack map for the return address {return_address:#x}"));
        if map.resident != 0 {
            map.slots = self.list_slots(return_address);
        }
        map
    }

    /// Spells out a map that has resident slots, once.
    #[cold]
    fn list_slots(&mut self, return_address: usize) -> &'static [u32] {
        self.listed.entry(return_address).or_insert_with(|| {
            self.maps
                .all_slots(return_address as u32)
                .expect("the map has been found before")
                .leak()
        })
    }

    /// Undoes what a phrase may have done by failing: its depth, and its use of the reserve.
    pub fn recover(&mut self) {
        self.memory.release(self.floor - RESERVE_BYTES, self.base.saturating_sub(HUGE_PAGE));
        self.memory.guard(self.floor - RESERVE_BYTES, self.floor);
        self.deepest = self.base;
    }

    /// Returns the memory of a deep recursion that is over.
    pub fn shrink(&mut self) {
        // The margin covers the runtime's own frames. A worker that is ending may be anywhere.
        let keep = self.top().unwrap_or(0).saturating_sub(HUGE_PAGE);
        if keep > self.deepest + RELEASE_BYTES {
            let bottom = self.floor;
            let entry = |address: usize| replaced_return(address as *mut usize) as usize;
            self.memory.release(bottom, keep);
            self.memory.release(entry(bottom), entry(keep));
            self.deepest = keep;
        }
    }
}

/// The addresses of the running worker's stack.
pub(super) fn extent() -> Range<usize> {
    workers::current().stack.clone()
}

/// The return address that `slot` stands for, whether or not a barrier has replaced it.
///
/// # Safety
///
/// The slot must be on the program's stack.
#[inline(always)]
pub(super) unsafe fn return_address(slot: *mut usize) -> usize {
    let barrier = trampolines::barrier_address();
    // SAFETY: the table covers the whole stack.
    unsafe { if *slot == barrier { *replaced_return(slot) } else { *slot } }
}

/// The entry for the stripe in which `slot` lies.
#[inline(always)]
fn replaced_return(slot: *mut usize) -> *mut usize {
    // SAFETY: this field does not change once the program has started.
    (unsafe { (*state()).replaced_returns } + 8 * (slot as usize / BARRIER_STRIPE)) as *mut usize
}

/// Handles this worker's memory faults on a stack of their own.
pub(super) fn catch_faults() {
    let stack = libc::stack_t {
        ss_sp: extent().end as *mut c_void,
        ss_flags: 0,
        ss_size: SIGNAL_STACK_BYTES,
    };
    // SAFETY: that stack is never unmapped, and the handler has the type that `SA_SIGINFO` needs.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = on_fault as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaltstack(&stack, ptr::null_mut());
        libc::sigaction(libc::SIGSEGV, &action, ptr::null_mut());
        libc::sigaction(libc::SIGBUS, &action, ptr::null_mut());
    }
}

pub(super) unsafe extern "C" fn on_fault(
    signal: c_int,
    information: *mut libc::siginfo_t,
    context: *mut c_void,
) {
    // SAFETY: the kernel passes the fault's details.
    let address = unsafe { (*information).si_addr() } as usize;
    let guard = extent().start - GUARD_BYTES..extent().start;
    if guard.contains(&address) {
        // SAFETY: the kernel passes the registers too, and the stack lies above the guard.
        unsafe {
            let context = &*context.cast::<libc::ucontext_t>();
            if session::defers_overflow(context) {
                return;
            }
            let pointer = context.uc_mcontext.gregs[libc::REG_RSP as usize] as usize;
            overflow(backtrace::of_full_stack(guard.end.max(pointer & !7)));
        }
    }
    output::flush_buffers();
    output::report(format_args!("invalid memory access at {address:#x}"));
    // SAFETY: with the default action back, this ends the process as the fault would have.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}

pub(super) fn overflow(backtrace: Backtrace) -> ! {
    output::fail_at(
        format_args!(
            "stack overflow: the recursion has used all {} of the stack \
             (the run-time option max-stack sets its size)",
            Size(extent().len())
        ),
        backtrace,
    )
}
