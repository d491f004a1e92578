//! The contract between generated code and the runtime.
//!
//! Both sides are compiled from this crate, so they cannot disagree. This page covers addresses,
//! registers, frames and exceptions. [`Header`] covers objects, [`State`] the variables that both
//! sides share, [`Entry`] the calls into the runtime, and [`Descriptor`], [`Safepoint`] and
//! [`References`] what the compiler tells the runtime about a program. All of it is private to
//! flintc, and may change in any release.
//!
//! # Addresses
//!
//! An executable is not position-independent, and all of these fit a sign-extended 32-bit field.
//!
//! | From | Holds |
//! |---|---|
//! | [`ARGUMENTS`] | arguments and results that do not fit in registers |
//! | [`STATE`] | the [`State`] block, which ends with the table of entries |
//! | [`CODE_BASE`] | generated code |
//! | [`DESCRIPTOR`], [`DATA_BASE`] | the descriptor, then static data and slots, all writable |
//! | [`NURSERY_BASE`] | the nursery |
//!
//! The runtime sees to it that the old generation lies above them. So one comparison with a constant tells static
//! data from the heap, and one more tells young from old. The runtime's own code and data are below
//! or above all of this, as the linker sees fit.
//!
//! # Registers
//!
//! | Register | Role |
//! |---|---|
//! | `r15` | the allocation pointer: the first free byte of the nursery |
//! | `rsp` | the stack pointer, a multiple of 8 |
//! | `r11` | scratch: the operand of the write barrier, and the handler during a raise |
//! | `rax` | free, but carries the exception to a handler |
//!
//! No register is saved by the callee, and there is no frame pointer. SML functions pass
//! [`WORD_REGISTERS`] words and [`REAL_REGISTERS`] reals in registers of the code generator's choice.
//!
//! # Frames
//!
//! A frame is whatever lies between two return addresses on the machine stack. Its size at each
//! call is fixed, at most [`MAX_FRAME_BYTES`], and given by the call's [`Safepoint`]. Nothing lives
//! below `rsp`, and nothing points into the stack, so that frames can move.
//!
//! The collector replaces some return addresses with that of a *return barrier*, to learn which
//! frames have not run since it last saw them. The barrier preserves every register but the flags.
//! So code never reads a return address, and a tail call leaves it where it is. Frames that were
//! captured come back from the heap on a return too, which changes `rbp`, `r11` and `xmm15`.
//!
//! The runtime calls the program's entry with no arguments. If that returns, the status is 0.
//!
//! # Allocation
//!
//! ```text
//!       cmp  r15, [ALLOCATION_LIMIT]    ; for n <= ALLOCATION_SLACK bytes; for more, compare
//!       ja   slow                       ; r15 + n - ALLOCATION_SLACK instead
//! back: mov  qword [r15], header
//!       ...                             ; every traced field, before the next safepoint
//!       lea  object, [r15 + 8]
//!       add  r15, n
//!
//! slow: mov  qword [ALLOCATION_REQUEST], n     ; only if n > ALLOCATION_SLACK
//!       call [Collect]                  ; a safepoint that preserves every register
//!       jmp  back                       ; never to the comparison
//! ```
//!
//! Under stress the limit stays zero, which is why the slow path must not compare again. A check
//! holds until the next safepoint. Fresh memory is not zeroed.
//!
//! # The write barrier
//!
//! It comes *before* each store of a traced word into a ref, a sequence or a static slot. Only the
//! initialisation of an object that was allocated inline, with no safepoint since, goes without.
//!
//! ```text
//!       lea  r11, [value - NURSERY_BASE]
//!       cmp  r11, NURSERY_SPAN
//!       jae  skip
//!       lea  r11, [slot]
//!       call [Remember]                 ; no safepoint; changes only r11 and the flags
//! skip: mov  [slot], value
//! ```
//!
//! The call is harmless if the value is not young. It may also be skipped if the slot is in the
//! nursery, or already holds a pointer into it.
//!
//! # Regions
//!
//! A region is a number, and code keeps it where it likes. The end of a plain one frees the large
//! sequences that have come from [`Entry::RegionSequence`] or been adopted since it began, and writes
//! nothing below `rsp`. The end of a *total* one frees all else that has been allocated since.
//!
//! ```text
//! begin: mov region, [REGION_TOP]       begin total: mov  region, [REGION_CLOCK]
//!                                                    add  region, r15
//! end:   mov [REGION_TOP], region       end total:   mov  bytes, [REGION_CLOCK]
//!                                                    add  bytes, r15
//! adopt: cmp  value, [NEWEST_LARGE]                  sub  bytes, region
//!        jne  skip                                   cmp  bytes, [REGION_THRESHOLD]
//!        call [RegionAdopt]                          jb   skip
//!                                                    call [RegionEnd]     ; may lower r15
//! ```
//!
//! A region need not end: the collector frees its objects as it does any others. The end of a total
//! one turns the clock back, after which no newer total one may end.
//!
//! # Exceptions
//!
//! A handler is a record of two untraced words in a frame: the link to the enclosing handler, then
//! the address of its code. A link is a record's address minus [`State::stack_base`].
//!
//! ```text
//! enter: mov r11, [HANDLER]       leave: mov r11, [record]     raise: mov r11, [HANDLER]
//!        mov [record], r11               mov [HANDLER], r11           add r11, [STACK_BASE]
//!        mov qword [record + 8], code                                 jmp [r11 + 8]
//!        lea r11, [record]
//!        sub r11, [STACK_BASE]
//!        mov [HANDLER], r11
//! ```
//!
//! The handler's code finds the exception in `rax` and its own record in `r11`, from which it
//! recovers `rsp`; then it leaves the handler. A raise may jump over return barriers.
//! The outermost handler is the runtime's, which expects a
//! record `{tag, payload}` whose tag is a record `{name}`. The runtime itself never raises.
//!
//! # Backtraces
//!
//! In a program that traces exceptions, each raise starts with a *mark*, even one that only jumps
//! to a handler of the same function. Passing on an exception that no rule matches has none.
//!
//! ```text
//!        mov [RAISED_FROM], rsp
//! point: mov qword [RAISED_AT], point    ; it has a stack map if the frame has any words
//! ```
//!
//! [`Entry::TraceException`] reads the return addresses from there up to its caller's frame. So
//! nothing is written below `rsp` between a raise and that call, and the caller puts into `r11` the
//! one word that the call itself overwrites. [`Places`] says where each point and call is.
//!
//! # Calling C
//!
//! The runtime looks up each [`Import`] before the program starts, and stores its address in a
//! static word. C preserves `r15`, `rbx`, `rbp` and `r12` to `r14`, so a call is
//!
//! ```text
//! mov rbx, rsp;  and rsp, -16;  mov eax, real_arguments;  call [word];  mov rsp, rbx
//! ```
//!
//! It is no safepoint, so no object moves while C runs. If C may call back, the sequence goes in a
//! subroutine whose call is a safepoint. That keeps `rsp` in [`FOREIGN_CALL`] and `r15` in
//! [`ALLOCATION_POINTER`] meanwhile, and then clears the one and reloads the other. A function that
//! C can call puts the address of a root that holds a closure in `r11`, and jumps to
//! [`Entry::Callback`].
//!
//! # Workers
//!
//! In a program that forks, each worker has its own copy of the addresses in [`PER_WORKER`], and every
//! access to them has the prefix `gs`. The first worker's is at the addresses themselves, with a base of
//! zero. So other programs leave the prefix out, and the runtime need not know whether they do.
//!
//! A worker that is to collect lowers the others' allocation limits, and waits until they stop. So no
//! loop or recursion goes without a heap check, or else a *poll*, which calls [`Entry::Poll`] and gives
//! no room. What may wait is a safepoint: a [blocking](Convention::Blocking) entry, and any call of C that
//! may take long, which goes through [`Entry::CallOutside`].

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

