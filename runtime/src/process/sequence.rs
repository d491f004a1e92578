//! Arrays, vectors and strings: allocation and the bulk operations.

use core::{ptr, slice};

use flint_abi::{Format, Header, SEQUENCE_ELEMENTS, SEQUENCE_LENGTH};

use super::heap::{self, is_young};
use super::workers;

/// A pointer to a sequence. Its methods require that no collection has moved the object since.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(super) struct Sequence(pub *mut usize);

impl Sequence {
    /// The size of a sequence with its header and length.
    #[inline(always)]
    pub fn total_bytes(element_bytes: usize, length: usize) -> usize {
        16 + (element_bytes * length).next_multiple_of(8)
    }

    pub unsafe fn length(self) -> usize {
        // SAFETY: a sequence starts with its length.
        unsafe { *self.0.byte_offset(SEQUENCE_LENGTH as isize) }
    }

    pub fn elements<T>(self) -> *mut T {
        self.0.wrapping_byte_offset(SEQUENCE_ELEMENTS as isize).cast()
    }

    /// The elements of a sequence of bytes.
    pub unsafe fn bytes<'a>(self) -> &'a [u8] {
        // SAFETY: the length counts bytes.
        unsafe { slice::from_raw_parts(self.elements(), self.length()) }
    }

    /// The size of an element, and how many of its words are traced.
    #[inline(always)]
    pub unsafe fn element(self) -> (usize, usize) {
        // SAFETY: every object has a header.
        element_of(unsafe { *self.0.cast::<Header>().sub(1) })
    }

    /// Calls `visit` on each traced word of the `count` elements from `first`.
    #[inline(always)]
    pub unsafe fn for_each_traced(
        self,
        first: usize,
        count: usize,
        mut visit: impl FnMut(*mut usize),
    ) {
        // SAFETY: the caller gives a range in bounds, and the header describes each element.
        unsafe {
            let (bytes, traced) = self.element();
            let start = self.elements::<usize>().byte_add(first * bytes);
            if traced * 8 == bytes {
                (0..count * traced).for_each(|word| visit(start.add(word)));
            } else if traced > 0 {
                for index in 0..count {
                    (0..traced).for_each(|word| visit(start.byte_add(index * bytes).add(word)));
                }
            }
        }
    }
}

/// The size of an element of a sequence with this header, and how many of its words are traced.
#[inline(always)]
pub(super) fn element_of(header: Header) -> (usize, usize) {
    match header.format() {
        Format::Sequence { element_bytes, traced } => (element_bytes, traced),
        _ => panic!("a sequence has the header {:#x}", header.bits()),
    }
}

pub(super) unsafe extern "C" fn new(header: Header, length: usize) -> Sequence {
    // SAFETY: this is a safepoint.
    unsafe { heap::allocate_sequence(header, length, &mut []) }
}

/// Copies bytes from outside the heap into a new string.
///
/// # Safety
///
/// The program must be at a safepoint.
pub(super) unsafe fn string(bytes: &[u8]) -> Sequence {
    // SAFETY: the new string has as many bytes.
    unsafe {
        let string = new(Header::BYTES, bytes.len());
        ptr::copy_nonoverlapping(bytes.as_ptr(), string.elements(), bytes.len());
        string
    }
}

pub(super) unsafe extern "C" fn fill(sequence: Sequence) {
    /// The most to copy at a time, so that the source stays in the first-level cache.
    const BLOCK_BYTES: usize = 8 << 10;

    unsafe fn fill_with_first<T: Copy>(sequence: Sequence) {
        // SAFETY: the caller has checked that there is a first element, and that it is a `T`.
        let elements = unsafe { slice::from_raw_parts_mut(sequence.elements(), sequence.length()) };
        let first: T = elements[0];
        elements.fill(first);
    }

    // SAFETY: every write is to an element after the first.
    unsafe {
        let (length, (bytes, traced)) = (sequence.length(), sequence.element());
        if length < 2 {
            return;
        }
        match bytes {
            1 => fill_with_first::<u8>(sequence),
            4 => fill_with_first::<u32>(sequence),
            8 => fill_with_first::<u64>(sequence),
            _ => {
                let (start, total) = (sequence.elements::<u8>(), length * bytes);
                let (mut done, mut block) = (bytes, bytes);
                while done < total {
                    ptr::copy_nonoverlapping(start, start.add(done), block.min(total - done));
                    done += block;
                    if block < BLOCK_BYTES {
                        block = done;
                    }
                }
            }
        }
        if (0..traced).any(|word| is_young(*sequence.elements::<usize>().add(word))) {
            remember_young(sequence, 1, length - 1);
        }
    }
}

