//! The variables that generated code shares with the runtime.

use core::mem::offset_of;

use super::{Entry, STATE};

/// The block at [`STATE`]. Generated code uses the first group of fields and the entries; the rest
/// belong to the runtime.
#[derive(Debug)]
#[repr(C)]
pub struct State {
    /// The highest `r15` that passes a heap check, or zero under stress.
    pub allocation_limit: usize,
    /// How many bytes a failed heap check wants. The runtime resets it to zero, which stands for
    /// [`ALLOCATION_SLACK`](super::ALLOCATION_SLACK).
    pub allocation_request: usize,
    /// The link to the innermost handler: its address minus `stack_base`.
    pub handler: isize,
    /// The address just above the oldest frame.
    pub stack_base: usize,
    /// The point of the latest mark, or zero before the first.
    pub raised_at: usize,
    /// `rsp` at that point.
    pub raised_from: usize,

    /// The pending interrupts, as `control.pending` gives them.
    pub interrupts: u64,
    /// While C runs and may call back, where the return address into generated code lies.
    pub foreign_call: usize,
    /// `r15`, while the runtime runs, or C that may call back.
    pub allocation_pointer: usize,
    /// 1 if generated code may use AVX2, and 0 if not.
    pub has_vectors: u64,
    /// The height of the stack of large sequences that are in regions.
    pub region_top: usize,
    /// What to add to `r15` for the time on the regions' clock, which counts bytes.
    pub region_clock: usize,
    /// The fewest bytes that a region frees.
    pub region_threshold: usize,
    /// The newest large sequence, if a region may adopt it, or else zero.
    pub newest_large: usize,
    /// What `fork.wanted` gives. Other workers set it.
    pub forks_wanted: u64,
    /// What `fork.shared` gives.
    pub is_shared: u64,

    /// The frames that come below the oldest on the stack, which are in the heap. It is a root.
    pub callers: usize,
    /// Twice the number of segments of the stack that have been started.
    pub segments: usize,
    /// While the runtime runs, where the return address into generated code lies. Otherwise zero.
    pub stack_pointer: usize,
    /// The next free word of the write barrier's buffer of slot addresses.
    pub remembered_next: usize,
    /// The end of that buffer.
    pub remembered_end: usize,
    /// The address of the return barrier.
    pub return_barrier: usize,
    /// The return address that a barrier has replaced in a slot of the stack is the word with the
    /// index `slot / BARRIER_STRIPE` from here.
    pub replaced_returns: usize,
    /// Where the return barrier or the refill that is running will resume.
    pub barrier_target: usize,
    /// The general registers during a heap check, by their number in the instruction encoding.
    pub registers: [usize; 16],
    /// `ymm0` to `ymm15` during a heap check, or only the first word of each if no vector is live.
    pub real_registers: [[u64; 4]; 16],
    /// The runtime's record of the worker that this block belongs to.
    pub worker: usize,
    /// The block's own address, for code that cannot use the prefix `gs`. It is the last variable.
    pub address: usize,

    /// The address of each [`Entry`].
    pub entries: [usize; Entry::ALL.len()],
}

/// The address of [`State::allocation_limit`].
pub const ALLOCATION_LIMIT: u32 = STATE + offset_of!(State, allocation_limit) as u32;

/// The address of [`State::allocation_request`].
pub const ALLOCATION_REQUEST: u32 = STATE + offset_of!(State, allocation_request) as u32;

/// The address of [`State::handler`].
pub const HANDLER: u32 = STATE + offset_of!(State, handler) as u32;

/// The address of [`State::stack_base`].
pub const STACK_BASE: u32 = STATE + offset_of!(State, stack_base) as u32;

/// The address of [`State::raised_at`].
pub const RAISED_AT: u32 = STATE + offset_of!(State, raised_at) as u32;

/// The address of [`State::raised_from`].
pub const RAISED_FROM: u32 = STATE + offset_of!(State, raised_from) as u32;

/// The address of [`State::interrupts`].
pub const INTERRUPTS: u32 = STATE + offset_of!(State, interrupts) as u32;

/// The address of [`State::foreign_call`].
pub const FOREIGN_CALL: u32 = STATE + offset_of!(State, foreign_call) as u32;

/// The address of [`State::allocation_pointer`].
pub const ALLOCATION_POINTER: u32 = STATE + offset_of!(State, allocation_pointer) as u32;

/// The address of [`State::return_barrier`].
pub const RETURN_BARRIER: u32 = STATE + offset_of!(State, return_barrier) as u32;

/// The address of [`State::replaced_returns`].
pub const REPLACED_RETURNS: u32 = STATE + offset_of!(State, replaced_returns) as u32;

/// The address of [`State::has_vectors`].
pub const HAS_VECTORS: u32 = STATE + offset_of!(State, has_vectors) as u32;

/// The address of [`State::region_top`].
pub const REGION_TOP: u32 = STATE + offset_of!(State, region_top) as u32;

/// The address of [`State::region_clock`].
pub const REGION_CLOCK: u32 = STATE + offset_of!(State, region_clock) as u32;

/// The address of [`State::region_threshold`].
pub const REGION_THRESHOLD: u32 = STATE + offset_of!(State, region_threshold) as u32;

/// The address of [`State::newest_large`].
pub const NEWEST_LARGE: u32 = STATE + offset_of!(State, newest_large) as u32;

/// The address of [`State::forks_wanted`].
pub const FORKS_WANTED: u32 = STATE + offset_of!(State, forks_wanted) as u32;

/// The address of [`State::is_shared`].
pub const IS_SHARED: u32 = STATE + offset_of!(State, is_shared) as u32;