extern crate alloc;

mod descriptor;
mod entry;
mod object;
mod places;
pub mod profile;
mod references;
mod safepoint;
pub mod session;
pub mod sharing;
mod state;

pub use descriptor::{Descriptor, Import, RootRange, Table};
pub use entry::{Convention, Entry};
pub use object::{
    CLOSURE_ENTRY_WORDS, EXCEPTION_ORIGINAL, EXCEPTION_PAYLOAD, EXCEPTION_TAG, EXTENDED, Format,
    Header, POINTER_TAG_BITS, POINTER_TAGS, SEQUENCE_ELEMENTS, SEQUENCE_LENGTH, TAG_DESCRIPTION,
    TAG_NAME, TRACED_EXCEPTION, big_integer_elements, immediate, pointer_tag_offset,
};
pub use places::{FrameId, Place, PlaceId, PlaceTable, Places, TextId};
pub use references::{Mention, References, SetId, mention_of};
pub use safepoint::{FrameMap, Safepoint, SlotSet, StackMaps, encode_stack_maps};
pub use state::{
    ALLOCATION_LIMIT, ALLOCATION_POINTER, ALLOCATION_REQUEST, FOREIGN_CALL, FORKS_WANTED, HANDLER,
    HAS_VECTORS, INTERRUPTS, IS_SHARED, NEWEST_LARGE, RAISED_AT, RAISED_FROM, REGION_CLOCK,
    REGION_THRESHOLD, REGION_TOP, REPLACED_RETURNS, RETURN_BARRIER, STACK_BASE, State,
};

