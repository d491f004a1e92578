//! Cheney's breadth-first copy, which both kinds of collection use.
//!
//! The copies form the queue: those between `scan` and `free` still point to originals. An original
//! has its header replaced by the address of its copy, which a header's low bit tells apart.

use alloc::vec::Vec;
use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
use core::ptr;

use flint_abi::{Format, Header, NURSERY_BASE, POINTER_TAG_BITS};

use super::statics::Statics;
use super::{is_young, large};
use crate::process::sequence::Sequence;

/// How far past the end of an object the copy may read, and past the end of its copy write.
pub(super) const OVERRUN_BYTES: usize = 8 * EAGER_WORDS;

/// So many fields are copied whatever a record's size. Most have no more, and a test would often
/// be mispredicted.
const EAGER_WORDS: usize = 3;

/// The scan will want the headers that so many of those fields point to. Prefetching through a raw
/// word does no harm.
const PREFETCHED_WORDS: usize = 2;

/// How many words ahead the scan of a sequence fetches objects.
pub(super) const SCAN_LOOKAHEAD: usize = 16;

/// What a copy has done.
#[derive(Clone, Copy)]
pub(super) struct Copied {
    /// The end of the memory that it has taken.
    pub top: usize,
    pub bytes: usize,
    /// The bytes of stack that it has walked.
    pub walked: usize,
}

/// Copies young objects or, if `MAJOR`, all objects but the static and the large.
pub(super) struct Copier<'a, const MAJOR: bool> {
    scan: *mut usize,
    free: *mut usize,
    marked: Marked<'a>,
}

/// What a major collection has reached and will scan where it lies.
struct Marked<'a> {
    large: Vec<Sequence>,
    statics: &'a mut Statics,
}

impl<'a, const MAJOR: bool> Copier<'a, MAJOR> {
    /// The copies will lie from `start` on.
    pub fn new(start: usize, statics: &'a mut Statics) -> Self {
        if MAJOR {
            statics.begin_collection();
        }
        let marked = Marked { large: Vec::new(), statics };
        Self { scan: start as *mut usize, free: start as *mut usize, marked }
    }

    /// Makes a root point to the copy of its object.
    ///
    /// # Safety
    ///
    /// The slot must hold a traced word, which a major collection has not yet forwarded. There must
    /// be room for every object that may be copied.
    #[inline(always)]
    pub unsafe fn forward(&mut self, slot: *mut usize) {
        // SAFETY: the conditions are the caller's.
        self.free = unsafe { forward::<MAJOR>(slot, self.free, &mut self.marked) };
    }

    /// Copies all that the roots reach, and returns the end of the copies.
    ///
    /// # Safety
    ///
    /// As for [`Self::forward`].
    #[inline(never)]
    pub unsafe fn finish(self) -> usize {
        // As locals, the two pointers stay in registers.
        let Self { mut scan, mut free, mut marked } = self;
        // SAFETY: copies lie end to end, and each header tells which words are traced.
        unsafe {
            loop {
                while scan < free {
                    let (header, object) = (Header::from_bits(*scan as u64), scan.add(1));
                    if header.is_short_record()
                        && let Format::Record { words, traced } = header.format()
                    {
                        scan = object.add(words);
                        for index in 0..traced {
                            free = forward::<MAJOR>(object.add(index), free, &mut marked);
                        }
                    } else {
                        scan = scan.byte_add(total_bytes(header, object));
                        free = scan_uncommon::<MAJOR>(header, object, free, &mut marked);
                    }
                }
                if let Some(Sequence(object)) = marked.large.pop() {
                    let header = *object.cast::<Header>().sub(1);
                    free = scan_uncommon::<MAJOR>(header, object, free, &mut marked);
                } else if MAJOR && let Some(roots) = marked.statics.next_roots() {
                    roots.for_each(|root| free = forward::<MAJOR>(root, free, &mut marked));
                } else {
                    return free as usize;
                }
            }
        }
    }
}

/// Forwards one slot, and returns the new end of the copies.
#[inline(always)]
unsafe fn forward<const MAJOR: bool>(
    slot: *mut usize,
    free: *mut usize,
    marked: &mut Marked<'_>,
) -> *mut usize {
    // SAFETY: a word that passes the test points just past a header, and `free` has room.
    unsafe {
        let word = *slot;
        let is_passed_over = if MAJOR { word & 1 == 1 } else { !is_young(word) };
        if is_passed_over {
            return free;
        }
        if MAJOR && word < NURSERY_BASE as usize {
            marked.statics.meet(word as u32);
            return free;
        }
        let (object, tag) = ((word & !POINTER_TAG_BITS) as *mut usize, word & POINTER_TAG_BITS);
        let first = *object.sub(1);
        if first & 1 == 0 {
            *slot = first | tag;
            return free;
        }
        let header = Header::from_bits(first as u64);
        if header.is_short_record()
            && let Format::Record { words, .. } = header.format()
        {
            let copy = free.add(1);
            *free = first;
            copy_fields(object, copy, words);
            *object.sub(1) = copy as usize;
            *slot = copy as usize | tag;
            return copy.add(words);
        }
        forward_uncommon::<MAJOR>(slot, header, free, marked)
    }
}

/// Copies the words of a record, and perhaps [more](OVERRUN_BYTES).
///
/// Volatile reads keep these as single words. A wider load would stall on the forwarding address that
/// was just stored in the neighbour, and `memcpy` costs a call.
#[inline(always)]
pub(super) unsafe fn copy_fields(object: *mut usize, copy: *mut usize, words: usize) {
    // SAFETY: the caller has room for both.
    unsafe {
        for index in 0..EAGER_WORDS {
            let field = object.add(index).read_volatile();
            *copy.add(index) = field;
            if index < PREFETCHED_WORDS {
                prefetch(field.wrapping_sub(8));
            }
        }
        let mut index = EAGER_WORDS;
        while index < words {
            *copy.add(index) = object.add(index).read_volatile();
            index += 1;
        }
    }
}

