//! How values and objects look in memory.

use alloc::vec::Vec;

/// The immediate that stands for a number of at most 63 bits.
pub const fn immediate(number: i64) -> i64 {
    2 * number + 1
}

/// How many tags a pointer can carry.
pub const POINTER_TAGS: u8 = 4;

/// The bits of a pointer that hold its tag.
pub const POINTER_TAG_BITS: usize = pointer_tag_offset(POINTER_TAGS - 1) as usize;

/// What a tag adds to the address of an object.
pub const fn pointer_tag_offset(tag: u8) -> i32 {
    2 * tag as i32
}

/// The offset of a sequence's length.
pub const SEQUENCE_LENGTH: i32 = 0;

/// The offset of a sequence's first element.
pub const SEQUENCE_ELEMENTS: i32 = 8;

/// The offset of an exception's tag.
pub const EXCEPTION_TAG: i32 = 0;

/// The offset of an exception's payload.
pub const EXCEPTION_PAYLOAD: i32 = 8;

/// The tag in the header of an exception's tag that has a description. Any other has zero.
pub const EXTENDED: u16 = 1;

/// The tag in the header of an exception that `exn.trace` has made, and of no other object.
pub const TRACED_EXCEPTION: u16 = u16::MAX;

/// The offset, in an [`EXTENDED`] tag, of its description.
pub const TAG_DESCRIPTION: i32 = 8;

/// The offset, in a [`TRACED_EXCEPTION`], of the one that the program made.
pub const EXCEPTION_ORIGINAL: i32 = 16;

/// The offset, in an exception's tag, of its name.
pub const TAG_NAME: i32 = 0;

/// The distance between two code addresses of a closure block.
pub const CLOSURE_ENTRY_WORDS: usize = 2;

/// The word before every object.
///
/// A *traced word* is an immediate if its low bit is 1. Otherwise it is null, or the 8-aligned
/// address just past a header plus a pointer tag in bits 1 and 2, which the collector preserves.
/// Objects take a whole number of words.
///
/// - A **record** has its traced words first. Constructors, refs and boxes are records.
/// - A **closure block** is a record that starts with its code addresses, the second and later
///   each preceded by an [infix header](Self::infix). These words count among the traced ones,
///   which is harmless: code lies below the heap, and a header looks like an immediate.
/// - A **sequence** has its length and then its packed elements. An element
///   has its traced words first, and if it has any, its size is a multiple of 8.
///
/// A static object has a header too. It is never moved or scanned, so any of its words that may
/// come to point into the heap must lie in a [`RootRange`](super::RootRange), and what it points to
/// counts through its [`Mention`](super::Mention).
///
/// | Format | Bits 0-2 | 3-15 | 16-31 | 32-63 |
/// |---|---|---|---|---|
/// | record | `001` | words (7), traced (6) | tag | |
/// | wide record | `011` | | tag | words (16), traced (16) |
/// | sequence | `101` | large (1), traced (12) | element bytes | |
/// | infix | `111` | | offset in words | |
///
/// The low bit is always 1, which tells a header from the forwarding address that replaces it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Header(u64);

/// What a [`Header`] says about its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// An object of fixed size.
    Record {
        /// Its size, without the header.
        words: usize,
        /// How many words at its start are traced.
        traced: usize,
    },
    /// An array, a vector or a big integer.
    Sequence {
        /// The size of one element, which may be zero.
        element_bytes: usize,
        /// How many words at the start of each element are traced.
        traced: usize,
    },
    /// An inner slot of a closure block.
    Infix {
        /// The distance from the block's first word to the slot.
        offset_words: usize,
    },
}

const RECORD: u64 = 0b001;
const WIDE_RECORD: u64 = 0b011;
const SEQUENCE: u64 = 0b101;
const INFIX: u64 = 0b111;
const LARGE: u64 = 0b1000;

impl Header {
    /// The most words in a record, and the highest tag.
    pub const LIMIT: usize = 0xffff;

    /// The offset from an untagged pointer to the 16-bit tag in a record's header.
    pub const TAG_OFFSET: i32 = -6;

    /// The header of a string, or of any other sequence of bytes.
    pub const BYTES: Self = Self::sequence(1, 0).unwrap();

    /// The header of a big integer. See [`big_integer_elements`].
    pub const BIG_INTEGER: Self = Self::sequence(8, 0).unwrap();