pub(super) unsafe extern "C" fn copy(
    target: Sequence,
    at: usize,
    source: Sequence,
    from: usize,
    count: usize,
) {
    // SAFETY: both ranges are in bounds, and the sequences have one type of element.
    unsafe {
        let (bytes, traced) = target.element();
        let start = source.elements::<u8>().add(from * bytes);
        let place = target.elements::<u8>().add(at * bytes);
        if bytes > 1 && bytes.is_multiple_of(2) && workers::is_shared() {
            return match (traced, bytes.trailing_zeros()) {
                (0, 1) => copy_numbers::<u16>(place.cast(), start.cast(), count * bytes / 2),
                (0, 2) => copy_numbers::<u32>(place.cast(), start.cast(), count * bytes / 4),
                (0, _) => copy_numbers::<u64>(place.cast(), start.cast(), count * bytes / 8),
                _ => copy_words(place.cast(), start.cast(), count * bytes / 8, (bytes / 8, traced)),
            };
        }
        ptr::copy(start, place, count * bytes);
        if traced > 0 {
            remember_young(target, at, count);
        }
    }
}

/// Copies numbers that another task may be using. `memmove` may take one in pieces, as glibc's does
/// with two bytes.
unsafe fn copy_numbers<T: Copy>(to: *mut T, from: *mut T, count: usize) {
    #[derive(Clone, Copy)]
    #[repr(C, packed)]
    struct Block(core::arch::x86_64::__m128i);

    let in_block = size_of::<Block>() / size_of::<T>();
    let (blocks, rest) = (0..count / in_block, count - count % in_block..count);
    // SAFETY: the caller gives ranges in bounds, and no number is overwritten before it is read.
    unsafe {
        let (to_block, from_block) = (to.cast::<Block>(), from.cast::<Block>());
        let block = |at: usize| to_block.add(at).write_volatile(from_block.add(at).read_volatile());
        let number = |at: usize| to.add(at).write_volatile(from.add(at).read_volatile());
        if to < from {
            blocks.for_each(block);
            rest.for_each(number);
        } else {
            rest.rev().for_each(number);
            blocks.rev().for_each(block);
        }
    }
}

/// Copies elements with pointers that another task may be using. Each word moves whole, and the barrier looks at what
/// was stored, not at what is there afterwards.
unsafe fn copy_words(to: *mut usize, from: *mut usize, words: usize, element: (usize, usize)) {
    let (element_words, traced) = element;
    // SAFETY: the caller gives ranges in bounds, and no word is overwritten before it is read.
    unsafe {
        let (remembered, is_old) = (heap::remembered(), !is_young(to as usize));
        let copy = |index: usize| {
            let word = from.add(index).read_volatile();
            if is_old
                && is_young(word)
                && (traced == element_words || index % element_words < traced)
            {
                remembered.insert(to.add(index) as usize);
            }
            to.add(index).write_volatile(word);
        };
        if to < from { (0..words).for_each(copy) } else { (0..words).rev().for_each(copy) }
    }
}

/// The write barrier for `count` elements from `first`, after they have been stored.
unsafe fn remember_young(sequence: Sequence, first: usize, count: usize) {
    if is_young(sequence.0 as usize) {
        return;
    }
    // SAFETY: the caller gives a range in bounds, and nothing else in the runtime is running.
    unsafe {
        let remembered = heap::remembered();
        sequence.for_each_traced(first, count, |slot| {
            if is_young(*slot) {
                remembered.insert(slot as usize);
            }
        });
    }
}
