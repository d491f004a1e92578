//! The memory that a profile is recorded in, as [`flint_abi::profile`] describes it.
//!
//! Several processes and a signal handler write to it, so every change is one atomic step that
//! leaves it fit to read.

use alloc::vec::Vec;
use core::ffi::{CStr, c_int, c_void};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::{ptr, slice};

use flint_abi::profile::{COUNTERS, Heading, Node, RECORDING_BYTES, RECORDS, STANDALONE_FILE};

use crate::process::output::fail;
use crate::process::{Global, system};

const CAPACITY: usize = RECORDING_BYTES - RECORDS;

/// Once three quarters of the room is used, only so many of a chain's newest calls are recorded.
const SHORT_CHAIN: usize = 4;

/// The path of [`STANDALONE_FILE`] in the directory where the program started, with a NUL.
static DESTINATION: Global<Vec<u8>> = Global::new(Vec::new());

/// A mapping that lasts as long as the process.
#[derive(Clone, Copy)]
pub(in crate::process) struct Recording(*mut u8);

impl Recording {
    /// Maps the file at `path`, or fresh memory if that is empty. The program is left no descriptor
    /// that it could close or be surprised by. Fails with `errno`.
    pub(super) fn open(path: &[u8]) -> Result<Self, c_int> {
        let (descriptor, flags) = match path {
            [] => (-1, libc::MAP_ANONYMOUS | libc::MAP_NORESERVE),
            _ => (descriptor_or_error(system::open_path(path, libc::O_RDWR, 0))?, 0),
        };
        let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, flags | libc::MAP_SHARED);
        // SAFETY: without `MAP_FIXED`, this disturbs no other mapping.
        let start =
            unsafe { libc::mmap(ptr::null_mut(), RECORDING_BYTES, access, flags, descriptor, 0) };
        if descriptor >= 0 {
            system::close_descriptor(descriptor.into());
        }
        if start == libc::MAP_FAILED { Err(libc::ENOMEM) } else { Ok(Self(start.cast())) }
    }

    fn heading(self) -> &'static Heading {
        // SAFETY: the mapping starts with its heading, whose fields are atomic.
        unsafe { &*self.0.cast() }
    }

    fn used(self) -> usize {
        self.heading().used.load(Relaxed) as usize
    }

    /// The offset of so many fresh bytes among the records, if there is room.
    fn claim(self, bytes: usize) -> Option<usize> {
        let grow = |used| Some(used + bytes as u64).filter(|&end| end <= CAPACITY as u64);
        self.heading().used.fetch_update(Relaxed, Relaxed, grow).ok().map(|used| used as usize)
    }

    /// Puts a fresh block at [`COUNTERS`], so that no two processes race to add to one word. When
    /// there are no more, a child shares its parent's.
    pub(super) fn claim_counters(self, bytes: usize) {
        let Some(offset) = self.claim(bytes) else { return };
        let (flags, place) = (libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED, COUNTERS as *mut c_void);
        // SAFETY: an old size of zero makes a second view of shared pages, and the place holds
        // nothing but an earlier block.
        if unsafe { libc::mremap(self.0.add(RECORDS + offset).cast(), 0, bytes, flags, place) }
            != place
        {
            fail(format_args!("cannot record a profile: there is no room for its counters"));
        }
    }

    pub fn count_sample(self) {
        self.heading().samples.fetch_add(1, Relaxed);
    }

    pub fn set_samples(self, count: usize) {
        self.heading().samples.store(count as u64, Relaxed);
    }

    /// The node for a chain of addresses, newest first.
    pub fn node_for(self, chain: &[u32]) -> &'static Node {
        _ = self.heading().used.compare_exchange(0, size_of::<Node>() as u64, Relaxed, Relaxed);
        let is_cut = self.used() > CAPACITY / 4 * 3 && chain.len() > SHORT_CHAIN;
        let (chain, rest) = match is_cut {
            true => (&chain[..SHORT_CHAIN], Some(Node::OMITTED)),
            false => (chain, None),
        };
        let mut oldest_first = rest.into_iter().chain(chain.iter().rev().copied());
        self.node(oldest_first.try_fold(0, |parent, it| self.child(parent, it)).unwrap_or(0))
    }

    fn child(self, parent: u32, address: u32) -> Option<u32> {
        let children = &self.node(parent).child;
        let mut index = children.load(Acquire);
        while index != 0 {
            if self.node(index).address.load(Relaxed) == address {
                return Some(index);
            }
            index = self.node(index).sibling.load(Relaxed);
        }
        let index = (self.claim(size_of::<Node>())? / size_of::<Node>()) as u32;
        let node = self.node(index);
        node.address.store(address, Relaxed);
        node.parent.store(parent, Relaxed);
        _ = children.fetch_update(Release, Acquire, |sibling| {
            node.sibling.store(sibling, Relaxed);
            Some(index)
        });
        Some(index)
    }

    fn node(self, index: u32) -> &'static Node {
        // SAFETY: the index has been claimed, and a node's fields are atomic.
        unsafe { &*self.0.add(RECORDS).cast::<Node>().add(index as usize) }
    }

    /// Writes the `preface` and all that has been recorded to [`STANDALONE_FILE`]. Fails with `errno`.
    pub(super) fn save(self, preface: &[u8]) -> Result<(), c_int> {
        let flags = libc::O_WRONLY | libc::O_CREAT | libc::O_TRUNC | libc::O_CLOEXEC;
        // The timer and any children go on adding records, so the heading has to be a copy.
        let (used, mut heading) = (self.used(), [0; RECORDS]);
        let samples = self.heading().samples.load(Relaxed).into();
        // SAFETY: the array has room for a heading, the path ends with a NUL, and the records are
        // mapped. Only the kernel reads them, so it does not matter that they may change.
        let (descriptor, records) = unsafe {
            let copy = Heading { used: (used as u64).into(), samples };
            heading.as_mut_ptr().cast::<Heading>().write_unaligned(copy);
            let opened = libc::open(DESTINATION.get().as_ptr().cast(), flags, 0o666);
            let descriptor = descriptor_or_error(system::result(opened as isize))?;
            (descriptor, slice::from_raw_parts(self.0.add(RECORDS), used))
        };
        let parts = [preface, &heading, records];
        let written = parts.iter().try_for_each(|part| system::write_all(descriptor, part));
        system::close_descriptor(descriptor.into());
        written
    }
}

/// Fixes where [`Recording::save`] writes, since the program may change its directory.
///
/// # Safety
///
/// The program must not have started.
pub(super) unsafe fn note_directory() {
    let mut buffer = [0; libc::PATH_MAX as usize];
    // SAFETY: the buffer is writable, and ends with a NUL if the call succeeds.
    unsafe {
        let found = libc::getcwd(buffer.as_mut_ptr(), buffer.len());
        let directory = if found.is_null() { c"." } else { CStr::from_ptr(found) };
        *DESTINATION.get() =
            [directory.to_bytes(), b"/", STANDALONE_FILE.as_bytes(), b"\0"].concat();
    }
}

fn descriptor_or_error(outcome: i64) -> Result<c_int, c_int> {
    if outcome < 0 { Err(-outcome as c_int) } else { Ok(outcome as c_int) }
}
