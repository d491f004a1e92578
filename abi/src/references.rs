//! Which static words each piece of code can still read.
//!
//! Static data that is not a [root for good](super::Descriptor::roots) is *held* by the code that
//! mentions it, as in the static reference tables of GHC. A major collection looks up every address
//! of code or of static data that it meets: in a closure, in any other field, or as a frame's
//! return address. That gives a *set*, whose members are held words and other sets. Sets share their
//! members, so that they take linear space. Held words that no set leads to are cleared.

use alloc::vec::Vec;

use super::RootRange;

/// A set, or one range of held words. The ranges have the first numbers, in their order, and a set
/// has the number of ranges plus its index in [`References::sets`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct SetId(pub u32);

impl SetId {
    /// The set that leads to nothing.
    pub const EMPTY: Self = Self(u32::MAX);
}

/// Says what the addresses from this one up to that of the next mention lead to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Mention {
    /// The start of a function or of a static object, or the [`mention_of`] a return address.
    pub address: u32,
    /// What the code that can run from there may read, or what the object leads to.
    pub set: SetId,
}

/// What stands for a return address. It is even, so that it passes for a pointer in a frame that
/// has moved to the heap.
pub const fn mention_of(return_address: u32) -> u32 {
    return_address & !1
}

/// The three tables, as the compiler builds them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct References {
    /// The words that are roots only while a set leads to them.
    pub held: Vec<RootRange>,
    /// For each set, how many members it has, and then their [`SetId`]s.
    pub sets: Vec<u32>,
    /// In increasing order of address.
    pub mentions: Vec<Mention>,
}