/// Where the [`State`] block lies.
pub const STATE: u32 = 0x0fff_0000;

/// Where generated code starts.
pub const CODE_BASE: u32 = 0x1000_0000;

/// Where the program's [`Descriptor`] lies. Code must end before it.
pub const DESCRIPTOR: u32 = 0x4000_0000;

/// Where static data starts. It is aligned to a cache line.
pub const DATA_BASE: u32 = DESCRIPTOR + 0x80;

/// How many words and integers a call passes in registers, apart from the closure. As many return.
pub const WORD_REGISTERS: usize = 12;

/// The same, for reals.
pub const REAL_REGISTERS: usize = 14;

/// How many values of one class a pass may take out of an object, and count on their staying in
/// registers. The rest are left for the code around them.
pub const REGISTER_BUDGET: usize = WORD_REGISTERS - 4;

/// Static data must end before this.
pub const DATA_END: u32 = NURSERY_BASE;

/// The area for arguments and results beyond the registers.
///
/// It is not a root: a function takes its values out before its first safepoint.
pub const ARGUMENTS: u32 = STATE - 8 * ARGUMENT_WORDS;

/// How many words [`ARGUMENTS`] holds.
pub const ARGUMENT_WORDS: u32 = 1 << 16;

/// The area for arguments, and the [`State`] block without its entries.
pub const PER_WORKER: core::ops::Range<u32> = ARGUMENTS..Entry::ALL[0].address();

/// Where the nursery starts. A pointer below this is to static data or code.
pub const NURSERY_BASE: u32 = 0x6000_0000;

/// The size of the address range that is set aside for the nursery.
pub const NURSERY_SPAN: u32 = 0x1000_0000;

/// How many bytes may be allocated once `r15` is known not to exceed the limit.
pub const ALLOCATION_SLACK: u32 = 4096;

/// The most that one heap check may ask for.
pub const MAX_ALLOCATION_REQUEST: u32 = 64 << 20;

/// At most one return address in each aligned stretch of this many bytes is replaced by a barrier.
pub const BARRIER_STRIPE: usize = 512;

/// The largest frame. The guard below the stack is larger, so no frame can step over it.
pub const MAX_FRAME_BYTES: u32 = 2 << 20;
