//! Sequences that are too large to copy, or that must not move.
//!
//! Each has a mapping of its own, with a mark word before its header. A dead one's mapping is kept
//! for a while, because a program that drops a large array tends to make another like it,
//! and fresh pages cost more than the array's initialisation does.

use alloc::vec::Vec;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use flint_abi::Header;

use super::poison;
use crate::process::mapping::{HUGE_PAGE, Mapping, PAGE};
use crate::process::sequence::{Sequence, element_of};

const CACHE_LINE: usize = 64;

/// Arrays start at this many different offsets in a page, so that a loop over several of them does
/// not keep hitting one set of the cache.
const COLOURS: usize = 16;

/// The most that the cache keeps only because the live sequences were larger a short while ago.
const REBOUND_BYTES: usize = 16 << 20;

#[derive(Default)]
pub(super) struct LargeSpace {
    objects: Vec<(Sequence, Mapping)>,
    /// The size of the objects' mappings.
    bytes: usize,
    /// The mappings of dead objects, by size.
    cache: Vec<Mapping>,
    /// The size of a sequence that is waiting for a collection to end.
    expected: usize,
    /// The most that the objects have taken at a sweep, less an eighth for each sweep since.
    recent_peak: usize,
    colour: usize,
}

/// Marks a large sequence, and says whether it was unmarked.
///
/// # Safety
///
/// The sequence must come from [`LargeSpace::allocate`].
pub(super) unsafe fn mark(sequence: Sequence) -> bool {
    // SAFETY: there is a mark word.
    let mark = unsafe { AtomicUsize::from_ptr(mark_word(sequence)) };
    mark.load(Relaxed) == 0 && mark.swap(1, Relaxed) == 0
}

/// # Safety
///
/// As for [`mark`].
pub(super) unsafe fn is_marked(sequence: Sequence) -> bool {
    // SAFETY: there is a mark word.
    unsafe { *mark_word(sequence) != 0 }
}

fn mark_word(sequence: Sequence) -> *mut usize {
    sequence.0.wrapping_sub(2)
}

impl LargeSpace {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Makes the cache keep room for a sequence of this size, until the next allocation.
    pub fn expect(&mut self, bytes: usize) {
        self.expected = mapped_bytes(bytes);
    }

    /// Allocates a sequence, and says whether its elements may be other than zero.
    pub fn allocate(&mut self, header: Header, length: usize) -> Option<(Sequence, bool)> {
        let (element_bytes, _) = element_of(header);
        let size = mapped_bytes(Sequence::total_bytes(element_bytes, length));
        self.expected = 0;

        let cached = self.take_cached(size);
        let dirty = cached.is_some();
        let memory = cached.or_else(|| self.map(size))?;
        self.colour = (self.colour + 1) % COLOURS;
        let elements = memory.start() + (self.colour + 1) * CACHE_LINE;
        let sequence = Sequence((elements - 8) as *mut usize);
        // SAFETY: the mapping covers the three words before the elements, and the elements.
        unsafe {
            mark_word(sequence).write(0);
            sequence.0.cast::<Header>().sub(1).write(header.large());
            sequence.0.write(length);
        }
        self.bytes += memory.bytes();
        self.objects.push((sequence, memory));
        Some((sequence, dirty))
    }

    /// The smallest cached mapping that has `size` bytes, unless it has over twice as many.
    fn take_cached(&mut self, size: usize) -> Option<Mapping> {
        let fitting = self.cache.get(self.cache.partition_point(|it| it.bytes() < size))?.bytes();
        let last = self.cache.partition_point(|it| it.bytes() <= fitting) - 1;
        (fitting <= 2 * size).then(|| self.cache.remove(last))
    }

    fn map(&mut self, size: usize) -> Option<Mapping> {
        // What the cache could not supply, it makes room for.
        let cached: usize = self.cache.iter().map(Mapping::bytes).sum();
        self.trim_cache(cached.saturating_sub(size));
        let memory = Mapping::new(size).or_else(|| {
            self.cache.clear();
            Mapping::new(size)
        })?;
        if size >= HUGE_PAGE {
            memory.prefer_huge_pages(memory.start(), memory.end());
        }
        Some(memory)
    }

    /// Frees a dead sequence. The cost follows the number of newer ones.
    pub fn free(&mut self, sequence: Sequence, stress: bool) {
        let index = self.objects.iter().rposition(|(other, _)| *other == sequence);
        let (_, memory) = self.objects.remove(index.expect("a sequence is freed only once"));
        self.bytes -= memory.bytes();
        if stress {
            // SAFETY: nothing live is there.
            unsafe { poison(memory.start(), memory.end()) };
        }
        self.cache.insert(self.cache.partition_point(|it| it.bytes() <= memory.bytes()), memory);
    }

    /// Frees the unmarked sequences and unmarks the others. Returns the size of those among them
    /// that hold pointers.
    pub fn sweep(&mut self, stress: bool) -> usize {
        self.recent_peak = self.bytes.max(self.recent_peak - self.recent_peak / 8);
        let mut traced_bytes = 0;
        // SAFETY: each sequence has a mark word and a header.
        let dead = self.objects.extract_if(.., |(sequence, memory)| unsafe {
            let marked = mark_word(*sequence).replace(0) != 0;
            if marked && sequence.element().1 > 0 {
                traced_bytes += memory.bytes();
            }
            !marked
        });
        for (_, memory) in dead {
            self.bytes -= memory.bytes();
            if stress {
                // SAFETY: nothing live is there.
                unsafe { poison(memory.start(), memory.end()) };
            }
            self.cache.push(memory);
        }
        self.cache.sort_unstable_by_key(Mapping::bytes);
        traced_bytes
    }

    /// Keeps as much of the cache as the next cycle is likely to use.
    pub fn anticipate(&mut self, headroom: usize) {
        let rebound = self.recent_peak.saturating_sub(self.bytes).min(REBOUND_BYTES);
        self.trim_cache((headroom + self.expected).max(rebound));
    }

    /// Unmaps cached memory, largest first, until at most `bytes` is left.
    pub fn trim_cache(&mut self, bytes: usize) {
        let mut total = 0;
        self.cache.retain(|memory| {
            total += memory.bytes();
            total <= bytes
        });
    }
}

/// Rounds up by less than a sixteenth, so that arrays of nearly one size can share a mapping.
fn mapped_bytes(sequence_bytes: usize) -> usize {
    let bytes = sequence_bytes + COLOURS * CACHE_LINE;
    bytes.next_multiple_of((bytes.next_power_of_two() / 32).max(PAGE))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dead_array_is_reused_and_a_marked_one_is_kept() {
        let pointers = Header::sequence(8, 1).unwrap();
        let mut space = LargeSpace::default();
        let [(dead, false), (live, false)] =
            [(); 2].map(|()| space.allocate(pointers, 50_000).unwrap())
        else {
            panic!("fresh memory is clean")
        };
        let each = space.bytes() / 2;
        // SAFETY: both are large sequences of 50,000 words.
        unsafe {
            assert!(mark(live) && !mark(live));
            assert_eq!((space.sweep(false), space.bytes()), (each, each));

            let (next, is_dirty) = space.allocate(pointers, 49_000).unwrap();
            assert_eq!(next.0 as usize / PAGE, dead.0 as usize / PAGE);
            assert!(is_dirty);
        }
    }
}
