//! How an executable is asked for a profile, and how the runtime records one.
//!
//! A *recording* is memory that the program shares with its children and with whoever reads it, so it
//! outlasts any way of ending. It has a [`Heading`], and from [`RECORDS`] on it only grows. The records
//! are [`Node`]s of a tree of calls or, for [`Measure::Counts`], a block of counters for each process.
//! They hold addresses, which the runtime never turns into names.

use core::sync::atomic::{AtomicU32, AtomicU64};

use super::Table;

/// The size of a recording. Only the pages that are used take memory.
pub const RECORDING_BYTES: usize = 256 << 20;

/// The offset of the first record, and the unit in which blocks of counters are measured: a page.
pub const RECORDS: usize = 4096;

/// Where a process has its block of 64-bit counters. Linux puts nothing near this address.
pub const COUNTERS: i64 = 1 << 44;

/// Where a program that no profiler has started leaves its recording. The name is MLton's.
pub const STANDALONE_FILE: &str = "mlmon.out";

/// What a profile measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Measure {
    /// Nanoseconds of processor time. The code is that of any other build.
    Time,
    /// Bytes allocated. Each object has a heap check of its own, which asks for
    /// [`ALLOCATION_SLACK`](super::ALLOCATION_SLACK) bytes more than its size.
    Allocation,
    /// Bytes alive when most were. The code is the same as for allocation.
    Live,
    /// What the code itself adds to the words at [`COUNTERS`].
    Counts,
}

impl Measure {
    /// The command of flintc that reports it.
    pub const fn command(self) -> &'static str {
        if let Self::Counts = self { "coverage" } else { "profile" }
    }
}

/// What [`Descriptor::profile`](super::Descriptor::profile) asks for. Every field is made of `u32`s.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Plan {
    /// What to record.
    pub measure: Measure,
    /// The size of a block of counters, a multiple of [`RECORDS`].
    pub counter_bytes: u32,
    /// The [`Height`]s, by address.
    pub heights: Table,
    /// The path of a file of [`RECORDING_BYTES`] to record in. If it is empty, the program writes the
    /// `preface` and then its recording to [`STANDALONE_FILE`] as it ends.
    pub path: Table,
    /// Bytes that mean nothing to the runtime.
    pub preface: Table,
}

/// Where the return address of the running function lies, from one address of code on.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Height {
    /// The first instruction for which this holds.
    pub address: u32,
    /// A register, as instructions encode it, or [`Self::NO_FRAME`].
    pub register: u32,
    /// How many bytes above that register.
    pub offset: u32,
}

impl Height {
    /// The code is leaving its frame by a raise.
    pub const NO_FRAME: u32 = u32::MAX;
}

/// The start of a recording.
#[derive(Debug)]
#[repr(C)]
pub struct Heading {
    /// How many bytes of records have been claimed.
    pub used: AtomicU64,
    /// How many samples have been taken.
    pub samples: AtomicU64,
}

/// One chain of calls: that of its parent, and one more. The first node is the empty chain, and
/// any other comes after its parent. Siblings may have the same address.
#[derive(Debug)]
#[repr(C)]
pub struct Node {
    /// What was measured with just this chain on the stack.
    pub weight: AtomicU64,
    /// An address within the instruction that was running or calling, or else one of the constants.
    pub address: AtomicU32,
    /// The index of the parent.
    pub parent: AtomicU32,
    /// The index of the newest child, or zero.
    pub child: AtomicU32,
    /// The index of the next older sibling, or zero.
    pub sibling: AtomicU32,
}

impl Node {
    /// Stands for frames that were passed over.
    pub const OMITTED: u32 = 1;
    /// Stands for the garbage collector.
    pub const COLLECTOR: u32 = 2;
}