    /// The header of a record, or `None` if its size or tag exceeds [`LIMIT`](Self::LIMIT).
    ///
    /// It fits a signed 32-bit immediate if `words < 128`, `traced < 64` and `tag < 32768`.
    pub const fn record(words: usize, traced: usize, tag: usize) -> Option<Self> {
        assert!(traced <= words, "a record cannot trace more words than it has");
        let (words, traced, tag) = (words as u64, traced as u64, tag as u64);
        if words > Self::LIMIT as u64 || tag > Self::LIMIT as u64 {
            None
        } else if words < 128 && traced < 64 {
            Some(Self(RECORD | words << 3 | traced << 10 | tag << 16))
        } else {
            Some(Self(WIDE_RECORD | tag << 16 | words << 32 | traced << 48))
        }
    }

    /// The header of a sequence, or `None` if an element has 32 KB or more.
    pub const fn sequence(element_bytes: usize, traced: usize) -> Option<Self> {
        assert!(
            traced == 0 || (element_bytes.is_multiple_of(8) && traced * 8 <= element_bytes),
            "the traced words of an element must be aligned, and inside it"
        );
        if element_bytes > 0x7fff {
            return None;
        }
        Some(Self(SEQUENCE | (traced as u64) << 4 | (element_bytes as u64) << 16))
    }

    /// The word before a code address that lies `offset_words` past the block's first one.
    pub const fn infix(offset_words: u16) -> Self {
        Self(INFIX | (offset_words as u64) << 16)
    }

    /// The header as a word.
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// Reads a header back from its [`bits`](Self::bits).
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// Decodes the header.
    #[inline(always)]
    pub const fn format(self) -> Format {
        let bits = self.0 as usize;
        match self.0 & 7 {
            RECORD => Format::Record { words: bits >> 3 & 127, traced: bits >> 10 & 63 },
            WIDE_RECORD => Format::Record { words: bits >> 32 & 0xffff, traced: bits >> 48 },
            SEQUENCE => Format::Sequence { element_bytes: bits >> 16, traced: bits >> 4 & 0xfff },
            _ => Format::Infix { offset_words: bits >> 16 },
        }
    }

    /// Whether this is a record in the short form, as nearly all objects are.
    #[inline(always)]
    pub const fn is_short_record(self) -> bool {
        self.0 & 7 == RECORD
    }

    /// Marks a sequence as having a mapping of its own. Only the runtime makes these.
    pub const fn large(self) -> Self {
        Self(self.0 | LARGE)
    }

    /// Whether this is a [large](Self::large) sequence.
    #[inline(always)]
    pub const fn is_large(self) -> bool {
        self.0 & 15 == SEQUENCE | LARGE
    }
}

/// The elements of the big integer with this sign and these limbs, least significant first.
///
/// An `IntInf.int` `v` in `-2^62 .. 2^62` is always the immediate `2v + 1`. Any other is a sequence
/// with the header [`Header::BIG_INTEGER`]: 1 if it is negative and 0 if not, then the limbs of its
/// magnitude, of which the last is not zero.
pub fn big_integer_elements(negative: bool, limbs: &[u64]) -> Vec<u64> {
    let significant = limbs.iter().rposition(|&limb| limb != 0).map_or(0, |last| last + 1);
    [u64::from(negative)].iter().chain(&limbs[..significant]).copied().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_decode_on_both_sides_of_the_wide_form() {
        for (words, traced) in [(0, 0), (2, 1), (127, 63), (127, 64), (128, 0), (65535, 65535)] {
            let header = Header::record(words, traced, 5000).unwrap();
            assert_eq!(header.format(), Format::Record { words, traced });
            assert_eq!(header.bits() >> 16 & 0xffff, 5000);
            assert_eq!(i32::try_from(header.bits()).is_ok(), words < 128 && traced < 64);
            assert!(!header.is_large());
        }
        assert_eq!(Header::record(65536, 0, 0), None);
    }

    #[test]
    fn a_large_sequence_keeps_its_format() {
        let header = Header::sequence(32760, 4095).unwrap();
        assert_eq!(
            header.large().format(),
            Format::Sequence { element_bytes: 32760, traced: 4095 }
        );
        assert!(header.large().is_large() && !header.is_large());
    }
}