/// Forwards a pointer to a sequence, a wide record or the inside of a closure block.
#[inline(never)]
unsafe fn forward_uncommon<const MAJOR: bool>(
    slot: *mut usize,
    header: Header,
    free: *mut usize,
    marked: &mut Marked<'_>,
) -> *mut usize {
    // SAFETY: as for `forward`. Only a block's own header is ever replaced, never an infix one.
    unsafe {
        let (object, tag) = ((*slot & !POINTER_TAG_BITS) as *mut usize, *slot & POINTER_TAG_BITS);
        if let Format::Infix { offset_words } = header.format() {
            let mut block = object.sub(offset_words) as usize;
            let free = forward::<MAJOR>(&raw mut block, free, marked);
            *slot = (block + 8 * offset_words) | tag;
            return free;
        }
        if MAJOR && header.is_large() {
            if large::mark(Sequence(object)) {
                marked.large.push(Sequence(object));
            }
            return free;
        }
        let bytes = total_bytes(header, object);
        ptr::copy_nonoverlapping(object.sub(1), free, bytes / 8);
        *object.sub(1) = free.add(1) as usize;
        *slot = free.add(1) as usize | tag;
        free.byte_add(bytes)
    }
}

/// Forwards the traced words of a sequence or a wide record.
#[inline(never)]
unsafe fn scan_uncommon<const MAJOR: bool>(
    header: Header,
    object: *mut usize,
    mut free: *mut usize,
    marked: &mut Marked<'_>,
) -> *mut usize {
    // SAFETY: the header tells which words are traced.
    unsafe {
        if let Format::Record { traced, .. } = header.format() {
            for index in 0..traced {
                free = forward::<MAJOR>(object.add(index), free, marked);
            }
        } else {
            let sequence = Sequence(object);
            let end = object.byte_add(total_bytes(header, object) - 8);
            sequence.for_each_traced(0, sequence.length(), |slot| {
                // The elements of a table point anywhere, so each would be a miss of the cache.
                if MAJOR && slot.wrapping_add(SCAN_LOOKAHEAD) < end {
                    prefetch((*slot.add(SCAN_LOOKAHEAD)).wrapping_sub(8));
                }
                free = forward::<MAJOR>(slot, free, marked);
            });
        }
    }
    free
}

/// Starts to fetch the memory at any address, mapped or not.
#[inline(always)]
pub(super) fn prefetch(address: usize) {
    // SAFETY: every x86-64 processor has the instruction, and it never faults.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address as *const i8) };
}

/// The size of an object with its header.
#[inline(always)]
pub(super) unsafe fn total_bytes(header: Header, object: *mut usize) -> usize {
    match header.format() {
        Format::Record { words, .. } => 8 + 8 * words,
        Format::Sequence { element_bytes, .. } => {
            // SAFETY: the header says that this is a sequence.
            Sequence::total_bytes(element_bytes, unsafe { Sequence(object).length() })
        }
        Format::Infix { .. } => panic!("an object starts with an infix header"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: usize = flint_abi::CODE_BASE as usize;

    fn record(words: usize, traced: usize) -> usize {
        Header::record(words, traced, 0).unwrap().bits() as usize
    }

    /// Collects a heap that `build` makes from a function that gives each word's address.
    /// Returns the copies, then the roots, with pointers shown as `1000 +` their offset in bytes.
    fn collect(build: impl Fn(&dyn Fn(usize) -> usize) -> (Vec<usize>, Vec<usize>)) -> Vec<usize> {
        let (mut from, mut to) = ([0; 64], [0; 64]);
        let (from, start) = (from.as_mut_ptr(), to.as_mut_ptr() as usize);
        let (objects, mut roots) = build(&|index| from as usize + 8 * index);
        let mut statics = Statics::default();
        let mut copier = Copier::<true>::new(start, &mut statics);
        // SAFETY: both arrays are larger than the heaps below.
        let end = unsafe {
            from.copy_from(objects.as_ptr(), objects.len());
            roots.iter_mut().for_each(|root| copier.forward(root));
            copier.finish()
        };
        let shown = |&word| if (start..=end).contains(&word) { 1000 + word - start } else { word };
        to[..(end - start) / 8].iter().chain(&roots).map(shown).collect()
    }

    #[test]
    fn sharing_cycles_and_tags_survive_and_garbage_does_not() {
        let (dead, pair) = (record(1, 0), record(2, 2));
        let after = collect(|at| ([dead, 7, pair, at(3) + 4, 9].into(), [at(3) + 2, at(3)].into()));
        assert_eq!(after, [pair, 1008 + 4, 9, 1008 + 2, 1008]);
    }

    #[test]
    fn an_inner_pointer_keeps_its_whole_closure_block() {
        let (block, infix) = (record(4, 4), Header::infix(2).bits() as usize);
        let after = collect(|at| ([block, CODE, infix, CODE, at(1)].into(), [at(3), at(3)].into()));
        assert_eq!(after, [block, CODE, infix, CODE, 1008, 1024, 1024]);
    }

    #[test]
    fn the_raw_words_of_flattened_elements_are_not_followed() {
        let (pairs, cell) = (Header::sequence(16, 1).unwrap().bits() as usize, record(1, 0));
        let raw = 1 << 40;
        let after = collect(|at| ([cell, 5, pairs, 2, 0, raw, at(1), raw].into(), [at(3)].into()));
        assert_eq!(after, [pairs, 2, 0, raw, 1056, raw, cell, 5, 1008]);
    }
}
