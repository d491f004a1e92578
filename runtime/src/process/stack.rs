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

use alloc::collections::BTreeMap;
use core::ffi::{c_int, c_void};
use core::ops::Range;
use core::{mem, ptr};

use flint_abi::{
    BARRIER_STRIPE, CODE_BASE, DESCRIPTOR, FrameMap, MAX_FRAME_BYTES, StackMaps, mention_of,
};

use super::mapping::{HUGE_PAGE, Mapping, PAGE};
use super::output::{self, Size, fail};
use super::segments::Boundary;
use super::{Global, backtrace, state, trampolines};

const GUARD_BYTES: usize = MAX_FRAME_BYTES as usize + 16 * PAGE;

/// Room for the kernel's signal frame, which grows with the processor's vector registers, and for
/// making a backtrace.
const SIGNAL_STACK_BYTES: usize = 128 << 10;

/// How much shallower the stack must have become for its memory to be worth returning.
const RELEASE_BYTES: usize = 64 << 20;

/// The addresses of the guard, for the signal handler.
static GUARD: Global<Range<usize>> = Global::new(0..0);
/// The address just above the stack, likewise. The state block's is that of the newest segment.
static BASE: Global<usize> = Global::new(0);

pub(super) struct Stack {
    /// From the lowest address: the guard, the stack, the stack for signal handlers, and the table
    /// of replaced return addresses.
    memory: Mapping,
    base: usize,
    maps: StackMaps<'static>,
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
    pub fn new(bytes: usize, maps: StackMaps<'static>) -> Self {
        let table_bytes = (8 * (bytes + PAGE) / BARRIER_STRIPE).next_multiple_of(PAGE);
        let memory = Mapping::new(GUARD_BYTES + bytes + SIGNAL_STACK_BYTES + table_bytes)
            .filter(|memory| memory.guard(GUARD_BYTES))
            .unwrap_or_else(|| fail(format_args!("cannot reserve a stack of {}", Size(bytes))));
        let base = memory.end() - table_bytes - SIGNAL_STACK_BYTES;
        memory.prefer_huge_pages(memory.start() + GUARD_BYTES, base.saturating_sub(HUGE_PAGE));
        // SAFETY: the program has not started, and the handler is not yet installed.
        unsafe {
            (*state()).stack_base = base;
            (*state()).return_barrier = trampolines::barrier_address();
            (*state()).raised_from = base;
            (*state()).replaced_returns = memory.end() - 8 * (base / BARRIER_STRIPE);
            *BASE.get() = base;
            *GUARD.get() = memory.start()..memory.start() + GUARD_BYTES;
        }
        catch_faults(base);
        Self { memory, base, maps, listed: BTreeMap::new(), deepest: base }
    }

    /// The bytes in use, when the program has called the runtime.
    pub fn depth(&self) -> usize {
        // SAFETY: the trampoline has stored the stack pointer.
        self.base - unsafe { (*state()).stack_pointer }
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
        let barrier = trampolines::barrier_address();
        // SAFETY: each stack map describes the frame above its return address, and so leads to
        // the next return address. The last of a segment is the runtime's.
        unsafe {
            visit(&raw mut (*state()).callers);

            let top = (*state()).stack_pointer as *mut usize;
            self.deepest = self.deepest.min(top as usize);
            let (mut mapped_address, mut map) = (*top, self.map_of(*top));
            if frames == Frames::All {
                visit(&mut (mention_of(mapped_address as u32) as usize));
            }
            for register in (0..16).filter(|register| map.registers >> register & 1 == 1) {
                visit(&raw mut (*state()).registers[register]);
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
            let map = self.maps.find(return_address as u32).expect("the map has been found before");
            self.maps.all_slots(map).leak()
        })
    }

    /// Returns the memory of a deep recursion that is over.
    pub fn shrink(&mut self) {
        // The margin covers the runtime's own frames.
        let keep = (self.base - self.depth()).saturating_sub(HUGE_PAGE);
        if keep > self.deepest + RELEASE_BYTES {
            let bottom = self.memory.start() + GUARD_BYTES;
            let entry = |address: usize| replaced_return(address as *mut usize) as usize;
            self.memory.release(bottom, keep);
            self.memory.release(entry(bottom), entry(keep));
            self.deepest = keep;
        }
    }
}

/// The addresses of the program's stack.
pub(super) fn extent() -> Range<usize> {
    // SAFETY: these do not change once the program has started.
    unsafe { GUARD.get().end..*BASE.get() }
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

/// Handles memory faults on a stack of their own, which starts at `signal_stack`.
fn catch_faults(signal_stack: usize) {
    let stack = libc::stack_t {
        ss_sp: signal_stack as *mut c_void,
        ss_flags: 0,
        ss_size: SIGNAL_STACK_BYTES,
    };
    // SAFETY: that stack is never unmapped, and the handler has the type that `SA_SIGINFO` needs.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = on_fault as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESETHAND;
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
    // SAFETY: the kernel passes the fault's details, and nothing writes to these variables now.
    let (address, guard, base) =
        unsafe { ((*information).si_addr() as usize, GUARD.get().clone(), *BASE.get()) };
    if guard.contains(&address) {
        let size = Size(base - guard.end);
        // SAFETY: the kernel passes the registers too, and the stack lies above the guard.
        let backtrace = unsafe {
            let registers = (*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs;
            backtrace::of_full_stack(guard.end.max(registers[libc::REG_RSP as usize] as usize & !7))
        };
        output::fail_at(
            format_args!(
                "stack overflow: the recursion has used all {size} of the stack \
                 (the run-time option max-stack sets its size)"
            ),
            backtrace,
        );
    }
    output::flush_buffers();
    output::report(format_args!("invalid memory access at {address:#x}"));
    // SAFETY: the default action is back, so this ends the process as the fault would have.
    unsafe { libc::raise(signal) };
}
